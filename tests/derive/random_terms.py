"""Well-typed random terms, the same for the same seed.

    terms = RandomTerms(seed=3, families={"arithmetic", "matrices"})
    terms.value((terms.n, terms.p), depth=3)    # an n × p term
    terms.scalar(depth=2); terms.proposition(depth=2); terms.law()

A term is well typed, but it need not be defined: it may divide by zero or invert a singular matrix.
`families` picks the operators (see FAMILIES), and `without` leaves single ones out. `terms.symbols` holds every free
symbol used so far. Each name has one declaration, so the terms can be printed and read back.
"""

import random
from fractions import Fraction

from derive.terms import INFINITY, PI, Op, event, function, identity, integer, make, matrix, number, ones, size, zeros
from derive.terms.term import ONE, SCALAR, dimension


def _ops(names):
    return tuple(Op[name] for name in names.split())


FAMILIES = {
    "arithmetic": _ops("ADD NEG MUL POW"),
    "division": _ops("DIV INVERSE"),
    "functions": _ops("SQRT EXP LOG ABS SIGN FLOOR SIN COS TAN TANH ARCTAN MIN MAX PI"),
    "special": _ops("GAMMA FACTORIAL CHOOSE NORMAL_CDF"),
    "cases": _ops("IF"),
    "matrices": _ops("IDENTITY ZEROS ONES TRANSPOSE TRACE DET NORM"),
    "entries": _ops("ENTRY ROW COLUMN DIAG DIAGONAL TABLE"),
    "structure": _ops("RANK NORM1 BLOCK HADAMARD KRONECKER EIGENVALUE"),
    "sums": _ops("SUM APPLY"),
    "ranges": _ops("PRODUCT LARGEST LAG RECURRENCE"),
    "calculus": _ops("DERIVATIVE GRADIENT JACOBIAN INTEGRAL"),
    "moments": _ops("EXPECTATION COVARIANCE VARIANCE CORRELATION"),
    "probability": _ops("PROBABILITY CONDITIONAL QUANTILE"),
    "labels": _ops("NAMED"),
    "relations": _ops("EQ NE LT LE GT GE"),
    "logic": _ops("TRUE FALSE NOT AND OR IMPLIES IFF"),
    "quantifiers": _ops("FORALL EXISTS"),
    "properties": _ops("SYMMETRIC ORTHOGONAL INVERTIBLE SEMIDEFINITE DEFINITE FULL_COLUMN_RANK IS_DIAGONAL"),
    "analysis": _ops("ROUNDS_TO BIG_O MINIMISES ONLY_MINIMISER SUMMABLE ROOTS_INSIDE"),
    "processes": _ops(
        "ALMOST_SURELY DISTRIBUTED INDEPENDENT MUTUALLY_INDEPENDENT SAME_LAW MOMENTS WHITE_NOISE STATIONARY"
    ),
}
LAWS = tuple(op for op in Op if op is Op.NORMAL or (op.result == "l" and set(op.letters) <= set("si")))  # of scalars
_ANY_SHAPE = _ops("ADD NEG MUL DIV IF TRANSPOSE HADAMARD SUM LAG DERIVATIVE EXPECTATION NAMED GRADIENT")
_WEIGHTS = {Op.ADD: 4, Op.MUL: 5, Op.TRANSPOSE: 2, Op.SUM: 2, Op.EQ: 3}
_NUMBERS = (0, 1, 1, 2, 2, 3, 5, -1, -2, Fraction(1, 2), Fraction(2, 3), Fraction(1, 10))
# By shape, with n and p as "n" and "p": the constant symbols, the random ones, and the family.
_NAMES = {
    "11": (("a", "b", "c"), ("u", "v"), "x"),
    "n1": (("y", "w"), (r"\varepsilon", r"\eta"), r"\xi"),
    "p1": ((r"\beta", r"\theta"), (r"\zeta",), r"\omega"),
    "nn": (("A", "C"), ("R",), "M"),
    "pp": (("S", "Q"), ("V",), "K"),
    "np": (("X", "Z"), ("W",), "G"),
    "pn": (("U", "Y"), (r"\Omega",), "J"),
    "1n": ((r"\rho",), (r"\tau",), r"\kappa"),
    "1p": ((r"\mu",), (r"\nu",), r"\psi"),
}


