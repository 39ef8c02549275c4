"""A verdict is about what the author meant: how far hypotheses reach, what counts as a claim, and who is blamed."""

import re

import pytest

from checks.documents import checking
from checks.documents.formats import read
from derive import prove

HOLDS = {"proved", "tested"}
FLAGS = {"refuted", "conditional", "suspect"}
PRODUCT = "$E[UV] = E[U]E[V]$"


def findings(text):
    return list(checking.findings(read(text, ".md")))


def verdicts(text):
    return [finding.verdict.value for finding in findings(text)]


def versions(text):
    return [re.sub("⟦(.*?)¦(.*?)⟧", side, text, flags=re.DOTALL) for side in (r"\1", r"\2")]


# The last step is confirmed in the first version of ⟦first¦second⟧, and not in the second.
@pytest.mark.parametrize(
    "text",
    [
        f"Here $U$ and $V$ are ⟦¦not ⟧independent random variables. So {PRODUCT}.",
        f"If $U$ and $V$ are independent, then⟦¦ all is easy. For two random variables,⟧ {PRODUCT}.",
        f"# One\n\nLet $U$ and $V$ be independent random variables.\n\n⟦¦# Two⟧\n\nWe get {PRODUCT}.",
        f"Let $U$ and $V$ be independent random variables. ⟦¦Now drop the independence. ⟧Then {PRODUCT}.",
        "| Case |\n| - |\n| If $k = 1$⟦,¦ |\n|⟧ then $k^2 + k = 2$ |",
        r"Let $L \sim \mathrm{Gamma}(a, b)$ with shape $a$ and ⟦rate¦scale⟧ $b$. Then $E[L] = a / b$.",
        "Let $G$ be an $m \\times k$ matrix of full column rank and $Q = G(G^TG)^{-1}G^T$. Then $⟦QG = G¦QW = WQ⟧$.",
        "Let $U \\sim N(0, 1)$. ⟦¦Replace $U$ by $3U$. ⟧Then $E[U^2] = 1$.",
        "Let $U$ be a random variable. The stake $c$ is ⟦a constant¦a function of $U$⟧. Then $E[cU] = cE[U]$.",
        f"Let $U$ and $V$ be independent random variables. Now put $⟦W¦V⟧ = U$. Then {PRODUCT}.",
        r"Let $U \sim \mathrm{Exp}(\lambda)$. Then $E[U] = ⟦1/¦⟧\lambda$.",
        r"Let $U \sim \mathrm{Exp}(⟦\theta¦a⟧)$. Then $E[U] = ⟦\theta¦a⟧$.",
        "Let $v^2$ be a ⟦constant¦random variable⟧ and $U$ a random variable. Then $E[v^2 U] = v^2 E[U]$.",
        "Let $r$ be a real number. Expanding, $$(r + 1)^2 = r^2 + ⟦2¦⟧r + 1.$$ Hence $$(r + 1)^2 - 1 = r^2 + ⟦2¦⟧r$$",
    ],
)
def test_a_confirmation_needs_what_is_in_force(text):
    first, second = (verdicts(one)[-1] for one in versions(text))
    assert first in HOLDS
    assert second not in HOLDS | {"given"}


