"""The t, F and correlation tests of a slope, which are one test in three forms."""

from derive.catalog import normal_pivots
from derive.catalog.entry import Entries
from derive.catalog.normal_pivots import HALF, alpha, level, n, t_cutoff
from derive.catalog.simple_intervals import prove_pivot
from derive.catalog.simple_regression import (
    FittedLine,
    beta1,
    data,
    drawn,
    model,
    one,
    residuals,
    s2,
    s2_distribution,
    slope,
    slope_distribution,
    x,
    x_variance,
    x_varies,
    y,
)
from derive.kernel import Theorem, almost_surely, chain
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols, from_given
from derive.tactics.events import by_indicators
from derive.terms import FALSE, P, Term, distributed, eq, iff, named, norm, scalar, sqrt, student, surely

entries = Entries()


class Statistics:
    """The three test statistics of a line, and the sums of squares that they are made of."""

    def __init__(self, line: FittedLine) -> None:
        self.SSR = named(r"\mathrm{SSR}", norm(line.fitted - line.y_bar * one) ** 2)
        self.SSE = named(r"\mathrm{SSE}", norm(line.residuals) ** 2)
        self.t = named("t", line.slope * sqrt(n * x_variance) / sqrt(named("s^2", self.SSE / (n - 2))))
        self.F = named("F", self.SSR / (self.SSE / (n - 2)))
        self.r = named("r", line.covariance / sqrt(x_variance * line.y_variance))
        self.t_from_r = self.r * sqrt((n - 2) / (1 - self.r**2))
        self.r_from_F = sqrt(self.F / (self.F + n - 2))


seen, tested = Statistics(data), Statistics(drawn)
q = scalar("q")


def r_cutoff(of_t: Term) -> Term:
    return of_t / sqrt(of_t**2 + n - 2)


@entries.theorem(
    "simple.statistics_agree",
    "Three forms of one statistic",
    eq(seen.F, seen.t**2),
    eq(seen.t_from_r, seen.t),
    eq(abs(seen.r), seen.r_from_F),
    assuming=[x_varies, n > 2, seen.SSE > 0],
    remark="This is algebra, and holds for any data that are not on a line.",
)
def statistics_agree(proof: Proof) -> None:
    regression = proof.have(
        eq(seen.SSR, n * data.covariance**2 / x_variance), r"$\hat{y} - \bar{y} \mathbf{1} = \hat{\beta}_1 \tilde{x}$"
    )
    split = proof.have(eq(data.y_variance, (seen.SSR + seen.SSE) / n), r"the residuals are orthogonal to $\tilde{x}$")
    plainly = as_symbols(data.covariance, x_variance, data.y_variance, seen.SSR, seen.SSE)
    proof.have(eq(seen.F, seen.t**2), "squaring", regression, by=plainly)
    proof.have(eq(1 - seen.r**2, seen.SSE / (seen.SSR + seen.SSE)), "substituting", regression, split, by=plainly)
    proof.have(eq(seen.t_from_r, seen.t), "likewise", regression, split, by=plainly)
    proof.have(eq(abs(seen.r), seen.r_from_F), "likewise", regression, split, by=plainly)


no_slope = (*model, eq(beta1, 0))
_t_law, _t_size = residuals.t_test(tested.t)


@entries.theorem(
    "simple.t_test",
    "The $t$ test of the slope",
    _t_law,
    _t_size,
    assuming=[*no_slope, *level],
    remark=r"The test is two-sided: it rejects $\beta_1 = 0$ when $|t|$ is large.",
)
def t_test(proof: Proof) -> None:
    prove_pivot(proof, slope, slope_distribution)
    law = proof.cite(normal_pivots.studentised, U=slope.error, V=s2, c=slope.factor, d=n - 2)
    null = proof.note(eq(beta1, 0))
    proof.have(_t_law, r"since $\beta_1 = 0$", law, null, by=as_symbols(drawn.slope, s2, x_variance))
    residuals.prove_t_size(proof, tested.t)


def _prove_imperfect_fit(proof: Proof) -> None:
    law = proof.note(residuals.variance_law, s2_distribution)
    positive = proof.note(law.conclusion.args[0] > 0, law, by=as_symbols(s2))
    proof.have(tested.SSE > 0, "", positive, by=as_symbols(tested.SSE, then=from_given))


def _agreement(proof: Proof, form: Term) -> Theorem:
    """One of the identities between the statistics, for a response that is drawn from the model."""
    _prove_imperfect_fit(proof)
    return proof.have(form, "", proof.cite(statistics_agree, y=drawn.y))


def _prove_t_law(proof: Proof) -> Theorem:
    return proof.have(_t_law, "", proof.cite(t_test, alpha=HALF))


_f_law, _f_size = residuals.f_test(tested.F, 1)


