"""The layered graph of what can be known about an item, and the two passes over it."""

from bisect import bisect
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from filtering import kernels
from filtering.evidence import Evidence, weigh
from filtering.kernels import ASK, STOP, tuned
from filtering.model import Codes, Floats, Limits, Mask, Model, meets
from ja_solver.errors import InputError
from ja_solver.solve import checkpoint

# Both are counted once for each type.
MAX_STATES = 20_000_000
MAX_TRANSITIONS = 100_000_000
DEFAULT_STEP = 0.1
_SURE = np.empty(0)


class Policy(NamedTuple):
    """For each state its verdict, its choice (-1 to stop), and the chance that it takes it (empty: for sure)."""

    verdict: Codes
    choice: Codes
    chance: Floats = _SURE


class Flow(NamedTuple):
    """Where a policy takes the items: `mass[state, type]`, the states that any answers lead to, and its usage."""

    mass: Floats
    reached: Mask
    usage: Floats


class Size(NamedTuple):
    """Upper bounds on a graph."""

    states: float
    choices: float
    transitions: float
    widest: float

    def fits(self, types: int) -> bool:
        return self.states * types <= MAX_STATES and self.transitions * types <= MAX_TRANSITIONS


def quantity(model: Model, stop: Any = 0, answers: Any = 0, rounds: float = 0) -> Floats:
    """A linear function of a usage, which is the mass of each type and verdict, each probe's answers and the rounds."""
    vector = np.empty(model.loss.size + len(model.probes) + 1)
    vector[: model.loss.size].reshape(model.loss.shape)[:] = stop
    vector[model.loss.size : -1], vector[-1] = answers, rounds
    return vector


@dataclass(frozen=True, eq=False)
class Graph:
    """States in order of the answers used. Those of a grid come as (0, 0), (0, 1), (1, 0), (0, 2) in (yes, no)."""

    model: Model
    evidence: Evidence
    belief: Floats
    used: Codes
    allowed: Codes
    first: Codes
    choices: Codes
    targets: Codes

    def __len__(self) -> int:
        return len(self.used)

    @cached_property
    def cost(self) -> Floats:
        return quantity(self.model, answers=[probe.question.price for probe in self.model.probes])

    @cached_property
    def error(self) -> Floats:
        return quantity(self.model, self.model.loss)

    @cached_property
    def risk(self) -> Floats:
        """The expected loss of each state's best verdict."""
        return np.asarray(reduce(np.minimum, (self.belief @ loss for loss in self.model.loss.T)))

    def until_sure(self, max_item_error: float) -> Codes:
        """What the states allow if none may stop at a greater risk while it can still ask."""
        return np.where((self.allowed == STOP | ASK) & ~meets(self.risk, max_item_error), np.int8(ASK), self.allowed)

    def cheapest(self, prices: Floats, allowed: Codes | None = None) -> tuple[Policy, Floats]:
        """The policy that minimises a quantity, and what remains of that in each state for each type."""
        checkpoint()
        model, evidence = self.model, self.evidence
        stop = prices[: model.loss.size].reshape(model.loss.shape)
        # Where verdicts are free, the one with the least loss is still the one to give.
        stop, answers = (stop if stop.any() else model.loss * 1e-200), prices[model.loss.size : -1]
        value, policy = np.empty_like(self.belief), Policy(np.empty(len(self), np.int16), np.empty_like(self.used))
        tuned(kernels.backward, (len(self.targets) + 2 * len(self)) * model.types)(
            self.belief,
            self.allowed if allowed is None else allowed,
            self.first,
            self.choices,
            self.targets,
            evidence.columns,
            evidence.likelihood,
            stop,
            answers,
            float(prices[-1]),
            value,
            policy.verdict,
            policy.choice,
        )
        return policy, value

    def follow(self, policy: Policy) -> Flow:
        """Evaluate a policy exactly, with the true likelihoods."""
        entries = np.arange(self.evidence.columns[0])[None]
        return carry(self.model, self.evidence, self.choices, self.targets, policy, entries, np.ones(1))


