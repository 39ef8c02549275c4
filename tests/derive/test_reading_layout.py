"""From text to chains and untyped trees."""

import pytest

from derive.latex.reading import Kind, Link, Macros, ReadError, branches, expression, formula, head, key, mentions


def outline(text):
    """Each chain as one string."""
    return [
        " ".join(
            [
                chain.sides[0].latex,
                *(f"{sign.text} {side.latex}" for sign, side in zip(chain.signs, chain.sides[1:], strict=True)),
            ]
        )
        for chain in formula(text).chains
    ]


@pytest.mark.parametrize(
    "spellings",
    [
        [r"\mathbf{x}", r"\bm x", r"\boldsymbol{x}", r"{\bf x}", "𝐱", r"\bx", r"\pmb{x}"],
        [r"\hat{\boldsymbol{\beta}}_{1}", r"\boldsymbol{\hat\beta}_1", r"\widehat{\bm\beta_1}", r"\bm{\hat{\beta}_1}"],
        [r"\bar{x}", r"\overline x", "x̄", r"\xbar"],
        [r"x^{*}_{i}", r"x_i^*", r"x^\ast_i", r"{x_i}^{\star}"],
        [r"\sigma_{w}^{2}", r"\sigma^2_w", r"σ_w²", r"{\sigma^2}_w"],
        [r"\mathrm{RSS}", "RSS", r"\text{RSS}", r"\operatorname{RSS}", r"\mathit{RSS}"],
        [r"A^{\top}", r"A^\mathrm{T}", r"A^{\mathsf T}", r"A^\intercal", r"A^\T", "A^⊤"],
        [r"\beta^{\mathrm{ridge}}_{j}", r"\beta_j^{ridge}", r"\beta^\text{ridge}_j"],
        ["A'", "A’", "A′", r"A^\prime"],
        [r"A^{-1}x_{12}", "A⁻¹x₁₂"],
        [r"\mathbb{E}(x,y)", r"\E\left(x，y\right)", "𝔼（x,\u00a0y）", r"\mathrm E \bigl( x, y \bigr)"],
        [r"\frac{1}{2}", r"\tfrac12", r"{1 \over 2}", "½"],
        [r"\|x\|", r"\lVert x \rVert", "||x||", r"\left\| x \right\|", r"\norm{x}", "‖x‖"],
        ["a+b", "a {+ b}", r"a \textcolor{red}{+ b}", r"\boxed{a +} b", r"a \uncover<2->{+ b}", r"a \mkern-3mu + b"],
        ["a-b+c", r"a \underbrace{- b + c}_{0}", "a{-}b{+}c"],
    ],
    ids=lambda spellings: spellings[0],
)
def test_spellings_of_one_thing_have_one_key(spellings):
    assert [key(spelling) for spelling in spellings] == [spellings[0]] * len(spellings)


def test_what_looks_different_has_another_key():
    assert len({key(text) for text in ["x", r"\mathbf x", r"\bar x^2", r"\overline{x^2}", r"\mathcal X", "X"]}) == 6


LAYOUTS = {
    r"\begin{align} a &= b \\ &= c \end{align}": ["a = b = c"],
    r"a &= b \\ c &= d": ["a = b", "c = d"],
    r"a &= b \\ &\quad - c \\ &\le d": [r"a = b-c \le d"],
    r"a &= b + \\ &\quad + c": ["a = b+c"],
    r"a &= \left( b \right. \\ & \left. - c \right)": ["a = (b-c)"],
    r"a &= b \\ -c &= d": ["a = b", "-c = d"],
    r"& a = b \\ & -1 < c": ["a = b", "-1 < c"],
    r"a &= b & c &= d \\ &= e & &= f": ["a = b = e", "c = d = f"],
    r"a = b, \quad c &= d \\ &= e": ["a = b", "c = d = e"],
    r"a = b, c = d; e = f \qquad g = h.": ["a = b", "c = d", "e = f", "g = h"],
    r"a = \cdots = b": ["a = b"],
    r"a &= b \\ &\vdots \\ &= c": ["a = b = c"],
    r"a &= b \tag{1} \\[2pt] &= c && \text{by symmetry} \nonumber": ["a = b = c"],
    r"a = \underbrace{b c}_{= 0} + d": ["a = bc+d"],
    r"a \mathop{=}\limits_{iid} b": ["a = b"],
    r"a = b \text{ for all } 1 \times n \text{ vectors } c": ["a = b"],
    r"a = b. 1 = c": ["a = b", "1 = c"],
    r"\boxed{a = b}": ["a = b"],
    r"a \overset{\text{def}}{=} b \stackrel{(2)}{=} c": ["a := b = c"],
    r"\begin{cases} a = b \\ c = d \end{cases}": ["a = b", "c = d"],
    r"P(X = 1 \mid Y > 2) = |a| + 12,500": ["P(X=1|Y>2) = |a|+12500"],
    r"a, b > 0": ["a,b > 0"],
    r"a = (b = c \\ = d": ["a = ? = c = d"],
    r"a = \nosuch b = c": ["a = ? = c"],
    r"a = b \; c = d": ["a = ? = d"],
    r"a = b \quad c": ["a = ?"],
    r"a &= b \\ &\quad \exp(c)": ["a = ?", r"\operatorname{exp}(c)"],
}


