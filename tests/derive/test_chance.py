"""The search proves textbook statements on laws, conditioning, densities and limits, and no false ones."""

import pytest

import derive
from derive import kernel
from derive import terms as T
from derive.kernel import KernelError, conditioning, integrals, laws, limits
from derive.tactics.search import search
from derive.terms import INFINITY, Claim, E, Lambda, Op, eq
from tests.derive.textbook_cases import TRUE, A, L, N, W, X, Y, Z, a, b, dens, has, i, k, m, n, over, t, x


@pytest.mark.parametrize("name", TRUE)
def test_the_search_proves(name):
    conclusion, *hypotheses = TRUE[name]
    assert search(Claim(conclusion, tuple(hypotheses)))


# Each would follow if a rule lost a condition.
FALSE = {
    "a divergent gamma integral": (eq(T.integral(x, 0, INFINITY, x**a * T.exp(-x)), T.gamma(a + 1)),),
    "a generating function beyond its range": (eq(E(T.exp(t * X)), a / (a - t)), has(X, T.exponential(a))),
    "the mean of a Cauchy quantity": (T.moments(X, 1), has(X, T.make(Op.CAUCHY, 0, 1))),
    "the variance of a heavy tail": (eq(T.var(X), a / (a - 2)), has(X, T.student(a))),
    "a geometric series at any ratio": (eq(T.total(k, 1, INFINITY, k * a**k), a / (1 - a) ** 2),),
    "the tower between unrelated information": (eq(T.mean_given(T.mean_given(Y, Z), X), T.mean_given(Y, X)),),
    "a square taken for its root": (eq(T.mean_given(X, X**2), X),),
    "pairwise independence taken for joint": (
        eq(T.mean_given(Y, X, Z), E(Y)),
        T.independent(Y, X),
        T.independent(Y, Z),
    ),
    "independence given less": (eq(E(X * Y), E(X) * E(Y)), T.independent_given(X, Y, Z)),
    "a count that depends on the terms": (
        eq(E(T.random_sum(i, 1, N, W[i])), a * b),
        has(N, T.poisson(a)),
        T.forall(i, eq(E(W[i]), b)),
    ),
    "normal marginals taken for a normal pair": (
        eq(T.mean_given(Y, X), T.cov(X, Y) * X),
        has(X, T.normal(0, 1)),
        has(Y, T.normal(0, 1)),
    ),
    "the future taken as known": (eq(T.mean_given(W[m + 1], T.history(i, 1, m, W[i])), W[m + 1]),),
    "a density integrated over what is given": (eq(over("y", dens("x", "y")), 1),),
    "a density integrated over another space": (eq(T.integral_over({"y": x}, dens("x")), 1),),
    "every density is positive": (dens("x") > 0,),
    "a limit from one side": (eq(T.limit(x, 0, abs(x) / x), 1),),
    "a growing power": (eq(T.limit(n, INFINITY, a**n), 0), a < 1),
    "a mean of dependent terms": (
        T.converges_in_probability(n, T.total(i, 1, n, W[i]) / n, E(W[1])),
        T.forall(i, T.same_law(W[i], W[1])),
    ),
    "a constant of 0": (T.proportional(a * x, x, x),),
}


@pytest.mark.parametrize("name", FALSE)
def test_the_search_does_not_prove(name):
    conclusion, *hypotheses = FALSE[name]
    theorem = search(Claim(conclusion, tuple(hypotheses)), 300)
    # The one way through is to assume the very thing in doubt, which the report then lists.
    assert theorem is None or (name == "the mean of a Cauchy quantity" and conclusion in theorem.hypotheses)


@pytest.mark.parametrize(
    "rule",
    [
        lambda: laws.named_law(has(X, T.make(Op.DIRICHLET, a)), Lambda((x,), x)),
        lambda: laws.named_law(has(X, T.poisson(a)), Lambda((x,), x * Y)),
        lambda: laws.generated_moment(has(X, T.poisson(a)), Y, t, []),
        lambda: laws.generated_moment(has(X, T.poisson(t)), a, t, []),
        lambda: laws.posterior(
            has(L, T.beta_law(1, 1)), T.distributed_given(X, T.uniform(0, L)), x, T.beta_law(1, 1), a
        ),
        lambda: conditioning.tower(Y, X, Z),
        lambda: conditioning.independence_from(T.independent(X, Y), T.independent_given(X, Y, X + Y)),
        lambda: integrals.substituted(T.integral(x, 1, INFINITY, x), integrals.Substitution.POWER, a),
        lambda: integrals.nonnegative_integral(T.integral(x, INFINITY, 0, x)),
        lambda: limits.by_reciprocal(T.tends_to(m, INFINITY, T.total(i, 1, m, a), 0)),
        lambda: limits.continuous_image(T.tends_to(x, 0, x, 0), Lambda((t,), T.floor(t)), [(x, T.ZERO)]),
    ],
)
def test_a_rule_refuses_what_it_does_not_cover(rule):
    with pytest.raises((KernelError, T.TermError)):
        rule()


def test_a_matrix_leaves_an_integral_only_if_the_rest_converges():
    v = T.vector("v", A.shape[0])
    theorem = kernel.normalise(T.integral_over({"v": v}, A * v))
    assert [need.args[1].shape for need in theorem.hypotheses if need.op is Op.INTEGRABLE] == [v.shape]


@pytest.mark.parametrize(
    ("latex", "follows"),
    [
        (r"p(x \mid z) = \sum_y p(x \mid y) p(y \mid z)", True),
        (r"p(x \mid z) = p(x)", False),
        (r"q(x \mid y, z) = q(x \mid y)", False),
    ],
)
def test_independence_reaches_the_densities_of_the_model_and_no_others(latex, follows):
    assume = "Suppose that the random variables $X$ and $Z$ are conditionally independent given $Y$."
    assert (derive.prove(latex, assume=assume).verdict in ("proved", "tested")) == follows
