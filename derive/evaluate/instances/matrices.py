"""Matrices with the properties that the hypotheses give them, rational wherever that is possible."""

from __future__ import annotations

from itertools import permutations
from math import factorial

from flint import fmpq, fmpq_mat

from derive.evaluate.instances.draws import POSITIVE, UNBOUNDED, Bounds, DrawKind
from derive.evaluate.instances.plan import CellRole, Property, Recipe, SymbolTrait
from derive.evaluate.instances.site import CORE, InstanceSite
from derive.evaluate.rules import Frame
from derive.evaluate.values import linear
from derive.evaluate.values.arithmetic import (
    Value,
    add,
    as_integer,
    comparison,
    dot,
    entries,
    entry,
    equal,
    identity,
    midpoint,
    multiply,
    negate,
    product,
    sign,
    subtract,
    tabulate,
    total,
    transpose,
)
from derive.evaluate.values.functions import divide, sqrt
from derive.evaluate.values.limits import Rejected
from derive.evaluate.values.polynomial import ONE, ZERO, Scalar
from derive.evaluate.values.truth import FALSE, TRUE
from derive.terms import Op, Term, unnamed

_NOT_NEGATIVE = Bounds(ZERO)
_SYMMETRIC = {Property.SYMMETRIC, Property.SEMIDEFINITE, Property.DEFINITE}


def structured(site: InstanceSite) -> Value:
    rows, columns = site.rows, site.columns
    if (gram := site.given(CellRole.GRAM)) is not None:
        return _with_gram(site, gram)
    has = {recipe.detail for recipe, _ in site.recipes(CellRole.PROPERTY)}
    wanted = site.given(CellRole.RANK)
    rank = None if wanted is None else as_integer(wanted)
    if wanted is not None and (rank is None or not 0 <= rank <= min(rows, columns)):
        raise Rejected
    floor = POSITIVE if Property.DEFINITE in has else _NOT_NEGATIVE if Property.SEMIDEFINITE in has else UNBOUNDED
    orthonormal = has & {Property.ORTHONORMAL_COLUMNS, Property.ORTHONORMAL_ROWS}
    symmetric = rows == columns and (
        bool(has & _SYMMETRIC) or (not has and SymbolTrait.SPECTRAL in site.plan.traits[site.symbol])
    )

    def spectrum(k: int) -> Scalar:
        if rank is not None and k >= rank:
            return ZERO
        if Property.IDEMPOTENT in has:
            return ONE if rank is not None or floor is POSITIVE else fmpq(1 - site.choice(("kept", k), 2))
        if orthonormal:
            return site.sign(("sign", k)) if floor is UNBOUNDED else ONE
        return site.entry((k, k), floor) if Property.DIAGONAL in has else site.number(("eigenvalue", k), floor)

    if Property.DIAGONAL in has:
        return tabulate(rows, columns, lambda i, j: spectrum(i) if i == j else ZERO)
    special = orthonormal or Property.IDEMPOTENT in has or rank is not None
    if symmetric and (special or SymbolTrait.SPECTRAL in site.plan.traits[site.symbol]):
        basis = rotation(site, rows)
        return product([basis, linear.diagonal_matrix([spectrum(k) for k in range(rows)]), transpose(basis)])
    if orthonormal:
        return _orthonormal(site, tall=Property.ORTHONORMAL_COLUMNS in has)
    if Property.IDEMPOTENT in has:
        basis = multiply(_triangular(site, rows, "left"), transpose(_triangular(site, rows, "right")))
        return product([basis, linear.diagonal_matrix([spectrum(k) for k in range(rows)]), linear.inverse(basis)])
    if rank is not None and rank < min(rows, columns):
        left = [[site.number(("left", i, k)) for k in range(rank)] for i in range(rows)]
        right = [[site.number(("right", j, k)) for k in range(rank)] for j in range(columns)]
        return tabulate(rows, columns, lambda i, j: dot(left[i], right[j]))
    if floor is not UNBOUNDED:
        return _positive(site, strictly=floor is POSITIVE)
    return tabulate(rows, columns, lambda i, j: site.entry((min(i, j), max(i, j)) if symmetric else (i, j)))


def lean(site: InstanceSite) -> Value:
    """A drawn corner, continued by ones along the diagonal, which wraps round if nothing more is asked of the
    matrix.
    """
    rows, columns = site.rows, site.columns
    site.rows, site.columns = min(rows, CORE), min(columns, CORE)
    corner, result, short = structured(site), fmpq_mat(rows, columns), min(rows, columns)
    for k in range(short if site.plan.recipes[site.symbol] else max(rows, columns)):
        result[(k, k % short) if rows >= columns else (k % short, k)] = 1
    for i in range(site.rows):
        for j in range(site.columns):
            result[i, j] = entry(corner, i, j)
    return result


def _triangular(site: InstanceSite, size: int, name: str) -> Value:
    return tabulate(
        size, size, lambda i, j: site.number((name, i, j), kind=DrawKind.INTEGER) if i > j else fmpq(i == j)
    )


def rotation(site: InstanceSite, size: int) -> Value:
    """Cayley's transform of a skew matrix, with some columns reflected."""
    lower = _triangular(site, size, "turn")
    skew = subtract(lower, transpose(lower))
    turned = multiply(subtract(identity(size), skew), linear.inverse(add(identity(size), skew)))
    return multiply(turned, linear.diagonal_matrix([site.sign(("reflect", k)) for k in range(size)]))


