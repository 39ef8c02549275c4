"""Running text, cut into sentences of words and formulas."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeAlias

# No one writes a longer sentence, and reading one costs more than its length.
MAX_ATOMS = 400


@dataclass(frozen=True, eq=False)
class Math:
    """A formula in its sentence. Two are the same only if they stand in the same place."""

    text: str
    display: bool = False
    origin: Any = field(default=None, repr=False)  # whatever the caller needs to find it again


class Break(Enum):
    LINE = "line"  # ends a sentence, unless a displayed formula comes next
    PARAGRAPH = "paragraph"


Piece: TypeAlias = str | Math | Break
Atom: TypeAlias = str | Math  # a lower-case word, one Chinese character, a mark or a formula


@dataclass(frozen=True)
class Sentence:
    atoms: tuple[Atom, ...]
    opens_paragraph: bool = False

    @property
    def formulas(self) -> list[Math]:
        return [atom for atom in self.atoms if isinstance(atom, Math)]


_ABBREVIATION = re.compile(
    r"\b(?:i\.\s?i\.\s?d|w\.r\.t|p\.s\.d|s\.p\.d|p\.d\.f|p\.m\.f|c\.d\.f|i\.\s?e|e\.\s?g|s\.\s?t|r\.v|a\.s|p\.d)\b\.?"
    r"|\b(?:eqs?|eqn|cf|resp|fig|sec|thm|vs|approx|etc|al)\.",
    re.IGNORECASE,
)
_ATOM = re.compile(r"\d+(?:\.\d+)?|[A-Za-z]+(?:['’][a-z]+)?|[㐀-鿿]|\.{3}|[.,;:!?()。、×]")
_FULL_STOP = re.compile(r"(?<!\\right)(?<!\.)[.。](?:\s|\\[,;:! \\]|\\end\{\w+\*?\}|\\(?:label|tag)\{[^{}]*\}|\})*$")
_DELIMITED = re.compile(r"\$\$(.+?)\$\$|\\\[(.+?)\\\]|\$(.+?)\$|\\\((.+?)\\\)", re.DOTALL)
_ENDS = {".", "!", "?", "。"}
_MARKS = {"、": ",", "×": "by"}


def pieces_of(text: str) -> list[Piece]:
    """Text with its mathematics between dollars or LaTeX's brackets."""
    pieces: list[Piece] = []
    start = 0
    for match in _DELIMITED.finditer(text):
        group = match.lastindex or 1
        pieces += [text[start : match.start()], Math(match[group], display=group <= 2)]
        start = match.end()
    return [*pieces, text[start:]]


def words_of(text: str) -> list[str]:
    """The words and marks of some text, in their own case."""
    plain = _ABBREVIATION.sub(lambda match: re.sub(r"[.\s]", "", match[0]) + " ", unicodedata.normalize("NFKC", text))
    return [_MARKS.get(word, word) for word in _ATOM.findall(plain)]


def sentences(pieces: Iterable[Piece]) -> Iterator[Sentence]:
    """A sentence runs through a displayed formula, so it holds both the "Then" before and the "where" after."""
    atoms: list[Atom] = []
    opens = True
    pause: Break | None = None
    for item in _items(pieces):
        if isinstance(item, Break):
            pause = item if pause is not Break.PARAGRAPH else pause
            continue
        if atoms and (len(atoms) >= MAX_ATOMS or _starts_anew(atoms[-1], pause, item)):
            yield Sentence(tuple(atoms), opens)
            atoms, opens = [], pause is Break.PARAGRAPH and not _is_display(item)
        pause = None
        atoms.append(item.lower().replace("’", "'") if isinstance(item, str) else item)
    if atoms:
        yield Sentence(tuple(atoms), opens)


def _items(pieces: Iterable[Piece]) -> Iterator[Atom | Break]:
    for piece in pieces:
        if isinstance(piece, str):
            yield from words_of(piece)
        else:
            yield piece


def _is_display(atom: Atom) -> bool:
    return isinstance(atom, Math) and atom.display


def _starts_anew(last: Atom, pause: Break | None, following: Atom) -> bool:
    if isinstance(following, str) and following in _ENDS:
        return False
    if last in _ENDS if isinstance(last, str) else _FULL_STOP.search(last.text[-200:]):
        return True
    if _is_display(last):
        return not isinstance(following, Math) and not (following[0].islower() or following in ",;:()其这式")
    return pause is not None and not _is_display(following)
