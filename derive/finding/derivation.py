"""What `derive.find` returns."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from derive.finding.code import Code, NoCode, numpy_code
from derive.finding.code.loading import loaded
from derive.latex.writing import describe, prose_to_text, to_latex, to_text
from derive.latex.writing.blocks import Block, Lead, flow
from derive.latex.writing.exposition import evidence, exposition, sentence, setting
from derive.latex.writing.render import as_html, as_latex
from derive.results import Judgement, Step, Verdict
from derive.terms import Term


@dataclass(frozen=True)
class Derivation:
    """A closed form with its verdict and its steps, or the reason why there is none."""

    judgement: Judgement
    expression: Term | None = None  # what was asked for, if it could be read
    term: Term | None = None  # the closed form, only ever one that is proved or tested
    condition: Term | None = None  # the first-order condition of an optimum that has no closed form
    guesses: tuple[str, ...] = ()  # what was not declared, and how it was read
    typed: str = ""  # the user's own LaTeX

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def reason(self) -> str:
        if self.condition is None:
            return self.judgement.reason
        return f"{self.judgement.reason}; the first-order condition is {describe(self.condition)}"

    @property
    def remark(self) -> str:
        """What the reader guessed, as a sentence."""
        return f"Not declared, and so guessed: {'; '.join(self.guesses)}." if self.guesses else ""

    @property
    def result(self) -> str | None:
        """The closed form, as LaTeX."""
        return None if self.term is None else to_latex(self.term)

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.judgement.steps

    @property
    def assumptions(self) -> tuple[Term, ...]:
        return self.judgement.assumptions

    def latex(self) -> str:
        """The derivation, for any document that loads amsmath and amssymb."""
        return as_latex(self._blocks())

    def code(self) -> str:
        """The source of a NumPy function called `formula`. Raises `NoCode` if there can be none."""
        return self._code.source

    @property
    def arguments(self) -> dict[str, str]:
        """Each parameter of that function, with the LaTeX of its symbol."""
        return {name: self._as_typed(to_latex(symbol)) for name, symbol in self._code.arguments.items()}

    def function(self) -> Callable[..., Any]:
        """That function itself."""
        return loaded(self.code())

    def _as_typed(self, latex: str) -> str:
        r"""With no more braces than the user wrote: \mu_0 or \mu_{0}, \bar x or \bar{x}."""
        scripts = re.sub(r"(?<=[_^])\{(\w|\\[A-Za-z]+)\}", r"\1", latex)
        accents = re.sub(r"(?<=[a-z])\{(\w)\}", r" \1", re.sub(r"(?<=[a-z])\{(\\[A-Za-z]+)\}", r"\1", scripts))
        return next((spelling for spelling in (accents, scripts, latex) if spelling in self.typed), scripts)

    @cached_property
    def _code(self) -> Code:
        if self.term is None or self.judgement.claim is None:
            raise NoCode(prose_to_text(self.reason))
        return numpy_code(self.term, self.judgement.claim.hypotheses)

    def _blocks(self) -> list[Block]:
        if self.term is not None:
            return exposition(self.judgement)
        shown = [step.statement for step in self.steps if not step.supposed]
        opening = flow(Lead("Not derived.", bold=True), *setting(shown, self.assumptions), " " + sentence(self.reason))
        return [*opening, *evidence(Judgement(self.verdict, None, steps=self.steps))]

    def _repr_html_(self) -> str:
        return as_html(self._blocks())

    def __repr__(self) -> str:
        if self.term is None or self.judgement.claim is None:
            return f"<{self.verdict}: {prose_to_text(self.reason)}>"
        return f"<{self.verdict}: {to_text(self.judgement.claim.conclusion)}>"
