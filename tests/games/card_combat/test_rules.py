import pytest

import cardcoop_env as cc
from cardcoop_env.games.card_combat import rules
from cardcoop_experiments.evaluation import evaluate
from tests.chance import CARDS, Chance
from tests.games.card_combat.decoding import CHARACTERS
from tests.support import arranged, cards, dealt, play

GAME = "card_combat"


def table(sides, hands, variants=(), deck="", discards="", **options):
    """`sides` gives each seat's characters and their hit points, 0 for the fallen. `player_0` has begun its turn."""
    health = {name: points for side in sides for name, points in side.items()}

    def characters(names):
        return sum(1 << CHARACTERS.index(name) for name in names)

    return arranged(
        GAME,
        {"num_players": len(sides), "variants": variants, **options},
        in_play=[characters(name for name in side if side[name]) for side in sides],
        fallen=[characters(name for name in side if not side[name]) for side in sides],
        health=[health.get(name, 0) for name in CHARACTERS],
        damaged=characters(name for name in health if health[name] < 11),
        hands=[cards(hand) for hand in hands] + [0] * (4 - len(hands)),
        deck=cards(deck),
        discards=cards(discards),
        lots=[cards(" ".join([*hands, deck, discards]))],
        seat=0,
        drew=bool(deck),
    )


def offered(env):
    return set(env.view(None)["legal_moves"]) - {"pass"}


def health(view, name):
    return next(character["health"] for row in view["characters"] for character in row if character["card"] == name)


@pytest.mark.parametrize("seed", range(20))
def test_the_highest_number_starts_and_the_lower_seat_takes_a_tie(seed):
    chance, deck, numbers = Chance(seed), set(CARDS), []
    for _ in range(4):
        deck -= chance.deal(deck & set(CHARACTERS), 2)
    for _ in range(4):
        deck.remove(card := chance.pick(deck))
        numbers.append("A23456789T".find(card[0]) + 1)
    view = dealt(cc.Setup(GAME, 4, ["joker_revive"]), seed).view(None)
    assert view["to_move"] == numbers.index(max(numbers))
    assert view["hands"][view["to_move"]] == [chance.pick(deck)]
    assert (len(view["discards"]), view["deck_size"]) == (4, 54 - 8 - 4 - 1)


def test_attacks_need_the_other_colour_and_buffs_the_same_colour_and_damage():
    env = table([{"JH": 5, "JC": 11}, {"KD": 11}], ["2D 3S QS"])
    assert offered(env) == {"buff JH with 2D", "attack KD with 3S", "reinforce with QS"}
    assert health(play(env, "reinforce with QS"), "QS") == 11


def test_an_ace_is_one_and_a_card_with_several_targets_takes_two_steps():
    env = table([{"JH": 11}, {"KD": 11, "KH": 11}], ["AS"])
    assert play(env, "play AS")["legal_moves"] == ["attack KD with AS", "attack KH with AS"]
    assert health(play(env, "attack KH with AS"), "KH") == 10


def test_healing_stops_at_eleven():
    assert health(play(table([{"JH": 9}, {"KD": 11}], ["TH"]), "buff JH with TH"), "JH") == 11


def test_a_fallen_character_stays_aside_and_its_cards_are_discarded():
    env = table([{"JC": 11}, {"KD": 6, "KC": 11}], ["2S 9S", "3D"], deck="AC 2C 3C 4C")
    view = play(env, "attack KD with 2S", "play 3D", "buff KD with 3D", "attack KD with 9S")
    assert (view["fallen"], view["discards"]) == ([[], ["KD"]], ["3D", "2S", "9S"])


def test_the_last_player_left_wins_alone_though_the_loser_holds_a_character():
    env = table([{"JH": 11}, {"KD": 2}], ["2S", "QC"])
    view = play(env, "attack KD with 2S")
    assert (view["outcome"], view["winners"]) == ("last side standing", [0])
    assert env.rewards == {"player_0": 1, "player_1": 0}


