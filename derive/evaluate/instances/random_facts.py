"""The hypotheses about random symbols that can be satisfied by construction."""

from __future__ import annotations

from derive.evaluate.instances.facts import Cell, GuardedFact, isolations
from derive.evaluate.instances.plan import CellRole, Plan, SymbolTrait
from derive.evaluate.structure import ORDERS, degree, is_null, literal, parts_of, symbols_of
from derive.terms import E, Op, Term, eq, fresh, integer, make, number, substitute, tabulate, unnamed, var, vector

_MOMENT_ROLES = {Op.EXPECTATION: CellRole.MEAN, Op.VARIANCE: CellRole.VARIANCE}


def _random_cell(term: Term) -> Cell | None:
    cell = Cell.of(term)
    return cell if cell is not None and cell.symbol.is_random else None


def random_subject(fact: GuardedFact) -> Cell | None:
    """The random quantity whose law or variance the fact gives."""
    relation = fact.relation
    if relation.op in (Op.DISTRIBUTED, Op.DISTRIBUTED_GIVEN):
        return _random_cell(relation.args[0])
    if relation.op in (Op.WHITE_NOISE, Op.MUTUALLY_INDEPENDENT):
        return _random_cell(relation.args[-1])
    sides = [unnamed(side) for side in relation.args] if relation.op is Op.EQ else []
    return next((cell for side in sides if side.op is Op.VARIANCE and (cell := _random_cell(side.args[0]))), None)


def plan_random_fact(plan: Plan, fact: GuardedFact) -> bool:
    relation = fact.statement
    op, args = relation.op, relation.args
    if op is Op.DISTRIBUTED and _jointly_normal(plan, fact):
        return True
    if op is Op.DISTRIBUTED:
        return _law(plan, fact, _subject(plan, args[0]) or _stand_in(plan, fact, args[0]), unnamed(args[1]))
    if op is Op.EQ:
        return any(_moment(plan, fact, unnamed(side), other) for side, other in (args, args[::-1]))
    if op is Op.SAME_LAW:
        first, second = map(_random_cell, args)
        if first and second and first.symbol is second.symbol:
            plan.traits[first.symbol].add(SymbolTrait.IDENTICAL)
            return _hold(plan, fact, first.symbol)
    elif op is Op.MUTUALLY_INDEPENDENT:
        return _mutually_independent(plan, fact)
    elif op in (Op.WHITE_NOISE, Op.STATIONARY) and (cell := _random_cell(args[-1])) and cell.symbol in plan.recipes:
        if op is Op.STATIONARY:
            plan.traits[cell.symbol].add(SymbolTrait.STATIONARY)
        elif plan.is_free(cell.symbol) and args[0] not in fact.variables:
            at_all_times = GuardedFact(relation, (*fact.variables, args[0]), fact.guards)
            plan.add(CellRole.MEAN, at_all_times, cell, number(0), hint=True)
            plan.add(CellRole.VARIANCE, at_all_times, cell, args[1], hint=True)
            plan.traits[cell.symbol].add(SymbolTrait.WHITE)
            return _hold(plan, fact, cell.symbol)
    return False


def plan_twins(plan: Plan, fact: GuardedFact) -> bool:
    """A symbol, or every member of a family, that has the law of another is built from the other's draws."""
    cells = [cell for side in fact.statement.args if fact.statement.op is Op.SAME_LAW and (cell := _random_cell(side))]
    if len(cells) < 2 or any(cell.position or len(cell.indices) > 1 or not plan.is_free(cell.symbol) for cell in cells):
        return False
    copy, original = sorted(
        (cell.symbol for cell in cells), key=lambda s: (bool(plan.of(s, *CellRole)), not s.data.arity)
    )
    if original in plan.twins or copy in plan.twins:
        return False
    plan.twins[copy] = original
    for family in (symbol for symbol in (copy, original) if symbol.data.arity):
        plan.traits[family].add(SymbolTrait.IDENTICAL)
    return bool(fact.variables) and _hold(plan, fact, copy, original)


def _jointly_normal(plan: Plan, fact: GuardedFact) -> bool:
    """A stack that is normal with whatever moments it has leaves those to be given part by part."""
    stack, law = map(unnamed, fact.statement.args)
    if stack.op is not Op.BLOCK or law.op is not Op.NORMAL or law.args != (E(stack), var(stack)):
        return False
    cells = [cell for part in stack.args if (cell := _random_cell(part))]
    if len(cells) < len(stack.args):
        return False
    for symbol in plan.closure(cell.symbol for cell in cells):
        plan.traits[symbol] |= {SymbolTrait.GAUSSIAN, SymbolTrait.JOINTLY_GAUSSIAN} if symbol.is_random else set()
    return _hold(plan, fact, *[cell.symbol for cell in cells])


