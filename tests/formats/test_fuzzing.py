"""Seeded damage to a good input of each kind: it is read, or refused with an `InputError`."""

import random
import re

import pytest

from ja_solver import InputError, aggregate, load
from ja_solver.formats.files import supplying
from ja_solver.logic import parse

FILES = {
    "a.toml": 'issues = ["p", "q", "p & q"]\nconstraints = ["p + q <= 2"]\ncosts = [1, 2, 0]\nbudget = 2\n'
    '[ballots]\nAnn = "111"\nBo = { p = false }\n[weights]\nBo = 0.5\n',
    "b.toml": 'alternatives = ["a", "b c", "d"]\nballots = ["a > \\"b c\\" = d", ["d", ["a"]], { a = 1 }]\n',
    "c.toml": 'elements = ["a", "b", "c"]\nconstraints = ["same(a, b)"]\nballots = ["a b | c", { a = 1, c = 2 }]\n',
    "a.toi": "# NUMBER ALTERNATIVES: 3\n# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n# ALTERNATIVE NAME 3: c\n"
    "2: 1,{2,3}\n1: 3\n",
    "b.soi": "2\n1,a\n2,b\n3,3,2\n2,1,2\n1,2\n",
    "a.jagg": "a, b\n2\n1, a\n2, (a | ~b)\nIn, a -> b\nOut, \n3, 2\n2, 1;2\n1, \n",
    "a.lp": "issue(p(1..2);q). aux(h). voter(1..2).\nclause(1,(-q;h)). % so\njs(1,(q;-p(1))).\n",
    "a.cnf": "c issue 1 p\np cnf 3 2\n1 -2 0\n2 3 0\n",
    "judgments.csv": "voter,count,p,q\nAnn,2,yes,no\nBo,1,,yes\nTotal,3,,\n",
    "ranks.csv": "Title\nitem;Ann;Bo;Sum\na;1;2;3\nb;2;1;3\nc;3;;3\n",
    "names.csv": "who,1st,2nd\nAnn,a,b = c\nBo,c,A\n",
    "long.csv": "voter,item,rank,weight\nAnn,a,1,2\nAnn,b,2,2\nBo,b,1,1\n",
    "written.csv": 'voter,ranking\nAnn,a > b\nBo,"b = c > a"\n',
}
SPLINTERS = [
    *"\n\n,,;:.\"'(){}[]-=>|&~#%\\ \t01",
    "9" * 30,
    "1e999",
    "..",
    "nan",
    "é",
    "²",
    "٣",
    "voter",
    "total",
    "rank",
]


def damaged(text, chance):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(pieces) + 1)
        inserted = chance.choice([[], [chance.choice(SPLINTERS)], [chance.choice(pieces or SPLINTERS)]])
        pieces[start : start + chance.choice([0, 1, 1, 2, 8])] = inserted
    return "".join(pieces)


def outcomes(attempt, text, runs):
    """Whether each damaged copy was read. Any other error fails the test, with the copy as a note."""
    chance = random.Random(text)
    for copy in (damaged(text, chance) for _ in range(runs)):
        try:
            attempt(copy)
            yield True
        except InputError:
            yield False
        except Exception as error:
            error.add_note(repr(copy))
            raise


@pytest.mark.parametrize("name", FILES)
def test_damaged_files(name):
    def attempt(text):
        with supplying({name: text.encode()}):
            profile = load(name)
        assert repr(aggregate(profile, "majority") if len(profile) else profile)

    attempt(FILES[name])
    assert set(outcomes(attempt, FILES[name], runs=80)) == {True, False}


def test_damaged_formulas():
    def attempt(text):
        assert str(parse(written := str(parse(text)))) == written

    assert set(outcomes(attempt, '~(a & "b c") -> 2*p(x, 1) - 0.5*(a | b) <= 1 iff not true', 2000)) == {True, False}
