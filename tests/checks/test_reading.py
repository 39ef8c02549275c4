"""Whole small documents: slips are caught, and what only looks like one is left alone."""

import re

import pytest

from checks.documents import checking
from checks.documents.formats import read
from derive.inquiry import examination

HOLDS = {"proved", "tested"}
ALARMS = {"refuted", "conditional"}


def findings(text):
    return list(checking.findings(read(text, ".md")))


def verdicts(text):
    return [finding.verdict.value for finding in findings(text)]


# Each has its right and its wrong form as ⟦right¦wrong⟧, and ends with the step in question.
SLIPS = [
    r"Assume that $K$ and $M$ are nonsingular, of size $d \times d$. $$(KM)^{-1} = ⟦M^{-1}K^{-1}¦K^{-1}M^{-1}⟧$$",
    r"For a $d \times d$ matrix $K$ and a scalar $c$, $$\det(cK) = ⟦c^d¦c⟧ \det(K)$$",
    r"If $N$ is Poisson with rate $r > 0$, its second moment works out to $$E[N^2] = r^2 ⟦+¦-⟧ r$$",
    r"Let $U$, $V$ be independent random variables. Then $Var(U - V) = Var(U) ⟦+¦-⟧ Var(V)$.",
    r"Suppose $Y_1, \dots, Y_m$ are independent, each with mean $a$ and variance $v$. Then "
    r"$$Var(\sum_{i=1}^m Y_i) = ⟦m¦m^2⟧ v$$",
    r"Take the MA(2) model $y_t = e_t + a e_{t-1} + b e_{t-2}$ with white noise $e_t$. Then "
    r"$$\rho_2 = \frac{⟦b¦-b⟧}{1 + a^2 + b^2}$$",
    r"The AR(1) model $y_t = a y_{t-1} + e_t$, with $e_t$ white noise, is causal exactly when $⟦|a|¦a⟧ < 1$.",
    r"Setting the derivative to zero, $$-2 \sum_{i=1}^n (u_i - m) = 0,$$ and therefore $$n m = ⟦¦-⟧\sum_{i=1}^n u_i$$",
    r"设 $K$ 为 $d$ 阶对称矩阵，$u$ 是 $d$ 维列向量，求导得 $$\frac{\partial u^T K u}{\partial u} = ⟦2¦⟧Ku$$",
    r"$$\frac{\partial a^T W b}{\partial W} = ⟦a b^T¦b a^T⟧,$$ where $a \in \mathbb{R}^m$, $b \in \mathbb{R}^k$ and "
    r"$W \in \mathbb{R}^{m \times k}$.",
    r"Let $G$ be an $m \times k$ matrix, $u$ an $m$-vector and $b$ a $k$-vector. Expanding, "
    r"$$(u - Gb)^T(u - Gb) = ⟦u^Tu - 2b^TG^Tu + b^TG^TGb¦u^Tu - b^TG^Tu + b^Tb⟧$$",
    r"The variance of a fair die is $\frac{91}{6} - \frac{49}{4} = ⟦\frac{35}{12}¦\frac{35}{6}⟧$.",
    r"Here $F$ is a known $d \times d$ matrix and $s$ has covariance $P$. So $$Cov(Fs) = ⟦F P F^T¦F P F⟧$$",
    r"Let $K$ be ⟦a symmetric¦a⟧ $d \times d$ matrix and $u \in \mathbb{R}^d$. Then $$\nabla_u (u^\top K u) = 2Ku$$",
]


@pytest.mark.parametrize("text", SLIPS)
def test_a_slip_is_caught_and_its_correction_confirmed(text):
    right, wrong = (verdicts(re.sub("⟦(.*?)¦(.*?)⟧", side, text)) for side in (r"\1", r"\2"))
    assert set(right) - {"given"} <= HOLDS
    assert set(right) & HOLDS
    assert set(wrong) & ALARMS


