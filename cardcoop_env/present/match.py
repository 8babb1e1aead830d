"""A match that can be read and seen."""

from typing import TYPE_CHECKING

from cardcoop_env.core.match import Match
from cardcoop_env.present.text import describe_view

if TYPE_CHECKING:
    from PIL.Image import Image


class DescribedMatch(Match):
    def describe(self, agent: str | None) -> str:
        """`view` as text."""
        return describe_view(self.setup.spec, self.view(agent))

    def picture(self, agent: str | None = None) -> "Image":
        """`view` as a Pillow image, which a notebook shows inline."""
        from cardcoop_env.present.picture import picture_of

        return picture_of(self.setup.spec, self.view(agent))
