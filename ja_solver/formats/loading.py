"""Opening any supported file as a profile."""

import os
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from ja_solver.errors import InputError, excerpt, located, suggestion
from ja_solver.formats.draft import Draft
from ja_solver.formats.files import place, read_text, suffix
from ja_solver.model import Agenda, PairAgenda, Profile
from ja_solver.model.ballots import Labels

_TEXT_FORMATS = dict.fromkeys((".soc", ".soi", ".toc", ".toi"), "preflib") | {
    ".jagg": "jagg",
    ".lp": "asp",
    ".cnf": "dimacs",
    ".dimacs": "dimacs",
}
_TABLES = (".csv", ".tsv", ".tab", ".txt", ".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".toml", *_TEXT_FORMATS, *_TABLES)


def load(
    source: Any,
    profile: Any = None,
    *,
    unranked: str | None = None,
    drop_invalid: bool = False,
    outcome_constraints: Iterable[Any] = (),
    voters_in: str | None = None,
    cells: str | None = None,
) -> Profile:
    """Read a profile, which has no ballots if the file has only an agenda.

    Args:
        source: A scenario, a table, a PrefLib file, `.jagg`, `.lp` or DIMACS; or a frame; or an `Agenda`.
        profile: A table, a frame or another file whose ballots replace those of `source`.
        unranked: `"last"` (the default) ties a voter's unranked alternatives for last place; `"abstain"` does not.
        drop_invalid: Leave irrational ballots out, in place of an error.
        outcome_constraints: More formulas that the outcome must obey.
        voters_in: `"rows"` or `"columns"`, for a table of rankings that could be read either way.
        cells: `"ranks"` or `"names"`, likewise.
    """
    layout = (voters_in, cells)
    with located(place(source)):
        draft = Draft(source) if isinstance(source, Agenda) else _read(source, None, layout)
        if profile is None and not isinstance(draft.ballots, Path):
            loaded = draft.profile(unranked, drop_invalid)
    if profile is not None or isinstance(draft.ballots, Path):
        table = draft.ballots if profile is None else profile
        with located(place(table)):
            agenda = draft.profile(unranked, True).agenda if draft.agenda is None else draft.agenda
            ballots = _on(agenda, _read(table, agenda, layout))
            # A scenario's weights go with the table that it names, and with no other.
            if profile is None and draft.weights is not None:
                if ballots.weights is not None:
                    raise InputError("it has weights, and so has the scenario. Keep one of the two.")
                ballots = replace(ballots, weights=draft.weights)
            loaded = ballots.profile(unranked or draft.unranked, drop_invalid)
    required = [outcome_constraints] if isinstance(outcome_constraints, str) else list(outcome_constraints)
    return loaded.requiring(required) if required else loaded


def _read(source: Any, agenda: Agenda | None, layout: tuple[str | None, str | None]) -> Draft:
    extension = suffix(source) if isinstance(source, str | os.PathLike) else ".csv"
    if extension == ".toml":
        from ja_solver.formats import scenario

        return scenario.read(source)
    if extension in _TEXT_FORMATS:
        draft: Draft = import_module(f"ja_solver.formats.{_TEXT_FORMATS[extension]}").read(read_text(source))
        return draft
    if extension not in _TABLES:
        cause = (
            f"the extension {excerpt(extension)} is not known" if Path(source).is_file() else "there is no such file"
        )
        raise InputError(f"{cause}. {suggestion(extension, SUFFIXES) if Path(source).is_file() else ''}".strip())
    from ja_solver.formats.ballot_tables import read_ballots
    from ja_solver.formats.ranking_tables import Layout

    return read_ballots(source, agenda, Layout(*layout))


def _on(agenda: Agenda, draft: Draft) -> Draft:
    """The ballots of a file that has its own agenda, matched to this one by name."""
    if draft.agenda is agenda or draft.agenda is None:
        return replace(draft, agenda=agenda)
    if isinstance(draft.ballots, Path):
        raise InputError("it names a table of ballots. Give that table instead.")
    own = draft.profile("abstain", drop_invalid=False)
    ballots: list[Any] = own.written()
    if not (isinstance(own.ballots, Labels) and isinstance(agenda, PairAgenda)):
        ballots = [dict(zip(own.agenda.issues, ballot, strict=True)) for ballot in own.judgments]
    elif type(own.agenda) is not type(agenda):
        raise InputError(f"its ballots are no {agenda.noun}s.")
    return Draft(agenda, ballots, own.weights, own.voters, draft.notes)
