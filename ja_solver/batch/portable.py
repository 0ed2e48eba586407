"""Rules as they travel to workers: ours by name, and a user's own with their code, which a worker may lack."""

import pickle
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

from ja_solver.errors import InputError
from ja_solver.rules import BUILT_IN, RULES, Rule, get_rule
from ja_solver.rules.aggregation import AnyRule

Packed = str | bytes


def pack(rule: AnyRule) -> Packed:
    """What `unpack` turns back into the rule, in any process. It changes when a user's code does."""
    found = get_rule(rule)
    own = {name: registered for name, registered in RULES.items() if registered is not BUILT_IN.get(name)}
    name = found.name.partition(":")[0]
    if name in BUILT_IN and name not in own and (isinstance(rule, str) or found is BUILT_IN[name]):
        return rule.strip() if isinstance(rule, str) and ":" in rule else name
    import cloudpickle

    # The rule may call helpers in the user's modules, and the user's other rules by name.
    modules = [module for module in list(sys.modules.values()) if _is_users(module)]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        packed: bytes = cloudpickle.dumps((found, own))
    except Exception as error:
        raise InputError(
            f"cannot send the rule {found.name} to workers: {error}. "
            "Your rules must not refer to open files, locks or solvers that were made outside them."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    return packed


def unpack(packed: Packed) -> Rule:
    """The rule, in a worker."""
    if isinstance(packed, str):
        return get_rule(packed)
    rule, own = pickle.loads(packed)
    RULES.update(own)
    return get_rule(rule)


def _is_users(module: object) -> bool:
    """Whether this is Python code from outside the installation, and not yet set to travel by value."""
    import cloudpickle

    if type(module) is not ModuleType or sys.modules.get(name := module.__name__) is not module:
        return False
    file = str(vars(module).get("__file__"))
    installed = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]))
    return (
        file.endswith(".py")
        and not any(map(Path(file).is_relative_to, installed))
        and not {"site-packages", "dist-packages"} & set(Path(file).parts)
        and name not in cloudpickle.list_registry_pickle_by_value()
    )
