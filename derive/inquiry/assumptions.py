"""The assumptions that authors most often leave out, as they would apply to one claim."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations

from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    Claim,
    Domain,
    E,
    Op,
    Sort,
    Term,
    TermError,
    between,
    column,
    distributed,
    eq,
    forall,
    fresh,
    independent,
    integer,
    le,
    lt,
    mutually_independent,
    ne,
    normal,
    ones,
    orthogonal,
    subterms,
    symmetric,
    var,
    zeros,
)

_MOMENT_NAME = re.compile(r"(?:\\boldsymbol\{)?\\(mu|sigma|Sigma)\}?(?:_\{(.*)\})?")
_MOST_SYMBOLS = 4  # of one kind, tried one by one


@dataclass(frozen=True)
class Assumption:
    name: str  # as `derive.discourse` names the property
    propositions: tuple[Term, ...]
    sentence: str  # as a document would declare it
    standard: bool = True  # usual enough to be reported where much else is unknown

    @property
    def symbols(self) -> frozenset[Term]:
        return frozenset().union(*(proposition.free for proposition in self.propositions))


def assumptions(claim: Claim) -> Iterator[Assumption]:
    """Weaker ones come first, so the first that helps is the one to name."""
    stated = set(claim.hypotheses)
    lawful = {
        symbol
        for one in stated
        if one.op is Op.DISTRIBUTED and one.args[1].op is not Op.NORMAL
        for symbol in one.args[0].free
    }
    for assumption in chain(_usual_names(claim), _candidates(claim.conclusion)):
        if assumption.name in ("centred", "normal") and not lawful.isdisjoint(assumption.symbols):
            continue  # it would only make the stated law degenerate
        if not stated.issuperset(assumption.propositions):
            yield assumption


def _usual_names(claim: Claim) -> Iterator[Assumption]:
    r"""That an unexplained $\mu$, $\sigma^2$ or $\Sigma$ is a moment of the random quantity beside it."""
    loose = claim.conclusion.free.difference(*(one.free for one in claim.hypotheses if one.op not in (Op.LT, Op.GT)))
    random = [symbol for symbol in claim.conclusion.free if symbol.is_random and symbol.sort is not Sort.PROPOSITION]
    index = fresh(integer("i"), claim.conclusion.free)
    found: list[tuple[Term, Term]] = []
    for symbol in sorted(loose, key=lambda symbol: symbol.name):
        named = _MOMENT_NAME.fullmatch(symbol.name)
        label = named[2] if named and named[2] else ""
        owners = [one for one in random if one.data.arity <= 1 and (not label or _letter(one.name) == _letter(label))]
        if named is None or symbol.is_random or symbol.sort is not Sort.VALUE or len(owners) != 1:
            continue
        member = owners[0](index) if owners[0].data.arity else owners[0]
        try:
            value = symbol**2 if named[1] == "sigma" else symbol
            said = eq(E(member), value) if named[1] == "mu" else eq(var(member), value)
        except TermError:
            continue
        found.append((symbol, forall(index, said) if owners[0].data.arity else said))
    if found:
        said_of = _listed([symbol for symbol, _ in found])
        yield Assumption(
            "usual", tuple(said for _, said in found), f"Let {said_of} be the moments that the names suggest."
        )


def _letter(name: str) -> str:
    return re.sub(r"\\(mathbf|boldsymbol)|[{}]", "", name).lower()


def _candidates(conclusion: Term) -> Iterator[Assumption]:
    symbols = sorted(conclusion.free, key=lambda symbol: symbol.name)
    fixed = [symbol for symbol in symbols if symbol.sort is Sort.VALUE and not symbol.is_random]
    squares = [symbol for symbol in fixed if symbol.shape[0] is symbol.shape[1] is not ONE]
    integers = [symbol for symbol in fixed if symbol.data.domain is Domain.INTEGER]
    reals = [symbol for symbol in fixed if symbol.is_scalar and not symbol.is_integer]
    random = [symbol for symbol in symbols if symbol.is_random and symbol.sort is not Sort.PROPOSITION]
    index = fresh(integer("i"), conclusion.free)

    def each(symbol: Term, proposition: Term) -> Term:
        return forall(index, proposition) if symbol.data.arity else proposition

    random = [symbol for symbol in random if symbol.data.arity <= 1]
    members = {symbol: symbol(index) if symbol.data.arity else symbol for symbol in random}
    sums = [term for term in subterms(conclusion) if term.op in (Op.SUM, Op.PRODUCT) and term.free <= conclusion.free]
    for first, last in list(dict.fromkeys(term.args[1:3] for term in sums))[:_MOST_SYMBOLS]:
        free = [symbol for symbol in integers if symbol not in first.free | last.free]
        if free and last.op is not Op.INFINITY:
            within = tuple(between(first, symbol, last) for symbol in free)
            yield Assumption("range", within, f"Let {_listed(free)} be within the range of the sum.")
    if deviations := [symbol for symbol in reals if symbol.name.startswith(r"\sigma")]:
        yield Assumption(
            "deviation", tuple(lt(0, one) for one in deviations), f"Let {_listed(deviations)} be positive."
        )
    for group in _groups(squares):
        yield Assumption("symmetric", tuple(map(symmetric, group)), f"Let {_listed(group)} be symmetric.")
    yield from _independence(random, index)
    for group in _groups(random):
        means = tuple(each(symbol, eq(E(members[symbol]), zeros(*symbol.shape))) for symbol in group)
        yield Assumption("centred", means, f"Let {_listed(group)} have mean zero.")
    averages = [term for term in subterms(conclusion) if term.op is Op.NAMED and term.data.startswith(r"\bar")]
    for average in averages[:_MOST_SYMBOLS]:
        is_shared = all(average in subterms(side) for side in conclusion.args)  # nobody goes on writing a zero
        if not average.is_random and len(average.args) == 1 and average.free <= conclusion.free and not is_shared:
            yield Assumption("centred", (eq(average, zeros(*average.shape)),), f"Assume ${average.data} = 0$.")
    for group in _groups([symbol for symbol in random if symbol.shape[1] is ONE and not symbol.data.arity]):
        laws = tuple(distributed(symbol, normal(E(symbol), var(symbol))) for symbol in group)
        pairs = tuple(independent(*pair) for pair in combinations(group, 2))
        if not pairs:
            yield Assumption("normal", laws, f"Let {_listed(group)} be Gaussian.")
    inverted = {part for term in subterms(conclusion) if term.op is Op.INVERSE for part in term.free}
    for design in [symbol for symbol in fixed if symbol in inverted and symbol not in squares][:_MOST_SYMBOLS]:
        if ONE not in design.shape:
            first = eq(column(design, 1), ones(design.shape[0]))
            yield Assumption("intercept", (first,), rf"Assume ${design.name}_{{:,1}} = \mathbf{{1}}$, an intercept.")

    for first, second in list(combinations(integers, 2))[:_MOST_SYMBOLS]:
        yield Assumption("distinct", (ne(first, second),), rf"Assume ${first.name} \ne {second.name}$.", False)
    for symbol in integers[:_MOST_SYMBOLS]:
        yield Assumption("nonnegative", (le(0, symbol),), rf"Assume ${symbol.name} \ge 0$.", False)
        yield Assumption("positive", (lt(0, symbol),), f"Assume ${symbol.name} > 0$.", False)
    for group in _groups(reals):
        yield Assumption(
            "positive", tuple(lt(0, symbol) for symbol in group), f"Let {_listed(group)} be positive.", False
        )
    for group in _groups(squares):
        yield Assumption("orthogonal", tuple(map(orthogonal, group)), f"Let {_listed(group)} be orthogonal.", False)


def _independence(random: list[Term], index: Term) -> Iterator[Assumption]:
    single = [symbol for symbol in random if not symbol.data.arity]
    pairs = list(combinations(single[:_MOST_SYMBOLS], 2))
    for pair in pairs:
        yield Assumption("independent", (independent(*pair),), f"Let {_listed(list(pair))} be independent.")
    if len(pairs) > 1:
        every = tuple(independent(*pair) for pair in pairs)
        yield Assumption("independent", every, f"Let {_listed(single[:_MOST_SYMBOLS])} be independent.")
    for family in [symbol for symbol in random if symbol.data.arity][:_MOST_SYMBOLS]:
        apart = mutually_independent(index, MINUS_INFINITY, INFINITY, family(index))
        yield Assumption("independent", (apart,), f"Let the {_listed([family])} be independent.")


def _groups(symbols: list[Term]) -> Iterator[list[Term]]:
    """Each alone, and then all together."""
    yield from ([symbol] for symbol in symbols[:_MOST_SYMBOLS])
    if len(symbols) > 1:
        yield symbols


def _listed(symbols: list[Term]) -> str:
    names = [f"${symbol.name}_i$" if symbol.data.arity else f"${symbol.name}$" for symbol in symbols]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
