"""A grammar written as text, and the cheapest parse of each length from a given place.

    Pair  = name and name
    names = name ("," name)* !verb

A word that no rule defines is a category of token. `?`, `*`, `+`, `|` and brackets are as usual. `&x` and `!x` look at
the next token without taking it. A rule with a capital makes a `Tree`; the parts of any other join its parent's.
Each token taken under a costly category adds one to the cost, and of two parses that cost the same the first is kept.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate
from operator import and_, or_
from typing import NamedTuple, TypeAlias

from derive.discourse.tokens import WordToken


class Tree(NamedTuple):
    """A rule with its parts, or a category with its token."""

    label: str
    parts: tuple[Tree, ...] = ()
    token: WordToken | None = None

    def all(self, *labels: str) -> list[Tree]:
        return [part for part in self.parts if part.label in labels]

    @property
    def tokens(self) -> list[WordToken]:
        return [token for _, token in self.leaves()]

    def leaves(self) -> Iterator[tuple[str, WordToken]]:
        if self.token is not None:
            yield self.label, self.token
        for part in self.parts:
            yield from part.leaves()


Parses: TypeAlias = dict[int, tuple[int, tuple[Tree, ...]]]  # by where they end: the cost and the parts
_Parser: TypeAlias = Callable[["Chart", int], Parses]
_SYMBOL = re.compile(r'"[^"]+"|\w+|\S')
_NOTHING: Parses = {}
_MOST_REPEATS = 24  # no phrase is longer, and repeats within repeats would cost their product


class _Expression(NamedTuple):
    """Sets of categories are bit masks. They let most options be refused without being tried."""

    parse: _Parser
    first: int  # the categories that it can begin with
    needs: int  # those without which it cannot be completed
    may_be_empty: bool = False


class Grammar:
    def __init__(self, text: str, costly: Collection[str]) -> None:
        text = re.sub(r"#.*", "", text)
        _, *parts = re.split(r"^(\w+) *=", text, flags=re.MULTILINE)
        self._sources = dict(zip(parts[::2], parts[1::2], strict=True))
        names = {symbol.strip('"') for symbol in _SYMBOL.findall(text)} - self._sources.keys()
        self._bits = {name: 1 << place for place, name in enumerate(sorted(names))}
        self._costly = costly
        self._rules: dict[str, _Expression] = {}
        self.mask = cache(self._mask)

    def _mask(self, categories: frozenset[str]) -> int:
        return sum(self._bits.get(name, 0) for name in categories)

    def rule(self, name: str) -> _Expression:
        """No rule may lead back to itself, and nothing that is repeated may be empty."""
        if name not in self._rules:
            if name in self._sources:
                self._rules[name] = _remembered(name, self._choice(_SYMBOL.findall(self._sources[name])[::-1]))
            else:
                self._rules[name] = _category(name.strip('"'), self._bits[name.strip('"')], int(name in self._costly))
        return self._rules[name]

    def _choice(self, symbols: list[str]) -> _Expression:
        options: list[list[_Expression]] = [[]]
        while symbols and (symbol := symbols.pop()) != ")":
            if symbol == "|":
                options.append([])
            elif symbol in ("?", "*", "+"):
                options[-1].append(_repeated(options[-1].pop(), symbol))
            elif symbol in ("&", "!"):
                options[-1].append(_ahead(self._bits[symbols.pop().strip('"')], wanted=symbol == "&"))
            else:
                options[-1].append(self._choice(symbols) if symbol == "(" else self.rule(symbol))
        return _either([_sequence(option) for option in options])


class Chart:
    """The parses of one sentence. Its last token must be one that no rule takes."""

    def __init__(self, grammar: Grammar, tokens: Sequence[WordToken]) -> None:
        self._grammar, self.tokens = grammar, tokens
        self.masks = [grammar.mask(token.categories) for token in tokens]
        self.lacking = [~mask for mask in accumulate(reversed(self.masks), or_)][::-1]  # from each place on
        self.found: dict[tuple[str, int], Parses] = {}

    def starts(self, rule: str, places: range) -> list[int]:
        """Where it is worth trying."""
        _, first, needs, _ = self._grammar.rule(rule)
        return [place for place in places if first & self.masks[place] and not needs & self.lacking[place]]

    def best(self, rule: str, start: int, ends: Container[int]) -> tuple[int, Tree] | None:
        """Of the parses that end where they may, the cheapest, and then the longest."""
        parses = _extended(self, {start: (0, ())}, self._grammar.rule(rule))
        end = min((end for end in parses if end in ends), key=lambda end: (parses[end][0], -end), default=None)
        return None if end is None else (end, parses[end][1][0])


def _category(name: str, bit: int, cost: int) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        return {start + 1: (cost, (Tree(name, (), chart.tokens[start]),))} if bit & chart.masks[start] else _NOTHING

    return _Expression(parse, bit, bit)


def _ahead(bit: int, *, wanted: bool) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        return {start: (0, ())} if bool(bit & chart.masks[start]) == wanted else _NOTHING

    return _Expression(parse, bit * wanted, bit * wanted, may_be_empty=not wanted)


def _remembered(name: str, body: _Expression) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        found = chart.found.get((name, start))
        if found is None:
            found = body.parse(chart, start)
            if found and makes_tree:
                found = {end: (cost, (Tree(name, parts),)) for end, (cost, parts) in found.items()}
            chart.found[name, start] = found
        return found

    makes_tree = name[0].isupper()
    return body._replace(parse=parse)


def _extended(chart: Chart, so_far: Parses, step: _Expression) -> Parses:
    found: Parses = {}
    parse, first, needs, may_be_empty = step
    for middle, (cost, parts) in so_far.items():
        if may_be_empty or (first & chart.masks[middle] and not needs & chart.lacking[middle]):
            for end, (further, more) in parse(chart, middle).items():
                if end not in found or cost + further < found[end][0]:
                    found[end] = (cost + further, parts + more)
    return found


def _sequence(steps: list[_Expression]) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        found: Parses = {start: (0, ())}
        here = chart.masks[start]  # the categories that could come next
        for step in steps:
            if step.first and not step.first & here:
                if step.may_be_empty:
                    continue
                return _NOTHING
            if not (found := _extended(chart, found, step)):
                break
            here = 0
            for end in found:
                here |= chart.masks[end]
        return found

    needed = next((place for place, step in enumerate(steps) if not step.may_be_empty), len(steps))
    first, needs = reduce(or_, (step.first for step in steps[: needed + 1])), reduce(or_, (s.needs for s in steps))
    return _Expression(parse, first, needs, needed == len(steps)) if steps[1:] else steps[0]


def _either(options: list[_Expression]) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        found: Parses = {}
        here, lacking = chart.masks[start], chart.lacking[start]
        for option, first, needs, may_be_empty in options:
            if may_be_empty or (first & here and not needs & lacking):
                for end, parsed in option(chart, start).items():
                    if end not in found or parsed[0] < found[end][0]:
                        found[end] = parsed
        return found

    first, needs = reduce(or_, (one.first for one in options)), reduce(and_, (one.needs for one in options))
    return _Expression(parse, first, needs, any(one.may_be_empty for one in options)) if options[1:] else options[0]


def _repeated(step: _Expression, sign: str) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        found: Parses = {} if sign == "+" else {start: (0, ())}
        newest = _NOTHING if step.needs & chart.lacking[start] else step.parse(chart, start)
        for _ in range(_MOST_REPEATS):
            found.update(newest)
            if not newest or sign == "?":
                break
            longer = _extended(chart, newest, step)
            newest = {end: parsed for end, parsed in longer.items() if end not in found or parsed[0] < found[end][0]}
        return found

    return _Expression(parse, step.first, step.needs * (sign == "+"), sign != "+")
