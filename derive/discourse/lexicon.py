"""Phrase tables, and the search for their phrases among the atoms of a sentence.

A table maps a meaning to its phrases, separated by `|`. Brackets mark what may be left out, and a stroke inside them
parts alternatives: `vector(s)`, `centr(e/ed/ing)`. Hyphens count as spaces, and case does not count.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from derive.discourse.text import Atom, words_of

_OPTIONAL = re.compile(r"\(([^()]+)\)")


def _spellings(phrase: str) -> list[str]:
    match = _OPTIONAL.search(phrase)
    if match is None:
        return [phrase]
    before, after = phrase[: match.start()], phrase[match.end() :]
    choices = match[1].split("/") if "/" in match[1] else ["", match[1]]
    return [spelling for choice in choices for spelling in _spellings(before + choice + after)]


@dataclass
class _Branch:
    meanings: dict[str, str] = field(default_factory=dict)
    following: dict[Atom, _Branch] = field(default_factory=dict)


class Lexicon:
    """A meaning is a category, perhaps with a value after a colon. A phrase may have several."""

    def __init__(self, *tables: Mapping[str, str]) -> None:
        self._root = _Branch()
        for table in tables:
            for meaning, phrases in table.items():
                category, _, value = meaning.partition(":")
                for spelling in (spelling for phrase in phrases.split("|") for spelling in _spellings(phrase)):
                    branch = self._root
                    for word in words_of(spelling):
                        branch = branch.following.get(word) or branch.following.setdefault(word, _Branch())
                    branch.meanings[category] = value

    def scan(self, atoms: Sequence[Atom]) -> Iterator[tuple[int, int, Mapping[str, str]]]:
        """The start, end and meanings of each longest phrase. Any other atom comes by itself, with no meaning."""
        end, count, root = 0, len(atoms), self._root
        for start, atom in enumerate(atoms):
            if start < end:
                continue
            end = place = start + 1
            branch, meanings = root.following.get(atom), root.meanings
            while branch is not None:
                if branch.meanings:
                    end, meanings = place, branch.meanings
                branch = branch.following.get(atoms[place]) if branch.following and place < count else None
                place += 1
            yield start, end, meanings
