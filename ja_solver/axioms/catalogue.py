"""The axioms, each written once as what breaks it. The first axes of a violation name the literals at fault."""

from collections.abc import Callable

import numpy as np

from ja_solver.axioms.elections import Election
from ja_solver.axioms.registry import AXIOMS, axiom
from ja_solver.axioms.shapes import Array

_ALIGNED, _CHANGE = ("A", "A'"), ("A x B", "A x' B")
_TWO, _BEFORE_AND_AFTER, _LIE = ("First profile", "Second profile"), ("Before", "After"), ("Truthful", "Manipulated")


@axiom("completeness", says="An outcome holds neither {judgment} nor its complement.", witnesses=1, span="issue")
def _incomplete(e: Election) -> Array:
    """Every winner decides every issue."""
    return e.some(~e.outcomes & ~e.opposite(e.outcomes))


@axiom("complement-freeness", says="An outcome holds both {judgment} and its complement.", witnesses=1, span="issue")
def _both_ways(e: Election) -> Array:
    """No winner decides an issue both ways."""
    return e.some(e.outcomes & e.opposite(e.outcomes))


@axiom("consistency", says="Every ballot is rational, but in the outcome {conflict}.", witnesses=1, span="conflict")
def _inconsistent(e: Election) -> Array:
    """The judgments of every winner can hold together."""
    return e.some(e.conflicts(e.outcomes))


@axiom("resoluteness", says="The winners tie, and disagree about {judgment}.", witnesses=2, span="issue")
def _tied(e: Election) -> Array:
    """There is a single winner."""
    return e.in_some & ~e.in_all


def _other_winners(e: Election, f: Election) -> Array:
    return e.some(~f.elects(e.outcomes)) | f.some(~e.elects(f.outcomes))


axiom(
    "anonymity",
    "A x y B",
    "A y x B",
    reading="The order of the ballots does not change the winners.",
    says="Two voters exchange their ballots, and the winners change.",
    titles=_BEFORE_AND_AFTER,
    witnesses=1,
    ordered=True,
)(_other_winners)


def _treated_differently(e: Election, f: Election) -> Array:
    """By a literal of `e` and one of `f`: the same voters hold them, yet their status differs."""
    return e.same_supporters(f) & ((e.in_all[:, None] != f.in_all) | (e.in_some[:, None] != f.in_some))


def _same_sign(e: Election) -> Array:
    positive = np.arange(2 * e.issues)[:, None] < e.issues
    return positive[:, None] == positive


_STATUS = "have the same status: in all winners, in some or in none."
_UNEQUAL = "The same voters hold {judgment} and {other}, yet the first is {status} and the second is {other_status}."


@axiom("neutrality", reading=f"Judgments with the same supporters {_STATUS}", says=_UNEQUAL, witnesses=1, span="pair")
def _biased(e: Election) -> Array:
    return _treated_differently(e, e)


@axiom("issue-neutrality", says=_UNEQUAL, witnesses=1, span="pair")
def _biased_between_issues(e: Election) -> Array:
    """Two issues, or two complements, with the same supporters have the same status."""
    return _treated_differently(e, e) & _same_sign(e)


@axiom("domain-neutrality", says=_UNEQUAL, witnesses=1, span="pair")
def _biased_between_sides(e: Election) -> Array:
    """An issue and the complement of another, with the same supporters, have the same status."""
    return _treated_differently(e, e) & ~_same_sign(e)


@axiom(
    "independence",
    *_ALIGNED,
    reading="A judgment with the same supporters in two profiles has the same status in both: in all winners, in some "
    "or in none.",
    says="The same voters hold {judgment} in both profiles. Yet in the first it is {status}, and in the second it is "
    "{status_after}.",
    titles=_TWO,
    witnesses=1,
)
def _dependent(e: Election, f: Election) -> Array:
    return e.everyone(e.ballots == f.ballots) & ((e.in_all != f.in_all) | (e.in_some != f.in_some))


axiom(
    "systematicity",
    *_ALIGNED,
    reading=f"In any two profiles, judgments with the same supporters {_STATUS}",
    says="The same voters hold {judgment} in the first profile and {other} in the second, yet the one is {status} "
    "and the other is {other_status}.",
    titles=_TWO,
    witnesses=1,
    span="pair",
)(_treated_differently)

_IGNORED = "Every voter holds {judgment}, yet it is {status}."


@axiom("unanimity", says=_IGNORED, witnesses=1, span="issue")
def _overruled_somewhere(e: Election) -> Array:
    """A judgment in every ballot is in every winner."""
    return e.unanimous & ~e.in_all


@axiom("weak-unanimity", says=_IGNORED, witnesses=1, span="issue")
def _overruled_everywhere(e: Election) -> Array:
    """A judgment in every ballot is in some winner."""
    return e.unanimous & ~e.in_some


@axiom("ballot-unanimity", says="All cast the same ballot, and it is not the only winner.", witnesses=1, span="issue")
def _agreement_ignored(e: Election) -> Array:
    """When all cast the same ballot, it is the only winner."""
    return (e.unanimous | e.opposite(e.unanimous)).all(0) & e.some(e.outcomes != e.unanimous)


