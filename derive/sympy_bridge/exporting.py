"""From terms to SymPy."""

from __future__ import annotations

from typing import Any

import sympy
from sympy import stats
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.stats.rv import RandomMatrixSymbol, RandomSymbol

from derive import terms
from derive.latex.writing.glyphs import LETTERS
from derive.sympy_bridge.counterparts import OF_MATRICES, PROPERTIES, RELATIONS, SAME, NoCounterpart
from derive.terms import SCALAR, Domain, Op, Sort, Term


class Exporter:
    def __init__(self) -> None:
        self.symbols: dict[Term, Any] = {}
        self.names: set[str] = set()

    def expression(self, term: Term) -> Any:
        """A scalar is never left as a 1 x 1 matrix, which SymPy would not add to a number."""
        result = self.translate(term)
        return MatrixElement(result, 0, 0) if term.is_scalar and getattr(result, "is_Matrix", False) else result

    def translate(self, term: Term) -> Any:
        op = term.op
        if op is Op.SYMBOL:
            return self.symbol(term)
        if op in (Op.NAMED, Op.ALMOST_SURELY):
            return self.expression(term.args[0])
        if op.binds:
            return self.binder(term)
        args = [self.expression(arg) for arg in term.args]
        for arg, translated in zip(term.args, args, strict=True):
            if arg.sort is Sort.VALUE and not arg.is_scalar and not translated.is_Matrix and op not in RELATIONS:
                raise _unsaid(arg)  # SymPy does no algebra on an unevaluated derivative of a matrix
        on_scalars = all(arg.is_scalar for arg in term.args)
        if op in SAME:
            return SAME[op](*args)
        if op in RELATIONS:
            return RELATIONS[op](*args, evaluate=False)
        if op in OF_MATRICES:
            return sympy.Mul(*args) if on_scalars else OF_MATRICES[op](*map(_as_matrix, args))
        if op in PROPERTIES:
            return getattr(sympy.Q, PROPERTIES[op])(_as_matrix(args[0]))
        match op:
            case Op.NUMBER:
                return sympy.Rational(term.data.numerator, term.data.denominator)
            case Op.PI:
                return sympy.pi
            case Op.INFINITY:
                return term.data * sympy.oo
            case Op.TRUE | Op.FALSE:
                return sympy.true if op is Op.TRUE else sympy.false
            case Op.IFF:
                return sympy.Equivalent(*args)
            case Op.APPLY:
                return args[0](*args[1:]) if term.args[0].data.smooth else args[0][tuple(args[1:])]
            case Op.ADD:
                return (sympy.Add if on_scalars else sympy.MatAdd)(*args)
            case Op.NEG:
                return -args[0]
            case Op.MUL:
                return self.product(args)
            case Op.DIV:
                return self.product([1 / args[1], args[0]])
            case Op.POW:
                return (sympy.Pow if term.is_scalar else sympy.MatPow)(*args)
            case Op.INVERSE:
                return 1 / args[0] if on_scalars else sympy.Inverse(args[0])
            case Op.SQRT:
                return sympy.sqrt(args[0])
            case Op.NORMAL_CDF:
                return (1 + sympy.erf(args[0] / sympy.sqrt(2))) / 2
            case Op.POLYGAMMA:
                return sympy.polygamma(term.data, args[0])
            case Op.NORM:
                return sympy.Abs(args[0]) if on_scalars else sympy.sqrt(sympy.Trace(sympy.MatMul(args[0].T, args[0])))
            case Op.IF if term.is_scalar:
                return sympy.Piecewise((args[1], args[0]), (args[2], True))
            case Op.ENTRY:
                return MatrixElement(_as_matrix(args[0]), args[1] - 1, args[2] - 1)
            case Op.BLOCK:
                rows = [args[start : start + term.data] for start in range(0, len(args), term.data)]
                return (
                    sympy.ImmutableMatrix(rows)
                    if on_scalars
                    else sympy.BlockMatrix([[*map(_as_matrix, row)] for row in rows])
                )
            case Op.EXPECTATION:
                return stats.Expectation(*args)
            case Op.VARIANCE:
                return stats.Variance(*args)
            case Op.COVARIANCE:
                return stats.Covariance(*args) if on_scalars else stats.CrossCovarianceMatrix(*map(_as_matrix, args))
            case Op.CORRELATION:
                return stats.Covariance(*args) / sympy.sqrt(stats.Variance(args[0]) * stats.Variance(args[1]))
            case Op.PROBABILITY | Op.CONDITIONAL:
                return stats.Probability(*args)
        raise _unsaid(term)

    def product(self, factors: list[Any]) -> Any:
        """Unevaluated, since SymPy would cancel the inverse of a matrix that may be singular."""
        scalars: list[Any] = []
        matrices: list[Any] = []
        for factor in factors:
            (matrices if factor.is_Matrix else scalars).append(factor)
            if matrices and (matrices[0].rows, matrices[-1].cols) == (1, 1):
                scalars.append(MatrixElement(sympy.MatMul(*matrices), 0, 0))
                matrices = []
        scale = sympy.Mul(*scalars)
        parts = [*sympy.Mul.make_args(scale)] * (scale != 1) + matrices
        return scale if not matrices else sympy.MatMul(*parts) if parts[1:] else parts[0]

    def binder(self, term: Term) -> Any:
        op = term.op
        if op is Op.LAG:
            return self.expression(terms.body_at(term, term.args[2] - term.args[1]))
        if not term.args[-1].is_scalar and op is not Op.DERIVATIVE:
            raise _unsaid(term)
        if op in (Op.SUM, Op.PRODUCT, Op.INTEGRAL):
            *limits, body = map(self.expression, term.args)
            kind = {Op.SUM: sympy.Sum, Op.PRODUCT: sympy.Product, Op.INTEGRAL: sympy.Integral}[op]
            if op is not Op.INTEGRAL and not (limits[2] - limits[1] + 1).is_extended_nonnegative:
                limits[2] = sympy.Max(limits[2], limits[1] - 1)  # so that a backward range is empty in SymPy too
            return kind(body, tuple(limits))
        if op is Op.LIMIT:
            variable, point, body = map(self.expression, term.args)
            return sympy.Limit(body, variable, point, {1: "+", -1: "-", 0: "+-"}[term.data])
        if op in (Op.DERIVATIVE, Op.GRADIENT):
            variable, point, body = map(self.expression, term.args)
            derivative = sympy.Derivative(body, variable)
            if term.is_scalar:
                return derivative if point == variable else sympy.Subs(derivative, variable, point)
            if point == variable:
                return derivative
        raise _unsaid(term)

    def symbol(self, term: Term) -> Any:
        if term in self.symbols:
            return self.symbols[term]
        declared = term.data
        name = term.name[1:] if term.name in LETTERS and term.name[1:].isalpha() else term.name
        while name in self.names:
            name += "'"
        self.names.add(name)
        if declared.domain in (Domain.EVENT, Domain.DENSITY) or (
            declared.arity and (term.shape != SCALAR or term.is_random)
        ):
            raise NoCounterpart(
                f"SymPy has no counterpart of {term.name}: an event, a density, or a random or matrix-valued family"
            )
        assumptions = {"integer" if term.is_integer else "real": True} | (
            {"positive": True} if declared.domain is Domain.SIZE else {}
        )
        if declared.arity:
            symbol = (sympy.Function if declared.smooth else sympy.IndexedBase)(name, **assumptions)
        elif term.is_scalar:
            symbol = sympy.Symbol(name, **assumptions)
            symbol = RandomSymbol(symbol) if term.is_random else symbol
        else:
            symbol = (RandomMatrixSymbol if term.is_random else sympy.MatrixSymbol)(
                name, *map(self.expression, term.shape)
            )
        self.symbols[term] = symbol
        return symbol


def _as_matrix(expression: Any) -> Any:
    return expression if expression.is_Matrix else sympy.ImmutableMatrix([[expression]])


def _unsaid(term: Term) -> NoCounterpart:
    return NoCounterpart(f"SymPy has no counterpart of this use of {term.op.label.replace('_', ' ')}: {term!r}")
