from cardcoop_env.authoring import (
    Dial,
    GameSpec,
    Measure,
    Named,
    Option,
    Options,
    Rules,
    Start,
    Symmetry,
    Variant,
    is_whole,
)
from cardcoop_env.games.common import standard_parts, turns_taken
from cardcoop_env.games.magic_rabbit import clock, guide, knowledge, observation, picture, rules, words
from cardcoop_env.games.magic_rabbit.doves import MAX_DOVES, PILES


def _refusal(players: int, variants: tuple[str, ...], options: Options) -> str | None:
    if "lovebirds" in variants and "lazy_doves" in variants:
        return "lovebirds cannot be played with lazy_doves, since the pair could never move"
    if "four_doves" in variants and "five_doves" in variants:
        return "four_doves cannot be played with five_doves, since each sets the number of doves"
    return None


def _named_row(named: Named, part: str, unshuffled: list[int]) -> list[int]:
    """Empty if the row is left to the seed."""
    if (row := named.parts.get(part)) is None:
        return []
    if not (isinstance(row, list) and all(map(is_whole, row)) and sorted(row) == list(range(1, PILES + 1))):
        raise ValueError(f"{part} must list each number from 1 to {PILES} once, not {row!r}")
    if row[PILES - len(unshuffled) :] != unshuffled:
        raise ValueError(f"{part} must end with {unshuffled}, since those piles are not scrambled")
    return row


def _arrange(game: knowledge.Knowledge, named: Named) -> None:
    """The layout is written as in the view: hats and rabbits by their numbers, and the joker by its pile's."""
    knowledge.reset(game)
    in_order = range(game.scrambled, PILES)
    for pile, hat in enumerate(_named_row(named, "hats", [int(game.hat[pile]) for pile in in_order])):
        rules.put_hat(game, pile, hat)
    for pile, rabbit in enumerate(_named_row(named, "rabbits", [int(game.rabbit[pile]) for pile in in_order])):
        game.rabbit[pile] = rabbit
    if (joker := named.parts.get("joker")) is not None:
        if not (game.joker_rabbit and is_whole(joker) and 1 <= joker <= game.scrambled):
            piles = f"a pile from 1 to {game.scrambled}"
            raise ValueError(f"joker needs the variant joker_rabbit, and is {piles}, not {joker!r}")
        game.joker = 1 << (joker - 1)


def _mirror(doves: int) -> Symmetry:
    """The row seen from behind: n becomes 10 - n. A fourth dove, the owl or the lovebirds break the symmetry."""

    def holds(players: int, variants: tuple[str, ...], options: Options) -> bool:
        off_centre = options["scrambled"] < PILES or {"four_doves", "owl", "lovebirds"} & set(variants)
        return ("five_doves" in variants) == (doves == 5) and not off_centre

    def first_draws(draws: list[int]) -> list[int]:
        hats, rabbits, joker = draws[:PILES], draws[PILES : 2 * PILES], draws[2 * PILES :]
        return [PILES - 1 - draw for draw in [*hats[::-1], *rabbits[::-1], *joker]]

    maps = {observation.BY_PILE: range(PILES)[::-1], observation.DOVES: [*range(doves)[::-1], *range(doves, MAX_DOVES)]}
    return Symmetry(f"the row of {doves} doves is mirrored", maps, holds, first_draws)


SPEC = GameSpec(
    name="magic_rabbit",
    title="Magic Rabbit",
    version=0,
    kind="cooperative",
    players=(2, 3, 4),
    default_players=3,
    options={
        "max_turns": Option("Turns for the whole team.", 30, 1, rules.MAX_TURNS, ours=True),
        "scrambled": Option("Piles shuffled, from the left. The rest start in order.", PILES, 2, PILES, ours=True),
        "hide_claims": Option("Keep no claims, so that a learner must find its own convention.", False, ours=True),
    },
    dial=Dial("max_turns", range(30, 15, -1)),
    variants={
        "reversed_rabbits": Variant("harder", "Hats must rise and rabbits fall."),
        "joker_rabbit": Variant("harder", "One rabbit shows as a joker, and counts as the card that it replaced."),
        "show_others": Variant("harder", "A look shows the rabbit to everyone but the looker."),
        "four_doves": Variant("harder", "A fourth dove starts on pile 3."),
        "five_doves": Variant("harder", "Two more doves start on piles 3 and 7."),
        "lazy_doves": Variant("harder", "A dove moves only to a neighbouring pile."),
        "lovebirds": Variant("harder", "Two doves must stay neighbours."),
        "owl": Variant("harder", "One dove is an owl, and no dove may be next to it."),
        "doves_follow_looks": Variant("harder", "A dove moves only after a look, and only onto that pile."),
    },
    outcomes={rules.SORTED: "row sorted", rules.OUT_OF_TIME: "out of time", rules.STOPPED_EARLY: "stopped too early"},
    max_steps=1_000,
    state=knowledge.Knowledge,
    rules=Rules(
        knowledge.reset, rules.legal_moves, knowledge.step, observation.observe, knowledge.resample, knowledge.progress
    ),
    symmetries=(_mirror(doves=3), _mirror(doves=5)),
    start=Start(_arrange, hands=False, layout=("hats", "rabbits", "joker")),
    **standard_parts(observation, words, guide, picture),
    clock=clock.CLOCK,
    measure=Measure("turns used", turns_taken),
    refusal=_refusal,
)
