"""From SymPy to terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import sympy
from sympy import stats
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.stats.rv import RandomSymbol

from derive import terms
from derive.sympy_bridge.counterparts import OF_MATRICES, PROPERTIES, RELATIONS, SAME, NoCounterpart
from derive.terms import ONE, SCALAR, ZERO, Declaration, Domain, Op, Term, TermError, declare, make, number

_OPS = {kind: op for op, kind in (SAME | OF_MATRICES | RELATIONS).items()} | {sympy.Equivalent: Op.IFF}
# The strongest comes first.
_SIGNS = {
    "zero": Op.EQ,
    "positive": Op.GT,
    "negative": Op.LT,
    "nonnegative": Op.GE,
    "nonpositive": Op.LE,
    "nonzero": Op.NE,
}
_REWRITTEN: dict[Any, Callable[..., Term]] = {
    sympy.ceiling: lambda x: -make(Op.FLOOR, -x),
    sympy.sinh: lambda x: (terms.exp(x) - terms.exp(-x)) / 2,
    sympy.cosh: lambda x: (terms.exp(x) + terms.exp(-x)) / 2,
    sympy.erf: lambda x: 2 * terms.normal_cdf(terms.sqrt(2) * x) - 1,
    sympy.beta: terms.beta,
    sympy.loggamma: lambda x: terms.log(terms.gamma(x)),
    sympy.erfc: lambda x: 2 * terms.normal_cdf(-terms.sqrt(2) * x),
    sympy.KroneckerDelta: lambda i, j, *_: terms.indicator(terms.eq(i, j)),
    sympy.conjugate: lambda x: x,
    sympy.Adjoint: lambda x: x.T,
    sympy.UnevaluatedExpr: lambda x: x,
}
_LAWS: dict[str, Callable[..., Term]] = {
    "NormalDistribution": lambda mean, sd: terms.normal(mean, sd**2),
    "UniformDistribution": terms.uniform,
    "ExponentialDistribution": lambda rate: make(Op.EXPONENTIAL, rate),
    "GammaDistribution": lambda shape, scale: make(Op.GAMMA_LAW, shape, 1 / scale),
    "BetaDistribution": lambda a, b: make(Op.BETA_LAW, a, b),
    "ChiSquaredDistribution": terms.chi_square,
    "StudentTDistribution": terms.student,
    "FDistributionDistribution": terms.fisher,
    "PoissonDistribution": lambda rate: make(Op.POISSON, rate),
    "GeometricDistribution": terms.geometric,
    "BernoulliDistribution": terms.bernoulli,
    "BinomialDistribution": terms.binomial,
    "NegativeBinomialDistribution": lambda r, p: make(Op.NEGATIVE_BINOMIAL, r, p),
    "LogNormalDistribution": lambda mean, sd: make(Op.LOG_NORMAL, mean, sd**2),
    "LaplaceDistribution": lambda centre, scale: make(Op.LAPLACE, centre, scale),
    "CauchyDistribution": lambda centre, scale: make(Op.CAUCHY, centre, scale),
    "GammaInverseDistribution": lambda shape, scale: make(Op.INVERSE_GAMMA, shape, scale),
}


class Importer:
    def __init__(self, expressions: list[Any]) -> None:
        self.symbols: dict[Any, Term] = {}
        self.hypotheses: list[Term] = []
        self.drawn: list[Term] = []
        self.ranges: list[tuple[Term, Term, Term]] = []
        self.sizes: set[Any] = set()
        self.integers: set[Any] = set()
        self.bound: set[Any] = set()
        self.free: set[Any] = set()
        for expression in expressions:
            if isinstance(expression, (sympy.Basic, sympy.MatrixBase)):
                self.survey(
                    sympy.ImmutableMatrix(expression) if isinstance(expression, sympy.MatrixBase) else expression
                )

    def survey(self, expression: Any) -> None:
        """Find the symbols whose place makes them sizes or integers."""
        self.free |= expression.free_symbols
        for node in sympy.preorder_traversal(expression):
            if isinstance(node, (sympy.MatrixSymbol, sympy.Identity, sympy.ZeroMatrix, sympy.OneMatrix)):
                self.sizes |= sympy.Tuple(*node.shape).free_symbols
            elif isinstance(node, (sympy.Sum, sympy.Product)):
                self.integers |= sympy.Tuple(*node.limits).free_symbols
                self.bound |= set(node.variables)
            elif isinstance(node, (sympy.Indexed, MatrixElement)):
                self.integers |= sympy.Tuple(*node.args[1:]).free_symbols
            elif isinstance(node, sympy.MatPow):
                self.integers |= node.exp.free_symbols

    def term(self, node: Any) -> Term:
        try:
            return self.translate(node)
        except TermError as error:
            raise NoCounterpart(f"cannot translate {node}: {error}") from error

    def translate(self, node: Any) -> Term:
        if isinstance(node, (bool, sympy.logic.boolalg.BooleanAtom)):
            return terms.TRUE if node else terms.FALSE
        if isinstance(node, (int, Fraction)):
            return number(node)
        if isinstance(node, sympy.MatrixBase) and 0 not in node.shape:
            return terms.block([[self.term(entry) for entry in row] for row in node.tolist()])
        if not isinstance(node, sympy.Basic):
            raise NoCounterpart(f"expected a SymPy expression, not the {type(node).__name__} {node!r}")
        if node.is_Rational:
            return number(Fraction(node.p, node.q))
        if node.is_Float:
            return number(str(node))
        constants = {
            sympy.pi: terms.PI,
            sympy.E: terms.exp(1),
            sympy.oo: terms.INFINITY,
            -sympy.oo: terms.MINUS_INFINITY,
        }
        if node in constants:
            return constants[node]
        if isinstance(node, (RandomSymbol, sympy.Symbol, sympy.MatrixSymbol, sympy.Idx)):
            return self.symbol(node)
        if isinstance(node, sympy.Indexed):
            return self.symbol(node.base, len(node.indices))(*map(self.term, node.indices))
        if isinstance(node, AppliedUndef):
            return self.symbol(node.func, len(node.args))(*map(self.term, node.args))
        if type(node) in _REWRITTEN:
            return _REWRITTEN[type(node)](*map(self.term, node.args))
        if type(node) in _OPS:
            op, args = _OPS[type(node)], [self.term(arg) for arg in node.args]
            if op is Op.IFF:
                return terms.all_of(*(make(op, args[0], other) for other in args[1:]))
            while op in (Op.HADAMARD, Op.KRONECKER) and len(args) > 2:
                args[:2] = [make(op, *args[:2])]
            return make(op, *args)
        return self.compound(node)

    def compound(self, node: Any) -> Term:
        match node:
            case sympy.Add():
                parts = node.args if isinstance(node, sympy.MatAdd) else node.as_ordered_terms()
                return make(Op.ADD, *map(self.term, parts))
            case sympy.Mul():
                return self.product(node.args)
            case sympy.Inverse():
                return terms.inv(self.term(node.arg))
            case sympy.Pow() if node.exp.is_Rational and node.exp.is_negative:
                return self.product([node])
            case sympy.Pow() if node.exp is sympy.S.Half:
                return terms.sqrt(self.term(node.base))
            case sympy.Pow() | sympy.MatPow():
                return self.term(node.base) ** self.term(node.exp)
            case MatrixElement():
                parent = self.term(node.parent)
                return parent if parent.is_scalar else parent[self.term(node.i + 1), self.term(node.j + 1)]
            case sympy.BlockMatrix():
                return self.term(node.blocks)
            case sympy.Piecewise() if node.args[-1].cond is sympy.true:
                result = self.term(node.args[-1].expr)
                for value, condition in reversed(node.args[:-1]):
                    result = terms.if_else(self.term(condition), self.term(value), result)
                return result
            case sympy.Sum() | sympy.Product() | sympy.Integral():
                return self.ranged(node, list(node.limits))
            case sympy.Derivative() if all(count.is_Integer for _, count in node.variable_count):
                result = self.term(node.expr)
                for variable in map(self.term, node.variables):
                    result = (terms.derivative if variable.is_scalar else terms.gradient)(result, variable)
                return result
            case sympy.polygamma() if node.args[0].is_Integer and node.args[0] >= 0:
                return terms.digamma(self.term(node.args[1]), int(node.args[0]))
            case sympy.Limit():
                body, variable, point = map(self.term, node.args[:3])
                side = 0 if point.op is Op.INFINITY else {"+": 1, "-": -1, "+-": 0}[str(node.args[3])]
                return terms.limit(variable, point, body, side)
            case sympy.Subs():
                points = dict(zip(map(self.term, node.variables), map(self.term, node.point), strict=True))
                return terms.substitute(self.term(node.expr), points)
            case sympy.AppliedPredicate():
                return self.predicate(node)
        return self.moment(node)

    def product(self, factors: Iterable[Any]) -> Term:
        above, below, negative = [], [], False
        for factor in factors:
            if factor.is_Rational:
                negative ^= factor.p < 0
                above += [number(abs(factor.p))] * (abs(factor.p) != 1)
                below += [number(factor.q)] * (factor.q != 1)
            elif isinstance(factor, sympy.Pow) and factor.exp.is_Rational and factor.exp.is_negative:
                below.append(
                    self.term(factor.base if factor.exp == -1 else sympy.Pow(factor.base, -factor.exp, evaluate=False))
                )
            else:
                above.append(self.term(factor))
        top, bottom = (make(Op.MUL, *part) if part[1:] else part[0] if part else ONE for part in (above, below))
        result = top / bottom if below else top
        return -result if negative else result

    def ranged(self, node: Any, limits: list[Any]) -> Term:
        if not limits:
            return self.term(node.function)
        if len(limits[-1]) != 3:
            raise NoCounterpart(f"{node} needs both of its limits")
        variable, first, last = map(self.term, limits[-1])
        if isinstance(node, sympy.Integral):
            return terms.integral(variable, first, last, self.ranged(node, limits[:-1]))
        length = limits[-1][2] - limits[-1][1] + 1
        if length.is_extended_negative:
            raise NoCounterpart(f"the range of {node} runs backwards")
        sized = length.xreplace({size: sympy.Dummy(integer=True, positive=True) for size in self.sizes})
        if not sized.is_extended_nonnegative:
            forwards = last >= self.term(limits[-1][1] - 1)
            for index, start, end in reversed(self.ranges):
                forwards = terms.for_each(index, start, end, forwards) if index in forwards.free else forwards
            self.hypotheses.append(forwards)
        self.ranges.append((variable, first, last))
        body = self.ranged(node, limits[:-1])
        self.ranges.pop()
        return make(Op.SUM if isinstance(node, sympy.Sum) else Op.PRODUCT, variable, first, last, body)

    def predicate(self, node: Any) -> Term:
        name = str(node.function.name)
        properties = {word: op for op, word in PROPERTIES.items()}
        if name in properties:
            return make(properties[name], self.term(node.arguments[0]))
        if name in _SIGNS:
            return make(_SIGNS[name], self.term(node.arguments[0]), 0)
        raise NoCounterpart(f"Quod has no counterpart of Q.{name}, in {node}")

    def moment(self, node: Any) -> Term:
        for kind, op, count in (
            (stats.Expectation, Op.EXPECTATION, 1),
            (stats.Variance, Op.VARIANCE, 1),
            (stats.Covariance, Op.COVARIANCE, 2),
            (stats.Probability, Op.PROBABILITY, 1),
            (stats.Probability, Op.CONDITIONAL, 2),
        ):
            if isinstance(node, kind) and len(node.args) == count:
                return make(op, *map(self.term, node.args))
        raise NoCounterpart(f"Quod has no counterpart of SymPy's {type(node).__name__} as it is used in {node}")

    def symbol(self, node: Any, arity: int = 0) -> Term:
        if node in self.symbols:
            return self.symbols[node]
        random, smooth = isinstance(node, RandomSymbol), isinstance(node, type)
        is_number = not smooth and not random and not isinstance(node, sympy.MatrixExpr)
        if is_number and (node.is_extended_real is False or (node.is_Symbol and not node.is_commutative)):
            raise NoCounterpart(f"{node} is not a real number, and Quod's symbols all are")
        name = str(sympy.latex(sympy.Symbol(node.name)))
        while any(symbol.name == name for symbol in self.symbols.values()):
            name += "'"
        shape = (self.term(node.shape[0]), self.term(node.shape[1])) if isinstance(node, sympy.MatrixExpr) else SCALAR
        assumed = {} if random else getattr(node, "default_assumptions" if smooth else "assumptions0", {})
        domain = Domain.REAL
        if (
            not random
            and not smooth
            and (node in self.integers or assumed.get("integer") or isinstance(node, sympy.Idx))
        ):
            is_size = assumed.get("positive") and node not in self.bound and not arity
            domain = Domain.SIZE if is_size else Domain.INTEGER
        domain = Domain.SIZE if node in self.sizes else domain
        symbol = self.symbols[node] = declare(Declaration(name, shape, domain, random, arity, smooth))
        if random:
            self.draw(node, symbol)
        elif node in self.free or node not in self.bound:
            self.assume(symbol, assumed)
        return symbol

    def assume(self, symbol: Term, assumed: dict[str, bool]) -> None:
        maker = terms.scalar if symbol.data.smooth else terms.integer
        places = [terms.fresh(maker(f"i_{{{k}}}" if k else "i"), [symbol]) for k in range(symbol.data.arity)]
        member = symbol(*places) if places else symbol
        facts = []
        sign = next((op for word, op in _SIGNS.items() if assumed.get(word)), None)
        if sign is not None and not (sign in (Op.GT, Op.GE) and symbol.data.domain is Domain.SIZE):
            facts.append(make(sign, member, ZERO))
        if assumed.get("even") or assumed.get("odd"):
            facts.append(terms.eq(member - 2 * make(Op.FLOOR, member / 2), int(bool(assumed.get("odd")))))
        if unsaid := [word for word in ("prime", "composite", "irrational") if assumed.get(word)]:
            raise NoCounterpart(f"Quod cannot assume that {symbol.name} is {unsaid[0]}")
        self.hypotheses += [terms.forall(places, fact) for fact in facts]

    def draw(self, node: Any, symbol: Term) -> None:
        if type(node.pspace) is stats.rv.PSpace:  # a bare RandomSymbol, of which nothing is known
            return
        law = getattr(node.pspace, "distribution", None)
        kind, parameters = type(law).__name__, list(getattr(law, "args", ()))
        if kind in ("BernoulliDistribution", "BinomialDistribution"):
            kind, parameters = kind if parameters[-2:] == [1, 0] else "recoded " + kind, parameters[:-2]
            self.integers |= sympy.Tuple(*parameters[:-1]).free_symbols
        if law is not None and kind == "NegativeBinomialDistribution":  # versions differ on which outcome p is for
            parameters[1] = 1 - sympy.simplify(law.pdf(1) / (parameters[0] * law.pdf(0)))
        if kind not in _LAWS:
            raise NoCounterpart(f"Quod has no counterpart of the distribution of {node} ({kind})")
        self.hypotheses.append(terms.distributed(symbol, _LAWS[kind](*map(self.term, parameters))))
        if kind in ("NormalDistribution", "LogNormalDistribution") and not parameters[1].is_positive:
            self.hypotheses.append(self.term(parameters[1]) > 0)
        self.drawn.append(symbol)

    def independence(self) -> list[Term]:
        """Each variable is independent of all those before it, taken together."""
        return [
            terms.independent(terms.block([[x] for x in self.drawn[:k]]) if k > 1 else self.drawn[0], self.drawn[k])
            for k in range(1, len(self.drawn))
        ]
