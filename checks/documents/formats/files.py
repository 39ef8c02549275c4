"""From a path to text."""

from __future__ import annotations

import stat
from pathlib import Path

from checks.documents.source import UnreadableError

MAX_BYTES = 5_000_000
MAX_NOTEBOOK_BYTES = 200_000_000  # most of a notebook is its plots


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


def decode(data: bytes, name: str) -> str:
    from bs4.dammit import UnicodeDammit

    # The byte-order mark decides, or else the first encoding that fits. Statistical detectors mistake LaTeX for noise.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "gb18030", "windows-1252"])
    text = decoded.unicode_markup
    if text is None or (text and decoded.contains_replacement_characters):
        raise UnreadableError(f"{name}: not text in UTF-8, GB18030, Windows-1252, or UTF-16 with a byte-order mark")
    if "\0" in text:
        raise UnreadableError(f"{name}: not text, since it holds NUL bytes; if it is UTF-16, save it as UTF-8")
    return text


def with_line_feeds(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
