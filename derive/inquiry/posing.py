"""A written step and some of its premises, typed together as a claim."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from derive.discourse import Declares, Defines, Supposes, proposition
from derive.inquiry.factoring import factorisations
from derive.inquiry.parts import summands
from derive.inquiry.roots import causal
from derive.latex.reading import Hint, Kind, Node, ReadError, Reading, Scope, ShapeClash, head, mentions, read, readings
from derive.latex.reading.heads import is_capital
from derive.scoping import Obligation, Standing
from derive.scoping.forms import averaged, sides, signature_of
from derive.scoping.obligation import IN_FORCE
from derive.terms import (
    AVERAGING,
    ONE,
    TRUE,
    Claim,
    Domain,
    Op,
    Sort,
    Term,
    TermError,
    all_of,
    between,
    conjuncts,
    declare,
    eq,
    forall,
    fresh,
    implies,
    integer,
    substitute,
    subterms,
    unnamed,
)

MAX_READINGS = 4
_THRESHOLD = re.compile(r"[a-df-z]|\\(delta|lambda|tau|alpha)")
_MOMENTS = (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE)
_DEFINING = frozenset({*IN_FORCE, Standing.CONDITION, Standing.UNDECIDED})


@dataclass(frozen=True)
class Setting:
    """A scope for the reader, made from an obligation's declarations and definitions."""

    obligation: Obligation
    scope: Scope
    definitions: Mapping[int, Defines]  # by their places among the premises
    opaque: Mapping[str, Node]  # symbols whose definitions could not be read, with their right sides

    def with_hints(self, hints: Mapping[str, Hint]) -> Setting:
        scope = self.scope.copy()
        for key, hint in hints.items():
            scope.hint(key, hint)
        return replace(self, scope=scope)

    def without(self, places: Collection[int]) -> Setting:
        """With the definitions at these places left out."""
        scope, bodies = self.scope.copy(), [self.definitions[place].body for place in places]
        scope.definitions = {sign: one for sign, one in scope.definitions.items() if one.body not in bodies}
        kept = {place: said for place, said in self.definitions.items() if place not in places}
        return replace(self, scope=scope, definitions=kept)

    def with_other_lists(self, step: Node) -> Iterator[Setting]:
        r"""A list says little of a shape: $v = [1, 0]$ may be a column, and $(x_1, \dots, x_n)^\top$ a matrix."""
        used = self.definitions_of(step)
        if plain := [said for said in used.values() if _is_plain_list(said.body)]:
            scope = self.scope.copy()
            for said in plain:
                scope.define(said.left, Node(Kind.SUP, "", (said.body, Node(Kind.NAME, r"\top"))))
            yield replace(self, scope=scope)
        if stacked := [
            place for place, said in used.items() if is_capital(_key(said)) and _is_plain_list(said.body.core)
        ]:
            yield self.without(stacked)

    def definitions_of(self, *nodes: Node) -> dict[int, Defines]:
        """Those that these formulas use, directly or through others."""
        keys, found = set().union(*map(mentions, nodes)), dict[int, Defines]()
        while more := {
            place: said
            for place, said in self.definitions.items()
            if place not in found and _key(said).removesuffix("^{2}") in keys
        }:
            found |= more
            keys.update(*(mentions(said.body) for said in more.values()))
        return found

    def reach(self, *nodes: Node) -> frozenset[str]:
        """The symbols of these formulas and of the definitions that they use."""
        bodies = [said.body for said in self.definitions_of(*nodes).values()]
        return frozenset().union(*map(mentions, (*nodes, *bodies)))


def _is_plain_list(node: Node) -> bool:
    is_list = node.is_a(Kind.GROUP, "[]", "()") and bool(node.args) and node.args[0].kind is Kind.LIST
    return is_list and all(item.core.kind is not Kind.GROUP for item in node.args[0].args)


def _key(said: Defines) -> str:
    signature = signature_of(said.left, said.body)
    return "" if signature is None else signature.key


def setting_for(
    obligation: Obligation, standings: Collection[Standing] = _DEFINING, *, distant: bool = True
) -> Setting:
    """With the definitions of these standings. Without `distant`, what ended sections declared is left out."""
    scope = Scope(
        frobenius="frobenius" in obligation.cues, values=set(obligation.values), variables=list(obligation.varying)
    )
    scope.declare(*sorted({symbol for term in obligation.typed for symbol in term.free}, key=lambda symbol: symbol.key))
    premises = [
        (place, content, standing)
        for place, (content, standing) in enumerate(obligation.premises)
        if distant or standing is not Standing.DISTANT
    ]
    definitions = {
        place: said for place, said, standing in premises if isinstance(said, Defines) and standing in standings
    }
    for _, said, _ in premises:
        if isinstance(said, Declares):
            _declare(scope, said, {_key(one) for one in definitions.values()})
    for said in definitions.values():
        scope.define(said.left, said.body)
    setting = Setting(obligation, scope, definitions, {})
    return setting.with_hints(
        dict.fromkeys(_constants(setting) | _thresholds(setting) | _regressors(setting), Hint(random=False))
    )


