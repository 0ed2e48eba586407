"""Why something cannot hold: a minimal set of literals and of labelled rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ja_solver.solve.constraints import Constraints
from ja_solver.solve.rows import Indices, Rows, Signs, to_literals
from ja_solver.solve.sat import Oracle

UNLABELLED = -1


class Clash(NamedTuple):
    """Literals that cannot all hold, and the labels of the rows that forbid it. Neither list can shrink."""

    literals: list[int]
    labels: list[int]


def explain(constraints: Constraints, labels: Indices, signs: Signs) -> Clash | None:
    """Why the signs have no extension, or None if they have one.

    Rows with one label stand or fall together. Unlabelled rows and the family are always in force.
    """
    literals = to_literals(signs)
    if constraints.family:
        extension = constraints.family.extend(signs)
        if isinstance(extension, list):
            literals = sorted((-literal for literal in extension[0]), key=abs)
        elif not constraints.rows.size:
            return None
    with Oracle(constraints) as oracle:
        core = oracle.minimal_core(literals)
    if core is None:
        return None
    labelled = labels != UNLABELLED
    names, numbers = np.unique(labels[labelled], return_inverse=True)
    first = constraints.variables + 1
    rows = [constraints.rows.take(~labelled), constraints.rows.take(labelled).unless(-(first + numbers))]
    with Oracle(replace(constraints, variables=first + len(names) - 1, rows=Rows.join(rows))) as oracle:
        switches = oracle.minimal_core(range(first, first + len(names)), given=core) or []
    return Clash(core, [int(names[switch - first]) for switch in switches])
