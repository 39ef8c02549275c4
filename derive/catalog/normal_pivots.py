"""From normal errors to chi-square, t and F statistics, and from those to intervals.

Each fact is proved once, for bare symbols. A regression supplies the projection $M$ that gives its residuals.
"""

from fractions import Fraction

from derive.catalog.entry import Entries
from derive.kernel import Theorem
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols, from_given
from derive.tactics.events import by_indicators
from derive.tactics.inference import conjuncts
from derive.terms import (
    ZERO,
    Lambda,
    P,
    Term,
    all_of,
    as_term,
    block,
    chi_square,
    distributed,
    eq,
    fisher,
    for_each,
    identity,
    independent,
    integer,
    matrix,
    mutually_independent,
    named,
    norm,
    normal,
    quantile,
    scalar,
    size,
    sqrt,
    student,
    symmetric,
    tabulate,
    tr,
    vector,
    zeros,
)

entries = Entries()

n, i = size("n"), integer("i")
sigma, alpha, c, d = scalar(r"\sigma"), scalar(r"\alpha"), scalar("c"), scalar("d")
errors, new_error = vector(r"\varepsilon", n, random=True), scalar(r"\varepsilon_0", random=True)
M, K, a = matrix("M", n, n), matrix("K", n, n), vector("a", n)
pivot, U, V, W, Y = (scalar(name, random=True) for name in "TUVWY")
I = identity(n)
HALF = Fraction(1, 2)

normal_errors = distributed(errors, normal(zeros(n), sigma**2 * I))
new_draw = (distributed(new_error, normal(0, sigma**2)), independent(errors, new_error))
level = (alpha > 0, alpha < 1)


def is_projection(matrix: Term) -> tuple[Term, ...]:
    return symmetric(matrix), eq(matrix * matrix, matrix)


def t_cutoff(freedom: Term) -> Term:
    return quantile(student(freedom), alpha / 2)


def covers(centre: Term, target: Term, variance: Term, freedom: Term) -> Term:
    """The t interval about `centre`, with this estimated variance, holds the target with probability 1 - alpha."""
    return eq(P(abs(centre - target) <= t_cutoff(freedom) * sqrt(variance)), 1 - alpha)


def variance_covered(estimate: Term, freedom: Term) -> Term:
    low, high = (freedom * estimate / quantile(chi_square(freedom), tail) for tail in (alpha / 2, 1 - alpha / 2))
    return eq(P((low < sigma**2) & (sigma**2 < high)), 1 - alpha)


_draws = scalar("Z", random=True, indices=1)
_sample = tabulate(i, n, _draws[i])


@entries.theorem(
    "prob.normal_sample",
    "Independent normal errors, as a vector",
    distributed(_sample, normal(zeros(n), sigma**2 * I)),
    assuming=[mutually_independent(i, 1, n, _draws[i]), for_each(i, 1, n, distributed(_draws[i], normal(0, sigma**2)))],
)
def normal_sample(proof: Proof) -> None:
    joint = proof.axiom("gaussian_independence", 2, f=Lambda((i,), ZERO), g=Lambda((i,), sigma**2))
    proof.have(proof.claim.conclusion, "independent normal quantities are jointly normal", joint)


@entries.theorem(
    "prob.projection_chi_square",
    "The length of a projection of normal errors",
    distributed(norm(M * errors) ** 2 / sigma**2, chi_square(d)),
    assuming=[normal_errors, sigma > 0, *is_projection(M), eq(tr(M), d), d > 0],
)
def projection_chi_square(proof: Proof) -> None:
    z = named("z", errors / sigma)
    proof.have(distributed(z, normal(zeros(n), I)), "dividing the errors by their standard deviation")
    proof.calc(norm(M * errors) ** 2 / sigma**2, (z.T * M.T * M * z, "expanding"), (z.T * M * z, "$M$ is a projection"))
    proof.have(distributed(z.T * M * z, chi_square(d)), "Cochran's theorem", proof.axiom("cochran", x=z, A=M))


_ratio = (norm(K * errors) ** 2 / tr(K)) / (norm(M * errors) ** 2 / tr(M))


@entries.theorem(
    "prob.projection_ratio",
    "Two orthogonal projections of normal errors",
    distributed(_ratio, fisher(tr(K), tr(M))),
    assuming=[
        normal_errors,
        sigma > 0,
        *is_projection(K),
        *is_projection(M),
        eq(K * M, zeros(n, n)),
        tr(K) > 0,
        tr(M) > 0,
    ],
    instance={K: [[HALF, HALF, 0], [HALF, HALF, 0], [0, 0, 0]], M: [[HALF, -HALF, 0], [-HALF, HALF, 0], [0, 0, 1]]},
)
def projection_ratio(proof: Proof) -> None:
    c, d = tr(K), tr(M)
    above, below = named("U", norm(K * errors) ** 2 / sigma**2), named("V", norm(M * errors) ** 2 / sigma**2)
    laws = proof.cite(projection_chi_square, M=K, d=c), proof.cite(projection_chi_square, d=d)
    proof.have(distributed(above, chi_square(c)) & distributed(below, chi_square(d)), "", *laws)
    apart = proof.have(independent(K * errors, M * errors), r"their covariance is $\sigma^2 KM = 0$")
    proof.have(independent(above, below), "they are functions of those", apart, by=as_symbols(K * errors, M * errors))
    law = proof.axiom("fisher", X=above, Y=below, c=c, d=d)
    proof.have(
        proof.claim.conclusion,
        r"by the definition of $F$, in which $\sigma^2$ cancels",
        law,
        by=as_symbols(K * errors, M * errors),
    )


