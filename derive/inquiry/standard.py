r"""A formula that the text calls by a standard name, against that name's usual forms.

"The Poisson mass function $p(x) = e^{\lambda} \lambda^x / x!$" is a definition, so nothing in the text contradicts it.
But it is none of the usual forms, under any assignment of its letters, and one sign away from the first. A formula
that is further from them than one telling edit is taken to be something else.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, permutations

from derive.discourse import template
from derive.evaluate import Outcome, screen
from derive.inquiry.edits import TELLING, edits
from derive.inquiry.evidence import Evidence, Repair, Result, View
from derive.inquiry.parts import renumbered
from derive.inquiry.repairs import holds
from derive.latex.reading import Form, Hint, Kind, Node, ReadError, Scope, mentions, read, relation
from derive.latex.reading.heads import is_capital
from derive.results import Judgement, Verdict
from derive.scoping.standard import FORMULAS, Standard
from derive.terms import Claim, Sort, Term, TermError, eq

_MOST_EDITS = 60
_MOST_SYMBOLS = 4


@dataclass(frozen=True)
class _Form:
    written: Node
    term: Term
    claim: Claim  # that the author's formula equals it


def compare(step: Node, names: frozenset[str]) -> Evidence | None:
    """The evidence that a step is a slip for a standard formula. None if it is one, or is not near one."""
    for standard in (one for one in FORMULAS if one.name in names and one.suits(step)):
        try:
            if (found := _against(standard, step)) is not None:
                return None if found.result is Result.HOLDS else found
        except (ReadError, TermError):
            continue
    return None


def _against(standard: Standard, step: Node) -> Evidence | None:
    body = standard.part(step)
    values = {key for key in mentions(body) if key not in ("e", "B", r"\Gamma")}
    matrices = {
        key: Hint(Form.SQUARE) for key in values if is_capital(key) and r"\top" in body.latex.replace("^{T}", r"\top")
    }
    counts = {key: Hint(Form.SIZE) for part in body.walk() if part.kind is Kind.BINOMIAL for key in mentions(part)}
    reading = read(renumbered(body), Scope(values=values, hints=matrices | counts))
    scope = Scope(symbols={key.rstrip("_"): symbol for key, symbol in reading.undeclared.items()}, values=values)
    symbols = [template(key) for key in sorted(scope.symbols)]
    if len(symbols) > _MOST_SYMBOLS or reading.loose or reading.term.sort is not Sort.VALUE or reading.term.is_random:
        return None
    ranges = tuple(bound for symbol in scope.symbols.values() for bound in _range(symbol))
    forms = list(_forms(standard, symbols, scope, reading.term, ranges))
    if any(screen(form.claim).outcome is Outcome.HELD for form in forms):
        return Evidence(Result.HOLDS)
    forms = [form for form in forms if screen(form.claim).outcome is Outcome.REFUTED]
    shell = relation(Node(Kind.NUMBER, "0"), "=", body)
    offered = (edit for edit in edits(shell) if edit.slip in TELLING and edit.path[:1] != (0,))
    for edit in islice(offered, _MOST_EDITS) if forms else ():
        try:
            mended = read(edit.step.args[1], scope).term
        except (ReadError, TermError):
            continue
        for form in (form for form in forms if form.term.shape == mended.shape):
            claim = Claim(eq(mended, form.term), ranges)
            if holds(claim):
                note = f"it differs from the usual {standard.title}, ${form.written.latex}$"
                judgement = Judgement(Verdict.REFUTED, form.claim, counterexample=screen(form.claim).counterexample)
                return Evidence(Result.FAILS, View.STANDARD, judgement, note=note, repair=Repair(edit, claim))
    return None


def _range(symbol: Term) -> tuple[Term, ...]:
    """Between 0 and 1, every parameter and every point of a density is valid."""
    if symbol.sort is Sort.VALUE and symbol.is_scalar and not symbol.is_integer:
        return symbol > 0, symbol < 1
    return ()


def _forms(
    standard: Standard, symbols: list[Node], scope: Scope, term: Term, ranges: tuple[Term, ...]
) -> Iterator[_Form]:
    seen: set[Term] = set()
    for latex in standard.forms:
        count = max(map(int, re.findall(r"#(\d)", latex)))
        for chosen in permutations(symbols, count) if count == len(symbols) else ():
            written = template(latex, *chosen)
            try:
                usual = read(written, scope)
            except (ReadError, TermError):
                continue
            if usual.term not in seen and not usual.undeclared and usual.term.shape == term.shape:
                seen.add(usual.term)
                yield _Form(written, usual.term, Claim(eq(term, usual.term), (*ranges, *usual.conditions)))
