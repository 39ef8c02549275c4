"""The log-density and the distribution function of each named law, as terms to serve as oracles."""

from dataclasses import dataclass

from derive.catalog.entry import Entries
from derive.terms import (
    LAWS,
    Op,
    P,
    Term,
    distributed,
    gamma,
    integer,
    law_support,
    log,
    make,
    matrix,
    named,
    scalar,
    size,
    unnamed,
    valid_parameters,
    vector,
)

entries = Entries()


@dataclass(frozen=True)
class SymbolicLaw:
    """A law with symbols for its point and its parameters, under the names of a function's arguments."""

    name: str
    law: Term
    point: Term
    parameters: dict[str, Term]


def _family(name: str, op: Op, point: Term, **parameters: Term) -> SymbolicLaw:
    return SymbolicLaw(name, make(op, *parameters.values()), point, parameters)


_x, _k, _n, _d = scalar("x"), integer("k"), integer("n"), size("d")
_mu, _sigma, _lam, _nu, _a, _b, _p = map(scalar, (r"\mu", r"\sigma", r"\lambda", r"\nu", "a", "b", "p"))
_xs, _mus, _Sigma = vector("x", _d), vector(r"\mu", _d), matrix(r"\Sigma", _d, _d)

FAMILIES = (
    # Code nearly always takes the standard deviation, though formulas show the variance.
    SymbolicLaw("normal", make(Op.NORMAL, _mu, _sigma**2), _x, {"mu": _mu, "sigma": _sigma}),
    SymbolicLaw("log_normal", make(Op.LOG_NORMAL, _mu, _sigma**2), _x, {"mu": _mu, "sigma": _sigma}),
    _family("uniform", Op.UNIFORM, _x, low=_a, high=_b),
    _family("exponential", Op.EXPONENTIAL, _x, rate=_lam),
    _family("gamma", Op.GAMMA_LAW, _x, shape=_a, rate=_lam),
    _family("inverse_gamma", Op.INVERSE_GAMMA, _x, shape=_a, scale=_b),
    _family("beta", Op.BETA_LAW, _x, a=_a, b=_b),
    _family("chi_square", Op.CHI_SQUARE, _x, df=_nu),
    _family("student_t", Op.STUDENT, _x, df=_nu),
    _family("f", Op.FISHER, _x, df1=_a, df2=_b),
    _family("laplace", Op.LAPLACE, _x, mu=_mu, scale=_b),
    _family("cauchy", Op.CAUCHY, _x, mu=_mu, scale=_b),
    _family("bernoulli", Op.BERNOULLI, _k, p=_p),
    _family("binomial", Op.BINOMIAL, _k, n=_n, p=_p),
    _family("geometric", Op.GEOMETRIC, _k, p=_p),
    _family("negative_binomial", Op.NEGATIVE_BINOMIAL, _k, r=_a, p=_p),
    _family("poisson", Op.POISSON, _k, rate=_lam),
    _family("multivariate_normal", Op.NORMAL, _xs, mu=_mus, Sigma=_Sigma),
    _family("multivariate_t", Op.MULTIVARIATE_T, _xs, df=_nu, mu=_mus, Sigma=_Sigma),
    _family("dirichlet", Op.DIRICHLET, _xs, alpha=vector(r"\alpha", _d)),
    _family("multinomial", Op.MULTINOMIAL, _xs, n=_n, p=vector("p", _d)),
    _family("wishart", Op.WISHART, matrix("W", _d, _d), df=_nu, Sigma=_Sigma),
)


def _logarithm(positive: Term) -> Term:
    """Spread over the factors, as code computes it."""
    term = unnamed(positive)
    args = term.args
    match term.op:
        case Op.MUL if all(arg.is_scalar for arg in args):
            return make(Op.ADD, *map(_logarithm, args))
        case Op.DIV:
            return _logarithm(args[0]) - _logarithm(args[1])
        case Op.POW:
            return args[1] * _logarithm(args[0])
        case Op.SQRT:
            return _logarithm(args[0]) / 2
        case Op.EXP:
            return args[0]
        case Op.PRODUCT:
            return make(Op.SUM, *args[:3], _logarithm(args[3]))
        case Op.FACTORIAL:
            return log(gamma(args[0] + 1))
        case Op.CHOOSE:
            return log(gamma(args[0] + 1)) - log(gamma(args[1] + 1)) - log(gamma(args[0] - args[1] + 1))
    return log(term)


for _each in FAMILIES:
    _row, _valid = LAWS[_each.law.op], valid_parameters(_each.law)
    _title = _row.titles[0] if _each.point.is_scalar or _each.law.op is not Op.NORMAL else "multivariate normal"
    _inside = law_support(_each.law, _each.point)
    _conditions = [_valid, *([] if _inside.op is Op.TRUE else [_inside]), *([_sigma > 0] * (_sigma in _each.law.free))]
    entries.define(
        f"prob.{_each.name}_log_density",
        f"The logarithm of the {_title} {'mass function' if _row.discrete else 'density'}",
        named(r"\ell", _logarithm(_row.density(_each.point, *_each.law.args))),
        assuming=_conditions,
    )
    if _each.point.is_scalar:
        _X = scalar("X", random=True)
        entries.define(
            f"prob.{_each.name}_distribution_function",
            f"The {_title} distribution function",
            named("F", P(_X <= _each.point)),
            assuming=[distributed(_X, _each.law), *_conditions],
        )
