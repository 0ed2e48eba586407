import pytest

from ja_solver import inspect, synthesize, verify
from ja_solver.axioms.agendas.domain import domains
from ja_solver.model import as_text
from ja_solver.solve import to_signs
from tests.axioms.definitions import KNOWN, Definitions, known_agenda


def cases(section, *keys):
    return pytest.mark.parametrize("case", KNOWN[section], ids=lambda case: "-".join(str(case[key]) for key in keys))


@cases("verify", "agenda", "rule", "axiom")
def test_verify(case):
    agenda, rule, axiom, tie_break = known_agenda(case["agenda"]), case["rule"], case["axiom"], case.get("tie_break")
    definitions = Definitions(rule, list(map(as_text, to_signs(domains(agenda)[0].listed))), tie_break=tie_break)
    for voters in case["violated_at_n"] + case["holds_at_n"]:
        result = verify(agenda, rule, axiom, voters, tie_break)
        assert result.verdict == ("holds" if voters in case["holds_at_n"] else "violated")
        definitions.confirm(result)
    if case["smallest_n"]:
        result = verify(agenda, rule, axiom, tie_break=tie_break)
        assert (result.verdict, result.voters, result.fewest) == ("violated", case["smallest_n"], True)


@cases("synthesize", "agenda", "n")
def test_synthesize(case):
    result = synthesize(known_agenda(case["agenda"]), case["axioms"], case["n"], count=True)
    assert (result.verdict, result.count) == ("possible" if case["rules"] else "impossible", case["rules"])
    assert ("rule" if case["rules"] else "proof") in result.to_dict()


@cases("properties", "agenda")
def test_properties(case):
    found = inspect(known_agenda(case["agenda"])).to_dict()
    assert {key: found[key] for key in case["properties"]} == case["properties"]
    assert found["mis"] == sorted(case["mis"])


@cases("quotas", "agenda", "n")
def test_quotas(case):
    found = inspect(known_agenda(case["agenda"]), case["n"])
    if "quotas" in case:
        assert found.safe_quotas == case["quotas"]
    else:
        assert found.safe_supermajorities == list(range(case["quota"], case["n"] + 1))
