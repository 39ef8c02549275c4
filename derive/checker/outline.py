"""A text as the checker takes it, and the first pass over it: each sentence parsed and analysed, in order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from derive.discourse import Sentence, analyse
from derive.latex.reading import Chain, Macros, Node, formula, mentions
from derive.scoping.steps import ParsedSentence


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
class Assumption:
    """Sentences that are to be taken as given, whatever the text declares."""

    sentences: tuple[Sentence, ...]
    throughout: bool  # or only to the end of the section
    origin: object = None


Event = Sentence | Opening | Closing | MacroText | Assumption


@dataclass(frozen=True)
class ParsedEvent:
    event: Event
    sentences: tuple[ParsedSentence, ...]  # the sentence itself, a title, or what is assumed
    macros: Macros

    @property
    def chains(self) -> Iterator[Chain]:
        return (chain for one in self.sentences for parsed in one.formulas.values() for chain in parsed.chains)


def parse(events: Iterable[Event]) -> list[ParsedEvent]:
    macros, outer, found = Macros(), list[Macros](), list[ParsedEvent]()
    topic: tuple[Node, ...] = ()
    for event in events:
        sentences: list[ParsedSentence] = []
        if isinstance(event, MacroText):
            macros = macros.copy()
            macros.learn(event.latex)
        elif isinstance(event, Opening | Closing) and event.name == "group":
            outer += [macros] if isinstance(event, Opening) else []
            macros = outer.pop() if isinstance(event, Closing) and outer else macros
        for sentence in _sentences(event):
            formulas = {math: formula(math.text, macros) for math in sentence.formulas}
            analysis = analyse(sentence, formulas, topic, assumed=isinstance(event, Assumption))
            topic = analysis.topic
            sentences.append(ParsedSentence(sentence, formulas, analysis))
        found.append(ParsedEvent(event, tuple(sentences), macros))
    return found


def _sentences(event: Event) -> tuple[Sentence, ...]:
    if isinstance(event, Sentence):
        return (event,)
    return event.title if isinstance(event, Opening) else event.sentences if isinstance(event, Assumption) else ()


def lone_symbols(parsed: Iterable[ParsedEvent]) -> frozenset[str]:
    """Those that stand in just one side of one formula. In a short text that shows nothing."""
    counts = Counter(
        key for event in parsed for chain in event.chains for side in chain.sides for key in mentions(side)
    )
    return frozenset(key for key, count in counts.items() if count == 1) if counts.total() > 60 else frozenset()
