"""What each move of Magic Rabbit would do, for a seat that trusts the claims.

A *job* is a pile to look at or a pair of piles to swap. Sets of jobs are numbered like the looks and hat swaps.
"""

from itertools import product
from typing import Annotated

import numpy as np

from cardcoop_agents.teams.facts import ByAction
from cardcoop_env.authoring import (
    Array,
    Float,
    Int,
    Row,
    count,
    dtype_of,
    has,
    highest,
    is_legal,
    legal_among,
    local_record,
    lowest,
    members,
    read_bits,
    read_row,
    rule,
)
from cardcoop_env.games.magic_rabbit.doves import (
    LOVEBIRDS_START,
    OWL_START,
    PILES,
    ROW,
    exchanged,
    perches,
    starting_doves,
)
from cardcoop_env.games.magic_rabbit.knowledge import singled_out
from cardcoop_env.games.magic_rabbit.observation import (
    DOVES_FOLLOW_LOOKS,
    JOKER_RABBIT,
    LAZY_DOVES,
    REVERSED_RABBITS,
    SHOW_OTHERS,
    Observation,
)
from cardcoop_env.games.magic_rabbit.rules import (
    FLIGHTS,
    FLY,
    LEAVE_DOVES,
    LOOK,
    STOP,
    SWAP_HATS,
    SWAP_PILES,
    TOUCHED,
    WITHIN,
    flight_of,
    home_of,
)

SWAPS = SWAP_PILES - SWAP_HATS
FARTHEST = 15  # the most dove moves that a seat looks ahead
PATIENCE = 34  # turns, after which the seats may be undoing each other's dove moves


class Facts:
    looks: Float
    swaps_hats: Float
    swaps_piles: Float
    stops: Float
    first_look: Float  # at a rabbit that the team still needs to see
    informs: Float  # the look shows an unclaimed rabbit that is new to this seat or, under show_others, to the next
    shortens: Float  # the swap leaves one swap fewer to make
    sorts_hats: Float  # the hats alone are then one swap nearer to their order
    true_claim: Float
    false_claim: Float  # or one that the seat cannot vouch for
    settles: Float  # rabbits that the swap gives the right hat or place
    finishes: Float  # rabbits that then have both
    unclaimed: Float  # rabbits touched that the seat knows and nobody has claimed
    matching: Float  # piles touched whose hat bears their number
    # Where the doves are left. For a look under doves_follow_looks, see `describe_best_follower`.
    wait: Float  # dove moves until some job is open
    next_can_swap: Float
    next_can_work: Float  # by a swap or a first look
    next_chances: Float  # open swaps that a rabbit which only the next seat knows might need
    open_swaps: Float
    near_swaps: Float  # at most one dove move away
    far_swaps: Float  # at most two
    open_looks: Float
    open_piles: Float  # that are not finished
    open_secrets: Float  # that somebody has seen and nobody has claimed
    near_pairs: Float
    # The position.
    turns_left: Float
    unknown_rabbits: Float
    unfinished_piles: Float
    secrets_held: Float
    doves_follow: Float
    shows_others: Float


class Reading:
    """What a seat can work out about the table."""

    home: Annotated[Row, "i1", PILES]  # where each known rabbit belongs
    hat_pile: Annotated[Row, "i1", PILES]  # where the hat that it needs lies
    # Sets of piles.
    known: Int
    sighted: Int
    joker: Int
    hat_claims: Int
    place_claims: Int
    matching: Int
    right_hat: Int
    right_place: Int
    unfinished: Int
    first_looks: Int
    looked_by_others: Int
    secrets: Int
    needed: Int  # for their place or their hat, by a known rabbit
    doves: Int
    owl: Int
    lovebirds: Int
    lazy: Int
    forgotten: Int  # only a casual seat fills this and the next
    overlooked: Int
    # Sets of jobs. `plan_ahead` fills the last three.
    hat_swaps: Int
    pile_swaps: Int
    next_swaps: Int
    next_chances: Int
    wanted: Int


