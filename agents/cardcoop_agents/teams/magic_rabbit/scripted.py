"""A Magic Rabbit team: make only true claims, trust the others', and keep the doves off the work that is left."""

from cardcoop_agents.mistakes import MIND, Mind, misjudgement
from cardcoop_agents.teams.magic_rabbit.facts import (
    FACTS,
    READING,
    SWAPS,
    Facts,
    Reading,
    describe_landing,
    describe_leaving,
    describe_look,
    describe_swap,
    followers,
    hat_sorting_swaps,
    is_overdue,
    jobs_within,
    plan_ahead,
    read_table,
    secrets_of,
)
from cardcoop_env.authoring import Float, Row, count, has, is_legal, legal_among, local_record, members, rule
from cardcoop_env.games.magic_rabbit.doves import PILES, ROW
from cardcoop_env.games.magic_rabbit.knowledge import Knowledge
from cardcoop_env.games.magic_rabbit.observation import DOVES_FOLLOW_LOOKS, SHOW_OTHERS, Observation
from cardcoop_env.games.magic_rabbit.rules import FLIGHTS, FLY, LEAVE_DOVES, LOOK, STOP, SWAP_HATS, SWAP_PILES, home_of

NEVER, URGENT = 1e6, 100.0
LAST_TURNS = 4  # a guess is worth considering only this near the end
DEED_ERROR = 15.0  # the largest error in scoring a look or a swap, at a skill of 0; a useful swap is worth about 11


class Weights:
    swap: Float = 10.0
    swap_piles: Float = 0.0
    true_claim: Float = 8.0
    settles: Float = 0.0
    finishes: Float = 1.0
    unclaimed: Float = -0.5
    swap_matching: Float = 0.0
    first_look: Float = 14.0
    first_look_per_secret: Float = -5.0
    first_look_to_show: Float = 0.0
    informs: Float = 1.0
    look_matching: Float = 0.0
    approve: Float = 3.0
    wait: Float = -4.0
    next_can_swap: Float = 1.0
    next_can_work: Float = 2.0
    next_chances: Float = 0.5
    open_swaps: Float = 0.3
    near_swaps: Float = 0.1
    far_swaps: Float = 0.1
    open_looks: Float = 0.2
    open_piles: Float = 1.0
    open_secrets: Float = 0.5
    near_pairs: Float = 0.1
    # Added under doves_follow_looks, where every dove move costs a look.
    follow_first_look: Float = -3.0
    follow_informs: Float = 0.0
    follow_swap_piles: Float = 0.0
    follow_flight: Float = 0.5
    follow_wait: Float = 0.0
    follow_next_can_swap: Float = 0.0
    follow_open_swaps: Float = 0.0
    follow_open_looks: Float = 0.0
    follow_open_piles: Float = 2.0
    follow_open_secrets: Float = 0.5


@rule
def worth_of_doves(seen: Observation, move: Facts, weights: Weights) -> float:
    follow = seen.variants[DOVES_FOLLOW_LOOKS]
    return (
        (weights.wait + weights.follow_wait * follow - URGENT * is_overdue(seen)) * move.wait
        + (weights.next_can_swap + weights.follow_next_can_swap * follow) * move.next_can_swap
        + weights.next_can_work * move.next_can_work
        + weights.next_chances * move.next_chances
        + (weights.open_swaps + weights.follow_open_swaps * follow) * move.open_swaps
        + weights.near_swaps * move.near_swaps
        + weights.far_swaps * move.far_swaps
        + (weights.open_looks + weights.follow_open_looks * follow) * move.open_looks
        + (weights.open_piles + weights.follow_open_piles * follow) * move.open_piles
        + (weights.open_secrets + weights.follow_open_secrets * follow) * move.open_secrets
        + weights.near_pairs * move.near_pairs
        + weights.approve * move.true_claim
        - NEVER * move.false_claim
    )


@rule
def worth_of_flight(seen: Observation, reading: Reading, source: int, target: int, weights: Weights) -> float:
    move = local_record(FACTS)
    describe_landing(seen, reading, source, target, move)
    return worth_of_doves(seen, move, weights)


@rule
def worth_of_leaving(seen: Observation, reading: Reading, weights: Weights) -> float:
    move = local_record(FACTS)
    describe_leaving(seen, reading, move)
    return worth_of_doves(seen, move, weights)


@rule
def go_anywhere(reading: Reading) -> bool:
    return reading.lazy | reading.owl | reading.lovebirds == 0


@rule
def distinct_piles(reading: Reading, piles: int) -> int:
    """Keeps one finished pile and one unseen, unneeded pile, since the rest are alike to doves that go anywhere."""
    if not go_anywhere(reading):
        return piles
    finished, blank = piles & ~reading.unfinished, piles & reading.first_looks & ~reading.needed
    return piles & ~(finished & finished - 1) & ~(blank & blank - 1)


