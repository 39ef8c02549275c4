"""How each symbol gets its value, so that as many hypotheses as possible hold by construction."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from derive.evaluate.instances.facts import Cell, GuardedFact, Pattern
from derive.terms import SCALAR, Term, unnamed


class CellRole(Enum):
    """What a recipe says of its cell, with what its `value` then is."""

    VALUE = auto()  # the cell's definition
    PROCESS = auto()  # the difference between the sides of an equation that holds at all times
    VOLATILITY = auto()  # what the cell, or its square if `detail` is 2, equals at all times
    WEIGHTS = auto()  # likewise, for an equation in which the family weights an infinite sum of noise
    PINNED = auto()  # a function's value at one point; `detail` is the function there
    ROOT = auto()  # the cell's square
    MINIMISER = auto()  # the MINIMISES statement
    EIGENVECTOR = auto()  # the matrix; `detail` says which, or is None for any one
    EIGENVALUE = auto()  # the matrix; `detail` is the eigenvector that it goes with
    OUTCOME = auto()  # a random quantity, one of whose values the cell had better be
    BOUND = auto()  # the limit; `detail` is the relation
    MAGNITUDE = auto()  # a lower limit on the absolute value; likewise
    CHOICE = auto()  # a row of the values allowed
    PROPERTY = auto()  # `detail` is a `Property`
    RANK = auto()
    GRAM = auto()  # the transpose of the cell, times the cell
    PERPENDICULAR = auto()  # another vector
    GIVEN = auto()  # information that the cell may depend on, its own noise apart; its mean and variance may be random
    LAW = auto()
    MEAN = auto()
    VARIANCE = auto()
    COVARIANCE = auto()  # `detail` is the other cell
    CORRELATION = auto()  # likewise

    __hash__ = object.__hash__  # Enum's own is written in Python


class Property(Enum):
    SYMMETRIC = auto()
    SEMIDEFINITE = auto()
    DEFINITE = auto()
    DIAGONAL = auto()
    ORTHONORMAL_COLUMNS = auto()
    ORTHONORMAL_ROWS = auto()
    IDEMPOTENT = auto()


class SymbolTrait(Enum):
    """What is known of a whole symbol."""

    SPECTRAL = auto()  # its eigenvectors are needed, so they had better be rational
    SORTED = auto()  # eigenvectors that go with the eigenvalues in their natural order
    BASIS = auto()  # a family of orthonormal vectors
    FADING = auto()  # a family that is summed, or a function that is integrated, to infinity
    ENDLESS = auto()  # a random family that had better be steady, since it is taken to a limit
    GAUSSIAN = auto()
    JOINTLY_GAUSSIAN = auto()
    IDENTICAL = auto()
    WHITE = auto()
    STATIONARY = auto()
    INDEPENDENT_MEMBERS = auto()
    MUTUAL = auto()  # its members are independent of more than one at a time
    INDEPENDENT_ENTRIES = auto()
    INDEPENDENT_ROWS = auto()

    __hash__ = object.__hash__


DEFINING = (
    CellRole.VALUE,
    CellRole.PROCESS,
    CellRole.VOLATILITY,
    CellRole.ROOT,
    CellRole.WEIGHTS,
    CellRole.MINIMISER,
    CellRole.EIGENVECTOR,
    CellRole.EIGENVALUE,
)


class Recipe(NamedTuple):
    role: CellRole
    cell: Cell
    pattern: Pattern
    value: Term
    detail: Any = None
    hint: bool = False  # it guides the draws, and no hypothesis relies on it

    @property
    def fact(self) -> GuardedFact:
        return self.pattern.fact


Monomial = tuple[tuple[tuple[str, ...], int], ...]  # a product of powers of marginals


class Use(NamedTuple):
    """One thing that a claim shows of a space."""

    space: str
    joint: Term | None = None  # that has it
    points: Term | None = None  # a point, or a history of them, that the author takes to be among all that there are
    variable: Term | None = None  # that is integrated over it
    counts: bool = False  # that is written as a sum
    alias: str | None = None  # a set of its points that is summed over

    @property
    def may_be_part(self) -> bool:
        """Whether that set may leave points out. A range is named after its variable, as X and Val(X) are for x."""
        letters = [
            re.sub(r"\\(math[a-z]+|boldsymbol|operatorname|text)|Val|supp|[\\{}() ]", "", name).lower()
            for name in (self.space, self.alias or self.space)
        ]
        return letters[1] not in (letters[0], letters[0].partition("_")[0], "omega")


class GivenDensity(NamedTuple):
    """A conditional density that is given outright."""

    space: str
    points: tuple[tuple[str, Term], ...]  # of it and its parents: a symbol stands for any point


class Plan:
    def __init__(self, symbols: Sequence[Term], facts: Sequence[GuardedFact]) -> None:
        self.symbols = list(symbols)  # those to be given values
        self.facts = list(facts)
        self.recipes: dict[Term, dict[CellRole, list[Recipe]]] = {symbol: {} for symbol in symbols}
        self.traits: dict[Term, set[SymbolTrait]] = defaultdict(set)
        self.summed: dict[Term, set[int]] = defaultdict(set)  # which indices of a fading family run to infinity
        self.apart: set[tuple[Term, Term]] = set()  # pairs of symbols that share no randomness
        self.pairwise: set[tuple[Term, Term]] = set()  # those, and families, said to be so one to one
        self.stand_ins: dict[Term, Term] = {}  # an expression whose law is given, and the hidden symbol that has it
        self.compact = False  # expectations will have to list outcomes, so there had better be few
        self.tails = False  # the goal bounds a moment or a probability, so far outcomes matter
        self.known: tuple[Term, ...] = ()  # the random symbols that something is conditional on
        self.observed: frozenset[Term] = frozenset()  # the families that are used outside a history
        self.uses: tuple[Use, ...] = ()  # of abstract spaces
        self.identities: dict[Term, list[Monomial]] = defaultdict(list)  # that each joint density obeys
        self.formulas: dict[Term, list[tuple[GivenDensity, Term]]] = defaultdict(list)  # for its conditionals
        self.evident: set[GuardedFact] = set()  # those that hold by construction, and cannot be evaluated
        self.twins: dict[Term, Term] = {}  # a symbol, and the one whose law it has
        self.built: dict[
            GuardedFact, list[Recipe]
        ] = {}  # the facts that hold by construction, unless their recipes clash
        self.equations: list[Term] = []  # what is left for the solver
        self._needs: dict[Term, set[Term]] = defaultdict(set)

    def of(self, symbol: Term, *roles: CellRole) -> list[Recipe]:
        found = self.recipes.get(symbol)
        if not found or found.keys().isdisjoint(roles):
            return []
        return [recipe for role in roles for recipe in found.get(role, ())]

    @property
    def named(self) -> list[Term]:
        """The random symbols that have a named law. Normal ones come first, since they cannot lean on others."""
        random = [symbol for symbol in self.symbols if symbol.is_random]
        normal = [symbol for symbol in random if SymbolTrait.GAUSSIAN in self.traits[symbol]]
        return normal + [symbol for symbol in random if symbol not in normal and self.of(symbol, CellRole.LAW)]

    @property
    def has_loose_laws(self) -> bool:
        """Whether ordinary instances make independent what is not said to be, or is said to be only in pairs."""
        if self.twins or len(self.pairwise) > 2 or any(one is other for one, other in self.pairwise):
            return True
        free, named = [symbol for symbol in self.symbols if symbol.is_random and self.is_free(symbol)], self.named
        rigid = [symbol for symbol in free if symbol in named or self.of(symbol, CellRole.BOUND, CellRole.CHOICE)]
        tight = {SymbolTrait.INDEPENDENT_MEMBERS, SymbolTrait.WHITE, SymbolTrait.STATIONARY}
        families = [symbol for symbol in rigid if symbol.data.arity and symbol.shape == SCALAR]
        if any(not self.traits[symbol] & tight and not self.of(symbol, CellRole.GIVEN) for symbol in families):
            return True
        pairs = ((a, b) for a in rigid for b in free if (a, b) not in self.apart)
        return any(a not in self.closure([b]) and b not in self.closure([a]) for a, b in pairs)

    @property
    def has_loose_start(self) -> bool:
        """Whether a random process is not said to be stationary."""
        processes = [symbol for symbol in self.symbols if symbol.is_random and self.of(symbol, CellRole.PROCESS)]
        return any(SymbolTrait.STATIONARY not in self.traits[symbol] for symbol in processes)

    def open_symbol(self, symbol: Term) -> None:
        self.symbols.append(symbol)
        self.recipes[symbol] = {}

    def is_free(self, symbol: Term) -> bool:
        """Whether it is to be given a value, and nothing defines all of it yet."""
        return symbol in self.recipes and not any(_covers(recipe) for recipe in self.of(symbol, *DEFINING))

    def defines(self, cell: Cell, guards: tuple[Term, ...] = ()) -> bool:
        return any(r.cell == cell and r.fact.guards == guards for r in self.of(cell.symbol, CellRole.VALUE))

    def closure(self, symbols: Iterable[Term]) -> set[Term]:
        """The symbols, and all those that their values depend on."""
        found, pending = set(), list(symbols)
        while pending:
            symbol = pending.pop()
            if symbol not in found:
                found.add(symbol)
                pending += [*self._needs.get(symbol, ()), *symbol.free]
        return found

    def add(
        self,
        role: CellRole,
        fact: GuardedFact,
        cell: Cell | None,
        value: Term,
        detail: object = None,
        *,
        recursive: bool = False,
        hint: bool = False,
    ) -> bool:
        """Take on a recipe, unless it would make its symbol depend on itself."""
        if cell is None or cell.symbol not in self.recipes or cell.symbol in fact.variables:
            return False
        coordinates = cell.coordinates + (detail.coordinates if isinstance(detail, Cell) else ())
        if cell.symbol.data.smooth and role is not CellRole.PINNED:
            arguments = [unnamed(index) for index in cell.indices]
            if (
                len(set(arguments)) < len(arguments)
                or not set(arguments) <= set(fact.variables)
                or role is not CellRole.VALUE
            ):
                return False
        pattern = Pattern.of(fact, coordinates)
        needs = value.free.union(*[part.free for part in (*coordinates, *fact.guards)]).difference(fact.variables)
        needs -= {cell.symbol} if recursive else set()
        if pattern is None or cell.symbol in self.closure(needs):
            return False
        self._needs[cell.symbol] |= needs
        recipe = Recipe(role, cell, pattern, value, detail, hint)
        listed = self.recipes[cell.symbol].setdefault(role, [])
        listed.append(recipe)
        listed.sort(key=lambda other: len(other.fact.variables) - len(other.pattern.spare))  # single members first
        if not hint:
            self.built.setdefault(fact, []).append(recipe)
        return True

    def rivals(self, recipe: Recipe) -> list[Recipe]:
        """The recipes that are followed instead of this one, where they apply."""
        symbol, role = recipe.cell.symbol, recipe.role
        if role in DEFINING:
            ranked = self.of(symbol, *DEFINING)
        elif role in (CellRole.LAW, CellRole.MEAN, CellRole.VARIANCE):
            ranked = self.of(symbol, *DEFINING, CellRole.LAW, role)
        elif role in (CellRole.BOUND, CellRole.MAGNITUDE, CellRole.CHOICE):
            ranked = [
                *self.of(
                    symbol,
                    *DEFINING,
                    CellRole.LAW,
                    CellRole.PROPERTY,
                    CellRole.RANK,
                    CellRole.GRAM,
                    CellRole.CHOICE,
                    CellRole.MAGNITUDE,
                ),
                recipe,
            ]
        elif recipe.detail in (Property.SYMMETRIC, Property.SEMIDEFINITE) and self.of(symbol, CellRole.ROOT):
            ranked = [recipe]
        elif recipe.detail is Property.ORTHONORMAL_COLUMNS:
            ranked = [*self.of(symbol, CellRole.VALUE, CellRole.PROCESS, CellRole.MINIMISER), recipe]
        else:
            ranked = [*self.of(symbol, *DEFINING), recipe]
        return ranked[: next(place for place, other in enumerate(ranked) if other is recipe)]


def _covers(recipe: Recipe) -> bool:
    variables = set(recipe.fact.variables)
    whole = not recipe.fact.guards and not recipe.cell.position
    return whole and all(index.free & variables for index in recipe.cell.indices)
