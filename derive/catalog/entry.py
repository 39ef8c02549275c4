"""An entry of the catalog, and the collection in which a module lists its own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from derive.certify import certified, from_trial
from derive.evaluate import Effort, check, trial
from derive.kernel import Theorem
from derive.latex.writing import DisplayedLink, derivation, derivation_html, tidied
from derive.proof import Proof, StepError
from derive.results import Counterexample, Judgement, Step, Verdict
from derive.terms import Claim, Lambda, Op, ShapeError, Sort, Term, all_of, eq, forall

Script = Callable[[Proof], object]
TITLES: dict[str, str] = {}  # of the entries loaded so far, which include every one that a loaded proof cites


@dataclass(frozen=True, eq=False)
class Entry:
    """A definition, a theorem or a common mistake. Its verdict is worked out when first asked for, never stored."""

    id: str
    title: str
    declared: Verdict  # the verdict that the entry is meant to reach
    claim: Claim | None = field(repr=False)  # None for a mistake whose shapes clash
    remark: str = field(default="", repr=False)  # plain words, with mathematics between dollars
    see: str | None = None  # for a mistake, the id of the right statement
    terms: tuple[Term, ...] = field(default=(), repr=False)  # for a definition, the quantities that it names
    script: Script | None = field(default=None, repr=False)  # a theorem's proof, or that of a mistake's negation
    instance: Mapping[Term, Any] | None = field(default=None, repr=False)  # values for the evaluator to confirm
    clash: Callable[[], Term] | None = field(default=None, repr=False)  # fails to build the mistake
    written: str = field(default="", repr=False)  # the LaTeX of a mistake that cannot be built

    @property
    def topic(self) -> str:
        return self.id.removeprefix("mistake.").partition(".")[0]

    @property
    def term(self) -> Term:
        """The quantity that a definition leads up to."""
        return self.terms[-1]

    @cached_property
    def _proved(self) -> tuple[Claim, Theorem, tuple[Step, ...]]:
        if self.claim is None or self.script is None:
            raise StepError(f"{self.id} has no proof")
        conclusion = self.claim.conclusion
        proof = Proof(~conclusion if self.declared is Verdict.REFUTED else conclusion, self.claim.hypotheses)
        try:
            self.script(proof)
            theorem = proof.theorem()
        except StepError as error:
            raise StepError(f"{self.id}: {error}", error.counterexample) from error
        return proof.claim, theorem, tuple(proof.steps)

    @property
    def theorem(self) -> Theorem:
        """The kernel's theorem, for another proof to cite."""
        return self._proved[1]

    @cached_property
    def judgement(self) -> Judgement:
        if self.claim is None:
            return self._clashing()
        if self.declared is Verdict.GIVEN:
            return Judgement(Verdict.GIVEN, self.claim, "a definition", self.claim.hypotheses)
        if self.script is None:
            tried = check(self.claim, self.instance) if self.instance else trial(self.claim, effort=Effort.THOROUGH)
            return from_trial(self.claim, tried)
        try:
            # The test suite puts every entry's conclusion to the evaluator, so that is not repeated here.
            supplied = check(self.claim, self.instance) if self.instance else None
            proved = certified(*self._proved, supplied, example=_as_equations(self.instance or {}))
        except StepError as error:
            return Judgement(Verdict.UNKNOWN, self.claim, str(error), self.claim.hypotheses)
        if self.declared is Verdict.REFUTED and proved.verdict is Verdict.PROVED:
            note = Counterexample(note="its negation is proved")
            return Judgement(
                Verdict.REFUTED, self.claim, note.note, proved.assumptions, proved.axioms, proved.steps, note
            )
        if self.declared is Verdict.REFUTED:
            return Judgement(Verdict.UNKNOWN, self.claim, proved.reason, self.claim.hypotheses)
        # A catalog theorem states all its hypotheses, whichever the proof happened to use.
        return replace(proved, assumptions=tuple(dict.fromkeys((*self.claim.hypotheses, *proved.assumptions))))

    def _clashing(self) -> Judgement:
        assert self.clash is not None
        try:
            self.clash()
        except ShapeError as error:
            note = f"the shapes clash: {error}"
            return Judgement(Verdict.REFUTED, None, note, counterexample=Counterexample(note=note))
        return Judgement(Verdict.UNKNOWN, None, "the shapes do not clash")

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    def latex(self) -> str:
        return derivation(tidied(self.judgement), title=self.title, cite=_link, written=self.written)

    def _repr_html_(self) -> str:
        return derivation_html(tidied(self.judgement), title=self.title, cite=_link, written=self.written)


