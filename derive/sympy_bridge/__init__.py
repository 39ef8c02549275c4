"""SymPy expressions as terms, and back. Trees are translated node by node; no text is ever parsed.

    n = sympy.Symbol("n")
    A, c = sympy.MatrixSymbol("A", n, n), sympy.Symbol("c", positive=True)
    claim_from_sympy(sympy.Ge(c * sympy.Trace(A.T * A), 0))    # c > 0 is its hypothesis, and n is a size

Where the two disagree, the meaning is kept:

- SymPy counts rows from 0, so `A[0, 0]` is the entry (1, 1).
- SymPy's sum from 1 to -3 is not empty. A sum whose range may run backwards brings the hypothesis that it does not.
- Distinct variables of `sympy.stats` are independent, which becomes a hypothesis, as each law does.
- Different symbols stay different, even if they share a name.

Every symbol is taken to be real, and a float is the decimal that it prints as.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from derive.sympy_bridge.counterparts import NoCounterpart
from derive.sympy_bridge.exporting import Exporter
from derive.sympy_bridge.importing import Importer
from derive.terms import Claim, Sort, Term

__all__ = ["NoCounterpart", "claim_from_sympy", "from_sympy", "to_sympy"]


def from_sympy(expression: Any) -> Term:
    """The term for an expression or a relation. `claim_from_sympy` also keeps what its symbols assume."""
    return Importer([expression]).term(expression)


def claim_from_sympy(statement: Any, assume: Iterable[Any] = ()) -> Claim:
    """The claim that a SymPy relation makes, under these relations or `Q` predicates and its symbols' assumptions."""
    parts = [statement, *assume]
    importer = Importer(parts)
    conclusion, *hypotheses = map(importer.term, parts)
    for part, term in zip(parts, (conclusion, *hypotheses), strict=True):
        if term.sort is not Sort.PROPOSITION:
            raise NoCounterpart(f"{part} states nothing; write a relation such as Eq(left, right)")
    return Claim(conclusion, (*hypotheses, *importer.hypotheses, *importer.independence()))


def to_sympy(term: Term) -> Any:
    """The SymPy expression for a term, with sums, derivatives, moments and relations left unevaluated."""
    return Exporter().expression(term)
