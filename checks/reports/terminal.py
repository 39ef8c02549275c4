"""Colour and width for a terminal, and text that a terminal cannot take for a command."""

from __future__ import annotations

import os
import shutil
import unicodedata
from dataclasses import dataclass
from typing import TextIO

_CODES = {
    **{"refuted": "1;31", "conditional": "1;33", "unknown": "1;35", "proved": "1;32", "tested": "1;36", "given": "1"},
    **{"suspect": "1;33", "strong": "1", "faint": "2", "margin": "34", "help": "32"},
}


def harmless(text: str) -> str:
    """One character for one, with a visible stand-in for each that would move the cursor or reorder the line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() or c in "\u200b\ufeff" else "\ufffd" for c in text)


def cells(text: str) -> int:
    """How many columns the text fills."""
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


@dataclass(frozen=True)
class Terminal:
    colour: bool = False
    width: int = 100

    @classmethod
    def of(cls, stream: TextIO) -> Terminal:
        capable = stream.isatty() and os.environ.get("TERM") != "dumb"
        colour = not os.environ.get("NO_COLOR") and (capable or bool(os.environ.get("FORCE_COLOR")))
        return cls(colour, max(60, shutil.get_terminal_size().columns) if capable else cls.width)

    def paint(self, text: str, style: str) -> str:
        text = harmless(text)
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.colour and text else text