READING, FACTS = dtype_of(Reading), dtype_of(Facts)


@rule
def flock_key(doves: int, owl: int, lovebirds: int, lazy: int) -> int:
    """Lazy doves are never lovebirds, so one digit serves for both."""
    return ((highest(lovebirds) + 1 + lazy) * (PILES + 1) + highest(owl) + 1) << PILES | doves


def _chart_flocks() -> tuple[Array, Array]:
    """A number for each way that the doves can sit, by its key; and the jobs that 0, 1, 2... dove moves can open."""
    flocks = [
        (starting_doves(number, lovebirds), owl, lovebirds, lazy)
        for number, owl, (lovebirds, lazy) in product((3, 4, 5), (0, OWL_START), ((0, 0), (0, 1), (LOVEBIRDS_START, 0)))
    ]
    numbers = {flock: number for number, flock in enumerate(flocks)}
    starts, ends = [], []
    for start, (doves, owl, lovebirds, lazy) in enumerate(flocks):  # the list grows as it is read
        for source in members(doves):
            for target in members(perches(source, doves, owl, lovebirds, lazy)):
                pair = 1 << source | 1 << target
                after = doves ^ pair, exchanged(owl, pair), exchanged(lovebirds, pair), lazy
                if numbers.setdefault(after, len(flocks)) == len(flocks):
                    flocks.append(after)
                starts.append(start)
                ends.append(numbers[after])
    by_key = np.zeros(flock_key(ROW, ROW, ROW, 1) + 1, np.int16)  # impossible flocks have keys too
    by_key[[flock_key(*flock) for flock in flocks]] = range(len(flocks))
    openings = np.repeat(WITHIN[[ROW & ~flock[0] for flock in flocks]][:, None], FARTHEST + 1, axis=1)
    flights_from, flights_to = np.array(starts), np.array(ends)
    for moves in range(FARTHEST):
        np.bitwise_or.at(openings[:, moves + 1], flights_from, openings[flights_to, moves])
    return by_key, openings


FLOCKS, OPENINGS = _chart_flocks()


@rule
def jobs_within(piles: int) -> int:
    return int(WITHIN[piles & ROW])  # repeated hats can name piles past the row


@rule
def swaps_within(piles: int) -> int:
    return jobs_within(piles) & ~ROW


@rule
def needed_by(needs: Row, piles: int) -> int:
    needed = 0
    for pile in members(piles):
        needed |= 1 << needs[pile]
    return needed


@rule
def shortening_swaps(needs: Row, piles: int) -> int:
    """Each of these piles needs something from another. A swap shortens the sort if both its piles lie on one chain."""
    needed = needed_by(needs, piles)
    swaps = 0
    while piles:
        heads = piles & ~needed
        pile = lowest(heads if heads else piles)
        chain = 1 << pile
        while has(piles, pile):
            piles ^= 1 << pile
            pile = needs[pile]
            chain |= 1 << pile
        swaps |= swaps_within(chain)
    return swaps


