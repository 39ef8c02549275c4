r"""What a label stands for, said once for all its uses.

gamma_{i-j}, gamma_0, gamma_h      \gamma_h = \operatorname{Cov}(x_{t+h}, x_t)
Phi(B) x_t, Phi(B) psi_{j-1}       \Phi(B) = 1 - \sum_{k=1}^{p} \phi_k B^k
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache

from derive.latex.writing.notation import Level, script
from derive.latex.writing.propositions import Printer, to_latex
from derive.latex.writing.values import is_impulse, replaced
from derive.terms import (
    ONE,
    ZERO,
    Op,
    Term,
    TermError,
    body_at,
    fresh,
    integer,
    number,
    scalar,
    substitute,
    subterms,
)

_LAG_POLYNOMIAL = "(B) #1"  # how its label ends
_STANDARD = re.compile(
    r"\\operatorname\{(E|P|Var|Cov)\}.*\\mid"
    r"|(\\operatorname\{(vec|softmax)\}|\\lambda_\{\\m(ax|in)\})\(#1\)$"
    r"|\\lVert #1 \\rVert_2$"
)


def labelled(*terms: Term, opaque: Callable[[Term], object] = lambda term: False) -> list[Term]:
    """The labelled subterms, outermost first, but for those that are instances of another.

    The labels inside an `opaque` one are not looked for.
    """
    found: list[Term] = []
    seen, pending = set(), list(reversed(terms))
    while pending:
        if (term := pending.pop()) not in seen:
            seen.add(term)
            is_label = term.op is Op.NAMED
            if is_label and to_latex(term) != to_latex(term.args[0]) and not _is_standard(term):
                found.append(term)
            is_closed = is_label and (opaque(term) or _STANDARD.match(term.data))
            pending += reversed(term.args[1:] if is_closed else term.args)
    return _most_general([_generalised(term) for term in _most_general(found)])


def _is_standard(term: Term) -> bool:
    """Whether a label is a conditional moment, a density or a function that every reader knows."""
    is_density = any(part.op is Op.DENSITY for part in (term.args[0], *term.args[0].args[:1]))
    return (is_density and "(" in term.data) or bool(_STANDARD.match(term.data))


def _most_general(found: list[Term]) -> list[Term]:
    kept: list[Term] = []
    for term in sorted(found, key=lambda term: not _is_generic(term)):
        if not any(covers(other, term) for other in kept):
            kept.append(term)
    return [term for term in dict.fromkeys(found) if term in kept]


@lru_cache(maxsize=4096)
def _generalised(term: Term) -> Term:
    """a_k in place of a_{i-j}, if the label's meaning depends on i and j only through i - j."""
    general = term
    for shown in dict.fromkeys(term.args[1:]):
        if shown.args and shown.is_scalar and not term.data.endswith(_LAG_POLYNOMIAL):
            taken = [part for part in subterms(general) if part.op is Op.SYMBOL]
            names = {symbol.name for symbol in taken}
            letter = next((letter for letter in ("khl" if shown.is_integer else "uvw") if letter not in names), "")
            variable = integer(letter or "k") if shown.is_integer else scalar(letter or "u", random=shown.is_random)
            try:
                general = replaced(general, shown, fresh(variable, taken))
            except TermError:
                return term
            if not general.free.isdisjoint(shown.free - {side for symbol in taken for side in symbol.shape}):
                return term
    return general if covers(general, term) else term


def _is_generic(term: Term) -> bool:
    shown = term.args[1:]
    return all(part.op is Op.SYMBOL for part in shown) and len(set(shown)) == len(shown)


def covers(general: Term, term: Term) -> bool:
    """Whether the definition of the first labelled term also says what the second is."""
    return general.data == term.data and len(general.args) == len(term.args) and _covers(general, term)


@lru_cache(maxsize=16384)
def _covers(general: Term, term: Term) -> bool:
    if polynomial := _lag_polynomial(general):
        return polynomial == _lag_polynomial(term)
    values = {}
    if _is_generic(general):
        values = {variable: _form(value, {}) for variable, value in zip(general.args[1:], term.args[1:], strict=True)}
    elif general.args[1:] != term.args[1:]:
        return False
    return _form(general, values) == _form(term, {})


