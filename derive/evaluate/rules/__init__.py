"""The meaning of each operator. Importing this package fills the table that `Frame.value` consults."""

from derive.evaluate.rules import (
    algebra,
    asymptotics,
    calculus,
    conditioning,
    densities,
    extrema,
    logic,
    named_laws,
    optima,
    probability,
    proportion,
    series,
)
from derive.evaluate.rules.frame import Family, Frame, Valuation

__all__ = [
    "Family",
    "Frame",
    "Valuation",
    "algebra",
    "asymptotics",
    "calculus",
    "conditioning",
    "densities",
    "extrema",
    "logic",
    "named_laws",
    "optima",
    "probability",
    "proportion",
    "series",
]
