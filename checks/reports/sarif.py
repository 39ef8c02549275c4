"""SARIF 2.1.0, which code-scanning services and many editors read."""

from __future__ import annotations

from importlib.metadata import version
from urllib.parse import quote

from checks.documents.source import Place
from checks.reports.data import as_json
from checks.reports.records import ALARMS, MEANINGS, Checked, CheckRun, relative
from checks.reports.text import message
from derive.latex.writing import prose_to_text
from derive.results import Verdict

_RULES = (*ALARMS, Verdict.UNKNOWN)
_Object = dict[str, object]


def sarif_report(run: CheckRun, *, everything: bool = False, strict: bool = False) -> str:
    rules = [
        {
            "id": verdict,
            "shortDescription": _text(f"The step is {verdict}: {MEANINGS[verdict]}."),
            "defaultConfiguration": {
                "level": {Verdict.REFUTED: "error", Verdict.UNKNOWN: "note"}.get(verdict, "warning")
            },
        }
        for verdict in _RULES
    ]
    errors = [{"level": "error", "message": _text(error)} for error in run.errors]
    log = {
        "tool": {"driver": {"name": "Quod", "version": version("quod"), "rules": rules}},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": errors}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(*flagged) for flagged in run.flagged(everything=everything, strict=strict)],
        "properties": {"claims": run.claims, "checked": run.checked},
    }
    return as_json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [log]})


def _result(result: Checked, level: str) -> _Object:
    place, verdict, words = result.place, result.outcome.verdict, message(result)
    location: _Object = {"artifactLocation": _artifact(place)}
    fixes = []
    if place.cell is not None:  # a cell's lines are not the lines of the notebook's JSON
        words = f"Cell {place.cell}, line {place.line}: {words}"
    else:
        location["region"] = _region(*result.extent)
        if edit := result.edit:
            replacement = {"deletedRegion": _region(edit.start, edit.end), "insertedContent": {"text": edit.text}}
            change = {"artifactLocation": _artifact(edit.start), "replacements": [replacement]}
            fixes.append({"description": _text(prose_to_text(result.hint) or "Mend it"), "artifactChanges": [change]})
    return {
        "ruleId": verdict,
        "ruleIndex": _RULES.index(verdict),
        "level": level,
        "message": _text(words or MEANINGS[verdict]),
        "locations": [{"physicalLocation": location}],
        **({"fixes": fixes} if fixes else {}),
    }


def _text(words: str) -> _Object:
    """In a message, a brace starts a placeholder and `](` the target of a link."""
    return {"text": words.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _artifact(place: Place) -> _Object:
    path = relative(place.file)
    return {"uri": path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")}


def _region(start: Place, end: Place) -> _Object:
    return {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column}
