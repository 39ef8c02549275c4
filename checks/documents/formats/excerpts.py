"""Edits to text that keep track of where each character came from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from checks.documents.source import PLACEHOLDER, Excerpt, Source

# One character for one, so that offsets stay as they are. The private-use pair is kept for marking islands.
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000, 0x85], ord(" ")),
    **dict.fromkeys([0, 0x0B, 0x0C, 0x1A, 0x1C, 0x1D, 0x1E, 0x1F, 0xE000, 0xE001], ord(" ")),
}
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\u00ad]+")


def plain(source: Source) -> Excerpt:
    """The whole source, with ordinary spaces and punctuation for their wide, unbreakable and invisible kin."""
    whole = Excerpt(source.text.translate(_PLAIN), source, range(len(source.text) + 1))
    return without(whole, (match.span() for match in _INVISIBLE.finditer(whole.text)))


def joined(pieces: Sequence[Excerpt]) -> Excerpt:
    if len(pieces) == 1:
        return pieces[0]
    offsets = [*chain.from_iterable(piece.offsets[:-1] for piece in pieces), pieces[-1].offsets[-1]]
    return Excerpt("".join(piece.text for piece in pieces), pieces[0].source, offsets)


def standing_for(text: str, excerpt: Excerpt, at: int) -> Excerpt:
    """Text that is not in the source, placed at one offset of an excerpt."""
    return Excerpt(text, excerpt.source, [excerpt.offsets[min(at, len(excerpt.text))]] * (len(text) + 1))


def placeholder(excerpt: Excerpt, at: int) -> Excerpt:
    return standing_for(PLACEHOLDER, excerpt, at)


def rewritten(
    excerpt: Excerpt, pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], Iterable[Excerpt | str]]
) -> Excerpt:
    """Like `re.sub`. Each string in a replacement is placed where the piece before it ends."""
    pieces, position = [], 0
    for match in pattern.finditer(excerpt.text):
        pieces.append(excerpt.cut(position, match.start()))
        for piece in replacement(match):
            pieces.append(
                piece if isinstance(piece, Excerpt) else standing_for(piece, pieces[-1], len(pieces[-1].text))
            )
        position = match.end()
    return joined([*pieces, excerpt.cut(position)]) if pieces else excerpt


def without(excerpt: Excerpt, ranges: Iterable[tuple[int, int]]) -> Excerpt:
    pieces, position = [], 0
    for start, end in ranges:
        pieces.append(excerpt.cut(position, start))
        position = end
    return joined([*pieces, excerpt.cut(position)]) if pieces else excerpt


def blanked(excerpt: Excerpt, ranges: Iterable[tuple[int, int]], *, keep_lines: bool = False) -> Excerpt:
    """The excerpt with spaces over some ranges, which must not overlap."""
    pieces, position = [], 0
    for start, end in sorted(ranges):
        hidden = excerpt.text[start:end]
        pieces += [excerpt.text[position:start], re.sub(".", " ", hidden) if keep_lines else " " * len(hidden)]
        position = end
    return Excerpt("".join(pieces) + excerpt.text[position:], excerpt.source, excerpt.offsets) if pieces else excerpt