_BACKFIRES = "{voter} comes to hold {judgment}, which was {status} and is now {status_after}."


@axiom("monotonicity", *_CHANGE, says=_BACKFIRES, titles=_BEFORE_AND_AFTER, witnesses=1, span="issue")
def _support_backfires(e: Election, f: Election) -> Array:
    """A judgment in every winner stays so when one more voter adopts it, whatever else that voter changes."""
    return ~e.ballot("x") & f.ballot("x'") & e.in_all & ~f.in_all


@axiom("single-flip-monotonicity", *_CHANGE, says=_BACKFIRES, titles=_BEFORE_AND_AFTER, witnesses=1)
def _one_flip_backfires(e: Election, f: Election) -> Array:
    """A judgment in every winner stays so when one more voter adopts it and changes nothing else."""
    return ((~e.ballot("x") & f.ballot("x'")).sum(0) == 1) & _support_backfires.violation(e, f)


@axiom(
    "non-dictatorship",
    "A x B",
    says="The ballot of {voter} is the only winner, here and in every other profile.",
    witnesses=1,
    span="issue",
    throughout=True,
)
def _dictates(e: Election) -> Array:
    """There is no voter whose ballot is always the only winner."""
    return e.every((e.outcomes == e.ballot("x")).all(1))


@axiom(
    "majority-preservation", says="The majority is consistent and holds {judgment}, yet it is {status}.", witnesses=1
)
def _majority_overruled(e: Election) -> Array:
    """A consistent majority is part of every winner."""
    return ~e.conflicts(e.majority).any(0) & e.majority & ~e.in_all


@axiom(
    "reinforcement",
    "A",
    "B",
    "A B",
    says="The winners that the two electorates share are {shared}, yet together they elect {together}.",
    titles=("First electorate", "Second electorate"),
    witnesses=2,
)
def _not_reinforced(e: Election, f: Election, both: Election) -> Array:
    """If two electorates share a winner, the winners of both together are exactly the shared ones."""
    shared = f.elects(e.outcomes)
    lost, gained = shared & ~both.elects(e.outcomes), ~(e.elects(both.outcomes) & f.elects(both.outcomes))
    return e.some(shared) & (e.some(lost) | both.some(gained))


axiom(
    "homogeneity",
    "A",
    "A A",
    reading="Doubling every voter does not change the winners.",
    says="Every ballot is cast twice, and the winners change.",
    titles=("Once", "Doubled"),
    witnesses=1,
)(_other_winners)


def _gains(honest: Election, other: Election, comparison: str) -> Array:
    """By a distance that separates them: whether `x` prefers the other winners to the honest ones."""
    steps = np.arange(honest.issues + 1)[:, None]
    old, new = (election.distances(honest.ballot("x"))[:, None] for election in (honest, other))
    if comparison == "kelly":
        no_worse = other.every(new <= steps) & honest.every(old >= steps)
        return no_worse & (other.some(new < steps) | honest.some(old > steps))
    closer = other.some if comparison == "optimist" else other.every
    farther = honest.some if comparison == "pessimist" else honest.every
    return closer(new < steps) & farther(old >= steps)


def _gaining(comparison: str) -> Callable[[Election, Election], Array]:
    return lambda honest, other: _gains(honest, other, comparison)


_COMPARISONS = {
    "": "every new winner is strictly closer than every old one",
    "optimist": "the closest new winner is closer than the closest old one",
    "pessimist": "the farthest new winner is closer than the farthest old one",
    "kelly": "no new winner is farther than any old one, and one is closer",
}
_NEARER = "the distance from their true ballot to the winners goes from {distance} to {distance_after}."
for _comparison, _words in _COMPARISONS.items():
    for _name, _profiles, _titles, _act, _says in (
        ("participation", ("A x", "A"), ("All vote", "One stays away"), "staying away", "{voter} stays away"),
        ("strategyproofness", _CHANGE, _LIE, "a false ballot", "{voter} casts a false ballot"),
    ):
        axiom(
            f"{_name}:{_comparison}".rstrip(":"),
            *_profiles,
            reading=f"No voter gains by {_act}, in Hamming distance to their true ballot. A gain is that {_words}.",
            says=f"{_says}, and {_NEARER}",
            titles=_titles,
            witnesses=1,
        )(_gaining(_comparison))


@axiom(
    "closeness-strategyproofness",
    *_CHANGE,
    says="{voter} holds {judgment}, which is {status}; after a false ballot it is {status_after}.",
    titles=_LIE,
    witnesses=1,
    span="issue",
)
def _wins_a_judgment(e: Election, f: Election) -> Array:
    """No false ballot takes a judgment of the voter from no winner into every winner."""
    return e.ballot("x") & ~e.in_some & f.in_all


# Theorems are about these very axioms, and not about one of a user's that took the name.
STANDARD = dict(AXIOMS)


def standard_name(chosen: object) -> str | None:
    """The name of an axiom of this catalogue, and None for any other."""
    return next((name for name, own in STANDARD.items() if own is chosen), None)