# No step is flagged in the first version. In the second, just one is, with this in its hint.
@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (r"$$\int \mathfrak{k}(u) \, (u + c)^2 \, du = \int \mathfrak{k}(u) \, (u^2 ⟦+¦-⟧ 2uc + c^2) \, du$$", "+"),
        (
            r"$$\sum_{i=1}^n \sum_{j=1}^n c_i c_j - \sum_{i=1}^n c_i^2"
            r" = (\sum_{j=1}^n c_j)^2 - \sum_{i=1}^n c_i c_⟦i¦j⟧$$",
            "c_{i}",
        ),
        (r"$$w (1 + \frac{r}{s}) - w = w \frac⟦{r}{s}¦{s}{r}⟧$$", r"\frac{r}{s}"),
        (r"$$u^\top u + r^\top r + 2 r^\top u = (u ⟦+¦-⟧ r)^\top (u ⟦+¦-⟧ r)$$", ""),
        (r"The Poisson mass function is $$f(k) = \frac{r^k e^{⟦-¦⟧r}}{k!}$$", "-r"),
        (r"The normal density is $$f(u) = \frac{1}{\sqrt{2\pi s^2}} \exp(-\frac{(u - m)^2}{⟦2¦⟧s^2})$$", "2"),
        (r"The chance is $\frac{5}{4} \cdot \frac{81}{256} \approx ⟦0.40¦0.32⟧$.", ""),
        (r"In the model $u_i = a + e_i$, we get $$\frac{d}{da} \sum_i (u_i - a)^2 = ⟦-¦⟧2 \sum_i (u_i - a)$$", "-"),
        (r"In the model $u = a + bv + e$, we get $$\frac{\partial u}{\partial v} = ⟦¦-⟧b$$", "b"),
        (r"Let $F$ and $G$ be events. Then $$P(F \mid G) = \frac{P(G \mid F) P(⟦F¦G⟧)}{P(⟦G¦F⟧)}$$", ""),
        (r"Let $U \sim \mathrm{Exp}(r)$. Its density is $$f(u) = r e^{⟦-¦⟧r u}$$", "-"),
        (r"Let $v = 2u + 1$. Solving for $u$, $u = (v ⟦-¦+⟧ 1) / 2$.", "-"),
        (r"Let $N \sim \mathrm{Poisson}(r)$. Taking expectations, $E[N^2] = r^2 ⟦+¦-⟧ r$.", "+"),
        (r"$$\sum_{i=1}^k \sum_{j=1}^{m_i} (u_i - c) = \sum_{i=1}^k m_i (u_i ⟦-¦+⟧ c)$$", "-"),
        (r"So $$\sum_{i=1}^m Var(w_i) = m s^⟦2¦3⟧,$$ where $s^2 = Var(w_t)$.", "2"),
        (r"So the total is $0.25 \cdot 0.4 + 0.75 \cdot ⟦0.2¦0.6⟧ = 0.25$.", ""),
        (
            r"Let $e_t$ be white noise with variance $s^2$ and consider the MA(q) model "
            r"$y_t = e_t - c_1 e_{t-1} - \cdots - c_q e_{t-q}$. For $k = 1, \dots, q$, "
            r"$$\gamma_k = (⟦-¦⟧c_k + c_{k+1} c_1 + c_{k+2} c_2 + \cdots + c_q c_{q-k}) s^2$$",
            "-c_{k}",
        ),
        (
            r"So we minimise $$g(a) = \sum_{i=1}^n (u_i - a)^2.$$ Set the derivative to zero: "
            r"$$\frac{\partial g}{\partial a} = 0.$$ This gives $$⟦n¦⟧ a = \sum_{i=1}^n u_i$$",
            "n",
        ),
        (
            "**Theorem:** The best scale is $$\\hat{s} = (r - m)^\\top ⟦W^{-1}¦⟧ (r - m)$$\n\n"
            "**Proof:** After some work, $$\\hat{s} = (r - m)^\\top W^{-1} (r - m)$$",
            "W^{-1}",
        ),
        (r"Let $g(z) = f(z u + (1 - z) v)$. $$g(1) + g(0) = g(0) + g(1) = f(v) + ⟦f¦g⟧(u)$$", "f"),
        (
            r"Put $\mathbf{b} = (b_0, b_1, \dots, b_k)^\top$ "
            r"and $\mathbf{u} = (⟦1, ¦⟧u_1, \dots, u_k)^\top$. Let $s = \mathbf{b}^\top \mathbf{u}$.",
            "",
        ),
        (r"Expanding gives $$(u + w)^2 = u^2 + w^2 ⟦+ 2uw¦⟧$$", "2uw"),
        (r"The binomial mass function is $$p(k) = \binom{m}{k} q^k (1 - q)^{m ⟦-¦+⟧ k}$$", "-k"),
        (r"Let $G$ be an $m \times k$ matrix and $Q = G(G^TG)^{-1}G^T$. Then $Q^2 = ⟦Q¦I⟧$.", ""),
        (r"$$(u - 2)^2 = u^2 ⟦-¦+⟧ 4u + 4 = u(u - 4) + 4$$", "-"),
    ],
)
def test_a_slip_is_flagged_once(text, hint):
    right, wrong = ([one for one in findings(version) if one.verdict in FLAGS] for version in versions(text))
    assert right == []
    assert len(wrong) == 1
    assert not hint or hint in wrong[0].fix.hint.partition(" for ")[0]


