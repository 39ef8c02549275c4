"""Jupyter notebooks: the Markdown cells, and the code and raw cells that only typeset."""

from __future__ import annotations

import json
import re

from checks.documents.formats.files import MAX_BYTES, with_line_feeds
from checks.documents.formats.markdown import read_markdown
from checks.documents.formats.project import Project
from checks.documents.source import Block, Source, UnreadableError

_TYPESETTING_MAGIC = re.compile(r"%%(?:latex|markdown)\b")
_RAW_FORMATS = ("text/latex", "text/markdown")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def read_notebook(name: str, text: str, project: Project) -> list[Block]:
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"{name}: not a notebook, since it is not valid JSON: {error}") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise UnreadableError(f"{name}: not a notebook of format 4, since it has no list of cells")
    blocks: list[Block] = []
    size = 0
    for number, cell in enumerate(cells, 1):
        lines = (cell.get("source") or "") if isinstance(cell, dict) else None
        if not isinstance(lines, str | list) or not all(isinstance(line, str) for line in lines):
            raise UnreadableError(f"{name}: the source of cell {number} is not text")
        content = _LONE_SURROGATE.sub("\ufffd", with_line_feeds("".join(lines)))
        if cell.get("cell_type") == "markdown" or _is_typeset(cell, content):
            size += len(content)
            if size > MAX_BYTES:
                raise UnreadableError(f"{name}: its Markdown is over the limit of {MAX_BYTES / 1e6:.0f} MB")
            blocks += read_markdown(Source(name, content, number), project)
    return blocks


def _is_typeset(cell: dict[str, object], content: str) -> bool:
    settings = cell.get("metadata")
    form = str(settings.get("raw_mimetype") or settings.get("format")) if isinstance(settings, dict) else ""
    return bool(_TYPESETTING_MAGIC.match(content)) or (cell.get("cell_type") == "raw" and form in _RAW_FORMATS)
