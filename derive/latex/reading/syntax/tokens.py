"""The tokens of mathematics, and what a note over or under a sign makes of it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from enum import Enum

from derive.latex.reading import lexicon as lex
from derive.latex.reading.errors import MAX_NESTING, LimitExceeded, Span


class Type(Enum):
    NAME = "name"
    NUMBER = "number"
    SIGN = "sign"  # operators, relations, brackets, punctuation, and commands such as \frac
    TEXT = "text"
    LABEL = "label"
    GROUP = "group"  # text: its brackets, or "" for braces
    ENVIRONMENT = "environment"
    BAD = "bad"  # text: the cause


@dataclass(slots=True)
class Token:
    type: Type
    text: str
    span: Span
    inner: tuple[Token, ...] = ()
    note: str = ""  # what \overset put on a sign
    wide: bool = False  # whether a space such as \; comes before it
    sign: str = field(init=False)  # the text of a SIGN, and nothing for any other type

    def __post_init__(self) -> None:
        self.sign = self.text if self.type is Type.SIGN else ""


def too_deep(span: Span) -> LimitExceeded:
    return LimitExceeded(f"the formula is nested more than {MAX_NESTING} deep", span)


def word_name(word: str) -> str:
    """The key of a name in upright letters."""
    if word in lex.SPECIAL_WORDS:
        return lex.SPECIAL_WORDS[word]
    if word.lower() in lex.OPERATOR_WORDS and word not in ("Exp", "LN"):
        return lex.operator(lex.OPERATOR_WORDS[word.lower()])
    return word if len(word) == 1 else rf"\mathrm{{{word}}}"


IN_LAW = "in law"
_DEFINING = re.compile(r"def|\\Delta|\\triangle", re.IGNORECASE)
_MODES = {
    "d": re.compile(r"[dDLw]|\\mathcal[DL]|dist|law"),
    "p": re.compile(r"[pP]|\\Pr?|\\mathbbP|Pr|prob"),
    "a.s.": re.compile(r"a\.?s\.?"),
}


def _noted(sign: Token, written: str) -> Token:
    """A sign with something over or under it, which may make it a definition, a kind of limit, or no exact equality."""
    note, text = re.sub(r"\\(text\w*|mathrm|rm|tiny|small|[,;! ]|q?quad)(?![a-z])|[{}\s]", "", written), sign.text
    mode = next((mode for mode, spelling in _MODES.items() if spelling.fullmatch(note)), "")
    if text == "=" and _DEFINING.fullmatch(note.rstrip(".")):
        text = ":="
    elif text == r"\to":
        note = mode or ("other" if note and not re.search(r"\\(to|rightarrow)|\(|ref", note) else sign.note)
    elif text == "=" and mode == "d":
        text, note = r"\approx", IN_LAW
    elif text in ("=", r"\sim") and ((mode and mode != "a.s.") or note in ("a", "approx", r"\cdot", ".", "+", "c")):
        text = r"\approx"
    return replace(sign, text=text, note=note)


def annotated(sign: Token, notes: list[tuple[str, list[Token]]]) -> Token:
    for written, tokens in notes:
        if sign.text == r"\to" and any(token.sign == r"\to" for token in tokens):
            sign = replace(sign, inner=tuple(tokens))
        elif written:
            sign = _noted(sign, written)
    return sign