def test_a_player_who_is_out_discards_and_is_skipped_but_ends_with_the_rest():
    env = table([{"JH": 11}, {"KD": 2}, {"KC": 11}], ["2S", "QC", ""], deck="AC")
    view = play(env, "attack KD with 2S")
    assert (view["out"], view["discards"], view["to_move"]) == ([1], ["QC", "2S"], 2)
    assert not any(env.terminations.values())


def test_two_idle_rounds_of_the_players_left_end_with_no_winner():
    env = table([{"JH": 11}, {"KD": 0}, {"KC": 11}], [], deck="AC")
    assert play(env, *["pass"] * 5)["outcome"] is None  # the first two turns had a draw
    view = play(env, "pass")
    assert (view["outcome"], view["winners"]) == ("stalemate", [])


def test_a_joker_revives_at_eleven_and_leaves_the_game():
    assert offered(table([{"JH": 11}, {"KD": 11, "KC": 0}], ["JK2"], ["joker_revive"])) == set()
    view = play(table([{"JH": 11, "JC": 0}, {"KD": 11}], ["JK2"], ["joker_revive"]), "revive JC with JK2")
    assert (health(view, "JC"), view["spent_jokers"], view["discards"]) == (11, ["JK2"], [])


@pytest.mark.parametrize(
    ("variants", "buffs"),
    [
        ([], {"buff JH with 2D", "buff JH with 2H"}),
        (["suited_buffs"], {"buff JH with 2H"}),
        (["overheal"], {"buff JH with 2D", "buff JH with 2H", "buff JC with 2C"}),
        (["suited_buffs", "overheal"], {"buff JH with 2H", "buff JC with 2C"}),
    ],
)
def test_which_buffs_each_variant_allows(variants, buffs):
    moves = offered(table([{"JH": 5, "JC": 11}, {"KS": 11}], ["2C 2S"], variants))
    moves |= offered(table([{"JH": 5, "JC": 11}, {"KD": 11}], ["2D 2H"], variants))
    assert moves == buffs


def test_overhealing_needs_the_suit_and_lasts_until_the_owners_turn():
    env = table([{"JH": 9}, {"KD": 11}], ["TH TD", "3S"], ["overheal"])
    assert health(play(env.clone(), "buff JH with TD"), "JH") == 11
    assert health(play(env, "buff JH with TH"), "JH") == 19
    assert health(play(env, "attack JH with 3S"), "JH") == 11


def test_partners_overheal_in_turn():
    env = table([{"JH": 11}, {"KD": 11}, {"JC": 11}, {"KH": 11}], ["TH", "", "9H"], ["overheal", "teams"])
    assert health(play(env, "buff JH with TH", "pass", "buff JH with 9H"), "JH") == 30


def test_partners_buff_and_revive_each_other_and_never_attack():
    sides = [{"JH": 11}, {"KD": 11}, {"JC": 4, "QC": 0}, {"KH": 11}]
    env = table(sides, ["2D 2C JK1"], ["teams", "joker_revive"])
    assert offered(env) == {"play 2C", "revive QC with JK1"}
    assert "buff JC with 2C" in play(env.clone(), "play 2C")["legal_moves"]
    assert [character["card"] for character in play(env, "revive QC with JK1")["characters"][2]] == ["JC", "QC"]


def test_a_partner_who_is_out_stays_out_and_shares_the_win():
    env = table([{"JH": 11}, {"KD": 1}, {"JC": 0}, {"KH": 0}], ["2C JK1"], ["teams", "joker_revive"])
    assert offered(env) == {"attack KD with 2C"}
    assert play(env, "attack KD with 2C")["winners"] == [0, 2]


def test_teams_needs_four_players():
    with pytest.raises(ValueError, match="teams is for 4 players"):
        cc.make(GAME, variants=["teams"])


def test_resampling_keeps_cards_from_before_a_rebuild_apart_from_those_after():
    env = table([{"JH": 11}, {"KD": 11}, {"KC": 11}], ["", "2C", "3C 4C"], discards="7D 8D 9D")
    play(env, "pass")
    view = env.view("player_0")
    assert (view["deck_size"], view["held"], view["old_cards"]) == (2, ["2C", "3C", "4C"], [0, 1, 2])
    hands = {tuple(env.resample("player_0", seed).view(None)["hands"][1]) for seed in range(80)}
    assert hands == {(old, new) for old in ("2C", "3C", "4C") for new in ("7D", "8D", "9D")}


