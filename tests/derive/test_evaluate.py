import os
import random
import subprocess
import sys
from fractions import Fraction

import pytest
from flint import arb, fmpq, fmpq_mat, fmpq_poly

from derive import terms as tm
from derive.evaluate import (
    DataError,
    Effort,
    Outcome,
    Outcomes,
    Undecided,
    Undefined,
    check,
    trial,
    value,
    witness,
)
from derive.evaluate.rules.frame import RULES
from derive.evaluate.values.sequences import Filter
from derive.terms import Claim, Op, eq
from tests.derive import analysis_cases, chance_cases, evaluator_cases, stress_cases
from tests.derive.evaluator_cases import A, B, X, a, b, i, k, n, over, p, t, v, x, xs, y
from tests.derive.random_terms import RandomTerms

TABLES = {"": evaluator_cases, "stress: ": stress_cases, "chance: ": chance_cases, "analysis: ": analysis_cases}
RIGHT = {topic + name: claim for topic, table in TABLES.items() for name, claim in table.RIGHT.items()}
WRONG = {topic + name: claim for topic, table in TABLES.items() for name, claim in table.WRONG.items()}
Y, Z = tm.scalar("Y", random=True), tm.scalar("Z", random=True)


def shown(claim):
    found = trial(claim).counterexample
    return {symbol.name: data.text for symbol, data in found.values}, found.left.text, found.right.text


def test_every_operator_has_a_meaning():
    assert set(RULES) == set(Op)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_claim_holds(name):
    result = trial(RIGHT[name])
    assert result.outcome is Outcome.HELD, result.reason


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_claim_is_refuted(name):
    result = trial(WRONG[name])
    assert result.outcome is Outcome.REFUTED, result.reason
    assert result.counterexample.broken is not None


def test_a_hypothesis_is_never_refuted_by_its_own_instances():
    for seed in range(40):
        terms = RandomTerms(seed)
        first, second = terms.proposition(depth=1), terms.proposition(depth=1)
        assert trial(Claim(first, (first, second)), effort=Effort.QUICK).outcome is not Outcome.REFUTED, seed


class TestCounterexamples:
    def test_they_are_shrunk(self):
        values, left, right = shown(WRONG["symmetric product"])
        assert values["n"] == "2"
        assert set(values["A"] + values["B"]) <= set("[], 01")
        assert left != right

    def test_they_are_no_smaller_than_they_can_be(self):
        assert shown(WRONG["true only up to 2 x 2"])[0]["n"] == "3"

    def test_only_the_members_used_are_shown(self):
        assert shown(WRONG["product"]) == ({"n": "2", "x": "(1, 1) at indices 1 to 2"}, "0", "0.693147…")

    def test_a_finite_distribution_is_listed(self):
        found = trial(WRONG["kurtosis"]).counterexample
        assert [data.text for _, data in found.values] == ["-1 | 1", "1"]
        assert r"\frac{1}{2}, \frac{1}{2}" in found.note

    def test_a_side_that_is_never_defined_is_named(self):
        found = trial(WRONG["never defined"]).counterexample
        assert found.right.text == "undefined"
        assert found.note.startswith("The right side is never defined")

    def test_a_huge_value_can_be_shown(self):
        assert "e" in shown(Claim(eq(tm.exp(-tm.exp(tm.number(70))), 1)))[1]

    def test_a_failure_only_at_special_values_is_marked(self):
        assert trial(Claim(a**2 > 0)).edge
        assert not trial(WRONG["push through"]).edge
        assert not trial(WRONG["chebyshev"]).edge
        assert not trial(Claim(x <= 20)).edge

    def test_an_infinite_filter_shows_its_first_terms(self):
        assert shown(WRONG["not causal"])[1] == "((1/2)v₁ - (1/4)v₂ + (1/8)v₃ + …)"


