from fractions import Fraction
from xml.etree import ElementTree

import pytest

from derive.latex.writing import (
    clauses,
    declarations,
    definitions,
    describe,
    prose_to_html,
    prose_to_latex,
    prose_to_text,
    safe_math,
    to_latex,
    to_mathml,
    to_text,
)
from derive.latex.writing.meanings import labelled
from derive.latex.writing.tokens import strictly
from derive.latex.writing.widths import INDENT, break_lines, width
from derive.terms import (
    Claim,
    Op,
    P,
    block,
    eq,
    event,
    exists,
    exp,
    for_each,
    forall,
    gradient,
    iff,
    implies,
    indicator,
    integer,
    inv,
    invertible,
    largest_eigenvalue,
    log,
    matrix,
    named,
    ne,
    norm,
    number,
    quantile,
    recurrence,
    roots_inside,
    rounds_to,
    scalar,
    size,
    softmax,
    spectral_norm,
    sqrt,
    student,
    subterms,
    surely,
    symmetric,
    total,
    vec,
    vector,
    zeros,
)
from tests.derive.operator_samples import sample
from tests.derive.random_terms import RandomTerms

n, p = size("n"), size("p")
i, j, k = map(integer, "ijk")
a, b, c = map(scalar, "abc")
x, phi = scalar("x", indices=1), scalar(r"\phi", indices=1)
A, B, X = matrix("A", n, n), matrix("B", n, n), matrix("X", n, p)
y, beta, noise = vector("y", n), vector(r"\beta", p), vector(r"\varepsilon", n, random=True)
u = scalar("u", random=True)


@pytest.mark.parametrize(
    ("term", "latex", "text"),
    [
        (noise.T * A * noise, r"\varepsilon^\top A \varepsilon", "εᵀAε"),
        (inv(X.T * X) * X.T * y, r"(X^\top X)^{-1} X^\top y", "(XᵀX)⁻¹Xᵀy"),
        (inv(A).T, r"A^{-\top}", "A⁻ᵀ"),
        (a - (b - c), "a - (b - c)", "a − (b − c)"),
        (a + -2 * b, "a - 2 b", "a − 2b"),
        (a * -b, "a (-b)", "a(−b)"),
        ((-a) ** 2 - a**2, "(-a)^2 - a^2", "(−a)² − a²"),
        (number(2) * 3, r"2 \cdot 3", "2 · 3"),
        (number(2) * Fraction(1, 2), r"2 \cdot \frac{1}{2}", "2 · (1/2)"),
        (number("0.05") + Fraction(1, 3), r"0.05 + \frac{1}{3}", "0.05 + 1/3"),
        (a / (2 * b) * c, r"\frac{a}{2 b} c", "(a/(2b))c"),
        (a ** (b / 2), "a^{b/2}", "a^(b/2)"),
        (sqrt(a) * b, r"\sqrt{a} \, b", "√a b"),
        (sqrt(a * b), r"\sqrt{a b}", "√(ab)"),
        (log(a) ** 2, r"(\log(a))^2", "(log(a))²"),
        (exp(-a), "e^{-a}", "e^(−a)"),
        (exp(-scalar("e")), r"\exp(-e)", "exp(−e)"),
        (c * total(i, 1, n, x[i]), r"c \sum_{i=1}^{n} x_i", "c ∑[i=1..n] xᵢ"),
        (total(i, 1, n, x[i]) * c, r"\left(\sum_{i=1}^{n} x_i\right) c", "(∑[i=1..n] xᵢ)c"),
        (total(i, 1, n, x[i] + c), r"\sum_{i=1}^{n} (x_i + c)", "∑[i=1..n] (xᵢ + c)"),
        (A[i, j] + (A * B)[i, j + 1], "A_{ij} + (A B)_{i,j+1}", "Aᵢⱼ + (AB)_{i,j+1}"),
        (gradient(norm(y - X * beta) ** 2, beta), r"\nabla_\beta \lVert y - X \beta \rVert^2", "∇_β ‖y − Xβ‖²"),
        (block([[1, a], [a, 1]]), r"\begin{pmatrix} 1 & a \\ a & 1 \end{pmatrix}", "[1, a; a, 1]"),
        (named(r"\gamma_{#1}", a, k + 1) ** 2, r"\gamma_{k+1}^2", "γₖ₊₁²"),
        (named("s^2", a) ** 2, "(s^2)^2", "(s²)²"),
        (named("2 #1", a, a + b), "2 (a + b)", "2(a + b)"),
        (quantile(student(n - 2), a / 2), "t_{a/2}(n - 2)", "t_{a/2}(n − 2)"),
        (rounds_to(a, "1.50"), r"a \approx 1.50", "a ≈ 1.50"),
        (surely(u > 0), "u > 0", "u > 0"),
        ((a > 0) & (a < 1), "0 < a < 1", "0 < a < 1"),
        ((a < 0) & (b > 0), r"a < 0 \quad \text{and} \quad b > 0", "a < 0 and b > 0"),
        (for_each(i, 1, n, x[i] > 0), r"x_i > 0 \quad \text{for } i = 1, \dots, n", "xᵢ > 0 for i = 1, …, n"),
        (P(event("F") & ~event("G")), r"\mathbb{P}(F \cap G^c)", "P(F ∩ G^c)"),
    ],
)
def test_notation(term, latex, text):
    assert (to_latex(term), to_text(term)) == (latex, text)


