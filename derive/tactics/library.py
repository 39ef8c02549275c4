"""The proved results that a search may cite. They are proved when first cited, so the kernel has checked each."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from derive.kernel import Theorem


@runtime_checkable
class Citable(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def theorem(self) -> Theorem: ...


@dataclass
class Library:
    entries: Mapping[str, Citable]
    cited: list[str] = field(default_factory=list)  # the ids of those that led to a proof of some goal
