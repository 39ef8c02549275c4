r"""One pass over a formula: the choices that it makes, and what it learns about undeclared symbols.

A pass gives each undeclared symbol its likeliest type and fresh sizes. When a use shows better, the pass notes that in
`Learnt` and starts again. For `x^\top A x`:

    1. `x` is a scalar, until it is transposed           so `x` is a column
    2. `x` is a × 1 and `A` is b × c, until they meet    so a = b, and next time c = a
    3. nothing more is learnt, and the term stands

Where notation has several meanings the pass calls `choose`, and the search for readings later tries the others.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, field, replace
from enum import Enum

from derive.latex.reading.errors import Span
from derive.latex.reading.scope import NO_HINT, Form, Scope, Signature
from derive.latex.reading.tree import Kind, Node
from derive.latex.reading.usage import MEMBERS, distributed_in, values_in
from derive.terms import Sort, Term, fresh


class About(Enum):
    SYMBOL = "symbol"  # the type of something undeclared
    GROUPING = "grouping"  # how far an operator reaches
    CONVENTION = "convention"  # a usual meaning that nobody stated


@dataclass(frozen=True)
class Guess:
    about: About
    key: str  # the symbol that it concerns, if any
    sentence: str  # plain words, with mathematics between dollars
    span: Span = field(compare=False)
    topic: Hashable = field(default=None, compare=False)  # of the choice that made it

    @property
    def transposes(self) -> bool:
        """Whether it lays a derivative out as the transpose of its variable."""
        return self.topic == "layout"


class Restart(Exception):
    """Something was learnt that changes terms already made."""


@dataclass
class Learnt:
    forms: dict[Signature, Form] = field(default_factory=dict)
    sizes: dict[Term, Term] = field(default_factory=dict)  # each provisional size that is settled, with its value
    firm: set[Term] = field(default_factory=set)  # provisional sizes that cannot be 1
    transposed: set[Signature] = field(default_factory=set)  # so they cannot turn out to be scalars
    random: set[Signature] = field(default_factory=set)
    observed: set[Signature] = field(default_factory=set)  # random because something is conditional on them
    constant: set[Signature] = field(default_factory=set)
    facts: dict[tuple[str, str], object] = field(default_factory=dict)  # such as ("indexed", "x")
    asked: set[tuple[str, str]] = field(default_factory=set)  # the facts that something rests on
    given: tuple[Node, ...] | None = None  # what the first moment or law is given

    def copy(self) -> Learnt:
        return Learnt(**{name: copy(table) for name, table in vars(self).items()})


class _Setting:
    def __init__(self, fields: dict[str, object], values: dict[str, object]) -> None:
        self.fields, self.values = fields, values

    def __enter__(self) -> None:
        self.before = {name: self.fields[name] for name in self.values}
        self.fields.update(self.values)

    def __exit__(self, *error: object) -> None:
        self.fields.update(self.before)


class ReadingContext(ABC):
    def __init__(
        self, scope: Scope, roots: tuple[Node, ...], plan: dict[Hashable, int], learnt: Learnt, claimed: int = 1
    ) -> None:
        self.scope = scope
        self.roots = roots
        self.claimed = claimed  # how many of the roots are claims; the rest are hypotheses
        self.bodies: tuple[Node, ...] = ()  # of the definitions that are being read
        self.subjects = frozenset().union(*map(distributed_in, roots))
        self.plan = plan
        self.learnt = learnt
        self.offered: dict[Hashable, int] = {}  # each choice met, with its number of options
        self.guesses: dict[Guess, None] = {}
        self.made: dict[Signature, Term] = {}  # symbols that the scope did not fully declare
        self.spans: dict[Signature, Span] = {}
        self.shape_guessed: set[Term] = set()
        self.linked: set[str] = set()
        self.conditions: dict[Term, None] = {}
        self.loose = ""
        self.unrefutable = ""
        self.is_doubtful = False
        self.is_entrywise = False  # whether a function has been applied to each entry of something
        self.point: Node | None = None  # where a law that stands alone is taken as a density
        self.stale = False  # whether this pass has learnt what changes its terms, and so must be redone
        self.current: dict[Term, Term] = {}
        self.locals: dict[str, Term] = {}  # bound variables and parameters
        self.arguments: dict[str, Term] = {}  # the parameters among them, which reach into further definitions
        self.bounds: dict[Term, tuple[Term, Term]] = {}  # of the bound indices
        self.held: dict[str, Term] = {}
        self.expanding: list[Signature] = []
        self.leaves: dict[Hashable, Term] = {}
        self.expanded: dict[Hashable, Term] = {}
        self.generic = False  # inside an ellipsis, where x_1 must look like x_n
        self.implicit: Term | None = None  # the index that bare families take, as in \sum xy
        self.summing = False  # whether repeated indices are summed over
        self.place = 0  # the root that is being read
        self.sign = 0  # what \pm stands for
        self.orders: list[tuple[Term, int]] | None = None  # the O(e^k) met in the current relation

    @abstractmethod
    def value(self, node: Node) -> Term: ...

    @abstractmethod
    def proposition(self, node: Node) -> Term: ...

    def guess(self, about: About, sentence: str, node: Node, key: str = "") -> None:
        self.guesses.setdefault(Guess(about, key, sentence, node.span))

    def choose(
        self, about: About, topic: Hashable, node: Node, *options: str, key: str = "", doubtful: bool = False
    ) -> int:
        """Which of these sentences holds in this reading. The same topic gets the same answer throughout.

        With `doubtful`, the options after the first could make a false line true, so they only excuse it.
        """
        self.offered[topic] = len(options)
        chosen = min(self.plan.get(topic, 0), len(options) - 1)
        if options[chosen]:
            self.guesses.setdefault(Guess(about, key, options[chosen], node.span, topic))
        self.is_doubtful = self.is_doubtful or (doubtful and chosen > 0)
        return chosen

    def fact(self, kind: str, key: str = "") -> object:
        """What is known so far. If it is learnt later in this pass, the pass starts again."""
        self.learnt.asked.add((kind, key))
        return self.learnt.facts.get((kind, key))

    def note(self, kind: str, key: str = "", value: object = True) -> None:
        if (kind, key) not in self.learnt.facts:
            self.learnt.facts[kind, key] = value
            if (kind, key) in self.learnt.asked:
                self.restart_afresh()

    def restart_afresh(self) -> None:
        """Start again without the sizes that were settled under the old guess."""
        self.learnt.sizes.clear()
        self.learnt.firm.clear()
        raise Restart

    def is_free(self, key: str) -> bool:
        """Whether nothing gives this key a meaning of its own."""
        return key not in self.locals and not self.scope.knows(key)

    def declared_event(self, key: str) -> bool | None:
        """Whether the scope makes this key an event. None where it gives the key no type."""
        if (symbol := self.scope.symbols.get(key)) is not None:
            return symbol.sort is Sort.PROPOSITION
        form = self.scope.hints.get(key, NO_HINT).form
        return None if form is None else form is Form.EVENT

    @property
    def in_view(self) -> tuple[Node, ...]:
        """The claims, the hypotheses and the definitions that are being read."""
        return self.roots + self.bodies

    @property
    def at_hand(self) -> tuple[Node, ...]:
        """Likewise, but of the hypotheses only the one that is being read."""
        own = self.roots[self.place : self.place + 1] if self.place >= self.claimed else ()
        return self.roots[: self.claimed] + own + self.bodies

    def is_random(self, key: str) -> bool:
        """Whether a symbol is declared random, or is given a law."""
        if key in self.locals:
            return self.locals[key].is_random
        if key in self.scope.symbols:
            return self.scope.symbols[key].is_random
        stated = self.scope.hints.get(key, NO_HINT).random
        return not self.subjects.isdisjoint((key, key + MEMBERS)) if stated is None else stated

    def is_used_as_value(self, key: str) -> bool:
        """Whether this formula, the definition being read or the text around shows that a key is no function."""
        return key in self.scope.values or any(key in values_in(node) for node in self.in_view)

    def occurrence(self, node: Node) -> str:
        """A name for this place in the formulas, the same in every pass."""
        return f"{tuple(self.expanding[-1]) if self.expanding else self.place} {node.span.start}"

    def signature_of(self, symbol: Term) -> Signature | None:
        return next((signature for signature, made in self.made.items() if made is symbol), None)

    def setting(self, **values: object) -> _Setting:
        """These fields have these values, for the length of a `with`."""
        return _Setting(vars(self), values)

    def variable(self, like: Term, *others: Term) -> Term:
        """A variable to bind, which captures nothing that a parameter or an outer variable stands for."""
        passed = [term.free for key, term in self.locals.items() if key != like.name or term is not like]
        return fresh(like, set().union(*passed, *(other.free for other in others)))

    def with_scripts(self, scripted: Node, term: Term) -> Term:
        """The value of `scripted` with `term` under its scripts, as when `(x)^2` follows `f`."""
        if scripted.core is scripted:
            return term
        name = HELD + scripted.core.latex
        with self.setting(held={**self.held, name: term}):
            return self.value(on_core(scripted, Node(Kind.GROUP, "()", (Node(Kind.NAME, name, (), scripted.span),))))


HELD = "§"


def on_core(node: Node, core: Node) -> Node:
    """The same scripts on another core."""
    if node.core is node:
        return replace(core, span=node.span)
    return replace(node, args=(on_core(node.args[0], core), *node.args[1:]))
