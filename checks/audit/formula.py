r"""The user's own LaTeX as a quantity to audit.

For `def mean(x, w)` and `\bar x_w = \frac{\sum_i w_i x_i}{\sum_i w_i}`, the right side is the oracle. The families x_i
and w_i become vectors of one length n, and are matched to the arguments by name. An index that is left free, as in
`e^{x_i} / \sum_j e^{x_j}`, makes the result a vector.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from checks.audit import recursions
from checks.audit.errors import AuditError
from checks.audit.formula_inputs import family_for, up_to_rounding
from checks.audit.matching import match_arguments, namesake, symbol_written
from checks.audit.specification import Convention, Quantity, StatedDefinition
from derive.latex.reading import Kind, Macros, ReadError, formula
from derive.latex.writing import clauses, prose_to_text, to_text
from derive.prover import read
from derive.terms import (
    ONE,
    Domain,
    Lambda,
    Op,
    Sort,
    Term,
    TermError,
    derivative,
    for_each,
    gradient,
    integer,
    matrix,
    rebuild,
    row,
    size,
    sqrt,
    substitute,
    subterms,
    table,
    tabulate,
)

_RANGES = (Op.SUM, Op.PRODUCT, Op.LARGEST)
_MOST_STEPS = 16  # code that follows a recursion literally may take exponential time
_Range = tuple[int, Term]  # the first index, and the number of them


def read_formula(
    declared: Sequence[inspect.Parameter], text: str, assume: Sequence[str], symbols: Mapping[str, str], by: str | None
) -> Quantity:
    """With `by`, the quantity is the formula's gradient by that symbol."""
    latex = text.strip().strip("$")
    if re.match(r"\\begin\{d?cases|\\left\\\{", latex):  # with no left side, it would be a system of equations
        latex = f"y = {latex}"
    try:
        if by is None and (found := recursions.equations_of(latex, assume)):
            return _recursive(declared, text, *found, symbols)
        term, hypotheses = _read(latex, assume)
        free = term.free.union(*(part.free for part in hypotheses))
        parameters, squares = match_arguments(declared, free, symbols)
        arrays = _Arrays(term, hypotheses)
        replacements = arrays.replacements | {root: sqrt(square) for root, square in squares.items()}
        term = substitute(arrays.tabulated(term, set(parameters.values())), replacements)
        if by is not None:
            variable, squared = symbol_written(by, sorted(free, key=lambda symbol: symbol.name))
            if squared != (variable in squares):
                raise AuditError(f"the gradient is by {by}, which no argument gives as it stands")
            variable = squares.get(variable, arrays.symbols.get(variable, variable))
            if not term.is_scalar or variable.is_integer:
                raise AuditError("a gradient needs a formula whose value is one number, and a real symbol to vary")
            term = (derivative if variable.is_scalar else gradient)(term, variable)
        hypotheses = [substitute(arrays.bounded(part), replacements) for part in hypotheses]
    except (ReadError, TermError) as error:
        raise AuditError(f"cannot read the formula: {prose_to_text(str(error))}") from None
    parameters = {name: squares.get(symbol, arrays.symbols.get(symbol, symbol)) for name, symbol in parameters.items()}
    hypotheses += [square > 0 for square in squares.values()]
    definition = _definition(term, hypotheses, parameters, to_text(term), term.free)
    return Quantity(text, definition, parameters, family_for(parameters, hypotheses))


