"""Greedy consensus: lock in the strongest majority, weigh the annotators anew, and repeat."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from annotation.labels import MISSING, Codes, Labels, grouped, inverse, sorted_order
from annotation.rules.scores import Scores
from ja_solver.errors import InputError
from ja_solver.exact import fraction
from ja_solver.solve import checkpoint, progress

# Python locks in this many votes sooner than the compiled loop loads.
_SMALL = 10_000
_WORK_BETWEEN_CHECKPOINTS = 2_000_000
_FINEST_WEIGHT = 1 << 20
_DECIDED = -1.0
_LEANINGS = {None: 0, "first": 1, "last": 2}


def elimination(tolerance: int) -> Callable[[int], int]:
    """The weight function of the lecture's rule."""
    return lambda disagreements: int(disagreements <= tolerance)


def locked_in(
    labels: Labels, weight: Callable[[int], Any], known: Codes | None = None, tie_break: str | None = None
) -> Scores:
    """`weight` gives an annotator's weight from their number of disagreements with the items locked in."""
    items, annotators = len(labels.items), len(labels.annotators)
    rank = inverse(sorted_order(labels.items))
    options, place = labels.slots
    unit = 1 if labels.split is None else min(math.lcm(*np.unique(labels.split).tolist()), 720_720)
    mass = np.ones(len(labels), np.int32) if labels.split is None else (unit // labels.split).astype(np.int32)
    item, place = rank[labels.item], place.astype(np.int32)
    of_item, of_annotator = grouped(item, items), grouped(labels.annotator, annotators)
    weights, scale = _whole_weights(weight, int(np.diff(of_annotator[1]).max(initial=0)))
    width = options.shape[1]
    support = np.bincount(item.astype(np.int64) * width + place, mass * weights[0], options.size).reshape(-1, width)
    # An item with a known label leads the order, and it is `forced` to that place, or past the last to none.
    forced = np.full(items, MISSING, np.int32)
    if known is not None:
        matches = options == known[:, None]
        forced[rank] = np.where(known == MISSING, MISSING, np.where(matches.any(1), matches.argmax(1), width))
    leaves = 1 << max(items - 1, 1).bit_length()
    strength, champion = np.full(leaves, _DECIDED), np.zeros(2 * leaves, np.int32)
    winners, steps = np.zeros(support.shape, bool), np.zeros(items, np.int32)
    votes = item, labels.annotator.astype(np.int32), place, mass
    state = support, forced, strength, champion, winners, steps, np.zeros(annotators, np.int64)
    lock_in, step = _lock_in if len(labels) <= _SMALL else _compiled(), 0
    while step < items:
        checkpoint()
        step = lock_in(votes, of_item, of_annotator, weights, unit, _LEANINGS[tie_break], state, step)
        progress(f"Locked in {step:,} of {items:,} items")
    values = np.asfortranarray(support[rank]) / (unit * scale)
    return Scores(options, values, np.asfortranarray(winners[rank]) & (options != MISSING), steps=steps[rank])


def _whole_weights(weight: Callable[[int], Any], most: int) -> tuple[Any, int]:
    """The weight for each number of disagreements, scaled to whole numbers so that equal sums are equal."""
    given: Sequence[Any] = [weight(count) for count in range(most + 1)]
    exact = {value: fraction(value) for value in set(given)}
    if min(exact.values()) < 0 or max(exact.values()) > 1_000 or not given[0]:
        raise InputError("weights must lie between 0 and 1,000, and the first must be above 0.")
    scale = 1
    for value in exact.values():
        if (scale := math.lcm(scale, value.denominator)) > _FINEST_WEIGHT:
            scale = _FINEST_WEIGHT
            break
    whole = {value: math.ceil(number * scale) for value, number in exact.items()}
    return np.array([whole[value] for value in given], np.float64), scale


@cache
def _compiled() -> Callable[..., int]:
    from ja_solver.solve.jit import kernel

    return kernel(_lock_in)


def _lock_in(
    votes: Any, of_item: Any, of_annotator: Any, weights: Any, unit: int, leaning: int, state: Any, step: int
) -> int:
    """Go on for a while, and return the number of items locked in.

    The open items play a knockout tournament: `champion[1]` is the strongest, and the first among equals.
    """
    item_of, annotator_of, place_of, mass_of = votes
    support, forced, strength, champion, winners, steps, faults = state
    items, width, leaves, work = support.shape[0], support.shape[1], len(strength), 0

    def share(item: int) -> float:
        best = total = 0.0
        for place in range(width):
            best, total = max(best, support[item, place]), total + support[item, place]
        return 2.0 if forced[item] >= 0 else best / total if total > 0 else 0.0

    def play(node: int) -> None:
        left, right = champion[2 * node], champion[2 * node + 1]
        champion[node] = left if strength[left] >= strength[right] else right

    def replay(item: int) -> None:
        node = (leaves + item) >> 1
        while node:
            before = champion[node]
            play(node)
            node = 0 if before != item and champion[node] == before else node >> 1

    if step == 0:
        for leaf in range(leaves):
            champion[leaves + leaf] = leaf
        for leaf in range(items):
            strength[leaf] = share(leaf)
        for node in range(leaves - 1, 0, -1):
            play(node)
    while step < items and work < _WORK_BETWEEN_CHECKPOINTS:
        item = champion[1]
        steps[item], strength[item] = step, _DECIDED
        step += 1
        replay(item)
        best, chosen = support[item].max(), forced[item]
        for place in range(width):
            wins = place == forced[item] if forced[item] >= 0 else support[item, place] == best and best > 0
            winners[item, place] = wins and not leaning
            chosen = place if wins and (leaning == 2 or chosen < 0) else chosen
        if chosen < 0:
            continue
        if leaning and chosen < width:
            winners[item, chosen] = True
        for vote in of_item[0][of_item[1][item] : of_item[1][item + 1]]:
            work += 1
            if winners[item, place_of[vote]]:
                continue
            annotator = annotator_of[vote]
            before = weights[(faults[annotator] + unit - 1) // unit]
            faults[annotator] += mass_of[vote]
            change = weights[(faults[annotator] + unit - 1) // unit] - before
            if change == 0:
                continue
            for other in of_annotator[0][of_annotator[1][annotator] : of_annotator[1][annotator + 1]]:
                work += 1
                touched = item_of[other]
                if strength[touched] != _DECIDED:
                    support[touched, place_of[other]] += change * mass_of[other]
                    strength[touched] = share(touched)
                    replay(touched)
    return step
