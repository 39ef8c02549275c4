"""Taking a formula as given: as a definition, a declaration of shape, a law or a plain fact."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.latex.reading import (
    Chain,
    Form,
    Hint,
    Kind,
    Node,
    Operator,
    ReadError,
    Scope,
    Signature,
    expression,
    head,
    membership,
    mentions,
    relation,
    sizes,
)
from derive.prose import properties
from derive.prose.context import Context, Fact, Life, Meaning, Standing, Symbol, variants
from derive.prose.subjects import Subject, subject, subjects
from derive.terms import ONE, Term, TermError, number

DEFINING = (":=", "=:", r"\equiv")
EQUALITIES = ("=", *DEFINING)
# A letter that brings no usual meaning with it, so that a definition can introduce it as an arbitrary quantity.
_PLAIN = re.compile(r"(\\(mathbf|boldsymbol)\{)?([A-Za-z]|\\(?!mu|sigma|Sigma|rho|gamma)[A-Za-z]+)\}?(_\{\d\})?")
_IID = re.compile(r"i\W*i\W*d|\bind|独立", re.IGNORECASE)
_NOISE = re.compile(r"(?:\\(?:mathrm|operatorname|text)\{)?(WN|GWN|IID|iid|wn|NID|IN|i\.i\.d\.?)\}?")
_MOMENT = re.compile(r"E|\\mathbb\{[EV]\}|\\mathbf\{E\}|\\operatorname\{(E|Var|Cov|Corr)\}")


def template(latex: str, *parts: Node | str) -> Node:
    """The tree of one of Quod's own formulas, with `#1`, `#2` and so on filled in."""
    return expression(re.sub(r"#(\d)", lambda match: _latex(parts[int(match[1]) - 1]), latex))


def _latex(part: Node | str) -> str:
    return f" {part} " if isinstance(part, str) else f" {part.latex} "


def signature_of(left: Node, body: Node) -> Signature | None:
    """Under what `left = body` would be filed, if it has the form of a definition."""
    written = head(left)
    if written is None or not written.is_pattern or written.base in ("I", r"\mathbf{I}"):
        return None
    if any(part.kind in (Kind.SUM, Kind.SIGNED) for part in written.subscripts) and written.base in mentions(body):
        return None
    name, indices = written.split(body)
    return Signature(name, len(indices), len(written.arguments))


def meaning_of(context: Context, left: Node, body: Node) -> Meaning | None:
    """The definition that already gives this left side a value."""
    written, signature = head(left), signature_of(left, body)
    if written is None or signature is None:
        return None
    square = "^{2}" * written.squared
    keys = {signature.key, written.key, written.key.removesuffix(square), written.base + square, written.base}
    for meaning in (meaning for key in sorted(keys, reverse=True) for meaning in context.meanings(key)):
        filed = meaning.signature
        if meaning.standing is Standing.USUAL and head(meaning.body) is not None:
            continue  # only another name for something, which the text is free to use otherwise
        whole = filed.key in (written.key, written.key.removesuffix(square))
        fits = not filed.indices if whole else 0 < filed.indices == len(written.subscripts)
        if fits and filed.arguments == signature.arguments:
            return meaning
    return None


def is_circular(context: Context, left: Node, body: Node) -> bool:
    signature = signature_of(left, body)
    if signature is None:
        return True
    labelled = {id(part.args[0]) for part in body.walk() if part.kind is Kind.SUB}
    bare = {part.latex for part in body.walk() if part.kind in (Kind.NAME, Kind.SUB) and id(part) not in labelled}
    # $\phi(z)$ may be defined by $\phi_1$, and $\sigma^2$ by $\sigma_e^2$, but neither by its own letter alone.
    if signature.key.endswith("^{2}"):
        return signature.key[:-4] in bare
    if signature.arguments and not signature.indices:
        others = context.through_definitions(mentions(body) - {signature.key}, stated=True)
        return signature.key in bare or (signature.key in others and signature.key not in mentions(body))
    return signature.key in context.through_definitions(mentions(body), stated=True)


def is_moment(node: Node) -> bool:
    """Whether this is like $E(x)$, $Var(x_t)$ or $Cov(x, y)$."""
    factors = node.factors
    return len(factors) == 2 and bool(_MOMENT.fullmatch(factors[0].core.text)) and factors[1].kind is Kind.GROUP


def averaged(node: Node) -> Iterator[Node]:
    """What stands in the brackets of each expectation, variance or covariance."""
    for part in node.walk():
        for operator, group in pairwise(part.factors):
            if _MOMENT.fullmatch(operator.core.text) and group.core.kind is Kind.GROUP:
                yield from (item for inside in group.core.args for item in inside.items)


