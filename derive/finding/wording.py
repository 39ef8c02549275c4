"""An answer in the symbols that were asked for: definitions opened or closed, and other symbols solved away."""

from __future__ import annotations

from collections.abc import Iterator

from derive.latex.writing import describe
from derive.latex.writing.values import replaced
from derive.steps import labels
from derive.steps.shortening import cleaned
from derive.steps.solving import solutions
from derive.steps.worksheet import Line, Worksheet, is_closed, mention
from derive.terms import Domain, Op, Term, eq, matrix, substitute


class NotExpressible(ValueError):
    """The answer was found, but not in the symbols that were asked for."""


def written_symbols(term: Term) -> Iterator[Term]:
    """The letters and the labels that a reader sees, apart from sizes and indices."""
    if term.op is Op.NAMED and not term.args[1:]:
        yield term
    elif term.op is Op.SYMBOL:
        yield from [term] * (term.data.domain is Domain.REAL)
    else:
        bound = term.args[: term.op.binds]
        for arg in term.args[term.op is Op.NAMED :]:
            yield from (symbol for symbol in written_symbols(arg) if symbol not in bound)


def reworded(sheet: Worksheet, value: Term, wanted: tuple[Term, ...]) -> tuple[Line, ...]:
    def others(term: Term) -> list[Term]:
        return list(dict.fromkeys(symbol for symbol in written_symbols(term) if symbol not in wanted))

    if not wanted or not others(value):
        return ()
    kept = [symbol for symbol in wanted if symbol.op is Op.NAMED]
    opened = cleaned(sheet.cancelling, labels.unfolded(value, kept))
    spellings = (opened, sheet.tidied(opened), cleaned(sheet.cancelling.expanding, opened))
    term = min((labels.folded(sheet.cancelling, one, kept) for one in spellings), key=lambda one: len(others(one)))
    changed = sorted(set(labels.labels_in(term)) ^ set(labels.labels_in(value)), key=lambda label: label.data)
    lines = [Line(term, labels.by_definition(changed))] * bool(changed)
    for symbol in others(term):
        if symbol in others(term) and (line := _eliminated(sheet, term, symbol, wanted)):
            lines.append(line)
            term = line.term
    if others(term):
        raise NotExpressible(f"the answer {mention([term])} could not be written without {mention(others(term))}")
    return tuple(lines)


def _eliminated(sheet: Worksheet, term: Term, symbol: Term, wanted: tuple[Term, ...]) -> Line | None:
    """By solving a definition or an assumed equation for the symbol, in which labels stand as letters."""
    letters = {label: matrix(f"?{place}", *label.shape) for place, label in enumerate(wanted) if label.op is Op.NAMED}
    equations = [(eq(letter, _meaning(sheet, label)), label) for label, letter in letters.items()]
    equations += [(part, part) for part in sheet.hypotheses if part.op is Op.EQ and is_closed(part)]
    for equation, source in equations:
        for solution in solutions(sheet, [equation], [symbol]) if symbol in equation.free else ():
            result = term
            for label, letter in letters.items():
                result = replaced(result, label, letter)
            result = sheet.tidied(substitute(result, solution.values))
            result = substitute(result, {letter: label for label, letter in letters.items()})
            if set(written_symbols(result)) <= {*written_symbols(term), *wanted} - {symbol}:
                return Line(result, labels.by_definition([source]) if source.op is Op.NAMED else describe(source))
    return None


def _meaning(sheet: Worksheet, label: Term) -> Term:
    value = None if is_closed(label) else sheet.value(label)
    return labels.unfolded(label) if value is None else value
