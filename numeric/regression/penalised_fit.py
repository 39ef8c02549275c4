"""Results of ridge, lasso and elastic net: they minimise RSS + λ(α‖β‖₁ + (1 − α)‖β‖²)."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from numeric import plotting
from numeric.errors import InputError
from numeric.gram import row_blocks
from numeric.inputs import Data, Floats, as_vector
from numeric.regression.design import INTERCEPT
from numeric.regression.sample import Layout, Sample
from numeric.results import FrozenResult, Summary, TextTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRID_SIZE = 100

_LABELLED_LINES = 10


def as_penalties(lams: Data) -> Floats:
    values = as_vector([lams] if np.isscalar(lams) else lams, "lams").copy()
    if values.min() < 0:
        raise InputError(f"penalties must not be negative, but lams has {values.min():g}")
    return values


def method_name(alpha: float) -> str:
    return {0.0: "Ridge", 1.0: "Lasso"}.get(alpha, f"Elastic net (α = {alpha:g})")


@dataclass(frozen=True)
class Anchor:
    """Every fit passes through the means, so predicting from there avoids the intercept's cancellation."""

    layout: Layout
    intercept: bool
    means: Floats
    level: float

    @classmethod
    def of(cls, sample: Sample, intercept: bool, means: Floats) -> "Anchor":
        """`means` ends with that of y, and is zero without an intercept."""
        centre, values = means[:-1], sample.X.values
        if intercept and np.abs(centre).max() > 2**53 and values.dtype != np.float64:
            # float64 would round the mean of a column of time stamps by more than they vary.
            origin = values[0].astype(np.longdouble)
            centre = origin + (values - origin).mean(axis=0)
        return cls(sample.layout, bool(intercept), centre, float(means[-1]))

    @property
    def names(self) -> tuple[str, ...]:
        return (INTERCEPT, *self.layout.names) if self.intercept else self.layout.names

    def with_intercept(self, slopes: Floats) -> Floats:
        return np.column_stack([self.level - slopes @ self.means.astype(float), slopes]) if self.intercept else slopes

    def predict(self, X: Data, coef: Floats) -> Floats:
        values, slopes = self.layout.read(X).values, coef[..., self.intercept :].T
        runs = [(values[part] - self.means) @ slopes for part in row_blocks(*values.shape)]
        return np.asarray(self.level + np.concatenate(runs), dtype=np.float64)


@dataclass(frozen=True, repr=False, eq=False)
class PenalisedFit(FrozenResult):
    """`coef` follows `names`, with the unpenalised intercept first."""

    names: tuple[str, ...]
    coef: Floats
    lam: float
    alpha: float
    _anchor: Anchor = field(kw_only=True)

    @property
    def dropped(self) -> int:
        """The number of rows left out by `missing="drop"`."""
        return len(self._anchor.layout.dropped)

    def predict(self, X: Data) -> Floats:
        return self._anchor.predict(X, self.coef)

    def summary(self) -> Summary:
        kept = [(name, value) for name, value in zip(self.names, self.coef, strict=True) if value or not self.alpha]
        zeros = len(self.coef) - len(kept)
        notes = [f"Not shown, being zero: {zeros} of {len(self.coef)} coefficients."] if zeros else []
        layout = self._anchor.layout
        facts = {"λ": self.lam, **layout.facts}
        return Summary(method_name(self.alpha), facts, [TextTable(["", "coef"], kept)], [*layout.notes, *notes])


@dataclass(frozen=True, repr=False, eq=False)
class PenaltyPath(FrozenResult):
    """`coef` has a row for each of `lams`, in the order given. `path[i]` is the fit at `lams[i]`."""

    names: tuple[str, ...]
    coef: Floats
    lams: Floats
    alpha: float
    _anchor: Anchor = field(kw_only=True)

    @property
    def slopes(self) -> Floats:
        """`coef` without the intercept."""
        return self.coef[:, self._anchor.intercept :]

    @property
    def dropped(self) -> int:
        """The number of rows left out by `missing="drop"`."""
        return len(self._anchor.layout.dropped)

    def __len__(self) -> int:
        return len(self.lams)

    def __getitem__(self, index: int) -> PenalisedFit:
        return PenalisedFit(self.names, self.coef[index], float(self.lams[index]), self.alpha, _anchor=self._anchor)

    def predict(self, X: Data) -> Floats:
        """A row for each row of X, and a column for each penalty."""
        return self._anchor.predict(X, self.coef)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each slope against the penalty. The largest are named."""
        ax = plotting.axes(ax)
        order = np.argsort(self.lams)
        lams, slopes = self.lams[order], self.slopes[order]
        sizes = np.abs(slopes).max(axis=0)
        ranked = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        ax.axhline(0, color="0.4", linewidth=0.8)
        if len(ranked) > _LABELLED_LINES:
            ax.plot(lams, slopes[:, ranked[_LABELLED_LINES:]], color="0.75", linewidth=0.7)
        if len(named := ranked[:_LABELLED_LINES]):
            lines = ax.plot(lams, slopes[:, named], marker="o" if len(lams) < 10 else None)
            labels = [plotting.literal(self._anchor.layout.names[column]) for column in named]
            ax.legend(lines, labels, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
        penalty_axis(ax, lams)
        ax.set(ylabel="Coefficient", title=f"{method_name(self.alpha)} path")
        return ax

    def summary(self) -> Summary:
        shown = np.unique(np.linspace(0, len(self) - 1, 12).round().astype(int))
        rows = [(i, self.lams[i], np.count_nonzero(self.slopes[i]), np.abs(self.slopes[i]).sum()) for i in shown]
        facts = {"Penalties": len(self), "Regressors": self.slopes.shape[1], **self._anchor.layout.facts}
        return Summary(f"{method_name(self.alpha)} path", facts, [TextTable(["index", "λ", "nonzero", "‖β‖₁"], rows)])


def penalty_axis(ax: "Axes", lams: Floats) -> None:
    if lams.min() > 0:
        ax.set_xscale("log")
    elif lams.max() > 0:
        ax.set_xscale("symlog", linthresh=lams[lams > 0].min())
        ax.set_xlim(left=0)
    ax.set_xlabel("Penalty λ")
