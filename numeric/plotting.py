"""Matplotlib on demand: it is an extra, and slow to import."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def axes(given: "Axes | None" = None) -> "Axes":
    """The caller's axes, or those of a new figure."""
    if given is not None:
        return given
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plots need matplotlib, which comes with Quod's `plot` extra") from error
    return pyplot.subplots(figsize=(7, 4.2), layout="constrained")[1]


def literal(text: str) -> str:
    """A user's label, kept from being read as mathtext."""
    return text.replace("$", r"\$")
