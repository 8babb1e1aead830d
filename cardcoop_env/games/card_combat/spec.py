from cardcoop_env.authoring import COLOURS_ALIKE, FACES, GameSpec, Measure, Named, Option, Rules, Start, Variant, deal
from cardcoop_env.games.card_combat import guide, knowledge, observation, picture, rules, words
from cardcoop_env.games.common import standard_parts, turns_taken


def _arrange(game: knowledge.Knowledge, named: Named) -> None:
    chosen = named.by_seat("characters", 2, FACES)
    game.deck = rules.whole_deck(game) & ~named.taken
    for seat, characters in enumerate(chosen):
        rules.start_with(game, seat, characters or deal(game, game.deck & FACES, 2))
    rules.draw_for_the_start(game)
    knowledge.note_shuffle(game)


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
    state=knowledge.Knowledge,
    rules=Rules(
        knowledge.reset, rules.legal_moves, knowledge.step, observation.observe, knowledge.resample, rules.progress
    ),
    symmetries=COLOURS_ALIKE,
    start=Start(_arrange, hands=False, layout=("characters",)),
    **standard_parts(observation, words, guide, picture),
    measure=Measure("turns played", turns_taken),
)
