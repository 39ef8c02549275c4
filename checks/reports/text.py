r"""Reports for a terminal, in the manner of a compiler.

note.md:9:2: refuted: the two sides differ
  9 | &= a^2 + ab + b^2
    |  ^~~~~~~~~~~~~~~~
    read as  (a + b)² = a² + ab + b²
    when     a = 1, b = 1
    left     4
    right    3
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from checks.reports.records import (
    ALARMS,
    MEANINGS,
    Checked,
    CheckRun,
    Proven,
    Quoted,
    ReportedResult,
    ShownInstance,
    best_advice,
)
from checks.reports.terminal import Terminal, cells, counted, harmless
from derive.latex.writing import latex_to_text, prose_to_text
from derive.latex.writing.exposition import item_labels
from derive.latex.writing.prose import runs
from derive.latex.writing.sentences import joined
from derive.latex.writing.unicode import printable
from derive.results import Basis, Cause, Verdict

_BRIEF_UNKNOWNS = 3  # of each cause
_SHORT_FORMULA = 32  # characters
_Field = tuple[str, str]


def check_report(
    run: CheckRun, terminal: Terminal, *, everything: bool = False, strict: bool = False, explain: bool = False
) -> str:
    """Mistakes and suspects in full, then the unknown steps by cause, then the count.

    `strict` puts the unknown steps in full, `everything` also lists the rest, and `explain` puts every step in full.
    """
    if explain:
        paragraphs = [list(_diagnostic(result, terminal, explain=True)) for result in run.results]
    else:
        paragraphs = [list(_diagnostic(result, terminal)) for result in run.gravest_first(*ALARMS)]
        paragraphs += _unknowns(run.gravest_first(Verdict.UNKNOWN), terminal, in_full=strict or everything)
    if everything and not explain:
        rest = [result for result in run.results if result.outcome.verdict not in (*ALARMS, Verdict.UNKNOWN)]
        paragraphs.append([line for result in rest for line in _listed(result, terminal)])
    if helped := best_advice(run.results):
        steps = counted(len(helped), "unknown step")
        opening = f"{terminal.paint('help:', 'help')} to settle {steps}, write before {harmless(str(helped[0].place))}"
        paragraphs.append([opening, f"  {harmless(helped[0].advice)}"])
    paragraphs.append([summary(run, terminal)])
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def summary(run: CheckRun, terminal: Terminal) -> str:
    files = counted(len(run.files), "file")
    if not run.results:
        return f"No equations found in {files}."
    counts = {verdict: terminal.paint(f"{count} {verdict}", verdict) for verdict, count in run.counts.items()}
    given = f"; {counts.pop(Verdict.GIVEN)}" if Verdict.GIVEN in counts else ""
    verdicts = ": " + ", ".join(counts.values()) if counts else ""
    return f"{run.checked} of {counted(run.claims, 'claim')} checked in {files}{verdicts}{given}"


def message(result: Checked) -> str:
    """The reason and the evidence, for a program that shows them beside the step."""
    lines = [prose_to_text(result.outcome.reason), *(f"{label}: {value}" for label, value in explanation(result))]
    return "\n".join(filter(None, lines))


def described(result: Checked, width: int) -> str:
    """All that is known of a step, without the source."""
    terminal = Terminal(width=width)
    headline = textwrap.wrap(f"{result.outcome.verdict}: {_reason(result)}", width, subsequent_indent="  ")
    return "\n".join([*headline, *_fields(list(explanation(result, explain=True)), 0, terminal)])


def explanation(result: Checked, *, explain: bool = False) -> Iterator[_Field]:
    """What a reader needs beside the reason, as labelled lines."""
    judged = result.outcome
    if judged.statement and (explain or judged.verdict is not Verdict.UNKNOWN):
        yield "read as", latex_to_text(judged.statement)
    if explain and judged.declarations:
        yield "symbols", prose_to_text(judged.declarations)
    is_defined = any(ground.basis is Basis.DEFINITION for ground in result.grounds)
    if judged.definitions and not is_defined and judged.verdict is not Verdict.UNKNOWN:
        yield "where", ", ".join(map(latex_to_text, judged.definitions))
    yield from _grounds(result) if explain or judged.verdict is not Verdict.UNKNOWN else ()
    if judged.counterexample:
        yield from _counterexample(judged.counterexample, judged)
    if judged.assumptions and judged.verdict is Verdict.CONDITIONAL:  # the counterexample does not meet these
        yield "true if", "; ".join(map(prose_to_text, judged.assumptions))
    if result.hint:
        yield "help", prose_to_text(result.hint)
    if result.fix:
        yield "mended", latex_to_text(result.fix)
    if result.advice:
        yield "help", f"to settle it, write: {harmless(result.advice)}"
    if explain and judged.axioms:
        yield "axioms", ", ".join(judged.axioms)
    if explain and result.rule:
        yield "rule", result.rule


def _grounds(result: Checked) -> Iterator[_Field]:
    """What the text said and where, and then any other condition that the verdict needs."""
    for ground in result.grounds:
        said = result.citation(ground)
        yield ground.basis, prose_to_text(ground.text) + (f" ({said})" if said else "")
    judged = result.outcome
    others = [clause for clause in judged.assumptions if all(clause not in ground.text for ground in result.grounds)]
    if others and judged.verdict not in (Verdict.CONDITIONAL, Verdict.UNKNOWN):
        yield "assuming", "; ".join(map(prose_to_text, others))


def _unknowns(results: Sequence[Checked], terminal: Terminal, *, in_full: bool) -> Iterator[list[str]]:
    causes: dict[str, list[Checked]] = {}
    for result in results:
        causes.setdefault(result.cause or Cause.NOTATION, []).append(result)
    for cause, group in sorted(causes.items(), key=lambda item: -len(item[1])):
        heading = f"{terminal.paint(f'{len(group)} unknown', Verdict.UNKNOWN)} because {cause}"
        if in_full:
            yield [heading]
            yield from (list(_diagnostic(result, terminal)) for result in group)
            continue
        shown = group if len(group) <= _BRIEF_UNKNOWNS + 1 else group[:_BRIEF_UNKNOWNS]
        lines = [heading, *(f"  {harmless(str(result.place))}: {_reason(result)}" for result in shown)]
        rest = f"  … and {len(group) - len(shown)} more; --all shows every step"
        yield lines + [terminal.paint(rest, "faint")] * (shown is not group)


def _listed(result: Checked, terminal: Terminal) -> Iterator[str]:
    yield _headline(result, latex_to_text(result.outcome.statement), terminal)
    yield from _fields(list(_grounds(result)), 4, terminal)


def _reason(result: Checked) -> str:
    return prose_to_text(result.outcome.reason) or MEANINGS[result.outcome.verdict]


def proof_report(result: Proven, terminal: Terminal) -> str:
    judged = result.outcome
    name = ": ".join(filter(None, [result.id, prose_to_text(result.title)]))
    lines = [terminal.paint(name, "strong"), ""] if name else []
    assume = "It holds if" if judged.verdict is Verdict.CONDITIONAL else "Assume that"
    setting = [judged.declarations, result.notation, _sentence(assume, judged.assumptions)]
    if words := " ".join(filter(None, setting)):
        lines += [*_wrapped("", words, terminal.width, hang=0), ""]
    lines += [*(terminal.paint(line, "strong") for line in _statement(result, terminal.width)), ""]
    if judged.steps:
        lines += ["Proof" if judged.verdict is Verdict.PROVED else "Derivation", *_derivation(judged, terminal)]
        lines += [""] if result.is_reached else ["    the claim follows", ""]
    fields = list(_counterexample(judged.counterexample, judged)) if judged.counterexample else []
    if fields:
        lines += ["Counterexample", *_fields(fields, 4, terminal), ""]
    if result.remark:
        lines += [*_wrapped("", result.remark, terminal.width, hang=0), ""]
    note = "; ".join(filter(None, [prose_to_text(judged.reason), f"see {result.see}" if result.see else ""]))
    lines.append(terminal.paint(judged.verdict, judged.verdict) + (f": {note}" if note else ""))
    axioms = "relies on " * bool(judged.axioms) + ", ".join(judged.axioms)
    lines += [terminal.paint(line, "faint") for line in textwrap.wrap(axioms, terminal.width)]
    return "\n".join(lines) + "\n"


def table(rows: Sequence[tuple[str, Verdict, str]], terminal: Terminal) -> str:
    """Catalog entries, one to a line: the id, a verdict and some prose."""
    width = max((len(name) for name, _, _ in rows), default=0)
    return "".join(
        f"{name:{width}}  {terminal.paint(f'{verdict:7}', verdict)}  {prose_to_text(words)}".rstrip() + "\n"
        for name, verdict, words in rows
    )


def _sentence(opening: str, clauses: Sequence[str]) -> str:
    return f"{opening} {joined(list(clauses))}." if clauses else ""


def _statement(result: Proven, width: int) -> Iterator[str]:
    parts = result.parts
    if not parts:
        yield "    " + latex_to_text(result.outcome.statement)
    labels = [f"({label}) " for label in item_labels(len(parts))] if parts[1:] else [""] * len(parts)
    for label, part in zip(labels, parts, strict=True):
        yield from _wrapped("    " + label.rjust(max(map(len, labels))), part, width)


def _wrapped(head: str, prose: str, width: int, hang: int = 4) -> list[str]:
    """Lines that do not break inside a short formula."""
    text = ""
    for run, is_math in runs(prose):
        shown = latex_to_text(run) if is_math else printable(run)
        text += shown.replace(" ", "\xa0") if is_math and len(shown) <= _SHORT_FORMULA else shown
    hanging = " " * (len(head) + hang)
    room = max(width, len(hanging) + _SHORT_FORMULA)
    lines = textwrap.wrap(text, room, initial_indent=head, subsequent_indent=hanging, break_long_words=False)
    return [line.replace("\xa0", " ") for line in lines] or [head]


def _derivation(judged: ReportedResult, terminal: Terminal) -> Iterator[str]:
    """A step to a line, with the reasons in a column beside them."""
    rows = [_wrapped("  " * (2 + line.depth + line.continues), line.short, terminal.width) for line in judged.steps]
    column = max((cells(row[-1]) for row in rows if cells(row[-1]) < terminal.width * 0.6), default=8) + 3
    for (*first, last), line in zip(rows, judged.steps, strict=True):
        for words in line.preamble:
            yield from _wrapped("  " * (2 + line.depth), words, terminal.width)
        reason = prose_to_text(line.reason) + "".join(f" [{cited}]" for cited in line.cites if cited not in line.reason)
        wrapped = [
            terminal.paint(part, "faint") for part in textwrap.wrap(reason.strip(), max(30, terminal.width - column))
        ]
        beside = wrapped.pop(0) if wrapped and cells(last) < column else ""
        yield from first
        yield (last + " " * (column - cells(last)) + beside).rstrip()
        yield from (" " * column + part for part in wrapped)


def _headline(result: Checked, message: str, terminal: Terminal) -> str:
    verdict = result.outcome.verdict
    head = f"{terminal.paint(f'{result.place}:', 'strong')} {terminal.paint(verdict, verdict)}"
    return f"{head}: {message}" if message else head


def _diagnostic(result: Checked, terminal: Terminal, *, explain: bool = False) -> Iterator[str]:
    yield _headline(result, _reason(result), terminal)
    margin = max((len(str(quoted.number)) for quoted in result.quoted), default=0) + 2
    for quoted in result.quoted:
        text, underline = _underlined(quoted, terminal.width - margin - 3)
        yield f"{terminal.paint(f'{quoted.number:{margin}} |', 'margin')} {text}".rstrip()
        if underline:
            yield f"{terminal.paint(' ' * margin + ' |', 'margin')} {terminal.paint(underline, result.outcome.verdict)}"
    yield from _fields(list(explanation(result, explain=explain)), margin + 1, terminal)


def _underlined(quoted: Quoted, width: int) -> tuple[str, str]:
    """As much of a line as fits, round its sign, and the marks to print under it."""
    text = harmless(quoted.text.rstrip()).ljust(quoted.sign[1])
    marks = [
        "^" if quoted.sign[0] <= at < quoted.sign[1] else "~" if quoted.step[0] <= at < quoted.step[1] else " "
        for at in range(len(text))
    ]
    start, end = 0, len(text)
    if cells(text) > width:
        focus = quoted.sign[0] if quoted.sign[1] else quoted.step[0]
        start = max(0, min(quoted.step[0] - 8, len(text) - width + 2), focus - width // 2)
        start = min(max(start, len(text) - len(text.lstrip())), focus)
        end = min(end, start + width)
        while cells(text[start:end]) > width - 2:
            start, end = (start, end - 1) if end - focus > focus - start else (start + 1, end)
    underline = "".join(marks[at] * cells(text[at]) for at in range(start, end))
    before, after = "…" * bool(text[:start].strip()), "…" * (end < len(text))
    return before + text[start:end] + after, (" " * len(before) + underline).rstrip()


def _counterexample(example: ShownInstance, judged: ReportedResult) -> Iterator[_Field]:
    values = [_assignment(latex_to_text(symbol), shown.text) for symbol, shown in example.values]
    if sum(map(len, values)) < 60 and not any("\n" in value for value in values):
        values = [", ".join(values)] if values else []
    if values:
        yield "when", "\n".join(values)
    if example.broken and latex_to_text(example.broken) != latex_to_text(judged.statement):
        yield "it fails", latex_to_text(example.broken)
    yield from ((side, shown.text) for side, shown in (("left", example.left), ("right", example.right)) if shown)
    if example.note and example.note not in judged.reason:
        yield "note", prose_to_text(example.note)


def _assignment(symbol: str, value: str) -> str:
    head = f"{symbol} = "
    return head + value.replace("\n", "\n" + " " * cells(head))


def _fields(fields: Sequence[_Field], indent: int, terminal: Terminal) -> Iterator[str]:
    width = max((len(label) for label, _ in fields), default=0) + 2
    for label, value in fields:
        room = max(40, terminal.width - indent - width)
        rows = [
            part
            for row in map(harmless, value.split("\n"))
            for part in (textwrap.wrap(row, room, break_on_hyphens=False) if len(row) > room else [row])
        ]
        for number, row in enumerate(rows):
            head = terminal.paint(("" if number else label).ljust(width), "help" if label == "help" else "faint")
            yield " " * indent + head + row
