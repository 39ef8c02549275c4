"""From hypotheses to a plan: each fact is matched against the shapes that can be satisfied by construction.

`U'U = I` makes U the first columns of a rational orthogonal matrix, `0 < p < 1` bounds the draw of p, and `y = Xb + e`
defines y. An equation of no known shape is left to the solver, and anything else to repair and rejection.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from derive.evaluate.instances.facts import Cell, Fact, facts_of, isolations
from derive.evaluate.instances.hints import hints_for
from derive.evaluate.instances.plan import Plan, Property, Role, Trait
from derive.evaluate.instances.random_facts import plan_random_fact, random_subject
from derive.evaluate.structure import MIRRORS, ORDERS, degree, factors, is_null, literal, parts_of, slope, symbols_of
from derive.terms import TRUE, Domain, Op, Term, block, eq, fresh, gradient, integer, make, ne, unnamed, zeros

_PROPERTIES = {
    Op.SYMMETRIC: Property.SYMMETRIC,
    Op.SEMIDEFINITE: Property.SEMIDEFINITE,
    Op.DEFINITE: Property.DEFINITE,
    Op.IS_DIAGONAL: Property.DIAGONAL,
    Op.ORTHOGONAL: Property.ORTHONORMAL_COLUMNS,
}


@lru_cache(maxsize=256)
def plan_for(hypotheses: tuple[Term, ...], symbols: tuple[Term, ...], goal: Term = TRUE) -> Plan:
    """A plan that gives values to the symbols. The goal only suggests where to look."""
    facts, witnesses = facts_of(hypotheses, set(symbols).union(goal.free, *[h.free for h in hypotheses]))
    plan = Plan([*symbols, *witnesses], facts)
    planner = _Planner(plan)
    waiting = facts
    for stage in (
        planner.random_definition,
        planner.moment_definition,
        lambda fact: fact.statement.op is not Op.INDEPENDENT and plan_random_fact(plan, fact),
        lambda fact: fact.statement.op is Op.INDEPENDENT and plan_random_fact(plan, fact),
        planner.matrix_property,
        lambda fact: planner.definition(fact, moving=False),
        planner.spectral,
        planner.line,
        planner.gram,
        planner.minimiser,
        planner.perpendicular,
        planner.bound,
    ):
        waiting = [fact for fact in waiting if not stage(fact)]
    for hint in hints_for(facts, goal):
        if not planner.matrix_property(hint, hint=True):
            planner.bound(hint, hint=True)
    planner.pass_on_bounds()
    waiting = [fact for fact in waiting if not planner.definition(fact, moving=True)]
    plan.equations += [fact.term for fact in waiting if fact.relation.op is Op.EQ]
    for term in (goal, *hypotheses):
        for symbol, place in _summed_for_ever(term):
            plan.traits[symbol].add(Trait.FADING)
            plan.summed[symbol].add(place)
    return plan


def _summed_for_ever(term: Term) -> Iterator[tuple[Term, int]]:
    for part in parts_of(term):
        if part.op is Op.SUMMABLE or (part.op is Op.SUM and Op.INFINITY in (part.args[1].op, part.args[2].op)):
            members = [inner for inner in parts_of(part.args[-1]) if inner.op is Op.APPLY]
            moving = {part.args[0], *[inner.args[0] for inner in parts_of(part.args[-1]) if inner.op is Op.LAG]}
            for member in members:
                yield from ((member.args[0], k) for k, index in enumerate(member.args[1:]) if index.free & moving)


def _transposed(term: Term) -> Term | None:
    return unnamed(term.args[0]) if term.op is Op.TRANSPOSE else None


def _whole(term: Term | None) -> Cell | None:
    cell = None if term is None else Cell.of(term)
    return cell if cell is not None and not cell.position and not cell.symbol.is_random else None


def _sides(fact: Fact) -> list[tuple[Term, Term]]:
    if fact.relation.op is not Op.EQ:
        return []
    left, right = map(unnamed, fact.relation.args)
    return [(left, right), (right, left)]


def _point_of_mass(fact: Fact) -> tuple[Cell, Term] | None:
    """X and c, from `P(X = c) = ...`."""
    for side, _ in _sides(fact) if not fact.variables else ():
        if side.op is Op.PROBABILITY and (event := side.args[0]).op is Op.EQ and event.args[0].is_scalar:
            cell = Cell.of(event.args[0])
            return (cell, event.args[1]) if cell and not event.args[1].is_random else None
    return None


class _Planner:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.described = {cell.symbol for fact in plan.facts if (cell := random_subject(fact)) is not None}
        self.noises = {
            cell.symbol for fact in plan.facts if fact.relation.op is Op.WHITE_NOISE and (cell := random_subject(fact))
        }
        self.constrained = {
            cell.symbol
            for fact in plan.facts
            if fact.relation.op is not Op.EQ
            for arg in fact.relation.args
            if (cell := Cell.of(arg)) is not None
        }

    def define(self, fact: Fact, target: Term, value: Term) -> bool:
        cell = Cell.of(target)
        if cell is None or not self.plan.is_free(cell.symbol) or (value.is_random and not cell.symbol.is_random):
            return False
        if any(
            recipe.cell == cell and recipe.fact.guards == fact.guards
            for recipe in self.plan.of(cell.symbol, Role.VALUE)
        ):
            return False
        same = Cell.of(value)
        if same and same.symbol is cell.symbol and len(cell.coordinates) == len(same.coordinates) == 1:
            if value.free.isdisjoint(fact.variables) and fact.variables and not value.is_random:  # a constant sequence
                fact = Fact(fact.statement, fact.variables, (*fact.guards, ne(*cell.indices, *same.indices)))
        recursive = bool(cell.indices) and not cell.position and not cell.symbol.data.smooth
        recursive = recursive and (bool(fact.guards) or not fact.variables) and _looks_back(cell, value, fact)
        return self.plan.add(Role.VALUE, fact, cell, value, recursive=recursive)

    def random_definition(self, fact: Fact) -> bool:
        if fact.relation.op is not Op.EQ or not fact.relation.is_random:
            return False
        left, right = fact.relation.args
        if self.weights(fact):
            return True
        if fact.relation.free & self.noises and sum(symbol.is_random for symbol in fact.relation.free) == 1:
            return False  # it constrains the weights of a filter, not its noise
        options = [(cell, target, value) for target, value, _ in isolations(left, right) if (cell := Cell.of(target))]
        options = [option for option in options if option[0].symbol.is_random]
        for described in (False, True):
            for cell, target, value in options:
                if (cell.symbol in self.described) == described and (
                    self.define(fact, target, value) or self.process(fact, cell.symbol)
                ):
                    return True
            families = [symbol for side in (left, right) for symbol in symbols_of(side) if symbol.is_random]
            if any(self.process(fact, symbol) for symbol in families if (symbol in self.described) == described):
                return True
        return False

    def weights(self, fact: Fact) -> bool:
        """An equation between processes that says which filter makes one from the other."""
        if len(fact.variables) != 1 or fact.guards or not fact.relation.args[0].is_scalar:
            return False
        gap = fact.relation.args[0] - fact.relation.args[1]
        known = all(
            symbol in self.noises or not self.plan.is_free(symbol) for symbol in symbols_of(gap) if symbol.is_random
        )
        return known and any(
            self.plan.add(Role.WEIGHTS, fact, Cell(symbol, fact.variables), gap, recursive=True, hint=True)
            for symbol, _ in _summed_for_ever(gap)
            if symbol.data.arity == 1
            and not symbol.is_random
            and degree(gap, symbol) == 1
            and self.plan.is_free(symbol)
        )

    def process(self, fact: Fact, symbol: Term) -> bool:
        """An equation between the members of a family that holds at all times."""
        if len(fact.variables) != 1 or fact.guards or symbol.data.arity != 1 or symbol.data.smooth:
            return False
        (time,), (left, right) = fact.variables, fact.relation.args
        if not time.is_integer or time.data.arity or left.shape != symbol.shape or not self.plan.is_free(symbol):
            return False
        members = [part for part in parts_of(fact.relation) if part.op is Op.APPLY and part.args[0] is symbol]
        if not members or any(time in m.free and slope(m.args[1], frozenset({time})) != 1 for m in members):
            return False
        return self.plan.add(Role.PROCESS, fact, Cell(symbol, (time,)), left - right, recursive=True)

    def moment_definition(self, fact: Fact) -> bool:
        """`gamma_k = Cov(x_{t+k}, x_t)` names a moment; it does not prescribe one."""
        for moment, name in _sides(fact):
            cell = Cell.of(name)
            if cell is None or cell.symbol in self.constrained:
                continue
            by_lag = moment.op is Op.CORRELATION and bool(cell.indices)
            prescribed = any(
                cell.symbol in other.relation.free
                for other in self.plan.facts
                if random_subject(other) and other is not fact and other.relation.op is Op.DISTRIBUTED
            )
            names_it = by_lag or (moment.op is Op.COVARIANCE and unnamed(moment.args[0]) is not unnamed(moment.args[1]))
            if (
                names_it
                and not prescribed
                and (len(fact.variables) < 2 or cell.indices)
                and self.define(fact, name, moment)
            ):
                return True
        return False

    def definition(self, fact: Fact, *, moving: bool) -> bool:
        """With `moving`, terms may be moved across to isolate a symbol of which nothing else is asked."""
        if fact.relation.op is not Op.EQ or fact.relation.is_random:
            return False
        left, right = fact.relation.args
        options = list(isolations(left, right))
        bare = [option for option in options if option[0] in (left, right)]
        if not moving:
            if any(self._diagonalises(one, other) for one, other in _sides(fact)):
                return False
            bare.sort(key=lambda option: self._is_taken(option[0]))
            return any(self.define(fact, target, value) for target, value, _ in bare)
        for target, value, _ in bare:
            if self.define(fact, target, value):
                return True
        if any(
            self.process(fact, symbol)
            for symbol in symbols_of(left)
            if degree(left, symbol) == 1 and _is_recurrence(fact, symbol)
        ):
            return True
        if not fact.variables and not any(
            symbol.data.domain is Domain.SIZE
            for symbol in symbols_of(fact.term)
            if symbol.is_scalar and left.is_integer and right.is_integer
        ):
            return False  # the solver can do these, and jointly with others
        return any(self.define(fact, target, value) for target, value, _ in options if not self._is_taken(target))

    def gram(self, fact: Fact) -> bool:
        """`X'X = M`. With `M = kI` and more asked of X, try k identity matrices, one above another."""
        for side, other in _sides(fact):
            parts = factors(side)
            cell = _whole(parts[1]) if len(parts) == 2 and _transposed(parts[0]) is parts[1] else None
            if (
                cell is None
                or side.is_scalar
                or self.plan.of(cell.symbol, *Role)
                or not self.plan.add(Role.GRAM, fact, cell, other)
            ):
                continue
            (rows, columns), scaled = cell.symbol.shape, factors(other)
            shared = sum(cell.symbol in f.relation.free for f in self.plan.facts if f.relation.op is Op.EQ) > 1
            if shared and len(scaled) == 2 and scaled[0].is_integer and scaled[1].op is Op.IDENTITY:
                self.plan.add(Role.VALUE, Fact(TRUE), Cell.of(rows), scaled[0] * columns, hint=True)
            return True
        return False

    def line(self, fact: Fact) -> bool:
        """A row, a column or the diagonal of a matrix, given entry by entry."""
        for side, other in _sides(fact):
            cell = _whole(side.args[0]) if side.op in (Op.ROW, Op.COLUMN, Op.DIAGONAL) else None
            if cell is None or (side.op is not Op.DIAGONAL and self.plan.of(cell.symbol, Role.PROPERTY, Role.RANK)):
                continue
            k, whole = fresh(integer("k"), fact.body.free), side.args[0]
            position = (
                (k, k) if side.op is Op.DIAGONAL else (k, side.args[1]) if side.op is Op.COLUMN else (side.args[1], k)
            )
            value = other[1, k] if side.op is Op.ROW else other[k, 1]
            each = Fact(eq(whole[position], value), (*fact.variables, k), fact.guards)
            if self.plan.add(Role.VALUE, each, cell._replace(position=position), value, hint=True):
                return True
        return False

    def _is_taken(self, target: Term) -> bool:
        cell = Cell.of(target)
        return cell is None or bool(self.plan.of(cell.symbol, Role.PROPERTY, Role.CHOICE, Role.RANK))

    def _diagonalises(self, side: Term, other: Term) -> bool:
        parts, cell = factors(side), _whole(other)
        diagonal = cell and any(r.detail is Property.DIAGONAL for r in self.plan.of(cell.symbol, Role.PROPERTY))
        return bool(diagonal) and len(parts) >= 3 and _transposed(parts[0]) is parts[-1]

    def matrix_property(self, fact: Fact, *, hint: bool = False) -> bool:
        def give(term: Term | None, found: Property) -> bool:
            return self.plan.add(Role.PROPERTY, fact, _whole(term), TRUE, found, hint=hint)

        relation = fact.statement
        if relation.op in _PROPERTIES:
            if relation.args[0].is_scalar and relation.op in (Op.DEFINITE, Op.SEMIDEFINITE):
                return self.bound(
                    fact.saying(make(Op.GT if relation.op is Op.DEFINITE else Op.GE, relation.args[0], 0)), hint=True
                )
            return give(relation.args[0], _PROPERTIES[relation.op])
        for side, other in _sides(fact):
            parts = factors(side)
            if side.op is Op.TRANSPOSE and _transposed(side) is other:
                return give(other, Property.SYMMETRIC)
            if side.op is Op.INVERSE and _transposed(other) is unnamed(side.args[0]):
                return give(side.args[0], Property.ORTHONORMAL_COLUMNS)
            if side.op is Op.RANK and literal(other) != 0 and other not in side.args[0].shape:
                return self.plan.add(Role.RANK, fact, _whole(side.args[0]), other, hint=True) and False
            if len(parts) == 2 and parts[0] is parts[1] is other and not other.is_scalar:
                return give(other, Property.IDEMPOTENT)
            if other.op is Op.IDENTITY or literal(other) == 1:
                if parts[0].op is Op.NORM and parts[0] is parts[-1] and parts[0].args[0].shape[1].op is Op.NUMBER:
                    return literal(parts[0].args[0].shape[1]) == 1 and give(
                        parts[0].args[0], Property.ORTHONORMAL_COLUMNS
                    )
                if len(parts) == 2 and _transposed(parts[0]) is parts[1]:
                    return give(parts[1], Property.ORTHONORMAL_COLUMNS)
                if len(parts) == 2 and _transposed(parts[1]) is parts[0]:
                    square = parts[0].shape[0] is parts[0].shape[1]
                    return give(parts[0], Property.ORTHONORMAL_COLUMNS if square else Property.ORTHONORMAL_ROWS)
        return False

    def perpendicular(self, fact: Fact) -> bool:
        """`w'v = 0` for a unit vector v, which the solver cannot move; or `a_i'a_j` given for a family."""
        for side, other in _sides(fact):
            parts = factors(side)
            if not side.is_scalar or len(parts) < 2 or parts[-1].is_scalar:
                continue
            first, last = _whole(_transposed(parts[0])), _whole(parts[-1])
            if first and last and first.symbol is last.symbol and first != last and len(parts) == 2:
                if other.op is Op.IF or (is_null(other) and self._is_unit(last)):
                    whole = Fact(TRUE, fact.variables)
                    return (
                        self.plan.add(Role.PROPERTY, whole, last, TRUE, Property.ORTHONORMAL_COLUMNS, hint=True)
                        and False
                    )
            elif is_null(other):
                for cell, rest in ((last, make(Op.MUL, *parts[:-1]).T), (first, make(Op.MUL, *parts[1:]))):
                    if (
                        cell
                        and self._is_unit(cell)
                        and self.plan.is_free(cell.symbol)
                        and rest.shape == cell.symbol.shape
                    ):
                        if self.plan.add(Role.PERPENDICULAR, fact, cell, rest):
                            return True
        return False

    def _is_unit(self, cell: Cell) -> bool:
        return any(r.detail is Property.ORTHONORMAL_COLUMNS for r in self.plan.of(cell.symbol, Role.PROPERTY))

    def spectral(self, fact: Fact) -> bool:
        """`Av = lambda v`, `AQ = QD`, `A = QDQ'` and `Q'AQ = D`, where A is symmetric."""
        sides = _sides(fact)
        if fact.statement.op is Op.IS_DIAGONAL:
            sides = [(unnamed(fact.statement.args[0]), zeros(*fact.statement.args[0].shape))]
        for side, other in sides:
            left, right = factors(side), factors(other)
            if side.op is Op.VARIANCE and len(inner := factors(side.args[0])) == 2 and not inner[0].is_random:
                left = [
                    inner[0],
                    make(Op.VARIANCE, inner[1]),
                    inner[0].args[0] if inner[0].op is Op.TRANSPOSE else inner[0].T,
                ]
            if len(right) == 3 and _transposed(right[2]) is right[0]:
                found = side, right[0], right[1]
            elif len(left) >= 3 and _transposed(left[0]) is left[-1] and len(right) == 1 and not side.is_scalar:
                found = make(Op.MUL, *left[1:-1]) if len(left) > 3 else left[1], left[-1], other
            elif len(left) >= 2 and len(right) == 2 and left[-1] in right and right[0] is not right[1]:
                values = right[right[0] is left[-1]]
                if not (values.is_scalar or right[0] is left[-1]):
                    continue
                found = make(Op.MUL, *left[:-1]) if len(left) > 2 else left[0], left[-1], values
            else:
                continue
            if found[0].shape[0] is found[0].shape[1] and not found[0].is_scalar and self._eigen(fact, *found):
                return True
        return False

    def _eigen(self, fact: Fact, whole: Term, vectors: Term, values: Term) -> bool:
        plan, bare = self.plan, _whole(whole)
        if (
            bare
            and plan.is_free(bare.symbol)
            and not plan.of(bare.symbol, Role.PROPERTY)
            and vectors.shape[1] is not vectors.shape[0]
            and bare.symbol not in self.plan.closure(self.described)
        ):
            return False  # any matrix will do, and the solver finds one
        cell = _whole(vectors.args[0] if vectors.op is Op.COLUMN else vectors)
        if cell is None or cell.symbol in whole.free or values.is_scalar != (literal(vectors.shape[1]) == 1):
            return False
        target = Cell.of(values.args[0] if values.op is Op.DIAG else values)
        known = (
            target is None
            or not plan.is_free(target.symbol)
            or any(r.cell == target for r in plan.of(target.symbol, Role.VALUE))
        )
        which = values if known and values.is_scalar else None
        over_columns = Fact(fact.statement) if vectors.op is Op.COLUMN else fact
        if plan.is_free(cell.symbol):
            needs = whole if which is None or over_columns is not fact else make(Op.MUL, which, whole)
            if not plan.add(
                Role.EIGENVECTOR,
                over_columns,
                cell,
                needs,
                (whole, which if over_columns is fact else None),
                hint=over_columns is not fact,
            ):
                return False
        elif not any(recipe.detail[0] is whole for recipe in plan.of(cell.symbol, Role.EIGENVECTOR)):  # type: ignore[index]
            return False
        if not known:
            plan.add(Role.EIGENVALUE, fact, target, make(Op.MUL, whole, vectors), (whole, vectors))
        elif fact.statement.op is Op.IS_DIAGONAL:
            return True
        elif values.op is not Op.EIGENVALUE or unnamed(values.args[0]) is not whole or over_columns is not fact:
            plan.built.pop(fact, None)
        if known:
            plan.traits[cell.symbol].add(Trait.SPECTRAL)  # in their natural order
        if bare:
            plan.traits[bare.symbol].add(Trait.SPECTRAL)
        return True

    def minimiser(self, fact: Fact) -> bool:
        if fact.statement.op not in (Op.MINIMISES, Op.ONLY_MINIMISER):
            return False
        variable, point, body = fact.statement.args
        inner = unnamed(body)
        found = degree(inner**2 if inner.op is Op.NORM else body, variable, True)
        cell = _whole(point)
        if found is not None and found <= 2 and cell and self.plan.is_free(cell.symbol):
            return self.plan.add(
                Role.MINIMISER, fact, cell, make(Op.MINIMISES, variable, zeros(*point.shape), body), hint=True
            )
        if not fact.variables and not body.is_random and (found is None or found > 2):
            self.plan.equations.append(eq(gradient(body, variable, point), zeros(*point.shape)))
        return False

    def bound(self, fact: Fact, *, hint: bool = False) -> bool:
        relation = fact.relation
        if (point := _point_of_mass(fact)) is not None and not self.plan.of(point[0].symbol, *Role):
            points = [
                found[1] for other in self.plan.facts if (found := _point_of_mass(other)) and found[0] == point[0]
            ]
            self.plan.add(Role.CHOICE, Fact(TRUE), point[0], block([[*points, make(Op.MAX, *points) + 1]]), hint=True)
        if relation.op is Op.OR and all(part.op is Op.EQ and part.args[0].is_scalar for part in relation.args):
            targets = {unnamed(part.args[0]) for part in relation.args}
            options = block([[part.args[1] for part in relation.args]])
            return (
                len(targets) == 1
                and not options.is_random
                and self.plan.add(Role.CHOICE, fact, Cell.of(*targets), options)
            )
        if relation.op not in ORDERS:
            return False
        for op, (side, other) in ((relation.op, relation.args), (MIRRORS[relation.op], relation.args[::-1])):
            side = unnamed(side)
            squared = side.op is Op.POW and literal(side.args[1]) == 2 and literal(other) == 1
            if (side.op is Op.ABS or squared) and (cell := Cell.of(side.args[0])) and not other.is_random:
                if op in (Op.GT, Op.GE):
                    return self.plan.add(Role.MAGNITUDE, fact, cell, other, op, hint=hint)
                return self.plan.add(Role.BOUND, fact, cell, other, op, hint=hint) and self.plan.add(
                    Role.BOUND, fact, cell, -other, MIRRORS[op], hint=hint
                )
        options = [
            (cell, value, MIRRORS[relation.op] if turned else relation.op)
            for target, value, turned in isolations(*relation.args)
            if (cell := Cell.of(target)) and self.plan.is_free(cell.symbol) and not value.is_random
        ]
        options.sort(
            key=lambda option: (
                not any(c.free.intersection(fact.variables) for c in option[0].coordinates),
                option[0].symbol.data.domain is Domain.SIZE,
                option[2] in (Op.LT, Op.LE),
            )
        )
        return any(self.plan.add(Role.BOUND, fact, cell, value, op, hint=hint) for cell, value, op in options)

    def pass_on_bounds(self) -> None:
        """From `a < b` and `b < 1`, draw a below 1, so that there is room for b."""
        for symbol in self.plan.symbols * 2:
            bounds = [r for r in self.plan.of(symbol, Role.BOUND) if not r.fact.variables and not r.cell.coordinates]
            lows = [recipe for recipe in bounds if recipe.detail in (Op.GT, Op.GE)]
            for low, high in [(low, high) for low in lows for high in bounds if high not in lows][:6]:
                if low.value.free or high.value.free:
                    strict = Op.GT is low.detail or Op.LT is high.detail
                    self.bound(
                        Fact(
                            make(Op.LT if strict else Op.LE, low.value, high.value),
                            (),
                            low.fact.guards + high.fact.guards,
                        ),
                        hint=True,
                    )


def _looks_back(cell: Cell, value: Term, fact: Fact) -> bool:
    """Whether a member is defined from other members than itself, none of them visibly later."""
    members = [part for part in parts_of(value) if part.op is Op.APPLY and part.args[0] is cell.symbol]
    for member in members:
        if member.args[1:] == cell.indices:
            return False
        if fact.variables and not any(index.free.intersection(fact.variables) for index in member.args[1:]):
            if all(literal(index) is None for index in member.args[1:]):
                return False
    return True


def _is_recurrence(fact: Fact, symbol: Term) -> bool:
    members = {part for part in parts_of(fact.relation) if part.op is Op.APPLY and part.args[0] is symbol}
    return len(members) > 1 or any(part.op is Op.LAG for part in parts_of(fact.relation))
