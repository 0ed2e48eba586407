"""Each axiom once, as clauses over a rule's table. Checking evaluates them, and the theorem solves them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from annotation.axioms.pool import Pool
from annotation.labels import Codes

# Rows of literals. No literal of a row is about a larger annotation than its first.
Clauses = Iterator[Codes]


class Axiom(NamedTuple):
    """What an axiom asks, in words and in clauses."""

    demand: str
    clauses: Callable[[Pool], Clauses]


def _equal(these: Codes, those: Codes) -> Clauses:
    clauses = np.column_stack([these.ravel(), -those.ravel()])
    yield from (clauses, -clauses)


def _nontriviality(pool: Pool) -> Clauses:
    yield pool.variables[pool.votes.any(2)]


def _groundedness(pool: Pool) -> Clauses:
    yield -pool.variables[pool.votes == 0][:, None]


def item_independence(pool: Pool, literal: bool = True) -> Clauses:
    """Read literally, an annotation of one item also leaves all other items without a category."""
    for item in range(pool.items):
        alone = pool.number(pool.given * (np.arange(pool.items) == item))
        yield from _equal(pool.variables[:, item], pool.variables[alone, item])
        if literal:
            yield -np.delete(pool.variables[alone == pool.numbers], item, axis=1).reshape(-1, 1)


def _swaps(count: int) -> Iterator[Codes]:
    """The swaps of neighbours, from which every permutation is made."""
    for first in range(count - 1):
        yield np.r_[:first, first + 1, first, first + 2 : count]


def _agent_symmetry(pool: Pool) -> Clauses:
    for swap in _swaps(pool.agents):
        yield from _equal(pool.variables, pool.variables[pool.number(pool.given[:, swap])])


def _category_symmetry(pool: Pool) -> Clauses:
    for swap in _swaps(pool.categories):
        renamed = pool.number(np.append(0, swap + 1)[pool.given])
        yield from _equal(pool.variables, pool.variables[renamed][:, :, swap])


def _positive_responsiveness(pool: Pool) -> Clauses:
    after, agent, item = np.nonzero(pool.given)
    added = pool.given[after, agent, item]
    won = pool.variables[after - added * pool.place_values[agent, item], item, added - 1]
    for category in range(pool.categories):
        yield np.column_stack([np.where(category == added - 1, 1, -1) * pool.variables[after, item, category], -won])


AXIOMS = {
    "nontriviality": Axiom("an item that somebody labelled gets a category", _nontriviality),
    "groundedness": Axiom("an item gets only categories that somebody gave it", _groundedness),
    "item-independence": Axiom("an item gets what it would get with no other items", item_independence),
    "agent-symmetry": Axiom("swapping two agents changes nothing", _agent_symmetry),
    "category-symmetry": Axiom("swapping two categories swaps them in the outcome", _category_symmetry),
    "positive-responsiveness": Axiom("one more vote for a winner makes it the only one", _positive_responsiveness),
}
