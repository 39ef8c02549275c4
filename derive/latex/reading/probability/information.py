r"""Averages under abstract densities: `\mathbb{E}_q[\cdot]`, entropy, mutual information and divergence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.latex.reading import lexicon as lex
from derive.latex.reading.analysis.integrals import over_space
from derive.latex.reading.analysis.variables import binding, variable_for
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import head, is_capital, letter_of, mentions
from derive.latex.reading.probability import densities, laws
from derive.latex.reading.probability.density_calls import (
    DensityCall,
    arguments,
    as_density,
    density_call,
    is_variable,
    listed,
    lower_case,
    variable_of,
)
from derive.latex.reading.tree import Kind, Node, combined
from derive.terms import Op, Term, distributed, law_divergence, log, make, matrix, named

_ENTROPIES = ("H", r"\mathbb{H}", r"\mathcal{H}", "h")
_INFORMATIONS = ("I", r"\mathbb{I}", r"\mathrm{MI}")
_DENSITY_NAMES = ("p", "q", "P", "Q", r"\pi")


def _averaged(
    context: ReadingContext, weight: DensityCall, body: Callable[[], Term], aliases: Sequence[Node] = ()
) -> Term:
    """The mean of the body under a density of its subjects. The aliases are those subjects in capitals."""
    names = [variable_of(item) for item in weight.subjects]
    if not all(map(is_variable, names)) or names != list(weight.subjects):
        raise ReadError("it is not clear which variables are averaged over", weight.node.span)
    variables = [variable_for(context, name) for name in names]
    by_name = {name.latex: variable for name, variable in zip(names, variables, strict=True)}
    with binding(context, [*names, *aliases], [*variables, *(by_name[lower_case(alias.latex)] for alias in aliases)]):
        term = make(Op.MUL, densities.value_of(context, weight), body())
    counting = _is_counted(context) and not all(letter_of(name.latex) in lex.GREEK for name in names)
    for variable in reversed(variables):
        term = over_space(context, variable, term, "", weight.node, counting=counting)
    return term


def _is_counted(context: ReadingContext) -> bool:
    """Whether averages are sums, as they are unless the formula has an integral."""
    return all(part.text != r"\int" for node in context.at_hand for part in node.walk())


def _density_of(name: Node, subjects: Sequence[Node], given: Sequence[Node] = ()) -> DensityCall:
    """The density that a bare name stands for, at these variables."""
    halves = [combined(Kind.LIST, list(half), ",") for half in (subjects, given) if half]
    group = Node(Kind.GROUP, "()", (combined(Kind.GIVEN, halves) if given else halves[0],), name.span)
    plain = DensityCall(combined(Kind.PRODUCT, [name, group]), "p", name.latex, tuple(subjects), tuple(given))
    return density_call(name, group) or plain


def _like(context: ReadingContext, name: Node) -> DensityCall | None:
    """The density that a bare `q` stands for, where the formula has it with its arguments, in one way only."""
    calls = {call for call in densities.densities_in_view(context) if call.node.args[0] == name}
    return calls.pop() if len(calls) == 1 else None


def _usual_name(context: ReadingContext, node: Node) -> Node:
    """The letter of the formula's densities."""
    names = [call.name for call in densities.densities_in_view(context)]
    return Node(Kind.NAME, next((name for name in ("p", "P", "f", r"\pi") if name in names), "p"), (), node.span)


def _in_lower_case(context: ReadingContext, node: Node) -> Node:
    used = {item for call in densities.densities_in_view(context) for item in call.items}
    return node if node in used else _renamed(node, lower_case(node.core.text))


def _renamed(node: Node, name: str) -> Node:
    return replace(node, args=(_renamed(node.args[0], name), *node.args[1:])) if node.args else replace(node, text=name)


# Expectations


