"""What a text has established so far, each part for as long as it lasts, and the slice of it that bears on a step.

Everything is kept as written and filed under its symbols, so the cost of a step does not grow with the document.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from typing import TypeVar

from derive.discourse import Declares, Defines, Depends, Math, Supposes, Unread, Varies, Withdraws
from derive.latex.reading import Form, Hint, Kind, Node, Signature, Span, head, mentions
from derive.latex.reading.heads import INDEX_LETTERS, is_capital
from derive.scoping.extents import Extent, Extents, Part
from derive.scoping.forms import ORDERS, is_probability, signature_of, variants
from derive.scoping.obligation import LINES, Premise, Standing

MAX_ENTRIES = 24  # kept about one symbol: the newest
MAX_HYPOTHESES = 24  # of one step
MAX_LINES = 8  # earlier lines that a step may follow from
NEAR_PARAGRAPHS = 20  # beyond these, a letter may have been reused with no word or heading to show it
MAX_REACH = 120  # symbols that one step reaches through definitions and hypotheses

# A later one of these, about the same symbol, takes the place of an earlier one.
_EXCLUSIVE = {"law": "law", "noise": "law", "mean": "mean", "variance": "variance", "value": "value", "model": "model"}
_PASSING = INDEX_LETTERS | {*"fgh"}  # letters that the next section uses afresh, without a word
_NUMBERS = (Form.SCALAR, Form.INTEGER, Form.SIZE)

Content = Declares | Defines | Supposes | Unread | Depends | Withdraws | Varies
OneKind = TypeVar("OneKind")


@dataclass(frozen=True)
class Origin:
    """Where the text says something."""

    math: Math | None = None
    span: Span | None = None


@dataclass(eq=False)
class ScopeEntry:
    content: Content
    standing: Standing
    extent: Extent
    sentence: Extent
    paragraph: Extent
    section: Extent
    origin: Origin
    number: int  # in the order of the text
    pinned: bool = False  # assumed from outside the text, so the text's own declarations do not remove it
    lapsed: bool = False
    forgotten: bool = False

    @cached_property
    def keys(self) -> frozenset[str]:
        """The symbols that it leads on to."""
        match self.content:
            case Defines(left, body):
                return mentions(body) | mentions(left)
            case Supposes(nodes=nodes, provided=provided):
                return frozenset().union(*map(mentions, (*nodes, *provided)))
            case Declares(hint=hint, members=members, part_of=part_of):
                sizes = [size for size in (hint.rows, hint.columns, *(members or ())) if size is not None]
                return frozenset([*(part.name for size in sizes for part in size.free), *(part_of or ())[1:]])
        return frozenset()

    @property
    def subjects(self) -> frozenset[str]:
        return self.content.subjects if isinstance(self.content, Supposes) else frozenset()

    @property
    def name(self) -> str | None:
        """Of a hypothesis, the property that it states, which is empty for a plain relation."""
        return self.content.name if isinstance(self.content, Supposes) else None

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.content.nodes if isinstance(self.content, Supposes) else ()

    @cached_property
    def signature(self) -> Signature | None:
        return signature_of(self.content.left, self.content.body) if isinstance(self.content, Defines) else None

    @property
    def in_force(self) -> bool:
        return not self.lapsed and self.extent.in_force

    @property
    def is_current(self) -> bool:
        """Whether it stands in this section, or in one that holds it."""
        return self.pinned or self.section.is_open

    @property
    def is_notation(self) -> bool:
        """Whether it outlasts its extent, as a type or a definition does unless it belonged to an example."""
        local = (
            self.extent.is_example
            or self.extent.part in (Part.ROW, Part.SENTENCE)
            or bool(self.signature and self.signature.slots)
        )
        local |= bool(self.signature and self.signature.key in _PASSING and not self.is_current)
        return not self.lapsed and (isinstance(self.content, Declares) or (self.signature is not None and not local))

    def premise(self, paragraph: Extent) -> Premise:
        """As it stands for a step of that paragraph."""
        content, standing = self.content, self.standing
        if not isinstance(content, Declares | Defines | Supposes):
            raise TypeError(f"{content} is no premise")
        if not self.in_force and not self.is_notation:
            standing = Standing.LAPSED
        elif (
            standing is Standing.STATED
            and self.is_notation
            and not self.pinned
            and (not self.is_current or paragraph.level - self.paragraph.level > NEAR_PARAGRAPHS)
        ):
            standing = Standing.DISTANT
        return Premise(content, standing)


class Environment:
    def __init__(self) -> None:
        self.extents = Extents()
        self.seen: set[str] = set()  # every symbol of the formulas so far
        self.recent_cues: frozenset[str] = frozenset()  # of this sentence and the one before
        self.offers_options = False  # the formulas at hand are the options of a question, some of them false
        self.pinning: Extent | None = None
        self._entries: dict[str, list[ScopeEntry]] = {}  # what names no symbol is under the empty key
        self._lines: deque[ScopeEntry] = deque(maxlen=4 * MAX_LINES)
        self._users: dict[str, list[ScopeEntry]] = {}  # the definitions that mention a symbol, and die with it
        self._count = 0
        self.labelled: dict[str, list[tuple[Node, Standing, Origin]]] = {}  # the equations that a label names
        self.derivatives: deque[tuple[Node, Origin, Extent]] = deque(maxlen=MAX_LINES)  # as they were worked out

    # Entering

    def add(
        self, content: Content, keys: Iterable[str], standing: Standing, extent: Extent, origin: Origin
    ) -> ScopeEntry:
        entry = self._entry(content, standing, extent, origin)
        for key in keys:
            self._entries[key] = [*self.entries(key)[1 - MAX_ENTRIES :], entry]
        return entry

    def _entry(self, content: Content, standing: Standing, extent: Extent, origin: Origin) -> ScopeEntry:
        self._count += 1
        pinned = self.pinning is not None
        return ScopeEntry(
            content,
            standing,
            self.pinning or extent,
            self.extents.sentence,
            self.extents.paragraph,
            self.extents.innermost(Part.SECTION),
            origin,
            self._count,
            pinned,
        )

    def declare(self, said: Declares, origin: Origin) -> None:
        """A type that contradicts the old one, or a fresh introduction, makes a new symbol."""
        if said.hint.form or said.hint.indices or said.part_of:
            self.renew(said.key)
        known = self.declaration(said.key)
        earlier = [entry for entry in self.entries(said.key) if not isinstance(entry.content, Unread)]
        is_elsewhere = bool(earlier) and all(entry.paragraph is not self.extents.paragraph for entry in earlier)
        is_whole = said.hint.rows is not None or said.hint.form is Form.SCALAR
        is_old = not any(entry.in_force for entry in earlier)
        if known is not None and said.hint.indices and _has_entries(known.hint) and said.hint.form in (None, *_NUMBERS):
            said = replace(said, hint=Hint(random=said.hint.random))  # it is about the entries of a vector
        elif (said.introduces and is_elsewhere and (is_whole or is_old)) or (known and _differ(known.hint, said.hint)):
            self.forget(said.key)
        for entry in earlier if said.hint.form is not None else ():
            entry.forgotten |= not (entry.in_force or entry.pinned or isinstance(entry.content, Declares))
        self.add(said, [said.key], Standing.STATED, self.extents.innermost(), origin)

    def define(self, said: Defines, standing: Standing, extent: Extent, origin: Origin) -> None:
        signature = signature_of(said.left, said.body)
        if signature is None:
            return
        lasting = extent.part not in (Part.SENTENCE, Part.ROW)
        if lasting:
            self.renew(signature.key)
        if standing is not Standing.CONVENTION and standing is not Standing.POSSIBLE:
            self._make_way(signature, said.body, lasting=lasting)
        entry = self.add(said, [signature.key], standing, extent, origin)
        for key in mentions(said.body) - INDEX_LETTERS - mentions(said.left):
            self._users.setdefault(key, []).append(entry)

    def _make_way(self, signature: Signature, body: Node, *, lasting: bool) -> None:
        r"""Drop what a new definition outdates, and any convention that would make it circular.

        The $\mu$ that was the mean of a series cannot stay so once it helps to define the series.
        """
        for entry in self.entries(signature.key) if lasting else ():
            entry.forgotten = isinstance(entry.content, Unread) and entry.paragraph is not self.extents.paragraph
        for entry in self.hypotheses(signature.key):
            entry.lapsed |= entry.name == "independent" and not entry.subjects.isdisjoint(mentions(body))
        for key in {signature.key.removesuffix("^{2}"), *self.through_definitions(mentions(body))}:
            for entry in self.definitions(key):
                is_usual = entry.standing in (Standing.CONVENTION, Standing.POSSIBLE)
                entry.forgotten = is_usual and (signature.key in entry.keys or signature.key == key + "^{2}")

    def suppose(self, said: Supposes, standing: Standing, extent: Extent, origin: Origin) -> None:
        known = [entry for key in said.subjects for entry in self.hypotheses(key)]
        if said.ambiguous and any(
            entry.paragraph is self.extents.paragraph and _is_exact_law(entry) for entry in known
        ):
            return  # the words have said which parameter is which
        if standing is Standing.STATED and said.name == "noise":
            self._drop_usual_noise(known)
        for entry in (entry for entry in known if not entry.pinned):
            if entry.content == said and (entry.extent is extent or not entry.in_force):
                entry.forgotten = True
            elif standing is Standing.STATED and extent.part is not Part.SENTENCE and self._is_rival(entry, said):
                entry.lapsed = True
        if standing is Standing.STATED and said.nodes[0].is_a(Kind.RELATION, r"\in"):
            self.renew(said.nodes[0].args[0].latex)
        # "Suppose $\mu = 0$" bears on $x$, if $\mu$ is defined as its mean.
        keys = self.through_definitions(said.subjects) if said.name in ("", "value") else said.subjects
        self.add(said, sorted(keys), standing, extent, origin)

    def _drop_usual_noise(self, known: list[ScopeEntry]) -> None:
        r"""A model that came before the words on its noise gave that the variance $\sigma_e^2$, by convention."""
        for entry in (*(one for one in known if one.name == "noise"), *self.definitions(r"\sigma")):
            entry.forgotten |= entry.standing is Standing.CONVENTION

    def _is_rival(self, entry: ScopeEntry, new: Supposes) -> bool:
        old = entry.content
        if not isinstance(old, Supposes) or old.subjects != new.subjects:
            return False
        if old.name == new.name == "value":
            return old.nodes[0].args[0] == new.nodes[0].args[0]
        if entry.paragraph is self.extents.paragraph and entry.standing is Standing.STATED:
            return False
        bounds = all(said.name == "" and said.nodes[0].text in ORDERS for said in (old, new))
        moments_of_another_law = new.name in ("law", "noise") and old.name in ("mean", "variance")
        return bounds or moments_of_another_law or _EXCLUSIVE.get(old.name, 0) == _EXCLUSIVE.get(new.name, 1)

    def add_line(self, step: Node, standing: Standing, extent: Extent, origin: Origin, *, beside: bool = False) -> None:
        """A line that is there already moves to the end, or with `beside` stays in its old extent too."""
        for entry in () if beside else self._lines:
            entry.forgotten |= isinstance(entry.content, Supposes) and entry.content.nodes == (step,)
        self._lines.append(self._entry(Supposes((step,), mentions(step)), standing, extent, origin))

    def has_line(self, step: Node) -> bool:
        return any(isinstance(line.content, Supposes) and line.content.nodes == (step,) for line in self._lines)

    def forget(self, key: str) -> None:
        """Drop what was said of a symbol, which now means something else."""
        for entry in (*self.entries(key), *(line for line in self._lines if key in line.keys)):
            entry.forgotten |= not entry.pinned
        for entry in self._users.pop(key, ()):
            entry.forgotten |= not entry.is_current
        self._entries[key] = self.entries(key)

    def renew(self, key: str) -> None:
        """Drop what ended sections said of a symbol, which this one introduces again."""
        ended = [entry for entry in self.entries(key) if not entry.is_current]
        for entry in (*ended, *(self._users.get(key, ()) if ended else ())):
            entry.forgotten |= not entry.is_current

    def withdraw(self, keys: Iterable[str] | None, name: str = "") -> None:
        """End the hypotheses about these symbols, or about any, that came before this sentence. A model stays."""
        entries = [entry for key in (self._entries if keys is None else keys) for entry in self.hypotheses(key)]
        kept = {"model", *(("noise", "", "value") if name == "stationary" or (name and keys is None) else ())}
        for entry in (*entries, *(self._lines if keys is None and not name else ())):
            if isinstance(entry.content, Supposes) and not entry.pinned and entry.extent is not self.extents.sentence:
                entry.lapsed |= entry.content.name not in kept or (
                    entry.content.name == "noise" and name != "stationary"
                )

    # Looking up

    def entries(self, key: str) -> list[ScopeEntry]:
        return [entry for entry in self._entries.get(key, ()) if not entry.forgotten]

    def every(self, kind: type[OneKind]) -> list[OneKind]:
        """All that is in force, of one kind."""
        entries = {entry for key in self._entries for entry in self.entries(key) if entry.in_force}
        return [entry.content for entry in sorted(entries, key=_number) if isinstance(entry.content, kind)]

    def declaration(self, key: str) -> Declares | None:
        """All that has been said of a symbol's type."""
        parts = tuple(entry.content for entry in self.entries(key) if isinstance(entry.content, Declares))
        return _all_merged(parts) if parts else None

    def definitions(self, key: str) -> list[ScopeEntry]:
        """The newest of each signature that still holds."""
        alive = [entry for entry in self.entries(key) if entry.signature and (entry.in_force or entry.is_notation)]
        return list({entry.signature: entry for entry in alive}.values())

    def definition_of(self, left: Node, body: Node) -> ScopeEntry | None:
        """The definition that already gives this left side a value."""
        written = head(left)
        if written is None or is_probability(left):
            own = signature_of(left, body)
            return own and next((entry for entry in self.definitions(own.key) if entry.signature == own), None)
        square = "^{2}" * written.squared
        wholes = (written.key, written.key.removesuffix(square))
        for key in dict.fromkeys((*wholes, written.base + square, written.base)):
            for entry in self.definitions(key):
                filed = entry.signature or Signature(key)
                fits = not filed.indices if key in wholes else 0 < filed.indices == len(written.subscripts)
                if fits and not filed.slots and filed.arguments == len(written.arguments):
                    return entry
        return None

    def hypotheses(self, key: str) -> list[ScopeEntry]:
        return [entry for entry in self.entries(key) if isinstance(entry.content, Supposes)]

    def lines(self, keys: Iterable[str]) -> list[ScopeEntry]:
        """The newest earlier lines that mention one of these symbols."""
        related = frozenset().union(*map(variants, keys))
        alive = [line for line in self._lines if not line.forgotten and line.in_force]
        return [line for line in alive if not related.isdisjoint(self.through_definitions(line.keys))][-MAX_LINES:]

    def through_definitions(self, keys: Iterable[str], *, stated: bool = False) -> set[str]:
        """These keys, and those in whose terms they are defined. With `stated`, usual meanings do not count."""

        def used(key: str) -> Iterator[str]:
            yield from filter(self.definitions, self._square(key))
            for entry in self.definitions(key):
                if not stated or entry.standing not in (Standing.CONVENTION, Standing.POSSIBLE):
                    yield from entry.keys

        return _closure(keys, used)

    def is_circular(self, left: Node, body: Node) -> bool:
        """Whether `left = body` cannot be a definition."""
        signature = signature_of(left, body)
        if signature is None:
            return True
        if signature.slots:
            return False
        labelled = {id(part.args[0]) for part in body.walk() if part.kind.value == "sub"}
        bare = {part.latex for part in body.walk() if head(part) and id(part) not in labelled}
        # $\phi(z)$ may be defined by $\phi_1$, and $\sigma^2$ by $\sigma_e^2$, but neither by its own letter alone.
        if signature.key.endswith("^{2}"):
            return signature.key[:-4] in bare
        written = head(left)
        arguments = {argument.latex for argument in (written.arguments if written else ())}
        if any(map(is_capital, arguments)) and arguments.isdisjoint(self.through_definitions(mentions(body))):
            return True  # the entropy $h(Y) = \dots$ is of this $Y$, and says nothing of $h(X)$
        if signature.arguments and not signature.indices:
            others = self.through_definitions(mentions(body) - {signature.key}, stated=True)
            return signature.key in bare or (signature.key in others and signature.key not in mentions(body))
        return signature.key in self.through_definitions(mentions(body), stated=True)

    def bearing_on(self, keys: Collection[str]) -> list[ScopeEntry]:
        """The declarations, definitions and hypotheses that could bear on these symbols, oldest first."""
        reach = _closure(keys, self._neighbours)
        found = [entry for key in reach for entry in self.definitions(key)]
        supposed = sorted({entry for key in reach for entry in self.hypotheses(key)}, key=_number)
        current = [entry for entry in supposed if entry.in_force][-MAX_HYPOTHESES:]
        near = self.through_definitions(keys)
        lapsed = [entry for entry in supposed if not entry.in_force and entry.standing not in LINES]
        lapsed = [entry for entry in lapsed if entry.subjects & (near if entry.is_current else near - INDEX_LETTERS)]
        found += [*current, *lapsed[-MAX_HYPOTHESES // 3 :]]
        for key in reach:
            if (said := self.declaration(key)) is not None:
                last = [entry for entry in self.entries(key) if isinstance(entry.content, Declares)][-1]
                if key in INDEX_LETTERS and said.hint.random and not last.is_current:
                    continue  # an old random variable, whose letter is an index again
                said = said if last.is_current else replace(said, part_of=None)
                found.append(last if last.content == said else replace(last, content=said))
        return sorted(found, key=_number)

    def _neighbours(self, key: str) -> Iterator[str]:
        # A like letter in another section is a coincidence.
        related = (other for other in variants(key) if any(entry.is_current for entry in self.entries(other)))
        yield from variants(key) if key.startswith(r"\bar") else related if key not in INDEX_LETTERS else ()
        yield from self._square(key)
        for entry in self.entries(key):
            if entry.in_force or entry.is_notation:
                yield from entry.keys

    def _square(self, key: str) -> list[str]:
        """The key of its square, if something is said of that. An index $s$ is not the root of an old $s^2$."""
        entries = self.entries(key + "^{2}")
        return [key + "^{2}"] * any(entry.is_current or key not in INDEX_LETTERS for entry in entries)


def _is_exact_law(entry: ScopeEntry) -> bool:
    return isinstance(entry.content, Supposes) and entry.name == "law" and not entry.content.ambiguous


def _number(entry: ScopeEntry) -> int:
    return entry.number


def _closure(keys: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    pending = deque(sorted(keys))
    found = set(pending)
    while pending and len(found) < MAX_REACH:
        if new := set(neighbours(pending.popleft())) - found:
            found |= new
            pending += sorted(new)
    return found


def _has_entries(known: Hint) -> bool:
    return not known.indices and known.form in (Form.VECTOR, Form.ROW, Form.MATRIX, Form.SQUARE)


def _differ(old: Hint, new: Hint) -> bool:
    def is_number(form: Form | None) -> bool | None:
        return None if form is None else form in _NUMBERS

    pairs = [(is_number(old.form), is_number(new.form)), (old.rows, new.rows), (old.columns, new.columns)]
    pairs.append((old.indices, new.indices))  # type: ignore[arg-type]
    return any(first is not None and second is not None and first != second for first, second in pairs)


@lru_cache(maxsize=2048)
def _all_merged(parts: tuple[Declares, ...]) -> Declares:
    return reduce(_merged, parts)


def _merged(old: Declares, new: Declares) -> Declares:
    said = {name: value for name, value in vars(new.hint).items() if value is not None}
    if new.hint.rows is None and (new.hint.form, old.hint.form) in (
        (Form.MATRIX, Form.SQUARE),
        (Form.SQUARE, Form.MATRIX),
    ):
        said["form"] = Form.SQUARE if old.hint.rows is None else old.hint.form
    others = {name: value for name, value in vars(new).items() if value and name != "hint"}
    return replace(old, hint=replace(old.hint, **said), **others)
