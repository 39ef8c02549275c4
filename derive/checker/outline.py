"""A text as the checker takes it, and the first pass over it: each sentence parsed and analysed, in order."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from derive.discourse import Math, Sentence, analyse
from derive.latex.reading import Chain, Macros, Node, formula, mentions
from derive.scoping.steps import ParsedSentence

_REMEMBERED = 4096
_NO_MACROS = Macros()
_DEFINES = re.compile(r"\\(?:[gex]?def|let|[A-Za-z]*[cC]ommand|Declare[A-Za-z]+)(?![A-Za-z])")


@dataclass(frozen=True)
class Opening:
    """The start of a section, a passage, a list item or a table row."""

    name: str  # "section", "item", "row", "group", "algorithm", or a kind of passage such as "theorem"
    title: tuple[Sentence, ...] = ()
    level: int = 0  # of a section


@dataclass(frozen=True)
class Closing:
    name: str


@dataclass(frozen=True)
class MacroText:
    latex: str


@dataclass(frozen=True)
class OutsideAssumption:
    """Sentences that are to be taken as given, whatever the text declares."""

    sentences: tuple[Sentence, ...]
    throughout: bool  # or only to the end of the section
    origin: object = None


Event = Sentence | Opening | Closing | MacroText | OutsideAssumption


@dataclass(frozen=True)
class ParsedEvent:
    event: Event
    sentences: tuple[ParsedSentence, ...]  # the sentence itself, a title, or what is assumed
    macros: Macros

    @property
    def chains(self) -> Iterator[Chain]:
        return (chain for one in self.sentences for parsed in one.formulas.values() for chain in parsed.chains)


def parse(events: Iterable[Event]) -> list[ParsedEvent]:
    macros, outer, found = _NO_MACROS, list[Macros](), list[ParsedEvent]()
    topic: tuple[Node, ...] = ()
    for event in events:
        sentences: list[ParsedSentence] = []
        if isinstance(event, MacroText):
            macros = _learnt(macros, event.latex)
        elif isinstance(event, Opening | Closing) and event.name == "group":
            outer += [macros] if isinstance(event, Opening) else []
            macros = outer.pop() if isinstance(event, Closing) and outer else macros
        for sentence in _sentences(event):
            for math in sentence.formulas:
                macros = _learnt(macros, math.text) if _DEFINES.search(math.text) else macros
            sentences.append(_parsed(sentence, macros, topic, assumed=isinstance(event, OutsideAssumption)))
            topic = sentences[-1].analysis.topic
        found.append(ParsedEvent(event, tuple(sentences), macros))
    return found


def _parsed(sentence: Sentence, macros: Macros, topic: tuple[Node, ...], *, assumed: bool) -> ParsedSentence:
    """A sentence is analysed once, wherever it stands and however often an editor sends it."""
    wording = tuple(
        _anywhere(atom.text, atom.display, place) if isinstance(atom, Math) else atom
        for place, atom in enumerate(sentence.atoms)
    )
    known = _analysed(replace(sentence, atoms=wording), macros, topic, assumed)
    here = dict(zip(known.sentence.formulas, sentence.formulas, strict=True))
    forces = tuple((here[math], force) for math, force in known.analysis.forces)
    formulas = {here[math]: parsed for math, parsed in known.formulas.items()}
    return ParsedSentence(sentence, formulas, replace(known.analysis, forces=forces))


@lru_cache(maxsize=4 * _REMEMBERED)
def _anywhere(text: str, display: bool, place: int) -> Math:
    """One stand-in for every formula that is so written at this place in a sentence."""
    return Math(text, display)


@lru_cache(maxsize=_REMEMBERED)
def _analysed(sentence: Sentence, macros: Macros, topic: tuple[Node, ...], assumed: bool) -> ParsedSentence:
    formulas = {math: formula(math.text, macros.copy()) for math in sentence.formulas}
    return ParsedSentence(sentence, formulas, analyse(sentence, formulas, topic, assumed=assumed))


@lru_cache(maxsize=_REMEMBERED)
def _learnt(macros: Macros, latex: str) -> Macros:
    """The same definitions give the same object, which is never changed and so can be part of a key."""
    extended = macros.copy()
    extended.learn(latex)
    return extended


def _sentences(event: Event) -> tuple[Sentence, ...]:
    if isinstance(event, Sentence):
        return (event,)
    return (
        event.title if isinstance(event, Opening) else event.sentences if isinstance(event, OutsideAssumption) else ()
    )


def lone_symbols(parsed: Iterable[ParsedEvent]) -> frozenset[str]:
    """Those that stand in just one side of one formula. In a short text that shows nothing."""
    counts = Counter(
        key for event in parsed for chain in event.chains for side in chain.sides for key in mentions(side)
    )
    return frozenset(key for key, count in counts.items() if count == 1) if counts.total() > 60 else frozenset()
