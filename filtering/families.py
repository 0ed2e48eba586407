"""The deterministic strategies on the grid of yes and no: each is a mask of the points that ask."""

from bisect import bisect
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from filtering import kernels
from filtering.graph import Graph, Policy
from filtering.kernels import ASK, STOP, tuned
from filtering.model import ROUNDING, Floats, Mask, meets
from filtering.optimum import Row, optimise
from ja_solver.solve import Stopped, checkpoint, progress
from ja_solver.solve.control import Reason

# For the families whose work grows faster than the grid.
MAX_SEARCHED_QUESTIONS = 200
SEARCHED = ("ladder", "deterministic", "shrink", "growth")
_NODES_AT_ONCE, _NODES = 500_000, 30_000_000


class Found(NamedTuple):
    """The points that ask, whether no other member of the family is cheaper, and the member in words."""

    asks: Mask
    is_best: bool = True
    shape: str = ""
    stopped: Reason | None = None


class Grid:
    """The graph of one yes/no question, with what all of its families need."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.used, self.most = graph, graph.used, int(graph.used[-1])
        self.yes = np.arange(len(graph), dtype=np.int32) - self.used * (self.used + 1) // 2
        self.no, self.inner = self.used - self.yes, self.used < self.most
        self.verdict = graph.cheapest(graph.cost)[0].verdict

    def policy(self, asks: Mask) -> Policy:
        """Ask at these points, and elsewhere give the verdict with the least loss."""
        return Policy(self.verdict, np.where(asks & self.inner, self.graph.first[:-1], np.int32(-1)))

    def reach(self, asks: Mask) -> Floats:
        """The share of the items that arrive at each point."""
        return self.graph.follow(self.policy(asks)).mass @ np.ones(self.graph.model.types)

    def figures(self, asks: Mask) -> tuple[float, float]:
        """The cost and the error."""
        usage = self.graph.follow(self.policy(asks)).usage
        return float(self.graph.cost @ usage), float(self.graph.error @ usage)

    @cached_property
    def everywhere(self) -> Floats:
        """The reach of each point if nothing stops early."""
        return self.reach(self.inner)

    @cached_property
    def mistakes(self) -> Floats:
        """The error that each point makes if all paths to it end there."""
        return self.everywhere * self.graph.risk

    def fewest(self, max_error: float) -> int:
        """The least number of answers whose best verdict meets the bound."""
        enough = np.flatnonzero(meets(np.bincount(self.used, self.mistakes), max_error))
        return int(enough[0]) if len(enough) else self.most


def triangular(grid: Grid, max_error: float) -> Found:
    """Always ask the same number of questions."""
    answers = grid.fewest(max_error)
    return Found(grid.used < answers, shape=f"always ask {answers}")


def rectangular(grid: Grid, max_error: float) -> Found:
    """Stop at X yes or at Y no. All paths within a rectangle are whole, so running sums give every X and Y."""
    if not (fewest := grid.fewest(max_error)):
        return Found(grid.used < 0, shape="ask nothing")
    reach, by_yes, by_no = np.zeros((3, grid.most + 1, grid.most + 1))
    per_answer = grid.mistakes / np.maximum(grid.used, 1)
    reach[grid.yes, grid.no] = grid.everywhere
    by_yes[grid.yes, grid.no], by_no[grid.yes, grid.no] = per_answer * grid.yes, per_answer * grid.no
    cost = reach[:-1, :-1].cumsum(axis=0).cumsum(axis=1)
    error = by_yes[1:, :-1].cumsum(axis=1) + by_no[:-1, 1:].cumsum(axis=0)
    longest = np.add.outer(np.arange(grid.most), np.arange(grid.most)) + 1
    cost[~meets(error, max_error) | (longest > grid.most) | (longest < fewest)] = np.inf
    yes, no = (int(side) + 1 for side in np.unravel_index(cost.argmin(), cost.shape))
    return Found((grid.yes < yes) & (grid.no < no), shape=f"stop at {yes} yes or {no} no")


def chopped(grid: Grid, max_error: float) -> Found:
    """Stop at a lead of X for either answer, or after Y answers."""
    fewest, lead = grid.fewest(max_error), abs(grid.yes - grid.no)

    def by_answers(margin: int) -> tuple[Floats, Floats]:
        reach = grid.reach(lead < margin)
        seen = np.flatnonzero(reach)
        used, going, wrong = grid.used[seen], lead[seen] < margin, reach[seen] * grid.graph.risk[seen]
        asked, ended, open_ = (
            np.bincount(used, part, grid.most + 1) for part in (reach[seen] * going, wrong * ~going, wrong * going)
        )
        return asked.cumsum() - asked, ended.cumsum() + open_

    least = bisect(range(fewest), False, key=lambda margin: meets(by_answers(margin)[1][-1], max_error))
    best = float(fewest), fewest, fewest
    for margin in range(least, fewest):
        cost, error = by_answers(margin)
        if cost[fewest] >= best[0]:
            break
        answers = int(meets(error, max_error).argmax())
        best = min(best, (cost[answers], margin, answers))
    _, margin, answers = best
    shape = f"stop at a lead of {margin}, or after {answers}" if answers else "ask nothing"
    return Found((lead < margin) & (grid.used < answers), shape=shape)


def _to_come(grid: Grid, asks: Mask) -> tuple[Floats, Floats]:
    """If each point asked, and later ones kept to the mask: the cost to come, and the error that it would save."""
    graph, points = grid.graph, np.count_nonzero(grid.inner)
    forced = np.where(asks & grid.inner, np.int8(ASK), np.int8(STOP))
    after_no, after_yes = graph.targets[0::2], graph.targets[1::2]
    no, yes = graph.evidence.likelihood[1:]
    cost, error = np.zeros((2, len(graph)))
    for result, prices in ((cost, graph.cost), (error, graph.error)):
        value = graph.cheapest(prices, forced)[1]
        result[:points] = (graph.belief[:points] * (no * value[after_no] + yes * value[after_yes])).sum(axis=1)
    saved = graph.risk - error
    return cost + graph.cost.max(), np.where(saved > ROUNDING * graph.risk, saved, 0)


def shrink(grid: Grid, max_error: float) -> Found:
    """From the full triangle, stop wherever that saves the most cost for its error, while the bound allows."""
    asks = grid.inner & (_to_come(grid, grid.inner)[1] > 0)
    while True:
        reach, (cost, saved) = grid.reach(asks), _to_come(grid, asks)
        asks &= (reach > 0) & (saved > 0)
        error = grid.figures(asks)[1]
        if not len(candidates := np.flatnonzero(asks & meets(error + reach * saved, max_error))):
            return Found(asks, is_best=False)
        progress(f"Shrinking: {np.count_nonzero(asks):,} points ask")
        candidates = candidates[np.argsort((saved / cost)[candidates], kind="stable")]
        # Points that hardly matter go together. Their errors add up to no more than their sum.
        together = np.searchsorted((reach * saved)[candidates].cumsum(), 0.01 * (max_error - error))
        asks[candidates[: max(together, 1)]] = False


def growth(grid: Grid, max_error: float) -> Found:
    """From asking nothing, ask wherever that saves the most error for its cost, until the bound is met."""
    asks = np.zeros(len(grid.graph), bool)
    # One more answer often cannot change the verdict, so a point is judged by all that may follow it.
    promise = _to_come(grid, grid.inner)[1]
    while not meets(grid.figures(asks)[1], max_error):
        reach, (cost, saved) = grid.reach(asks), _to_come(grid, asks)
        if not len(candidates := np.flatnonzero(~asks & (reach * promise > 0))):
            break
        progress(f"Growing: {np.count_nonzero(asks):,} points ask")
        asks[candidates[np.lexsort((promise[candidates], (saved / cost)[candidates]))[-1]]] = True
    return Found(asks & (_to_come(grid, asks)[1] > 0), is_best=False)


def _regrets(grid: Grid, cost_weight: Floats, error_weight: Floats) -> tuple[Floats, Floats]:
    """For each pair of weights the least total, and what stopping or asking adds to it if all paths reach a point."""
    stop, fee = np.outer(grid.mistakes, error_weight), np.outer(grid.everywhere * grid.graph.cost.max(), cost_weight)
    least, regret = stop.copy(), np.zeros((np.count_nonzero(grid.inner), 2, len(cost_weight)))
    for answers in range(grid.most - 1, -1, -1):
        here = np.arange(answers + 1) + answers * (answers + 1) // 2
        no, yes = ((count[here, None] + 1) / (answers + 1) for count in (grid.no, grid.yes))
        ask = fee[here] + no * least[here + answers + 1] + yes * least[here + answers + 2]
        least[here] = np.minimum(stop[here], ask)
        regret[here, 0], regret[here, 1] = stop[here] - least[here], ask - least[here]
    return least[0], regret


def _search(grid: Grid, max_error: float, ladder: bool) -> Found:
    """Branch and bound over the points, with the Lagrangian bounds of many prices of error at once."""
    start = rectangular(grid, max_error).asks
    if not start[0]:
        return Found(start)
    graph, points = grid.graph, np.count_nonzero(grid.inner)
    # The slope of the optimal cost just above the bound.
    here, above = (optimise(graph, graph.cost, [Row(graph.error, max_error * more)]).value for more in (1, 1.001))
    price = (here - above) / (0.001 * max_error) if max_error else 1.0
    prices = np.concatenate([[0], price * np.exp(np.sinh(np.linspace(-2.6, 2.6, 21)) / 2), [1]])
    least, regret = _regrets(grid, np.append(np.ones(len(prices) - 1), 0), prices)
    allowed = max_error * (1 + ROUNDING / 2)
    bounds, ceiling = np.empty((points + 1, len(prices))), np.array([grid.figures(start)[0], allowed])
    bounds[0] = least - np.append(prices[:-1], 0) * allowed
    at, tried, last_ask = np.zeros(points, int), np.zeros(points, int), np.full(points, -1)
    reach, going, best = np.ones(points), np.zeros(points), start[:points].astype(float)
    depth, stopped = 0, None
    try:
        for _ in range(_NODES // _NODES_AT_ONCE):
            depth = tuned(kernels.branch, _NODES_AT_ONCE)(
                regret,
                grid.used,
                ladder,
                _NODES_AT_ONCE,
                depth,
                at,
                tried,
                last_ask,
                bounds,
                ceiling,
                reach,
                going,
                best,
            )
            if depth < 0:
                break
            progress(f"The cheapest so far costs {ceiling[0]:.6g}")
            checkpoint()
    except Stopped as stop:
        stopped = stop.reason
    asks = np.append(best > 0, np.zeros(len(graph) - points, bool))
    return Found(asks, depth < 0, stopped=stopped or (None if depth < 0 else "effort"))


FAMILIES: dict[str, Callable[[Grid, float], Found]] = {
    "deterministic": lambda grid, max_error: _search(grid, max_error, ladder=False),
    "ladder": lambda grid, max_error: _search(grid, max_error, ladder=True),
    "shrink": shrink,
    "growth": growth,
    "rectangular": rectangular,
    "chopped": chopped,
    "triangular": triangular,
}
