"""Where a macro's definition ends. What it means is for the formula parser to say."""

from __future__ import annotations

import re
from functools import lru_cache

MAX_DEFINITION = 5_000

# After the command: n is a name, o any optional arguments, p a parameter text, g a group, t one token.
_SHAPES = {
    **dict.fromkeys(["newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"], "nog"),
    **dict.fromkeys(["def", "gdef", "edef", "xdef"], "npg"),
    **dict.fromkeys(["DeclarePairedDelimiter", "NewDocumentCommand", "RenewDocumentCommand"], "ngg"),
    **dict.fromkeys(["newenvironment", "renewenvironment"], "gogg"),
    "DeclareMathOperator": "ng",
    "let": "nt",
}
DEFINER = re.compile(rf"\\(?P<definer>{'|'.join(_SHAPES)})(?![A-Za-z@])\*?")
_TOKEN = r"(?:\\[A-Za-z@]+|\\.|[^\s{}\\])"
_PARTS = {
    "n": re.compile(rf"\s*(?:\{{\s*{_TOKEN}\s*\}}|{_TOKEN})"),
    "o": re.compile(r"(?:\s*\[[^\]]*\])*"),
    "p": re.compile(r"[^{}\n]*"),
    "t": re.compile(rf"\s*=?\s*{_TOKEN}"),
    "g": re.compile(rf"\s*(?:(?P<group>\{{)|{_TOKEN})"),
}
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


@lru_cache(maxsize=8)
def group_ends(text: str) -> dict[int, int]:
    """For each opening brace that is closed, the offset after its partner."""
    ends, opened = {}, []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == "}" and opened:
            ends[opened.pop()] = brace.end()
    return ends


def definition_end(text: str, definer: re.Match[str]) -> int | None:
    position, limit = definer.end(), definer.end() + MAX_DEFINITION
    for part in _SHAPES[definer["definer"]]:
        match = _PARTS[part].match(text, position, limit)
        if match is None:
            return None
        end = group_ends(text).get(match.end() - 1) if match.lastgroup == "group" else match.end()
        if end is None or end > limit:
            return None
        position = end
    return position
