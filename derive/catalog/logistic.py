"""Logistic regression: the link, the likelihood, its derivatives and its maximum."""

from derive import kernel
from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols, from_given
from derive.tactics.congruence import by_arguments
from derive.tactics.inference import conjuncts
from derive.tactics.prover import propositionally
from derive.tactics.substitution import substitution
from derive.terms import (
    ONE,
    TRUE,
    E,
    Lambda,
    Operand,
    P,
    Term,
    bernoulli,
    between,
    block,
    derivative,
    diag,
    distributed,
    eq,
    exp,
    for_each,
    forall,
    gradient,
    if_else,
    iff,
    indicator,
    integer,
    jacobian,
    log,
    matrix,
    mutually_independent,
    named,
    ne,
    product,
    row,
    scalar,
    semidefinite,
    size,
    substitute,
    tabulate,
    total,
    vector,
    zeros,
)

entries = Entries()

n, p, m = size("n"), size("p"), size("k")
i, j, k = map(integer, "ijk")
X, y, beta, b = matrix("X", n, p), vector("y", n), vector(r"\beta", p), vector("b", p)
u, v, d = map(scalar, "uvd")


def sigmoid(logit: Term) -> Term:
    return 1 / (1 + exp(-logit))


chance, intercept, slopes, x = scalar("p"), scalar(r"\beta_0"), vector(r"\beta", m), vector("x", m)
eta = named(r"\eta", intercept + total(j, 1, m, slopes[j] * x[j]))
_log_odds = log(chance / (1 - chance))


@entries.theorem(
    "logistic.inverse_link",
    "From the log-odds to the probability",
    iff(eq(_log_odds, eta), eq(chance, sigmoid(eta))),
    assuming=[chance > 0, chance < 1],
)
def inverse_link(proof: Proof) -> None:
    with proof.suppose(any=[u], show=iff(eq(_log_odds, u), eq(chance, sigmoid(u)))):
        with proof.suppose(eq(_log_odds, u)):
            proof.calc(
                sigmoid(u),
                (sigmoid(_log_odds), "substituting"),
                (1 / (1 + (1 - chance) / chance), "the exponential undoes the logarithm"),
                (chance, "clearing the fraction"),
            )
        with proof.suppose(eq(chance, sigmoid(u))):
            odds = proof.have(eq(chance / (1 - chance), exp(u)), "substituting")
            proof.calc(_log_odds, (log(exp(u)), "as shown", odds), (u, "the logarithm undoes the exponential"))
    proof.apply(proof.last, eta)


_all_coefficients, _with_one = block([[intercept], [slopes]]), block([[1], [x]])


@entries.theorem(
    "logistic.design_vector",
    "The intercept needs a leading 1",
    eq(sigmoid(_all_coefficients.T * _with_one), sigmoid(eta)),
)
def design_vector(proof: Proof) -> None:
    logit = proof.calc(
        _all_coefficients.T * _with_one,
        (intercept + slopes.T * x, "multiplying by blocks"),
        (eta, "writing out the product"),
    )
    proof.note(proof.claim.conclusion, logit)


entries.clash(
    "logistic.design_vector",
    "An intercept with nothing to multiply",
    r"\pi(x) = \frac{1}{1 + e^{-(\beta_0, \beta_1, \ldots, \beta_k) (x_1, \ldots, x_k)^\top}}",
    lambda: sigmoid(_all_coefficients.T * x),
    see=design_vector,
    remark="There are $k + 1$ coefficients and $k$ regressors. Put a 1 in front of the regressors.",
)

estimated = named(r"\hat{p}", sigmoid(eta))
entries.define(
    "logistic.classification_rule",
    "Classifying by a threshold",
    named(r"d_{\mathrm{naive}}", ONE / 2),
    named(r"d_{\mathrm{prior}}", total(i, 1, n, y[i]) / n),
    named(r"\hat{y}", if_else(estimated >= d, 1, 0)),
    remark="A tie goes to class 1. The prior threshold is the share of ones in the sample.",
)

false_alarm, miss = scalar("c_0"), scalar("c_1")
_best = named(r"d^\ast", false_alarm / (false_alarm + miss))


def _cost(threshold: Term) -> Term:
    return named("C(#1)", if_else(chance >= threshold, false_alarm * (1 - chance), miss * chance), threshold)


