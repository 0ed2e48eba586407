"""The scenario file: an agenda and its ballots in TOML."""

from collections import Counter
from pathlib import Path
from typing import Any

from ja_solver.errors import InputError, located, unknown
from ja_solver.exact import spell
from ja_solver.formats.draft import Draft
from ja_solver.formats.files import FilePath, read_toml
from ja_solver.logic import quote
from ja_solver.model import Agenda, Profile, Ranks
from ja_solver.model.agenda import KEYS
from ja_solver.model.ballots import ABSENT

VERSION = 1
_OWN_KEYS = ("ballots", "weights", "unranked", "title", "description", "version")


def read(path: FilePath) -> Draft:
    """The scenario in a file. Where `ballots` names a table, the draft's ballots are its path."""
    keys = read_toml(path)
    if not keys:
        raise InputError("it is empty.")
    if str(version := keys.get("version", VERSION)) != str(VERSION):
        raise InputError(f"it has format version {version}, and this program reads version {VERSION}. Upgrade it.")
    for key in keys:
        if key not in (*KEYS, *_OWN_KEYS):
            raise unknown("key", key, (*KEYS, *_OWN_KEYS))
    _refuse_misplaced_keys(keys)
    tables = named_tables(path, keys)
    if "costs" in tables:
        from ja_solver.formats.costs import read_costs

        with located(tables["costs"]):
            keys["costs"] = read_costs(tables["costs"])
    if isinstance(keys.get("costs"), dict) and not keys.keys() & {"issues", "alternatives", "elements"}:
        keys["issues"] = list(map(quote, keys["costs"]))
    agenda = Agenda.from_keys({key: value for key, value in keys.items() if key in KEYS})
    ballots = tables.get("ballots", keys.get("ballots", ()))
    return Draft(agenda, ballots, keys.get("weights"), unranked=keys.get("unranked"))


def named_tables(path: FilePath, keys: dict[str, Any]) -> dict[str, Path]:
    """The files that a scenario's keys name, which are relative to its folder."""
    return {key: Path(path).parent / keys[key] for key in ("costs", "ballots") if isinstance(keys.get(key), str)}


def _refuse_misplaced_keys(keys: dict[str, Any]) -> None:
    """In TOML, a key typed below a table's header lands in that table."""
    for name, table in keys.items():
        for key in table if isinstance(table, dict) else ():
            lost_budget = key == "budget" and "costs" in keys and key not in keys
            if lost_budget or (key in KEYS and isinstance(table[key], list)):
                raise InputError(f"{key} stands inside [{name}]. Move it above the first [table].")


def write(profile: Profile, title: str = "") -> str:
    """The text of a scenario that `load` reads back as this profile."""
    import tomli_w

    return tomli_w.dumps({"version": VERSION} | ({"title": title} if title else {}) | keys_of(profile))


def keys_of(profile: Profile) -> dict[str, Any]:
    """The keys of a scenario that give the agenda and the ballots."""
    voters = profile.voters
    if max(Counter(voters).values(), default=0) > 1:
        voters = [f"{voter} ({number})" for number, voter in enumerate(voters, 1)]
    weights = zip(voters, profile.weights, strict=True)
    abstains = isinstance(profile.ballots, Ranks) and (profile.ballots.matrix == ABSENT).any()
    keys = {
        **profile.agenda.keys(),
        "unranked": "abstain" if abstains else "",
        "ballots": dict(zip(voters, profile.written(), strict=True)),
        "weights": {voter: int(w) if w.denominator == 1 and w < 2**63 else spell(w) for voter, w in weights if w != 1},
    }
    return {key: value for key, value in keys.items() if value}
