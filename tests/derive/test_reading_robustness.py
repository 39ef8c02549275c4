"""No input ends in a traceback, and what is past a limit is refused in plain words."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from derive.latex.reading import (
    Form,
    Hint,
    Kind,
    LimitExceeded,
    Macros,
    Operator,
    ReadError,
    Scope,
    branches,
    expression,
    formula,
    head,
    key,
    membership,
    mentions,
    parse,
    readings,
)
from derive.terms import event, function, integer, matrix, scalar, size, vector


def _words(text):
    return text.split()


ATOMS = _words(r"""
    x y a b A B X I n i j k t T e d f p E P N C 0 1 2 12 0.5 \alpha \beta \phi \Phi \sigma \Sigma \lambda \pi \infty
    \mathbf{x} \mathbf{A} \mathbf{1} \mathbf{0} x_i x_t x_1 x_n a_{ij} A_{:,j} \bar{x} \dots \epsilon \R \top z_\alpha
""")
SIGNS = _words(r"""
    + - = < \le \ne \sim \in \approx \pm \cdot \times / , ; : | \odot \otimes \cup \perp \succ \implies \quad
""")
WORDS = _words(r"""
    \log \exp \tr \det \diag \E \Var \Cov \Pr \nabla \Delta \partial \sum \prod \max \argmin O \mathcal{N} f
""")
WRAPPERS = _words(r"""
    (@) [@] \{@\} {@} |@| \|@\| \|@\|_1 @^T @' @^{-1} @^2 @^{1/2} @^{(i)} @^* @! \hat{@} \overline{@} \sqrt{@} \bm{@}
    \frac{@}{@} \binom{@}{@} @_{@} @^{@} (@)_{@} \sum_{i=1}^{@}@ \sum_{@}@ \prod_{@}^{@}@ \int_{@}^{@}@dx \max_{@}@
    \frac{\partial{@}}{\partial{@}} \frac{d}{d{@}}@ \nabla_{@}@ @+\dots+@ @+@+\dots (@,\dots,@) @\cdots@ [@]_{@}^{@}
    \begin{pmatrix}@&@\\@&@\end{pmatrix} \begin{bmatrix}@\\\vdots\\@\end{bmatrix} \left.@\right|_{@} \langle@,@\rangle
    \begin{cases}@&@\\@&\text{otherwise}\end{cases} @\\&=@ @\text{~for~}@ @\sim{N}(@,@) @\in\{@,@\} @\in\R^{@}
    @=\argmin_{@}@ \forall@:@ \mathbf{1}\{@\} @(@) @(@,@) \underbrace{@}_{@} \overset{@}{=} t_{\alpha}(@) (1-B)@
""")
DEBRIS = _words(r"""
    { } ( ) [ ] ^ _ & \\ $ # % \ ~ \left \right \begin \end \text \frac \def \newcommand \let \over \not ’ ² →
""")


def _filled(wrapper, parts):
    for part in parts:
        wrapper = wrapper.replace("@", f" {part} ", 1)
    return wrapper.replace("@", " x ")


FORMULAS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.one_of(
        st.builds(_filled, st.sampled_from(WRAPPERS), st.lists(inner, min_size=1, max_size=4)),
        st.tuples(inner, st.sampled_from([*SIGNS, " ", " ", " ", "="]), inner).map(" ".join),
        st.builds("{} {}".format, st.sampled_from(WORDS), inner),
        st.builds("{}({})".format, st.sampled_from(WORDS), inner),
    ),
    max_leaves=10,
)
SOUP = st.lists(st.sampled_from([*ATOMS, *SIGNS, *WORDS, *DEBRIS, *DEBRIS]), max_size=14).map(" ".join)


def declared():
    n = size("n")
    scope = Scope.of(matrix("A", n, n), vector("y", n), scalar("x", indices=1, random=True), integer("k"))
    scope.declare(function("f"), event("C"))
    scope.hint("X", Hint(Form.MATRIX))
    scope.operators["B"] = Operator.BACKSHIFT
    scope.define(expression(r"\phi(z)"), expression("1 - a z"))
    scope.define(expression("b_i"), expression("y_i + x_i"))
    return scope


def exercise(text):
    """Put a text through everything that a document's reader would."""
    Macros().learn(text)
    key(text)
    for chain in formula(text).chains:
        steps = [part for place in range(len(chain.signs)) for _, part in branches(chain.step(place))]
        for node in steps or chain.sides:
            assert 0 <= node.span.start <= node.span.end <= len(text)
            head(node), mentions(node)
            for scope in (Scope(), declared()):
                try:
                    membership(node, scope)
                    assert list(readings(node, scope, limit=3, extra=chain.conditions))
                except ReadError as error:
                    assert error.cause
                    assert "too much work" not in error.cause


@settings(max_examples=300, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.one_of(FORMULAS, FORMULAS, SOUP, st.text(max_size=20)))
def test_no_text_ends_in_a_traceback(text):
    exercise(text)


PAST_A_LIMIT = {
    "a macro that calls itself": (r"\def\a{\a} \a", "expands without end"),
    "a macro that doubles": (r"\newcommand{\a}[1]{\a{#1#1}} \a{x}", "expands without end"),
    "brackets": ("(" * 50_000 + ")" * 50_000, "more than"),
    "fewer brackets": ("(" * 5_000 + "x" + ")" * 5_000, "nested"),
    "braces": ("{" * 5_000 + "x" + "}" * 5_000, "nested"),
    "bars": (r"\lvert" * 5_000 + " x" + r"\rvert" * 5_000, "nested"),
    "accents": (r"\hat" * 5_000 + " x", "nested"),
    "a tower": ("2^{" * 500 + "2" + "}" * 500, "nested"),
    "logarithms": (r"\log" * 150 + " x", "nested"),
    "negations": (r"\neg" * 5_000 + " x > 0", "nested"),
    "slashes": ("x/" * 5_000 + "x", "factors"),
    "digits": ("9" * 5_000, "digits"),
    "length": ("x+" * 500_000 + "x", "longer than"),
}


@pytest.mark.parametrize(("text", "cause"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_past_a_limit_the_refusal_names_it(text, cause):
    with pytest.raises(LimitExceeded, match=cause):
        parse(text)


def test_a_side_past_a_limit_spares_the_others():
    chain = formula("a = " + "(" * 3_000 + "b" + ")" * 3_000 + " = c = d").chains[0]
    assert [side.kind for side in chain.sides] == [Kind.NAME, Kind.UNREADABLE, Kind.NAME, Kind.NAME]


def test_what_is_only_large_in_value_is_read_without_being_computed():
    assert parse(r"\sum_{i=1}^{10^{12}} i").args[2] is parse("10^{12}")
    assert parse("(A + B)^{400}").args[1].data == 400


def test_a_long_sum_is_read():
    assert len(parse("+".join(["x"] * 3_000)).args) == 3_000


def test_definitions_that_double_are_each_read_once():
    scope = Scope()
    for level in range(1, 25):
        scope.define(expression(f"a_{{{level}}}"), expression(f"a_{{{level - 1}}} + a_{{{level - 1}}}"))
    assert [symbol.name for symbol in parse("a_{24}", scope).free] == ["a_{0}"]


def test_a_definition_in_terms_of_itself_is_refused():
    scope = Scope()
    scope.define(expression("x_t"), expression("a x_{t-1}"))
    with pytest.raises(ReadError, match="in terms of itself"):
        parse("x_t", scope)
