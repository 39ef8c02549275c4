r"""An author's formula as MathML that can wrap, with a button in the place of each sign that has a verdict.

Browsers never break a `<math>` element. So a formula is cut, outside all braces and fences, into rows, cells and
pieces that each start at a sign, and each piece is an element of its own:

    a &= b + c \\ &\le d      ->      [ a | = b | + c ]  [ | \le d ]
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from checks.documents.formats.definitions import arguments
from checks.documents.formats.displays import DISPLAYS
from derive.latex.reading import Macros, ReadError
from derive.latex.reading.scanner import scan
from derive.latex.writing import glyphs, to_mathml

Button = Callable[[str], str]  # to HTML, from the sign that it replaces, if there is one

_WRAPPER = re.compile(
    rf"\\begin\s*\{{(?:alignat\*?|alignedat)\}}\s*\{{\d+\}}"
    rf"|\\(?:begin|end)\s*\{{(?:{DISPLAYS}|aligned|alignedat|split|gathered|multlined|subequations)\}}(?:\[[tbc]\])?"
)
_UNPRINTED = re.compile(
    r"\\(?:label|[hv]space\*?|(?:text)?color)\s*\{[^{}]*\}|(?<=\\\\)\s*\[[-\d.]+ ?[a-z]{2}\]"
    r"|\\(?:nonumber|notag|qedhere|limits|nolimits|displaystyle|ensuremath|allowbreak|mathop|smash|hline)(?![A-Za-z])"
)
_TAG = re.compile(r"\\(?:(tag)\*?|eqref)\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_MATH_IN_TEXT = re.compile(r"(?<!\\)\$([^$]*)\$")
_UNKNOWN_COMMAND = re.compile(r"<mi>\\([A-Za-z]+)</mi>")
_STACKED = re.compile(r"\\(?:overset|underset|stackrel)")
_SLOT = re.compile(r"<mtext>QUODSIGN(\d+)</mtext>")
_EDGE = re.compile(r"\\(?:begin|end|left|right)(?![A-Za-z])|\\text\{QUODSIGN\d+\}|\\[A-Za-z]+|\\.|.", re.DOTALL)
_DEPTH = {"{": 1, r"\begin": 1, r"\left": 1, "}": -1, r"\end": -1, r"\right": -1}
_BRACKETS = {"(": 1, "[": 1, r"\{": 1, ")": -1, "]": -1, r"\}": -1}
_SIGNS = {**glyphs.RELATION, r"\le": "≤", r"\ge": "≥", r"\ne": "≠", r"\lt": "<", r"\gt": ">", r"\coloneqq": "≔"}
_BREAKS = {*_SIGNS, "+", "-", r"\quad", r"\qquad"}
_RESPELT = {r"\bm": r"\boldsymbol", r"\bold": r"\mathbf", r"\mathbbm": r"\mathbb", r"\mathds": r"\mathbb"}
_RESPELT |= dict.fromkeys([r"\intertext", r"\shortintertext", r"\textnormal", r"\mbox", r"\textup"], r"\text")


def wrapping(latex: str) -> str:
    """A formula that Quod wrote."""
    return f'<div class="formula">{_pieces(latex, [], display=True)}</div>'


def typeset(latex: str, macros: Macros, buttons: Mapping[int, Button], *, display: bool) -> str:
    """`buttons` is keyed on where each sign stands in the LaTeX."""
    marked, slots = _marked(_WRAPPER.sub(lambda wrapper: " " * len(wrapper[0]), latex), macros, buttons)
    marked = _TAG.sub(lambda tag: r"\qquad" * bool(tag[1]) + rf"\text{{({tag[2]})}}", _UNPRINTED.sub(" ", marked))
    marked = _MATH_IN_TEXT.sub(r"}\1\\text{", marked)
    marked = re.sub(r"(QUODSIGN\d+\}\s*)-", r"\1{-}", marked)  # a negative
    if not display:
        return f'<span class="inline">{_pieces(marked, slots, display=False)}</span>'
    rows = [_cut(row, "&") for row in _cut(marked, "\\\\") if row.strip(" &\n")]
    cells = []
    for left, *rest in rows:
        if rest:
            right = "".join(r" \quad " * (column % 2 * (len(rest) > 2)) + cell for column, cell in enumerate(rest))
            cells.append(f'<div class="lhs">{_pieces(left, slots, display=True)}</div>')
            cells.append(f'<div class="rhs">{_pieces(right, slots, display=True)}</div>')
        else:
            cells.append(f'<div class="whole">{_pieces(left, slots, display=True)}</div>')
    return f'<div class="formula rows">{"".join(cells)}</div>'


def _marked(latex: str, macros: Macros, buttons: Mapping[int, Button]) -> tuple[str, list[str]]:
    """The LaTeX with its macros expanded and a numbered slot for each button."""
    lexemes = scan(latex)
    with suppress(ReadError):  # the step's own verdict says why
        lexemes = macros.expand(lexemes)
    waiting = sorted(((_sign_at(latex, at), button) for at, button in buttons.items()), key=lambda pair: -pair[0])
    slots: list[str] = []
    written: list[str] = []
    for lexeme in lexemes:
        text = _RESPELT.get(lexeme.text, lexeme.text)
        sign = _SIGNS.get(text, "")
        if sign and written[-1:] == [r"\not"]:
            text = sign = unicodedata.normalize("NFC", sign + "\u0338")
            written.pop()
        follows_command = bool(written) and written[-1][0] == "\\" and text[0].isalpha()
        written += [" "] * (lexeme.spaced or follows_command)
        if waiting and lexeme.span.start >= waiting[-1][0] and text not in ("&", "}", "\\\\", r"\not"):
            written.append(rf"\text{{QUODSIGN{len(slots)}}}")
            slots.append(waiting.pop()[1](html.escape(sign)))
            text = " " if sign else text
        written.append(text)
    for _, button in reversed(waiting):
        written.append(rf"\text{{QUODSIGN{len(slots)}}}")
        slots.append(button(""))
    return "".join(written), slots


def _sign_at(latex: str, offset: int) -> int:
    """Past the note that stands over or under it."""
    stacked = _STACKED.match(latex, offset)
    [_, sign], _ = arguments(latex, stacked.end(), "{{") if stacked else ([None, None], 0)
    return sign[0] if sign else offset


def _outermost(latex: str) -> Iterator[re.Match[str]]:
    depth = 0
    for edge in _EDGE.finditer(latex):
        if depth == 0:
            yield edge
        depth = max(0, depth + _DEPTH.get(edge[0], 0))


def _cut(latex: str, separator: str) -> list[str]:
    cuts = [edge.span() for edge in _outermost(latex) if edge[0] == separator]
    return [latex[start:end] for (_, start), (end, _) in zip([(0, 0), *cuts], [*cuts, (len(latex), 0)], strict=True)]


def _pieces(latex: str, slots: Sequence[str], *, display: bool) -> str:
    starts, brackets, previous = [0], 0, "="
    for edge in _outermost(latex):
        is_break = edge[0] in _BREAKS or "QUODSIGN" in edge[0]
        is_due = brackets == 0 or edge.start() - starts[-1] > 60
        if is_break and is_due and previous not in (*_BREAKS, *_BRACKETS.keys() - {")", "]", r"\}"}, "^", "_", ","):
            starts.append(edge.start())
        brackets += _BRACKETS.get(edge[0], 0)
        previous = "=" if "QUODSIGN" in edge[0] else edge[0] if edge[0].strip() else previous
    pieces = [latex[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    return "<wbr>".join(
        _element("{}" * bool(number) + piece, slots, display) for number, piece in enumerate(pieces) if piece.strip()
    )


def _element(latex: str, slots: Sequence[str], display: bool) -> str:
    def button(slot: re.Match[str]) -> str:
        return f"<mtext>{slots[int(slot[1])]}</mtext>" if int(slot[1]) < len(slots) else slot[0]

    element = _SLOT.sub(button, _UNKNOWN_COMMAND.sub(r'<mi>\1</mi><mspace width="0.1em"></mspace>', to_mathml(latex)))
    # Where the LaTeX could not be converted, the slot is still in its text.
    stranded = [slots[int(number)] for number in re.findall(r"QUODSIGN(\d+)", element) if int(number) < len(slots)]
    element = re.sub(r"(?:\\text\{)?QUODSIGN\d+\}?", "", element)
    return "".join(stranded) + (element.replace("<math ", '<math displaystyle="true" ', 1) if display else element)
