"""What a function is audited against: a formula, the inputs to try, and the conventions that it might follow."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import inf
from random import Random

from checks.audit.errors import AuditError
from checks.audit.exact import ExactFormula, RecursiveFamilies, holds
from checks.audit.inputs import Arguments, InputFamily, InputStyle
from checks.audit.tolerance import Model
from derive.terms import Op, Term, substitute

DEFAULT = "default"


@dataclass(frozen=True)
class StatedDefinition:
    term: Term
    hypotheses: tuple[Term, ...] = ()
    entry: str | None = None  # its id in the catalog, unless it is the user's own formula
    reading: str = ""  # how the user's formula was understood
    recursion: RecursiveFamilies | None = None


@dataclass(frozen=True)
class Convention:
    """One departure from the default: another definition, other constants in it, or a result without lag 0."""

    name: str
    description: str  # finishes the sentence "It …"
    definition: StatedDefinition | None = None
    constants: Mapping[Term, Term | int] = field(default_factory=dict)
    skips_first: bool = False


@dataclass(frozen=True)
class Variant:
    """A quantity under one choice of conventions."""

    conventions: tuple[Convention, ...]
    formula: ExactFormula
    entry: str | None
    conditions: tuple[Term, ...]  # on the input

    def admits(self, arguments: Arguments) -> bool:
        return holds(self.conditions, self.formula.symbols, arguments)

    @property
    def name(self) -> str:
        return "+".join(convention.name for convention in self.conventions) or DEFAULT

    @property
    def description(self) -> str:
        return " and ".join(convention.description for convention in self.conventions) or "follows the default"


@dataclass(frozen=True, eq=False)
class Quantity:
    name: str
    definition: StatedDefinition
    parameters: Mapping[str, Term]  # each argument's name and symbol, in order
    family: InputFamily
    conventions: tuple[tuple[Convention, ...], ...] = ()  # a function follows at most one from each group
    constants: Mapping[Term, Term | int] = field(default_factory=dict)
    only_where: tuple[Term, ...] = ()  # what a function may take for granted, beyond the definition's hypotheses
    drawn_as: Mapping[str, str] = field(default_factory=dict)  # where the family has another name for an argument
    model: Model | None = None
    entrywise: bool = False
    sums_terms: bool = False  # it is a sum of logarithms, each of which is rounded
    law: str | None = None  # the name of the law that it belongs to
    limits: tuple[float, float] = (-inf, inf)  # of every entry of the result, whatever the input
    results: tuple[str, ...] = ()  # the usual names of an attribute that holds it

    @property
    def is_formula(self) -> bool:
        return self.definition.entry is None

    @property
    def signature(self) -> str:
        return f"({', '.join(self.parameters)})"

    @cached_property
    def variants(self) -> list[Variant]:
        """The default first, then those that depart from it least."""
        choices = product(*((None, *group) for group in self.conventions))
        return [self._variant(chosen) for chosen in sorted((tuple(filter(None, each)) for each in choices), key=len)]

    def _variant(self, chosen: tuple[Convention, ...]) -> Variant:
        definition, constants = self.definition, dict(self.constants)
        for convention in chosen:
            definition = convention.definition or definition
            constants.update(convention.constants)
        skips_first = any(convention.skips_first for convention in chosen)
        laws = tuple(
            (each.args[0], substitute(each.args[1], constants))
            for each in definition.hypotheses
            if each.op is Op.DISTRIBUTED
        )
        conditions = [each for each in definition.hypotheses if each.op is not Op.DISTRIBUTED]
        formula = ExactFormula(
            substitute(definition.term, constants),
            tuple(self.parameters.values()),
            skips_first,
            laws,
            definition.recursion,
        )
        return Variant(chosen, formula, definition.entry, (*self.only_where, *conditions))

    def variant(self, name: str) -> Variant:
        """The variant with these conventions, joined by `+` in any order."""
        for variant in self.variants:
            if set(variant.name.split("+")) == {part.strip() for part in str(name).split("+")}:
                return variant
        groups = "; ".join(" or ".join(convention.name for convention in group) for group in self.conventions)
        raise AuditError(f"{self.name} has no convention {name!r}; it has {DEFAULT}" + (groups and f"; {groups}"))

    def draw(self, rng: Random, style: InputStyle) -> Arguments:
        drawn = self.family.draw(rng, style)
        return tuple(drawn[self.drawn_as.get(name, name)] for name in self.parameters)
