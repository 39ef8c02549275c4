"""One step in HTML: the button on its sign, the panel that the button opens, and the card that a mistake gets."""

from __future__ import annotations

import hashlib
import html
from collections.abc import Iterator

from checks.documents.source import Place
from checks.reports.records import MEANINGS, Checked, Quoted, ReportedResult, ShownInstance
from checks.reports.terminal import harmless
from checks.reports.typesetting import wrapping
from derive.latex.writing import prose_to_html
from derive.results import Verdict


def words(text: str) -> str:
    return html.escape(harmless(text))


def anchor(result: Checked) -> str:
    return hashlib.sha256(ascii((result.place, result.outcome.statement)).encode()).hexdigest()[:12]


def where(place: Place) -> str:
    return ("" if place.cell is None else f"cell {place.cell}, ") + f"line {place.line}"


def button(result: Checked, sign: str = "") -> str:
    """Where it replaces no sign, as before a branch of `cases`, it shows the verdict."""
    verdict = result.outcome.verdict
    sign = sign or f"<small>{verdict}</small>"
    title = f"{verdict}, {where(result.place)}"
    return f'<button class="sign {verdict}" popovertarget="step-{anchor(result)}" title="{title}">{sign}</button>'


def panel(result: Checked) -> str:
    name, verdict = f"step-{anchor(result)}", result.outcome.verdict
    close = f'<button class="close" popovertarget="{name}" popovertargetaction="hide" aria-label="Close">×</button>'
    parts = [*_finding(result), *_grounds(result), *_evidence(result)]
    return f'<div class="panel {verdict}" id="{name}" popover>{close}{"".join(parts)}</div>\n'


def card(result: Checked) -> str:
    """A mistake is shown without a click."""
    return f'<div class="card {result.outcome.verdict}" id="card-{anchor(result)}">{"".join(_finding(result))}</div>\n'


def _finding(result: Checked) -> Iterator[str]:
    judged = result.outcome
    yield f'<p class="verdict"><b>{judged.verdict}</b> <small>{where(result.place)}</small></p>'
    yield f'<p class="why">{prose_to_html(judged.reason or MEANINGS[judged.verdict])}</p>'
    if judged.statement and judged.verdict is not Verdict.UNKNOWN:
        yield _section("Read as", wrapping(judged.statement))
    if judged.counterexample:
        yield _section("Counterexample", "".join(_counterexample(judged.counterexample, judged)))
    if judged.verdict is Verdict.CONDITIONAL and judged.assumptions:
        yield _section("True if", f"<p>{prose_to_html('; '.join(judged.assumptions))}</p>")
    if result.fix or result.hint:
        mended = wrapping(result.fix) if result.fix else ""
        yield _section("Repair", f'<p class="why">{prose_to_html(result.hint)}</p>{mended}')
    if result.advice:
        yield _section("To settle it, write", f"<p><code>{words(result.advice)}</code></p>")


def _grounds(result: Checked) -> Iterator[str]:
    judged = result.outcome
    sentences = [judged.declarations, *(f"Write ${latex}$." for latex in judged.definitions)]
    if judged.assumptions and judged.verdict is not Verdict.CONDITIONAL:
        sentences.append(f"Assume that {'; '.join(judged.assumptions)}.")
    if any(sentences):
        yield _section("Setting", f"<p>{prose_to_html(' '.join(sentences))}</p>")
    items = [
        f"<li>{prose_to_html(ground.text)} <small>{ground.basis}{', ' + words(said) if said else ''}</small></li>"
        for ground in result.grounds
        for said in [result.citation(ground)]
    ]
    yield _section("Rests on", f"<ul>{''.join(items)}</ul>" if items else "")


def _evidence(result: Checked) -> Iterator[str]:
    yield _section("Evidence", f'<div class="quod">{result.proof}</div>' if result.proof else "")
    yield _section("Source", f"<pre>{''.join(map(_source_line, result.quoted))}</pre>")
    notes = [f"Axioms: {', '.join(result.outcome.axioms)}."] if result.outcome.axioms else []
    notes += [f"Decided by the rule “{result.rule}”."] if result.rule else []
    yield f"<p><small>{words(' '.join(notes))}</small></p>" if notes else ""


def _section(title: str, content: str) -> str:
    return f"<section><h3>{title}</h3>{content}</section>" if content else ""


def _counterexample(example: ShownInstance, judged: ReportedResult) -> Iterator[str]:
    sides = [(side, shown) for side, shown in (("left side", example.left), ("right side", example.right)) if shown]
    if example.values:
        values = (wrapping(f"{symbol} = {shown.latex}") for symbol, shown in example.values)
        yield f'<div class="values">{"".join(values)}</div>'
    if sides:
        values = (f"<div><small>{side}</small>{wrapping(shown.latex)}</div>" for side, shown in sides)
        yield f'<div class="values sides">{"".join(values)}</div>'
    if example.note not in judged.reason:
        yield f'<p class="why">{prose_to_html(example.note)}</p>'


def _source_line(quoted: Quoted) -> str:
    start, end = quoted.step if quoted.step[0] < quoted.step[1] else quoted.sign
    before, step, after = map(words, (quoted.text[:start].lstrip(), quoted.text[start:end], quoted.text[end:]))
    return f'<span data-line="{quoted.number}">{before}<mark>{step}</mark>{after}</span>'
