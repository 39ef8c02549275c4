"""What the search proves with no help, and what `judge` makes of it."""

import pytest

from derive import kernel
from derive.judge import certified, judge
from derive.results import Verdict
from derive.tactics.search import search
from derive.terms import (
    Claim,
    E,
    P,
    cov,
    definite,
    distributed,
    eq,
    exp,
    for_each,
    forall,
    full_column_rank,
    identity,
    if_else,
    iff,
    independent,
    indicator,
    integer,
    inv,
    invertible,
    log,
    matrix,
    mutually_independent,
    ne,
    norm,
    normal,
    only_minimiser,
    orthogonal,
    roots_inside,
    scalar,
    size,
    student,
    symmetric,
    total,
    tr,
    var,
    vector,
    white_noise,
    zeros,
)

n, p, q = map(size, "npq")
h, i, j, t = map(integer, "hijt")
r, s, lam = map(scalar, ("r", "s", r"\lambda"))
A, B, X = matrix("A", n, n), matrix("B", n, n), matrix("X", n, p)
Q = matrix("Q", n, n)
U, V, C = matrix("U", n, p), matrix("V", p, n), matrix("C", p, p)
a, y, b = vector("a", n), vector("y", n), vector("b", p)
f, g = scalar("f", indices=1), scalar("g", indices=1)
x, e = vector("x", n, random=True), scalar("e", random=True, indices=1)
Y, Z = scalar("Y", random=True), scalar("Z", random=True)
H, G = X * inv(X.T * X) * X.T, inv(inv(C) + V * inv(A) * U)
average = total(i, 1, n, e[i]) / n
sample = (mutually_independent(i, 1, n, e[i]), forall(i, eq(E(e[i]), r)), forall(i, eq(var(e[i]), s**2)))
spherical = distributed(x, normal(zeros(n), s**2 * identity(n)))
eigenpairs = (symmetric(A), eq(A * a, r * a), eq(A * y, s * y))

THEOREMS = {
    "Woodbury": Claim(eq(inv(A + U * C * V), inv(A) - inv(A) * U * G * V * inv(A)), (invertible(A), invertible(C))),
    "push through": Claim(
        eq(inv(X.T * X + lam * identity(p)) * X.T, X.T * inv(X * X.T + lam * identity(n))), (lam > 0,)
    ),
    "residual freedom": Claim(eq(tr(identity(n) - H), n - p), (full_column_rank(X),)),
    "solving": Claim(iff(eq(X.T * X * b, X.T * y), eq(b, inv(X.T * X) * X.T * y)), (full_column_rank(X),)),
    "a ridge is definite": Claim(definite(X.T * X + lam * identity(p)), (lam > 0,)),
    "distinct eigenvalues": Claim(eq(a.T * y, 0), (*eigenpairs, ne(r, s))),
    "a first-order condition": Claim(
        eq(r, total(i, 1, n, g[i] - s * f[i]) / n), (eq(0, -2 * total(i, 1, n, g[i] - r - s * f[i])),)
    ),
    "fractions under a sum": Claim(eq(total(i, 1, n, f[i] / (f[i] + 1)) + total(i, 1, n, 1 / (f[i] + 1)), n)),
    "binary responses": Claim(
        eq(total(i, 1, n, y[i] ** 2), total(i, 1, n, y[i])), (for_each(i, 1, n, eq(y[i], 0) | eq(y[i], 1)),)
    ),
    "the sample variance": Claim(eq(E(total(i, 1, n, (e[i] - average) ** 2) / (n - 1)), s**2), sample),
    "a fourth moment": Claim(eq(E(Y**4), 3 * s**4), (distributed(Y, normal(0, s**2)),)),
    "an independent product": Claim(eq(var(Y * Z), E(Y**2) * E(Z**2) - E(Y) ** 2 * E(Z) ** 2), (independent(Y, Z),)),
    "fit and residual": Claim(independent(H * x, x - H * x), (full_column_rank(X), spherical)),
    "a filter of white noise": Claim(
        eq(
            cov(total(j, 0, q, f[j] * e[t - j]), total(j, 0, q, f[j] * e[t + h - j])),
            s**2 * total(j, 0, q - h, f[j] * f[j + h]),
        ),
        (white_noise(t, s**2, e[t]), h >= 0, h <= q),
    ),
    "the triangle": Claim(iff(roots_inside(i, 2, if_else(eq(i, 1), r, s)), (abs(s) < 1) & (r + s < 1) & (s - r < 1))),
    "cubes": Claim(eq(total(i, 1, n, i**3), n**2 * (n + 1) ** 2 / 4)),
    "a geometric sum": Claim(eq(total(i, 0, n - 1, r**i), (1 - r**n) / (1 - r))),
    "Chebyshev": Claim(P(abs(average - r) >= lam) <= s**2 / (n * lam**2), (*sample, lam > 0)),
    "similar matrices": Claim(eq(tr(A * A), tr(B * B)), (orthogonal(Q), eq(A * Q, Q * B))),
    "a least square": Claim(only_minimiser(b, inv(X.T * X) * X.T * y, norm(y - X * b) ** 2), (full_column_rank(X),)),
    "a normal mean": Claim(
        distributed(average, normal(r, s**2 / n)), (sample[0], forall(i, distributed(e[i], normal(r, s**2))))
    ),
    "below a tangent": Claim(log(r) <= r - 1, (r > 0,)),
}
NOT_THEOREMS = {
    "Woodbury's sign": Claim(
        eq(inv(A + U * C * V), inv(A) + inv(A) * U * G * V * inv(A)), (invertible(A), invertible(C))
    ),
    "a silent division": Claim(eq(a.T * y, 0), eigenpairs),
    "a symmetric product": Claim(symmetric(A * B), (symmetric(A), symmetric(B))),
    "any fourth moment": Claim(eq(E(Y**4), 3 * s**4), (eq(E(Y), 0), eq(var(Y), s**2))),
    "uncorrelated squares": Claim(eq(cov(Y**2, Z**2), 0), (eq(cov(Y, Z), 0),)),
}