def _declare(scope: Scope, said: Declares, defined: set[str]) -> None:
    if said.operator is not None:
        scope.operators[said.key] = said.operator
        return
    if said.key not in scope.symbols and said.hint != Hint():
        scope.hint(said.key if said.key in defined else said.key.removesuffix("^{2}"), said.hint)
    for length in (said.hint.rows, said.hint.columns, *(said.members or ())):
        scope.declare(*(size for size in (() if length is None else length.free) if size.name not in defined))
    if said.part_of is not None:
        getattr(scope, said.part_of[0])[said.key] = said.part_of[1]
    if said.members is not None:
        scope.ranges[said.key] = said.members
    if said.density:
        scope.densities.add(said.key)
    if said.averaged:
        scope.means.add(said.key)


def _constants(setting: Setting) -> frozenset[str]:
    """Where the text says what is random, and that explains each moment, its other typed symbols are constants."""
    hints, step = setting.scope.hints, setting.obligation.step
    random = {key for key in setting.reach(step) if key in hints and hints[key].random}
    operands = [setting.reach(operand) for operand in averaged(step)]
    if not random or not operands:
        return frozenset()
    unexplained = set().union(*(keys for keys in operands if keys.isdisjoint(random)))
    typed = {key for key in setting.reach(step) if key in hints and hints[key].form is not None}
    kept = {*setting.scope.symbols, *setting.scope.entries, *setting.obligation.described}
    return frozenset(typed - random - unexplained - kept)


def _regressors(setting: Setting) -> frozenset[str]:
    r"""In $y_i = a + b x_i + e_i$, where the text makes the last term random, the small letters before it are fixed."""
    hints, found = setting.scope.hints, set[str]()
    for said in setting.definitions_of(setting.obligation.step).values():
        *terms, last = summands(said.body)
        if terms and (noise := head(last)) is not None and hints.get(noise.base, Hint()).random:
            found.update(key for term in terms for key in mentions(term) if not is_capital(key))
    kept = {*setting.scope.symbols, *setting.obligation.restricted, *map(_key, setting.definitions.values())}
    return frozenset(key for key in found - kept if "_" not in key and hints.get(key, Hint()).random is None)


def _thresholds(setting: Setting) -> frozenset[str]:
    r"""In an event such as $|X - \mu| \ge t$, which has its random quantity, the other small letters are numbers."""
    scope, found = setting.scope, set[str]()
    for event in (
        part for side in sides(setting.obligation.step) for part in side.walk() if part.kind is Kind.RELATION
    ):
        random = {key: scope.hints.get(key, Hint()).random for key in setting.reach(event)}
        if any(is_random or (is_random is None and is_capital(key)) for key, is_random in random.items()):
            found.update(key for key in mentions(event) if random[key] is None and _THRESHOLD.fullmatch(key))
    return frozenset(found - scope.symbols.keys() - {_key(said) for said in setting.definitions.values()})


def without_unreadable(setting: Setting, step: Node) -> Setting | None:
    """The setting less the definitions that cannot be read, whose symbols are then arbitrary. None if all can be."""
    plainer = setting
    for place, said in sorted(setting.definitions_of(step).items()):
        try:
            reading = read(said.body, plainer.scope)
            if reading.term.sort is Sort.VALUE and not reading.loose:
                continue
        except ReadError:
            pass
        plainer = replace(plainer.without([place]), opaque={**plainer.opaque, _key(said): said.body})
    return None if plainer.opaque == setting.opaque else plainer


@dataclass(frozen=True)
class Hypothesis:
    place: int | None  # among the premises; None for one that the step itself or its notation brings
    term: Term
    about: frozenset[Term]  # the symbols that it constrains
    is_causality: bool = False  # it is about a model's roots, and matters only to moments and infinite series


