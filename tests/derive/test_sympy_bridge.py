import pytest
import sympy
from sympy import stats

from derive.latex.writing import to_text
from derive.sympy_bridge import NoCounterpart, claim_from_sympy, from_sympy, to_sympy
from derive.terms import Op, integer, inv, law_density, matrix, number, scalar, size, substitute, subterms, total
from tests.derive.random_terms import RandomTerms

n, i, x = sympy.symbols("n i x")
A, beta = sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("beta", n, 1)


def told(statement, *assume):
    claim = claim_from_sympy(statement, assume)
    return to_text(claim.conclusion), [to_text(hypothesis) for hypothesis in claim.hypotheses]


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (-x / 2 + 1 / sympy.sqrt(x), "−x/2 + 1/√x"),
        (sympy.Float(0.1) * x, "0.1x"),
        (A.I * A.T * beta, "A⁻¹Aᵀβ"),
        (A[0, 1], "A₁₂"),
        (sympy.Derivative(sympy.Trace(beta.T * A * beta), beta), "∇_β tr(βᵀAβ)"),
        (sympy.Piecewise((x, x > 0), (0, True)), "{x if x > 0; 0 otherwise}"),
        (sympy.Integral(x**2, (x, 0, 1)), "∫[0..1] x² dx"),
    ],
)
def test_expressions_come_in(expression, text):
    assert to_text(from_sympy(expression)) == text


def test_a_shape_makes_its_symbol_a_size():
    assert from_sympy(A) is matrix("A", size("n"), size("n"))


def test_assumptions_become_hypotheses():
    c = sympy.Symbol("c", positive=True)
    assert told(c * sympy.Trace(A) >= 0, sympy.Q.symmetric(A)) == ("c tr(A) ≥ 0", ["A is symmetric", "c > 0"])


def test_a_sum_that_might_run_backwards_is_assumed_not_to():
    assert told(sympy.Eq(sympy.Sum(i, (i, 1, n)), n * (n + 1) / 2))[1] == ["n ≥ 0"]
    assert told(sympy.Eq(sympy.Sum(A[i, i], (i, 0, n - 1)), sympy.Trace(A)))[1] == []


def test_an_empty_sum_stays_empty_on_the_way_out():
    m = integer("m")
    exported = to_sympy(total(integer("i"), 1, m, integer("i")))
    assert [exported.subs(to_sympy(m), last).doit() for last in (-3, 3)] == [0, 6]


def test_random_variables_bring_their_laws_and_their_independence():
    X, Y = stats.Normal("X", 0, 2), stats.Gamma("Y", 2, 3)
    assert told(sympy.Eq(stats.Variance(X + Y), stats.Expectation(Y) + 16)) == (
        "Var(X + Y) = E[Y] + 16",
        ["X ∼ N(0, 2²)", "Y ∼ Gamma(2, 1/3)", "X is independent of Y"],
    )


def test_different_symbols_of_one_name_stay_different():
    assert len(from_sympy(x - sympy.Symbol("x", real=True)).free) == 2
    assert len(to_sympy(scalar("k") - integer("k")).free_symbols) == 2


def test_an_inverse_is_not_cancelled_on_the_way_out():
    M = matrix("M", size("n"), size("n"))
    assert from_sympy(to_sympy(M * inv(M))) is M * inv(M)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (sympy.zeta(x) > 0, "zeta"),
        (sympy.Eq(x, sympy.Symbol("w", imaginary=True)), "not a real number"),
        (sympy.Eq(sympy.Integral(x, x), x), "both of its limits"),
        (stats.Logistic("C", 0, 1) > 0, "LogisticDistribution"),
        (x + 1, "states nothing"),
        ("__import__('os')", "expected a SymPy expression"),
    ],
)
def test_what_has_no_counterpart_is_named(statement, cause):
    with pytest.raises(NoCounterpart, match=cause):
        claim_from_sympy(statement)


def test_random_terms_go_out_or_are_refused_clearly():
    exported = 0
    for seed in range(150):
        try:
            exported += to_sympy(RandomTerms(seed).value(depth=2)) is not None
        except NoCounterpart as error:
            assert "no counterpart" in str(error)
    assert exported > 60


def test_a_round_trip_keeps_the_value():
    def value(term):
        expression = to_sympy(substitute(term, dict.fromkeys({size("n"), size("p")} & term.free, 2)))
        numbers = {}
        for symbol in expression.free_symbols:
            code = sum(map(ord, symbol.name))
            numbers[symbol] = (
                sympy.ImmutableMatrix(*symbol.shape, lambda r, c, code=code: (code + r) % 5 + 3 * c * r)
                if symbol.is_Matrix
                else sympy.Integer(code)
            )
        result = expression.xreplace(numbers).doit()
        return sympy.Matrix(result) if result.is_Matrix else result

    compared = 0
    for seed in range(60):
        term = RandomTerms(seed, {"arithmetic", "matrices"}, without=[Op.NORM, Op.DET]).value(depth=2)
        back = from_sympy(to_sympy(term))
        compared += len(list(subterms(term))) > 3
        assert value(back) == value(term), to_text(term)
    assert compared > 25


@pytest.mark.parametrize("expression", [sympy.Limit(sympy.Abs(x) / x, x, 0, "-"), sympy.polygamma(1, x)])
def test_limits_and_polygammas_keep_their_sides_and_orders(expression):
    assert str(to_sympy(from_sympy(expression))) == str(expression)


@pytest.mark.parametrize(
    "variable",
    [stats.NegativeBinomial("X", 2, sympy.Rational(1, 3)), stats.LogNormal("X", 1, 2), stats.GammaInverse("X", 3, 2)],
)
def test_a_law_keeps_the_density_that_sympy_gives_it(variable):
    [fact] = claim_from_sympy(variable > 0).hypotheses
    ours = to_sympy(law_density(fact.args[1], number(3)))
    assert float(ours) == pytest.approx(float(variable.pspace.distribution.pdf(3)))
