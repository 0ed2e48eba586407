"""Items that are pairs, in a relation that must be transitive."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from annotation.constraints.logic import Logic
from annotation.constraints.template import Template
from annotation.labels import MISSING, Codes, Mask, paired
from annotation.reading import Survey
from annotation.reading.coding import coded
from annotation.reading.gold import truth_value
from ja_solver.errors import InputError, excerpt, listing, located
from ja_solver.logic import parse
from ja_solver.model.names import loose
from ja_solver.solve import Family, Partitions, Rankings

_AFFIRMING = {"same": ("same", "match", "duplicate", "coreferent"), "order": ("before", "left", "first")}


def components(nodes: int, tails: Codes, heads: Codes, strong: bool = False) -> Codes:
    """For each node of a graph, the number of its connected, or strongly connected, component."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(tails), bool), (tails, heads)), (nodes, nodes))
    numbers: Codes = connected_components(graph, connection="strong" if strong else "weak")[1]
    return numbers


class Pairs:
    """Item i says whether `left[i]` is the same as, or comes before, `right[i]`."""

    def __init__(self, survey: Survey, template: Template, logic: Logic) -> None:
        self.ordered = logic.transitive == "order"
        ends, self.elements = coded(pl.Series([str(end) for side in _ends(survey, logic.pairs) for end in side]))
        self.left, self.right = ends.reshape(2, -1)
        if len(loops := np.flatnonzero(self.left == self.right)):
            raise InputError(f"the item {excerpt(survey.items[loops[0]])} pairs a thing with itself. Remove it.")
        with located("related"):
            self.question, self.category = _relation(template, logic)
        self.literal = int(template.literals[self.question][self.category])
        if self.ordered and len(labels := template.categories[self.question]) > 2:
            raise InputError(f"an order needs two labels, one for each way round, and there are {listing(labels)}.")

    def family(self, elements: int) -> Family:
        """The constraint layer's name for the relation."""
        return Rankings(elements) if self.ordered else Partitions(elements)

    def blocks(self, wishes: Codes) -> Codes:
        """A number for each set of items that transitivity binds together, and -1 for items that it leaves free.

        A wish is 1 or -1 for a pair that by itself is best related or unrelated, and 0 where that is open.
        """
        import networkx as nx

        onward, back = wishes >= 0, wishes <= 0 if self.ordered else wishes >= 0
        tails = np.concatenate([self.left[onward], self.right[back]])
        heads = np.concatenate([self.right[onward], self.left[back]])
        component = components(len(self.elements), tails, heads, strong=True)
        inside = component[self.left] == component[self.right]
        if not self.ordered:
            inside &= np.isin(component[self.left], component[self.left[inside & (wishes <= 0)]])
        # Only a cycle can break transitivity, and no cycle leaves a biconnected block.
        items = np.flatnonzero(inside)
        edges = list(map(frozenset, zip(self.left[items].tolist(), self.right[items].tolist(), strict=True)))
        parts = nx.biconnected_component_edges(nx.Graph(map(tuple, edges)))
        block_of = {frozenset(edge): number for number, part in enumerate(parts) for edge in part}
        numbers, blocks = np.array([block_of[edge] for edge in edges], int), np.full(len(wishes), MISSING)
        blocks[items] = np.where(np.bincount(numbers)[numbers] > 1, numbers, MISSING)
        return blocks


class Chains:
    """Why a pair cannot be labelled the other way, given the labels of the other bound pairs."""

    def __init__(self, pairs: Pairs, related: Mask, bound: Mask) -> None:
        import networkx as nx

        self._pairs, self._related = pairs, related
        self._tails, self._heads = np.where(related, [pairs.left, pairs.right], [pairs.right, pairs.left])
        linked = np.flatnonzero(bound & (related | pairs.ordered))
        self._graph = nx.MultiDiGraph() if pairs.ordered else nx.MultiGraph()
        self._graph.add_nodes_from(np.union1d(pairs.left[bound], pairs.right[bound]).tolist())
        self._graph.add_edges_from(np.column_stack([self._tails[linked], self._heads[linked], linked]).tolist())
        self._group = components(len(pairs.elements), self._tails[linked], self._heads[linked])
        self._apart: dict[int, list[int]] = {}
        for item in np.flatnonzero(bound & ~related & (not pairs.ordered)).tolist():
            self._apart.setdefault(self._groups(item), []).append(item)

    def _groups(self, item: int) -> int:
        groups = np.sort(self._group[[self._tails[item], self._heads[item]]])
        return int(paired(groups[:1], groups[1:], len(self._group))[0])

    def reason(self, item: int) -> str | None:
        """A chain of other pairs that implies this one's label."""
        start, end = int(self._tails[item]), int(self._heads[item])
        if self._related[item] or self._pairs.ordered:
            self._graph.remove_edge(start, end, item)
            chain = self._chain(start, end)
            self._graph.add_edge(start, end, item)
            return chain
        for other in self._apart[self._groups(item)]:
            if other != item:
                near, far = int(self._tails[other]), int(self._heads[other])
                near, far = (near, far) if self._group[near] == self._group[start] else (far, near)
                return f"{self._chain(start, near)} ≠ {self._chain(far, end)}"
        return None

    def _chain(self, start: int, end: int) -> str | None:
        import networkx as nx

        try:
            path = nx.bidirectional_shortest_path(self._graph, start, end)
        except nx.NetworkXNoPath:
            return None
        return (" before " if self._pairs.ordered else " = ").join(self._pairs.elements[step] for step in path)


def _ends(survey: Survey, pairs: Sequence[str] | str) -> Sequence[Sequence[Any]]:
    if isinstance(pairs, str):
        ends: list[Sequence[Any]] = [[end.strip() for end in str(item).split(pairs)] for item in survey.items]
    elif all(column in survey.attributes for column in pairs):
        ends = list(zip(*(survey.attributes[column] for column in pairs), strict=True))
    else:
        raise InputError(f"the labels were read without the columns {listing(pairs)}. Read them with keep=.")
    for item, both in zip(survey.items, ends, strict=True):
        if len(both) != 2 or None in both or "" in both:
            raise InputError(f"the item {excerpt(item)} does not name two things, by pairs = {pairs!r}.")
    return list(zip(*ends, strict=True))


def _relation(template: Template, logic: Logic) -> tuple[int, int]:
    if logic.related is not None:
        if len(template.categories) == 1 and logic.related in (names := list(map(str, template.categories[0]))):
            return 0, names.index(logic.related)
        if (formula := parse(logic.related)).connective != "atom":
            raise InputError("it must be one label, one yes/no question, or question(label).")
        return template.meaning(formula.atoms()[0])
    words = _AFFIRMING[logic.transitive or "same"]
    found = [code for code, name in enumerate(template.categories[0]) if truth_value(name) or loose(name) in words]
    if len(found) != 1 or len(template.categories) > 1:
        raise InputError('say which label or question means that a pair is related, as in related = "match".')
    return 0, found[0]
