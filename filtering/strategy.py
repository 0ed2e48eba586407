"""A strategy as it is run and stored: an automaton that needs neither the model nor the solver."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from filtering.graph import Graph, Policy, carry
from filtering.kernels import BEGINS, OFFSET, OPEN, PROBE
from filtering.model import Buckets, Codes, Floats, Question, Verdicts
from ja_solver.errors import InputError, located
from ja_solver.formats.files import place, read_text

VERSION = 1


class States(NamedTuple):
    """A column for each property of the states. Answers lead to later states only."""

    # What to say on stopping, and the expected loss of that under the model.
    verdict: Codes
    risk: Floats
    # The question to ask, or -1, and the chance of asking it.
    ask: Codes
    chance: Floats
    # The answers to get at once, and whether they begin a round or are the rest of one.
    open: Codes
    begins: Codes
    # For each state that asks, in turn, the state that each outcome of its question leads to.
    targets: Codes


@dataclass(frozen=True, eq=False)
class Strategy:
    """An item draws one of the `entries` by the `shares`, and starts in the state that it has for the item's bucket."""

    verdicts: Verdicts
    questions: tuple[Question, ...]
    # For each question, the outcome of each kind of worker and answer.
    outcomes: tuple[Codes, ...]
    buckets: Buckets
    shares: Floats
    entries: Codes
    states: States
    max_item_error: float | None = None

    @cached_property
    def offsets(self) -> Codes:
        """Where each state's targets start, and lastly where they end."""
        widths = np.array([*(outcomes.max() + 1 for outcomes in self.outcomes), 0])
        return np.append(0, widths[self.states.ask].cumsum())

    def to_dict(self) -> dict[str, Any]:
        """The stored form."""
        questions = zip(self.questions, self.outcomes, strict=True)
        return {
            "verdicts": asdict(self.verdicts) | {"loss": self.verdicts.loss.tolist()},
            "questions": [asdict(question) | {"outcomes": outcomes.tolist()} for question, outcomes in questions],
            "buckets": asdict(self.buckets),
            "shares": self.shares.tolist(),
            "entries": self.entries.tolist(),
            "states": {name: column.tolist() for name, column in self.states._asdict().items()},
            "max_item_error": self.max_item_error,
        }


class Course(NamedTuple):
    """A strategy, evaluated: its usage, and for each of its states the one in the graph and the mass of each type."""

    strategy: Strategy
    usage: Floats
    origin: Codes
    mass: Floats


def extract(graph: Graph, shares: Floats, policies: Sequence[Policy], max_item_error: float | None = None) -> Course:
    """The strategy that mixes these policies, cut down to the states that it reaches, and evaluated anew as such."""
    model, evidence = graph.model, graph.evidence
    renumbered = np.empty_like(graph.used)
    widths = np.append(np.diff(evidence.columns), 0)
    parts, origins, entries, before = [], [], [], 0
    for policy in policies:
        origin = np.flatnonzero(graph.follow(policy).reached)
        chance = np.where(policy.choice[origin] < 0, 0.0, policy.chance[origin] if len(policy.chance) else 1.0)
        taken = np.tile(np.array([-1, 0, 0, 0], np.int32), (len(origin), 1))
        taken[chance > 0] = graph.choices[policy.choice[origin[chance > 0]]]
        width = widths[taken[:, PROBE]]
        links = np.arange(width.sum()) + (taken[:, OFFSET] - width.cumsum() + width).repeat(width)
        verdict = policy.verdict[origin]
        risk = (graph.belief[origin] * model.loss.T[verdict]).sum(axis=1)
        renumbered[origin] = before + np.arange(len(origin))
        targets = renumbered[graph.targets[links]]
        parts.append(States(verdict, risk, taken[:, PROBE], chance, taken[:, OPEN], taken[:, BEGINS], targets))
        origins.append(origin)
        entries.append(before + np.arange(evidence.columns[0]))
        before += len(origin)
    states = States(*map(np.concatenate, zip(*parts, strict=True)))
    strategy = Strategy(
        model.verdicts,
        tuple(probe.question for probe in model.probes),
        evidence.outcome_of[1:],
        model.buckets,
        shares,
        np.array(entries)[:, evidence.outcome_of[0]],
        states,
        max_item_error,
    )
    choices = np.c_[states.ask, states.open, states.begins, strategy.offsets[:-1]].astype(np.int32)
    whole = Policy(states.verdict, np.arange(before, dtype=np.int32), states.chance)
    flow = carry(model, evidence, choices, states.targets, whole, np.array(entries), shares)
    return Course(strategy, flow.usage, np.concatenate(origins), flow.mass)


