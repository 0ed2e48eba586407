"""Some items that no constraint joins to the others, as one problem of the constraint layer."""

import math
from typing import NamedTuple

import numpy as np

from annotation.constraints.graphs import Graph
from annotation.constraints.links import Links
from annotation.constraints.pairs import Pairs
from annotation.constraints.template import Template, contradiction
from annotation.labels import Codes, Mask, paired
from ja_solver.errors import InputError, plural
from ja_solver.solve import UNLABELLED, Constraints, Family, Optimum, Partitions, Rankings, Rows, Stopped, explain
from ja_solver.solve.control import Reason, progress

# Where this share of all pairs was asked, a variable for every pair is faster than clauses for cycles.
_DENSE = 0.2
_MOST_DENSE_THINGS = 3_000
_EXPLAINED_VARIABLES = 2_000


class Labelling(NamedTuple):
    """For each item the values of its shown variables, and what kept them from being proven best, if anything."""

    values: Mask
    stopped: Reason | None = None


class Piece:
    """`nodes` are its items and then its gates between items, and `rows` its rows of `links`."""

    def __init__(self, template: Template, links: Links, pairs: Pairs | None, nodes: Codes, rows: Codes) -> None:
        self._template, self._links = template, links
        self.items, width = nodes[nodes < links.items], template.variables
        # The literal here of each variable of the items, and then of the gates.
        self._literals = np.zeros(len(self.items) * (width - 1) + len(nodes), np.int64)
        self._parts: list[Rows] = []
        # The pairs whose bad cycles become clauses as they turn up.
        self.sparse: Graph | None = None
        family = None
        if pairs and len(bound := np.flatnonzero(pairs.bound[self.items])):
            graph, places = pairs.graph.among(self.items[bound]), bound * width + abs(pairs.literal) - 1
            if graph.nodes <= _MOST_DENSE_THINGS and len(bound) >= _DENSE * math.comb(graph.nodes, 2):
                family = self._family(graph, places, np.sign(pairs.literal))
            else:
                self.sparse, self._related = graph, (places + 1) * np.sign(pairs.literal)
        start, fresh = family.variables if family else 0, np.flatnonzero(self._literals == 0)
        self._literals[fresh] = start + 1 + np.arange(len(fresh))
        parts = [self._between(nodes, rows), self._within(), *map(self._renamed, self._parts)]
        self._constraints = Constraints(start + len(fresh), Rows.join(parts), family)
        self._statements = links.labels[rows]
        shown = self._literals[: len(self.items) * width].reshape(-1, width)[:, : template.shown]
        self._columns, self._positive = np.abs(shown) - 1, shown > 0

    def _renamed(self, rows: Rows) -> Rows:
        return rows.renamed(self._literals)

    def _family(self, graph: Graph, places: Codes, sign: int) -> Family:
        """Give the pairs at these places the family's variables."""
        family = (Rankings if graph.ordered else Partitions)(graph.nodes)
        variable = family.column(np.minimum(graph.left, graph.right), np.maximum(graph.left, graph.right)) + 1
        meant = variable * np.where(graph.left < graph.right, 1, family.mirror) * sign
        _, firsts, pair = np.unique(variable, return_index=True, return_inverse=True)
        self._literals[places[firsts]] = meant[firsts]
        # A pair that is asked twice, perhaps the other way round, gets one answer.
        own = (places + 1) * np.sign(meant)
        equal = np.delete(np.column_stack([own, -own[firsts[pair]]]), firsts, axis=0)
        self._parts.append(Rows.of_clauses(np.vstack([equal, -equal])))
        return family

    def _within(self) -> Rows:
        own, count = self._template.constraints.rows, len(self.items)
        copies = own.take(np.tile(np.arange(own.size), count))
        raised = self._links.raised(copies.literals, np.repeat(np.arange(count), len(own.literals)))
        return self._renamed(copies._replace(literals=raised))

    def _between(self, nodes: Codes, rows: Codes) -> Rows:
        between, width, count = self._links.rows.take(rows), self._template.variables, len(self.items)
        node = np.searchsorted(nodes, self._links.node(columns := between.columns()))
        place = np.where(node < count, paired(node, columns % width, width), node + count * (width - 1))
        return self._renamed(between._replace(literals=(place + 1) * np.sign(between.literals)))

    def _own(self, costs: Codes) -> Codes:
        own = np.zeros(self._constraints.variables, costs.dtype)
        own[self._columns] = np.where(self._positive, costs, -costs)
        return own

    def best(self, costs: Codes) -> Labelling:
        """A labelling of least cost. If the run is stopped, the best so far; without one, this raises `Stopped`."""
        while True:
            found = Optimum(self._constraints, self._own(costs), int(self._columns.max(initial=0)) + 1)
            if found.point is None:
                raise Stopped(found.stopped) if found.stopped else self._contradiction()
            if not (clauses := self._against_cycles(found.point)):
                return Labelling(found.point[self._columns] == self._positive, None if found.proven else found.stopped)
            progress(f"Constraints: ruling out {plural(len(clauses), 'more cycle')}")
            self._constraints = self._constraints.with_rows(Rows.of_clauses(clauses))

    def _against_cycles(self, point: Mask) -> list[tuple[int, ...]]:
        if self.sparse is None:
            return []
        related = point[np.abs(self._related) - 1] == (self._related > 0)
        flipped = np.where(related, -self._related, self._related).tolist()
        return sorted({tuple(sorted(flipped[edge] for edge in cycle)) for cycle in self.sparse.bad_cycles(related)})

    def fair(self, costs: Codes) -> Mask | None:
        """For sparse pairs, a labelling from local search, unless that breaks another constraint."""
        if self.sparse is None:
            return None
        own, rows = self._own(costs), self._constraints.rows
        units = rows.take(rows.lengths == 1)
        own[units.columns()] = -np.sign(units.literals) * (np.abs(own).sum() + 1)
        point, columns = own < 0, np.abs(self._related) - 1
        point[columns] = self.sparse.fair_relation(-own[columns] * np.sign(self._related)) == (self._related > 0)
        return point[self._columns] if rows.hold(point) else None

    def _contradiction(self) -> InputError:
        constraints, labels = self._constraints, self._statements
        blamed = np.unique(labels[labels != UNLABELLED]).tolist()
        if constraints.variables <= _EXPLAINED_VARIABLES:
            labels = np.pad(labels, (0, constraints.rows.size - len(labels)), constant_values=UNLABELLED)
            clash = explain(constraints, labels, np.zeros(constraints.variables, np.int8))
            blamed = clash.labels if clash else blamed
        others = ["the constraints on each item"] * self._template.binding
        others += ["transitivity"] * bool(constraints.family or self.sparse)
        return contradiction([*dict.fromkeys(self._links.texts[label] for label in blamed), *others])
