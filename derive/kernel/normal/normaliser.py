"""The normal form of any term, by cases on its operator."""

from __future__ import annotations

import threading
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from math import floor, gcd

from derive.kernel.errors import KernelError
from derive.kernel.normal.derivatives import DERIVATIVES, NoRule, differentiated, is_partial
from derive.kernel.normal.moments import Moments
from derive.kernel.normal.polynomials import (
    Poly,
    add,
    atom,
    constant,
    free_symbols,
    is_integral,
    leading,
    magnitude,
    scale,
    shifted,
    subtract,
    term_of,
    value_of,
)
from derive.kernel.normal.signs import Bound
from derive.kernel.normal.spelling import spelled_out
from derive.kernel.normal.workspace import Result, is_reserved, remembered
from derive.terms import (
    AVERAGING,
    ONE,
    RELATIONS,
    Op,
    Shape,
    Sort,
    Term,
    TermError,
    Trait,
    body_at,
    indicator,
    make,
    ones,
    subterms,
    unnamed,
    vector,
    zeros,
)

MOST_REMEMBERED = 60_000
# These look at their bodies only near a limit, or under a constraint.
_SELECTIVE = {
    Op.LIMIT,
    Op.TENDS_TO,
    Op.CONVERGES_IN_PROBABILITY,
    Op.CONVERGES_IN_LAW,
    Op.INTEGRABLE_ON,
    Op.INTEGRABLE,
} | {op for op in Op if Trait.CONSTRAINED in op.traits}


def _extreme_side(sides: tuple[Term, ...]) -> int | None:
    """Which side, if any, is the least or the greatest of random quantities."""
    return next((k for k, side in enumerate(sides) if unnamed(side).op in (Op.MIN, Op.MAX) and side.is_random), None)


def _has_quotient(term: Term) -> bool:
    return any(part.op is Op.INVERSE and part.is_scalar for part in subterms(term))


