"""A quick first attempt on a ranking with no further constraints."""

from ja_solver.solve.control import checkpoint
from ja_solver.solve.kernels import chance
from ja_solver.solve.kernels.moves import GRAIN
from ja_solver.solve.kernels.opening import open_ranking
from ja_solver.solve.optimise.dual import Dual
from ja_solver.solve.optimise.incumbent import Incumbent
from ja_solver.solve.optimise.local import HOPELESS
from ja_solver.solve.optimise.problem import Start
from ja_solver.solve.optimise.relaxation import STEP


def attempt(incumbent: Incumbent, elements: int) -> None:
    """Give the incumbent a point, a bound and the multipliers behind it."""
    problem, step = incumbent.problem, STEP / incumbent.problem.typical
    hopeless = int(HOPELESS * problem.typical * GRAIN)
    checkpoint()
    point, pool, multipliers, values = open_ranking(
        problem.costs, elements, step, hopeless, problem.grain, chance.new_state()
    )
    incumbent.point, incumbent.upper = point, problem.cost(point)
    incumbent.bounded = problem.having(start=Start(pool, multipliers / step, values))
    incumbent.prove(Dual.of(incumbent.bounded).lower)
