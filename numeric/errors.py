"""What `numeric` raises when the input has no answer. Each message names the cause and the column or row."""


class InputError(ValueError):
    """An argument that cannot be used. The base of every error here."""


class ShapeError(InputError):
    """Wrong number of dimensions, mismatched lengths, or too few rows."""


class NonFiniteError(InputError):
    """A NaN, an infinity or a missing value."""


class DegenerateError(InputError):
    """The quantity is undefined on these data, as the correlation of a constant is."""


class CollinearError(DegenerateError):
    """A column is a linear combination of others."""


class SeparationError(DegenerateError):
    """A hyperplane separates the classes, so the likelihood has no maximum."""


class NonStationaryError(InputError):
    """A time series model has a root on or inside the unit circle."""


class ConvergenceError(InputError):
    """An iterative fit stopped short of its optimum."""
