"""Rules whose cost lies in helper variables: voters removed, judgments flipped, or the worst distance."""

import numpy as np

from ja_solver.errors import InputError, within_limit
from ja_solver.exact import Integers
from ja_solver.model import Ballots, Profile
from ja_solver.rules.registry import PlainRule
from ja_solver.rules.winners import Solved, Winners
from ja_solver.solve import Rows, Signs, checkpoint
from ja_solver.solve.rows import Indices, Longs, offsets

MAX_MODEL_ENTRIES = 20_000_000


def _whole_voters(profile: Profile, rule: str) -> tuple[Ballots, Integers]:
    ballots, counts = profile.ballots.distinct(profile.counts)
    if profile.unit != 1:
        raise InputError(f"{rule} counts voters, so the weights must be whole numbers. Scale them up.")
    within_limit(int(counts.sum()), 10**12, f"voters for {rule}")
    within_limit(len(ballots) * len(profile.agenda), MAX_MODEL_ENTRIES, f"distinct judgments for {rule}")
    return ballots, counts.astype(np.int64)


def _pieces(most: int) -> list[int]:
    """Few numbers whose subsets sum to each of 0 to `most`, and to nothing more."""
    doubling = [1 << place for place in range((most + 1).bit_length() - 1)]
    return [piece for piece in (*doubling, most - sum(doubling)) if piece]


def _dense_rows(literals: Indices, weights: Longs, degrees: Longs) -> Rows:
    """Rows from matrices, without the entries of no weight and the rows that always hold."""
    weights = np.minimum(weights, degrees[:, None])
    used = weights > 0
    rows = Rows(offsets(used.sum(1)), literals[used].astype(np.int32), weights[used], degrees)
    return rows.take(degrees > 0)


def _follow_majority(margins: Longs, sides: Signs, changes: Indices, sizes: Longs) -> Rows:
    """Rows that keep each issue i off the losing side, once the changes that are true have been made.

    Change `changes[i, k]` takes `sizes[k]` off the lead of side `sides[i, k]`.
    """
    issues, parts = np.arange(1, len(margins) + 1)[:, None], []
    weights = np.abs(sides) * sizes
    for side in (1, -1):
        degrees = (weights * (sides == side)).sum(1) - side * margins
        literals = np.hstack([-side * sides * changes, -side * issues])
        parts.append(_dense_rows(literals, np.hstack([weights, degrees[:, None]]), degrees))
    # Implied, but far tighter for the bound: the losing side needs enough changes against the lead.
    leaders, step = np.sign(margins)[:, None], np.gcd.reduce(sizes)
    needed = -(-np.abs(margins) // step)
    literals = np.hstack([np.broadcast_to(changes, sides.shape), leaders * issues])
    parts.append(_dense_rows(literals, np.hstack([sizes // step * (sides == leaders), needed[:, None]]), needed))
    return Rows.join(parts)


def _young(profile: Profile) -> Winners:
    agenda, (ballots, counts) = profile.agenda, _whole_voters(profile, "young")
    pieces = [_pieces(count) for count in counts.tolist()]
    sizes, first = np.concatenate(pieces), agenda.feasible.variables
    sides = np.repeat(ballots.signs(), [len(own) for own in pieces], axis=0).T
    rows = _follow_majority((sides * sizes).sum(1, np.int64), sides, first + 1 + np.arange(len(sizes)), sizes)
    costs = np.concatenate([np.zeros(first, np.int64), sizes])
    return Solved.minimising(agenda, costs, constraints=agenda.feasible.with_rows(rows, len(costs)))


def _dodgson(profile: Profile) -> Winners:
    agenda, (ballots, counts) = profile.agenda, _whole_voters(profile, "dodgson")
    rational, first, voters = agenda.rational, agenda.feasible.variables, int(counts.sum())
    entries = len(rational.rows.literals) + 3 * (rational.family.clauses if rational.family else 0)
    within_limit(voters * (entries + 2 * rational.variables), MAX_MODEL_ENTRIES, "terms in the model of dodgson")
    rules, cast = rational.written_out().rows, np.repeat(ballots.signs(), counts, axis=0)
    # Each voter has a copy of the variables, in which an issue's is true where the judgment is flipped.
    copies = first + 1 + np.arange(voters * rational.variables).reshape(voters, -1)
    flips, parts = copies[:, : len(agenda)], []
    for copy, signs in zip(copies.copy(), cast, strict=True):
        checkpoint(entries // 100)
        copy[: len(agenda)] *= np.where(signs > 0, -1, 1)
        parts.append(rules.renamed(copy))
    parts.append(_follow_majority(cast.sum(0, np.int64), cast.T, flips.T, np.full(voters, 2)))
    costs = np.zeros(first + copies.size, np.int64)
    costs[flips[cast != 0] - 1] = 1
    return Solved.minimising(agenda, costs, constraints=agenda.feasible.with_rows(Rows.join(parts), len(costs)))


def _max_hamming(profile: Profile) -> Winners:
    agenda, (ballots, _) = profile.agenda, profile.ballots.distinct(profile.counts)
    within_limit(len(ballots) * len(agenda), MAX_MODEL_ENTRIES, "distinct judgments for max-hamming")
    signs, sizes, first = ballots.signs(), np.array(_pieces(len(agenda)), np.int64), agenda.feasible.variables
    allowance = np.tile(first + 1 + np.arange(len(sizes)), (len(signs), 1))
    literals = np.hstack([signs * np.arange(1, len(agenda) + 1), allowance])
    weights = np.hstack([np.abs(signs), np.tile(sizes, (len(signs), 1))])
    rows = _dense_rows(literals, weights, np.count_nonzero(signs, axis=1).astype(np.int64))
    costs = np.concatenate([np.zeros(first, np.int64), sizes])
    return Solved.minimising(agenda, costs, constraints=agenda.feasible.with_rows(rows, len(costs)))


RULES = (
    PlainRule("young", "Remove the fewest voters so that the majority fits.", _young, measure="voters removed"),
    PlainRule(
        "dodgson",
        "Flip the fewest single judgments so that the majority fits, every ballot staying rational.",
        _dodgson,
        measure="judgments flipped",
    ),
    PlainRule(
        "max-hamming",
        "The least greatest distance to a voter.",
        _max_hamming,
        measure="the greatest distance to a voter",
    ),
)
