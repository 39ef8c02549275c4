"""Find the function that `MODULE:FUNCTION` or `FILE.py:FUNCTION` names. This runs the user's code."""

from __future__ import annotations

import difflib
import importlib
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from checks.audit.errors import AuditError
from checks.audit.introspection import Method, is_method

LOADED_FROM = "__quod_loaded_from__"  # on a module that was run from a file: the path, as the user typed it


def load(target: str) -> Callable[..., object] | Method:
    place, _, name = target.rpartition(":")
    if not place or not name:
        raise AuditError(f"the target must be MODULE:FUNCTION or FILE.py:FUNCTION, not {target!r}")
    is_file = place.endswith(".py")
    if is_file and not Path(place).is_file():
        raise AuditError(f"there is no file {place}")
    try:
        found: object = _run_file(place) if is_file else _import(place)
    except (Exception, SystemExit) as error:
        raise AuditError(f"cannot import {place}: {type(error).__name__}: {error}") from error
    for part in name.split("."):
        if not hasattr(found, part):
            near = difflib.get_close_matches(part, dir(found))
            raise AuditError(f"{place} has no {name}" + (f" (did you mean {' or '.join(near)}?)" if near else ""))
        owner, found = found, getattr(found, part)
    if isinstance(owner, type) and is_method(owner, part):
        return Method(owner, part)
    if not callable(found):
        raise AuditError(f"{target} is a {type(found).__name__}, not a function")
    return found


def _import(module: str) -> ModuleType:
    """The working directory is searched first, as `python -m` does."""
    _search_first(Path.cwd())
    return importlib.import_module(module)


def _run_file(place: str) -> ModuleType:
    path = Path(place).resolve()
    package = [*_packages_above(path)]
    if package:  # only an import by its full name lets relative imports work
        _search_first(package[-1].parent)
        return importlib.import_module(".".join([*(folder.name for folder in reversed(package)), path.stem]))
    _search_first(path.parent)
    # Its own name could displace a module that is in use, such as `statistics`.
    spec = importlib.util.spec_from_file_location("_quod_target", path)
    assert spec and spec.loader  # the suffix is .py
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    setattr(module, LOADED_FROM, place)
    spec.loader.exec_module(module)
    return module


def _packages_above(path: Path) -> list[Path]:
    return [path.parent, *_packages_above(path.parent)] if path.with_name("__init__.py").is_file() else []


def _search_first(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
