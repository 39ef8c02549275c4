"""The value of an integral, by matching its body to the kernel of a density.

The logarithm of a body is a combination of a few *features* of the variable. That of `x^a e^{-bx}` is `a log x - b x`,
and on (0, ∞) those two features are the gamma kernel's, so its parameters can be read off. Other features call for a
substitution, a body with a kink or a jump is split there, and a sum is taken term by term.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from derive import kernel
from derive.kernel import Theorem
from derive.kernel import integrals as rules
from derive.kernel.integrals import Substitution
from derive.kernel.normal.polynomials import Poly, term_of, value_of
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.convergent import Valued, combination, from_parts
from derive.tactics.features import coefficients, constant_ratio, factored, features, product_of, root_of
from derive.tactics.inference import instance_of, reflexive
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    ZERO,
    Op,
    Operand,
    Term,
    body_at,
    derivative,
    eq,
    exp,
    gradient,
    integral,
    jacobian,
    log,
    make,
    normal_cdf,
    scalar,
    sqrt,
    strictly_between,
    substitute,
    subterms,
    zeros,
)

MOST_MOVES = 5


def integrated(context: Context, whole: Term, moves: int = MOST_MOVES) -> Valued:
    if not moves:
        raise NotProved(eq(whole, whole))
    return _Integral(context, whole, moves).value()


class _Integral:
    def __init__(self, context: Context, whole: Term, moves: int) -> None:
        self.context, self.whole, self.moves = context, whole, moves
        self.x, self.ends = context.fresh(scalar("x"), whole), whole.args[1:3]
        self.inner = context.supposing(strictly_between(self.ends[0], self.x, self.ends[1]))

    def value(self) -> Valued:
        body = self.inner.canonical(body_at(self.whole, self.x))
        poly = self.inner.poly(body)
        for point in self._kinks(poly):
            return self._split(self.whole, point)
        unspecified = any(part.op is Op.APPLY and self.x in part.free for part in subterms(body))
        if len(poly) > 1 and not unspecified and (part := attempt(self._of_kernel, body)):
            return combination(self.context, self.whole, [part])
        return combination(self.context, self.whole, [self._of_kernel(term_of({m: c})) for m, c in poly.items()])

    def _kinks(self, poly: Poly) -> Iterator[Term]:
        for base in dict.fromkeys(base for factors, _ in poly for base, _ in factors):
            inside = [base, *(atom for m in self._exponent(base) for atom, _ in m[0])]
            for part in inside:
                if part.op in (Op.IF, Op.ABS) and self.x in part.free:
                    gap = part.args[0] if part.op is Op.ABS else part.args[0].args[-1]
                    if gap.is_scalar and (point := root_of(self.inner, gap, self.x)) is not None:
                        yield point

    def _exponent(self, base: Term) -> Poly:
        return self.inner.poly(base.args[0]) if base.op is Op.EXP else {}

    def _split(self, whole: Term, point: Term) -> Valued:
        rule = rules.split(whole, point)
        order = [need for need in rule.hypotheses if need.op is Op.LE]
        context = self.context.knowing(*map(self.context.briefly, sorted(order, key=lambda need: need.key)))
        halves = [integrated(context, half, self.moves - 1) for half in rule.conclusion.args[0].args[1].args]
        return from_parts(context, rule, *halves)

    def _of_kernel(self, body: Term) -> tuple[Term, Valued]:
        """A weight and an integral over the same range, of which this body's is the product."""
        x, inner = self.x, self.inner
        varying = [pair for pair in factored(inner, body)[1] if x in pair[0].free]
        whole = integral(x, *self.ends, product_of(varying))
        finite = Op.INFINITY not in (end.op for end in self.ends)
        found = attempt(self._standard, varying) or (
            attempt(self._by_antiderivative, whole, varying) if finite else None
        )
        if found is None and finite and any(part.op is Op.APPLY for part in subterms(whole)):
            found = Valued(reflexive(whole), self.context.settled(rules.smooth_integrand(whole)))  # it stays as it is
        found = found or self._moved(whole, varying)
        return constant_ratio(inner, body, body_at(found.whole, x), x), found

    def _read(self, factors: Sequence[tuple[Term, Operand]], *weights: Term) -> tuple[list[int], dict[Term, Term]]:
        """The powers of these weights among the factors, and the features of what is left."""
        keys = [self.inner.canonical(weight) for weight in weights]
        powers = [max(0, int(dict(factors).get(key, 0))) for key in keys]  # type: ignore[arg-type]
        taken = [key for key, power in zip(keys, powers, strict=True) if power]
        rest = product_of(pair for pair in factors if pair[0] not in taken)
        return powers, features(self.inner, log(rest), self.x)

    def _standard(self, factors: Sequence[tuple[Term, Operand]]) -> Valued:
        x, inner, (first, last) = self.x, self.inner, self.ends

        def instance(name: str, orders: Sequence[int], **values: Operand) -> Valued:
            return from_parts(self.context, instance_of(rules.standard_integral(name, *orders), **values))

        if first is ZERO and last is INFINITY:
            powers, found = self._read(factors, log(x))
            if (read := coefficients(inner, found, log(x), x)) and x in found:
                return instance("gamma", powers, a=read[0] + 1, b=-read[1])
        if first is ZERO and last is ONE:
            powers, found = self._read(factors, log(x), log(1 - x))
            if read := coefficients(inner, found, log(x), log(1 - x)):
                return instance("beta", powers, a=read[0] + 1, b=read[1] + 1)
        if last is INFINITY:
            [power], found = self._read(factors, x)
            if (read := coefficients(inner, found, x, x**2)) and read[1] is not ZERO:
                orders = power % 2, power // 2
                if first is MINUS_INFINITY:
                    return instance("gaussian", orders, a=read[0], b=-read[1])
                if first is not ZERO or read[0] is not ZERO:
                    return instance("gaussian_tail", orders, a=read[0], b=-read[1], c=first)
        raise NotProved(eq(self.whole, self.whole))

    def _moved(self, whole: Term, factors: Sequence[tuple[Term, Operand]]) -> Valued:
        x, (first, last) = self.x, self.ends
        found = self._read(factors, log(x))[1]
        others = [feature for feature in found if feature is not self.inner.canonical(log(x))]
        if first is MINUS_INFINITY and last is INFINITY:
            if not any(part.op is Op.EXP for feature in others for part in subterms(feature)):
                return self._split(whole, self._centre(others))
            move = Substitution.LOGARITHM, ONE
        elif first is ZERO and last is INFINITY:
            move = self._on_half_line(others)
        elif last is INFINITY and not others:
            move = Substitution.RECIPROCAL, ONE
        elif Op.INFINITY in (first.op, last.op):
            move = Substitution.SHIFT, ONE
        elif (first, last) != (ZERO, ONE):
            move = Substitution.STRETCH, ONE
        else:
            raise NotProved(eq(whole, whole))
        rule = rules.substituted(whole, *move)
        return from_parts(self.context, rule, integrated(self.context, rule.conclusion.args[0].args[1], self.moves - 1))

    def _centre(self, found: list[Term]) -> Term:
        """The vertex of the quadratic whose logarithm is a feature, as in Student's density."""
        for feature in found:
            if (
                feature.op is Op.LOG
                and (point := root_of(self.inner, derivative(feature.args[0], self.x), self.x)) is not None
            ):
                return point
        return ZERO

    def _on_half_line(self, found: list[Term]) -> tuple[Substitution, Term]:
        x, inner = self.x, self.inner
        if found == [inner.canonical(log(x) ** 2)]:
            return Substitution.EXPONENTIAL, ONE
        [feature] = found
        if feature.op is Op.LOG:
            if (root := root_of(inner, feature.args[0], x)) is not None:
                return Substitution.ODDS, -root
            [feature] = features(inner, feature.args[0], x)
        [power] = coefficients(inner, features(inner, log(feature), x), log(x)) or []
        return Substitution.POWER, 1 / power

    def _by_antiderivative(self, whole: Term, factors: Sequence[tuple[Term, Operand]]) -> Valued:
        guesses: list[Callable[[Sequence[tuple[Term, Operand]]], Term]] = [
            self._by_parts,
            self._of_power,
            self._of_bell,
        ]
        for guess in guesses:
            if (antiderivative := attempt(guess, factors)) is not None:
                value = self.context.settled(kernel.fundamental_theorem(whole, antiderivative))
                return Valued(value, self.context.settled(rules.smooth_integrand(whole)))
        raise NotProved(eq(whole, whole))

    def _by_parts(self, factors: Sequence[tuple[Term, Operand]]) -> Term:
        """Of x^k g(x), where g'' is a multiple of g: an exponential, a sine or a cosine."""
        x, inner = self.x, self.inner
        power = dict(factors).get(x, 0)
        wave = product_of(pair for pair in factors if pair[0] is not x)
        if not isinstance(power, int) or power < 0:
            raise NotProved(eq(wave, wave))
        if x not in wave.free:
            return x ** (power + 1) / (power + 1)
        multiple = constant_ratio(inner, derivative(derivative(wave, x), x), wave, x)
        if not inner.poly(multiple):
            raise NotProved(eq(wave, wave))
        parts, weight = [], x**power
        for _ in range(power + 1):
            wave = inner.canonical(derivative(wave, x) / multiple)
            parts.append(weight * wave)
            weight = inner.canonical(-derivative(weight, x))
        return make(Op.ADD, *parts)

    def _of_power(self, factors: Sequence[tuple[Term, Operand]]) -> Term:
        """Of a power of x - c, perhaps times log x where c is 0."""
        x, inner = self.x, self.inner
        [logarithms], found = self._read(factors, log(x))
        [(feature, power)] = found.items() or [(log(x), ZERO)]
        root = root_of(inner, feature.args[0], x) if feature.op is Op.LOG else None
        if root is None or logarithms > (root is ZERO):
            raise NotProved(eq(feature, feature))
        raised = product_of(factors) * (x - root)
        if value_of(inner.poly(power)) == -1:
            return raised * log(x - root) / (1 + logarithms)
        plain = product_of(pair for pair in factors if pair[0].op is not Op.LOG) * (x - root)
        return raised / (power + 1) - logarithms * plain / (power + 1) ** 2

    def _of_bell(self, factors: Sequence[tuple[Term, Operand]]) -> Term:
        x = self.x
        a, minus_b = coefficients(self.inner, self._read(factors)[1], x, x**2) or []
        return (
            sqrt(-PI / minus_b) * exp(-(a**2) / (4 * minus_b)) * normal_cdf(-(a + 2 * minus_b * x) / sqrt(-2 * minus_b))
        )


def _over_columns(context: Context, whole: Term) -> Theorem:
    x = context.fresh(whole.args[0], whole)
    slope = context.canonical(gradient(context.canonical(log(body_at(whole, x))), x))
    precision = context.canonical(-jacobian(slope, x))
    if x in precision.free:
        raise NotProved(eq(whole, whole))
    return context.settled(rules.gaussian_volume(precision, context.canonical(substitute(slope, {x: zeros(*x.shape)}))))


def integral_values(context: Context, part: Term) -> Iterator[Theorem]:
    if part.op is Op.INTEGRAL and not part.is_random:
        yield integrated(context, part).equation
    elif part.op is Op.VOLUME_INTEGRAL:
        yield _over_columns(context, part)