def _form(term: Term, values: Mapping[Term, Hashable], depth: int = 0) -> Hashable:
    """What two terms share if they differ only in labels, in bound names and in how an index is added up."""
    if term.op is Op.NAMED:
        return _form(term.args[0], values, depth)
    if term.is_integer and term.op in (Op.NUMBER, Op.ADD, Op.NEG):
        counts: Counter[Hashable] = Counter({1: int(term.data)} if term.op is Op.NUMBER else {})
        for arg in term.args:
            part = _form(arg, values, depth)
            for atom, count in part if isinstance(part, frozenset) else [(part, 1)]:
                counts[atom] += -count if term.op is Op.NEG else count
        summands = frozenset((atom, count) for atom, count in counts.items() if count)
        return next((atom for atom, count in summands if count == len(summands) == 1 and atom != 1), summands)
    if not term.args:
        return values.get(term, term)
    op, variables = term.op, term.args[: term.op.binds]
    inside = {**values, **{variable: ("bound", depth, place) for place, variable in enumerate(variables)}}
    start = op.first_body if variables else len(term.args)
    outer = [_form(arg, values, depth) for arg in term.args[op.binds : start]]
    return (op, term.data, *outer, *(_form(body, inside, depth + 1) for body in term.args[start:]))


def _lag_polynomial(term: Term) -> tuple[Term, Term] | None:
    """The order and the k-th coefficient, if this is u_t - sum_k c_k u_{t-k} under a label such as Phi(B) u_t."""
    meant = term.args[0]
    if not term.data.endswith(_LAG_POLYNOMIAL) or meant.op is not Op.ADD or meant.args[-1].op is not Op.NEG:
        return None
    past = meant.args[-1].args[0]
    if past.op is not Op.SUM or past.args[1] is not ONE or past.args[3].op is not Op.MUL or past.args[3].args[2:]:
        return None
    return past.args[2], substitute(past.args[3].args[0], {past.args[0]: integer("k")})


def name_of(term: Term) -> str:
    """What a labelled term's definition defines, as LaTeX."""
    return Printer(term).label(term.data.removesuffix(" #1"), ()).latex if _lag_polynomial(term) else to_latex(term)


def definition(term: Term) -> str:
    """A labelled term and what it stands for, as LaTeX."""
    meant, printer = term.args[0], Printer(term)
    if polynomial := _lag_polynomial(term):
        order, coefficient = polynomial
        if order in (ONE, number(2)):
            weights = [printer.factor(substitute(coefficient, {integer("k"): lag})) for lag in (1, 2)]
            return f"{name_of(term)} = 1 - {weights[0]} B" + f" - {weights[1]} B^2" * (order is not ONE)
        return rf"{name_of(term)} = 1 - \sum_{{k=1}}^{script(printer.small(order))} {printer.factor(coefficient)} B^k"
    if meant.op is not Op.RECURRENCE or term.args[1:] != meant.args[2:3]:
        return f"{to_latex(term)} = {to_latex(meant)}"
    index, order, at, coefficient, forcing = meant.args
    time = at if at.op is Op.SYMBOL and at is not index and at is not order else fresh(index, term.free | {index})

    def member(place: Term) -> str:
        return printer.label(term.data, (place,)).latex

    past = (
        rf"\sum_{{{to_latex(index)}=1}}^{{{printer.small(order)}}} {printer.factor(coefficient)} {member(time - index)}"
    )
    now, j = member(time), to_latex(time)
    before = rf"{now} = 0 \text{{ for }} {j} < 0"
    if is_impulse(forcing, index):
        start = member(ZERO)
        return rf"{start} = 1, \quad {now} = {past} \text{{ for }} {j} > 0, \quad \text{{and}} \quad {before}"
    pushed = printer.value(body_at(meant, time)).at(Level.SUM)
    return rf"{now} = {pushed} + {past} \text{{ for }} {j} \ge 0, \quad \text{{and}} \quad {before}"


def is_definition(term: Term) -> bool:
    return term.op is Op.EQ and term.args[0].op is Op.NAMED and term.args[0].args[0] is term.args[1]


def definitions(*terms: Term) -> list[str]:
    """The "H = ..." for each label that these terms use, as LaTeX."""
    return list(dict.fromkeys(map(definition, labelled(*terms))))
