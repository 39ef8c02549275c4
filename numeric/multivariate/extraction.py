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
from numeric.newton import Evaluation, minimise

# A uniqueness cannot usefully exceed the share of its variable that the others leave unexplained. Maximum likelihood
# lets it fall to this fraction of that share, and reports it as a Heywood case there.
_LEAST_FRACTION = 1e-8
_RESTARTS = 12


@dataclass(frozen=True)
class Extraction:
    loadings: Floats
    uniquenesses: Floats
    heywood: NDArray[np.bool_]
    misfit: float


def maximum_likelihood(inverse: Floats, factors: int) -> Extraction:
    """From the inverse of R, because near a Heywood case the matrix above has one eigenvalue that drowns the rest."""
    unexplained = 1 / inverse.diagonal()

    def spectrum(logs: Floats) -> tuple[Floats, Floats, int]:
        roots = np.exp(logs / 2)
        reciprocals, vectors = np.linalg.eigh(inverse * roots * roots[:, None])
        values = 1 / np.maximum(reciprocals, 1e-17)
        return values, vectors, int(np.count_nonzero(values[:factors] > 1))

    def evaluate(logs: Floats) -> Evaluation:
        values, vectors, used = spectrum(logs)
        kept, rest, others = values[:used, None], values[used:], vectors[:, used:]

        def hessian() -> Floats:
            coupling = (rest - 1) * (rest + kept) / np.minimum(rest - kept, -1e-12)
            return (others * rest @ others.T) * (others @ others.T) + _coupled(vectors, coupling)

        return float(np.sum(rest - 1 - np.log(rest))), others**2 @ (1 - rest), hessian

    low, high = np.log(_LEAST_FRACTION * unexplained), np.full(len(inverse), 1.0)
    logs, misfit = _search(evaluate, lambda shares: np.log(shares * unexplained), low, high, factors)
    values, vectors, _ = spectrum(logs)
    loadings = np.exp(logs / 2)[:, None] * vectors[:, :factors] * np.sqrt(np.maximum(values[:factors] - 1, 0))
    return Extraction(loadings, np.exp(logs), logs < low + np.log(1e3), misfit)


def principal_factors(correlation: Floats, inverse: Floats, factors: int) -> Extraction:
    def spectrum(uniquenesses: Floats) -> tuple[Floats, Floats, int]:
        values, vectors = np.linalg.eigh(np.diag(uniquenesses) - correlation)
        return -values, vectors, int(np.count_nonzero(values[:factors] < 0))

    def evaluate(uniquenesses: Floats) -> Evaluation:
        values, vectors, used = spectrum(uniquenesses)
        kept, rest, others = values[:used, None], values[used:], vectors[:, used:]

        def hessian() -> Floats:
            return (others @ others.T) ** 2 + _coupled(vectors, 2 * rest / np.minimum(rest - kept, -1e-12))

        return float(rest @ rest) / 2, -(others**2) @ rest, hessian

    low, high = np.zeros(len(inverse)), np.full(len(inverse), 2.0)
    uniquenesses, misfit = _search(evaluate, lambda shares: shares / inverse.diagonal(), low, high, factors)
    values, vectors, _ = spectrum(uniquenesses)
    loadings = vectors[:, :factors] * np.sqrt(np.maximum(values[:factors], 0))
    return Extraction(loadings, uniquenesses, uniquenesses == 0, misfit)


def _coupled(vectors: Floats, coupling: Floats) -> Floats:
    """The curvature as the kept eigenvectors turn: Σ coupling[k, r]·(vₖ∘vᵣ)(vₖ∘vᵣ)' over kept k, other r."""
    others, total = vectors[:, len(coupling) :], np.zeros(vectors.shape)
    for kept, weights in zip(vectors.T, coupling, strict=False):
        total += np.outer(kept, kept) * (others * weights @ others.T)
    return total


def _search(
    evaluate: Callable[[Floats], Evaluation], start: Callable[[Floats], Floats], low: Floats, high: Floats, factors: int
) -> tuple[Floats, float]:
    """`start` makes a point from each uniqueness's share of what the other variables leave unexplained."""
    p = len(low)
    first = start(np.full(p, 1 - factors / (2 * p)))
    found = [minimise(evaluate, first, low, high, tolerance=1e-13)]
    # Rival minima come from a factor that the data do not support, which can settle on any of several variables.
    # Such a factor leaves a direction in which the misfit hardly bends, or drives a uniqueness to its bound.
    best = found[0]
    if not best.converged or np.any(best.point <= low) or np.linalg.eigvalsh(evaluate(best.point)[2]())[0] < 0.05:
        shares = np.random.default_rng(0).uniform(0.05, 1, (_RESTARTS, p))
        found += [minimise(evaluate, start(row), low, high, tolerance=1e-13) for row in shares]
    best = min(found, key=lambda candidate: candidate.value + (0 if candidate.converged else 1e-9))
    if not best.converged:
        raise ConvergenceError(f"factor analysis with {factors} factors did not converge; try fewer")
    return best.point, best.value