def mean(context: ReadingContext, below: Node | None, inside: Node, node: Node) -> Term | None:
    """An expectation as an integral, where the formula speaks of densities or of several distributions."""
    inside, condition = inside.args if inside.is_a(Kind.GIVEN, "") else (inside, None)
    subscripts = {part.args[1] for root in context.at_hand for part in root.walk() if _is_subscripted_mean(part)}
    if len(subscripts) < 2 and not densities.densities_in_view(context):
        return None
    given = listed(condition) if condition else ()
    weight = _weight(context, below, given) if below is not None else None
    if weight is None and (below is None or letter_of(below.latex) in lex.GREEK):
        weight = _implied_weight(context, inside, given, node)
    if weight is None or arguments(weight) is None:
        return None
    subjects = {item.latex for item in weight.subjects}
    capitals = {part for part in inside.walk() if is_variable(part) and is_capital(part.latex)}
    aliases = [part for part in capitals if lower_case(part.latex) in subjects and part.latex not in subjects]
    return _averaged(context, weight, lambda: context.value(inside), sorted(aliases, key=lambda part: part.latex))


def _is_subscripted_mean(node: Node) -> bool:
    return node.kind is Kind.SUB and node.args[0].text in ("E", lex.EXPECTATION, r"\mathbf{E}")


def _weight(context: ReadingContext, below: Node, given: Sequence[Node]) -> DensityCall | None:
    r"""The density that the subscript of an expectation names: `q(z)`, `z \sim q`, `q`, or `y \mid x`."""
    if below.is_a(Kind.RELATION, r"\sim"):
        subjects, source = [_in_lower_case(context, item) for item in below.args[0].items], below.args[1]
        if (call := as_density(source)) is not None and len(call.subjects) == len(subjects):
            return replace(call, subjects=tuple(subjects))
        return _density_of(source, subjects, given) if is_variable(source) else None
    if (call := as_density(below)) is not None:
        return call
    if below.core.text in _DENSITY_NAMES or _like(context, below):
        return _like(context, below)
    halves = [half.items for half in (below.args if below.is_a(Kind.GIVEN, "") else (below,))]
    known = _subject_spaces(context)
    if all(is_variable(item) and lower_case(item.latex) in known for item in halves[0]):
        subjects, *rest = ([_in_lower_case(context, item) for item in half] for half in halves)
        return _density_of(_usual_name(context, below), subjects, rest[0] if rest else given)
    return None


def _subject_spaces(context: ReadingContext) -> set[str]:
    found = (arguments(call) for call in densities.densities_in_view(context))
    return {lower_case(part.space) for parts in found if parts for part in parts[0]}


def _implied_weight(context: ReadingContext, inside: Node, given: Sequence[Node], node: Node) -> DensityCall | None:
    r"""In `E[g(X)] = \int g(x) f_X(x) \, dx` the mean is under that density."""
    if any(
        not is_variable(variable_of(item)) or (is_capital(item.latex) and item.kind is not Kind.RELATION)
        for item in given
    ):
        return None
    known, keys = _subject_spaces(context), sorted(mentions(inside) - context.locals.keys())
    random = [key for key in keys if lower_case(key) in known or key in "XYZ" or context.is_random(key)]
    fixed = {lower_case(variable_of(item).latex) for item in given}
    if not random or not {lower_case(key) for key in random} <= known - fixed:
        return None
    if len({densities.joint_name(context, call) for call in densities.densities_in_view(context)}) > 1:
        return None
    subjects = dict.fromkeys(_in_lower_case(context, Node(Kind.NAME, key, (), node.span)) for key in random)
    return _density_of(_usual_name(context, node), list(subjects), given)


# Entropy, information and divergence


