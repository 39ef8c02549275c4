"""Printing a term and reading it back gives the term."""

import pytest

from derive.latex.reading import Operator, Scope, expression, formula, parse, read
from derive.latex.writing import to_latex
from derive.terms import Op, Sort, alike, integer, lag, make, number, quantile, rebuild, scalar, size, subterms, vector
from tests.derive.operator_samples import SYMBOLS, sample
from tests.derive.random_terms import RandomTerms

ALGEBRA = {"arithmetic", "division", "matrices"}
# The reader knows no [z^n], and takes t_a(n) for a quantile and B for a lag only in the usual places, tested below.
UNREAD = [Op.RECURRENCE, Op.QUANTILE, Op.LAG]


def as_written(term):
    """Forget what writing cannot show: where a minus sits, 1/2 against 1 over 2, matrix operators on scalars."""
    if term.op is Op.NUMBER:
        top, bottom = abs(term.data.numerator), term.data.denominator
        size = number(top) if bottom == 1 else make(Op.DIV, top, bottom)
        return -size if term.data < 0 else size
    term = rebuild(term, [as_written(arg) for arg in term.args])
    if term.op is Op.INVERSE and term.is_scalar:
        return term.args[0] ** -number(1)
    if term.op in (Op.JACOBIAN, Op.GRADIENT) and term.args[0].is_scalar:
        return make(Op.DERIVATIVE, *term.args)
    if term.op in (Op.MUL, Op.DIV) and term.args[0].op is Op.NEG:
        return -as_written(make(term.op, term.args[0].args[0], *term.args[1:]))
    return term.args[0] if term.op is Op.NEG and starts_with_zero(term.args[0]) else term


def starts_with_zero(term):
    return term is number(0) or (term.op in (Op.MUL, Op.DIV) and starts_with_zero(term.args[0]))


def differentiates_a_constant(term):
    """The reader refuses this, since in a document it means that a dependence went unstated."""
    derivatives = (Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN)
    return any(part.op in derivatives and part.args[0] not in part.args[-1].free for part in subterms(term))


def random_term(seed, family):
    terms = RandomTerms(seed, ALGEBRA | {family}, without=UNREAD)
    while differentiates_a_constant(term := terms.proposition(3) if family == "relations" else terms.value(depth=3)):
        pass
    return term, terms


def read_back(term, terms):
    scope = Scope.of(*terms.symbols)
    for label in subterms(term):
        if label.op is Op.NAMED:
            scope.bind(label.data, label.args[0])
    return parse(to_latex(term), scope)


@pytest.mark.parametrize(
    "family",
    [
        "arithmetic",
        "functions",
        "special",
        "cases",
        "entries",
        "structure",
        "sums",
        "ranges",
        "calculus",
        "moments",
        "probability",
        "labels",
        "relations",
    ],
)
def test_a_printed_term_reads_back(family):
    for seed in range(60):
        term, terms = random_term(seed, family)
        assert alike(as_written(read_back(term, terms)), as_written(term)), to_latex(term)


def test_a_lag_reads_back_where_the_backshift_is_declared():
    t, x = integer("t"), scalar("x", indices=1)
    term = lag(x[t] + x[t - 1], t, 2) - lag(x[t], t)
    scope = Scope.of(term)
    scope.operators["B"] = Operator.BACKSHIFT
    assert alike(parse(to_latex(term), scope), term)


def law_of(op):
    parameters = [size("n") if letter == "i" else scalar(name) for letter, name in zip(op.letters, "ab", strict=False)]
    return make(op, *parameters)


# These print as words, or in a form that only the printer uses. Each is read in its usual notation elsewhere.
IN_WORDS = {Op.TRUE, Op.FALSE, Op.IMPLIES, Op.FORALL, Op.EXISTS, Op.BIG_O, Op.SUMMABLE, Op.ROOTS_INSIDE, Op.RECURRENCE}
IN_WORDS |= {Op.MINIMISES, Op.ONLY_MINIMISER, Op.MINIMISES_WITHIN, Op.PROPORTIONAL, Op.UP_TO_CONSTANT, Op.INTEGRABLE}
IN_WORDS |= {Op.SYMMETRIC, Op.ORTHOGONAL, Op.INVERTIBLE, Op.SEMIDEFINITE, Op.DEFINITE, Op.FULL_COLUMN_RANK}
IN_WORDS |= {
    Op.INTEGRABLE_ON,
    Op.IS_DIAGONAL,
    Op.POSITIVE_DENSITY,
    Op.IN_SUPPORT,
    Op.MOMENTS,
    Op.WHITE_NOISE,
    Op.STATIONARY,
}
IN_WORDS |= {Op.INDEPENDENT, Op.INDEPENDENT_GIVEN, Op.MUTUALLY_INDEPENDENT, Op.MUTUALLY_INDEPENDENT_GIVEN}


@pytest.mark.parametrize("op", [op for op in Op if op not in IN_WORDS], ids=lambda op: op.label)
def test_every_operator_reads_back(op):
    term = sample(op)
    scope = Scope.of(*SYMBOLS, *(symbol for symbol in term.free if symbol.sort is not Sort.DENSITY))
    scope.declare(vector("z", size("n")))
    scope.operators["B"] = Operator.BACKSHIFT
    text = to_latex(term)
    node = formula(text).chains[0].step(0) if r"\text{as }" in text else expression(text)
    assert alike(read(node, scope).term, term.args[0] if op is Op.ALMOST_SURELY else term)


@pytest.mark.parametrize("law", [make(Op.NORMAL, 0, 1), *map(law_of, [Op.STUDENT, Op.CHI_SQUARE, Op.FISHER])], ids=repr)
def test_a_critical_value_reads_back(law):
    term = quantile(law, scalar(r"\alpha") / 2)
    assert alike(parse(to_latex(term), Scope.of(term)), term)


@pytest.mark.parametrize("text", [r"x_j^{(i)}", "W^{(1)}", r"\bar{y}_{i,\cdot}", r"\hat{x}_{t|s}"])
def test_a_member_is_printed_with_its_indices_where_they_were_written(text):
    assert to_latex(parse(text)) == text
