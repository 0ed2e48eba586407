import math
import random
from itertools import combinations, pairwise, permutations, product

import pytest

from ja_solver import Agenda, Profile, inspect, synthesize
from ja_solver.axioms.agendas.counting import count_models
from tests.axioms.definitions import Definitions, agenda_with, known_agenda, literals
from tests.rules.brute_force import all_partitions, all_rankings


def random_domain(seed):
    chance = random.Random(seed)
    cube = list(map("".join, product("10", repeat=chance.choice([3, 4]))))
    return chance.sample(cube, chance.randint(2, 7))


def minimal_inconsistent(rational):
    def consistent(text):
        return any(literals(text) <= literals(ballot) for ballot in rational)

    def shrunk(text):
        return (text[:at] + "-" + text[at + 1 :] for at, own in enumerate(text) if own != "-")

    sets = map("".join, product("-01", repeat=len(rational[0])))
    return sorted(text for text in sets if not consistent(text) and all(map(consistent, shrunk(text))))


def closed_under(rational, function):
    combined = ("".join(map(function, zip(*three, strict=True))) for three in product(rational, repeat=3))
    return set(combined) <= set(rational)


@pytest.mark.parametrize("seed", range(25))
def test_properties_agree_with_their_definitions(seed):
    rational = random_domain(seed)
    found = inspect(agenda_with(rational), 4)
    assert (found.rational_ballots, found.to_dict()["mis"]) == (len(rational), minimal_inconsistent(rational))
    assert found.median == closed_under(rational, lambda three: sorted(three)[1])
    if not found.settled:
        assert found.even_negatable != closed_under(rational, lambda three: str(three.count("1") % 2))
    assert math.prod(len({tuple(b[at] for at in part) for b in rational}) for part in found.parts) == len(rational)
    for rule, safe in (("quota", found.safe_quotas), ("supermajority", found.safe_supermajorities)):
        assert safe == [k for k in range(1, 5) if Definitions(f"{rule}:{k}", rational).holds("consistency", 4)]


@pytest.mark.parametrize("name", ["conj", "bicond", "pref3", "one_of_3", "not_all_3", "chain"])
def test_what_the_theorems_say_agrees_with_the_search(name):
    said = [line for line in inspect(known_agenda(name)).theorems if line.startswith("For 3 or more")]
    assert len(said) == 4
    for line in said:
        axioms = line.split(" meet ")[1].split(" (")[0].replace(" and", ",") + ", non-dictatorship"
        found = synthesize(known_agenda(name), axioms, 3, method="sat", time_limit=60).verdict
        assert found == ("impossible" if "only dictatorships" in line else "possible")


@pytest.mark.parametrize(("kind", "members"), [(Agenda.ranking, all_rankings), (Agenda.partition, all_partitions)])
def test_what_is_known_of_rankings_and_partitions_is_what_a_search_finds(kind, members):
    known = inspect(plain := kind(list("abcde")), 7).to_dict()
    searched = inspect(Agenda.from_cnf(plain.rational.cnf().clauses, list(plain.issues)), 7).to_dict()
    assert known == searched
    assert known["rational_ballots"] == len(members(5))


def test_formulas_over_many_atoms_are_counted():
    atoms = [f"p{number}" for number in range(24)]
    assert inspect(Agenda([*atoms, *map(" & ".join, pairwise(atoms))], ["p0 | p1"])).rational_ballots == 3 * 2**22


@pytest.mark.parametrize("seed", range(20))
def test_models_are_counted_on_the_shown_variables(seed):
    chance = random.Random(seed)
    clauses = [[v * chance.choice([1, -1]) for v in chance.sample(range(1, 9), 3)] for _ in range(seed + 3)]
    models = (p for p in product((1, -1), repeat=8) if all(any(x * p[abs(x) - 1] > 0 for x in c) for c in clauses))
    assert count_models(clauses, range(1, 6)) == len({model[:5] for model in models})


def test_alignment_is_found_whenever_a_line_exists():
    agenda = Agenda(["a", "b", "c"])
    for ballots in combinations(map("".join, product("10", repeat=3)), 4):

        def is_line(order):
            return all(sum(a != b for a, b in pairwise(column)) <= 1 for column in zip(*order, strict=True))

        found = inspect(Profile(agenda, dict(zip(ballots, ballots, strict=True))))
        assert found.aligned == any(map(is_line, permutations(ballots)))
        assert not found.aligned or is_line(found.alignment)


def test_what_was_not_reached_is_null():
    found = inspect(known_agenda("conj_disj"), time_limit=0)
    assert (found.median, found.stopped, found.exit_status) == (None, "time", 3)