@rule
def choose_flight(seen: Observation, reading: Reading, flights: int, weights: Weights) -> int:
    plan_ahead(seen, reading)
    best, choice, first = worth_of_leaving(seen, reading, weights), LEAVE_DOVES, 0
    sources = distinct_piles(reading, reading.doves & ~reading.overlooked)
    targets = ROW if seen.variants[DOVES_FOLLOW_LOOKS] else distinct_piles(reading, ROW & ~reading.doves)
    if go_anywhere(reading) and not seen.variants[DOVES_FOLLOW_LOOKS] and targets & ~reading.unfinished:
        targets &= ~reading.unfinished
    for source in members(reading.doves):
        for target in members(flights >> (first & 63) & targets if has(sources, source) else 0):
            worth = worth_of_flight(seen, reading, source, target, weights)
            if worth > best:
                best, choice = worth, FLY + first + target
        first += PILES
    return choice


@rule
def best_look(seen: Observation, reading: Reading, piles: int, weights: Weights, mind: Mind) -> tuple[float, int]:
    follow, staying = seen.variants[DOVES_FOLLOW_LOOKS], 0.0
    if follow:
        plan_ahead(seen, reading)
        staying = worth_of_leaving(seen, reading, weights)
    first_look = (
        weights.first_look
        + weights.first_look_per_secret * count(secrets_of(reading))
        + weights.first_look_to_show * seen.variants[SHOW_OTHERS]
        + weights.follow_first_look * follow
    )
    informs = weights.informs + weights.follow_informs * follow + URGENT / 2 * is_overdue(seen)
    if not follow and piles & reading.first_looks:
        piles &= reading.first_looks
    move, best, choice = local_record(FACTS), -NEVER, LOOK
    for pile in members(piles):
        describe_look(seen, reading, pile, move)
        worth = move.first_look * max(first_look + weights.look_matching * move.matching, 1.0) + informs * move.informs
        if follow:
            gain = 0.0
            for source in members(distinct_piles(reading, followers(reading, pile) & ~reading.overlooked)):
                gain = max(gain, worth_of_flight(seen, reading, source, pile, weights) - staying)
            worth += weights.follow_flight * gain
        if worth > best:
            best, choice = worth, LOOK + pile
    return best + (misjudgement(mind, LOOK, DEED_ERROR) if piles else 0.0), choice


@rule
def best_swap(
    seen: Observation, reading: Reading, jobs: int, whole: bool, weights: Weights, mind: Mind
) -> tuple[float, int]:
    move, best, choice = local_record(FACTS), -NEVER, 0
    for job in members(jobs):
        describe_swap(seen, reading, job, whole, move)
        worth = (
            weights.swap
            + 10 * URGENT * is_overdue(seen)
            + (weights.swap_piles + weights.follow_swap_piles * seen.variants[DOVES_FOLLOW_LOOKS]) * move.swaps_piles
            + weights.true_claim * move.true_claim
            + weights.settles * move.settles
            + weights.finishes * move.finishes
            + weights.unclaimed * move.unclaimed
            + weights.swap_matching * move.matching
            - NEVER / 2 * move.false_claim
        )
        if worth > best:
            best, choice = worth, job + SWAPS * whole
    return best + (misjudgement(mind, SWAP_HATS + SWAPS * whole, DEED_ERROR) if jobs else 0.0), choice


@rule
def choose_deed(seen: Observation, reading: Reading, legal: Row, weights: Weights, mind: Mind) -> int:
    # With the hats in order, any mistake takes two swaps to mend.
    if is_legal(legal, STOP) and (reading.unfinished == 0 or seen.turns_left < 2):
        return STOP
    jobs = legal_among(legal, LOOK, SWAP_PILES) & jobs_within(~reading.overlooked)
    hat_swaps, pile_swaps = jobs & reading.hat_swaps, jobs & reading.pile_swaps
    must_swap = False
    if seen.turns_left <= LAST_TURNS:
        sorting, needed = hat_sorting_swaps(seen)
        must_swap = needed >= seen.turns_left and jobs & sorting != 0
        if must_swap:
            hat_swaps, pile_swaps = hat_swaps & sorting, pile_swaps & sorting
            if hat_swaps | pile_swaps == 0:
                hat_swaps = pile_swaps = jobs & sorting
    best, choice = (-NEVER, LOOK) if must_swap else best_look(seen, reading, jobs & ROW, weights, mind)
    for swaps, whole in (hat_swaps, False), (pile_swaps, True):
        worth, action = best_swap(seen, reading, swaps, whole, weights, mind)
        if worth > best:
            best, choice = worth, action
    return choice


@rule
def choose_from(seen: Observation, reading: Reading, legal: Row, weights: Weights, mind: Mind) -> int:
    if seen.dove_step:
        return choose_flight(seen, reading, legal_among(legal, FLY, FLIGHTS), weights)
    return choose_deed(seen, reading, legal, weights, mind)


@rule
def choose(seen: Observation, legal: Row, weights: Weights) -> int:
    reading = local_record(READING)
    read_table(seen, reading)
    return choose_from(seen, reading, legal, weights, local_record(MIND))


@rule
def believe(game: Knowledge, seat: int) -> None:
    """For search: makes a resampled row agree with the claims, without moving a rabbit that the seat has seen."""
    free = ROW & ~(game.sighted[seat] & ~game.joker)
    for pile in members(free & (game.hat_claims | game.place_claims)):
        claimed = game.hat[pile] - 1 if has(game.hat_claims, pile) else pile
        for other in members(free):
            if home_of(game.rabbit[other], game.reversed_rabbits) == claimed:
                game.rabbit[pile], game.rabbit[other] = game.rabbit[other], game.rabbit[pile]
                free ^= 1 << pile
                break
