"""How the gap between two scores sets the chance of a win."""

import math
from abc import ABC, abstractmethod

import numpy as np

from prefs.inference.arcs import Floats

# Few enough that the intermediate arrays stay in the processor's cache.
_VOTES_AT_ONCE = 16_384
_MOST_STEPS = 50


class Link(ABC):
    """`noise` is the variance of the normal error that has, or comes closest to, the same effect."""

    noise: float

    @abstractmethod
    def chance(self, gap: Floats, variance: Floats) -> Floats:
        """The chance of a win, where the gap is normal with this mean and variance."""

    @abstractmethod
    def derivatives(self, gap: Floats) -> tuple[Floats, Floats]:
        """The slope of a win's log chance, and its curvature as a positive number."""


class Logit(Link):
    """Bradley-Terry: a gap is the log odds of a win."""

    noise = 8 / math.pi

    def chance(self, gap: Floats, variance: Floats) -> Floats:
        return self.derivatives(-gap / np.sqrt(1 + variance / self.noise))[0]

    def derivatives(self, gap: Floats) -> tuple[Floats, Floats]:
        upset = np.minimum(gap, 700)
        np.exp(upset, out=upset)
        upset += 1
        np.reciprocal(upset, out=upset)
        return upset, upset * (1 - upset)


class Probit(Link):
    """Thurstone: a gap is in standard deviations of the judge's error."""

    noise = 1.0

    def chance(self, gap: Floats, variance: Floats) -> Floats:
        from scipy.special import ndtr

        return np.asarray(ndtr(gap / np.sqrt(1 + variance)))

    def derivatives(self, gap: Floats) -> tuple[Floats, Floats]:
        from scipy.special import erfcx

        slope = math.sqrt(2 / math.pi) / erfcx(gap * -math.sqrt(0.5))
        return slope, np.clip(slope * (slope + gap), 0, 1)


class Propagated(Link):
    """A link as expectation propagation sees it, as a function of each gap's posterior mean.

    `cavity` is the gap's variance without the vote itself. Where it is zero, the fit is the posterior's peak, which
    understates the gaps between items that have few votes.
    """

    def __init__(self, link: Link, cavity: Floats) -> None:
        self._link, self._cavity, self.noise = link, cavity, link.noise

    def chance(self, gap: Floats, variance: Floats) -> Floats:
        return self._link.chance(gap, variance)

    def derivatives(self, gap: Floats) -> tuple[Floats, Floats]:
        slope, curvature = np.empty((2, len(gap)))
        for start in range(0, len(gap), _VOTES_AT_ONCE):
            rows = slice(start, start + _VOTES_AT_ONCE)
            slope[rows], curvature[rows] = self._matched(gap[rows], self._cavity[rows])
        return slope, curvature

    def _matched(self, gap: Floats, cavity: Floats) -> tuple[Floats, Floats]:
        # Newton's method finds the mean without the vote that the vote would move to `gap`.
        before, spread = gap.copy(), np.sqrt(1 + cavity / self.noise)
        for _ in range(_MOST_STEPS):
            slope, curvature = self._link.derivatives(before / spread)
            slope /= spread
            curvature /= spread**2
            give = 1 - cavity * curvature
            change = (gap - before - cavity * slope) / give
            if not (np.abs(change) > 0.1).any():
                break
            before += change
        return slope - curvature * change, curvature / give


LOGIT, PROBIT = Logit(), Probit()
