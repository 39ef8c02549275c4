"""An entry of the catalog, and the collection in which a module lists its own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from derive.results import Judgement, Verdict
from derive.terms import Claim, Op, Sort, Term, all_of, eq


@dataclass(frozen=True, eq=False)
class Entry:
    """A definition, a theorem or a common mistake. Its verdict is worked out when first asked for, never stored."""

    id: str
    title: str
    declared: Verdict  # the verdict that the entry is meant to reach
    claim: Claim | None  # None for a mistake whose shapes clash
    remark: str = ""  # plain words, with mathematics between dollars
    see: str | None = None  # for a mistake, the id of the right statement
    terms: tuple[Term, ...] = ()  # for a definition, the quantities that it names
    script: Callable[[Any], None] | None = field(default=None, repr=False)
    instance: Mapping[Term, Any] | None = field(default=None, repr=False)

    @property
    def topic(self) -> str:
        return self.id.removeprefix("mistake.").partition(".")[0]

    @property
    def term(self) -> Term:
        """The quantity that a definition leads up to."""
        return self.terms[-1]

    @cached_property
    def judgement(self) -> Judgement:
        from derive.judge import judge

        assert self.claim is not None
        if self.declared is Verdict.GIVEN:
            return Judgement(Verdict.GIVEN, self.claim, "a definition", self.claim.hypotheses)
        return judge(self.claim)

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    def latex(self) -> str:
        from derive.latex.writing import derivation

        return derivation(self.judgement)


class Entries:
    """The entries of one module, in reading order."""

    def __init__(self) -> None:
        self._entries: list[Entry] = []

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def _add(self, entry: Entry) -> Entry:
        self._entries.append(entry)
        return entry

    def define(self, id: str, title: str, *parts: Term, assuming: Sequence[Term] = (), remark: str = "") -> Entry:
        """A definition. Each part is a `named` quantity, or a proposition such as a model's equation."""
        terms = tuple(part for part in parts if part.sort is Sort.VALUE)
        if any(term.op is not Op.NAMED for term in terms):
            raise ValueError(f"{id} defines a quantity that has no name")
        statement = all_of(*(eq(part, part.args[0]) if part in terms else part for part in parts))
        return self._add(Entry(id, title, Verdict.GIVEN, Claim(statement, tuple(assuming)), remark, terms=terms))
