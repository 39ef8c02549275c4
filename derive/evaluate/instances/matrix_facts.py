"""The hypotheses about matrices that can be satisfied by construction. Each function takes a fact on, or declines."""

from __future__ import annotations

from derive.evaluate.instances.facts import Cell, GuardedFact
from derive.evaluate.instances.plan import CellRole, Plan, Property, SymbolTrait
from derive.evaluate.structure import factors, is_null, literal
from derive.terms import (
    ONE,
    TRUE,
    ZERO,
    Op,
    ShapeError,
    Term,
    eq,
    fresh,
    integer,
    make,
    matrix,
    table,
    unnamed,
    zeros,
)

_PROPERTIES = {
    Op.SYMMETRIC: Property.SYMMETRIC,
    Op.SEMIDEFINITE: Property.SEMIDEFINITE,
    Op.DEFINITE: Property.DEFINITE,
    Op.IS_DIAGONAL: Property.DIAGONAL,
    Op.ORTHOGONAL: Property.ORTHONORMAL_COLUMNS,
}


def _transposed(term: Term) -> Term | None:
    return unnamed(term.args[0]) if term.op is Op.TRANSPOSE else None


def whole_cell(term: Term | None) -> Cell | None:
    """A symbol or a member, but not an entry, and not random."""
    cell = None if term is None else Cell.of(term)
    return cell if cell is not None and not cell.position and not cell.symbol.is_random else None


def _has(plan: Plan, cell: Cell | None, wanted: Property) -> bool:
    return cell is not None and any(recipe.detail is wanted for recipe in plan.of(cell.symbol, CellRole.PROPERTY))


def _stated_property(side: Term, other: Term) -> tuple[Term, Property] | None:
    """What an equation such as `A' = A`, `AA = A` or `U'U = I` says of its matrix."""
    parts = factors(side)
    if _transposed(side) is other:
        return other, Property.SYMMETRIC
    if side.op is Op.INVERSE and _transposed(other) is unnamed(side.args[0]):
        return side.args[0], Property.ORTHONORMAL_COLUMNS
    if parts == [other, other] and not other.is_scalar:
        return other, Property.IDEMPOTENT
    if other.op is not Op.IDENTITY and literal(other) != 1:
        return None
    first, last = parts[0], parts[-1]
    if first.op is Op.NORM and set(parts) == {first} and literal(first.args[0].shape[1]) == 1:
        return first.args[0], Property.ORTHONORMAL_COLUMNS
    if len(parts) == 2 and _transposed(first) is last:
        return last, Property.ORTHONORMAL_COLUMNS
    if len(parts) == 2 and _transposed(last) is first:
        return first, Property.ORTHONORMAL_COLUMNS if first.shape[0] is first.shape[1] else Property.ORTHONORMAL_ROWS
    return None


def plan_property(plan: Plan, fact: GuardedFact, *, hint: bool = False) -> bool:
    statement = fact.statement
    if statement.op in (Op.DEFINITE, Op.SEMIDEFINITE) and statement.args[0].is_scalar:
        order = Op.GT if statement.op is Op.DEFINITE else Op.GE
        return plan.add(CellRole.BOUND, fact, Cell.of(statement.args[0]), ZERO, order, hint=hint)
    found = (statement.args[0], _PROPERTIES[statement.op]) if statement.op in _PROPERTIES else None
    for side, other in fact.sides:
        if side.op is Op.RANK and other not in side.args[0].shape:
            plan.add(CellRole.RANK, fact, whole_cell(side.args[0]), other, hint=True)
        found = found or _stated_property(side, other)
    return found is not None and plan.add(CellRole.PROPERTY, fact, whole_cell(found[0]), TRUE, found[1], hint=hint)


def _cut_up(plan: Plan, fact: GuardedFact, blocks: Term, whole: Term) -> None:
    """Define each block that is a symbol, or a transposed one, as its part of the whole."""
    i = fresh(integer("i"), whole.free | blocks.free)
    j, width = fresh(integer("j"), whole.free | blocks.free | {i}), blocks.data
    for place, part in enumerate(map(unnamed, blocks.args)):
        above = make(Op.ADD, i, *[other.shape[0] for other in blocks.args[: place - place % width : width]])
        before = make(Op.ADD, j, *[other.shape[1] for other in blocks.args[: place % width]])
        piece, inner = table(i, j, *part.shape, whole[above, before]), _transposed(part)
        cell = whole_cell(part if inner is None else inner)
        if cell is not None and plan.is_free(cell.symbol) and not plan.defines(cell):
            plan.add(CellRole.VALUE, fact.saying(eq(part, piece)), cell, piece if inner is None else piece.T, hint=True)


