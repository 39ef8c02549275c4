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
from functools import cache
from typing import NamedTuple, TypeAlias

from derive.discourse.tokens import Token


class Tree(NamedTuple):
    """A rule with its parts, or a category with its token."""

    label: str
    parts: tuple[Tree, ...] = ()
    token: Token | None = None

    def all(self, *labels: str) -> list[Tree]:
        return [part for part in self.parts if part.label in labels]

    @property
    def tokens(self) -> list[Token]:
        return [token for _, token in self.leaves()]

    def leaves(self) -> Iterator[tuple[str, Token]]:
        if self.token is not None:
            yield self.label, self.token
        for part in self.parts:
            yield from part.leaves()


Parses: TypeAlias = dict[int, tuple[int, tuple[Tree, ...]]]  # by where they end: the cost and the parts
_Parser: TypeAlias = Callable[["Chart", int], Parses]
_NOTHING: Parses = {}
_MOST_REPEATS = 24  # no phrase is longer, and repeats within repeats would cost their product


class _Expression(NamedTuple):
    parse: _Parser
    first: frozenset[str]  # the categories that it can begin with
    may_be_empty: bool = False


class Grammar:
    def __init__(self, text: str, costly: Collection[str]) -> None:
        _, *parts = re.split(r"^(\w+) *=", re.sub(r"#.*", "", text), flags=re.MULTILINE)
        self._sources = dict(zip(parts[::2], parts[1::2], strict=True))
        self._costly = costly
        self._rules: dict[str, _Expression] = {}

    def rule(self, name: str) -> _Expression:
        """No rule may lead back to itself, and nothing that is repeated may be empty."""
        if name not in self._rules:
            if name in self._sources:
                symbols = re.findall(r'"[^"]+"|\w+|\S', self._sources[name])[::-1]
                self._rules[name] = _remembered(name, self._choice(symbols))
            else:
                self._rules[name] = _category(name.strip('"'), int(name in self._costly))
        return self._rules[name]

    def _choice(self, symbols: list[str]) -> _Expression:
        options: list[list[_Expression]] = [[]]
        while symbols and (symbol := symbols.pop()) != ")":
            if symbol == "|":
                options.append([])
            elif symbol in ("?", "*", "+"):
                options[-1].append(_repeated(options[-1].pop(), symbol))
            elif symbol in ("&", "!"):
                options[-1].append(_ahead(symbols.pop().strip('"'), wanted=symbol == "&"))
            else:
                options[-1].append(self._choice(symbols) if symbol == "(" else self.rule(symbol))
        return _either([_sequence(option) for option in options])


class Chart:
    """The parses of one sentence. Its last token must be one that no rule takes."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token]) -> None:
        self._grammar, self.tokens = grammar, tokens
        self.kinds = [token.categories for token in tokens]
        self.found: dict[tuple[str, int], Parses] = {}

    def best(self, rule: str, start: int, ends: Container[int]) -> tuple[int, Tree] | None:
        """Of the parses that end where they may, the cheapest, and then the longest."""
        parse, first, _ = self._grammar.rule(rule)
        if first.isdisjoint(self.kinds[start]):
            return None
        parses = parse(self, start)
        end = min((end for end in parses if end in ends), key=lambda end: (parses[end][0], -end), default=None)
        return None if end is None else (end, parses[end][1][0])


def _category(name: str, cost: int) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        return {start + 1: (cost, (Tree(name, (), chart.tokens[start]),))} if name in chart.kinds[start] else _NOTHING

    return _Expression(parse, frozenset([name]))


def _ahead(name: str, *, wanted: bool) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        return {start: (0, ())} if (name in chart.kinds[start]) == wanted else _NOTHING

    return _Expression(parse, frozenset([name] * wanted), may_be_empty=not wanted)


def _remembered(name: str, body: _Expression) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        found = chart.found.get((name, start))
        if found is None:
            found = body.parse(chart, start)
            if name[0].isupper():
                found = {end: (cost, (Tree(name, parts),)) for end, (cost, parts) in found.items()}
            chart.found[name, start] = found
        return found

    return body._replace(parse=parse)


def _extended(chart: Chart, so_far: Parses, step: _Expression) -> Parses:
    found: Parses = {}
    parse, first, may_be_empty = step
    for middle, (cost, parts) in so_far.items():
        if may_be_empty or not first.isdisjoint(chart.kinds[middle]):
            for end, (further, more) in parse(chart, middle).items():
                if end not in found or cost + further < found[end][0]:
                    found[end] = (cost + further, parts + more)
    return found


def _sequence(steps: list[_Expression]) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        found: Parses = {start: (0, ())}
        for step, is_optional in plan:
            if is_optional and len(found) == 1 and step.first.isdisjoint(chart.kinds[next(iter(found))]):
                continue  # the usual case, and so worth a short cut
            if not (found := _extended(chart, found, step)):
                break
        return found

    plan = [(step, step.may_be_empty and bool(step.first)) for step in steps]
    needed = next((place for place, step in enumerate(steps) if not step.may_be_empty), len(steps))
    first = frozenset().union(*(step.first for step in steps[: needed + 1]))
    return _Expression(parse, first, needed == len(steps)) if steps[1:] else steps[0]


def _either(options: list[_Expression]) -> _Expression:
    @cache
    def open_to(kinds: frozenset[str]) -> list[_Parser]:
        return [option.parse for option in options if option.may_be_empty or not option.first.isdisjoint(kinds)]

    def parse(chart: Chart, start: int) -> Parses:
        found: Parses = {}
        for option in open_to(chart.kinds[start]):
            for end, parsed in option(chart, start).items():
                if end not in found or parsed[0] < found[end][0]:
                    found[end] = parsed
        return found

    first = frozenset().union(*(option.first for option in options))
    return _Expression(parse, first, any(option.may_be_empty for option in options)) if options[1:] else options[0]


def _repeated(step: _Expression, sign: str) -> _Expression:
    def parse(chart: Chart, start: int) -> Parses:
        found: Parses = {} if sign == "+" else {start: (0, ())}
        newest = step.parse(chart, start)
        for _ in range(_MOST_REPEATS):
            found.update(newest)
            longer = _extended(chart, newest, step) if sign != "?" else _NOTHING
            newest = {end: parsed for end, parsed in longer.items() if end not in found or parsed[0] < found[end][0]}
            if not newest:
                break
        return found

    return _Expression(parse, step.first, sign != "+")
