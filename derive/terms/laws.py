"""The named laws: one row each for the names, the parameters, the support and the density.

The readers take names and densities from here, and the kernel its axiom on named laws. The evaluator has formulas of
its own, so that each tests the other.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from derive.terms import build as B
from derive.terms.binding import fresh, substitute
from derive.terms.build import INFINITY, MINUS_INFINITY, PI, between, eq, exp, factorial, gamma, log, sqrt
from derive.terms.ops import Op
from derive.terms.sorts import TermError
from derive.terms.term import Operand, Term, as_term, make


class Parametrisation(NamedTuple):
    """Another usual way to give a law."""

    words: str
    parameters: tuple[str, ...]
    law: Callable[..., Term]


@dataclass(frozen=True)
class Law:
    op: Op
    titles: tuple[str, ...]  # in prose, the usual one first
    abbreviations: str  # after ~, in lower case
    latex: str
    parameters: tuple[str, ...]
    valid: Callable[..., Term]  # of the parameters
    density: Callable[..., Term]  # of a point of the support, and the parameters. If discrete, the mass function
    ends: Callable[..., tuple[Operand, Operand]] = lambda *_: (MINUS_INFINITY, INFINITY)  # of each entry's range
    discrete: bool = False
    others: tuple[Parametrisation, ...] = ()
    heavy_tails: bool = False  # some moments may be infinite
    generating: Callable[..., Term] | None = None  # E exp(t'X), of t and the parameters
    near_zero: Callable[..., Term] = lambda *_: B.TRUE  # the open set of t on which that is finite
    # For columns and matrices, whose entries the search does not take one at a time. Under heavy tails, the first
    # parameter must exceed the moment's order.
    mean: Callable[..., Term] | None = None
    variance: Callable[..., Term] | None = None


def _times(*factors: Operand) -> Term:
    return make(Op.MUL, *factors)


def _over_entries(op: Op, body: Callable[[Term], Term], *columns: Term) -> Term:
    k = fresh(B.integer("k"), frozenset().union(*(column.free for column in columns)))
    length = columns[0].shape[0]
    return B.for_each(k, 1, length, body(k)) if op is Op.FORALL else make(op, k, 1, length, body(k))


def _sum_of(column: Term) -> Term:
    return _over_entries(Op.SUM, lambda k: column[k], column)


def _distance(x: Term, centre: Term, spread: Term) -> Term:
    gap = make(Op.ADD, x, -centre)
    return gap**2 / spread if spread.is_scalar else gap.T * B.inv(spread) * gap


def _normal(x: Term, mean: Term, spread: Term) -> Term:
    if spread.is_scalar:
        return exp(-(make(Op.ADD, x, -mean) ** 2 / _times(2, spread))) / sqrt(_times(2, PI, spread))
    return exp(-(_distance(x, mean, spread) / 2)) / sqrt((2 * PI) ** spread.shape[0] * B.det(spread))


def _gamma(x: Term, shape: Term, rate: Term) -> Term:
    return rate**shape / gamma(shape) * x ** (shape - 1) * exp(-_times(rate, x))


def _student(x: Term, freedom: Term, centre: Term, spread: Term) -> Term:
    length = spread.shape[0]
    volume = _times(freedom, PI, spread) if spread.is_scalar else _times(freedom, PI) ** length * B.det(spread)
    power = (freedom + length) / 2
    return gamma(power) / (gamma(freedom / 2) * sqrt(volume)) * (1 + _distance(x, centre, spread) / freedom) ** -power


def _fisher(x: Term, m: Term, n: Term) -> Term:
    return (m / n) ** (m / 2) * x ** (m / 2 - 1) * (1 + _times(m, x) / n) ** -((m + n) / 2) / B.beta(m / 2, n / 2)


def _multinomial(x: Term, trials: Term, p: Term) -> Term:
    return factorial(trials) * _over_entries(Op.PRODUCT, lambda k: p[k] ** x[k] / factorial(x[k]), x, p)


def _dirichlet(x: Term, a: Term) -> Term:
    return gamma(_sum_of(a)) * _over_entries(Op.PRODUCT, lambda k: x[k] ** (a[k] - 1) / gamma(a[k]), x, a)


def _wishart(x: Term, freedom: Term, scale: Term) -> Term:
    p = scale.shape[0]
    gammas = PI ** (_times(p, p - 1) / 4) * _over_entries(
        Op.PRODUCT, lambda k: gamma((freedom + 1 - k) / 2), scale, freedom
    )
    kernel = B.det(x) ** ((freedom - p - 1) / 2) * exp(-(B.tr(B.inv(scale) * x) / 2))
    return kernel / (2 ** (_times(freedom, p) / 2) * B.det(scale) ** (freedom / 2) * gammas)


def _is_definite(spread: Term) -> Term:
    return spread > 0 if spread.is_scalar else B.definite(spread)


def _all_positive(*parameters: Term) -> Term:
    return B.all_of(*(parameter > 0 for parameter in parameters))


def _from_zero(*_: Term) -> tuple[Operand, Operand]:
    return 0, INFINITY


def _normal_generating(t: Term, mean: Term, spread: Term) -> Term:
    turned = t if t.is_scalar else t.T
    return exp(_times(turned, mean) + _times(turned, spread, t) / 2)


def _dirichlet_variance(a: Term) -> Term:
    mean = a / _sum_of(a)
    return (B.diag(mean) - mean * mean.T) / (_sum_of(a) + 1)


def _other(words: str, parameters: str, op: Op, convert: Callable[..., tuple[Operand, ...]]) -> Parametrisation:
    return Parametrisation(words, tuple(parameters.split(", ")), lambda *given: make(op, *convert(*given)))


_TABLE = (
    Law(
        Op.NORMAL,
        ("normal", "Gaussian", "multivariate normal", "multivariate Gaussian"),
        "n normal gaussian gauss mvn norm",
        r"\mathcal{N}",
        ("mean", "variance"),
        valid=lambda _, spread: spread >= 0 if spread.is_scalar else B.semidefinite(spread),
        density=_normal,
        others=(
            _other(
                "the last parameter is the standard deviation",
                "mean, standard deviation",
                Op.NORMAL,
                lambda m, s: (m, s**2),
            ),
            _other("the last parameter is the precision", "mean, precision", Op.NORMAL, lambda m, t: (m, B.inv(t))),
        ),
        generating=_normal_generating,
        mean=lambda mean, _: mean,
        variance=lambda _, spread: spread,
    ),
    Law(
        Op.BERNOULLI,
        ("Bernoulli",),
        "bernoulli bern ber",
        r"\operatorname{Bernoulli}",
        ("probability",),
        valid=lambda p: between(0, p, 1),
        density=lambda x, p: p**x * (1 - p) ** (1 - x),
        ends=lambda _: (0, 1),
        discrete=True,
        generating=lambda t, p: 1 - p + p * exp(t),
    ),
    Law(
        Op.BINOMIAL,
        ("binomial",),
        "binomial bin binom b",
        r"\operatorname{Binomial}",
        ("trials", "probability"),
        valid=lambda n, p: (n >= 0) & between(0, p, 1),
        density=lambda x, n, p: B.choose(n, x) * p**x * (1 - p) ** (n - x),
        ends=lambda n, _: (0, n),
        discrete=True,
        generating=lambda t, n, p: (1 - p + p * exp(t)) ** n,
    ),
    Law(
        Op.GEOMETRIC,
        ("geometric",),
        "geometric geom geo",
        r"\operatorname{Geometric}",
        ("probability",),
        valid=lambda p: (p > 0) & (p <= 1),
        density=lambda x, p: _times(p, (1 - p) ** (x - 1)),
        ends=lambda _: (1, INFINITY),
        discrete=True,
        others=(_other("it counts failures, from 0", "probability", Op.NEGATIVE_BINOMIAL, lambda p: (1, p)),),
        generating=lambda t, p: p * exp(t) / (1 - (1 - p) * exp(t)),
        near_zero=lambda t, p: (1 - p) * exp(t) < 1,
    ),
    Law(
        Op.NEGATIVE_BINOMIAL,
        ("negative binomial",),
        "negativebinomial negbinomial negbinom negbin nbinom nbin nb",
        r"\operatorname{NegBin}",
        ("successes", "probability"),
        valid=lambda r, p: (r > 0) & (p > 0) & (p <= 1),
        density=lambda x, r, p: gamma(x + r) / (gamma(r) * factorial(x)) * p**r * (1 - p) ** x,
        ends=_from_zero,
        discrete=True,
        others=(
            _other(
                "it counts successes before the last failure",
                "failures, probability",
                Op.NEGATIVE_BINOMIAL,
                lambda r, p: (r, 1 - p),
            ),
            _other("the last parameter is the mean", "size, mean", Op.NEGATIVE_BINOMIAL, lambda r, m: (r, r / (r + m))),
        ),
        generating=lambda t, r, p: (p / (1 - (1 - p) * exp(t))) ** r,
        near_zero=lambda t, _, p: (1 - p) * exp(t) < 1,
    ),
    Law(
        Op.POISSON,
        ("Poisson",),
        "poisson pois poiss poi po",
        r"\operatorname{Poisson}",
        ("rate",),
        valid=lambda rate: rate >= 0,
        density=lambda x, rate: exp(-rate) * rate**x / factorial(x),
        ends=_from_zero,
        discrete=True,
        others=(_other("the parameter is the mean", "mean", Op.POISSON, lambda mean: (mean,)),),
        generating=lambda t, rate: exp(rate * (exp(t) - 1)),
    ),
    Law(
        Op.UNIFORM,
        ("uniform",),
        "uniform unif u",
        r"\operatorname{Uniform}",
        ("lower end", "upper end"),
        valid=lambda a, b: a < b,
        density=lambda _, a, b: 1 / (b - a),
        ends=lambda a, b: (a, b),
    ),
    Law(
        Op.EXPONENTIAL,
        ("exponential",),
        "exponential exp expo",
        r"\operatorname{Exponential}",
        ("rate",),
        valid=_all_positive,
        density=lambda x, rate: _times(rate, exp(-_times(rate, x))),
        ends=_from_zero,
        others=(
            _other("the last parameter is a scale", "scale", Op.EXPONENTIAL, lambda scale: (1 / scale,)),
            _other("the parameter is the mean", "mean", Op.EXPONENTIAL, lambda mean: (1 / mean,)),
        ),
        generating=lambda t, rate: rate / (rate - t),
        near_zero=lambda t, rate: t < rate,
    ),
    Law(
        Op.GAMMA_LAW,
        ("gamma",),
        "gamma gam ga",
        r"\operatorname{Gamma}",
        ("shape", "rate"),
        valid=_all_positive,
        density=_gamma,
        ends=_from_zero,
        others=(_other("the last parameter is a scale", "shape, scale", Op.GAMMA_LAW, lambda a, s: (a, 1 / s)),),
        generating=lambda t, shape, rate: (rate / (rate - t)) ** shape,
        near_zero=lambda t, _, rate: t < rate,
    ),
    Law(
        Op.INVERSE_GAMMA,
        ("inverse gamma", "inverse-gamma"),
        "inversegamma invgamma invgam igamma ig",
        r"\operatorname{InvGamma}",
        ("shape", "scale"),
        valid=_all_positive,
        density=lambda x, a, b: b**a / gamma(a) * x ** (-a - 1) * exp(-(b / x)),
        ends=_from_zero,
        heavy_tails=True,
    ),
    Law(
        Op.BETA_LAW,
        ("beta",),
        "beta bet",
        r"\operatorname{Beta}",
        ("first shape", "second shape"),
        valid=_all_positive,
        density=lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / B.beta(a, b),
        ends=lambda *_: (0, 1),
    ),
    Law(
        Op.CHI_SQUARE,
        ("chi-square", "chi-squared"),
        "chi",
        r"\chi^2",
        ("degrees of freedom",),
        valid=_all_positive,
        density=lambda x, n: x ** (n / 2 - 1) * exp(-(x / 2)) / (2 ** (n / 2) * gamma(n / 2)),
        ends=_from_zero,
        generating=lambda t, n: (1 - 2 * t) ** -(n / 2),
        near_zero=lambda t, _: 2 * t < 1,
    ),
    Law(
        Op.STUDENT,
        ("Student's t", "Student t", "t"),
        "t student",
        "t",
        ("degrees of freedom",),
        valid=_all_positive,
        density=lambda x, n: (
            gamma((n + 1) / 2) / (gamma(n / 2) * sqrt(_times(n, PI))) * (1 + x**2 / n) ** -((n + 1) / 2)
        ),
        heavy_tails=True,
    ),
    Law(
        Op.FISHER,
        ("F",),
        "f",
        "F",
        ("numerator degrees of freedom", "denominator degrees of freedom"),
        valid=_all_positive,
        density=_fisher,
        ends=_from_zero,
        heavy_tails=True,
    ),
    Law(
        Op.LOG_NORMAL,
        ("log-normal", "lognormal"),
        "lognormal lognorm logn ln",
        r"\operatorname{LogNormal}",
        ("mean of the logarithm", "variance of the logarithm"),
        valid=lambda _, variance: variance > 0,
        density=lambda x, mean, variance: _normal(log(x), mean, variance) / x,
        ends=_from_zero,
        others=(
            _other(
                "the last parameter is the standard deviation of the logarithm",
                "mean of the logarithm, standard deviation of the logarithm",
                Op.LOG_NORMAL,
                lambda m, s: (m, s**2),
            ),
        ),
    ),
    Law(
        Op.LAPLACE,
        ("Laplace", "double exponential"),
        "laplace lap",
        r"\operatorname{Laplace}",
        ("location", "scale"),
        valid=lambda _, scale: scale > 0,
        density=lambda x, centre, scale: exp(-(abs(x - centre) / scale)) / _times(2, scale),
        others=(_other("the last parameter is a rate", "location, rate", Op.LAPLACE, lambda m, r: (m, 1 / r)),),
        generating=lambda t, centre, scale: exp(centre * t) / (1 - scale**2 * t**2),
        near_zero=lambda t, _, scale: B.strictly_between(-1, scale * t, 1),
    ),
    Law(
        Op.CAUCHY,
        ("Cauchy",),
        "cauchy",
        r"\operatorname{Cauchy}",
        ("location", "scale"),
        valid=lambda _, scale: scale > 0,
        density=lambda x, centre, scale: scale / (PI * (scale**2 + (x - centre) ** 2)),
        heavy_tails=True,
    ),
    Law(
        Op.MULTINOMIAL,
        ("multinomial",),
        "multinomial multinom multi mult",
        r"\operatorname{Multinomial}",
        ("trials", "probabilities"),
        valid=lambda n, p: (n >= 0) & _over_entries(Op.FORALL, lambda k: p[k] >= 0, p) & eq(_sum_of(p), 1),
        density=_multinomial,
        ends=lambda n, _: (0, n),
        discrete=True,
        generating=lambda t, n, p: _over_entries(Op.SUM, lambda k: p[k] * exp(t[k]), p, t) ** n,
        mean=_times,
        variance=lambda n, p: _times(n, B.diag(p) - _times(p, p.T)),
    ),
    Law(
        Op.DIRICHLET,
        ("Dirichlet",),
        "dirichlet dir",
        r"\operatorname{Dirichlet}",
        ("concentrations",),
        valid=lambda a: _over_entries(Op.FORALL, lambda k: a[k] > 0, a),
        density=_dirichlet,
        ends=lambda _: (0, 1),
        mean=lambda a: a / _sum_of(a),
        variance=_dirichlet_variance,
    ),
    Law(
        Op.MULTIVARIATE_T,
        ("multivariate t",),
        "mvt",
        "t",
        ("degrees of freedom", "location", "scale matrix"),
        valid=lambda n, _, spread: (n > 0) & _is_definite(spread),
        density=_student,
        others=(
            _other(
                "the degrees of freedom come last",
                "location, scale matrix, degrees of freedom",
                Op.MULTIVARIATE_T,
                lambda m, s, n: (n, m, s),
            ),
        ),
        heavy_tails=True,
        mean=lambda _, centre, __: centre,
        variance=lambda n, _, spread: _times(n / (n - 2), spread),
    ),
    Law(
        Op.WISHART,
        ("Wishart",),
        "wishart wish w",
        r"\mathcal{W}",
        ("degrees of freedom", "scale matrix"),
        valid=lambda n, scale: (n > scale.shape[0] - 1) & _is_definite(scale),
        density=_wishart,
        others=(
            _other(
                "the degrees of freedom come last", "scale matrix, degrees of freedom", Op.WISHART, lambda s, n: (n, s)
            ),
        ),
        mean=_times,
    ),
)
LAWS: dict[Op, Law] = {law.op: law for law in _TABLE}


def at_parameters(formula: Callable[..., Term], *arguments: Term) -> Term:
    """One of a row's formulas, with each argument kept whole in it."""
    symbols = [B.matrix(f"?{place}", *argument.shape) for place, argument in enumerate(arguments)]
    return substitute(formula(*symbols), dict(zip(symbols, arguments, strict=True)))


