"""One sentence, read into the context: its declarations, and its relations in the order in which to take them."""

from __future__ import annotations

from dataclasses import dataclass

from derive.latex.reading import Chain, Formula, Kind, Link, Node, ReadError, formula, head, mentions
from derive.prose.context import Context, Fact, Life, Standing
from derive.prose.cues import SUPPOSING, Mood, moods
from derive.prose.declaration import named_in
from derive.prose.declaring import declare
from derive.prose.descriptions import Gist, gist
from derive.prose.models import NAMES_PROCESS, note_model
from derive.prose.posing import value_of
from derive.prose.sentences import Math, Sentence
from derive.prose.subjects import subject
from derive.prose.supposing import (
    EQUALITIES,
    averaged,
    define,
    is_circular,
    is_moment,
    lists_entries,
    meaning_of,
    signature_of,
    state,
    suppose,
)
from derive.terms import Sort

_IDENTITY = {"I", r"\mathbf{I}"}


@dataclass(frozen=True)
class Statement:
    """One chain of relations, with what its sentence does with it."""

    math: Math
    chain: Chain
    mood: Mood


@dataclass(frozen=True)
class Passage:
    gist: Gist
    formulas: dict[Math, Formula]
    statements: list[Statement]
    words: str


def enter(context: Context, sentence: Sentence) -> Passage:
    """Enter the sentence's declarations. Its relations are left to the caller, who may want to check them."""
    context.end(Life.PARAGRAPH if sentence.opens_paragraph else Life.SENTENCE)
    understood = gist(sentence)
    first = sentence.atoms[0]
    if isinstance(first, Math) and first.display and context.expects_condition and not sentence.opens_paragraph:
        understood.moods[first] = Mood.CONDITION  # "Set each derivative to zero." came just before
    context.expects_condition = not sentence.formulas and Mood.CONDITION in moods(sentence)
    formulas = {math: formula(math.text, context.macros) for math in sentence.formulas}
    words = " ".join(atom for atom in sentence.atoms if isinstance(atom, str))
    if NAMES_PROCESS.search(words):
        context.stray.add("process")
    declare(context, understood, formulas)
    for math, word in understood.tied.items():
        if math in formulas and not math.display and not _relates(formulas[math]):
            context.doubt((one.key for one in named_in(formulas[math]) if one.key), f"the text says “{word}” of it")
    statements = [
        each for math, parsed in formulas.items() for each in _statements(math, parsed, understood.moods[math])
    ]
    return Passage(understood, formulas, _in_order(statements), words)


def _relates(parsed: Formula) -> bool:
    return any(sign.text in EQUALITIES for chain in parsed.chains for sign in chain.signs)


def _statements(math: Math, parsed: Formula, mood: Mood) -> list[Statement]:
    found: list[Statement] = []
    for chain in parsed.chains:
        own = mood
        if chain.link is Link.WHERE:
            own = Mood.DEFINITION
        elif chain.link in (Link.IMPLIES, Link.IFF) and mood is not Mood.DENIED:
            own = Mood.CONSEQUENCE
        elif chain.label is not None and chain.label.core.text == "H" and chain.label.kind is Kind.SUB:
            own = Mood.LOCAL
        elif found and math.display and mood in (Mood.DEFINITION, Mood.LOCAL) and head(chain.sides[0]) is None:
            own = Mood.PLAIN if chain.signs and chain.signs[0].text == "=" else mood
        if chain.signs or chain.sides[0].kind is Kind.UNREADABLE:
            found.append(Statement(math, chain, own))
    return found


def _in_order(statements: list[Statement]) -> list[Statement]:
    """ "$a = b$, where $b = c$" and "$a = b$ for $c > 0$" are taken back to front."""
    claims = [place for place, statement in enumerate(statements) if statement.mood not in SUPPOSING]

    def position(place: int) -> tuple[int, int]:
        if _declares(statements[place]):
            return -1, place
        earlier = [claim for claim in claims if claim < place]
        if place in claims or not earlier:
            return place, 1
        trails = claims[0] == 0 or claims[-1] < place
        if not trails and statements[place].mood is not Mood.DEFINITION:
            return place, 1
        formula_start = next(at for at in claims if statements[at].math is statements[earlier[-1]].math)
        return formula_start, 0

    return [statements[place] for place in sorted(range(len(statements)), key=position)]


def _declares(statement: Statement) -> bool:
    signs = [sign.text for sign in statement.chain.signs]
    return signs == [r"\in"] or (signs == [r"\sim"] and statement.mood in SUPPOSING)


def is_constant(node: Node) -> bool:
    return not any(key.partition("_")[0] not in _IDENTITY for key in mentions(node) - _sizes_of_identity(node))


def _sizes_of_identity(node: Node) -> set[str]:
    return {part.args[1].latex for part in node.walk() if part.kind is Kind.SUB and part.args[0].text in _IDENTITY}


def is_new(context: Context, node: Node) -> bool:
    """Whether this is a symbol that the text has not used before."""
    written = head(node)
    if written is None or not written.is_pattern or written.base in _IDENTITY:
        return False
    one = subject(node)
    keys = {one.key, written.key, written.key.removesuffix("^{2}")}
    return not any(key in context.seen or context.meanings(key) for key in keys)