def define(
    context: Context, left: Node, body: Node, life: Life = Life.DOCUMENT, standing: Standing = Standing.STATED
) -> None:
    signature = signature_of(left, body)
    if signature is None:
        raise ReadError(f"${left.latex}$ is not a symbol that could be defined", left.span)
    if standing is Standing.STATED and life is Life.DOCUMENT:
        context.doubts.pop(signature.key, None)
        if context.is_stale(signature.key):
            context.forget(signature.key)
        for fact in context.conditions:
            fact.alive &= not any(
                old.signature == signature and signature.key in fact.keys for old in context.meanings(signature.key)
            )
    for key in context.through_definitions(mentions(body)):
        for usual in context.meanings(key):  # $\mu$ was the mean of the series that it now helps to define
            usual.alive = usual.standing is Standing.STATED or signature.key not in mentions(usual.body)
    for usual in context.meanings(signature.key.removesuffix("^{2}")):
        usual.alive &= usual.standing is Standing.STATED or standing is not Standing.STATED or head(usual.body) is None
    context.define(Meaning(standing, signature=signature, left=left, body=body), life)
    if standing is Standing.STATED:
        context.account([signature.key, *(key for key in mentions(body) - context.seen if _PLAIN.fullmatch(key))])
        context.topic = [left]


def state(
    context: Context,
    about: Sequence[Subject],
    *nodes: Node,
    build: Callable[..., Term] | None = None,
    name: str = "",
    life: Life = Life.DOCUMENT,
    standing: Standing = Standing.STATED,
    each: bool = True,
    premises: Sequence[Node] = (),
) -> None:
    """Add a fact about some subjects. With `each`, it holds of every member of those that are families."""
    keys = frozenset().union(*({one.key} if one.key else mentions(one.node) for one in about))
    indices = tuple(dict.fromkeys(index for one in about for index in one.indices)) if each else ()
    fact = Fact(standing, nodes=nodes, subjects=keys, build=build, name=name, indices=indices, premises=tuple(premises))
    context.add(fact, life)


def hint(context: Context, one: Subject, new: Hint) -> Symbol:
    """Add to what is known of a symbol. A shape that contradicts the old one starts it afresh."""
    known = context.symbols.get(one.key)
    if known is not None and one.indices and known.hint.indices != len(one.indices) and _has_entries(known.hint):
        if new.form in (None, Form.SCALAR):
            new = Hint(random=new.random)
    elif one.key and not one.arguments:
        new = replace(new, indices=len(one.indices) or (0 if new.form or new.rows is not None else None))
    if known is not None and _conflicts(known.hint, new):
        context.forget(one.key)
    symbol = context.symbol(one.key)
    given = {name: value for name, value in vars(new).items() if value is not None}
    if symbol.hint.form is Form.SQUARE and new.form is Form.MATRIX and new.rows is None:
        del given["form"]
    symbol.hint = replace(symbol.hint, **given)
    if one.members is not None:
        symbol.members = _bounds(context, one.members)
    return symbol


def _has_entries(known: Hint) -> bool:
    return not known.indices and known.form in (Form.VECTOR, Form.ROW, Form.MATRIX, Form.SQUARE)


def _conflicts(old: Hint, new: Hint) -> bool:
    def kind(form: Form | None) -> int | None:
        return None if form is None else 0 if form in (Form.SCALAR, Form.INTEGER, Form.SIZE) else 1

    pairs = [
        (kind(old.form), kind(new.form)),
        (old.rows, new.rows),
        (old.columns, new.columns),
        (old.indices, new.indices),
    ]
    return any(first is not None and second is not None and first != second for first, second in pairs)


def _bounds(context: Context, members: tuple[Node, Node]) -> tuple[Term, Term] | None:
    try:
        first, last = (
            number(end.text) if end.kind is Kind.NUMBER else sizes(end, Scope(macros=context.macros))[0]
            for end in members
        )
    except (ReadError, TermError):
        return None
    return first, last


def suppose(
    context: Context, chain: Chain, step: Node, life: Life = Life.DOCUMENT, standing: Standing = Standing.STATED
) -> None:
    """Take one relation of a chain as given, other than as a definition."""
    left, right = step.args if step.kind is Kind.RELATION else step.args[1].args
    if step.text == r"\in":
        _membership(context, step, life)
    elif step.text == r"\sim":
        _law(context, chain, step, life, standing)
    elif step.text == r"\to" and chain.label is not None:
        _mapping(context, chain.label, right)
    elif step.text == r"\gets":
        context.doubt(mentions(left), "it is updated in place")
    elif _is_difference(step):
        context.symbol(left.factors[0].text).operator = _shift_or_difference(right)
    elif step.text not in (r"\to", r"\approx", r"\propto"):
        _plain(context, chain, step, life, standing)


