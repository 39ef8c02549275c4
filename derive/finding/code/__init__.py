"""A closed form as a plain NumPy function.

    (XᵀWX)⁻¹XᵀWy      def formula(X, W, y):
                          return np.linalg.solve(X.T @ (W @ X), X.T @ (W @ y))

source.py holds expressions and writes them out, parameters.py says what the function takes, and arrays.py, words.py
and scalars.py translate. Nothing of a user's text reaches the source but the ASCII letters and digits of names.
"""

from __future__ import annotations

from typing import NamedTuple

from derive.finding.code.arrays import Translator
from derive.finding.code.parameters import Parameters
from derive.finding.code.source import NoCode, function_source
from derive.steps.algebra import Algebra
from derive.terms import Term

__all__ = ["Code", "NoCode", "numpy_code"]


class Code(NamedTuple):
    source: str  # defines `formula`
    arguments: dict[str, Term]  # each parameter, with what it stands for


def numpy_code(term: Term, algebra: Algebra) -> Code:
    """Raises `NoCode` for an operator that NumPy and SciPy do not have."""
    parameters = Parameters(term)
    result = Translator(algebra, parameters).array(term).code
    arguments = parameters.used_by(result)
    return Code(function_source(list(arguments), result, parameters.taken), arguments)
