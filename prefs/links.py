"""How the gap between two scores sets the chance of a win."""

import math
from abc import ABC, abstractmethod

import numpy as np

from prefs.arcs import Floats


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


LOGIT, PROBIT = Logit(), Probit()
