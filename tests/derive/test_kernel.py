"""What the kernel's rules must refuse, and the conditions that they must not hide."""

import pickle
import re
from pathlib import Path

import pytest

from derive import kernel
from derive.kernel import KernelError, Theorem, assume, by_algebra, by_arithmetic, chain, congruence, cut, tautology
from derive.terms import (
    FALSE,
    INFINITY,
    E,
    Lambda,
    alike,
    block,
    cov,
    derivative,
    det,
    eq,
    exp,
    for_each,
    forall,
    function,
    gradient,
    identity,
    implies,
    independent,
    indicator,
    integer,
    integral,
    inv,
    jacobian,
    log,
    matrix,
    moments,
    ne,
    norm,
    normal_cdf,
    number,
    scalar,
    sign,
    size,
    sqrt,
    surely,
    symmetric,
    total,
    tr,
    var,
    vector,
)

n, p = size("n"), size("p")
h, i, j = map(integer, "hij")
a, b = scalar("a"), scalar("b")
A, B, X, v = matrix("A", n, n), matrix("B", n, n), matrix("X", n, p), vector("v", n)
x, f = scalar("x", indices=1), function("f")
U, V, z = scalar("U", random=True), scalar("V", random=True), vector("z", n, random=True)
K, L, M = (matrix(name, 2, 2) for name in "KLM")

