"""The assertions of each clause in turn, whether or not the grammar covers it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.discourse.assertions import (
    SUPPOSING,
    Assertion,
    Declares,
    Defines,
    Depends,
    Force,
    Supposes,
    Turn,
    Unread,
    Varies,
    Withdraws,
)
from derive.discourse.chart import Chart, Tree
from derive.discourse.clauses import NEGATIONS, VERBS, Clause, best_parse
from derive.discourse.descriptions import Description, descriptions_of, subjects_of, text_of
from derive.discourse.meanings import assertions_of, withdrawals
from derive.discourse.relations import supposed
from derive.discourse.subjects import Subject, keys_of, named_in
from derive.discourse.tokens import Token
from derive.latex.reading import Kind, Node, head, relation

_QUALITIES = ("adjective", "tie", "contrary", "property", "possessed")
_IN_PHRASES = ("noun", "attribute", "adjective", "shape", "count", "dimensional", "order", "tie")
_UNASSERTED = (Force.MENTIONED, Force.CRITERION)


def _named(tokens: Sequence[Token], kind: str = "symbol") -> list[Subject]:
    return [one for token in tokens if token.formula and kind in token.kinds for one in named_in(token.formula)]


def _tags(tokens: Sequence[Token], *kinds: str) -> set[str]:
    return {tag for token in tokens for kind in kinds for tag in token.kinds.get(kind, "").split()}


class Reader:
    """Keeps what a pronoun would mean, and the properties that were mentioned of no symbol."""

    def __init__(self, chart: Chart, topic: list[Subject], turn: Turn, *, assumed: bool) -> None:
        self.chart, self.topic, self.turn, self.assumed = chart, topic, turn, assumed
        self.last: list[Subject] = []  # the subjects of the clause just before
        self.in_case = False
        self.stray: set[str] = set()

    def read(self, clause: Clause) -> list[tuple[Assertion, Force]]:
        self.in_case |= clause.cue == "if"
        found = list(self._unparsed(clause) if clause.tree is None else self._parsed(clause, clause.tree))
        relations = _named(clause.tokens, "relation")
        is_lost = clause.force is Force.MENTIONED or (
            clause.qualified and any(map(clause.is_conditional, clause.tokens))
        )
        if self.assumed and clause.cue in ("if", "iff"):
            found.append(Unread(keys_of(_named(clause.tokens, "math")), text_of(clause.opening + clause.tokens)))
        elif relations and is_lost and (self.assumed or clause.cue in ("suppose", "define", "where", "if", "for")):
            found.append(Unread(keys_of(relations), text_of(clause.opening + clause.tokens)))
        if clause.tree is None:
            self.last = []
        if clause.cue != "for" and clause.has("equation", "member"):
            self.topic = self.last or [one for one in relations if one.key][-1:] or self.topic
        return [(one, self._force(one, clause)) for one in found]

    def _force(self, found: Assertion, clause: Clause) -> Force:
        if self.assumed:
            return Force.SUPPOSED
        if clause.cue in ("if", "for") and not (isinstance(found, Withdraws) and not found.name):
            return Force.CASE
        if clause.force in (Force.MENTIONED, Force.CASE):
            return Force.STATED
        # "If $A$ is symmetric, $B$ is diagonal."
        return Force.CASE if self.in_case and isinstance(found, Supposes) and clause.cue != "where" else clause.force

    def _parsed(self, clause: Clause, tree: Tree) -> Iterator[Assertion]:
        others = [subjects_of(part) for part in tree.all("Other")]
        is_asserted = clause.force not in _UNASSERTED
        if tree.label == "Alias" and is_asserted and not clause.has("relation"):
            pairs = zip(*others, strict=False)
            yield from (Defines(name.node, value.node) for value, name in pairs if head(name.node))
        elif tree.label == "Regard":
            yield Varies(keys_of(others[0]))
        elif tree.label == "Depends" and not clause.denied:
            yield from (Depends(key, keys_of(others[1])) for key in sorted(keys_of(others[0])))
        elif tree.label == "Conditional" and is_asserted and not clause.qualified:
            yield from _conditional_laws(tree)
        elif tree.label not in ("Alias", "Depends", "Conditional"):
            found = list(descriptions_of(tree, self.last or self.topic))
            yield from (assertion for said in found for assertion in self._described(said, clause, whole=True))
            self.last = found[0].subjects if found else _named(clause.tokens, "math")
            if found and (found[0].is_predicate or clause.force in SUPPOSING):
                self.topic = self.last

    def _described(self, said: Description, clause: Clause, *, whole: bool) -> Iterator[Assertion]:
        keys, is_asserted = keys_of(said.subjects), clause.force not in _UNASSERTED
        if not said.subjects:
            yield from [Unread(keys, said.words)] if clause.force in SUPPOSING else ()
            return
        if clause.cue == "for" and "general" in said.words.split():
            yield Withdraws(keys)
        if clause.denied and said.is_predicate:
            yield from withdrawals(keys, said.tags | said.values.keys() | {name for name, _ in said.others})
        whole &= is_asserted and not clause.qualified
        for found in assertions_of(said, whole=whole or said.is_only_a_type):
            if isinstance(found, Unread):
                if clause.cue == "define" and said.article and not said.has_formula:
                    yield from (Declares(one.key, introduces=True) for one in said.subjects if one.key)
                yield from [found] if self.assumed or not clause.denied else ()
            elif is_asserted or not said.is_predicate:
                yield found

    def _unparsed(self, clause: Clause) -> Iterator[Assertion]:
        is_pronoun = clause.begins("it", "its") and not clause.has("that") and clause.has(*_QUALITIES)
        named = [*((self.last or self.topic) if is_pronoun else ()), *_named(clause.tokens)]
        if dropped := self._withdrawals(clause, keys_of(named)):
            yield from dropped
        elif not named and not clause.has(*NEGATIONS) and clause.force is not Force.MENTIONED:
            self.stray |= _tags(clause.tokens, "adjective") - {"random"}
        if clause.tokens and (self.assumed or clause.force in SUPPOSING or not (dropped and clause.denied)):
            yield from (Unread(keys, text_of(clause.tokens)) for keys in self._restricted(clause, named))
        if clause.has("math"):
            yield from self._in_passing(clause)

    def _restricted(self, clause: Clause, named: list[Subject]) -> Iterator[frozenset[str]]:
        """The symbols that words which are not understood may restrict. An empty set stands for unnamed ones."""
        tokens, keys = clause.tokens, keys_of(named)
        verb = next((place for place, token in enumerate(tokens) if token.is_a(*VERBS)), len(tokens))
        qualifies = any(token.is_a(*_QUALITIES, "qualifier") for token in tokens[verb if verb < len(tokens) else 0 :])
        is_action = clause.opens_with("we") and clause.cue == "if"  # "if we differentiate"
        supposes = clause.cue in ("suppose", "assuming", "if") and clause.force in SUPPOSING and not is_action
        if clause.is_remark and self.last and not clause.cues and (self.assumed or clause.force in SUPPOSING):
            yield keys | keys_of(self.last)
        elif self.assumed or (supposes and (qualifies or not clause.has("relation"))):
            if clause.has("relation") and not self.assumed:
                keys = keys or keys_of(_named(tokens, "relation"))
            yield from {keys, keys if any(token.is_a("math", "it") for token in tokens[:verb]) else frozenset()}
        elif clause.has("relation") and not clause.has("acts"):
            return
        elif named and (clause.has("acts") or (qualifies and verb < len(tokens)) or clause.cue in ("define", "such")):
            yield keys
        elif clause.has("acts") and clause.has("it", "noun"):
            yield keys_of(self.topic) if clause.has("it") else frozenset()

    def _withdrawals(self, clause: Clause, keys: frozenset[str]) -> list[Withdraws]:
        """As in "drop the independence assumption", and "the errors now have unequal variances"."""
        drops = clause.denied or clause.has("drop") or clause.opens_with("drop")
        changes = clause.force in SUPPOSING or self.turn in (Turn.OTHER, Turn.GENERAL)
        tags = _tags(clause.tokens, "contrary") if changes and not drops and not clause.has(*NEGATIONS) else set()
        if drops or ((changes or keys) and clause.has(*NEGATIONS)):
            tags |= _tags(clause.tokens, "abstract", "adjective")
        found = withdrawals(keys, tags)
        return found or [Withdraws(keys)] * (clause.has("drop") and clause.has("assumption"))

    def _in_passing(self, clause: Clause) -> Iterator[Assertion]:
        """The noun phrases of a clause that is not understood: "multiply by the symmetric matrix $A$"."""
        tokens = clause.tokens
        whole = not clause.has(*NEGATIONS, "modal", "qualifier", "reported", "that")
        for place in (
            place for place in range(1, len(tokens)) if tokens[place].math and "word" in tokens[place - 1].kinds
        ):
            start = _phrase_start(tokens, place)
            ends = {clause.start + end + 1 for end in range(place, len(tokens)) if tokens[end].math}
            found = best_parse(self.chart, "Other", clause.start + start, ends) if start < place else None
            is_whole = whole and not (
                start and "word" in tokens[start - 1].kinds and not tokens[start].is_a("a", "the")
            )
            for said in descriptions_of(found[1], self.topic) if found else ():
                yield from self._described(said, clause, whole=is_whole)


def _phrase_start(tokens: Sequence[Token], place: int) -> int:
    """Where the noun phrase before a formula starts. With no article, only known words can be told from a verb."""
    start = known = place
    while start and tokens[start - 1].is_a("word", "shape", "count") and not tokens[start - 1].is_a("a", "the"):
        start -= 1
        known -= known == start + 1 and tokens[start].is_a(*_IN_PHRASES)
    return start - 1 if start and tokens[start - 1].is_a("a", "the") and place - start < 5 else known


def _conditional_laws(tree: Tree) -> Iterator[Assertion]:
    r"""As in "given $\theta$, $X \sim F$"."""
    given = Node(Kind.LIST, ",", tuple(part.node for _, part in tree.all("Given")[0].leaves() if part.math))
    for _, token in (leaf for part in tree.all("member") for leaf in part.leaves()):
        for chain in token.formula.chains if token.formula else ():
            if [sign.text for sign in chain.signs] == [r"\sim"]:
                left = Node(Kind.GIVEN, "", (chain.sides[0], given if given.args[1:] else given.args[0]))
                yield from supposed(
                    replace(chain, sides=(left, chain.sides[1])), relation(left, r"\sim", chain.sides[1])
                )
