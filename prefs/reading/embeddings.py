"""Sentence embeddings from an ONNX model, named on Hugging Face or kept in a folder."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ja_solver.errors import InputError, excerpt, import_extra, located
from ja_solver.solve import checkpoint, progress
from prefs.inference.arcs import Floats

MOST_TOKENS = 256
_BATCH = 16
_WAY_OUT = "Give --embedding a model's name or folder, or none for linguistic features alone."


def embed(texts: Sequence[str], model: str) -> Floats:
    """For each text, the mean of its first tokens' vectors, scaled to length 1."""
    with located("sentence embeddings (--embedding none does without them)"):
        runtime, tokenizers = import_extra("onnxruntime", "text"), import_extra("tokenizers", "text")
    paths = _file(model, "tokenizer.json"), _file(model, "onnx/model.onnx")
    try:
        tokenizer = tokenizers.Tokenizer.from_file(paths[0]).compile()
        session = runtime.InferenceSession(paths[1], providers=["CPUExecutionProvider"])
    except Exception as error:  # Both libraries raise plain exceptions.
        raise InputError(f"cannot load the sentence model {excerpt(model)}: {excerpt(error, 200)}.") from None
    starts, truncation = [text[: 50 * MOST_TOKENS] for text in texts], tokenizers.Truncation(MOST_TOKENS)
    tokens = [found.ids for found in tokenizer.encode_batch(starts, padding=None, truncation=truncation)]
    # Texts of about the same length share a batch, so that little of it is padding.
    order, vectors = np.argsort([len(ids) for ids in tokens], kind="stable"), []
    for start in range(0, len(order), _BATCH):
        checkpoint()
        progress(f"Embedding text {start + 1:,} of {len(texts):,}")
        batch = [tokens[row] for row in order[start : start + _BATCH]]
        mask = (np.arange(len(batch[-1])) < np.array([len(ids) for ids in batch])[:, None]).astype(np.int64)
        ids = np.zeros_like(mask)
        ids[mask == 1] = np.concatenate(batch)
        known = {"input_ids": ids, "attention_mask": mask}
        states = session.run(None, {put.name: known.get(put.name, 0 * ids) for put in session.get_inputs()})[0]
        vectors.append(np.einsum("bt,btd->bd", mask, states) if states.ndim == 3 else states)
    pooled = np.vstack(vectors)[np.argsort(order)]
    return np.asarray(pooled / np.linalg.norm(pooled, axis=1, keepdims=True))


def _file(model: str, name: str) -> str:
    if Path(model).is_dir():
        for path in Path(model, name), Path(model, Path(name).name):
            if path.is_file():
                return str(path)
        raise InputError(f"the folder {model} has no {name}. {_WAY_OUT}")
    download = import_extra("huggingface_hub", "text").hf_hub_download
    # A copy in the cache comes first: it needs no network, and stays the one that saved models were fitted with.
    with suppress(OSError, ValueError):
        return str(download(model, name, local_files_only=True))
    progress(f"Downloading {model}; later runs skip this.", announce=True)
    try:
        return str(download(model, name))
    except Exception as error:  # The hub's client passes on those of its HTTP library.
        raise InputError(f"cannot get {name} of {excerpt(model)} ({type(error).__name__}). {_WAY_OUT}") from None