def carry(
    model: Model, evidence: Evidence, choices: Codes, targets: Codes, policy: Policy, entries: Codes, shares: Floats
) -> Flow:
    """The flow if these shares of the items enter by each row of `entries`, which has a state for each start."""
    mass, reached = np.zeros((len(policy.choice), model.types)), np.zeros(len(policy.choice), np.int8)
    mass[entries], reached[entries] = shares[:, None, None] * evidence.likelihood[: evidence.columns[0]], 1
    stopped, asked = np.zeros(model.loss.shape), np.zeros(len(model.probes) + 1)
    tuned(kernels.forward, len(targets) * model.types)(
        choices, targets, evidence.columns, evidence.likelihood, *policy, mass, reached, stopped, asked
    )
    return Flow(mass, reached.view(bool), np.concatenate([stopped.ravel(), asked]))


def measure(evidence: Evidence, limits: Limits) -> Size:
    """The size of the graph, without building it."""
    beliefs = evidence.layers(limits.max_questions)
    probes, outcomes = len(evidence.columns) - 1, int(evidence.columns[-1] - evidence.columns[0])
    left = np.arange(limits.max_questions, -1, -1)
    if limits.batches:
        beliefs = beliefs * np.clip(left[::-1], 1, limits.max_rounds or 1)
        states, moves = beliefs * (1 + probes * left), 2 * (beliefs * left).sum()
    else:
        states, moves = beliefs, beliefs[:-1].sum()
    return Size(states.sum(), moves * probes, moves * outcomes, states.max())


def evidence_for(model: Model, limits: Limits) -> Evidence:
    """Exact evidence where its graph fits and no step is given, and otherwise that on the posterior grid."""
    if limits.step is not None and model.types != 2:
        raise InputError(f"a posterior grid needs two hidden types, and this model has {model.types}. Leave step out.")
    evidence = weigh(model, limits.step)
    if limits.step is None and model.types == 2 and not model.fits_grid and not measure(evidence, limits).fits(2):
        return weigh(model, DEFAULT_STEP)
    return evidence


def build(model: Model, evidence: Evidence, limits: Limits) -> Graph:
    """The graph, or a refusal if it would be too large."""
    size = measure(evidence, limits)
    if not size.fits(model.types):
        raise InputError(_too_large(model, evidence, limits, size))
    checkpoint()
    states = int(size.states)
    belief, used, allowed = np.empty((states, model.types)), np.empty(states, np.int32), np.empty(states, np.int8)
    first, choices = np.empty(states + 1, np.int32), np.empty((int(size.choices), 4), np.int32)
    targets = np.empty(int(size.transitions), np.int32)
    states, chosen, linked = tuned(kernels.expand, 8 * size.transitions + states * model.types)(
        evidence.keys,
        evidence.logs,
        evidence.columns,
        limits.max_questions,
        limits.max_rounds or 0,
        limits.batches,
        np.full(2 << int(size.widest).bit_length(), -1, np.int32),
        belief,
        used,
        allowed,
        first,
        choices,
        targets,
    )
    arrays = belief[:states], used[:states], allowed[:states], first[: states + 1], choices[:chosen], targets[:linked]
    return Graph(model, evidence, *arrays)


def most_questions(evidence: Evidence, limits: Limits, types: int) -> int:
    """The greatest `max_questions`, up to that of the limits, whose graph fits."""

    def too_many(questions: int) -> bool:
        return not measure(evidence, replace(limits, max_questions=questions)).fits(types)

    return bisect(range(limits.max_questions + 1), False, key=too_many) - 1


def _too_large(model: Model, evidence: Evidence, limits: Limits, size: Size) -> str:
    mends = [f"lower max_questions to {most_questions(evidence, limits, model.types)}"]
    if evidence.step:
        mends.append(f"raise step from {evidence.step:g}")
    elif not model.fits_grid:
        mends.append("merge answers, kinds of worker, filters, levels of difficulty or buckets of scores")
    if limits.batches:
        mends.append("leave out the limit on rounds")
    return (
        f"the model is too large: {size.states:.2g} states and {size.transitions:.2g} transitions, where the limits "
        f"for {model.types} hidden types are {MAX_STATES / model.types:.2g} and {MAX_TRANSITIONS / model.types:.2g}. "
        f"To coarsen it, {', or '.join(mends)}."
    )
