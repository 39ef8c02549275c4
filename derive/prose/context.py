"""What a text has established so far: symbols, definitions and facts, each for as long as it lasts.

Everything is kept as written, and typed afresh with each step that needs it, because a later sentence may still say
what a symbol is. Entries are filed under their symbols, so the cost of a step does not grow with the document.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from functools import cached_property

from derive.latex.reading import Hint, Macros, Node, Operator, Signature, mentions
from derive.latex.reading import key as key_of
from derive.terms import Term

MAX_FACTS = 16  # kept about one symbol: the newest
MAX_CONDITIONS = 6  # earlier rows that a row may follow from
NEAR_PARAGRAPHS = 8
MAX_REACH = 200  # symbols that one step reaches through definitions and facts

_NEVER_DOUBTED = frozenset([*"ijkntIN", r"\mathbf{I}"])

Section = tuple[int, ...]  # a number for each open heading


class Life(IntEnum):
    SENTENCE = 1
    PARAGRAPH = 2
    SECTION = 3
    DOCUMENT = 4


class Standing(Enum):
    STATED = "stated"
    USUAL = "usual"  # not stated, but what the notation or the model means nearly everywhere
    POSSIBLE = "possible"  # may be meant: it can confirm a step, but no step is refuted on its account


@dataclass
class Symbol:
    key: str
    section: Section
    paragraph: int
    hint: Hint = field(default_factory=Hint)
    tags: set[str] = field(default_factory=set)
    denied: set[str] = field(default_factory=set)
    operator: Operator | None = None
    part_of: tuple[str, str] | None = None  # ("entries", "A"): the a_ij are the entries of A
    members: tuple[Term, Term] | None = None  # the first and last index of x_1, ..., x_n
    variance: Node | None = None
    pinned: bool = False


@dataclass(eq=False)
class Entry:
    standing: Standing = Standing.STATED
    alive: bool = True
    pinned: bool = False  # assumed from outside the text, so the text's own declarations do not remove it
    section: Section = ()
    paragraph: int = 0


@dataclass(eq=False, kw_only=True)
class Meaning(Entry):
    """A definition."""

    signature: Signature
    left: Node
    body: Node

    @cached_property
    def keys(self) -> frozenset[str]:
        return mentions(self.body) | mentions(self.left)


@dataclass(eq=False, kw_only=True)
class Fact(Entry):
    """A hypothesis, as written: one proposition, or some values and the way to make a proposition of them."""

    nodes: tuple[Node, ...]
    subjects: frozenset[str]
    build: Callable[..., Term] | None = None
    name: str = ""  # of the property that `build` states
    indices: tuple[str, ...] = ()  # the letters for all of whose values it holds
    premises: tuple[Node, ...] = ()  # ... provided these do
    where: str = ""  # of a condition, for a reader: "line 12"
    unmet: bool = False  # no values could be found for it, even alone
    local: bool = False  # supposed only in passing

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset().union(*map(mentions, (*self.nodes, *self.premises)))


_WRAPPED = re.compile(r"\\(?:mathbf|boldsymbol|bar|vec)\{(.*)\}")
_ACCENTED = re.compile(r"(\\hat|\\tilde)\{(.*)\}")


def variants(key: str) -> set[str]:
    r"""The keys that may name the same data: $x$ for $\bar x$, and the vector or matrix whose entries are the $x_i$."""
    found = {key}
    while match := _WRAPPED.fullmatch(key):
        found.add(key := match[1])
    if accented := _ACCENTED.fullmatch(key):
        return found | {f"{accented[1]}{{{inner}}}" for inner in variants(accented[2])}
    cased = {key, key.swapcase()} if len(key) == 1 else {key, key[0] + key[1:2].swapcase() + key[2:]}
    font = r"\mathbf" if len(key) == 1 else r"\boldsymbol"
    return found | cased | {f"{font}{{{plain}}}" for plain in cased}


class Context:
    def __init__(self, macros: Macros | None = None) -> None:
        self.macros = macros or Macros()
        self.symbols: dict[str, Symbol] = {}
        self.conditions: deque[Fact] = deque(maxlen=MAX_CONDITIONS)
        self.doubts: dict[str, str] = {}  # why a symbol may be more constrained than is known
        self.accounted: dict[str, Section] = {}  # where an understood statement last introduced each symbol
        self.seen: set[str] = set()
        self.stray: set[str] = set()  # qualities that this section mentions without a symbol to carry them
        self.topic: list[Node] = []  # what "it" and "its" would mean
        self.process: tuple[Node, str, str] | None = None  # the last time-series model: equation, series and noise
        self.frobenius = False
        self.expects_condition = False  # the last sentence announced one without stating it
        self.row_gradients: bool | None = None  # whether derivatives are laid out transposed, if the text has shown
        self.fixed: dict[str, Term] = {}  # symbols that come typed, from a program
        self.hypotheses: tuple[Term, ...] = ()  # likewise
        self.fresh: list[Fact] = []  # added since the caller last cleared this
        self.section: Section = ()
        self.paragraph = 0
        self.pinning: Life | None = None
        self._levels: list[int] = []
        self._headings = 0
        self._doubted: dict[str, Section] = {}
        self._meanings: dict[str, dict[Signature, list[Meaning]]] = {}
        self._facts: dict[str, list[Fact]] = {}
        self._mortal: dict[Life, list[Entry]] = {life: [] for life in Life}

    # Time

    def end(self, life: Life) -> None:
        """Close the sentence, the paragraph or the section, and with it the shorter ones."""
        for shorter in (shorter for shorter in Life if shorter <= life):
            for entry in self._mortal[shorter]:
                # What a theorem supposes in passing, its proof may still use.
                if shorter < Life.SECTION and isinstance(entry, Fact) and entry.nodes[0].text != "=":
                    entry.standing = Standing.POSSIBLE
                    self._mortal[Life.SECTION].append(entry)
                else:
                    entry.alive = False
            self._mortal[shorter].clear()
        self.paragraph += life >= Life.PARAGRAPH
        if life >= Life.SECTION:
            self.conditions.clear()
            self.stray.clear()

    def open_section(self, level: int) -> None:
        self.end(Life.SECTION if self.section or self.seen else Life.PARAGRAPH)
        depth = sum(open_level < level for open_level in self._levels)
        self._headings += 1
        self._levels = [*self._levels[:depth], level]
        self.section = (*self.section[:depth], self._headings)
        self.doubts = {key: why for key, why in self.doubts.items() if self.is_current(self._doubted[key])}

    def is_current(self, section: Section) -> bool:
        """Whether that is this section or one that holds it."""
        return self.section[: len(section)] == section

    def is_stale(self, key: str) -> bool:
        """Whether the symbol was last introduced in a section that has since ended."""
        return key in self.accounted and not self.is_current(self.accounted[key])

    def is_far(self, key: str) -> bool:
        """Whether it was declared so long ago that it may have been reused, with no heading to show that."""
        symbol = self.symbols[key]
        return not symbol.pinned and self.paragraph - symbol.paragraph > NEAR_PARAGRAPHS

    def _enter(self, entry: Entry, life: Life) -> None:
        entry.section, entry.paragraph, entry.pinned = self.section, self.paragraph, self.pinning is not None
        if (life := self.pinning or life) is not Life.DOCUMENT:
            self._mortal[life].append(entry)

    # Symbols

    def symbol(self, key: str) -> Symbol:
        """The record of a symbol that is being declared."""
        found = self.symbols.setdefault(key, Symbol(key, self.section, self.paragraph))
        if not self.is_current(found.section):
            found.part_of = None
        found.section, found.paragraph = self.section, self.paragraph
        found.pinned |= self.pinning is not None
        self.account([key])
        return found

    def forget(self, key: str) -> None:
        """Drop what was said of a symbol, which now means something else."""
        if key in self.symbols and not self.symbols[key].pinned:
            del self.symbols[key]
        self.doubts.pop(key, None)
        for entry in (*self.facts(key), *self.meanings(key), *(fact for fact in self.conditions if key in fact.keys)):
            entry.alive = entry.pinned

    def fix(self, symbols: Iterable[Term]) -> None:
        self.fixed.update({key_of(symbol.name): symbol for symbol in symbols})

    def account(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.accounted[key] = () if self.pinning else self.section
            if key[-2:-1].isdigit():  # the members $\beta_0$ and $\beta_1$ may be read as one family
                self.accounted[key.partition("_")[0]] = self.accounted[key]
            self.seen.add(key)

    def doubt(self, keys: Iterable[str], why: str) -> None:
        for key in set(keys) - _NEVER_DOUBTED:
            if key not in self.doubts:
                self.doubts[key], self._doubted[key] = why, self.section

    # Definitions

    def define(self, meaning: Meaning, life: Life = Life.DOCUMENT) -> None:
        self._enter(meaning, life)
        stack = self._meanings.setdefault(meaning.signature.key, {}).setdefault(meaning.signature, [])
        stack[:] = [*(older for older in stack[-2:] if older.alive and life is not Life.DOCUMENT), meaning]

    def meanings(self, key: str) -> list[Meaning]:
        stacks = self._meanings.get(key, {}).values()
        newest = (next((meaning for meaning in reversed(stack) if meaning.alive), None) for stack in stacks)
        return [meaning for meaning in newest if meaning is not None]

    def retract(self, key: str) -> None:
        """Drop a symbol's definitions: it has been given another, which could not be read."""
        for meaning in self.meanings(key):
            meaning.alive = meaning.pinned or (self.is_current(meaning.section) and meaning.standing is Standing.STATED)

    def through_definitions(self, keys: Iterable[str], *, stated: bool = False) -> set[str]:
        """These keys, and those in whose terms they are defined. With `stated`, usual meanings do not count."""

        def used(key: str) -> Iterator[str]:
            yield from [key + "^{2}"] * (key + "^{2}" in self._meanings)
            for meaning in self.meanings(key):
                if not stated or meaning.standing is Standing.STATED:
                    yield from meaning.keys

        return self._closure(keys, used)

    # Facts

    def add(self, fact: Fact, life: Life = Life.DOCUMENT) -> None:
        self._enter(fact, life)
        fact.local = life < Life.SECTION
        self.fresh.append(fact)
        # "Suppose $\mu = 0$" bears on $x$, if $\mu$ is defined as its mean.
        supposed = fact.build is None and fact.standing is Standing.STATED and fact.name != "law"
        for key in sorted(self.through_definitions(fact.subjects) if supposed else fact.subjects):
            for older in self.facts(key):
                if (older.nodes, older.name, older.premises) == (fact.nodes, fact.name, fact.premises):
                    older.alive = (
                        older is fact
                        or older.pinned
                        or (life is not Life.DOCUMENT and older.standing is Standing.STATED)
                    )
            self._facts[key] = [*self.facts(key)[1 - MAX_FACTS :], fact]

    def overrule(self, old: Fact, new: Fact) -> None:
        """After a passing supposition to the contrary, the old fact is only a possibility."""
        old.standing = Standing.POSSIBLE
        old.alive = new.local

    def add_condition(self, fact: Fact) -> None:
        self._enter(fact, Life.SECTION)
        self.conditions.append(fact)

    def facts(self, key: str) -> list[Fact]:
        return [fact for fact in self._facts.get(key, ()) if fact.alive]

    def reach(self, keys: Iterable[str]) -> set[str]:
        """Every key that could bear on these."""

        def neighbours(key: str) -> Iterator[str]:
            # A like letter in another section is a coincidence.
            yield from (other for other in variants(key) if key.startswith(r"\bar") or not self.is_stale(other))
            yield key if key.endswith("^{2}") else key + "^{2}"
            yield from (other for meaning in self.meanings(key) for other in meaning.keys)
            yield from (other for fact in self.facts(key) for other in fact.keys)
            if symbol := self.symbols.get(key):
                yield from symbol.part_of[1:] if symbol.part_of and self.is_current(symbol.section) else ()
                sizes = (symbol.hint.rows, symbol.hint.columns, *(symbol.members or ()))
                yield from (part.name for size in sizes if size is not None for part in size.free)

        return self._closure(keys, neighbours)

    @staticmethod
    def _closure(keys: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
        pending = deque(sorted(keys))
        found = set(pending)
        while pending and len(found) < MAX_REACH:
            new = sorted(set(neighbours(pending.popleft())) - found)
            found.update(new)
            pending.extend(new)
        return found
