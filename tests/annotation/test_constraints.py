"""Constrained labellings against every labelling written out."""

import itertools
import random
from collections import Counter

import networkx as nx
import pytest

import annotation
from annotation.constraints import piece, solving
from ja_solver import InputError

YES_NO = ("no", "yes")
QUESTIONS = {"cat": YES_NO, "dog": YES_NO, "size": ("big", "mid", "small")}
PER_ITEM = {
    "cat + dog <= 1": lambda a: not (a["cat"] == a["dog"] == "yes"),
    "cat -> ~size(big)": lambda a: a["cat"] == "no" or a["size"] != "big",
    "(cat & size(mid)) | (dog ^ size(small))": lambda a: (
        (a["cat"] == "yes" and a["size"] == "mid") or (a["dog"] == "yes") != (a["size"] == "small")
    ),
}


def total(labelling, question, label="yes", items="pqr"):
    return sum(labelling[item][question] == label for item in items)


ACROSS = {
    "cat(p) <-> ~cat(q)": lambda x: x["p"]["cat"] != x["q"]["cat"],
    "(dog(p) & size(r, big)) | (cat(q) & ~dog(q))": lambda x: (
        (x["p"]["dog"] == "yes" and x["r"]["size"] == "big") or (x["q"]["cat"], x["q"]["dog"]) == ("yes", "no")
    ),
}
COUNTS = {
    "cat <= 1": lambda x: total(x, "cat") <= 1,
    "dog - 2*cat > 0": lambda x: total(x, "dog") > 2 * total(x, "cat"),
    "size(big) + dog(no) = 2": lambda x: total(x, "size", "big") + total(x, "dog", "no") == 2,
    "(cat & dog) >= 1": lambda x: any(a["cat"] == a["dog"] == "yes" for a in x.values()),
}


def best(labellings, score):
    scored = [(score(labelling), labelling) for labelling in labellings]
    top = max((value for value, _ in scored), default=None)
    return [labelling for value, labelling in scored if value == top]


@pytest.mark.parametrize("seed", range(60))
def test_formulas_and_counts_give_the_labels_of_all_best_labellings(seed, monkeypatch):
    rng = random.Random(seed)
    if seed % 3 == 0:
        monkeypatch.setattr(solving, "_MOST_LABELLINGS", 1)
    rows = [(i, w, rng.choice(QUESTIONS[q]), q) for i in "pqr" for q in QUESTIONS for w in range(rng.randint(1, 4))]
    rows += [("p", f"for {label}", label, q) for q, labels in QUESTIONS.items() for label in labels]
    own, across, counts = (rng.sample(list(kind), rng.randint(0, 2)) for kind in (PER_ITEM, ACROSS, COUNTS))
    keys = {"constraints": own, "across": across, "counts": counts}
    votes = Counter((item, question, label) for item, _, label, question in rows)
    answers = [dict(zip(QUESTIONS, labels, strict=True)) for labels in itertools.product(*QUESTIONS.values())]
    answers = [each for each in answers if all(PER_ITEM[text](each) for text in own)]
    labellings = (dict(zip("pqr", three, strict=True)) for three in itertools.product(answers, repeat=3))
    allowed = [x for x in labellings if all((ACROSS | COUNTS)[text](x) for text in across + counts)]
    optima = best(allowed, lambda x: sum(votes[item, q, label] for item in x for q, label in x[item].items()))
    if not optima:
        with pytest.raises(InputError, match="no labelling obeys"):
            annotation.aggregate(rows, "plurality", constraints=keys)
        return
    result = annotation.aggregate(rows, "plurality", constraints=keys)
    assert result.answers == {i: {q: sorted({x[i][q] for x in optima}) for q in QUESTIONS} for i in "pqr"}
    free = annotation.aggregate(rows, "plurality").answers
    assert {(c.item, c.question) for c in result.changes} == {
        (i, q) for i in "pqr" for q in QUESTIONS if free[i][q] != result.answers[i][q]
    }
    assert all(change.because and set(change.because) <= {*own, *across, *counts} for change in result.changes)
    for policy in ("first", "last"):
        broken = annotation.aggregate(rows, "plurality", constraints=keys, tie_break=policy).answers
        assert {i: {q: label for q, [label] in broken[i].items()} for i in broken} in optima


