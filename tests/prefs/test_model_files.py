import json
from pathlib import Path

import numpy as np
import pytest

import prefs
from ja_solver import InputError
from tests.prefs.synthetic import world

DATA = Path(__file__).with_name("data")


@pytest.mark.parametrize("with_features", [False, True])
def test_a_saved_model_answers_and_learns_as_before(tmp_path, with_features):
    _, features, pairs = world(30, 100, 20)
    model = prefs.fit(pairs, features if with_features else None)
    model.save(tmp_path / "model.npz")
    loaded = prefs.load(tmp_path / "model.npz")
    assert loaded.to_dict() == model.to_dict()
    assert prefs.next_pairs(loaded, 5) == prefs.next_pairs(model, 5)
    assert prefs.fit(pairs, prior=tmp_path / "model.npz").scores == pytest.approx(prefs.fit(pairs, prior=model).scores)


@pytest.mark.parametrize("name", ["bradley-terry", "gppl", "texts"])
def test_version_1_files_open_whole(name):
    model, expected = prefs.load(DATA / f"{name}-v1.npz"), json.loads((DATA / "answers-v1.json").read_text())[name]
    result = model.predict(**expected["given"])
    assert result.scores == pytest.approx(expected["scores"], abs=1e-4)
    assert result.std == pytest.approx(expected["std"], abs=1e-4)


def rewritten(path, **changes):
    with np.load(DATA / "gppl-v1.npz") as archive:
        np.savez(path, **(dict(archive) | changes))
    return path


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    header = json.dumps({"format": "ja-solver preference model", "version": 2}).encode()
    with pytest.raises(InputError, match="format version 2"):
        prefs.load(rewritten(tmp_path / "model.npz", header=np.frombuffer(header, np.uint8)))


@pytest.mark.parametrize(
    "changes", [{"mean": np.zeros(2)}, {"row": np.full(8, 99)}, {"own": np.array([{}] * 6)}, {"header": np.zeros(3)}]
)
def test_damaged_and_pickled_arrays_are_refused(tmp_path, changes):
    with pytest.raises(InputError, match="damaged"):
        prefs.load(rewritten(tmp_path / "model.npz", **changes))


def test_a_cut_file_is_refused(tmp_path):
    (path := tmp_path / "model.npz").write_bytes((DATA / "gppl-v1.npz").read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        prefs.load(path)
