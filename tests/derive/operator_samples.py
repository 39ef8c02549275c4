"""One small term for each operator, made from its signature."""

from derive import terms as T
from derive.terms import Op, make

n = T.size("n")
a, b, c = map(T.scalar, "abc")
i, j, k = map(T.integer, "ijk")
A, u = T.matrix("A", n, n), T.vector("u", n)
x, z = T.scalar("x"), T.vector("z", n)
X, Y, Z = (T.scalar(name, random=True) for name in "XYZ")
W, p, f = T.scalar("W", random=True, indices=1), T.joint("p"), T.function("f")
DENSITY = make(Op.DENSITY, p, x, data=("x",))
SYMBOLS = [n, a, b, c, j, k, A, u, X, Y, Z, W, f]

_GIVEN = {
    Op.NUMBER: T.number(2),
    Op.SYMBOL: a,
    Op.INFINITY: T.integral(x, 0, T.INFINITY, T.exp(-x)),
    Op.APPLY: f(a),
    Op.NAMED: T.beta(a, b),
    Op.POW: a**b,
    Op.POLYGAMMA: T.digamma(a),
    Op.ADD: a + b,
    Op.IF: T.if_else(a > 0, b, c),
    Op.MUL: a * b,
    Op.MIN: T.minimum(a, b),
    Op.MAX: T.maximum(a, b),
    Op.AND: (a > 0) & (b > 0),
    Op.OR: (a > 0) | (b > 0),
    Op.BLOCK: T.block([[a, b], [c, a]]),
    Op.TABLE: T.table(i, j, n, n, A[i, j] ** 2),
    Op.RANDOM_SUM: T.random_sum(i, 1, X, W[i]),
    Op.LAG: T.lag(W[T.integer("t")], T.integer("t")),
    Op.GRADIENT: T.gradient(T.norm(u), u),
    Op.JACOBIAN: T.jacobian(A * u, u),
    Op.VOLUME_INTEGRAL: T.volume_integral(z, T.exp(-(z.T * z))),
    Op.LIMIT: T.limit(x, 0, f(x), 1),
    Op.TENDS_TO: T.tends_to(x, T.INFINITY, 1 / x, 0),
    Op.DENSITY: DENSITY,
    Op.INTEGRAL_OVER: T.integral_over({"x": x}, DENSITY),
    Op.SUM_OVER: T.integral_over({"x": x}, DENSITY, counting=True),
    Op.INTEGRABLE: make(Op.INTEGRABLE, x, DENSITY, data="x"),
    Op.POSITIVE_DENSITY: T.positive_density(p),
    Op.QUANTILE: T.quantile(T.student(n), T.scalar(r"\alpha")),
    Op.HISTORY: T.mean_given(Y, T.history(i, T.MINUS_INFINITY, k - 1, W[i])),
    Op.JOINTLY: T.mean_given(Y, X, T.history(i, 1, n, W[i])),
    Op.MEAN_AT: T.mean_given(Y, T.eq(X, a)),
    Op.IN_SUPPORT: T.in_support(X, a),
    Op.DISTRIBUTED: T.distributed(X, T.poisson(a)),
    Op.DISTRIBUTED_GIVEN: T.distributed_given(Y, T.poisson(X), X),
    Op.CONVERGES_IN_LAW: T.converges_in_law(i, W[i], T.normal(0, 1)),
    Op.ROUNDS_TO: T.rounds_to(T.sqrt(2), "1.41"),
    Op.MOMENTS: T.moments(X, 2),
    Op.WHITE_NOISE: T.white_noise(i, a, W[i]),
}


def sample(op):
    """A term that holds the operator."""
    if op in _GIVEN:
        return _GIVEN[op]
    averages = op in T.AVERAGING
    variable = i if op.letters.startswith("I") else x
    scalars = iter([X, Y, Z] if averages else [a, b, c])
    integers, events = iter([j, k]), iter([X > 0, Y > 0] if averages else [a > 0, b > 0])
    bodies = iter([W[i]] * 2 if variable is i else [f(x), x**2])
    args = []
    for place, letter in enumerate(op.letters):
        if letter.isupper():
            args.append(variable)
        elif op.binds and place >= op.first_body:
            args.append(x > 0 if letter == "p" else next(bodies))
        elif letter in "ibp":
            args.append(next(events if letter == "p" else integers))
        elif letter in "dqc" and not averages:
            args.append({"d": n, "q": A, "c": u}[letter])
        else:
            args.append(A if letter == "v" and op in _OF_MATRICES else next(scalars))
    term = make(op, *args)
    if op.result != "l":
        return term
    return T.distributed(X if term.shape == X.shape else T.matrix("M", *term.shape, random=True), term)


_OF_MATRICES = {
    Op.TRANSPOSE,
    Op.PSEUDOINVERSE,
    Op.RANK,
    Op.NORM,
    Op.ENTRY,
    Op.ROW,
    Op.COLUMN,
    Op.HADAMARD,
    Op.KRONECKER,
}
