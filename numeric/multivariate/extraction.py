"""Fit R ≈ ΛΛ' + Ψ, with Ψ diagonal, by maximum likelihood or by principal factors.

Given Ψ, the best Λ comes from the k leading eigenvectors of one matrix, and the misfit from its other eigenvalues λ:

    maximum likelihood   Ψ^(−½)·R·Ψ^(−½)   Σ (λ − log λ − 1)
    principal factors    R − Ψ             Σ λ² / 2

With every correlation 0.64 among three variables, Ψ = 0.36·I leaves R − Ψ the eigenvalues 1.92, 0 and 0: no misfit,
and loadings of 0.8. So only Ψ is searched, by Newton's method, with derivatives from the perturbation of eigenvalues.
Iterating communalities, the textbook route to principal factors, creeps towards this same minimum.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from numeric.errors import ConvergenceError
from numeric.inputs import Floats
from numeric.multivariate.spread import singular_values
from numeric.newton import Evaluation, minimise

# Maximum likelihood needs ψ > 0. It stops at this fraction of the variance that the other variables leave unexplained.
_LEAST_FRACTION = 1e-6
_MOST_RESTARTS = 24
_TOLERANCE = 1e-13


@dataclass(frozen=True)
class Extraction:
    loadings: Floats
    uniquenesses: Floats
    heywood: NDArray[np.bool_]
    identified: bool
    misfit: float


def maximum_likelihood(root: Floats, inverse_root: Floats, factors: int) -> Extraction:
    """The search runs over log(1 + ψ/u), with u the share of a variable that the others leave unexplained.

    That is linear in a small ψ, so a Heywood case is reached in one step, and logarithmic in a large one.
    """
    unexplained = 1 / np.sum(inverse_root**2, axis=1)

    def evaluate(point: Floats) -> Evaluation:
        fractions = np.expm1(point)
        # A root of the inverse of the matrix above, in which a tiny uniqueness cannot drown the misfit.
        vectors, sizes, _ = np.linalg.svd(np.sqrt(fractions * unexplained)[:, None] * inverse_root)
        values, vectors = np.maximum(sizes[::-1], 1e-16) ** -2.0, vectors[:, ::-1]
        used = np.count_nonzero(values[:factors] > 1)
        kept, rest, others = values[:used, None], values[used:], vectors[:, used:]
        stretch = 1 + 1 / fractions  # the slope of log ψ
        gradient = stretch * (others**2 @ (1 - rest))

        def hessian() -> Floats:
            coupling = (rest - 1) * (rest + kept) / np.minimum(rest - kept, -1e-12)
            by_logs = (others * rest @ others.T) * (others @ others.T) + _coupled(vectors, coupling)
            return np.asarray(by_logs * stretch * stretch[:, None] - np.diag(gradient / fractions), dtype=np.float64)

        return float(np.sum(rest - 1 - np.log(rest))), gradient, hessian

    low, high = np.full(len(root), _LEAST_FRACTION), np.log1p(2 / unexplained)
    point, misfit, identified = _search(evaluate, np.log1p, low, high, root, factors)
    uniquenesses = np.expm1(point) * unexplained
    left, sizes, _ = singular_values(root, uniquenesses**-0.5)
    loadings = root.T @ left[:, :factors] * np.sqrt(np.maximum(1 - sizes[:factors] ** -2.0, 0))
    return Extraction(loadings, uniquenesses, point <= low, identified, misfit)


def principal_factors(root: Floats, inverse_root: Floats, factors: int) -> Extraction:
    correlation, unexplained = root.T @ root, 1 / np.sum(inverse_root**2, axis=1)

    def spectrum(uniquenesses: Floats) -> tuple[Floats, Floats, int]:
        values, vectors = np.linalg.eigh(np.diag(uniquenesses) - correlation)
        return -values, vectors, int(np.count_nonzero(values[:factors] < 0))

    def evaluate(uniquenesses: Floats) -> Evaluation:
        values, vectors, used = spectrum(uniquenesses)
        kept, rest, others = values[:used, None], values[used:], vectors[:, used:]

        def hessian() -> Floats:
            return (others @ others.T) ** 2 + _coupled(vectors, 2 * rest / np.minimum(rest - kept, -1e-12))

        return float(rest @ rest) / 2, -(others**2) @ rest, hessian

    low, high = np.zeros(len(root)), np.full(len(root), 2.0)
    uniquenesses, misfit, identified = _search(
        evaluate, lambda fractions: fractions * unexplained, low, high, root, factors
    )
    values, vectors, _ = spectrum(uniquenesses)
    loadings = vectors[:, :factors] * np.sqrt(np.maximum(values[:factors], 0))
    return Extraction(loadings, uniquenesses, uniquenesses == 0, identified, misfit)


def _coupled(vectors: Floats, coupling: Floats) -> Floats:
    """The curvature as the kept eigenvectors turn: Σ coupling[k, r]·(vₖ∘vᵣ)(vₖ∘vᵣ)' over kept k, other r."""
    others, total = vectors[:, len(coupling) :], np.zeros(vectors.shape)
    for kept, weights in zip(vectors.T, coupling, strict=False):
        total += np.outer(kept, kept) * (others * weights @ others.T)
    return total


def _search(
    evaluate: Callable[[Floats], Evaluation],
    start: Callable[[Floats], Floats],
    low: Floats,
    high: Floats,
    root: Floats,
    factors: int,
) -> tuple[Floats, float, bool]:
    """The best point, its misfit, and whether it is isolated. `start` makes a point from fractions of u."""
    p = len(low)
    best = minimise(evaluate, start(np.full(p, 1 - factors / (2 * p))), low, high, tolerance=_TOLERANCE)
    hessian = evaluate(best.point)[2]()
    # Rival minima come from a factor that the data do not support, which can settle on any of several variables.
    # It is hardly stronger than the next, or lets the misfit hardly bend, or drives a uniqueness to its bound.
    following, last = np.linalg.eigvalsh(root.T @ root)[[-factors - 1, -factors]]
    doubtful = last < 1.5 * following or np.linalg.eigvalsh(hessian)[0] < 0.2 or np.any(best.point <= low)
    if doubtful or not best.converged:
        restarts = min(_MOST_RESTARTS, 2 + 3_000_000 // p**3)  # a step costs p³
        fractions = np.random.default_rng(0).uniform(0.3, 1, (restarts, p))
        fractions[np.arange(restarts), np.arange(restarts) % p] = 0.02
        rivals = [minimise(evaluate, start(row), low, high, tolerance=1e-8) for row in fractions]
        rival = min(rivals, key=lambda candidate: candidate.value)
        if rival.value < best.value - 1e-9 or not best.converged:
            best = minimise(evaluate, rival.point, low, high, tolerance=_TOLERANCE)
            hessian = evaluate(best.point)[2]()
    if not best.converged:
        raise ConvergenceError(
            f"factor analysis with {factors} factors did not converge; try another number, "
            "or drop columns that almost repeat others"
        )
    free = best.point > low
    return best.point, best.value, bool(np.all(np.linalg.eigvalsh(hessian[free][:, free]) > 1e-10))