def _recursive(
    declared: Sequence[inspect.Parameter],
    text: str,
    equations: list[str],
    assume: list[str],
    symbols: Mapping[str, str],
) -> Quantity:
    statement, hypotheses = _typed(r", \quad ".join(equations), assume)
    recursion, shown = recursions.rules_of(statement)
    recursion = recursions.with_given_starts(recursion, [each.name for each in declared])
    free = frozenset().union(*(rule.value.free | rule.applies.free for rule in recursion.rules))
    free -= {recursion.index, *recursion.families}
    data = sorted((symbol for symbol in free if symbol.sort is Sort.FAMILY), key=lambda symbol: symbol.name)
    recursion, vectors, spans = recursions.over_arrays(recursion, data)
    # Without data, the one argument that is no symbol of the formula says how far to go.
    unmatched = [each.name for each in declared if each.name not in symbols and namesake(each.name, [*free])[0] is None]
    counted = {} if data or not unmatched else {unmatched[0]: recursions.COUNT.name}
    parameters, squares = match_arguments(
        declared, free | ({recursions.COUNT} if not data else set()), {**counted, **symbols}
    )
    roots = {root: sqrt(square) for root, square in squares.items()}
    rules = tuple(replace(rule, value=substitute(rule.value, roots)) for rule in recursion.rules)
    parameters = {name: squares.get(symbol, vectors.get(symbol, symbol)) for name, symbol in parameters.items()}
    members = {family: Lambda((i := integer("i"),), vectors[family][i]) for family in data}
    kept = [_Arrays(shown, []).bounded(part) for part in hypotheses if part.free <= free]
    hypotheses = [*(substitute(part, {**members, **roots}) for part in kept), *(each > 0 for each in squares.values())]
    hypotheses += [] if data else [recursions.COUNT <= _MOST_STEPS]
    needed = frozenset().union(*(rule.value.free for rule in rules), *(span[1].free for span in spans.values()))
    needed -= {recursion.index, *recursion.families}
    default, *others = (
        replace(
            _definition(shown, hypotheses, parameters, f"{to_text(statement)}; it returns {words}", needed),
            recursion=replace(recursion, rules=rules, span=span),
        )
        for words, span in spans.items()
    )
    readings = tuple(
        Convention(words, f"returns {words}", other) for words, other in zip([*spans][1:], others, strict=True)
    )
    return Quantity(text, default, parameters, family_for(parameters, hypotheses), (readings,))


def _definition(
    term: Term, hypotheses: Sequence[Term], parameters: Mapping[str, Term], shown: str, needed: frozenset[Term]
) -> StatedDefinition:
    supplied = frozenset().union(*(symbol.free for symbol in parameters.values()))
    if missing := sorted({symbol.name for symbol in needed.union(*(part.free for part in hypotheses)) - supplied}):
        raise AuditError(
            f"no argument gives {', '.join(missing)}; "
            "name one after it, map one to it (--symbol ARGUMENT=LATEX), or define it in an assumption"
        )
    given = [f"{name}: {_kind(symbol)} {to_text(symbol)}" for name, symbol in parameters.items()]
    reading = "; ".join([shown, *given, *map(prose_to_text, clauses(hypotheses))])
    return StatedDefinition(term, tuple(map(up_to_rounding, hypotheses)), reading=reading)


def _read(text: str, assume: Sequence[str]) -> tuple[Term, list[Term]]:
    chains = formula(text, Macros()).chains
    if not chains:
        raise ReadError("it is empty")
    first, *others = chains
    value = first.sides[-1]
    if value.kind is Kind.UNREADABLE:
        raise ReadError(value.text, value.span)
    if any(sign.text not in ("=", ":=", r"\equiv") for sign in first.signs):
        raise ReadError("it must be a value, or an equation whose right side is the value", first.span)
    spans = [*(chain.span for chain in others), *(condition.span for condition in first.conditions)]
    attached = [f"Let ${text[span.start : span.end]}$" for span in spans]
    latex = text[value.span.start : value.span.end]
    term, hypotheses = _typed(f"({latex})" if value.kind is Kind.CASES else latex, [*assume, *attached])
    if any(symbol.data.smooth for part in (term, *hypotheses) for symbol in part.free):
        raise AuditError(
            "the formula holds an unspecified function, so it has no value to test; define it with --assume"
        )
    return term, hypotheses


def _typed(latex: str, assume: Sequence[str]) -> tuple[Term, list[Term]]:
    typed = read(latex, assume)
    if typed.missed:
        raise AuditError(f"cannot understand the assumption {prose_to_text('; '.join(typed.missed))}")
    if any(symbol.is_random for part in (typed.term, *typed.hypotheses) for symbol in part.free):
        raise AuditError("the formula holds a random variable, so it has no value to test")
    return typed.term, [*typed.hypotheses]


