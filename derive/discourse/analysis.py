"""All that one sentence says."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from derive.discourse.assertions import SUPPOSING, Analysis, Force, Said, Turn, Unread, Withdraws
from derive.discourse.chart import Chart
from derive.discourse.circumstances import circumstances
from derive.discourse.clauses import NEGATIONS, Clause, clauses_of, kinds_of
from derive.discourse.cues import cues_of
from derive.discourse.forces import give_forces
from derive.discourse.grammar import GRAMMAR
from derive.discourse.headings import heading_of
from derive.discourse.reader import Reader
from derive.discourse.relations import INDEPENDENT
from derive.discourse.stances import mark_stances
from derive.discourse.subjects import subject, subjects
from derive.discourse.text import Math, Sentence
from derive.discourse.tokens import TELLING, WordToken, tags_of, tokenise
from derive.latex.reading import Formula, Kind, Node, mentions

_DERIVATIVE = re.compile(r"\\partial|\\nabla|\\frac\s*\{\s*(\\mathrm\s*\{?\s*)?d|'\s*\(")
_ORDERS = ("<", ">", r"\le", r"\ge", r"\ne")
_HEAD = 6  # words
_TELLING = (*TELLING, "turn", "wrong", "assumed", "assumption", "unusual")
_TURNS = (Turn.FURTHER, Turn.GENERAL, Turn.OTHER, Turn.EXAMPLE)  # the first that is signalled counts
_ANNOUNCING = ("define", "suppose", "consider", "pick", "assuming", "if")


def analyse(
    sentence: Sentence, formulas: Mapping[Math, Formula], topic: tuple[Node, ...] = (), *, assumed: bool = False
) -> Analysis:
    """`topic` is what "it" would mean. With `assumed`, every clause is a supposition."""
    opens, start = ("", 0) if assumed else heading_of(sentence.atoms)
    tokens = tokenise(sentence.atoms[start:], formulas)
    if not (assumed or opens or _is_telling(tokens)):
        return Analysis(cues=frozenset(cues_of(sentence)))
    chart = Chart(GRAMMAR, tokens)
    default = Force.SUPPOSED if assumed or opens in ("assumption", "case") else Force.STATED
    clauses = clauses_of(chart, gapped=default in SUPPOSING)
    give_forces(clauses, default)
    mark_stances(clauses, is_question="?" in sentence.atoms[-2:])
    if assumed and any(clause.cue in ("if", "iff") for clause in clauses):
        for clause in clauses:  # an implication supposes neither of its sides
            clause.force = Force.MENTIONED
    is_case = opens in ("case", "example") or (sentence.is_item and any(map(_supposes, clauses[:1])))
    turn = Turn.OTHER if is_case else _turn(clauses)
    asserted = [clause for clause in clauses if clause.is_asserted and clause.has("member")]
    limits = _steps((clause for clause in clauses if clause.cue == "for"), *_ORDERS)
    # An assumption is short, so the laws of its earlier sentences go along with the topic.
    laws = _laws([*(node for node in topic if node.kind is Kind.RELATION), *_steps(asserted, r"\sim")])
    reader = Reader(
        [subject(node) for node in topic if node.kind is not Kind.RELATION], turn, laws, limits, assumed=assumed
    )
    forces: list[tuple[Math, Force]] = []
    said: list[Said] = []
    for place, clause in enumerate(clauses):
        found = [
            *reader.read(clause),
            *(() if assumed else circumstances(clause, clauses[:place], clauses[place + 1 :])),
        ]
        said += [Said(assertion, force, len(forces)) for assertion, force in found]
        forces += [(token.math, _force(token, clause, assumed)) for token in clause.tokens if token.math]
    if turn is Turn.NONE and any(one.assertion == Withdraws(frozenset()) for one in said):
        turn = Turn.GENERAL
    if any(map(_notes_independence, (formulas[math] for math in sentence.formulas))):
        said.append(Said(Unread(frozenset(), "independence", is_reason=True), Force.CASE, 0))
    cues = cues_of(sentence) | reader.stray | _cues(clauses)
    following = tuple(one.node for one in reader.topic or reader.inherited)
    following += tuple(dict.fromkeys(laws.values())) if assumed else ()
    return Analysis(tuple(forces), tuple(dict.fromkeys(said)), turn, opens, frozenset(cues), following)


def _steps(clauses: Iterable[Clause], *signs: str) -> list[Node]:
    """The relations with these signs."""
    chains = (chain for clause in clauses for token in clause.tokens if token.formula for chain in token.formula.chains)
    return [chain.step(place) for chain in chains for place, sign in enumerate(chain.signs) if sign.text in signs]


def _notes_independence(parsed: Formula) -> bool:
    r"""As "\overset{ind}{=}" and a trailing "(indep.)" do."""
    notes = (sign.note for chain in parsed.chains for sign in chain.signs if sign.text == "=")
    is_equation = any(sign.text == "=" for chain in parsed.chains for sign in chain.signs[:1])
    return is_equation and any(map(INDEPENDENT.search, (*notes, *parsed.remarks)))


def _laws(steps: Sequence[Node]) -> dict[str, Node]:
    return {one.key: step for step in steps for one in subjects(step.args[0]) if one.key}


def _is_telling(tokens: Sequence[WordToken]) -> bool:
    """A sentence with no formula or quality can assert nothing, and many have none."""
    return not kinds_of(tokens).isdisjoint(_TELLING) or not tags_of(tokens, "cue").isdisjoint(_ANNOUNCING)


def _cues(clauses: Sequence[Clause]) -> set[str]:
    cues = {"supposing" for clause in clauses if clause.cue in _ANNOUNCING and clause.force is not Force.CASE}
    if any(clause.has("wrong") for clause in clauses) and not any(clause.has("relation") for clause in clauses):
        if any(clause.has("ahead") for clause in clauses):
            cues.add("wrong_ahead")
        elif any(clause.begins("demonstrative") and clause.has("wrong") for clause in clauses):
            cues.add("wrong_before")
    return cues


def _turn(clauses: Sequence[Clause]) -> Turn:
    """A word such as "now" turns only at the head of a sentence, and where something is supposed or changed."""
    supposes = any(map(_supposes, clauses[:2]))
    names = _turns_of_title(clauses[0]) if len(clauses) == 1 else set()
    for clause in clauses[:2]:
        changes = _changes(clause)
        head = clause.tokens[: _HEAD if changes else 2 if clause is clauses[0] else 0]
        found = tags_of([*clause.opening, *head], "turn")
        names |= found if supposes or changes else found & {"general", "example", "away"}
    names |= {name for sign, name in (("first", "example"), ("away", "other")) if sign in names}
    names |= {"other"} if clauses and clauses[0].opens_like("Hypothetical") else set()
    return next((turn for turn in _TURNS if turn.value in names), Turn.NONE)


def _turns_of_title(clause: Clause) -> set[str]:
    """Such as "Correlated errors" and "The general case"."""
    if not clause.is_remark or len(clause.tokens) > _HEAD or clause.has("math", "it"):
        return set()
    return (tags_of(clause.tokens, "turn") & {"general", "example"}) | ({"other"} if _changes(clause) else set())


def _changes(clause: Clause) -> bool:
    is_dropped = clause.has("drop") and clause.has("abstract", "assumption")
    return is_dropped or clause.has("contrary", "unassumes") or (clause.has(*NEGATIONS) and clause.has("adjective"))


def _supposes(clause: Clause) -> bool:
    """ "Now let $y = 2x$" only goes on with the work."""
    if clause.cue == "define":
        values = (
            token.formula.chains[0].sides[-1]
            for token in clause.tokens
            if token.formula and token.kinds.get("relation") == "="
        )
        return clause.has("word", "bound", "member") or not all(map(mentions, values))
    return clause.cue in _ANNOUNCING and (
        clause.cue not in ("if", "pick") or clause.tree is not None or clause.begins("one")
    )


def _force(token: WordToken, clause: Clause, assumed: bool) -> Force:
    if clause.force is Force.MENTIONED or clause.is_conditional(token):
        return Force.MENTIONED
    if assumed:
        return Force.SUPPOSED
    chains = token.formula.chains if token.formula and "equation" in token.kinds else ()
    is_zero = bool(chains) and chains[0].sides[-1].latex in ("0", r"\mathbf{0}")
    if is_zero and clause.cue in ("define", "setting") and _DERIVATIVE.search(token.text):
        return Force.REQUIRED
    return clause.force