@pytest.mark.parametrize("relation", ["same", "order"])
@pytest.mark.parametrize("seed", range(30))
def test_transitivity_gives_the_labels_of_all_best_relations(relation, seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(piece, "_DENSE", seed % 2 * 100)
    monkeypatch.setattr(solving, "_SMALL_TANGLE", seed % 5)
    pairs = rng.sample(list(itertools.permutations(range(5), 2)), rng.randint(3, 10))
    rows = [
        {"left": a, "right": b, "annotator": worker, "label": rng.choice(YES_NO)}
        for a, b in pairs
        for worker in range(rng.randint(1, 4))
    ]
    votes = Counter((row["left"], row["right"], row["label"]) for row in rows)
    if relation == "same":
        relations = {tuple(g[a] == g[b] for a, b in pairs) for g in itertools.product(range(5), repeat=5)}
    else:
        relations = {tuple(g[a] < g[b] for a, b in pairs) for g in itertools.permutations(range(5))}
    keys = {"transitive": relation, "counts": ["yes <= 2"] * (seed % 3 == 0)}
    allowed = [holds for holds in relations if seed % 3 or sum(holds) <= 2]
    optima = best(allowed, lambda x: sum(votes[*pair, YES_NO[holds]] for pair, holds in zip(pairs, x, strict=True)))
    if not optima:
        with pytest.raises(InputError, match="no labelling obeys"):
            annotation.aggregate(rows, "plurality", constraints=keys)
        return
    result = annotation.aggregate(rows, "plurality", constraints=keys)
    expected = {f"{a} | {b}": sorted({YES_NO[x[at]] for x in optima}) for at, (a, b) in enumerate(pairs)}
    assert result.labels == expected
    assert all(change.because for change in result.changes)
    broken = annotation.aggregate(rows, "plurality", constraints=keys, tie_break="last").labels
    assert tuple(label == "yes" for [label] in broken.values()) in optima


@pytest.mark.parametrize("relation", ["same", "order"])
@pytest.mark.parametrize(("time_limit", "stopped"), [(None, "effort"), (0, "time")])
def test_a_hard_tangle_gets_transitive_labels_that_are_not_called_best(relation, time_limit, stopped, monkeypatch):
    monkeypatch.setattr(solving, "_EFFORT_FOR_TANGLE", -(10**9))
    rng = random.Random(0)
    pairs = [(a, b) for a, b in itertools.combinations(range(200), 2) if rng.random() < (0.9 if b - a < 5 else 0.02)]
    truth = {f"{a}_{b}": YES_NO[relation == "order" or a // 5 == b // 5] for a, b in pairs}
    rows = [(item, "p", rng.choice(YES_NO) if rng.random() < 0.2 else label) for item, label in truth.items()]
    known, logic = {next(iter(truth)): "no"}, {"transitive": relation, "pairs": "_"}
    result = annotation.aggregate(rows, "plurality", known=known, constraints=logic, time_limit=time_limit)
    assert (result.enforcement.status, result.stopped, result.exit_status) == ("unfinished", stopped, 3)
    assert len(result.changes) <= 1.2 * sum(label != truth[item] for item, _, label in rows)
    related = [label == "yes" for [label] in result.labels.values()]
    assert not related[0]
    if relation == "order":
        assert nx.is_directed_acyclic_graph(
            nx.DiGraph(p if r else p[::-1] for p, r in zip(pairs, related, strict=True))
        )
    else:
        groups = nx.utils.UnionFind()
        for pair in itertools.compress(pairs, related):
            groups.union(*pair)
        assert related == [groups[a] == groups[b] for a, b in pairs]


def voted(**tallies):
    """Rows from, for each item, its numbers of votes for yes and for no."""
    return [
        (item, worker, "yes" if worker < yes else "no")
        for item, (yes, no) in tallies.items()
        for worker in range(yes + no)
    ]


@pytest.mark.parametrize(
    ("relation", "tallies", "reason"),
    [
        ("same", {"a_b": (3, 0), "b_c": (3, 0), "a_c": (1, 2)}, "a = b = c"),
        ("same", {"a_b": (3, 0), "b_c": (0, 3), "a_c": (2, 1)}, "c ≠ b = a"),
        ("order", {"a_b": (3, 0), "c_b": (0, 3), "a_c": (1, 2)}, "a before b before c"),
    ],
)
def test_a_changed_pair_is_explained_by_a_chain(relation, tallies, reason):
    result = annotation.aggregate(voted(**tallies), "plurality", constraints={"transitive": relation, "pairs": "_"})
    assert [(change.item, change.because) for change in result.changes] == [("a_c", [f"transitivity: {reason}"])]


def test_a_count_holds_in_each_group():
    rows = voted(a1=(3, 0), a2=(2, 1), b1=(0, 3), b2=(1, 2))
    table = [{"item": item, "annotator": who, "label": label, "query": item[0]} for item, who, label in rows]
    result = annotation.aggregate(table, "plurality", constraints={"counts": [{"formula": "yes = 1", "per": "query"}]})
    assert result.labels == {"a1": ["yes"], "a2": ["no"], "b1": ["no"], "b2": ["yes"]}


def test_known_labels_are_never_overruled():
    rows = [("x", 1, "yes", "cat"), ("x", 2, "yes", "cat"), ("x", 1, "no", "animal")]
    result = annotation.aggregate(rows, "plurality", constraints=["cat -> animal"])
    assert result.answers == {"x": {"animal": ["yes"], "cat": ["yes"]}}
    result = annotation.aggregate(rows, "plurality", constraints=["cat -> animal"], known={"x": {"animal": "no"}})
    assert result.answers == {"x": {"animal": ["no"], "cat": ["no"]}}


def test_an_unasked_question_is_inferred_or_left_undecided():
    rows = [("x", 1, "yes", "cat"), ("y", 1, "no", "cat"), ("z", 1, "no", "animal")]
    answers = annotation.aggregate(rows, constraints=["cat -> animal"]).answers
    assert (answers["x"]["animal"], answers["y"]["animal"], answers["z"]["cat"]) == (["yes"], [], ["no"])


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        (["cat -> animl"], "Did you mean 'animal'"),
        (["cat", "animal | cat", "cat -> animal", "~animal"], "obeys 'cat', 'cat -> animal', '~animal'"),
        ({"constraint": ["cat"]}, "Did you mean 'constraints'"),
        ({"counts": ["cat >= 5"]}, "no labelling obeys 'cat >= 5'"),
        ({"counts": ["cat & animal"]}, "must be a comparison"),
        ({"across": ["cat"]}, "must name an item"),
        ({"across": ["cat(x)", "~cat(x)", "animal(x)"]}, r"obeys 'cat\(x\)', '~cat\(x\)'\."),
        ({"transitive": "same", "pairs": "_"}, "does not name two things"),
    ],
)
def test_bad_constraints_name_the_cause(constraints, message):
    with pytest.raises(InputError, match=message):
        annotation.aggregate([("x", 1, "yes", "cat"), ("x", 1, "no", "animal")], constraints=constraints)
