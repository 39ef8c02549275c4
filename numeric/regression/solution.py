"""A least-squares fit in an orthonormal basis Q of the columns, where its coordinates are θ = Q'y."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from numeric.errors import InputError
from numeric.inputs import Floats
from numeric.regression.basis import FitBasis, last_pivot
from numeric.regression.design import Design, combine
from numeric.regression.weighting import Weighting

FULL_LEVERAGE = 1 - 1e-12


class TileSolution(NamedTuple):
    """A fit in the units of its tiles. `coefficients` holds the basis's combinations in terms of unshifted columns."""

    design: Design
    weighting: Weighting
    gram: Floats
    basis: FitBasis
    coefficients: Floats
    sse: float
    centred: bool

    @property
    def response_unit(self) -> float:
        return 1 / float(self.design.factor[self.design.response])

    @property
    def lengths(self) -> Floats:
        """Of the orthogonal basis, before it is made orthonormal."""
        return np.sqrt(self.basis.pivots[self.design.used])

    @property
    def coordinates(self) -> Floats:
        return self.basis.projections[self.design.used] / self.lengths

    @property
    def directions(self) -> Floats:
        return self.coefficients[self.design.used].T / self.lengths

    @property
    def ssr(self) -> float:
        if self.centred:
            # Unless it cancels, this difference is the more accurate: it does not mind near-collinear columns.
            rest = last_pivot(self.gram, [0, self.design.response]) - self.sse
            if rest > self.sse or not self.design.shifted:
                return max(0.0, rest)
        return float(np.square(self.coordinates[int(self.centred) :]).sum())

    def require_unchanged(self) -> None:
        """A fit keeps a view of its data, not a copy, so the caller may have written to them since."""
        if not np.array_equal(self.weighting.gram(self.design), self.gram):
            raise InputError("X or y was modified after the fit, which needs them for this; fit again")

    def observations(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """Runs of observations, with their columns of Q' and their whitened residuals."""
        self.require_unchanged()
        for part, values in self.weighting.whitened(self.design, self.basis.combinations):
            yield part, values[self.design.used] / self.lengths[:, None], values[self.design.response]

    def misfit(self, tiles: Iterator[tuple[slice, Floats]]) -> Floats:
        """The response minus its fitted value."""
        last = self.design.response
        runs = [
            combine(self.basis.combinations[:, last : last + 1], tile)[0, : part.stop - part.start]
            for part, tile in tiles
        ]
        return np.concatenate(runs) * self.response_unit