@dataclass(frozen=True)
class Posed:
    """One reading of a step, with every hypothesis that could be typed along with it."""

    step: Node
    setting: Setting
    reading: Reading
    conclusion: Term
    own: tuple[Term, ...]  # its side conditions
    offered: tuple[Hypothesis, ...]
    unread: tuple[int, ...]  # premises that could not be typed with it
    unread_asides: bool = False
    _claims: dict[frozenset[int], tuple[Claim, tuple[Hypothesis, ...]]] = field(default_factory=dict, compare=False)

    def bearing(self, places: Collection[int]) -> list[Hypothesis]:
        offered = [one for one in self.offered if one.place is None or one.place in places]
        goal = self.conclusion if self.conclusion.sort is Sort.PROPOSITION else eq(self.conclusion, self.conclusion)
        return _bearing(all_of(goal, *self.own), offered)

    def under(self, places: Iterable[int]) -> tuple[Claim, tuple[Hypothesis, ...]]:
        """The claim with those of these premises that bear on it."""
        chosen = frozenset(places)
        if chosen not in self._claims:
            taken = tuple(self.bearing(chosen))
            typed = (term for term in self.setting.obligation.typed if term.sort is Sort.PROPOSITION and term.args)
            parts = all_of(*self.own, *(one.term for one in taken), *typed)
            self._claims[chosen] = at_one_outcome(Claim(self.conclusion, tuple(informative_parts(parts)))), taken
        return self._claims[chosen]


def at_one_outcome(claim: Claim) -> Claim:
    """Where nothing is averaged, a random quantity is as good as a fixed one, and far cheaper to try."""
    random = [symbol for symbol in claim.proposition.free if symbol.is_random]
    if not random or averages(claim.proposition) or any(symbol.data.domain is Domain.EVENT for symbol in random):
        return claim
    fixed = {symbol: declare(symbol.data._replace(random=False)) for symbol in random}
    parts = [part.args[0] if part.op is Op.ALMOST_SURELY else part for part in (claim.conclusion, *claim.hypotheses)]
    try:
        conclusion, *hypotheses = (substitute(part, fixed) for part in parts)
    except TermError:
        return claim
    return Claim(conclusion, tuple(hypotheses))


def pose(
    setting: Setting, step: Node, places: Collection[int] = (), limit: int = MAX_READINGS, *, is_value: bool = False
) -> Iterator[Posed]:
    """Each reasonable reading, likeliest first, typed with the hypotheses at these places. Raises `ReadError`."""
    obligation = setting.obligation
    said = {place: one for place in places if isinstance(one := obligation.premises[place].content, Supposes)}
    nodes = [*obligation.asides, *(node for one in said.values() for node in (*one.nodes, *one.provided))]
    found = False
    for reading in readings(step, setting.scope, limit, extra=nodes):
        if reading.term.sort is not Sort.PROPOSITION and not is_value:
            raise ReadError("this is a value, and not a statement that could be true or false", step.span)
        if not _has_wrong_layout(reading, obligation.cues):
            found = True
            yield _posed(setting, step, reading, said)
    if not found:
        raise ShapeClash("a derivative has the shape of its variable, and the other side has the transposed shape")


def _has_wrong_layout(reading: Reading, cues: frozenset[str]) -> bool:
    """The gradient for a vector is often a row. For a matrix it has the matrix's shape, unless the text says not."""
    if "row_layout" in cues or not any(guess.transposes for guess in reading.guesses):
        return False
    variables = (term.args[0] for term in subterms(reading.term) if term.op is Op.GRADIENT)
    return "column_layout" in cues or any(ONE not in variable.shape for variable in variables)


def _posed(setting: Setting, step: Node, reading: Reading, said: Mapping[int, Supposes]) -> Posed:
    conclusion, terms = reading.term, iter(reading.extra)
    written = list(islice(terms, len(setting.obligation.asides)))
    own = [term for term in written if term is not None and term.sort is Sort.PROPOSITION]
    unread_asides = len(own) < len(written)
    if conclusion.op is Op.IMPLIES and not conclusion.args[0].is_random:
        own.append(conclusion.args[0])
        conclusion = conclusion.args[1]
    offered = [Hypothesis(None, condition, condition.free) for condition in reading.conditions]
    offered += [Hypothesis(None, condition, condition.free) for condition in _group_sizes(conclusion)]
    unread = []
    for place, one in said.items():
        try:
            offered.append(_hypothesis(place, one, list(islice(terms, len(one.nodes) + len(one.provided)))))
        except TermError:
            unread.append(place)
    offered += [
        Hypothesis(one.place, term, term.free) for one in offered for term in factorisations(one.term, conclusion)
    ]
    return Posed(step, setting, reading, conclusion, tuple(own), tuple(offered), tuple(unread), unread_asides)


