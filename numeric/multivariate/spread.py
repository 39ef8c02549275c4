"""The means, standard deviations and correlations of a table, in a form that keeps the small eigenvalues.

Take the columns a and a + 1e-9·b. Their correlation, 1 − 5e-19, rounds to 1, and the second principal component is
lost. The triangular root of the correlation matrix, [[1, 1], [0, 1e-9]], still holds it. So every method here starts
from that root. It is the Cholesky factor where the correlations are well conditioned, which costs one pass of `syrk`,
and comes from a QR factorisation of the data themselves where they are not.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from numeric import frames
from numeric.errors import CollinearError, ConvergenceError, DegenerateError, InputError, ShapeError
from numeric.gram import binary_scale, centred_gram, rough_centre, shifted
from numeric.inputs import Data, Floats, Table, as_count, as_table, table_of

# Of the root. Beyond it, cross-products leave the smallest eigenvalue fewer than about nine digits.
_WORST_CONDITION = 3e3
# The share of a column's standard deviation that the earlier columns must leave unexplained.
COLLINEAR = 1e-7
# Columns whose units differ by more than this would drown each other in an ordinary SVD.
_WIDEST_UNITS = 1e3


@dataclass(frozen=True, eq=False)
class CovarianceMatrix:
    """A covariance or correlation matrix of `n` observations, to pass in place of the data. Tests need `n`."""

    matrix: Data
    n: int | None = None


@dataclass(frozen=True, eq=False)
class Spread:
    """`root` is upper triangular, and root'·root is the correlation matrix. A constant has a column of zeros."""

    names: tuple[str, ...]
    named: bool
    n: int | None
    mean: Floats | None
    deviations: Floats
    root: Floats

    def require_varying(self) -> None:
        if not self.deviations.all():
            name = self.names[int(np.argmin(self.deviations))]
            raise DegenerateError(f"column {name!r} is constant, so its correlations are undefined; drop it")

    def inverse_root(self) -> Floats:
        """W with W·W' the inverse of the correlation matrix. Raises if there is none."""
        self.require_varying()
        p = len(self.names)
        if self.n is not None and self.n <= p:
            raise ShapeError(f"{p} columns need at least {p + 1} rows for their correlations to be independent")
        dependent = np.flatnonzero(np.abs(self.root.diagonal()) < COLLINEAR)
        if len(dependent):
            column = int(dependent[0])
            weights = np.abs(linalg.solve_triangular(self.root[:column, :column], self.root[:column, column]))
            others = ", ".join(repr(self.names[index]) for index in np.flatnonzero(weights > 1e-5 * weights.max()))
            raise CollinearError(f"column {self.names[column]!r} is a linear combination of {others}; drop one of them")
        return np.asarray(linalg.solve_triangular(self.root, np.eye(p)), dtype=np.float64)

    def centre(self, X: Data) -> Floats:
        """New rows less the fitted means. Named columns are matched by name."""
        if self.mean is None:
            raise InputError("scores need the column means, which a covariance matrix does not give; fit the data")
        frame = frames.as_frame(X, "X")
        if self.named and frame is not None and (labels := frames.labels_of(frame)) and labels != self.names:
            if missing := [name for name in self.names if name not in labels]:
                raise ShapeError(f"X has no column {missing[0]!r}")
            series = dict(zip(labels, frames.series_of(frame), strict=True))
            values = table_of([frames.read_column(series[name], name, "X") for name in self.names], "X").floats()
        else:
            values = as_table(X).floats()
        if values.shape[1] != len(self.names):
            raise ShapeError(f"X must have {len(self.names)} columns, but has shape {values.shape}")
        return values - self.mean


def spread_of(X: Data, *, min_columns: int = 1) -> Spread:
    given_matrix = isinstance(X, CovarianceMatrix)
    table = as_table(X.matrix, "the covariance matrix") if given_matrix else as_table(X, min_rows=2)
    if table.columns < min_columns:
        raise ShapeError(f"{table.argument} needs at least {min_columns} columns, but has {table.columns}")
    if given_matrix:
        return _from_matrix(table, None if X.n is None else as_count(X.n, "n", low=2))
    return _from_products(table) or _from_rows(table)


