"""Checks the equations in a document, and audits a function against a formula."""

# The function takes the name of its package, so it must be bound after the package is imported, and not on demand.
from checks.audit import assert_correct, audit
from checks.documents.checking import check_document

__all__ = ["assert_correct", "audit", "check_document"]
