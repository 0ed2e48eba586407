"""Every way to verify, against the axioms' definitions."""

import random
from itertools import pairwise, product

import pytest

from ja_solver import AXIOMS, Agenda, InputError, Profile, verify
from ja_solver.axioms import Question, get_axiom, violates
from ja_solver.axioms.agendas.domain import domains
from ja_solver.axioms.verifying import inquiry
from ja_solver.axioms.verifying.theorems import reason_for, reason_for_all, reason_for_odd
from ja_solver.rules import BUILT_IN, get_rule
from tests.axioms.definitions import Definitions, agenda_with, known_agenda
from tests.rules.brute_force import all_rankings

PARAMETERS = {"quota": ["2", "2/3"], "supermajority": ["1", "2/3"]}
NAMES = [f"{rule}:{k}".rstrip(":") for rule in BUILT_IN for k in PARAMETERS.get(rule, [""])]
STANDARD = list(AXIOMS)
CONJUNCTION, CHAIN = ["111", "100", "010", "000"], ["111", "110", "100", "000"]
# These forms are large circuits, which are slow to refute.
HEAVY = ("leximax", "reversal-scoring")


def random_setting(rule, chance, issues=(3, 4)):
    """An agenda whose outcomes are sometimes not its ballots, and the rule on it."""
    cube = list(map("".join, product("10", repeat=chance.choice(issues))))
    rational = chance.sample(cube, chance.randint(3, 4 if rule.startswith((*HEAVY, "dodgson")) else 5))
    feasible = chance.sample(cube, chance.randint(2, 4)) if chance.random() < 0.3 else None
    premises, tie_break = sorted(chance.sample(range(3), chance.randint(1, 2))), chance.choice([None, None, "lex"])
    agenda = agenda_with(rational, feasible, premises=["abc"[issue] for issue in premises])
    return agenda, tie_break, Definitions(rule, rational, feasible, tie_break, premises)


@pytest.mark.parametrize("rule", NAMES)
def test_every_method_agrees_with_the_definitions(rule):
    chance = random.Random(rule)
    for axiom in chance.sample(STANDARD, 10):
        agenda, tie_break, definitions = random_setting(rule, chance, (3,) if rule in HEAVY else (3, 4))
        voters = 2 if rule in (*HEAVY, "dodgson", "young") or axiom in ("independence", "systematicity") else 3
        expected = "holds" if definitions.holds(axiom, voters) else "violated"
        methods = ["auto", "enumeration"]
        if rule not in ("young", "dodgson") and axiom != "non-dictatorship":
            methods += ["sat"] if axiom == "anonymity" or rule in (*HEAVY, "max-hamming") else ["sat", "counts"]
        for method in methods:
            result = verify(agenda, rule, axiom, voters, tie_break, method=method)
            assert result.verdict == expected, (axiom, method)
            definitions.confirm(result)


@pytest.mark.parametrize("rule", NAMES)
def test_a_given_profile_agrees_with_the_definitions(rule):
    chance = random.Random(f"{rule} on a profile")
    for axiom in chance.sample([name for name in STANDARD if name != "non-dictatorship"], 10):
        agenda, tie_break, definitions = random_setting(rule, chance)
        ballots = chance.choices(definitions.rational, k=2 if rule == "dodgson" else 3)
        profile = Profile(agenda, ballots)
        result = verify(agenda, rule, axiom, tie_break=tie_break, profile=profile, examples=2)
        assert result.verdict == ("violated" if definitions.broken_at(axiom, ballots) else "holds"), axiom
        assert violates(profile, rule, axiom, tie_break) == (result.verdict == "violated")
        definitions.confirm(result)


@pytest.mark.parametrize("rule", [name for name in NAMES if name != "dodgson"])
def test_no_theorem_is_contradicted(rule):
    settings = [
        (agenda_with(CONJUNCTION, premises=["a", "b"]), CONJUNCTION, None),
        (agenda_with(CHAIN, premises=["a", "b"]), CHAIN, None),
        (agenda_with(CHAIN, ["110", "011", "001"], premises=["a", "b"]), CHAIN, ["110", "011", "001"]),
        (Agenda.ranking(["a", "b", "c"], premises=["above(a, b)", "above(a, c)"]), sorted(all_rankings(3)), None),
    ]
    claims = 0
    for (agenda, rational, feasible), tie_break in product(settings, (None, "lex")):
        definitions = Definitions(rule, rational, feasible, tie_break, (0, 1))
        for axiom in STANDARD:
            question = Question(agenda, get_rule(rule), get_axiom(axiom), tie_break)
            always, odd = reason_for_all(question), reason_for_odd(question)
            for voters in (1, 2, 3)[: 2 if axiom in ("independence", "systematicity") or len(rational) > 4 else 3]:
                if always or (odd and voters % 2) or reason_for(question, voters):
                    assert definitions.holds(axiom, voters), (rational, tie_break, axiom, voters)
                    claims += 1
    assert claims > 20


