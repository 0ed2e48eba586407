"""From tables to a fitted model."""

from typing import Any

from ja_solver.errors import InputError, unknown, within_limit
from ja_solver.formats.files import FilePath
from prefs.bradley_terry import fit_bradley_terry
from prefs.gppl import Settings, continue_gppl, fit_gppl
from prefs.grouped import Grouped
from prefs.model import Model
from prefs.pagerank import pagerank
from prefs.pairs import Pairs
from prefs.reading.features import Features, read_items
from prefs.reading.votes import read_pairs
from prefs.scores import Scores
from prefs.storage import load

MODELS = ("gppl", "bradley-terry", "pagerank")
MAX_ITEMS = 2_000_000


def fit(
    pairs: Any,
    features: Any = None,
    *,
    texts: Any = None,
    model: str | None = None,
    prior: Model | FilePath | None = None,
    prior_std: float | None = None,
    embedding: str | None = None,
    by: str | None = None,
    columns: dict[str, str] | None = None,
    labels: tuple[object, ...] = (),
    clean: str | None = None,
    **settings: Any,
) -> Any:
    """Learn a score for each item: a `Model`, or `Scores` for PageRank, or with `by` a `Grouped` of those.

    Args:
        pairs: The votes, as a path, a frame or rows. `by`, `columns`, `labels` and `clean` are those of `read_pairs`.
        features: A table with `id` first. Its items are all scored, compared or not.
        texts: In its place, a table of `id` and `text`.
        model: One of `MODELS`. The default is "gppl" where there are features, and else "bradley-terry".
        prior: An earlier model, whose belief these further votes update.
        prior_std: The spread of Bradley-Terry scores before any vote. The default is 2, or more if the votes say so.
        embedding: The sentence model for `texts`: a name, a folder or "none".
        settings: Those of `Settings`, for "gppl".
    """
    for name in settings.keys() - Settings.__annotations__.keys():
        raise unknown("option", name, Settings.__annotations__)
    chosen, earlier = Settings(**settings), None if prior is None else load(prior)
    has_features = features is not None or texts is not None
    kind = _kind(model, has_features, earlier)
    if kind != "gppl" and chosen != Settings():
        raise InputError("inducing points, inference and length-scales are settings of gppl, which needs features.")
    if prior_std is not None and not (kind == "bradley-terry" and 0.001 <= prior_std <= 1000):
        raise InputError("the prior's spread is a setting of bradley-terry, from 0.001 to 1000.")
    votes = read_pairs(pairs, columns=columns, labels=labels, by=by, clean=clean)
    described = (earlier.read_items if earlier else read_items)(features, texts, embedding)
    within_limit(len((described or votes).items), MAX_ITEMS, "items")

    def fitted(votes: Pairs, described: Features | None) -> Model | Scores:
        if kind == "pagerank":
            return Scores(kind, votes.items, pagerank(votes.arcs()), notes=votes.notes)
        if kind == "bradley-terry":
            return fit_bradley_terry(votes, prior_std, earlier)
        if earlier:
            return continue_gppl(votes, described, chosen, earlier)
        assert described is not None
        return fit_gppl(votes, described, chosen)

    if by is None:
        return fitted(votes, described)
    groups = {name: fitted(part, described and described.only(part.items)) for name, part in votes.split().items()}
    return Grouped(by, groups, (*votes.notes, *(described.notes if described else ())))


def _kind(model: str | None, has_features: bool, earlier: Model | None) -> str:
    kind = model.lower() if model else earlier.kind if earlier else "gppl" if has_features else "bradley-terry"
    if kind not in MODELS:
        raise unknown("model", model, MODELS)
    if earlier and kind != earlier.kind:
        raise InputError(f"the prior is a {earlier.kind} model, and so must the new one be.")
    if kind == "gppl" and not (has_features or earlier):
        raise InputError("gppl needs --features or --texts. Without them, use bradley-terry.")
    if kind != "gppl" and has_features:
        raise InputError(f"{kind} makes no use of features. Leave them out, or use gppl.")
    return kind