@rule
def read_table(seen: Observation, reading: Reading) -> None:
    reading.sighted, reading.joker = read_row(seen.sighted, 0), read_bits(seen.joker)
    reading.hat_claims, reading.place_claims = read_bits(seen.hat_claims), read_bits(seen.place_claims)
    known, homes = read_bits(seen.rabbits), 0
    for pile in members(known):
        reading.home[pile] = home = home_of(int(seen.rabbits[pile]), seen.variants[REVERSED_RABBITS])
        homes |= 1 << home
    for pile in members((reading.hat_claims | reading.place_claims) & ~known):
        reading.home[pile] = home = pile if has(reading.place_claims, pile) else int(seen.hats[pile]) - 1
        known |= (~homes >> home & 1) << pile
        homes |= 1 << home
    if count(known) == PILES - 1:
        reading.home[lowest(~known)] = lowest(~homes)
        known = ROW
    piles_by_hat = 0  # four bits a hat
    for pile in range(PILES):
        piles_by_hat |= pile << 4 * (int(seen.hats[pile]) - 1)
    matching, right_hat, right_place = 0, 0, 0
    for pile in range(PILES):
        home, hat = int(reading.home[pile]), int(seen.hats[pile]) - 1
        reading.hat_pile[pile] = piles_by_hat >> 4 * home & 15
        matching |= int(hat == pile) << pile
        right_hat |= int(hat == home) << pile
        right_place |= int(home == pile) << pile
    reading.known, reading.matching = known, matching
    reading.right_hat, reading.right_place = right_hat & known, right_place & known
    reading.unfinished = ROW & ~(known & right_hat & right_place)
    reading.hat_swaps = shortening_swaps(reading.hat_pile, known & ~right_hat)
    reading.pile_swaps = shortening_swaps(reading.home, known & ~right_place)
    reading.needed = needed_by(reading.hat_pile, known & ~right_hat) | needed_by(reading.home, known & ~right_place)
    reading.looked_by_others = read_row(seen.looked, 1) | read_row(seen.looked, 2) | read_row(seen.looked, 3)
    looked = read_row(seen.looked, 0) | reading.looked_by_others
    reading.secrets = looked & ~reading.hat_claims & ~reading.place_claims & reading.unfinished
    unseen = ROW & ~looked & ~known
    reading.first_looks = unseen if count(unseen) > 1 or seen.variants[JOKER_RABBIT] else 0
    reading.doves, reading.owl = read_bits(seen.doves), read_bits(seen.owl)
    reading.lovebirds, reading.lazy = read_bits(seen.lovebirds), seen.variants[LAZY_DOVES]


@rule
def honest_swaps(needs: Row, piles: int, swaps: int, sighted: int, claimed: int) -> int:
    """Those of the shortening swaps that make no false claim when made by a seat that has seen these rabbits."""
    unclaimed = sighted & ~claimed
    honest = swaps_within(unclaimed) | swaps_within(ROW & ~unclaimed)
    if unclaimed:
        for pile in members(piles & (sighted | claimed)):
            honest |= swaps_within(1 << pile | 1 << needs[pile])
    return swaps & honest


@rule
def swaps_open_to(reading: Reading, sighted: int) -> int:
    """The swaps that a seat which has seen these rabbits can find and honestly make, so far as the reader can tell."""
    claimed = reading.hat_claims | reading.place_claims
    known = reading.known & (sighted & ~reading.joker | claimed)
    hat_swaps, pile_swaps = reading.hat_swaps, reading.pile_swaps
    if known == reading.known or count(known) >= PILES - 1:
        known = reading.known
    else:
        hat_swaps = shortening_swaps(reading.hat_pile, known & ~reading.right_hat)
        pile_swaps = shortening_swaps(reading.home, known & ~reading.right_place)
    hat_swaps = honest_swaps(reading.hat_pile, known & ~reading.right_hat, hat_swaps, sighted, claimed)
    return hat_swaps | honest_swaps(reading.home, known & ~reading.right_place, pile_swaps, sighted, claimed)


@rule
def is_overdue(seen: Observation) -> bool:
    return seen.max_turns - seen.turns_left >= PATIENCE


@rule
def plan_ahead(seen: Observation, reading: Reading) -> None:
    """Works out the jobs that the doves should not block."""
    next_sighted = read_row(seen.sighted, 1)
    claimed = reading.hat_claims | reading.place_claims
    reading.next_swaps = swaps_open_to(reading, next_sighted)
    secrets = next_sighted & ~reading.known
    reading.next_chances = swaps_within(reading.unfinished) & ~swaps_within(reading.unfinished & ~secrets)
    reading.wanted = reading.next_swaps | swaps_open_to(reading, reading.sighted) | reading.first_looks
    if is_overdue(seen):  # want only what every seat can see the need of
        common = ROW
        for seat in range(seen.players):
            common &= claimed | read_row(seen.sighted, seat)
        reading.wanted = swaps_open_to(reading, common)
        if reading.wanted == 0:
            reading.wanted = ROW & ~common
    elif reading.wanted == 0:
        reading.wanted = swaps_within(reading.unfinished)