m = size("m")
later, b = vector(r"\eta", m, random=True), vector("b", m)
_miss = a.T * errors - b.T * later


@entries.theorem(
    "prob.new_errors",
    "A combination of old and new errors",
    distributed(_miss, normal(0, (a.T * a + b.T * b) * sigma**2)),
    independent(_miss, M * errors),
    assuming=[
        normal_errors,
        distributed(later, normal(zeros(m), sigma**2 * identity(m))),
        independent(errors, later),
        eq(M * a, zeros(n)),
    ],
    remark=r"The error of a prediction has this form, where $\eta$ holds the errors of the new observations.",
)
def new_errors(proof: Proof) -> None:
    law, apart = proof.claim.conclusion.args
    z, centre = named("z", block([[errors], [later]])), block([[zeros(n)], [zeros(m)]])
    old, new = sigma**2 * I, sigma**2 * identity(m)
    spread = named(r"\Sigma", block([[old, zeros(n, m)], [zeros(m, n), new]]))
    B, C = named("B", block([[a.T, -b.T]])), named("C", block([[M, zeros(n, m)]]))
    axiom = proof.axiom("gaussian_independence", 1, x=errors, y=later, mu=zeros(n), nu=zeros(m), Sigma=old, Omega=new)
    joint = proof.have(distributed(z, normal(centre, spread)), "independent normal vectors are jointly normal", axiom)
    images = proof.have(eq(_miss, B * z) & eq(M * errors, C * z), "multiplying the blocks")
    variance = proof.have(eq(B * spread * B.T, (a.T * a + b.T * b) * sigma**2), "likewise")
    zero = proof.note(eq(sigma**2 * (M * a).T, zeros(1, n)), proof.note(eq(M * a, zeros(n))), by=as_symbols(M * a))
    uncorrelated = proof.calc(
        B * spread * C.T, (sigma**2 * (M * a).T, "likewise"), (zeros(1, n), "since $Ma = 0$", zero)
    )
    mean = proof.note(eq(B * centre, 0))
    plainly = as_symbols(z, centre, spread, B, C, _miss, M * errors)
    proof.have(law, "it is a linear image of $z$", joint, images, mean, variance, by=plainly)
    proof.have(apart, "they are uncorrelated linear images of $z$", joint, images, uncorrelated, by=plainly)


def _tails(proof: Proof, chance: Term) -> list[Theorem]:
    """The probabilities that T and -T pass this quantile."""
    proof.have(distributed(-pivot, student(d)), "the law is symmetric", proof.axiom("student", 1, X=pivot))
    return [proof.axiom("quantiles", 1, X=side, alpha=chance) for side in (pivot, -pivot)]


@entries.theorem(
    "prob.t_two_sided",
    "The two tails of the $t$ distribution",
    t_cutoff(d) >= 0,
    eq(P(abs(pivot) > t_cutoff(d)), alpha),
    assuming=[distributed(pivot, student(d)), *level],
    remark=r"Quantiles are those of the upper tail: $t_\alpha(d)$ is exceeded with probability $\alpha$.",
)
def t_two_sided(proof: Proof) -> None:
    q = t_cutoff(d)
    each = eq(P(pivot > q), alpha / 2) & eq(P(-pivot > q), alpha / 2)
    tails = proof.have(each, "the definition of the quantile", *_tails(proof, alpha / 2))
    with proof.quietly(), proof.suppose(q < 0):
        proof.note(P(pivot > q) + P(-pivot > q) >= 1, by=by_indicators)
    sign = proof.have(
        q >= 0, r"otherwise the two tails cover the line, and $\alpha \ge 1$", proof.last, tails, by=from_given
    )
    split = proof.note(eq(P(abs(pivot) > q), P(pivot > q) + P(-pivot > q)), sign, by=by_indicators)
    added = proof.note(eq(P(pivot > q) + P(-pivot > q), alpha), tails, by=from_given)
    proof.calc(
        P(abs(pivot) > q), (P(pivot > q) + P(-pivot > q), "the tails are disjoint", split), (alpha, "adding", added)
    )