def _plain(context: Context, chain: Chain, step: Node, life: Life, standing: Standing) -> None:
    if step.kind is Kind.RELATION and step.args[0].kind is Kind.LIST:
        for one in subjects(step.args[0]):
            state(context, [one], relation(one.node, step.text, step.args[1]), life=life, standing=standing)
        return
    members = [subject(part) for part in step.walk() if part.kind is Kind.SUB and head(part) is not None]
    free = mentions(step)
    families = [one for one in members if one.indices and free.issuperset(one.indices)]
    sides = step.args if step.kind is Kind.RELATION else step.args[1].args
    moment = next((side for side in sides if is_moment(side)), None)
    about = mentions(moment) if moment is not None else free
    indices = tuple(dict.fromkeys(index for one in families for index in one.indices))
    # "for $t > 1$" limits the members that it is about, and "$i = 1, \dots, n$" only lists them.
    premises = tuple(part for part in chain.conditions if not (part.text == "=" and part.args[1].kind is Kind.LIST))
    fact = Fact(standing, nodes=(step,), subjects=about - set(indices) or about, indices=indices, premises=premises)
    context.add(fact, life)
    if standing is Standing.STATED:
        # An equation says what a symbol is only if it has that symbol alone on one side.
        named = (key for side in sides if step.text != "=" or head(side) or side is moment for key in mentions(side))
        context.account(named if moment is not None or step.text == "=" else free)


def _is_difference(step: Node) -> bool:
    """Whether this defines an operator by $B x_t = x_{t-1}$ or $\\nabla x_t = x_t - x_{t-1}$."""
    if step.kind is not Kind.RELATION or step.text not in EQUALITIES or len(step.args[0].factors) != 2:
        return False
    operator, member = step.args[0].factors
    written = head(member)
    if operator.kind is not Kind.NAME or written is None or len(written.subscripts) != 1:
        return False
    before = f"{written.base}_{{{written.subscripts[0].latex}-1}}"
    return step.args[1].latex in (before, f"{member.latex}-{before}")


def _shift_or_difference(right: Node) -> Operator:
    return Operator.DIFFERENCE if right.kind is Kind.SUM else Operator.BACKSHIFT


def _membership(context: Context, step: Node, life: Life) -> None:
    for one in subjects(step.args[0]):
        single = relation(one.node, r"\in", step.args[1])
        try:
            found = membership(single, Scope(macros=context.macros))
        except ReadError:
            found = []
        for _, new in found if one.key else ():
            hint(context, one, new)
        if (
            step.args[1].core.text not in (r"\mathbb{R}", r"\mathbb{Z}")
            or "+" in step.args[1].latex
            or ">" in step.args[1].latex
        ):
            state(context, [one], single, life=life)
            context.account(mentions(one.node))


def _mapping(context: Context, name: Node, target: Node) -> None:
    one = subject(name)
    if one.key:
        hint(context, one, Hint(Form.SCALAR if target.text == r"\mathbb{R}" else None, function=True))


def _law(context: Context, chain: Chain, step: Node, life: Life, standing: Standing) -> None:
    left, law = step.args
    marks = " ".join((*chain.remarks, *(sign.note for sign in chain.signs)))
    independent = bool(_IID.search(marks))
    factors = list(law.factors)
    kinds = [match[1].upper() for factor in factors if (match := _NOISE.fullmatch(factor.latex))]
    if kinds:
        independent |= not {"WN"}.issuperset(kinds)
        factors = [factor for factor in factors if not _NOISE.fullmatch(factor.latex)]
        if {"GWN", "NID", "IN"}.intersection(kinds):
            factors.insert(0, Node(Kind.NAME, r"\mathcal{N}"))
    arguments = factors[-1].args[0].items if factors and factors[-1].kind is Kind.GROUP and factors[-1].args else ()
    if left.kind is Kind.GIVEN:
        context.doubt(mentions(left.args[0]), "it has a conditional law")
        return
    listed = list(subjects(left))
    for one in listed:
        if not one.key:
            continue
        if context.is_stale(one.key):
            context.forget(one.key)
        if context.meanings(one.key):
            standing = Standing.POSSIBLE
        else:
            symbol = hint(context, one, Hint(random=True))
            symbol.variance = arguments[1] if len(arguments) == 2 else None
        for fact in context.facts(one.key):
            fact.alive &= fact.name != "law" or fact.pinned or life is not Life.DOCUMENT
        if len(factors) == 1 and len(arguments) == 2:
            moments(context, one, arguments[0], arguments[1], white=bool(kinds))
        else:
            named = relation(one.node, r"\sim", replace(law, args=tuple(factors)) if kinds else law)
            state(context, [one], named, name="law", life=life, standing=standing)
        if len(arguments) == 2:
            spread(context, arguments[1])
        if one.indices and (independent or len(factors) > 1):
            # "$X_1, \dots, X_n \sim F$" and a model's errors are nearly always meant to be independent.
            build = properties.OF_FAMILY["independent"]
            level = standing if independent else Standing.USUAL
            state(context, [one], one.node, build=build, name="independent", each=False, standing=level)
        context.topic = [one.node]
    if independent and len(listed) > 1:
        for count in range(2, len(listed) + 1):
            state(context, listed[:count], *(one.node for one in listed[:count]), build=properties.apart, name="apart")
    context.account(mentions(law))


