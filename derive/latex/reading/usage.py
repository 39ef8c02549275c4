r"""What the other uses of a symbol show about it, where nothing declares it.

In `c(x + y) = cx + cy` the `c` stands alone on the right, so it is a value, and the left side is a product. In
`(z^i)^2` the `i` is an index, since nobody writes a power of a power so.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from derive.latex.reading import lexicon as lex
from derive.latex.reading.heads import head, index_name, is_optimum, letter_of, mentions, subscripts_of
from derive.latex.reading.tree import Kind, Node, remembered

MEMBERS = "_"  # after a key, it stands for all the members of that family
_NO_OPERAND_AFTER = (r"\nabla", r"\partial", lex.DIFFERENTIAL)
_OPERATOR_LETTERS = ("E", "d")  # before a symbol these are operators, so standing there shows nothing
_WORD = re.compile(r"\\mathrm\{[A-Za-z][a-z]{2,}\}")
_COUNTERS = frozenset("ijkmnstT")


@remembered
def values_in(node: Node) -> frozenset[str]:
    r"""The keys of the symbols that stand where only a value can, which is not before a bracket."""
    return frozenset(_values(node))


def _values(node: Node) -> Iterator[str]:
    if node.kind is Kind.PRODUCT:
        for before, factor, after in zip((node, *node.args), node.args, (*node.args[1:], None), strict=False):
            if before.core.is_a(Kind.NAME, *_NO_OPERAND_AFTER) or (after and _may_act_on(factor, after)):
                yield from values_in(factor.args[1]) if factor.kind is Kind.SUP else ()
            else:
                yield from values_in(factor)
    elif node.kind is Kind.NAME:
        yield node.text
    elif node.kind is Kind.SUB and (written := head(node)) is not None:
        yield from (written.key, written.base + MEMBERS, *(mentions(node.args[1]) & _COUNTERS))
    elif node.kind is Kind.SUP and node.args[1].is_a(Kind.NAME, "T") and not lex.is_operator(node.core.text):
        yield from values_in(node.args[0])
    else:
        for part in node.args:
            yield from values_in(part)


def _may_act_on(factor: Node, after: Node) -> bool:
    if factor.core.kind is not Kind.NAME or is_transposed(factor):
        return False
    if is_word(factor.core.text):
        return after.kind is not Kind.MARK
    if factor.core.text in _OPERATOR_LETTERS:
        return after.kind is not Kind.MARK and not (factor.text == "d" and lex.is_operator(after.core.text))
    return after.core.is_a(Kind.GROUP, "()", "[]")


def is_word(key: str) -> bool:
    """Whether a name is spelled like a word, and so may be an operator's."""
    return key != lex.CONSTANT and _WORD.fullmatch(key) is not None


def is_transposed(node: Node) -> bool:
    return node.kind is Kind.SUP and node.args[1].text in ("T", r"\top") and node.args[1].kind is Kind.NAME


@remembered
def upper_indexed(node: Node) -> frozenset[str]:
    r"""The letters whose bare superscripts number things: `(z^i)^2`, `\partial x^i`, `w^{t+1} = w^t - g`."""
    found: list[Node] = []
    for part in node.walk():
        if part.kind is Kind.SUP and part.args[0].is_a(Kind.GROUP, "()", "[]") and part.args[1].text == "2":
            found += part.args[0].args
        elif part.kind is Kind.PRODUCT and len(part.args) == 2 and part.args[0].is_a(Kind.NAME, r"\partial"):
            found.append(part.args[1])
        elif part.kind is Kind.RELATION and part.args[0].kind is Kind.SUP and is_optimum(part.args[1]):
            found += [inner for inner in part.args[1].walk() if inner.args[:1] == part.args[0].args[:1]]
        elif part.is_a(Kind.RELATION, "=", r"\gets", ":=") and part.args[1].kind is Kind.SUM:
            left, first = part.args[0], part.args[1].args[0]
            if left.kind is first.kind is Kind.SUP and left.args[0] == first.args[0]:
                found += (left, first)
    return frozenset(
        part.core.text
        for part in found
        if part.kind is Kind.SUP and part.core.kind is Kind.NAME and index_name(part.args[1]) in tuple("ijkt")
    ) - {"e", lex.EULER}


