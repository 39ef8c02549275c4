"""`quod list`."""

from __future__ import annotations

import argparse
import sys

from checks.cli.console import ALL_WELL, complain, emit
from checks.reports.data import json_report
from checks.reports.terminal import Terminal
from derive.catalog import TOPICS, Entry, entries_of
from derive.latex.writing import prose_to_text
from derive.results import Verdict

# A list proves nothing, so it says what an entry is and not what its verdict would be.
_KINDS = {Verdict.GIVEN: "definition", Verdict.REFUTED: "mistake"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="WORD", help="show only entries whose id, title or topic has these")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: argparse.Namespace) -> int:
    words = " ".join(options.words).casefold().split()
    found = {
        topic.title: [
            entry
            for entry in entries_of(topic.key).values()
            if all(word in f"{entry.id} {entry.title} {topic.title}".casefold() for word in words)
        ]
        for topic in TOPICS
    }
    entries = [entry for group in found.values() for entry in group]
    if options.format == "json":
        emit(json_report({"id": e.id, "title": e.title, "topic": e.topic, "kind": _kind(e)} for e in entries))
    elif entries:
        terminal, width = Terminal.of(sys.stdout), max(len(entry.id) for entry in entries)
        groups = [
            "".join([terminal.paint(title, "strong") + "\n", *(_row(entry, width, terminal) for entry in group)])
            for title, group in found.items()
            if group
        ]
        emit("\n".join(groups))
    elif words:
        complain(f"no entry mentions {' '.join(options.words)}")
    return ALL_WELL


def _kind(entry: Entry) -> str:
    return _KINDS.get(entry.declared, "theorem")


def _row(entry: Entry, width: int, terminal: Terminal) -> str:
    return f"  {entry.id:{width}}  {terminal.paint(f'{_kind(entry):10}', 'faint')}  {prose_to_text(entry.title)}\n"
