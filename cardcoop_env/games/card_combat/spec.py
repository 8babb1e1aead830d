from cardcoop_env.authoring import (
    COLOURS_ALIKE,
    FACES,
    GameSpec,
    Measure,
    Named,
    Option,
    Rules,
    Start,
    Variant,
    Words,
    deal,
)
from cardcoop_env.games.card_combat import observation, picture, rules, words


def _arrange(game: rules.Combat, named: Named) -> None:
    chosen = named.by_seat("characters", 2, FACES)
    game.deck = rules.whole_deck(game) & ~named.taken
    for seat, characters in enumerate(chosen):
        rules.start_with(game, seat, characters or deal(game, game.deck & FACES, 2))
    rules.draw_for_the_start(game)


SPEC = GameSpec(
    name="card_combat",
    title="Card Combat",
    version=0,
    kind="competitive",
    players=(2, 3, 4),
    default_players=2,
    options={
        "buffs_must_fit": Option(
            "A buff that would pass 11 is illegal, instead of healing to 11.", False, reading=True
        ),
        "redraw_ties": Option("Players who tie for the start turn up another card each.", False, reading=True),
    },
    variants={
        "joker_revive": Variant(None, "Two jokers, each of which brings back a fallen character."),
        "suited_buffs": Variant(None, "A buff must match the character's suit."),
        "overheal": Variant(None, "A buff of matching suit may go above 11, until the owner's next turn."),
        "teams": Variant(None, "Four players only: seats 0 and 2 against 1 and 3.", players=(4,)),
    },
    outcomes={rules.LAST_STANDING: "last side standing", rules.STALEMATE: "stalemate"},
    max_steps=10_000,
    state=rules.Combat,
    observation=observation.Observation,
    rules=Rules(rules.reset, rules.legal_moves, rules.step, observation.observe, observation.resample, rules.progress),
    moves=words.MOVES,
    places=observation.PLACES,
    symmetries=COLOURS_ALIKE,
    start=Start(_arrange, hands=False, layout=("characters",)),
    words=Words(words.RULES, words.view, words.describe, words.name_move),
    picture=picture.scene,
    checked=False,
    measure=Measure("turns played", rules.turns_taken),
)
