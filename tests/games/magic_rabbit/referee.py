"""Magic Rabbit as the rulebook tells it. Piles count from 1."""

from itertools import combinations

NUMBERS = range(1, 10)


class Rabbit:
    """A face-down card, with all that the table remembers about it."""

    def __init__(self, number):
        self.number = number
        self.is_joker = False
        self.looked_by, self.seen_by = set(), set()
        self.hat_moved_by = self.pile_moved_by = None
        self.claims = set()


def shuffled(chance, scrambled):
    left, row = set(NUMBERS[:scrambled]), {pile: pile for pile in NUMBERS}
    for pile in NUMBERS[:scrambled]:
        row[pile] = chance.pick(left)
        left.remove(row[pile])
    return row


class Referee:
    def __init__(self, chance, players, variants, options):
        self.hides_claims = options["hide_claims"]
        self.players = players
        self.variants = variants
        self.max_turns = options["max_turns"]
        scrambled = options.get("scrambled", 9)
        self.hats = shuffled(chance, scrambled)
        self.rabbits = {pile: Rabbit(self.rabbit_for(home)) for pile, home in shuffled(chance, scrambled).items()}
        if "joker_rabbit" in variants:
            self.rabbits[chance.below(scrambled) + 1].is_joker = True
        for pile in NUMBERS[scrambled:]:
            self.rabbits[pile].looked_by = set(range(players))
            self.rabbits[pile].seen_by = set(range(players))

        self.doves = {4: "lovebird", 5: "lovebird"} if "lovebirds" in variants else {1: "dove", 5: "dove"}
        self.doves[9] = "owl" if "owl" in variants else "dove"
        if "four_doves" in variants or "five_doves" in variants:
            self.doves[3] = "dove"
        if "five_doves" in variants:
            self.doves[7] = "dove"

        self.to_move = 0
        self.turns = 0
        self.phase = "acting"
        self.last_turn = None
        self.outcome, self.winners = None, []

    def rabbit_for(self, pile):
        return 10 - pile if "reversed_rabbits" in self.variants else pile

    def hats_in_order(self):
        return all(self.hats[pile] == pile for pile in NUMBERS)

    def dove_may_move(self, start, end):
        if end in self.doves:
            return False
        if "lazy_doves" in self.variants and abs(start - end) != 1:
            return False
        looked_there = self.last_turn["deed"] == "look" and self.last_turn["piles"] == [end]
        if "doves_follow_looks" in self.variants and not looked_there:
            return False
        after = {end if pile == start else pile: bird for pile, bird in self.doves.items()}
        for pile, bird in after.items():
            neighbours = [after[beside] for beside in (pile - 1, pile + 1) if beside in after]
            if bird == "owl" and neighbours:
                return False
            if bird == "lovebird" and "lovebird" not in neighbours:
                return False
        return True

    def dove_moves(self):
        return [(start, end) for start in self.doves for end in NUMBERS if self.dove_may_move(start, end)]

    def moves(self):
        """From each legal move's name to what it does, and the piles that it does it to."""
        if self.phase == "moving a dove":
            moves = {"leave the doves": (self.leave_doves,)}
            for start, end in self.dove_moves():
                moves[f"move dove from pile {start} to pile {end}"] = self.move_dove, start, end
            return moves
        free = [pile for pile in NUMBERS if pile not in self.doves]
        moves = {f"look at pile {pile}": (self.look, pile) for pile in free}
        for left, right in combinations(free, 2):
            moves[f"swap hats on piles {left} and {right}"] = self.swap_hats, left, right
            moves[f"swap piles {left} and {right}"] = self.swap_piles, left, right
        if self.hats_in_order():
            moves["stop the clock"] = (self.stop_clock,)
        return moves

    def legal_moves(self):
        return list(self.moves())

    def play(self, name):
        move, *piles = self.moves()[name]
        move(*piles)
        for rabbit in self.rabbits.values() if self.hides_claims else ():
            rabbit.claims.clear()

    def look(self, pile):
        rabbit = self.rabbits[pile]
        rabbit.looked_by.add(self.to_move)
        if "show_others" in self.variants:
            rabbit.seen_by |= set(range(self.players)) - {self.to_move}
        else:
            rabbit.seen_by.add(self.to_move)
        self.end_deed("look", [pile])

    def swap_hats(self, left, right):
        self.hats[left], self.hats[right] = self.hats[right], self.hats[left]
        for pile in left, right:
            self.rabbits[pile].hat_moved_by = self.to_move
        self.claim_by_swap("hat", [left, right])
        self.end_deed("swap hats", [left, right])

    def swap_piles(self, left, right):
        self.hats[left], self.hats[right] = self.hats[right], self.hats[left]
        self.rabbits[left], self.rabbits[right] = self.rabbits[right], self.rabbits[left]
        for pile in left, right:
            self.rabbits[pile].pile_moved_by = self.to_move
        self.claim_by_swap("place", [left, right])
        self.end_deed("swap piles", [left, right])

    def end_deed(self, deed, piles):
        self.turns += 1
        self.last_turn = {"seat": self.to_move, "deed": deed, "piles": piles, "dove_from": None, "dove_to": None}
        if self.turns == self.max_turns:
            self.judge("out of time")
        elif self.dove_moves():
            self.phase = "moving a dove"
        else:
            self.end_turn()

    def leave_doves(self):
        if self.last_turn["deed"] == "look" and "doves_follow_looks" not in self.variants:
            self.claim_by_look(self.last_turn["piles"][0])
        self.end_turn()

    def move_dove(self, start, end):
        self.doves[end] = self.doves.pop(start)
        self.last_turn |= {"dove_from": start, "dove_to": end}
        seen_by_others = self.rabbits[end].seen_by - {self.to_move}
        if "doves_follow_looks" in self.variants and self.hats[end] == end and not seen_by_others:
            self.claim_by_look(end)
        self.end_turn()

    def end_turn(self):
        self.phase = "acting"
        self.to_move = (self.to_move + 1) % self.players

    def stop_clock(self):
        self.last_turn = None
        self.judge("stopped too early")

    def judge(self, loss):
        if self.hats_in_order() and all(self.rabbits[pile].number == self.rabbit_for(pile) for pile in NUMBERS):
            self.outcome, self.winners = "row sorted", list(range(self.players))
        else:
            self.outcome = loss

    def claim_by_swap(self, kind, piles):
        """Claims are a digest of public history. No rule depends on them."""
        rabbits = [self.rabbits[pile] for pile in piles]
        for rabbit in rabbits:
            rabbit.claims.discard(kind)
        explained = any(self.rabbits[pile].claims and self.hats[pile] == pile for pile in piles)
        candidates = [rabbit for rabbit in rabbits if self.to_move in rabbit.seen_by and not rabbit.claims]
        if len(candidates) == 1 and not explained:
            candidates[0].claims.add(kind)

    def claim_by_look(self, pile):
        rabbit = self.rabbits[pile]
        if "show_others" not in self.variants and "place" not in rabbit.claims:
            rabbit.claims.add("hat")

    def known_to(self, seat):
        """The piles whose number the seat is sure of, and the joker's pile if it is sure of that."""
        seen = {pile for pile in NUMBERS if seat is None or seat in self.rabbits[pile].seen_by}
        jokers = {pile for pile in NUMBERS if self.rabbits[pile].is_joker}
        numbered = seen - jokers
        if len(numbered) == 8:
            numbered = seen = set(NUMBERS)
        return numbered, min(jokers & seen, default=None)

    def piles_with(self, bird):
        return [pile for pile in NUMBERS if self.doves.get(pile) == bird]

    def view(self, seat):
        numbered, joker = self.known_to(seat)
        row = [self.rabbits[pile] for pile in NUMBERS]
        return {
            "hats": [self.hats[pile] for pile in NUMBERS],
            "rabbits": [self.rabbits[pile].number if pile in numbered else None for pile in NUMBERS],
            "joker": joker,
            "doves": sorted(self.doves),
            "owl": min(self.piles_with("owl"), default=None),
            "lovebirds": self.piles_with("lovebird"),
            "looked_by": [sorted(rabbit.looked_by) for rabbit in row],
            "seen_by": [sorted(rabbit.seen_by) for rabbit in row],
            "hat_moved_by": [rabbit.hat_moved_by for rabbit in row],
            "pile_moved_by": [rabbit.pile_moved_by for rabbit in row],
            "hat_claims": [pile for pile in NUMBERS if "hat" in self.rabbits[pile].claims],
            "place_claims": [pile for pile in NUMBERS if "place" in self.rabbits[pile].claims],
            "phase": self.phase,
            "turns": self.turns,
            "max_turns": self.max_turns,
            "last_turn": self.last_turn,
        }
