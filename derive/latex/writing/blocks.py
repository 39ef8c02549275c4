"""A page of mathematical writing, before it becomes LaTeX or HTML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from derive.latex.writing import glyphs
from derive.latex.writing.prose import runs
from derive.latex.writing.tokens import is_words, safe_math, source, tokenise
from derive.latex.writing.widths import INDENT, break_lines, is_inline, text_width, width


class DisplayedLink(NamedTuple):
    words: str
    target: str = ""  # an anchor in the same document, if there is one


class Lead(NamedTuple):
    """The run-in heading of a paragraph."""

    words: str
    bold: bool = False


Phrase = tuple[str | DisplayedLink | Lead, ...]  # each string is prose with mathematics between dollars


@dataclass(frozen=True)
class Paragraph:
    phrase: Phrase


class Row(NamedTuple):
    """Rows line up where `right` begins."""

    left: str
    right: str
    reason: Phrase = ()


@dataclass(frozen=True)
class DisplayedChain:
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Indented:
    blocks: tuple[Block, ...]
    label: str = ""


@dataclass(frozen=True)
class Tombstone:
    """The square that ends a proof."""


Block = Paragraph | DisplayedChain | Indented | Tombstone
MARGIN = 2.2  # ems taken by each level of indentation
_DEEPEST = 3  # LaTeX nests few lists, and the page is only so wide


def flow(*phrase: str | DisplayedLink | Lead) -> list[Block]:
    """Running text, with the formulas that are too large for a line of it set apart."""
    blocks: list[Block] = []
    pending: list[str | DisplayedLink | Lead] = []
    for part in phrase:
        if not isinstance(part, str):
            pending.append(part)
            continue
        for run, is_math in runs(part):
            last = blocks[-1] if blocks and not pending else None
            if is_math and not is_inline(run):
                words = "".join(part if isinstance(part, str) else "." for part in pending).strip()
                previous = blocks[-1] if blocks and words in ("", "and", "whereas") else None
                if isinstance(previous, DisplayedChain):
                    blocks[-1] = _extended(previous, words, run)
                else:
                    blocks += [Paragraph(tuple(pending))] * bool(words) + [DisplayedChain((formula_row(run),))]
                pending = []
            elif is_math:
                pending.append(f"${run}$")
            else:
                if isinstance(last, DisplayedChain) and run[0] in ".,;":
                    blocks[-1], run = punctuated(last, run[0]), run[1:].lstrip()
                pending += [run.replace("$", r"\$")] * bool(run)
    return blocks + [Paragraph(tuple(pending))] * bool(pending)


def _extended(display: DisplayedChain, conjunction: str, latex: str) -> DisplayedChain:
    """Formulas in a list share a display, and a line too if they are short."""
    *rows, last = display.rows
    word = rf" \quad \text{{{conjunction}}}" if conjunction else ""
    gap = word + r" \quad "
    if not rows and width(last.left + last.right + gap + latex) <= 28:
        return DisplayedChain((last._replace(right=last.right + gap + safe_math(latex)),))
    return DisplayedChain((*rows, last._replace(right=last.right + word), formula_row(latex)))


def punctuated(display: DisplayedChain, mark: str) -> DisplayedChain:
    *rows, last = display.rows
    return DisplayedChain((*rows, last._replace(right=last.right + mark)))


def formula_row(latex: str) -> Row:
    """The formula, divided at its first outer relation."""
    tokens, depth = tokenise(latex), 0
    signs = [r"\iff"] if any(token.head == r"\iff" for token in tokens) else list(glyphs.RELATION)
    for place, token in enumerate(tokens):
        depth += (token.head in glyphs.OPENING) - (token.head in glyphs.CLOSING)
        if depth == 0 and is_words(token):
            break
        if depth == 0 and token.head in signs:
            return Row(source(tokens[:place]), source(tokens[place:]))
    return Row("", source(tokens))


def fitted(display: DisplayedChain, room: float) -> list[Row]:
    """The rows, broken to fit the room. A reason goes with the last line of its row."""
    widest_left = max(width(row.left) for row in display.rows)
    widest_right = max(width(row.right) for row in display.rows)
    aligned = widest_left + widest_right <= room or widest_left <= 0.25 * room
    aligned = aligned and (not display.rows[1:] or all(row.left or _opens_with_sign(row) for row in display.rows))
    lines: list[Row] = []
    for row in display.rows:
        left, right, indent = row.left, row.right, ""
        if not aligned:
            is_chain = any(not other.left and _opens_with_sign(other) for other in display.rows)
            if left and (is_chain or width(left + " " + right) > room):
                lines += _lines("", break_lines(left, room), "")
            else:
                right = f"{left} {right}".lstrip()
            left, indent = "", r"\quad " * _opens_with_sign(Row("", right))
        lines += _lines(left, break_lines(right, room - (widest_left if aligned else len(indent) / 6)), indent)
        lines[-1] = lines[-1]._replace(reason=row.reason)
    return lines


def _opens_with_sign(row: Row) -> bool:
    tokens = tokenise(row.right.lstrip())
    return bool(tokens) and (tokens[0].head in glyphs.RELATION or tokens[0].head == r"\overset")


def _lines(left: str, pieces: list[str], indent: str) -> Iterator[Row]:
    yield Row(left, indent + pieces[0])
    for piece in pieces[1:]:
        yield Row("", indent + r"\quad " * int(INDENT) + "{}" * bool(re.match(r"[-+]", piece)) + piece)


def phrase_width(phrase: Phrase) -> float:
    """In the smaller type that reasons are set in."""
    parts = [run for part in phrase for run in (runs(part) if isinstance(part, str) else [(part.words, False)])]
    return 0.9 * sum(width(run) if is_math else text_width(run) for run, is_math in parts)


def nests(depth: int) -> bool:
    return depth < _DEEPEST
