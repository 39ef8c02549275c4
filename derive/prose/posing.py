"""A written step and the context that bears on it, typed together as a claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from derive.latex.reading import Hint, Kind, Node, ReadError, Reading, Scope, mentions, read, readings
from derive.prose.context import Context, Fact, Meaning, Standing
from derive.prose.supposing import averaged
from derive.terms import (
    AVERAGING,
    ONE,
    TRUE,
    Claim,
    Op,
    Sort,
    Term,
    TermError,
    all_of,
    between,
    forall,
    implies,
    subterms,
    unnamed,
)

MAX_HYPOTHESES = 24


@dataclass(frozen=True)
class Setting:
    """One choice of what to take from the context."""

    meanings: tuple[Meaning, ...] = ()
    facts: tuple[Fact, ...] = ()
    asides: tuple[Node, ...] = ()  # the step's own side conditions
    declared: frozenset[str] = frozenset()  # the keys whose declarations count
    near: frozenset[str] = frozenset()  # the keys that the step and its definitions mention
    terms: tuple[Term, ...] = ()  # hypotheses that come typed
    constant: frozenset[str] = frozenset()  # keys that there is no reason to think random


@dataclass(frozen=True)
class Posed:
    claim: Claim
    bare: Claim  # with only the step's own side conditions
    reading: Reading
    setting: Setting
    used: tuple[Fact, ...]  # the facts that became hypotheses
    complete: bool  # false if something stated of the step's symbols could not be typed together with it


def everything(context: Context, nodes: Sequence[Node], asides: Sequence[Node] = ()) -> Setting:
    """All the definitions and facts within reach of some formulas."""
    keys = context.reach(frozenset().union(*map(mentions, (*nodes, *asides))))
    ordered = sorted(keys)
    facts = list(dict.fromkeys(fact for key in ordered for fact in context.facts(key)))
    facts.sort(key=lambda fact: fact.paragraph)
    meanings = tuple(meaning for key in ordered for meaning in context.meanings(key))
    near = frozenset(context.through_definitions(mentions(nodes[0]))) if nodes else frozenset()
    constant = _constants(context, nodes[0], near) if nodes else frozenset()
    return Setting(
        meanings, tuple(facts[-MAX_HYPOTHESES:]), tuple(asides), frozenset(keys), near, context.hypotheses, constant
    )


def _constants(context: Context, step: Node, near: frozenset[str]) -> frozenset[str]:
    """Where the text says what is random, the $a$ of $E[aX] = a E[X]$ is not, whatever letter it is."""
    random = {key for key, symbol in ((key, context.symbols.get(key)) for key in near) if symbol and symbol.hint.random}
    insides = [context.through_definitions(mentions(inside)) for inside in averaged(step)]
    if not random or not insides:
        return frozenset()
    unexplained = set().union(*(keys for keys in insides if keys.isdisjoint(random)))
    within = {id(part) for inside in averaged(step) for part in inside.walk()}
    outside = {part.text for part in step.walk() if part.kind is Kind.NAME and id(part) not in within}
    described = {key for key in near if key in context.symbols and context.symbols[key].hint.form is not None}
    return frozenset((described | context.through_definitions(outside & near)) - random - unexplained)


def of_this_section(context: Context, whole: Setting, *, near: bool = False) -> Setting:
    """Without what earlier sections said. With `near`, also without the shapes declared many paragraphs ago."""
    dropped = {
        key
        for key in whole.declared & context.symbols.keys()
        if context.is_stale(key) or (near and context.is_far(key))
    }
    return replace(
        whole,
        meanings=tuple(meaning for meaning in whole.meanings if meaning.pinned or context.is_current(meaning.section)),
        facts=tuple(fact for fact in whole.facts if fact.pinned or context.is_current(fact.section)),
        declared=whole.declared - dropped,
    )


def scope_of(context: Context, setting: Setting) -> Scope:
    scope = Scope(macros=context.macros, frobenius=context.frobenius)
    scope.declare(*context.fixed.values())
    for key in sorted(setting.declared.intersection(context.symbols)):
        symbol = context.symbols[key]
        if symbol.operator is not None:
            scope.operators[key] = symbol.operator
            continue
        if key not in context.fixed and any(value is not None for value in vars(symbol.hint).values()):
            scope.hints[key] = symbol.hint
        lengths = (symbol.hint.rows, symbol.hint.columns, *(symbol.members or ()))
        for size in (size for length in lengths if length is not None for size in length.free):
            if not any(meaning.signature.key == size.name for meaning in setting.meanings):
                scope.declare(size)
        if symbol.part_of is not None and symbol.part_of[1] in setting.declared:
            getattr(scope, symbol.part_of[0])[key] = symbol.part_of[1]
        if symbol.members is not None:
            scope.ranges[key] = symbol.members
        if "averaged" in symbol.tags:
            scope.means.add(key)
    for key in setting.constant.difference(context.fixed, scope.operators, scope.entries):
        scope.hints[key] = replace(scope.hints.get(key, Hint()), random=False)
    for meaning in setting.meanings:
        scope.define(meaning.left, meaning.body)
    return scope


def value_of(context: Context, node: Node) -> Reading:
    """One expression, read under the definitions that are not merely possible.

    If it makes sense only without what earlier sections said of its symbols, that is forgotten.
    """
    setting = everything(context, [node])
    firm = tuple(meaning for meaning in setting.meanings if meaning.standing is not Standing.POSSIBLE)
    setting = replace(setting, meanings=firm)
    try:
        return read(node, scope_of(context, setting))
    except ReadError:
        if (own := of_this_section(context, setting, near=True)) == setting:
            raise
    reading = read(node, scope_of(context, own))
    for key in sorted(
        mentions(node) & (setting.declared - own.declared) | set(filter(context.is_stale, mentions(node)))
    ):
        context.forget(key)
    return reading


def propositions(context: Context, facts: Sequence[Fact]) -> list[Term]:
    """What these facts state, typed together. Raises `ReadError` if they cannot be."""
    nodes = [node for fact in facts for node in (*fact.nodes, *fact.premises)]
    if not nodes:
        return []
    terms = iter(read(nodes, scope_of(context, everything(context, nodes))).terms)
    try:
        return [_offer(fact, terms).term for fact in facts]
    except TermError as error:
        raise ReadError(str(error)) from error


def pose(scope: Scope, step: Node, setting: Setting, limit: int) -> Iterator[Posed]:
    """The claim under each reasonable reading, likeliest first. Raises `ReadError` if there is none."""
    nodes = [*setting.asides, *(node for fact in setting.facts for node in (*fact.nodes, *fact.premises))]
    for reading in readings(step, scope, limit, extra=nodes):
        conclusion, terms = reading.term, iter(reading.extra)
        if conclusion.sort is not Sort.PROPOSITION:
            raise ReadError("this is a value, and not a statement that could be true or false", step.span)
        written = list(islice(terms, len(setting.asides)))
        asides = [term for term in written if term is not None and term.sort is Sort.PROPOSITION]
        complete = len(asides) == len(written)
        if conclusion.op is Op.IMPLIES and not conclusion.args[0].is_random:
            asides.append(conclusion.args[0])
            conclusion = conclusion.args[1]
        offered: list[_Offer] = []
        for fact in setting.facts:
            try:
                offered.append(_offer(fact, terms))
            except TermError:
                complete &= fact.standing is not Standing.STATED or fact.subjects.isdisjoint(setting.near)
        offered += [_Offer(None, condition, condition.free, True) for condition in reading.conditions]
        taken = _bearing(all_of(conclusion, *asides), offered)
        own = (*asides, *(offer.term for offer in taken if offer.fact is None))
        said = (*(offer.term for offer in taken if offer.fact is not None), *setting.terms)
        used = tuple(offer.fact for offer in taken if offer.fact is not None)
        claim, bare = (Claim(conclusion, tuple(_conjuncts(all_of(*parts)))) for parts in ((*own, *said), own))
        yield Posed(claim, bare, reading, setting, used, complete)


@dataclass(frozen=True)
class _Offer:
    fact: Fact | None
    term: Term
    about: frozenset[Term]
    implied: bool = False  # by the notation of some formula, which may not be the step


def _offer(fact: Fact, terms: Iterator[Term | None]) -> _Offer:
    """Make the fact of the next few terms. Raises `TermError` if they do not suit it."""
    found = [term for term in islice(terms, len(fact.nodes) + len(fact.premises)) if term is not None]
    if len(found) < len(fact.nodes) + len(fact.premises):
        raise TermError("a part of it could not be read")
    values, premises = found[: len(fact.nodes)], found[len(fact.nodes) :]
    term = fact.build(*values) if fact.build else values[0]
    if term.sort is not Sort.PROPOSITION:
        raise TermError("not a proposition")
    is_law = term.op is Op.DISTRIBUTED or (term.op is Op.EQ and unnamed(term.args[0]).op in _MOMENTS)
    about = values[0].free if fact.build else term.args[0].free if is_law and not fact.where else term.free
    indices = sorted((s for s in term.free if s.is_integer and s.name in fact.indices), key=lambda symbol: symbol.name)
    limits = [limit for index in indices for limit in _limits(index, term)]
    if premises or limits:
        term = implies(all_of(*dict.fromkeys([*limits, *premises])), term)
    return _Offer(fact, forall(indices, term), about.difference(indices))


_MOMENTS = (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE)


def _limits(index: Term, term: Term) -> Iterator[Term]:
    """An index runs over all integers, unless it picks from a vector or a matrix."""
    for part in subterms(term):
        if part.op in (Op.ENTRY, Op.ROW, Op.COLUMN):
            shape = part.args[0].shape[::-1] if part.op is Op.COLUMN else part.args[0].shape
            yield from (
                between(ONE, index, size) for at, size in zip(part.args[1:], shape, strict=False) if at is index
            )


def _bearing(goal: Term, offered: list[_Offer]) -> list[_Offer]:
    """The hypotheses that are linked to the goal, directly or through others."""
    if not _averages(goal):
        # Moments and independence say nothing of one outcome, though they may say something of their own symbols.
        offered = [offer for offer in offered if not _averages(offer.term) or _restricts_outcomes(offer, goal)]
    linked = set(goal.free)
    taken: list[_Offer] = []
    while more := [offer for offer in offered if offer not in taken and _bears(offer, linked)]:
        taken += more
        linked.update(*(offer.term.free for offer in more))
    return [offer for offer in offered if offer in taken]


def _averages(term: Term) -> bool:
    return any(part.op in AVERAGING and part.op is not Op.ALMOST_SURELY for part in subterms(term))


def _restricts_outcomes(offer: _Offer, goal: Term) -> bool:
    is_process = any(part.op in (Op.DISTRIBUTED, Op.STATIONARY, Op.WHITE_NOISE) for part in subterms(offer.term))
    return is_process or any(not symbol.is_random and not symbol.is_integer for symbol in offer.term.free & goal.free)


def _bears(offer: _Offer, linked: set[Term]) -> bool:
    """A shared size or index links only a hypothesis that is about nothing else."""
    if offer.term.op is Op.INDEPENDENT:
        return all(any(symbol.is_random for symbol in side.free & linked) for side in offer.term.args)
    wanted = {symbol for symbol in offer.about if not symbol.is_integer or symbol.is_random} or offer.about
    return linked.issuperset(wanted) if offer.implied else not linked.isdisjoint(wanted)


def _conjuncts(term: Term) -> Iterator[Term]:
    if term.op is Op.AND:
        for part in term.args:
            yield from _conjuncts(part)
    elif term is not TRUE and not (term.op is Op.FORALL and term.args[1] is TRUE):
        yield term
