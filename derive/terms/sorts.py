"""The kinds of term and of symbol, and the errors of building an ill-typed term."""

from enum import Enum


class TermError(ValueError):
    """The arguments do not suit the operator."""


class ShapeError(TermError):
    """Two shapes clash."""


class Sort(Enum):
    VALUE = "value"
    PROPOSITION = "proposition"
    LAW = "law"
    FAMILY = "family or function"
    INFINITY = "infinity"
    INFORMATION = "information"
    DENSITY = "joint density"


class Domain(Enum):
    REAL = "real"
    INTEGER = "integer"
    SIZE = "size"  # an integer of at least 1, which may appear in shapes
    EVENT = "event"  # a proposition
    DENSITY = "joint density"  # the p of p(x | y)
