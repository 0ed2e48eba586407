"""Running a stored strategy: on the answers so far, or on recorded labels with gold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from annotation import MISSING, NoLabels, Survey, matched, read_survey
from filtering.answers import queue_up, read_truth
from filtering.model import Codes, Mask, meets
from filtering.scores import read_items
from filtering.strategy import Strategy, load_strategy
from filtering.walking import Queues, Walk, tickets, walk
from filtering.wording import percent
from ja_solver.errors import InputError, excerpt, located, plural
from ja_solver.formats.files import place
from ja_solver.report import Report, Reportable, Table

_SHOWN = 40


@dataclass(frozen=True, eq=False, repr=False)
class Progress(Reportable):
    """For each item a verdict, `ask` with the question and the number of answers to get, or `undecided`."""

    strategy: Strategy
    items: Sequence[Any]
    walk: Walk
    notes: tuple[str, ...]

    @cached_property
    def undecided(self) -> Mask:
        """The items that ran out of questions above the bound on each item's error."""
        most, risk = self.strategy.max_item_error, self.strategy.states.risk[self.walk.state]
        return np.asarray(~(self.walk.waiting | meets(risk, np.inf if most is None else most)))

    @cached_property
    def steps(self) -> pl.DataFrame:
        """The columns `item`, `action`, `question`, `count`, `leaning`, `error` and `answers`."""
        states, state, verdicts = self.strategy.states, self.walk.state, self.strategy.verdicts.names
        waiting, verdict = self.walk.waiting, states.verdict[state]
        actions = pl.Series([*verdicts, "undecided", "ask"])
        questions = pl.Series([question.name for question in self.strategy.questions])
        return pl.select(
            item=pl.Series(list(map(str, self.items))),
            action=actions.gather(np.where(waiting, -1, np.where(self.undecided, -2, verdict))),
            question=pl.when(pl.Series(waiting)).then(questions.gather(states.ask[state])),
            count=pl.when(pl.Series(waiting)).then(pl.Series(states.open[state])),
            leaning=actions.gather(verdict),
            error=states.risk[state],
            answers=self.walk.answers,
        )

    @property
    def actions(self) -> dict[Any, str]:
        """What to do with each item."""
        return dict(zip(self.items, self.steps["action"], strict=True))

    @property
    def counts(self) -> dict[str, int]:
        """The number of items with each action."""
        return dict(sorted(self.steps["action"].value_counts().rows()))

    def to_dict(self) -> dict[str, Any]:
        return {
            "items": dict(zip(self.items, self.steps.drop("item").to_dicts(), strict=True)),
            "counts": self.counts,
            "cost": float(self.walk.cost.sum()),
            "notes": list(self.notes),
        }

    def frame(self) -> tuple[list[str], list[pl.Series]]:
        """What a saved spreadsheet holds."""
        return self.steps.columns, self.steps.get_columns()

    def table(self) -> Table:
        return Table(self.steps.columns, self.steps.rows())

    def report(self) -> Report:
        counts = ", ".join(f"{count:,} {action}" for action, count in self.counts.items())
        shown = Table(self.steps.columns, self.steps.head(_SHOWN).rows())
        more = [f"These are the first {_SHOWN}. Save them all with -o FILE.csv."] if len(self.items) > _SHOWN else []
        headline = f"{plural(len(self.items), 'item')}: {counts}."
        return Report([headline, shown, "\n".join([*more, *self.notes])])


