"""A claim: what the prover and the evaluator are each asked about."""

from __future__ import annotations

from dataclasses import dataclass

from derive.terms.binding import alike
from derive.terms.build import all_of, implies, surely
from derive.terms.sorts import Sort, TermError
from derive.terms.term import Term


@dataclass(frozen=True)
class Claim:
    """The conclusion holds for all values of the free symbols that satisfy the hypotheses, wherever it is defined.

    Relations between random quantities are read as holding almost surely.
    """

    conclusion: Term
    hypotheses: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        for part in (self.conclusion, *self.hypotheses):
            if part.sort is not Sort.PROPOSITION:
                raise TermError(f"a claim is made of propositions, and {part!r} is a {part.sort.value}")
        object.__setattr__(self, "conclusion", surely(self.conclusion))
        distinct: list[Term] = []  # a text may say one thing twice, under different labels
        for hypothesis in map(surely, self.hypotheses):
            if not any(alike(hypothesis, earlier) for earlier in distinct):
                distinct.append(hypothesis)
        object.__setattr__(self, "hypotheses", tuple(distinct))

    @property
    def proposition(self) -> Term:
        return implies(all_of(*self.hypotheses), self.conclusion) if self.hypotheses else self.conclusion

    @property
    def symbols(self) -> list[Term]:
        """The free symbols, by name."""
        return sorted(self.proposition.free, key=lambda symbol: (symbol.name, symbol.key))
