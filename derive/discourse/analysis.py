"""All that one sentence says."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from derive.discourse.assertions import (
    SUPPOSING,
    Analysis,
    Assertion,
    Declares,
    Defines,
    Depends,
    Force,
    Said,
    Supposes,
    Turn,
    Unread,
    Varies,
    Withdraws,
)
from derive.discourse.chart import Chart, Tree
from derive.discourse.clauses import Clause, best_parse, chart_of, clauses_of
from derive.discourse.cues import cues_of
from derive.discourse.descriptions import descriptions_of, subjects_of, text_of
from derive.discourse.meanings import assertions_of, withdrawn
from derive.discourse.subjects import Subject, keys_of, named_in, subject
from derive.discourse.text import Math, Sentence
from derive.discourse.tokens import Token, tokenise
from derive.latex.reading import Formula, Node, head

_DERIVATIVE = re.compile(r"\\partial|\\nabla|\\frac\s*\{\s*(\\mathrm\s*\{?\s*)?d|'\s*\(")
_VERBS = ("is", "are", "be", "have")
_QUALITIES = ("adjective", "tie", "contrary", "property", "possessed")
_IN_NOUN_PHRASE = ("word", "shape", "dimensional")


def analyse(
    sentence: Sentence, formulas: Mapping[Math, Formula], topic: tuple[Node, ...] = (), *, assumed: bool = False
) -> Analysis:
    """`topic` is what "it" would mean. With `assumed`, every clause is a supposition."""
    tokens = tokenise(sentence, formulas)
    opens, start = ("", 0) if assumed else _heading(tokens)
    chart = chart_of(tokens)
    default = Force.SUPPOSED if assumed or opens in ("assumption", "case") else Force.STATED
    clauses = clauses_of(chart, start, default)
    turn = Turn.OTHER if opens == "case" else _turn(clauses)
    reader = _Reader(chart, [subject(node) for node in topic], turn, assumed)
    forces: list[tuple[Math, Force]] = [(token.math, Force.STATED) for token in tokens[:start] if token.math]
    said: list[Said] = []
    for clause in clauses:
        if assumed and clause.force is not Force.MENTIONED:
            clause.force = Force.SUPPOSED
        said += [Said(found, reader.force_of(found, clause), len(forces)) for found in reader.read(clause)]
        forces += [(token.math, _force(token, clause)) for token in clause.tokens if token.math]
    if any(isinstance(one.assertion, Withdraws) and not one.assertion.keys for one in said) and turn is Turn.NONE:
        turn = Turn.GENERAL
    supposes = any(clause.force in (Force.SUPPOSED, Force.DEFINED) and clause.cue != "where" for clause in clauses)
    cues = cues_of(sentence) | reader.stray | ({"supposing"} if supposes else set())
    following = tuple(one.node for one in reader.topic)
    return Analysis(tuple(forces), tuple(dict.fromkeys(said)), turn, opens, frozenset(cues), following)


def _heading(tokens: list[Token]) -> tuple[str, int]:
    """The kind of a run-in heading such as "Theorem 2 (Gauss).", and where the sentence proper starts."""
    place = 1
    if "heading" not in tokens[0].kinds:
        return "", 0
    while tokens[place].text[:1].isdigit() or "citation" in tokens[place].kinds or "count" in tokens[place].kinds:
        if tokens[place].math:
            break
        place += 1
    numbered = place > 1
    if "(" in tokens[place].kinds:
        place = next((at + 1 for at in range(place, len(tokens)) if ")" in tokens[at].kinds), place)
    following = tokens[place].kinds
    if ":" in following or "end" in following or (numbered and ("cue" in following or "han" in following)):
        return tokens[0].kinds["heading"], place
    return "", 0


def _turn(clauses: list[Clause]) -> Turn:
    """A word such as "now" turns only at the head of a sentence, or where something is supposed."""
    turns = set()
    supposes = any(clause.force in SUPPOSING and clause.cue not in ("where", "with", "for") for clause in clauses)
    for clause in clauses[:2]:
        changes = clause.has("contrary", "drop", "not")
        for token in (*clause.opening, *clause.tokens[: 4 if clause is clauses[0] or changes else 0]):
            name = token.kinds.get("turn")
            if name and (supposes or changes or name == "general" or (name == "example" and clause is clauses[0])):
                turns.add(Turn(name))
    return next((turn for turn in (Turn.FURTHER, Turn.GENERAL, Turn.OTHER, Turn.EXAMPLE) if turn in turns), Turn.NONE)


def _force(token: Token, clause: Clause) -> Force:
    if clause.force in SUPPOSING and clause.qualified and token.kinds.get("relation") in (r"\sim", r"\perp"):
        return Force.MENTIONED
    chains = token.formula.chains if token.formula else ()
    is_zero = bool(chains) and chains[0].sides[-1].latex in ("0", r"\mathbf{0}") and "equation" in token.kinds
    if clause.cue in ("define", "setting") and is_zero and _DERIVATIVE.search(token.text):
        return Force.REQUIRED
    return clause.force


def _named(tokens: list[Token], kind: str = "symbol") -> list[Subject]:
    return [one for token in tokens if token.formula and kind in token.kinds for one in named_in(token.formula)]


class _Reader:
    """Reads the clauses of a sentence in turn, and keeps what a pronoun would mean."""

    def __init__(self, chart: Chart, topic: list[Subject], turn: Turn, assumed: bool) -> None:
        self.chart, self.topic, self.turn, self.assumed = chart, topic, turn, assumed
        self.last: list[Subject] = []  # the subjects of the clause just before
        self.in_case = False
        self.stray: set[str] = set()

    def force_of(self, found: Assertion, clause: Clause) -> Force:
        if clause.force is Force.MENTIONED:
            return Force.SUPPOSED if self.assumed else Force.STATED
        if self.in_case and isinstance(found, Supposes) and clause.cue != "where":
            return Force.CASE  # "if $A$ is symmetric, $B$ is diagonal"
        return clause.force

    def read(self, clause: Clause) -> Iterator[Assertion]:
        self.in_case |= clause.cue == "if" and not self.assumed
        if clause.tree is None:
            yield from self._unparsed(clause)
            self.last = []
        else:
            yield from self._parsed(clause, clause.tree)
        is_supposed = self.assumed or clause.cue in ("suppose", "define")
        if is_supposed and any("relation" in t.kinds and _force(t, clause) is Force.MENTIONED for t in clause.tokens):
            yield Unread(keys_of(_named(clause.tokens, "relation")), text_of([*clause.opening, *clause.tokens]))
        if defined := [one for one in _named(clause.tokens, "relation") if one.key and clause.cue != "for"]:
            self.topic = self.last or defined[-1:]

    def _parsed(self, clause: Clause, tree: Tree) -> Iterator[Assertion]:
        if tree.label == "Alias":
            value, name = (subjects_of(part) for part in tree.all("Other"))
            if len(value) == len(name) == 1 and head(name[0].node) and not clause.has("relation"):
                yield Defines(name[0].node, value[0].node)
        elif tree.label == "Regard":
            yield Varies(keys_of(subjects_of(tree.all("Other")[0])))
        elif tree.label == "Depends":
            dependent, on = (subjects_of(part) for part in tree.all("Other"))
            yield from (Depends(key, keys_of(on)) for key in sorted(keys_of(dependent)))
        else:
            yield from self._described(clause, tree)

    def _described(self, clause: Clause, tree: Tree, *, whole: bool = True) -> Iterator[Assertion]:
        found = list(descriptions_of(tree, self.last or self.topic))
        for said in found:
            if not said.subjects:
                yield from [Unread(frozenset(), said.words)] if clause.force in SUPPOSING else ()
                continue
            keys = keys_of(said.subjects)
            if clause.denied and said.is_predicate:
                yield from (Withdraws(keys, name) for name in withdrawn(said.tags - {"random"} | set(said.values)))
            is_asserted = clause.force not in (Force.MENTIONED, Force.CRITERION)
            is_whole = whole and is_asserted and not clause.qualified
            for assertion in assertions_of(said, whole=is_whole or not (said.tags or said.values or said.others)):
                if not (isinstance(assertion, Declares) and said.is_predicate and not is_asserted):
                    yield from (
                        [] if clause.denied and not self.assumed and isinstance(assertion, Unread) else [assertion]
                    )
            if clause.cue == "for" and "general" in said.words.split():
                yield Withdraws(keys)
        self.last = found[0].subjects if found else _named(clause.tokens, "math")
        self.topic = self.last if found and (found[0].is_predicate or clause.force in SUPPOSING) else self.topic
        if tree.label == "Phrase" and not found and not clause.has("relation") and self.assumed:
            yield Unread(keys_of(self.last), text_of(clause.tokens))

    def _unparsed(self, clause: Clause) -> Iterator[Assertion]:
        tokens, words = clause.tokens, text_of(clause.tokens)
        named = _named(tokens)
        dropped = list(self._withdrawals(clause, keys_of(named)))
        yield from dropped
        if not clause.has("not", "need_not") and not dropped and not named and clause.force is not Force.MENTIONED:
            self.stray |= {tag for token in tokens for tag in token.kinds.get("adjective", "").split()} - {"random"}
        if not tokens or (dropped and not self.assumed):
            return
        supposes = clause.cue in ("suppose", "assuming", "if") and clause.force in SUPPOSING
        describes = clause.has(*_VERBS) and clause.has(*_QUALITIES) and not clause.has("relation")
        if self.assumed or (supposes and not clause.has("relation")):
            yield Unread(keys_of(named or (self.last if clause.is_remark else [])), words)
        elif named and (clause.has("acts") or describes or (clause.cue == "define" and not clause.has("relation"))):
            yield Unread(keys_of(named), words)
        elif clause.is_remark and self.last and clause.force in SUPPOSING and not clause.cues:
            yield Unread(keys_of(self.last), words)
        elif clause.has("acts") and clause.has("it", "noun") and not clause.has("relation"):
            yield Unread(keys_of(self.topic) if clause.has("it") else frozenset(), words)
        if clause.has("math"):
            yield from self._in_passing(clause)

    def _withdrawals(self, clause: Clause, keys: frozenset[str]) -> Iterator[Withdraws]:
        """ "Drop the independence assumption", and "the errors now have unequal variances"."""
        everything = (*clause.opening, *clause.tokens)
        drops = clause.denied or any("drop" in token.kinds for token in everything)
        changes = clause.force in SUPPOSING or self.turn in (Turn.OTHER, Turn.GENERAL)
        tags: set[str] = set()
        for token in clause.tokens:
            if drops or (changes and clause.has("not", "need_not")):
                tags.update(token.kinds.get("abstract", "").split(), token.kinds.get("adjective", "").split())
            if changes and not drops:
                tags.update(token.kinds.get("contrary", "").split())
        yield from (Withdraws(keys, name) for name in withdrawn(tags - {"random", "series", "real", "fixed"}))
        if drops and not tags and clause.has("assumption"):
            yield Withdraws(keys)

    def _in_passing(self, clause: Clause) -> Iterator[Assertion]:
        """The noun phrases of a clause that is not understood: "multiply by the symmetric matrix $A$"."""
        kinds, end = self.chart.kinds, clause.start + len(clause.tokens)
        ends = [False] * len(kinds)
        whole = not clause.has("not", "need_not", "modal", "qualifier", "reported", "that")
        for place in range(clause.start + 1, end):
            if "math" not in kinds[place] or not ("noun" in kinds[place - 1] or _follows_article(kinds, place)):
                continue
            start = place - 1
            while start > clause.start and not kinds[start - 1].keys().isdisjoint(_IN_NOUN_PHRASE):
                if "the" in kinds[start] or "a" in kinds[start]:
                    break
                start -= 1
            has_article = start > clause.start and not kinds[start - 1].keys().isdisjoint(("a", "the"))
            ends[place + 1] = True
            if found := best_parse(self.chart, "Phrase", start - has_article, ends):
                last = self.last
                yield from self._described(clause, found[1], whole=whole)
                self.last = last
            ends[place + 1] = False


def _follows_article(kinds: list[dict[str, str]], place: int) -> bool:
    """Whether the words before a formula are a noun phrase, and not a verb."""
    last = kinds[place - 1]
    return "tie" in last or "attribute" in last or ("word" in last and place > 1 and "the" in kinds[place - 2])
