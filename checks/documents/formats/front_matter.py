"""A YAML header: its macros, and the title and abstract, which are printed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from checks.documents.formats.definitions import definition
from checks.documents.formats.displays import unescaped
from checks.documents.formats.excerpts import standing_for
from checks.documents.formats.islands import Scanner
from checks.documents.formats.markup import blocks_of
from checks.documents.source import Block, Excerpt, Macro

FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w\"'#-][^\n]*:|#[^\n]*\n\w+:)(?:.*\n)*?(?:---|\.\.\.)[ \t]*$", re.MULTILINE
)
_PRINTED = re.compile(r"^(?:title|subtitle|abstract):[ \t]*(?:[|>][+-]?)?(.*(?:\n(?:[ \t].*)?$)*)", re.MULTILINE)
_MYST_MACRO = re.compile(r"^[ \t]+['\"]?\\+([A-Za-z]+)['\"]?:[ \t]*(?:'(.*)'|\"(.*)\"|(\S.*))[ \t]*$", re.MULTILINE)


def read_front_matter(header: Excerpt) -> Iterator[Block]:
    yield from (block for island in Scanner(header).islands() for block in island.blocks if isinstance(block, Macro))
    for macro in _MYST_MACRO.finditer(header.text):
        body = macro[2] or macro[4] or (macro[3] or "").replace("\\\\", "\\")
        yield Macro(standing_for(definition(macro[1], body), header, macro.start(1)))
    for field in _PRINTED.finditer(header.text):
        value = header.cut(*field.span(1)).strip()
        if re.search(r"\$|\\[(\[]", value.text):
            is_escaped = value.text.startswith('"')
            value = value.cut(1, -1) if value.text[0] in "\"'" else value
            yield from blocks_of(unescaped(value, doubled=True) if is_escaped else value)
