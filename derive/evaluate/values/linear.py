"""Inverses, determinants, ranks, eigenvalues and linear systems."""

from __future__ import annotations

from flint import acb_mat, arb, arb_mat, fmpq, fmpq_mat, fmpq_poly

from derive.evaluate.values.arithmetic import (
    Grid,
    Jet,
    Value,
    add,
    bounded,
    comparison,
    dot,
    entries,
    entry,
    equal,
    finite,
    identity,
    is_zero,
    matrix,
    midpoint,
    multiply,
    negate,
    shape,
    sign,
    subtract,
    tabulate,
    total,
    transpose,
)
from derive.evaluate.values.functions import divide, reciprocal, sqrt
from derive.evaluate.values.limits import METER, Undecided, Undefined
from derive.evaluate.values.polynomial import ONE, ZERO, Scalar
from derive.evaluate.values.truth import FALSE, LIKELY, TRUE, UNLIKELY, Truth


def rows_of(value: Value) -> list[list[Scalar]]:
    cells, width = entries(value), shape(value)[1]
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def column(cells: list[Scalar]) -> Value:
    return matrix(len(cells), 1, cells)


def diagonal_matrix(cells: list[Scalar]) -> Value:
    return tabulate(len(cells), len(cells), lambda i, j: cells[i] if i == j else ZERO)


def trace(value: Value) -> Scalar:
    return total(entry(value, k, k) for k in range(shape(value)[0]))


def squared_norm(value: Value) -> Scalar:
    rows, columns = shape(value)
    if min(rows, columns) == 1:
        return multiply(transpose(value), value) if columns == 1 else multiply(value, transpose(value))
    cells = entries(value)
    return dot(cells, cells)


def _adjugate(value: Value) -> tuple[Value, Scalar]:
    """The adjugate and the determinant, by Faddeev and LeVerrier's method, which divides only by integers."""
    size = shape(value)[0]
    unit = partial = identity(size)
    for k in range(1, size):
        step = bounded(multiply(value, partial))
        partial = add(step, multiply(multiply(fmpq(-1, k), trace(step)), unit))
    partial = partial if size % 2 else negate(partial)
    return partial, dot(rows_of(value)[0], rows_of(transpose(partial))[0])


def _cubic_work(value: Value) -> int:
    """Steps to invert it. Flint cannot be interrupted, so the length of the entries has to count beforehand."""
    size = shape(value)[0]
    if type(value) is not fmpq_mat or size <= 6:
        return size**3 // 4
    whole, scale = value.numer_denom()
    bits = max(scale.bit_length(), whole[size - 1, size - 2].bit_length(), whole[size - 1, size - 1].bit_length())
    sparse = not whole[size - 1, size - 2] and not whole[size - 2, 0]
    return size**3 // 64 if sparse else int(size**3 * (1 + bits * size // 512) // 8)


