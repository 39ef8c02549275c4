"""Bayes' rule, and the moments of five distributions."""

from fractions import Fraction

from derive import kernel
from derive.catalog.entry import Entries
from derive.evaluate import Outcomes
from derive.kernel import Theorem
from derive.proof import Proof
from derive.tactics.congruence import by_arguments
from derive.tactics.events import by_indicators
from derive.tactics.inequalities import by_real_arithmetic
from derive.tactics.inference import conjuncts, instance_of
from derive.terms import (
    INFINITY,
    ONE,
    E,
    Lambda,
    Op,
    Operand,
    P,
    Term,
    any_of,
    as_term,
    bernoulli,
    between,
    binomial,
    choose,
    conditional,
    distributed,
    eq,
    event,
    for_each,
    forall,
    geometric,
    iff,
    implies,
    indicator,
    integer,
    integral,
    largest,
    make,
    moments,
    mutually_independent,
    named,
    normal,
    normal_cdf,
    number,
    product,
    rounds_to,
    scalar,
    size,
    sqrt,
    substitute,
    total,
    uniform,
    var,
)

entries = Entries()

A, B = event("A"), event("B")
X = scalar("X", random=True)
p, w, u, mu, sigma, z = map(scalar, ("p", "w", "u", r"\mu", r"\sigma", "z"))
n = size("n")
i, j, k, m = map(integer, "ijkm")


def mean_under(proof: Proof, law: Term, body: Term) -> Theorem:
    """The expectation of `body`, with X for w, as the sum or the integral that the law gives."""
    told = conjuncts(proof.use(kernel.named_law(distributed(X, law), Lambda((w,), body))))
    return next(part for part in told if part.conclusion.op is Op.EQ)


@entries.theorem(
    "prob.bayes", "Bayes' rule", eq(conditional(A, B), conditional(B, A) * P(A) / P(B)), assuming=[P(A) > 0, P(B) > 0]
)
def bayes(proof: Proof) -> None:
    proof.calc(
        conditional(A, B),
        (P(A & B) / P(B), "by definition"),
        (conditional(B, A) * P(A) / P(B), "by the same definition, the other way round"),
    )


_faces = any_of(*(eq(X, face) for face in range(1, 7)))


@entries.theorem(
    "prob.die_mean",
    "A fair die",
    eq(E(X), number("3.5")),
    assuming=[_faces, for_each(k, 1, 6, eq(P(eq(X, k)), ONE / 6)), moments(X, 1)],
    instance={X: Outcomes(range(1, 7), [Fraction(1, 6)] * 6)},
)
def die_mean(proof: Proof) -> None:
    spread = total(k, 1, 6, k * indicator(eq(X, k)))
    proof.note(eq(X, spread), by=by_real_arithmetic)
    fair = [proof.apply(proof.claim.hypotheses[1], face) for face in range(1, 7)]
    counted = proof.calc(E(X), (E(spread), "it shows one of six faces"), by=by_arguments)
    proof.calc(
        E(spread),
        (total(k, 1, 6, k * P(eq(X, k))), "linearity"),
        (number(21) / 6, "each face is equally likely", *fair),
    )
    proof.note(proof.claim.conclusion, kernel.chain(counted, proof.last))


@entries.theorem(
    "prob.bernoulli_moments",
    "The Bernoulli distribution",
    eq(E(X), p),
    eq(var(X), p * (1 - p)),
    var(X) <= ONE / 4,
    iff(eq(var(X), ONE / 4), eq(p, ONE / 2)),
    assuming=[distributed(X, bernoulli(p))],
)
def bernoulli_moments(proof: Proof) -> None:
    proof.have(eq(E(X), p) & eq(E(X**2), p), "$X$ is 1 with probability $p$, and otherwise 0")
    proof.calc(
        var(X), (p * (1 - p), "subtracting the squared mean"), (ONE / 4 - (p - ONE / 2) ** 2, "completing the square")
    )


def mass(successes: Operand, trials: Operand) -> Term:
    return named(
        "b(#1; #2)",
        choose(trials, successes) * p**successes * (1 - p) ** (as_term(trials) - successes),
        successes,
        trials,
    )


