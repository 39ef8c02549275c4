"""False or meaningless statements at the edges of the kernel, and of what `certified` lets a proof assume."""

import pytest

from derive import kernel
from derive import terms as T
from derive.judge import certified, judge
from derive.kernel.domain import assumable
from derive.kernel.tails import is_moment
from derive.proof import Proof
from derive.results import Verdict
from derive.tactics.search import search
from derive.terms import Claim, Op, eq

x, c, u = map(T.scalar, "xcu")
k, n = T.integer("k"), T.size("n")
X = T.scalar("X", random=True)
A = T.matrix("A", n, n)
# 0 except at one irrational c, which no trial draws. Adding it makes a claim false in a way that only the kernel sees.
RARELY = T.indicator(eq(c**3 + c, 1234567))


def test_an_integer_power_keeps_a_fractional_exponent():
    root = u ** T.number("1/3")
    with pytest.raises(kernel.KernelError):
        kernel.by_algebra(eq(root**k, 1))
    assert (u > 0) in kernel.by_algebra(eq(root**k, u ** (k / 3))).hypotheses


@pytest.mark.parametrize("hypotheses", [(), (T.moments(X, 2),)])
def test_moments_that_are_claimed_are_not_assumed(hypotheses):
    claim = Claim(T.moments(X, 4), hypotheses)
    assert judge(claim).verdict is not Verdict.PROVED
    with pytest.raises(ValueError, match="not the claim"):
        certified(claim, kernel.assume(claim.conclusion), ())


def test_a_lower_moment_still_follows():
    assert judge(Claim(T.moments(X + 1, 2), (T.moments(X, 4),))).verdict is Verdict.PROVED


def test_not_every_random_quantity_may_be_assumed_to_have_moments():
    assert not is_moment(T.forall(X, T.moments(X, 1)))


@pytest.mark.parametrize(
    "statement",
    [
        T.forall(x, eq(x / x + RARELY, 1)),
        T.for_each(k, 0, n, eq(k / k + RARELY, 1)),
        T.make(Op.BIG_O, x, 2, T.log(1 + x) - x + RARELY),
        eq(T.integral(u, 0, 1, u / u) + RARELY, 1),
        T.minimises(x, 1, x - T.log(x) + RARELY * x),
        eq(T.make(Op.LAG, k, 1, n + 1, k / k) + RARELY, 1),
    ],
    ids=["for all", "for each", "order", "integral", "minimum", "lag"],
)
def test_a_body_is_not_assumed_defined_everywhere(statement):
    assert judge(Claim(statement)).verdict is not Verdict.PROVED


def test_an_order_of_error_needs_no_false_assumption():
    judgement = judge(Claim(T.make(Op.BIG_O, x, 2, T.log(1 + x) - x)))
    assert (judgement.verdict, judgement.assumptions) == (Verdict.PROVED, ())


@pytest.mark.parametrize(
    "statement",
    [
        eq(T.sqrt(-4) * T.sqrt(-1), T.sqrt(-16) / 2),
        eq(T.ONE / 0, T.log(-1)),
        eq(T.vector("v", 2)[3], 0),
        eq(T.number(-4) ** (T.ONE / 2), 2 * T.number(-1) ** (T.ONE / 2)),
        eq(abs(c), c * T.sqrt(-1)) | eq(abs(c), -c * T.sqrt(-1)),
    ],
)
def test_what_is_never_defined_is_not_proved(statement):
    assert judge(Claim(statement)).verdict is not Verdict.PROVED


def exhibited(property, value):
    statement = T.exists(x, property)
    proof = Proof(statement)
    proof.exhibit(statement, [value], "by this value")
    return proof.done().verdict


def test_a_witness_must_make_its_property_defined():
    assert exhibited(eq(1 / x, 0), 0) is not Verdict.PROVED
    assert exhibited((x < 0) & eq(T.sqrt(x), 1), -1) is not Verdict.PROVED
    assert exhibited((x > 0) & eq(1 / x, 2), T.number("1/2")) is Verdict.PROVED


def test_a_condition_that_is_claimed_is_not_assumed():
    assert not assumable(Claim(T.invertible(A) & eq(T.inv(A) * A, T.identity(n))))


def test_a_random_guard_stays_with_its_condition():
    mean = T.E(T.if_else(X > 0, 1, 1 / (X - 1)))
    assert list(assumable(Claim(mean <= 1))) == [T.make(Op.ALMOST_SURELY, T.implies(~(X > 0), T.ne(X - 1, 0)))]


def repeated(step, start, times):
    for _ in range(times):
        start = step(start)
    return start


@pytest.mark.parametrize(
    "term",
    [
        repeated(lambda t: T.make(Op.MUL, t, t), 3 * x, 40),
        repeated(lambda t: T.make(Op.MUL, t, t.T), A, 40),
        repeated(lambda t: T.derivative(t, x), T.exp(x * x) / (1 + x * x), 12),
    ],
    ids=["coefficient", "word", "derivative"],
)
def test_a_small_term_with_a_huge_normal_form_is_refused(term):
    with pytest.raises(kernel.TooMuchWork):
        kernel.normalise(term)


def test_nested_equivalences_are_refused():
    with pytest.raises(kernel.TooMuchWork):
        kernel.tautology(repeated(lambda p: T.iff(p, x > 0), x > 0, 40))


def test_nested_cases_are_refused():
    term = repeated(lambda t: T.if_else(t > c, 1 / t, t + 1), x, 25)
    assert search(Claim(term <= term + 1)) is None


def test_shared_subterms_are_compared_once():
    def bounded(variable, last):
        return T.forall(variable, repeated(lambda t: T.sin(t) + T.cos(t), variable, 60) <= last)

    assert T.alike(bounded(x, c), bounded(u, c))
    assert not T.alike(bounded(x, x), bounded(u, x))