@entries.theorem(
    "logistic.optimal_threshold",
    "The threshold of least expected cost",
    _cost(_best) <= _cost(d),
    assuming=[between(0, chance, 1), false_alarm > 0, miss > 0],
    remark="A case is of class 1 with probability $p$. A false positive costs $c_0$, and a false negative $c_1$. "
    "To minimise false positives alone is useless: never predicting 1 does that.",
)
def optimal_threshold(proof: Proof) -> None:
    proof.have(iff(chance >= _best, false_alarm * (1 - chance) <= miss * chance), "clearing the fraction")
    proof.have(_cost(_best) <= _cost(d), r"so $d^\ast$ always picks the cheaper prediction")


f, g = scalar("f", indices=1), scalar("g", indices=1)


def _all_agree(last: Term) -> Term:
    return eq(indicator(for_each(i, 1, last, eq(f[i], g[i]))), product(i, 1, last, indicator(eq(f[i], g[i]))))


@entries.theorem("algebra.joint_indicator", "The indicator that several equations hold", _all_agree(n))
def joint_indicator(proof: Proof) -> None:
    def upto(last: Operand) -> Term:
        return for_each(i, 1, last, eq(f[i], g[i]))

    newest = eq(f[k + 1], g[k + 1])
    with proof.quietly():
        proof.note(iff(upto(0), TRUE))
        proof.note(eq(indicator(upto(0)), indicator(TRUE)), by=by_arguments)
    with proof.induction(k, 0, _all_agree(k)):
        with proof.quietly():
            with proof.suppose(upto(k), newest), proof.suppose(between(1, j, k + 1), any=[j], show=eq(f[j], g[j])):
                with proof.suppose(eq(j, k + 1)):
                    proof.note(eq(f[j], g[j]))
                with proof.suppose(ne(j, k + 1)):
                    proof.apply(upto(k), j)
            with proof.suppose(upto(k + 1), show=upto(k) & newest):
                proof.apply(upto(k + 1), k + 1)
            proof.note(iff(upto(k + 1), upto(k) & newest))
            split = proof.note(eq(indicator(upto(k + 1)), indicator(upto(k) & newest)), by=by_arguments)
        proof.calc(
            indicator(upto(k + 1)),
            (indicator(upto(k)) * indicator(newest), "taking the last equation apart", split),
            (_all_agree(k + 1).args[1], "the induction hypothesis", kernel.assume(_all_agree(k))),
            by=substitution,
        )
    proof.apply(proof.last, n)


_termwise = for_each(i, 1, n, (f[i] > 0) & eq(log(f[i]), g[i]))


@entries.theorem(
    "algebra.log_product",
    "The logarithm of a product",
    eq(log(product(i, 1, n, f[i])), total(i, 1, n, g[i])),
    assuming=[_termwise],
)
def log_product(proof: Proof) -> None:
    proof.calc(
        log(product(i, 1, n, f[i])),
        (total(i, 1, n, log(f[i])), "factor by factor"),
        (total(i, 1, n, g[i]), "by assumption"),
    )


_mass_at = chance**v * (1 - chance) ** (1 - v)
Z = scalar("Z", random=True)


@entries.theorem(
    "logistic.bernoulli_mass",
    "One formula for both outcomes",
    eq(P(eq(Z, v)), _mass_at),
    _mass_at > 0,
    eq(log(_mass_at), v * log(chance) + (1 - v) * log(1 - chance)),
    assuming=[chance > 0, chance < 1, distributed(Z, bernoulli(chance)), eq(v, 0) | eq(v, 1)],
)
def bernoulli_mass(proof: Proof) -> None:
    facts = proof.claim.conclusion
    for outcome, mass in ((0, 1 - chance), (1, chance)):
        case = eq(v, outcome)
        with proof.suppose(case):
            proof.have(eq(_mass_at, mass), "one exponent is 0", kernel.assume(case), by=substitution)
            there = proof.note(substitute(facts, {v: outcome}))
            same = proof.note(iff(facts, there.conclusion), kernel.assume(case), by=substitution)
            proof.note(facts, there, same, by=propositionally)


Y, pi = scalar("Y", random=True, indices=1), vector(r"\pi", n)
binary = for_each(i, 1, n, eq(y[i], 0) | eq(y[i], 1))
_uncertain = for_each(i, 1, n, (pi[i] > 0) & (pi[i] < 1))
_mass = pi[i] ** y[i] * (1 - pi[i]) ** (1 - y[i])
L = named("L", product(i, 1, n, _mass))
_observed = for_each(i, 1, n, eq(Y[i], y[i]))
_independent = mutually_independent(i, 1, n, Y[i])
_laws = for_each(i, 1, n, distributed(Y[i], bernoulli(pi[i])))
_by_outcome = total(i, 1, n, y[i] * log(pi[i]) + (1 - y[i]) * log(1 - pi[i]))
_by_odds = total(i, 1, n, log(1 - pi[i])) + total(i, 1, n, y[i] * log(pi[i] / (1 - pi[i])))


