"""Project-wide settings, from `[tool.quod]` in the nearest `pyproject.toml`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from checks.documents.formats.definitions import definition
from checks.documents.formats.files import read_text
from checks.documents.source import UnreadableError

_KEYS = ("assume", "macros", "macro-files", "exclude")
_EATEN_BACKSLASH = re.compile(r"[\b\f]|\t(?:imes|heta|op|ext|au|ilde)|\r(?:ho|ight)|\n(?:ewcommand|abla|eq\b)")


@dataclass(frozen=True)
class Config:
    assume: tuple[str, ...] = ()  # sentences that hold in every document
    macros: tuple[str, ...] = ()  # whole definitions, in LaTeX
    macro_files: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()  # patterns of paths that a search of a folder passes over
    root: Path | None = None  # the folder of the file that these came from

    def assuming(self, sentences: str | Iterable[str]) -> Config:
        return replace(self, assume=(*self.assume, *([sentences] if isinstance(sentences, str) else sentences)))


def find_config(path: Path) -> Config:
    """The settings for a file or folder: those of the nearest `pyproject.toml` that has a `[tool.quod]` table."""
    path = path.absolute()
    for folder in (path, *path.parents):
        file = folder / "pyproject.toml"
        if not file.is_file():
            continue
        try:
            tools = tomllib.loads(read_text(file)).get("tool")
        except tomllib.TOMLDecodeError as error:
            raise UnreadableError(f"{file}: not valid TOML: {error}") from None
        if isinstance(tools, dict) and "quod" in tools:
            return _settings(tools["quod"], file)
    return Config()


def _settings(table: object, file: Path) -> Config:
    if not isinstance(table, dict):
        raise UnreadableError(f"{file}: [tool.quod] must be a table")
    if unknown := [key for key in table if key not in _KEYS]:
        raise UnreadableError(f"{file}: [tool.quod] has no setting {unknown[0]!r}; it has {', '.join(_KEYS)}")

    def strings(key: str) -> tuple[str, ...]:
        value = table.get(key, [])
        if key == "macros" and isinstance(value, dict) and all(isinstance(body, str) for body in value.values()):
            value = [definition(name, body) for name, body in value.items()]
        value = [value] if isinstance(value, str) else value
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise UnreadableError(f"{file}: [tool.quod] {key} must be a list of strings, not {value!r}")
        if any(_EATEN_BACKSLASH.search(item) for item in value):
            raise UnreadableError(f"{file}: [tool.quod] {key}: put LaTeX in single quotes, which keep backslashes")
        return tuple(value)

    root = file.parent.resolve()
    macro_files = tuple(root / name for name in strings("macro-files"))
    if outside := [path for path in macro_files if "\0" in str(path) or not path.resolve().is_relative_to(root)]:
        raise UnreadableError(f"{file}: [tool.quod] macro-files: {outside[0]} is outside the project")
    return Config(strings("assume"), strings("macros"), macro_files, strings("exclude"), root)
