"""The readings of a formula, likeliest first: one pass with every first choice, then passes that depart from it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import cast

from derive.latex.reading import lags, propositions, shapes, values
from derive.latex.reading.context import HELD, About, Guess, Learnt, ReadingContext, Restart
from derive.latex.reading.errors import (
    MAX_NESTING,
    MAX_WORK,
    Ambiguous,
    LimitExceeded,
    Misfit,
    ReadError,
    ShapeClash,
    Span,
)
from derive.latex.reading.heads import head
from derive.latex.reading.names import IDENTITIES, IOTAS, ONES, ZEROS
from derive.latex.reading.probability.densities import why_unrefutable
from derive.latex.reading.scope import Form, Scope, Signature
from derive.latex.reading.symbols import invent
from derive.latex.reading.syntax.grammar import expression
from derive.latex.reading.syntax.tokens import too_deep
from derive.latex.reading.tree import Kind, Node, remembered
from derive.terms import Domain, Op, Term, TermError, size, substitute, subterms
from derive.terms.term import ONE
from derive.terms.typing import describe

MAX_PLANS = 16
_SIZED_BY_PLACE = (*IDENTITIES, *ONES, *ZEROS, *IOTAS)
MAX_MISFITS = 6  # plans that are tried when the likeliest one has shapes that do not fit


@dataclass(frozen=True)
class Reading:
    terms: tuple[Term, ...]
    extra: tuple[Term | None, ...]  # of the optional nodes; None where one could not be read with the rest
    guesses: tuple[Guess, ...]
    undeclared: dict[str, Term]  # the symbols that this reading made
    hinted: frozenset[str]  # those of them whose form a hint gave
    conditions: tuple[Term, ...]  # hypotheses that the notation implies
    loose: str  # why `terms` are no exact claims, or nothing
    doubtful: bool = False  # it may excuse a line that fails under a likelier reading, and must not confirm it
    unrefutable: str = ""  # why the terms may say more than the author does: a proof counts, a counterexample does not

    @property
    def term(self) -> Term:
        return self.terms[0]


def readings(
    nodes: Node | Sequence[Node], scope: Scope, limit: int = 8, *, extra: Sequence[Node] = ()
) -> Iterator[Reading]:
    """Each reasonable reading of these nodes together, up to a limit. Raises `ReadError` if there is none.

    The `extra` nodes, such as hypotheses, share in the guesses. One that cannot be read, or is loose, is left out.
    """
    search = _Search((nodes,) if isinstance(nodes, Node) else tuple(nodes), scope, tuple(extra))
    seen: set[Hashable] = set()
    for reading in search.run():
        if (reading.terms, reading.extra) not in seen:
            seen.add((reading.terms, reading.extra))
            yield reading
            if len(seen) >= limit:
                return


def read(nodes: Node | Sequence[Node], scope: Scope, *, extra: Sequence[Node] = ()) -> Reading:
    """The likeliest reading."""
    return next(readings(nodes, scope, extra=extra))


def parse(text: str, scope: Scope | None = None) -> Term:
    r"""The one value or statement that a text spells. What is loose, or can be grouped in two ways, is refused.

    >>> parse(r"x^\top A x")
    mul(transpose(x), A, x)
    """
    scope = scope or Scope()
    found = readings(expression(text, scope.macros), scope)
    first = next(found)
    if first.loose:
        raise ReadError(f"this is not an exact statement: {first.loose}", Span(0, len(text)))
    if any(guess.about is About.GROUPING for guess in first.guesses):
        for other in found:
            ours, theirs = ([g for g in a.guesses if g not in b.guesses] for a, b in ((first, other), (other, first)))
            if ours and theirs and ours[0].about is theirs[0].about is About.GROUPING:
                raise Ambiguous(f"either {ours[0].sentence}, or {theirs[0].sentence}", ours[0].span, "add brackets")
    return first.term


@remembered
def _is_leaf(node: Node) -> bool:
    """Whether this is a symbol that means the same wherever it stands, as `I` does not."""
    written = head(node) if node.kind in (Kind.NAME, Kind.SUB) else None
    return written is not None and written.base not in _SIZED_BY_PLACE and not written.base.startswith(HELD)


class Pass(ReadingContext):
    """A context that counts its work and its depth."""

    work = 0
    depth = 0

    def value(self, node: Node) -> Term:
        if not _is_leaf(node):
            return self._visit(values.value, node)
        use = node.latex, self.generic, self.implicit, *self.locals.items(), *self.bounds.items()
        if use not in self.leaves:
            self.leaves[use] = self._visit(values.value, node)
        return shapes.current(self, self.leaves[use])

    def proposition(self, node: Node) -> Term:
        return self._visit(propositions.proposition, node)

    def _visit(self, rule: Callable[[ReadingContext, Node], Term], node: Node) -> Term:
        self.work += 1
        self.depth += 1
        try:
            if self.depth > 5 * MAX_NESTING // 2:
                raise too_deep(node.span)
            if self.work > MAX_WORK:
                raise LimitExceeded("the formula, with its definitions, is too much work to read", node.span)
            return shapes.current(self, rule(self, node))
        except TermError as error:
            raise ReadError(str(error), node.span) from None
        except RecursionError:  # the caller's own stack was nearly full
            raise too_deep(node.span) from None
        except ReadError as error:
            error.span = error.span if error.span.end else node.span
            raise
        finally:
            self.depth -= 1

    def whole(self, node: Node) -> Term:
        term = self.proposition(node) if propositions.is_statement(node) else self.value(node)
        return lags.checked(term, node)


class _Search:
    def __init__(self, nodes: tuple[Node, ...], scope: Scope, extra: tuple[Node, ...]) -> None:
        self.nodes, self.scope, self.extra = nodes, scope, extra
        self.work = 0
        self.offered: dict[Hashable, int] = {}
        self.roots = nodes + extra

    def run(self) -> Iterator[Reading]:
        plans: deque[dict[Hashable, int]] = deque([{}])
        tried: set[frozenset[tuple[Hashable, int]]] = set()
        errors: list[ReadError] = []
        found = False
        while plans and len(tried) < MAX_PLANS:
            plan = plans.popleft()
            if frozenset(plan.items()) in tried:
                continue
            tried.add(frozenset(plan.items()))
            self.offered = {}
            try:
                reading = self.with_extras(plan)
            except LimitExceeded:
                if found:
                    return
                raise
            except ReadError as error:
                errors.append(error)
                if not plan and not isinstance(error, Misfit):
                    break  # a less likely reading must not turn a refusal into a guess
                if not found and len(errors) >= MAX_MISFITS and not isinstance(errors[0], ShapeClash):
                    break
                if len(plan) > isinstance(error, ShapeClash):
                    continue
            else:
                yield reading
                found = True
            for topic, options in self.offered.items():
                plans += [{**plan, topic: option} for option in range(1, options) if topic not in plan]
        if not found:
            first = errors[0]
            raise ReadError(first.cause, first.span) if isinstance(first, ShapeClash) and plans else first

    def with_extras(self, plan: dict[Hashable, int]) -> Reading:
        """Settle each node by itself first, so that a fresh start repeats little, and then read them all together."""
        main, learnt = list(range(len(self.nodes))), Learnt()
        alone = self.settled(plan, learnt, main, finish=not self.extra)
        if alone is not None:
            return alone
        start, kept = learnt.copy(), list[int]()
        for place in range(len(main), len(self.roots)):
            trial = learnt.copy()
            with suppress(ReadError):
                self.settled(plan, trial, [place], finish=False)
                learnt, kept = trial, [*kept, place]
        with suppress(ReadError):
            return self.reading(plan, learnt, main + kept)
        # Some extra node led another astray, so each has to earn its place.
        best, places = self.reading(plan, start, main), main
        for place in kept:
            trial = start.copy()
            with suppress(ReadError):
                best = self.reading(plan, trial, [*places, place])
                start, places = trial, [*places, place]
        return best

    def reading(self, plan: dict[Hashable, int], learnt: Learnt, places: list[int]) -> Reading:
        return cast(Reading, self.settled(plan, learnt, places, finish=True))

    def settled(self, plan: dict[Hashable, int], learnt: Learnt, places: list[int], *, finish: bool) -> Reading | None:
        """Pass over these roots until nothing more is learnt."""
        while True:
            context = Pass(self.scope, self.roots, plan, learnt, len(self.nodes))
            context.work = self.work + 10
            terms: dict[int, Term] = {}
            loose = ""
            try:
                for place in places:
                    context.place, context.loose = place, ""
                    unrefutable = context.unrefutable
                    terms[place] = context.whole(self.roots[place])
                    context.unrefutable = context.unrefutable if place < len(self.nodes) else unrefutable
                    if context.loose and place >= len(self.nodes):
                        raise ReadError(context.loose)
                    loose = loose or context.loose
                if context.stale:
                    continue
                found = [terms.get(place) for place in range(len(self.nodes), len(self.roots))]
                return _finished(context, list(terms.values())[: len(self.nodes)], found, loose) if finish else None
            except Restart:
                continue
            except ReadError as error:
                if not context.stale or isinstance(error, LimitExceeded):
                    raise
            finally:
                self.work = context.work
                self.offered |= context.offered


def _finished(context: ReadingContext, terms: list[Term], extra: list[Term | None], loose: str) -> Reading:
    """Give the sizes that are still open their names, and say what was guessed."""
    everything = [*terms, *(term for term in extra if term is not None), *context.conditions]
    symbols = [symbol for term in everything for symbol in _symbols_in(term)]
    sides = dict.fromkeys(side for symbol in symbols for side in symbol.shape)
    owned = dict.fromkeys(part for side in sides for part in _symbols_in(side) if shapes.is_open(part))
    if len(owned) == 1:
        _name_the_one_size(context, terms, *owned)
    for term, node in zip(terms, context.roots, strict=False):
        for unknown in sorted(term.free, key=lambda symbol: symbol.name):
            if shapes.is_open(unknown) and unknown not in owned:
                if unknown.name.removeprefix(shapes.PROVISIONAL).startswith(ZEROS):
                    shapes.settle(context, (unknown, ONE))
                if not unknown.name.startswith(shapes.PROVISIONAL + "I ") or len(symbols) > 1:
                    raise ReadError("the size of a constant matrix cannot be told", node.span, "write it as in $I_n$")
    unknowns = dict.fromkeys([*owned, *(symbol for symbol in symbols if shapes.is_open(symbol))])
    taken = {symbol.name for symbol in symbols}
    letters = (name for name in _size_names() if name not in taken and not context.scope.knows(name))
    sizes = {unknown: size(next(letters)) for unknown in unknowns}

    def final(term: Term) -> Term:
        return substitute(term, sizes) if sizes else term

    free = set().union(*(term.free for term in everything))
    undeclared: dict[str, Term] = {}
    guesses = []
    hinted = set()
    for signature, symbol in context.made.items():
        if symbol in free:
            key = signature.key + "_" * (signature.key in undeclared)
            undeclared[key] = final(symbol)
            hint = context.scope.hints.get(signature.key)
            if hint is not None and hint.form is not None:
                hinted.add(key)
            if key not in hinted or symbol in context.shape_guessed or signature in context.learnt.random:
                guesses.append(
                    Guess(About.SYMBOL, key, _sentence(signature, undeclared[key]), context.spans[signature])
                )
    return Reading(
        tuple(map(final, terms)),
        tuple(None if term is None else final(term) for term in extra),
        (*guesses, *context.guesses),
        undeclared,
        frozenset(hinted),
        tuple(map(final, context.conditions)),
        loose,
        context.is_doubtful,
        context.unrefutable or why_unrefutable(terms, everything[len(terms) :]),
    )


@lru_cache(maxsize=4096)
def _symbols_in(term: Term) -> tuple[Term, ...]:
    return tuple(part for part in subterms(term) if part.op is Op.SYMBOL)


def _name_the_one_size(context: ReadingContext, terms: list[Term], unknown: Term) -> None:
    r"""In `|aS| = a^n |S|`, the letter that has no other work is the size that has no name."""
    parts = [part for term in terms for part in subterms(term)]
    placed = [
        size
        for part in parts
        for size in (*part.shape, *part.args[part.op.binds : part.op.first_body] * bool(part.op.binds))
    ]
    spare = [
        signature
        for signature, symbol in context.made.items()
        if signature.key in ("n", "p", "d", "k", "m", "N", "D")
        and symbol.is_scalar
        and symbol in context.shape_guessed
        and any(symbol in term.free for term in terms)
        and not any(symbol in size.free for size in placed)
    ]
    counted = any(part.op in (Op.DET, Op.TRACE, Op.RANK, Op.ONES) for part in parts)
    if (
        counted
        and len(spare) == 1
        and not any(part.op is Op.APPLY and context.made[spare[0]] in part.free for part in parts)
    ):
        key, root = spare[0].key, context.roots[0]
        if not context.choose(
            About.SYMBOL, "size", root, f"${key}$ is the size of the vectors and matrices", "", key=key
        ):
            symbol = invent(context, spare[0], root, Form.SIZE)
            if shapes.as_size(symbol) is not None:
                shapes.settle(context, (symbol, unknown))


def _size_names() -> Iterator[str]:
    yield from "npmqrd"
    yield from (f"d_{{{place}}}" for place in count(1))


def _sentence(signature: Signature, symbol: Term) -> str:
    domain, (rows, columns) = symbol.data.domain, symbol.shape
    random = "random " * (symbol.is_random and domain is not Domain.EVENT)
    if domain is not Domain.REAL:
        kind = {Domain.SIZE: "positive integer", Domain.INTEGER: "integer", Domain.EVENT: "event"}[domain]
    elif rows is ONE and columns is ONE:
        kind = "variable" if random else "real number"
    else:
        kind = f"{describe(symbol.shape)} {'vector' if ONE in symbol.shape else 'matrix'}"
    noun = random + kind
    noun = ("an " if noun[0] in "aeiou" or noun[:2] in ("n ", "m ", "r ") else "a ") + noun
    if signature.arguments:
        return f"${signature.key}$ is an arbitrary smooth function whose value is {noun}"
    return (
        f"each ${signature.key}_{{{'ijk'[: signature.indices]}}}$ is {noun}"
        if signature.indices
        else f"${signature.key}$ is {noun}"
    )
