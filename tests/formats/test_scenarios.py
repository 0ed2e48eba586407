"""Scenario files, and what `convert` and `save` write."""

from fractions import Fraction
from pathlib import Path

import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from ja_solver import Agenda, InputError, Profile, aggregate, convert, load, save
from ja_solver.formats.files import supplying
from ja_solver.formats.loading import named_files

VERSION_1 = Path(__file__).parent / "fixtures" / "scenario-1.toml"
EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCES = [
    VERSION_1,
    *(EXAMPLES / name for name in ("doctrinal.toml", "budget.toml", "venues.toml", "clusters.toml", "rankings.csv")),
]
each_source = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.name)


@pytest.fixture
def write(tmp_path):
    def write(text, name="scenario.toml"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def whole(profile):
    return profile.agenda.keys(), profile.voters, profile.judgments, profile.weights


def test_version_1_opens_whole():
    assert whole(load(VERSION_1)) == (
        {
            "issues": {"park": "park", "pool": "pool", "both": "park & pool"},
            "constraints": ["pool -> permit"],
            "outcome_constraints": ["~both"],
            "ballot_constraints": ["park | pool"],
            "premises": ["park", "pool"],
            "helpers": ["permit"],
            "quotas": {"pool": "2/3:all"},
            "costs": {"park": "3", "pool": "4.5", "both": "0"},
            "budget": "7.5",
        },
        ["north", "south", "east", "west"],
        ["111", "010", "1--", "100"],
        [Fraction(1, 10), Fraction(1, 3), 1, 1],
    )


@each_source
@pytest.mark.parametrize("unranked", ["last", "abstain"])
def test_a_converted_scenario_reads_back_the_same(source, unranked, tmp_path):
    convert(profile := load(source, unranked=unranked), tmp_path / "out.toml.gz")
    assert whole(load(tmp_path / "out.toml.gz")) == whole(profile)


def test_voters_who_share_a_name_all_stay(tmp_path):
    convert(Profile(Agenda(["p"]), ["1", "0", "1"], [1, 2, 3], voters=["a", "a", "b"]), tmp_path / "out.toml")
    assert load(tmp_path / "out.toml").weights == [1, 2, 3]


@each_source
def test_a_converted_cnf_allows_the_same_outcomes(source, tmp_path):
    convert(profile := load(source), tmp_path / "out.cnf")
    agendas = (profile.agenda, load(tmp_path / "out.cnf").agenda)
    original, converted = (aggregate(Profile(agenda, ["-" * len(agenda)]), limit=None) for agenda in agendas)
    assert (list(agendas[0].issues), original.judgments) == (list(agendas[1].issues), converted.judgments)


@each_source
@pytest.mark.parametrize("rule", ["kemeny", "slater", "max-approval"])
def test_rc2_finds_the_rule_s_score_in_a_converted_wcnf(source, rule, tmp_path):
    convert(profile := load(source), tmp_path / "out.wcnf", rule)
    problem, result = WCNF(from_file=str(tmp_path / "out.wcnf")), aggregate(profile, rule, limit=None)
    offset, factor = next(line for line in problem.comments if line.startswith("c score")).split()[3:6:2]
    with RC2(problem) as solver:
        model = set(solver.compute())
        assert Fraction(offset) + Fraction(factor) * solver.cost == result.score
    assert "".join(str(int(issue + 1 in model)) for issue in range(len(profile.agenda))) in result.judgments


@each_source
@pytest.mark.parametrize("extension", [".csv", ".tsv.gz", ".xlsx", ".parquet"])
def test_saved_outcomes_read_back_as_ballots(source, extension, tmp_path):
    result = aggregate(profile := load(source), "slater")
    save(result, path := tmp_path / f"out{extension}")
    assert load(profile.agenda, path).judgments == result.judgments


def test_other_ballots_are_matched_by_name(write):
    scenario = write('alternatives = ["c", "b", "a"]\n[weights]\n"Voter 2" = 5')
    other = write('alternatives = ["A", "B", "C"]\nunranked = "abstain"\nballots = ["A > B", "C > A"]', "other.toml")
    profile = load(scenario, other)
    assert (profile.written(), profile.weights) == (["a > b", "c > a"], [1, 5])


def test_a_scenario_s_weights_stay_with_its_own_ballots(write):
    table = write("voter,p\nAnn,no\n", "ballots.csv")
    assert load(write('issues = ["p"]\nballots = "ballots.csv"\nweights = { Ann = 2 }')).weights == [2]
    replaced = load(write('issues = ["p"]\nballots = { Ann = "1" }\nweights = { Ann = 2 }'), table)
    assert (replaced.weights, "not used" in replaced.notes[0]) == ([1], True)


def test_supplied_files_stand_in_for_the_disk():
    files = [EXAMPLES / "budget.toml", *named_files(EXAMPLES / "budget.toml")]
    with supplying({f"elsewhere/{path.name}": path.read_bytes() for path in files}):
        supplied = load("elsewhere/budget.toml")
        with pytest.raises(InputError, match="no such file"):
            load(files[0])
    assert whole(supplied) == whole(load(files[0]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ('version = 2\nissues = ["p"]', "format version 2"),
        ('issues = ["p"]\nconstraint = []', "unknown key 'constraint'. Did you mean 'constraints'"),
        ('issues = ["p"]\nalternatives = ["a"]', "exactly one of the keys"),
        ('issues = ["p"]\n[ballots]\nJudge 1 = "1"', 'line 3.* any name with spaces, in "quotes": \'Judge 1'),
        ('issues = ["p"]\n[ballots]\na = "1"\na = "0"\n', "Each name may occur once"),
        ("issues = [“p”]", "typographic"),
        ('issues = ["p"]\n[ballots]\na = "1"\nconstraints = ["p"]', r"constraints stands inside \[ballots\]"),
        ("[costs]\np = 1\nbudget = 2", r"budget stands inside \[costs\]"),
        ('issues = ["p"]\n[ballots]\nAnn = 1', "the ballot of Ann: '1' is no ballot"),
        ('issues = ["p"]\nballots = "gone.csv"', "gone.csv: cannot read it"),
        ('issues = ["p"]\nballots = "scenario.toml"', "it names a table of ballots"),
        ('alternatives = ["a"]\nunranked = "abstian"', "Did you mean 'abstain'"),
        ("issues = " + "[" * 5000, "nested too deep"),
    ],
)
def test_a_bad_scenario_gets_its_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        load(write(text))