class TestCaution:
    @pytest.mark.parametrize(
        "claim",
        [
            Claim(eq(a, 1), (a > 0, a < 0)),
            Claim(tm.implies(a**2 < 0, eq(a, 1))),
            Claim(tm.for_each(i, 2, 1, eq(xs[i], 0))),
            Claim(eq(0, tm.total(i, 1, -n, xs[i]))),
        ],
    )
    def test_nothing_holds_vacuously(self, claim):
        assert trial(claim).outcome is Outcome.UNDECIDED

    def test_a_hypothesis_that_was_only_sampled_refutes_nothing(self):
        # The claim is true, though small positive values of a pass at every k that is sampled.
        bounded = tm.forall(k, tm.implies(k >= 1, a * k <= 1000))
        assert trial(Claim(a <= 0, (bounded,))).outcome is not Outcome.REFUTED

    def test_a_simulation_supports_but_never_refutes(self):
        assert trial(RIGHT["coverage"]).simulated
        gaussians = tm.distributed(Y, tm.normal(0, 1)), tm.distributed(Z, tm.normal(0, 1)), tm.independent(Y, Z)
        result = trial(Claim(eq(tm.P(Y**2 + Z**3 < 1), tm.number("0.1")), gaussians))
        assert result.outcome is Outcome.UNDECIDED
        assert "simulation" in result.reason

    def test_balls_that_overlap_do_not_differ(self):
        assert trial(Claim(tm.sqrt(2) * tm.sqrt(3) < tm.sqrt(6))).outcome is Outcome.UNDECIDED

    def test_a_side_defined_only_at_large_sizes_is_not_refuted(self):
        tall = tm.matrix("T", n, 12)
        assert trial(Claim(eq(tm.inv(tall.T * tall) * tall.T * tall, tm.identity(12)))).outcome is not Outcome.REFUTED

    def test_limits_that_cross_far_out_refute_nothing(self):
        squeezed = tm.forall(k, tm.implies(k >= 1, (xs[k] > 0) & (xs[k] < 100 - k)))
        assert trial(Claim(eq(a, 1), (squeezed,))).outcome is Outcome.UNDECIDED

    def test_a_conditionally_convergent_series_is_not_accused(self):
        alternating = tm.total(k, 1, tm.INFINITY, tm.number(-1) ** (k + 1) / k)
        assert "conditionally" in trial(Claim(eq(alternating, tm.log(2)))).reason

    def test_two_undefined_sides_refute_nothing(self):
        assert trial(Claim(eq(tm.log(-(x**2)), 1 / (x - x)))).outcome is Outcome.UNDECIDED


class TestLimits:
    def test_a_tower_of_powers(self):
        nine = tm.number(9)
        result = trial(Claim(eq(nine**nine**nine**nine**nine, 1)))
        assert result.outcome is Outcome.UNDECIDED
        assert "too large" in result.reason

    def test_a_sum_too_long_to_add(self):
        result = trial(Claim(eq(tm.total(k, 1, 10**12, 1 / k), 28)))
        assert result.outcome is Outcome.UNDECIDED
        assert "more work" in result.reason

    def test_a_high_power_of_a_sum(self):
        assert trial(Claim(eq((A + B) ** 400, A**400 + B**400)), effort=Effort.QUICK).outcome is Outcome.REFUTED

    def test_a_huge_matrix(self):
        assert trial(Claim(eq(tm.tr(A), 0), (eq(n, 10**9),))).outcome is Outcome.UNDECIDED

    def test_repeated_squaring(self):
        term = x
        for _ in range(200):
            term = tm.make(Op.MUL, term, term)
        assert trial(Claim(term >= 0)).outcome is not Outcome.REFUTED


class TestValue:
    def test_it_is_exact_on_floats(self):
        assert value(over(xs[i]), {xs: [1e100, 0.1, -1e100], n: 3}) == fmpq(*(0.1).as_integer_ratio())

    def test_sizes_come_from_the_data(self):
        fitted = value(tm.inv(X.T * X) * X.T * y, {X: [[1, 0], [1, 1], [1, 2]], y: [0, 0, 3]})
        assert fitted == fmpq_mat([[fmpq(-1, 2)], [fmpq(3, 2)]])

    def test_an_irrational_value_is_enclosed_at_the_precision_asked(self):
        root = value(tm.sqrt(x), {x: 2}, precision=400)
        assert isinstance(root, arb)
        assert root.rad() < 2.0**-390
        assert abs(float(root) ** 2 - 2) < 1e-15

    def test_repeated_and_zero_eigenvalues(self):
        data = {A: [[2, 0, 0], [0, 2, 0], [0, 0, 0]]}
        assert [value(tm.eigenvalue(A, place), data) for place in (1, 2, 3)] == [2, 2, 0]

    def test_a_proposition(self):
        assert value(tm.definite(A), {A: [[2, 1], [1, 2]]}) is True
        with pytest.raises(Undecided):
            value(eq(tm.sqrt(x) * tm.sqrt(x), x), {x: 2})

    def test_failures_are_named(self):
        with pytest.raises(Undefined, match="singular"):
            value(tm.inv(A), {A: [[1, 2], [2, 4]]})
        with pytest.raises(DataError, match="shape"):
            value(A * v, {A: [[1, 2], [2, 4]], v: [1, 2, 3]})
        with pytest.raises(DataError, match="no value was given for b"):
            value(a + b, {a: 1})