@pytest.mark.parametrize(
    ("proposition", "words"),
    [
        (~invertible(A), "$A$ is not invertible"),
        (implies(symmetric(A), eq(A, A.T)), r"if $A$ is symmetric, then $A = A^\top$"),
        (~(symmetric(A) | (a > 0)), "not ($A$ is symmetric or $a > 0$)"),
        (iff(a > 0, b > 0), "$a > 0$ if and only if $b > 0$"),
        (forall(k, implies(k > p, eq(x[k], 0))), "$x_k = 0$ for every integer $k > p$"),
        (
            for_each(i, 1, n, for_each(j, 1, n, implies(ne(i, j), eq(A[i, j], 0)))),
            r"$A_{ij} = 0$ for $i, j = 1, \dots, n$ such that $i \ne j$",
        ),
        (roots_inside(k, 2, phi[k]), r"every root of $z^2 - \phi_1 z - \phi_2$ lies inside the unit circle"),
        (exists(y, eq(A * y, zeros(n))), r"there is $y \in \mathbb{R}^n$ such that $A y = \mathbf{0}$"),
    ],
)
def test_propositions_in_words(proposition, words):
    assert describe(proposition) == words


def test_like_hypotheses_are_gathered():
    assert clauses([symmetric(A), a > 0, a < 1, symmetric(B)]) == ["$A$ and $B$ are symmetric", "$0 < a < 1$"]


def test_declarations():
    assert declarations(Claim(eq(A * B * noise, c * noise))) == (
        r"Let $A$ and $B$ be $n \times n$ matrices, $\varepsilon$ a random vector of length $n$, and $c$ a real number."
    )


def test_each_label_is_defined_once_and_no_different_meaning_is_hidden():
    def gamma(lag):
        return named(r"\gamma_{#1}", x[lag] * named("m", a + b), lag)

    assert definitions(gamma(k + 1) + gamma(k)) == ["m = a + b", r"\gamma_{k} = x_k m"]
    assert definitions(gamma(i - j) + gamma(i + 1)) == [r"\gamma_{k} = x_k m", "m = a + b"]
    assert definitions(named("m", a) + named("m", b)) == ["m = a", "m = b"]


def test_a_labelled_recurrence_is_defined_by_its_recursion():
    weight = named(r"\psi_{#1}", recurrence(k, p, j, phi[k], indicator(eq(k, 0))), j)
    assert r"\psi_{j} = \sum_{k=1}^{p} \phi_k \psi_{j-k}" in definitions(weight)[0]


