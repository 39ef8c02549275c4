"""Named laws, and whether a quantity has one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from derive.evaluate.chance import constructions as make
from derive.evaluate.chance import laws
from derive.evaluate.chance.constructions import Construction, Gaussian, Image
from derive.evaluate.chance.distributions import has_law, have_same_moments, is_normal
from derive.evaluate.chance.sources import RandomSource
from derive.evaluate.rules.frame import Frame, comparing, rule
from derive.evaluate.values.arithmetic import HALF, NUMBERS, Value, entries
from derive.evaluate.values.limits import Undecided
from derive.evaluate.values.polynomial import ONE, Polynomial
from derive.evaluate.values.truth import FALSE, Difference
from derive.terms import Op, Term

AnyLaw = laws.EvaluatedLaw | Gaussian | Image | Construction
INVALID = Difference(FALSE, "the parameters of the law are not valid")
_LAWS: dict[Op, Callable[..., AnyLaw]] = {
    Op.NORMAL: make.normal,
    Op.BERNOULLI: partial(make.binomial, ONE),
    Op.BINOMIAL: make.binomial,
    Op.GEOMETRIC: partial(make.waiting, laws.Geometric),
    Op.NEGATIVE_BINOMIAL: partial(make.waiting, laws.NegativeBinomial),
    Op.POISSON: make.poisson,
    Op.UNIFORM: make.uniform,
    Op.EXPONENTIAL: partial(make.gamma, ONE),
    Op.GAMMA_LAW: make.gamma,
    Op.INVERSE_GAMMA: make.inverse_gamma,
    Op.BETA_LAW: make.beta,
    Op.CHI_SQUARE: lambda freedom: make.gamma(freedom * HALF, HALF),
    Op.STUDENT: partial(make.positive, laws.Student),
    Op.FISHER: partial(make.positive, laws.Fisher),
    Op.LOG_NORMAL: make.log_normal,
    Op.LAPLACE: make.laplace,
    Op.CAUCHY: make.cauchy,
    Op.MULTINOMIAL: make.multinomial,
    Op.DIRICHLET: make.dirichlet,
    Op.MULTIVARIATE_T: make.multivariate_t,
    Op.WISHART: make.wishart,
}


@rule(*_LAWS)
def _law(frame: Frame, term: Term) -> AnyLaw:
    parameters = [frame.value(arg) for arg in term.args]
    allowed = (*NUMBERS, Polynomial) if term.is_random else NUMBERS
    if any(type(cell) not in allowed for parameter in parameters for cell in entries(parameter)):
        raise Undecided("a parameter of a distribution is differentiated or integrated")
    return _LAWS[term.op](*parameters)


@rule(Op.QUANTILE)
def _quantile(frame: Frame, term: Term) -> Value:
    law = frame.value(term.args[0])
    if isinstance(law, Construction):
        raise Undecided("the quantiles of this law are not known")
    return law.quantile(frame.value(term.args[1]))


def specimen(law: AnyLaw, source: make.Maker = lambda base: RandomSource(base).polynomial) -> Value:
    """A new quantity that has the law."""
    return source(law) if isinstance(law, laws.EvaluatedLaw) else law.made(source)


def follows(value: Value, law: AnyLaw) -> Difference:
    if isinstance(law, Gaussian):
        return is_normal(value, law.mean, law.variance)
    if isinstance(law, Image):
        return has_law(law.inverse(value), law.base)
    return has_law(value, law) if isinstance(law, laws.EvaluatedLaw) else have_same_moments(value, specimen(law))


@comparing(Op.DISTRIBUTED)
def _distributed(frame: Frame, term: Term) -> Difference:
    value = frame.value(term.args[0])
    try:
        law = frame.value(term.args[1])
    except laws.InvalidLaw:
        return INVALID
    return follows(value, law)
