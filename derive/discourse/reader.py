"""The assertions of each clause in turn, each with its force."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derive.discourse import unread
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
from derive.discourse.attributes import information, parametrised
from derive.discourse.chart import Tree
from derive.discourse.clauses import NEGATIONS, Clause
from derive.discourse.descriptions import Description, descriptions_of, subjects_of
from derive.discourse.meanings import assertions_of, withdrawals
from derive.discourse.relations import supposed
from derive.discourse.subjects import Subject, keys_of, subject
from derive.discourse.tokens import QUALITIES, TELLING, named_by, tags_of, text_of
from derive.latex.reading import Kind, Node, head, mentions, relation

_SETTING = ("suppose", "assuming", "define", "where", "if", "for")

_TURNING = (Turn.OTHER, Turn.GENERAL)
_GOING_ON: tuple[list[str], ...] = ([], ["such"], ["require"], ["define"])


class Reader:
    """Keeps what a pronoun would mean, and the properties that were mentioned of no symbol."""

    def __init__(
        self, topic: list[Subject], turn: Turn, laws: Mapping[str, Node], limits: Sequence[Node], *, assumed: bool
    ) -> None:
        self.turn, self.assumed = turn, assumed
        self.laws = laws  # that the sentence writes out, by the keys of their subjects
        self.limits = limits  # the inequalities after its "for"s
        self.inherited, self.topic = topic, list[Subject]()
        self.setting: list[Subject] = []  # what the clause just before supposed something of
        self.in_case = False
        self.stray: set[str] = set()

    def read(self, clause: Clause) -> list[tuple[Assertion, Force]]:
        self.in_case |= clause.cue == "if"
        if clause.has("it", "its"):
            self.topic = self.topic or self.inherited
        found = [*(self._parsed(clause, clause.tree) if clause.tree else self._unparsed(clause)), *self._lost(clause)]
        return [(one, self._force(one, clause)) for one in (self._limited(one, clause) for one in found)]

    def _limited(self, found: Assertion, clause: Clause) -> Assertion:
        """What is said of $x_i$ "for $i > 1$" holds of those members alone."""
        if not isinstance(found, Supposes) or clause.cue == "for":
            return found
        indices = (
            {index for node in found.nodes for part in node.walk() for index in subject(part).indices}
            if self.limits
            else set()
        )
        limits = tuple(limit for limit in self.limits if not indices.isdisjoint(mentions(limit)))
        if limits and not found.indices:
            return Unread(found.subjects, text_of(clause.tokens))
        return replace(found, provided=limits)

    def _force(self, found: Assertion, clause: Clause) -> Force:
        if self.assumed:
            return Force.SUPPOSED
        if clause.cue in ("if", "for") and not (isinstance(found, Withdraws) and not found.name):
            return Force.CASE
        if isinstance(found, Unread) and not found.keys and found.is_reason:
            return Force.CASE  # "by symmetry" bears on its own sentence
        if clause.force in (Force.MENTIONED, Force.CASE):
            return Force.STATED
        if clause.is_spelt_out and clause.force is Force.STATED and isinstance(found, Supposes):
            return Force.CONCLUDED  # or else the words would prove their own formula
        # "If $A$ is symmetric, $B$ is diagonal."
        is_relative = self.in_case or (bool(self.limits) and clause.force not in SUPPOSING)
        return Force.CASE if is_relative and isinstance(found, Supposes) and clause.cue != "where" else clause.force

    def _lost(self, clause: Clause) -> Iterator[Unread]:
        """Relations that are supposed, but cannot be taken as they stand: "suppose $a = 0$ or $b = 0$"."""
        if not clause.has("math") or not (self.assumed or clause.cue in _SETTING):
            return
        is_hedged = clause.qualified and any(map(clause.is_conditional, clause.tokens))
        if (self.assumed or clause.has("relation")) and (is_hedged or clause.force is Force.MENTIONED):
            yield Unread(keys_of(named_by(clause.tokens, "math")), text_of([*clause.opening, *clause.tokens]))

    # Clauses that the grammar covers

    def _parsed(self, clause: Clause, tree: Tree) -> Iterator[Assertion]:
        first, *others = [subjects_of(part) for part in tree.all("Other")] or [[]]
        if tree.label in ("Alias", "Renamed"):
            pairs = zip(first, others[0], strict=False) if clause.is_asserted and not clause.has("relation") else ()
            yield from (Defines(name.node, value.node) for value, name in pairs if head(name.node))
        elif tree.label == "Regard":
            yield Varies(keys_of(first))
        elif tree.label == "Depends":
            yield from (Depends(key, keys_of(others[0])) for key in sorted(keys_of(first)) if not clause.denied)
        elif tree.label != "Given":
            yield from self._statement(clause, tree)

    def _statement(self, clause: Clause, tree: Tree) -> Iterator[Assertion]:
        written = clause.given.tokens if clause.given else []
        condition = [item for token in written if token.math for item in token.node.items]
        if condition and clause.force in SUPPOSING and not clause.qualified:
            yield from _conditional_laws(clause, condition)
        found = list(descriptions_of(tree, self.topic))
        for said in found:
            said.article = said.article or "a" * clause.opens_with("every")  # "for any matrix $A$" is about a new one
            if said.subjects and keys_of(said.subjects) <= self.laws.keys() and said.subjects[0].key:
                said.law = self.laws[said.subjects[0].key].args[1]
            said.given += condition if "random" in said.tags or said.values else []
            yield from self._described(said, clause, whole=True)
        named = found[0].subjects if found else named_by(clause.tokens, "math")
        self.setting = named if clause.force in (Force.DEFINED, Force.SUPPOSED) else []
        if clause.cue not in ("for", "with") and all(one.key for one in named):
            self.topic = named

    def _described(self, said: Description, clause: Clause, *, whole: bool) -> Iterator[Assertion]:
        keys = keys_of(said.subjects)
        if not said.subjects:
            yield from [Unread(keys, said.words)] if clause.cue in ("suppose", "if") or self.assumed else ()
            return
        if clause.has("arbitrary") and not clause.has("relation") and (clause.cue == "for" or self.turn in _TURNING):
            yield Withdraws(keys)  # "for a general $p$"
        if clause.denied and said.is_predicate:
            yield from withdrawals(keys, said.tags | said.values.keys() | {name for name, _ in said.others})
        if "information" in said.nouns and (defined := information(said, self.laws.values())):
            yield defined
            return
        whole &= "value" not in said.values or self.assumed or clause.force in SUPPOSING  # or else it is a claim
        whole &= clause.is_asserted and not clause.qualified and not clause.opens_with("naming")
        yield from parametrised(said, self.laws.values()) if whole and self.laws else ()
        for found in assertions_of(said, whole=whole or said.is_only_a_type):
            if not isinstance(found, Unread):
                yield from (
                    [found] if clause.is_asserted or not said.is_predicate or isinstance(found, Withdraws) else ()
                )
            elif self._matters(found, said, clause):
                is_new = clause.cue == "define" and said.article and clause.tree and not said.has_formula
                yield from (Declares(one.key, introduces=True) for one in said.subjects if one.key and is_new)
                others = keys_of(named_by([*said.unknown, *said.rest])) - keys if found.restricts else frozenset()
                yield from (
                    Depends(one.key, others) for one in said.subjects if one.key and others and said.is_predicate
                )
                yield replace(found, is_reason=clause.cue in ("since", "so"))

    def _matters(self, found: Unread, said: Description, clause: Clause) -> bool:
        """Whether to report a description that was not understood."""
        if self.assumed:
            return found.restricts or bool(said.unknown or said.rest)
        # "Where $|A|$ is the determinant" only explains the notation.
        is_gloss = clause.cue == "where" and said.article == "the" and not any(one.key for one in said.subjects)
        if clause.denied or is_gloss:
            return False
        sets_scene = clause.cue in _SETTING or clause.force in (*SUPPOSING, Force.REQUIRED)
        return (sets_scene and clause.tree is not None) or unread.restricts_in_passing(said, clause)

    # Clauses that it does not

    def _unparsed(self, clause: Clause) -> Iterator[Assertion]:
        if not (clause.has(*TELLING) or clause.cue in _SETTING or self.setting or self.assumed):
            self.inherited = [] if clause.has("noun") else self.inherited
            return
        named = keys_of(unread.named_in(clause, self.topic))
        dropped = unread.withdrawn_by(clause, named, turns=self.turn in _TURNING)
        yield from dropped
        yield from unread.dependence(clause)
        if not (dropped or named or clause.has(*NEGATIONS) or clause.force is Force.MENTIONED):
            self.stray |= tags_of(clause.tokens, "adjective") - {"random"}
        if clause.tokens and (self.assumed or not (dropped and clause.denied)):
            words, is_reason = text_of(clause.tokens), unread.is_reason(clause) and not dropped
            yield from (
                Unread(keys, words, is_reason=is_reason) for keys in sorted(self._restricted(clause), key=sorted)
            )
        if clause.has("inline"):
            yield from self._in_passing(clause)
        self.setting = named_by(clause.tokens) if all(token.math for token in clause.tokens) else []
        if clause.has("noun", "math"):
            self.inherited, self.topic = [], [one for one in named_by(clause.tokens, "relation") if one.key][-1:]

    def _restricted(self, clause: Clause) -> set[frozenset[str]]:
        is_aside = clause.has("han", "citation") and not clause.has(*QUALITIES, "qualifier")
        if all(token.math for token in clause.tokens) and not self.assumed and clause.cue not in ("pick", "consider"):
            return set()  # what is said of them is still to come
        if self.setting and clause.is_remark and clause.cues in _GOING_ON and not is_aside:
            return {keys_of([*self.setting, *named_by(clause.tokens)])}  # "..., counting the failures"
        if self.assumed or unread.is_supposition(clause):
            return unread.supposed_of(clause, self.topic, assumed=self.assumed)
        return set(unread.commented_on(clause, self.topic))

    def _in_passing(self, clause: Clause) -> Iterator[Assertion]:
        """Its noun phrases: "multiply by the symmetric matrix $A$"."""
        is_plain = not clause.has(*NEGATIONS, "modal", "qualifier", "reported", "that")
        for place, phrase in clause.find("Passing"):
            # With no article, the word before may be a verb, or the "block" of "block diagonal".
            is_cut = place > 0 and clause.tokens[place - 1].is_a("word") and not phrase.tokens[0].is_a("a", "the")
            for said in descriptions_of(phrase, self.topic):
                yield from self._described(said, clause, whole=is_plain and not is_cut)


def _conditional_laws(clause: Clause, condition: list[Node]) -> Iterator[Assertion]:
    r"""As in "given $\theta$, $X \sim F$"."""
    given = Node(Kind.LIST, ",", tuple(condition)) if condition[1:] else condition[0]
    for chain in (chain for token in clause.tokens if token.formula for chain in token.formula.chains):
        if [sign.text for sign in chain.signs] == [r"\sim"]:
            left = Node(Kind.GIVEN, "", (chain.sides[0], given))
            yield from supposed(chain, relation(left, r"\sim", chain.sides[1]))
