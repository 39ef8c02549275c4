"""Conditions of definedness may exclude exceptional points and give a range to a symbol that has none, and no more."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import checks
import derive
from derive import Proof
from derive import terms as T
from derive.evaluate import screen
from derive.judge import judge
from derive.kernel.definedness import RULES
from derive.results import Verdict
from derive.terms import INFINITY, PI, Claim, E, Op, distributed, eq, inv, log, ne, sqrt, total, var

a, b, r, s, x = map(T.scalar, "abrsx")
i, k = T.integer("i"), T.integer("k")
n, p = T.size("n"), T.size("p")
S, D, u = T.matrix("S", n, n), T.matrix("D", n, p), T.vector("u", n)
X, Y = T.scalar("X", random=True), T.scalar("Y", random=True)
f = T.scalar("f", indices=1)
geometric = eq(total(k, 0, INFINITY, r**k), 1 / (1 - r))
standard = distributed(X, T.normal(0, 1))
power_tail = T.integral(x, 1, INFINITY, x**-a)
decay = eq(T.integral(x, 0, INFINITY, T.exp(-a * x)), 1 / a)


@pytest.mark.parametrize("op", Op)
def test_every_operator_has_a_rule(op):
    assert op in RULES


CONFIRMED = {
    "a product's logarithm": (Claim(eq(log(a * b), log(a) + log(b))), {a > 0, b > 0}),
    "a root that the proof does not look at": (Claim(eq(sqrt(x) + sqrt(x), 2 * sqrt(x))), {x >= 0}),
    "a variance's logarithm": (Claim(eq(log(s**2), 2 * log(s)), (distributed(X, T.normal(a, s**2)),)), {s > 0}),
    "a zero divisor": (Claim(eq(x / x, 1), (x <= 1,)), {ne(x, 0)}),
    "the end of a range": (Claim(eq(T.exp(log(x)), x), (x >= 0,)), {x > 0}),
    "neither side defined": (Claim(eq(log(x**3), 3 * log(x)), (x < 1,)), {x > 0}),
    "a tall matrix": (Claim(eq(inv(D.T * D) * D.T * D, T.identity(p))), {T.invertible(D.T * D)}),
    "a series": (Claim(geometric), {T.summable(k, 0, r**k)}),
    "a convergent series": (Claim(geometric, (abs(r) < 1,)), set()),
    "enough freedom": (Claim(var(X) >= 0, (distributed(X, T.student(3)),)), set()),
    "a guarded root": (Claim(T.forall(x, T.implies(x >= 0, eq(sqrt(x) ** 2, x)))), set()),
    "a singular end": (Claim(eq(T.integral(x, 0, 1, log(x)), -1)), set()),
    "a power's tail": (Claim(eq(power_tail, 1 / (a - 1)), (a > 1,)), set()),
    "a decay": (Claim(decay, (a > 0,)), set()),
}


@pytest.mark.parametrize("name", CONFIRMED)
def test_confirmed_with_its_domain_listed(name):
    claim, listed = CONFIRMED[name]
    judgement = judge(claim)
    assert judgement.verdict in (Verdict.PROVED, Verdict.TESTED), judgement.reason
    assert listed <= set(judgement.assumptions)


CONDITIONAL = {
    "a stated sign": (Claim(eq(log(x**2), 2 * log(x)), (ne(x, 0),)), x > 0),
    "an antecedent": (Claim(T.implies(x < 1, eq(sqrt(x) ** 2, x))), x >= 0),
    "every real": (Claim(T.forall(x, eq(T.exp(log(x)), x))), x > 0),
    "a defined symbol": (Claim(eq(T.exp(log(b)), b), (x > 0, eq(b, x - 1))), b > 0),
    "a divergent series": (Claim(geometric, (ne(r, 1),)), T.summable(k, 0, r**k)),
    "a slow decay": (Claim(eq(power_tail, 1 / (a - 1)), (a > 0,)), T.make(Op.INTEGRABLE_ON, *power_tail.args)),
    "a generating function": (
        Claim(eq(E(T.exp(s * X)), a / (a - s)), (distributed(X, T.make(Op.EXPONENTIAL, a)), ne(s, 0))),
        T.moments(T.exp(s * X), 1),
    ),
    "little freedom": (Claim(eq(var(X), a / (a - 2)), (distributed(X, T.student(a)), a > 0)), T.moments(X, 2)),
    "two inverses": (Claim(eq(inv(D.T * D) * D.T, D.T * inv(D * D.T))), eq(n, p)),
    "a full rank": (Claim(eq(inv(D * D.T) * D * D.T, T.identity(n)), (T.full_column_rank(D),)), eq(n, p)),
    "a projection": (Claim(eq(inv(S), S), (T.symmetric(S), eq(S * S, S))), eq(S, T.identity(n))),
    "an outer product": (Claim(eq(inv(u * u.T) * u * u.T, T.identity(n))), eq(n, 1)),
}


@pytest.mark.parametrize("name", CONDITIONAL)
def test_a_shrunk_domain_names_what_is_missing(name):
    claim, missing = CONDITIONAL[name]
    judgement = judge(claim)
    assert judgement.verdict is Verdict.CONDITIONAL and missing in judgement.assumptions
    assert judgement.counterexample.broken is not None


def test_a_side_that_is_never_defined_is_refuted_from_a_screen_too():
    claim = REFUTED["a logarithm's logarithm"]
    assert judge(claim, tried=screen(claim)).verdict is Verdict.REFUTED


def test_a_range_may_be_stated_without_a_hypothesis():
    claim = Claim(eq(sqrt(a * b), sqrt(a) * sqrt(b)))
    assert judge(claim).verdict is Verdict.PROVED
    assert judge(claim, stated=[a, b]).verdict is Verdict.CONDITIONAL
    assert judge(claim, stated=[a, b], prove=False).verdict is Verdict.CONDITIONAL


REFUTED = {
    "two points": Claim(eq(sqrt(1 - r**2), sqrt(r**2 - 1))),
    "a line": Claim(eq(sqrt(a - b), sqrt(b - a))),
    "no point": Claim(eq(log(x), log(-x))),
    "the wrong sign": Claim(eq(log(x) + log(x), 2 * log(x)), (x < 0,)),
    "a logarithm's logarithm": Claim(eq(log(log(1 - r**2)), r), (r > -1, r < 1)),
    "a heavy tail": Claim(var(X) >= 0, (distributed(X, T.student(1)),)),
    "a law's support": Claim(eq(log(X**3), 3 * log(X)), (standard,)),
    "a degenerate law": Claim(eq(sqrt(X) ** 2, X), (distributed(X, T.normal(a, s**2)),)),
}


@pytest.mark.parametrize("name", REFUTED)
def test_an_empty_domain_or_a_corner_is_refuted(name):
    judgement = judge(REFUTED[name])
    assert judgement.verdict is Verdict.REFUTED and judgement.counterexample


UNCONFIRMED = {
    "a pole": Claim(eq(E(2 / X), 2 * E(1 / X)), (standard,)),
    "a hidden pole": Claim(eq(E(2 * Y), 2 * E(Y)), (standard, eq(Y, 1 / X))),
    "a pole under any normal law": Claim(eq(E(2 / X), 2 * E(1 / X)), (distributed(X, T.normal(a, s**2)),)),
    "a negative range": Claim(eq(T.integral(x, -2, -1, log(x)), T.integral(x, -2, -1, log(-x)))),
    "an empty interval": Claim(eq(T.integral(x, a, b, sqrt(x)), T.integral(x, a, b, sqrt(-x)))),
    "a divergent integral": Claim(eq(T.integral(x, 0, 1, 1 / x), T.integral(s, 0, 1, 1 / s))),
    "a growth": Claim(decay, (ne(a, 0),)),
    "an order": Claim(T.make(Op.BIG_O, x, 1, log(x - 1))),
    "an imaginary witness": Claim(T.exists(x, eq(sqrt(-4), x))),
    "a corner for all": Claim(T.forall(x, eq(sqrt(x), sqrt(-x)))),
    "a corner in each term": Claim(eq(total(i, 1, n, sqrt(f[i])), total(i, 1, n, sqrt(-f[i])))),
    "a divisor that is 0 on a half-line": Claim(eq((abs(x) - x) / (abs(x) - x), 1), (ne(x, 0),)),
    "a kink": Claim(eq(0 * T.derivative(abs(x), x, 0), 0)),
    "a pole of gamma": Claim(eq(0 * T.make(Op.GAMMA, -1), 0)),
    "a negative factorial": Claim(eq(0 * T.factorial(-n), 0)),
    "a series both ways": Claim(eq(0 * total(k, T.MINUS_INFINITY, INFINITY, 2**k), 0)),
    "a level above 1": Claim(eq(0 * T.quantile(T.normal(0, 1), 2), 0)),
    "an index of 0": Claim(eq(0 * T.eigenvalue(D.T * D, 0), 0)),
}


@pytest.mark.parametrize("name", UNCONFIRMED)
def test_what_has_no_value_is_not_confirmed(name):
    assert judge(UNCONFIRMED[name]).verdict not in (Verdict.PROVED, Verdict.TESTED)


def test_a_tangent_has_no_value_at_a_right_angle():
    proof = Proof(eq(T.make(Op.TAN, PI / 2), 0))
    proof.axiom("angles")
    assert proof.done().verdict not in (Verdict.PROVED, Verdict.TESTED)


@pytest.mark.parametrize("supposed", [False, True])
def test_a_minimiser_is_not_compared_with_undefined_points(supposed):
    best = T.minimises(x, 1, x - log(x))
    proof = Proof(eq(T.indicator(eq(a**3 + a, 1234567)), 0), [best]) if supposed else Proof(~best)
    proof.unfold(best)
    with proof.suppose(best):
        proof.apply(proof.have(T.forall(x, 1 - log(1) <= x - log(x)), "the definition"), 0)
        proof.have(T.FALSE, "arithmetic")
    assert proof.done().verdict is not Verdict.PROVED


def test_threads_reach_the_verdicts_that_one_does(tmp_path):
    def verdicts(shift):
        note = tmp_path / f"{shift}.md"
        note.write_text(f"Let $y > 0$. Then\n$$\\log y \\le y + {shift}.$$\n", encoding="utf-8")
        formulas = [f"y^3 + {shift} > y", f"e^y < 1 + {shift}"]
        typed = [derive.prove(formula, assume="Let $y > 1$").verdict for formula in formulas]
        return [*typed, list(checks.check_document(note))[-1].verdict]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(verdicts, range(1, 9))) == [[Verdict.PROVED, Verdict.REFUTED, Verdict.PROVED]] * 8