@remembered
def e_is_a_variable(node: Node) -> bool:
    """Whether a bare `e` is used as an error term is: transposed, indexed, averaged, or added to other symbols."""
    for part in node.walk():
        if part.kind in (Kind.SUB, Kind.SUP) and part.args[0].is_a(Kind.NAME, "e"):
            if part.kind is Kind.SUB or part.args[1].text in ("T", r"\top", "'"):
                return True
        elif part.kind is Kind.SUM or part.is_a(Kind.RELATION, "=", r"\sim"):
            summands = [arg.unsigned for arg in part.args]
            if any(arg.is_a(Kind.NAME, "e") for arg in summands) and mentions(part) - {"e", r"\pi"}:
                return True
        elif part.kind is Kind.GROUP and part.text != "||" and any(i.is_a(Kind.NAME, "e") for i in part.args[0].items):
            return True
    return False


@remembered
def distributed_in(node: Node) -> frozenset[str]:
    r"""The symbols that stand alone before a `\sim`, and so are random wherever they stand."""
    if node.kind in (Kind.LOGIC, Kind.LIST):
        return frozenset().union(*map(distributed_in, node.args))
    side = node.args[0] if node.is_a(Kind.RELATION, r"\sim") else None
    subjects = [] if side is None else list(map(head, (side.args[0] if side.kind is Kind.GIVEN else side).items))
    plain = [one for one in subjects if one is not None and not one.arguments and not one.squared]
    return frozenset(one.base + MEMBERS if any(map(index_name, one.subscripts)) else one.key for one in plain)


@lru_cache(maxsize=1024)
def is_called(name: Node, node: Node) -> bool:
    """Whether a symbol stands only before brackets, as a function does."""
    pairs = (pair for part in node.walk() for pair in pairwise(part.factors))
    before_bracket = any(first == name and second.core.is_a(Kind.GROUP, "()") for first, second in pairs)
    return before_bracket and (name.latex not in values_in(node) or letter_of(name.latex) in tuple("fgh"))


@remembered
def has_dot_products(node: Node) -> bool:
    r"""Whether it has both `a \cdot a` and `a \cdot b`. Of a number, the first would be written as a square."""
    runs = (zip(part.args, part.args[1:], part.args[2:], strict=False) for part in node.walk() if part.factors[2:])
    pairs = {(a, b) for run in runs for a, dot, b in run if dot.text == r"\cdot" and a.kind is b.kind is Kind.NAME}
    squared = {a for a, b in pairs if a == b and a.text in tuple("abuvwxy")}
    return any(a != b and squared & {a, b} for a, b in pairs)


@remembered
def indices_in(node: Node) -> frozenset[str]:
    """The usual index letters that stand in a subscript."""
    scripts = (part.args[1] for part in node.walk() if part.kind is Kind.SUB)
    return frozenset().union(*map(mentions, scripts)) & (_COUNTERS | {"h", "l"})


@remembered
def whole_members(node: Node) -> frozenset[str]:
    r"""The letters whose `x_i` is no entry of `x`, since it is transposed, or is added to `x` itself."""
    found = set()
    for part in node.walk():
        if is_transposed(part) or part.is_a(Kind.GROUP, "‖‖"):
            found.add(part.args[0])
        elif part.kind is Kind.SUM:
            summands = [arg.unsigned for arg in part.args]
            found.update(arg for arg in summands if arg.kind is Kind.SUB and arg.args[0] in summands)
    members = (part for part in found if part.kind is Kind.SUB and len(subscripts_of(part.args[1])) == 1)
    return frozenset(part.args[0].latex for part in members)


@remembered
def only_raised(node: Node) -> frozenset[str]:
    """The capitals that stand nowhere but alone above a symbol, as the `Q` of `W^Q` does."""
    above = [part.args[1].text for part in node.walk() if part.kind is Kind.SUP and part.core.kind is Kind.NAME]
    every = [part.text for part in node.walk() if part.kind is Kind.NAME]
    return frozenset(letter for letter in above if letter.isupper() and every.count(letter) == above.count(letter))
