"""Learning and ranking from pairwise choices."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prefs.active.questions import next_pairs
    from prefs.active.simulation import simulate
    from prefs.consensus.ranking import rank
    from prefs.evaluation.validation import evaluate
    from prefs.fitting import fit
    from prefs.model import Model
    from prefs.reading.votes import read_pairs
    from prefs.storage import load

__all__ = ["Model", "evaluate", "fit", "load", "next_pairs", "rank", "read_pairs", "simulate"]

# Names load at first use, so that `ja --help` does not wait for polars and scipy.
_MODULES = {
    "Model": "model",
    "evaluate": "evaluation.validation",
    "fit": "fitting",
    "load": "storage",
    "next_pairs": "active.questions",
    "rank": "consensus.ranking",
    "read_pairs": "reading.votes",
    "simulate": "active.simulation",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
