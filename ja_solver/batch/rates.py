"""How often an axiom fails, estimated from random profiles."""

from collections import Counter
from collections.abc import Iterator
from itertools import count

import numpy as np

from ja_solver.axioms import Question, is_uniform, random_ballots, violates
from ja_solver.axioms.shapes import Scene, with_complements
from ja_solver.batch.jobs import Keys
from ja_solver.model import Profile
from ja_solver.solve import Point, Stopped, checkpoint

CONFIDENCE = 0.95
# The estimate for an axiom that is proven to hold.
NEVER: Keys = {"samples": 0, "failures": 0, "undecided": 0, "rate": 0.0, "interval": [0.0, 0.0]}
NEVER |= dict.fromkeys(("confidence", "seed", "uniform", "stopped"))
_MOST_DRAWN, _JUDGMENTS_DRAWN = 4096, 1_000_000
_MOST_REMEMBERED_BYTES = 100_000_000


def estimate(question: Question, voters: int, samples: int, seed: int) -> Keys:
    """The share of random profiles at which the axiom fails. A time limit leaves fewer samples."""
    verdicts, stopped = Counter[bool | None](), None
    try:
        for some in _verdicts(question, _profiles(question, voters, samples, seed)):
            verdicts.update(some)
    except Stopped as stop:
        # To forget the profile that was under way would favour those that are quick to judge.
        verdicts[None] += 1
        stopped = stop.reason
    failures, undecided, drawn = verdicts[True], verdicts[None], verdicts.total()
    return {
        "samples": drawn,
        "failures": failures,
        "undecided": undecided,
        "rate": failures / drawn if undecided < drawn else None,
        "interval": interval(failures, undecided, drawn),
        "confidence": CONFIDENCE,
        "seed": seed,
        "uniform": is_uniform(question.agenda),
        "stopped": stopped,
    }


def interval(failures: int, undecided: int, samples: int) -> list[float]:
    """The exact interval of Clopper and Pearson, wide enough for the undecided samples to go either way."""
    from scipy.special import betaincinv

    tail, most = (1 - CONFIDENCE) / 2, failures + undecided
    low = betaincinv(failures, samples - failures + 1, tail) if failures else 0
    high = betaincinv(most + 1, samples - most, 1 - tail) if most < samples else 1
    return [float(low), float(high)]


def _profiles(question: Question, voters: int, samples: int, seed: int) -> Iterator[Point]:
    """Arrays by profile, voter and issue. The rule and the axiom play no part, so all cells see the same profiles."""
    most = min(_MOST_DRAWN, max(1, _JUDGMENTS_DRAWN // (voters * len(question.agenda))))
    for number in count():
        # Some agendas are slow to draw from, so the draws start small.
        size = min(most, 8 << min(number, 12))
        ballots = random_ballots(question.agenda, size * voters, [seed, voters, number])
        yield ballots.reshape(size, voters, -1)[:samples]
        if (samples := samples - size) <= 0:
            return


def _verdicts(question: Question, draws: Iterator[Point]) -> Iterator[list[bool | None]]:
    """For some profiles at a time: whether the axiom fails at each, or None if that stays open."""
    agenda, [bloc, *others] = question.agenda, question.axiom.shape.names.values()
    # Where the profile is all that the axiom speaks of, there is nothing to search for.
    at_a_glance = not others and len(bloc) == 1 and bloc[0].isupper()
    remembered: dict[bytes, bool | None] = {}

    def judge(ballots: Point) -> bool | None:
        checkpoint(10)
        rows = [row.tobytes() for row in np.packbits(ballots, axis=1)]
        if (key := b"".join(rows if question.ordered else sorted(rows))) not in remembered:
            if len(remembered) * (len(key) + 100) > _MOST_REMEMBERED_BYTES:
                remembered.clear()
            remembered[key] = violates(Profile(agenda, ballots), question.rule, question.axiom, question.tie_break)
        return remembered[key]

    for drawn in draws:
        voters = drawn.shape[1]
        for some in np.array_split(drawn, -(-len(drawn) // question.batch(voters))):
            if at_a_glance and question.vectorised:
                ballots = with_complements(some.transpose(1, 2, 0))
                yield question.failing(Scene({bloc[0]: ballots}, {bloc[0][0]: np.ones((voters, 1), np.int64)})).tolist()
            else:
                yield from ([judge(ballots)] for ballots in some)