def _is_partition(plan: Plan, term: Term) -> bool:
    """Whether it is made of blocks that are all free to be chosen."""
    parts = [unnamed(part) for part in term.args]
    cells = [whole_cell(part if _transposed(part) is None else part.args[0]) for part in parts]
    return term.op is Op.BLOCK and all(cell and plan.is_free(cell.symbol) and not plan.defines(cell) for cell in cells)


def plan_partition(plan: Plan, fact: GuardedFact) -> bool:
    """A matrix in blocks that has a property is built whole, and then cut up. The fact is still checked."""
    statement = fact.statement
    if statement.op in _PROPERTIES and not fact.variables and _is_partition(plan, blocks := unnamed(statement.args[0])):
        whole = matrix(f"({len(plan.symbols)})", *blocks.shape)
        plan.open_symbol(whole)
        plan.add(CellRole.PROPERTY, GuardedFact(TRUE), Cell(whole), TRUE, _PROPERTIES[statement.op], hint=True)
        _cut_up(plan, fact, blocks, whole)
    return False


def plan_blocks(plan: Plan, fact: GuardedFact) -> bool:
    """Blocks that are said to make up something known."""
    for side, other in sorted(fact.sides, key=lambda pair: bool(pair[0].free & plan.closure(pair[1].free))):
        cells = [symbol for symbol in side.free if not symbol.is_integer]
        if not other.is_random and _is_partition(plan, side) and plan.closure(other.free).isdisjoint(cells):
            _cut_up(plan, fact, side, other)
            break
    return False


def plan_root(plan: Plan, fact: GuardedFact) -> bool:
    """`RR = M` for a semidefinite R."""
    for side, other in fact.sides:
        parts = factors(side)
        cell = whole_cell(parts[0]) if len(parts) == 2 and parts[0] is parts[1] and not side.is_scalar else None
        is_positive = _has(plan, cell, Property.SEMIDEFINITE) or _has(plan, cell, Property.DEFINITE)
        if cell and is_positive and plan.is_free(cell.symbol) and plan.add(CellRole.ROOT, fact, cell, other):
            return True
    return False


def plan_gram(plan: Plan, fact: GuardedFact) -> bool:
    """`X'X = M`. With `M = kI` and more asked of X, make room for k identity matrices, one above another."""
    for side, other in fact.sides:
        parts = factors(side)
        cell = whole_cell(parts[1]) if len(parts) == 2 and _transposed(parts[0]) is parts[1] else None
        if (
            cell is None
            or side.is_scalar
            or plan.of(cell.symbol, *CellRole)
            or not plan.add(CellRole.GRAM, fact, cell, other)
        ):
            continue
        (rows, columns), scaled = cell.symbol.shape, factors(other)
        shared = sum(cell.symbol in equation.relation.free for equation in plan.facts if equation.sides) > 1
        if shared and len(scaled) == 2 and scaled[0].is_integer and scaled[1].op is Op.IDENTITY:
            plan.add(CellRole.VALUE, GuardedFact(TRUE), Cell.of(rows), scaled[0] * columns, hint=True)
        return True
    return False


def plan_line(plan: Plan, fact: GuardedFact) -> bool:
    """A row, a column or the diagonal of a matrix, given entry by entry."""
    for side, other in fact.sides:
        cell = whole_cell(side.args[0]) if side.op in (Op.ROW, Op.COLUMN, Op.DIAGONAL) else None
        if cell is None or (side.op is not Op.DIAGONAL and plan.of(cell.symbol, CellRole.PROPERTY, CellRole.RANK)):
            continue
        k, place = fresh(integer("k"), fact.body.free), side.args[-1]
        position = {Op.DIAGONAL: (k, k), Op.COLUMN: (k, place), Op.ROW: (place, k)}[side.op]
        value = other[1, k] if side.op is Op.ROW else other[k, 1]
        each = GuardedFact(eq(side.args[0][position], value), (*fact.variables, k), fact.guards)
        if plan.add(CellRole.VALUE, each, cell._replace(position=position), value, hint=True):
            return True
    return False


def plan_perpendicular(plan: Plan, fact: GuardedFact) -> bool:
    """`w'v = 0` for a unit vector v, which the solver cannot move; or `a_i'a_j` given for a family."""
    unit = Property.ORTHONORMAL_COLUMNS
    for side, other in fact.sides:
        parts = factors(side)
        if not side.is_scalar or len(parts) < 2 or parts[-1].is_scalar:
            continue
        first, last = whole_cell(_transposed(parts[0])), whole_cell(parts[-1])
        if first and last and first.symbol is last.symbol and first != last and len(parts) == 2:
            if other.op is Op.IF or (is_null(other) and _has(plan, last, unit)):
                plan.traits[last.symbol].add(SymbolTrait.BASIS)
                plan.add(CellRole.PROPERTY, GuardedFact(TRUE, fact.variables), last, TRUE, unit, hint=True)
        elif is_null(other):
            for cell, rest in ((last, make(Op.MUL, *parts[:-1]).T), (first, make(Op.MUL, *parts[1:]))):
                fits = cell and _has(plan, cell, unit) and plan.is_free(cell.symbol) and rest.shape == cell.symbol.shape
                if fits and plan.add(CellRole.PERPENDICULAR, fact, cell, rest):
                    return True
    return False


