"""One HTML page that needs no network and runs no script. Formulas are MathML, and a step's panel is a popover."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import resources

from checks.reports.panels import anchor, where, words
from checks.reports.records import ALARMS, MEANINGS, CheckRun, best_advice
from checks.reports.terminal import counted
from derive.latex.writing import prose_to_html
from derive.latex.writing.render import STYLE


def page(run: CheckRun) -> str:
    title = words(run.files[0] if len(run.files) == 1 else counted(len(run.files), "file"))
    style = resources.files("checks.reports").joinpath("page.css").read_text(encoding="utf-8")
    bodies = [
        "<article>" + f'<h2 class="file">{words(file)}</h2>' * (len(run.files) > 1) + f"{body}</article>\n"
        for file, body in zip(run.files, run.manuscripts, strict=True)
    ]
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Quod: {title}</title>
<style>
{STYLE}{style}</style>
</head>
<body>
<header><p class="brand">Quod</p><h1>{title}</h1>{"".join(_overview(run))}</header>
<aside class="hint">Click a marked sign to see how its step was read, what it rests on, and the evidence.</aside>
<main>
{"".join(bodies)}</main>
</body>
</html>
"""


def _overview(run: CheckRun) -> Iterator[str]:
    checked = f"{run.checked} of {counted(run.claims, 'claim')} checked" if run.results else "No equations found"
    yield f'<p class="lead">{checked}.</p><div class="bar" aria-hidden="true">'
    yield from (f'<span class="{verdict}" style="flex:{count}"></span>' for verdict, count in run.counts.items())
    yield '</div><ul class="legend">'
    for verdict, count in run.counts.items():
        yield f'<li class="{verdict}"><b>{count} {verdict}</b><small>{MEANINGS[verdict]}</small></li>'
    yield '</ul><ol class="alarms">'
    for result in run.gravest_first(*ALARMS):
        verdict, file = result.outcome.verdict, f"{words(result.place.file)}, " * (len(run.files) > 1)
        yield f'<li class="{verdict}"><a href="#card-{anchor(result)}"><b>{verdict}</b> {file}{where(result.place)}</a>'
        yield f" {prose_to_html(result.hint or result.outcome.reason)}</li>"
    yield "</ol>"
    yield from (f'<p class="refuted"><b>Not read:</b> {words(error)}</p>' for error in run.errors)
    if helped := best_advice(run.results):
        yield f"<p>One sentence could settle {counted(len(helped), 'unknown step')}, "
        yield f"from {words(str(helped[0].place))}: <code>{words(helped[0].advice)}</code></p>"
