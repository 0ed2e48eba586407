"""Rules and axioms as they travel to workers: ours by name, and a user's own with code that a worker may lack.

What is packed changes when the user's code does, and so does the fingerprint of its jobs.
"""

import pickle
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from ja_solver.axioms import Axiom, get_axiom, standard_name
from ja_solver.errors import InputError
from ja_solver.rules import BUILT_IN, RULES, Rule, get_rule
from ja_solver.rules.aggregation import AnyRule

Packed = str | bytes


def _several(chosen: Any, kind: str) -> list[Any]:
    """The members of a list, the names between commas, or else the one thing."""
    members = (
        chosen.split(",") if isinstance(chosen, str) else list(chosen) if isinstance(chosen, Iterable) else [chosen]
    )
    if not members:
        raise InputError(f"name at least one {kind}.")
    return members


def pack_rules(rules: AnyRule | Iterable[AnyRule]) -> dict[str, Packed]:
    """By its name, what `unpack_rule` turns back into each rule, in any process."""
    return _by_name(((get_rule(rule).name, _pack_rule(rule)) for rule in _several(rules, "rule")), "rules")


def _pack_rule(rule: AnyRule) -> Packed:
    found = get_rule(rule)
    own = {name: registered for name, registered in RULES.items() if registered is not BUILT_IN.get(name)}
    name = found.name.partition(":")[0]
    if name in BUILT_IN and name not in own and (isinstance(rule, str) or found is BUILT_IN[name]):
        return rule.strip() if isinstance(rule, str) and ":" in rule else name
    # It may call the user's other rules by name.
    return _by_value((found, own), f"the rule {found.name}")


def unpack_rule(packed: Packed) -> Rule:
    """The rule, in a worker."""
    if isinstance(packed, str):
        return get_rule(packed)
    rule, own = pickle.loads(packed)
    RULES.update(own)
    return get_rule(rule)


def pack_axioms(axioms: str | Axiom | Iterable[str | Axiom]) -> dict[str, Packed]:
    """Likewise for `unpack_axiom`."""
    found = map(get_axiom, _several(axioms, "axiom"))
    return _by_name(((a.name, standard_name(a) or _by_value(a, f"the axiom {a.name}")) for a in found), "axioms")


def unpack_axiom(packed: Packed) -> Axiom:
    """The axiom, in a worker."""
    return get_axiom(packed if isinstance(packed, str) else pickle.loads(packed))


def _by_name(named: Iterable[tuple[str, Packed]], kinds: str) -> dict[str, Packed]:
    distinct: dict[str, Packed] = {}
    for name, packed in named:
        if distinct.setdefault(name, packed) != packed and bytes in (type(packed), type(distinct[name])):
            raise InputError(f"two different {kinds} are called {name}. Give each a name of its own.")
    return distinct


def _by_value(value: object, title: str) -> bytes:
    """A pickle that includes whatever the value uses of the user's modules."""
    import cloudpickle

    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module for name, module in sys.modules.copy().items() if name not in registered and _is_users(name, module)
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        packed: bytes = cloudpickle.dumps(value)
    except Exception as error:
        raise InputError(
            f"cannot send {title} to workers: {error}. "
            "Your functions must not refer to open files, locks or solvers that were made outside them."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    return packed


def _is_users(name: str, module: object) -> bool:
    """Whether this is Python code that is not installed."""
    if type(module) is not ModuleType or module.__name__ != name:
        return False
    file = Path(str(vars(module).get("__file__")))
    ours = file.is_relative_to(sysconfig.get_path("stdlib")) or name.partition(".")[0] == "ja_solver"
    return file.suffix == ".py" and not ours and not {"site-packages", "dist-packages"} & set(file.parts)
