"""The loops over a graph of states. They are plain Python, and `tuned` compiles them once that pays."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np

from filtering.model import Codes, Floats

_Function = TypeVar("_Function", bound=Callable[..., Any])

# The columns of a choice: its probe, the answers that are open in its round, whether it begins that round,
# and where its successors start among the targets.
PROBE, OPEN, BEGINS, OFFSET = range(4)
# What a state allows.
STOP, ASK = 1, 2
KEY_MASK = 2**62 - 1
# What is possible keeps at least this probability, so that underflow never makes an error exactly zero.
TINY = 1e-300
# The logarithm of zero. It is finite, so that answers which the model rules out still lead somewhere.
LOG_ZERO = -1e9
# An alternative must be better by more than rounding.
_CLEARLY = 1 - 1e-14

# Loading numba takes about as long as interpreting this many steps.
_steps_left = 150_000


def tuned(function: _Function, steps: float) -> _Function:
    """The function itself until the steps of all calls would have paid for loading numba, and then compiled."""
    global _steps_left
    _steps_left -= int(min(steps, 1e9))
    return function if _steps_left > 0 else cast(_Function, _compiled(function))


@cache
def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    from ja_solver.solve.jit import kernel

    return kernel(function)


def expand(
    keys: Codes,
    logs: Floats,
    columns: Codes,
    max_questions: int,
    max_rounds: int,
    batches: bool,
    slots: Codes,
    belief: Floats,
    used: Codes,
    allowed: Codes,
    first: Codes,
    choices: Codes,
    targets: Codes,
) -> tuple[int, int, int]:
    """Fill in the states by the number of answers used, and return how many states, choices and targets there are.

    The outcomes of probe q are the rows `columns[q]:columns[q + 1]` of `keys` and `logs`; the rows before them are
    the starts, which become the first states. An outcome adds its key to a state's, and equal states are merged.
    """
    types, probes = logs.shape[1], len(columns) - 1
    key = np.empty(len(used), np.int64)
    # The rounds used, the answers still owed to the last one, and the probe that they are owed to, as one number.
    phase = np.empty(len(used), np.int64)
    per_round = (max_questions + 1) * probes
    states, chosen, linked, next_layer = int(columns[0]), 0, 0, 0
    for start in range(states):
        key[start], phase[start], used[start] = keys[start], 0, 0
        for hidden in range(types):
            belief[start, hidden] = logs[start, hidden]
    state = 0
    while state < states:
        if state == next_layer:
            next_layer = states
        rounds, owed, owed_to = 0, 0, 0
        if batches:
            rounds, owed, owed_to = phase[state] // per_round, phase[state] % per_round // probes, phase[state] % probes
        left = max_questions - used[state] if owed or not max_rounds or rounds < max_rounds else 0
        first[state] = chosen
        allowed[state] = ASK if owed else STOP | ASK if left else STOP
        rounds += 1 if max_rounds and not owed else 0
        for probe in range(owed_to, owed_to + 1) if owed else range(probes):
            for size in range(max(owed, 1), (owed if owed else left if batches else min(left, 1)) + 1):
                choices[chosen, PROBE], choices[chosen, OPEN] = probe, size
                choices[chosen, BEGINS], choices[chosen, OFFSET] = owed == 0, linked
                chosen += 1
                new_phase = rounds * per_round + ((size - 1) * probes + probe if size > 1 else 0)
                for outcome in range(columns[probe], columns[probe + 1]):
                    new_key = (key[state] + keys[outcome]) & KEY_MASK
                    slot = ((new_key ^ new_key >> 31) + new_phase * 40503) & (len(slots) - 1)
                    # A slot that holds a state of an earlier layer is free.
                    while slots[slot] >= next_layer and (
                        key[slots[slot]] != new_key or phase[slots[slot]] != new_phase
                    ):
                        slot = (slot + 1) & (len(slots) - 1)
                    if slots[slot] < next_layer:
                        slots[slot] = states
                        key[states], phase[states], used[states] = new_key, new_phase, used[state] + 1
                        for hidden in range(types):
                            belief[states, hidden] = belief[state, hidden] + logs[outcome, hidden]
                        states += 1
                    targets[linked] = slots[slot]
                    linked += 1
        # The successors have their logarithms, so this state's can become probabilities.
        top, total = belief[state, 0], 0.0
        for hidden in range(1, types):
            top = max(top, belief[state, hidden])
        for hidden in range(types):
            gap = belief[state, hidden] - top
            belief[state, hidden] = math.exp(gap) if gap > -690 else TINY if gap > LOG_ZERO / 2 else 0.0
            total += belief[state, hidden]
        for hidden in range(types):
            belief[state, hidden] /= total
        state += 1
    first[states] = chosen
    return states, chosen, linked


def backward(
    belief: Floats,
    allowed: Codes,
    first: Codes,
    choices: Codes,
    targets: Codes,
    columns: Codes,
    likelihood: Floats,
    stop_price: Floats,
    answer_price: Floats,
    round_price: float,
    value: Floats,
    verdict: Codes,
    choice: Codes,
) -> None:
    """Give each state its cheapest verdict and choice (-1 to stop), and `value[state, type]` the price to come.

    Prices are not negative. An infinite one forbids, so no product has a factor that is zero.
    """
    types = belief.shape[1]
    trial = np.empty(types)
    cheapest = answer_price.min()
    for state in range(len(belief) - 1, -1, -1):
        best, said, taken = math.inf, 0, -1
        for option in range(stop_price.shape[1]):
            price = 0.0
            for hidden in range(types):
                if belief[state, hidden] > 0:
                    price += belief[state, hidden] * stop_price[hidden, option]
            if price < best * _CLEARLY:
                best, said = price, option
        for hidden in range(types):
            value[state, hidden] = stop_price[hidden, said]
        forced = allowed[state] == ASK
        if forced or (allowed[state] & ASK and best > cheapest):
            for option in range(first[state], first[state + 1]):
                probe = choices[option, PROBE]
                fee = answer_price[probe] + (round_price if choices[option, BEGINS] else 0.0)
                shift, price = choices[option, OFFSET] - columns[probe], 0.0
                for hidden in range(types):
                    to_come = fee
                    for outcome in range(columns[probe], columns[probe + 1]):
                        if likelihood[outcome, hidden] > 0:
                            to_come += likelihood[outcome, hidden] * value[targets[shift + outcome], hidden]
                    trial[hidden] = to_come
                    if belief[state, hidden] > 0:
                        price += belief[state, hidden] * to_come
                if price < best * _CLEARLY or (forced and taken < 0):
                    best, taken = price, option
                    for hidden in range(types):
                        value[state, hidden] = trial[hidden]
        verdict[state], choice[state] = said, taken


def forward(
    choices: Codes,
    targets: Codes,
    columns: Codes,
    likelihood: Floats,
    verdict: Codes,
    choice: Codes,
    chance: Floats,
    mass: Floats,
    reached: Codes,
    stopped: Floats,
    asked: Floats,
) -> None:
    """Carry the mass of each type from the states that are `reached`, and mark all that any answers lead to.

    A state takes its choice with its `chance`, or for sure if that array is empty. The mass that ends in each verdict
    is added to `stopped[type, verdict]`, and the answers of each probe, and then the rounds, to `asked`.
    """
    types = mass.shape[1]
    for state in range(len(mass)):
        if not reached[state]:
            continue
        option = choice[state]
        going = 0.0 if option < 0 else chance[state] if len(chance) else 1.0
        total = 0.0
        for hidden in range(types):
            stopped[hidden, verdict[state]] += (1 - going) * mass[state, hidden]
            total += going * mass[state, hidden]
        if going == 0:
            continue
        probe = choices[option, PROBE]
        asked[probe] += total
        asked[-1] += total * choices[option, BEGINS]
        for outcome in range(columns[probe], columns[probe + 1]):
            target = targets[choices[option, OFFSET] + outcome - columns[probe]]
            reached[target] = 1
            for hidden in range(types):
                if mass[state, hidden] > 0 and likelihood[outcome, hidden] > 0:
                    mass[target, hidden] += max(going * mass[state, hidden] * likelihood[outcome, hidden], TINY)


def branch(
    regret: Floats,
    layer: Codes,
    ladder: bool,
    nodes: int,
    depth: int,
    at: Codes,
    tried: Codes,
    last_ask: Codes,
    bounds: Floats,
    ceiling: Floats,
    reach: Floats,
    going: Floats,
    best: Floats,
) -> int:
    """Search the deterministic grids depth first for `nodes` steps, and return the depth to go on from, or -1.

    `at[depth]` is the point being decided, `reach` the share of all paths to a point that arrive, and `going` the
    share that goes on. Stopping (0) or asking (1) adds `reach * regret[point, action]` to the `bounds`: lower bounds
    on the cost, of which the first is exact in the end, and lastly one on the error. A better grid is put in `best`.
    """
    points, count = regret.shape[0], regret.shape[2]
    for _ in range(nodes):
        while depth >= 0 and tried[depth] == 2:
            depth -= 1
        if depth < 0:
            break
        point = at[depth]
        stopping = asking = -math.inf
        for k in range(count - 1):
            stopping = max(stopping, bounds[depth, k] + reach[point] * regret[point, 0, k])
            asking = max(asking, bounds[depth, k] + reach[point] * regret[point, 1, k])
        action = int(asking < stopping) ^ tried[depth]
        tried[depth] += 1
        asked = last_ask[depth]
        leaves_hole = action and asked >= 0 and layer[asked] == layer[point] and asked != at[depth - 1]
        error = bounds[depth, -1] + reach[point] * regret[point, action, -1]
        if (asking if action else stopping) >= ceiling[0] or error > ceiling[1] or (ladder and leaves_hole):
            continue
        for k in range(count):
            bounds[depth + 1, k] = bounds[depth, k] + reach[point] * regret[point, action, k]
        going[point] = reach[point] * action
        asked = point if action else asked
        # Nothing lies beyond the point that a yes leads to from the last one that asks.
        end = min(points, asked + layer[asked] + 3) if asked >= 0 else 1
        point += 1
        while point < end:
            answers = layer[point]
            yes = point - answers * (answers + 1) // 2
            after_no = going[point - answers] * (answers - yes) if yes < answers else 0.0
            reach[point] = (after_no + (going[point - answers - 1] * yes if yes else 0.0)) / answers
            if reach[point] > 0:
                break
            going[point] = 0.0
            point += 1
        if point < end:
            depth += 1
            at[depth], tried[depth], last_ask[depth] = point, 0, asked
        else:
            ceiling[0] = bounds[depth + 1, 0] * (1 - 1e-9)
            for other in range(points):
                best[other] = going[other] if other < end else 0.0
    return depth
