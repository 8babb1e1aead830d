"""The Quiet Year and The Deep Forest as the rulebook tells them. The shipped oracles are read as data."""

import tomllib
from functools import cache
from pathlib import Path

from tests.chance import CARDS

ORACLES = Path(__file__).parents[3] / "cardcoop_env" / "games" / "quiet_year" / "oracles"
SEASONS = {"H": "spring", "D": "summer", "C": "autumn", "S": "winter"}
PLACES = [column + row for row in "123456789" for column in "ABCDEFGHIJKL"]
ENTRIES = range(1, 17)
LONGEST_LIST = 8
DICE = range(1, 7)
LONGEST_PROJECT = 6
CONTEMPT_TOKENS = 20
LAST_CARD = "KS"


@cache
def shipped_oracle(setting):
    return tomllib.loads((ORACLES / f"{setting}.toml").read_text(encoding="utf-8"))


def with_defaults(option):
    filled = {"text": option["text"], "effect": option.get("effect", "none")}
    if filled["effect"] == "delay_project":
        filled["weeks"] = option.get("weeks", 1)
    return filled


class Referee:
    """`year` is the whole game as a generator, which pauses in `ask` whenever somebody has to move."""

    def __init__(self, chance, players, variants, options):
        self.chance = chance
        self.players = players
        if "deep_forest" in variants:
            setting, self.double_card, self.favourite = "deep_forest", "QD", "adoption"
            self.good, self.bad = "adoptions", "taboos"
            self.discover, self.discuss = "uncover something old", "agree on something"
        else:
            setting, self.double_card, self.favourite = "quiet_year", "KD", "abundance"
            self.good, self.bad = "abundances", "scarcities"
            self.discover, self.discuss = "discover something new", "hold a discussion"
        self.oracle = options.get("oracle") or shipped_oracle(setting)

        self.seasons = [{card for card in CARDS[:52] if card[1] == suit} for suit in SEASONS]
        self.set_aside = set()
        if "short_game" in variants:
            for season in self.seasons:
                aside = season & {self.double_card}
                aside |= chance.deal(season - {self.double_card, LAST_CARD}, 4 - len(aside))
                season -= aside
                self.set_aside |= aside

        self.drawn, self.discarded = [], []
        self.lists = {self.good: set(), self.bad: set()}
        self.map = {}
        self.projects = {}
        self.finished = {}
        self.contempt = [0] * players
        self.active = 0
        self.options = []
        self.chosen = self.planned = self.last_place = None
        self.actions_left = 0
        self.outcome, self.winners = None, []
        self.procedure = self.year()
        next(self.procedure)

    def legal_moves(self):
        return list(self.moves)

    def play(self, name):
        meaning = self.moves[name]
        self.last_place = None
        self.procedure.send(meaning)

    def ask(self, phase, seat, moves):
        """Waits for one of `moves`, a dict from each name to its meaning, and gives that meaning."""
        self.phase, self.to_move, self.moves = phase, seat, moves
        return (yield)

    def clockwise(self):
        return [(self.active + step) % self.players for step in range(self.players)]

    def year(self):
        yield from self.name_resources()
        while self.begin_week() != LAST_CARD:
            yield from self.week()
            self.active = (self.active + 1) % self.players
        self.outcome = "the year is over"
        yield from self.ask("over", None, {})

    def name_resources(self):
        named = set()
        for seat in range(self.players):
            named.add((yield from self.ask("naming", seat, {f"name entry {seat + 1}": seat + 1})))
        best = yield from self.ask("sorting", 0, {f"make entry {entry} the {self.favourite}": entry for entry in named})
        self.lists = {self.good: {best}, self.bad: named - {best}}

    def top_card(self):
        season = next(season for season in self.seasons if season)
        card = self.chance.pick(season)
        season.remove(card)
        return card

    def begin_week(self):
        card = self.top_card()
        self.drawn.append(card)
        self.options = [with_defaults(option) for option in self.oracle["cards"][card]]
        self.chosen = None
        self.finished = {}
        for project in self.projects.values():
            project["fresh"] = False
        return card

    def week(self):
        self.actions_left = 1
        if self.drawn[-1] == self.double_card:
            self.discarded += [self.top_card(), self.top_card()]
            self.actions_left = 2

        choices = {f"choose option {number}": number for number in range(1, len(self.options) + 1)}
        self.chosen = yield from self.ask("choosing an option", self.active, choices)
        option = self.options[self.chosen - 1]
        yield from self.apply(option)

        if option["effect"] != "freeze_dice":
            self.drop_dice()

        while self.actions_left:
            yield from self.act()

        for seat in self.clockwise()[1:]:
            yield from self.offer_contempt(seat)

    def apply(self, option):
        match option["effect"]:
            case "none" | "freeze_dice":
                pass
            case "discussion":
                yield from self.discussion()
            case "start_project":
                if self.free_dice():
                    weeks = yield from self.ask("planning a project", self.active, self.project_lengths())
                    yield from self.start_project(weeks)
            case "finish_project":
                if self.projects:
                    self.finish((yield from self.choose_project("finish", self.projects)))
            case "fail_project":
                if self.projects:
                    number = yield from self.choose_project("fail", self.projects)
                    self.map[self.projects.pop(number)["place"]] = "failed project"
            case "delay_project":
                short = [number for number, project in self.projects.items() if project["weeks"] < LONGEST_PROJECT]
                if short:
                    project = self.projects[(yield from self.choose_project("delay", short))]
                    project["weeks"] = min(LONGEST_PROJECT, project["weeks"] + option["weeks"])
            case "add_abundance" | "add_adoption":
                yield from self.add_entry(self.good)
            case "add_scarcity" | "add_taboo":
                yield from self.add_entry(self.bad)
            case "remove_abundance" | "remove_adoption":
                yield from self.remove_entry(self.good)
            case "remove_scarcity" | "remove_taboo":
                yield from self.remove_entry(self.bad)
            case unknown:
                raise ValueError(f"no such effect: {unknown}")

    def add_entry(self, name):
        if len(self.lists[name]) < LONGEST_LIST:
            entry = min(set(ENTRIES) - self.lists[self.good] - self.lists[self.bad])
            yield from self.ask("adding an entry", self.active, {f"add entry {entry} to the {name}": entry})
            self.lists[name].add(entry)

    def remove_entry(self, name):
        if self.lists[name]:
            choices = {f"remove entry {entry}": entry for entry in self.lists[name]}
            self.lists[name].remove((yield from self.ask("removing an entry", self.active, choices)))

    def choose_project(self, verb, numbers):
        return self.ask("choosing a project", self.active, {f"{verb} project {number}": number for number in numbers})

    def free_dice(self):
        return [number for number in DICE if number not in self.projects]

    def project_lengths(self):
        return {f"start a {weeks}-week project": weeks for weeks in range(1, LONGEST_PROJECT + 1)}

    def start_project(self, weeks):
        number = min(self.free_dice())
        self.planned = weeks
        place = yield from self.draw_on_map(f"project {number}", "project")
        self.planned = None
        self.projects[number] = {"number": number, "weeks": weeks, "place": place, "fresh": True}

    def finish(self, number):
        place = self.projects.pop(number)["place"]
        self.map[place] = "finished project"
        self.finished[number] = place

    def drop_dice(self):
        for number, project in list(self.projects.items()):
            if not project["fresh"]:
                project["weeks"] -= 1
            if project["weeks"] == 0:
                self.finish(number)

    def draw_on_map(self, thing, mark):
        choices = {f"place {thing} at {place}": place for place in PLACES if place not in self.map}
        self.last_place = yield from self.ask("placing", self.active, choices)
        self.map[self.last_place] = mark
        return self.last_place

    def discussion(self):
        for seat in self.clockwise():
            yield from self.ask("discussing", seat, {"speak": None})

    def act(self):
        choices = {self.discover: "discover", self.discuss: "discuss"}
        if self.free_dice():
            choices |= self.project_lengths()
        action = yield from self.ask("acting", self.active, choices)
        self.actions_left -= 1
        if action == "discover":
            yield from self.draw_on_map("the discovery", "discovery")
        elif action == "discuss":
            yield from self.discussion()
        else:
            yield from self.start_project(weeks=action)

    def offer_contempt(self, seat):
        choices = {"pass": 0}
        if sum(self.contempt) < CONTEMPT_TOKENS:
            choices["take contempt"] = 1
        if self.contempt[seat]:
            choices["give back contempt"] = -1
        self.contempt[seat] += yield from self.ask("offering contempt", seat, choices)

    def view(self, seat):
        card = self.drawn[-1] if self.drawn else None
        return {
            "week": len(self.drawn),
            "season": SEASONS[card[1]] if card else None,
            "card": card,
            "active": self.active,
            "phase": self.phase,
            "options": self.options,
            "chosen": self.chosen,
            "actions_left": self.actions_left,
            "planned": self.planned,
            "lists": {name: sorted(entries) for name, entries in self.lists.items()},
            "projects": [self.projects[number] for number in sorted(self.projects)],
            "finished": [self.finished[number] for number in sorted(self.finished)],
            "map": self.map,
            "contempt": self.contempt,
            "contempt_left": CONTEMPT_TOKENS - sum(self.contempt),
            "drawn": sorted(self.drawn, key=CARDS.index),
            "discarded": sorted(self.discarded, key=CARDS.index),
            "set_aside": None if self.set_aside and seat is not None else sorted(self.set_aside, key=CARDS.index),
            "deck_size": sum(len(season) for season in self.seasons),
            "oracle": self.oracle.get("title", "Untitled"),
            "last_place": self.last_place,
        }
