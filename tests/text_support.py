"""Stand-ins for a language model."""

import json
from functools import partial
from itertools import count
from pathlib import Path

import cardcoop_env as cc
from cardcoop_agents import TextAgent
from cardcoop_experiments.evaluation import evaluate

SHORT = cc.Setup("splitting_stacks", max_steps=3)
KEPT = {"transcript": "calls.jsonl", "model": "small"}
PATIENCE = 60  # seconds before a wait that should end at once is taken for a deadlock


def first_listed(prompt):
    return prompt.split("Legal moves: ")[1].splitlines()[0].split("; ")[0]


class Model:
    """Keeps its prompts, and raises once it has answered `limit` of them."""

    def __init__(self, answer=first_listed, limit=None):
        self.answer, self.limit, self.prompts, self.numbers = answer, limit, [], count()

    def __call__(self, prompt):
        if self.limit is not None and next(self.numbers) >= self.limit:
            raise ConnectionError("down")
        self.prompts.append(prompt)
        return self.answer(prompt)


def play(reply, games=4, setup=SHORT, seed=0, **settings):
    return evaluate(setup, partial(TextAgent, reply, **settings), games, seed)


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]
