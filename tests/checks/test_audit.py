import json
import math
from fractions import Fraction
from random import Random

import numpy as np
import pytest

import checks
import derive
from checks.audit import AuditError, audit
from checks.audit.exact import ExactCase
from checks.audit.inputs import DTYPES, InputStyle, Theme
from checks.audit.quantities import QUANTITIES
from checks.audit.tolerance import Tolerance
from checks.audit.trial import AuditSubject


def two_pass(x):
    return np.var(x, ddof=1)


def one_pass(x):
    x = x.astype(float)
    return (x @ x - len(x) * x.mean() ** 2) / (len(x) - 1)


def sorts_its_input(x):
    x.sort()
    return x.mean()


def returns_a_column(x):
    return (1 / (1 + np.exp(-x)))[:, None]


def by_odds(x):
    return np.exp(x) / (np.exp(x) + 1)


def softplus_overflows(X, y, beta):
    return -np.sum(np.log1p(np.exp((1 - 2.0 * y) * (X @ beta))))


def by_math_exp(x):
    return [1 / (1 + math.exp(-entry)) for entry in x.tolist()]


def solved(quantity, *arguments, convention="default"):
    arguments = tuple(np.array(part, dtype=float) if isinstance(part, list) else part for part in arguments)
    return ExactCase.solve(QUANTITIES[quantity].variant(convention).formula, arguments)


LINE = [[1, 0], [1, 1], [1, 2]], [0, 2, 1]  # fitted by 1/2 + x/2, with SSE 3/2 and SST 2


@pytest.mark.parametrize(
    ("quantity", "convention", "arguments", "expected"),
    [
        ("mean", "default", ([1e16, 1, -1e16, 1],), 0.5),
        ("variance", "default", ([1e15, 1e15 + 2, 1e15 + 4],), 4),
        ("correlation", "default", ([0, 1e99, 2e99], [0, 2, 1]), 0.5),
        ("correlation_bounds", "default", (0.5, 0.5), [-0.5, 1]),
        ("ols", "default", LINE, [0.5, 0.5]),
        ("ols_se", "default", LINE, [1.25**0.5, 0.75**0.5]),
        ("adjusted_r_squared", "default", LINE, -0.5),
        ("ridge", "default", ([[1], [2]], [2, 1], 3.0), [0.5]),
        ("ridge", "penalty_times_n", ([[1], [2]], [2, 1], 1.5), [0.5]),
        ("ridge", "penalty_times_2n", ([[1], [2]], [2, 1], 0.75), [0.5]),
        ("ridge", "penalty_times_2", ([[1], [2]], [2, 1], 1.5), [0.5]),
        ("ridge", "penalty_halved", ([[1], [2]], [2, 1], 6.0), [0.5]),
        ("logistic_loglik", "default", ([[1]], [0], [1e5]), -1e5),
        ("pca_variance", "default", ([[0, 0], [1, 1], [2, 2]],), [2, 0]),
        ("acf", "default", ([1, 0, 0, -1], 3), [1, 0, 0, -0.5]),
        ("acf", "without_lag_0+divisor_n_minus_k", ([1, 0, 0, -1], 3), [0, 0, -2]),
        ("acf", "lagged_pearson", ([1, 2, 4, 8], 2), [1, 1, 1]),
        ("pacf", "default", ([-2, -1, 0, 1, 2], 2), [1, 0.4, -0.26 / 0.84]),
        ("pacf", "regression", ([1, 3, 7, 15], 1), [1, 2]),
        ("ma_autocovariance", "ma_minus", ([2, 3], 1.0, 3), [14, 4, -3, 0]),
        ("arma_autocovariance", "default", ([0.5], [1], 3.0, 2), [12, 9, 4.5]),
        ("impulse_response", "default", ([0.5], [1], 3), [1, 1.5, 0.75, 0.375]),
        ("sharpe", "periods_12+divisor_n", ([1, 3],), 2 * 12**0.5),
    ],
)
def test_oracles_give_values_worked_by_hand(quantity, convention, arguments, expected):
    assert solved(quantity, *arguments, convention=convention).exact.values == pytest.approx(expected, rel=1e-15)