def random_terms(count, depth=3):
    for seed in range(count):
        terms = RandomTerms(seed, without=[Op.INDEPENDENT, Op.DISTRIBUTED, Op.QUANTILE])
        yield terms.proposition(depth) if seed % 2 else terms.value(depth=depth)


def test_every_operator_prints_as_plain_mathematics():
    terms = [*map(sample, Op), *random_terms(300)]
    assert {part.op for term in terms for part in subterms(term)} == set(Op)
    for term in terms:
        assert strictly(to_latex(term))
        assert "\\" not in to_text(term)
    for term in terms[:200]:
        assert "\\" not in "".join(ElementTree.fromstring(to_mathml(to_latex(term))).itertext())


def test_the_generator_keeps_to_its_seed_shape_and_families():
    for seed in range(50):
        first, second = (RandomTerms(seed, {"arithmetic", "matrices"}, without=[Op.DET]) for _ in range(2))
        term = first.value((n, p + 1), depth=3)
        assert term is second.value((n, p + 1), depth=3)
        assert term.shape == (n, p + 1)
        assert not {part.op for part in subterms(term)} & {Op.DET, Op.SUM, Op.DIV, Op.EXPECTATION}


def test_broken_lines_fit():
    for term in random_terms(60, depth=5):
        first, *rest = break_lines(to_latex(term), 24)
        assert width(first) <= 24
        assert all(strictly(line) and width(line) <= 24 - INDENT for line in rest)


def test_a_line_breaks_outside_brackets_if_it_can():
    assert break_lines("a + b (c + d) + e + f", 9) == ["a + b (c + d)", "+ e + f"]


UNSAFE = [
    r"\input{x}",
    r"a % b",
    "}",
    "a & b",
    "^^5c",
    r"\left( a",
    "a $ b",
    r"a \\ b",
    r"\begin{document}",
    "{" * 500,
    "\\",
]


@pytest.mark.parametrize("name", UNSAFE)
def test_a_name_that_is_not_plain_mathematics_stays_text(name):
    assert to_latex(scalar(name)).startswith(r"\text{")
    assert to_text(scalar(name)) == name
    assert "".join(ElementTree.fromstring(to_mathml(to_latex(scalar(name)))).itertext()) == name


def test_commands_inside_text_are_shown_not_run():
    assert safe_math(r"\text{\input{x}}") == r"\text{\textbackslash{}input\{x\}}"


def test_unicode_and_double_scripts_become_what_tex_accepts():
    assert safe_math("βx ≤ σ²") == r"\beta x \le \sigma^{2}"
    assert safe_math("x^a^b") == "x^a{}^b"


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{</math><script>1</script>}",
        r"\href{javascript:1}{x}",
        r"\style{color:red}{x}",
        r"\unicode{x3C}b",
        r'\hspace{1" onclick="1}',
        r"\frac{",
        r"\text{&#x3C;b&#x3E;}\foo",
        "",
    ],
)
def test_mathml_holds_only_mathematics(latex):
    for element in ElementTree.fromstring(to_mathml(latex)).iter():
        assert element.tag.startswith("m")
        assert not {"href", "style", "class", "onclick"} & set(element.attrib)


def test_prose():
    prose = r"5% of $x_i$ costs \$2 & <b>"
    assert prose_to_text(prose + "\x1b") == "5% of xᵢ costs $2 & <b> "
    assert prose_to_latex(prose) == r"5\% of $x_i$ costs \$2 \& \textless{}b\textgreater{}"
    assert prose_to_html(prose).endswith("</math> costs $2 &amp; &lt;b&gt;")


def test_a_standard_function_needs_no_definition():
    A = matrix("A", 2, 2)
    assert not labelled(vec(A), largest_eigenvalue(A), spectral_norm(A), softmax(vector("z", 2)))
