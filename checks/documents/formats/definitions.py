"""Where a macro's definition ends. What it means is for the formula parser to say."""

from __future__ import annotations

import re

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


def group_end(text: str, start: int, limit: int) -> int | None:
    """The offset after the brace that closes the one at `start`."""
    depth = 0
    for match in _BRACE.finditer(text, start, limit):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if depth == 0:
            return match.end()
    return None


def definition_end(text: str, definer: re.Match[str]) -> int | None:
    position, limit = definer.end(), definer.end() + MAX_DEFINITION
    for part in _SHAPES[definer["definer"]]:
        match = _PARTS[part].match(text, position, limit)
        if match is None:
            return None
        end = group_end(text, match.end() - 1, limit) if match.lastgroup == "group" else match.end()
        if end is None:
            return None
        position = end
    return position