def singular_values(root: Floats, deviations: Floats) -> tuple[Floats, Floats, Floats]:
    """U, s and V of root·diag(deviations). Jacobi's method keeps each value's own digits, whatever the units."""
    matrix = root * deviations
    if deviations.max() / _WIDEST_UNITS <= deviations[deviations > 0].min():
        if len(root) == len(deviations):
            # An eigensolver takes half the time, and will do if the squares lose no more than four digits.
            scaled = matrix / deviations.max()
            squares, vectors = linalg.eigh(linalg.blas.dsyrk(1.0, scaled, trans=1), lower=False, driver="evd")
            if squares[0] > 1e-4 * squares[-1]:
                sizes, vectors = np.sqrt(squares[::-1]), vectors[:, ::-1]
                return linalg.blas.dgemm(1.0, scaled, vectors) / sizes, sizes * deviations.max(), vectors
        left, sizes, right = linalg.svd(matrix, full_matrices=False, check_finite=False)
        return left, sizes, right.T
    wide = len(matrix) < matrix.shape[1]
    # joba=2 pivots both rows and columns; jobr=0 and jobp=0 forbid LAPACK to flush or perturb tiny values.
    sizes, left, right, work, _, failed = linalg.lapack.dgejsv(matrix.T if wide else matrix, joba=2, jobr=0, jobp=0)
    if failed:
        raise ConvergenceError("the singular values of X did not converge")
    sizes = sizes * (work[0] / work[1])
    return (right, sizes, left) if wide else (left, sizes, right)


def _from_products(table: Table) -> Spread | None:
    if table.rows <= table.columns:
        return None
    gram = centred_gram(table)
    if not gram.products.diagonal().all():
        return None
    root, failed = linalg.lapack.dpotrf(gram.correlation())
    if failed:
        return None
    # The inverse's Frobenius norm is close to its 2-norm when one direction is weak, and never below it.
    if not linalg.norm(linalg.lapack.dtrtri(root)[0].ravel(), check_finite=False) < _WORST_CONDITION:
        return None
    return Spread(table.names, table.named, table.rows, gram.mean, gram.deviations(), root)


def _from_rows(table: Table) -> Spread:
    """QR, a block at a time. A leading column of ones takes out what the shift leaves of the means."""
    table.require_finite()
    origin, scale, width = rough_centre(table.values), binary_scale(table.values), table.columns + 1
    factor, step = np.empty((0, width)), max(8 * width, (1 << 15) // width)
    for start in range(0, table.rows, step):
        rows = table.values[start : start + step]
        block = np.ones((len(factor) + len(rows), width), order="F")
        block[: len(factor)] = factor
        shifted(rows, origin, block[len(factor) :, 1:], scale)
        factor = np.asarray(np.linalg.qr(block, mode="r"))
    norms = np.linalg.norm(factor[1:, 1:], axis=0)
    root = np.zeros((min(table.rows, table.columns), table.columns))
    root[: len(factor) - 1] = factor[1:, 1:] / np.where(norms > 0, norms, 1)
    mean = (origin + factor[0, 1:] / factor[0, 0] * scale).astype(np.float64)
    return Spread(table.names, table.named, table.rows, mean, norms / math.sqrt(table.rows - 1) * scale, root)


def _from_matrix(table: Table, n: int | None) -> Spread:
    matrix = table.floats()
    if table.rows != table.columns:
        raise ShapeError(f"the covariance matrix must be square, but has shape {matrix.shape}")
    deviations = np.sqrt(np.abs(matrix.diagonal()))
    units = np.where(deviations > 0, deviations, 1)
    correlation = matrix / units / units[:, None]
    rounding = table.columns * (1e-6 if table.values.dtype == np.float32 else 1e-13)
    asymmetry = np.abs(correlation - correlation.T)
    if asymmetry.max() > rounding:
        row, column = np.unravel_index(np.argmax(asymmetry), matrix.shape)
        raise InputError(
            f"the covariance matrix is not symmetric: it has {matrix[row, column]:g} at row {row}, column {column}, "
            f"but {matrix[column, row]:g} at row {column}, column {row}"
        )
    eigenvalues, vectors = np.linalg.eigh(correlation)
    if eigenvalues[0] < -rounding:
        raise InputError(
            "the covariance matrix is not positive semidefinite: scaled to unit variances, "
            f"it has the eigenvalue {eigenvalues[0]:g}"
        )
    eigenvalues[eigenvalues < 4 * np.spacing(eigenvalues[-1])] = 0
    root = np.linalg.qr((vectors * np.sqrt(eigenvalues)).T[::-1], mode="r") * (deviations > 0)
    return Spread(table.names, table.named, n, None, deviations, root)
