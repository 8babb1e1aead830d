"""An agent over any function from a prompt to a reply, such as a language model."""

from cardcoop_agents.text.agent import TextAgent

__all__ = ["TextAgent"]
