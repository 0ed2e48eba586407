"""Users' own rules and axioms."""

from itertools import count

import numpy as np
import pytest

from ja_solver import AXIOMS, RULES, InputError, axiom, custom_rule, scoring_rule, synthesize, verify
from ja_solver.model import as_text
from tests.axioms.definitions import Definitions, known_agenda

CONJUNCTION = ["111", "100", "010", "000"]
AGENDA = known_agenda("conj")


@pytest.fixture(autouse=True)
def _restored_registries():
    before = dict(AXIOMS), dict(RULES)
    yield
    for registry, entries in zip((AXIOMS, RULES), before, strict=True):
        registry.clear()
        registry.update(entries)


def as_rule(function):
    return lambda profile: function([as_text(signs) for signs in profile.ballots.signs()])


@pytest.mark.parametrize(
    "function",
    [lambda ballots: [ballots[-1]], lambda ballots: [ballots[0], ballots[-1]], lambda ballots: [max(ballots[:2])]],
)
def test_a_function_is_checked_on_every_order_of_the_voters(function):
    definitions = Definitions(function, CONJUNCTION)
    for name in ("anonymity", "non-dictatorship", "monotonicity", "participation", "reinforcement", "homogeneity"):
        result = verify(AGENDA, as_rule(function), name, 3)
        assert result.verdict == ("holds" if definitions.holds(name, 3) else "violated"), name
        assert "checked by enumeration" in result.notes[-1]
        definitions.confirm(result)


def test_a_declaration_of_anonymity_is_not_trusted_when_anonymity_is_the_question():
    rule = custom_rule("first", anonymous=True)(as_rule(lambda ballots: ballots[0]))
    assert verify(AGENDA, rule, "anonymity", 2).verdict == "violated"


def test_a_function_never_holds_always():
    result = verify(AGENDA, as_rule(lambda ballots: ballots[0]), "unanimity", time_limit=0.3)
    assert result.verdict == "unknown"


def test_a_rule_that_takes_a_known_name_gets_none_of_its_theorems():
    custom_rule("kemeny", anonymous=True)(as_rule(lambda ballots: "000"))
    assert verify(AGENDA, "kemeny", "majority-preservation").verdict == "violated"


def test_a_counterexample_that_the_real_rule_does_not_repeat_is_refused():
    calls = count()
    rule = scoring_rule("moody")(lambda tally: (tally.reject, tally.accept)[:: 1 if next(calls) == 0 else -1])
    with pytest.raises(InputError, match="same outcomes on every run"):
        verify(AGENDA, rule, "ballot-unanimity", 1, method="counts")


def test_scores_with_plain_operators_are_proven_for_every_number():
    rule = scoring_rule("cautious")(lambda tally: (tally.accept, 2 * tally.reject))
    assert verify(AGENDA, rule, "reinforcement").verdict == "holds-always"
    assert verify(AGENDA, rule, "majority-preservation").voters == 3


@pytest.mark.parametrize("scores", [lambda side: np.minimum(side, 1), lambda side: side.clip(max=1)])
def test_scores_that_do_not_run_on_symbols_are_enumerated(scores):
    rule = scoring_rule("anyone")(lambda tally: (scores(tally.accept), scores(tally.reject)))
    result = verify(AGENDA, rule, "ballot-unanimity", time_limit=0.3)
    assert (result.verdict, result.methods) == ("unknown", ("enumeration",))


def test_one_axiom_serves_every_method_and_synthesis():
    @axiom("no-veto", says="All voters but one hold {judgment}, yet it is {status}.", witnesses=1)
    def vetoed(e):
        """A judgment of all but one of three or more voters is in every winner."""
        return (e.size >= 3) & (e.support >= e.size - 1) & ~e.in_all

    for method in ("auto", "sat", "counts", "enumeration"):
        assert verify(AGENDA, "kemeny", "no-veto", 3, method=method).verdict == "violated"
        assert verify(AGENDA, "kemeny", "no-veto", 4, method=method).verdict == "holds"
    assert "All voters but one hold" in str(verify(AGENDA, "kemeny", "no-veto"))
    assert verify(AGENDA, "majority", "no-veto").verdict == "holds-always"
    assert synthesize(AGENDA, "no-veto,consistency", 3).verdict == "impossible"
    assert synthesize(AGENDA, "no-veto,consistency", 4).verdict == "possible"


def test_an_axiom_that_takes_a_known_name_gets_none_of_its_theorems():
    axiom("independence")(lambda e: e.in_all)
    assert verify(AGENDA, "majority", "independence").verdict == "violated"


def test_a_faulty_axiom_is_told_what_to_mend():
    with pytest.raises(InputError, match="array of truth values"):
        verify(AGENDA, "majority", axiom("scalar")(lambda e: True))
    with pytest.raises(InputError, match=r"cannot use the field \{nothing\}"):
        verify(AGENDA, "majority", axiom("wordy", says="{nothing}")(lambda e: e.in_all))
    with pytest.raises(InputError, match="is no profile"):
        axiom("shapeless", "A + x")
    numeric = axiom("numeric")(lambda e: np.logical_and(e.unanimous, ~e.in_all))
    assert verify(AGENDA, "kemeny", numeric, 3).verdict == "holds"
    with pytest.raises(InputError, match="does not run on symbols"):
        synthesize(AGENDA, [numeric], 2, method="sat")