@entries.theorem(
    "simple.f_test",
    "The $F$ test of the slope",
    _f_law,
    _f_size,
    assuming=[*no_slope, *level],
    remark=r"The test is one-sided: it rejects $\beta_1 = 0$ when $F$ is large.",
)
def f_test(proof: Proof) -> None:
    squared = _agreement(proof, eq(tested.F, tested.t**2))
    _prove_t_law(proof)
    law = proof.axiom("student", 1, X=tested.t, d=n - 2)
    proof.have(_f_law, "the square of $t$ is $F$", law, squared, by=as_symbols(tested.F, tested.t))
    residuals.prove_f_size(proof, tested.F, 1)


@entries.theorem(
    "simple.r_distribution",
    "The distribution of the correlation",
    surely(eq(abs(tested.r), tested.r_from_F)),
    _f_law,
    assuming=no_slope,
    remark=r"The two $F$ are the same quantity. With $x$ fixed, no correlation in the population means $\beta_1 = 0$.",
)
def r_distribution(proof: Proof) -> None:
    proof.use(almost_surely(_agreement(proof, eq(abs(tested.r), tested.r_from_F))))
    proof.have(_f_law, "", proof.cite(f_test, alpha=HALF))


_r_law = distributed(tested.t_from_r, student(n - 2))


@entries.theorem(
    "simple.r_t_statistic",
    "The $t$ statistic of a correlation",
    _r_law,
    assuming=no_slope,
    remark="$r$ keeps its sign. The test is two-sided, and is the $t$ test of the slope.",
)
def r_t_statistic(proof: Proof) -> None:
    same = _agreement(proof, eq(tested.t_from_r, tested.t))
    proof.have(_r_law, "substituting", _prove_t_law(proof), same, by=as_symbols(tested.t, tested.t_from_r))


_unsigned = abs(tested.r) * sqrt((n - 2) / (1 - tested.r**2))


def _unsigned_is_not_t(proof: Proof) -> None:
    plainly = as_symbols(tested.r, _unsigned.args[1].args[0], then=by_indicators)
    never = proof.have(eq(P(_unsigned < 0), 0), "neither factor is negative", by=plainly)
    with proof.suppose(distributed(_unsigned, student(n - 2))):
        half = proof.have(eq(P(_unsigned < 0), HALF), "", proof.cite(normal_pivots.t_sign, T=_unsigned, d=n - 2))
        absurd = proof.have(eq(0, HALF), "a contradiction", never, half, by=as_symbols(_unsigned, then=from_given))
        proof.note(FALSE, absurd, by=from_given)


entries.mistake(
    "simple.r_t_statistic",
    "A $t$ statistic from the absolute correlation",
    distributed(_unsigned, student(n - 2)),
    assuming=no_slope,
    negation=_unsigned_is_not_t,
    see=r_t_statistic,
    remark="This is $|t|$, which is never negative. A two-sided test comes out the same, but a one-sided one does not.",
)


@entries.theorem(
    "simple.r_test_direction",
    "The test of a correlation rejects when it is large",
    iff(abs(seen.t) > q, abs(seen.r) > r_cutoff(q)),
    assuming=[x_varies, n > 2, seen.SSE > 0, q >= 0],
)
def r_test_direction(proof: Proof) -> None:
    forms = proof.have(eq(seen.F, seen.t**2) & eq(abs(seen.r), seen.r_from_F), "", statistics_agree)
    plainly = as_symbols(seen.F, seen.t, abs(seen.r))
    size = proof.have(eq(abs(seen.r), r_cutoff(abs(seen.t))), "substituting", forms, by=plainly)
    why = r"$u / \sqrt{u^2 + n - 2}$ increases with $u$"
    proof.have(proof.claim.conclusion, why, size, by=as_symbols(seen.t, seen.r, then=from_given))


entries.mistake(
    "simple.r_test_direction",
    "Rejecting when the correlation is small",
    iff(abs(seen.t) > q, abs(seen.r) < r_cutoff(q)),
    assuming=[x_varies, n > 2, seen.SSE > 0, q >= 0],
    instance={x: [1, 2, 3, 4, 5], y: [2, 1, 0, 1, 2], q: 3},
    see=r_test_direction,
    remark="It is the $p$-value that is small. A correlation of 0 is the least evidence of a slope that there can be.",
)

_r_size = eq(P(abs(tested.r) > r_cutoff(t_cutoff(n - 2))), alpha)


@entries.theorem(
    "simple.r_test",
    "The critical value of a correlation",
    _r_size,
    assuming=[*no_slope, *level],
    remark="This is the figure that a table of critical correlations gives.",
)
def r_test(proof: Proof) -> None:
    size = proof.have(_t_size, "", t_test)
    proof.cite(normal_pivots.t_two_sided, T=tested.t, d=n - 2)
    _prove_imperfect_fit(proof)
    same = proof.cite(r_test_direction, y=drawn.y, q=t_cutoff(n - 2))
    equal = proof.have(
        eq(_r_size.args[0], _t_size.args[0]), "", same, by=as_symbols(tested.t, tested.r, then=by_indicators)
    )
    proof.use(chain(equal, size))
