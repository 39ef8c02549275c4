"""Blocks as LaTeX that needs only amsmath and amssymb, or as HTML with MathML."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence

from derive.latex.writing.blocks import (
    MARGIN,
    Block,
    DisplayedChain,
    DisplayedLink,
    Indented,
    Lead,
    Paragraph,
    Phrase,
    Row,
    Tombstone,
    fitted,
    nests,
    phrase_width,
)
from derive.latex.writing.exposition import exposition
from derive.latex.writing.mathml import to_mathml
from derive.latex.writing.prose import prose_to_html, prose_to_latex
from derive.latex.writing.reasons import Cite
from derive.latex.writing.widths import width
from derive.results import Judgement

ARTICLE_ROOM = 32.0  # ems in a line of LaTeX's article class, at any of its sizes
SCREEN_ROOM = 38.0
# A long formula in the text may leave a loose line, but may not run into the margin.
LOOSE_LINES = r"\tolerance=1500 \emergencystretch=8em \allowdisplaybreaks"
_TALLEST_ITEM = 6  # rows that may not be parted by a page break
_SQUARE = r"\unskip\nobreak\hfil\penalty50\hskip1em\null\nobreak\hfill$\square$"
STYLE = """
.quod p { margin: .55em 0; }
.quod math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math; font-size: 1.04em; }
.quod mtd { padding: .15em .45em; }
.quod .display { display: grid; grid-template-columns: max-content minmax(max-content, 1fr); align-items: baseline;
  row-gap: .4em; margin: .6em 0; padding: .2em 0 .2em 1.5em; overflow: auto hidden; }
