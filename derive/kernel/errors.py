"""How a rule says no."""


class KernelError(ValueError):
    """The rule does not apply. It never means that the statement is false."""


class TooMuchWork(KernelError):
    """The rule's budget of steps ran out."""
