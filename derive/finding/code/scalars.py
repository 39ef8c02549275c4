"""Scalars, written so that they neither overflow nor cancel where a library function avoids it.

log(1 + eᵘ)   np.logaddexp(0, u)         1/(1 + eᵘ)      special.expit(-u)
log Σ eᵘ      special.logsumexp(u)       Γ(a)/Γ(a + b)   np.exp(special.gammaln(a) - special.gammaln(a + b))
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial, reduce
from operator import mul, neg, truediv
from typing import TYPE_CHECKING

from derive.finding.code.source import Expression, call, literal
from derive.finding.code.words import Array
from derive.steps.products import EULER, HALF, Product, constant_of, plus, single, times, written, written_sum
from derive.steps.slopes import is_sigmoid
from derive.terms import ONE, Op, Term, exp, log, make, named, number

if TYPE_CHECKING:
    from derive.finding.code.arrays import Translator

_GAMMAS = (Op.GAMMA, Op.FACTORIAL)


def _applied(translator: Translator, function: str, *operands: Term | Array) -> Array:
    return translator.each(partial(call, function), *operands)


def _exponent_of(product: Product) -> Term | None:
    """u, where a product is eᵘ. That of 1 is 0."""
    if product.number != 1 or product.word or [base for base, _ in product.powers] not in ([], [EULER]):
        return None
    return product.powers[0][1] if product.powers else number(0)


def _beside_one(translator: Translator, term: Term) -> list[Product] | None:
    """The rest of a sum that has the term 1."""
    products = translator.algebra.terms(term) if term.op is Op.ADD and term.is_scalar else []
    return [product for product in products if product != Product()] if Product() in products else None


def careful(translator: Translator, term: Term) -> Array | None:
    """A function's value by a library call that is made for it, if there is one."""
    if is_sigmoid(term):
        return _applied(translator, "special.expit", term.args[1])
    if term.op is Op.LOG:
        return _logarithm(translator, term.args[0])
    products = translator.algebra.terms(term) if term.op is Op.ADD and term.is_scalar else []
    for one, other in (products, products[::-1]) if len(products) == 2 else ():
        sign, other = one.number, other.scaled(-one.number)
        if abs(sign) == 1 and not one.powers and other.powers:
            if (exponent := _exponent_of(other)) is not None:
                found = _applied(translator, "np.expm1", exponent)
                return found._replace(code=-found.code) if sign > 0 else found
            if sign > 0 and is_sigmoid(written(other)):
                return _applied(translator, "special.expit", -written(other).args[1])
    return None


def _logarithm(translator: Translator, inside: Term) -> Array | None:
    if inside.op is Op.DET:
        return Array(call("np.linalg.slogdet", translator.code(inside.args[0])).then("[1]"))
    if inside.op in _GAMMAS:
        return _applied(translator, "special.gammaln", inside.args[0] + int(inside.op is Op.FACTORIAL))
    if inside.op is Op.NORMAL_CDF or is_sigmoid(inside):
        return _applied(translator, "special.log_" + ("expit" if is_sigmoid(inside) else "ndtr"), inside.args[-1])
    if (summed := _log_of_sum(translator, inside)) is not None:
        return summed
    exponents = [_exponent_of(product) for product in translator.algebra.terms(inside)]
    if len(exponents) == 2 and exponents[0] is not None and exponents[1] is not None:
        return _applied(translator, "np.logaddexp", exponents[0], exponents[1])
    rest = _beside_one(translator, inside)
    if rest and rest[0].number == -1 and not rest[1:] and is_sigmoid(sigmoid := written(rest[0].scaled(-1))):
        return _applied(translator, "special.log_expit", -sigmoid.args[1])
    return _applied(translator, "np.log1p", written_sum(rest)) if rest else None


def _log_of_sum(translator: Translator, term: Term) -> Array | None:
    """log Σ eᵘ."""
    exponent = _exponent_of(translator.algebra.product(term.args[3])) if term.op is Op.SUM else None
    if exponent is None or term.args[0] not in exponent.free:
        return None
    array = translator.under(term).array(exponent)
    return Array(call("special.logsumexp", array.code, options="axis=-1" * bool(array.indices[1:])), array.indices[:-1])


def with_weights_normalised(translator: Translator, product: Product) -> Product:
    """Σ eᵘv / Σ eᵘ with the divisor taken inside, where it makes weights that cannot overflow."""
    algebra = translator.algebra
    sums = [part for part in (*product.word, *(base for base, e in product.powers if e is ONE)) if part.op is Op.SUM]
    for base, exponent in product.powers:
        weighted = [one for one in sums if EULER in dict(algebra.product(one.args[3]).powers)]
        if (constant_of(exponent) or 0) < 0 and weighted and _log_of_sum(translator, base) is not None:
            whole, weights = weighted[0], dict(algebra.product(weighted[0].args[3]).powers)[EULER]
            body = algebra.simplified(whole.args[3] / exp(weights))
            # Under a label, the algebra does not take the divisor out again.
            inside = make(Op.SUM, *whole.args[:3], times(named("weight", exp(weights) / base), body))
            word = tuple(inside if letter is whole else letter for letter in product.word)
            powers = tuple((inside if other is whole else other, e) for other, e in product.powers)
            return algebra.times(Product(product.number, powers, word), single(base))
    return product