@entries.theorem(
    "logistic.log_likelihood",
    "The likelihood of independent binary responses",
    eq(P(_observed), L),
    eq(log(L), _by_outcome),
    eq(log(L), _by_odds),
    assuming=[_uncertain, binary, _independent, _laws],
    remark=r"In logistic regression the last logarithm is $x_i^\top \beta$, where $x_i^\top$ is row $i$ of $X$.",
)
def log_likelihood(proof: Proof) -> None:
    hit, logarithm = indicator(eq(Y[i], y[i])), _by_outcome.args[3]
    odds = proof.note(eq(_by_outcome, _by_odds))
    with proof.suppose(between(1, i, n), any=[i], show=eq(E(hit), _mass) & (_mass > 0) & eq(log(_mass), logarithm)):
        for given in (_uncertain, binary, _laws):
            proof.apply(given, i)
        one = proof.cite(bernoulli_mass, {chance: pi[i]}, Z=Y[i], v=y[i])
        spelled = kernel.by_algebra(eq(E(hit), P(eq(Y[i], y[i]))))
        proof.use(kernel.chain(spelled, proof.have(eq(P(eq(Y[i], y[i])), _mass), "", one, by=propositionally)))
    termwise = proof.last
    proof.use(kernel.independent_part(_independent, ONE, n, Lambda((i, u), indicator(eq(u, y[i])))))
    each = proof.cite(joint_indicator, f=Lambda((i,), Y[i]), g=Lambda((i,), y[i]))
    proof.calc(
        P(_observed),
        (E(product(i, 1, n, hit)), "", each),
        (product(i, 1, n, E(hit)), "independence", proof.axiom("product_rule", 1, a=1, b=n, Z=Lambda((i,), hit))),
        (L, "as shown", termwise),
        by=substitution,
    )
    with proof.quietly(), proof.suppose(between(1, i, n), any=[i], show=(_mass > 0) & eq(log(_mass), logarithm)):
        proof.apply(termwise, i)
    logs = proof.cite(log_product, f=Lambda((i,), _mass), g=Lambda((i,), logarithm))
    proof.calc(log(L), (_by_outcome, "", logs), (_by_odds, "collecting the terms in $y_i$", odds), by=propositionally)


sample = named("x_{#1}", row(X, i).T, i)


def logit(at: Term) -> Term:
    return sample.T * at


def ell(at: Term) -> Term:
    return named(r"\ell(#1)", total(i, 1, n, y[i] * logit(at) - log(1 + exp(logit(at)))), at)


fitted = named(r"\pi_{#1}", sigmoid(logit(beta)), i)
probabilities = named(r"\pi", tabulate(i, n, sigmoid(logit(beta))))
weights = named("W", diag(tabulate(i, n, fitted * (1 - fitted))))
score = X.T * (y - probabilities)
_in_probabilities = total(i, 1, n, y[i] * log(fitted) + (1 - y[i]) * log(1 - fitted))


@entries.theorem(
    "logistic.likelihood_in_logits", "The log-likelihood in the coefficients", eq(_in_probabilities, ell(beta))
)
def likelihood_in_logits(proof: Proof) -> None:
    proof.calc(
        _in_probabilities,
        (total(i, 1, n, y[i] * log(fitted / (1 - fitted)) + log(1 - fitted)), "collecting the terms in $y_i$"),
        (ell(beta), r"the log-odds are $x_i^\top \beta$"),
    )


@entries.theorem("logistic.gradient", "The gradient of the log-likelihood", eq(gradient(ell(beta), beta), score))
def likelihood_gradient(proof: Proof) -> None:
    proof.have(eq(derivative(log(1 + exp(u)), u), sigmoid(u)), "differentiating")
    proof.calc(
        gradient(ell(beta), beta),
        (total(i, 1, n, (y[i] - fitted) * sample), "the chain rule"),
        (score, "in matrix form"),
    )


_hessian = jacobian(gradient(ell(beta), beta), beta)