def load_strategy(source: Any) -> Strategy:
    """The strategy of a saved plan, of a `Plan` or of its `to_dict()`."""
    if isinstance(strategy := getattr(source, "strategy", source), Strategy):
        return strategy
    with located(place(source).replace("the table", "the plan")):
        text = read_text(source) if isinstance(source, str | os.PathLike) else None
        try:
            stored = (
                json.loads(text) if text is not None else source if isinstance(source, Mapping) else source.to_dict()
            )
            if stored["version"] != VERSION:
                raise InputError(
                    f"it has format version {stored['version']}, and this program reads version {VERSION}. Upgrade it."
                )
            if stored["strategy"] is None:
                raise InputError(f"it has no strategy, since its status is {stored['status']}. Plan with wider limits.")
            return _checked(_restored(stored["strategy"]))
        except InputError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError):
            raise InputError(
                "this is no strategy, or a damaged one. Save one with ja filter plan -o FILE.json."
            ) from None


def _restored(stored: dict[str, Any]) -> Strategy:
    def names(written: Any) -> tuple[str, ...]:
        return tuple(map(str, written))

    def question(keys: dict[str, Any]) -> Question:
        workers = {str(worker): int(kind) for worker, kind in keys["workers"].items()}
        subject, others = keys["subject"] and str(keys["subject"]), keys["others"] and int(keys["others"])
        return Question(str(keys["name"]), names(keys["answers"]), float(keys["price"]), subject, workers, others)

    verdicts, buckets, states = stored["verdicts"], stored["buckets"], stored["states"]
    edges = None if buckets["edges"] is None else tuple(map(float, buckets["edges"]))
    columns: list[Any] = [
        np.array(states[name], float if name in ("risk", "chance") else int) for name in States._fields
    ]
    return Strategy(
        Verdicts(names(verdicts["truths"]), names(verdicts["names"]), np.array(verdicts["loss"], float)),
        tuple(map(question, stored["questions"])),
        tuple(np.array(keys["outcomes"], int) for keys in stored["questions"]),
        Buckets(names(buckets["names"]), edges, bool(buckets["calibrated"])),
        np.array(stored["shares"], float),
        np.array(stored["entries"], int),
        States(*columns),
        None if stored["max_item_error"] is None else float(stored["max_item_error"]),
    )


def _checked(strategy: Strategy) -> Strategy:
    """The strategy, if running it is sure to end, and to stay within its tables."""

    def within(values: Any, least: float, most: float) -> bool:
        return bool(((np.asarray(values) >= least) & (np.asarray(values) <= most)).all())

    states, verdicts, buckets, count = strategy.states, strategy.verdicts, strategy.buckets, len(strategy.states.ask)
    is_sound = (
        all(column.shape == (count,) for column in states[:-1])
        and within(states.ask, -1, len(strategy.questions) - 1)
        and within(states.verdict, 0, len(verdicts.names) - 1)
        and within(states.chance, 0, 1)
        and within(states.risk, 0, 1e101)
        and np.array_equal(states.chance > 0, states.ask >= 0)
        and np.array_equal(states.open > 0, states.ask >= 0)
        and states.targets.shape == (strategy.offsets[-1],)
        and within(states.targets, 0, count - 1)
        and (states.targets > np.arange(count).repeat(np.diff(strategy.offsets))).all()
        and strategy.entries.shape == (*strategy.shares.shape, len(buckets.names))
        and within(strategy.entries, 0, count - 1)
        and within(strategy.shares, 0, 1)
        and abs(strategy.shares.sum() - 1) < 1e-9
        and (buckets.edges is None or len(buckets.edges) == len(buckets.names) - 1)
        and verdicts.loss.shape == (len(verdicts.truths), len(verdicts.names))
        and within(verdicts.loss, 0, 1e100)
        and strategy.questions
        and all(
            outcomes.shape[1:] == (len(question.answers),)
            and outcomes.min() >= 0
            and within(question.price, 0, 1e100)
            and within([*question.workers.values(), question.others or 0], 0, len(outcomes) - 1)
            for question, outcomes in zip(strategy.questions, strategy.outcomes, strict=True)
        )
    )
    if not is_sound:
        raise ValueError
    return strategy
