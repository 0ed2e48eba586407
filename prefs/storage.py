"""The model file: numpy arrays and one JSON header in an `.npz` archive, with no pickle."""

import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np

from ja_solver.errors import InputError, located, within_limit
from ja_solver.formats.files import MAX_BYTES, FilePath, read_bytes, writing
from ja_solver.formats.saving import check_output
from prefs.inference.arcs import Arcs
from prefs.inference.belief import Belief
from prefs.inference.evidence import Variances
from prefs.inference.kernel import Basis, Kernel
from prefs.inference.process import Process
from prefs.model import Model, given

FORMAT, VERSION, SUFFIX = "ja-solver preference model", 1, ".npz"
# Each array's shape: items, compared items, causes, arcs, features, inducing points, causes of the process.
_SHAPES = {"row": "i", "mean": "c", "loadings": "ck", "own": "c", "winner": "a", "loser": "a", "weight": "a"}
_KERNEL = ("centre", "width", "length_scale", "block")
_PROCESS_SHAPES = dict.fromkeys(_KERNEL, "f") | {"points": "if", "inducing": "mf", "process_mean": "m", "process": "mp"}


def save(model: Model, path: FilePath) -> None:
    """Write the file whole or not at all."""
    check_output(path, [SUFFIX])
    header: dict[str, Any] = {"format": FORMAT, "version": VERSION, "items": list(model.items), "notes": model.notes}
    belief, arcs = model.belief, model.arcs
    arrays: dict[str, Any] = {"row": model.row, "mean": belief.mean, "loadings": belief.loadings, "own": belief.own}
    arrays |= {"winner": arcs.winner.astype(np.int32), "loser": arcs.loser.astype(np.int32), "weight": arcs.weight}
    if process := model.process:
        header |= {"features": process.names, "variances": process.variances, "embedding": model.embedding}
        arrays |= {name: getattr(process.basis.kernel, name) for name in _KERNEL}
        arrays |= {"points": model.points, "inducing": process.basis.points}
        arrays |= {"process_mean": process.mean, "process": process.loadings}
    with writing(path) as draft, draft.open("wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
        within_limit(file.tell(), MAX_BYTES, "bytes in a model")


def load(path: FilePath | Model) -> Model:
    """The model in a file that `Model.save` wrote."""
    if isinstance(path, Model):
        return path
    with located(path):
        data = io.BytesIO(read_bytes(path))
        try:
            within_limit(sum(part.file_size for part in zipfile.ZipFile(data).infolist()), MAX_BYTES, "bytes")
            with np.lib.npyio.NpzFile(data, allow_pickle=False) as archive:
                header = json.loads(archive["header"].tobytes())
                if header["format"] == FORMAT and header["version"] != VERSION:
                    raise InputError(
                        f"it has format version {header['version']}, and this program reads version {VERSION}. "
                        "Upgrade it."
                    )
                return _model(header, dict(archive))
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError):
            raise InputError("this is no model, or a damaged one. Make one with ja prefs fit -o model.npz.") from None


def _model(header: dict[str, Any], arrays: dict[str, Any]) -> Model:
    sizes = {"i": len(header["items"]), "f": len(header.get("features", ()))}
    for name, shape in (_SHAPES | (_PROCESS_SHAPES if sizes["f"] else {})).items():
        if arrays[name].shape != tuple(map(sizes.setdefault, shape, arrays[name].shape)):
            raise ValueError(name)
    if any(arrays[name].max() >= sizes["c"] for name in ("row", "winner", "loser")):
        raise ValueError("rows")
    process = None
    if sizes["f"]:
        basis = Basis(Kernel(*(arrays[name] for name in _KERNEL)), arrays["inducing"])
        variances = Variances(*header["variances"])
        process = Process(tuple(header["features"]), basis, variances, arrays["process_mean"], arrays["process"])
    return Model(
        header["items"],
        arrays["row"],
        arrays["mean"],
        given(Belief(arrays["mean"], arrays["loadings"], arrays["own"])),
        Arcs(sizes["c"], arrays["winner"], arrays["loser"], arrays["weight"]),
        process,
        arrays.get("points"),
        header.get("embedding"),
        tuple(header["notes"]),
    )