@entries.theorem(
    "logistic.hessian",
    "The Hessian of the log-likelihood",
    eq(_hessian, -X.T * weights * X),
    semidefinite(X.T * weights * X),
    remark="It does not depend on $y$. A Newton step is thus a weighted least-squares fit.",
)
def hessian(proof: Proof) -> None:
    proof.have(eq(derivative(sigmoid(u), u), sigmoid(u) * (1 - sigmoid(u))), "differentiating")
    proof.calc(
        _hessian,
        (-total(i, 1, n, fitted * (1 - fitted) * sample * sample.T), "differentiating the gradient term by term"),
        (-X.T * weights * X, "in matrix form"),
    )
    with proof.suppose(any=[b]):
        proof.calc(
            b.T * X.T * weights * X * b,
            (total(i, 1, n, fitted * (1 - fitted) * logit(b) ** 2), "$W$ is diagonal"),
            (">=", 0, "no term is negative"),
        )


def softplus(value: Term) -> Term:
    return log(1 + exp(value))


@entries.theorem(
    "logistic.tangent",
    "The normalising term lies above its tangents",
    softplus(u) >= softplus(v) + sigmoid(v) * (u - v),
)
def tangent(proof: Proof) -> None:
    rise = named("r", softplus(u) - softplus(v))
    w = named("w", sigmoid(v))
    first = proof.have(exp(-rise) >= 1 - rise, "the exponential is convex", proof.axiom("exponential", u=-rise, v=0))
    second = proof.have(
        exp(u - v - rise) >= 1 + u - v - rise, "likewise", proof.axiom("exponential", u=u - v - rise, v=0)
    )
    mean = proof.have(eq((1 - w) * exp(-rise) + w * exp(u - v - rise), 1), "clearing the fractions")
    proof.have(
        rise >= w * (u - v),
        "weighting the two inequalities by $1 - w$ and $w$",
        first,
        second,
        mean,
        proof.note((w > 0) & (w < 1)),
        by=as_symbols(exp(-rise), exp(u - v - rise), rise, w, then=from_given),
    )


@entries.theorem(
    "logistic.mle",
    "A solution of the score equations maximises the likelihood",
    forall(b, ell(b) <= ell(beta)),
    assuming=[eq(score, zeros(p))],
    remark="The equations are not linear, and are solved by iteration.",
)
def mle(proof: Proof) -> None:
    with proof.suppose(any=[b]):
        gap = named("g_{#1}", softplus(logit(b)) - softplus(logit(beta)) - fitted * (logit(b) - logit(beta)), i)
        with proof.suppose(between(1, i, n), any=[i]):
            proof.have(gap >= 0, "", proof.cite(tangent, u=logit(b), v=logit(beta)))
        rest = proof.axiom("nonnegative_sum", a=1, b=n, f=Lambda((i,), gap))
        proof.calc(
            ell(b),
            (ell(beta) + (b - beta).T * score - total(i, 1, n, gap), "rearranging"),
            (ell(beta) - total(i, 1, n, gap), "the score is 0", kernel.assume(eq(score, zeros(p)))),
            by=substitution,
        )
        proof.have(ell(b) <= ell(beta), "no term is negative", proof.last, rest, by=from_given)


_separates = for_each(i, 1, n, (2 * y[i] - 1) * logit(b) > 0)


@entries.theorem(
    "logistic.separation",
    "Separated classes have no maximum-likelihood estimate",
    ell(beta + b) > ell(beta),
    assuming=[binary, _separates],
    remark=r"Here $x_i^\top b$ is positive for the ones and negative for the zeros. Every $\beta$ can be improved.",
)
def separation(proof: Proof) -> None:
    before, after = logit(beta), logit(beta + b)
    gain = named("g_{#1}", y[i] * logit(b) - softplus(after) + softplus(before), i)
    with proof.suppose(between(1, i, n), any=[i]):
        bound = proof.have(gain >= (y[i] - sigmoid(after)) * logit(b), "", proof.cite(tangent, u=before, v=after))
        proof.have(
            gain > 0,
            "those two factors have one sign",
            bound,
            proof.note((sigmoid(after) > 0) & (sigmoid(after) < 1)),
            proof.apply(binary, i),
            proof.apply(_separates, i),
            by=as_symbols(gain, sigmoid(after), logit(b), then=from_given),
        )
    first = proof.apply(proof.last, 1)
    at_least = proof.apply(conjuncts(proof.axiom("nonnegative_sum", a=1, b=n, f=Lambda((i,), gain)))[1], 1)
    proof.calc(
        ell(beta + b) - ell(beta),
        (total(i, 1, n, gain), "term by term"),
        (">", 0, "every term is positive", first, at_least),
    )