@pytest.mark.parametrize(
    "text",
    [
        r"Let $G$ be an $m \times k$ matrix, $u \in \mathbb{R}^m$ and $b \in \mathbb{R}^k$. $$G^T G b = G^T u$$",
        r"So: $$\frac{\partial}{\partial m} \sum_{i=1}^N (u_i - m)^2 = 0$$",
        "Set the derivative to zero.\n$$\\sum_{i=1}^n (u_i - m) = 0$$",
        r"Let $v$ be the eigenvector for the largest eigenvalue. Then $$c v - c v v^T v = 0$$",
        "One version is $$S = \\frac{1}{n-1} \\sum_i u_i^2$$\n\nAnother is $$S = \\frac{1}{n} \\sum_i u_i^2$$",
        "- $J(u) = u^2$\n- $J(u) = u^3$",
        r"It is tempting to write $$(u+v)^2 = u^2 + v^2.$$",
        r"Assume $\bar u = \bar v = 0$. Then $$\sum_{i=1}^n (v_i - \bar v)^2 = \sum_{i=1}^n v_i^2$$",
        r"For $a > 1$, $$\max(a, 1) = a.$$" "\n\n" r"Now let $a < 1$. Then $$\max(a, 1) = 1.$$",
        r"We pay $5 \times 0.2 + 10 \times 0.8 = 9\%$.",
        r"Let $K$ be a $d \times d$ Hankel matrix. Then $$K K^T = K K$$",
    ],
)
def test_no_alarm(text):
    assert not set(verdicts(text)) & ALARMS


def test_the_first_step_defines_and_the_second_is_checked():
    assert verdicts("$$L = (u+v)^2 = u^2 + 2uv + v^2$$") == ["given", "proved"]


def test_a_wrong_row_is_refuted_once_with_its_repair():
    found = findings("$$(u-v)^2 = u^2 + 2uv + v^2 = (v-u)^2$$")
    assert [finding.verdict for finding in found] == ["refuted", "unknown"]
    assert found[0].fix is not None


def test_a_conditional_says_what_to_declare():
    (finding,) = findings("Let $U$ and $V$ be random variables. Then $$E[UV] = E[U] E[V]$$")
    assert (finding.verdict, finding.advice) == ("conditional", "Let $U$ and $V$ be independent.")


def test_an_unknown_names_the_symbol_that_is_missing():
    last = findings(r"$$r = \sum_i u_i v_i = \hat\theta \sum_i u_i^2$$")[-1]
    assert last.verdict == "unknown"
    assert r"\hat{\theta}" in last.advice


def test_a_comment_adds_an_assumption_that_outlasts_a_declaration():
    text = "Let $K$ be a $d \\times d$ matrix. Then $$K K^T = K^T K$$"
    assert verdicts(text) == ["conditional"]
    assert verdicts("<!-- quod: assume $K$ is symmetric -->\n\n" + text) == ["proved"]


def test_a_new_declaration_drops_the_old_hypotheses():
    step = "Then $$K K^T = K^T K$$\n\n"
    text = f"Let $K$ be a symmetric $d \\times d$ matrix. {step}# Next\n\nLet $K$ be an $m \\times m$ matrix. {step}"
    assert verdicts(text) == ["proved", "conditional"]


def test_contradictory_hypotheses_prove_nothing_and_are_reported():
    found = findings("Let $u > 1$ and $u < 0$. Then $$u^2 = u^3 + u$$")
    assert not {finding.verdict.value for finding in found} & (HOLDS | ALARMS)
    assert any("contradict" in finding.reason for finding in found)


def test_a_fault_in_one_step_spares_the_rest(monkeypatch):
    attempt = examination.attempt
    monkeypatch.setattr(
        examination, "attempt", lambda setting, step: 1 / 0 if "v" in step.latex else attempt(setting, step)
    )
    assert verdicts("$$v + v = 2v$$\n\n$$u + u = 2u$$") == ["unknown", "proved"]
