"""The formulas of the subject, each written once as a term: definitions, theorems and common mistakes."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from types import ModuleType

from derive.catalog.entry import Entries, Entry
from derive.catalog.topics import TOPICS, Topic

__all__ = ["TOPICS", "Entries", "Entry", "Topic", "catalog", "entries_of"]

# These hold the formulas by which code is judged, for every topic.
_ORACLES = ("quantities", "inference_quantities", "fit_quantities", "law_quantities")


@cache
def entries_of(topic: str) -> dict[str, Entry]:
    """A topic's entries by id, in reading order. Only its own modules are loaded."""
    modules = [module for known in TOPICS if known.key == topic for module in known.modules]
    found: dict[str, Entry] = {}
    for module in dict.fromkeys([*modules, *_ORACLES]) if any(known.key == topic for known in TOPICS) else ():
        for entry in import_module(f"{__name__}.{module}").entries:
            if entry.topic == topic and found.setdefault(entry.id, entry) is not entry:
                raise ValueError(f"two entries have the id {entry.id}")
    return found


class Catalog(Mapping[str, Entry]):
    def __getitem__(self, id: str) -> Entry:
        return entries_of(id.removeprefix("mistake.").partition(".")[0])[id]

    def __iter__(self) -> Iterator[str]:
        return (id for topic in TOPICS for id in entries_of(topic.key))

    def __len__(self) -> int:
        return sum(1 for _ in self)


catalog = Catalog()


# `derive.catalog` is both this package and the mapping that users index.
class _Package(ModuleType, Catalog):
    __hash__ = ModuleType.__hash__
    __eq__ = ModuleType.__eq__


sys.modules[__name__].__class__ = _Package
