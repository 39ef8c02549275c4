r"""Densities as they are written: which variables `p(z = k \mid x; \theta)` is about, before any has a meaning.

The same letter stands for another function at each use, and the names of the arguments tell which. So each argument has
a *space*, which is the variable that it is a value of, and a *point*, which is that value:

    p(x')          space x, point x'            p(x_i)          space x_·, point x_i
    P(Z = k)       space z, point k             f_{X|Y}(a | b)  spaces x and y, points a and b
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from derive.latex.reading import lexicon as lex
from derive.latex.reading.heads import head, index_name, is_capital, letter_of, mentions, subscripts_of, upper_index
from derive.latex.reading.tree import Kind, Node, combined, remembered

PROBABILITIES = ("P", lex.PROBABILITY, r"\mathbf{P}", r"\mathcal{P}")
_LETTERS = frozenset([*"pqfg", r"\pi", "Q", *PROBABILITIES])
_NO_VALUES = (Kind.UNREADABLE, Kind.RELATION, Kind.LOGIC, Kind.GIVEN)
_OF_VARIABLES = frozenset("XYZUVWTS") | {r"\Theta"}


class Argument(NamedTuple):
    space: str
    point: Node
    is_plain: bool = True  # one variable, and not a collection such as x_1, ..., x_n


@dataclass(frozen=True)
class DensityCall:
    node: Node
    letter: str  # "P" for each way to write a probability
    name: str  # the letter with its accent and its label, as in q^* and p_0
    subjects: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    parameters: tuple[Node, ...] = ()
    spaces: tuple[str, ...] = ()  # of the subjects and of what is given, where a subscript names them

    @property
    def items(self) -> tuple[Node, ...]:
        return (*self.subjects, *self.given, *self.parameters)

    @property
    def is_conditional(self) -> bool:
        return bool(self.given)


def density_call(symbol: Node, group: Node) -> DensityCall | None:
    """What this would be about, if it is a density. Its looks alone do not always tell whether it is."""
    core = symbol.core
    if core.kind is not Kind.NAME or not group.is_a(Kind.GROUP, "()", "[]", "{}"):
        return None
    stem, star, label = core.text.partition("^")
    letter = "P" if stem in PROBABILITIES else stem[5:-1] if stem.startswith((r"\hat{", r"\bar{")) else stem
    scripted = symbol.args[0] if symbol.kind is Kind.SUP and symbol.args[1].is_a(Kind.MARK, "'") else symbol
    if letter not in _LETTERS or scripted.kind not in (Kind.NAME, Kind.SUB) or (letter != "P" and group.text == "{}"):
        return None
    name = ("P" if stem in PROBABILITIES else stem) + star + label + "'" * (scripted is not symbol)
    inside = group.args[0]
    before, after = inside.args if inside.is_a(Kind.GIVEN, "") else (inside, None)
    (subjects, first), (given, second) = _at_semicolon(before), _at_semicolon(after)
    if scripted is not symbol and not given:
        return None  # a derivative
    call = DensityCall(combined(Kind.PRODUCT, [symbol, group]), letter, name, subjects, given, first + second)
    return call if scripted.kind is Kind.NAME else _with_subscript(call, scripted.args[1])


@remembered
def as_density(node: Node) -> DensityCall | None:
    return density_call(*node.factors) if len(node.factors) == 2 else None


@remembered
def density_calls(node: Node) -> tuple[DensityCall, ...]:
    pairs = (pair for part in node.walk() if part.kind is Kind.PRODUCT for pair in pairwise(part.args))
    return tuple(filter(None, (density_call(symbol, after.core) for symbol, after in pairs)))


def _at_semicolon(node: Node | None) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    if node is None:
        return (), ()
    first, *rest = node.args if node.is_a(Kind.LIST, ";") else (node,)
    return listed(first), tuple(item for part in rest for item in listed(part))


def listed(node: Node) -> tuple[Node, ...]:
    """The items between commas. The grammar takes `x, z = k` for a relation with a list on its left."""
    items: list[Node] = []
    for item in node.items:
        if item.kind is Kind.RELATION:
            (*before, left), (right, *after) = item.args[0].items, item.args[1].items
            items += [*before, replace(item, args=(left, right)), *after]
        else:
            items.append(item)
    return tuple(items)


def _with_subscript(call: DensityCall, script: Node) -> DensityCall:
    r"""A subscript names the variables, as in `f_{X|Y}`, gives a parameter, as in `p_\theta`, or is a label."""
    halves = script.args if script.is_a(Kind.GIVEN, "") else (script,)
    names = [part for half in halves for item in half.items for part in item.factors]
    if len(names) == len(call.subjects) + len(call.given) and all(map(_names_a_variable, names)):
        return replace(call, spaces=tuple(lower_case(part.latex) for part in names))
    if script.latex in {item.latex for item in call.subjects}:
        return call  # as in p_θ(θ | x)
    if all(index_name(item) in tuple("ijkn") or letter_of(item.latex) in lex.GREEK for item in script.items):
        return replace(call, parameters=call.parameters + script.items)
    return replace(call, name=f"{call.name}_{{{script.latex}}}")


def _names_a_variable(node: Node) -> bool:
    return head(node) is not None and letter_of(node.latex) in _OF_VARIABLES | set("xyz")


def lower_case(key: str) -> str:
    """The usual name of a value of a random variable."""
    letter = letter_of(key)
    if key.startswith((r"\mathcal", r"\mathrm")):
        return key
    return re.sub(rf"(?<![A-Za-z]){re.escape(letter)}(?![a-z])", lambda _: letter.lower(), key, count=1)


def is_variable(node: Node) -> bool:
    written = head(_unprimed(node))
    return written is not None and not written.arguments


def _unprimed(node: Node) -> Node:
    return node.args[0] if node.kind is Kind.SUP and node.args[1].is_a(Kind.MARK, "'", "''") else node


def variable_of(item: Node) -> Node:
    """The `z` of `z = k`."""
    return item.args[0] if item.is_a(Kind.RELATION, "=") else item


def family_of(node: Node) -> tuple[str, Node] | None:
    r"""The letter and the index of `x_i` or `x^{(i)}`."""
    member = upper_index(node)
    if member.kind is not Kind.SUB or not all(map(_is_index, subscripts_of(member.args[1]))):
        return None
    return node.core.text, member.args[1]


def _is_index(node: Node) -> bool:
    first = node.args[0] if node.kind is Kind.SUM else node
    return index_name(first).rstrip("'") in (*"ijklmnstcd", r"\ell")


def is_collection(node: Node) -> bool:
    r"""`\{y_n\}`, `y_{1:t}`, `y_{<t}`, `x_{-i}`, or dots."""
    if node.kind is Kind.SUB:
        return node.args[1].kind in (Kind.GIVEN, Kind.SIGNED, Kind.UNREADABLE, Kind.MARK) or (
            node.args[1].kind is Kind.PRODUCT and head(node.args[1]) is not None
        )
    return node.kind is Kind.DOTS or (node.is_a(Kind.GROUP, "{}") and bool(mentions(node))) or node.kind is Kind.TEXT


def arguments(call: DensityCall, own: frozenset[str] = frozenset()) -> tuple[list[Argument], ...] | None:
    """The subjects, what is given, and the parameters. The variables in `own` keep their own names as spaces."""
    roles = [_gathered(items) for items in (call.subjects, call.given, call.parameters)]
    variables = [variable_of(item) for items in roles for item in items]
    if call.spaces:
        if any(map(is_collection, variables)):
            return None
        named = [Argument(space, item) for space, item in zip(call.spaces, call.items, strict=False)]
        rest = [Argument(_space(item), item) for item in call.parameters]
        return named[: len(call.subjects)], named[len(call.subjects) :], rest
    subjects, others = variables[: len(roles[0])], variables[len(roles[0]) :]
    if not all(is_variable(part) or is_collection(part) for part in subjects) or not all(map(_can_be_given, others)):
        return None
    own |= namesakes(call)

    def argument(item: Node) -> Argument:
        variable = variable_of(item)
        if is_collection(variable):
            return Argument(item.latex, item, is_plain=False)
        space = variable.latex if variable.latex in own else _space(variable)
        return Argument(space, item) if variable is item else Argument(lower_case(variable.latex), item.args[1])

    found = tuple([argument(item) for item in items] for items in roles)
    return found if len({part.space for parts in found for part in parts}) == len(variables) else None


def _can_be_given(node: Node) -> bool:
    r"""What is given may be any value, such as `\theta^t` or `n + 1`. Its spelling then names its space."""
    return is_collection(node) or (
        node.kind is not Kind.MARK and not any(part.kind in _NO_VALUES for part in node.walk())
    )


def namesakes(call: DensityCall) -> frozenset[str]:
    """The variables that share a letter within one density, as in p(x' | x), and so are different variables."""
    variables = [variable_of(item) for item in call.items]
    usual = [_space(part) for part in variables]
    return frozenset(part.latex for part, space in zip(variables, usual, strict=True) if usual.count(space) > 1)


def _gathered(items: tuple[Node, ...]) -> tuple[Node, ...]:
    r"""With `x_1, \dots, x_n` as one item."""
    dots = [place for place, item in enumerate(items) if item.factors[0].kind is Kind.DOTS]
    if not dots or not dots[0]:
        return items
    letter = variable_of(items[dots[0] - 1]).core.text
    run = [item for item in items if variable_of(item).core.text == letter or item.factors[0].kind is Kind.DOTS]
    whole = combined(Kind.LIST, run, ",")
    return (Node(Kind.GROUP, "{}", (whole,), whole.span), *(item for item in items if item not in run))


def _space(variable: Node) -> str:
    family = family_of(_unprimed(variable))
    return family[0] + r"_{\cdot}" if family else _unprimed(variable).latex


def pattern(call: DensityCall) -> tuple[str, list[Node]] | None:
    """What tells this density from others of its letter, and its points in one fixed order."""
    found = arguments(call)
    if found is None or not all(part.is_plain for parts in found for part in parts):
        return None
    halves = [sorted(parts, key=lambda part: part.space) for parts in (found[0], found[1] + found[2])]
    spelled = "|".join(",".join(part.space.removesuffix(r"_{\cdot}") for part in half) for half in halves)
    return spelled, [part.point for half in halves for part in half]


def is_event(node: Node) -> bool:
    """Whether this looks like an event, and not like a variable."""
    if node.kind in (Kind.RELATION, Kind.LOGIC, Kind.TEXT, Kind.ACCENT, Kind.GROUP, Kind.PRODUCT, Kind.LIST):
        return not node.is_a(Kind.GROUP, "{}") or node.args[0].kind in (Kind.RELATION, Kind.LOGIC)
    letter = letter_of(node.core.text)
    if family_of(node) is not None or node.core.text.startswith((r"\mathbf", r"\mathcal", r"\boldsymbol")):
        return False
    is_word = letter.startswith(r"\mathrm") or letter in (r"\Omega", r"\emptyset")
    return is_word or (is_capital(letter) and letter not in "XYZ" and len(letter) == 1 and bool(mentions(node)))
