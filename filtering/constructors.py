"""Every generalisation of the simple filter, as a way to fill in the one `Model`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from filtering.keys import Keys
from filtering.model import FAIL_PASS, NO_YES, Buckets, Codes, Floats, Model, Probe, Question, Verdicts
from ja_solver.errors import InputError, excerpt, located, unknown, within_limit
from ja_solver.model.names import Names

MAX_FILTERS = 10
MAX_LIKELIHOODS = 2_000_000
_RATES = ("false_positive", "false_negative", "error_rate", "decay", "confusion")
_ASKING = (*_RATES, "answers", "price", "capacity")
_WORKER = (*_ASKING, "name", "share", "members")
_FILTER = (*_ASKING, "name", "selectivity", "workers")
_SCORE = ("name", "share", "selectivity", "prior", "among_passing", "among_failing", "up_to")
MODEL_KEYS = (
    *("selectivity", "categories", "prior", "scores", "filters", "formula", *_ASKING, "workers", "difficulties"),
    *("penalties", "loss", "verdicts"),
)


class _Subject(NamedTuple):
    """What workers are asked about: the tables that describe it, nearest first, and its value in each case."""

    name: str | None
    tables: list[Keys]
    values: Codes
    answers: tuple[str, ...]


def construct(keys: Keys) -> Model:
    """The model that the keys describe. A hidden type is a case, such as a truth vector, and a difficulty."""
    if "filters" in keys:
        starts, truth_of, subjects = _filters(keys)
        truths: tuple[str, ...] = FAIL_PASS
        buckets = Buckets()
    else:
        keys.refuse(["formula"], "a model without filters")
        starts, buckets = _scores(keys) if "scores" in keys else (_prior(keys)[None], Buckets())
        truths = _truths(keys, starts.shape[1])
        truth_of = np.arange(len(truths))
        subjects = [_Subject(None, [keys], truth_of, NO_YES if truths == FAIL_PASS else truths)]
    levels, shares = _difficulties(keys)
    within_limit(starts.size * len(levels), MAX_LIKELIHOODS, "buckets times hidden types")
    probes, size = [], 0
    for probe in (probe for subject in subjects for probe in _probes(subject, levels)):
        within_limit(size := size + probe.likelihood.size, MAX_LIKELIHOODS, "outcomes times hidden types")
        probes.append(probe)
    Names("question", [probe.question.name for probe in probes])
    verdicts = _verdicts(keys, truths)
    return Model(np.kron(starts, shares).astype(float), tuple(probes), verdicts, truth_of.repeat(len(levels)), buckets)


def _prior(keys: Keys) -> Floats:
    if "prior" in keys or "categories" in keys:
        keys.refuse(["selectivity"], "prior or categories")
        return keys.shares(keys.vector("prior"), "the numbers of prior")
    selectivity = keys.number("selectivity", 1)
    return np.array([1 - selectivity, selectivity])


def _truths(keys: Keys, count: int) -> tuple[str, ...]:
    within_limit(count, 1000, "categories")
    truths = keys.names("categories") if "categories" in keys else tuple(map(str, range(count)))
    if len(truths) != count or count < 2:
        raise InputError(f"there are {len(truths)} categories and {count} numbers in prior. Give two or more of each.")
    return FAIL_PASS if count == 2 and "categories" not in keys else truths


def _scores(keys: Keys) -> tuple[Floats, Buckets]:
    """Calibrated buckets each have a prior; for others, it is known how often each truth falls into them."""
    if isinstance(keys["scores"], str | os.PathLike) or hasattr(keys["scores"], "columns"):
        from filtering.scores import calibrated

        keys.refuse(["selectivity", "prior", "categories"], "a table of scores")
        return calibrated(keys["scores"])
    tables = keys.tables("scores", _SCORE)
    if any(table.among(["among_failing", "among_passing"]) for table in tables):
        for table in tables:
            table.refuse(["share", "selectivity", "prior"], "among_passing and among_failing")
        counts = np.array([[table.number("among_failing"), table.number("among_passing")] for table in tables])
        if not counts.any(axis=0).all() or len(prior := _prior(keys)) != 2:
            raise InputError("scores: among_passing and among_failing need two categories, and items of each.")
        starts, edges = counts / counts.sum(axis=0) * prior, None
    else:
        keys.refuse(["selectivity", "prior"], "scores that have their own")
        priors = [_prior(table) for table in tables]
        if len(set(map(len, priors))) > 1:
            raise InputError("scores: every prior needs a number for each category.")
        shares = keys.shares(np.array([table.number("share", 1) for table in tables]), "the shares of scores")
        starts, passing = shares[:, None] * priors, np.array(priors)[:, -1]
        is_rising = len(priors[0]) == 2 and (np.diff(passing) > 0).all()
        edges = tuple(((passing[1:] + passing[:-1]) / 2).tolist()) if is_rising else None
    if has_edges := any("up_to" in table for table in tables):
        edges = tuple(table.number("up_to", least=-1e100) for table in tables[:-1])
        if (np.diff(edges) <= 0).any():
            raise InputError("scores: up_to must rise from each bucket to the next.")
    names = Names("bucket", (table.text("name", f"bucket {number}") for number, table in enumerate(tables, 1)))
    return starts, Buckets(names.names, edges, edges is not None and not has_edges)


def _filters(keys: Keys) -> tuple[Floats, Codes, list[_Subject]]:
    """Independent filters: a case for each truth vector, which passes if the formula holds."""
    from ja_solver.logic import as_formula, evaluate

    keys.refuse(["selectivity", "prior", "categories", "scores"], "filters")
    tables = keys.tables("filters", _FILTER)
    within_limit(len(tables), MAX_FILTERS, "filters")
    names = Names("filter", (table.text("name", f"f{number}") for number, table in enumerate(tables, 1)))
    bits = np.arange(2 ** len(tables))[:, None] >> np.arange(len(tables)) & 1
    starts = np.prod([_prior(table)[bits[:, at]] for at, table in enumerate(tables)], axis=0)
    passes = bits.all(axis=1)
    if "formula" in keys:
        with located("formula"):
            formula = as_formula(keys["formula"])
            within_limit(sum(1 for _ in formula.nodes()), 2000, "parts")
            if compound := [atom for atom in formula.atoms() if atom.arguments]:
                raise unknown("filter", compound[0], names.names)
            place = {atom: names.index(atom.name) for atom in formula.atoms()}
        cases = (dict(zip(place, map(bool, case[list(place.values())]), strict=True)) for case in bits)
        passes = np.array([evaluate(formula, case.__getitem__) for case in cases])
    subjects = [_Subject(names.names[at], [table, keys], bits[:, at], NO_YES) for at, table in enumerate(tables)]
    return starts[None], passes.astype(int), subjects


def _difficulties(keys: Keys) -> tuple[list[Keys], Floats]:
    if "difficulties" not in keys:
        return [Keys({}, ())], np.ones(1)
    levels = keys.tables("difficulties", (*_RATES, "name", "share", "guessing"))
    for level in levels:
        if keys.among(["workers", "filters"]) and level.among(_RATES):
            raise level.error("beside workers or filters, a level has no rates of its own. Give it guessing.")
    return levels, keys.shares(np.array([level.number("share", 1) for level in levels]), "the shares of difficulties")


def _nearest(tables: list[Keys], *keys: str) -> Keys:
    """The first table that has one of the keys, or else the first."""
    return next((table for table in tables if table.among(keys)), tables[0])


def _probes(subject: _Subject, levels: list[Keys]) -> Iterator[Probe]:
    """Workers with a share arrive by chance, all in one probe. Each of the others is a probe to choose."""
    host = _nearest(subject.tables, "workers")
    if "workers" not in host:
        yield _probe(subject, subject.name or "anyone", subject.tables, [subject.tables], np.ones(1), levels)
        return
    workers = host.tables("workers", _WORKER)
    names = Names("worker", (worker.text("name", f"worker {number}") for number, worker in enumerate(workers, 1))).names
    members = [worker.names("members") if "members" in worker else () for worker in workers]
    Names("member", (member for group in members for member in group))
    if arriving := [at for at, worker in enumerate(workers) if "share" in worker]:
        for at in arriving:
            workers[at].refuse(["price", "capacity", "answers"], "share: workers who arrive get the model's own")
        shares = host.shares(np.array([workers[at].number("share", 1) for at in arriving]), "the shares of workers")
        kinds = [[workers[at], *subject.tables] for at in arriving]
        probe = _probe(subject, subject.name or "anyone", subject.tables, kinds, shares, levels)
        kind_of = {name: kind for kind, at in enumerate(arriving) for name in (names[at], *members[at])}
        yield replace(probe, question=replace(probe.question, workers=kind_of, others=0 if len(kinds) == 1 else None))
    for at, worker in enumerate(workers):
        if at not in arriving:
            name, tables = f"{subject.name} by {names[at]}" if subject.name else names[at], [worker, *subject.tables]
            probe = _probe(subject, name, tables, [tables], np.ones(1), levels)
            yield replace(probe, question=replace(probe.question, workers=dict.fromkeys((names[at], *members[at]), 0)))


def _probe(
    subject: _Subject, name: str, tables: list[Keys], kinds: list[list[Keys]], shares: Floats, levels: list[Keys]
) -> Probe:
    named, priced, capped = (_nearest(tables, key) for key in ("answers", "price", "capacity"))
    answers = named.names("answers") if "answers" in named else subject.answers
    size = len(kinds) * len(answers) * len(subject.values) * len(levels)
    within_limit(size, MAX_LIKELIHOODS, "outcomes times hidden types")
    confusions = [[_confusion(level, kind, len(subject.answers)) for level in levels] for kind in kinds]
    if len(widths := {confusion.shape[1] for kind in confusions for confusion in kind}) == 1 and "answers" not in named:
        answers = answers if widths == {len(answers)} else tuple(map(str, range(*widths)))
    if widths != {len(answers)}:
        raise named.error(f"there are {len(answers)} answers. Give a confusion matrix with a column for each.")
    # From [kind, level, value, answer] to [kind, answer, case, level].
    likelihood = np.array(confusions)[:, :, subject.values].transpose(0, 3, 2, 1).reshape(len(kinds), len(answers), -1)
    question = Question(name, answers, priced.number("price", least=1e-9) if "price" in priced else 1.0, subject.name)
    capacity = capped.number("capacity") if "capacity" in capped else None
    return Probe(question, likelihood * shares[:, None, None], capacity)


def _confusion(level: Keys, tables: list[Keys], truths: int) -> Floats:
    """P[answer | truth] by the nearest rates, blurred by the level's share of guesses."""
    keys = _nearest([level, *tables] if level.among(_RATES) else tables, *_RATES)
    if "confusion" in keys:
        keys.refuse(_RATES[:-1], "confusion")
        confusion = keys.shares(keys.matrix("confusion", truths), "the numbers in a row of confusion")
    elif "error_rate" in keys or truths > 2:
        keys.refuse(_RATES[:2], "error_rate or more than two categories")
        distance = abs(np.arange(truths) - np.arange(truths)[:, None])
        wrong = (distance > 0) * (keys.number("decay", 1, 1e-9) if "decay" in keys else 1.0) ** distance
        rate = keys.number("error_rate", 1)
        confusion = rate * (wrong / wrong.sum(axis=1, keepdims=True)) + (1 - rate) * np.eye(truths)
    else:
        keys.refuse(["decay"], "false_positive and false_negative")
        false_positive, false_negative = keys.number("false_positive", 1), keys.number("false_negative", 1)
        confusion = np.array([[1 - false_positive, false_positive], [false_negative, 1 - false_negative]])
    guessing = level.number("guessing", 1) if "guessing" in level else 0.0
    return (1 - guessing) * confusion + guessing / int(confusion.shape[1])


