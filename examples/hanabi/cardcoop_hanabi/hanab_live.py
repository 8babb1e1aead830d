"""Turns games in hanab.live's JSON into replays: `python -m cardcoop_hanabi.hanab_live FILE... --out DIR`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel, Field, ValidationError

import cardcoop_env as cc
from cardcoop_env import files
from cardcoop_env.replay import MAX_BYTES, PERSON, Replay
from cardcoop_hanabi import SPEC, rules
from cardcoop_hanabi.cards import COLOURS, LETTERS, PER_COLOUR, TOP

PLAY, DISCARD, COLOUR_CLUE, RANK_CLUE, GAME_OVER = range(5)
COLOURS_IN = {"No Variant": 5, "4 Suits": 4, "3 Suits": 3}
OTHER_RULES = ("deckPlays", "emptyClues", "allOrNothing", "detrimentalCharacters", "startingPlayer")


class Card(BaseModel):
    suit: int = Field(alias="suitIndex", ge=0, lt=COLOURS)
    rank: int = Field(ge=1, le=TOP)


class Action(BaseModel):
    """The `target` of a play or a discard is the card's place in the deck, and that of a clue is a seat."""

    type: int = Field(ge=PLAY, le=GAME_OVER)
    target: int = 0
    value: int | None = None


class Export(BaseModel):
    players: list[str]
    deck: list[Card]
    actions: list[Action]
    options: dict[str, Any] = {}


def _setup_of(game: Export) -> cc.Setup:
    if (variant := game.options.get("variant", "No Variant")) not in tuple(COLOURS_IN):
        raise ValueError(f"it is of the variant {variant!r}, and only {', '.join(COLOURS_IN)} can be played")
    for name in filter(game.options.get, OTHER_RULES):
        raise ValueError(f"it has the option {name}, which these rules lack")
    if len(game.deck) != PER_COLOUR * COLOURS_IN[variant]:
        raise ValueError(f"its deck has {len(game.deck)} cards, and not {PER_COLOUR * COLOURS_IN[variant]}")
    hand_size = cc.Setup(SPEC, len(game.players)).options["hand_size"]
    hand_size += bool(game.options.get("oneExtraCard")) - bool(game.options.get("oneLessCard"))
    return cc.Setup(SPEC, len(game.players), colours=COLOURS_IN[variant], hand_size=hand_size)


def _action_of(action: Action, mover: int, hands: list[list[int]]) -> int:
    if action.type in (PLAY, DISCARD):
        if action.target not in hands[mover]:
            raise ValueError(f"player_{mover} does not hold card {action.target} of the deck")
        return (rules.PLAY if action.type == PLAY else rules.DISCARD) + hands[mover].index(action.target)
    ahead, subject = (action.target - mover) % len(hands), (action.value or 0) - (action.type == RANK_CLUE)
    if not ahead or action.target not in range(len(hands)) or subject not in range(rules.CHOICES):
        raise ValueError(f"player_{mover} cannot give seat {action.target} the clue {action.value}")
    return (
        (rules.HINT_COLOUR if action.type == COLOUR_CLUE else rules.HINT_NUMBER) + rules.CHOICES * (ahead - 1) + subject
    )


def replay_of(text: str) -> Replay:
    """The site's suits become our colours in order. A game that its players gave up stays unfinished."""
    try:
        game = Export.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"it is no game from hanab.live: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    setup, names = _setup_of(game), [f"{LETTERS[card.suit]}{card.rank}" for card in game.deck]
    # The site deals each seat its whole hand in turn. `hands` holds places in the deck.
    size = setup.options["hand_size"]
    hands = [list(range(seat * size, seat * size + size)) for seat in range(setup.players)]
    draws, env = list(range(size * setup.players, len(names))), cc.make(SPEC, **setup.keywords)
    env.reset(seed=0, options={"hands": [[names[card] for card in hand] for hand in hands], "deck": names[draws[0] :]})
    for index, action in enumerate(game.actions):
        if action.type == GAME_OVER:
            break
        mover = index % setup.players
        try:
            if env.over:
                raise ValueError("the game is over")
            env.step(_action_of(action, mover, hands))
        except ValueError as error:
            raise ValueError(f"action {index + 1}: {error}") from None
        if action.type in (PLAY, DISCARD):
            hands[mover] = [*(card for card in hands[mover] if card != action.target), *draws[:1]]
            del draws[:1]
    return Replay.of(env, [PERSON] * setup.players)


def main(paths: list[Path], out: Annotated[Path, typer.Option(help="The folder for the replays.")]) -> None:
    """Each replay gets its file's name. No file is replaced."""
    saved = 0
    for path in paths:
        try:
            replay_of(files.read_at_most(path, MAX_BYTES).decode("utf-8-sig")).save(out / f"{path.stem}.json")
            saved += 1
        except (ValueError, OSError) as error:
            print(f"Left out: {path}: {error}", file=sys.stderr)
    print(f"Saved {saved:,} of {len(paths):,} games in {out}")
    raise typer.Exit(saved < len(paths))


if __name__ == "__main__":
    typer.run(main)
