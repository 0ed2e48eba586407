import random
import re
from itertools import product

import pytest

from ja_solver import AXIOMS, Agenda, InputError, Profile, aggregate, synthesize
from ja_solver.axioms import RuleSearch
from ja_solver.axioms.synthesis.refutation import refute
from tests.axioms.definitions import Definitions, agenda_with, known_agenda, rules_meeting

RATIONAL = ["completeness", "consistency"]
LIST_PETTIT = ["anonymity", "neutrality", "independence", *RATIONAL]
ARROW = ["independence", "unanimity", "non-dictatorship", *RATIONAL]
STANDARD = [name for name in AXIOMS if ":" not in name]


def alternatives(number):
    return Agenda.ranking([f"a{at}" for at in range(number)])


@pytest.mark.parametrize("seed", range(50))
def test_verdicts_counts_and_rules_agree_with_the_definitions(seed):
    chance = random.Random(seed)
    cube = list(map("".join, product("10", repeat=chance.choice([2, 3, 3, 4]))))
    rational, feasible = chance.sample(cube, chance.randint(3, 4)), chance.choice([None] * 4 + [cube[:3]])
    axioms = chance.sample(STANDARD, 3) + chance.sample(["independence", "anonymity", "neutrality"], seed % 3)
    axioms = list(dict.fromkeys(axioms + RATIONAL))
    agenda, expected = agenda_with(rational, feasible), rules_meeting(axioms, rational, 2, feasible, most=40)
    for method in ("auto", "sat"):
        result = synthesize(agenda, axioms, 2, count=expected < 40, method=method)
        assert result.verdict == ("possible" if expected else "impossible")
        assert expected == 40 or result.count == expected
        if rule := result.rule:
            run = Definitions(lambda p, rule=rule: aggregate(Profile(agenda, p), rule).outcomes, rational, feasible)
            assert all(run.holds(name, 1 if name == "homogeneity" else 2) for name in axioms)
        elif set(RATIONAL) <= set(result.needed):
            assert not rules_meeting(list(result.needed), rational, 2, feasible)


def test_instances_of_many_clauses_become_gates():
    rational = ["11111", "11000", "00110", "00001"]
    axioms = ["strategyproofness", "anonymity", "ballot-unanimity", *RATIONAL]
    expected = rules_meeting(axioms, rational, 2, most=1000)
    assert 0 < expected < 1000
    assert synthesize(agenda_with(rational), axioms, 2, count=True, method="sat").count == expected


@pytest.mark.parametrize(
    ("agenda", "voters"), [(known_agenda("conj"), 3), (alternatives(12), 3), (alternatives(3), 101)]
)
def test_list_and_pettit_takes_a_few_lines(agenda, voters):
    result = synthesize(agenda, [*LIST_PETTIT, "complement-freeness"], voters)
    assert (result.verdict, list(result.needed)) == ("impossible", LIST_PETTIT)
    assert len(result.proof.lines) <= 7
    assert 0 < len(result.proof.profiles) <= 3
    assert "contradicts" in result.proof.lines[-1][1]


@pytest.mark.parametrize(
    ("agenda", "axioms", "voters"),
    [
        ("conj", LIST_PETTIT, 5),
        ("pref3", ARROW, 2),
        ("pref3", ["closeness-strategyproofness", "anonymity", "unanimity", *RATIONAL], 2),
    ],
)
def test_a_proof_cites_only_earlier_lines_that_are_in_force(agenda, axioms, voters):
    proof = synthesize(known_agenda(agenda), axioms, voters).proof
    in_force = {}
    for number, (depth, text) in enumerate(proof.lines, 1):
        in_force = {line: own for line, own in in_force.items() if own < depth + (not text.startswith("Suppose"))}
        for cited in re.findall(r"(?:By|contradicts|given) lines? ([\d, andto]+)", text):
            assert set(map(int, re.findall(r"\d+", cited))) <= set(in_force), text
        in_force[number] = depth
    assert proof.lines[-1][0] == 0
    named = set(re.findall(r"(?:profile |@)([A-Z]\d*)\b", " ".join(text for _, text in proof.lines[1:])))
    assert named == {profile.name for profile in proof.profiles}


