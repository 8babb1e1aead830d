"""Shows frames for `render_mode="human"`: inline in a notebook, else in a Matplotlib window."""

import sys
from typing import Any

from PIL import Image

_DPI = 100


class Window:
    """A place to show one frame after another, without blocking. With no screen it shows nothing.

    A copied or pickled window is a new, unopened one, so that its environment can be copied too.
    """

    def __init__(self) -> None:
        self._display: Any = None
        self._cell: int | None = None
        self._figure: Any = None
        self._no_screen = False

    def __reduce__(self) -> tuple[type["Window"], tuple[()]]:
        return type(self), ()

    def show(self, image: Image.Image) -> None:
        """Replace the frame on show."""
        ipython = sys.modules.get("IPython")
        shell = ipython.get_ipython() if ipython else None
        if shell is not None and hasattr(shell, "kernel"):
            self._show_inline(image, shell.execution_count)
        elif self._figure is not None:
            self._update_figure(image)
        elif not self._no_screen:
            self._open_figure(image)

    def close(self) -> None:
        """Close the window, if one is open. A notebook keeps its last frame, and `show` opens a new one."""
        if self._figure is not None:
            from matplotlib import pyplot

            pyplot.close(self._figure)
        self._figure = self._display = None

    def _show_inline(self, image: Image.Image, cell: int) -> None:
        # Each cell gets its own display; otherwise frames would appear under an earlier cell, out of sight.
        if self._display is None or cell != self._cell:
            self._display, self._cell = sys.modules["IPython"].display.display(image, display_id=True), cell
        else:
            self._display.update(image)

    def _open_figure(self, image: Image.Image) -> None:
        from matplotlib import pyplot

        try:
            with pyplot.rc_context({"toolbar": "none"}):
                figure = pyplot.figure(figsize=(image.width / _DPI, image.height / _DPI), dpi=_DPI)
        except ImportError:
            # The user's settings name a windowing backend that cannot start here.
            self._no_screen = True
            return
        if figure.canvas.required_interactive_framework is None or figure.canvas.manager is None:
            pyplot.close(figure)
            self._no_screen = True
            return
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        axes.imshow(image)
        figure.canvas.manager.set_window_title("cardcoop")
        figure.canvas.manager.show()
        self._figure = figure
        self._update_figure(image)

    def _update_figure(self, image: Image.Image) -> None:
        from matplotlib import pyplot

        # A window that the user closed stays closed.
        if pyplot.fignum_exists(self._figure.number):
            self._figure.axes[0].images[0].set_data(image)
            self._figure.canvas.draw_idle()
            self._figure.canvas.flush_events()
