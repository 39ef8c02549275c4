"""Loops that numba compiles when they are worth it. Importing numba, and compiling, take seconds.

A `kernel` is called from Python, and a `helper` from a kernel. A kernel that spells out its arithmetic gives the same
bits in Python as compiled, so it may be marked `exact`. Exact kernels run in Python until one meets a large array, or
they have taken about a second in all. A first small fit thus waits for nothing.
"""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_SMALL_ENTRIES = 30_000
_LOCK = threading.Lock()
_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []


def helper(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        _unregistered.append((function, options))
        return function

    return decorate


def kernel(*, exact: bool = False, **options: Any) -> Callable[[Function], Function]:
    """Compiled, it releases the GIL, divides as NumPy does, and is cached on disk where that is possible."""

    def decorate(function: Function) -> Function:
        return cast(Function, Kernel(function, exact, options))

    return decorate


class Kernel:
    seconds_left_in_python: ClassVar[float] = 1.0

    def __init__(self, function: Callable[..., Any], exact: bool, options: dict[str, Any]) -> None:
        self.function, self.exact, self.options = function, exact, options
        self.compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self.compiled is None:
            small = all(np.size(each) <= _SMALL_ENTRIES for each in arguments if isinstance(each, np.ndarray))
            if self.exact and small and Kernel.seconds_left_in_python > 0:
                start = time.thread_time()
                result = self._interpret(*arguments)
                Kernel.seconds_left_in_python -= time.thread_time() - start
                return result
            if self.exact:
                Kernel.seconds_left_in_python = 0.0
            self.compiled = self._dispatcher(cached=True)
        try:
            return self.compiled(*arguments)
        except MemoryError:
            raise
        except Exception:
            # Kernels raise nothing else, so this comes from a cache that cannot be read or written.
            broken, self.compiled = self.compiled, self._dispatcher(cached=False)
            with contextlib.suppress(OSError, AttributeError):
                broken.recompile()  # which empties its cache, for the next process
            return self.compiled(*arguments)

    def _interpret(self, *arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return self.function(*arguments)

    def _dispatcher(self, *, cached: bool) -> Any:
        import numba
        from numba.extending import register_jitable

        if numba.config.DISABLE_JIT:
            return self._interpret
        from numeric import instructions  # noqa: F401 - importing it teaches numba the lanes

        with _LOCK:
            while _unregistered:
                function, options = _unregistered.pop()
                register_jitable(error_model="numpy", **options)(function)
        dispatcher = numba.njit(nogil=True, error_model="numpy", **self.options)(self.function)
        if cached:
            # numba tries the package's directory, then the user's cache, and raises if it can write to neither.
            with contextlib.suppress(RuntimeError):
                dispatcher.enable_caching()
        return dispatcher
