"""Phrase tables, and the longest-match search that turns a sentence into their entries.

A table maps a meaning to its phrases, separated by `|`. Brackets mark what may be left out: `vector(s)`.
Hyphens count as spaces, and case does not count.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from derive.prose.sentences import Atom, words_of

Meaning = TypeVar("Meaning")
_OPTIONAL = re.compile(r"\(([^()]+)\)")


def _spellings(phrase: str) -> list[str]:
    match = _OPTIONAL.search(phrase)
    if match is None:
        return [phrase]
    before, after = phrase[: match.start()], phrase[match.end() :]
    return _spellings(before + after) + _spellings(before + match[1] + after)


class Lexicon(Generic[Meaning]):
    def __init__(self, *tables: Mapping[Meaning, str]) -> None:
        self._meanings: dict[tuple[Atom, ...], Meaning] = {}
        self._longest: dict[Atom, int] = {}
        for table in tables:
            for meaning, phrases in table.items():
                for phrase in phrases.split("|"):
                    for spelling in _spellings(phrase):
                        words = tuple(words_of(spelling))
                        self._meanings[words] = meaning
                        self._longest[words[0]] = max(self._longest.get(words[0], 0), len(words))

    def scan(self, atoms: Sequence[Atom]) -> Iterator[tuple[int, int, Meaning | None]]:
        """The start, end and meaning of each phrase. Every other atom comes by itself, with no meaning."""
        start = 0
        while start < len(atoms):
            end, meaning = start + 1, None
            for length in range(min(self._longest.get(atoms[start], 0), len(atoms) - start), 0, -1):
                if (meaning := self._meanings.get(tuple(atoms[start : start + length]))) is not None:
                    end = start + length
                    break
            yield start, end, meaning
            start = end