@pytest.mark.parametrize(
    ("agenda", "rule", "axiom", "tie_break", "fewest"),
    [
        ("pref3", "slater", "reinforcement", None, 5),
        ("conj", "max-hamming", "majority-preservation", None, 2),
        ("pref4", "kemeny", "monotonicity", None, 6),
        ("conj", "quota:9", "unanimity", None, 1),
        ("conj", "supermajority:40", "complement-freeness", None, 80),
        ("not_all_4", "quota:7", "consistency", None, 10),
    ],
)
def test_the_fewest_voters(agenda, rule, axiom, tie_break, fewest):
    result = verify(known_agenda(agenda), rule, axiom, tie_break=tie_break)
    assert (result.verdict, result.voters, result.fewest) == ("violated", fewest, True)
    assert result.holds_for == tuple(range(1, fewest))


@pytest.mark.parametrize("axiom", ["reinforcement", "participation"])
def test_counts_prove_kemeny_on_24_ballots_for_every_number(axiom):
    result = verify(known_agenda("pref4"), "kemeny", axiom, method="counts")
    assert (result.verdict, result.voters, result.methods) == ("holds-always", None, ("counts",))


def test_premise_based_passes_one_reading_of_strategyproofness_and_fails_the_other():
    agenda = Agenda(["p", "q", "r"], ["r <-> p & q"], premises=["p", "q"])
    result = verify(agenda, "premise-based", "strategyproofness")
    assert (result.verdict, result.related.verdict, result.related.voters) == ("holds-always", "violated", 3)
    assert "Hamming" in str(result)
    assert "breaks closeness-strategyproofness with 3 voters" in str(result)


@pytest.mark.parametrize("rule", ["majority", "kemeny", "msa", "max-hamming", "plurality-voter", "max-approval"])
def test_one_ballot_stands_for_all_only_where_names_of_alternatives_do_not_matter(rule):
    for tie_break in (None, "lex"):
        definitions = Definitions(rule, sorted(all_rankings(3)), tie_break=tie_break)
        for axiom in ("monotonicity", "strategyproofness:pessimist", "participation:optimist"):
            expected = "holds" if definitions.holds(axiom, 3) else "violated"
            assert verify(known_agenda("pref3"), rule, axiom, 3, tie_break, method="enumeration").verdict == expected


@pytest.mark.parametrize("seed", range(10))
def test_sat_decides_consistency_where_the_conflicts_are_not_listed(seed):
    chance = random.Random(seed)
    rule = chance.choice(["majority", "quota:2", "supermajority:1", "supermajority:2/3", "premise-based"])
    agenda, tie_break, definitions = random_setting(rule, chance)
    domains(agenda)[1].conflicts = None
    for axiom, voters in product(("consistency", "majority-preservation"), (2, 3)):
        result = verify(agenda, rule, axiom, voters, tie_break, method="sat")
        assert result.verdict == ("holds" if definitions.holds(axiom, voters) else "violated")


def test_a_counterexample_with_more_voters_is_kept_when_effort_runs_out_before_the_fewest(monkeypatch):
    monkeypatch.setattr(inquiry, "_EFFORT_BEFORE_LOOKING_AHEAD", 1)
    agenda = Agenda.ranking([f"a{at}" for at in range(12)])
    result = inquiry.settle(
        Question(agenda, get_rule("kemeny"), get_axiom("strategyproofness"), None), [2, 3], work=200_000
    )
    assert (result.verdict, result.voters, result.fewest, result.holds_for) == ("violated", 3, False, ())


def test_a_voter_is_no_dictator_where_the_rule_has_no_winner():
    agenda = agenda_with(CONJUNCTION, ["111", "000"])
    assert verify(agenda, "plurality-voter", "non-dictatorship", 1).verdict == "holds"
    assert verify(known_agenda("conj"), "plurality-voter", "non-dictatorship", 1, method="sat").verdict == "violated"


def test_a_bounded_result_is_worded_as_one():
    result = verify(known_agenda("conj"), "majority", "consistency", "1,2,4")
    assert (result.verdict, result.voters) == ("holds", (1, 2, 4))
    assert "for 1, 2 and 4 voters" in result.headline()
    odd = verify(known_agenda("conj"), "majority", "completeness", "odd")
    assert (odd.verdict, odd.voters) == ("holds", "odd")
    later = verify(known_agenda("conj"), "majority", "consistency", "4-7")
    assert (later.voters, later.fewest, later.holds_for) == (5, False, (4,))


