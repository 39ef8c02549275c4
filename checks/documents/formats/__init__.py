"""From a file in any supported format to a `Document`. Each format's library is imported on first use."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from checks.documents.formats.files import MAX_BYTES, MAX_NOTEBOOK_BYTES, read_text, with_line_feeds
from checks.documents.source import Block, Directive, Document, Excerpt, Source, UnreadableError

if TYPE_CHECKING:
    from checks.documents.config import Config
    from checks.documents.formats.project import Project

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
    from checks.documents.formats.project import Project
    from checks.documents.formats.silence import silenced

    source = Source(name, with_line_feeds(text))
    project = Project(folder, reading=[Path(name).resolve()])
    settings = _settings(config, project) if config else []
    match _format(suffix, name):
        case "markdown":
            from checks.documents.formats.markdown import read_markdown

            blocks = read_markdown(source, project, suffix.lower())
        case "notebook":
            from checks.documents.formats.notebook import read_notebook

            blocks = read_notebook(name, source.text, project)
        case "latex":
            from checks.documents.formats.latex import read_latex

            blocks = read_latex(source, project)
        case _:
            from checks.documents.formats.text import read_plain_text

            blocks = read_plain_text(source, project)
    return Document(name, (*settings, *blocks), tuple(silenced(blocks)), frozenset(project.included), project.consulted)


def _format(suffix: str, name: str) -> str:
    if suffix.lower() not in FORMATS:
        raise UnreadableError(f"{name}: cannot read {suffix} files, only .md, .qmd, .Rmd, .ipynb, .tex and .txt")
    return FORMATS[suffix.lower()]


def _settings(config: Config, project: Project) -> list[Block]:
    """The project's macros and assumptions, as blocks that come before the document's own."""
    from checks.documents.formats.islands import sentence

    blocks: list[Block] = []
    if config.macros or config.macro_files:
        from checks.documents.formats.latex import definitions

        for path in config.macro_files:
            project.consult(path)
            source = Source(str(path), with_line_feeds(read_text(path)))
            blocks += definitions(source, replace(project, folder=path.parent, included=set()))
        blocks += definitions(Source("<macros>", "\n".join(config.macros)), replace(project, folder=None))
    for text in config.assume:
        blocks.append(Directive("assume", Excerpt.of(text, "<assumption>").span(), sentence(text, "<assumption>")))
    return blocks
