"""PrefLib, jaggpy, ja-asp and DIMACS files, with the quirks of each."""

import re

import pytest

from ja_solver import InputError, Profile, aggregate, convert, load

PREFLIB = "# NUMBER ALTERNATIVES: 3\n# NUMBER VOTERS: 5\n" + "".join(
    f"# ALTERNATIVE NAME {number}: {name}\n" for number, name in enumerate(["fig: ripe", "kiwi", "kiwi"], 1)
)


@pytest.fixture
def read(tmp_path):
    def read(extension, text, **options):
        (path := tmp_path / f"input{extension}").write_text(text, "utf-8")
        return load(path, **options)

    return read


def jagg(issues, constraints="", ballots="0, 0", variables="a, b, c"):
    numbered = "".join(f"{label}, {issue}\n" for label, issue in enumerate(issues, 1))
    return f"{variables}\n{len(issues)}\n{numbered}{constraints}\n{ballots}\n"


def feasible(profile):
    return aggregate(Profile(profile.agenda, [{}]), limit=None).judgments


@pytest.mark.parametrize(
    "text",
    [
        PREFLIB + "3: 2,{1,3}\n2: 3\n",
        PREFLIB.lower().replace("name ", "name\xa0") + "\n 3 : 2, { 3 , 1 },\n2:{3},{}",
        "3\n1,fig: ripe \n2,kiwi\n3,kiwi\n5,5,2\n3,2,{1,3}\n2,3\n",
    ],
)
def test_preflib_now_and_before_2022(read, text):
    profile = read(".toi", text, unranked="abstain")
    assert (profile.written(), profile.weights) == (["kiwi (2) > fig: ripe = kiwi (3)", "kiwi (3)"], [3, 2])


def test_real_preflib_files_match_a_plain_reading(shared):
    files = sorted((shared / "kemeny" / "formats").glob("*"))
    for path in (path for path in files if "before" not in path.name):
        profile, lines = load(path, unranked="abstain"), path.read_text("utf-8").splitlines()
        orders = [line.split(":") for line in lines if not line.startswith("#")]
        assert profile.weights == [int(count) for count, _ in orders]
        for ranks, (_, order) in zip(profile.ballots.matrix.tolist(), orders, strict=True):
            places = enumerate(re.findall(r"\{.*?\}|\d+", order))
            expected = {int(number): place for place, group in places for number in re.findall(r"\d+", group)}
            assert {number: rank for number, rank in enumerate(ranks, 1) if rank >= 0} == expected
    # The same election in the old format, with gaps, and as PrefLib itself completes it.
    tallies = [load(path).tally for path in files if path.name.startswith("00002")]
    assert len(tallies) == 3
    assert len({(*tally.accept, *tally.reject) for tally in tallies}) == 1


@pytest.mark.parametrize(
    ("formula", "outcomes"),
    [
        ("a & b | c", ["111", "110", "101"]),
        ("~(a -> b)", ["101", "100"]),
        ("((a -> b) -> c) & ~c", ["100"]),
        ("a&b &c # all three", ["111"]),
        ("(a <-> b) & (b->c) & ~c", ["000"]),
    ],
)
def test_jagg_formulas(read, formula, outcomes):
    profile = read(".jagg", jagg("abc", f"Out, {formula}"))
    assert feasible(profile) == outcomes
    assert any("| binds tighter" in note for note in profile.notes) == ("|" in formula)


def test_jagg_files_that_jaggpy_itself_cannot_read(read):
    names = ["x1", "x10", "valid", "invalid", "Upper", "left", "a_1", "or", "true", "7", "y"]
    issues = "".join(f"{10 * label},{name}\n  \n" for label, name in enumerate([*names, "y"], 1))
    profile = read(".jagg", f"{','.join(names)}\n12\n{issues}In, \n4,2\n3,\n1,10;110;120\nthe end")
    assert (profile.judgments, profile.weights) == (["0" * 12, "100000000011"], [3, 1])
    assert "ignored" in profile.notes[0]


def test_jagg_binds_voters_and_the_outcome_apart(read):
    assert feasible(read(".jagg", jagg("ab", "In, a\nOut, ~a\nOut, b", "1, 1\n1, 1"))) == ["01"]


