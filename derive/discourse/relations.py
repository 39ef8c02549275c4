r"""What a relation asserts when it is taken as given, where that is more than the relation itself.

$A \in \mathbb{R}^{n \times p}$                a shape
$X_1, \dots, X_n \overset{iid}{\sim} F$        a family, a law and independence
$x = (x_1, \dots, x_n)^\top$                   the names of a vector's entries
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.discourse.assertions import Assertion, Declares, Supposes, Unread
from derive.discourse.laws import is_ambiguous
from derive.discourse.subjects import Subject, keys_of, subject, subjects, template
from derive.discourse.tokens import EQUALITIES
from derive.latex.reading import (
    Chain,
    Form,
    Hint,
    Kind,
    Node,
    Operator,
    ReadError,
    Scope,
    head,
    membership,
    mentions,
    relation,
    sizes,
)
from derive.terms import ONE, Term, TermError, number

MOMENTS = {"mean": r"\mathrm{E}\left(#1\right)", "variance": r"\mathrm{Var}\left(#1\right)"}
INDEPENDENT = re.compile(r"i\W*i\W*d|\bind(?![iu]|ex)|独立", re.IGNORECASE)
_APPROXIMATE = re.compile(r"approx|asy|^\W*(a|\\?cdot|\.)\W*$|H_|近似", re.IGNORECASE)
_NOISE = re.compile(r"(?:\\(?:mathrm|operatorname|text)\{)?(WN|GWN|IID|iid|wn|NID|IN|i\.i\.d\.?)\}?")
_FONT = re.compile(r"\\(?:mathbf|boldsymbol)\{(.*)\}")


def supposed(chain: Chain, step: Node) -> tuple[Assertion, ...]:
    """Nothing for a plain equation or inequality."""
    if step.kind is not Kind.RELATION:
        return ()
    try:
        if step.text in EQUALITIES:
            return tuple(_operator(*step.args)) or tuple(_entries(*step.args))
        return tuple(_BY_SIGN[step.text](chain, step)) if step.text in _BY_SIGN else ()
    except (ReadError, TermError):
        return (Unread(frozenset(mentions(step.args[0])), f"${step.latex}$"),)


def declares(one: Subject, hint: Hint, *, introduces: bool = False) -> Declares:
    """A type for a symbol, or for each member of a family."""
    has_shape = hint.form is not None or hint.rows is not None
    indices = None if one.arguments else len(one.indices) or (0 if has_shape else None)
    return Declares(one.key, replace(hint, indices=indices), introduces, bounds_of(one))


def bounds_of(one: Subject) -> tuple[Term, Term] | None:
    if one.members is None:
        return None
    try:
        first, last = (number(end.text) if end.kind is Kind.NUMBER else sizes(end, Scope())[0] for end in one.members)
    except (ReadError, TermError):
        return None
    return first, last


def of_each(one: Subject, name: str, *nodes: Node, conventional: bool = False) -> Supposes:
    """A hypothesis about a subject, or about each member of it."""
    return Supposes(nodes or (one.node,), one.keys, name, one.indices, conventional=conventional)


def of_all(listed: Sequence[Subject], name: str, *, conventional: bool = False) -> Supposes:
    """A hypothesis about several subjects together, or about a family as a whole."""
    return Supposes(tuple(one.node for one in listed), keys_of(listed), name, conventional=conventional)


def moment(one: Subject, name: str, value: Node, given: Node | None = None) -> Supposes:
    inside = one.latex if given is None else rf"{one.latex} \mid {given.latex}"
    return of_each(one, name, relation(template(MOMENTS[name], inside), "=", value))


def distributed(one: Subject, law: Node, given: Node | None = None) -> Supposes:
    left = one.node if given is None else Node(Kind.GIVEN, "", (one.node, given))
    return replace(of_each(one, "law", relation(left, r"\sim", law)), ambiguous=is_ambiguous(law))


def spread(variance: Node) -> Iterator[Supposes]:
    r"""What goes without saying of a variance: the $\sigma$ of $\sigma^2$ is positive, and $\Sigma$ is definite."""
    for factor in variance.factors:
        one = subject(factor)
        if one.squared and not one.arguments:
            yield of_each(subject(factor.args[0]), "positive", conventional=True)
        elif one.key and not one.arguments and factor is variance and _plain(one.key.partition("_")[0]) != "I":
            yield of_each(one, "variance_like", conventional=True)


def _plain(key: str) -> str:
    return _FONT.sub(r"\1", key)


def in_set(one: Subject, group: Node) -> Iterator[Assertion]:
    single = relation(one.node, r"\in", group)
    typed = membership(single, Scope())
    if one.key:
        yield from (declares(one, hint) for _, hint in typed)
    base, *power = group.args if group.kind is Kind.SUP else (group,)
    if not typed or base.text in ("", r"\mathbb{N}") or any(part.kind is Kind.MARK for part in power):
        yield of_each(one, "", single)


def _membership(chain: Chain, step: Node) -> Iterator[Assertion]:
    for one in subjects(step.args[0]):
        yield from in_set(one, step.args[1])


def _mapping(chain: Chain, step: Node) -> Iterator[Assertion]:
    if chain.label is not None and (one := subject(chain.label)).key:
        typed = membership(relation(one.node, r"\in", step.args[1]), Scope())
        yield Declares(one.key, replace(typed[0][1] if typed else Hint(), function=True))
        if not typed:
            yield Unread(one.keys, f"${one.latex}: {step.latex}$")


def _law(chain: Chain, step: Node) -> Iterator[Assertion]:
    left, law = step.args
    left, given = left.args if left.is_a(Kind.GIVEN, "") else (left, None)
    listed = list(subjects(left))
    marks = [*chain.remarks, *(sign.note for sign in chain.signs)]
    yield from (declares(one, Hint(random=True)) for one in listed if one.key)
    if law.kind is Kind.UNREADABLE or any(map(_APPROXIMATE.search, marks)):
        yield Unread(keys_of(listed), f"the law of ${left.latex}$")
        return
    kinds = {match[1].upper().replace(".", "") for part in law.factors if (match := _NOISE.fullmatch(part.latex))}
    factors = [part for part in law.factors if not _NOISE.fullmatch(part.latex)]
    if kinds & {"GWN", "NID", "IN"}:
        factors.insert(0, Node(Kind.NAME, r"\mathcal{N}"))
    arguments = factors[-1].args[0].items if factors and factors[-1].kind is Kind.GROUP and factors[-1].args else ()
    only_moments = len(factors) == 1 and len(arguments) == 2 and given is None
    for one in listed:
        if not only_moments:
            yield distributed(one, replace(law, args=tuple(factors)) if kinds else law, given)
        elif kinds and one.indices and arguments[0].text == "0":
            yield Supposes((one.node, arguments[1]), one.keys, "noise")
        else:
            yield from (moment(one, name, value) for name, value in zip(MOMENTS, arguments, strict=True))
    if len(arguments) == 2 and (only_moments or re.search(r"N|Normal|Gauss", factors[0].latex)):
        yield from spread(arguments[1])
    is_marked = bool(kinds - {"WN"}) or any(map(INDEPENDENT.search, marks))
    if given is None and not (only_moments and not is_marked):
        # "$X_1, \dots, X_n \sim F$" and a model's errors are nearly always meant to be independent.
        yield from (of_all([one], "independent", conventional=not is_marked) for one in listed if one.indices)
        if is_marked and len(listed) > 1:
            yield of_all(listed, "independent")
    elif given is not None and is_marked:
        for one in listed:
            is_shared = bool(one.indices) and mentions(given).isdisjoint(one.indices)
            apart = Supposes((one.node, *given.items), one.keys, "members_given")
            yield apart if is_shared else Unread(one.keys, f"independent given ${given.latex}$")


def _operator(left: Node, right: Node) -> Iterator[Assertion]:
    r"""$B x_t = x_{t-1}$ and $\nabla x_t = x_t - x_{t-1}$."""
    if len(left.factors) != 2 or left.factors[0].kind is not Kind.NAME:
        return
    name, member = left.factors
    written = head(member)
    if written is not None and len(written.subscripts) == 1:
        before = f"{written.base}_{{{written.subscripts[0].latex}-1}}"
        operator = {before: Operator.BACKSHIFT, f"{member.latex}-{before}": Operator.DIFFERENCE}.get(right.latex)
        if operator is not None:
            yield Declares(name.text, operator=operator)


def _listed(body: Node) -> tuple[Subject | None, bool]:
    """The one family that some brackets list, and whether it runs downwards."""
    transposed = body.kind is Kind.SUP and body.args[1].latex in (r"\top", "T", "'", r"\mathrm{T}", r"\intercal")
    inner = body.args[0] if transposed else body
    if inner.is_a(Kind.GROUP, "()", "[]") and inner.args:
        inner = inner.as_list or inner.args[0]
    items, down = inner.items, inner.is_a(Kind.LIST, ";")
    if inner.kind is Kind.MATRIX:
        down = len(inner.args) > 1
        items = tuple(cell for row in inner.args for cell in row.args)
        if down and len(items) > len(inner.args):
            return None, False
    elif inner is body:
        return None, False
    bare = (
        item.args[0] if item.kind is Kind.SUP and item.args[1].latex in (r"\top", "T", "'") else item for item in items
    )
    members = list(subjects(Node(Kind.LIST, ",", tuple(bare))))
    return members[0] if len(members) == 1 and members[0].members else None, down != transposed


def _entries(left: Node, right: Node) -> Iterator[Assertion]:
    r"""$x = (x_1, \dots, x_p)^\top$ names entries, and $X = [\mathbf x_1, \dots, \mathbf x_n]$ columns."""
    one, (member, down) = subject(left), _listed(right)
    bounds = bounds_of(member) if member else None
    if member is None or not one.key or one.indices or one.arguments or bounds is None or bounds[0] is not ONE:
        return
    whole, part = _plain(one.key), _plain(member.key)
    if whole.lower() != part.lower():
        return
    if whole == member.key:
        yield Declares(one.key, Hint(Form.VECTOR, bounds[1], indices=0))
        if member.key != one.key:
            yield Declares(member.key, part_of=("entries", one.key))
    elif whole.isupper() and part.islower() and member.key != part:
        yield Declares(one.key, Hint(Form.MATRIX, bounds[1] if down else None, None if down else bounds[1], indices=0))
        yield Declares(member.key, part_of=("rows" if down else "columns", one.key))


_BY_SIGN = {r"\in": _membership, r"\sim": _law, r"\to": _mapping}