@entries.theorem(
    "prob.t_sign",
    "The sign of a $t$ statistic",
    eq(P(pivot < 0), HALF),
    eq(P(pivot > 0), HALF),
    assuming=[distributed(pivot, student(d))],
)
def t_sign(proof: Proof) -> None:
    q = named("q", quantile(student(d), HALF))
    each = eq(P(pivot > q), HALF) & eq(P(-pivot > q), HALF)
    tails = proof.have(each, "$q$ is the median", *_tails(proof, as_term(HALF)))
    cases = []
    for case, below, above in ((q >= 0, P(-pivot > q), P(pivot > q)), (q < 0, 1 - P(pivot > q), 1 - P(-pivot > q))):
        bounds = P(pivot < 0) >= below, P(pivot > 0) >= above
        with proof.quietly(), proof.suppose(case):
            proof.note(all_of(*bounds), *[proof.note(bound, by=by_indicators) for bound in bounds])
        cases.append(proof.last)
    both = (P(pivot < 0) >= HALF) & (P(pivot > 0) >= HALF)
    halves = proof.have(
        both, "each side of 0 holds one of these events, or its complement", tails, *cases, by=from_given
    )
    whole = proof.have(P(pivot < 0) + P(pivot > 0) <= 1, "the two sides are disjoint", by=by_indicators)
    proof.note(proof.claim.conclusion, halves, whole, by=from_given)


_estimates_variance = distributed(d * V / sigma**2, chi_square(d))
_studentised = (distributed(U, normal(0, c * sigma**2)), _estimates_variance, independent(U, V), c > 0, sigma > 0)


@entries.theorem(
    "prob.studentised",
    "An error over its estimated standard deviation",
    distributed(U / sqrt(c * V), student(d)),
    assuming=_studentised,
    remark=r"$V$ estimates $\sigma^2$, so $cV$ estimates the variance of $U$.",
)
def studentised(proof: Proof) -> None:
    z, w = named("Z", U / (sigma * sqrt(c))), named("W", d * V / sigma**2)
    proof.note(d > 0)
    proof.have(distributed(z, normal(0, 1)), "standardising")
    proof.have(independent(z, w), "they are functions of $U$ and of $V$")
    proof.have(distributed(z / sqrt(w / d), student(d)), "the definition of $t$", proof.axiom("student", 0, X=z, Y=w))
    proof.have(eq(z / sqrt(w / d), U / sqrt(c * V)), r"$\sigma$ cancels")


@entries.theorem(
    "prob.t_interval",
    "The $t$ interval",
    covers(U, Y, c * V, d),
    assuming=[
        distributed(U - Y, normal(0, c * sigma**2)),
        _estimates_variance,
        independent(U - Y, V),
        c > 0,
        sigma > 0,
        *level,
    ],
    remark=r"So $U \pm t_{\alpha/2}(d) \sqrt{cV}$ covers $Y$ with probability $1 - \alpha$. "
    "$Y$ is a constant in a confidence interval, and random in a prediction interval.",
)
def t_interval(proof: Proof) -> None:
    q, t = t_cutoff(d), named("T", (U - Y) / sqrt(c * V))
    proof.have(distributed(t, student(d)), "", proof.cite(studentised, U=U - Y))
    tails = proof.cite(t_two_sided, T=t)
    support = proof.note((d * V / sigma**2 > 0) & (d > 0))
    positive = proof.have(c * V > 0, "a chi-square quantity is positive", support, by=from_given)
    covered = P(abs(U - Y) <= q * sqrt(c * V))
    divided = proof.note(eq(covered, 1 - P(abs(t) > q)), positive, by=as_symbols(U - Y, c * V, q, then=by_indicators))
    rest = proof.note(eq(1 - P(abs(t) > q), 1 - alpha), conjuncts(tails)[1], by=as_symbols(t, then=from_given))
    proof.calc(
        covered, (1 - P(abs(t) > q), "dividing, and taking the complement", divided), (1 - alpha, "", tails, rest)
    )


@entries.theorem(
    "prob.variance_interval",
    "The chi-square interval for a variance",
    variance_covered(V, d),
    assuming=[_estimates_variance, sigma > 0, *level],
    remark="The quantiles are those of the upper tail. With lower ones, the two ends change places.",
)
def variance_interval(proof: Proof) -> None:
    w = named("W", d * V / sigma**2)
    high, low = (quantile(chi_square(d), tail) for tail in (alpha / 2, 1 - alpha / 2))
    beyond = [proof.axiom("quantiles", 2, X=w, alpha=tail) for tail in (alpha / 2, 1 - alpha / 2)]
    each = eq(P(w > low), 1 - alpha / 2) & eq(P(w >= high), alpha / 2)
    tails = proof.have(each, "the definition of the quantiles", *beyond)
    positive = proof.note((w > 0) & (d > 0))
    cases = []
    for case, absurd in ((low <= 0, P(w > low) >= 1), (high <= low, P(w >= high) >= P(w > low))):
        with proof.quietly(), proof.suppose(case):
            proof.note(absurd, positive, by=as_symbols(w, then=by_indicators))
        cases.append(proof.last)
    why = r"$W$ is positive, and $\alpha/2 < 1 - \alpha/2 < 1$"
    ordered = proof.have((low > 0) & (low < high), why, tails, *cases, by=from_given)
    covered, difference = proof.claim.conclusion.args[0], P(w > low) - P(w >= high)
    solved = proof.note(eq(covered, difference), ordered, by=by_indicators)
    rest = proof.note(eq(difference, 1 - alpha), tails, by=from_given)
    proof.calc(covered, (difference, "solving each inequality for $W$", solved), (1 - alpha, "subtracting", rest))
