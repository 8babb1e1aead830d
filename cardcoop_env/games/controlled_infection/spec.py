from cardcoop_env.authoring import (
    OPEN_HANDS_OPTION,
    SUIT_NAMES,
    GameSpec,
    Measure,
    Named,
    Option,
    Rules,
    Start,
    Variant,
    Words,
    count,
    lowest,
)
from cardcoop_env.games.controlled_infection import observation, picture, rules, words


def _arrange(game: rules.Infection, named: Named) -> None:
    rules.set_out(game)
    hands = named.by_seat("hands", 2, game.decks)
    for seat, hand in enumerate(hands):
        regions = [(game.region[seat] + step) % rules.REGIONS for step in range(2)]
        for region in regions if hand else ():
            if count(drawn := (hand or 0) & rules.deck_of(game, region)) != 1:
                decks = " and ".join(SUIT_NAMES[region] for region in regions)
                raise ValueError(f"hands[{seat}] needs one card from each of the decks of {decks}")
            rules.take_into_hand(game, seat, region, lowest(drawn))
    for seat, hand in enumerate(hands):
        rules.draw(game, seat, 0 if hand else 2)
    rules.move_rogues(game)


SPEC = GameSpec(
    name="controlled_infection",
    title="Controlled Infection",
    version=0,
    kind="cooperative",
    players=(1, 2, 3, 4),
    default_players=2,
    options={
        "hospitals": Option(
            "Hospitals at the start, before `extra_hospital` adds one.",
            lambda players, options: players,
            0,
            observation.MAX_HOSPITALS,
            default_text="one per player",
        ),
        "open_hands": OPEN_HANDS_OPTION,
    },
    variants={
        "extra_hospital": Variant("easier", "One more hospital."),
        "no_doctors": Variant("harder", "No jokers in the decks."),
    },
    outcomes={rules.DECKS_EMPTY: "all decks empty", rules.NO_HOSPITAL: "no hospital left"},
    max_steps=500,
    state=rules.Infection,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    moves=words.MOVES,
    places=observation.PLACES,
    # No symmetries: the ring, the doctors' decks and the seats' starting regions tell all four suits apart.
    start=Start(_arrange),
    words=Words(words.RULES, words.view, words.describe, words.name_move),
    picture=picture.scene,
    checked=False,
    measure=Measure("hospitals left", rules.hospitals_left),
)
