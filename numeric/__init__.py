"""Statistics in floating point: quick, and right on badly scaled data."""

from numeric.errors import (
    CollinearError,
    ConvergenceError,
    DegenerateError,
    InputError,
    NonFiniteError,
    NonStationaryError,
    SeparationError,
    ShapeError,
)

__all__ = [
    "CollinearError",
    "ConvergenceError",
    "DegenerateError",
    "InputError",
    "NonFiniteError",
    "NonStationaryError",
    "SeparationError",
    "ShapeError",
]
