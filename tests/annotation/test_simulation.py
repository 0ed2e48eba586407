import json

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

import annotation
from annotation import Annotators
from ja_solver import InputError

TRUTH = np.arange(8000) % 4


def test_the_tutorials_ranges():
    expected = np.where(np.eye(4, dtype=bool)[..., None], [0.8, 1], [0.25, 0.35])
    assert Annotators().label(TRUTH).ranges == pytest.approx(expected)
    single = Annotators(5, "equidistant").label(TRUTH, clusters="single").ranges[:, 0]
    assert single.tolist() == [[0.25, 0.5], [0.375, 0.625], [0.5, 0.75], [0.625, 0.875], [0.75, 1]]


@pytest.mark.parametrize("count", [2, 4, 7])
def test_every_cluster_has_an_expert_and_accuracy_follows_the_ranges(count):
    simulated = Annotators(count).label(TRUTH)
    experts = simulated.ranges[..., 0] == 0.8
    assert experts.any(0).all()
    assert experts.any(1).all()
    assert simulated.cluster_accuracy == pytest.approx(simulated.ranges.mean(2), abs=0.04)
    low, high = simulated.ranges[simulated.votes.annotator, simulated.cluster[simulated.votes.item]].T
    assert ((low <= simulated.confidence) & (simulated.confidence <= high)).all()


@pytest.mark.parametrize("clusterer", ["KMeans:n_clusters=2", "dbscan:eps=0.5", GaussianMixture(2)])
def test_any_clusterer_finds_the_areas(clusterer):
    side = np.arange(400) // 200
    features = np.random.default_rng(0).normal(side[:, None] * [20, 2000], [1, 100])
    simulated = Annotators().label(TRUTH[:400], clusters=clusterer, features=features)
    assert len(set(zip(side, simulated.cluster, strict=True))) == len(simulated.clusters) == 2


def test_spammers_guess_and_adversaries_avoid_the_truth():
    simulated = Annotators(3, (0.85, 0.85), spammers=1, adversaries=1).label(TRUTH)
    assert simulated.accuracy == pytest.approx([0.85, 0.25, 0.05], abs=0.02)


@pytest.mark.parametrize(
    ("model", "last"),
    [({"learning": 1}, 1), ({"learning": -0.5}, 0.5), ({"difficulty": np.linspace(0, 1, 8000)}, 0.25)],
)
def test_learning_tiring_and_difficulty_move_the_chance(model, last):
    confidence = Annotators(2, (0.75, 0.75), **model).label(TRUTH).matrices()[1]
    assert confidence[:, 1] == pytest.approx(np.linspace(0.75, last, 8000))


@pytest.mark.parametrize(("count", "each"), [(40, 3), (10, 9)])
def test_each_item_gets_different_annotators_evenly(count, each):
    drawn = Annotators(count, per_item=each).label(TRUTH).votes.annotator.reshape(-1, each)
    assert (np.diff(np.sort(drawn), axis=1) > 0).all()
    assert np.bincount(drawn[:, 0]) == pytest.approx(8000 / count, rel=0.3)


def test_draws_are_independent_of_a_truth_made_from_the_same_seed():
    truth = np.random.default_rng(0).integers(0, 2, 4000)
    votes = annotation.Annotators(100, per_item=1).label(truth, seed=0).votes
    assert abs(np.corrcoef(votes.annotator, truth)[0, 1]) < 0.05


def test_ranges_from_a_table(tmp_path):
    (path := tmp_path / "ranges.csv").write_text("annotator,cluster,low,high\np,,0.3,0.5\np,v,0.8,1\n")
    simulated = annotation.simulate({"area": list("uv"), "y": [0, 1]}, "y", clusters="area", accuracy=path)
    assert simulated.ranges.tolist() == [[[0.3, 0.5], [0.8, 1]]]


def test_the_output_is_seeded_and_feeds_annotate(ja, tmp_path):
    (table := tmp_path / "t.csv").write_text("id,x,y\n" + "".join(f"i{n},{n},{'uv'[n % 2]}\n" for n in range(50)))
    texts, labels, gold = [], tmp_path / "labels.csv", tmp_path / "gold.csv"
    for seed in (1, 1, 2):
        options = "--kind", "single", "--accuracy", "0.9-1", "--seed", seed, "-o", labels, "--save-gold", gold
        assert ja("simulate", table, "--target", "y", *options).exit_code == 0
        texts.append(labels.read_text())
    assert texts[0] == texts[1] != texts[2]
    assert json.loads(ja("annotate", labels, "--gold", gold, "--json").stdout)["correct"] >= 48
    plan = "--labels", labels, "--gold", gold, "--max-error", 0.1, "--max-questions", 3, "-o", tmp_path / "plan.json"
    assert ja("filter", "plan", *plan).exit_code == 0
    assert ja("filter", "replay", plan[-1], labels, "--gold", gold).exit_code == 0
    assert ja("simulate", table, "--target", "y", "--plot", tmp_path / "p.svg").exit_code == 0
    assert (tmp_path / "p.svg").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"accuracy": "onehot"}, "Did you mean 'one_hot'"),
        ({"accuracy": "0.9-0.6"}, "from low to high"),
        ({"accuracy": [[0, 1]] * 3}, "shape"),
        ({"spammers": 3}, "only 2 annotators"),
        ({"annotators": 10**9}, "limit"),
        ({"difficulty": 2}, "between 0 and 1"),
        ({"clusterer": "KMean"}, "Did you mean 'KMeans'"),
        ({"clusterer": "KMeans:n_clusters=9"}, "KMeans refused"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        annotation.simulate({"x": [1, 2], "y": [0, 1]}, "y", **options)