def _as_equations(instance: Mapping[Term, Any]) -> list[Term]:
    """The values that are integers or formulas."""
    return [
        forall(value.parameters, eq(symbol(*value.parameters), value.body))
        if isinstance(value, Lambda)
        else eq(symbol, value)
        for symbol, value in instance.items()
        if isinstance(value, Lambda | int)
    ]


def _link(id: str) -> DisplayedLink:
    return DisplayedLink(f"“{TITLES[id]}”" if id in TITLES else id)


class Entries:
    """The entries of one module, in reading order."""

    def __init__(self) -> None:
        self._entries: list[Entry] = []

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def _add(self, entry: Entry) -> Entry:
        self._entries.append(entry)
        TITLES[entry.id] = entry.title
        return entry

    def theorem(
        self,
        id: str,
        title: str,
        *parts: Term,
        assuming: Sequence[Term] = (),
        remark: str = "",
        instance: Mapping[Term, Any] | None = None,
    ) -> Callable[[Script], Entry]:
        """Decorates the proof of a theorem with one or more parts. The decorated name is the entry, to be cited.

        `instance` gives the evaluator values to start from, where it could not find any that meet the assumptions.
        """
        claim = Claim(all_of(*parts), tuple(assuming))
        return lambda script: self._add(
            Entry(id, title, Verdict.PROVED, claim, remark, script=script, instance=instance)
        )

    def tested(self, id: str, title: str, *parts: Term, assuming: Sequence[Term] = (), remark: str = "") -> Entry:
        """A statement that has no proof here, and is only tested."""
        return self._add(Entry(id, title, Verdict.TESTED, Claim(all_of(*parts), tuple(assuming)), remark))

    def mistake(
        self,
        id: str,
        title: str,
        wrong: Term,
        *,
        see: Entry,
        remark: str,
        assuming: Sequence[Term] = (),
        instance: Mapping[Term, Any] | None = None,
        negation: Script | None = None,
    ) -> Entry:
        """A false statement. The evaluator confirms `instance` or finds one, unless `negation` proves it false."""
        claim = Claim(wrong, tuple(assuming))
        return self._add(
            Entry(f"mistake.{id}", title, Verdict.REFUTED, claim, remark, see.id, script=negation, instance=instance)
        )

    def clash(self, id: str, title: str, written: str, build: Callable[[], Term], *, see: Entry, remark: str) -> Entry:
        """A statement whose shapes clash, as `build` shows by raising `ShapeError`."""
        return self._add(
            Entry(f"mistake.{id}", title, Verdict.REFUTED, None, remark, see.id, clash=build, written=written)
        )

    def define(self, id: str, title: str, *parts: Term, assuming: Sequence[Term] = (), remark: str = "") -> Entry:
        """A definition. Each part is a `named` quantity, or a proposition such as a model's equation."""
        terms = tuple(part for part in parts if part.sort is Sort.VALUE)
        if any(term.op is not Op.NAMED for term in terms):
            raise ValueError(f"{id} defines a quantity that has no name")
        statement = all_of(*(eq(part, part.args[0]) if part in terms else part for part in parts))
        return self._add(Entry(id, title, Verdict.GIVEN, Claim(statement, tuple(assuming)), remark, terms=terms))
