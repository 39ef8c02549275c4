"""Oracles."""

from derive.catalog.entry import Entries

entries = Entries()
