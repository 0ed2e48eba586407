"""Judgment sets as tables for people, laid out to suit their kind and their size."""

from collections.abc import Sequence

import numpy as np

from ja_solver.errors import plural
from ja_solver.model.agenda import Agenda
from ja_solver.model.judgments import WORDS, as_text
from ja_solver.model.pairs import PairAgenda, RankingAgenda
from ja_solver.model.profile import Profile
from ja_solver.report import Table
from ja_solver.solve import Signs

# A judgment set under its name, such as that of a voter or a rule.
Named = tuple[str, Signs]

_LINE = 100
_MOST_VOTERS = 12
_MOST_ROWS = 40
_MOST_COLUMNS = 10
_SEE_ALL = "-o FILE.csv or --json gives them all."


def lecture_table(agenda: Agenda, *sections: Sequence[Named], title: str = "") -> Table:
    """A row for each judgment set and a column for each issue, with a line between the sections."""
    rows = [[name, *(WORDS[sign] for sign in signs.tolist())] for section in sections for name, signs in section]
    breaks = np.cumsum([len(section) for section in sections[:-1]]).tolist()
    return Table(["", *agenda.issues], rows, title, breaks)


def show(profile: Profile, outcomes: Sequence[Named], *, with_majority: bool = True) -> list[str | Table]:
    """Outcomes, beside the ballots or the tally where those fit."""
    agenda = profile.agenda
    if isinstance(agenda, PairAgenda):
        arranged = [agenda.arrange(signs) for _, signs in outcomes]
        if outcomes and None not in arranged:
            return _arrangements(agenda, outcomes)
    if len(agenda) <= _LINE // 5 and sum(max(len(name), 3) + 2 for name in agenda.issues) <= _LINE:
        majority = (
            [("Majority", profile.tally.majority)]
            if with_majority and len(profile) and "majority" not in dict(outcomes)
            else []
        )
        return [_with_voters(profile, lecture_table(agenda, [*majority, *outcomes]))]
    return _by_issue(profile, outcomes)


def _with_voters(profile: Profile, outcomes: Table) -> Table:
    tally = profile.tally
    above: list[Sequence[object]]
    if len(profile) > _MOST_VOTERS:
        sides = (("For", tally.accept), ("Against", tally.reject))
        above = [[name, *(count * tally.unit for count in side.tolist())] for name, side in sides]
    else:
        weighted = zip(profile.voters, profile.weights, strict=True)
        names = [voter if weight == 1 else f"{voter} (×{Table.cell(weight)})" for voter, weight in weighted]
        above = list(lecture_table(profile.agenda, list(zip(names, profile.ballots.each(), strict=True))).rows)
    return Table(outcomes.header, [*above, *outcomes.rows], breaks=[len(above)])


def _by_issue(profile: Profile, outcomes: Sequence[Named]) -> list[str | Table]:
    agenda, tally, shown = profile.agenda, profile.tally, outcomes[:_MOST_COLUMNS]
    rows = [
        [
            agenda.issues[issue],
            *(int(side[issue]) * tally.unit for side in (tally.accept, tally.reject)),
            *(WORDS[int(signs[issue])] for _, signs in shown),
        ]
        for issue in range(min(len(agenda), _MOST_ROWS))
    ]
    cuts = [
        f"{count} of {plural(total, noun)}"
        for count, total, noun in ((len(rows), len(agenda), "issue"), (len(shown), len(outcomes), "outcome"))
        if count < total
    ]
    table = Table(["issue", "for", "against", *(name for name, _ in shown)], rows)
    return [table, f"Shown: {' and '.join(cuts)}. {_SEE_ALL}" if cuts else ""]


def _arrangements(agenda: PairAgenda, outcomes: Sequence[Named]) -> list[str | Table]:
    labels = np.array([agenda.family.labels(signs > 0) for _, signs in outcomes])
    first = agenda.write(labels[0])
    if len(first) <= _LINE or not isinstance(agenda, RankingAgenda):
        rows = [[name, agenda.write(row)] for (name, _), row in zip(outcomes, labels, strict=True)]
        return [Table(["", agenda.noun], rows)]
    best, worst = labels.min(0) + 1, labels.max(0) + 1
    order = labels[0].argsort()[:_MOST_ROWS].tolist()
    places = [[place, agenda.elements[index]] for place, index in enumerate(order, 1)]
    header = ["place", outcomes[0][0]]
    if len(outcomes) > 1:
        header.append(f"places in the {len(outcomes):,} listed")
        for row, index in zip(places, order, strict=True):
            row.append(f"{best[index]} to {worst[index]}" if best[index] < worst[index] else "")
    cut = f"Shown: {len(order)} of {len(agenda.elements):,} places. {_SEE_ALL}"
    return [Table(header, places), cut if len(order) < len(agenda.elements) else ""]


def full_table(agenda: Agenda, outcomes: Sequence[Signs]) -> Table:
    """Every outcome, numbered, for a spreadsheet."""
    numbered = list(enumerate(outcomes, 1))
    if not isinstance(agenda, PairAgenda):
        rows = [[number, *(WORDS[sign] if sign else None for sign in signs.tolist())] for number, signs in numbered]
        return Table(["outcome", *agenda.issues], rows)
    arranged = [agenda.arrange(signs) for signs in outcomes]
    if None in arranged:
        issues = list(agenda.issues)
        cells = ((number, zip(issues, signs.tolist(), strict=True)) for number, signs in numbered)
        judged = [[number, issue, WORDS[sign] if sign else None] for number, row in cells for issue, sign in row]
        return Table(["outcome", "issue", "judgment"], judged)
    ranked = isinstance(agenda, RankingAgenda)
    members = [
        [number, place, name]
        for number, parts in enumerate(arranged, 1)
        for place, part in enumerate(parts or (), 1)
        for name in ([part] if ranked else part)
    ]
    return Table(["outcome", "rank" if ranked else "group", agenda.key[:-1]], members)


def written(agenda: Agenda, signs: Signs) -> str:
    """A judgment set in one piece of text: as a ranking or partition where it is one."""
    if isinstance(agenda, PairAgenda) and agenda.arrange(signs) is not None:
        return agenda.write(agenda.family.labels(signs > 0))
    return as_text(signs)
