r"""Lifts formulas, references and macro definitions out of running text, whatever its format.

A formula may hold lines that Markdown takes for a list or a heading, and one lost dollar would make a LaTeX parser
swallow the rest of the file. So these islands are found first, as MathJax does, and the format's own parser sees only
a skeleton in which each is a numbered mark:

    It costs $5, so $x = 2$ and $$y = 3      ->      It costs $5, so <0> and <1>

Here <0> is a formula and <1> a problem. The first dollar is money, since its would-be partner opens a formula.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from checks.documents.formats.builder import Piece, enclosed
from checks.documents.formats.definitions import DEFINER, arguments, defines_command, definition_end
from checks.documents.formats.displays import COMPUTED, DISPLAYS, NESTING, labelled, unescaped
from checks.documents.formats.excerpts import blanked, joined, placeholder, plain, standing_for, without
from checks.documents.source import (
    Block,
    Directive,
    Excerpt,
    Label,
    Macro,
    MathBlock,
    Problem,
    Prose,
    Reference,
    Source,
)

CJK = "\u3001-\u303f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
MARK = re.compile("\ue000(\\d+)\ue001")
_REFERENCE = r"\\(?:eq|[cCvV]|auto|name|labelc|page)?ref\*?\s*\{(?P<reference>[^{}]*)\}"
TEX_OPENERS = (
    rf"\\begin\s*\{{(?P<environment>{DISPLAYS}|{NESTING})\}}|{DEFINER.pattern}|{_REFERENCE}"
    r"|(?P<citation>\\(?:[a-z]*[cC]ite[a-z]*)\b)|(?P<ensured>\\ensuremath\b)"
    r"|(?P<bracket>\\[\[(])|(?P<dollars>\$\$?)|(?P<command>\\[A-Za-z]+)|\\."
)
_BLANK_LINE = re.compile(r"\n[ \t>]*\n")
_INLINE_END = re.compile(
    r"\\(?:text\w*|[mh]box)\s*\{[^{}$]*(?:\$[^${}]*(?:\{[^${}]*\}[^${}]*)*\$[^{}$]*)+\}|\\.|\$|\n[ \t>]*\n|"
    + COMPUTED.pattern
)
_DISPLAY_END = re.compile(r"\\.|\$\$")
_OUTER_LABEL = re.compile(  # Quarto's, MyST's, and d2lbook's
    r"\s{0,9}\{#([^{}\s]+)[^{}\n]*\}| *\(([\w:.-]+)\)(?= *(?:\n|$))|\s{0,9}:eqlabel:`([^`\n]+)`"
)
_COMMENT = re.compile(r"\\.|(?P<comment>(?<!\d)%[^\n]*)")
_NOT_WORDS = re.compile(r"\{[^{}]*\}|\\[A-Za-z]+|%.*")
_WORDS = re.compile(
    rf"(?<![\w\\])(?:[A-Za-z][a-z]{{2,}},? +[a-z]{{2,}},? +[a-z]{{3,}}|(?i:and|the|then|where|that|with|hence|thus))\b"
    rf"|[{CJK}]{{2}}"
)
_PROSE_LINE = re.compile(rf"^[ \t>]*(?:#+ |\\(?:sub)*section\b|[A-Za-z{CJK}][^\\=^_&\n]*$)", re.MULTILINE)
_MATHEMATICAL = re.compile(r"[\\=^_<>+]")
_OPENS_FORMULA = re.compile(r"[A-Za-z0-9\\]")
_DIRECTIVE = re.compile(r"[\s%]*quod\s*:\s*(?P<action>[\w-]*)\s*:?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Island:
    start: int
    end: int
    blocks: tuple[Piece, ...] = ()


@dataclass(frozen=True)
class Skeleton:
    """Text in which each island is a numbered mark."""

    excerpt: Excerpt
    islands: list[Island]

    @classmethod
    def of(cls, excerpt: Excerpt, islands: Iterable[Island]) -> Skeleton:
        kept: list[Island] = []
        for island in sorted(islands, key=lambda island: island.start):
            if kept and island.start < kept[-1].end:
                kept[-1] = Island(kept[-1].start, kept[-1].end, island.blocks + kept[-1].blocks)
            else:
                kept.append(island)
        pieces, position = [], 0
        for number, island in enumerate(kept):
            mark = standing_for(f"\ue000{number}\ue001", excerpt, island.start)
            pieces += [excerpt.cut(position, island.start), mark]
            position = island.end
        return cls(joined([*pieces, excerpt.cut(position)]), kept)

    def restore(self, piece: Excerpt) -> Iterator[Piece]:
        """The words of a piece of the skeleton, with each island back in its place."""
        position = 0
        for mark in MARK.finditer(piece.text):
            yield piece.cut(position, mark.start())
            yield from self.islands[int(mark[1])].blocks
            position = mark.end()
        yield piece.cut(position)


class Scanner:
    """Finds what TeX itself delimits. A format adds its own openers, each a named group with a method of that name."""

    openers = re.compile(TEX_OPENERS)
    latex = True  # in LaTeX a dollar is never money, and backticks are quotation marks

    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt = excerpt
        self._missing: set[str] = set()  # closers known not to occur again

    def islands(self) -> Iterator[Island]:
        position = 0
        while opener := self.openers.search(self.excerpt.text, position):
            island: Island | None = getattr(self, f"_{opener.lastgroup}")(opener) if opener.lastgroup else None
            position = island.end if island else opener.end()
            if island:
                yield island

    def _command(self, opener: re.Match[str]) -> Island | None:
        return None

    def _dollars(self, opener: re.Match[str]) -> Island | None:
        return self._inline(opener) if opener[0] == "$" else self._display(opener)

    def _reference(self, opener: re.Match[str]) -> Island:
        written = self.excerpt.cut(*opener.span())
        return Island(
            *opener.span(), tuple(Reference(name.strip(), written) for name in opener["reference"].split(","))
        )

    def _citation(self, opener: re.Match[str]) -> Island:
        end = arguments(self.excerpt.text, opener.end(), "*[[{")[1]
        return self._placeholder(opener.start(), opener.end() if "$" in self.excerpt.text[opener.end() : end] else end)

    def _ensured(self, opener: re.Match[str]) -> Island | None:
        [body], end = arguments(self.excerpt.text, opener.end(), "{")
        return self._formula(opener.start(), *body, end, display=False) if body else None

    def _placeholder(self, start: int, end: int) -> Island:
        return Island(start, end, (placeholder(self.excerpt, start),))

    def _find(self, pattern: str, start: int) -> re.Match[str] | None:
        match = None if pattern in self._missing else re.compile(pattern).search(self.excerpt.text, start)
        if match is None:
            self._missing.add(pattern)
        return match

    def _formula(self, start: int, first: int, last: int, end: int, *, display: bool, doubled: bool = False) -> Island:
        body = self.excerpt.cut(first, last)
        if alone := re.fullmatch(rf"\s*\(?{_REFERENCE}\)?\s*", body.text):
            return Island(start, end, (Reference(alone["reference"], body),))
        if self.latex:
            return Island(start, end, _grouped(formula(body, display=display)))
        body = unescaped(unquoted(body, self._line_before(start)) if "\n" in body.text else body, doubled=doubled)
        label = _OUTER_LABEL.match(self.excerpt.text, end) if display else None
        name = label[label.lastindex or 0] if label else ""
        return Island(start, label.end() if label else end, formula(body, display=display, label=name))

    def _line_before(self, offset: int) -> str:
        return self.excerpt.text[max(0, offset - 2000) : offset].rpartition("\n")[2]

    def _unclosed(self, opener: re.Match[str]) -> Island:
        """A problem that takes what is plainly the formula's own text with it, so that none of it is read alone."""
        text, end = self.excerpt.text, opener.end()
        if opener[0] not in ("$", "\\("):
            rest = re.compile(r"(?:(?!\n[ \t>]*\n|\$|\\\[|\\begin\{" + DISPLAYS + r"\}).)*", re.DOTALL).match(text, end)
            end = rest.end() if rest else end
            if prose := _prose_line(text[opener.end() : end]):
                end = opener.end() + prose
        problem = Problem(f"this {opener[0]} is never closed", self.excerpt.span(*opener.span()))
        return Island(opener.start(), end, (problem,))

    def _environment(self, opener: re.Match[str]) -> Island:
        name, depth = opener["environment"], 1
        deepest = 1 if re.fullmatch(DISPLAYS, name) else 20
        edges = re.compile(rf"\\(begin|end)\s*\{{{re.escape(name)}\}}")
        for edge in edges.finditer(self.excerpt.text, opener.end()):
            depth += 1 if edge[1] == "begin" else -1
            if depth > deepest:
                break
            if depth == 0 and name in ("math", "displaymath"):
                return self._formula(opener.start(), opener.end(), edge.start(), edge.end(), display=name != "math")
            if depth == 0:
                return self._formula(opener.start(), opener.start(), edge.end(), edge.end(), display=True)
        return self._unclosed(opener)

    def _definer(self, opener: re.Match[str]) -> Island | None:
        end = definition_end(self.excerpt.text, opener)
        if end is None:
            return None
        macro = Macro(self.excerpt.cut(opener.start(), end))
        return Island(opener.start(), end, (macro,) if defines_command(opener) else ())

    def _bracket(self, opener: re.Match[str]) -> Island | None:
        text, display = self.excerpt.text, opener[0].endswith("[")
        closing = opener[0][:-1] + ("]" if display else ")")
        edges = re.compile(rf"{re.escape(opener[0])}(?![\d.]+[a-z]{{2}}\])|{re.escape(closing)}|\\.")
        edge = next((edge for edge in edges.finditer(text, opener.end()) if edge[0] in (opener[0], closing)), None)
        closed = edge is not None and edge[0] == closing
        body = text[opener.end() : edge.start() if edge and closed else opener.end() + 80]
        # Markdown also escapes brackets that are only brackets, as in \[1\].
        if not self.latex and (display or not closed) and not _MATHEMATICAL.search(body):
            return None
        doubled = opener[0].startswith("\\\\")
        if edge is None or not closed or (_BLANK_LINE.search(body) and _prose_line(body)):
            return None if doubled else self._unclosed(opener)
        return self._formula(opener.start(), opener.end(), edge.start(), edge.end(), display=display, doubled=doubled)

    def _display(self, opener: re.Match[str]) -> Island | None:
        text = self.excerpt.text
        closer = next((edge for edge in _DISPLAY_END.finditer(text, opener.end()) if edge[0] == "$$"), None)
        body = text[opener.end() : closer.start() if closer else opener.end() + 80]
        after = text[closer.end() : closer.end() + 200] if closer else ""
        opens_another = re.search(r"\n[ \t>]*\n[ \t>]*$", body[-80:]) and _starts_formula(after)
        if closer is None or opens_another or _prose_line(body):
            is_formula = self.latex or _MATHEMATICAL.search(_BLANK_LINE.split(body)[0]) or not body[:1].strip()
            return self._unclosed(opener) if is_formula else None
        # Jekyll writes inline formulas between double dollars too.
        follows = re.match(rf"[ ,;)]*[A-Za-z{CJK}]", after)
        precedes = "=" not in body and re.search(rf"[A-Za-z{CJK}]", self._line_before(opener.start()))
        inline = not self.latex and "\n" not in body and bool(follows or precedes)
        return self._formula(opener.start(), opener.end(), closer.start(), closer.end(), display=not inline)

    def _inline(self, opener: re.Match[str]) -> Island | None:
        text, start = self.excerpt.text, opener.end()
        edge = next((edge for edge in _INLINE_END.finditer(text, start) if edge[0][0] not in "\\`"), None)
        body = COMPUTED.sub("0", text[start : edge.start() if edge else len(text)])
        if edge and edge[0] == "$" and body.strip() and self._closes(body, text[edge.end() : edge.end() + 1]):
            return self._formula(opener.start(), start, edge.start(), edge.end(), display=False)
        is_formula = self.latex or (
            not re.match(r" ?[\d.,]|\w+_[A-Z]{2}", body) and re.match(r"\S*( \S)? ?[\\=^]", body[:80])
        )
        return self._unclosed(opener) if is_formula else None

    def _closes(self, body: str, following: str) -> bool:
        """Is the dollar after `body` its end, and not money or the start of the next formula?"""
        if not self.latex and ("`" in body or "<!--" in body or (following.isdigit() and body.strip()[0].isdigit())):
            return False
        could_open = bool(_OPENS_FORMULA.match(following))
        loose = body[-1].isspace() and body[-2:] != "\\ "
        if could_open and loose and not body[0].isspace() and not self.latex:
            return "\\" in body and not re.search(rf"^\d|\s[a-z]{{2,}}\s|[,.;:]\s$|[{CJK}]", _bare(body))
        return not ((could_open or loose or body[0].isspace()) and _WORDS.search(_bare(body)))