class RandomTerms:
    def __init__(self, seed, families=FAMILIES, *, without=(), random_symbols=None):
        """`random_symbols` lets free symbols be random; by default they may be if "moments" is a family."""
        self.rng = random.Random(seed)
        self.ops = [op for family in FAMILIES if family in families for op in FAMILIES[family] if op not in without]
        self.n, self.p = size("n"), size("p")
        self.symbols = {self.n, self.p}
        self._random = "moments" in families if random_symbols is None else random_symbols
        self._indices = []  # the bound ones in scope, each with the size that it stays within, if any
        self._names = dict(_NAMES)
        self._labels = {}

    def size(self):
        return self.rng.choice([ONE, self.n, self.n, self.p])

    def shape(self):
        return self.rng.choice([SCALAR, (self.size(), ONE), (self.size(), self.size())])

    def scalar(self, depth=3):
        return self.value(SCALAR, depth)

    def value(self, shape=None, depth=3):
        """A term of this shape, whose sides are any sizes, with operators nested at most `depth` deep."""
        shape = self.shape() if shape is None else tuple(map(dimension, shape))
        candidates = [op for op in self.ops if not op.result and self._gives(op, shape)]
        if depth <= 0 or not candidates or self.rng.random() < 0.08:
            return self.leaf(shape)
        return self._value(self._pick(candidates), shape, depth - 1)

    def proposition(self, depth=2):
        candidates = [op for op in self.ops if op.result == "p" and (depth > 1 or "p" not in op.letters)]
        op = self._pick(candidates or [Op.EQ])
        return self._build(op, depth - 1, self.shape(), data={Op.MOMENTS: 2, Op.ROUNDS_TO: 2}.get(op))

    def law(self, shape=SCALAR, depth=1):
        op = self.rng.choice(LAWS) if shape == SCALAR else Op.NORMAL
        return self._constant(lambda: self._build(op, depth, shape))

    def index(self, within=None):
        """An integer; between 1 and `within` where that is given."""
        bound = [index for index, limit in self._indices if within is None or limit is within]
        if bound and self.rng.random() < 0.85:
            index = self.rng.choice(bound)
            return index if within is not None or self.rng.random() < 0.7 else index + self.rng.choice([1, 2])
        return self.rng.choice([ONE, within] if within is not None else [ONE, number(2), self.n])

    def leaf(self, shape):
        rows, columns = shape
        if Op.APPLY in self.ops and self.rng.random() < (0.6 if self._indices else 0.1):
            return self._symbol(shape, family=True)[self.index()]
        if shape == SCALAR and self.rng.random() < 0.25:
            return number(self.rng.choice(_NUMBERS))
        return self._symbol((rows, columns), random=self._random and self.rng.random() < 0.4)

    def _symbol(self, shape, *, random=False, family=False):
        key = "".join(repr(side) for side in shape)
        count = len(self._names)
        constants, randoms, sequence = self._names.setdefault(
            key, ((f"D_{{{count}}}",), (f"T_{{{count}}}",), f"H_{{{count}}}")
        )
        name = sequence if family else self.rng.choice(randoms if random else constants)
        symbol = matrix(name, *shape, random=random, indices=int(family))
        self.symbols.add(symbol)
        return symbol

    def _pick(self, ops):
        return self.rng.choices(ops, [_WEIGHTS.get(op, 1) for op in ops])[0]

    def _constant(self, build):
        before, self._random = self._random, False
        term = build()
        self._random = before
        return term

    def _gives(self, op, shape):
        rows, columns = shape
        match op:
            case Op.APPLY:
                return shape == SCALAR and Op.DERIVATIVE in self.ops
            case Op.IDENTITY | Op.DIAG | Op.VARIANCE | Op.INVERSE | Op.POW:
                return rows is columns and (rows is not ONE or op not in (Op.IDENTITY, Op.DIAG))
            case Op.ZEROS | Op.ONES | Op.TABLE:
                return shape != SCALAR
            case Op.ROW:
                return rows is ONE and columns is not ONE
            case Op.COLUMN | Op.DIAGONAL:
                return columns is ONE and rows is not ONE
            case Op.COVARIANCE | Op.JACOBIAN | Op.KRONECKER:
                return True
        return op in _ANY_SHAPE or shape == SCALAR

    def _value(self, op, shape, depth):
        rows, columns = shape
        side = self.rng.choice([self.n, self.p])

        def value(*wanted):
            return self.value(wanted or shape, depth)

        match op:
            case Op.PI:
                return PI
            case Op.APPLY:
                self.symbols.add(function("f"))
                return function("f")(self.scalar(depth))
            case Op.NAMED:
                meant = value()
                return make(op, meant, data=self._labels.setdefault(meant, rf"\Lambda_{{{len(self._labels)}}}"))
            case Op.ADD:
                rest = [value() for _ in range(self.rng.choice([1, 1, 2]))]
                return make(
                    op, value(), *(-part if Op.NEG in self.ops and self.rng.random() < 0.4 else part for part in rest)
                )
            case Op.MUL:
                inner = [self.size() for _ in range(self.rng.choice([1, 1, 2]))]
                if self.rng.random() < 0.3 or not {Op.TRANSPOSE, Op.TRACE} & set(self.ops):
                    return make(op, value(ONE, ONE), value())
                return make(op, *(value(a, b) for a, b in zip([rows, *inner], [*inner, columns], strict=True)))
            case Op.POW:
                return make(op, value(), self.rng.choice([2, 2, 3]))
            case Op.IDENTITY:
                return identity(rows)
            case Op.ZEROS | Op.ONES:
                return (zeros if op is Op.ZEROS else ones)(rows, columns)
            case Op.TRANSPOSE:
                return value(columns, rows).T
            case Op.TRACE | Op.DET:
                return make(op, value(side, side))
            case Op.EIGENVALUE:
                root = value(side, side)
                return make(op, make(Op.ADD, root, root.T), self.index(side))
            case Op.NORM | Op.RANK | Op.NORM1:
                return make(op, value(side, ONE if op is Op.NORM1 else self.size()))
            case Op.ENTRY:
                other = self.size()
                return make(op, value(side, other), self.index(side), ONE if other is ONE else self.index(other))
            case Op.ROW | Op.COLUMN:
                return make(op, value(side, columns) if op is Op.ROW else value(rows, side), self.index(side))
            case Op.DIAG | Op.VARIANCE:
                return make(op, value(rows, ONE))
            case Op.DIAGONAL:
                return make(op, value(rows, rows))
            case Op.COVARIANCE:
                return make(op, value(rows, ONE), value(columns, ONE))
            case Op.KRONECKER:
                return make(op, value(rows, ONE), value(ONE, columns))
            case Op.BLOCK:
                return make(Op.DET, make(op, *(value() for _ in range(4)), data=2))
            case Op.TABLE:
                first, second = self._bind(rows), self._bind(columns)
                body = value(ONE, ONE)
                del self._indices[-2:]
                return make(op, first, second, rows, columns, body)
            case Op.GRADIENT | Op.JACOBIAN:
                variable = self._symbol(shape if op is Op.GRADIENT else (columns, ONE))
                return make(op, variable, variable, value(ONE if op is Op.GRADIENT else rows, ONE))
            case Op.DERIVATIVE:
                variable = self._symbol(SCALAR)
                return make(op, variable, variable if self.rng.random() < 0.8 else ONE, value())
        return self._build(op, depth, shape)

    def _bind(self, within):
        used = len(self._indices)
        self._indices.append((integer("ijklrs"[used] if used < 6 else f"i_{{{used}}}"), within))
        return self._indices[-1][0]

    def _build(self, op, depth, shape, data=None):
        """Any operator whose signature says all that its arguments need."""
        rows = shape[0]
        if op is Op.DISTRIBUTED:
            return make(op, self.value((rows, ONE), depth), self.law((rows, ONE), min(depth, 1)))
        if op in (Op.MINIMISES, Op.ONLY_MINIMISER):
            return make(op, self._symbol(shape), self.value(shape, depth), self.scalar(depth))
        if op in (Op.SUM, Op.PRODUCT, Op.LARGEST, Op.MUTUALLY_INDEPENDENT):
            last = self.rng.choice([self.n, self.p])
            index = self._bind(last)
            body = self.value(SCALAR if op.letters[-1] == "s" else shape, depth)
            self._indices.pop()
            return make(op, index, 1, last, body)
        letters = op.letters + op.letters[-1:] * (op.variadic * self.rng.choice([1, 1, 2]))
        outer = [self._argument(letter, depth, shape, op) for letter in letters[op.binds : op.first_body]]
        rest = letters[op.first_body :]
        if not op.binds:
            return make(op, *outer, *(self._argument(letter, depth, shape, op) for letter in rest), data=data)
        is_index = letters[0] == "I" or (letters[0] == "V" and self.rng.random() < 0.5)
        variable = self._bind(None) if is_index else self._symbol(shape if letters[0] == "V" else SCALAR)
        bodies = [self._argument(letter, depth, shape, op) for letter in rest]
        if is_index:
            self._indices.pop()
        return make(op, variable, *outer, *bodies, data=data)

    def _argument(self, letter, depth, shape, op):
        match letter:
            case "p" if op in (Op.PROBABILITY, Op.CONDITIONAL) and self.rng.random() < 0.3:
                self.symbols.add(happening := event(self.rng.choice(["F", "N"])))
                return happening
            case "p" if not op.result:
                return make(self.rng.choice([Op.LT, Op.LE, Op.GT]), self.scalar(depth - 1), self.scalar(0))
            case "p":
                return self.proposition(depth)
            case "l":
                return self.law(depth=min(depth, 1))
            case "i":
                return self.index()
            case "r":
                return INFINITY if self.rng.random() < 0.1 else self.scalar(0)
            case "s" if op is Op.WHITE_NOISE:
                return self._constant(lambda: self.scalar(depth))
        rows = shape[0]
        return self.value({"v": shape, "k": shape, "s": SCALAR, "q": (rows, rows), "c": (rows, ONE)}[letter], depth)