def _group_sizes(conclusion: Term) -> Iterator[Term]:
    r"""The $n_i$ of $\sum_{j=1}^{n_i}$ count something."""
    limits = (part.args[2] for part in subterms(conclusion) if part.op in (Op.SUM, Op.PRODUCT))
    for family in dict.fromkeys(limit.args[0] for limit in limits if limit.op is Op.APPLY and len(limit.args) == 2):
        index = fresh(integer("i"), conclusion.free)
        yield forall(index, family(index) >= 1)


def _hypothesis(place: int, said: Supposes, typed: list[Term | None]) -> Hypothesis:
    terms = [term for term in typed if term is not None]
    if len(terms) < len(typed):
        raise TermError("a part of it could not be read")
    values, provisos = terms[: len(said.nodes)], terms[len(said.nodes) :]
    is_relation = said.nodes[0].kind in (Kind.RELATION, Kind.LOGIC)
    if said.name == "causal":
        term = causal(*values)
    else:
        term = values[0] if said.name in ("", "value", "model") else proposition(said, values)
    if term.sort is not Sort.PROPOSITION:
        raise TermError("it is not a proposition")
    is_law = term.op is Op.DISTRIBUTED or (term.op is Op.EQ and unnamed(term.args[0]).op in _MOMENTS)
    about = term.args[0].free if is_law else term.free if is_relation else values[0].free
    indices = sorted((s for s in term.free if s.is_integer and s.name in said.indices), key=lambda symbol: symbol.name)
    limits = [limit for index in indices for limit in _limits(index, term)]
    if provisos or limits:
        term = implies(all_of(*dict.fromkeys([*limits, *provisos])), term)
    return Hypothesis(place, forall(indices, term), about.difference(indices), said.name == "causal")


def _limits(index: Term, term: Term) -> Iterator[Term]:
    """An index runs over all integers, unless it picks from a vector or a matrix."""
    for part in subterms(term):
        if part.op in (Op.ENTRY, Op.ROW, Op.COLUMN):
            shape = part.args[0].shape[::-1] if part.op is Op.COLUMN else part.args[0].shape
            for at, size in zip(part.args[1:], shape, strict=False):
                yield from [between(ONE, index, size)] if at is index else ()


def _bearing(goal: Term, offered: list[Hypothesis]) -> list[Hypothesis]:
    """The hypotheses that are linked to the goal, directly or through others."""
    if not averages(goal):
        # Moments and independence say nothing of one outcome, though they may say something of their own symbols.
        offered = [one for one in offered if not averages(one.term) or _restricts_outcomes(one, goal)]
        offered = [one for one in offered if not one.is_causality or _has_series(goal)]
    linked = set(goal.free)
    taken: list[Hypothesis] = []
    while more := [one for one in offered if one not in taken and _bears(one, linked)]:
        taken += more
        linked.update(*(one.term.free for one in more))
    return [one for one in offered if one in taken]


def averages(term: Term) -> bool:
    return any(part.op in AVERAGING and part.op is not Op.ALMOST_SURELY for part in subterms(term))


def _has_series(term: Term) -> bool:
    return any(part.op in (Op.INFINITY, Op.RECURRENCE) for part in subterms(term))


def _restricts_outcomes(one: Hypothesis, goal: Term) -> bool:
    """A normal law allows every value, and stationarity matters only to an infinite series."""
    ops = {part.op for part in subterms(one.term)}
    if (Op.DISTRIBUTED in ops and Op.NORMAL not in ops) or (
        _has_series(goal) and ops & {Op.STATIONARY, Op.WHITE_NOISE, Op.NORMAL}
    ):
        return True
    parameters = [symbol for symbol in one.term.free & goal.free if not symbol.is_random and not symbol.is_integer]
    return bool(parameters) and ops.isdisjoint((Op.NORMAL, Op.WHITE_NOISE))


def _bears(one: Hypothesis, linked: set[Term]) -> bool:
    """A shared size or index links only a hypothesis that is about nothing else."""
    if one.term.op is Op.INDEPENDENT:
        return all(any(symbol.is_random for symbol in side.free & linked) for side in one.term.args)
    wanted = {symbol for symbol in one.about if not symbol.is_integer or symbol.is_random} or one.about
    return linked.issuperset(wanted) if one.place is None else not linked.isdisjoint(wanted)


def informative_parts(term: Term) -> list[Term]:
    """Its conjuncts, less those that are plainly true."""
    return [part for part in conjuncts(term) if (part.args[1] if part.op is Op.FORALL else part) is not TRUE]
