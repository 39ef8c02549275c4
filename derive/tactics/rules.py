"""Equations as rules that replace their greatest monomial.

With `N = (X'X + λI)^-1`, the equation `N (X'X + λI) = I` becomes `N X'X -> I - λN`. The rule applies wherever that word
stands: in a product of matrices, in a scalar such as `y'N X'X b`, or round the end of a trace.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from derive.kernel import Theorem, chain
from derive.kernel.normal.matrices import is_finite_sum, letters_of, plain
from derive.kernel.normal.polynomials import Factors, Monomial, Poly, Word, magnitude, ordered, term_of
from derive.tactics.context import Context, attempt
from derive.tactics.inference import mapped
from derive.tactics.instances import subscripts
from derive.terms import Op, Operand, Term, eq, make, ne, subterms, tr

Wrap = Callable[[Term], Term]


@dataclass(frozen=True, eq=False)
class RewriteRule:
    lead: Monomial
    theorem: Theorem  # the lead, as a term, equals the rest


def pieces(monomial: Monomial) -> list[Term]:
    """The letters and the scalar atoms of a monomial, with those inside its scalar words."""
    factors, word = monomial
    inside = [piece for base, e in factors for piece in (letters_of(base) or (base,)) * max(1, min(int(e), 8))]
    return [*word, *inside]


@lru_cache(maxsize=16384)
def _rank(piece: Term) -> tuple[int, int, int, bool, int]:
    """Moments and random atoms rank highest, so that hypotheses about them replace them."""
    parts = list(subterms(plain(piece)))
    degree = 0
    if piece.is_random or any(part.op is Op.EXPECTATION for part in parts):
        degree = max(_degree(part.args[0] if part.op is Op.EXPECTATION else part) for part in parts)
    degree += 100 * (plain(piece).op is Op.MEAN_GIVEN)  # above every function of what is given
    moving = sum(bool(subscript.free) for _, subscript in subscripts(piece))
    return degree, moving, len(parts), piece.op is Op.TRANSPOSE, plain(piece).key


@lru_cache(maxsize=16384)
def _degree(term: Term) -> int:
    if not term.is_random:
        return 0
    if term.op is Op.MUL:
        return sum(map(_degree, term.args))
    if term.op is Op.POW and term.args[1].op is Op.NUMBER:
        return abs(int(term.args[1].data)) * _degree(term.args[0])
    return max([1, *map(_degree, term.args)])


def weight(monomial: Monomial) -> tuple[Any, ...]:
    ranks = [_rank(piece) for piece in pieces(monomial) if not (piece.op is Op.INVERSE and piece.is_scalar)]
    letters = sum(not piece.is_scalar for piece in pieces(monomial))
    return sorted((rank for rank in ranks if rank[0]), reverse=True), len(monomial[1]), letters, len(ranks), ranks


def rearranged(context: Context, equation: Theorem, left: Term, right: Term, multiple: Operand = 1) -> Theorem:
    """⊢ left = right, where left - right is this multiple of the difference of the equation's sides."""
    other = equation.conclusion.args[1]
    moved = mapped(equation, lambda side: make(Op.ADD, right, make(Op.MUL, multiple, make(Op.ADD, side, -other))))
    before, after = moved.conclusion.args
    return chain(context.algebra(eq(left, before)), moved, context.algebra(eq(after, right)))


def oriented(context: Context, equation: Theorem, lead: Monomial | None = None) -> RewriteRule | None:
    """The equation as a rule, for this monomial or for its greatest."""
    left, right = equation.conclusion.args
    poly = context.poly(left - right)
    if not poly or (lead is not None and lead not in poly):
        return None
    # A sum among the letters opens up inside a scalar, where a rule for it would no longer match.
    closed = [m for m in poly if len(m[1]) == 1 and not m[0] and plain(m[1][0]).op is Op.SYMBOL]
    lead = lead or max(closed if closed and any(map(is_finite_sum, max(poly, key=weight)[1])) else poly, key=weight)
    front: Poly = {((), ()): poly[lead]}
    # A scalar that multiplies the lead is divided out, where it is plainly not 0.
    core = (tuple(pair for pair in lead[0] if _rank(pair[0])[0] or letters_of(pair[0])) if not lead[1] else (), lead[1])
    if not any(core):
        core = (tuple(pair for pair in lead[0] if not pair[0].is_integer and pair[0].op is not Op.INVERSE), ())
    if any(core):
        multiples: Poly = {
            (rest, ()): c for m, c in poly.items() if m[1] == core[1] and (rest := _divided(m[0], core[0])) is not None
        }
        if multiples != front and attempt(context.algebra, ne(term_of(multiples), 0)) is not None:
            lead, front = core, multiples
    if not any(lead) or (not lead[1] and not left.is_scalar):
        return None
    head = term_of({lead: 1}, left.shape)
    multiple = Fraction(1) / poly[lead] if list(front) == [((), ())] and lead in poly else 1 / term_of(front)
    multiples_of_lead = make(Op.MUL, term_of(front), head)
    remainder = context.canonical(make(Op.MUL, multiple, context.canonical(multiples_of_lead - (left - right))))
    return RewriteRule(lead, rearranged(context, equation, head, remainder, multiple))


def _divided(factors: Factors, divisor: Factors) -> Factors | None:
    exponents = dict(factors)
    for base, exponent in divisor:
        have = exponents.get(base, 0)
        if have * exponent <= 0 or magnitude(have) < magnitude(exponent):
            return None
        exponents[base] = have - exponent
    return ordered(exponents) if divisor else factors


def _find(word: Word, part: Word) -> int:
    return next(
        (at for at in range(len(word) - len(part) + 1) if word[at] is part[0] and word[at : at + len(part)] == part), -1
    )


def matched(monomial: Monomial, lead: Monomial) -> Wrap | None:
    """A way to write the monomial around the lead."""
    factors, word = _divided(monomial[0], lead[0]), monomial[1]
    if factors is None:
        return None
    part = lead[1]
    at = _find(word, part) if part else 0
    if at >= 0:
        return lambda middle: make(Op.MUL, term_of({(factors, ()): 1}), *word[:at], middle, *word[at + len(part) :])
    for base, _ in factors:
        letters = letters_of(base)
        place = _find(letters + letters[:-1] if base.op is Op.TRACE and len(part) <= len(letters) else letters, part)
        if place >= 0:
            others = term_of({(_divided(factors, ((base, 1),)) or (), ()): 1})
            return _within_trace(others, (letters[place:] + letters[:place])[len(part) :], word)
    return None


def _within_trace(others: Term, after: Word, word: Word) -> Wrap:
    # A 1 x 1 word is its own trace, so it may be turned too.
    return lambda middle: make(Op.MUL, others, tr(make(Op.MUL, middle, *after)), *word)