class Normaliser(Moments):
    """Normal forms under some facts, which are not random: relations between scalars, and symmetries."""

    def __init__(self, facts: tuple[Term, ...], expand: bool) -> None:
        super().__init__(expand)
        for fact in facts:
            if not fact.is_random and fact.op is Op.SYMMETRIC:
                self.run(partial(self._learn_symmetry, fact), fact)
        self.memory.clear()
        for fact in sorted(facts, key=lambda fact: fact.op is Op.NE):
            if not fact.is_random and fact.op in RELATIONS and fact.args[0].is_scalar:
                self.run(partial(self._learn, fact), fact)

    def run(self, work: Callable[[], Result], *inputs: Term) -> tuple[Result, frozenset[Term]]:
        """Do some work on these terms, with a new budget. Returns its result and its conditions."""
        if any(is_reserved(symbol) for term in inputs for symbol in term.free):
            raise KernelError("names that start with # are reserved")
        if len(self.memory) > MOST_REMEMBERED:
            self.memory.clear()
        self.steps = 0
        try:
            result, conditions = self.collect(work)
        except (TermError, RecursionError) as error:
            raise KernelError(f"no normal form: {error}") from error
        return result, frozenset(conditions)

    def _learn_symmetry(self, fact: Term) -> None:
        letter = unnamed(fact.args[0])
        letter = self.canonical(letter) if letter.op is Op.APPLY else letter
        if letter.op in (Op.SYMBOL, Op.APPLY) and not letter.is_scalar:
            self.symmetric[letter] = frozenset({fact, *self.conditions})

    def _learn(self, fact: Term) -> None:
        left, right = fact.args if fact.op in (Op.LT, Op.LE) else fact.args[::-1]
        gap = self.normal(right - left)
        strict = fact.op in (Op.LT, Op.GT)
        factors = self.factor(gap)[1] if strict or fact.op is Op.NE else ()
        needed = frozenset({fact, *self.conditions})
        for base, _ in factors:
            self.nonzero.setdefault(base, needed)
        for side in (gap, scale(gap, -1)) if fact.op in (Op.EQ, Op.NE) else (gap,):
            if fact.op is not Op.NE or self.nonnegative(side):
                self.learn_bound(Bound(side, strict or fact.op is Op.NE, frozenset({fact, *self.conditions})))
        self.memory.clear()

    def is_zero(self, poly: Poly, shape: Shape) -> bool:
        if poly and any(word for _, word in poly):
            # As a scalar, between two arbitrary vectors, sums inside words open up and meet.
            left = self.variable(vector("u", shape[0]), free_symbols(poly))
            right = self.variable(vector("v", shape[1]), free_symbols(poly) | {left})
            poly = self.multiply(self.transposed(self.letter(left)), poly, self.letter(right))
        poly = self.cleared(poly)[0]
        return not poly or not self._with_like_exponents(poly)

    def _with_like_exponents(self, poly: Poly) -> Poly:
        """The same, with exponentials collected whose exponents agree over a common denominator."""
        if not any(base.op is Op.EXP and _has_quotient(base) for factors, _ in poly for base, _ in factors):
            return poly
        exponents: list[Poly] = []
        parts = []
        for (factors, word), c in poly.items():
            own = add(*(scale(self.normal(base.args[0]), e) for base, e in factors if base.op is Op.EXP))
            for other in exponents:
                (gap, _), needed = self.collect(partial(self.cleared, subtract(own, other)))
                if not gap:
                    own = other
                    self.conditions.update(needed)
                    break
            else:
                exponents.append(own)
            rest = tuple(pair for pair in factors if pair[0].op is not Op.EXP)
            parts.append(self.multiply({(rest, word): c}, self.exponential(own)))
        return add(*parts)

    @remembered
    def normal(self, term: Term) -> Poly:
        op, args = term.op, term.args
        match op:
            case Op.NUMBER:
                return constant(term.data)
            case Op.SYMBOL | Op.PI:
                return self.letter(term)
            case Op.ADD:
                return add(*map(self.normal, args))
            case Op.NEG:
                return scale(self.normal(args[0]), -1)
            case Op.MUL:
                return self.multiply(*map(self.normal, args))
            case Op.IF:
                taken = self.bracket(args[0])
                weights = (taken, subtract(constant(1), taken))
                return add(*(self.multiply(w, self.normal(arg)) for w, arg in zip(weights, args[1:], strict=True) if w))
            case Op.EXPECTATION:
                return self.averaged(lambda: self.expectation(self.normal(args[0])))
            case Op.MEAN_GIVEN:
                return self.averaged(lambda: self.conditional_expectation(*args))
        for layer in (self._scalar_function, self._matrix_function, self._binder):
            result = layer(term)
            if result is not None:
                return result
        spelled = spelled_out(self, term)
        return self.letter(self._opaque(term)) if spelled is None else self.normal(spelled)

    def averaged(self, work: Callable[[], Result]) -> Result:
        """Work under an expectation, where a condition on random quantities must hold almost surely."""
        result, conditions = self.collect(work)
        self.conditions.update(make(Op.ALMOST_SURELY, need) if need.is_random else need for need in conditions)
        return result

    def _scalar_function(self, term: Term) -> Poly | None:
        op = term.op
        simple = {Op.SQRT: self.root, Op.EXP: self.exponential, Op.LOG: self.logarithm, Op.ABS: self.absolute}
        if op in simple:
            return simple[op](self.normal(term.args[0]))
        if op is Op.POW and term.is_scalar:
            return self.general_power(*map(self.normal, term.args))
        if op in (Op.FLOOR, Op.SIN, Op.COS, Op.ARCTAN, Op.NORMAL_CDF):
            argument = self.normal(term.args[0])
            value = value_of(argument)
            if op is Op.FLOOR and (value is not None or is_integral(argument)):
                return argument if value is None else constant(floor(value))
            if op is not Op.FLOOR and value is None and leading(argument) < 0:
                mirrored = atom(make(op, term_of(scale(argument, -1))))
                return mirrored if op is Op.COS else subtract(constant(int(op is Op.NORMAL_CDF)), mirrored)
            if value == 0:
                return constant(Fraction(1, 2) if op is Op.NORMAL_CDF else int(op is Op.COS))
        return self.special_function(term)

    def _matrix_function(self, term: Term) -> Poly | None:
        op, args = term.op, term.args
        match op:
            case Op.IDENTITY:
                return constant(1)
            case Op.ZEROS:
                return {}
            case Op.ONES:
                left, right = (constant(1) if size is ONE else self.letter(ones(size)) for size in args)
                return self.multiply(left, self.transposed(right))
            case Op.TRANSPOSE:
                return self.transposed(self.normal(args[0]))
            case Op.KRONECKER:
                return self.kronecker(*args)
            case Op.TRACE:
                return self.trace(self.normal(args[0]), args[0].shape[0])
            case Op.INVERSE:
                return self.inverse(self.normal(args[0]), args[0].shape[0])
            case Op.DET:
                return self.determinant(self.normal(args[0]), args[0].shape[0])
            case Op.NORM if args[0].is_scalar:
                return self.absolute(self.normal(args[0]))
            case Op.NORM:
                poly = self.normal(args[0])
                front = Fraction(leading(poly) if poly else 0)
                return scale(atom(make(op, term_of(scale(poly, 1 / front), args[0].shape))), abs(front)) if poly else {}
            case Op.ENTRY:
                return self.entry(self.normal(args[0]), args[0].shape, *args[1:])
            case Op.ROW:
                return self.multiply(self.transposed(self.unit(args[0].shape[0], args[1])), self.normal(args[0]))
            case Op.COLUMN:
                return self.multiply(self.normal(args[0]), self.unit(args[0].shape[1], args[1]))
            case Op.POW if (exponent := value_of(self.normal(args[1]))) is not None:
                return self.power(
                    self.normal(args[0] if exponent >= 0 else make(Op.INVERSE, args[0])), abs(int(exponent))
                )
        return None

    def _binder(self, term: Term) -> Poly | None:
        op = term.op
        infinite = [limit.op is Op.INFINITY for limit in term.args[1:3]]
        if op is Op.SUM and not any(infinite):
            index, body = self.opened(term)
            return self.summed((index,), self.normal(body))
        if op is Op.SUM and not infinite[0] and term.args[2].data == 1:
            return self.series(term)
        if op is Op.PRODUCT:
            return self.product(term)
        if op is Op.INTEGRAL:
            return self.integral(term)
        if op is Op.VOLUME_INTEGRAL:
            return self.volume_integral(term)
        if op in (Op.INTEGRAL_OVER, Op.SUM_OVER):
            return self.space_integral(term)
        if op is Op.DERIVATIVE and term.is_scalar:
            return self.normal(make(Op.GRADIENT, *term.args))
        if op in DERIVATIVES and not is_partial(term):
            if any(part.op in AVERAGING for part in subterms(term.args[2])):
                term = self._opaque(term)
            try:
                result, needs = differentiated(self, term)
            except NoRule:
                return None
            for need in needs:
                self.require(need)
            return self.normal(result)
        return None

    def _opaque(self, term: Term) -> Term:
        """The same operator, on arguments in normal form."""
        op = term.op
        variables: list[Term] = []
        for like in term.args[: op.binds]:
            variables.append(self.variable(like, term.free.union(variables)))
        outer = term.args[op.binds : op.first_body] if op.binds else term.args
        bodies = [body_at(term, *variables, body=k) for k in range(op.first_body, len(term.args))] if op.binds else []

        def arguments() -> list[Term]:
            return [self.canonical(arg) for arg in (*outer, *bodies)]

        forms, needed = self.collect(lambda: self.averaged(arguments) if op in AVERAGING else arguments())
        if op in _SELECTIVE and any(part.op is Op.FORALL for need in needed for part in subterms(need)):
            forms, needed = [*outer, *bodies], set()  # the normal form would ask for a condition at every point
        self.conditions.update(needed)
        return make(op, *variables, *forms, data=term.data)

    def canonical(self, term: Term) -> Term:
        return super().canonical(term) if term.sort is Sort.VALUE else self._canonical_other(term)

    @remembered
    def _canonical_other(self, term: Term) -> Term:
        if term.op in RELATIONS:
            relation, gap, negated = self.relation(term)
            atomic = make(relation, zeros(*term.args[0].shape), term_of(gap, term.args[0].shape))
            return ~atomic if negated else atomic
        return self._opaque(term) if term.args else term

    def relation(self, term: Term) -> tuple[Op, Poly, bool]:
        """A relation as `0 = gap` or `0 <= gap`, perhaps negated."""
        op = term.op
        left, right = term.args[::-1] if op in (Op.GE, Op.LT) else term.args
        gap, negated = self.normal(right - left), op in (Op.NE, Op.LT, Op.GT)
        relation = Op.EQ if op in (Op.EQ, Op.NE) else Op.LE
        if not gap:
            return relation, gap, negated
        front = leading(gap)
        if not (left.is_scalar and is_integral(gap)):
            return relation, scale(gap, 1 / Fraction(front if relation is Op.EQ else magnitude(front))), negated
        gap = scale(gap, Fraction(1, gcd(*map(int, gap.values()))))
        if front > 0:
            return relation, gap, negated
        # Between integers, 0 <= gap is the negation of 0 <= -gap - 1.
        return (
            (relation, scale(gap, -1), negated)
            if relation is Op.EQ
            else (relation, shifted(scale(gap, -1), -1), not negated)
        )

    @remembered
    def bracket(self, proposition: Term) -> Poly:
        """1 where the proposition holds, and 0 elsewhere."""
        op, args, one = proposition.op, proposition.args, constant(1)
        match op:
            case Op.TRUE | Op.FALSE:
                return one if op is Op.TRUE else {}
            case Op.NOT:
                return subtract(one, self.bracket(args[0]))
            case Op.AND:
                return self.multiply(*map(self.bracket, args))
            case Op.OR:
                return self.bracket(~make(Op.AND, *(~arg for arg in args)))
            case Op.IMPLIES:
                return self.bracket(make(Op.OR, ~args[0], args[1]))
            case Op.IFF:
                return self.bracket(make(Op.AND, make(Op.IMPLIES, *args), make(Op.IMPLIES, *args[::-1])))
        if op in RELATIONS - {Op.EQ, Op.NE} and (place := _extreme_side(args)) is not None:
            # min(a, b) > t says that both are, and max(a, b) > t that either is.
            extreme = unnamed(args[place])
            every = (extreme.op is Op.MIN) == ((op in (Op.GT, Op.GE)) == (place == 0))
            parts = [make(op, *((part, args[1]) if place == 0 else (args[0], part))) for part in extreme.args]
            return self.bracket(make(Op.AND if every else Op.OR, *parts))
        if op not in RELATIONS or not args[0].is_scalar:
            whole = self.canonical(proposition)
            return subtract(one, atom(indicator(whole.args[0]))) if whole.op is Op.NOT else atom(indicator(whole))
        relation, gap, negated = self.relation(proposition)
        self.spend(2 * len(gap))
        opposite = scale(gap, -1)
        if self.positive(opposite) or (relation is Op.EQ and self.positive(gap)):
            result: Poly = {}
        elif self.nonnegative(gap) and (relation is Op.LE or self.nonnegative(opposite)):
            result = one
        elif relation is Op.EQ and self.nonzero and self._known_nonzero(gap):
            result = {}
        else:
            result = atom(indicator(make(relation, 0, term_of(gap))))
        return subtract(one, result) if negated else result

    def _known_nonzero(self, poly: Poly) -> bool:
        (coefficient, factors), needed = self.collect(lambda: self.factor(poly))
        if coefficient and all(base in self.nonzero for base, _ in factors):
            self.conditions.update(needed, *(self.nonzero[base] for base, _ in factors))
            return True
        return False


def normaliser(facts: tuple[Term, ...] = (), expand: bool = False) -> Normaliser:
    return _of_thread(threading.get_ident(), facts, expand)


@lru_cache(maxsize=128)
def _of_thread(_thread: int, facts: tuple[Term, ...], expand: bool) -> Normaliser:
    return Normaliser(facts, expand)
