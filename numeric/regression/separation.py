"""Whether a hyperplane separates two classes, in which case a logistic likelihood has no maximum.

With each row signed by its class, a direction d separates if every margin aᵢ'd is at least 0 and some are positive.
Margins of exactly 0 make it quasi-separation. A linear programme maximises their sum over a box: the answer is d = 0
unless the classes are separated.
"""

import numpy as np

from numeric.errors import ConvergenceError, SeparationError
from numeric.inputs import Floats
from numeric.regression.design import Design

_TIE = 1e-9
_CLEAR_MARGIN = 1e-6
_CHIEF_SHARE = 0.05
_CONSEQUENCE = "so the likelihood has no maximum and the coefficients would be infinite"


def require_no_separating_column(design: Design, signs: Floats) -> None:
    """The common case, which can be named exactly."""
    positive = signs > 0
    for column, name in enumerate(design.X.names):
        values = design.X.values[:, column]
        if values.min() == values.max():
            continue
        for low, high in (values[~positive], values[positive]), (values[positive], values[~positive]):
            top, bottom = low.max(), high.min()
            if top <= bottom and (design.shifted or top <= 0 <= bottom):
                how = "completely" if top < bottom else f"except for ties at {top:g} (quasi-separation)"
                raise SeparationError(f"column {name!r} separates the classes {how}, {_CONSEQUENCE}")


def separating_direction(signed: Floats) -> Floats | None:
    """`signed` has a row for each observation, and is overwritten."""
    from scipy.optimize import linprog

    # Typical sizes, not the largest, so that one outlier does not flatten a column.
    scale = np.array([np.median(np.abs(column[column != 0])) for column in signed.T])
    signed /= scale
    signed /= np.maximum(np.abs(signed).max(axis=1, keepdims=True), np.finfo(float).tiny)
    objective, batch = -signed.sum(axis=0), 200 + 10 * signed.shape[1]
    # Few rows bind, so the programme holds only those that an earlier answer broke.
    held = np.zeros(len(signed), dtype=bool)
    held[:: max(1, len(signed) // batch)] = True
    while True:
        answer = linprog(
            objective,
            A_ub=-signed[held],
            b_ub=np.zeros(held.sum()),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": _TIE / 10},
        )
        if answer.x is None:
            raise ConvergenceError(f"the fit did not converge, and the test for separation failed: {answer.message}")
        margins = signed @ answer.x
        broken = np.flatnonzero((margins < -_TIE) & ~held)
        if not len(broken):
            return np.asarray(answer.x / scale) if margins.max() > _CLEAR_MARGIN else None
        held[broken[np.argsort(margins[broken])[:batch]]] = True


def separation_error(design: Design, shares: Floats) -> SeparationError:
    """`shares` says how much each column of X contributes to the separating direction."""
    names = [repr(design.X.names[j]) for j in np.flatnonzero(shares >= _CHIEF_SHARE * shares.max())]
    listed = ", ".join(names[:8]) + (", …" if len(names) > 8 else "")
    return SeparationError(
        f"a combination of columns, chiefly {listed}, separates the classes, completely or except for ties "
        f"(quasi-separation), {_CONSEQUENCE}"
    )
