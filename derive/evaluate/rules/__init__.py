"""The meaning of each operator. Importing this package fills the table that `Frame.value` consults."""

from derive.evaluate.rules import algebra, calculus, logic, optima, probability, series
from derive.evaluate.rules.frame import Environment, Family, Frame

__all__ = ["Environment", "Family", "Frame", "algebra", "calculus", "logic", "optima", "probability", "series"]
