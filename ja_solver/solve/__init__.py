"""The constraint layer: satisfy, optimise, enumerate and explain, over integers only.

Variables are numbered from 1, and a literal is a variable or its negative. A point is a boolean array.
"""

from ja_solver.solve.constraints import Constraints
from ja_solver.solve.control import Stopped, checkpoint, effort, listening, progress, running
from ja_solver.solve.explain import UNLABELLED, Clash, explain
from ja_solver.solve.families import Family, Partitions, Rankings
from ja_solver.solve.maximal import Maximal
from ja_solver.solve.optimise.levels import lexicographic
from ja_solver.solve.optimise.optimum import Optimum
from ja_solver.solve.rows import Point, Rows, Signs, to_literals, to_signs
from ja_solver.solve.sat import Oracle
from ja_solver.solve.screening import extendable, satisfiable
from ja_solver.solve.solutions import Solutions

__all__ = [
    "UNLABELLED",
    "Clash",
    "Constraints",
    "Family",
    "Maximal",
    "Optimum",
    "Oracle",
    "Partitions",
    "Point",
    "Rankings",
    "Rows",
    "Signs",
    "Solutions",
    "Stopped",
    "checkpoint",
    "effort",
    "explain",
    "extendable",
    "lexicographic",
    "listening",
    "progress",
    "running",
    "satisfiable",
    "to_literals",
    "to_signs",
]
