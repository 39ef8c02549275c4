"""Which files some paths stand for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from checks.documents.config import Config, find_config
from checks.documents.formats import FORMATS, load
from checks.documents.source import UnreadableError

_GENERATED = {"node_modules", "site-packages", "__pycache__", "_build", "_site", "_book", "_freeze", "renv"}
_NOT_NOTES = re.compile(
    r"(?:requirements|constraints|licen[cs]e|copying|cmakelists|robots|sources).*\.txt", re.IGNORECASE
)


def documents(paths: Iterable[Path]) -> list[Path]:
    """The files named and the documents in the folders named, each once. Raises UnreadableError for a missing one."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not os.path.exists(path):
            raise UnreadableError(f"{path}: no such file or folder")
        for file in _search(path, find_config(path)) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    latex = {real: file for real, file in found.items() if FORMATS.get(file.suffix.lower()) == "latex"}
    # A chapter is checked as a part of the file that inputs it, where its macros and its context are.
    included = {real: _included(file) for real, file in latex.items()} if len(latex) > 1 else {}
    for real, parts in sorted(included.items(), key=lambda item: -len(item[1])):
        for part in parts - {real} if real in found else ():
            found.pop(part, None)
    return list(found.values())


def _included(file: Path) -> frozenset[Path]:
    try:
        return load(file).included
    except UnreadableError:
        return frozenset()  # said when the file is checked


def _search(root: Path, config: Config) -> Iterator[Path]:
    real_root = root.resolve()

    def wanted(path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return not path.name.startswith(".") and real.is_relative_to(real_root) and not _excluded(real, config)

    def refuse(error: OSError) -> None:
        raise UnreadableError(f"{error.filename}: {(error.strerror or 'cannot be read').lower()}")

    for folder, subfolders, names in os.walk(root, onerror=refuse):
        subfolders[:] = [
            name
            for name in sorted(subfolders)
            if name not in _GENERATED
            and wanted(Path(folder, name))
            and not os.path.exists(Path(folder, name, "pyvenv.cfg"))
        ]
        for path in (Path(folder, name) for name in sorted(names) if not _NOT_NOTES.fullmatch(name)):
            if path.suffix and path.suffix.lower() in FORMATS and wanted(path) and os.path.isfile(path):
                yield path


def _excluded(path: Path, config: Config) -> bool:
    if config.root is None or not path.is_relative_to(config.root):
        return False
    names = (path.relative_to(config.root).as_posix(), path.name)
    return any(fnmatch(name, pattern.rstrip("/")) for name in names for pattern in config.exclude)
