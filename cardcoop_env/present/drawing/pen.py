"""Smooth shapes. Pillow does not antialias them, so they are drawn enlarged and then shrunk."""

from collections.abc import Iterable

from PIL import Image, ImageDraw

from cardcoop_env.present.drawing.lettering import draw_line, line_width

Point = tuple[float, float]


class Pen:
    """A clear image of `width` by `height` units, with `zoom` pixels to a unit. Shapes are placed by their centres."""

    def __init__(self, width: float, height: float, zoom: int = 4) -> None:
        self.zoom = zoom
        self.image = Image.new("RGBA", (round(width * zoom), round(height * zoom)))
        self._draw = ImageDraw.Draw(self.image)

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        radius: float,
        fill: str | None,
        outline: str | None = None,
        thickness: float = 1,
    ) -> None:
        """Draw a rounded rectangle."""
        if fill or outline:
            bounds = self._bounds(x, y, width, height)
            self._draw.rounded_rectangle(bounds, round(radius * self.zoom), fill, outline, round(thickness * self.zoom))

    def oval(self, x: float, y: float, width: float, height: float, fill: str) -> None:
        """Draw an ellipse."""
        self._draw.ellipse(self._bounds(x, y, width, height), fill)

    def disc(self, x: float, y: float, diameter: float, fill: str) -> None:
        """Draw a circle."""
        self.oval(x, y, diameter, diameter, fill)

    def polygon(self, points: Iterable[Point], fill: str) -> None:
        """Draw a filled polygon."""
        self._draw.polygon([(x * self.zoom, y * self.zoom) for x, y in points], fill)

    def line(self, points: Iterable[Point], colour: str, thickness: float) -> None:
        """Draw a line through the points."""
        self._draw.line([(x * self.zoom, y * self.zoom) for x, y in points], colour, round(thickness * self.zoom))

    def letters(self, x: float, y: float, text: str, size: float, colour: str, max_width: float) -> None:
        """Draw bold text, narrowed if it is wider than `max_width`."""
        pixels = round(size * self.zoom * 1.08)
        stroke = round(pixels / 40)
        mask = Image.new("L", (round(line_width(text, pixels)) + 2 * stroke + 2, round(pixels * 1.4)))
        draw_line(mask, stroke + 1, mask.height / 2 + pixels * 0.32, text, pixels, stroke)
        mask = mask.resize((min(mask.width, round(max_width * self.zoom)), mask.height))
        corner = (round(x * self.zoom - mask.width / 2), round(y * self.zoom - mask.height / 2))
        self.image.paste(colour, corner, mask)

    def mirror(self) -> None:
        """Add a copy of all that is drawn so far, turned upside down."""
        self.image.alpha_composite(self.image.transpose(Image.Transpose.ROTATE_180))

    def finish(self) -> Image.Image:
        """Return the image at one pixel to a unit."""
        return self.image.reduce(self.zoom)

    def _bounds(self, x: float, y: float, width: float, height: float) -> tuple[int, int, int, int]:
        left, top = round((x - width / 2) * self.zoom), round((y - height / 2) * self.zoom)
        return left, top, left + max(round(width * self.zoom) - 1, 0), top + max(round(height * self.zoom) - 1, 0)
