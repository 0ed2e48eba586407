import json

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.metrics import cohen_kappa_score

import annotation
from ja_solver import InputError
from tests.annotation import brute_force

LEVELS = ("nominal", "ordinal", "interval", "ratio")
CRY = [[24, 3, 1, 3, 0], [3, 3, 0, 1, 1], [0, 2, 4, 0, 1], [1, 0, 0, 0, 0], [0, 1, 0, 0, 2]]


def table(*annotators):
    return [(item, who, label) for who, labels in enumerate(annotators) for item, label in enumerate(labels)]


def measure(*annotators, **options):
    return annotation.agreement(table(*annotators), **options)


@settings(max_examples=60)
@given(brute_force.tables)
def test_alpha_follows_its_definition(rows):
    rows = [(item, who, {"a": 0, "b": 2, "c": 7}[label]) for item, who, label in rows]
    for level in LEVELS:
        result = annotation.agreement(rows, level)
        assert result.alpha == pytest.approx(brute_force.alpha(rows, level), abs=1e-12)
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("annotators", "level", "alpha"),
    [
        (("aba", ["a", "b", None]), "nominal", 1),
        (([0, 0, 0], [0, 0, 1]), "nominal", 0),
        (("aba", "abb", "a"), "nominal", 0.5),
        (([1, 2, 3], [1, 3, 3]), "nominal", 6 / 11),
        (([1, 2, 3], [1, 3, 3]), "interval", 24 / 29),
        ((range(100), np.arange(100) + 0.5), "interval", 0.99985075),
        (([1e12 + 1, 1e12 + 2, 1e12 + 3], [1e12 + 1, 1e12 + 3, 1e12 + 3]), "interval", 24 / 29),
    ],
)
def test_known_alphas(annotators, level, alpha):
    assert measure(*annotators, level=level).alpha == pytest.approx(alpha, abs=1e-8)


def test_a_low_alpha_despite_agreement_is_explained():
    assert any("by chance" in note for note in measure([0, 0, 0], [0, 0, 1]).notes)


@pytest.mark.parametrize(
    ("annotators", "reason"), [((["a", None], [None, "b"]), "no item has two"), (("aa", "aa"), "only one category")]
)
def test_undefined_figures_have_a_reason(annotators, reason):
    keys = measure(*annotators).to_dict()
    assert [keys[name] for name in ("alpha", "fleiss_kappa", "cohen_kappa")] == [None] * 3
    assert any(reason in note for note in keys["notes"])


def test_the_lectures_confusion_matrix():
    pairs = [("147ux"[a], "147ux"[b]) for (a, b), count in np.ndenumerate(CRY) for _ in range(count)]
    keys = measure(*zip(*pairs, strict=True)).to_dict()
    assert [keys[name] for name in ("observed", "chance", "cohen_kappa")] == pytest.approx([0.66, 0.3964, 659 / 1509])
    assert keys["intervals"]["cohen_kappa"] == pytest.approx([0.243, 0.631], abs=5e-4)
    assert keys["confusion"] == {"categories": list("147ux"), "counts": CRY}


@pytest.mark.parametrize(
    ("first", "second", "expected"), [(5, 5, (1, 0, 0.5)), (9, 9, (1, 0.8, 0.82)), (9, 8, (0.9, 0.7, 0.74))]
)
def test_best_worst_and_chance_agreement(first, second, expected):
    shares = measure(*(["a"] * count + ["b"] * (10 - count) for count in (first, second))).shares
    assert (shares["best"], shares["worst"], shares["chance"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [([131, 59, 13, 33, 14], (0.524, 1.82047, 3.53197)), ([7, 177, 33, 12, 21], (0.708, 1.39322, 2.62664))],
)
def test_baseline_entropy_and_perplexity_of_the_experts_labels(counts, expected):
    truth = np.repeat(range(5), counts).tolist()
    keys = measure(truth, truth, [0] * 250, expert=0).to_dict()
    assert (keys["baseline"], keys["entropy"], keys["perplexity"]) == pytest.approx(expected, abs=1e-5)
    assert (keys["annotators"], keys["accuracy"]) == (2, pytest.approx((1 + counts[0] / 250) / 2))


def test_unused_scale_points_count():
    assert measure([1, 2, 5, 5], [2, 1, 5, 2]).quadratic_kappa == pytest.approx(13 / 24)
    named = measure(*(["abcde"[n - 1] for n in row] for row in ([1, 2, 5, 5], [2, 1, 5, 2])), order=list("abcde"))
    assert named.quadratic_kappa == pytest.approx(13 / 24)


def noisy(items, annotators, seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice([1, 2, 4, 5], items, p=[0.4, 0.3, 0.2, 0.1])
    return np.where(rng.random((annotators, items)) < 0.7, truth, rng.choice([1, 2, 4, 5], (annotators, items)))


def test_kappas_of_pairs_equal_scikit_learns():
    labels = noisy(200, 3, 0)
    pair = measure(*labels, only=[0, 2])
    for name, weights in (("cohen_kappa", None), ("linear_kappa", "linear"), ("quadratic_kappa", "quadratic")):
        expected = cohen_kappa_score(labels[0], labels[2], labels=range(1, 6), weights=weights)
        assert getattr(pair, name) == pytest.approx(expected, abs=1e-12)
    for row in measure(*labels).to_dict()["by_pair"]:
        assert row["kappa"] == pytest.approx(cohen_kappa_score(labels[row["first"]], labels[row["second"]]))


def test_fleiss_kappa_overall_and_by_category():
    labels = noisy(100, 4, 1)
    counts = (labels[..., None] == [1, 2, 4, 5]).sum(0)
    chance = ((counts.mean(0) / 4) ** 2).sum()
    result = measure(*labels)
    assert result.fleiss_kappa == pytest.approx(((counts * (counts - 1)).sum(1).mean() / 12 - chance) / (1 - chance))
    for category, _, _, kappa in result.by_category.rows:
        assert kappa == pytest.approx(measure(*(labels == category)).fleiss_kappa)
    assert np.array(result.to_dict()["confusion"]["counts"]).sum(0) == pytest.approx(counts.sum(0))


@pytest.mark.parametrize(
    ("name", "level", "people"),
    [*(("alpha", level, 3) for level in LEVELS), ("fleiss_kappa", "nominal", 3), ("linear_kappa", "nominal", 2)],
)
def test_standard_errors_match_the_spread_over_samples(name, level, people):
    item, annotator = np.divmod(np.arange(300 * people), people)
    estimates = []
    for seed in range(200):
        labels = annotation.Labels(
            item, annotator, noisy(300, people, seed).T.ravel(), range(300), range(people), range(6)
        )
        estimates.append(annotation.agreement(labels, level).estimate(name))
    spread = np.std([each.value for each in estimates])
    assert np.mean([each.error() for each in estimates]) == pytest.approx(spread, rel=0.12)


def test_each_question_has_its_own_figures():
    rows = [(*row, "clear") for row in table("ab", "ab")] + [(*row, "vague") for row in table("ab", "ba")]
    assert {name: each["alpha"] for name, each in annotation.agreement(rows).to_dict()["questions"].items()} == {
        "clear": 1,
        "vague": -0.5,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "ordinal"}, "--order"),
        ({"level": "ordinal", "order": ["a"]}, "lacks 'b'"),
        ({"level": "intervall"}, "Did you mean 'interval'"),
        ({"expert": "nobody"}, "unknown annotator"),
        ({"confidence": 95}, "between 0 and 1"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        measure("ab", "ab", **options)
