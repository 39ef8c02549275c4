"""The catalog as a book: by topic, with assumptions, proofs, cross-references, the common mistakes and the axioms."""

from checks.book.outline import Book, catalog_book
from checks.book.page import as_html
from checks.book.tex import as_latex

__all__ = ["Book", "as_html", "as_latex", "book_html", "book_latex", "catalog_book"]


def book_latex() -> str:
    """A document for pdflatex. Run it twice, to fill in the contents."""
    return as_latex(catalog_book())


def book_html() -> str:
    """One page that needs no network and no script."""
    return as_html(catalog_book())