def test_lp_ranges_pools_and_entailment(read):
    profile = read(
        ".lp",
        """issue(p(a,b);q;r). aux(h). %* a block
        comment *% voter(1..2;ann). % a line comment
        clause(1,-p(a,b)). clause(1,q). clause(c(2),(-h;r)).
        js(1..2,(p(a,b);-r)). js(ann,h). #show outcome/1.""",
    )
    assert (profile.agenda.issues, profile.voters) == (("p(a, b)", "q", "r"), ["Voter 1", "Voter 2", "ann"])
    assert (profile.judgments, "abstentions (1 ballot)" in profile.notes[0]) == (["110", "110", "--1"], True)


def test_dimacs_clauses_may_span_lines(read):
    assert feasible(read(".cnf", "c comment\np cnf 3 3\n1\n-2 0 2 3 0\n\n-3\n%\n0\n")) == ["110"]


def test_the_peers_files_convert_without_loss(shared, tmp_path):
    for path in sorted((shared / "aggregation" / "files").glob("[ds]*")):
        convert(profile := load(path), tmp_path / "out.toml")
        assert aggregate(load(tmp_path / "out.toml")).to_dict() | {"notes": 0} == aggregate(profile).to_dict() | {
            "notes": 0
        }


@pytest.mark.parametrize(
    ("extension", "text", "message"),
    [
        (".soc", PREFLIB + "4: 1,2,3", "the header has 5 voters, but the rows have 4"),
        (".soc", PREFLIB + "4: 1\n1: 2,4", "line 7: the header has no alternative 4"),
        (".soc", PREFLIB + "4: 1\n1: 2,{3,2}", "line 7: alternative 2 is ranked twice"),
        (".soc", PREFLIB + "5: 1 2 3", "line 6: '1 2 3' is no order"),
        (".soc", PREFLIB + "5: 1,{2,3", "is no order"),
        (".soc", PREFLIB + "-5: 1", "expected a whole number"),
        (".soc", "a,b\n1,2", "Is this a PrefLib file"),
        (".jagg", jagg(["a -> b -> c"]), "line 3: .* Add brackets"),
        (".jagg", jagg(["a b"]), "line 3: cannot read the formula"),
        (".jagg", jagg(["(a & b))"]), r"unexpected '\)'"),
        (".jagg", jagg(["d"]), "line 3: unknown variable 'd'"),
        (".jagg", jagg("a", "", "3, 1\n2, 1"), "the header has 3 voters, but the rows have 2"),
        (".jagg", jagg("a", "", "1, 1\n1, 2"), "unknown issue label '2'"),
        (".jagg", jagg("a", "In, a", "1, 1\n1, "), "1 irrational ballot"),
        (".lp", "issue(p).\nissue(X) :- q(X).", "line 2: .* clingo --text"),
        (".lp", "issue(p;q). clause(1,p;q).", "Put a pool in brackets"),
        (".lp", "issue(p). clause(1,q).", "unknown issue or aux 'q'"),
        (".lp", "isue(p).", "Did you mean 'issue'"),
        (".lp", "issue(p). voter(1). js(2,p).", "unknown voter '2'"),
        (".lp", "issue(p). voter(1). js(1,(p;-p)).", "holds both"),
        (".lp", "issue(p). clause(1,p). voter(1). js(1,-p).", "Voter 1: ~p cannot hold under p"),
        (".lp", "issue(p). %* issue(q).", "never closes"),
        (".lp", "issue(p)", "full stop"),
        (".cnf", "p cnf 2 2\n1 0", "the header has 2 clauses, but the file has 1"),
        (".cnf", "p cnf 2 1\n1 3 0", "line 2: the header has 2 variables, so no 3"),
        (".cnf", "p cnf 2 1\n1 0\np cnf 3 1", "line 3: expected a clause"),
        (".cnf", "p wcnf 2 1 9\n9 1 0", "line 1: expected p cnf"),
        (".sco", "", "the extension '.sco' is not known. Choose from: .toml, .soc"),
    ],
)
def test_a_bad_file_gets_its_cause(read, extension, text, message):
    with pytest.raises(InputError, match=message):
        read(extension, text)