@pytest.mark.parametrize(("text", "chains"), LAYOUTS.items())
def test_rows_and_separators(text, chains):
    assert outline(text) == chains


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        (r"y_i = a x_i, \quad i = 1, \ldots, n", [r"i=1,\dots,n"]),
        (r"a = b^h \quad \text{for $h > 0$}", ["h>0"]),
        (r"a = b_k \quad (k \ne 0)", [r"k\ne0"]),
        (r"\forall k \ne 0, \gamma_k = 0", [r"k\ne0"]),
        (r"a = \frac{1}{1 - x}, \; |x| < 1", ["|x|<1"]),
    ],
)
def test_side_conditions_are_not_claims(text, conditions):
    (chain,) = formula(text).chains
    assert [condition.latex for condition in chain.conditions] == conditions


def test_links_labels_and_remarks():
    found = formula(
        r"\label{eq:a} H_0: a = b \\ \Downarrow \\ c = d \iff e = f \text{ where } g \sim N(0, 1) \text{ i.i.d.}"
    )
    assert [chain.link for chain in found.chains] == [Link.NONE, Link.IMPLIES, Link.IFF, Link.WHERE]
    assert found.labels == ("eq:a",)
    assert found.chains[0].label.latex == "H_{0}"
    assert found.chains[-1].remarks == ("i.i.d.",)


def test_a_formula_may_carry_on_from_an_earlier_one():
    (chain,) = formula("= 0.5").chains
    assert chain.continues
    assert chain.sides[0].kind is Kind.UNREADABLE


def test_spans_point_into_the_text_through_macros():
    text = r"\newcommand{\sq}[1]{\left(#1\right)^2} a = \sq{b + c} \le \oops"
    (chain,) = formula(text).chains
    assert [text[slice(*side.span)] for side in chain.sides] == ["a", r"\sq{b + c}", r"\oops"]
    assert [text[slice(*sign.span)] for sign in chain.signs] == ["=", r"\le"]
    assert chain.sides[2].text == r"the command \oops is not known"


def test_each_branch_of_cases_has_its_own_span_and_condition():
    text = r"g = \begin{cases} 1, & \text{if } h = 0 \\ 2 & \text{otherwise} \end{cases}"
    first, second = branches(formula(text).chains[0].step(0))
    assert text[slice(*first[0])] == r"1, & \text{if } h = 0"
    assert [part.latex for part in first[1].args] == ["h=0", "g=1"]
    assert second[1].args[0].text == "not"


@pytest.mark.parametrize(
    ("preamble", "text", "meant"),
    [
        (r"\newcommand\ip[2]{#1^T #2}", r"\ip ab", "a^T b"),
        (r"\newcommand{\p}[2][2]{#2^{#1}}", r"\p{x} + \p[3]{y}", "x^2 + y^3"),
        (r"\def\pair#1#2{(#1, #2)}", r"\pair{a}{b}", "(a, b)"),
        (r"\DeclareMathOperator*{\V}{Var}", r"\V(x)", r"\operatorname{Var}(x)"),
        (r"\DeclarePairedDelimiter\size{\lvert}{\rvert}", r"\size*{x}", "|x|"),
        (r"\let\old\beta \renewcommand{\beta}{\bm{\old}}", r"\beta", r"\bm\beta"),
        (r"\newcommand{\E}{e} \providecommand{\E}{f}", r"\E", "e"),
        ("% \\newcommand{\\R}{r}\n\\newcommand{\\broken}[x]{", r"\R", r"\mathbb{R}"),
    ],
)
def test_macros(preamble, text, meant):
    macros = Macros()
    macros.learn(preamble)
    assert expression(text, macros) == expression(meant)


def test_heads_tell_definitions_from_claims():
    function = head(expression(r"\gamma_x(s, t)"))
    assert (function.base, function.key, len(function.arguments)) == (r"\gamma", r"\gamma_{x}", 2)
    assert function.is_pattern
    assert not head(expression("f(x + 1)")).is_pattern
    assert head(expression(r"\sigma^2")).squared
    assert [head(expression(text)) for text in ["a + b", "a b", "E(x)", r"\log(x)"]] == [None] * 4


def test_a_subscript_is_a_parameter_only_where_the_body_varies_with_it():
    assert head(expression("x_t")).split(expression("w_t + w_{t-1}")) == ("x", ("t",))
    assert head(expression(r"\bar X_n")).split(expression(r"\frac1n \sum_{i=1}^n X_i")) == (r"\bar{X}_{n}", ())
    assert head(expression("a_n")).split(expression("a_0 + n/2")) == ("a_{n}", ())


def test_mentions_leaves_out_operators_and_bound_indices():
    assert mentions(expression(r"E[A^T b] + \log \sum_{i=1}^n c^i")) == {"A", "b", "n", "c"}
    assert "T" in mentions(expression(r"\sum_{t=1}^T t")) & mentions(expression(r"\int_0^T t \, dt"))


@pytest.mark.parametrize(
    ("text", "blamed", "cause"),
    [
        ("a + (b", "(", "never closed"),
        ("a + b)", ")", "closes nothing"),
        (r"\frac{a}{b", "{", "never closed"),
        ("x^23", "^2", "only one digit"),
        ("x^a^b", "^", "two superscripts"),
        ("a +", "+", "missing"),
        (r"a \only<2>{+ b}", r"\only<2>{+ b}", "from one slide"),
        (r"\frac{}{2} x", "{}", "missing"),
        ("{a + b}^2", "a + b", "braces do not print"),
        ("a - {b + c}", "b + c", "braces do not print"),
    ],
)
def test_malformed_text_is_refused_with_the_place_and_the_cause(text, blamed, cause):
    with pytest.raises(ReadError, match=cause) as raised:
        expression(text)
    assert text[slice(*raised.value.span)].startswith(blamed)
