"""From a path to text."""

from __future__ import annotations

import hashlib
import os
import stat
from pathlib import Path

from checks.documents.source import UnreadableError

MAX_BYTES = 5_000_000
MAX_NOTEBOOK_BYTES = 200_000_000  # most of a notebook is its plots
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252")


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(f"{path}: not a regular file")
        if status.st_size > limit:
            raise UnreadableError(f"{path}: {status.st_size / 1e6:.1f} MB is over the limit of {limit / 1e6:.0f} MB")
        return decode(path.read_bytes(), str(path)) if status.st_size else ""
    except OSError as error:
        raise UnreadableError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None


def fingerprint(path: Path) -> str:
    """Changes when a file's content or a folder's LaTeX files do, or when a link comes to lead elsewhere."""
    try:
        if path.is_dir():
            return repr(sorted(name for name in os.listdir(path) if name.endswith((".tex", ".sty"))))
        if not path.is_file() or path.stat().st_size > MAX_NOTEBOOK_BYTES:
            return ""
        with path.open("rb") as file:
            return os.path.realpath(path) + hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return ""


def decode(data: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding="gb18030", max_bytes=len(data))
    try:
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise UnreadableError(f"{name}: not text in UTF-8, UTF-16, GB18030 or Windows-1252") from None
    if "\0" in text:
        raise UnreadableError(f"{name}: not text, since it holds NUL bytes")
    return text.removeprefix("\ufeff")


def with_line_feeds(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
