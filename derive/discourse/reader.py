"""The assertions of each clause in turn, whether or not the grammar covers it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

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
from derive.discourse.subjects import Subject, keys_of
from derive.discourse.tokens import Token
from derive.latex.reading import Kind, Node, head, relation

_QUALITIES = ("adjective", "tie", "contrary", "property", "possessed")
_IN_PHRASES = ("noun", "attribute", "adjective", "shape", "count", "dimensional", "order", "tie")
_SETTING = ("suppose", "assuming", "define", "where", "if", "for")
_NEAR = 4  # words
_UNASSERTED = (Force.MENTIONED, Force.CRITERION)


def _named(tokens: Sequence[Token], kind: str = "symbol") -> list[Subject]:
    return [one for token in tokens if kind in token.kinds for one in token.named]


def _tags(tokens: Sequence[Token], *kinds: str) -> set[str]:
    return {tag for token in tokens for kind in kinds for tag in token.kinds.get(kind, "").split()}


class Reader:
    """Keeps what a pronoun would mean, and the properties that were mentioned of no symbol.

    Words that set the scene restrict their symbols unless they are understood. Words that only comment restrict a
    symbol where they give it a quality, or do something to it.
    """

    def __init__(self, chart: Chart, topic: list[Subject], turn: Turn, *, assumed: bool) -> None:
        self.chart, self.turn, self.assumed = chart, turn, assumed
        self.inherited, self.topic = topic, list[Subject]()
        self.setting: list[Subject] = []  # what the clause just before supposed something of
        self.in_case = False
        self.stray: set[str] = set()

    def read(self, clause: Clause) -> list[tuple[Assertion, Force]]:
        self.in_case |= clause.cue == "if"
        if clause.has("it", "its"):
            self.topic = self.topic or self.inherited
        if clause.tree is None:
            found = list(self._unparsed(clause))
            self.setting = _named(clause.tokens) if all(token.math for token in clause.tokens) else []
            if clause.has("noun", "math"):
                self.inherited, self.topic = [], [one for one in _named(clause.tokens, "relation") if one.key][-1:]
        else:
            found = list(self._parsed(clause, clause.tree))
        is_lost = clause.force is Force.MENTIONED or (
            clause.qualified and any(map(clause.is_conditional, clause.tokens))
        )
        if self.assumed and clause.cue in ("if", "iff"):
            found.append(Unread(keys_of(_named(clause.tokens, "math")), text_of(clause.opening + clause.tokens)))
        elif clause.has("relation") and is_lost and (self.assumed or clause.cue in _SETTING):
            found.append(Unread(keys_of(_named(clause.tokens, "relation")), text_of(clause.opening + clause.tokens)))
        return [(one, self._force(one, clause)) for one in found]

    def _sets_scene(self, clause: Clause) -> bool:
        return self.assumed or clause.cue in _SETTING or clause.force in (*SUPPOSING, Force.REQUIRED)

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
        if tree.label in ("Alias", "Renamed") and is_asserted and not clause.has("relation"):
            pairs = zip(*others, strict=False)
            yield from (Defines(name.node, value.node) for value, name in pairs if head(name.node))
        elif tree.label == "Regard":
            yield Varies(keys_of(others[0]))
        elif tree.label == "Depends" and not clause.denied:
            yield from (Depends(key, keys_of(others[1])) for key in sorted(keys_of(others[0])))
        elif tree.label not in ("Alias", "Renamed", "Depends", "Given"):
            given = next(iter(tree.all("Given")), None) if tree.label == "Conditional" else clause.given
            condition = [item for _, part in (given.leaves() if given else ()) if part.math for item in part.node.items]
            if condition and clause.force in SUPPOSING and not clause.qualified:
                yield from _conditional_laws(clause.tokens, condition)
            found = list(descriptions_of(tree, self.topic)) if tree.label != "Conditional" else []
            for said in found:
                said.given += condition if "random" in said.tags or said.values else []
            yield from (assertion for said in found for assertion in self._described(said, clause, whole=True))
            named = found[0].subjects if found else _named(clause.tokens, "math")
            self.setting = named if clause.force in (Force.DEFINED, Force.SUPPOSED) else []
            if clause.cue not in ("for", "with") and all(one.key for one in named):
                self.topic = named

    def _described(self, said: Description, clause: Clause, *, whole: bool) -> Iterator[Assertion]:
        keys, is_asserted = keys_of(said.subjects), clause.force not in _UNASSERTED
        if not said.subjects:
            yield from [Unread(keys, said.words)] if clause.cue in ("suppose", "if") or self.assumed else ()
            return
        if clause.cue == "for" and "general" in said.words.split():
            yield Withdraws(keys)
        if clause.denied and said.is_predicate:
            yield from withdrawals(keys, said.tags | said.values.keys() | {name for name, _ in said.others})
        whole &= is_asserted and not clause.qualified
        for found in assertions_of(said, whole=whole or said.is_only_a_type):
            if not isinstance(found, Unread):
                yield from [found] if is_asserted or not said.is_predicate else ()
            elif self.assumed and not (found.restricts or said.unknown or said.rest):
                continue  # a role that is known
            elif self.assumed or (not clause.denied and self._matters(said, clause)):
                is_new = clause.cue == "define" and said.article and not said.has_formula and clause.tree is not None
                yield from (Declares(one.key, introduces=True) for one in said.subjects if one.key and is_new)
                yield found

    def _matters(self, said: Description, clause: Clause) -> bool:
        """Whether a description that was not understood could restrict its subjects."""
        if said.parts or (self._sets_scene(clause) and (said.is_predicate or clause.tree is not None)):
            return True
        if not all(one.key for one in said.subjects) or (clause.force is Force.CONCLUDED and said.is_predicate):
            return False
        words = (*said.unknown, *said.rest[:_NEAR])
        if any("idle" in token.kinds for token in words):
            return False
        has_quality = bool(said.adjectives or said.denied or said.meaning) or any(t.is_a(*_QUALITIES) for t in words)
        is_a_kind = said.article == "a" or said.is_predicate
        return has_quality or (is_a_kind and bool(said.nouns or (said.is_predicate and not clause.has("han"))))

    def _unparsed(self, clause: Clause) -> Iterator[Assertion]:
        if not (clause.has("math", "acts", "drop", *_QUALITIES) or self._sets_scene(clause) or self.setting):
            return
        is_pronoun = clause.begins("it", "its") and not clause.has("that") and clause.has(*_QUALITIES)
        named = [*(self.topic if is_pronoun else ()), *_named(clause.tokens)]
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
        verb = next((place for place, token in enumerate(tokens) if token.is_a(*VERBS)), None)
        has_quality = any(token.is_a(*_QUALITIES, "qualifier") for token in tokens[verb:])
        is_action = clause.opens_with("we") and clause.cue == "if"  # "if we differentiate"
        cues = ("suppose", "assuming", "if", *["define"] * (verb is not None and (has_quality or not named)))
        supposes = clause.cue in cues and clause.force in SUPPOSING and not is_action
        is_comment = clause.has("han", "citation") and not has_quality
        if clause.is_remark and self.setting and clause.cues in ([], ["such"], ["require"]) and not is_comment:
            yield keys | keys_of(self.setting)
        elif self.assumed or (supposes and (has_quality or not clause.has("relation"))):
            keys = keys or keys_of(_named(tokens, "relation"))
            yield from {keys, keys if any(token.is_a("math", "it") for token in tokens[:verb]) else frozenset()}
        elif clause.has("acts"):
            yield from self._acted_on(clause)
        elif clause.has("relation") or not named:
            return
        elif clause.cue in ("define", "where", "such") and (verb is not None or clause.cue == "define"):
            yield keys
        elif clause.force is Force.CONCLUDED:
            return
        elif (subjects := _subjects(tokens)) is not None:
            yield from [keys_of(subjects)] if not clause.has("idle") else ()
        elif clause.has("abstract") or (clause.cue in ("pick", "consider") and clause.begins("symbol")):
            yield keys
        elif verb is not None:
            is_about = any(token.is_a(*_QUALITIES, "attribute") for token in tokens[verb : verb + _NEAR])
            subjects = [one for one in (*self.topic[: clause.begins("it", "its")], *_named(tokens[:verb])) if one.key]
            yield from [keys_of(subjects)] if is_about and subjects else ()

    def _acted_on(self, clause: Clause) -> Iterator[frozenset[str]]:
        """As in "after standardising $X$", "$X$ has been centred", and "we centre the data"."""
        tokens = clause.tokens
        for place in (place for place, token in enumerate(tokens) if "acts" in token.kinds):
            near = tokens[max(0, place - _NEAR) : place + _NEAR + 1]
            if named := [one for one in _named(near) if one.key]:
                yield keys_of(named)
            elif any(token.is_a("it") for token in tokens[place : place + 2]):
                yield keys_of(self.topic)
            elif _tags(near, "noun") & {"data", "sample", "role"} and (
                clause.opens_with("we") or clause.has("are", "have")
            ):
                yield frozenset()

    def _withdrawals(self, clause: Clause, keys: frozenset[str]) -> list[Withdraws]:
        """As in "drop the independence assumption", and "the errors now have unequal variances"."""
        tokens = clause.tokens
        drops = (
            clause.has("drop")
            or clause.opens_with("drop")
            or (bool(keys) and (clause.denied or (clause.has("that") and clause.has("not"))))
        )
        changes = clause.cue in ("suppose", "assuming", "define", "if") or self.turn in (Turn.OTHER, Turn.GENERAL)
        tags = _tags(tokens, "contrary") if changes and not drops and not clause.has(*NEGATIONS) else set()
        if drops or (clause.denied and clause.cue in ("suppose", "deny")):
            is_named = clause.has("assumption", *VERBS, "han") or clause.denied
            tags |= _tags(tokens, "abstract", *["adjective"] * is_named)
        for place, token in enumerate(tokens) if changes or keys else ():
            tags |= _tags(tokens[place + 1 : place + 3], "adjective") if token.is_a(*NEGATIONS) else set()
        if clause.has("drop") and clause.has("not") and clause.has("relation"):  # "we do not assume $a > 0$"
            return [Withdraws(keys_of(_named(tokens, "relation")), "law" * clause.has("member"))]
        return withdrawals(keys, tags) or [Withdraws(keys)] * (clause.has("drop") and clause.has("assumption"))

    def _in_passing(self, clause: Clause) -> Iterator[Assertion]:
        """The noun phrases of a clause that is not understood: "multiply by the symmetric matrix $A$"."""
        tokens = clause.tokens
        whole = not clause.has(*NEGATIONS, "modal", "qualifier", "reported", "that")
        for place in range(1, len(tokens)):
            start = _phrase_start(tokens, place) if "inline" in tokens[place].kinds else place
            if start == place:
                continue
            ends = {clause.start + end + 1 for end in range(place, len(tokens)) if tokens[end].math}
            found = best_parse(self.chart, "Other", clause.start + start, ends)
            is_cut = start > 0 and "word" in tokens[start - 1].kinds and not tokens[start].is_a("a", "the")
            for said in descriptions_of(found[1], self.topic) if found else ():
                yield from self._described(said, clause, whole=whole and not is_cut)


def _subjects(tokens: Sequence[Token]) -> list[Subject] | None:
    """The symbols that a clause is about, if it opens with them or with a part of them: "the rows of $A$ ..."."""
    start = next((place for place, token in enumerate(tokens) if token.math), len(tokens))
    end = next(
        (place for place in range(start, len(tokens)) if not tokens[place].is_a("symbol", "listing")), len(tokens)
    )
    is_whole = all(token.is_a("the", "noun", "neutral", "adjective") for token in tokens[:start])
    is_part = (
        1 < start <= _NEAR + 1
        and tokens[start - 1].is_a("of")
        and tokens[start - 2].is_a("part", "attribute", "adjective")
    )
    named = _named(tokens[start:end])
    has_verb = (
        end < len(tokens)
        and not tokens[end].is_a("preposition", "of", "de", "display")
        and tokens[0].is_a("math", "the")
    )
    return named if (is_whole or is_part) and has_verb and named and all(one.key for one in named) else None


def _phrase_start(tokens: Sequence[Token], place: int) -> int:
    """Where the noun phrase before a formula starts. With no article, only known words can be told from a verb."""
    if not tokens[place - 1].is_a("noun", "attribute", "tie"):
        return place
    start = known = place
    while start and tokens[start - 1].is_a("word", "shape", "count") and not tokens[start - 1].is_a("a", "the"):
        start -= 1
        known -= known == start + 1 and tokens[start].is_a(*_IN_PHRASES)
    return (
        start - 1
        if start and tokens[start - 1].is_a("a", "the") and place - start <= _NEAR
        else known
        if tokens[place - 1].is_a("noun", "attribute")
        else place
    )


def _conditional_laws(tokens: Sequence[Token], condition: list[Node]) -> Iterator[Assertion]:
    r"""As in "given $\theta$, $X \sim F$"."""
    given = Node(Kind.LIST, ",", tuple(condition)) if condition[1:] else condition[0]
    for chain in (chain for token in tokens if token.formula for chain in token.formula.chains):
        if [sign.text for sign in chain.signs] == [r"\sim"]:
            left = Node(Kind.GIVEN, "", (chain.sides[0], given))
            yield from supposed(chain, relation(left, r"\sim", chain.sides[1]))
