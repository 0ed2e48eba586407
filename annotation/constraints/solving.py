"""The labellings of least cost: which values each item's variables take in some of them."""

import numpy as np

from annotation.constraints.graphs import components
from annotation.constraints.links import Links
from annotation.constraints.pairs import Pairs
from annotation.constraints.piece import Labelling, Piece
from annotation.constraints.template import Template
from annotation.labels import MISSING, Codes, Mask, grouped
from ja_solver.errors import within_limit
from ja_solver.solve import Stopped, checkpoint, effort, progress
from ja_solver.solve.control import Reason

MAX_VARIABLES = 50_000_000
_MOST_LABELLINGS = 2_000
# Tangles of up to this many pairs are solved together, since setting a search up takes longer than running it.
_SMALL_TANGLE = 150
_EFFORT_FOR_TANGLE = 10_000_000
_EFFORT_FOR_TIES = 30_000_000


class Solver:
    """After `solve`, `point` is a best labelling, and `true` and `false` hold the values of all that were found.

    With `leanings`, a small second cost for each of the template's variables, ties are broken instead.
    """

    def __init__(
        self, template: Template, links: Links, pairs: Pairs | None, costs: Codes, leanings: Codes | None
    ) -> None:
        within_limit(len(costs) * template.variables, MAX_VARIABLES, "items times variables of an item")
        self._template, self._links, self._pairs, self._costs, self._leanings = template, links, pairs, costs, leanings
        self.point: Mask = costs < 0
        self.true, self.false = np.zeros(costs.shape, bool), np.zeros(costs.shape, bool)
        self.proven, self.complete = True, True
        self.stopped: Reason | None = None

    def solve(self, patient: bool) -> None:
        """Cut the items into independent pieces, and solve each. Unless `patient`, give up on a hard sparse tangle."""
        items, links = len(self._costs), self._links
        nodes = items + links.variables - items * self._template.variables
        owner = links.node(links.rows.columns())
        linked, tangle = np.bincount(owner, minlength=nodes) > 0, np.full(items, MISSING)
        if self._pairs:
            wishes = -np.sign(self._costs[:, abs(self._pairs.literal) - 1] * self._pairs.literal)
            plain = not self._template.constraints.rows.size
            tangle = self._pairs.graph.tangles(wishes * (plain & ~linked[:items]))
            self._pairs.bound = tangle != MISSING
        bound = np.flatnonzero(tangle != MISSING)
        linked[bound] = True
        if not self._solve_alone(np.flatnonzero(~linked[:items])):
            linked[:items] = True
        anchors = owner[links.rows.starts[:-1]]
        tails = np.concatenate([owner, bound])
        heads = np.concatenate([np.repeat(anchors, links.rows.lengths), nodes + tangle[bound]])
        component = components(nodes + int(tangle.max()) + 1, tails, heads)[:nodes]
        # Piece 0 has all but the large tangles, and the optimiser splits it by itself.
        large = np.flatnonzero(np.bincount(component[bound]) > _SMALL_TANGLE)
        piece = np.where(np.isin(component, large), np.searchsorted(large, component) + 1, 0)
        members = np.flatnonzero(linked)
        (order, starts), rows = grouped(piece[members], len(large) + 1), grouped(piece[anchors], len(large) + 1)
        for number in np.flatnonzero(np.diff(starts)).tolist():
            progress(f"Constraints: part {number + 1:,} of {len(large) + 1:,}")
            chosen, own = members[order[starts[number] : starts[number + 1]]], slice(*rows[1][number : number + 2])
            part = Piece(self._template, links, self._pairs, chosen, rows[0][own])
            budget = _EFFORT_FOR_TANGLE + 100 * len(chosen) if number and part.sparse and not patient else None
            self._solve_piece(part, int(np.bincount(component[chosen]).max()), budget)

    def _solve_alone(self, items: Codes) -> bool:
        """Score every labelling of each item at once, if they are few."""
        if not len(items) or not self._template.constraints.rows.size:
            costs = self._costs[items] if self._leanings is None else 2 * self._costs[items] + np.sign(self._leanings)
            self.point[items], self.true[items], self.false[items] = costs < 0, costs <= 0, costs >= 0
            return True
        if (labellings := self._template.labellings(_MOST_LABELLINGS)) is None:
            return False
        if self._leanings is not None:
            labellings = labellings[np.lexsort((*(labellings * self._leanings).T[::-1], labellings @ self._leanings))]
        # Whole numbers this small are exact as floats, whose products are much faster.
        values = labellings.astype(np.float64)
        for run in np.array_split(items, 1 + len(items) * len(labellings) // 2_000_000):
            totals = self._costs[run] @ values.T
            self.point[run] = labellings[totals.argmin(1)]
            best = (totals == totals.min(1, keepdims=True)).astype(np.float64)
            self.true[run], self.false[run] = best @ values > 0, best @ (1 - values) > 0
        return True

    def _solve_piece(self, piece: Piece, largest: int, budget: int | None) -> None:
        """`largest` is the most items that depend on each other."""
        items, costs = piece.items, self._costs[piece.items]

        def next_best(second: Codes) -> Mask:
            """Of the best labellings, one whose second cost is least."""
            scale = min(int(np.abs(second).sum()), largest * int(np.abs(second).sum(1).max())) + 1
            fits = scale * int(np.abs(costs).max() + 1) < 2**62
            found = piece.best((costs if fits else costs.astype(object)) * scale + second)
            if found.stopped:
                raise Stopped(found.stopped)
            return found.values

        point, stopped = _best_or_fair(piece, costs, budget)
        true, false, finished = point.copy(), ~point, False
        self.proven &= not stopped
        try:
            with effort(_EFFORT_FOR_TIES):
                alike = self._alike(items)
                while not (finished or stopped):
                    checkpoint()
                    if self._leanings is not None:
                        point, finished = next_best(np.broadcast_to(self._leanings, costs.shape)), True
                        break
                    true, false = _shared(true, alike), _shared(false, alike)
                    other = next_best(true.astype(np.int64) - false)
                    finished = not (other & ~true).any() and not (~other & ~false).any()
                    true, false = true | other, false | ~other
        except Stopped as stop:
            stopped = stop.reason
        self.stopped = stopped or self.stopped
        self.complete &= finished
        self.point[items], self.true[items], self.false[items] = point, true, false

    def _alike(self, items: Codes) -> Codes | None:
        """A number for each set of items that can swap their labels in any labelling."""
        if not self._links.counts or self._pairs:
            return None
        traits = [self._costs[items], *(count.group[items] for count in self._links.counts)]
        traits.append(np.where(self._links.singled_out[items], items, MISSING))
        return np.unique(np.column_stack(traits), axis=0, return_inverse=True)[1]


def _best_or_fair(piece: Piece, costs: Codes, budget: int | None) -> Labelling:
    reason: Reason = "effort"
    try:
        with effort(budget):
            return piece.best(costs)
    except Stopped as stop:
        reason = stop.reason
    values = piece.fair(costs)
    return piece.best(costs) if values is None else Labelling(values, reason)


def _shared(values: Mask, alike: Codes | None) -> Mask:
    """What one item can have, those like it can have too."""
    if alike is None:
        return values
    anywhere = np.zeros((int(alike.max()) + 1, values.shape[1]), bool)
    rows, columns = np.nonzero(values)
    anywhere[alike[rows], columns] = True
    return anywhere[alike]
