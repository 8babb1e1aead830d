"""The rules of Card Combat, for the people at one table."""

from cardcoop_env.authoring import Options
from cardcoop_env.games.common import paragraphs


def guide(players: int, variants: tuple[str, ...], options: Options, timed: bool) -> str:
    teams = "teams" in variants
    match = "suit" if "suited_buffs" in variants else "colour"
    cap = "A buff that would pass 11 is not allowed" if options["buffs_must_fit"] else "It heals to 11 at most"
    return paragraphs(
        "Face cards are characters with 11 hit points, and each player starts with two in play. A player with no "
        f"character in play is out, and the last {'team' if teams else 'player'} left wins.",
        teams and "Players who sit opposite are partners. They may help each other's characters, and not attack them.",
        "Your turn begins with a draw. Then play one card from your hand in one of these ways, or pass.",
        "Attack: put a number card on an opponent's character of the other colour, for that much damage. An ace is 1. "
        "At 0 hit points the character falls.",
        f"Buff: put a number card on your own damaged character of the same {match}, to heal that much. {cap}.",
        "overheal" in variants
        and "A buff of the character's own suit may also go on an undamaged one, and above 11, until its owner's next "
        "turn.",
        "Reinforce: put a character from your hand into play.",
        "joker_revive" in variants and "Revive: a joker brings back one of your fallen characters, with 11 hit points.",
        "An empty draw pile is rebuilt from the discards. Two full rounds with no draw and no play end the game with "
        "no winner.",
    )
