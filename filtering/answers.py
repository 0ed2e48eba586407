"""Recorded labels as the outcomes of a strategy's questions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annotation import MISSING, Labels, Survey, matched, read_gold, truth_value
from filtering.model import Codes, Question
from filtering.strategy import Strategy
from filtering.walking import Queues
from ja_solver.errors import InputError, excerpt, listing, located, plural, unknown, within_limit
from ja_solver.formats.files import place
from ja_solver.model.names import Names, loose

_MAX_QUEUES = 200_000_000


def says_yes(name: Any) -> bool | None:
    """Whether a label means yes or no, if it means either. Pass is yes."""
    return {"fail": False, "pass": True}.get(loose(name), truth_value(name))


def positions(names: Sequence[Any], known: tuple[str, ...], what: str) -> Codes:
    """Where each name stands among the known ones. All words for yes are one, and so are those for no."""
    found, meanings = matched(names, known), [says_yes(name) for name in known]
    if meanings.count(True) == meanings.count(False) == 1:
        for at in np.flatnonzero(found == MISSING).tolist():
            if (meaning := says_yes(names[at])) is not None:
                found[at] = meanings.index(meaning)
    if (found == MISSING).any():
        raise unknown(what, names[int(found.argmin())], known)
    return found


def first_answers(labels: Labels) -> Labels:
    """Without the answers in which a worker changed their mind, since a decision may already rest on the first."""
    if labels.split is None:
        return labels
    is_first = np.zeros(len(labels), bool)
    is_first[np.unique(np.c_[labels.item, labels.annotator], axis=0, return_index=True)[1]] = True
    return replace(labels.take(is_first), split=None)


def reworded(notes: Iterable[str]) -> tuple[str, ...]:
    """The reader's notes, as they hold after `first_answers`."""
    return tuple(note.replace("that vote is split equally", "only the first counts") for note in notes)


def _questions_of(strategy: Strategy, name: str, labels: Labels) -> Codes:
    """The question that each annotator answered under this name: by the name, and if that leaves several, by who."""
    questions = strategy.questions
    candidates = list(range(len(questions)))
    if name and (len(questions) > 1 or questions[0].subject):
        subjects = [question.subject for question in questions]
        known = Names("question", dict.fromkeys(filter(None, [*(question.name for question in questions), *subjects])))
        name = known.names[known.index(name)]
        candidates = [at for at in candidates if questions[at].name == name] or [
            at for at in candidates if subjects[at] == name
        ]
    if len(candidates) == 1:
        return np.full(len(labels.annotators), candidates[0])
    knows = np.array([matched(labels.annotators, list(questions[at].workers)) != MISSING for at in candidates])
    if len(unclear := np.flatnonzero(knows.sum(axis=0) != 1)):
        raise InputError(
            f"it is not clear what {excerpt(labels.annotators[unclear[0]])} was asked. "
            f"Add a column 'question' with one of: {listing([questions[at].name for at in candidates])}."
        )
    return np.asarray(np.take(candidates, knows.argmax(axis=0)))


def _kinds_of(question: Question, annotators: list[Any]) -> tuple[Codes, Codes]:
    """The kind of each annotator, and which of them are strangers whose kind is a guess."""
    found = matched(annotators, list(question.workers))
    if question.others is None and (found == MISSING).any():
        raise InputError(
            f"the strategy does not know how able {excerpt(annotators[found.argmin()])} is. "
            "List them in the model, under the members of their kind of worker."
        )
    return np.array([*question.workers.values(), question.others or 0])[found], (found == MISSING) & bool(
        question.others
    )


def queue_up(strategy: Strategy, survey: Survey, shuffle: int | None = None) -> tuple[Queues, list[str]]:
    """The answers of each item in the order of the file, or in a random one from this seed, and notes on them."""
    if len(strategy.questions) == 1 < len(survey.questions):
        raise InputError(f"it has several questions ({listing(list(survey.questions))}). Keep the rows of one.")
    within_limit(len(survey.items) * len(strategy.questions), _MAX_QUEUES, "items times questions")
    parts, strangers = [np.empty((3, 0), int)], 0
    for name, labels in zip(survey.questions, map(first_answers, survey.questions.values()), strict=True):
        asked = _questions_of(strategy, name, labels)[labels.annotator]
        for at in np.flatnonzero(np.bincount(asked)).tolist():
            votes, question = labels.take(asked == at), strategy.questions[at]
            said = np.flatnonzero(np.bincount(votes.label)).tolist()
            answer = np.zeros(len(votes.categories), int)
            answer[said] = positions([votes.categories[code] for code in said], question.answers, "answer")
            kind, is_stranger = _kinds_of(question, list(votes.annotators))
            outcome = strategy.outcomes[at][kind[votes.annotator], answer[votes.label]]
            parts.append(np.array([votes.item, np.full(len(votes), at), outcome]))
            strangers += int(is_stranger[votes.annotator].sum())
    rows = np.hstack(parts)
    item, asked, outcome = rows if shuffle is None else np.random.default_rng(shuffle).permutation(rows, axis=1)
    notes = [f"{plural(strangers, 'answer')} by new workers counted as those of an average one."] if strangers else []
    return Queues.of(item, asked, outcome, len(survey.items), len(strategy.questions)), [
        *reworded(survey.notes),
        *notes,
    ]


def read_truth(
    gold: Any, items: Sequence[Any], truths: tuple[str, ...], layout: dict[str, Any]
) -> tuple[Codes, list[str]]:
    """The truth of each item, or -1, and notes on the gold."""
    if gold is None:
        return np.full(len(items), MISSING), []
    nothing = np.empty(0, np.int32)
    read = read_gold(gold, Labels(nothing, nothing, nothing, items, [], []), **layout)
    given = np.unique(read.label[read.label != MISSING])
    truth = np.full(len(read.categories) + 1, MISSING)
    with located(place(gold)):
        truth[given] = positions([read.categories[code] for code in given], truths, "gold label")
    # The reader's last note is that no annotator chose these labels, as it was shown none.
    return truth[read.label], list(read.notes[:-1])
