"""From a closed form to its shortest spelling: by symmetry, by cancelling, by definitions, and by collecting terms.

Several routes are tried, such as cancelling at once or expanding first. Each keeps the lines that it passes through.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from derive.steps import inverses, labels
from derive.steps.algebra import Algebra
from derive.steps.products import length
from derive.steps.worksheet import Calculation, Line, Rule, Worksheet, everywhere, is_closed, mention
from derive.tactics.context import attempt
from derive.terms import Op, Term, subterms

MOST_LINES = 16
LONGEST_LINE = 160  # by `length`
_ONE_FRACTION = "over a common denominator"
_TAKEN_FOR_GRANTED = {
    (Op.TRANSPOSE, Op.MUL): "transposing reverses a product",
    (Op.TRACE, Op.ADD): "the trace is linear",
}


def cleaned(algebra: Algebra, term: Term) -> Term:
    found = attempt(algebra.simplified, term)
    return term if found is None else found


class Route:
    """Lines from a term towards a shorter one."""

    def __init__(self, sheet: Worksheet, term: Term, lines: Sequence[Line] = ()) -> None:
        self.sheet, self.term, self.lines = sheet, term, tuple(lines)

    def to(self, term: Term | None, reason: str) -> Route:
        if term is None or term is self.term or term is cleaned(self.sheet.plain, self.term):
            return self
        return Route(self.sheet, term, (*self.lines, Line(term, reason)))

    def by(self, change: Callable[[Term], Term], reason: str) -> Route:
        return self.to(attempt(change, self.term), reason)

    def spelled_out(self) -> Route:
        """With the rules that the algebra takes for granted shown, where the author's own term needs them."""
        pairs = {(part.op, part.args[0].op) for part in subterms(self.term) if part.args}
        reason = next((words for pair, words in _TAKEN_FOR_GRANTED.items() if pair in pairs), None)
        term = cleaned(self.sheet.plain, self.term)
        return self if self.lines or not reason or term is self.term else Route(self.sheet, term, [Line(term, reason)])

    def settled(self) -> Route:
        """With every symmetry, cancellation and short cut taken."""
        sheet = self.sheet
        turned = [one for one in sheet.symmetric.symmetric if one.free <= self.term.free and not one.is_scalar]
        needed = [one for one in turned if one.T in subterms(self.term)] or [
            one for one in turned if one in subterms(self.term)
        ]
        needed.sort(key=lambda one: one.key)
        reason = f"{mention(needed)} {'are' if needed[1:] else 'is'} symmetric" if needed else "symmetry"
        route = self.spelled_out().by(sheet.symmetric.simplified, reason).repeating(inverses.cycling)
        route = route.by(sheet.cancelling.simplified, "cancelling inverses")
        return route.repeating(labels.shortcut)

    def repeating(self, rule: Rule) -> Route:
        route = self
        while len(route.lines) < MOST_LINES and (line := everywhere(self.sheet, rule, route.term)):
            for earlier in line.via:
                route = Route(self.sheet, earlier.term, (*route.lines, earlier))
            term = cleaned(self.sheet.cancelling, line.term)
            if term is route.term:
                break
            route = Route(self.sheet, term, (*route.lines, Line(term, line.reason)))
        return route

    def collected(self) -> Route:
        route = self.folded()
        shorter = self.sheet.tidied(route.term)
        if length(shorter) < length(route.term) or (route.term.op is Op.ADD and shorter.op is not Op.ADD):
            reason = _collecting(route.term, shorter)
            if reason == _ONE_FRACTION and [line.reason for line in route.lines[-1:]] == ["expanding"]:
                route = Route(self.sheet, route.term, route.lines[:-1])  # nobody splits a fraction to join it again
            return route.to(shorter, reason).folded()
        return route

    def folded(self) -> Route:
        named = attempt(labels.folded, self.sheet.cancelling, self.term, self.sheet.labels)
        if named is None or length(named := cleaned(self.sheet.cancelling, named)) >= length(self.term):
            return self
        used = labels.labels_in(named)
        return self.to(named, labels.by_definition([one for one in used if one not in subterms(self.term)] or used))

    def expanded(self) -> Route:
        return self.by(self.sheet.plain.expanding.simplified, "expanding").settled().repeating(inverses.absorbing)


def _collecting(before: Term, after: Term) -> str:
    def count(term: Term, op: Op) -> int:
        return sum(part.op is op for part in subterms(term))

    if count(after, Op.LOG) < count(before, Op.LOG):
        return "combining the logarithms"
    if before.op is Op.ADD and count(before, Op.DIV) > count(after, Op.DIV) > 0:
        return _ONE_FRACTION
    return "factoring" if before.op is Op.ADD and after.op is not Op.ADD else "simplifying"


def routes(sheet: Worksheet, term: Term) -> Iterator[Route]:
    settled = Route(sheet, term).settled()
    yield settled.collected()
    yield settled.expanded().collected()
    if opened := labels.labels_in(settled.term):
        bare = settled.to(cleaned(sheet.plain, labels.unfolded(settled.term)), labels.by_definition(opened)).settled()
        yield bare.collected()
        yield bare.expanded().collected()
    if is_closed(term) and (value := sheet.value(settled.term)) is not None and _is_in_style(sheet, value):
        leap = Line(value, sheet.grounds(settled.term) or "simplifying", is_leap=True)
        yield Route(sheet, value, (*settled.lines, leap)).collected()


def _is_in_style(sheet: Worksheet, term: Term) -> bool:
    """An author who writes Σxᵢ is not answered with 1ᵀx, unless it is that sum's closed form that is asked for."""
    asked = sheet.claim.conclusion.args[0] if sheet.claim.conclusion.args else term
    has_ones = [any(part.op is Op.ONES for part in subterms(whole)) for whole in (term, sheet.claim.proposition)]
    return has_ones != [True, False] or (asked.op is Op.SUM and not sheet.is_an_aside)


def shortened(sheet: Worksheet, term: Term) -> tuple[Line, ...]:
    """The lines to the shortest form found. Of two that are nearly as short, the one that takes fewer lines."""
    best = min(
        routes(sheet, term),
        key=lambda route: length(route.term) + sum(2.5 if line.is_leap else 0.2 for line in route.lines),
    )
    return tuple(line for line in best.lines if length(line.term) <= LONGEST_LINE or line is best.lines[-1])


def shortest(sheet: Worksheet, term: Term) -> Term:
    term = cleaned(sheet.plain, term)
    return Calculation(term, shortened(sheet, term)).result
