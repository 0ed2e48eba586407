"""Mending a point after one flip: flip some variable of a clause that broke, and so on."""

import numpy as np

from ja_solver.solve.jit import kernel
from ja_solver.solve.rows import Longs, Point, Rows


@kernel
def repair(
    clauses: Rows,
    starts: Longs,
    within: Longs,
    point: Point,
    held: Point,
    barred: Point,
    first: int,
    budget: int,
    most: int,
) -> tuple[bool, int]:
    """Whether the clauses can hold with `first` flipped, no `barred` variable, and at most `budget` that are `held`.

    Variable v is in the clauses `within[starts[v]:starts[v + 1]]`. Also returns the steps, and gives up after `most`.
    """
    values, count = point.copy(), len(point)
    # A variable that some level of the path has tried stays as it is below that level.
    tried_at, claimed_at = np.full(count, count + 1, np.int64), np.zeros(count, np.int64)
    path, chosen, entries = np.empty(count + 1, np.int64), np.empty(count + 1, np.int64), np.empty(count + 1, np.int64)
    depth, spent, steps = 0, 1, 0
    path[0], values[first], tried_at[first] = first, not values[first], -1
    while steps < most:
        steps += 1
        chosen[depth], fewest, needed = -1, count + 1, 0
        for flipped in path[: depth + 1]:
            for clause in within[starts[flipped] : starts[flipped + 1]]:
                options, broken, costly = 0, True, True
                for literal in clauses.literals[clauses.starts[clause] : clauses.starts[clause + 1]]:
                    column = abs(literal) - 1
                    broken &= values[column] != (literal > 0)
                    if tried_at[column] > count and not barred[column]:
                        options, costly = options + 1, costly and held[column] and claimed_at[column] != steps
                if broken and options < fewest:
                    chosen[depth], fewest = clause, options
                # Broken clauses that share no variable need a flip each.
                if broken and costly:
                    needed += 1
                    for literal in clauses.literals[clauses.starts[clause] : clauses.starts[clause + 1]]:
                        claimed_at[abs(literal) - 1] = steps
        if chosen[depth] < 0 and spent <= budget:
            return True, steps
        entries[depth] = clauses.starts[chosen[depth]]
        alive = chosen[depth] >= 0 and spent + needed <= budget
        while True:
            while alive and entries[depth] < clauses.starts[chosen[depth] + 1]:
                column = abs(clauses.literals[entries[depth]]) - 1
                if tried_at[column] > count and not barred[column]:
                    break
                entries[depth] += 1
            if alive and entries[depth] < clauses.starts[chosen[depth] + 1]:
                break
            for entry in range(clauses.starts[chosen[depth]], entries[depth]):
                column = abs(clauses.literals[entry]) - 1
                tried_at[column] = count + 1 if tried_at[column] == depth else tried_at[column]
            if depth == 0:
                return False, steps
            values[path[depth]], spent = point[path[depth]], spent - held[path[depth]]
            depth, alive = depth - 1, True
        column = abs(clauses.literals[entries[depth]]) - 1
        tried_at[column], values[column], spent = depth, not values[column], spent + held[column]
        depth += 1
        path[depth] = column
    return False, steps