def take(context: Context, statement: Statement, step: Node, *, where: str = "") -> str:
    """Take a relation as given, and say as what. With `where`, later rows may follow from it.

    Raises `ReadError` if it is a definition whose right side has no value.
    """
    chain, mood = statement.chain, statement.mood
    life = Life.SENTENCE if mood is Mood.LOCAL else Life.DOCUMENT
    left, right = step.args[::-1] if step.text == "=:" else step.args
    if step.text not in EQUALITIES:
        if mood not in SUPPOSING and step.text not in (r"\in", r"\sim"):
            suppose(context, chain, step, Life.SECTION, Standing.POSSIBLE)
        else:
            suppose(context, chain, step, life)
        return "a law" if step.text == r"\sim" else "a declaration" if step.text == r"\in" else "a condition"
    step = Node(Kind.RELATION, "=", (left, right), step.span)
    if lists_entries(context, left, right):
        return f"names the entries of ${left.latex}$"
    written = head(left)
    is_table = (
        any(part.kind in (Kind.MATRIX, Kind.LIST, Kind.CASES) for part in right.walk()) and right.kind is not Kind.LIST
    )
    if (
        written is not None
        and not written.arguments
        and not is_table
        and (is_constant(right) or right.kind is Kind.LIST)
    ):
        _assign(context, statement, step)
        return f"a value of ${left.latex}$"
    if not is_circular(context, left, right):
        if mood is Mood.LOCAL and meaning_of(context, left, right) is not None:
            suppose(context, chain, step, life)
            return "a condition"
        _define(context, left, right, life if not is_new(context, left) else Life.DOCUMENT)
        note_model(context, step, named="process" in context.stray)
        return f"defines ${left.latex}$"
    if is_new(context, right) and not is_circular(context, right, left) and not _is_own_moment(context, left):
        _define(context, right, left, Life.DOCUMENT)
        return f"defines ${right.latex}$"
    if written is not None and not written.subscripts and written.key in mentions(right) and not written.arguments:
        context.doubt([written.key], "it is updated in place")
    is_recurrence = written is not None and bool(written.subscripts) and written.base in mentions(right)
    gives_moment = _is_own_moment(context, left) and not any(averaged(right))
    if mood in SUPPOSING or is_recurrence or gives_moment or step.args[0].core.text == "B":
        if is_recurrence:
            for old in context.facts(written.base if written else ""):
                old.alive &= old.pinned or bool(old.name) or not old.indices or mood not in SUPPOSING
        suppose(context, chain, step, life)
    if where and mood is not Mood.LOCAL:
        context.add_condition(Fact(nodes=(step,), subjects=mentions(step), where=where))
    note_model(context, step, named="process" in context.stray)
    return "a model" if is_recurrence else "a condition"


def _is_own_moment(context: Context, node: Node) -> bool:
    """Whether this is a moment of symbols that nothing defines, so that only the text can say what it is."""
    if not is_moment(node) or not node.factors[1].args:
        return False
    parts = [subject(item) for item in node.factors[1].args[0].items]
    return all(part.key and not context.meanings(part.key) for part in parts)


def _assign(context: Context, statement: Statement, step: Node) -> None:
    """A number for a symbol holds for the example at hand, and gives way to the next."""
    one = subject(step.args[0])
    for fact in context.facts(one.key) if statement.mood is not Mood.LOCAL else ():
        fact.alive &= fact.pinned or fact.name != "value" or fact.nodes[0].args[0] != step.args[0]
    lasting = statement.mood in (Mood.DEFINITION, Mood.SUPPOSITION) or statement.math.display
    life = Life.SENTENCE if statement.mood is Mood.LOCAL else Life.SECTION if lasting else Life.PARAGRAPH
    if step.args[1].kind is Kind.LIST:
        standing = Standing.STATED if statement.mood is Mood.LOCAL else Standing.POSSIBLE
        state(context, [one], step, name="value", life=min(life, Life.PARAGRAPH), standing=standing, each=False)
    else:
        state(context, [one], step, name="value", life=life, each=not statement.chain.conditions)
    context.account([one.key])


def _define(context: Context, left: Node, body: Node, life: Life) -> None:
    signature = signature_of(left, body)
    try:
        reading = value_of(context, body)
        if reading.term.sort is not Sort.VALUE or reading.loose:
            raise ReadError(f"${body.latex}$ has no one value", body.span)
    except ReadError:
        if signature is not None:
            for old in context.meanings(signature.key):
                old.alive &= old.signature != signature
            context.doubt([signature.key], "its definition could not be read")
        raise
    define(context, left, body, life)
    if (
        body.kind is Kind.GROUP
        and body.args
        and body.args[0].kind is Kind.LIST
        and body.args[0].args[0].kind is not Kind.GROUP
    ):
        context.doubt([left.latex], "it is written as a row, and may be meant as a column")


def assume(context: Context, sentence: Sentence) -> list[str]:
    """Take all of a sentence as given. Gives what was not understood of it."""
    passage = enter(context, sentence)
    missed = [f"“{word}”" for word in (*passage.gist.loaded, *passage.gist.hedges)]
    missed += [
        f"“{' '.join(one.unread)}”"
        for one in passage.gist.descriptions
        if one.unread and (one.is_tied or one.tags or not one.is_named)
    ]
    for statement in passage.statements:
        supposed = Statement(statement.math, statement.chain, Mood.DEFINITION)
        try:
            if bad := next((side for side in statement.chain.sides if side.kind is Kind.UNREADABLE), None):
                raise ReadError(bad.text, bad.span)
            for place in range(len(statement.chain.signs)):
                take(context, supposed, statement.chain.step(place))
            for condition in statement.chain.conditions:
                if condition.kind is Kind.RELATION and condition.args[1].kind is not Kind.LIST:
                    take(context, supposed, condition)
        except ReadError as error:
            missed.append(f"${statement.math.text}$ ({error.cause})")
    if not (missed or passage.statements or passage.gist.descriptions or "frobenius" in passage.gist.stray):
        missed.append(f"“{passage.words}”")
    return missed
