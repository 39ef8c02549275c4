"""`derive.prove`, from LaTeX, terms and SymPy."""

import pytest

import derive
from derive import terms

SQUARE = r"Let $K$ and $M$ be $d \times d$ matrices."


@pytest.mark.parametrize(
    ("statement", "assume", "verdict"),
    [
        (r"(KM)^\top = M^\top K^\top", SQUARE, "proved"),
        (r"$(KM)^\top = MK$", SQUARE, "conditional"),
        (r"(KM)^\top = MK", [SQUARE, "K and M are symmetric"], "proved"),
        (r"(KM)^\top = KM", [SQUARE, "K and M are symmetric"], "refuted"),
        (r"(u+v)^2 = u^2 + 2uv + v^2 = (v+u)^2", (), "proved"),
        (r"\sqrt{u^2} = u", "u > 0", "proved"),
        (r"\sqrt{u^2} = u", (), "refuted"),
        (r"G G = G", r"Let $G$ be a $d \times k$ matrix.", "refuted"),
        (r"K^\top = K", r"Let $K$ be a $d \times d$ Hankel matrix.", "unknown"),
        (r"u = u + 1", "Let $u > 1$ and $u < 0$.", "unknown"),
    ],
)
def test_verdicts(statement, assume, verdict):
    assert derive.prove(statement, assume=assume).verdict == verdict


def test_a_conditional_names_its_assumption_and_keeps_its_counterexample():
    found = derive.prove(r"\mathrm{Var}(U+V) = \mathrm{Var}(U) + \mathrm{Var}(V)", "Let $U$, $V$ be random variables.")
    assert found.verdict == "conditional"
    assert "$U$ and $V$ be independent" in found.reason
    assert found.counterexample is not None


def test_a_refutation_offers_an_edit_that_still_says_something():
    assert "$MK$ for $KM$" in derive.prove(r"(KM)^\top = KM", [SQUARE, "K and M are symmetric"]).reason


def test_unreadable_latex_gives_the_place():
    found = derive.prove(r"u + = 1")
    assert found.verdict == "unknown"
    assert "character" in found.reason


def test_terms_take_terms_or_sentences_as_assumptions():
    d = terms.size("d")
    K = terms.matrix("K", d, d)
    claim = terms.eq(K.T * K, K * K)
    assert derive.prove(claim).verdict == "conditional"
    assert derive.prove(claim, terms.symmetric(K)).verdict == "proved"
    assert derive.prove(claim, "Let $K$ be symmetric.").verdict == "proved"


def test_sympy():
    sympy = pytest.importorskip("sympy")
    u = sympy.Symbol("u", real=True)
    assert derive.prove(sympy.Gt(u**3, u), assume=sympy.Gt(u, 1)).verdict == "proved"
    assert derive.prove(sympy.Gt(u**3, u)).verdict == "refuted"


def test_a_python_comparison_is_explained():
    with pytest.raises(TypeError, match="=="):
        derive.prove(False)
