"""`quod book`."""

from __future__ import annotations

import argparse
from pathlib import Path

from checks.cli.console import ALL_WELL, UsageError, check_destination, emit


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="a .tex or .html file")


def run(options: argparse.Namespace) -> int:
    from checks.book import book_html, book_latex

    write = {".tex": book_latex, ".html": book_html, ".htm": book_html}.get(options.output.suffix.lower())
    if write is None:
        raise UsageError(f"the book is written as .tex or .html, and {options.output} is neither")
    check_destination(options.output)
    emit(write(), options.output)
    return ALL_WELL