@rule
def secrets_of(reading: Reading) -> int:
    return reading.secrets & reading.known & reading.sighted


@rule
def informing_looks(seen: Observation, reading: Reading) -> int:
    witness = 1 if seen.variants[SHOW_OTHERS] else 0
    unseen = ROW & ~read_row(seen.sighted, witness) | reading.forgotten
    return unseen & ~reading.hat_claims & ~reading.place_claims


@rule
def hat_sorting_swaps(seen: Observation) -> tuple[int, int]:
    """The swaps that bring the hats nearer to their order, and how many that order needs."""
    left, swaps, needed = ROW, 0, 0
    while left:
        pile, cycle = lowest(left), 0
        while not has(cycle, pile):
            cycle |= 1 << pile
            pile = int(seen.hats[pile]) - 1
        left &= ~cycle
        swaps |= swaps_within(cycle)
        needed += count(cycle) - 1
    return swaps, needed


@rule
def describe_look(seen: Observation, reading: Reading, pile: int, facts: Facts) -> None:
    facts.looks = 1
    facts.first_look = has(reading.first_looks, pile)
    facts.informs = has(informing_looks(seen, reading), pile)
    facts.matching = has(reading.matching, pile)


@rule
def describe_swap(seen: Observation, reading: Reading, job: int, whole: bool, facts: Facts) -> None:
    """`whole` swaps the piles, not just their hats."""
    pair = int(TOUCHED[job])
    left, right = lowest(pair), highest(pair)
    matching = int(seen.hats[right] == left + 1) << left | int(seen.hats[left] == right + 1) << right
    needs = reading.home if whole else reading.hat_pile
    settled = (int(needs[left] == right) << left | int(needs[right] == left) << right) & reading.known
    claimed = reading.hat_claims if whole else reading.place_claims
    # A rabbit is known by its pile before the swap, so the matches are exchanged if the rabbits move.
    claim = singled_out(pair, reading.sighted, claimed, exchanged(matching, pair) if whole else matching)
    facts.swaps_hats, facts.swaps_piles = not whole, whole
    facts.shortens = has(reading.pile_swaps if whole else reading.hat_swaps, job)
    facts.true_claim, facts.false_claim = claim & settled != 0, claim & ~settled != 0
    facts.settles = count(settled)
    facts.finishes = count(settled & (reading.right_hat if whole else reading.right_place))
    facts.unclaimed = count(pair & secrets_of(reading))
    facts.matching = count(pair & reading.matching)


@rule
def describe_doves(reading: Reading, flight: int, facts: Facts) -> None:
    """`flight` is the two piles of a dove move, or empty if the doves stay."""
    owl, lovebirds = exchanged(reading.owl, flight), exchanged(reading.lovebirds, flight)
    flock = FLOCKS[flock_key(reading.doves ^ flight, owl, lovebirds, reading.lazy)]
    now, near, far = int(OPENINGS[flock, 0]), int(OPENINGS[flock, 1]), int(OPENINGS[flock, 2])
    swaps, pairs = reading.hat_swaps | reading.pile_swaps, swaps_within(reading.unfinished)
    wait = int(now & reading.wanted == 0) + int(near & reading.wanted == 0)
    if wait == 2 and reading.wanted:
        while wait < FARTHEST and OPENINGS[flock, wait] & reading.wanted == 0:
            wait += 1
    facts.wait = wait
    facts.next_can_swap = now & reading.next_swaps != 0
    facts.next_can_work = now & (reading.next_swaps | reading.first_looks) != 0
    facts.next_chances = count(now & reading.next_chances)
    facts.open_swaps = count(now & reading.hat_swaps) + count(now & reading.pile_swaps)
    facts.near_swaps, facts.far_swaps = count(near & swaps), count(far & swaps)
    facts.open_looks = count(now & reading.first_looks)
    facts.open_piles = count(now & reading.unfinished)
    facts.open_secrets, facts.near_pairs = count(now & reading.secrets), count(near & pairs)


