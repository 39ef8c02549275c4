"""The catalog as a book: by topic, with assumptions, proofs, cross-references, the common mistakes and the axioms."""

from checks.book.outline import Book, catalog_book
from checks.book.page import as_html
from checks.book.tex import as_latex

__all__ = ["Book", "as_html", "as_latex", "catalog_book"]
