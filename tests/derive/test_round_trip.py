"""Printing a term and reading it back gives the term."""

import pytest

from derive.latex.reading import Operator, Scope, parse
from derive.latex.writing import to_latex
from derive.terms import Op, alike, integer, lag, make, number, quantile, rebuild, scalar, size, subterms
from tests.derive.random_terms import LAWS, RandomTerms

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


@pytest.mark.parametrize("op", LAWS, ids=lambda op: op.label)
def test_a_law_reads_back(op):
    term = make(Op.DISTRIBUTED, scalar("X", random=True), law_of(op))
    assert alike(parse(to_latex(term), Scope.of(term)), term)


@pytest.mark.parametrize("law", [make(Op.NORMAL, 0, 1), *map(law_of, [Op.STUDENT, Op.CHI_SQUARE, Op.FISHER])], ids=repr)
def test_a_critical_value_reads_back(law):
    term = quantile(law, scalar(r"\alpha") / 2)
    assert alike(parse(to_latex(term), Scope.of(term)), term)