def diagonalises(plan: Plan, fact: GuardedFact) -> bool:
    """Whether it is `Q'AQ = D` for a D that has to be diagonal, and so is no definition of D."""
    return any(
        len(parts := factors(side)) >= 3
        and _transposed(parts[0]) is parts[-1]
        and _has(plan, whole_cell(other), Property.DIAGONAL)
        for side, other in fact.sides
    )


def _product(parts: list[Term]) -> Term:
    return make(Op.MUL, *parts) if len(parts) > 1 else parts[0]


def _eigen_form(side: Term, other: Term) -> tuple[Term, Term, Term] | None:
    """The matrix, the eigenvectors and the eigenvalues in `A = QDQ'`, `Q'AQ = D`, `AQ = QD` or `Av = lambda v`."""
    left, right = factors(side), factors(other)
    if side.op is Op.VARIANCE and len(inner := factors(side.args[0])) == 2 and not inner[0].is_random:
        turn = inner[0].args[0] if inner[0].op is Op.TRANSPOSE else inner[0].T
        left = [inner[0], make(Op.VARIANCE, inner[1]), unnamed(turn)] if inner[1].shape == (turn.shape[0], ONE) else []
    if len(right) == 3 and _transposed(right[2]) is right[0]:
        return side, right[0], right[1]
    if len(left) >= 3 and _transposed(left[0]) is left[-1] and len(right) == 1 and not side.is_scalar:
        return _product(left[1:-1]), left[-1], other
    if len(left) >= 2 and len(right) == 2 and left[-1] in right and right[0] is not right[1]:
        values = right[right[0] is left[-1]]
        if values.is_scalar or right[0] is left[-1]:
            return _product(left[:-1]), left[-1], values
    return None


def plan_spectral(plan: Plan, fact: GuardedFact) -> bool:
    sides = fact.sides
    if fact.statement.op is Op.IS_DIAGONAL:
        sides = [(unnamed(fact.statement.args[0]), zeros(*fact.statement.args[0].shape))]
    for side, other in sides:
        try:
            form = _eigen_form(side, other)
        except ShapeError:  # the factors only multiply as they were bracketed
            continue
        if form is None:
            continue
        whole, vectors, values = form
        square = whole.shape == (vectors.shape[0],) * 2 and not whole.is_scalar
        if square and values.is_scalar == (vectors.shape[1] is ONE) and _plan_eigen(plan, fact, *form):
            return True
    return False


def _plan_eigen(plan: Plan, fact: GuardedFact, whole: Term, vectors: Term, values: Term) -> bool:
    bare, by_column = whole_cell(whole), vectors.op is Op.COLUMN
    cell = whole_cell(vectors.args[0] if by_column else vectors)
    if (
        cell is None
        or cell.symbol in whole.free
        or (bare and values.is_scalar and _is_unconstrained(plan, bare.symbol))
    ):
        return False
    target = Cell.of(values.args[0] if values.op is Op.DIAG else values)
    known = target is None or not plan.is_free(target.symbol) or plan.defines(target)
    which = values if known and values.is_scalar and not by_column else None
    if plan.is_free(cell.symbol):
        needs, about = (whole if which is None else which * whole), (GuardedFact(fact.statement) if by_column else fact)
        if not plan.add(CellRole.EIGENVECTOR, about, cell, needs, (whole, which), hint=by_column):
            return False
    elif not any(recipe.detail[0] is whole for recipe in plan.of(cell.symbol, CellRole.EIGENVECTOR)):
        return False
    if bare:
        plan.traits[bare.symbol].add(SymbolTrait.SPECTRAL)
    if fact.statement.op is Op.IS_DIAGONAL:
        return True
    if known:
        plan.traits[cell.symbol].add(SymbolTrait.SORTED)
    exact = which is not None and which.op is Op.EIGENVALUE and unnamed(which.args[0]) is whole
    if not exact and (known or not plan.add(CellRole.EIGENVALUE, fact, target, whole * vectors, (whole, vectors))):
        plan.built.pop(fact, None)
    return True


def _is_unconstrained(plan: Plan, symbol: Term) -> bool:
    """Any matrix will do, symmetric or not, and the solver finds one."""
    return plan.is_free(symbol) and not plan.of(symbol, CellRole.PROPERTY)
