import math
import shutil

import numpy as np
import pytest

import prefs
from ja_solver import InputError
from prefs.reading import linguistic
from prefs.reading.embeddings import embed
from prefs.reading.features import DEFAULT_EMBEDDING

SENTENCES = ["The cat sleeps on the sofa.", "Interest rates rose again. " * 300, "A kitten naps on the couch.", ""]


@pytest.fixture(scope="module")
def vectors():
    try:
        return embed(SENTENCES, DEFAULT_EMBEDDING)
    except InputError as error:
        if "cannot get" not in str(error):
            raise
        pytest.skip(f"needs {DEFAULT_EMBEDDING} from Hugging Face: {error}")


def test_linguistic_features_have_known_values_and_are_always_finite():
    names, values = linguistic.measure(["i LIKE it. Because, well, why not?!", "", "漢字", "123", "\ud800"])
    first = dict(zip(names, values[0], strict=True))
    assert (first["ling_log_words"], first["ling_log_sentences"]) == (math.log(7), math.log(2))
    assert (first["ling_commas"], first["ling_shouting"]) == (math.sqrt(2 / 7), math.sqrt(1 / 7))
    assert np.isfinite(values).all()


def test_texts_predict_unseen_texts(examples):
    model = prefs.fit(examples / "prefs-message-votes.csv", texts=examples / "prefs-messages.csv", embedding="none")
    texts = {"id": ["curt", "full"], "text": ["Failed.", "Line 3 of the list has no date. Add one, or drop the line."]}
    assert model.predict(texts=texts).ranking == ["full", "curt"]
    with pytest.raises(InputError, match="fitted on texts"):
        model.predict({"id": ["x"], "size": [1]})


def test_embeddings_follow_meaning_whatever_the_batch(vectors):
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert vectors[0] @ vectors[2] > 0.5 > 0.2 > vectors[0] @ vectors[1]
    assert embed(SENTENCES[:1], DEFAULT_EMBEDDING)[0] == pytest.approx(vectors[0], abs=1e-5)


def test_a_model_in_a_folder_is_used_and_remembered(vectors, tmp_path):
    from huggingface_hub import hf_hub_download

    for name in ("tokenizer.json", "onnx/model.onnx"):
        shutil.copy(hf_hub_download(DEFAULT_EMBEDDING, name, local_files_only=True), tmp_path / name.split("/")[-1])
    texts = {"id": ["cat", "rates"], "text": ["The cat sleeps on the sofa.", "The bank raises its rates."]}
    prefs.fit([("cat", "rates")] * 5, texts=texts, embedding=str(tmp_path)).save(tmp_path / "model.npz")
    model = prefs.load(tmp_path / "model.npz")
    assert (model.embedding, model.process.names[-1]) == (str(tmp_path), f"emb_{vectors.shape[1] - 1}")
    others = {"id": ["loan", "kitten"], "text": ["The loan costs more interest.", "The kitten naps on the couch."]}
    assert model.predict(texts=others).ranking == ["kitten", "loan"]


@pytest.mark.parametrize("table", [{"id": ["a", "b"]}, {"id": ["a", "b"], "text": ["", " "]}])
def test_a_table_without_texts_is_refused(table):
    with pytest.raises(InputError, match="text"):
        prefs.fit([("a", "b")], texts=table, embedding="none")


def test_a_folder_without_a_model_says_what_to_do(tmp_path):
    with pytest.raises(InputError, match=r"has no tokenizer\.json"):
        embed(["text"], str(tmp_path))