def _verdicts(keys: Keys, truths: tuple[str, ...]) -> Verdicts:
    if "penalties" in keys:
        keys.refuse(["loss", "verdicts"], "penalties")
        if truths != FAIL_PASS:
            raise InputError("penalties are for items that pass or fail. For categories, give loss.")
        penalties = Keys(keys["penalties"], ["false_pass", "false_fail"], "penalties")
        passed, failed = (penalties.number(key) if key in penalties else 1.0 for key in ("false_pass", "false_fail"))
        return Verdicts(truths, truths, np.array([[0, passed], [failed, 0]]))
    if "loss" not in keys or isinstance(keys["loss"], str):
        keys.refuse(["verdicts"], "a loss that is no matrix")
        powers = {"zero-one": 0, "absolute": 1, "squared": 2}
        if (name := keys.text("loss", "zero-one").lower()) not in powers:
            raise unknown("loss", name, powers)
        distance = abs(np.arange(len(truths)) - np.arange(len(truths))[:, None])
        return Verdicts(truths, truths, (distance > 0) * distance.astype(float) ** powers[name])
    loss, names = keys.matrix("loss", len(truths)), keys.names("verdicts") if "verdicts" in keys else truths
    if loss.shape[1] != len(names):
        raise InputError(f"loss needs a column for each of the {len(names)} verdicts, {excerpt(', '.join(names))}.")
    return Verdicts(truths, names, loss)
