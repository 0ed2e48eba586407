"""Opening any supported file as a profile."""

import os
from collections.abc import Iterable, Mapping, Sized
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from ja_solver.errors import InputError, excerpt, located
from ja_solver.formats import scenario
from ja_solver.formats.draft import Draft, Layout
from ja_solver.formats.files import FilePath, place, read_bytes, read_text, read_toml, suffix
from ja_solver.model import Agenda, PairAgenda, Profile
from ja_solver.model.ballots import Labels
from ja_solver.model.issues import several
from ja_solver.solve import progress

_TEXT_FORMATS = dict.fromkeys((".soc", ".soi", ".toc", ".toi"), "preflib") | {
    ".jagg": "jagg",
    ".lp": "asp",
    ".cnf": "dimacs",
    ".dimacs": "dimacs",
}
_TABLES = (".csv", ".tsv", ".tab", ".txt", ".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".toml", *_TEXT_FORMATS, *_TABLES)
_MANY_BALLOTS = 10_000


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
        cells: What such a table holds: `"ranks"`, `"scores"` (the highest best), `"names"` or `"groups"`.
    """
    layout = Layout.of(voters_in, cells)
    with located(place(source)):
        draft = Draft(source) if isinstance(source, Agenda) else _read(source, None, layout)
    ballots_source = source
    if profile is not None or isinstance(draft.ballots, Path):
        ballots_source = draft.ballots if profile is None else profile
        with located(place(ballots_source)):
            draft = _combined(draft, _read(ballots_source, draft.agenda, layout), replaced=profile is not None)
    with located(place(ballots_source)):
        if isinstance(draft.ballots, Sized) and len(draft.ballots) >= _MANY_BALLOTS:
            progress(f"checking {len(draft.ballots):,} ballots")
        loaded = draft.profile(unranked, drop_invalid)
    required = list(several(outcome_constraints))
    return loaded.requiring(required) if required else loaded


def named_files(path: FilePath) -> list[Path]:
    """The other files that `load` would read for this one."""
    try:
        return list(scenario.named_tables(path, read_toml(path)).values()) if suffix(path) == ".toml" else []
    except InputError:
        return []


def _read(source: Any, agenda: Agenda | None, layout: Layout) -> Draft:
    extension = suffix(source) if isinstance(source, str | os.PathLike) else ".csv"
    if extension == ".toml":
        return scenario.read(source)
    if extension in _TEXT_FORMATS:
        draft: Draft = import_module(f"ja_solver.formats.{_TEXT_FORMATS[extension]}").read(read_text(source))
        return draft
    if extension not in _TABLES:
        # A file that is not there is the likelier mistake.
        read_bytes(source)
        cause = f"the extension {excerpt(extension)} is not known" if extension else "its name needs an extension"
        raise InputError(f"{cause}. Choose from: {', '.join(SUFFIXES)}.")
    from ja_solver.formats.ballot_tables import read_ballots

    return read_ballots(source, agenda, layout)


def _combined(base: Draft, other: Draft, replaced: bool) -> Draft:
    """The ballots of `other` on the agenda of `base`, whose own ballots they may have `replaced`."""
    draft = other if other.agenda is base.agenda else _matched(other, base.agenda)
    draft = replace(draft, unranked=base.unranked if draft.unranked is None else draft.unranked)
    if base.weights is None:
        return draft
    if replaced and (isinstance(base.ballots, Path) or len(base.ballots)):
        if not isinstance(base.weights, Mapping):
            return draft
        return replace(draft, notes=(*draft.notes, "The scenario's weights are for its own ballots, and are not used."))
    if draft.weights is not None:
        raise InputError("it has weights, and so has the scenario. Keep one of the two.")
    return replace(draft, weights=base.weights)


def _matched(draft: Draft, agenda: Agenda) -> Draft:
    """The ballots of a file that has its own agenda, matched to this one by name."""
    if isinstance(draft.ballots, Path):
        raise InputError("it names a table of ballots. Give that table instead.")
    own = draft.profile("abstain", drop_invalid=False)
    ballots: list[Any]
    if not (isinstance(own.ballots, Labels) and isinstance(agenda, PairAgenda)):
        ballots = [dict(zip(own.agenda.issues, ballot, strict=True)) for ballot in own.judgments]
    elif type(own.agenda) is type(agenda):
        ballots = own.written()
    else:
        raise InputError(f"its ballots are no {agenda.noun}s.")
    weights = None if draft.weights is None else own.weights
    return replace(draft, agenda=agenda, ballots=ballots, weights=weights, voters=own.voters)
