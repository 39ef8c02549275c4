"""The one error that an audit raises. A fault in the audited function is a verdict, not an error."""


class AuditError(ValueError):
    """The audit cannot be run as asked."""
