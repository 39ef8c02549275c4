r"""Mathematics as one line of Unicode, for terminals.

\hat{\beta} = (X^\top X)^{-1} X^\top y       β̂ = (XᵀX)⁻¹Xᵀy
\frac{1}{n} \sum_{i=1}^{n} x_i               (1/n) ∑[i=1..n] xᵢ
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from derive.latex.writing import glyphs
from derive.latex.writing.propositions import to_latex
from derive.latex.writing.tokens import SCRIPTS, Markup, Tokens, cells, is_words, tokenise, visible
from derive.terms import Term

_BLACKBOARD = {"R": "ℝ", "Z": "ℤ", "N": "ℕ", "C": "ℂ"}
_PUNCTUATION = (",", ";")
_ENDS_A_TERM = {*glyphs.BINARY, *glyphs.RELATION, *glyphs.CLOSING, *_PUNCTUATION, r"\text", r"\quad"} - {r"\cdot"}
_STARTS_A_TERM = {*glyphs.BINARY, *glyphs.RELATION, *glyphs.OPENING, *_PUNCTUATION, r"\text", r"\quad"}
_NAMED_OPERATORS = {*glyphs.FUNCTIONS, *glyphs.LARGE, r"\operatorname", r"\mathbb"}


def to_text(term: Term) -> str:
    """Any term, in Unicode."""
    return latex_to_text(to_latex(term))


@lru_cache(maxsize=4096)
def latex_to_text(latex: str) -> str:
    return printable(re.sub(" +", " ", _run(tokenise(latex))).replace(" ,", ",").strip())


def printable(words: str) -> str:
    """Without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in words)


def _run(tokens: Tokens, *, tight: bool = False) -> str:
    tokens = tuple(token for token in visible(tokens) if token.head not in (r"\!", *glyphs.STYLES))
    line, place = "", 0
    while place < len(tokens):
        token, before = tokens[place], _role(tokens[place - 1]) if place else "("
        end = place + 1
        while end < len(tokens) and tokens[end].head in SCRIPTS:
            end += 1
        scripts = {script.head: _run(script.args[0], tight=True) for script in tokens[place + 1 : end]}
        after = _role(tokens[end]) if end < len(tokens) else ")"
        part = _token(token, tight)
        if token.head in _NAMED_OPERATORS and before not in _STARTS_A_TERM:
            line += " "
        if token.head in glyphs.FRACTIONS and (
            scripts or after not in _ENDS_A_TERM or before not in _STARTS_A_TERM or before == r"\cdot"
        ):
            part = f"({part})"
        if token.head in (*glyphs.LARGE, r"\max", r"\min", r"\sup", r"\inf", r"\lim") and scripts:
            part += "[" + "..".join(scripts[kind] for kind in "_^" if kind in scripts) + "] "
        elif (
            token.head in glyphs.RELATION or token.head == r"\overset" or (token.head in glyphs.BINARY and not scripts)
        ):
            unary = token.head in glyphs.BINARY and before in _STARTS_A_TERM
            part = part if tight or unary else f" {part} "
        elif token.head in _PUNCTUATION:
            part += "" if tight else " "
        else:
            marks = "".join(_script(kind, script) for kind, script in scripts.items())
            spelled = any(kind in marks for kind in SCRIPTS) or token.head in (*glyphs.FUNCTIONS, r"\sqrt")
            follows = after not in _ENDS_A_TERM and after not in ("(", r"\left", "/", "'")
            part += marks + " " * (spelled and follows)
        line += part
        place = end
    return line.strip()


def _role(token: Markup) -> str:
    """A text that is a name behaves as a letter does."""
    return "x" if token.head == r"\text" and not is_words(token) else token.head


def _token(token: Markup, tight: bool) -> str:
    head = token.head
    if head == r"\text":
        return token.detail[0]
    if head == r"\begin":
        rows = [[_run(cell) for cell in row] for row in cells(token)]
        if token.detail[0] in ("cases", "aligned"):
            return "{" + "; ".join(" ".join(row) for row in rows) + "}"
        return "det" * (token.detail[0] == "vmatrix") + "[" + "; ".join(", ".join(row) for row in rows) + "]"
    args = [_run(arg, tight=tight) for arg in token.args]
    if head in SCRIPTS:
        return _script(head, args[0])
    if head == r"\left":
        opening, closing = ("" if side == "." else glyphs.GLYPHS.get(side, side) for side in token.detail)
        return opening + args[0] + closing
    if head in glyphs.FRACTIONS:
        top = args[0] if _is_product(token.args[0]) else f"({args[0]})"
        return f"{top}/{_enclosed(token.args[1], args[1])}"
    if head == r"\sqrt":
        return "√" + _enclosed(token.args[0], args[0])
    if head == r"\binom":
        return f"C({args[0]}, {args[1]})"
    if head in glyphs.ACCENTS:
        return unicodedata.normalize("NFC", "".join(letter + glyphs.ACCENTS[head] for letter in args[0]))
    if head == r"\mathbb":
        return _BLACKBOARD.get(args[0], args[0])
    if head == r"\mathbf" and args[0] == "1":
        return "𝟏"
    if len(args) == 2:
        return args[1] + _script("_" if head == r"\underset" else "^", args[0])
    if head in glyphs.SPACES:
        return " "
    return args[0] if args else "′" if head == "'" else glyphs.GLYPHS.get(head, head)


def _script(kind: str, script: str) -> str:
    table = glyphs.SUPERSCRIPTS if kind == "^" else glyphs.SUBSCRIPTS
    if all(character in table for character in script):
        return "".join(table[character] for character in script)
    return kind + (script if len(script) == 1 else f"({script})" if kind == "^" else "{" + script + "}")


def _outer_heads(tokens: Tokens) -> list[str]:
    heads, depth = [], 0
    for token in visible(tokens):
        depth -= token.head in glyphs.CLOSING
        if depth == 0 and token.head not in (*glyphs.CLOSING, *SCRIPTS, *glyphs.SPACES, "'"):
            heads.append(token.head)
        depth += token.head in glyphs.OPENING
    return heads


def _is_product(tokens: Tokens) -> bool:
    loose = {*glyphs.BINARY, *glyphs.LARGE, *glyphs.FRACTIONS, "/", r"\max", r"\nabla"}
    return loose.isdisjoint(_outer_heads(tokens))


def _enclosed(tokens: Tokens, line: str) -> str:
    heads = _outer_heads(tokens)
    called = len(heads) == 2 and heads[0] in _NAMED_OPERATORS and heads[1] in ("(", "[", r"\left")
    single = _is_product(tokens) and (len(heads) == 1 or called or re.fullmatch(r"[\d.]+|[d∂]\w", line))
    return line if single else f"({line})"
