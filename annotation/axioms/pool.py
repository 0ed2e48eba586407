"""Every annotation that some agents can make of some items."""

from typing import Any

import numpy as np

from annotation.labels import Codes, Labels, Mask, distinct
from annotation.rules import Rule
from ja_solver.errors import InputError, plural, within_limit
from ja_solver.report import Table

MAX_ANNOTATIONS = 100_000


class Pool:
    """Annotation number n has `given[n, agent, item]`: 0 for no label, and k + 1 for category k.

    A rule is a table with a variable for each annotation, item and category.
    """

    def __init__(self, agents: int, items: int, categories: int) -> None:
        if min(agents, items, categories) < 1 or max(agents * items, categories) > 26:
            raise InputError("a pool needs an agent, an item and a category, and has at most 26 of each.")
        within_limit((categories + 1) ** (agents * items), MAX_ANNOTATIONS, "annotations in the pool")
        self.agents, self.items, self.categories = agents, items, categories
        self.place_values = ((categories + 1) ** np.arange(agents * items)).reshape(agents, items)
        self.numbers = np.arange((categories + 1) ** (agents * items))
        self.given = self.numbers[:, None, None] // self.place_values % (categories + 1)
        # The votes for each annotation, item and category.
        self.votes = (self.given[..., None] == np.arange(1, categories + 1)).sum(1)
        self.variables = np.arange(1, self.votes.size + 1).reshape(self.votes.shape)

    def __str__(self) -> str:
        kinds = f"{self.categories} categor{'y' if self.categories == 1 else 'ies'}"
        return f"{plural(self.agents, 'agent')}, {plural(self.items, 'item')} and {kinds}"

    def number(self, given: Codes) -> Codes:
        """The inverse of `given`."""
        numbers: Codes = (given * self.place_values).sum((1, 2))
        return numbers

    def outcome(self, rule: Rule, number: int, tie_break: str | None = None) -> Mask:
        """Each item's winners. As in a file, the rule knows only of the agents and categories that occur."""
        item, agent = np.nonzero(self.given[number].T)
        people, annotator = distinct(agent, self.agents)
        used, label = distinct(self.given[number, agent, item] - 1, self.categories)
        winners = np.zeros((self.items, self.categories), bool)
        if len(used):
            labels = Labels(item, annotator, label, range(self.items), people.tolist(), used.tolist())
            scores = rule(labels, None, tie_break).dense(len(used))
            winners[:, used] = (scores.tie_broken(tie_break) if tie_break else scores).winners
        return winners

    def rows(self, number: int) -> list[list[str]]:
        """An annotation as rows of item, annotator and label."""
        cells = np.argwhere(self.given[number].T).tolist()
        return [
            [f"x{item + 1}", f"w{agent + 1}", _letter(self.given[number, agent, item] - 1)] for item, agent in cells
        ]

    def named(self, winners: Mask) -> dict[str, list[str]]:
        """An outcome by the names of `rows`."""
        return {f"x{item + 1}": list(map(_letter, np.flatnonzero(row))) for item, row in enumerate(winners)}


def _letter(category: Any) -> str:
    return chr(ord("a") + int(category))


def grid(rows: list[list[str]], outcomes: dict[str, dict[str, list[str]]], title: str) -> Table:
    """An annotation with its annotators across, and beside it some outcomes."""
    people, given = sorted({who for _, who, _ in rows}), {(item, who): label for item, who, label in rows}
    body = [
        [
            item,
            *(given.get((item, who)) for who in people),
            *(" = ".join(each[item]) or "none" for each in outcomes.values()),
        ]
        for item in next(iter(outcomes.values()))
        if any(row[0] == item for row in rows) or any(each[item] for each in outcomes.values())
    ]
    return Table(["item", *people, *outcomes], body, title)