@dataclass(frozen=True, eq=False, repr=False)
class Replay(Reportable):
    """The real cost and error. An item whose recorded answers run out gets the verdict that it leans to."""

    progress: Progress
    # For each item its truth, or -1.
    truth: Codes

    @cached_property
    def confusion(self) -> Codes:
        """The number of items with each truth and verdict."""
        strategy, known = self.progress.strategy, self.truth != MISSING
        confusion = np.zeros(strategy.verdicts.loss.shape, int)
        np.add.at(confusion, (self.truth[known], strategy.states.verdict[self.progress.walk.state[known]]), 1)
        return confusion

    @property
    def cost(self) -> float:
        return float(self.progress.walk.cost.mean())

    @property
    def error(self) -> float | None:
        """The average loss on the items that have gold."""
        total = self.confusion.sum()
        return float((self.confusion * self.progress.strategy.verdicts.loss).sum() / total) if total else None

    def to_dict(self) -> dict[str, Any]:
        walked, verdicts = self.progress.walk, self.progress.strategy.verdicts
        rows = (dict(zip(verdicts.names, row, strict=True)) for row in self.confusion.tolist())
        return {
            "cost": self.cost,
            "error": self.error,
            "answers": float(walked.answers.mean()),
            "most_answers": int(walked.answers.max()),
            "rounds": float(walked.rounds.mean()),
            "items": len(self.truth),
            "gold_items": int(self.confusion.sum()),
            "exhausted": int(walked.waiting.sum()),
            "undecided": int(self.progress.undecided.sum()),
            "confusion": dict(zip(verdicts.truths, rows, strict=True)),
            "notes": list(self.progress.notes),
        }

    def frame(self) -> tuple[list[str], list[pl.Series]]:
        """What a saved spreadsheet holds."""
        steps, gold = self.progress.steps, pl.Series([*self.progress.strategy.verdicts.truths, None]).gather(self.truth)
        columns = [steps["item"], steps["leaning"], gold, steps["answers"], pl.Series(self.progress.walk.cost)]
        return ["item", "verdict", "gold", "answers", "cost"], columns

    def table(self) -> Table:
        header, columns = self.frame()
        return Table(header, list(zip(*columns, strict=True)))

    def report(self) -> Report:
        keys, verdicts = self.to_dict(), self.progress.strategy.verdicts
        headline = f"{plural(keys['items'], 'item')} took {keys['answers']:.4g} answers each"
        headline += f" (at most {keys['most_answers']})"
        headline += f", at a cost of {self.cost:.4g}" if self.cost != keys["answers"] else ""
        headline += f", in {keys['rounds']:.4g} rounds." if keys["rounds"] != keys["answers"] else "."
        notes = list(self.progress.notes)
        for key, what in ("exhausted", "ran out of recorded answers"), ("undecided", "ended undecided"):
            notes += [f"{plural(keys[key], 'item')} {what}, and got the likelier verdict."] if keys[key] else []
        if self.error is None:
            return Report([headline, "\n".join(notes)])
        error = f"error is {percent(self.error)}" if verdicts.counts_mistakes else f"average loss is {self.error:.4g}"
        headline += f" On {plural(keys['gold_items'], 'gold item')} the real {error}."
        rows = [[truth, *row.values()] for truth, row in keys["confusion"].items()]
        return Report([headline, Table(["gold \\ verdict", *verdicts.names], rows), "\n".join(notes)])


def next_steps(strategy: Any, answers: Any = None, *, items: Any = None, seed: int = 0, **layout: Any) -> Progress:
    """What to do with each item, given the answers so far in the order of their arrival.

    `strategy` is a plan or its file. `items` is a table that also has those without answers, and any scores.
    Random choices depend on the seed and the item alone, and answers after a verdict are ignored.
    """
    return _run(load_strategy(strategy), _survey(answers, layout), items, seed, None, place(answers))


def replay(
    strategy: Any,
    labels: Any,
    gold: Any = None,
    *,
    items: Any = None,
    seed: int = 0,
    shuffle: bool = False,
    **layout: Any,
) -> Replay:
    """Run a strategy on recorded labels: each item's in the order of the file, or with `shuffle` in a random one."""
    loaded, survey = load_strategy(strategy), read_survey(labels, **layout)
    truth, notes = read_truth(gold, survey.items, loaded.verdicts.truths, layout)
    progress = _run(loaded, survey, items, seed, abs(seed) if shuffle else None, place(labels), only_labelled=True)
    return Replay(Progress(loaded, progress.items, progress.walk, (*progress.notes, *notes)), truth)


def _survey(answers: Any, layout: Mapping[str, Any]) -> Survey:
    """The answers, of which there may be none yet."""
    if answers is None:
        return Survey([], {})
    try:
        return read_survey(answers, **layout)
    except NoLabels:
        return Survey([], {})


def _run(
    strategy: Strategy,
    survey: Survey,
    items: Any,
    seed: int,
    shuffle: int | None,
    where: str,
    only_labelled: bool = False,
) -> Progress:
    with located(where):
        queues, notes = queue_up(strategy, survey, shuffle)
    names, bucket = list(survey.items), np.zeros(len(survey.items), int)
    if items is not None:
        listed, buckets = read_items(items, strategy.buckets)
        row = matched(names, listed)
        if len(strategy.buckets.names) > 1 and (row == MISSING).any():
            raise InputError(f"{place(items)}: the item {excerpt(names[row.argmin()])} has no score. Add a row for it.")
        fresh = np.setdiff1d(np.arange(0 if only_labelled else len(listed)), row)
        names, bucket = names + [listed[at] for at in fresh.tolist()], buckets[np.append(row, fresh)]
        queues = Queues(queues.outcome, np.pad(queues.first, (0, len(fresh) * len(strategy.questions)), "edge"))
    elif len(strategy.buckets.names) > 1:
        raise InputError("this strategy starts from a-priori scores. Give --items, a table with item and score.")
    if not names:
        raise InputError("there are no answers yet, and so no items. List them in a table, and give it as --items.")
    return Progress(strategy, names, walk(strategy, queues, tickets(names, seed), bucket), tuple(notes))