def valid_parameters(law: Term) -> Term:
    return LAWS[law.op].valid(*law.args)


def law_ends(law: Term) -> tuple[Term, Term]:
    first, last = LAWS[law.op].ends(*law.args)
    return as_term(first), as_term(last)


def law_support(law: Term, point: Term) -> Term:
    """Where the density's formula holds, and the quantity almost surely lies. It does not say that a count is whole."""
    first, last = law_ends(law)
    closed = LAWS[law.op].discrete or law.op is Op.UNIFORM

    def within(entry: Term) -> Term:
        # With one entry a Dirichlet column is 1, so only its lower end is strict.
        limits = [(first, entry), (entry, last)][: 1 if law.op is Op.DIRICHLET else 2]
        return B.all_of(*(a <= b if closed else a < b for a, b in limits if Op.INFINITY not in (a.op, b.op)))

    if law.op is Op.WISHART:
        return _is_definite(point)
    if law.op in (Op.MULTINOMIAL, Op.DIRICHLET):
        return _over_entries(Op.FORALL, lambda k: within(point[k]), point, law) & eq(_sum_of(point), last)
    return within(point) if point.is_scalar else B.TRUE


def law_density(law: Term, point: Term) -> Term:
    """N(x | μ, Σ) and the like: the formula that holds on the support, under that label."""
    B.eq(point, B.zeros(*law.shape))  # checks the shape
    places = ", ".join(f"#{place}" for place in range(2, len(law.args) + 2))
    return B.named(rf"{LAWS[law.op].latex}(#1 \mid {places})", LAWS[law.op].density(point, *law.args), point, *law.args)


