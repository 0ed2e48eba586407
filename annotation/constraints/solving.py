"""The labellings of least cost: which values each item's variables take in some of them."""

import numpy as np

from annotation.constraints.links import Links
from annotation.constraints.pairs import Pairs, components
from annotation.constraints.template import Template, contradiction
from annotation.labels import MISSING, Codes, Mask, grouped, paired
from ja_solver.errors import within_limit
from ja_solver.solve import UNLABELLED, Constraints, Optimum, Rows, Stopped, checkpoint, effort, explain, progress
from ja_solver.solve.control import Reason

MAX_TANGLED = 3_000
MAX_VARIABLES = 50_000_000
_MOST_LABELLINGS = 2_000
_EXPLAINED_VARIABLES = 2_000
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
        self.bound_by_pairs = np.zeros(len(costs), bool)
        # Rows and gates belong to nodes: the items, and after them one for each gate between items.
        self._owner = self._node(links.rows.columns())
        self._row_of_entry = np.repeat(np.arange(links.rows.size), links.rows.lengths)

    def _node(self, columns: Codes) -> Codes:
        width, items = self._template.variables, len(self._costs)
        return np.where(columns < items * width, columns // width, columns - items * (width - 1))

    def solve(self) -> None:
        """Cut the items into independent pieces, and solve each."""
        items, links = len(self._costs), self._links
        nodes = items + links.variables - items * self._template.variables
        linked = np.bincount(self._owner, minlength=nodes) > 0
        block = np.full(items, MISSING)
        if self._pairs:
            wishes = -np.sign(self._costs[:, abs(self._pairs.literal) - 1] * self._pairs.literal)
            plain = not self._template.constraints.rows.size
            block = self._pairs.blocks(wishes * (plain & ~linked[:items]))
        self.bound_by_pairs = block != MISSING
        bound = np.flatnonzero(self.bound_by_pairs)
        linked[bound] = True
        if not self._solve_alone(np.flatnonzero(~linked[:items])):
            linked[:items] = True
        anchors = self._owner[links.rows.starts[:-1]]
        tails = np.concatenate([self._owner, bound])
        heads = np.concatenate([anchors[self._row_of_entry], nodes + block[bound]])
        component = components(nodes + int(block.max()) + 1, tails, heads)[:nodes]
        # Piece 0 has all that needs no family, which the optimiser splits by itself.
        tangled = np.unique(component[bound])
        piece = np.where(np.isin(component, tangled), np.searchsorted(tangled, component) + 1, 0)
        members = np.flatnonzero(linked)
        (order, starts), rows = grouped(piece[members], len(tangled) + 1), grouped(piece[anchors], len(tangled) + 1)
        for number in np.flatnonzero(np.diff(starts)).tolist():
            progress(f"Constraints: part {number + 1:,} of {len(tangled) + 1:,}")
            chosen = members[order[starts[number] : starts[number + 1]]]
            largest = int(np.bincount(component[chosen]).max()) if not number else len(chosen)
            self._solve_piece(chosen, rows[0][rows[1][number] : rows[1][number + 1]], largest)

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

    def _solve_piece(self, nodes: Codes, rows: Codes, largest: int) -> None:
        items = nodes[nodes < len(self._costs)]
        constraints, literals, labels = self._piece(items, nodes[len(items) :], rows)
        columns, positive, costs = np.abs(literals) - 1, literals > 0, self._costs[items]
        shown = int(columns.max(initial=0)) + 1

        def optimum(of_items: Codes) -> Optimum:
            own = np.zeros(shown, of_items.dtype)
            own[columns] = np.where(positive, of_items, -of_items)
            return Optimum(constraints, own, shown)

        def next_best(second: Codes) -> Mask:
            """Of the best labellings, one whose second cost is least."""
            scale = min(int(np.abs(second).sum()), largest * int(np.abs(second).sum(1).max())) + 1
            fits = scale * int(np.abs(costs).max() + 1) < 2**62
            found = optimum((costs if fits else costs.astype(object)) * scale + second)
            if found.stopped or found.point is None:
                raise Stopped(found.stopped or "effort")
            values: Mask = found.point[columns] == positive
            return values

        best = optimum(costs)
        if best.point is None:
            raise Stopped(best.stopped) if best.stopped else self._contradiction(constraints, labels)
        point = best.point[columns] == positive
        true, false, finished = point.copy(), ~point, False
        self.proven &= best.proven
        self.stopped = self.stopped or best.stopped
        try:
            with effort(_EFFORT_FOR_TIES):
                alike = self._alike(items)
                while not (finished or self.stopped):
                    checkpoint()
                    if self._leanings is not None:
                        point, finished = next_best(np.broadcast_to(self._leanings, costs.shape)), True
                        break
                    true, false = _shared(true, alike), _shared(false, alike)
                    other = next_best(true.astype(np.int64) - false)
                    finished = not (other & ~true).any() and not (~other & ~false).any()
                    true, false = true | other, false | ~other
        except Stopped as stop:
            self.stopped = stop.reason
        self.complete &= finished
        self.point[items], self.true[items], self.false[items] = point, true, false

    def _alike(self, items: Codes) -> Codes | None:
        """A number for each set of items that can swap their labels in any labelling."""
        if not self._links.counts or self._pairs:
            return None
        traits = [self._costs[items], *(count.group[items] for count in self._links.counts)]
        traits.append(np.where(self._links.singled_out[items], items, MISSING))
        return np.unique(np.column_stack(traits), axis=0, return_inverse=True)[1]

    def _piece(self, items: Codes, gates: Codes, rows: Codes) -> tuple[Constraints, Codes, Codes]:
        """The constraints on some items, the literals there of their shown variables, and each row's statement."""
        template, links = self._template, self._links
        width, own = template.variables, template.constraints.rows
        # The literal in the piece of each variable of its items, and then of its gates.
        literals, family, equal = np.zeros(len(items) * width + len(gates), np.int64), None, np.zeros((0, 2), int)
        if self._pairs and len(bound := np.flatnonzero(self.bound_by_pairs[items])):
            pairs = self._pairs
            elements, ends = np.unique([pairs.left[items[bound]], pairs.right[items[bound]]], return_inverse=True)
            within_limit(len(elements), MAX_TANGLED, "things in one tangle of conflicting pairs")
            family, (left, right) = pairs.family(len(elements)), ends.reshape(2, -1)
            variable = family.column(np.minimum(left, right), np.maximum(left, right)) + 1
            meant = variable * np.where(left < right, 1, family.mirror) * np.sign(pairs.literal)
            places = bound * width + abs(pairs.literal) - 1
            first = np.unique(variable, return_index=True)[1]
            literals[places[first]] = meant[first]
            equal = np.delete(np.column_stack([places, meant]), first, axis=0)
        start, fresh = family.variables if family else 0, np.flatnonzero(literals == 0)
        literals[fresh] = start + 1 + np.arange(len(fresh))
        parts, labels = [], []
        if own.size:
            copies = own.take(np.tile(np.arange(own.size), len(items)))
            raised = links.raised(copies.literals, np.repeat(np.arange(len(items)), len(own.literals)))
            parts.append(copies._replace(literals=raised).renamed(literals))
            labels.append(np.full(copies.size, UNLABELLED))
        if len(equal):
            # A pair that is asked twice, perhaps the other way round, gets one answer.
            clauses = np.column_stack([literals[equal[:, 0]], -equal[:, 1]])
            parts.append(Rows.of_clauses(np.vstack([clauses, -clauses])))
            labels.append(np.full(2 * len(equal), UNLABELLED))
        if len(rows):
            between = links.rows.take(rows)
            columns = between.columns()
            node = np.searchsorted(np.concatenate([items, gates]), self._node(columns))
            place = np.where(node < len(items), paired(node, columns % width, width), node + len(items) * (width - 1))
            parts.append(between._replace(literals=(literals[place] * np.sign(between.literals)).astype(np.int32)))
            labels.append(links.labels[rows])
        shown = literals[: len(items) * width].reshape(-1, width)[:, : template.shown]
        return Constraints(start + len(fresh), Rows.join(parts), family), shown, np.concatenate(labels or [rows])

    def _contradiction(self, constraints: Constraints, labels: Codes) -> Exception:
        blamed = np.unique(labels[labels != UNLABELLED]).tolist()
        if constraints.variables <= _EXPLAINED_VARIABLES:
            clash = explain(constraints, labels, np.zeros(constraints.variables, np.int8))
            blamed = clash.labels if clash else blamed
        others = ["the constraints on each item"] * self._template.binding + ["transitivity"] * bool(constraints.family)
        return contradiction([*dict.fromkeys(self._links.texts[label] for label in blamed), *others])


def _shared(values: Mask, alike: Codes | None) -> Mask:
    """What one item can have, those like it can have too."""
    if alike is None:
        return values
    anywhere = np.zeros((int(alike.max()) + 1, values.shape[1]), bool)
    rows, columns = np.nonzero(values)
    anywhere[alike[rows], columns] = True
    return anywhere[alike]
