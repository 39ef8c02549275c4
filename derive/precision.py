"""FLINT's working precision is one setting for the whole process, so threads take turns with it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

_TURN = RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Compute with balls of this many bits, while other threads that ask for a precision wait."""
    with _TURN, ctx.workprec(bits):
        yield
