"""From a path to text."""

from __future__ import annotations

import stat
from pathlib import Path

from checks.documents.source import UnreadableError

MAX_BYTES = 5_000_000
MAX_NOTEBOOK_BYTES = 200_000_000  # most of a notebook is its plots
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(f"{path}: not a regular file")
        if status.st_size > limit:
            raise UnreadableError(f"{path}: {status.st_size / 1e6:.1f} MB is over the limit of {limit / 1e6:.0f} MB")
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise UnreadableError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None


def decode(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise UnreadableError(f"{name}: not text in UTF-8, UTF-16, GB18030 or Windows-1252")
    return str(match)


def with_line_feeds(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
