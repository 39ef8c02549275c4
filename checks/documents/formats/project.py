"""The files of one document. Nothing is read outside the working folder and its own, wherever a link may point."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from checks.documents.formats.files import MAX_BYTES, fingerprint, read_text, with_line_feeds
from checks.documents.formats.shorthands import Shorthands
from checks.documents.source import Block, Source, UnreadableError

MAX_INPUT_DEPTH = 16
MAX_INPUTS = 1_000


@dataclass
class Project:
    folder: Path | None  # the main file's, against which names are looked up; None where there is no file
    shorthands: Shorthands = field(default_factory=Shorthands)
    included: set[Path] = field(default_factory=set)
    consulted: dict[Path, str] = field(default_factory=dict)
    reading: list[Path] = field(default_factory=list)
    _inputs: int = 0
    _size: int = 0

    def find(self, names: Iterable[str], within: Source) -> Path | None:
        """The first file of one of these names. Raises UnreadableError, with the cause, if there is none."""
        if self.folder is None:
            return None
        names = list(names)
        paths = [folder / name for folder in (self.folder, Path(within.file).parent) for name in names]
        allowed = [path for path in paths if self._allows(path)]
        for path in allowed:
            if self.consult(path) and os.path.isfile(path):
                return path
        cause = "no such file" if allowed == paths else "it is outside the working folder and the document's own"
        raise UnreadableError(f"{names[-1]} was not read: {cause}")

    def consult(self, path: Path) -> bool:
        """Note that the reading depends on a path, and say whether anything is there."""
        self.consulted[path] = self.consulted.get(path) or fingerprint(path)
        return os.path.exists(path)

    def include(self, path: Path, read: Callable[[Source], list[Block]]) -> list[Block]:
        real = path.resolve()
        if real in self.reading:
            raise UnreadableError(f"{path.name} inputs itself, and was read only once")
        if len(self.reading) > MAX_INPUT_DEPTH or self._inputs >= MAX_INPUTS or self._size > MAX_BYTES:
            limits = f"{MAX_INPUT_DEPTH} deep, {MAX_INPUTS} files and {MAX_BYTES / 1e6:.0f} MB"
            raise UnreadableError(f"{path.name} was not read: inputs are limited to {limits}")
        source = Source(os.path.normpath(path), with_line_feeds(read_text(path)))
        self.included.add(real)
        self._inputs += 1
        self._size += len(source.text)
        self.reading.append(real)
        try:
            return read(source)
        finally:
            self.reading.pop()

    def neighbours(self, folders: Iterable[Path], suffix: str) -> Iterator[Source]:
        for folder in filter(self._allows, folders):
            self.consult(folder)
            for path in filter(self._allows, sorted(folder.glob(f"*{suffix}"))):
                self.consult(path)
                try:
                    yield Source(os.path.normpath(path), with_line_feeds(read_text(path)))
                except UnreadableError:
                    continue  # the user did not ask for this file

    def _allows(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return self.folder is not None and any(real.is_relative_to(root.resolve()) for root in (self.folder, Path()))