def _hold(plan: Plan, fact: GuardedFact, *symbols: Term) -> bool:
    """Note a fact that the traits of its symbols see to."""
    if all(map(plan.is_free, symbols)):
        plan.built[fact] = []
    return True


def _is_bounded(plan: Plan, symbol: Term) -> bool:
    """Such a symbol's values are drawn directly, and its moments follow from them."""
    events = [fact.relation for fact in plan.facts if fact.statement.op is Op.ALMOST_SURELY]
    relations = [part for event in events for part in (event.args if event.op is Op.OR else [event])]
    return any(
        (cell := Cell.of(side.args[0] if side.op is Op.ABS else side)) and cell.symbol is symbol and not other.is_random
        for relation in relations
        if relation.op in ORDERS or (relation.op is Op.EQ and relation not in events)
        for side, other in (relation.args, relation.args[::-1])
    )


def _subject(plan: Plan, term: Term) -> Cell | None:
    """A stack of symbols is built as one hidden vector, of which each is a slice."""
    term = unnamed(term)
    if term.op is not Op.BLOCK or term.data != 1:
        cell = _random_cell(term)
        return cell if cell is not None and plan.is_free(cell.symbol) else None
    name = "(" + ", ".join(part.name for part in parts_of(term) if part.op is Op.SYMBOL and part.is_random) + ")"
    hidden = vector(name, term.shape[0], random=True)
    if hidden not in plan.recipes:
        cells = [_random_cell(part) for part in term.args]
        if len(set(cells)) < len(cells) or not all(
            c and plan.is_free(c.symbol) and all(literal(x) is not None for x in c.coordinates) for c in cells
        ):
            return None
        plan.open_symbol(hidden)
        index = fresh(integer("i"), term.free)
        for place, (part, cell) in enumerate(zip(term.args, cells, strict=True)):
            start = make(Op.ADD, 0, *[earlier.shape[0] for earlier in term.args[:place]])
            piece = tabulate(index, part.shape[0], hidden[start + index])
            plan.add(CellRole.VALUE, GuardedFact(eq(part, piece)), cell, piece, hint=True)
    return Cell(hidden)


def _stand_in(plan: Plan, fact: GuardedFact, term: Term) -> Cell | None:
    """For `d V / s^2 ~ law`, a hidden symbol has the law and V is defined from it."""
    if fact.variables or fact.guards:
        return None
    hidden = plan.stand_ins.get(term)
    if hidden is not None:
        return Cell(hidden)
    hidden = vector(f"({len(plan.symbols)})", term.shape[0], random=True)
    options = [(target, rest) for target, rest, _ in isolations(term, hidden) if target is not hidden]
    for symbol in symbols_of(term) if term.is_scalar else ():
        if symbol.is_random and symbol.is_scalar and not symbol.is_integer and degree(term, symbol) == 1:
            offset, moved = (substitute(term, {symbol: point}) for point in (0, 1))
            options.append((symbol, (hidden - offset) / (moved - offset)))
    described = {cell.symbol for other in plan.facts if (cell := random_subject(other))}
    for target, rest in options:
        cell = _random_cell(target)
        free = cell and cell.symbol not in described and plan.is_free(cell.symbol)
        if free and plan.add(CellRole.VALUE, GuardedFact(eq(target, rest)), cell, rest, hint=True):
            plan.open_symbol(hidden)
            plan.stand_ins[term] = hidden
            return Cell(hidden)
    return None


def _law(plan: Plan, fact: GuardedFact, cell: Cell | None, law: Term) -> bool:
    if cell is None:
        return False
    if law.op is not Op.NORMAL:
        return plan.add(CellRole.LAW, fact, cell, law)
    plan.traits[cell.symbol].add(SymbolTrait.GAUSSIAN)
    plan.built[fact] = []
    for role, parameter in zip((CellRole.MEAN, CellRole.VARIANCE), map(unnamed, law.args), strict=True):
        own = _MOMENT_ROLES.get(parameter.op) is role and Cell.of(parameter.args[0]) == cell
        if not own and not plan.add(role, fact, cell, parameter):
            del plan.built[fact]
            break
    return True


def _product_of_two(term: Term) -> tuple[Term, Term] | None:
    """x and y, from `x y'`, `x y` or `x^2`."""
    term = unnamed(term)
    if term.op is Op.POW and literal(term.args[1]) == 2 and term.is_scalar:
        return term.args[0], term.args[0]
    if term.op is not Op.MUL or len(term.args) != 2:
        return None
    left, right = term.args[0], unnamed(term.args[1])
    if right.op is Op.TRANSPOSE and literal(left.shape[1]) == literal(right.shape[0]) == 1:
        return left, right.args[0]
    return (left, right) if left.is_scalar and right.is_scalar else None


