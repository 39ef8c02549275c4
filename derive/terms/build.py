"""Short names for making terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.terms.binding import fresh
from derive.terms.ops import Op
from derive.terms.sorts import Domain
from derive.terms.term import ONE, SCALAR, ZERO, Declaration, Operand, Term, as_term, declare, make, number

PI = make(Op.PI)
INFINITY = make(Op.INFINITY, data=1)
MINUS_INFINITY = make(Op.INFINITY, data=-1)
TRUE = make(Op.TRUE)
FALSE = make(Op.FALSE)


def size(name: str) -> Term:
    return declare(Declaration(name, SCALAR, Domain.SIZE))


def integer(name: str) -> Term:
    return declare(Declaration(name, SCALAR, Domain.INTEGER))


def event(name: str) -> Term:
    return declare(Declaration(name, SCALAR, Domain.EVENT, random=True))


def matrix(name: str, rows: Operand, columns: Operand, *, random: bool = False, indices: int = 0) -> Term:
    """A real symbol. With `indices`, a family of them: `x[t]`."""
    return declare(Declaration(name, (as_term(rows), as_term(columns)), random=random, arity=indices))


def vector(name: str, length: Operand, *, random: bool = False, indices: int = 0) -> Term:
    return matrix(name, length, 1, random=random, indices=indices)


def scalar(name: str, *, random: bool = False, indices: int = 0) -> Term:
    return matrix(name, 1, 1, random=random, indices=indices)


def function(name: str, arguments: int = 1, rows: Operand = 1, columns: Operand = 1) -> Term:
    """An unspecified smooth function."""
    return declare(Declaration(name, (as_term(rows), as_term(columns)), arity=arguments, smooth=True))


def named(label: str, value: Operand, *shown: Operand) -> Term:
    r"""`value`, printed as the label: `named(r"\gamma_{#1}", cov(x[t + k], x[t]), k)`."""
    return make(Op.NAMED, value, *shown, data=label)


def _maker(op: Op) -> Callable[..., Term]:
    return lambda *operands: make(op, *operands)


sqrt, exp, log, sign = map(_maker, (Op.SQRT, Op.EXP, Op.LOG, Op.SIGN))
sin, cos, factorial, choose = map(_maker, (Op.SIN, Op.COS, Op.FACTORIAL, Op.CHOOSE))
gamma, floor = map(_maker, (Op.GAMMA, Op.FLOOR))
minimum, maximum, normal_cdf, if_else = map(_maker, (Op.MIN, Op.MAX, Op.NORMAL_CDF, Op.IF))
inv, tr, det, rank, norm, norm1 = map(_maker, (Op.INVERSE, Op.TRACE, Op.DET, Op.RANK, Op.NORM, Op.NORM1))
row, column, diag, diagonal = map(_maker, (Op.ROW, Op.COLUMN, Op.DIAG, Op.DIAGONAL))
table, eigenvalue, recurrence = map(_maker, (Op.TABLE, Op.EIGENVALUE, Op.RECURRENCE))
total, product, largest, integral = map(_maker, (Op.SUM, Op.PRODUCT, Op.LARGEST, Op.INTEGRAL))
E, cov, var, corr = map(_maker, (Op.EXPECTATION, Op.COVARIANCE, Op.VARIANCE, Op.CORRELATION))
P, conditional, quantile = map(_maker, (Op.PROBABILITY, Op.CONDITIONAL, Op.QUANTILE))
normal, bernoulli, binomial, geometric = map(_maker, (Op.NORMAL, Op.BERNOULLI, Op.BINOMIAL, Op.GEOMETRIC))
uniform, chi_square, student, fisher = map(_maker, (Op.UNIFORM, Op.CHI_SQUARE, Op.STUDENT, Op.FISHER))
poisson, exponential, gamma_law, beta_law = map(_maker, (Op.POISSON, Op.EXPONENTIAL, Op.GAMMA_LAW, Op.BETA_LAW))
eq, ne, lt, le, implies, iff = map(_maker, (Op.EQ, Op.NE, Op.LT, Op.LE, Op.IMPLIES, Op.IFF))
minimises, only_minimiser = map(_maker, (Op.MINIMISES, Op.ONLY_MINIMISER))
summable, roots_inside = map(_maker, (Op.SUMMABLE, Op.ROOTS_INSIDE))
symmetric, orthogonal, invertible = map(_maker, (Op.SYMMETRIC, Op.ORTHOGONAL, Op.INVERTIBLE))
semidefinite, definite = map(_maker, (Op.SEMIDEFINITE, Op.DEFINITE))
full_column_rank, is_diagonal = map(_maker, (Op.FULL_COLUMN_RANK, Op.IS_DIAGONAL))
distributed, independent, same_law = map(_maker, (Op.DISTRIBUTED, Op.INDEPENDENT, Op.SAME_LAW))
mutually_independent, white_noise, stationary = map(_maker, (Op.MUTUALLY_INDEPENDENT, Op.WHITE_NOISE, Op.STATIONARY))


def identity(n: Operand) -> Term:
    return ONE if as_term(n) is ONE else make(Op.IDENTITY, n)


def zeros(rows: Operand, columns: Operand = 1) -> Term:
    return ZERO if (as_term(rows), as_term(columns)) == SCALAR else make(Op.ZEROS, rows, columns)


def ones(rows: Operand, columns: Operand = 1) -> Term:
    return ONE if (as_term(rows), as_term(columns)) == SCALAR else make(Op.ONES, rows, columns)


def block(rows: Sequence[Sequence[Operand]]) -> Term:
    """A matrix of blocks, or of scalars: `block([[1, a], [a, 1]])`."""
    if len({len(blocks) for blocks in rows}) != 1:
        raise ValueError("each row needs the same number of blocks")
    return make(Op.BLOCK, *(part for blocks in rows for part in blocks), data=len(rows[0]))


def tabulate(index: Term, length: Operand, body: Term) -> Term:
    """The column whose entry `index` is the body."""
    return table(index, fresh(index, body.free | {index}), length, 1, body)


def indicator(condition: Term) -> Term:
    return if_else(condition, 1, 0)


def beta(a: Operand, b: Operand) -> Term:
    return named(r"\mathrm{B}(#1, #2)", gamma(a) * gamma(b) / gamma(make(Op.ADD, a, b)), a, b)


def erf(argument: Operand) -> Term:
    return named(r"\operatorname{erf}(#1)", 2 * normal_cdf(sqrt(2) * argument) - 1, argument)


def digamma(argument: Operand, order: int = 0) -> Term:
    """With an order, that derivative of it: 1 gives the trigamma function."""
    return make(Op.POLYGAMMA, argument, data=order)


def derivative(body: Term, variable: Term, at: Operand | None = None) -> Term:
    return make(Op.DERIVATIVE, variable, variable if at is None else at, body)


def gradient(body: Term, variable: Term, at: Operand | None = None) -> Term:
    return make(Op.GRADIENT, variable, variable if at is None else at, body)


def jacobian(body: Term, variable: Term, at: Operand | None = None) -> Term:
    return make(Op.JACOBIAN, variable, variable if at is None else at, body)


def lag(body: Term, time: Term, power: Operand = 1) -> Term:
    return make(Op.LAG, time, power, time, body)


def moments(quantity: Term, order: int) -> Term:
    return make(Op.MOMENTS, quantity, data=order)


def rounds_to(value: Operand, printed: str) -> Term:
    """The value agrees with a decimal to the places that it prints: `rounds_to(sqrt(2), "1.41")`."""
    return make(Op.ROUNDS_TO, value, number(printed), data=len(printed.partition(".")[2]))


def all_of(*propositions: Term) -> Term:
    return make(Op.AND, *propositions) if len(propositions) > 1 else propositions[0] if propositions else TRUE


def conjuncts(proposition: Term) -> list[Term]:
    """What `all_of` joined."""
    parts = proposition.args if proposition.op is Op.AND else ()
    return [leaf for part in parts for leaf in conjuncts(part)] or [proposition]


def any_of(*propositions: Term) -> Term:
    return make(Op.OR, *propositions) if len(propositions) > 1 else propositions[0] if propositions else FALSE


def between(first: Operand, value: Operand, last: Operand) -> Term:
    """first <= value <= last, leaving out an infinite limit."""
    limits = [(first, value), (value, last)]
    return all_of(*(le(a, b) for a, b in limits if Op.INFINITY not in (as_term(a).op, as_term(b).op)))


def strictly_between(first: Operand, value: Operand, last: Operand) -> Term:
    limits = [(first, value), (value, last)]
    return all_of(*(lt(a, b) for a, b in limits if Op.INFINITY not in (as_term(a).op, as_term(b).op)))


def forall(variables: Term | Sequence[Term], body: Term) -> Term:
    return _quantified(Op.FORALL, variables, body)


def exists(variables: Term | Sequence[Term], body: Term) -> Term:
    return _quantified(Op.EXISTS, variables, body)


def _quantified(op: Op, variables: Term | Sequence[Term], body: Term) -> Term:
    for variable in reversed([variables] if isinstance(variables, Term) else variables):
        body = make(op, variable, body)
    return body


def for_each(index: Term, first: Operand, last: Operand, body: Term) -> Term:
    return forall(index, implies(between(first, index, last), body))


def surely(proposition: Term) -> Term:
    """Read a proposition as mathematicians do: each relation between random quantities holds almost surely."""
    if not proposition.is_random:
        return proposition
    op, args = proposition.op, proposition.args
    if op in (Op.AND, Op.IMPLIES, Op.IFF, Op.NOT, Op.FORALL, Op.EXISTS):
        return make(op, *args[: op.binds], *map(surely, args[op.binds :]))
    return make(Op.ALMOST_SURELY, proposition)
