"""Compile a loop with numba. Import this only from a module of kernels, and import that module on first use."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, releasing the GIL, dividing as NumPy does, and cached on disk where that is possible."""

    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        # numba tries the package's directory, then the user's cache, and raises if it can write to neither.
        with contextlib.suppress(RuntimeError):
            dispatcher.enable_caching()
        return cast(Function, dispatcher)

    return decorate
