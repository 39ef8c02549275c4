"""One instance: the value of each symbol, built from a plan and its draws when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from flint import fmpq

from derive.evaluate.chance.conditioning import is_discrete
from derive.evaluate.chance.sources import stream_of
from derive.evaluate.instances import matrices
from derive.evaluate.instances.densities import Joint, Space
from derive.evaluate.instances.draws import DrawKind, Draws, Key, Style
from derive.evaluate.instances.plan import DEFINING, CellRole, Plan, Recipe, SymbolTrait
from derive.evaluate.instances.population import Population
from derive.evaluate.instances.processes import Process, weights_that_fit
from derive.evaluate.instances.site import InstanceSite
from derive.evaluate.instances.volatility_facts import volatility_of
from derive.evaluate.rules import Frame
from derive.evaluate.rules.frame import Tail
from derive.evaluate.rules.optima import Quadratic, objective
from derive.evaluate.rules.probability import SamplePoint
from derive.evaluate.rules.tails import settles_at, tail_of
from derive.evaluate.structure import is_null, moves_with
from derive.evaluate.values.arithmetic import (
    Value,
    add,
    as_integer,
    bounded,
    entries,
    matrix,
    multiply,
    natural_power,
    product,
    shape,
    subtract,
    tabulate,
    total,
    zeros,
)
from derive.evaluate.values.functions import step
from derive.evaluate.values.limits import METER, Exhausted, Rejected, Undecided
from derive.evaluate.values.polynomial import ONE, Scalar, is_same, roots_of
from derive.evaluate.values.truth import Truth
from derive.terms import ZERO, Domain, Lambda, Term, substitute, unnamed

Sampler = Callable[[Frame, Sequence[Term], Sequence[Term]], Iterator[tuple[Frame, Truth]]]
_SUPPORT = 3  # a family that is summed to infinity is zero beyond this index


class Enclosing(Mapping[Term, Value]):
    """The values that a frame gives to some symbols."""

    def __init__(self, frame: Frame, symbols: frozenset[Term]) -> None:
        self.frame, self.symbols = frame, symbols

    def __getitem__(self, symbol: Term) -> Value:
        if symbol not in self.symbols:
            raise KeyError(symbol)
        return self.frame.value(symbol)

    def __iter__(self) -> Iterator[Term]:
        return iter(self.symbols)

    def __len__(self) -> int:
        return len(self.symbols)


class World:
    def __init__(self, plan: Plan, draws: Draws, outside: Mapping[Term, Value], sampler: Sampler) -> None:
        self.plan, self.draws, self.outside, self.samples = plan, draws, outside, sampler
        self.rigorous = False
        self.is_lean = False  # some large matrix was drawn only in part, so it is a special instance
        self.used: dict[Key, DrawKind] = {}
        self.frame = Frame(self)
        self.population = Population(plan)
        self.outcome = SamplePoint(lambda options: 0)
        self.spaces: dict[str, Space] = {}
        self.asked: dict[tuple[Term, tuple[int, ...]], None] | None = None  # the members used, while they are traced
        self.building: Term | None = None  # the symbol that was being built when something went wrong

    def site(self, symbol: Term, index: tuple[int, ...] = ()) -> InstanceSite:
        return InstanceSite(self.plan, self.draws, self.used, self.frame, symbol, index)

    def build(self) -> None:
        """Give a value to every single symbol; random ones that must be independent of others come first."""
        plan, apart = self.plan, {symbol for symbol, _ in self.plan.apart}
        leaders = plan.named if self.draws.style is Style.ENTANGLED else plan.known  # on which the others may lean

        def turn(symbol: Term) -> tuple[int, ...]:
            domain = symbol.data.domain
            return (
                domain is not Domain.SIZE,
                domain is Domain.EVENT,
                symbol not in apart,
                [*leaders, symbol].index(symbol),
            )

        for symbol in sorted(plan.symbols, key=turn):
            self.building = symbol
            value = self.frame.value(symbol)
            if self.draws.style is Style.ENTANGLED and symbol in leaders and symbol.data.arity == 1:
                value((1,))
        self.building = None

    def fresh_frame(self) -> Frame:
        """The same values of the symbols, with nothing else remembered."""
        frame = Frame(self)
        frame.cache.update({symbol: self.frame.value(symbol) for symbol in self.plan.symbols})
        return frame

    def symbol(self, symbol: Term) -> Value:
        if symbol not in self.plan.recipes:
            return self.outside[symbol]
        if symbol.data.domain is Domain.DENSITY:
            return Joint(self, symbol)
        if symbol.data.arity:
            return Function(self, symbol) if symbol.data.smooth else Members(self, symbol)
        site = self.site(symbol)
        return self.population.event(site) if symbol.data.domain is Domain.EVENT else self.member(site)

    def member(self, site: InstanceSite) -> Value:
        if site.is_lean:
            self.is_lean = True
            return matrices.lean(site)
        if not self.plan.recipes[site.symbol] and not site.symbol.is_random and not self.plan.traits[site.symbol]:
            return matrix(
                site.rows, site.columns, [site.entry((i, j)) for i in range(site.rows) for j in range(site.columns)]
            )
        value = self._defined(site)
        if value is None:
            return self.population.member(site) if site.symbol.is_random else self._drawn(site)
        if shape(value) != (site.rows, site.columns):
            raise Rejected
        if site.symbol.is_integer and not site.symbol.is_random:
            whole = as_integer(value)
            if whole is None or (site.symbol.data.domain is Domain.SIZE and whole < 1):
                raise Rejected
        return value

    def _defined(self, site: InstanceSite) -> Value | None:
        for recipe, frame in site.recipes(
            CellRole.VALUE, CellRole.ROOT, CellRole.MINIMISER, CellRole.EIGENVECTOR, CellRole.EIGENVALUE
        ):
            if recipe.role is CellRole.VALUE:
                return frame.value(recipe.value)
            if recipe.role is CellRole.ROOT:
                return matrices.root(frame, recipe.value)
            if recipe.role is not CellRole.MINIMISER:
                build = matrices.eigenvectors if recipe.role is CellRole.EIGENVECTOR else matrices.eigenvalues
                return build(site, recipe, frame)
            model = Quadratic.of(frame, recipe.value.args[0], objective(recipe.value))
            if (point := model and model.minimiser()) is None:
                raise Rejected
            return matrix(site.rows, site.columns, point)
        return None

    def _possible(self, site: InstanceSite) -> Value | None:
        """A value that a discrete quantity takes. All such are taken at one outcome, so that they can occur
        together.
        """
        quantity = site.given(CellRole.OUTCOME)
        if quantity is None or not all(map(is_discrete, entries(quantity))):
            return None
        choices = count(len(self.outcome.known))
        self.outcome.choose = lambda options: site.choice(("outcome", next(choices)), options)
        cells = entries(self.outcome(quantity))
        fits = all(type(x) is fmpq and (x.q == 1 or not site.symbol.is_integer) for x in cells)
        return (
            matrix(site.rows, site.columns, cells)
            if fits and site.bounds((0, 0)).admit(cells[0]) and site.symbol.data.domain is not Domain.SIZE
            else None
        )

    def _drawn(self, site: InstanceSite) -> Value:
        if (possible := self._possible(site)) is not None:
            return possible
        if any(recipe.cell.position for recipe in self.plan.of(site.symbol, CellRole.EIGENVALUE)):

            def cell(i: int, j: int) -> Scalar:
                found = next(site.recipes(CellRole.EIGENVALUE, position=(i, j)), None)
                return site.entry((i, j)) if found is None else matrices.eigenvalues(site, *found)

            return tabulate(site.rows, site.columns, cell)
        return matrices.structured(site)

    def space(self, name: str) -> Space:
        if name not in self.spaces:
            self.spaces[name] = Space(self, name)
        return self.spaces[name]

    def measure(self, space: str) -> list[tuple[Value, Value]]:
        if isinstance(self.outside, Enclosing):
            return self.outside.frame.environment.measure(space)
        use = next((use for use in self.plan.uses if use.alias == space), None)
        found = self.space(space if use is None else use.space)
        measure = [(point.value, weight) for point, weight in zip(found.points, found.weights, strict=True)]
        is_part = use is not None and use.may_be_part and self.draws.style is Style.ENTANGLED
        return measure[:-1] if is_part and len(measure) > 1 else measure

    def is_filtration(self, symbol: Term) -> bool:
        return symbol in self.plan.recipes and symbol not in self.plan.observed

    def is_stationary(self, symbol: Term) -> bool:
        value = self.frame.value(symbol) if symbol in self.plan.recipes else self.outside.get(symbol)
        if symbol.data.arity:
            return isinstance(value, Members) and value.is_stationary()
        return value is not None and not any(map(stream_of, roots_of(entries(value))))


class Members:
    """A family."""

    def __init__(self, world: World, symbol: Term) -> None:
        self.world, self.symbol, self.plan = world, symbol, world.plan
        self.known: dict[tuple[int, ...], Value] = {}
        self.pending: set[tuple[int, ...]] = set()
        self.rules = self.plan.of(symbol, CellRole.VALUE)
        self.recursive = any(symbol in recipe.value.free for recipe in self.rules)
        self.process: Process | None = None
        self.fading = [] if symbol.is_random else sorted(self.plan.summed[symbol])
        self._stationary: bool | None = None
        self.weights = next((weights_that_fit(world.frame, r) for r in self.plan.of(symbol, CellRole.WEIGHTS)), None)
        self.volatility = next(
            ((volatility_of(world.frame, r), r.detail) for r in self.plan.of(symbol, CellRole.VOLATILITY)), None
        )
        for recipe in self.plan.of(symbol, CellRole.PROCESS):
            self.process = Process(world.frame, recipe)
            self._choose_solution(self.process)

    def _choose_solution(self, process: Process) -> None:
        if SymbolTrait.STATIONARY in self.plan.traits[self.symbol]:
            process.settle(only_causal=False)
        elif self.symbol.is_random and not self.rules and self.world.draws.style not in (Style.EDGE, Style.ENTANGLED):
            try:
                process.settle(only_causal=True)
            except Exhausted:
                raise
            except Undecided:
                return

    def __call__(self, index: tuple[int, ...]) -> Value:
        value = self.known.get(index)
        if self.world.asked is not None:
            self.world.asked[self.symbol, index] = None
        if value is None:
            if index in self.pending:
                raise Undecided("a family is defined in terms of itself")
            METER.spend(5)
            self._catch_up(index)
            self.pending.add(index)
            try:
                value = self.known[index] = self._member(index)
            finally:
                self.pending.discard(index)
        return value

    def _catch_up(self, index: tuple[int, ...]) -> None:
        """Run a long recursion upwards, instead of nesting it."""
        running = self.recursive or (self.process is not None and self.process.solution is None)
        if running and len(index) == 1 and abs(index[0]) > 12 and not self.pending:
            side = 1 if index[0] > 0 else -1
            METER.spend(abs(index[0]))
            for k in range(8 * side, index[0], side) if (index[0] - side,) not in self.known else ():
                self((k,))

    def _member(self, index: tuple[int, ...]) -> Value:
        if self.weights is not None:
            return self.weights(index)
        if self.volatility is not None:
            return natural_power(self.volatility[0].at(index[0]), 2 // self.volatility[1])
        site, process = self.world.site(self.symbol, index), self.process
        if process is not None and not any(site.recipes(CellRole.VALUE)):
            if process.solution is not None:
                return process.stationary(index[0])
            anchor = self._anchor()
            if index[0] > anchor:
                return process.solved(index[0], process.last, lambda k: self((k,)))
            if index[0] <= anchor - (process.last - process.first):
                return process.solved(index[0], process.first, lambda k: self((k,)))
            is_loose = self.symbol.is_random and self.world.draws.style is Style.ENTANGLED
            return self.world.population.start(site) if is_loose else matrices.structured(site)
        far = next((place for place in self.fading if abs(index[place]) > _SUPPORT), None)
        if far is not None and not any(site.recipes(*DEFINING)):
            if site.rows * site.columns > 1 or site.bounds((0, 0)).admit(fmpq(0)):
                return zeros(site.rows, site.columns)
            nearer = index[far] - (1 if index[far] > 0 else -1)
            return multiply(self((*index[:far], nearer, *index[far + 1 :])), fmpq(1, 2))
        return self.world.member(site)

    def _anchor(self) -> int:
        """The last member that is given outright, from which a recurrence runs."""
        frame = self.world.frame
        reach = max([settled(frame, rule) or 0 for rule in self.rules], default=0)
        METER.spend(reach)
        given = (k for k in range(reach, -reach - 1, -1) if any(rule.pattern.match(frame, (k,)) for rule in self.rules))
        return next(given, 0)

    @property
    def is_finitely_supported(self) -> bool:
        return bool(self.fading) and all(
            r.role is CellRole.VALUE and is_null(r.value)
            for r in self.plan.of(self.symbol, *DEFINING, CellRole.BOUND, CellRole.MAGNITUDE)
            if r.fact.variables
        )

    @property
    def formula(self) -> Lambda | None:
        """What defines all its late members, if one expression in the index does."""
        return None if self.recursive else self._for_late_members(self.rules)

    @property
    def law(self) -> Lambda | None:
        return self._for_late_members(self.plan.of(self.symbol, CellRole.LAW))

    def _for_late_members(self, rules: list[Recipe]) -> Lambda | None:
        for rule in rules if self.symbol.data.arity == 1 else ():
            index = unnamed(rule.cell.indices[0])
            if (
                rule.fact.variables == (index,)
                and not rule.cell.position
                and rule.pattern.match(self.world.frame, (10**6,))
            ):
                return Lambda((index,), rule.value)
        return None

    def is_stationary(self) -> bool:
        if self._stationary is None:
            self._stationary = False
            self._stationary = self.symbol.data.arity == 1 and self._moves_with_time()
        return self._stationary

    def _moves_with_time(self) -> bool:
        if self.volatility is not None:
            return True
        if self.process is not None:
            return self.process.solution is not None and not self.rules
        if not self.rules:
            return self.symbol.is_random and self.world.population.is_steady(self.world.site(self.symbol, (0,)))
        (rule, *others) = self.rules
        times = frozenset(rule.fact.variables)
        whole = not others and not rule.fact.guards and not rule.cell.position and len(times) == 1
        return whole and not rule.pattern.spare and moves_with(rule.fact.relation, times, self._or_itself)

    def _or_itself(self, symbol: Term) -> bool:
        return symbol is self.symbol or self.world.is_stationary(symbol)

    def tail(self, side: int) -> Tail | None:
        frame = self.world.frame
        if self.symbol.is_random or self.plan.of(
            self.symbol, CellRole.EIGENVECTOR, CellRole.EIGENVALUE, CellRole.MINIMISER
        ):
            return None
        if self.weights is not None:
            return self.weights.tail(side)
        if self.symbol.data.arity > 1:
            return Tail(1, _SUPPORT + 1) if len(self.fading) == 1 and not self.rules else None
        starts = [start for rule in self.rules if (start := settled(frame, rule)) is not None]
        if len(starts) < len(self.rules) or any(rule.cell.position for rule in self.rules):
            return None
        start = max(starts, default=0)
        rule = next((rule for rule in self.rules if rule.pattern.match(frame, (side * start,))), None)
        if rule is not None and self.symbol not in rule.value.free:
            index = unnamed(rule.cell.indices[0])
            for variable in rule.pattern.spare:
                frame = frame.bind(variable, 1)
            tail = tail_of(frame, rule.value, index, side) if index in rule.fact.variables else None
            return tail and Tail(tail.order, max(tail.start, start))
        process = self.process
        if rule is not None and len(rule.fact.variables) == 1:
            process = Process(frame, rule._replace(value=self.symbol(*rule.cell.indices) - rule.value))
        if process is not None and not process.is_steady():
            forcing = tail_of(
                frame, substitute(process.residual, {self.symbol: Lambda((process.time,), ZERO)}), process.time, side
            )
            if forcing is None or not process.has_fixed_weights():
                return None
            span = abs(process.first) + abs(process.last)
            return Tail(process.last - process.first + forcing.order, max(start, forcing.start) + span)
        if process is not None:
            return Tail(process.lag_polynomial()[0].degree() + 1, start + abs(process.first) + abs(process.last))
        return Tail(1, max(start, _SUPPORT + 1)) if self.fading and rule is None else None


def settled(frame: Frame, recipe: Recipe) -> int | None:
    """A size of the index beyond which a recipe for a family always applies, or never does."""
    index, fact = recipe.cell.indices[0], recipe.fact
    variables = [variable for variable in fact.variables if variable in index.free]
    if not variables:
        return abs(frame.integer(index)) + 1
    if len(fact.variables) > 1 and fact.guards:
        return None
    starts = [settles_at(frame, guard, variables[0]) for guard in fact.guards]
    if None in starts:
        return None
    return max([0, *filter(None, starts)]) + abs(frame.bind(variables[0], 0).integer(index)) + 1


class Function:
    """A smooth function: its definition, or else a polynomial with drawn coefficients."""

    def __init__(self, world: World, symbol: Term) -> None:
        self.world, self.symbol = world, symbol
        self.is_confined = (
            SymbolTrait.FADING in world.plan.traits[symbol]
        )  # zero unless each argument is between 0 and 2
        self.width = 0  # how many numbers its arguments hold

    def __call__(self, arguments: tuple[Value, ...]) -> Value:
        for recipe in self.world.plan.of(self.symbol, CellRole.VALUE):
            if (frame := recipe.pattern.match(self.world.frame, arguments)) is not None:
                if recipe.cell.position or [frame.shape(x) for x in recipe.cell.indices] != list(map(shape, arguments)):
                    raise Undecided("a function is used with other shapes than it was defined for")
                return frame.value(recipe.value)
        for recipe in self.world.plan.of(self.symbol, CellRole.PINNED):
            frame = self.world.frame
            there, height = tuple(map(frame.value, recipe.detail.args[1:])), frame.value(recipe.value)
            if all(map(is_same, arguments, there)):
                return height
            return add(height, subtract(self._drawn(arguments), self._drawn(there)))
        return self._drawn(arguments)

    def _drawn(self, arguments: tuple[Value, ...]) -> Value:
        cells = [cell for argument in arguments for cell in entries(argument)]
        self.width = len(cells)
        site = self.world.site(self.symbol)
        known: dict[tuple[int, ...], Scalar] = {(): ONE}

        def power_of(monomial: tuple[int, ...]) -> Scalar:
            if monomial not in known:
                known[monomial] = bounded(multiply(power_of(monomial[:-1]), cells[monomial[-1]]))
            return known[monomial]

        powers = [(monomial, power_of(monomial)) for monomial in self.monomials(len(cells))]
        value = tabulate(
            site.rows, site.columns, lambda i, j: total(multiply(site.number((i, j, m)), power) for m, power in powers)
        )
        if not self.is_confined:
            return value
        return product([value, *[multiply(step(cell), step(subtract(fmpq(2), cell))) for cell in cells]])

    @property
    def formula(self) -> Lambda | None:
        recipes = self.world.plan.of(self.symbol, CellRole.VALUE)
        plain = len(recipes) == 1 and not recipes[0].fact.guards and not recipes[0].cell.position
        return Lambda(tuple(map(unnamed, recipes[0].cell.indices)), recipes[0].value) if plain else None

    @staticmethod
    def monomials(width: int) -> list[tuple[int, ...]]:
        if width == 1:
            return [(0,) * degree for degree in range(6)]
        pairs = [tuple(sorted((k, (k + 1) % width))) for k in range(width)]
        cubes = [(0, 0, 0), (0, 0, width - 1), (0, width - 1, width - 1), (0, width // 2, width - 1), (width - 1,) * 3]
        return list(dict.fromkeys([(), *[(k,) for k in range(width)], *[(k, k) for k in range(width)], *pairs, *cubes]))

    def tail(self, side: int) -> None:
        return None
