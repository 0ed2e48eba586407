"""Items that are pairs, in a relation that must be transitive."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from annotation.constraints.graphs import Graph, components
from annotation.constraints.logic import Logic
from annotation.constraints.template import Template
from annotation.labels import Mask, paired
from annotation.reading import Survey
from annotation.reading.coding import coded
from annotation.spellings import truth_value
from ja_solver.errors import InputError, excerpt, listing, located
from ja_solver.logic import parse
from ja_solver.model.names import loose

_AFFIRMING = {"same": ("same", "match", "duplicate", "coreferent"), "order": ("before", "left", "first")}


class Pairs:
    """The items as the edges of a graph, and the literal that says that an item's two things are related."""

    def __init__(self, survey: Survey, template: Template, logic: Logic) -> None:
        ends, self.elements = coded(pl.Series([str(end) for side in _ends(survey, logic.pairs) for end in side]))
        left, right = ends.reshape(2, -1)
        if len(loops := np.flatnonzero(left == right)):
            raise InputError(f"the item {excerpt(survey.items[loops[0]])} pairs a thing with itself. Remove it.")
        self.graph = Graph(len(self.elements), left, right, logic.transitive == "order")
        # The items on which transitivity has a bearing, as the solver finds them.
        self.bound = np.zeros(len(left), bool)
        with located("related"):
            self.question, self.category = _relation(template, logic)
        self.literal = int(template.literals[self.question][self.category])
        if self.graph.ordered and len(labels := template.categories[self.question]) > 2:
            raise InputError(f"an order needs two labels, one for each way round, and there are {listing(labels)}.")


class Chains:
    """Why a pair cannot be labelled the other way, given the labels of the other bound pairs."""

    def __init__(self, pairs: Pairs, related: Mask) -> None:
        import networkx as nx

        graph, self._related = pairs.graph, related
        self._names, self._ordered = pairs.elements, graph.ordered
        self._tails, self._heads = tails, heads = graph.arcs(related)
        linked = np.flatnonzero(pairs.bound & (related | graph.ordered))
        self._graph = nx.MultiDiGraph() if graph.ordered else nx.MultiGraph()
        self._graph.add_nodes_from(np.union1d(tails[pairs.bound], heads[pairs.bound]).tolist())
        self._graph.add_edges_from(np.column_stack([tails[linked], heads[linked], linked]).tolist())
        self._group = components(graph.nodes, tails[linked], heads[linked])
        groups = np.sort([self._group[tails], self._group[heads]], axis=0)
        self._between: list[int] = paired(groups[0], groups[1], graph.nodes).tolist()
        self._apart: dict[int, list[int]] = {}
        for item in np.flatnonzero(pairs.bound & ~related & (not graph.ordered)).tolist():
            self._apart.setdefault(self._between[item], []).append(item)

    def reason(self, item: int) -> str | None:
        """A chain of other pairs that implies this one's label."""
        start, end = int(self._tails[item]), int(self._heads[item])
        if self._related[item] or self._ordered:
            self._graph.remove_edge(start, end, item)
            chain = self._chain(start, end)
            self._graph.add_edge(start, end, item)
            return chain
        for other in self._apart[self._between[item]]:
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
        return (" before " if self._ordered else " = ").join(self._names[step] for step in path)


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