g = scalar("g", indices=1)


@entries.theorem(
    "prob.binomial_step",
    "Taking a factor out of a binomial sum",
    eq(total(k, 0, m, k * g[k] * mass(k, m)), m * p * total(k, 0, m - 1, g[k + 1] * mass(k, m - 1))),
    assuming=[m >= 0],
)
def binomial_step(proof: Proof) -> None:
    f, c = scalar("f", indices=1), scalar("c")
    without_first = instance_of(
        proof.note(eq(total(k, 0, m, k * f[k]), total(k, 0, m - 1, (k + 1) * f[k + 1]))),
        f=Lambda((k,), g[k] * mass(k, m)),
    )
    taken_out = instance_of(
        proof.note(eq(total(k, 0, m - 1, c * f[k]), c * total(k, 0, m - 1, f[k]))),
        c=m * p,
        f=Lambda((k,), g[k + 1] * mass(k, m - 1)),
    )
    with proof.suppose(between(0, k, m - 1), any=[k]):
        absorbed = proof.axiom("binomial_theorem", 1, a=m, b=k + 1)
        proof.have(
            eq((k + 1) * mass(k + 1, m), m * p * mass(k, m - 1)), "the factor goes into the coefficient", absorbed
        )
        proof.note(eq((k + 1) * (g[k + 1] * mass(k + 1, m)), m * p * (g[k + 1] * mass(k, m - 1))), proof.last)
    termwise = proof.note(eq(without_first.conclusion.args[1], taken_out.conclusion.args[0]), by=by_arguments)
    start = proof.note(eq(total(k, 0, m, k * g[k] * mass(k, m)), without_first.conclusion.args[0]), by=by_arguments)
    proof.have(
        proof.claim.conclusion,
        "the term with $k = 0$ is 0; shifting the index",
        proof.use(kernel.chain(start, without_first, termwise, taken_out)),
    )


def _weighted(weight: Operand, trials: Term) -> Term:
    return total(k, 0, trials, weight * mass(k, trials))


@entries.theorem(
    "prob.binomial_sums", "Two binomial sums", eq(_weighted(ONE, m), 1), eq(_weighted(k, m), m * p), assuming=[m >= 0]
)
def binomial_sums(proof: Proof) -> None:
    proof.have(eq(_weighted(ONE, m), 1), "the binomial theorem", proof.axiom("binomial_theorem", 0, a=m, u=p, v=1 - p))
    goal = eq(_weighted(k, m), m * p)
    with proof.quietly(), proof.suppose(eq(m, 0)):
        proof.note(goal)
    with proof.suppose(m >= 1):
        step = proof.cite(binomial_step, g=Lambda((k,), ONE))
        whole = proof.axiom("binomial_theorem", 0, a=m - 1, u=p, v=1 - p)
        proof.calc(_weighted(k, m), (m * p * _weighted(ONE, m - 1), "", step), (m * p, "likewise", whole))
    proof.have(goal, "for $m = 0$ both sides are 0")


trial = scalar("X", random=True, indices=1)
_successes = total(i, 1, n, trial[i])


@entries.theorem(
    "prob.binomial_moments",
    "The binomial distribution",
    eq(E(X), n * p),
    eq(var(X), n * p * (1 - p)),
    assuming=[distributed(X, binomial(n, p))],
)
def binomial_moments(proof: Proof) -> None:
    law = binomial(n, p)
    first = proof.calc(
        E(X), (_weighted(k, n), "by definition", mean_under(proof, law, w)), (n * p, "", proof.cite(binomial_sums, m=n))
    )
    second = proof.calc(
        E(X**2),
        (_weighted(k**2, n), "by definition", mean_under(proof, law, w**2)),
        (n * p * _weighted(k + 1, n - 1), "", proof.cite(binomial_step, m=n, g=Lambda((k,), k))),
        (n * p * ((n - 1) * p + 1), "", proof.cite(binomial_sums, m=n - 1)),
    )
    proof.have(eq(var(X), n * p * (1 - p)), "subtracting the squared mean", first, second)


