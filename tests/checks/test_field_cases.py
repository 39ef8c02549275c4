"""Ways of writing that are common in lecture notes, and that a checker can easily take for mistakes."""

import pytest

from checks.documents.checking import findings
from checks.documents.formats import read
from derive.results import Verdict

ALARMS = (Verdict.REFUTED, Verdict.CONDITIONAL)
CONFIRMED = (Verdict.PROVED, Verdict.TESTED)


def verdicts(text, suffix=".md"):
    return [finding.verdict for finding in findings(read(text, suffix))]


RIGHT = {
    "a list numbered by size": r"""
        Let $c_1, \ldots, c_n$ be real numbers, largest in magnitude first, so $|c_1| > |c_2|$.""",
    "a claim that comes before its definition": r"""
        We want the hat matrix to be its own square: $$G^2 = G.$$
        The hat matrix is given by $$G = Z (Z^\top Z)^{-1} Z^\top.$$""",
    "a derivative set to zero after a word of consequence": r"""
        于是：$$\frac{\partial}{\partial c} \sum_{i=1}^m (z_i - c)^2 = 0
        \longrightarrow c = \frac{1}{m} \sum_{i=1}^m z_i$$""",
    "conditions announced in the sentence before": r"""
        Next we set both derivatives equal to zero and solve.

        $$\sum_{i=1}^n (v_i - a - b u_i) = 0$$""",
    "a bar that covers the index": r"""
        Setting the derivative to zero gives $$0 = \sum_{i=1}^n (v_i - a).$$
        Hence $$0 = \sum_{i=1}^n (v_i - \bar{v_i}).$$""",
    "a percent sign used as a unit": r"On average that is $4 \times 0.5 + 8 \times 0.5 = 6\%$.",
    "a pair of indices after the word matrix": "Read the picture like a matrix: $(i,j) = (1,1)$ is its first cell.",
    "a model with a condition on its moments": r"""
        So the slope $b$ of $$\begin{aligned} v_i &= u_i' b + e_i \\ E[u_i e_i] &= 0 \end{aligned}$$
        can be written in closed form.""",
    "a condition in words after the formula": r"We have $\frac{1}{n} \sum_{i=1}^n r_i = 0$ if there is an intercept.",
    "an objective that is named and spelt out at once": r"""
        Then $$\hat b = \arg\max_b Q(b) = \arg\max_b (2 a b - b^2).$$""",
    "a definition of a standard function": r"""
        我们选取阈值函数为：$$sign(z) = \begin{cases} 1, & z \ge 0 \\ -1, & z < 0 \end{cases}$$""",
    "columns set side by side": r"""
        Let $\mathbf{p}$ and $\mathbf{q}$ be vectors in $\mathbb{R}^2$.
        Form the matrix $\mathbf{M} = (\mathbf{p} \; \mathbf{q})$.""",
    "vectors given by their coordinates": r"""
        The box is spanned by the vectors $(h_1, 0)$ and $(0, h_2)$. So
        $$h_1 h_2 a - h_1 h_2 b = h_1 h_2 (a - b).$$""",
    "a choice of shapes": r"""
        If $\mathbf{F}$ and $\mathbf{Z}$ are vectors or matrices that fit, then
        $$E[\mathbf{F} \mathbf{Z} + \mathbf{Z}] = E[\mathbf{F} \mathbf{Z}] + E[\mathbf{Z}].$$""",
    "a matrix given by its rows": r"""
        Write $Z = (z_1, \dots, z_m)^T$ and $V = (v_1, \dots, v_m)^T$. Then
        $$(b^T Z^T - V^T)(Z b - V) = b^T Z^T Z b - 2 b^T Z^T V + V^T V.$$""",
}


def unindented(text):
    return "\n".join(line.strip() for line in text.splitlines())


@pytest.mark.parametrize("name", RIGHT)
def test_right_lines_are_left_alone(name):
    found = verdicts(unindented(RIGHT[name]))
    assert found
    assert not set(found).intersection(ALARMS)


def test_the_odd_one_out_of_a_chain_is_refuted():
    text = r"$$Cov(U + V, W) = E[(U + V) W] = Cov(U, W) + Cov(V, W)$$"
    assert set(verdicts(text)).intersection(ALARMS)


def test_a_small_t_transposes_a_vector():
    assert verdicts(r"So $\mathbf{p}^t \mathbf{q} = \mathbf{q}^t \mathbf{p}$.")[0] in CONFIRMED


def test_tildes_that_space_a_formula_open_no_fence():
    text = "$$\n(a+b)^2 = a^2 + 2ab + b^2\n~~~~ \\text{and} ~~~~\n2(a+b) = 2a + 2b\n$$\n\nThen $a + a = 2a$.\n"
    assert verdicts(text) == [Verdict.PROVED] * 3


def test_a_fence_of_tildes_still_hides_code():
    assert verdicts("$$a + a = 2a$$\n~~~\n$$a + a = 3a$$\n~~~\n$$b + b = 2b$$\n") == [Verdict.PROVED] * 2


def test_a_formula_with_a_computed_value_is_not_judged():
    text = "The slope is $b = `r round(fit$b, 2)`$, or $`r 100 * fit$b`\\%$. Also $a + a = 2a$.\n"
    assert verdicts(text, ".Rmd") == [Verdict.GIVEN, Verdict.PROVED]
