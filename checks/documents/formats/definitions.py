"""Where a macro's definition and a command's arguments end. What they mean is for the formula parser to say."""

from __future__ import annotations

import re
from functools import lru_cache

MAX_DEFINITION = 5_000

# After the command: n is a name, o any optional arguments, p a parameter text, g a group, t one token.
_SHAPES = {
    **dict.fromkeys(["newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"], "nog"),
    **dict.fromkeys(["def", "gdef", "edef", "xdef"], "npg"),
    **dict.fromkeys(["DeclarePairedDelimiter", "NewDocumentCommand", "RenewDocumentCommand"], "ngg"),
    **dict.fromkeys(["DeclareDocumentCommand", "ProvideDocumentCommand"], "ngg"),
    **dict.fromkeys(["DeclarePairedDelimiterX"], "noggg"),
    **dict.fromkeys(["NewDocumentEnvironment", "RenewDocumentEnvironment"], "gggg"),
    **dict.fromkeys(["NewEnviron", "RenewEnviron", "newcolumntype"], "gog"),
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
_SPACE = r"[ \t]*(?:\n[ \t]*)?"
_ARGUMENT = {
    "{": re.compile(_SPACE + r"(\{)"),
    "[": re.compile(_SPACE + r"(\[(?:[^\]{}]|\{(?:[^{}]|\{[^{}]*\})*\}){0,600}\])"),
    "<": re.compile(r"(<[\w\s+.,:|@()*-]{1,60}>)"),
    "(": re.compile(r"(\([a-z]*\))"),
    "*": re.compile(r"(\*)"),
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


def arguments(text: str, start: int, shape: str) -> tuple[list[tuple[int, int] | None], int]:
    """The extent of each argument of a command, without its brackets, and where the last one ends.

    In the shape, `{` is a group, `[` an optional argument, `<` an overlay, `(` a trim and `*` a star.
    """
    found: list[tuple[int, int] | None] = []
    for kind in shape:
        opener = _ARGUMENT[kind].match(text, start)
        end = opener and (group_ends(text).get(opener.end() - 1) if kind == "{" else opener.end())
        found.append((opener.start(1) + 1, end - 1) if opener and end else None)
        start = end or start
    return found, start


def defines_command(definer: re.Match[str]) -> bool:
    return _SHAPES[definer["definer"]][0] == "n"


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


def definition(name: str, body: str) -> str:
    """MathJax's way to give a macro, `RR = '\\mathbb{R}'`, as LaTeX's."""
    highest = max((number for number in range(1, 10) if f"#{number}" in body), default=0)
    count = f"[{highest}]" if highest else ""
    return "\\newcommand{\\" + name.removeprefix("\\") + "}" + count + "{" + body + "}"
