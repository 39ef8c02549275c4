"""What is asked: an expression to work out, or equations to solve, with what may be assumed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from derive.latex.reading import ReadError, key
from derive.latex.writing import to_latex
from derive.latex.writing.notation import listed
from derive.latex.writing.propositions import printed_parts
from derive.prover import TypedFormula, read
from derive.steps.labels import labels_in
from derive.steps.worksheet import is_closed, mention
from derive.terms import Op, Sort, Term, TermError, subterms

Assumptions = str | Term | Iterable[str | Term] | None
_ORDERS = (Op.LT, Op.LE, Op.GT, Op.GE)


class BadQuestion(ValueError):
    """The expression cannot be read, or does not ask for a value. The message has mathematics between dollars."""


class NotUnderstood(ValueError):
    """An assumption was not understood, so an answer might be to another question."""


class Question(NamedTuple):
    term: Term  # the expression, or the unknown
    hypotheses: tuple[Term, ...] = ()  # with the equations
    labels: tuple[Term, ...] = ()  # what the assumptions define
    equations: tuple[Term, ...] = ()
    others: tuple[Term, ...] = ()  # further unknowns of the equations
    symbols: tuple[Term, ...] = ()  # all that the answer may use, if that is restricted
    guesses: tuple[str, ...] = ()  # what the reader had to guess
    typed: str = ""  # all the LaTeX and the sentences


def question(
    expression: str | Term, assume: Assumptions, solve_for: str | None, in_terms_of: str | Sequence[str]
) -> Question:
    given = [assume] if isinstance(assume, str | Term) else list(assume or ())
    typed = _read(expression, given)
    text = " ".join(part for part in (expression, *given) if isinstance(part, str))
    if typed.missed:
        raise NotUnderstood(f"not all that it assumes was understood: {'; '.join(typed.missed)}")
    term, hypotheses = typed.term, typed.hypotheses
    labels = tuple(dict.fromkeys([*labels_in(term, *hypotheses), *labels_in(*typed.definitions)]))
    known = [
        *labels,
        *(part for whole in (term, *hypotheses, *labels) for part in subterms(whole) if part in whole.free),
    ]
    symbols = tuple(_named(name, known) for name in _names(in_terms_of))
    unknowns = [_named(name, known) for name in _names(solve_for or ())]
    if term.sort is Sort.PROPOSITION:
        equations = tuple(printed_parts(term))
        if any(part.op is not Op.EQ for part in equations):
            raise BadQuestion("this is a statement, which `quod prove` checks; give an expression or an equation")
        unknowns = unknowns or [symbol for symbol in term.free if not symbol.is_integer]
        if not solve_for and len(unknowns) != 1:
            raise BadQuestion("this is an equation: name its unknown (--for), or check it with `quod prove`")
    elif unknowns:
        raise BadQuestion("an unknown goes with an equation, and this is an expression")
    elif term.sort is not Sort.VALUE:
        raise BadQuestion("this is not a value, so it has no closed form")
    else:
        stated = (part for whole in hypotheses for part in printed_parts(whole))
        equations = tuple(part for part in stated if part.op is Op.EQ and term in part.free and is_closed(part))
        unknowns = [term]
    if equations and (absent := [one for one in unknowns if not any(one in part.free for part in equations)]):
        raise BadQuestion(f"the equation does not hold {mention(absent)} as an unknown")
    return Question(
        unknowns[0],
        tuple(dict.fromkeys((*hypotheses, *equations))),
        labels,
        equations,
        tuple(unknowns[1:]),
        symbols,
        _telling(typed),
        text,
    )


def _telling(typed: TypedFormula) -> tuple[str, ...]:
    """The guesses, but for that a symbol which is compared with another is a number."""
    compared = {
        side for whole in typed.hypotheses for part in printed_parts(whole) if part.op in _ORDERS for side in part.args
    }
    evident = {f"${to_latex(side)}$ is a real number" for side in compared}
    return tuple(guess for guess in typed.guesses if guess not in evident)


def _names(names: str | Sequence[str]) -> list[str]:
    """Each may be a list with commas, other than those between braces."""
    given = [names] if isinstance(names, str) else names
    return [name for whole in given for part in re.split(r",(?![^{]*\})", whole) if (name := part.strip("$ "))]


def _named(name: str, known: Iterable[Term]) -> Term:
    spelled = {key(to_latex(term)): term for term in known if term.op is Op.SYMBOL or not term.args[1:]}
    try:
        return spelled[key(re.sub(r"\^(2|\{2\})$", "", name))]
    except (KeyError, ReadError):
        there = listed([f"${one}$" for one in spelled] or ["none"])
        raise BadQuestion(f"there is no symbol {name.replace('$', '')}; the symbols are {there}") from None


def _read(expression: str | Term, given: list[str | Term]) -> TypedFormula:
    if isinstance(expression, str) and all(isinstance(part, str) for part in given):
        try:
            return read(expression, map(str, given))
        except (ReadError, TermError) as error:
            raise BadQuestion(f"cannot read the expression: {error}") from None
    terms = tuple(part for part in given if isinstance(part, Term))
    if not isinstance(expression, Term) or len(terms) < len(given):
        raise TypeError("give LaTeX with sentences, or a term with terms")
    return TypedFormula(expression, terms, (), (), ())
