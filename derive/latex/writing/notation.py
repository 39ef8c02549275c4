r"""Printed pieces, how tightly they bind, and the notation for numbers, names and brackets.

A piece is bracketed only where its level is below what its place needs: `a + b` is a SUM, so as a factor it becomes
`(a + b)`, and `x_i^2` is a POWER, which a factor may be and a base may not.
"""

from __future__ import annotations

import re
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from derive.latex.writing import glyphs
from derive.latex.writing.tokens import SCRIPTS, safe_math, tokenise, visible


class Level(IntEnum):
    CLAUSE = 0  # "if ..., then ...", "there is ..."
    IFF = 1
    QUANTIFIED = 2  # "... for all x"
    OR = 3
    AND = 4
    RELATION = 5
    SUM = 6
    NEGATIVE = 7
    OPERATION = 8  # a/b, a ⊗ b
    PRODUCT = 9
    FRACTION = 10
    POWER = 11  # takes no further superscript
    INDEXED = 12  # takes no further subscript
    ATOM = 13


class Piece(NamedTuple):
    latex: str
    level: Level = Level.ATOM
    greedy: bool = False  # ends in an operator, such as a sum, that would swallow a factor after it

    def at(self, level: Level) -> str:
        return self.latex if self.level >= level else fence(self.latex)


_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|left)(?![a-z])")
_MOST_PLACES = 12


def fence(latex: str, opening: str = "(", closing: str = ")") -> str:
    """Put delimiters around, as tall as what is inside."""
    if opening[-1].isalpha():
        latex = f" {latex} "
    return rf"\left{opening}{latex}\right{closing}" if _TALL.search(latex) else opening + latex + closing


def call(name: str, *arguments: str, brackets: tuple[str, str] = ("(", ")")) -> str:
    fenced = fence(", ".join(arguments), *brackets)
    return name + (r"\!" if fenced.startswith(r"\left") else "") + fenced


def script(latex: str) -> str:
    return latex if len(latex) == 1 or latex in glyphs.LETTERS else "{" + latex + "}"


def decimal(value: Fraction, places: int) -> str:
    digits = str(abs(value.numerator) * 10**places // value.denominator).rjust(places + 1, "0")
    return "-" * (value < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def numeral(value: Fraction, *, inline: bool = False) -> Piece:
    """Halves and quarters below 1 are fractions, and any other number that a short decimal gives exactly is one."""
    if value < 0:
        return Piece("-" + numeral(-value, inline=inline).latex, Level.NEGATIVE)
    top, bottom = value.numerator, value.denominator
    places = next((places for places in range(_MOST_PLACES + 1) if 10**places % bottom == 0), None)
    if places is not None and (bottom == 1 or bottom % 5 == 0 or (value > 1 and places <= 3 and not inline)):
        return Piece(decimal(value, places), Level.INDEXED)
    return (
        Piece(f"{top}/{bottom}", Level.OPERATION) if inline else Piece(rf"\frac{{{top}}}{{{bottom}}}", Level.FRACTION)
    )


@lru_cache(maxsize=4096)
def written(latex: str) -> Piece:
    """A name or a label, made safe, at the level that its look implies."""
    latex = safe_math(re.sub(r"^[A-Za-z]{3,}(?=$|[_^(])", r"\\mathrm{\g<0>}", latex)) or r"\square"
    heads, depth = [], 0
    for token in visible(tokenise(latex)):
        depth -= token.head in glyphs.CLOSING
        if depth == 0 and token.head not in glyphs.OPENING and token.head not in glyphs.SPACES:
            heads.append(")" if token.head in glyphs.CLOSING or token.head == r"\left" else token.head)
        depth += token.head in glyphs.OPENING
    if depth or any(head in glyphs.BINARY or head in glyphs.RELATION or head in ("/", ",") for head in heads):
        return Piece(latex, Level.SUM)
    if not heads or heads[0] in (*SCRIPTS, "'"):
        return Piece("{" + latex + "}")
    bases = [head for head in heads if head not in (*SCRIPTS, "'")]
    if len(bases) > 1 and bases[1:] != [")"]:
        return Piece(latex, Level.PRODUCT, greedy=any(head in glyphs.LARGE for head in heads))
    if bases[0] in glyphs.FRACTIONS:
        return Piece(latex, Level.FRACTION)
    scripts = heads[heads.index(bases[-1]) + 1 :]
    if "^" in scripts or "'" in scripts:
        return Piece(latex, Level.POWER)
    return Piece(latex, Level.INDEXED if len(heads) > 1 else Level.ATOM)


_ABOVE = re.compile(r"(.+)\^\{([(\[])\\cdot([)\]])\}")
_AMONG = re.compile(r"(.+)\^\{([^^]*\\circ[^^]*)\}")


def with_indices(name: str, indices: list[str]) -> Piece | None:
    r"""A member of a family whose name shows where its indices go: `x^{(\cdot)}` above, `y^{\circ,\cdot}` below."""
    if above := _ABOVE.fullmatch(name):
        below = "_" + script(",".join(indices[1:])) if indices[1:] else ""
        return Piece(f"{written(above[1]).at(Level.ATOM)}{below}^{{{above[2]}{indices[0]}{above[3]}}}", Level.POWER)
    among = _AMONG.fullmatch(name)
    if among is None or among[2].count(r"\circ") != len(indices):
        return None
    places = iter(indices)
    return written(among[1] + "_{" + re.sub(r"\\circ", lambda _: next(places), among[2]) + "}")


def symbol_name(name: str) -> Piece:
    r"""A symbol. One that is a numbered member, such as `W^{(1)}`, is printed as that."""
    family, _, number = name.rpartition("_")
    digits = re.fullmatch(r"\{([\d,]+)\}", number)
    return (digits and with_indices(family, digits[1].split(","))) or written(name)


def listed(items: list[str], conjunction: str = "and") -> str:
    """Words in a row: "a, b and c"."""
    return f" {conjunction} ".join([", ".join(items[:-1]), items[-1]] if len(items) > 1 else items)
