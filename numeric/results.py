"""The base of every result: frozen, and readable in a terminal and in Jupyter.

A result is declared with `@dataclass(frozen=True, repr=False, eq=False)` and describes itself once:

    def summary(self) -> Summary:
        return Summary("Fit", {"Rows": self.n}, [Grid(["", "coef"], zip(self.names, self.coef))])
"""

import html
import numbers
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

_MAX_ROWS = 60


def format_cell(value: object) -> str:
    """Six significant digits for a real number, nothing for None, and text as it is."""
    if value is None:
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{float(value):.6g}"
    return str(value)


class TextTable:
    """A table whose first column labels the rows. The middle of a very long one is left out."""

    def __init__(self, header: Iterable[object], rows: Iterable[Iterable[object]], caption: str = "") -> None:
        self.header = [format_cell(cell) for cell in header]
        self.caption = caption
        shown = list(rows)
        if len(shown) > _MAX_ROWS:
            gap = [f"… {len(shown) - _MAX_ROWS} more", *[None] * (len(self.header) - 1)]
            shown = [*shown[: _MAX_ROWS // 2], gap, *shown[-_MAX_ROWS // 2 :]]
        self.rows = [[format_cell(cell) for cell in row] for row in shown]

    def text(self) -> str:
        lines = [self.header, *self.rows] if self.header else self.rows
        widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
        padded = []
        for line in lines:
            gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
            cells = [line[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], line[1:], strict=True))]
            padded.append("  ".join(cells).rstrip())
        return "\n".join([self.caption, *padded] if self.caption else padded)

    def html(self) -> str:
        caption = f"<caption>{html.escape(self.caption)}</caption>" if self.caption else ""
        head = "".join(f"<th>{html.escape(cell)}</th>" for cell in self.header)
        body = "".join(
            f'<tr><th style="text-align:left">{html.escape(label)}</th>'
            + "".join(f"<td>{html.escape(cell)}</td>" for cell in cells)
            + "</tr>"
            for label, *cells in self.rows
        )
        return f"<table>{caption}{f'<thead><tr>{head}</tr></thead>' if head else ''}<tbody>{body}</tbody></table>"


@dataclass(frozen=True, repr=False)
class Summary:
    """A title, labelled figures, tables and closing notes. It prints as text and renders as HTML."""

    title: str
    facts: Mapping[str, object] = field(default_factory=dict)
    tables: Sequence[TextTable] = ()
    notes: Sequence[str] = ()

    def _grids(self) -> list[TextTable]:
        return [TextTable([], self.facts.items()), *self.tables] if self.facts else list(self.tables)

    def __repr__(self) -> str:
        return "\n\n".join([self.title, *(grid.text() for grid in self._grids()), *self.notes])

    def _repr_html_(self) -> str:
        grids = "".join(grid.html() for grid in self._grids())
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        # The classes stop MathJax from typesetting a column name that holds dollar signs.
        title = f"<p><strong>{html.escape(self.title)}</strong></p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{title}{grids}{notes}</div>'


@dataclass(frozen=True, repr=False, eq=False)
class FrozenResult(ABC):
    """A frozen record whose arrays are read-only too."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    @abstractmethod
    def summary(self) -> Summary:
        """The result as tables, for `print` or a notebook."""

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def _width(text: str) -> int:
    """Terminal cells, of which a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
