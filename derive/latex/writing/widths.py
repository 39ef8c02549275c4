r"""How wide mathematics will be, and where to break it.

    break_lines(r"a + b (c + d) + e", room=5)    # ["a + b (c + d)", "+ e"]

Widths are in ems of Computer Modern, and err on the wide side. A break costs more the deeper it lies in brackets.
A fraction, root, bracket or matrix that no line could hold is first unfolded into a form that can be broken.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from derive.latex.writing import glyphs
from derive.latex.writing.tokens import (
    SCRIPTS,
    Markup,
    Tokens,
    cells,
    is_words,
    source,
    strictly,
    text_token,
    tokenise,
    visible,
)

_NARROW = {**dict.fromkeys("ijlt", 0.4), **dict.fromkeys("cegorsz", 0.5), **dict.fromkeys(".,;!'|", 0.3), "I": 0.55}
_BROAD = {"m": 0.9, "w": 0.76, "M": 1.1, "W": 1.1, **dict.fromkeys("HKNX", 0.93), r"\top": 0.8, r"\infty": 1.0}
_LONG = {r"\iff": 2.5, r"\implies": 2.3, r"\dots": 1.35, r"\ldots": 1.35, r"\cdots": 1.35, r"\nabla": 0.85}
_WIDTHS = _NARROW | _BROAD | _LONG | glyphs.SPACES | {" ": 0.0} | dict.fromkeys(glyphs.STYLES, 0.0)
_SCRIPT_SCALE = 0.82  # 7 pt letters are broader than 10 pt ones scaled down
_BEFORE_A_SIGN = {*glyphs.OPENING, *glyphs.RELATION, *glyphs.BINARY, ","}
INDENT = 2.0  # of each line after the first


def text_width(words: str) -> float:
    return sum(
        0.34
        if letter in " ijlftr.,;:'()"
        else 0.86
        if letter in "mwMW%" or not letter.isascii() or letter.isupper()
        else 0.54
        for letter in words
    )


def width(latex: str) -> float:
    return _width(tokenise(latex))


def _width(tokens: Tokens, *, small: bool = False) -> float:
    return sum(_cluster_width(cluster, small) for cluster in _clusters(tokens))


def _clusters(tokens: Tokens) -> list[Tokens]:
    """Each base with its scripts, and the blanks after it."""
    clusters: list[Tokens] = []
    for token in tokens:
        if clusters and token.head in (*SCRIPTS, "'", " "):
            clusters[-1] += (token,)
        else:
            clusters.append((token,))
    return clusters


def _cluster_width(cluster: Tokens, small: bool) -> float:
    base = cluster[0]
    scripts = [_width(token.args[0], small=True) * _SCRIPT_SCALE + 0.07 for token in cluster if token.head in SCRIPTS]
    widest = max(scripts, default=0.0) + 0.3 * sum(token.head == "'" for token in cluster[1:])
    if base.head in (r"\sum", r"\prod", r"\max", r"\min") and not small:
        return max(_token_width(base, small), widest) + 0.17
    return _token_width(base, small) + widest


def _token_width(token: Markup, small: bool) -> float:
    head = token.head
    if head == r"\text":
        return text_width(token.detail[0])
    if head == r"\begin":
        tiny = token.detail[0] == "smallmatrix"
        rows = [[_width(cell, small=small or tiny) for cell in row] for row in cells(token)]
        columns = [max(row[k] for row in rows if k < len(row)) for k in range(max(map(len, rows)))]
        return sum(columns) * _SCRIPT_SCALE + 0.3 * len(columns) if tiny else sum(columns) + len(columns) + 1.0
    if head in (r"\operatorname", r"\mathrm"):
        return text_width(source(token.args[0])) + 0.2
    if token.args:
        inside = max(_width(arg, small=small) for arg in token.args)
        extra = {r"\left": 1.85, r"\sqrt": 1.05, r"\binom": 1.6, r"\overset": 0.6}.get(head, 0.0)
        return (
            0.0
            if head in SCRIPTS
            else inside + extra + 0.28 * (head in glyphs.FRACTIONS) + 0.1 * (head in glyphs.FONTS)
        )
    if head in _WIDTHS:
        return _WIDTHS[head] + 0.17 * (head in ",;" and head != " " and not small)
    if head in glyphs.RELATION or head in glyphs.BINARY:
        return (0.3 if head == r"\cdot" else 0.8) + (0.0 if small else 0.56 if head in glyphs.RELATION else 0.45)
    if head in glyphs.OPENING or head in glyphs.CLOSING:
        return 0.8 if token.detail else 0.5 if len(head) > 1 else 0.39
    if head in glyphs.FUNCTIONS:
        return text_width(head[1:]) + 0.2
    if head in glyphs.LARGE:
        return 1.45
    return 0.5 if head.isdigit() else 0.82 if head.lstrip("\\")[:1].isupper() else 0.6


class _Item(NamedTuple):
    latex: str
    width: float
    cost: float | None  # of a break before it


def break_lines(latex: str, room: float) -> list[str]:
    """Lines that each fit the room, if those after the first are indented by INDENT."""
    tokens = tokenise(latex)
    if _width(tokens) <= room:
        return [source(tokens)]
    items = _items(_unfolded(tokens, room - INDENT - 2.5))
    best: list[tuple[float, int]] = [(0.0, 0)]  # for each prefix: its least cost, and where its last line starts
    for end in range(1, len(items) + 1):
        options, used = [], 0.0
        for start in reversed(range(end)):
            used += items[start].width
            cost = items[start].cost if start else 0.0
            slack = room - used - (INDENT + 0.5) * bool(start)
            if cost is not None:
                options.append(
                    (best[start][0] + cost + 20 + (1e4 * -slack if slack < 0 else 8 * (slack / room) ** 2), start)
                )
            if slack < -room and options:
                break
        best.append(min(options))
    lines, end = [], len(items)
    while end:
        start = best[end][1]
        line = "".join(item.latex for item in items[start:end])
        lines.append(re.sub(r"^(\s|\\quad\b)+|((?<!\\)\s|\\quad\b)+$", "", line))
        end = start
    return lines[::-1]


def _items(tokens: Tokens) -> list[_Item]:
    items, depth, before = [], 0, Markup("(", "(")
    for cluster in _clusters(tokens):
        token = cluster[0]
        cost = _cost(before, token)
        items.append(
            _Item(source(cluster), _cluster_width(cluster, False), None if cost is None else cost + 25 * depth)
        )
        depth = max(0, depth + (token.head in glyphs.OPENING) - (token.head in glyphs.CLOSING))
        before = token
    return items


def _cost(before: Markup, token: Markup) -> float | None:
    if token.head in (",", ";", ".", "!", r"\!", r"\quad") or before.head == r"\!":
        return None
    if token.head in glyphs.CLOSING or before.head in glyphs.OPENING:
        return 600
    if token.head == r"\text" and token.detail[0].startswith(","):
        return 60
    if before.head == r"\quad":
        return 0
    if token.head in glyphs.RELATION:
        return 8
    if token.head in glyphs.BINARY and before.head not in _BEFORE_A_SIGN:
        return 12 if token.head in "+-" else 25
    if before.head in (",", ";") or is_words(before) or is_words(token):
        return 18
    if token.head == "/":
        return 14
    if before.head in (*_BEFORE_A_SIGN, "/", *glyphs.FUNCTIONS, r"\operatorname", r"\mathbb"):
        return 200
    return 400 if token.head.isdigit() or before.head in glyphs.LARGE else 45


def _unfolded(tokens: Tokens, room: float) -> Tokens:
    result: Tokens = ()
    for cluster in _clusters(tokens):
        token = cluster[0]
        if is_words(token) or (token.head == r"\text" and _token_width(token, False) > room):
            result += (*map(text_token, re.findall(r" ?[^ ]{1,20} ?| ", token.detail[0])), *cluster[1:])
        elif _cluster_width(cluster, False) > room and (loose := _loosened(token, room)) is not None:
            result += (*_unfolded(strictly(loose), room), *cluster[1:])
        else:
            result += cluster
    return result


def _loosened(token: Markup, room: float) -> str | None:
    """The same mathematics, in a form that is narrower or that a line may end in."""
    args = [source(arg) for arg in token.args]
    if token.head == r"\left":
        opening, closing = ("" if side == "." else side for side in token.detail)
        opening = {"|": r"\lvert", r"\|": r"\lVert", "": "[" * (closing == "|")}.get(opening, opening)
        closing = "]" if token.detail == (".", "|") else {"|": r"\rvert", r"\|": r"\rVert"}.get(closing, closing)
        return rf"\biggl{opening or '.'} {args[0]} \biggr{closing or '.'}"
    if token.head in glyphs.FRACTIONS:
        return rf"\biggl[ \Bigl( {args[0]} \Bigr) \Big/ \Bigl( {args[1]} \Bigr) \biggr]"
    if token.head == r"\sqrt":
        return rf"\biggl( \Bigl( {args[0]} \Bigr)^{{1/2}} \biggr)"
    if token.head == r"\binom":
        return rf"\operatorname{{binom}} \Bigl( {args[0]}, {args[1]} \Bigr)"
    if token.head != r"\begin":
        return None
    rows = [[source(cell) for cell in row] for row in cells(token)]
    if token.detail[0] in ("cases", "aligned"):
        return r"\Bigl\{ " + r"; \quad ".join(r" \quad ".join(row) for row in rows) + r" \Bigr\}"
    small = rf"\left(\begin{{smallmatrix}}{args[0]}\end{{smallmatrix}}\right)"
    if token.detail[0] in ("pmatrix", "bmatrix") and width(small) <= room - 1:
        return small
    name = r"\det" * (token.detail[0] == "vmatrix")
    return name + r"\Bigl[ " + r"; \quad ".join(", ".join(row) for row in rows) + r" \Bigr]"


def is_inline(latex: str) -> bool:
    """Whether it sits well in a line of text, where TeX can break it only at its outer signs."""
    tokens = visible(tokenise(latex))
    if len(tokens) == 1 and tokens[0].head == r"\begin":  # a small matrix that is the subject of a sentence
        return len(cells(tokens[0])) <= 3 and _width(tokens) <= 13
    latex = re.sub(r"\\frac\{\d+\}\{\d+\}", "", latex)  # a fraction of numerals is no trouble
    if any(len(cells(token)) > 1 for token in tokens if token.head == r"\begin") or latex.count(r"\frac") > 2:
        return False
    if any(token.head == r"\frac" and re.search(r"\\(sum|prod|int)_", token.source) for token in tokens):
        return False
    longest = run = 0.0
    for cluster in _clusters(tokens):
        run += _cluster_width(cluster, False)
        longest = max(longest, run)
        run *= cluster[0].head not in glyphs.RELATION and cluster[0].head not in glyphs.BINARY
    tall = re.search(r"\\(frac|left)", latex) is not None
    return longest <= 13 and _width(tokens) <= (13 if tall else 22)