def moments(context: Context, one: Subject, mean: Node | None, variance: Node | None, *, white: bool) -> None:
    if white and one.indices and (mean is None or mean.text == "0"):
        variance = variance or template(r"\sigma_{#1}^2", one.key)
        context.symbol(one.key).tags.add("noise")
        for old in (*context.facts(one.key), *context.meanings(r"\sigma")):
            old.alive = old.pinned or (old.standing is not Standing.USUAL and getattr(old, "name", "") != "noise")
        state(context, [one], one.node, variance, build=properties.noise, name="noise", each=False)
        return
    for attribute, value in (("mean", mean), ("variance", variance)):
        if value is not None:
            stated = relation(template(properties.ATTRIBUTES[attribute], one.node), "=", value)
            state(context, [one], stated, name=attribute)


def spread(context: Context, variance: Node) -> None:
    r"""The $\sigma$ of a variance $\sigma^2$ is a standard deviation, and so not negative."""
    for factor in variance.factors:
        one = subject(factor)
        if one.squared and not one.arguments and not context.meanings(one.key):
            root = subject(factor.args[0])
            state(
                context,
                [root],
                root.node,
                build=properties.OF_EACH["positive"],
                name="positive",
                standing=Standing.USUAL,
            )
        elif one.key and variance is factor and not context.meanings(one.key):
            state(context, [one], factor, build=_variance_like, name="variance_like", standing=Standing.USUAL)


def _variance_like(x: Term) -> Term:
    return properties.OF_EACH["positive" if x.is_scalar else "definite"](x)


def lists_entries(context: Context, left: Node, body: Node) -> bool:
    r"""Take $\mathbf x = (x_1, \dots, x_p)^\top$ as naming the entries of a vector, if that is what it does."""
    one = subject(left)
    inner = body.args[0] if body.kind is Kind.SUP and body.args[1].latex in (r"\top", "T", "'") else body
    if inner.kind is Kind.GROUP and inner.args and inner.args[0].kind is Kind.MATRIX:
        inner = inner.args[0]
    if inner.kind is Kind.MATRIX and inner is body and all(len(row.args) == 1 for row in inner.args):
        inner = Node(Kind.LIST, ",", tuple(row.args[0] for row in inner.args))
    elif inner.is_a(Kind.GROUP, "()", "[]") and inner.args:
        inner = inner.args[0]
    members = list(subjects(inner)) if inner.kind is Kind.LIST else []
    if not one.key or one.indices or len(members) != 1 or members[0].members is None:
        return False
    bounds = _bounds(context, members[0].members)
    for key in filter(context.is_stale, (one.key, members[0].key)):
        context.forget(key)
    for meaning in context.meanings(one.key):
        meaning.alive = meaning.pinned
    known = context.symbols.get(members[0].key)
    if bounds is None or bounds[0] is not ONE or members[0].key.startswith((r"\mathbf", r"\boldsymbol")):
        return False
    if members[0].key not in variants(one.key) or context.meanings(members[0].key):
        return False
    if known is not None and members[0].key != one.key and known.hint.form not in (None, Form.SCALAR):
        return False
    random = True if known is not None and known.hint.random else None
    is_scalar = known is not None and known.hint.form is Form.SCALAR
    if members[0].key.islower() and one.key.removeprefix("\\mathbf{")[0].isupper() and not (random or is_scalar):
        return False  # the $x_i$ of $X = (x_1, \dots, x_n)^\top$ may well be its rows
    if known is not None and known.hint.indices:
        known.hint = replace(known.hint, indices=None, form=None)
    hint(context, one, Hint(Form.VECTOR, bounds[1], random=random))
    if members[0].key != one.key:
        context.symbol(members[0].key).part_of = ("entries", one.key)
    context.topic = [left]
    return True