@entries.theorem(
    "prob.bernoulli_trials",
    "The number of successes in independent trials",
    eq(E(_successes), n * p),
    eq(var(_successes), n * p * (1 - p)),
    assuming=[mutually_independent(i, 1, n, trial[i]), forall(i, distributed(trial[i], bernoulli(p)))],
    remark="These are the moments of the binomial distribution, which is the law of this sum.",
)
def bernoulli_trials(proof: Proof) -> None:
    with proof.suppose(any=[i]):
        proof.have(eq(E(trial[i]), p) & eq(var(trial[i]), p * (1 - p)), "", proof.cite(bernoulli_moments, X=trial[i]))
    proof.have(eq(E(_successes), n * p), "linearity")
    proof.calc(var(_successes), (total(i, 1, n, var(trial[i])), "independence"), (n * p * (1 - p), "each is the same"))


@entries.theorem(
    "prob.geometric_moments",
    "The geometric distribution",
    eq(E(X), 1 / p),
    eq(var(X), (1 - p) / p**2),
    assuming=[distributed(X, geometric(p))],
    remark="$X$ counts the trials up to and including the first success. Some software counts only the failures.",
)
def geometric_moments(proof: Proof) -> None:
    series = conjuncts(proof.axiom("geometric_series", r=1 - p))
    means = [
        proof.calc(
            E(substitute(body, {w: X})),
            (p * total(k, 0, INFINITY, weight * (1 - p) ** k), "by definition", mean_under(proof, geometric(p), body)),
            (value, reason, known),
        )
        for body, weight, value, reason, known in (
            (w, k + 1, 1 / p, "differentiating the geometric series", series[3]),
            (w * (w + 1), (k + 1) * (k + 2), 2 / p**2, "differentiating it twice", series[5]),
        )
    ]
    proof.calc(
        var(X),
        (2 / p**2 - 1 / p - 1 / p**2, "subtracting the mean and its square", *means),
        ((1 - p) / p**2, "collecting terms"),
    )


@entries.theorem(
    "prob.uniform_moments",
    "The uniform distribution",
    eq(E(X), ONE / 2),
    eq(var(X), ONE / 12),
    rounds_to(var(X), "0.083"),
    rounds_to(sqrt(var(X)), "0.289"),
    assuming=[distributed(X, uniform(0, 1))],
)
def uniform_moments(proof: Proof) -> None:
    proof.calc(E(X), (integral(u, 0, 1, u), "the density is 1"), (ONE / 2, "integrating"))
    proof.calc(var(X), (integral(u, 0, 1, (u - ONE / 2) ** 2), "likewise"), (ONE / 12, "integrating"))


f = scalar("f", indices=1)
_all_below = eq(indicator(largest(i, 1, n, f[i]) <= u), product(i, 1, n, indicator(f[i] <= u)))


@entries.theorem("algebra.largest_below", "When a maximum is below a bound", _all_below)
def largest_below(proof: Proof) -> None:
    top, each = largest(i, 1, n, f[i]), _all_below.args[1]
    bound, attained = conjuncts(proof.unfold(top))
    with proof.suppose(top <= u, show=_all_below):
        with proof.quietly(), proof.suppose(between(1, k, n), any=[k]):
            proof.note(eq(indicator(f[k] <= u), 1), proof.apply(bound, k))
        proof.calc(each, (product(i, 1, n, 1), "every term is below the bound"), by=by_arguments)
    with proof.suppose(~(top <= u), show=_all_below):
        proof.obtain(j, between(1, j, n) & eq(top, f[j]), "the maximum is attained", proof.apply(attained))
        proof.note(eq(indicator(f[j] <= u), 0))

        def vanishes(last: Term) -> Term:
            return eq(product(i, 1, last, indicator(f[i] <= u)), 0)

        with proof.quietly(), proof.induction(m, 0, implies(j <= m, vanishes(m))):
            for case in (j <= m, eq(j, m + 1)):
                with proof.suppose(case):
                    proof.note(vanishes(m + 1))
        proof.have(eq(each, 0), "one factor is 0", proof.apply(proof.last, n))


U = scalar("U", random=True, indices=1)


def uniform_sample(count: Operand) -> list[Term]:
    return [mutually_independent(i, 1, count, U[i]), forall(i, distributed(U[i], uniform(0, 1)))]


