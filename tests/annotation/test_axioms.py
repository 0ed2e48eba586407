import json

import pytest

import annotation
from ja_solver import InputError


@pytest.mark.parametrize(
    ("agents", "items", "categories", "grounded", "literal", "up_to", "rules"),
    [
        (3, 1, 3, False, True, None, 2),
        (3, 2, 3, False, True, None, 1),
        (3, 1, 3, True, True, None, 1),
        (3, 2, 3, False, False, None, 4),
        (2, 1, 3, False, True, None, 6),
        (2, 2, 3, False, True, None, 9),
        (2, 1, 3, True, True, None, 1),
        (4, 1, 3, False, True, None, 6),
        (4, 1, 3, True, True, None, 1),
        (5, 1, 3, False, True, None, 22),
        (5, 1, 3, True, True, None, 3),
        (6, 1, 3, True, True, None, 1),
        (5, 1, 3, False, True, 4, 6),
        (3, 1, 2, False, True, None, 2),
        (4, 1, 2, False, True, None, 2),
        (3, 2, 2, False, True, None, 1),
        (3, 1, 4, False, True, None, 6),
        (3, 1, 4, True, True, None, 1),
        (5, 1, 4, True, True, None, 3),
        (5, 1, 4, True, True, 4, 1),
    ],
)
def test_known_numbers_of_rules(agents, items, categories, grounded, literal, up_to, rules):
    result = annotation.characterise(agents, items, categories, grounded=grounded, literal=literal, up_to=up_to)
    assert (result.rules, result.plurality_is_one, result.rival is None) == (rules, True, rules == 1)


def test_further_rules_are_put_down_to_the_bound():
    result = annotation.characterise(5, 1, 3, grounded=True)
    assert sorted(map([row[2] for row in result.rival["annotation"]].count, "abc")) == [1, 2, 2]
    assert "do not refute" in result.notes[0]


def test_plurality_meets_all_six():
    assert annotation.check_axioms("plurality").verdicts == dict.fromkeys(annotation.AXIOMS, "holds")


@pytest.mark.parametrize(
    ("rule", "tie_break", "axiom", "labels"),
    [
        ("plurality", "first", "category-symmetry", 2),
        ("inv", None, "item-independence", 3),
        ("agreement", None, "item-independence", 3),
        ("greedy:0", None, "item-independence", 5),
    ],
)
def test_counterexamples_are_smallest_and_come_out_of_aggregate(rule, tie_break, axiom, labels):
    result = annotation.check_axioms(rule, axiom, tie_break=tie_break)
    [check] = result.checks
    assert (check.verdict, result.exit_status, max(map(len, check.annotations))) == ("violated", 1, labels)
    for rows, outcome in zip(check.annotations, check.outcomes, strict=True):
        assert annotation.aggregate(rows, rule, tie_break=tie_break).labels.items() <= outcome.items()


def test_the_command_checks_a_rule_or_counts_rules(ja):
    pool = "annotation-axioms", "--agents", 2, "--json"
    assert ja(*pool, "--rule", "inv").exit_code == 1
    assert json.loads(ja(*pool).stdout)["rules"] == 9
    assert "go without" in ja(*pool, "--rule", "inv", "--grounded").stderr


def test_a_stopped_search_is_unknown():
    result = annotation.check_axioms("plurality", time_limit=0)
    assert (set(result.verdicts.values()), result.exit_status) == ({"unknown"}, 3)


def test_a_large_pool_is_refused():
    with pytest.raises(InputError, match="limit"):
        annotation.characterise(5, 3, 3)
