"""From a path to its findings. The readers and the prover are imported on first use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from checks.documents.config import Config
    from checks.documents.finding import Finding
    from checks.documents.source import Document
    from derive.checker import Examiner


def check_document(
    path: str | Path, *, assume: str | Iterable[str] = (), config: Config | None = None
) -> list[Finding]:
    """A finding for each step of a document's mathematics, in reading order.

    `assume` takes sentences such as "Let $A$ be symmetric". The settings are those of the nearest `pyproject.toml`,
    unless `config` gives others. Raises a ValueError that names the cause if the file cannot be read at all.
    """
    from checks.documents.config import find_config
    from checks.documents.formats import load

    document = load(path, (config or find_config(Path(path))).assuming(assume))
    return in_reading_order(document, findings(document))


def findings(document: Document, examine: Examiner | None = None) -> Iterator[Finding]:
    """The parts that could not be read, and then each step as it is judged, less what the author silenced.

    `examine` finds the evidence for an obligation. One that gives None, for "not known yet", lets the walk go on.
    """
    from checks.documents.finding import Finding
    from checks.documents.reading import check
    from checks.documents.source import Problem
    from derive import inquiry
    from derive.results import Cause, Verdict

    for block in document.blocks:
        if isinstance(block, Problem) and not document.silences(block.span):
            yield Finding(
                Verdict.UNKNOWN, block.span, "", block.reason.replace("$", r"\$"), rule="not read", cause=Cause.NOTATION
            )
    yield from (
        finding for finding in check(document, examine or inquiry.examine) if not document.silences(finding.sign)
    )


def in_reading_order(document: Document, found: Iterable[Finding]) -> list[Finding]:
    """Cell by cell, with the steps of an included file after those of the file that includes it."""
    return sorted(found, key=lambda f: (f.file != document.file, f.file, f.cell or 0, f.sign.start))
