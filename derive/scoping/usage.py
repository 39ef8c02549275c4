r"""The types that a section's formulas show for its symbols, so that each has one type throughout.

After $\mathrm{tr}(X^\top X)$ anywhere in a section, the $X$ of $(X + Y)^2$ is a matrix there, declared or not.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from derive.discourse import Subject, subject
from derive.latex.reading import Chain, Form, Hint, Kind, Node, head, mentions, values_in
from derive.latex.reading.heads import is_bold, is_capital, letter_of
from derive.scoping.forms import EQUALITIES, TRANSPOSES, averaged

_OF_MATRICES = (r"\operatorname{tr}", r"\operatorname{det}", r"\det", r"\operatorname{rank}")
# Letters that are written under an expectation, or raised to the power T, without being random or vectors.
_NUMBERS = frozenset([*"abcnkN", r"\alpha", r"\gamma", r"\lambda", r"\rho", r"\phi", r"\sigma", r"\pi", "e"])


@dataclass(frozen=True)
class Usage:
    forms: dict[str, Hint]
    random: frozenset[str]
    values: frozenset[str]  # seen standing alone, so that a bracket after one is a factor

    @classmethod
    def of(cls, chains: Iterable[Chain]) -> Usage:
        chains = list(chains)
        nodes = [side for chain in chains for side in chain.sides]
        forms: dict[str, Hint] = {}
        # A transposed capital that has a mean is more often a random vector than a matrix, which the reader infers.
        operands = {operand for side in nodes for operand in averaged(side) if is_capital(operand.latex)}
        for node in (found for side in nodes for found in _not_scalars(side) if found not in operands):
            one = subject(node)
            if _is_plain(one) and not is_bold(one.key) and one.key not in ("I", "T"):
                form = Form.MATRIX if is_capital(one.key) else Form.VECTOR
                known = forms.get(one.key)
                if known is None or not one.indices:
                    forms[one.key] = Hint(form, indices=len(one.indices))
        return cls(forms, _random(chains, nodes), frozenset().union(*map(values_in, nodes)))


def _is_plain(one: Subject) -> bool:
    """Whether it is a symbol or the general member of a family, and not one such as $x_1$ or $x_{t-1}$."""
    written = head(one.node)
    return written is not None and not one.arguments and (bool(one.indices) or not written.subscripts)


def _not_scalars(node: Node) -> Iterator[Node]:
    for part in node.walk():
        is_transposed = part.kind is Kind.SUP and part.args[1].latex in TRANSPOSES
        if is_transposed and (part.args[1].text != "T" or letter_of(part.args[0].latex) not in _NUMBERS):
            yield part.args[0]
        for operator, group in pairwise(part.factors):
            if operator.text in _OF_MATRICES and group.kind is Kind.GROUP and group.args:
                yield from (inside for inside in group.args if is_capital(inside.latex))


def _random(chains: list[Chain], nodes: list[Node]) -> frozenset[str]:
    """What has a law or a moment of its own, and what is equated with an expression in such things."""
    shown = [operand for side in nodes for operand in averaged(side)]
    shown += [chain.sides[0] for chain in chains if [sign.text for sign in chain.signs] == [r"\sim"]]
    found = {one.key for one in map(subject, shown) if _is_plain(one)} - _NUMBERS
    equations = [
        (subject(chain.sides[0]).key, mentions(chain.sides[1]))
        for chain in chains
        if chain.signs and chain.signs[0].text in EQUALITIES and _is_outcome(chain.sides[0], chain.sides[1])
    ]
    while more := {key for key, used in equations if key not in found and not used.isdisjoint(found)}:
        found |= more
    return frozenset(found)


def _is_outcome(left: Node, right: Node) -> bool:
    """Whether the left side is a symbol that varies with the right side's, and is no moment or probability of them."""
    written = head(left)
    called = any(group.kind is Kind.GROUP and head(first) is None for first, group in pairwise(right.factors))
    plain = not any(part.kind in (Kind.RELATION, Kind.GIVEN) or part.text.startswith(r"\op") for part in right.walk())
    is_average = any(averaged(right)) or any(part.text in ("E", r"\mathbb{E}", r"\int") for part in right.walk())
    return written is not None and not written.arguments and plain and not called and not is_average
