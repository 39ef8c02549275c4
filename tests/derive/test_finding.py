"""Closed forms of each kind: written as a textbook has them, proved in steps, and computed by their own code."""

import json

import numpy as np
import pytest
from scipy import special

import derive
from checks import audit, check_document
from checks.cli import main
from derive.finding import BadQuestion, NoCode, answers
from derive.finding.code import numpy_code
from derive.finding.code.loading import loaded
from derive.finding.code.trial import require_agreement
from derive.latex.writing import to_text
from derive.steps.worksheet import Calculation, Line
from derive.terms import gradient, inv, matrix, norm, scalar, size, vector

DATA = r"Let $X$ be an $n \times p$ matrix, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^p$."
SQUARE = r"Let $A$, $B$ and $C$ be $p \times p$ matrices."
MODEL = (
    r"Let $y = X\beta + \varepsilon$, where $X$ is a fixed $n \times p$ matrix of full column rank and $\varepsilon$ "
    r"has mean $0$ and covariance $\sigma^2 I$. Let $H = X(X^\top X)^{-1}X^\top$."
)
AR = (
    r"Let $u_t$ be the stationary solution of $u_t = \rho u_{t-1} + z_t$, where $z_t$ is white noise with variance "
    r"$s^2$ and $|\rho| < 1$. Let $h$ be a positive integer."
)
LOGISTIC = r"\sum_{i=1}^n \log(1 + e^{-y_i (Xw)_i})"

rng = np.random.default_rng(3)
X, y, w = rng.normal(size=(6, 3)), rng.normal(size=6), rng.normal(size=3)
A, B, C = rng.normal(size=(3, 3, 3))
VALUES = {"X": X, "y": y, "w": w, "A": A, "B": B, "C": C, "a": 2.5, "b": 0.7, "rho": 0.5, "s": 1.2, "h": 3, "m": 4}
VALUES |= {"sigma": 1.5, "x": 2}
hat, margin = X @ np.linalg.pinv(X), special.expit(X @ w)


@pytest.mark.parametrize(
    ("expression", "assume", "written", "value"),
    [
        (r"\nabla_w \|y - Xw\|^2", DATA, "−2Xᵀ(y − Xw)", 2 * X.T @ (X @ w - y)),
        (r"\nabla_C \operatorname{tr}(A C^{-1})", SQUARE, "−C⁻ᵀAᵀC⁻ᵀ", -(np.linalg.inv(C) @ A @ np.linalg.inv(C)).T),
        (r"\nabla_w^2 \sum_{i=1}^n \log(1 + e^{(Xw)_i})", DATA, None, X.T * (margin * (1 - margin)) @ X),
        (r"\arg\min_w \|y - Xw\|^2", DATA, "(XᵀX)⁻¹Xᵀy", np.linalg.pinv(X) @ y),
        (r"\arg\min_{v : X^\top v = w} \|v\|^2", DATA, "X(XᵀX)⁻¹w", np.linalg.pinv(X).T @ w),
        (r"\arg\max_{0 < q < 1} q^a (1 - q)^b", "Let $a > 0$ and $b > 0$.", "a/(a + b)", 2.5 / 3.2),
        (r"\operatorname{Var}(Hy)", MODEL, "σ²H", 2.25 * hat),
        (r"\operatorname{Var}(u_{t+h} - \rho^h u_t)", AR, "s²(1 − ρ^(2h))/(1 − ρ²)", 1.44 * (1 + 0.25 + 0.0625)),
        (r"E[Y]", r"Let $N \sim \mathrm{Poisson}(a)$ and $Y \mid N \sim \mathrm{Bin}(N, b)$.", "ab", 1.75),
        (
            r"\int_0^\infty t^{a-1} e^{-t/b} \, dt",
            "Let $a > 0$ and $b > 0$.",
            "b^a Γ(a)",
            0.7**2.5 * special.gamma(2.5),
        ),
        (r"\sum_{k=1}^m k(k + 1)", "Let $m$ be a positive integer.", "m(m + 1)(m + 2)/3", 40),
    ],
)
def test_a_closed_form_is_tidy_proved_in_steps_and_computed(expression, assume, written, value):
    found = derive.find(expression, assume)
    assert found.verdict == "proved" and len(found.steps) >= 2
    assert written is None or to_text(found.term) == written
    assert not any("tested" in step.reason for step in found.steps)
    assert found.function()(**{name: VALUES[name] for name in found.arguments}) == pytest.approx(value)


def test_an_equation_is_solved_for_its_unknown():
    found = derive.find("A Y + Y = B", SQUARE, solve_for="Y")
    assert (found.verdict, to_text(found.term)) == ("proved", "(A + Iₚ)⁻¹B")
    assert "invertible" in found.latex()


def test_the_answer_uses_only_the_symbols_asked_for():
    assert to_text(derive.find(r"\operatorname{Var}(Hy)", MODEL, in_terms_of=r"X, \sigma").term) == "σ²X(XᵀX)⁻¹Xᵀ"
    refused = derive.find(r"\operatorname{Var}(Hy)", MODEL, in_terms_of="H")
    assert refused.result is None and r"without $\sigma$" in refused.reason


