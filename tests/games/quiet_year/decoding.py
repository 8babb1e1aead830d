from tests.decoding import flags, from_viewer, number_of, one_hot, padded, relative

PLACES = [f"{column}{row}" for row in range(1, 10) for column in "ABCDEFGHIJKL"]
MARKS = [None, "discovery", "project", "finished project", "failed project"]
PHASES = ["naming", "sorting", "choosing an option", "adding an entry", "removing an entry", "choosing a project"]
PHASES += ["planning a project", "acting", "placing", "discussing", "offering contempt", "over"]
EFFECTS = ["none", "start_project", "finish_project", "fail_project", "delay_project", "freeze_dice", "discussion"]
EFFECTS += ["add_abundance", "add_scarcity", "remove_abundance", "remove_scarcity"]


def effect_number(option):
    return EFFECTS.index(option["effect"].replace("adoption", "abundance").replace("taboo", "scarcity"))


def observation_from(view):
    projects = {project["number"]: project for project in view["projects"]}
    dice = [projects.get(number) for number in range(1, 7)]
    return {
        "map": [MARKS.index(view["map"].get(place)) for place in PLACES],
        "gone": flags(view["drawn"] + view["discarded"]),
        "lists": [[entry in entries for entry in range(1, 17)] for entries in view["lists"].values()],
        "dice": [die["weeks"] if die else 0 for die in dice],
        "sites": [PLACES.index(die["place"]) if die else -1 for die in dice],
        "fresh": [die["fresh"] if die else 0 for die in dice],
        "contempt": padded(from_viewer(view, view["contempt"]), 4),
        "phase": one_hot(PHASES.index(view["phase"]), 12),
        "card": number_of(view["card"]),
        "effects": padded([effect_number(option) for option in view["options"]], 2, -1),
        "delays": padded([option.get("weeks", 0) for option in view["options"]], 2),
        "chosen": view["chosen"] or 0,
        "planned": view["planned"] or 0,
        "actions_left": view["actions_left"],
        "week": view["week"],
        "active": relative(view, view["active"]),
        "to_move": relative(view, view["to_move"]),
        "players": view["players"],
        "variants": [name in view["variants"] for name in ("deep_forest", "short_game")],
    }