IDENTITIES = {
    "entries contract": eq(total(i, 1, n, (A * v)[i] ** 2), v.T * A.T * A * v),
    "telescoping": eq(total(i, 1, n, x[i + 1] - x[i]), x[n + 1] - x[1]),
    "splitting": eq(total(i, 1, n + p, x[i]), total(i, 1, n, x[i]) + total(i, n + 1, n + p, x[i])),
    "reversal": eq(total(i, 1, n, x[n + 1 - i]), total(i, 1, n, x[i])),
    "blocks": eq(block([[X], [X]]).T * block([[v], [v]]), 2 * X.T * v),
    "a block with a scalar": eq(norm(block([[v], [a]])) ** 2, v.T * v + a**2),
    "a constant under a gradient": eq(gradient(tr(X.T * X) - 3, X), 2 * X),
    "a Hessian": eq(jacobian(gradient(v.T * A * v, v), v), A + A.T),
    "the determinant of a multiple": eq(det(2 * A * B.T), 2**n * det(A) * det(B)),
    "a polynomial integral": eq(integral(a, 0, b, 3 * a**2), b**3),
}
FALSEHOODS = {
    "matrices commute": eq(A * B, B * A),
    "an inverse cancels": eq(A * inv(A), identity(n)),
    "a double inverse": eq(inv(inv(A)), A),
    "a count that may be negative": eq(total(i, 1, h, 1), h),
    "a delta out of range": eq(total(i, 1, n, indicator(eq(i, h)) * x[i]), x[h]),
    "a captured index": eq(total(i, 1, n, x[i] * total(i, 1, n, x[i])), total(i, 1, n, x[i] ** 2)),
    "the root of a square": eq(sqrt(a**2), a),
    "powers of what may be 0": eq(a ** (h + 1), a * a**h),
    "a random factor leaves the expectation": eq(E(U * V), E(U) * E(V)),
    "a random scalar product leaves it": eq(E(z.T * z * z), E(z.T * z) * E(z)),
    "two covariances are one": eq(var(z + A * z), var(z) + var(A * z) + 2 * cov(z, A * z)),
    "series split": eq(total(i, 1, INFINITY, x[i] + 1), total(i, 1, INFINITY, x[i]) + total(i, 1, INFINITY, 1)),
    "a rounded constant": normal_cdf(2) > number("0.9773"),
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_an_identity_needs_nothing(name):
    theorem = by_algebra(IDENTITIES[name])
    assert not theorem.hypotheses and not theorem.axioms


@pytest.mark.parametrize("rule", [by_algebra, by_arithmetic])
@pytest.mark.parametrize("name", FALSEHOODS)
def test_a_falsehood_is_refused(name, rule):
    with pytest.raises(KernelError):
        rule(FALSEHOODS[name])


def test_what_holds_at_size_two_is_not_proved_in_general():
    assert by_algebra(eq((K * L - L * K) ** 2 * M, M * (K * L - L * K) ** 2), expand=True)
    with pytest.raises(KernelError):
        by_algebra(eq((A * B - B * A) ** 2 * A, A * (A * B - B * A) ** 2), expand=True)


@pytest.mark.parametrize(
    ("statement", "facts", "needed"),
    [
        (eq(a / a, 1), (), {ne(a, 0)}),
        (eq(log(a * b), log(a) + log(b)), (), {ne(a, 0), ne(b, 0)}),
        (eq(derivative(abs(a), a), sign(a)), (), {ne(a, 0)}),
        (eq(E(U + V), E(U) + E(V)), (), {moments(U, 1), moments(V, 1)}),
        (eq(E(U / U), 1), (), {surely(ne(U, 0))}),
        (eq(total(i, 1, h, 1), h), (h >= 0, a > 0), {h >= 0}),
        (eq((A * B).T, B.T * A), (symmetric(A),), {symmetric(A)}),
    ],
)
def test_a_side_condition_is_a_hypothesis(statement, facts, needed):
    assert by_algebra(statement, facts).hypotheses == needed


def test_a_condition_under_a_sum_covers_the_whole_range():
    [needed] = by_algebra(eq(total(i, 1, n, x[i] / x[i]), n)).hypotheses
    assert alike(needed, for_each(i, 1, n, ne(x[i], 0)))


def test_z3_is_listed():
    assert by_arithmetic(implies(abs(a) < 1, a**2 < 1)).axioms == {"z3"}


def test_a_fact_about_one_outcome_is_not_used_under_an_expectation():
    with pytest.raises(KernelError):
        by_algebra(eq(E(abs(U)), E(U)), (U > 0,))
    assert congruence(E(U), E(V)).hypotheses == {surely(eq(U, V))}


ALTERED = {
    "generalising what a hypothesis mentions": lambda: kernel.generalise(a, assume(a > 0)),
    "generalising an outcome over the reals": lambda: kernel.generalise(
        a, kernel.at_outcome(kernel.specialise(assume(forall(b, surely(ne(U, b)))), a))
    ),
    "making a constant random beside an outcome": lambda: kernel.instantiate(
        kernel.at_outcome(assume(surely(ne(U, a)))), {a: U}
    ),
    "making a constant random under an expectation": lambda: kernel.instantiate(
        by_algebra(eq(E(a * U), a * E(U))), {a: V}
    ),
    "almost surely from one outcome": lambda: kernel.almost_surely(assume(U > 0)),
    "a rough function for a smooth one": lambda: kernel.instantiate(assume(f(a) > 0), {f: Lambda((b,), abs(b))}),
    "a real for an integer": lambda: kernel.instantiate(assume(h >= 0), {h: a}),
    "a size that may be 0": lambda: kernel.instantiate(by_algebra(n >= 1), {n: h}),
    "a chain with a gap": lambda: chain(assume(eq(a, b)), assume(eq(2 * b, 1))),
    "affirming the consequent": lambda: tautology(a > 0, assume(implies(a > 0, b > 0)), assume(b > 0)),
    "congruence across operators": lambda: congruence(exp(a), log(a)),
    "induction on a real": lambda: kernel.induction(a, 0, a >= 0),
    "a reserved name": lambda: by_algebra(integer("#0") >= 1),
    "a higher moment from a lower": lambda: kernel.lyapunov(moments(U, 2), 4),
    "a function that hides a random quantity": lambda: kernel.independent_images(
        independent(U, V), Lambda((a,), a + V), Lambda((a,), a)
    ),
    "an axiom that does not exist": lambda: kernel.axiom("everything"),
    "a premise that is no theorem": lambda: cut(assume(FALSE), type("Forged", (), {"conclusion": FALSE})()),
    "the constructor": lambda: Theorem(FALSE),
    "a changed conclusion": lambda: setattr(assume(a > 0), "conclusion", FALSE),
    "a stored theorem": lambda: pickle.dumps(assume(a > 0)),
}


@pytest.mark.parametrize("name", ALTERED)
def test_an_altered_certificate_is_rejected(name):
    with pytest.raises(KernelError):
        ALTERED[name]()


def test_cut_removes_only_what_was_proved():
    theorem = by_algebra(eq(log(a * b), log(a) + log(b)))
    assert cut(theorem, by_algebra(ne(a, 0), (a > 0,)), by_algebra(ne(n, 0))).hypotheses == {a > 0, ne(b, 0)}


def test_a_huge_power_is_refused_at_once():
    with pytest.raises(kernel.TooMuchWork):
        kernel.normalise((A + B) ** 400)


def test_there_are_at_most_forty_five_axioms_and_the_manual_lists_each():
    manual = (Path(__file__).parents[2] / "docs" / "axioms.md").read_text(encoding="utf-8")
    assert len(kernel.AXIOMS) <= 45
    assert re.findall(r"^### `(\w+)`", manual, re.MULTILINE) == list(kernel.AXIOMS)
    assert all(axiom.words in manual for axiom in kernel.AXIOMS.values())
