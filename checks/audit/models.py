"""Error models for quantities whose sound algorithms round more than their inputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from checks.audit.exact import ExactCase, ExactFormula, replaced
from checks.audit.tolerance import Model
from derive.catalog import quantities as terms
from derive.terms import Op, Term, matrix, subterms


def stacked_least_squares(problem: ExactCase) -> Sequence[ExactCase]:
    """Ridge is least squares for X stacked on √λ·I, and y on zeros. Any entry of those may be rounded."""
    inverse = next(part for part in subterms(problem.formula.term) if part.op is Op.INVERSE)
    penalty = problem.part(inverse.args[0].args[-1])
    X, y = problem.reals[:2]
    stacked = np.vstack([X, np.sqrt(penalty)]), np.concatenate([y, np.zeros(len(penalty))])
    return [ExactCase.solve(ExactFormula(terms.coefficients, (terms.X, terms.y)), stacked)]


def also_rounding(label: str, in_form: Term | None = None) -> Model:
    """The quantity is defined through the intermediate with this label, so that may be rounded too.

    A partial autocorrelation is a function of the autocorrelations, and no more can be asked of it than they hold.
    `in_form` is another textbook form of the quantity, where that is the one to excuse.
    """

    def model(problem: ExactCase) -> Sequence[ExactCase]:
        formula = problem.formula if in_form is None else replace(problem.formula, term=in_form)
        step = next((part for part in subterms(formula.term) if part.op is Op.NAMED and part.data == label), None)
        if step is None:
            return [problem]
        stand_in = matrix("rounded", *step.shape)
        rest = ExactFormula(replaced(formula.term, step, stand_in), (*formula.symbols, stand_in), formula.skips_first)
        return [problem, ExactCase.solve(rest, (*problem.arguments, problem.part(step)))]

    return model