@pytest.mark.parametrize("quantity", QUANTITIES.values(), ids=lambda quantity: quantity.name)
def test_every_convention_is_a_catalog_entry_that_differs_from_the_rest(quantity):
    rng, values = Random(1), {variant.name: [] for variant in quantity.variants}
    for _ in range(5):
        arguments = quantity.draw(rng, InputStyle(Theme.ORDINARY))
        for variant in quantity.variants:
            problem = AuditSubject(print, quantity, variant).problem(arguments)
            values[variant.name].append(problem and problem.exact.values.tobytes())
    assert all(derive.catalog[variant.entry].verdict == "given" for variant in quantity.variants)
    assert all(any(results) for results in values.values())
    assert len(set(map(tuple, values.values()))) == len(values)


@pytest.mark.parametrize("dtype", DTYPES)
def test_inputs_have_the_type_asked_for_and_stay_in_range(dtype):
    quantity, rng = QUANTITIES["variance"], Random(0)
    for theme in quantity.family.themes * 5:
        [x] = quantity.draw(rng, InputStyle(theme, dtype))
        assert x.dtype == dtype
        assert abs(x.astype(float)).max() <= (1e100 if dtype.endswith("64") else 1e12)


def test_tolerance_follows_conditioning_and_precision():
    def allowed(x, dtype):
        return float(Tolerance(solved("variance", x), np.finfo(dtype)).allowed)

    assert allowed([0, 1, 2], np.float64) < 2e-13
    assert 1e-5 < allowed([1e9, 1e9 + 1, 1e9 + 2], np.float64) < 1e-4
    assert 1e-5 < allowed([0, 1, 2], np.float32) < 1e-4


def test_anything_is_excused_beside_a_singularity_and_nothing_far_from_one():
    def excuses_nan(offset):
        problem = solved("correlation", [offset, offset + 1, offset + 2], [0, 2, 1])
        return Tolerance(problem, np.finfo(np.float64)).excuses(np.array(np.inf))

    assert excuses_nan(2.0**52)
    assert not excuses_nan(1e9)


def test_a_sound_function_is_tested_not_proved():
    report = checks.assert_correct(two_pass, "variance")
    assert (report.verdict, report.convention, report.input) == ("correct", None, None)
    assert report.entry == "ts.sample_mean_variance"
    assert report.inputs_tried > 100
    assert "not a proof" in report.reason


def test_an_unstable_function_gets_a_small_exact_example():
    report = audit(one_pass, "variance")
    x = report.input["x"]
    assert report.verdict == "unstable"
    assert len(x) == 2
    assert report.expected == float((Fraction(x[0].item()) - Fraction(x[1].item())) ** 2 / 2)
    assert report.got == one_pass(x)
    assert report.evidence.digits_lost > report.evidence.digits_explained + 3


def test_a_seed_gives_one_report():
    first, again = (json.dumps(audit(one_pass, "variance", seed=3).as_json()) for _ in range(2))
    assert first == again


@pytest.mark.parametrize(
    ("function", "quantity", "verdict", "fault"),
    [
        (one_pass, "variance", "unstable", "inaccurate value"),
        (sorts_its_input, "mean", "wrong", "modified argument"),
        (returns_a_column, "sigmoid", "wrong", "wrong shape"),
        (by_odds, "sigmoid", "unstable", "NaN"),
        (softplus_overflows, "logistic_loglik", "unstable", "overflow"),
        (by_math_exp, "sigmoid", "unstable", "exception"),
    ],
)
def test_each_fault_is_named_and_its_test_reproduces_it(function, quantity, verdict, fault):
    report = audit(function, quantity)
    assert (report.verdict, report.evidence.fault) == (verdict, fault)
    json.dumps(report.as_json(), allow_nan=False)
    namespace = {}
    exec(report.evidence.test, namespace)
    with np.errstate(all="ignore"), pytest.raises(OverflowError if fault == "exception" else AssertionError):
        namespace[f"test_{function.__name__}"]()


