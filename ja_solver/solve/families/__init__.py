"""Sets of clauses too large to write down, which find their own violations."""

from ja_solver.solve.families.family import Family
from ja_solver.solve.families.partitions import Partitions
from ja_solver.solve.families.rankings import Rankings

__all__ = ["Family", "Partitions", "Rankings"]
