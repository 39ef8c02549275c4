"""Random symbols with the laws, moments and independence that the hypotheses give them, and no more than that.

Each entry is its mean, plus a combination of entries made earlier, plus noise of its own. The combination starts out
arbitrary, so that what may be dependent is, and is then corrected to have the covariances asked for. The noise supplies
the rest of the variance, and is a skewed finite variable unless it has to be Gaussian. With X uniform on {-1, 0, 1} and
Cov(X, Y) = 0 asked for, Y can come out as X^2.

A family whose members are alike is *steady*: its noise comes from streams, so that it looks the same at every time.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import count
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from derive.evaluate.chance.constructions import Image
from derive.evaluate.chance.expectation import covariance, mean
from derive.evaluate.chance.laws import EvaluatedLaw, Finite, Normal
from derive.evaluate.chance.sources import RandomSource, Stream, is_gaussian_form, stream_of, with_values
from derive.evaluate.instances.conditioned import conditioned
from derive.evaluate.instances.draws import Bounds, DrawKind, Style
from derive.evaluate.instances.facts import Cell
from derive.evaluate.instances.noise import (
    at_first_outcome,
    being_large,
    corrected,
    finite_noise,
    flipped_when_small,
    leaning,
    random_sign,
    within,
)
from derive.evaluate.instances.plan import DEFINING, CellRole, Plan, Recipe, SymbolTrait
from derive.evaluate.instances.site import CORE, InstanceSite, Position
from derive.evaluate.rules import Frame
from derive.evaluate.rules.named_laws import AnyLaw
from derive.evaluate.structure import is_null
from derive.evaluate.values.arithmetic import (
    HALF,
    Value,
    add,
    dot,
    entries,
    entry,
    is_zero,
    matrix,
    multiply,
    product,
    sign,
    subtract,
    tabulate,
    total,
)
from derive.evaluate.values.functions import absolute, divide, sqrt, square
from derive.evaluate.values.limits import METER, Rejected
from derive.evaluate.values.polynomial import ONE, ZERO, Atom, Polynomial, Scalar, roots_of
from derive.evaluate.values.sequences import Filter
from derive.terms import Domain, Op, Term

_PAIRS = (CellRole.COVARIANCE, CellRole.CORRELATION)
_MARGINAL = (CellRole.LAW, CellRole.MEAN, CellRole.VARIANCE)
_TIGHT = {
    SymbolTrait.JOINTLY_GAUSSIAN,
    SymbolTrait.WHITE,
    SymbolTrait.STATIONARY,
    SymbolTrait.FADING,
    SymbolTrait.ENDLESS,
    SymbolTrait.MUTUAL,
}
_SCALES = Finite([(fmpq(1, 5), fmpq(1, 2)), (fmpq(7, 5), fmpq(1, 2))])  # mean square 1
_CHANCE, _STABLE, _LOADINGS = Bounds(ZERO, ONE), Bounds(-ONE, ONE, True, True), Bounds(fmpq(-2), fmpq(2))


class Made(NamedTuple):
    symbol: Term
    at: tuple[int, ...]  # which member
    position: Position
    value: Scalar


class Population:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.made: list[Made] = []
        self.steady: dict[Term, bool] = {}
        self.streams: dict[Hashable, Stream] = {}
        self.shared: dict[Hashable, RandomSource] = {}  # sources common to all the members of a family
        self.users: dict[Atom, set[Term]] = {}
        self.events: list[Scalar] = []
        self.signs: list[Scalar] = []  # that no product has been taken of
        self.by_law: dict[Term, Value] = {}  # the first quantity that was given each random law

    def event(self, site: InstanceSite) -> Scalar:
        """An event has its own chance in each cell that the last few events, and one about a variable, cut out."""
        events = [symbol for symbol in self.plan.symbols if symbol.data.domain is Domain.EVENT]
        if (
            3 < len(events) < 6
            and not self.made
            and all(fact.term.free.isdisjoint(events) for fact in self.plan.facts if fact.sides)
        ):
            return self._event_of_atoms(site, events)
        cells = [ONE]
        for earlier in (*self.events[-2:], *self._event_of_a_variable(site)):
            cells = [multiply(cell, part) for cell in cells for part in (earlier, subtract(ONE, earlier))]
        chances = [site.number(("chance", k), _CHANCE) for k in range(len(cells))]
        coins = [RandomSource(Finite([(ONE, chance), (ZERO, 1 - chance)])).polynomial for chance in chances]
        self.events.append(dot(cells, coins))
        return self.events[-1]

    def _event_of_a_variable(self, site: InstanceSite) -> list[Scalar]:
        """If there is one that this event may depend on."""
        for family in (s for s in self.plan.symbols if s.is_random and s.data.arity == 1 and self.plan.is_free(s)):
            site.frame.value(family)((1,))
        roots = dict.fromkeys(root for made in self.made for root in sorted(roots_of([made.value])))
        sources = [
            root
            for root in roots
            if type(root) is RandomSource
            and all((user, site.symbol) not in self.plan.apart for user in self.users[stream_of(root) or root])
        ]
        if not sources:
            return []
        source = sources[site.choice("about", len(sources))]
        self.users[stream_of(source) or source].add(site.symbol)
        is_few = isinstance(source.law, Finite) and source.law.is_short and len(source.law.outcomes) < 9
        return [at_first_outcome(source) if is_few else being_large(source)[0]]

    def _event_of_atoms(self, site: InstanceSite, events: list[Term]) -> Scalar:
        """Many events are cheaper as the binary digits of one outcome."""
        atoms = range(1 << len(events))
        if "atoms" not in self.shared:
            weights = [site.positive(("atom", k)) for k in atoms]
            self.shared["atoms"] = RandomSource(Finite([(fmpq(k), divide(weights[k], sum(weights))) for k in atoms]))
        return with_values(self.shared["atoms"], [fmpq(k >> events.index(site.symbol) & 1) for k in atoms])

    def start(self, site: InstanceSite) -> Value:
        """A random member from which a recurrence runs."""
        return tabulate(
            site.rows,
            site.columns,
            lambda i, j: add(site.entry((i, j)), RandomSource(finite_noise(site, (i, j), ONE)).polynomial),
        )

    def _is_sample(self, symbol: Term) -> bool:
        """Whether it has independent members with a named law, and nothing needs them to be a process."""
        plan, traits = self.plan, self.plan.traits[symbol]
        is_process = traits & {
            SymbolTrait.WHITE,
            SymbolTrait.STATIONARY,
            SymbolTrait.FADING,
            SymbolTrait.ENDLESS,
        } or any(plan.of(other, CellRole.PROCESS, CellRole.VOLATILITY) for other in plan.symbols)
        return SymbolTrait.INDEPENDENT_MEMBERS in traits and bool(plan.of(symbol, CellRole.LAW)) and not is_process

    def is_steady(self, site: InstanceSite) -> bool:
        symbol, plan = site.symbol, self.plan
        if symbol not in self.steady:
            traits = plan.traits[symbol]
            same = all(_is_uniform(plan.of(symbol, role)) for role in (*_MARGINAL, CellRole.CHOICE))
            same = same and all(_is_uniform([recipe]) for recipe in plan.of(symbol, CellRole.BOUND))
            aligned = all(is_null(r.value) or _is_simultaneous(r) for r in plan.of(symbol, *_PAIRS))
            able = symbol.data.arity == 1 and same and aligned and not plan.of(symbol, CellRole.VALUE, CellRole.GIVEN)
            able = able and not any(
                r.value.is_random or r.value.op is Op.MULTINOMIAL for r in plan.of(symbol, CellRole.LAW)
            )
            able = able and not (site.draws.style is Style.ENTANGLED and (symbol, symbol) in plan.pairwise)
            able = able and not (site.draws.style is Style.ENTANGLED and self._is_sample(symbol))
            obliged = traits & {
                SymbolTrait.IDENTICAL,
                SymbolTrait.WHITE,
                SymbolTrait.STATIONARY,
                SymbolTrait.FADING,
                SymbolTrait.ENDLESS,
            } or plan.of(symbol, CellRole.LAW)
            feeds = any(
                symbol in r.value.free
                for other in plan.symbols
                for r in plan.of(other, CellRole.PROCESS, CellRole.VOLATILITY)
            )
            optional = site.draws.style is Style.ENTANGLED or not (
                plan.compact or site.choice("unlike", 2, shared=True)
            )
            self.steady[symbol] = able and (bool(obliged) or feeds or optional)
        return self.steady[symbol]

    def member(self, site: InstanceSite) -> Value:
        METER.spend(30 * site.rows * site.columns)
        builder = _Member(self, site)
        cells = builder.entries()
        for root in roots_of(cells):
            self.users.setdefault(stream_of(root) or root, set()).add(builder.symbol)
        self.made += builder.own
        return matrix(site.rows, site.columns, cells)


def _is_uniform(recipes: list[Recipe]) -> bool:
    """Whether they say the same of every member that they speak of."""
    in_index = {
        variable for r in recipes for index in r.cell.indices for variable in index.free if variable in r.fact.variables
    }
    return len({r.value for r in recipes}) <= 1 and all(in_index.isdisjoint(r.value.free) for r in recipes)


def _is_simultaneous(recipe: Recipe) -> bool:
    other = recipe.detail
    return isinstance(other, Cell) and other.indices == recipe.cell.indices and _is_uniform([recipe])


class _Member:
    """Builds the entries of one symbol, or of one member of a family."""

    def __init__(self, population: Population, site: InstanceSite) -> None:
        self.population, self.site, self.plan = population, site, site.plan
        self.symbol = site.symbol
        self.steady, self.index = population.is_steady(site), site.index
        if (original := self.plan.twins.get(site.symbol)) is not None:
            site.symbol, site.keyed_by, site.index = original, (), (1,) * original.data.arity
        self.traits = self.plan.traits[site.symbol] | self.plan.traits[self.symbol]
        self.gaussian = SymbolTrait.GAUSSIAN in self.traits
        self.alike = self.steady or SymbolTrait.IDENTICAL in self.traits
        self.own: list[Made] = []
        if self.alike:
            site.keyed_by = ()
        pairs = self.plan.of(self.symbol, *_PAIRS)
        partners = {recipe.detail.symbol for recipe in pairs}
        self.self_apart = (
            bool(self.traits & {SymbolTrait.INDEPENDENT_MEMBERS, SymbolTrait.WHITE}) or self.symbol in partners
        )
        self.earlier = self._earlier(partners)

    def _earlier(self, partners: set[Term]) -> list[Made]:
        """To stay the same at all times, a steady family looks only at simultaneous members of earlier ones."""
        population, site, plan = self.population, self.site, self.plan
        if not self.steady:
            return list(population.made)
        found, aloof = [], self.traits & {SymbolTrait.WHITE, SymbolTrait.STATIONARY, SymbolTrait.FADING}
        for other in plan.symbols[: plan.symbols.index(self.symbol)]:
            if not other.is_random or other.data.arity != 1 or plan.of(other, *DEFINING):
                continue
            if (
                self.symbol in plan.closure([other])
                or (other, self.symbol) in plan.apart
                or (aloof and other not in partners)
            ):
                continue
            site.frame.value(other)(self.index)
            if population.steady.get(other):
                found += [made for made in population.made if made.symbol is other and made.at == self.index]
        return found

    def given(self, role: CellRole, position: Position, other: Position | None = None) -> Scalar | None:
        """What is asked of one entry; with `other`, its covariance with that one."""
        site = self.site
        for recipe in self.plan.of(site.symbol, role):
            whole = not recipe.cell.position
            if not whole and other not in (None, position):
                continue
            point = site.index if whole else (*site.index, position[0] + 1, position[1] + 1)
            frame = self._match(recipe, point)
            if frame is not None:
                value = frame.value(recipe.value)
                if not whole or role is CellRole.LAW:
                    return value
                return entry(value, *position) if other is None else entry(value, position[0], other[0])
        return None

    def _match(self, recipe: Recipe, point: tuple[int, ...]) -> Frame | None:
        frame = recipe.pattern.match(self.site.frame, point)
        if frame is None and (self.steady or self.alike) and _is_uniform([recipe]):
            if not recipe.value.free.intersection(recipe.fact.variables) and (
                not recipe.cell.position or not self.site.index
            ):
                return self.site.frame
            return recipe.pattern.bind(self.site.frame, point)
        return frame

    def _pair(self, position: Position, made: Made, variance: Scalar | None) -> Scalar | None:
        """The covariance that is asked between an entry of this member and one made earlier, or itself."""
        site = self.site
        here = Made(self.symbol, self.index, position, ZERO)
        for recipe in self.plan.of(self.symbol, *_PAIRS):
            other: Cell = recipe.detail
            if other.symbol is not made.symbol:
                continue
            for first, second in [(here, made), (made, here)][: 1 + (made.symbol is self.symbol)]:
                point = _point(recipe.cell, first) + _point(other, second)
                simultaneous = self.steady and _is_simultaneous(recipe) and not recipe.cell.position + other.position
                frame = (
                    site.frame if simultaneous and first.at == second.at else recipe.pattern.match(site.frame, point)
                )
                if frame is None:
                    continue
                row, column = (
                    0 if cell.position else m.position[0] for cell, m in ((recipe.cell, first), (other, second))
                )
                value = entry(frame.value(recipe.value), row, column)
                if recipe.role is CellRole.COVARIANCE or is_zero(value):
                    return value
                if variance is not None:
                    return multiply(value, sqrt(multiply(variance, covariance(made.value, made.value))))
        return None

    def entries(self) -> list[Scalar]:
        site = self.site
        positions = [(i, j) for i in range(site.rows) for j in range(site.columns)]
        whole = any(not recipe.cell.position for recipe in self.plan.of(site.symbol, CellRole.LAW))
        law = self.given(CellRole.LAW, (0, 0)) if whole else None
        value = self._entangled(law) if site.draws.style is Style.ENTANGLED else None
        if value is None:
            value = conditioned(site, self._own_noise) if law is None else self._named((0, 0), law)
        if value is None:
            return [self.entry(position) for position in positions]
        self.own += [Made(self.symbol, self.index, *pair) for pair in zip(positions, entries(value), strict=True)]
        return entries(value)

    def _entangled(self, law: AnyLaw | None) -> Value | None:
        """Equal to another of its law, or only pairwise independent of two others, where nothing forbids that."""
        plan, symbol, original = self.plan, self.symbol, self.site.symbol
        if (
            plan.of(
                symbol, CellRole.GIVEN, CellRole.VALUE, CellRole.BOUND, CellRole.MAGNITUDE, CellRole.CHOICE, *_PAIRS
            )
            or symbol.is_integer
        ):
            return None
        partners = {other for one, other in plan.apart if one is symbol}
        if symbol in plan.twins.values():
            return None
        if original is not symbol:
            is_free = (
                not self.self_apart and not original.data.arity and all((original, s) in plan.apart for s in partners)
            )
            return self.site.frame.value(original) if is_free else None
        stated = plan.of(symbol, CellRole.LAW)
        if law is not None and stated[0].value.is_random:
            if (
                len(stated) > 1
                or partners
                or self.self_apart
                or stated[0].value.free.intersection(stated[0].fact.variables)
            ):
                return None
            return self.population.by_law.setdefault(stated[0].value, self._named((0, 0), law))
        is_pairwise = any(one is symbol for one, _ in plan.pairwise) and all(
            (symbol, s) in plan.pairwise for s in partners
        )
        return (
            self._signed(law)
            if is_pairwise and self._is_entangled and not self.steady and not self.traits & _TIGHT
            else None
        )

    def _signed(self, law: AnyLaw | None) -> Scalar | None:
        """Two random signs and their product are independent in pairs. Each variable leans on one."""
        signs = self.population.signs
        if len(signs) == 2:
            side = multiply(signs.pop(), signs.pop())
        else:
            side = RandomSource(random_sign(ZERO)).polynomial
            signs.append(side)
        if law is not None:
            return leaning(law, (side + 1) * HALF, HALF) if isinstance(law, EvaluatedLaw) else None
        centre, variance = self.given(CellRole.MEAN, (0, 0)), self.given(CellRole.VARIANCE, (0, 0), (0, 0))
        size = absolute(RandomSource(Normal(ZERO, ONE)).polynomial) if self.gaussian else ONE
        return add(
            ONE if centre is None else centre, product([side, size, ONE if variance is None else sqrt(variance)])
        )

    def _own_noise(self, slot: Hashable, variance: Scalar) -> Scalar:
        if type(variance) is not fmpq:
            return multiply(sqrt(variance), self._own_noise(slot, ONE))
        return RandomSource(
            Normal(ZERO, variance) if self.gaussian else finite_noise(self.site, slot, variance)
        ).polynomial

    def entry(self, position: Position) -> Scalar:
        site = self.site
        value = site.given(CellRole.VALUE, position)
        if value is None and (law := self.given(CellRole.LAW, position)) is not None:
            value = self._named(position, law)
        if value is None and (
            self.plan.of(site.symbol, CellRole.BOUND, CellRole.MAGNITUDE, CellRole.CHOICE) or site.symbol.is_integer
        ):
            value = None if self.gaussian else self._listed(position)
        if value is None:
            value = self._tabled(position) if self._is_unconstrained() else self._from_moments(position)
        self.own.append(Made(self.symbol, self.index, position, value))
        return value

    def _is_unconstrained(self) -> bool:
        plan, symbol = self.plan, self.symbol
        tied = any(symbol in pair for pair in (*plan.apart, *plan.twins.items()))
        return plan.compact and not (self.steady or self.traits or tied or plan.of(symbol, CellRole.VARIANCE, *_PAIRS))

    def _tabled(self, position: Position) -> Scalar:
        """A value for each of a few outcomes that all such quantities share."""
        site, shared = self.site, self.population.shared
        if site.columns > 1 and self.plan.known:  # a design matrix, which two outcomes keep cheap to invert
            coin = shared.setdefault("design", RandomSource(Finite([(ZERO, fmpq(1, 3)), (ONE, fmpq(2, 3))])))
            return with_values(coin, [site.number((position, "outcome", k)) for k in range(2)])
        usable = (
            self._free_to_use(position) if self._is_entangled and not self.plan.of(self.symbol, CellRole.MEAN) else []
        )
        if usable:
            return usable[-1].value
        if "outcome" not in shared:
            size = 7 if self.plan.known else 2 + site.choice("outcomes", 3, shared=True)
            masses = [fmpq(1, size) if size < 4 else fmpq(2 * k + 2, size * (size + 1)) for k in range(size)]
            if self.plan.tails and not self.plan.known:  # so that a search can make an outcome rare
                weights = [site.positive(("weight", k)) for k in range(size)]
                masses = [divide(weight, sum(weights)) for weight in weights]
            shared["outcome"] = RandomSource(Finite([(fmpq(k), mass) for k, mass in enumerate(masses)]))
        source = shared["outcome"]
        levels = list(range(len(source.law.outcomes)))
        if self.plan.known:  # few values, so that each tells only something of the outcome
            few = 2 + site.choice((position, "values"), 2) if self.symbol in self.plan.known else 4
            levels = [k % few for k in levels]
            Random(site.choice((position, "order"), 1000)).shuffle(levels)
        value = with_values(source, [site.number((position, "outcome", k)) for k in levels])
        if others := [other for other in self._finite_sources(position) if other is not source][-2:]:
            value = add(value, multiply(site.number((position, "leans")), total(map(at_first_outcome, others))))
        centre = self.given(CellRole.MEAN, position)
        return value if centre is None else add(value, subtract(centre, mean(value)))

    def _slot(self, position: Position, name: str) -> Hashable:
        alike_entries = SymbolTrait.IDENTICAL in self.traits and not self.index
        return (name, position[1] if alike_entries else position)

    def _source(self, position: Hashable, law: EvaluatedLaw) -> Polynomial:
        if not self.steady:
            return RandomSource(law).polynomial
        return self._stream(position, law).at(self.index[0]).polynomial

    def _stream(self, position: Hashable, law: EvaluatedLaw) -> Stream:
        return self.population.streams.setdefault((self.symbol, position), Stream(law))

    def _named(self, position: Position, law: AnyLaw) -> Value:
        if isinstance(law, EvaluatedLaw):
            return self._with_law(position, law)
        if isinstance(law, Image) and not any(
            recipe.value.is_random for recipe in self.plan.of(self.symbol, CellRole.LAW)
        ):
            return law.function(self._with_law(position, law.base))
        serials = count()
        return law.made(lambda base: self._source((position, next(serials)), base))

    def _with_law(self, position: Position, law: EvaluatedLaw) -> Scalar:
        """Now and then a copy of an earlier variable with the same law, since nothing says that it is not."""
        if self.plan.of(self.symbol, *_PAIRS):
            return self._source(position, law)
        if self._may_cling():
            return self.population.shared.setdefault((self.symbol, "all"), RandomSource(law)).polynomial
        sources = [] if self.steady else self._usable_sources(position)
        for source in sources:
            if source.law.is_like(law) and (self._is_entangled or self.site.choice((position, "copy"), 3) == 2):
                return source.polynomial
        return (
            leaning(law, *being_large(sources[-1])) if sources and self._is_entangled else self._source(position, law)
        )

    def _usable_sources(self, position: Position) -> list[RandomSource]:
        return [
            root
            for made in self._free_to_use(position)
            for root in sorted(roots_of([made.value]))
            if type(root) is RandomSource
        ]

    def _finite_sources(self, position: Position) -> list[RandomSource]:
        """For a single scalar to lean on."""
        usable = [] if self.site.index or self.site.rows > 1 else dict.fromkeys(self._usable_sources(position))
        return [source for source in usable if isinstance(source.law, Finite) and 1 < len(source.law.outcomes) < 9]

    def _listed(self, position: Position) -> Scalar:
        """A few values within its bounds. It may have other ones where an earlier variable takes its first."""
        if self._may_cling():
            return self.population.shared.setdefault(
                (self.symbol, "all"), RandomSource(self._few_values(position))
            ).polynomial
        finite = self._finite_sources(position)
        own = self._source(position, self._few_values(position))
        if self._is_entangled and not finite and not self.index and (sources := self._usable_sources(position)):
            other = RandomSource(self._few_values(position, "other ")).polynomial
            return add(own, multiply(being_large(sources[-1])[0], subtract(other, own)))
        if not finite or not (self.plan.known or self._is_entangled or self.site.choice((position, "leans"), 2)):
            return own
        return add(
            own,
            multiply(
                at_first_outcome(finite[-1]),
                subtract(RandomSource(self._few_values(position, "other ")).polynomial, own),
            ),
        )

    def _few_values(self, position: Position, name: str = "") -> Finite:
        site = self.site
        allowed = site.given(CellRole.CHOICE, position)
        slots = [self._slot(position, f"point {k}") for k in range(3)]
        points = [site.entry(position, slot=slot) for slot in slots] if allowed is None else entries(allowed)
        left, outcomes = ONE, []
        for k, point in enumerate(points):
            is_last = k == len(points) - 1
            mass = left if is_last else site.number(self._slot(position, f"{name}mass {k}"), Bounds(ZERO, left))
            outcomes.append((point, mass))
            left -= mass
        return Finite(outcomes)

    def _free_to_use(self, position: Position) -> list[Made]:
        """The entries made so far on which this one may depend."""
        traits, symbol, site = self.traits, self.symbol, self.site
        own = (
            []
            if SymbolTrait.INDEPENDENT_ENTRIES in traits or (SymbolTrait.IDENTICAL in traits and not self.index)
            else self.own
        )
        own = [made for made in own if SymbolTrait.INDEPENDENT_ROWS not in traits or made.position[0] == position[0]]
        closed = (
            traits & {SymbolTrait.INDEPENDENT_ENTRIES, SymbolTrait.INDEPENDENT_ROWS, SymbolTrait.IDENTICAL}
            and not self.steady
        )
        closed = closed or symbol in self.plan.twins or symbol in self.plan.twins.values()
        others = [] if closed or (self.self_apart and not self.steady and site.index) else self.earlier[-6:]
        if self._is_entangled and self.index == (1,) and not self.steady and self.plan.of(symbol, CellRole.LAW):
            others = [made for made in self.earlier[-6:] if made.symbol is not symbol]  # one member can lean on those

        def is_allowed(made: Made) -> bool:
            roots = roots_of([made.value])
            if self.steady and not all(
                isinstance(r, RandomSource) and r.stream and (r.time,) == self.index for r in roots
            ):
                return False
            users = {user for root in roots for user in self.population.users.get(stream_of(root) or root, ())}
            return all((user, symbol) not in self.plan.apart for user in users)

        return [made for made in [*filter(is_allowed, others), *own] if type(made.value) is Polynomial]

    def _is_tame(self, value: Polynomial) -> bool:
        heavy = any(isinstance(atom, RandomSource) and atom.law.moments_below is not None for atom in value.atoms)
        return len(value.terms) < 12 and not heavy and (not self.gaussian or is_gaussian_form(value))

    def _arbitrary_part(self, position: Position) -> Scalar:
        site, parts = self.site, []
        usable = [made for made in self._free_to_use(position) if self._is_tame(made.value)]
        for made in usable[:1] + usable[1:][-1:]:
            owner = self.plan.twins.get(made.symbol, made.symbol)
            slot = (position, "on", owner.name, () if self.steady else made.at, made.position)
            value = subtract(made.value, mean(made.value))
            simple = not self.gaussian and len(made.value.terms) <= 2 and max(map(len, made.value.terms)) == 1
            if simple and site.choice((slot, "square"), 4) >= (1 if self.plan.of(self.symbol, *_PAIRS) else 3):
                value = subtract(square(value), mean(square(value)))
            parts.append(multiply(site.number(slot, _LOADINGS, DrawKind.INTEGER), value))
        if usable and self.plan.known and not self.gaussian and not self.steady:  # so that its spread varies too
            noise = self._own_noise((position, "scatter"), ONE)
            parts.append(multiply(subtract(usable[0].value, mean(usable[0].value) + 1), noise))
        exchangeable = (
            self.steady and not self.self_apart and not self.traits & {SymbolTrait.STATIONARY, SymbolTrait.FADING}
        )
        is_twin = self.symbol in (*self.plan.twins, *self.plan.twins.values())
        if exchangeable and not is_twin and site.choice((position, "common"), 2):
            law = Normal(ZERO, ONE) if self.gaussian else finite_noise(site, "common", ONE)
            parts.append(self.population.shared.setdefault((self.symbol, "common"), RandomSource(law)).polynomial)
        return total(parts)

    def _from_moments(self, position: Position) -> Scalar:
        site = self.site
        centre = self.given(CellRole.MEAN, position)
        centre = site.number(self._slot(position, "mean")) if centre is None else centre
        variance = self.given(CellRole.VARIANCE, position, position)
        if variance is None and self.plan.of(self.symbol, *_PAIRS):
            variance = self._pair(position, Made(self.symbol, self.index, position, ZERO), None)
            if variance is None and any(not is_null(r.value) for r in self.plan.of(self.symbol, *_PAIRS)):
                variance = square(site.positive(self._slot(position, "spread")))
        asked = [(made.value, self.given(CellRole.VARIANCE, position, made.position)) for made in self.own]
        if self.plan.of(self.symbol, *_PAIRS):
            own = [
                (value, self._pair(position, made, variance) if c is None else c)
                for (value, c), made in zip(asked, self.own, strict=True)
            ]
            asked = own + [(made.value, self._pair(position, made, variance)) for made in self.earlier]
        asked = [(value, wanted) for value, wanted in asked if wanted is not None]
        if self.gaussian and variance is not None and (twisted := self._twisted(position, variance, asked)) is not None:
            return add(centre, twisted)
        part = ZERO if site.draws.lean and position[0] >= CORE else self._arbitrary_part(position)
        if variance is None:
            linked, rest = corrected(part, asked), square(site.number(self._slot(position, "spread"), Bounds(ZERO)))
        else:
            linked = within(part, asked, variance)
            rest = subtract(variance, covariance(linked, linked))
        if self.gaussian and not is_gaussian_form(linked):
            raise Rejected
        return add(add(centre, linked), self._noise(position, rest) if sign(rest) else ZERO)

    def _may_cling(self) -> bool:
        """Whether to make the members of this family as dependent as a law given for each one allows."""
        free = not self.traits & {
            SymbolTrait.INDEPENDENT_MEMBERS,
            SymbolTrait.WHITE,
            SymbolTrait.STATIONARY,
            SymbolTrait.FADING,
        }
        return self.steady and free and self._is_entangled

    @property
    def _is_entangled(self) -> bool:
        """Joint laws that an author is unlikely to have in mind have a style of their own, and count as edge cases."""
        return self.site.draws.style is Style.ENTANGLED and self.site.rows * self.site.columns == 1

    def _twisted(self, position: Position, variance: Scalar, asked: list[tuple[Scalar, Scalar]]) -> Scalar | None:
        """A normal variable times a random sign: normal itself, with any correlation, but not jointly normal."""
        if (
            type(variance) is not fmpq
            or not variance > 0
            or self.traits & {SymbolTrait.WHITE, SymbolTrait.STATIONARY, SymbolTrait.JOINTLY_GAUSSIAN}
        ):
            return None
        if self._may_cling():
            base = self.population.shared.setdefault(
                (self.symbol, "size"), RandomSource(Normal(ZERO, variance))
            ).polynomial
        else:
            usable = [made.value for made in self._free_to_use(position) if is_gaussian_form(made.value)]
            if self.steady or not usable or not self._is_entangled:
                return None
            base = multiply(subtract(usable[-1], mean(usable[-1])), sqrt(variance / covariance(usable[-1], usable[-1])))
        pairs = [(covariance(base, value), wanted) for value, wanted in asked]
        bias = next((wanted / found for found, wanted in pairs if not is_zero(found)), ZERO)
        if (
            type(bias) is not fmpq
            or abs(bias) > 1
            or any(not is_zero(bias * found - wanted) for found, wanted in pairs)
        ):
            return None
        if self.steady or abs(bias) > HALF or self.site.choice((position, "by size"), 2):
            return multiply(base, self._source(position, random_sign(bias)))
        return flipped_when_small(base, variance, bias)

    def _noise(self, position: Position, variance: Scalar) -> Scalar:
        site, slot = self.site, self._slot(position, "noise")
        if type(variance) is not fmpq:
            return multiply(sqrt(variance), self._noise(position, ONE))
        weights = None
        if SymbolTrait.STATIONARY in self.traits and self.steady and not self.self_apart:
            top = [ONE, *[site.number((slot, "lag", k)) for k in (1, 2)]]
            memory = site.number((slot, "memory"), _STABLE) if site.choice((slot, "endless"), 2) else ZERO
            weights = Filter(-self.index[0], fmpq_poly(top), fmpq_poly([1, -memory]))
            variance /= weights.times(weights.reflected()).weight(0)
        law = Normal(ZERO, variance) if self.gaussian else finite_noise(site, slot, variance)
        if weights is not None:
            return self._stream(position, law).through(weights)
        source = self._source(position, law)
        uncorrelated_only = self.self_apart and SymbolTrait.INDEPENDENT_MEMBERS not in self.traits
        if (
            self.steady
            and uncorrelated_only
            and self.symbol is site.symbol
            and not self.gaussian
            and site.choice("dependent", 3) == 2
        ):
            return multiply(
                source, self.population.shared.setdefault((self.symbol, "scale"), RandomSource(_SCALES)).polynomial
            )
        return source


def _point(cell: Cell, made: Made) -> tuple[int, ...]:
    return (*made.at, made.position[0] + 1, made.position[1] + 1) if cell.position else made.at
