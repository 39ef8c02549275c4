"""Reports as JSON: one object, `{"results": [...]}`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from checks.documents.finding import Ground
    from checks.reports.records import Checked, Proven, ReportedResult, ShownInstance


def json_report(results: Iterable[Mapping[str, object]]) -> str:
    return as_json({"results": list(results)})


def as_json(value: object) -> str:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    # JSON is often read on a terminal, and the encoder escapes only the first 32 control characters.
    return (
        re.sub(r"[^\n -~]", lambda match: match[0] if match[0].isprintable() else json.dumps(match[0])[1:-1], text)
        + "\n"
    )


def check_result(result: Checked) -> dict[str, object]:
    place = result.place
    return {
        **{"file": place.file, "cell": place.cell, "line": place.line, "column": place.column},
        **_shared(result.outcome),
        **{"fix": result.fix or None, "hint": result.hint or None, "advice": result.advice or None},
        **{"rule": result.rule or None, "cause": result.cause.name.lower() if result.cause else None},
        "grounds": [_ground(ground) for ground in result.grounds],
    }


def _ground(ground: Ground) -> dict[str, object]:
    where = {name: getattr(ground.place, name, None) for name in ("file", "cell", "line")}
    return {"basis": ground.basis, "text": ground.text, **where}


def proof_result(result: Proven) -> dict[str, object]:
    steps = [{"latex": line.latex, "reason": line.reason, "cites": line.cites} for line in result.outcome.steps]
    return {
        "id": result.id,
        "title": result.title or None,
        **_shared(result.outcome),
        "steps": steps,
        "see": result.see,
    }


def _shared(judged: ReportedResult) -> dict[str, object]:
    return {
        "verdict": judged.verdict,
        "statement": judged.statement,
        "reason": judged.reason,
        "declarations": judged.declarations,
        "definitions": judged.definitions,
        "assumptions": judged.assumptions,
        "axioms": judged.axioms,
        "counterexample": _counterexample(judged.counterexample) if judged.counterexample else None,
    }


def _counterexample(example: ShownInstance) -> dict[str, object]:
    return {
        "values": {symbol: shown.latex for symbol, shown in example.values},
        "broken": example.broken or None,
        "left": example.left.latex if example.left else None,
        "right": example.right.latex if example.right else None,
        "note": example.note or None,
    }
