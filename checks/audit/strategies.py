"""The audit's generators as Hypothesis strategies, for property tests of your own.

An audit drives the same generators from a plain seed. Hypothesis mixes in constants from whichever modules are loaded,
so one seed would not give the same verdict in every project.
"""

from __future__ import annotations

from collections.abc import Iterable

from hypothesis import strategies as st
from numpy.typing import DTypeLike

from checks.audit.inputs import Arguments, InputStyle, as_dtypes
from checks.audit.quantities import find


def arguments(quantity: str, dtypes: DTypeLike | Iterable[DTypeLike] | None = None) -> st.SearchStrategy[Arguments]:
    """Tuples of arguments that satisfy the quantity's assumptions. They shrink towards ordinary float64 data."""
    wanted = find(quantity)
    styles = st.builds(InputStyle, st.sampled_from(wanted.family.themes), st.sampled_from(as_dtypes(dtypes)))
    return st.builds(wanted.draw, st.randoms(note_method_calls=False), styles).filter(wanted.variants[0].admits)