def test_the_pasted_test_passes_once_the_function_is_mended(monkeypatch):
    namespace = {}
    exec(audit(one_pass, "variance").evidence.test, namespace)
    monkeypatch.setitem(globals(), "one_pass", two_pass)
    assert namespace["test_one_pass"]() is None


def test_a_convention_passes_unless_another_is_pinned():
    report = checks.assert_correct(np.var, "variance")
    assert (report.verdict, report.convention) == ("convention", "divisor_n")
    assert report.got == pytest.approx(report.expected / 2)
    assert audit(np.var, "variance", convention="divisor_n").verdict == "correct"
    assert audit(two_pass, "variance", convention="divisor_n").verdict == "wrong"
    with pytest.raises(AssertionError, match="pinned to default"):
        checks.assert_correct(np.var, "variance", convention="default")


def test_conventions_combine():
    report = audit(lambda returns: returns.mean() / returns.std() * 365**0.5, "sharpe")
    assert (report.verdict, report.convention) == ("convention", "divisor_n+periods_365")


def test_a_convention_does_not_excuse_instability():
    report = audit(lambda x: one_pass(x) * (len(x) - 1) / len(x), "variance")
    assert (report.verdict, report.convention) == ("unstable", "divisor_n")


def test_a_convention_must_hold_everywhere():
    assert audit(lambda x: np.var(x, ddof=int(len(x) > 30)), "variance", rounds=1).verdict == "wrong"


def test_a_constant_factor_is_no_convention():
    report = audit(lambda x: two_pass(x) / 2, "variance")
    assert report.verdict == "wrong"
    assert "0.5 times" in report.reason


def test_another_quantity_is_named():
    assert "standard_deviation" in audit(lambda x: np.std(x, ddof=1), "variance").reason


def test_an_absolute_threshold_is_wrong():
    report = audit(lambda x: max(two_pass(x), 1e-10), "variance")
    assert report.verdict == "wrong"
    assert "threshold" in report.reason


def test_integer_overflow_is_found_unless_integers_are_ruled_out():
    def summed(x):
        return x.sum(dtype=x.dtype) / len(x)

    report = audit(summed, "mean")
    assert (report.verdict, report.input["x"].dtype.kind) == ("unstable", "i")
    assert audit(summed, "mean", dtypes=[np.float64, "float32"]).verdict == "correct"


def test_a_result_in_float32_is_judged_in_float32():
    assert audit(lambda x: two_pass(x.astype(np.float32)), "variance").verdict == "correct"
    assert audit(lambda x: float(two_pass(x.astype(np.float32))), "variance").verdict == "unstable"


def test_a_guess_is_called_a_guess():
    report = audit(lambda x: 1 / (1 + np.exp(-np.clip(x, -30, 30))), "sigmoid")
    assert not report.passed
    assert "cannot tell unstable from wrong" in report.reason


@pytest.mark.parametrize("returned", [None, "1.0", [[1.0], [1.0, 2.0]], 1j])
def test_what_is_no_number_is_wrong(returned):
    assert audit(lambda x: returned, "mean").evidence.fault == "wrong shape"


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((two_pass, "varience"), {}, "did you mean variance"),
        ((two_pass, "acf"), {}, r"expects the signature \(x, nlags\)"),
        ((two_pass, "variance"), {"convention": "n"}, "it has default; divisor_n"),
        ((two_pass, "variance"), {"dtypes": "complex"}, "must be among float64"),
        ((two_pass, "variance"), {"assume": "Let $x > 0$"}, "belong to a formula"),
        ((two_pass,), {}, "either a quantity"),
        (("variance", two_pass), {}, "must be the function"),
    ],
)
def test_misuse_names_the_remedy(arguments, options, message):
    with pytest.raises(AuditError, match=message):
        audit(*arguments, **options)


@pytest.mark.parametrize(("name", "quantity"), [("PCA", "pca_variance"), ("sklearn_regression", "ols")])
def test_the_faults_of_scikit_learn_are_found(name, quantity):
    if pytest.importorskip("sklearn").__version__ != "1.9.1":
        pytest.skip("another release may have mended them")
    from examples import audit_libraries

    assert audit(getattr(audit_libraries, name), quantity, dtypes="float64").verdict == "unstable"
