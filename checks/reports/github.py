"""Workflow commands, which GitHub shows beside the lines of a pull request."""

from __future__ import annotations

from pathlib import Path

from checks.reports.records import Checked, Run
from checks.reports.terminal import Terminal, harmless
from checks.reports.text import explanation, summary
from derive.latex.writing import prose_to_text
from derive.results import Verdict


def github_report(run: Run, *, everything: bool = False, strict: bool = False) -> str:
    levels = {Verdict.REFUTED: "error", Verdict.CONDITIONAL: "error" if strict else "warning"}
    if strict or everything:
        levels[Verdict.UNKNOWN] = "error" if strict else "notice"
    lines = [_annotation(r, levels[r.outcome.verdict]) for r in run.results if r.outcome.verdict in levels]
    return "\n".join([*lines, summary(run, Terminal())]) + "\n"


def _annotation(result: Checked, level: str) -> str:
    place, path = result.place, Path(result.place.file)
    file = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    properties = {"file": file.as_posix(), "title": f"Quod: {result.outcome.verdict}"}
    if place.cell is None:
        properties |= {"line": str(place.line), "col": str(place.column)}
    else:  # a cell's lines are not the lines of the notebook's JSON
        properties["title"] += f" in cell {place.cell} at line {place.line}"
    message = [prose_to_text(result.outcome.reason), *(f"{label}: {value}" for label, value in explanation(result))]
    listed = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{level} {listed}::" + _escaped("\n".join(filter(None, message)))


def _escaped(text: str) -> str:
    return "%0A".join(harmless(line).replace("%", "%25") for line in text.split("\n"))