@rule
def describe_approval(reading: Reading, pile: int, facts: Facts) -> None:
    """For a dove step that claims the hat of `pile`, a set."""
    claim = pile & ~reading.hat_claims & ~reading.place_claims
    facts.true_claim, facts.false_claim = claim & reading.right_hat != 0, claim & ~reading.right_hat != 0


@rule
def describe_leaving(seen: Observation, reading: Reading, facts: Facts) -> None:
    describe_doves(reading, 0, facts)
    if seen.last_deed[0] and not (seen.variants[SHOW_OTHERS] or seen.variants[DOVES_FOLLOW_LOOKS]):
        describe_approval(reading, read_bits(seen.last_piles), facts)


@rule
def describe_landing(seen: Observation, reading: Reading, source: int, target: int, facts: Facts) -> None:
    describe_doves(reading, 1 << source | 1 << target, facts)
    if seen.variants[DOVES_FOLLOW_LOOKS] and not seen.variants[SHOW_OTHERS]:
        describe_approval(reading, 1 << target & reading.matching & ~reading.looked_by_others, facts)


@rule
def followers(reading: Reading, pile: int) -> int:
    """The piles from which a dove may move to this one."""
    sources = 0
    for source in members(reading.doves):
        sources |= (perches(source, reading.doves, reading.owl, reading.lovebirds, reading.lazy) >> pile & 1) << source
    return sources


@rule
def describe_best_follower(reading: Reading, pile: int, facts: Facts) -> None:
    """Describes the dove move onto this pile that leaves the shortest wait, and then the most jobs open."""
    trial, best, choice = local_record(FACTS), -1e9, 0
    for source in members(followers(reading, pile)):
        describe_doves(reading, 1 << source | 1 << pile, trial)
        merit = trial.open_swaps + trial.open_piles - 100 * trial.wait
        if merit > best:
            best, choice = merit, 1 << source | 1 << pile
    describe_doves(reading, choice, facts)


@rule
def describe_moves(seen: Observation, legal: Row, facts: ByAction[Facts]) -> None:
    reading = local_record(READING)
    read_table(seen, reading)
    plan_ahead(seen, reading)
    for pile in members(legal_among(legal, LOOK, PILES)):
        describe_look(seen, reading, pile, facts[LOOK + pile])
        if seen.variants[DOVES_FOLLOW_LOOKS]:
            describe_best_follower(reading, pile, facts[LOOK + pile])
    sorting = hat_sorting_swaps(seen)[0]
    for job in members(legal_among(legal, SWAP_HATS, SWAPS) << SWAP_HATS):
        for action in job, job + SWAPS:
            describe_swap(seen, reading, job, action != job, facts[action])
            facts[action].sorts_hats = has(sorting, job)
    facts[STOP].stops = 1
    facts[STOP].finishes = reading.unfinished == 0
    if is_legal(legal, LEAVE_DOVES):
        describe_leaving(seen, reading, facts[LEAVE_DOVES])
    for flight in members(legal_among(legal, FLY, FLIGHTS)):
        if flight >= PILES * count(reading.doves):  # no such dove
            break
        source, target = flight_of(FLY + flight, reading.doves)
        describe_landing(seen, reading, source, target, facts[FLY + flight])
    for word in range(2):
        for bit in members(legal[word]):
            move = facts[64 * word + bit]
            move.turns_left = seen.turns_left
            move.unknown_rabbits = PILES - count(reading.known)
            move.unfinished_piles = count(reading.unfinished)
            move.secrets_held = count(secrets_of(reading))
            move.doves_follow, move.shows_others = seen.variants[DOVES_FOLLOW_LOOKS], seen.variants[SHOW_OTHERS]
