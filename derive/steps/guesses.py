"""SymPy's suggestions for scalars. They are only guesses: the kernel or the evaluator decides on each.

SymPy is loaded when no rule of Quod's own applies, and is given a budget of function calls, since it may never return.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from derive.steps.worksheet import Worksheet, is_closed
from derive.terms import Op, Term, declare, rebuild, scalar, substitute, subterms

MOST_CALLS = 600_000
_ELEMENTARY = {
    *(Op.NUMBER, Op.PI, Op.INFINITY, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.SQRT, Op.EXP, Op.LOG, Op.ABS),
    *(Op.SIN, Op.COS, Op.TAN, Op.TANH, Op.ARCTAN, Op.GAMMA, Op.FACTORIAL, Op.CHOOSE, Op.SUM, Op.INTEGRAL, Op.SYMBOL),
}


class _Exhausted(BaseException):
    """Not an `Exception`, which SymPy would catch and carry on from."""


def value(sheet: Worksheet, term: Term) -> Term | None:
    """Of an integral or a sum."""
    return next(iter(_asked(sheet, lambda sympy, whole: [whole.doit()], term.args[0], term)), None)


def antiderivative(sheet: Worksheet, body: Term, variable: Term) -> Term | None:
    found = _asked(sheet, lambda sympy, f, x: [sympy.integrate(f, x, conds="none")], variable, body, variable)
    return next(iter(found), None)


def antidifference(sheet: Worksheet, body: Term, index: Term) -> Term | None:
    """F, with F(k) - F(k - 1) the body."""

    def gosper(sympy: Any, f: Any, k: Any) -> list[Any]:
        ratio = sympy.concrete.gosper.gosper_term(f, k)
        return [] if ratio is None else [sympy.factor(f * (ratio + 1))]

    return next(iter(_asked(sheet, gosper, index, body, index)), None)


def roots(sheet: Worksheet, term: Term, variable: Term) -> list[Term]:
    return _asked(sheet, lambda sympy, f, x: sympy.solve(f, x), variable, term, variable)


def _asked(sheet: Worksheet, question: Callable[..., list[Any]], variable: Term, *terms: Term) -> list[Term]:
    """The answers that have a closed form. What does not hold the variable, and is not elementary, is a letter."""
    import sympy
    import sympy.concrete.gosper

    from derive.sympy_bridge import from_sympy, to_sympy

    letters: dict[Term, Term] = {}

    def masked(term: Term) -> Term:
        is_plain = term.op in _ELEMENTARY and all(not arg.shape[0].free and not arg.shape[1].free for arg in term.args)
        if (
            variable not in term.free
            and term not in terms
            and term.free
            and (not is_plain or term.op.binds or not term.args)
        ):
            like = scalar(f"c{len(letters)}")
            return letters.setdefault(
                term, declare(like.data._replace(domain=term.data.domain)) if not term.args else like
            )
        return masked(term.args[0]) if term.op is Op.NAMED else rebuild(term, [masked(arg) for arg in term.args])

    def answers() -> list[Any]:
        plain = [to_sympy(masked(term)) for term in terms]
        known = {to_sympy(letter): part for part, letter in letters.items()}
        signed = {
            symbol: sympy.Symbol(symbol.name, positive=True, integer=symbol.is_integer)
            for symbol, part in known.items()
            if sheet.is_positive(part)
        }
        return question(sympy, *(one.subs(signed) for one in plain))

    key = question.__code__, terms
    if key not in sheet.guessed:
        sheet.guessed[key] = _within_budget(answers)
    found = []
    for answer in sheet.guessed[key]:
        answer = answer.replace(lambda part: part.is_Piecewise, lambda cases: cases.args[0].expr)
        try:
            term = from_sympy(answer)
            meant = {letter.name: part for part, letter in letters.items()} | {to_sympy(variable).name: variable}
            term = substitute(term, {symbol: meant[symbol.name] for symbol in term.free})
        except (ValueError, KeyError):
            continue
        if is_closed(term) and not any(part.op is Op.INFINITY for part in subterms(term)):
            found.append(term)
    return found


def _within_budget(work: Callable[[], list[Any]]) -> list[Any]:
    calls = 0

    def count(frame: FrameType, event: str, argument: object) -> None:
        nonlocal calls
        calls += 1
        if calls > MOST_CALLS:
            raise _Exhausted

    before = sys.gettrace()
    sys.settrace(count)
    try:
        return work()
    except (_Exhausted, Exception):  # SymPy says in many ways that it cannot
        return []
    finally:
        sys.settrace(before)
