"""Running text, cut into sentences of words, formulas and citations."""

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


@dataclass(frozen=True)
class Citation:
    """A reference to a numbered equation, by its label or its number."""

    label: str


class Break(Enum):
    LINE = "line"  # ends a sentence, unless a displayed formula comes next
    PARAGRAPH = "paragraph"


Piece: TypeAlias = str | Math | Citation | Break
Atom: TypeAlias = str | Math | Citation  # a string is a lower-case word, one Chinese character, a number or a mark


@dataclass(frozen=True)
class Sentence:
    atoms: tuple[Atom, ...]
    opens_paragraph: bool = False
    is_item: bool = False  # it opened with a label such as "(a)" or "(1)", which is not among its atoms

    @property
    def formulas(self) -> list[Math]:
        return [atom for atom in self.atoms if isinstance(atom, Math)]

    @property
    def citations(self) -> list[Citation]:
        return [atom for atom in self.atoms if isinstance(atom, Citation)]


_ABBREVIATION = re.compile(
    r"\b(?:(?:[a-z]\.){2,}(?:[a-z]\b)?|i\.\s?i\.\s?d\b\.?|i\.\s?e\b\.?|e\.\s?g\b\.?|s\.\s?t\b\.?|r\.v\b\.?"
    r"|(?:eqs?|eqn|cf|resp|figs?|sec|ch|chap|thm|def|prop|vs|approx|al|viz|pp|dr|prof|indep|ind)\.|etc\.(?=\s*(?-i:[a-z,)])))",
    re.IGNORECASE,
)
_ORDER = re.compile(r"\b(S?ARI?MA|AR|MA|VAR|G?ARCH)\s?\([\w, ]{1,9}\)")  # the (1) of AR(1) cites nothing
_NUMBER = r"(?:[A-Z]\.)?\d{1,3}(?:[.-]\d{1,3}){0,2}[a-z]?"
_CITATION = re.compile(
    rf"(?:\b(?i:eqs?|eqn|equations?|formula)|公式|等式|方程|式)\s*(?:\(\s*({_NUMBER})\s*\)|({_NUMBER})\b)"
    rf"|(?<![A-Za-z\d])\(({_NUMBER})\)式?"
)
_ATOM = re.compile(
    r"\d+(?:\.\d+)*|[㐀-鿿]|[^\W\d_㐀-鿿]+(?:['’][a-z]+)?|\.{3}|[.,;:!?()。、×—=<>≤≥≠+±/%\ufffc]|(?<=\s)-{1,3}(?=\s)"
)
_FULL_STOP = re.compile(r"(?<!\\right)(?<!\.)[.。](?:\s|\\[,;:! \\]|\\end\{\w+\*?\}|\\(?:label|tag)\{[^{}]*\}|\})*$")
_DELIMITED = re.compile(r"\$\$(.+?)\$\$|\\\[(.+?)\\\]|\$(.+?)\$|\\\((.+?)\\\)", re.DOTALL)
# Without dollars, the mathematics is what stands between words. A lone "a" is a word unless a verb or sign follows.
_BARE_WORDS = re.compile(
    r"((?:(?<![\\\w{^_])(?:[A-Za-z]?[a-z]{2,}(?![\w(\[{])|[Bb]e|[Ii][sfn]|an|of|by|i\.i\.d\.|"
    r"(?<=\s)a(?=\s+(?!is\b|be\b|and\b)[\w\\]))(?!\w)|[㐀-鿿。，；、]|(?<=[a-z]{2})[,;]|(?<!\.)\.(?=\s|$)|[,;](?=\s+[A-Za-z][a-z]|\s*$))+)"
)
_LABEL = re.compile(r"\(?(?:[a-h]|[ivx]{1,4}|\d{1,2})\)")
ENDS = frozenset(".!?。")
_MARKS = {"×": "by", "-": "—", "--": "—", "---": "—"}
_CARRYING_ON = frozenset([*",;:()其这式", "Where", "Here"])


def pieces_of(text: str) -> list[Piece]:
    """Text with its mathematics between dollars or LaTeX's brackets."""
    pieces: list[Piece] = []
    start = 0
    for match in _DELIMITED.finditer(text):
        group = match.lastindex or 1
        pieces += [text[start : match.start()], Math(match[group], display=group <= 2)]
        start = match.end()
    return [*pieces, text[start:]]


def assumption_pieces(text: str) -> list[Piece]:
    """An assumption as it is typed on a command line, with or without dollars."""
    pieces = pieces_of(text)
    if len(pieces) > 1:
        return pieces
    parts = _BARE_WORDS.split(re.sub(r"(?<=\b\w) x (?=\w\b)", r" \\times ", text.replace("~", r"\sim ")))
    return [part if place % 2 or not part.strip(" ,-") else Math(part.strip(" ,-")) for place, part in enumerate(parts)]


def words_of(text: str) -> list[str]:
    """The words and marks of some plain text, in their own case."""
    return [_MARKS.get(word, word) for word in _ATOM.findall(text)]


def sentences(pieces: Iterable[Piece]) -> Iterator[Sentence]:
    """A sentence runs through a displayed formula, so it holds both the "Then" before and the "where" after."""
    atoms: list[Atom] = []
    opens, is_item = True, False
    pause: Break | None = None
    for item in _items(pieces):
        if isinstance(item, Break):
            pause = item if pause is not Break.PARAGRAPH else pause
            continue
        if atoms and (len(atoms) >= MAX_ATOMS or _starts_anew(atoms[-1], pause, item)):
            yield Sentence(tuple(atoms), opens, is_item)
            atoms, opens, is_item = [], pause is Break.PARAGRAPH and not _is_display(item), False
        if 0 < len(atoms) <= 3 and _is_label(atoms, item):
            atoms, is_item = [], True
        pause = None
        atoms.append(item.lower().replace("’", "'") if isinstance(item, str) else item)
    if atoms:
        yield Sentence(tuple(atoms), opens, is_item)


def _items(pieces: Iterable[Piece]) -> Iterator[Atom | Break]:
    for piece in pieces:
        if not isinstance(piece, str):
            yield piece
            continue
        text = _ORDER.sub(r"\1 ", unicodedata.normalize("NFKC", piece))
        text = _ABBREVIATION.sub(lambda match: re.sub(r"[.\s]", "", match[0]) + " ", text) if "." in text else text
        start = 0
        for match in _CITATION.finditer(text):
            yield from words_of(text[start : match.start()])
            yield Citation(match[match.lastindex or 1])
            start = match.end()
        yield from words_of(text[start:])


def _is_label(atoms: list[Atom], following: Atom) -> bool:
    """Whether these only number an item, as in "(1) Let" and "b) Let", and not as in "(1) implies"."""
    if len(atoms) == 1 and isinstance(atoms[0], Citation):
        return not _is_lower(following) and following not in (",", "和", "与")
    return atoms[-1] == ")" and following not in ENDS and bool(_LABEL.fullmatch("".join(map(str, atoms))))


def _is_display(atom: Atom) -> bool:
    return isinstance(atom, Math) and atom.display


def _is_lower(atom: Atom) -> bool:
    return isinstance(atom, str) and atom[0].islower()


def _starts_anew(last: Atom, pause: Break | None, following: Atom) -> bool:
    if following in ENDS:
        return False
    if isinstance(last, Math):
        if _FULL_STOP.search(last.text[-200:]):
            return following not in ("where", "其")
        if last.display:
            return isinstance(following, str) and not (_is_lower(following) or following in _CARRYING_ON)
    return last in ENDS or (pause is not None and not _is_display(following))
