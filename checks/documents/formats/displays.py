r"""A formula's labels, and its many wrappings reduced to those of amsmath.

\begin{empheq}[box=\fbox]{align} a &= b \end{empheq}     ->     \begin{align} a &= b \end{align}
\begin{numcases}{f =} 1 & if $x$ \end{numcases}          ->     f = \begin{cases} 1 & \text{if $x$} \end{cases}
"""

from __future__ import annotations

import re

from checks.documents.formats.definitions import arguments
from checks.documents.formats.excerpts import blanked, joined, placeholder, rewritten, standing_for
from checks.documents.source import Excerpt, Label

# The environment that each stands for, and the arguments that it takes.
_SYNONYMS = {
    **dict.fromkeys(["IEEEeqnarray", "IEEEeqnarraybox", "equationarray", "darray"], ("aligned", "[[{")),
    **dict.fromkeys(["xalignat", "xxalignat"], ("aligned", "{")),
    **dict.fromkeys(["subeqnarray"], ("aligned", "")),
    **dict.fromkeys(["dmath", "dseries"], ("equation", "[")),
    **dict.fromkeys(["lgathered", "rgathered"], ("gathered", "")),
    **dict.fromkeys(["numcases", "subnumcases"], ("cases", "{")),
    **dict.fromkeys(["drcases"], ("cases", "")),
    "empheq": ("aligned", "[{"),
}
DISPLAYS = (
    r"(?:equation|align|alignat|flalign|gather|multline|(?:sub)?eqnarray|displaymath|dmath|dseries|darray"
    r"|IEEEeqnarray|equationarray|xx?alignat|empheq|(?:sub)?numcases)\*?"
)
NESTING = (
    r"(?:aligned|alignedat|[lr]?gathered|multlined|split|d?r?cases|array|[pbBvV]?(?:small)?matrix|IEEEeqnarraybox"
    r"|CD|math)\*?"
)
_WRAPPING = re.compile(rf"\\begin\s*\{{({'|'.join(_SYNONYMS)})(\*?)\}}")
_LEFT = re.compile(r"\bleft\s*=\s*(?P<brace>\{)?(?P<side>.*?)\\empheq(?:big)?lbrace", re.DOTALL)
_CASE_WORDS = re.compile(r"(?<!\\)&((?:(?!\\\\|\\label).)*)", re.DOTALL)
_LABEL = re.compile(r"\\(?:label|tag\*?)\s*\{([^{}]*)\}|\(\\#([^()\s]+)\)|\\l?eqno\s*\{?\(([^()]*)\)\}?")
_LAYOUT = re.compile(
    r"\(\\#[^()\s]+\)|\\l?eqno\s*(?:\{\([^()]*\)\}|\([^()]*\))|\\(?:pause|onslide|displaybreak|MoveEqLeft)\b(?:\[[\d.]+\]|<[^<>]*>)?"
    r"|\\IEEE(?:no|yes)(?:sub)?number\*?|\\IEEEQEDhere\w*|\\IEEEeqnarraynumspace|\\(?:short)?vdotswithin\{[^{}]*\}"
)
_POSITION = re.compile(r"\\begin\{(?:aligned|alignedat|gathered|multlined)\}(\[[tbc]\](?:\[[^\]]*\])?)")
_SHOWN = re.compile(
    r"\\(?:(?:uncover|visible|alert|onslide|structure)(?:<[^<>]*>)?|Aboxed|shove(?:left|right)|hiderel"
    r"|IEEEeqnarraymulticol\{\w*\}\{\w*\}|(?:class|cssId|htmlClass|htmlId|style)\{[^{}]*\})(?=\s*\{)"
)
COMPUTED = re.compile(  # the tool that renders the document puts a value here
    r"`(?:r|\{(?:r|python|julia)\}) [^`\n]{1,500}`|\\Sexpr\{[^{}]*\}|\{\{<[^<>\n]*>\}\}"
)
_MARKDOWN_ESCAPE = re.compile(r"\\\\|\\(?P<escaped>_(?![A-Za-z]{2})|\*)|&(?P<entity>lt|gt|amp);")
_ANY_ESCAPE = re.compile(r"\\(?P<escaped>[\\_*{}\[\]])|&(?P<entity>lt|gt|amp);")
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&"}


def labelled(body: Excerpt) -> tuple[Excerpt, tuple[Label, ...]]:
    """The formula as amsmath would have it, and the labels that stand in it."""
    body = _unwrapped(rewritten(body, COMPUTED, lambda value: [placeholder(body, value.start())]))
    labels = [Label(label[label.lastindex or 0].strip(), label.start()) for label in _LABEL.finditer(body.text)]
    hidden = [option.span(1) for option in _POSITION.finditer(body.text)]
    for command in _SHOWN.finditer(body.text):
        [content], end = arguments(body.text, command.end(), "{")
        hidden += [(command.start(), content[0]), (end - 1, end)] if content else []
    body = blanked(body, hidden)
    return blanked(body, [mark.span() for mark in _LAYOUT.finditer(body.text)]), tuple(labels)


def unescaped(body: Excerpt, *, doubled: bool = False) -> Excerpt:
    """A formula that was written to survive a Markdown renderer, as the renderer passes it on."""

    def plain(escape: re.Match[str]) -> list[Excerpt | str]:
        if escape["entity"]:
            return [_ENTITIES[escape["entity"]]]
        return [body.cut(*escape.span("escaped" if escape["escaped"] else 0))]

    doubled = doubled or ("\\\\{" in body.text and "\\\\}" in body.text)
    return rewritten(body, _ANY_ESCAPE if doubled else _MARKDOWN_ESCAPE, plain)


def _unwrapped(body: Excerpt) -> Excerpt:
    for _ in range(len(_WRAPPING.findall(body.text))):
        opener = _WRAPPING.search(body.text)
        closer = opener and re.compile(rf"\\end\s*\{{{opener[1]}\*?\}}").search(body.text, opener.end())
        if not opener or not closer:
            break
        name, shape = _SYNONYMS[opener[1]]
        found, start = arguments(body.text, opener.end(), shape)
        left, rows = body.cut(opener.start(), opener.start()), body.cut(start, closer.start())
        if opener[1].endswith("numcases") and found[0]:
            left, rows = body.cut(*found[0]), _with_words(rows)
        elif opener[1] == "empheq" and found[0] and (brace := _LEFT.search(body.text, *found[0])):
            left = body.cut(*brace.span("side"))
        if opener[1].endswith(("numcases", "empheq")):
            name = "cases" if left.text.strip() else "aligned"  # with no left side, the brace gathers equations
        begin = standing_for(f"\\begin{{{name}}}", body, start - 1)
        end = standing_for(f"\\end{{{name}}}", body, closer.start())
        body = joined([body.cut(0, opener.start()), left, begin, rows, end, body.cut(closer.end())])
    return body


def _with_words(rows: Excerpt) -> Excerpt:
    """The second column of `numcases` is text."""
    return rewritten(rows, _CASE_WORDS, lambda words: [r"&\text{", rows.cut(*words.span(1)), "}"])
