"""Workflow commands, which GitHub shows beside the lines of a pull request. It shows ten, so the gravest go first."""

from __future__ import annotations

from checks.reports.records import Checked, CheckRun, relative
from checks.reports.terminal import Terminal, harmless
from checks.reports.text import message, summary


def github_report(run: CheckRun, *, everything: bool = False, strict: bool = False) -> str:
    lines = [_annotation(*flagged) for flagged in run.flagged(everything=everything, strict=strict)]
    return "\n".join([*lines, summary(run, Terminal())]) + "\n"


def _annotation(result: Checked, level: str) -> str:
    place = result.place
    properties = {"file": relative(place.file).as_posix(), "title": f"Quod: {result.outcome.verdict}"}
    if place.cell is None:
        properties |= {"line": str(place.line), "col": str(place.column)}
    else:  # a cell's lines are not the lines of the notebook's JSON
        properties["title"] += f" in cell {place.cell} at line {place.line}"
    listed = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{'notice' if level == 'note' else level} {listed}::" + _escaped(message(result))


def _escaped(text: str) -> str:
    return "%0A".join(harmless(line).replace("%", "%25") for line in text.split("\n"))