def test_without_a_closed_form_there_is_the_first_order_condition(capsys):
    assert main(["derive", rf"\arg\min_w {LOGISTIC}", "--assume", DATA, "--format", "json"]) == 1
    [result] = json.loads(capsys.readouterr().out)["results"]
    assert (result["verdict"], result["result"], result["code"]) == ("unknown", None, None)
    assert "no closed form" in result["reason"] and result["condition"].endswith(r"= \mathbf{0}")


@pytest.mark.parametrize(
    "expression", [r"\arg\max_x (x - a)^2", r"\arg\min_{x \ge 0} (x - a)^2", r"\arg\min_x (x^3 - 3x)"]
)
def test_a_stationary_point_that_is_no_optimum_is_not_an_answer(expression):
    assert derive.find(expression, "Let $a$ be a real number.").result is None


def test_a_wrong_guess_never_comes_out(monkeypatch):
    v = vector("v", size("n"))
    monkeypatch.setattr(answers, "calculated", lambda sheet, term: Calculation(term, (Line(3 * v, "guessing"),)))
    found = derive.find(gradient(norm(v) ** 2, v))
    assert (found.verdict, to_text(found.term)) == ("proved", "2v")
    assert not any("guessing" in step.reason for step in found.steps)


def test_an_assumption_that_is_not_understood_stops_the_answer():
    found = derive.find(r"\nabla_w w^\top A w", r"Let $A$ be a $p \times p$ matrix that wobbles with $w$.")
    assert found.result is None and "wobbles" in found.reason
    with pytest.raises(NoCode):
        found.code()


@pytest.mark.parametrize(
    ("expression", "options", "words"),
    [
        (r"\frac{1}{", {}, "cannot read"),
        ("a < b", {}, "statement"),
        ("a x = b", {}, "name its unknown"),
        ("a x = b", {"solve_for": "z"}, "no symbol z"),
        ("a + a", {"solve_for": "a"}, "goes with an equation"),
    ],
)
def test_a_bad_question_is_named(expression, options, words):
    with pytest.raises(BadQuestion, match=words):
        derive.find(expression, **options)


def test_a_printed_derivation_is_confirmed_line_by_line(tmp_path):
    found = derive.find(r"\nabla_w (\|y - Xw\|^2 + 3 w^\top w)", DATA)
    (page := tmp_path / "notes.tex").write_text(found.latex(), encoding="utf-8")
    verdicts = [finding.verdict for finding in check_document(page)]
    assert set(verdicts) <= {"proved", "given"} and verdicts.count("proved") > len(found.steps)
    assert "<math" in found._repr_html_()


def test_woodbury_is_proved_by_multiplying(capsys):
    statement = r"(A + BC)^{-1} = A^{-1} - A^{-1} B (I + C A^{-1} B)^{-1} C A^{-1}"
    assert main(["prove", statement, "--assume", SQUARE, "--format", "json"]) == 0
    reasons = [step["reason"] for step in json.loads(capsys.readouterr().out)["results"][0]["steps"]]
    assert reasons[:4] == ["expanding", "cancelling inverses", "taking out common factors", "cancelling the inverse"]


def test_the_code_does_not_overflow_and_passes_its_audit():
    found = derive.find(rf"\nabla_w {LOGISTIC}", DATA)
    with np.errstate(over="raise"):
        assert np.isfinite(found.function()(X=X, y=y, w=1e4 * w)).all()
    assert "for " not in found.code()
    small = derive.find(r"\frac{d}{dx} \log(1 + e^x)")
    assert audit(small.function(), formula=small.result).verdict == "correct"


def source(term):
    return numpy_code(term).source


def test_the_code_solves_shares_and_takes_the_cheap_order():
    n, p = size("n"), size("p")
    S, Z, v = matrix("S", p, p), matrix("Z", n, p), vector("v", p)
    assert "Z.T @ (Z @ v)" in source(Z.T * Z * v)
    ratio = source(inv(S) * v / (v.T * inv(S) * v))
    assert ratio.count("np.linalg.solve") == 1 and "inv" not in ratio


def test_a_mistranslation_is_refused():
    v = vector("v", size("n"))
    require_agreement(2 * v, "def formula(v): return 2 * v", {"v": v}, ())
    with pytest.raises(NoCode, match="does not agree"):
        require_agreement(2 * v, "def formula(v): return 2 * v[::-1]", {"v": v}, ())


def test_no_name_reaches_the_code_as_it_was_typed():
    names = ["__import__('os').getcwd()", "lambda", "np", "np", "2\nraise", "因", "formula"]
    symbols = [scalar(name + "'" * place) if place == 3 else scalar(name) for place, name in enumerate(names)]
    text = source(sum(symbols[1:], symbols[0]))
    assert text.isascii() and not set("'\"") & set(text)
    assert loaded(text)(*range(len(names))) == 21


def test_what_convergence_needs_is_assumed_and_listed():
    found = derive.find(r"\int_0^\infty e^{-bx} \, dx")
    assert (found.verdict, list(map(to_text, found.assumptions))) == ("proved", ["b > 0"])
