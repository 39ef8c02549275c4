"""The one place where source is run. It is Quod's own, built from fixed templates, numerals and safe identifiers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def loaded(source: str) -> Callable[..., Any]:
    names: dict[str, Any] = {"__name__": "formula"}
    exec(compile(source, "<formula>", "exec"), names)
    function: Callable[..., Any] = names["formula"]
    return function
