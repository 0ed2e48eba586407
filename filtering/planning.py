"""Planning from rates, from a model's file or from labels."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filtering.constructors import MODEL_KEYS, construct
from filtering.graph import build, evidence_for
from filtering.keys import LIMIT_KEYS, Keys, read_limits
from filtering.model import Limits, Model
from filtering.results import Plan
from filtering.solving import Solution, check_kind, least_error, questions_needed, solve
from filtering.wording import spell_error
from ja_solver.errors import InputError, located
from ja_solver.formats.files import FilePath, read_toml
from ja_solver.solve import Stopped, checkpoint, running

if TYPE_CHECKING:
    from filtering.estimation import Sample

MODEL_VERSION = 1
Source = FilePath | Mapping[str, Any] | None
_KEYS = (*MODEL_KEYS, *LIMIT_KEYS, "title", "description", "version")


def plan(
    model: Source = None,
    *,
    kind: str = "optimal",
    labels: Any = None,
    gold: Any = None,
    worker_aware: bool = False,
    certify: bool = True,
    confidence: float | None = None,
    layout: Mapping[str, Any] | None = None,
    time_limit: float | None = None,
    **keys: Any,
) -> Plan:
    """The cheapest strategy for `max_error`, or the one with the least error for `max_cost`.

    The simple filter has the keys `selectivity`, `false_positive`, `false_negative`, `max_error` and `max_questions`.
    All keys of a model may be given here, or in `model`, a TOML file or a mapping, whose keys these replace.

    With `labels`, read as `layout` says, the rates are estimated, for each worker if `worker_aware`. With `gold` too,
    the strategy is one whose error on real answers is certified with this `confidence` (0.9), unless `certify` is off.
    """
    if labels is None:
        if gold is not None or worker_aware or confidence is not None:
            raise InputError("gold, worker_aware and confidence are about labels. Give those too.")
        built, limits = read_problem(model, keys)
        search = partial(plan_model, built)
    else:
        from filtering.certification import certified
        from filtering.estimation import Sample

        given = read_keys(model, keys)
        given.refuse([key for key in MODEL_KEYS if key != "price"], "labels, from which the model is estimated")
        limits, price = read_limits(given), given.number("price", least=1e-9) if "price" in given else 1.0
        if confidence is not None and (gold is None or not certify):
            raise InputError("confidence is that of a certificate, which needs gold. Leave it out.")
        sample = Sample.read(labels, gold, worker_aware, price, layout or {})
        is_certified = gold is not None and certify
        search = partial(certified, sample, confidence) if is_certified else partial(_uncertified, sample)
    with running(time_limit):
        try:
            return search(limits, kind)
        except Stopped as stop:
            return Plan(None, limits, kind, Solution("unfinished", stopped=stop.reason), None)


def _uncertified(sample: "Sample", limits: Limits, kind: str) -> Plan:
    result = plan_model(sample.model(), limits, kind)
    caveat = "On real answers the error is usually above the model's. Only gold labels can certify it."
    return replace(result, notes=(*result.notes, *sample.notes, caveat))


def read_keys(model: Source, keys: Mapping[str, Any]) -> Keys:
    """The keys of a file or a mapping, with those that are given beside it."""
    stored: Any = model or {}
    if isinstance(model, str | os.PathLike):
        with located(model):
            stored = read_toml(model)
            if (version := stored.get("version", MODEL_VERSION)) != MODEL_VERSION:
                raise InputError(f"it has format version {version}; this program reads {MODEL_VERSION}. Upgrade it.")
            Keys(stored, _KEYS)
        if isinstance(stored.get("scores"), str):
            stored["scores"] = Path(model).parent / stored["scores"]
    if not isinstance(stored, Mapping):
        raise InputError(f"a model is a TOML file or a mapping of keys, not {type(stored).__name__}.")
    given = {key: value for key, value in keys.items() if value is not None}
    if len(given.keys() & {"max_error", "max_cost"}) == 1:
        # An aim replaces the file's aim, whichever that is.
        given = {"max_error": None, "max_cost": None} | given
    return Keys({**stored, **given}, _KEYS)


def read_problem(model: Source, keys: Mapping[str, Any]) -> tuple[Model, Limits]:
    """The model and the limits that the keys describe."""
    given = read_keys(model, keys)
    with located(model) if isinstance(model, str | os.PathLike) else nullcontext():
        return construct(given), read_limits(given)


def plan_model(model: Model, limits: Limits, kind: str = "optimal") -> Plan:
    """Solve, and where the limits cannot be kept to, find out how many questions would do."""
    check_kind(kind, model, limits)
    graph = build(model, evidence_for(model, limits), limits)
    min_error, solution = least_error(graph, limits), solve(graph, limits, kind)
    result = Plan(graph, limits, kind, solution, min_error)
    if solution.status != "infeasible":
        return result
    if result.error is not None:
        note = f"The {kind} strategy's error is {spell_error(result, result.error)}, as items run out of questions."
        return replace(result, solution=Solution("infeasible"), notes=(note,))
    try:
        needed, too_few = questions_needed(graph, limits)
        checkpoint()
    except Stopped as stop:
        return replace(result, solution=solution._replace(stopped="interrupt" if stop.reason == "interrupt" else None))
    if needed:
        return replace(result, questions_needed=needed)
    reach = f" up to {too_few:,}" if too_few < float("inf") else ""
    notes = (f"No number of questions{reach} would do.",) if too_few > limits.max_questions else ()
    return replace(result, notes=notes)