.quod .display math { math-style: normal; }
.quod .left { justify-self: end; }
.quod .right { display: flex; justify-content: space-between; align-items: baseline; gap: 1.5em; }
.quod .reason { font-size: .82em; opacity: .8; text-align: right; }
.quod .reason math { math-style: compact; }
.quod .display > .reason { grid-column: 1 / -1; margin-top: -.3em; contain: inline-size; }
.quod .indented { display: grid; grid-template-columns: 2.2em minmax(0, 1fr); align-items: baseline; }
.quod .indented > div > :first-child { margin-top: 0; }
.quod .indented > div > :last-child { margin-bottom: .3em; }
.quod .indented > div > .display:first-child { padding-left: 0; }
.quod .square { float: right; margin-left: 1em; }
"""


def derivation(judgement: Judgement, title: str = "", cite: Cite = DisplayedLink, written: str = "") -> str:
    """The statement with its proof or counterexample, ready to paste into a paper that loads amsmath and amssymb."""
    return as_latex(exposition(judgement, title, cite, written))


def derivation_html(judgement: Judgement, title: str = "", cite: Cite = DisplayedLink, written: str = "") -> str:
    """The same as a piece of HTML that brings its own style, as Jupyter wants."""
    return as_html(exposition(judgement, title, cite, written))


def as_latex(blocks: Sequence[Block]) -> str:
    return f"\\begingroup {LOOSE_LINES}\n{blocks_to_latex(blocks, ARTICLE_ROOM)}\n\\par\\endgroup\n"


def as_html(blocks: Sequence[Block]) -> str:
    return f'<style>{STYLE}</style><div class="quod">{blocks_to_html(blocks)}</div>'


def anchor(name: str) -> str:
    """A name that is safe both as a LaTeX label and as an HTML id."""
    return re.sub(r"[^A-Za-z0-9._]", lambda match: f"-{ord(match[0]):x}-", name)


def blocks_to_latex(blocks: Sequence[Block], room: float, depth: int = 0) -> str:
    lines: list[str] = []
    for place, block in enumerate(blocks):
        before = blocks[place - 1] if place else None
        match block:
            case Paragraph(phrase):
                opens = isinstance(phrase[0], Lead)
                start = (
                    r"\par\smallskip\noindent "
                    if opens
                    else ""
                    if isinstance(before, DisplayedChain)
                    else r"\noindent "
                )
                lines.append(r"\par" * (isinstance(before, Paragraph) and not opens) + start + phrase_to_latex(phrase))
            case DisplayedChain():
                fit = fitted(block, room)
                is_end = any(isinstance(after, Tombstone) for after in blocks[place + 1 : place + 2])
                rows = [_latex_row(row, room, is_end=is_end and k == len(fit)) for k, row in enumerate(fit, 1)]
                # A short chain stays on one page.
                body = (" \\\\*\n" if len(rows) <= 3 else " \\\\\n").join(rows)
                lines += [r"\begin{align*}", body, r"\end{align*}"]
            case Indented(inner, label) if nests(depth):
                shape = rf"\leftmargin={MARGIN}em \labelwidth={MARGIN}em \topsep=2pt \partopsep=0pt \parsep=0pt"
                body = _latex_item(inner, room - MARGIN, depth + 1)
                lines += [rf"\begin{{list}}{{}}{{{shape}}}\item[{label}]", body, r"\end{list}"]
            case Indented(inner, _):
                lines += [r"\par", blocks_to_latex(inner, room, depth), r"\par"]
            case Tombstone() if not isinstance(before, DisplayedChain):
                lines.append(rf"\leavevmode{_SQUARE}\par")
    return "\n".join(lines)


def _latex_item(blocks: Sequence[Block], room: float, depth: int) -> str:
    """A display that opens an item stands on the line of its label."""
    first, *rest = blocks
    rows = fitted(first, room) if isinstance(first, DisplayedChain) else []
    if not 0 < len(rows) <= _TALLEST_ITEM or any(row.reason for row in rows):
        return blocks_to_latex(blocks, room, depth).removeprefix(r"\noindent ")
    body = " \\\\\n".join(_latex_row(row, room) for row in rows)
    return rf"$\begin{{aligned}}[t]{body}\end{{aligned}}$" + "\n" + blocks_to_latex(rest, room, depth)


def _latex_row(row: Row, room: float, *, is_end: bool = False) -> str:
    # The empty group keeps a square bracket from being taken for an option of the line break before it.
    line = f"  {'{}' * row.left.startswith(('[', '*'))}{row.left.strip()} &{row.right}"
    square = r"\normalsize\quad$\square$" * is_end
    if not row.reason:
        return line + r" \tag*{$\square$}" * is_end
    reason = phrase_to_latex(row.reason)
    if phrase_width(row.reason) > room - 4:
        reason = rf"\parbox[t]{{0.85\linewidth}}{{\raggedleft {reason}\strut}}"
    # amsmath moves a tag to a line of its own when the formula leaves it no room.
    return rf"{line} \tag*{{\footnotesize {reason}{square}}}"


def phrase_to_latex(phrase: Phrase) -> str:
    parts = []
    for part in phrase:
        if isinstance(part, Lead):
            parts.append(rf"\text{'bf' if part.bold else 'it'}{{{prose_to_latex(part.words)}}} ")
        elif isinstance(part, DisplayedLink):
            words = re.sub(r" (?=[\dA-Z][\d.]*$)", "~", prose_to_latex(part.words))
            parts.append(rf"\hyperref[{anchor(part.target)}]{{{words}}}" if part.target else words)
        else:
            parts.append(prose_to_latex(part))
    return re.sub(" +", " ", "".join(parts)).strip()


def blocks_to_html(blocks: Sequence[Block], room: float = SCREEN_ROOM, depth: int = 0) -> str:
    parts: list[str] = []
    for block in blocks:
        match block:
            case Paragraph(phrase):
                parts.append(f"<p>{phrase_to_html(phrase)}</p>")
            case DisplayedChain():
                rows = fitted(block, room)
                left = max(width(row.left) for row in rows)
                parts.append(f'<div class="display">{"".join(_html_row(row, room - left) for row in rows)}</div>')
            case Indented(inner, label) if nests(depth):
                body = blocks_to_html(inner, room - MARGIN, depth + 1)
                parts.append(f'<div class="indented"><span>{html.escape(label)}</span><div>{body}</div></div>')
            case Indented(inner, _):
                parts.append(blocks_to_html(inner, room, depth))
            case Tombstone():
                last = parts.pop() if parts and parts[-1].endswith("</p>") else "<p>&nbsp;</p>"
                parts.append(last.removesuffix("</p>") + '<span class="square">□</span></p>')
    return "\n".join(parts)


def _html_row(row: Row, room: float) -> str:
    left = to_mathml(row.left) if row.left.strip() else ""
    right = to_mathml("{}" + row.right if left or not row.right.startswith("-") else row.right)
    reason = f'<span class="reason">{phrase_to_html(row.reason)}</span>' if row.reason else ""
    beside, below = (reason, "") if width(row.right) + phrase_width(row.reason) + 1.5 <= room else ("", reason)
    return f'<span class="left">{left}</span><span class="right">{right}{beside}</span>{below}'


def phrase_to_html(phrase: Phrase) -> str:
    parts = []
    for part in phrase:
        if isinstance(part, Lead):
            tag = "b" if part.bold else "i"
            parts.append(f"<{tag}>{prose_to_html(part.words)}</{tag}> ")
        elif isinstance(part, DisplayedLink) and part.target:
            parts.append(f'<a href="#{anchor(part.target)}">{prose_to_html(part.words)}</a>')
        else:
            parts.append(prose_to_html(part if isinstance(part, str) else part.words))
    return "".join(parts).strip()
