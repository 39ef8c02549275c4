"""`quod book`."""

from __future__ import annotations

import argparse
from pathlib import Path

from checks.cli.console import ALL_WELL, FOUND_FAULT, UsageError, check_destination, complain, emit


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="a .tex or .html file")


def run(options: argparse.Namespace) -> int:
    from checks.book import as_html, as_latex, catalog_book

    write = {".tex": as_latex, ".html": as_html, ".htm": as_html}.get(options.output.suffix.lower())
    if write is None:
        raise UsageError(f"the book is written as .tex or .html, and {options.output} is neither")
    check_destination(options.output)
    book = catalog_book()
    emit(write(book), options.output)
    for fault in book.faults:
        complain(fault)
    return FOUND_FAULT if book.faults else ALL_WELL
