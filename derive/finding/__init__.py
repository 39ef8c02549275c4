r"""`derive.find`: an expression to its closed form, with the steps and with code.

    find(r"\nabla_w \|y - Xw\|^2", assume=r"Let $X$ be an $n \times p$ matrix").result      -2 X^\top (y - X w)

`derive/steps` suggests an answer. It is returned only if the judge of every other claim proves it or tests it.
"""

from __future__ import annotations

from collections.abc import Sequence

from derive.finding.answers import answer
from derive.finding.code import NoCode
from derive.finding.derivation import Derivation
from derive.finding.question import Assumptions, BadQuestion, NotUnderstood, question
from derive.finding.wording import NotExpressible
from derive.results import Judgement, Verdict
from derive.terms import Term

__all__ = ["BadQuestion", "Derivation", "NoCode", "find"]


def find(
    expression: str | Term,
    assume: Assumptions = (),
    *,
    solve_for: str | None = None,
    in_terms_of: str | Sequence[str] = (),
) -> Derivation:
    """The closed form of an expression, given as LaTeX or as a term, or of an equation's unknown `solve_for`.

    `assume` is one assumption or several: sentences for LaTeX, and terms for a term.
    `in_terms_of` names the symbols that the answer may use.
    Raises `BadQuestion` if the expression cannot be read, or does not ask for a value.
    """
    try:
        asked = question(expression, assume, solve_for, in_terms_of)
    except NotUnderstood as error:
        return Derivation(Judgement(Verdict.UNKNOWN, None, str(error)))
    try:
        found = answer(asked)
    except NotExpressible as error:
        return Derivation(Judgement(Verdict.UNKNOWN, None, str(error), asked.hypotheses), asked.term)
    return Derivation(found.judgement, asked.term, found.value, found.condition, asked.guesses, asked.typed)
