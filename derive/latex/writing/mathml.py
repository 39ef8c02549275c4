"""LaTeX as MathML that is safe to put in a page, whatever the LaTeX holds.

latex2mathml does the conversion. Its own serialiser lets markup through, so the tree is rebuilt here from known
elements and attributes, and every piece of text is escaped.
"""

from __future__ import annotations

import html
import re
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.latex.writing import glyphs
from derive.latex.writing.tokens import Markup, NotPlainMathematics, Tokens, strictly, visible

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_ELEMENTS = re.compile(
    r"m(i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|table|tr|td)|m(sub|under)?(sup|over)?"
)
_ATTRIBUTES = re.compile(
    r"accent(under)?|column(align|span)|displaystyle|fence|form|largeop|linethickness|[lr]space|mathvariant"
    r"|m(ax|in)size|movablelimits|scriptlevel|separator|stretchy|symmetric|width"
)
_SPACED = {*glyphs.OPENING, *glyphs.RELATION, *glyphs.BINARY, *glyphs.SPACES, ",", r"\text"}
_BEFORE_A_NEGATIVE = {*glyphs.RELATION.values(), "(", "[", ","}
_LIMITS = {"msubsup": "munderover", "msub": "munder"}
_BOLD_DIGITS = str.maketrans("0123456789", "𝟎𝟏𝟐𝟑𝟒𝟓𝟔𝟕𝟖𝟗")
_PLACEHOLDER = re.compile(r"QUOD(\d+)")


@lru_cache(maxsize=4096)
def to_mathml(latex: str, *, display: bool = False) -> str:
    """A `<math>` element. LaTeX that cannot be converted is shown as its source."""
    from latex2mathml.converter import convert_to_element

    texts: list[str] = []
    try:
        prepared = _prepared(strictly(latex), texts)
    except NotPlainMathematics:
        prepared, texts = latex, []
    try:
        body = "".join(_serialised(child, texts) for child in convert_to_element(prepared))
    except Exception:  # latex2mathml's errors share no base class, and malformed input also raises built-in ones
        body = f"<mtext>{html.escape(latex)}</mtext>"
    return f'<math display="{"block" if display else "inline"}">{body}</math>'


def _prepared(tokens: Tokens, texts: list[str]) -> str:
    """The LaTeX with every argument in braces, and with its words set aside so that nothing interprets them."""
    latex, before = "", "("
    for token in visible(tokens):
        # Browsers leave no gap before an operator's name.
        is_name = token.head == r"\operatorname" or token.head in glyphs.FUNCTIONS
        latex += r"\," * (is_name and before not in _SPACED) + _prepared_token(token, texts)
        before = token.head
    return latex


def _prepared_token(token: Markup, texts: list[str]) -> str:
    args = [_prepared(arg, texts) for arg in token.args]
    match token.head:
        case r"\text":
            texts.append(token.detail[0])
            return rf"\text{{QUOD{len(texts) - 1}}}"
        case r"\left":
            return rf"{{\left{token.detail[0]} {args[0]} \right{token.detail[1]} }}"
        case r"\begin":
            return rf"{{\begin{{{token.detail[0]}}} {args[0]} \end{{{token.detail[0]}}}}}"
        case "{":
            return "{" + args[0] + "}"
        case r"\arg":  # latex2mathml does not know it
            return r"\text{arg}"
        case r"\!":
            return ""
        case r"\operatorname" | r"\mathrm" if args[0].isalpha():
            texts.append(args[0])
            return rf"\text{{QUOD{len(texts) - 1}}}"
    if args:
        return token.head + "".join("{" + arg + "}" for arg in args)
    return token.source + " " * (len(token.head) > 1)


def _serialised(element: Element, texts: list[str], in_script: bool = False) -> str:
    tag = element.tag if _ELEMENTS.fullmatch(element.tag) and element.tag != "m" else "mrow"
    content = html.unescape(element.text or "")
    if texts and tag == "mtext" and (slot := _PLACEHOLDER.fullmatch(content)):
        content = re.sub(r"^ | $", "\u00a0", texts[int(slot[1])])
    settings = {name: value for name, value in element.attrib.items() if _ATTRIBUTES.fullmatch(name)}
    # latex2mathml writes for older MathML. These give the same look in browsers, which follow MathML Core.
    if tag in _LIMITS and len(element) and html.unescape(element[0].text or "") in ("∑", "∏"):
        tag = _LIMITS[tag]
    elif tag == "mn" and settings.get("mathvariant") == "bold":
        content = content.translate(_BOLD_DIGITS)
    elif tag == "mo" and content in ("‖", "|", "⌊", "⌋", "^", ".", "⊤", "/") and "fence" not in settings:
        settings |= {"stretchy": "false", "lspace": "0", "rspace": "0"}
    elif content == "∞":
        tag = "mi"
    elif content == "~" and tag in ("mi", "mo") and not settings and not in_script:
        tag, content = "mo", "∼"
    elif tag == "mi" and re.fullmatch("[Α-Ω]", content):
        settings["mathvariant"] = "normal"
    elif tag == "mo" and (in_script or content == "…"):
        settings |= {"lspace": "0", "rspace": "0"}
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in settings.items())
    for before, child in pairwise(element):
        sign = html.unescape(before.text or "") if before.tag == "mo" else ""
        if sign in _BEFORE_A_NEGATIVE and html.unescape(child.text or "") == "−":
            child.attrib |= {"lspace": "0", "rspace": "0"}
    has_scripts = tag.startswith(("msub", "msup", "munder", "mover"))
    children = "".join(
        _serialised(child, texts, in_script or (has_scripts and place > 0)) for place, child in enumerate(element)
    )
    return f"<{tag}{attributes}>{html.escape(content)}{children}</{tag}>"
