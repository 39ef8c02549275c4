r"""Prose with mathematics between dollars, the form of every reason and remark, as LaTeX, HTML or Unicode.

    "by symmetry of $A^\top A$, 5% of the time"    by symmetry of AᵀA, 5% of the time

Outside the dollars every character stands for itself, except that `\$` is a dollar sign.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from derive.latex.writing import glyphs
from derive.latex.writing.mathml import to_mathml
from derive.latex.writing.tokens import Tokens, escape, is_words, safe_math, source, tokenise
from derive.latex.writing.unicode import latex_to_text, printable

_MATHEMATICS = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])+)\$", re.DOTALL)
_SPOKEN = {r"\quad": " ", r"\iff": " if and only if "}
_TYPOGRAPHY = {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "\u00a0": "~", "√": r"$\surd$"}


def runs(prose: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of words or of mathematics, and whether it is mathematics."""
    for place, run in enumerate(_MATHEMATICS.split(prose)):
        if run:
            yield (run, True) if place % 2 else (run.replace(r"\$", "$"), False)


def prose_to_text(prose: str) -> str:
    return "".join(latex_to_text(run) if is_math else printable(run) for run, is_math in runs(prose))


def prose_to_html(prose: str) -> str:
    return "".join(to_mathml(safe_math(run)) if is_math else html.escape(run) for run, is_math in runs(prose))


def prose_to_latex(prose: str) -> str:
    return "".join(f"${safe_math(run) or '{}'}$" if is_math else words_to_latex(run) for run, is_math in runs(prose))


def words_to_latex(words: str) -> str:
    latex = ""
    for character in re.sub(r'"([^"]*)"', r"“\1”", words):
        if character in _TYPOGRAPHY:
            latex += _TYPOGRAPHY[character]
        elif character in glyphs.FROM_UNICODE:
            latex += rf"\ensuremath{{{glyphs.FROM_UNICODE[character]}}}"
        else:
            latex += escape(character)
    return latex


def as_prose(latex: str) -> str:
    r"""Mathematics with its words taken out of it: `A \text{ is symmetric}` becomes `$A$ is symmetric`."""
    prose, run = "", ""

    def finished() -> str:
        formula = run.strip().removesuffix(",").strip()
        return (f"${formula}$" if formula else "") + "," * run.strip().endswith(",")

    for group in _bracketed(tokenise(latex)):
        first = group[0]
        inside = first.args[0] if first.detail == ("(", ")") else group[1:-1] if first.head == "(" else ()
        if not run.strip() and any(is_words(part[0]) for part in _bracketed(inside)):
            prose += f"({as_prose(source(inside))})"
        elif is_words(first) or first.head in _SPOKEN:
            prose += finished() + (_SPOKEN.get(first.head) or first.detail[0]).replace("$", r"\$")
            run = ""
        else:
            run += source(group)
    return re.sub(" +", " ", prose + finished()).strip()


def _bracketed(tokens: Tokens) -> list[Tokens]:
    """Each token alone, except that a pair of brackets stays with all that is between them."""
    groups: list[Tokens] = []
    depth = 0
    for token in tokens:
        groups.append((*(groups.pop() if depth else ()), token))
        depth = max(0, depth + (token.head in glyphs.OPENING) - (token.head in glyphs.CLOSING))
    return groups
