"""What can be told of a formula from its looks, before any symbol has a meaning."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from derive.latex.reading import Kind, Node, Signature, defines, head, mentions

EQUALITIES = ("=", ":=", "=:", r"\equiv")
ORDERS = ("<", ">", r"\le", r"\ge")
TRANSPOSES = frozenset({r"\top", "T", r"\mathrm{T}", r"\intercal", r"\mathsf{T}"})
IDENTITIES = frozenset({"I", r"\mathbf{I}"})

_MOMENT = re.compile(r"E|\\mathbb\{[EV]\}|\\mathbf\{E\}|\\operatorname\{(E|Var|Cov|Corr)\}")
_PROBABILITY = re.compile(r"[pPq]|\\math(bb|bf)\{P\}|\\operatorname\{Pr?\}")
_OPERATION = re.compile(r"\\(partial|nabla|sum|prod|int|lim)\b|\\mathrm\{d\}|\\frac\{d|\\operatorname\{arg")
_OPTIMUM = re.compile(r"\\(min|max|operatorname\{arg)")
_WRAPPED = re.compile(r"\\(?:mathbf|boldsymbol|bar|vec)\{(.*)\}")
_ACCENTED = re.compile(r"(\\hat|\\tilde)\{(.*)\}")


def main_relation(step: Node) -> tuple[tuple[int, ...], Node]:
    """The step itself or, of a branch of `cases` or another compound statement, its last relation, with the path."""
    path: tuple[int, ...] = ()
    while step.kind is Kind.LOGIC:
        path, step = (*path, len(step.args) - 1), step.args[-1]
    return path, step


def sides(step: Node) -> tuple[Node, Node]:
    last = main_relation(step)[1]
    return (last.args[0], last.args[1]) if last.kind is Kind.RELATION else (last, last)


def sign_of(step: Node) -> str:
    return main_relation(step)[1].text


def is_unreadable(node: Node) -> bool:
    return node.kind is Kind.UNREADABLE


def is_constant(node: Node) -> bool:
    """Whether it names no symbol, other than an identity matrix and its size."""
    sized = {part.args[1].latex for part in node.walk() if part.kind is Kind.SUB and part.args[0].text in IDENTITIES}
    return not is_unreadable(node) and all(key.partition("_")[0] in IDENTITIES for key in mentions(node) - sized)


def is_moment(node: Node) -> bool:
    """Whether this is like $E(x)$, $Var(x_t)$ or $Cov(x, y)$."""
    factors = node.factors
    return len(factors) == 2 and bool(_MOMENT.fullmatch(factors[0].core.text)) and factors[1].kind is Kind.GROUP


def is_probability(node: Node) -> bool:
    r"""Whether this is like $p(x \mid y)$ or $P(A)$, whose letter stands for another function at each use."""
    factors = node.factors
    if len(factors) != 2 or not factors[1].is_a(Kind.GROUP, "()", "[]", "{}") or not factors[1].args:
        return False
    return bool(_PROBABILITY.fullmatch(factors[0].core.text)) or (
        factors[1].args[0].kind is Kind.GIVEN and not is_moment(node)
    )


def averaged(node: Node) -> Iterator[Node]:
    """What stands in the brackets of each expectation, variance or covariance."""
    for part in node.walk():
        for moment, group in pairwise(part.factors):
            if _MOMENT.fullmatch(moment.core.text) and group.core.kind is Kind.GROUP:
                yield from (item for inside in group.core.args for item in inside.items)


def is_unevaluated(node: Node) -> bool:
    """Whether it holds a moment, a derivative, an integral or an optimum, which a later line may work out."""
    operations = {match[0] for match in _OPERATION.finditer(node.latex)} - {r"\sum", r"\prod"}
    return bool(operations) or any(averaged(node))


def is_computation(step: Node) -> bool:
    """Whether it works out a moment, a derivative or a sum of something compound, which nobody supposes."""
    left, right = sides(step)
    of_symbols = is_moment(left) and all(head(item) for item in averaged(left))
    operates = bool(_OPERATION.search(left.latex)) or any(averaged(left))
    return sign_of(step) == "=" and operates and not of_symbols and not is_constant(right) and head(right) is None


def is_derivative(node: Node) -> bool:
    return bool(re.match(r"\\frac\{(\\partial|\\mathrm\{d\}|d)|\\nabla|\\partial", node.latex))


def varies_something(node: Node) -> bool:
    """Whether it holds a derivative or an optimum."""
    return any(is_derivative(part) or _OPTIMUM.match(part.text) for part in node.walk())


def relates_quantities(step: Node) -> bool:
    r"""Whether a side has a symbol that the other lacks, as in $Av = \lambda v$.

    Such a line ties its symbols together. One with the same symbols on both sides can only be meant as an identity.
    """
    left, right = (letters(side) for side in sides(step))
    return left != right


@lru_cache(maxsize=8192)
def letters(node: Node) -> frozenset[str]:
    """The keys that it mentions, less those that are only the base of a numbered one."""
    bare = {part.text for part in _unscripted(node)}
    return frozenset(key for key in mentions(node) if key in bare or not _is_numbered_base(key, node))


def _unscripted(node: Node) -> Iterator[Node]:
    if node.kind is Kind.NAME:
        yield node
    for child in node.args[node.kind is Kind.SUB :]:
        yield from _unscripted(child)


def _is_numbered_base(key: str, node: Node) -> bool:
    scripts = [part.args[1] for part in node.walk() if part.kind is Kind.SUB and part.args[0].latex == key]
    return bool(scripts) and all(script.kind is Kind.NUMBER for script in scripts)


@lru_cache(maxsize=8192)
def signature_of(left: Node, body: Node) -> Signature | None:
    """Under what `left = body` would be filed, if it has the form of a definition."""
    found, written = defines(left, body), head(left)
    if found is None or (written is not None and written.base in IDENTITIES and not written.arguments):
        return None
    if is_probability(left):
        return (
            None
            if not found[0].slots or any(part.factors[0].core == left.factors[0].core for part in calls(body))
            else found[0]
        )
    shifted = written is not None and any(part.kind in (Kind.SUM, Kind.SIGNED) for part in written.subscripts)
    return None if shifted and written is not None and written.base in mentions(body) else found[0]


def calls(node: Node) -> Iterator[Node]:
    """Each factor that has a bracket after it, with that bracket."""
    for part in node.walk():
        yield from (Node(Kind.PRODUCT, "", pair) for pair in pairwise(part.factors) if pair[1].kind is Kind.GROUP)


@lru_cache(maxsize=4096)
def variants(key: str) -> frozenset[str]:
    r"""The keys that may name the same data: $x$ for $\bar x$, and the vector or matrix whose entries are the $x_i$."""
    found = {key}
    while match := _WRAPPED.fullmatch(key):
        found.add(key := match[1])
    if accented := _ACCENTED.fullmatch(key):
        return frozenset(found | {f"{accented[1]}{{{inner}}}" for inner in variants(accented[2])})
    cased = {key, key.swapcase()} if len(key) == 1 else {key, key[0] + key[1:2].swapcase() + key[2:]}
    font = r"\mathbf" if len(key) == 1 else r"\boldsymbol"
    return frozenset(found | cased | {f"{font}{{{plain}}}" for plain in cased})


def replaced(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """The tree with each outermost part for which `change` gives something put in its place."""
    if (new := change(node)) is not None:
        return new
    parts = tuple(replaced(child, change) for child in node.args)
    return node if all(map(operator.is_, parts, node.args)) else replace(node, args=parts)
