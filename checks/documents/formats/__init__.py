"""From a file in any supported format to a `Document`. Each format's library is imported on first use."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from checks.documents.formats.files import MAX_BYTES, MAX_NOTEBOOK_BYTES, read_text, with_line_feeds
from checks.documents.formats.islands import sentence
from checks.documents.formats.silence import silenced
from checks.documents.source import Block, Directive, Document, Excerpt, Source, UnreadableError

if TYPE_CHECKING:
    from checks.documents.config import Config

FORMATS = {
    **dict.fromkeys([".md", ".markdown", ".mdown", ".mkd", ".mdx", ".myst", ".qmd", ".rmd", ".jmd"], "markdown"),
    **dict.fromkeys([".tex", ".latex", ".ltx", ".rnw"], "latex"),
    **dict.fromkeys([".txt", ".text", ""], "text"),
    ".ipynb": "notebook",
}


def load(path: str | Path, config: Config | None = None) -> Document:
    """Read a file. Raises UnreadableError if it is missing, too large, not text, or of no known format."""
    path = Path(path)
    if path.exists():
        _format(path.suffix, str(path))
    text = read_text(path, MAX_NOTEBOOK_BYTES if path.suffix.lower() == ".ipynb" else MAX_BYTES)
    return read(text, path.suffix, config, name=str(path), folder=path.parent)


def read(
    text: str, suffix: str = ".md", config: Config | None = None, *, name: str = "<text>", folder: Path | None = None
) -> Document:
    """Read text as if it were a file with this suffix. With no folder, it can include no other file."""
    source = Source(name, with_line_feeds(text))
    included: set[Path] = set()
    match _format(suffix, name):
        case "markdown":
            from checks.documents.formats.markdown import read_markdown

            blocks = read_markdown(source)
        case "notebook":
            from checks.documents.formats.notebook import read_notebook

            blocks = read_notebook(name, source.text)
        case "latex":
            from checks.documents.formats.latex import Project

            blocks = Project(folder, included).read_main(source)
        case _:
            from checks.documents.formats.text import read_plain_text

            blocks = read_plain_text(source)
    settings = _settings(config) if config else []
    return Document(name, (*settings, *blocks), tuple(silenced(blocks)), frozenset(included))


def _format(suffix: str, name: str) -> str:
    if suffix.lower() not in FORMATS:
        raise UnreadableError(f"{name}: cannot read {suffix} files, only .md, .qmd, .Rmd, .ipynb, .tex and .txt")
    return FORMATS[suffix.lower()]


def _settings(config: Config) -> list[Block]:
    """The project's macros and assumptions, as blocks that come before the document's own."""
    blocks: list[Block] = []
    if config.macros or config.macro_files:
        from checks.documents.formats.latex import Project

        for path in config.macro_files:
            blocks += Project(path.parent).definitions(Source(str(path), with_line_feeds(read_text(path))))
        blocks += Project(None).definitions(Source("<macros>", "\n".join(config.macros)))
    for text in config.assume:
        blocks.append(Directive("assume", Excerpt.of(text, "<assumption>").span(), sentence(text, "<assumption>")))
    return blocks