class _Arrays:
    """A vector or a matrix for each family, sized by the sums in which its members appear."""

    def __init__(self, term: Term, hypotheses: Sequence[Term]) -> None:
        self._axes: dict[tuple[Term, int], _Range] = {}
        for part in (term, *hypotheses):
            for binder in (each for each in subterms(part) if each.op in _RANGES):
                self._learn(binder)
        self.symbols: dict[Term, Term] = {}
        self.replacements: dict[Term, Term | Lambda] = {}
        for family in (s for part in (term, *hypotheses) for s in part.free if s.sort is Sort.FAMILY):
            self._declare(family)

    def _learn(self, binder: Term) -> None:
        index, first, last, body = binder.args
        sizes = [symbol for symbol in last.free if symbol.data.domain is Domain.SIZE]
        from_zero = first.op is Op.NUMBER and first.data == 0
        if from_zero and last in sizes:
            found = 0, last + 1
        elif last.op is Op.NUMBER:
            found = int(not from_zero), last + int(from_zero)
        elif sizes:  # a sum that stops short, at n − k, still runs over a vector of n
            found = int(not from_zero), min(sizes, key=lambda symbol: (symbol.name not in "nNT", symbol.name))
        else:
            return
        for axis in _uses(index, body):
            self._axes.setdefault(axis, found)

    def _range(self, family: Term, axis: int) -> _Range:
        return self._axes.get((family, axis), (1, size("n")))

    def _declare(self, family: Term) -> None:
        indices = tuple(map(integer, "ij"))[: family.data.arity]
        ranges = [self._range(family, axis) for axis in range(family.data.arity)]
        places = tuple(index if first else index + 1 for index, (first, _) in zip(indices, ranges, strict=False))
        if family.shape == (ONE, ONE) and len(ranges) <= 2:
            array = matrix(family.name, ranges[0][1], ranges[1][1] if len(ranges) == 2 else 1)
            member = array[places]
        elif family.shape[1] is ONE and len(ranges) == 1:  # vectors x_i are the rows of an array
            array = matrix(family.name, ranges[0][1], family.shape[0])
            member = row(array, places[0]).T
        else:
            raise AuditError(f"{family.name} would need an array of more than two dimensions")
        self.symbols[family], self.replacements[family] = array, Lambda(indices, member)

    def _range_of(self, index: Term, body: Term) -> _Range | None:
        for axis in _uses(index, body):
            return self._range(*axis)
        for entry in (part for part in subterms(body) if part.op in (Op.ENTRY, Op.ROW)):
            for place, length in zip(entry.args[1:], entry.args[0].shape, strict=False):
                if place is index:
                    return 1, length
        return None

    def tabulated(self, term: Term, arguments: set[Term]) -> Term:
        free = sorted((s for s in term.free - arguments if s.data.domain is Domain.INTEGER), key=lambda s: s.name)
        ranges = {index: found for index in free if (found := self._range_of(index, term))}
        if not ranges or len(ranges) > 2 or not term.is_scalar:
            return term
        term = substitute(term, {index: index - 1 for index, (first, _) in ranges.items() if not first})
        lengths = [length for _, length in ranges.values()]
        return table(*ranges, *lengths, term) if len(ranges) == 2 else tabulate(next(iter(ranges)), lengths[0], term)

    def bounded(self, hypothesis: Term) -> Term:
        """What is said of every member of a family is asked only of those that the array holds."""
        if hypothesis.op is not Op.FORALL:
            return hypothesis
        index, body = hypothesis.args[0], self.bounded(hypothesis.args[1])
        if not any(_uses(index, body)):
            return rebuild(hypothesis, [index, body])
        first, length = self._range(*next(_uses(index, body)))
        return for_each(index, first, length if first else length - 1, body)


def _uses(index: Term, body: Term) -> Iterator[tuple[Term, int]]:
    """The families, with the axes, that this index runs along."""
    for member in subterms(body):
        if member.op is Op.APPLY:
            yield from ((member.args[0], axis) for axis, place in enumerate(member.args[1:]) if place is index)


def _kind(symbol: Term) -> str:
    if symbol.is_scalar:
        return "the integer" if symbol.is_integer else "the number"
    return "the vector" if ONE in symbol.shape else "the matrix"