def _grouped(blocks: tuple[Block, ...]) -> tuple[Block, ...]:
    """In LaTeX, though not in MathJax, a formula is a group. One that only defines is meant for MathJax."""
    macros = [block for block in blocks if isinstance(block, Macro)]
    return enclosed("group", macros[0].latex.span(), blocks) if macros and isinstance(blocks[-1], MathBlock) else blocks


def _bare(latex: str) -> str:
    """What stands outside groups and commands, where a formula has no words."""
    for _ in range(3):
        latex = _NOT_WORDS.sub("~", latex)
    return latex


def _prose_line(body: str) -> int | None:
    """Where a line of words starts in a would-be displayed formula, other than on its first line."""
    for line in _PROSE_LINE.finditer(body):
        if line.start() == 0 or body.count("{", 0, line.start()) > body.count("}", 0, line.start()):
            continue
        after_blank = re.search(r"\n[ \t>]*\n$", body[max(0, line.start() - 80) : line.start()])
        if _WORDS.search(line[0]) or (after_blank and re.search(rf"#|[a-z]{{3}}|\b(?:[Ss]o|[Oo]r)\b|[{CJK}]", line[0])):
            return line.start()
    stray = re.search(r"\n[ \t>]*\n(?=[^\n${]*\$)", body)
    return stray.end() if stray else None