@pytest.mark.parametrize("method", ["auto", "sat", "enumeration"])
def test_examples_differ_by_more_than_the_order_of_voters(method):
    definitions = Definitions("majority", CONJUNCTION)
    expected = {tuple(sorted(p)) for p in definitions.profiles(7) if definitions.broken("consistency", p)}
    result = verify(known_agenda("conj"), "majority", "consistency", 7, examples=100, method=method)
    assert sorted(tuple(sorted(example["profiles"][0])) for example in result.to_dict()["examples"]) == sorted(expected)
    assert result.notes == (f"Different counterexamples that exist: {len(expected)}.",)


def test_one_long_conflict_among_many_short_ones_is_found():
    names = [f"x{number}" for number in range(187)]
    chain = [f"{first} -> {second}" for first, second in pairwise(names)]
    assert verify(Agenda(names, chain), "majority", "consistency").verdict == "holds-always"
    result = verify(Agenda([*names, "a", "b", "c"], [*chain, "a | b | c"]), "majority", "consistency", 101)
    assert (result.verdict, result.outcomes[0][0][-3:]) == ("violated", "000")


def test_helpers_hide_no_conflict():
    agenda = Agenda(["a", "b", "c"], ["a | b | h", "c | ~h"], helpers=["h"])
    assert verify(agenda, "majority", "consistency").outcomes == [["000"]]
    agenda = Agenda(["a", "b", "c"], ["h <-> a ^ b", "a | b"], helpers=["h"])
    assert verify(agenda, "majority", "consistency").verdict == "holds-always"


@pytest.mark.parametrize(("axiom", "voters"), [("independence", 3), ("strategyproofness", 9)])
def test_a_counterexample_on_few_alternatives_is_padded(axiom, voters):
    result = verify(Agenda.ranking([f"a{number}" for number in range(30)]), "kemeny", axiom, voters)
    assert (result.verdict, result.methods, len(result.profiles[0][0])) == ("violated", ("padding",), 435)


def test_running_out_of_time_proves_nothing():
    result = verify(known_agenda("pref4"), "young", "participation", time_limit=0.2)
    assert (result.verdict, result.stopped, result.exit_status) == ("unknown", "time", 3)
    assert verify(known_agenda("pref4"), "slater", "reinforcement", 9, time_limit=0).verdict == "unknown"


def test_voters_who_abstain_are_no_ground_for_a_theorem():
    agenda = Agenda(["p", "q"], ["p -> q"])
    assert verify(agenda, "majority", "consistency").verdict == "holds-always"
    result = verify(agenda, "majority", "consistency", profile=Profile(agenda, ["1-", "-0"]))
    assert (result.verdict, result.outcomes) == ("violated", [["10"]])


def test_weights_count_as_voters_who_keep_their_names():
    agenda = Agenda(["p", "q", "r"], ["r <-> p & q"], premises=["p", "q"])
    profile = Profile(agenda, {"Ann": "111", "Bo": "100", "Cy": "010"}, weights=[1, 2, 2])
    result = verify(agenda, "premise-based", "closeness-strategyproofness", profile=profile)
    assert (result.voters, result.examples[0].votes[0].voters[:3]) == (5, ["Ann", "Bo #1", "Bo #2"])
    with pytest.raises(InputError, match="whole numbers"):
        verify(agenda, "majority", "consistency", profile=Profile(agenda, ["111"], weights=[0.5]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"axiom": "consistancy"}, "Did you mean 'consistency'"),
        ({"voters": 0}, "no number of voters"),
        ({"voters": 2.5}, "no number of voters"),
        ({"voters": True}, "no number of voters"),
        ({"voters": "7-2"}, "no number of voters"),
        ({"voters": 10**9}, "limit of 100,000"),
        ({"examples": 0}, "positive whole number"),
        ({"method": "guess"}, "unknown method"),
        ({"tie_break": "first"}, "unknown tie-break"),
        ({"rule": "quota", "axiom": "monotonicity"}, "give a threshold"),
        ({"rule": "premise-based", "axiom": "anonymity"}, "needs to know the premises"),
        ({"rule": "young", "voters": 3, "method": "sat"}, "cannot settle"),
        ({"agenda": "p & q"}, "not an Agenda"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        verify(**{"agenda": known_agenda("conj"), "rule": "majority", "axiom": "consistency"} | arguments)