def test_the_scripted_player_clearly_beats_the_random_one():
    assert evaluate(cc.Setup(GAME), "random", 2000, seed=1_000_001).win_rate < 0.15
    assert evaluate(cc.Setup(GAME), ["scripted", "random"], 2000, seed=1_000_001).win_rate > 0.85


@pytest.mark.parametrize(
    ("variants", "buffs"),
    [([], {"3H", "3D"}), (["suited_buffs"], {"3H"}), (["overheal"], {"3H", "3D", "4H"})],
)
def test_a_buff_that_must_fit_may_reach_eleven_and_not_pass_it(variants, buffs):
    env = table([{"JH": 8}, {"KD": 11}], ["3H 3D 4H 4D"], variants, buffs_must_fit=True)
    assert offered(env) == {f"buff JH with {name}" for name in buffs}
    assert "would pass 11 hit points is illegal" in env.describe("player_1")


def test_a_card_too_big_for_one_friend_keeps_its_other_targets():
    env = table([{"JH": 8, "QH": 2}, {"KC": 11}], ["9H"], buffs_must_fit=True)
    assert set(play(env, "play 9H")["legal_moves"]) == {"buff QH with 9H", "attack KC with 9H"}
    assert offered(table([{"JH": 8}, {"KC": 11}], ["9H"], buffs_must_fit=True)) == {"attack KC with 9H"}


@pytest.mark.parametrize("agent", ["scripted", "casual:0"])
def test_the_players_aim_only_where_a_buff_fits(agent):
    setup = cc.Setup(GAME, 4, ["teams", "overheal"], buffs_must_fit=True)
    assert (evaluate(setup, [agent] * 4, 300).outcome > 0).all()


def test_only_those_who_tie_for_the_start_turn_up_another_card():
    rounds = set()
    for seed in range(60):
        chance, deck, leaders, turned = Chance(seed), set(CARDS[:52]), range(4), []
        for _ in range(4):
            deck -= chance.deal(deck & set(CHARACTERS), 2)
        while len(leaders) > 1:
            numbers = {}
            for seat in leaders:
                deck.remove(card := chance.pick(deck))
                turned.append(card)
                numbers[seat] = "A23456789T".find(card[0]) + 1
            leaders = [seat for seat in leaders if numbers[seat] == max(numbers.values())]
        view = dealt(cc.Setup(GAME, 4, redraw_ties=True), seed).view(None)
        assert ([view["to_move"]], set(view["discards"])) == (leaders, set(turned))
        rounds.add(len(turned))
    assert {4, 6} <= rounds


def test_a_tie_that_outlasts_the_draw_pile_goes_to_the_lower_seat():
    game = dealt(cc.Setup(GAME, redraw_ties=True)).position().game
    game.deck, game.discards, game.hands[:] = cards("5C 5D 5H"), 0, 0
    rules.draw_for_the_start(game)
    assert (game.seat, int(game.discards).bit_count(), game.deck) == (0, 2, 0)


def test_named_characters_are_dealt_and_the_rest_comes_from_the_seed():
    env = cc.make(GAME, num_players=3)
    for seed in range(10):
        env.reset(seed=seed, options={"layout": {"characters": [None, ["KS", "JH"], ["JC", "QC"]]}})
        view = env.view(None)
        first, *named = [[character["card"] for character in row] for row in view["characters"]]
        assert named == [["JH", "KS"], ["JC", "QC"]]
        assert len(set(first) - {"JH", "KS", "JC", "QC"}) == 2
        assert view["deck_size"] == 52 - 6 - 3 - 1


@pytest.mark.parametrize(
    "options",
    [
        {"layout": {"characters": [["JC", "QC"], ["JC", "KC"]]}},
        {"layout": {"characters": [["JC", "2C"], None]}},
        {"layout": {"characters": [["JC"], None]}},
        {"hands": [["2C"], ["3C"]]},
    ],
)
def test_an_impossible_deal_is_refused(options):
    with pytest.raises(ValueError, match="cannot be dealt so"):
        cc.make(GAME).reset(seed=0, options=options)