def determinant(value: Value) -> Scalar:
    METER.spend(1 + _cubic_work(value) // 2)
    if type(value) in (fmpq_mat, arb_mat):
        return value.det()
    return _adjugate(value)[1]


def inverse(value: Value) -> Value:
    size = shape(value)[0]
    if size == 1:
        return reciprocal(value)
    METER.spend(4 + _cubic_work(value))
    if type(value) is Jet:
        result = [inverse(value.coefficients[0])]
        for k in range(1, len(value.coefficients)):
            result.append(negate(multiply(result[0], dot(value.coefficients[k:0:-1], result))))
        return Jet(value.level, result)
    if type(value) is Grid:
        adjugate, scale = _adjugate(value)
        return divide(adjugate, scale)
    try:
        return value.inv()
    except ZeroDivisionError:
        if type(value) is arb_mat:
            raise Undecided("a matrix is too close to singular to invert") from None
        raise Undefined("it inverts a singular matrix") from None


def rank(value: Value) -> tuple[int, bool]:
    """The rank, and whether it is certain: a ball around zero counts as zero."""
    if type(value) is fmpq_mat:
        METER.spend(2 + value.nrows() * value.ncols())
        return int(value.rank()), True
    rows, found, certain = rows_of(value), 0, True
    while rows and rows[0]:
        orders = [comparison(row[0], ZERO) for row in rows]
        pivot = next((rows.pop(k) for k, order in enumerate(orders) if order), None)
        if pivot is None:
            certain = certain and None not in orders
            rows = [row[1:] for row in rows]
        else:
            found += 1
            rows = _eliminated(rows, pivot)
    return found, certain or found == min(shape(value))


def _eliminated(rows: list[list[Scalar]], pivot: list[Scalar]) -> list[list[Scalar]]:
    METER.spend(len(rows))
    result = []
    for first, *rest in rows:
        if not is_zero(first):
            METER.spend(len(pivot))
            ratio = bounded(divide(first, pivot[0]))
            rest = [subtract(a, multiply(ratio, b)) for a, b in zip(rest, pivot[1:], strict=True)]
        result.append(rest)
    return result


def has_full_column_rank(value: Value) -> Truth:
    rows, columns = shape(value)
    if rows < columns:
        return FALSE
    found, certain = rank(value)
    return TRUE if found == columns else FALSE if certain else UNLIKELY


def is_symmetric(value: Value) -> Truth:
    if type(value) is fmpq_mat:
        return Truth.of(value == value.transpose())
    cells = rows_of(value)
    return min((equal(cells[i][j], cells[j][i]) for i in range(len(cells)) for j in range(i)), default=TRUE)


def is_positive(value: Value, *, strictly: bool) -> Truth:
    """Whether a matrix is symmetric and positive definite, or semidefinite: the signs of its pivots decide."""
    result, rows = is_symmetric(value), rows_of(value)
    while rows and result is not FALSE:
        pivot, *rows = rows
        order = comparison(pivot[0], ZERO)
        if order == -1 or (order == 0 and strictly):
            return FALSE
        if order == 1:
            rows = _eliminated(rows, pivot)
            continue
        if strictly:
            return UNLIKELY
        rest = min((equal(cell, ZERO) for cell in pivot[1:]), default=TRUE)
        if order is None and rest < 0:
            return UNLIKELY
        result = min(result, rest, LIKELY if order is None else TRUE)
        rows = [row[1:] for row in rows]
    return result


def real_roots(polynomial: fmpq_poly) -> list[Scalar]:
    """With their multiplicities, largest first; the rational ones exactly."""
    METER.spend(30 * polynomial.degree() ** 2)
    roots = []
    for factor, multiplicity in polynomial.factor()[1]:
        if factor.degree() == 1:
            roots += [-fmpq(factor[0]) / factor[1]] * multiplicity
        else:
            roots += [root.real for root, _ in factor.complex_roots() if root.imag.is_zero()] * multiplicity
    return sorted(roots, key=midpoint, reverse=True)


def eigenvalues(value: Value) -> list[Scalar]:
    """Of a symmetric matrix, largest first."""
    if shape(value)[0] == 1:
        return [value]
    if type(value) not in (fmpq_mat, arb_mat):
        raise Undecided("the eigenvalues of a matrix that varies are needed")
    if is_symmetric(value) is FALSE:
        raise Undefined("it orders the eigenvalues of a matrix that is not symmetric")
    if type(value) is fmpq_mat:
        return real_roots(value.charpoly())
    # By Weyl's inequality, each is within the norm of the error of the eigenvalue of an exact symmetric matrix.
    size = value.nrows()
    near = tabulate(size, size, lambda i, j: midpoint(value[min(i, j), max(i, j)]))
    error = finite(sum(abs(cell) for cell in (value - arb_mat(near)).entries())).abs_upper()
    return [root + arb(0, error) for root in real_roots(near.charpoly())]


def eigensystem(value: Value) -> tuple[list[Scalar], list[list[Scalar]]]:
    """The eigenvalues of a symmetric matrix, and orthonormal eigenvectors."""
    spectrum = eigenvalues(value)
    size = len(spectrum)
    if size == 1:
        return spectrum, [[ONE]]
    vectors: list[list[Scalar]] = []
    approximate = None
    while len(vectors) < size:
        root = spectrum[len(vectors)]
        if type(root) is fmpq:
            vectors += orthonormal(null_space(subtract(value, multiply(root, identity(size)))))
            continue
        approximate = approximate or _ball_eigensystem(value)
        matches = [vector for ball, vector in approximate if ball.overlaps(root)]
        if len(matches) != 1:
            raise Undecided("two eigenvalues are too close to tell their eigenvectors apart")
        vectors += orthonormal(matches)
    return spectrum, vectors


def _ball_eigensystem(value: Value) -> list[tuple[arb, list[arb]]]:
    size = value.nrows()
    METER.spend(40 * size**3)
    try:
        roots, vectors = acb_mat(arb_mat(value)).eig(right=True)
    except ValueError:
        raise Undecided("two eigenvalues are too close to tell their eigenvectors apart") from None
    result = []
    for k, root in enumerate(roots):
        cells = [vectors[i, k] for i in range(size)]
        largest = max(cells, key=lambda cell: float(abs(cell)))
        result.append((root.real, [finite((cell / largest).real) for cell in cells]))
    return result


def rejection(vector: list[Scalar], basis: list[list[Scalar]]) -> list[Scalar]:
    """What is left of a vector at right angles to an orthogonal basis."""
    for other in basis:
        share = divide(dot(vector, other), dot(other, other))
        vector = [subtract(a, multiply(share, b)) for a, b in zip(vector, other, strict=True)]
    return vector


def orthogonalised(vectors: list[list[Scalar]]) -> list[list[Scalar]]:
    basis: list[list[Scalar]] = []
    for vector in vectors:
        rest = rejection(vector, basis)
        if sign(dot(rest, rest)):
            basis.append(rest)
    return basis


def orthonormal(vectors: list[list[Scalar]]) -> list[list[Scalar]]:
    return [entries(divide(column(vector), sqrt(dot(vector, vector)))) for vector in orthogonalised(vectors)]


def _echelon(rows: list[list[fmpq]]) -> dict[int, list[fmpq]]:
    """The rows of the reduced echelon form, by the columns of their pivots."""
    METER.spend(4 + len(rows) * len(rows[0]))
    reduced, found = fmpq_mat(rows).rref()
    return {next(k for k, cell in enumerate(row) if cell): row for row in reduced.tolist()[:found]}


def null_space(value: fmpq_mat) -> list[list[fmpq]]:
    pivots, width = _echelon(value.tolist()), value.ncols()
    return [
        [-pivots[k][free] if k in pivots else fmpq(k == free) for k in range(width)]
        for free in range(width)
        if free not in pivots
    ]


def solve(rows: list[list[Scalar]], targets: list[Scalar]) -> list[Scalar] | None:
    """A solution of a linear system in which the later unknowns are zero where they can be, or `None`."""
    width = len(rows[0])
    augmented = [[*row, target] for row, target in zip(rows, targets, strict=True)]
    if all(type(cell) is fmpq for row in augmented for cell in row):
        pivots = _echelon(augmented)
        return None if width in pivots else [pivots[k][width] if k in pivots else ZERO for k in range(width)]
    found: list[list[Scalar] | None] = []
    for _ in range(width):
        pivot = next((augmented.pop(k) for k, row in enumerate(augmented) if sign(row[0])), None)
        augmented = _eliminated(augmented, pivot) if pivot else [row[1:] for row in augmented]
        found.append(pivot)
    if not all(is_zero(row[0]) for row in augmented):
        return None
    solution: list[Scalar] = []
    for pivot in reversed(found):
        solution.insert(0, divide(subtract(pivot[-1], dot(pivot[1:-1], solution)), pivot[0]) if pivot else ZERO)
    return solution


def pseudoinverse(value: Value) -> Value:
    """With C a basis of the columns and R of the rows, it is R'(C'AR')^-1 C'."""
    rows, columns = shape(value)
    if rows == columns == 1:
        return reciprocal(value) if sign(value) else ZERO
    if type(value) is not fmpq_mat:
        try:
            tall = value if rows >= columns else transpose(value)
            found = multiply(inverse(multiply(transpose(tall), tall)), transpose(tall))
        except Undefined:
            raise Undecided("the pseudoinverse of an inexact matrix of low rank is needed") from None
        return found if rows >= columns else transpose(found)
    right, left = (fmpq_mat(list(_echelon(part.tolist()).values())) for part in (value, value.transpose()))
    if not right.nrows():
        return fmpq_mat(columns, rows)
    METER.spend(_cubic_work(middle := left * value * right.transpose()))
    return right.transpose() * middle.inv() * left
