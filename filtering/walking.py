"""Leading many items through a strategy at once."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from annotation import grouped
from filtering.model import Codes, Floats, Mask
from filtering.strategy import Strategy


class Queues(NamedTuple):
    """The outcomes that wait for item i on question q, in order: `outcome[first[k]:first[k + 1]]`, k = i * Q + q."""

    outcome: Codes
    first: Codes

    @classmethod
    def of(cls, item: Codes, question: Codes | int, outcome: Codes, items: int, questions: int) -> "Queues":
        order, first = grouped(item.astype(np.int64) * questions + question, items * questions)
        return cls(outcome[order], first)


class Walk(NamedTuple):
    """For each item: its last state, whether it waits there for an answer, and what it took to get there."""

    state: Codes
    waiting: Mask
    answers: Codes
    cost: Floats
    rounds: Codes


def tickets(names: Iterable[object], seed: int) -> Codes:
    """For each name, 64 random bits that depend on the seed and on that name alone."""
    digests = [blake2b(f"{seed}:{name}".encode(errors="surrogatepass"), digest_size=8).digest() for name in names]
    return np.frombuffer(b"".join(digests), "<u8")


def draw(ticket: Codes, number: int) -> Floats:
    """Each ticket's draw with this number, uniform in [0, 1), by SplitMix64. Stored strategies rely on these bits."""
    bits = ticket + np.uint64((number + 1) * 0x9E3779B97F4A7C15 % 2**64)
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(((bits ^ bits >> 31) >> 11) * 2.0**-53)


def walk(strategy: Strategy, queues: Queues, ticket: Codes, bucket: Codes | int = 0) -> Walk:
    """Feed each item its answers until the strategy stops or wants one that is not there."""
    states, questions, items = strategy.states, len(strategy.questions), len(ticket)
    prices = np.array([question.price for question in strategy.questions])
    part = np.searchsorted(strategy.shares.cumsum()[:-1], draw(ticket, 0), side="right")
    state, waiting, cost = strategy.entries[part, bucket], np.zeros(items, bool), np.zeros(items)
    answers, rounds, head = np.zeros(items, int), np.zeros(items, int), queues.first[:-1].copy()
    live, step, is_random = np.arange(items), 0, ((states.chance > 0) & (states.chance < 1)).any()
    while len(live):
        step += 1
        live = live[states.chance[state[live]] > (draw(ticket[live], step) if is_random else 0)]
        queue = live * questions + states.ask[state[live]]
        is_there = head[queue] < queues.first[queue + 1]
        waiting[live[~is_there]] = True
        live, queue = live[is_there], queue[is_there]
        here = state[live]
        answers[live] = step
        cost[live] += prices[states.ask[here]]
        rounds[live] += states.begins[here]
        state[live] = states.targets[strategy.offsets[here] + queues.outcome[head[queue]]]
        head[queue] += 1
    return Walk(state, waiting, answers, cost, rounds)
