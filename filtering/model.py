"""The one model behind every variant: hidden types, probes that hint at them, and a loss for each verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

FAIL_PASS = ("fail", "pass")
NO_YES = ("no", "yes")
# Bounds are inclusive, and met if they are missed by no more than this share: the rounding of an evaluation.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Question:
    """Something that can be asked, at a price. Workers come in kinds, whose answers count differently."""

    name: str
    answers: tuple[str, ...]
    price: float = 1.0
    # The filter that it is about, where there are several.
    subject: str | None = None
    # The kind of each known worker, and that of all others if they are allowed.
    workers: Mapping[str, int] = field(default_factory=dict)
    others: int | None = 0


@dataclass(frozen=True, eq=False)
class Probe:
    """A question, with `likelihood[kind, answer, type]`: the chance that a worker of this kind comes and says so."""

    question: Question
    likelihood: Floats
    # The most answers that an item may take on average.
    capacity: float | None = None


@dataclass(frozen=True, eq=False)
class Buckets:
    """The groups into which a-priori scores sort the items. `edges` are the scores between neighbours."""

    names: tuple[str, ...] = ("all",)
    edges: tuple[float, ...] | None = None
    # Whether a score is the probability of passing.
    calibrated: bool = False


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What an item may be, what may be said of it, and `loss[truth, verdict]`."""

    truths: tuple[str, ...]
    names: tuple[str, ...]
    loss: Floats

    @classmethod
    def plain(cls, names: tuple[str, ...]) -> "Verdicts":
        """A verdict for each truth, and a loss of 1 for each wrong one."""
        return cls(names, names, 1 - np.eye(len(names)))

    @property
    def counts_mistakes(self) -> bool:
        """Whether the expected loss is the share of wrong verdicts."""
        return np.array_equal(self.loss, 1 - np.eye(len(self.truths)))


@dataclass(frozen=True, eq=False)
class Model:
    """`starts[bucket, type]` is the share of all items in a bucket and of a type, whose truth is `truth_of[type]`."""

    starts: Floats
    probes: tuple[Probe, ...]
    verdicts: Verdicts
    truth_of: Codes
    buckets: Buckets = Buckets()

    @property
    def types(self) -> int:
        return len(self.truth_of)

    @cached_property
    def loss(self) -> Floats:
        """The loss of each type under each verdict."""
        return self.verdicts.loss[self.truth_of]

    @property
    def fits_grid(self) -> bool:
        """Whether the numbers of yes and of no say all about an item that must pass or fail."""
        shapes = [probe.likelihood.shape[:2] for probe in self.probes]
        return len(self.starts) == 1 and shapes == [(1, 2)] and len(self.verdicts.names) == 2


@dataclass(frozen=True)
class Limits:
    """What a strategy must keep to. The first two hold for each item, and so does `max_item_error`."""

    max_questions: int
    max_rounds: int | None = None
    max_item_error: float | None = None
    max_error: float | None = None
    max_cost: float | None = None
    max_expected_rounds: float | None = None
    max_false_pass: float | None = None
    max_false_fail: float | None = None
    min_precision: float | None = None
    # The spacing of the posterior grid in log-odds. None: exact states where they fit.
    step: float | None = None

    @property
    def batches(self) -> bool:
        """Whether latency counts, so that it pays to ask several answers at once."""
        return self.max_rounds is not None or self.max_expected_rounds is not None

    @property
    def seeks_least_error(self) -> bool:
        """Whether no bound on quality is given, so that the error is what is minimised."""
        bounds = self.max_error, self.max_item_error, self.max_false_pass, self.max_false_fail, self.min_precision
        return all(bound is None for bound in bounds)


def meets(amount: Any, bound: float) -> Any:
    """Whether an amount, or each of an array, keeps to a bound."""
    return amount <= bound * (1 + ROUNDING)