M = named("M", largest(i, 1, n, U[i]))


@entries.theorem(
    "prob.uniform_max", "The largest of $n$ uniform draws", eq(E(M), n / (n + 1)), assuming=uniform_sample(n)
)
def uniform_max(proof: Proof) -> None:
    with proof.quietly(), proof.suppose(any=[], show=between(0, M, 1)):
        proof.obtain(j, between(1, j, n) & eq(M, U[j]), "", proof.apply(conjuncts(proof.unfold(M.args[0]))[1]))
        proof.note(between(0, U[j], 1))
    with proof.suppose(between(0, u, 1), any=[u]):
        below = indicator(U[i] <= u)
        proof.use(kernel.independent_part(uniform_sample(n)[0], ONE, n, Lambda((i, w), indicator(w <= u))))
        factorised = proof.axiom("product_rule", 1, a=1, b=n, Z=Lambda((i,), below))
        proof.cite(largest_below, f=Lambda((i,), U[i]))
        together = proof.note(eq(E(indicator(M <= u)), E(product(i, 1, n, below))), by=by_arguments)
        proof.calc(
            P(M <= u),
            (E(product(i, 1, n, below)), "every draw must be below $u$", together),
            (product(i, 1, n, P(U[i] <= u)), "independence", factorised),
            (u**n, "each is uniform"),
        )
        proof.note(eq(P(M > u), 1 - u**n), proof.last)
    area = integral(u, 0, 1, 1 - u**n)
    tail = proof.have(eq(E(M), integral(u, 0, 1, P(M > u))), "the tail formula", proof.axiom("tail_formula", X=M, c=1))
    proof.calc(tail.conclusion.args[1], (area, "as shown"), by=by_arguments)
    proof.have(
        eq(area, n / (n + 1)), "integrating", proof.use(kernel.fundamental_theorem(area, u - u ** (n + 1) / (n + 1)))
    )


is_normal = [distributed(X, normal(mu, sigma**2)), sigma > 0]
Z = named("Z", (X - mu) / sigma)


@entries.theorem(
    "prob.normal_moments",
    "The normal distribution",
    eq(E(X), mu),
    eq(var(X), sigma**2),
    distributed(Z, normal(0, 1)),
    assuming=is_normal,
    remark="The first two parts restate an axiom. The second parameter is the variance; most software takes $\\sigma$.",
)
def normal_moments(proof: Proof) -> None:
    proof.have(eq(E(X), mu) & eq(var(X), sigma**2), "the axiom on normal moments")
    proof.have(distributed(Z, normal(0, 1)), "it is an affine image of $X$")


c = scalar("c")


@entries.theorem(
    "prob.normal_probabilities",
    "Normal probabilities",
    eq(P(X <= c), normal_cdf((c - mu) / sigma)),
    eq(P(X < c), normal_cdf((c - mu) / sigma)),
    assuming=is_normal,
)
def normal_probabilities(proof: Proof) -> None:
    proof.cite(normal_moments)
    score = (c - mu) / sigma
    standard = proof.axiom("normal_cdf", X=Z, c=score)
    for op in (Op.LE, Op.LT):
        same = proof.note(eq(P(make(op, X, c)), P(make(op, Z, score))), by=by_arguments)
        proof.calc(
            P(make(op, X, c)),
            (P(make(op, Z, score)), "standardising", same),
            (normal_cdf(score), "by definition", standard),
        )


low, high = scalar("a"), scalar("b")


@entries.theorem(
    "prob.normal_interval",
    "The probability of an interval",
    eq(P(between(low, X, high)), normal_cdf((high - mu) / sigma) - normal_cdf((low - mu) / sigma)),
    assuming=[*is_normal, low <= high],
)
def normal_interval(proof: Proof) -> None:
    split = proof.have(
        eq(P(between(low, X, high)), P(X <= high) - P(X < low)), "taking away the lower tail", by=by_indicators
    )
    proof.have(
        proof.claim.conclusion,
        "",
        split,
        proof.cite(normal_probabilities, c=high),
        proof.cite(normal_probabilities, c=low),
    )
