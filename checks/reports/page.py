"""One HTML page that needs no network and runs no script. Formulas are MathML, and filters are CSS."""

from __future__ import annotations

import html
from collections.abc import Iterator
from importlib import resources
from itertools import groupby

from checks.reports.records import ALARMS, Checked, Instance, Outcome, Quoted, Run
from checks.reports.terminal import counted, harmless
from derive.latex.writing import prose_to_html, safe_math, to_mathml
from derive.latex.writing.render import STYLE
from derive.results import Verdict

_MEANINGS = {
    Verdict.REFUTED: "false, with a counterexample",
    Verdict.CONDITIONAL: "needs one more assumption",
    Verdict.UNKNOWN: "not read, or not decided",
    Verdict.PROVED: "for every size and value",
    Verdict.TESTED: "held in trials; not proved",
    Verdict.GIVEN: "a definition or a condition",
}


def page(run: Run) -> str:
    title = _words(run.files[0] if len(run.files) == 1 else counted(len(run.files), "file"))
    style = resources.files("checks.reports").joinpath("page.css").read_text(encoding="utf-8")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Quod: {title}</title>
<style>
{style}{STYLE}</style>
</head>
<body>
<header><p class="brand">Quod</p><h1>{title}</h1>{"".join(_overview(run))}</header>
<main>
{"".join(_files(run))}</main>
</body>
</html>
"""


def _words(text: str) -> str:
    return html.escape(harmless(text))


def _math(latex: str) -> str:
    return to_mathml(safe_math(latex), display=True)


def _where(result: Checked) -> str:
    return ("" if result.place.cell is None else f"cell {result.place.cell}, ") + f"line {result.place.line}"


def _overview(run: Run) -> Iterator[str]:
    alarms = [(number, result) for number, result in enumerate(run.results, 1) if result.outcome.verdict in ALARMS]
    steps = counted(len(run.results), "step")
    if alarms:
        yield f'<p class="lead">{len(alarms)} of {steps} need{"s" * (len(alarms) == 1)} attention:'
        for number, result in alarms:
            file = f"{_words(result.place.file)}, " * (len(run.files) > 1)
            yield f' <a class="{result.outcome.verdict}" href="#step-{number}">{file}{_where(result)}</a>'
        yield "</p>"
    else:
        yield f'<p class="lead">{f"No mistake found in {steps}" if run.results else "No equations found"}.</p>'
    yield '<div class="bar" aria-hidden="true">'
    yield from (f'<span class="{verdict}" style="flex:{count}"></span>' for verdict, count in run.counts.items())
    yield '</div><nav aria-label="Verdicts to show">'
    for verdict, count in run.counts.items():
        yield f'<label class="{verdict}"><input type="checkbox" id="show-{verdict}" checked>'
        yield f"<b>{count} {verdict}</b><small>{_MEANINGS[verdict]}</small></label>"
    yield "</nav>"


def _files(run: Run) -> Iterator[str]:
    for file, results in groupby(enumerate(run.results, 1), lambda numbered: numbered[1].place.file):
        yield f"<h2>{_words(file)}</h2>\n" if run.files != (file,) else ""
        for number, result in results:
            verdict = result.outcome.verdict
            yield f'<article class="{verdict}" id="step-{number}">'
            yield f'<div class="margin"><b>{verdict}</b><a href="#step-{number}">{_where(result)}</a></div>'
            yield f'<div class="body">{"".join(_step(result))}</div></article>\n'


def _step(result: Checked) -> Iterator[str]:
    judged = result.outcome
    if judged.statement:
        yield f'<div class="formula">{_math(judged.statement)}</div>'
    reason = f'<p class="reason">{prose_to_html(judged.reason)}</p>' if judged.reason else ""
    source = f"<pre>{''.join(map(_source_line, result.quoted))}</pre>"
    context = "".join(_context(judged))
    if judged.verdict in (Verdict.PROVED, Verdict.TESTED):
        proof = f'<div class="quod">{result.proof}</div>' if result.proof else ""
        label = "Derivation" if result.proof else "Evidence"
        yield f"<details><summary>{label}</summary>{reason}{context}{proof}{source}</details>"
    elif judged.verdict is Verdict.GIVEN:
        yield reason
    else:
        yield reason + source + context * (judged.verdict in ALARMS)
        yield from _counterexample(judged.counterexample, judged) if judged.counterexample else ()
    if result.fix or result.hint:
        mended = f'<div class="formula">{_math(result.fix)}</div>' if result.fix else ""
        yield f'<section class="fix"><h3>Repair</h3><p>{prose_to_html(result.hint)}</p>{mended}</section>'
    if result.advice:
        yield f'<p class="context">To settle it, write: <code>{_words(result.advice)}</code></p>'


def _context(judged: Outcome) -> Iterator[str]:
    sentences = [judged.declarations, *(f"Write ${latex}$." for latex in judged.definitions)]
    assume = "It holds if" if judged.verdict is Verdict.CONDITIONAL else "Assume that"
    sentences += [f"{assume} {'; '.join(judged.assumptions)}."] if judged.assumptions else []
    sentences += [f"Relies on: {', '.join(judged.axioms)}."] if judged.axioms else []
    if any(sentences):
        yield f'<p class="context">{prose_to_html(" ".join(sentences))}</p>'


def _counterexample(example: Instance, judged: Outcome) -> Iterator[str]:
    note = example.note if example.note not in judged.reason else ""
    sides = [(side, shown) for side, shown in (("left side", example.left), ("right side", example.right)) if shown]
    if not (example.values or sides or note):
        return
    yield '<section><h3>Counterexample</h3><div class="values">'
    yield from (f"<span>{_math(f'{symbol} = {shown.latex}')}</span>" for symbol, shown in example.values)
    yield '</div><div class="values sides">'
    yield from (f"<span><small>{side}</small>{_math(shown.latex)}</span>" for side, shown in sides)
    yield f"</div><p>{prose_to_html(note)}</p></section>"


def _source_line(quoted: Quoted) -> str:
    start, end = quoted.step if quoted.step[0] < quoted.step[1] else quoted.sign
    before, step, after = (
        _words(part) for part in (quoted.text[:start].lstrip(), quoted.text[start:end], quoted.text[end:])
    )
    return f'<span data-line="{quoted.number}">{before}<mark>{step}</mark>{after}</span>'