def measure(context: ReadingContext, symbol: Node, group: Node) -> Term | None:
    """An entropy, a mutual information or a divergence, if this is one."""
    inside, key = group.args[0], symbol.core.text
    if inside.is_a(Kind.GIVEN, r"\|") or (r"\mathrm{KL}" in symbol.latex.replace("{KL}", r"{\mathrm{KL}}")):
        sides = inside.args if inside.kind is Kind.GIVEN else inside.items
        if len(sides) != 2 or not ("KL" in symbol.latex.upper() or symbol.latex in ("D", r"\mathcal{D}")):
            raise ReadError("this divergence is not known", symbol.span.to(group.span))
        return _in_base(context, _divergence(context, *sides, combined(Kind.PRODUCT, [symbol, group])), symbol)
    if symbol.kind is not Kind.NAME or key not in (*_ENTROPIES, *_INFORMATIONS) or not context.is_free(key):
        return None
    inside, condition = inside.args if inside.is_a(Kind.GIVEN, "") else (inside, None)
    is_entropy = key in _ENTROPIES
    groups = [part.items for part in (inside.items if not is_entropy else (inside,))]
    given = listed(condition) if condition else ()
    if is_entropy and not given and (term := _entropy_of_density(context, inside.items)) is not None:
        return _in_base(context, term, symbol)
    items = [*(item for part in groups for item in part), *given]
    if not all(is_variable(item) and letter_of(item.latex) in tuple("XYZ") for item in items):
        return None
    if len(groups) != (1 if is_entropy else 2) or (key == "h" and not densities.densities_in_view(context)):
        return None
    kind = "entropy" if is_entropy else "mutual information"
    context.guess(
        About.CONVENTION, f"${key}$ is the {kind}" + " of discrete variables" * _is_counted(context), symbol, key
    )
    term = _of_variables(
        context, [[_in_lower_case(context, item) for item in part] for part in (*groups, given)], symbol
    )
    return named(symbol.latex + group.latex, _in_base(context, term, symbol))


def _of_variables(context: ReadingContext, groups: list[list[Node]], node: Node) -> Term:
    """H(first | given), or I(first; second | given)."""
    *own, given = groups
    name, every = _usual_name(context, node), [item for part in own for item in part]

    def logarithm() -> Term:
        whole, *parts = (densities.value_of(context, _density_of(name, part, given)) for part in (every, *own))
        return log(whole / make(Op.MUL, *parts)) if own[1:] else log(whole)

    term = _averaged(context, _density_of(name, every + given), logarithm)
    return term if own[1:] else -term


def _entropy_of_density(context: ReadingContext, items: Sequence[Node]) -> Term | None:
    """`H(q)`, and the cross-entropy `H(p, q)`."""
    calls = [call for item in items if (call := as_density(item) or _like(context, item))]
    if len(calls) != len(items) or len(calls) > 2 or not all(densities.is_density(context, call) for call in calls):
        return None
    return -_averaged(context, calls[0], lambda: log(densities.value_of(context, calls[-1])))


def _divergence(context: ReadingContext, first: Node, second: Node, node: Node) -> Term:
    if laws.is_law(first) and laws.is_law(second):
        pair = [laws.law_of(context, side, None) for side in (first, second)]
        count = sum(condition.op is Op.DISTRIBUTED for condition in context.conditions)
        quantity = matrix(r"X_{\mathrm{KL}}" + "'" * count, *pair[0].shape, random=True)
        context.conditions.setdefault(distributed(quantity, pair[0]))
        return named(r"\mathrm{KL}(#1 \,\|\, #2)", law_divergence(quantity, *pair), *pair)
    calls = [as_density(side) or _like(context, side) for side in (first, second)]
    model = next(filter(None, calls), None) or next(iter(densities.densities_in_view(context)), None)
    subjects = model.subjects if model and is_variable(model.subjects[0]) else (Node(Kind.NAME, "x", (), node.span),)
    if not all(call or head(side) for call, side in zip(calls, (first, second), strict=True)):
        raise ReadError("a divergence is read only between two densities", node.span)
    if not all(map(as_density, (first, second))):
        context.unrefutable = "the densities of a divergence are only named"
    weight, other = (
        replace(call, subjects=subjects)
        if call and call.subjects[0].kind is Kind.MARK
        else call or _density_of(side, subjects)
        for call, side in zip(calls, (first, second), strict=True)
    )
    return _averaged(
        context, weight, lambda: log(densities.value_of(context, weight) / densities.value_of(context, other))
    )


def _in_base(context: ReadingContext, term: Term, node: Node) -> Term:
    """In the base of the logarithms that the formula writes out."""
    signs = (part for root in context.at_hand for part in root.walk() if part.kind is Kind.SUB)
    bases = {sign.args[1] for sign in signs if sign.args[0].is_a(Kind.NAME, lex.operator("log"))}
    if len(bases) == 1:
        return term / log(context.value(bases.pop()))
    return term if context.scope.log_base is None else term / log(context.scope.log_base)