def _starts_formula(text: str) -> bool:
    line = re.sub(r"^[ \t]*\n", "", text).partition("\n")[0]
    return bool(_MATHEMATICAL.search(line)) and not _WORDS.search(_bare(line.partition("$")[0]))


def unquoted(body: Excerpt, opening_line: str) -> Excerpt:
    """Without the marks of the block quotation in which its opening line stands."""
    prefix = re.match(r"[\s>*+-]*", opening_line)
    depth = prefix[0].count(">") if prefix else 0
    if not depth:
        return body
    marks = re.finditer(rf"(?<=\n)(?:[ \t]*>){{1,{depth}}}", body.text)
    return without(body, (mark.span() for mark in marks))


def formula(body: Excerpt, *, display: bool, label: str = "") -> tuple[Block, ...]:
    """A formula, after the directives and macro definitions that stand in it."""
    comments = [match.span() for match in _COMMENT.finditer(body.text) if match["comment"]]
    blocks = [block for start, end in comments for block in directive(body.cut(start, end))]
    body = blanked(body, comments)
    definitions: list[tuple[int, int]] = []
    position = 0
    while definer := DEFINER.search(body.text, position):
        end = definition_end(body.text, definer)
        position = end or definer.end()
        if end:
            definitions.append((definer.start(), end))
    blocks += [Macro(body.cut(start, end)) for start, end in definitions]
    body, labels = labelled(blanked(body, definitions))
    if body.text.strip():
        outer = (Label(label, len(body.text)),) if label else ()
        blocks.append(MathBlock(replace(body, text=body.text.replace("。", ".")), display, labels=labels + outer))
    return tuple(blocks)


def directive(comment: Excerpt) -> tuple[Block, ...]:
    """What a comment asks of Quod, if anything."""
    match = _DIRECTIVE.match(comment.text)
    if match is None:
        return ()
    span, rest = comment.strip().span(), comment.cut(match.end()).strip()
    match match["action"].lower():
        case "assume" if rest.text:
            return (Directive("assume", span, sentence(rest)),)
        case "ignore" | "off" | "on" as action:
            return (Directive(action, span),)
    return (Problem("a quod: comment must say assume and a sentence, ignore, off or on", span),)


def sentence(text: Excerpt | str, name: str = "<text>") -> Prose:
    """Words with formulas between dollars, and no other markup."""
    excerpt = plain(Source(name, text)) if isinstance(text, str) else text
    excerpt = Excerpt(excerpt.text.replace("\n", " "), excerpt.source, excerpt.offsets)
    skeleton = Skeleton.of(excerpt, Scanner(excerpt).islands())
    parts = [
        MathBlock(part.latex) if isinstance(part, MathBlock) else part for part in skeleton.restore(skeleton.excerpt)
    ]
    return Prose(
        tuple(
            part
            for part in parts
            if isinstance(part, MathBlock | Reference) or (isinstance(part, Excerpt) and part.text)
        )
    )