def generating_function(quantity: Term, point: Term) -> Term:
    """The moment generating function."""
    return B.E(exp(_times(point if point.is_scalar else point.T, quantity)))


def score(law: Term, point: Term, parameter: Term) -> Term:
    """The derivative of the logarithm of the density in a symbol that the law's parameters mention."""
    if parameter not in law.free or any(parameter in end.free for end in law_ends(law)):
        raise TermError(f"the law must depend on {parameter!r}, and its support must not")
    inner = fresh(parameter, point.free)
    body = log(law_density(substitute(law, {parameter: inner}), point))
    return (B.derivative if parameter.is_scalar else B.gradient)(body, inner, parameter)


def fisher_information(quantity: Term, law: Term, parameter: Term) -> Term:
    """Of one observation. This and the next two mean what they say where the quantity is assumed to have the law."""
    slope = score(law, quantity, parameter)
    return B.E(slope**2 if slope.is_scalar else slope * slope.T)


def law_entropy(quantity: Term, law: Term) -> Term:
    return -B.E(log(law_density(law, quantity)))


def law_divergence(quantity: Term, law: Term, other: Term) -> Term:
    """KL(law ‖ other), of two laws with the same range."""
    if LAWS[law.op].discrete != LAWS[other.op].discrete or law_ends(law) != law_ends(other):
        raise TermError("the two laws of a divergence must have the same range")
    return B.E(log(law_density(law, quantity) / law_density(other, quantity)))