def scaled(translator: Translator, product: Product, matrix: Array | None) -> Array:
    """A product of scalars, times a matrix if one is given."""
    size, powers = abs(product.number), dict(product.powers)
    above = [Array(literal(size.numerator))] * (size.numerator != 1)
    below = [Array(literal(size.denominator))] * (size.denominator != 1)
    special = [
        *_sigmoids(translator, powers),
        *_softmax(translator, powers),
        *_betas(translator, powers),
        *_in_logarithms(translator, powers),
    ]
    for base, exponent in powers.items():
        is_negative = base is not EULER and (constant_of(exponent) or 0) < 0
        (below if is_negative else above).append(
            _power(translator, base, number(-exponent.data) if is_negative else exponent)
        )
    above += special
    if matrix is not None:
        above.append(matrix)

    def whole(*parts: Expression) -> Expression:
        tops = [*parts[: len(above)]] or [literal(1)]
        if product.number < 0 and tops[1:]:
            tops[0] = -tops[0]
        value = reduce(mul, tops)
        value = truediv(value, reduce(mul, parts[len(above) :])) if below else value
        return neg(value) if product.number < 0 and not tops[1:] else value

    return translator.each(whole, *above, *below) if above or below else Array(whole())


def _power(translator: Translator, base: Term, exponent: Term) -> Array:
    if base is EULER:
        return _applied(translator, "np.exp", exponent)
    if base.op is Op.NORM and exponent is number(2):
        inside = translator.array(base.args[0])
        if inside.rank == 1 and not inside.indices:
            return Array(inside.code @ inside.code)
        axis = f"axis={inside.last_axes}" if inside.indices else ""
        return Array(call("np.sum", inside.code ** literal(2), options=axis), inside.indices)
    value = translator.factor(base)
    if base.op is Op.NUMBER and exponent.free:  # an integer's power would overflow in an array
        value = (
            Array(call("float", value.code))
            if not base.is_integer or base.data < 0
            else Array(Expression(f"{base.data}.0"))
        )
    if exponent is ONE or exponent is HALF:
        return value if exponent is ONE else _applied(translator, "np.sqrt", value)
    return translator.each(lambda a, b: a**b, value, exponent)


def _sigmoids(translator: Translator, powers: dict[Term, Term]) -> Iterator[Array]:
    """Take out each 1/(1 + eᵘ), and each eᵘ/(1 + eᵘ)."""
    algebra = translator.algebra
    for base, exponent in list(powers.items()):
        rest, count = _beside_one(translator, base), -(constant_of(exponent) or Fraction(0))
        inner = _exponent_of(rest[0]) if rest and not rest[1:] else None
        if inner is None or count not in (1, 2, 3):
            continue
        del powers[base]
        for _ in range(int(count)):
            is_above = EULER in powers and not algebra.expanding.terms(powers[EULER] - inner)
            if is_above:
                del powers[EULER]
            yield _applied(translator, "special.expit", inner if is_above else -inner)


def _softmax(translator: Translator, powers: dict[Term, Term]) -> Iterator[Array]:
    """Take out e^{uᵢ}/Σ e^{uⱼ}."""
    for base, exponent in list(powers.items()) if EULER in powers else ():
        inner = _exponent_of(translator.algebra.product(base.args[3])) if base.op is Op.SUM else None
        if inner is not None and exponent is number(-1):
            ours = translator.array(powers[EULER])
            if len(ours.indices) == 1 and ours.code == translator.under(base).array(inner).code:
                del powers[EULER], powers[base]
                yield ours._replace(code=call("special.softmax", ours.code))
                return


def _betas(translator: Translator, powers: dict[Term, Term]) -> Iterator[Array]:
    """Take out Γ(a)Γ(b)/Γ(a + b)."""
    above, below = ([b for b, e in powers.items() if b.op is Op.GAMMA and e is number(side)] for side in (1, -1))
    if (len(above), len(below)) == (2, 1):
        first, second = (base.args[0] for base in above)
        if not translator.algebra.terms(first + second - below[0].args[0]):
            for base in (*above, *below):
                del powers[base]
            yield _applied(translator, "special.beta", first, second)


def _in_logarithms(translator: Translator, powers: dict[Term, Term]) -> Iterator[Array]:
    """Take out the factors that are each too large for a float, though their product is not."""
    algebra = translator.algebra
    large = [
        base
        for base in powers
        if (base.op in _GAMMAS and algebra.is_positive(base.args[0] + int(base.op is Op.FACTORIAL)))
        or (base.op is Op.SUM and _log_of_sum(translator, base) is not None)
    ]
    growing = [base for base, e in powers.items() if e.free and base not in large and algebra.is_positive(base)]
    if large and len(large + growing) > 1:
        parts = [powers.pop(base) * (ONE if base is EULER else log(base)) for base in large + growing]
        yield _applied(translator, "np.exp", make(Op.ADD, plus(*parts)))