@pytest.mark.parametrize("seed", range(10))
def test_each_step_of_a_refutation_follows_from_its_instance(seed):
    chance = random.Random(seed)
    with RuleSearch(range(8), [0]) as search:
        search.require("same", [1, -2])
        search.require("same", [-1, 2])
        while search.solve() is not None:
            search.require("random", [v * chance.choice([1, -1]) for v in chance.sample(range(1, 9), 3)])
        refutation = refute(search)
    core = [{refutation.leader.get(abs(x), abs(x)) * x // abs(x) for x in own.clause} for own in refutation.core]

    def check(steps, known):
        for step in steps:
            if step.instance is None:
                check(step.refutation, known | {-step.literal})
            else:
                assert all(-literal in known for literal in core[step.instance] - {step.literal})
            known = known | {step.literal}
        assert steps[-1].literal == 0

    check(refutation.steps, set())
    points = [{v * sign for v, sign in enumerate(signs, 1)} for signs in product((1, -1), repeat=8)]
    broken = [[at for at, clause in enumerate(core) if not clause & point] for point in points]
    assert {own[0] for own in broken if len(own) == 1} == set(range(len(core)))


@pytest.mark.parametrize(("number", "voters"), [(6, 3), (3, 6)])
def test_arrow_by_theorem_and_by_search(number, voters):
    by_theorem, by_search = (synthesize(alternatives(number), ARROW, voters, method=m) for m in ("auto", "sat"))
    assert (by_theorem.verdict, by_search.verdict) == ("impossible", "impossible")
    assert "(Arrow)" in by_theorem.proof.lines[0][1]
    assert "SAT shows" in by_search.proof.lines[-1][1]
    assert None not in by_theorem.needed.values()


@pytest.mark.parametrize(
    ("agenda", "axioms", "kinds"),
    [
        ("pref3", ["independence", "unanimity"], {"dictatorship": 3}),
        ("conj", ["independence", "unanimity"], {"dictatorship": 3, "oligarchy": 4}),
        ("bicond", ["independence", "unanimity"], {"dictatorship": 3, "parity": 1}),
        ("single", ["independence", "anonymity", "monotonicity"], {"constant": 2, "quota-rule": 3}),
    ],
)
def test_known_kinds_of_rule_are_named(agenda, axioms, kinds):
    assert synthesize(known_agenda(agenda), axioms + RATIONAL, 3, count=True).kinds == kinds


def test_a_table_runs_only_on_what_it_was_made_for():
    agenda = known_agenda("bicond")
    result = synthesize(
        Profile(agenda, ["111", "100", "010"]), ["systematicity", "anonymity", "unanimity", *RATIONAL], 3
    )
    assert (result.rule.name, result.applied.outcomes) == ("table", ["001"])
    with pytest.raises(InputError, match="made for 3 voters"):
        aggregate(Profile(agenda, ["111"]), result.rule)
    with pytest.raises(InputError, match="another agenda"):
        aggregate(Profile(known_agenda("conj"), ["111"] * 3), result.rule)


def test_an_axiom_that_alone_brings_in_smaller_electorates_is_needed():
    result = synthesize(known_agenda("single"), ["homogeneity", "systematicity", "anonymity", *RATIONAL], 3)
    assert result.needed["homogeneity"] == "majority"


def test_what_is_out_of_reach_stays_unknown():
    result = synthesize(known_agenda("pref3"), ARROW, 12, time_limit=0.05, method="sat")
    assert (result.verdict, result.stopped, result.exit_status) == ("unknown", "time", 3)
    result = synthesize(alternatives(4), ["unanimity"], 9, count=True)
    assert (result.verdict, result.count, result.exit_status) == ("possible", None, 3)


@pytest.mark.parametrize(
    ("axioms", "voters", "message"),
    [("", 2, "at least one"), ("unanimty", 2, "Did you mean"), ("unanimity", "2-3", "one number")],
)
def test_bad_input_is_named(axioms, voters, message):
    with pytest.raises(InputError, match=message):
        synthesize(known_agenda("conj"), axioms, voters)