@pytest.mark.parametrize("name", THEOREMS)
def test_proved(name):
    judgement = judge(THEOREMS[name])
    assert judgement.verdict is Verdict.PROVED and judgement.steps


@pytest.mark.parametrize("name", NOT_THEOREMS)
def test_refuted_and_never_proved(name):
    assert search(NOT_THEOREMS[name]) is None
    assert judge(NOT_THEOREMS[name]).verdict is Verdict.REFUTED


def test_the_conditions_of_definedness_are_listed():
    assert judge(Claim(eq(r / r * inv(A) * A, identity(n)))).assumptions in (
        (ne(r, 0), invertible(A)),
        (invertible(A), ne(r, 0)),
    )


def test_contradictory_hypotheses_prove_nothing():
    assert judge(Claim(eq(r, 5), (r > 1, r < 0))).verdict is Verdict.UNKNOWN


def test_an_inverse_that_never_exists_proves_nothing():
    residual = identity(n) - H
    assert judge(Claim(eq(inv(residual) * residual, identity(n)), (full_column_rank(X),))).verdict is not Verdict.PROVED


def test_moments_that_do_not_exist_are_not_assumed():
    assert judge(Claim(eq(E(Y + 1), E(Y) + 1), (distributed(Y, student(1)),))).verdict is not Verdict.PROVED


def test_a_test_is_not_called_a_proof():
    assert judge(THEOREMS["Woodbury"], prove=False).verdict is Verdict.TESTED


@pytest.mark.parametrize(
    "theorem", [kernel.by_algebra(eq(r + r, 2 * r)), kernel.assume(eq(r, 5))], ids=["another", "assumed"]
)
def test_only_the_claims_own_theorem_certifies_it(theorem):
    with pytest.raises(ValueError, match="not the claim"):
        certified(Claim(eq(r, 5)), theorem, ())


def test_fractions_of_high_degree_do_not_hang_z3():
    w = exp(r) ** 2
    assert search(Claim(eq(1 / ((1 + w**27) * (w - 2)) + 1 / (1 + w**27), 0))) is None


def test_an_event_that_never_happens_confirms_nothing():
    assert judge(Claim(eq(E(indicator(eq(Y, r))), 2 * P(eq(Y, r))))).verdict in (Verdict.REFUTED, Verdict.UNKNOWN)
    assert judge(Claim(eq(E(indicator(eq(Y, r))), P(eq(Y, r))))).verdict is Verdict.PROVED
