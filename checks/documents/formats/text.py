r"""Plain text, in which LaTeX may stand with no delimiters at all.

A line is cut into tokens at spaces and Chinese characters. A formula is a run of tokens with no word among them and
at least one that is plainly mathematics, less the punctuation and unpaired brackets at its ends:

    so \bar x = \frac{s}{n}, where n is the count       ->      so $\bar x = \frac{s}{n}$, where $n$ is the count
    记\mu=\mathrm E(x),\mu为常数                          ->      记$\mu=\mathrm E(x)$,$\mu$为常数

A run that words cut short (`total + a = b`) stays prose, since its remainder would be a claim that nobody made.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby

from checks.documents.formats.builder import Builder
from checks.documents.formats.definitions import group_ends
from checks.documents.formats.displays import DISPLAYS
from checks.documents.formats.excerpts import blanked, plain
from checks.documents.formats.islands import CJK, MARK, Island, Skeleton, formula
from checks.documents.formats.markup import MarkupScanner
from checks.documents.formats.project import Project
from checks.documents.source import Block, Boundary, Excerpt, Source, SourceSpan

_Range = tuple[int, int]

_BULLET = re.compile(r"[ \t]*(?:[-*•·][ \t]+|\(?\d{1,2}[.)][ \t]+|\d{1,2}、)")
_NUMBERED = re.compile(r"(?P<marks>#{1,6}) +|(?P<number>\d{1,2}(?:\.\d{1,2})+)\.? +(?=[^\d=+*/<>\\-])")
_TITLE = re.compile(rf"(?!.*[为是则故有即得设令记。])[A-Z{CJK}][\w ()'-]{{1,48}}")
_FUNCTIONS = "Var|Cov|Corr|var|cov|corr|tr|trace|det|diag|rank|log|ln|exp|sin|cos|tanh?|sqrt|min|max"
_SMALL_WORDS = re.compile(r"(?i:an|as|at|be|by|if|in|is|it|of|on|or|so|to|we|and|are|for|the|let|has|get|not|but)")
_STRONG = re.compile(r"\\[A-Za-z|]|[=^<>≤≥≠≈∑∏∫∂∇√∈α-ωΑ-Ω²³ᵀ₀-₉]|(?<![A-Za-z]{3})_(?![a-z]{4})|\\\\")
_RELATION = re.compile(r"[=<>≤≥≠≈∈]|\\(?:leq?|geq?|lt|gt|neq?|sim|approx|equiv|in)(?![A-Za-z])")
_DOTS = re.compile(r"dots|\.\.\.|…|⋯")
_LETTER = re.compile(r"[A-Za-z]['’]?")
_OPERATORS = "=+-*/<>×·−≤≥≠≈^_"
_TOKEN_EDGE = re.compile(
    rf"\\[^A-Za-z\n]|\{{|(?P<gap>[ \t]+)|(?P<words>(?:[{CJK}“”]|{MARK.pattern}|-+>|=>|\w+://\S+)+)"
)
_INNER = re.compile(rf"\\begin\s*\{{(?!{DISPLAYS}\}})")


def read_plain_text(source: Source, project: Project) -> list[Block]:
    whole = project.shorthands.expanded(plain(source))
    whole = blanked(
        whole, [code.span() for code in re.finditer(r"^```.*?^```", whole.text, re.M | re.S)], keep_lines=True
    )
    islands: list[Island] = []
    inner: list[Island] = []
    for island in MarkupScanner(whole).islands():
        (inner if _INNER.match(whole.text, island.start) and _is_closed(whole, island) else islands).append(island)
    skeleton = Skeleton.of(whole, islands)
    builder = Builder()
    lists: list[tuple[int, Boundary]] = []
    lines = list(_lines(_protected(skeleton.excerpt, whole, inner)))
    for number, (start, shape) in enumerate(lines):
        here = skeleton.excerpt.span(start, start)
        if not re.search(r"[^\s=_-]", shape):
            builder.end_paragraph()
            continue
        before = lines[number - 1][1] if number else ""
        after = lines[number + 1][1] if number + 1 < len(lines) else ""
        level, skipped = _heading(shape, before, after)
        bullet = None if level else _BULLET.match(shape)
        if level or bullet or not before.strip():
            _nest(lists, len(shape) - len(shape.lstrip()), bool(bullet), builder, here)
        if level:
            builder.end_paragraph()
        elif bullet:
            skipped = bullet.end()
        elif not _is_wrapped(before, shape):
            builder.end_line()
        line = skeleton.excerpt.cut(start + skipped, start + len(shape) + 1)
        _read_line(line, shape[skipped:], skeleton, builder, alone=not skipped)
        if level:
            builder.end_heading(level)
    return builder.finish(whole.span(len(whole.text)))


def _nest(lists: list[tuple[int, Boundary]], indent: int, is_item: bool, builder: Builder, here: SourceSpan) -> None:
    """End the lists that a line of this indentation leaves, and start the item that it is."""
    while lists and lists[-1][0] >= indent + is_item:
        builder.close(lists.pop()[1], here)
    if is_item and (not lists or lists[-1][0] < indent):
        lists.append((indent, builder.open(Boundary("list", True, here))))
    if is_item:
        builder.open(Boundary("item", True, here))


def _is_closed(whole: Excerpt, island: Island) -> bool:
    return "\\end" in whole.text[island.start : island.end]


def _protected(skeleton: Excerpt, whole: Excerpt, inner: list[Island]) -> str:
    """The skeleton with each `cases` or matrix as one solid token, so that neither lines nor words can cut it."""
    pieces, position = [], 0
    for island in inner:
        start = bisect_left(skeleton.offsets, whole.offsets[island.start])
        length = island.end - island.start
        pieces += [skeleton.text[position:start], "\\" + "X" * (length - 1)]
        position = start + length
    return "".join(pieces) + skeleton.text[position:]


def _lines(shape: str) -> Iterator[tuple[int, str]]:
    """Each line and where it starts. The rows of one formula count as a single line."""
    start, previous = 0, ""
    rows: list[str] = []
    for line in shape.split("\n"):
        if rows and not _carries_on(previous, line):
            yield start, " ".join(rows)
            start, rows = start + sum(len(row) + 1 for row in rows), []
        rows.append(line)
        previous = line
    yield start, " ".join(rows)


def _carries_on(line: str, following: str) -> bool:
    joins = re.search(r"(?:\\\\|[=+])\s*$", line[-40:]) or re.match(r"\s*(?:\\\\|&|[=+] ?[^\s=])", following)
    return bool(joins) and all(
        row.strip() and all(kind != "word" for kind, _ in _classified(row)) for row in (line, following)
    )


def _is_wrapped(before: str, line: str) -> bool:
    """Does this line go on with an English sentence that the one before began?"""
    return len(before) > 50 and not before.rstrip().endswith((".", ":")) and bool(re.match(r"\s*[a-z]{2,} ", line))


def _heading(line: str, before: str, after: str) -> tuple[int, int]:
    """The level of the heading that a line is, or 0, and the length of its number or marks."""
    if (numbered := _NUMBERED.match(line)) and len(line) < 80 and not _RELATION.search(line):
        return len(numbered["marks"] or "") or numbered["number"].count(".") + 1, numbered.end()
    if re.fullmatch(r"={3,}|-{3,}", after.strip()) and not _STRONG.search(line):
        return 1 if "=" in after else 2, 0
    if not _TITLE.fullmatch(line.strip()) or _STRONG.search(line) or len(re.findall(rf"[{CJK}]|\w+", line)) > 12:
        return 0, 0
    if re.search(rf"[{CJK}]", line) or line.strip().isupper():
        return 2 if _BULLET.match(after) or _TITLE.fullmatch(after.strip()) else 0, 0
    is_title = (
        not before.strip() and not after.strip() and all(word[0].isupper() or len(word) < 4 for word in line.split())
    )
    return 2 if is_title and not re.match(r"(?:Then|So|Hence|Thus|Therefore|And|Now|But)\b", line) else 0, 0


def _read_line(line: Excerpt, shape: str, skeleton: Skeleton, builder: Builder, *, alone: bool) -> None:
    position = 0
    for start, end in _formulas(shape):
        display = alone and not shape[:start].strip() and not shape[end:].strip(" .,;。")
        builder.add(skeleton.restore(line.cut(position, start)))
        builder.add(formula(line.cut(start, end), display=display))
        position = len(shape) if display else end
    builder.add(skeleton.restore(line.cut(position)))


def _tokens(line: str) -> Iterator[tuple[bool, _Range]]:
    """Each token, and whether it is known to be prose. A group in braces never ends one."""
    start = position = 0
    while edge := _TOKEN_EDGE.search(line, position):
        position = edge.end()
        if edge[0] == "{":
            end = group_ends(line).get(edge.start(), position)
            position = position if MARK.search(line, position, end) else end
        elif edge["gap"] or edge["words"]:
            if edge.start() > start:
                yield False, (start, edge.start())
            if edge["words"]:
                yield True, edge.span()
            start = position
    if start < len(line):
        yield False, (start, len(line))


def _classified(line: str) -> Iterator[tuple[str, _Range]]:
    """Each token as a word, as strong evidence of a formula, or as weak: something that either may hold."""
    tokens = list(_tokens(line))
    texts = ["", *(line[start:end] for _, (start, end) in tokens), ""]
    for (is_prose, extent), before, text, after in zip(tokens, texts, texts[1:], texts[2:], strict=False):
        core = text.strip(".,;:!?()[]\"'")
        operated = (before and before[-1] in _OPERATORS) or (after and after[0] in _OPERATORS)
        commanded = re.search(r"\\[A-Za-z]+$", before[-30:]) and after.startswith("\\")
        if is_prose or re.fullmatch(r"[A-Za-z]{2,}:|[A-Za-z]:\\.*|</?[a-z]+/?>", text):
            kind = "word"
        elif _STRONG.search(text):
            kind = "strong"
        elif core in ("a", "A", "I"):
            named = after in ("be", "is", "and", "are") or (core == "A" and before[-1:].isalpha())
            mathematical = operated or named or _STRONG.search(before[-30:]) or not after.isascii() or not after
            kind = "weak" if mathematical and not (core == "a" and before.endswith((",", "."))) else "word"
        elif core.isalpha() and len(core) > 1:
            short = (len(core) <= 3 or core.isupper()) and not _SMALL_WORDS.fullmatch(core)
            kind = "weak" if re.fullmatch(_FUNCTIONS, core) or (short and (operated or commanded)) else "word"
        else:
            kind = (
                "word" if re.search(r"[a-z]{4}|i\.e|e\.g|[a-z]{2}['’][a-z]", re.sub(_FUNCTIONS, "", text)) else "weak"
            )
        yield kind, extent


def _formulas(line: str) -> Iterator[_Range]:
    for is_word, group in groupby(_classified(line), lambda token: token[0] == "word"):
        run = [extent for _, extent in group]
        if is_word:
            continue
        for start, end in _clauses(line, run[0][0], run[-1][1]):
            start, end = _trimmed(line, start, end)
            text = line[start:end]
            if _LETTER.fullmatch(text) or (_STRONG.search(text) and _is_whole(text)):
                yield start, end


def _is_whole(text: str) -> bool:
    return (
        text[0] not in _OPERATORS.replace("-", "").replace("−", "")
        and text[-1] not in "=+-/<>×·−≤≥≠≈"
        and text[:2] != "- "
    )


def _top_level(line: str, start: int, end: int) -> Iterator[re.Match[str]]:
    depth = 0
    for mark in re.compile(r"\\[,;]|[(\[{]|[)\]}]|[,;]|\. ").finditer(line, start, end):
        depth = max(0, depth + (mark[0] in "([{") - (mark[0] in ")]}"))
        if depth == 0 and mark[0] in (",", ";", ". "):
            yield mark


def _clauses(line: str, start: int, end: int) -> Iterator[_Range]:
    """Cut a run where its punctuation belongs to the sentence, and not to a list in the formula."""
    start, end = _trimmed(line, start, end)
    marks = list(_top_level(line, start, end))
    words_before, words_after = bool(line[:start].strip()), bool(line[end:].strip(" .,;。"))
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        head, tail = (
            line[max(start, mark.start() - 500) : mark.start()],
            line[mark.end() : following.start() if following else end],
        )
        listed = _DOTS.search(head) and not _RELATION.search(head)
        opens = words_before and not listed and not _RELATION.search(head) and "=" in tail and mark is marks[0]
        closes = words_after and not following and _RELATION.search(head) and not re.match(r" *[\d-]", tail)
        closes = closes and not _RELATION.search(tail) and not _DOTS.search(head.rpartition(",")[2][-8:])
        if opens or closes or (mark[0] == ". " and not head.endswith((".", "\\right", "\\left"))):
            yield start, mark.start()
            start = mark.end()
    yield start, end


def _trimmed(line: str, start: int, end: int) -> _Range:
    surplus = sum(line.count(bracket, start, end) for bracket in "([") - sum(
        line.count(bracket, start, end) for bracket in ")]"
    )
    while start < end:
        if line[start] in ' \t.,;:!?")]' or (line[start] == "(" and surplus > 0):
            surplus += (line[start] in ")]") - (line[start] == "(")
            start += 1
        elif (line[end - 1] in ' \t.,;:?"([' or (line[end - 1] == ")" and surplus < 0)) and not line.endswith(
            ("\\right.", "\\,", "\\;", "i.i.d."), start, end
        ):
            surplus += (line[end - 1] == ")") - (line[end - 1] in "([")
            end -= 1
        else:
            break
    return start, end
