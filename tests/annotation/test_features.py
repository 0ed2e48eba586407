import sys

import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2_contingency, entropy
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

import annotation
from ja_solver import InputError
from ja_solver.formats import delimited


def by_name(table, **options):
    return {feature.name: feature for feature in annotation.features(table, "y", tree=False, **options).features}


def test_statistics_equal_those_of_scipy_and_scikit_learn():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 4, 500)
    table = {"flag": (y + rng.integers(0, 3, 500) > 3) * 1, "word": rng.choice(list("uvw"), 500), "copy": y, "y": y}
    for name, feature in by_name(table).items():
        chi2 = chi2_contingency(contingency_matrix(table[name], y), correction=False).statistic
        information = mutual_info_score(table[name], y) / np.log(2)
        assert feature.entropy == pytest.approx(entropy(np.unique(table[name], return_counts=True)[1], base=2))
        assert feature.mutual_information == pytest.approx(information)
        assert feature.conditional_entropy == pytest.approx(entropy(np.bincount(y), base=2) - information)
        assert feature.contingency == pytest.approx(np.sqrt(chi2 / (chi2 + 500)))


def test_a_constant_feature_leaves_the_entropy_of_the_target():
    feature = by_name({"zero": [0] * 250, "y": np.repeat(list("147ux"), [131, 59, 13, 33, 14])})["zero"]
    assert (feature.conditional_entropy, feature.removed) == (pytest.approx(1.82047, abs=1e-5), "constant")


def test_frequency_counts_what_is_present():
    found = by_name({"y": list("abab"), "n": [0, 2, -1, 3], "flag": ["yes", "No", "no", None], "w": [*"uvw", None]})
    assert {name: feature.frequency for name, feature in found.items()} == {"n": 2, "flag": 1, "w": 3}


def test_numbers_are_binned_and_the_output_says_how():
    values = np.arange(100) / 10
    result = annotation.features({"x": values, "rare": np.where(values > 9.45, values, 0), "y": values}, "y", bins=4)
    x, rare = result.features
    assert x.bins == result.target_bins == [0, 2.5, 5, 7.5, 9.9]
    assert (x.entropy, x.conditional_entropy, rare.bins) == (2, 0, [0, 9.5, 9.9])
    assert "bins from 0, 2.5, 5, 7.5" in result.notes[0]
    assert by_name({"x": values, "y": values}, categorical=["x"])["x"].values == 100


def test_stray_text_among_numbers_is_refused():
    with pytest.raises(InputError, match="row 31, column 'x': 'About 3' stands among numbers"):
        by_name(table := {"y": [0, 1] * 16, "x": [*map(str, range(30)), "About 3", "NA"]})
    assert by_name(table, categorical="x")["x"].values == 32


def test_the_cleaned_table_keeps_every_row_and_cell(ja, tmp_path):
    (table := tmp_path / "t.csv").write_text("id,ones,a,b,scaled,y\n007,1,0,0,0,u\n008,1,1,1.0,2,v\n009,1,1,1,2,\n")
    result = ja("features", table, "--target", "y", "--cleaned", tmp_path / "c.csv", "--plot", tmp_path / "p.png")
    assert "b (same as a), ones (constant)" in result.stdout
    assert (tmp_path / "c.csv").read_text() == "id,a,scaled,y\n007,0,0,u\n008,1,2,v\n009,1,2,\n"
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_the_tree_learns_a_signal_and_not_noise():
    rng = np.random.default_rng(0)
    table = pl.DataFrame({"noise": rng.random(400), "word": rng.choice(list("uvw"), 400), "x": rng.random(400)})
    tree = annotation.features(table.with_columns(y=(pl.col("word") == "v") & (pl.col("x") > 0.3)), "y").tree
    assert tree.accuracy > 0.98 > 0.85 > tree.baseline
    assert list(tree.importance)[:2] == ["word", "x"]
    assert annotation.features(table.with_columns(y=rng.integers(0, 2, 400)), "y").tree.accuracy < 0.6


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.tree", None)
    with pytest.raises(InputError, match=r"\[learn\]"):
        annotation.features({"x": [1, 2], "y": [1, 2]}, "y", tree=True)


def test_decimal_commas_are_still_numbers_in_the_cleaned_table(tmp_path):
    (tmp_path / "in.csv").write_text("id;size;note;y\n007;-1,5;a, b;u\n008;2,25;c;v\n009;;c;u\n")
    annotation.features(tmp_path / "in.csv", "y", tree=False).save_cleaned(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == 'id,size,note,y\n007,-1.5,"a, b",u\n008,2.25,c,v\n009,,c,u\n'


def test_a_large_file_gives_what_a_small_one_does(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    options = [["0", "1"], ["1", "2", "NA"], ["Yes", "yes", "no"], ["a", "b", ""]] * 4
    rows = [[f"f{at}" for at in range(16)], *([random.choice(texts) for texts in options] for _ in range(300))]
    (path := tmp_path / "table.csv").write_text("\n".join(map(",".join, rows)))

    def results():
        simulated = annotation.simulate(path, "f2", annotators=3, seed=1)
        return annotation.features(path, "f2").to_dict(), simulated.to_dict()

    small = results()
    monkeypatch.setattr(delimited, "SMALL", 2000)
    assert results() == small