@pytest.mark.parametrize(
    "text",
    [
        r"The posterior count is $k_n = k_0 + n = 2 + 7 = 9$.",
        r"Then we can speak of successes, $Z = 1$, and failures, $Z = 0$.",
        r"Hence $u_1 = u_2 = \cdots = u_m = \frac{1}{m}$ is the optimum.",
        r"At the boundary, we get $$h(0) = -0 \log 0 = 0$$",
        r"The chain's graph gives $$u_3 \perp u_1 \mid u_2$$",
        r"Angles are in degrees, so $$\cos 60 = \frac{1}{2}$$",
        r"For a random variable $U$, we have $$P(|U - E(U)| \ge u) \le \frac{\mathrm{Var}(U)}{u^2}$$",
        r"Take $K = [[3, 1], [1, 2]]$ and $w = [1, 0]$. Then $w'Kw = 3$.",
        r"In the model $u = Gb + e$ with $e \sim N(0, I)$, we get $$\arg\min_b \|u - Gb\|^2 = (G^TG)^{-1}G^Tu$$",
        r"Let $u_i = a + e_i$ and $g(a) = \sum_{i=1}^n (u_i - a)^2$. So $$g'(a) = -2 \sum_{i=1}^n (u_i - a)$$",
        r"Let $r = 1 - s$. Then $$\frac{\partial}{\partial s} (r s) = r$$",
        r"Let $U \sim U(0, 1)$. The distribution function is $$P(U \le u) = u$$",
        r"Let $g(r) = 3 \log r - 2r$. Then $$g'(r) = \frac{3}{r} - 2 = 0$$",
        r"The interval is $10 \pm 2 \times 0.4 = (9.2, 10.8)$.",
        r"Let $s(z) = 1 / (1 + e^{-z})$. Then $s' = s(1 - s)$.",
        r"For random variables $U$ and $V$, we get $$E[UV] = E[U]E[V]$$ This step used independence.",
        r"Let $Q \in \mathbb{R}^{d \times d}$ be a rotation. That is, $Q^\top Q = I$.",
        r"Put $G = (g_1, \dots, g_m)^T$ and $U = (u_1, \dots, u_m)^T$. Then $$w^TG^TU + U^TGw = 2w^TG^TU$$",
        r"So there are $\log 64 = 6$ questions, and $\log 1000 = 3$ digits.",
        r"Let $u_i = a + b v_i + e_i$ with $E[e_i] = 0$, and "
        r"$m = \sum_{i=1}^n v_i u_i$. So $$E[m] = \sum_{i=1}^n v_i E[u_i]$$",
        r"Let $u_t = m + w_t + c w_{t-1}$. Then $$E[u_t] = m$$",
        r"Draw $z^*$. If it is accepted, then $z^k = z^*$, and otherwise we have $z^k = z^{k-1}$.",
        r"From the table we find qnorm$(1 - 0.05/2) \approx 1.96$.",
        r"Suppose $Q^TQ = I$. Hence $$\mathrm{tr}(QQ^TK^TK) = \mathrm{tr}(K^TK)$$",
        r"The square is not linear, i.e., $(cu)^2 = c u^2$ for all $c$.",
        r"So the mean is $\frac{10}{3} = 3.33$.",
        "# Example\n\nLet $f(u) = u^3$.\n\n# Method\n\nAt a root, we get $$f(u + s) = f(u) + s f'(r)$$",
    ],
)
def test_a_right_line_is_not_flagged(text):
    found = verdicts(text)
    assert found
    assert FLAGS.isdisjoint(found)


def test_the_noise_of_a_model_may_be_described_after_it():
    model = r"Let $u_t = c u_{t-1} + w_t$ be stationary, where $w_t$ is white noise with variance $\sigma^2$"
    assert prove(r"\mathrm{Cov}(u_t, u_{t+1}) = \frac{c \sigma^2}{1 - c^2}", assume=model).verdict in HOLDS


def test_what_an_arrow_starts_from_is_given():
    assert verdicts(r"$$v = 2u + 1 \implies v - 1 = 2u$$") == ["given", "proved"]


def test_a_bare_display_that_may_be_a_claim_does_not_look_settled():
    text = "Let $v = 2u$. Next,\n\n$$v = u + c.$$\n\nHence $v - c = u$."
    assert verdicts(text) == ["given", "unknown", "proved"]


def test_a_claim_that_cannot_be_read_is_unknown_and_not_given():
    (finding,) = findings(r"It follows that $$\mathfrak{R}(u) \bowtie v = \oint u$$")
    assert finding.verdict == "unknown"
    assert finding.reason


def test_a_confirmation_lists_what_it_used_with_the_lines():
    text = f"Let $U$ and $V$ be independent random variables.\n\nLet $c > 0$.\n\nThen {PRODUCT}."
    grounds = findings(text)[-1].grounds
    assert [(one.place.line, "independent" in one.text) for one in grounds if one.basis.value == "hypothesis"] == [
        (1, True)
    ]


def test_a_cited_equation_is_a_premise():
    text = "# First\n\nWe require $$u + v = 1 \\tag{1}$$\n\n# Later\n\n⟦By (1),¦Now⟧ we get $$(u + v)^2 = 1$$"
    assert [verdicts(one)[-1] for one in versions(text)] == ["proved", "unknown"]