class TestAgainstBruteForce:
    @pytest.mark.parametrize("seed", range(30))
    def test_an_infinite_sum_is_the_limit_of_its_partial_sums(self, seed):
        pick = random.Random(seed)

        def factor():
            shift, ratio = pick.randint(-6, 6), tm.number(Fraction(pick.choice((-1, 1)), pick.randint(2, 4)))
            return pick.choice(
                [
                    ratio ** abs(k - shift),
                    k + shift,
                    tm.if_else(k < shift, 3, k),
                    abs(2 * k - shift),
                    tm.indicator(tm.ne(k, shift)),
                    tm.recurrence(i, 2, k + shift, ratio**i, tm.indicator(i <= 3)),
                ]
            )

        body = (factor() * factor() + factor()) * tm.number("0.25") ** abs(k)
        whole = value(tm.total(k, tm.MINUS_INFINITY, tm.INFINITY, body))
        assert abs(whole - value(tm.total(k, -60, 60, body))) < fmpq(1, 10**25)

    @pytest.mark.parametrize("roots", [("1/2", "-1/3"), ("3", "-2"), ("1/2", "3"), ("-2", "1/4")])
    def test_a_filter_inverts_its_polynomial_and_dies_out_both_ways(self, roots):
        polynomial = fmpq_poly([1, -fmpq(roots[0])]) * fmpq_poly([1, -fmpq(roots[1])])
        inverse = Filter.solving(polynomial)
        weights = {lag: inverse.weight(lag) for lag in range(-60, 61)}
        for lag in range(-5, 6):
            assert sum(polynomial[j] * weights[lag - j] for j in range(3)) == int(lag == 0)
        variance = inverse.times(inverse.reflected()).weight(0)
        assert abs(variance - sum(weight**2 for weight in weights.values())) < fmpq(1, 10**25)

    @pytest.mark.parametrize(
        "body", [x**3 * tm.exp(2 * x - x**2), x**2 * tm.exp(-3 * x), abs(x**2 - 2) * x, tm.maximum(x, 1 - x, x**2)]
    )
    def test_an_integral_agrees_with_the_midpoint_rule(self, body):
        heights = tm.total(k, 1, 600, tm.substitute(body, {x: (k - tm.number("0.5")) / 200 - 1})) / 200
        assert float(value(tm.integral(x, -1, 2, body))) == pytest.approx(float(value(heights)), rel=1e-3)


class TestSuppliedInstances:
    def test_the_instance_is_the_one_reported(self):
        result = check(Claim(eq((a + b) ** 2, a**2 + b**2)), {a: 3, b: Fraction(1, 2)})
        assert (result.counterexample.left.text, result.counterexample.right.text) == ("49/4", "37/4")

    def test_one_that_breaks_a_hypothesis_refutes_nothing(self):
        assert check(Claim(tm.det(A) > 0, (tm.definite(A),)), {A: [[1, 2], [2, 1]]}).outcome is Outcome.UNDECIDED

    @pytest.mark.parametrize("square", [Y**2, Outcomes([1, 0, 1])])
    def test_joint_outcomes(self, square):
        claim = Claim(tm.independent(Y, Z), (eq(tm.cov(Y, Z), 0),))
        assert check(claim, {Y: Outcomes([-1, 0, 1]), Z: square}).outcome is Outcome.REFUTED


class TestWitness:
    def test_its_values_satisfy_the_propositions(self):
        found = witness([tm.full_column_rank(X), p < n, eq(X.T * y, tm.zeros(p))])
        assert found.certain
        assert value(tm.norm1(X.T * y), found.exact) == 0

    def test_contradictions_have_none(self):
        noise = tm.scalar("e", random=True, indices=1)
        assert witness([tm.definite(A), tm.tr(A) < 0]) is None
        assert witness([tm.white_noise(t, 1, noise[t]), tm.forall(t, eq(tm.E(noise[t]), 1))]) is None


def test_results_do_not_depend_on_the_hash_seed_or_load_heavy_libraries():
    program = """
import sys
from derive.evaluate import trial
from tests.derive.evaluator_cases import WRONG
for name in ("svd", "first-order conditions", "uncorrelated", "triangle", "maq"):
    found = trial(WRONG[name]).counterexample
    print([data.text for _, data in found.values], found.note)
print({"numpy", "scipy", "sympy"} & set(sys.modules))
"""
    root = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    first, second = (
        subprocess.run(
            [sys.executable, "-c", program],
            env={**os.environ, "PYTHONHASHSEED": seed, "PYTHONIOENCODING": "utf-8"},
            cwd=root,
            capture_output=True,
            check=True,
        ).stdout
        for seed in ("1", "2")
    )
    assert first == second
    assert first.endswith(b"set()\n")