def _declared_mean(plan: Plan, term: Term) -> Term | None:
    cell = _random_cell(term)
    sides = [pair for fact in plan.facts for pair in fact.sides]
    for side, other in sides if cell else ():
        inner = _random_cell(side.args[0]) if side.op is Op.EXPECTATION else None
        if (
            cell
            and inner
            and inner.symbol is cell.symbol
            and other.shape == term.shape
            and (is_null(other) or not cell.coordinates)
        ):
            return other
    return None


def _moment(plan: Plan, fact: GuardedFact, moment: Term, value: Term) -> bool:
    op, args = moment.op, moment.args
    if op is Op.EXPECTATION and (pair := _product_of_two(args[0])) is not None:
        means = [_declared_mean(plan, part) for part in pair]
        if any(mean is not None and is_null(mean) for mean in means):
            op, args = Op.COVARIANCE, pair
        elif means[0] is not None and means[1] is not None:
            op, args, value = Op.COVARIANCE, pair, value - means[0] * means[1].T
    if op is Op.COVARIANCE and unnamed(args[0]) is unnamed(args[1]):
        op = Op.VARIANCE
    if op not in (*_MOMENT_ROLES, Op.COVARIANCE, Op.CORRELATION):
        return False
    first, second = _subject(plan, args[0]), _subject(plan, args[-1])
    if first is None or second is None or _is_bounded(plan, first.symbol) or _is_bounded(plan, second.symbol):
        return False
    conditional = plan.of(first.symbol, CellRole.LAW, CellRole.MEAN, CellRole.VARIANCE)
    if any(recipe.value.is_random for recipe in conditional):
        return False  # it follows from the conditional law, or is left to the solver
    if op in _MOMENT_ROLES:
        has_law = any(
            other.statement.op is Op.DISTRIBUTED
            and random_subject(other) == first
            and first.symbol not in other.statement.args[1].free
            for other in plan.facts
        )
        return not has_law and plan.add(_MOMENT_ROLES[op], fact, first, value)
    role, sure = CellRole.COVARIANCE if op is Op.COVARIANCE else CellRole.CORRELATION, is_null(value)
    if not plan.add(role, fact, first, value, second, hint=not sure):
        return False
    if second.symbol is not first.symbol and not plan.add(role, fact, second, value.T, first, hint=not sure):
        plan.built.pop(fact, None)
    return True


def plan_independence(plan: Plan, fact: GuardedFact) -> bool:
    if fact.statement.op is not Op.INDEPENDENT:
        return False
    left, right = fact.statement.args
    first, second = (_random_cell(side.args[-1] if side.op is Op.HISTORY else side) for side in (left, right))
    sides = [[s for s in plan.closure(symbols_of(side)) if s.is_random and plan.is_free(s)] for side in (left, right)]
    if first and second and Op.HISTORY not in (left.op, right.op):
        plan.pairwise |= {(first.symbol, second.symbol), (second.symbol, first.symbol)}
    else:
        for symbol in (*sides[0], *sides[1]):
            plan.traits[symbol].add(SymbolTrait.MUTUAL)
    for one in sides[0]:
        for other in sides[1]:
            if one is not other:
                plan.apart |= {(one, other), (other, one)}
            elif first and second and first.position and first.indices == second.indices:
                plan.traits[one].add(SymbolTrait.INDEPENDENT_ENTRIES)
            else:
                plan.traits[one].add(
                    SymbolTrait.INDEPENDENT_MEMBERS if one.data.arity else SymbolTrait.INDEPENDENT_ENTRIES
                )
    if first and second and (first.symbol is not second.symbol or fact.guards):
        return _hold(plan, fact, first.symbol, second.symbol)
    return True


def _mutually_independent(plan: Plan, fact: GuardedFact) -> bool:
    index, *_, body = fact.statement.args
    symbols = [symbol for symbol in symbols_of(body) if symbol.is_random]
    for symbol in plan.closure(symbols):
        by_rows = any(part.op is Op.ROW and part.args[0] is symbol for part in parts_of(body))
        trait = SymbolTrait.INDEPENDENT_ROWS if by_rows else SymbolTrait.INDEPENDENT_ENTRIES
        plan.traits[symbol] |= {SymbolTrait.INDEPENDENT_MEMBERS if symbol.data.arity else trait, SymbolTrait.MUTUAL}
    cell = _random_cell(body)
    return _hold(plan, fact, cell.symbol) if cell and cell.indices == (index,) else True
