"""A closed form as a plain NumPy function.

    (XᵀWX)⁻¹XᵀWy      def formula(X, W, y):
                          return np.linalg.solve(X.T @ (W @ X), X.T @ (W @ y))

source.py holds expressions and writes them out, parameters.py says what the function takes, and arrays.py, words.py
and scalars.py translate. trial.py runs the result beside the exact evaluator.
 Nothing of a user's text reaches the source but the ASCII letters and digits of names.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive.finding.code.arrays import Translator
from derive.finding.code.parameters import Parameters
from derive.finding.code.source import NoCode, function_source
from derive.steps.worksheet import Worksheet
from derive.terms import Term, substitute

__all__ = ["Code", "NoCode", "numpy_code"]


class Code(NamedTuple):
    source: str  # defines `formula`
    arguments: dict[str, Term]  # each parameter, with what it stands for


def numpy_code(term: Term, hypotheses: Sequence[Term] = ()) -> Code:
    """Raises `NoCode` for what NumPy and SciPy cannot compute."""
    from derive.finding.code.trial import require_agreement

    parameters = Parameters(term, hypotheses)
    result = Translator(Worksheet.about(term, hypotheses).symmetric, parameters).array(term).code
    arguments = parameters.used_by(result)
    arrays = [name for name, one in arguments.items() if not one.is_scalar]
    source = function_source(list(arguments), arrays, result, parameters.taken)
    families = parameters.as_matrices()
    if families is not None:
        given = {name: families[one][0] if one in families else one for name, one in arguments.items()}
        members = {family: member for family, (_, member) in families.items()}
        conditions = [part for part in hypotheses if part.free.isdisjoint(families)]
        require_agreement(substitute(term, members), source, given, conditions)
    return Code(source, arguments)
