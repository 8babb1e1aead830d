"""A match that can also be shown as text or as a picture."""

from typing import TYPE_CHECKING

from cardcoop_env.core.match import Match
from cardcoop_env.present.text import describe_view

if TYPE_CHECKING:
    from PIL.Image import Image


class DescribedMatch(Match):
    def describe(self, agent: str | None) -> str:
        """`view(agent)` as text."""
        return describe_view(self.setup.spec, self.view(agent))

    def picture(self, agent: str | None = None) -> "Image":
        """`view(agent)` as a Pillow image, which a notebook shows inline. The default is the spectator's."""
        from cardcoop_env.present.picture import picture_of

        return picture_of(self.setup.spec, self.view(agent))
