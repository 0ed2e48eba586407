"""Learning and ranking from pairwise choices."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prefs.active import next_pairs
    from prefs.consensus import rank
    from prefs.evaluation import evaluate
    from prefs.fitting import fit
    from prefs.model import Model
    from prefs.pair_tables import read_pairs
    from prefs.simulation import simulate
    from prefs.storage import load

__all__ = ["Model", "evaluate", "fit", "load", "next_pairs", "rank", "read_pairs", "simulate"]

# Names load at first use, so that `ja --help` does not wait for polars and scipy.
_MODULES = ("model", "evaluation", "fitting", "storage", "active", "consensus", "pair_tables", "simulation")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[__all__.index(name)]}"), name)
    return globals()[name]
