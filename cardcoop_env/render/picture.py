"""From a view to its picture."""

from importlib import import_module

from PIL.Image import Image

from cardcoop_env.core.spec import View
from cardcoop_env.render.draw import draw


def picture_of(view: View) -> Image:
    return draw(import_module(f"cardcoop_env.games.{view['game']}.picture").scene(view))
