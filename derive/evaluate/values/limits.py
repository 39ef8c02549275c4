"""The ways in which an evaluation can end without a value, and the meter that counts its work."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from derive.precision import working_precision

PRECISION = 192
MAX_BITS = 1 << 18  # a rational with more is replaced by a ball, or refused
MAX_ENTRIES = 4_000_000


class EvaluationError(ValueError):
    """A term has no value here, or none could be found."""


class Undefined(EvaluationError):
    """The term certainly has no value: a division by zero, a singular matrix, a divergent series."""


class Infinite(Undefined):
    """An integral or an expectation diverges."""


class OutOfRange(Undefined):
    """An index lies outside its matrix."""


class Undecided(EvaluationError):
    """The term may have a value, but it could not be found."""


class Exhausted(Undecided):
    """The steps allowed have been used."""


class Rejected(EvaluationError):
    """The values drawn so far cannot be completed to an instance of the hypotheses."""


class Meter:
    """Counts steps of about a microsecond or two, so that a verdict does not depend on the machine's speed.

    Like flint's precision, there is one for the process. It also remembers when a result was only estimated.
    """

    def __init__(self) -> None:
        self.used = 0
        self.limit = 1 << 62
        self.estimate = ""  # why some ball of the current evaluation is not a guaranteed enclosure

    def spend(self, steps: int) -> None:
        self.used += steps
        if self.used > self.limit:
            self.used = min(self.used, max(self.limit + 1, self.used - steps))
            raise Exhausted("it needs more work than one step is allowed")

    @contextmanager
    def allow(self, steps: int) -> Iterator[None]:
        outer = self.limit
        self.limit = min(outer, self.used + steps)
        try:
            yield
        finally:
            self.limit = outer

    @contextmanager
    def session(self, steps: int, precision: int = PRECISION) -> Iterator[None]:
        """All evaluation happens inside one. Threads take turns, because flint's precision is shared."""
        with working_precision(precision), self.allow(steps):
            self.estimate = ""
            try:
                yield
            except RecursionError:
                raise Undecided("it is nested too deeply") from None

    @contextmanager
    def apart(self, steps: int) -> Iterator[None]:
        """A session for work that is remembered, and so must not be charged to whoever first asks for it."""
        with working_precision(PRECISION):
            outer = self.used, self.limit, self.estimate
            self.used, self.limit = 0, steps
            try:
                with self.session(steps):
                    yield
            finally:
                self.used, self.limit, self.estimate = outer


METER = Meter()
