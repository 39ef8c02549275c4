"""Which files some paths stand for."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from checks.documents.config import Config, find_config
from checks.documents.formats import FORMATS, load
from checks.documents.formats.files import MAX_BYTES
from checks.documents.source import UnreadableError

_GENERATED = {"node_modules", "site-packages", "__pycache__", "_build", "_site", "_book", "_freeze", "renv"}
_NOT_NOTES = re.compile(
    r"(?:requirements|constraints|licen[cs]e|copying|cmakelists|robots|sources).*\.txt", re.IGNORECASE
)
_SAMPLE_BYTES = 100_000
_MATHEMATICS = re.compile(
    rb"\\(?:frac|sum|sqrt|begin|math[a-z]+|operatorname|hat|bar|alpha|beta|mu|sigma|theta|lambda|cdot)(?![A-Za-z\\.])"
    rb"|\$[^$\n]{0,200}[=^][^$\n]{0,200}\$"
)
_INCLUDES = re.compile(rb"\\(?:input|include|subfile|(?:sub)?import)\b|\{\{< *include|\{include\}")


def documents(paths: Iterable[Path], *, named_too: bool = False) -> list[Path]:
    """The files named and the documents in the folders named, each once. Raises UnreadableError for a missing one.

    With `named_too`, a file that is named is passed over if a search of its folder would have passed it over.
    """
    found: dict[Path, Path] = {}
    for path in paths:
        if not os.path.exists(path):
            raise UnreadableError(f"{path}: no such file or folder")
        if path.is_dir():
            files = list(_search(path, find_config(path)))
        else:
            files = [] if named_too and not _is_wanted(path, find_config(path)) else [path]
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def without_parts(files: Sequence[Path]) -> list[Path]:
    """A chapter is checked as a part of the file that inputs it, where its macros and its context are."""
    found = {file.resolve(): file for file in files}
    included = {real: _included(file) for real, file in found.items()} if len(found) > 1 else {}
    for real, parts in sorted(included.items(), key=lambda item: -len(item[1])):
        for part in parts - {real} if real in found else ():
            found.pop(part, None)
    return list(found.values())


def is_data(file: Path) -> bool:
    """Is it a text file of records, such as a table or a log? Their lines are mostly digits, or all alike."""
    if file.suffix.lower() not in (".txt", ".text"):
        return False
    sample = _head(file, _SAMPLE_BYTES).replace(b"\0", b"")  # so that UTF-16 looks like ASCII
    lines = [line for line in sample.splitlines() if line.strip()]
    if (len(lines) < 20 and len(sample) < 5000) or _MATHEMATICS.search(sample):
        return False
    shapes = {re.sub(rb"[\w.\x80-\xff-]+| +", b"", line) + b"%d" % (len(line.split()) // 4) for line in lines}
    digits = len(sample) - len(sample.translate(None, b"0123456789"))
    has_powers = sample.count(b"^") > len(lines) / 20
    return not has_powers and (digits > 0.2 * len(sample) or (len(lines) > 200 and len(shapes) < len(lines) / 10))


def _head(file: Path, size: int) -> bytes:
    try:
        with file.open("rb") if file.is_file() else io.BytesIO() as stream:
            return stream.read(size)
    except OSError:
        return b""  # said when the file is checked


def _included(file: Path) -> frozenset[Path]:
    try:
        return load(file).included if _INCLUDES.search(_head(file, MAX_BYTES).replace(b"\0", b"")) else frozenset()
    except UnreadableError:
        return frozenset()  # said when the file is checked


def _is_wanted(file: Path, config: Config) -> bool:
    real = Path(os.path.realpath(file))
    folders = Path(os.path.relpath(file)).parent.parts
    return (
        _is_document(file)
        and not any(name in _GENERATED or (name.startswith(".") and name != "..") for name in folders)
        and not any(_excluded(path, config) for path in (real, *real.parents))
    )


def _is_document(file: Path) -> bool:
    return bool(file.suffix) and file.suffix.lower() in FORMATS and not _NOT_NOTES.fullmatch(file.name)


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
        for path in (Path(folder, name) for name in sorted(names)):
            if _is_document(path) and wanted(path) and os.path.isfile(path):
                yield path


def _excluded(path: Path, config: Config) -> bool:
    if config.root is None or path == config.root or not path.is_relative_to(config.root):
        return False
    names = (path.relative_to(config.root).as_posix(), path.name)
    return any(fnmatch(name, pattern.rstrip("/")) for name in names for pattern in config.exclude)