def _orthonormal(site: InstanceSite, *, tall: bool) -> Value:
    rows, columns = site.rows, site.columns
    if (columns > rows) if tall else (rows > columns):
        raise Rejected
    others = [entries(frame.value(recipe.value)) for recipe, frame in site.recipes(CellRole.PERPENDICULAR)]
    if others and columns == 1:
        raw = [site.number((i, 0)) for i in range(rows)]
        found = linear.orthonormal([linear.rejection(raw, linear.orthogonalised(others))])
        if not found:
            raise Rejected
        return linear.column(found[0])
    first = 0
    if len(site.index) == 1 and columns == 1 and SymbolTrait.BASIS in site.plan.traits[site.symbol]:
        site.keyed_by, first = (), (site.index[0] - 1) % rows  # the members are the columns of one orthogonal matrix
    basis = rotation(site, max(rows, columns))
    return tabulate(rows, columns, lambda i, j: entry(basis, i, first + j))


def _with_gram(site: InstanceSite, gram: Value) -> Value:
    """Orthonormal columns times Cholesky's factor."""
    rows, columns = site.rows, site.columns
    if rows % columns == 0 and equal(gram, multiply(fmpq(rows // columns), identity(columns))) is TRUE:
        return tabulate(rows, columns, lambda i, j: fmpq(i % columns == j))
    if linear.is_positive(gram, strictly=True) is not TRUE:
        raise Rejected
    factor: list[list[Scalar]] = []
    for k, line in enumerate(linear.rows_of(gram)):
        rest = [subtract(cell, total(multiply(done[k], done[j]) for done in factor)) for j, cell in enumerate(line)]
        factor.append([divide(cell, sqrt(rest[k])) if j >= k else ZERO for j, cell in enumerate(rest)])
    return multiply(_orthonormal(site, tall=True), tabulate(columns, columns, lambda i, j: factor[i][j]))


def _positive(site: InstanceSite, *, strictly: bool) -> Value:
    """Each diagonal entry is drawn above the least value that keeps its leading block definite."""
    size = site.rows
    cells = {(i, j): site.entry((i, j)) for j in range(size) for i in range(j)}
    if not strictly and size > 1 and site.is_edge and site.choice("rank one", 2):
        line = [site.number(("line", i)) for i in range(size)]
        return tabulate(size, size, lambda i, j: line[i] * line[j])
    for k in range(size):
        least = ZERO
        if k:
            edge = linear.column([cells[i, k] for i in range(k)])
            leading = tabulate(k, k, lambda i, j: cells[min(i, j), max(i, j)])
            least = product([transpose(edge), linear.inverse(leading), edge])
            least = least if k < 4 else fmpq(midpoint(least).ceil())  # or the digits would double with each row
        cells[k, k] = site.entry((k, k), Bounds(least, None, strictly or k < size - 1))
    return tabulate(size, size, lambda i, j: cells[min(i, j), max(i, j)])


def _eigensystem(frame: Frame, whole: Term) -> tuple[list[Scalar], list[list[Scalar]]]:
    value = frame.value(whole)
    if linear.is_symmetric(value) is FALSE:
        raise Rejected
    return frame.remembered(("eigensystem", whole), whole.free, lambda: linear.eigensystem(value))


def root(frame: Frame, square: Term) -> Value:
    spectrum, vectors = _eigensystem(frame, square)
    if sign(spectrum[-1]) < 0:
        raise Rejected
    columns = list(map(linear.column, vectors))
    return total(product([sqrt(x), column, transpose(column)]) for x, column in zip(spectrum, columns, strict=True))


def eigenvectors(site: InstanceSite, recipe: Recipe, frame: Frame) -> Value:
    whole, which = recipe.detail
    spectrum, vectors = _eigensystem(frame, whole)
    size = len(spectrum)
    if site.columns > size:
        raise Rejected
    if which is not None and which.op is Op.EIGENVALUE and unnamed(which.args[0]) is whole:
        frame.value(which)
        order = [frame.integer(which.args[1]) - 1]
    elif which is not None:
        order = [k for k, root in enumerate(spectrum) if not comparison(root, frame.value(which))]
        if not order:
            raise Rejected
    elif SymbolTrait.SORTED in site.plan.traits[site.symbol]:
        order = list(range(size))
    else:
        # The natural order half the time, since hypotheses often ask for it.
        count = factorial(min(size, 4))
        place = site.choice("order", 2 * count, shared=True) if site.index or site.columns > 1 else 0
        order = [*list(permutations(range(min(size, 4))))[place if place < count else 0], *range(4, size)]
        first = (site.index[0] - 1) % size if site.index else site.choice("which", size) if site.columns == 1 else 0
        order = order[first:] + order[:first]
    result = tabulate(size, site.columns, lambda i, j: vectors[order[j]][i])
    if any(site.recipes(CellRole.PROPERTY)) or site.columns > 1:
        return negate(result) if site.choice("sign", 2) else result
    return multiply(site.positive("length") * site.sign("sign"), result)


def eigenvalues(site: InstanceSite, recipe: Recipe, frame: Frame) -> Value:
    """The eigenvalues that go with some eigenvectors: one number, a column, or a diagonal matrix."""
    whole, vectors = recipe.detail
    spectrum, _ = _eigensystem(frame, whole)
    found = []
    for vector in map(linear.column, linear.rows_of(transpose(frame.value(vectors)))):
        quotient = divide(product([transpose(vector), frame.value(whole), vector]), linear.squared_norm(vector))
        found.append(next((root for root in spectrum if not comparison(root, quotient)), quotient))
    if len(found) == 1:
        return found[0]
    return linear.diagonal_matrix(found) if site.columns > 1 else linear.column(found)
