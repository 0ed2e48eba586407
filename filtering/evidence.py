"""What each outcome says about an item, as a key that adds up, so that equal beliefs can be merged."""

import math
import random
from dataclasses import dataclass, replace

import numpy as np

from filtering.kernels import KEY_MASK, LOG_ZERO
from filtering.model import Codes, Floats, Model

# Ratios of likelihoods whose logarithms agree to this are the same evidence.
_RESOLUTION = 2.0**-42


@dataclass(frozen=True, eq=False)
class Evidence:
    """A row for each start, and then for each outcome: those of probe q are `columns[q]:columns[q + 1]`.

    Answers with the same key are one outcome. `likelihood` is exact, while `logs` lie on the posterior grid, if any.
    """

    likelihood: Floats
    logs: Floats
    keys: Codes
    columns: Codes
    # The start of each bucket, and then for each probe the outcome of each kind of worker and answer, from 0.
    outcome_of: tuple[Codes, ...]
    step: float | None

    def layers(self, max_questions: int) -> Floats:
        """For each number of answers, at least the number of distinct beliefs."""
        starts = int(self.columns[0])
        keys = set(self.keys[starts:].tolist())
        pairs = sum(0 < key < (-key & KEY_MASK) and (-key & KEY_MASK) in keys for key in keys)
        # The coefficients of a generating function. Of two outcomes that cancel, only the balance counts.
        counts = np.zeros(max_questions + 1)
        counts[:: 2 if pairs else max_questions + 1] = starts
        for factor in range(min(len(keys) - pairs, 1000)):
            counts = np.minimum(counts.cumsum(), 1e30)
            if factor < pairs:
                counts[1:] += counts[:-1].copy()
        if self.step is None:
            return counts if len(keys) - pairs <= 1000 else np.minimum(counts * len(keys), 1e30)
        odds = (self.logs[:, 1] - self.logs[:, 0]) / self.step
        spread = [
            np.ptp(np.append(part[abs(part) * self.step < -LOG_ZERO / 2], 0)) for part in np.split(odds, [starts])
        ]
        answers = np.arange(max_questions + 1)
        # Answers that rule a type out lie off the grid, and each number of them has a grid of its own.
        ruled_out = self.logs == LOG_ZERO
        copies = (answers + 2.0) ** len(np.unique(ruled_out[ruled_out.any(axis=1)], axis=0))
        return np.asarray(np.minimum(counts, (round(spread[0]) + round(spread[1]) * answers + 1.0) * copies))


def weigh(model: Model, step: float | None = None) -> Evidence:
    """The model's evidence: exact, or for two types with the log-odds rounded to multiples of `step`."""
    numbers = random.Random(0)
    factors = np.array([numbers.getrandbits(62) | 1 for _ in range(2 * model.types)], np.uint64)
    parts, outcome_of = [], []
    for table in (model.starts, *(probe.likelihood for probe in model.probes)):
        rows = table.reshape(-1, model.types)
        logs, keys = _keyed(rows, step, factors)
        if model.fits_grid and step is None:
            # A point for each number of yes and of no, whatever they say.
            keys = np.arange(len(rows))
        _, firsts, outcome = np.unique(keys, return_index=True, return_inverse=True)
        merged = np.zeros((len(firsts), model.types))
        np.add.at(merged, outcome, rows)
        parts.append((merged, logs[firsts], keys[firsts]))
        outcome_of.append(outcome.reshape(table.shape[:-1]))
    likelihood, logs, keys = map(np.concatenate, zip(*parts, strict=True))
    columns = np.cumsum([len(part[0]) for part in parts])
    return Evidence(likelihood, logs, keys, columns, tuple(outcome_of), step)


def _keyed(rows: Floats, step: float | None, factors: Codes) -> tuple[Floats, Codes]:
    """Logarithms relative to the first possible type, and a random linear function of them and of the zeros."""
    possible = rows > 0
    logs = np.log(np.where(possible, rows, 1))
    logs = np.where(possible, logs - logs[np.arange(len(rows)), possible.argmax(axis=1), None], 0)
    units = np.rint(logs / (step or _RESOLUTION)).astype(np.int64)
    keys = np.hstack([units, ~possible]).astype(np.uint64) @ factors & np.uint64(KEY_MASK)
    return np.where(possible, units * step if step else logs, LOG_ZERO), keys.astype(np.int64)


def sharpened(model: Model, step: float) -> Model:
    """A model of two types that lies on the grid and tells more than this one, so that its optimum is a lower bound.

    Each outcome is split between the grid points on either side of its log-odds.
    """

    def split(rows: Floats) -> Floats:
        between = rows[(rows > 0).all(axis=1)]
        odds = np.exp(step * np.floor((np.log(between[:, 1]) - np.log(between[:, 0])) / step))
        upper = np.clip((between[:, 1] / odds - between[:, 0]) / math.expm1(step), 0, between[:, 0])
        lower = between[:, 0] - upper
        halves = np.c_[lower, lower * odds], np.c_[upper, upper * odds * math.exp(step)]
        return np.vstack([*halves, rows[(rows == 0).any(axis=1)]])

    probes = (replace(probe, likelihood=split(probe.likelihood.reshape(-1, 2))[None]) for probe in model.probes)
    return replace(model, starts=split(model.starts), probes=tuple(probes))
