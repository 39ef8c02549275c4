r"""Abstract densities: `p(x \mid y)`, `q_\phi(z)`, `f_{X,Y}(a, b)` and `P(Y = y \mid x)`.

All the uses of one letter are marginals and conditionals of one joint density, about which nothing else is known. So
Bayes' rule holds and `p(x, y) = p(x) p(y)` does not. An author often knows more than that, and where the formula shows
it, a counterexample is said not to count.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise

from derive.latex.reading import lexicon as lex
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import BINDERS, bound_by, index_name, is_capital, letter_of, mentions
from derive.latex.reading.probability.density_calls import (
    Argument,
    DensityCall,
    arguments,
    density_call,
    density_calls,
    family_of,
    is_event,
    is_variable,
    lower_case,
    namesakes,
    pattern,
    variable_of,
)
from derive.latex.reading.scope import NO_HINT, Form, Signature
from derive.latex.reading.symbols import constant, defined, invent, whole_number
from derive.latex.reading.tree import Kind, Node, remembered
from derive.terms import Op, Sort, Term, density, joint, named, subterms, unnamed

_CLASSES = ("z", "c", r"\omega")
_SHARED = ("p", "P", "f", r"\pi")  # Bayesians mix these for the densities of one model


def calls_in_view(context: ReadingContext) -> list[DensityCall]:
    return [call for node in context.at_hand for call in density_calls(node)]


def densities_in_view(context: ReadingContext) -> list[DensityCall]:
    return [call for call in calls_in_view(context) if is_density(context, call)]


def is_density(context: ReadingContext, call: DensityCall) -> bool:
    scope, key = context.scope, call.node.factors[0].latex
    if call.letter in context.locals and not call.is_conditional:
        return False
    if Signature(key, 0, len(call.items)) in scope.definitions and not (call.is_conditional and call.letter == "P"):
        return False
    if arguments(call) is None:
        return False
    others = [other for other in calls_in_view(context) if other.letter == call.letter]
    if call.letter == "P" and any(part.text in lex.SET_SIGNS for other in others for part in other.node.walk()):
        return False
    if call.letter == "P":
        return call.name in scope.densities or any(_is_mass_function(context, other) for other in (call, *others))
    if call.spaces or call.name in scope.densities or any(sign.slots for sign in _definitions(context, call)):
        return True
    if call.letter == "Q":
        return letter_of(variable_of(call.subjects[0]).latex) in ("z", "Z")
    if any(other.is_conditional for other in (call, *others)):
        return True
    if scope.hints.get(key, NO_HINT).function or (key in scope.symbols and scope.symbols[key].sort is Sort.FAMILY):
        return False
    if call.letter == r"\pi":
        is_bayesian = any(other.is_conditional for other in calls_in_view(context))
        return is_bayesian or all(letter_of(part.latex) in lex.GREEK for part in call.subjects)
    return call.letter in "pq" and all(
        arguments(other) for other in others if call.letter not in mentions(other.node.args[1])
    )


def _is_mass_function(context: ReadingContext, call: DensityCall) -> bool:
    """Whether a `P` is about variables, and not about events."""
    if not all(_is_event(context, item) for item in call.subjects):
        return arguments(call) is not None
    if any(item.kind is Kind.RELATION and item.text != "=" for item in call.subjects):
        return False
    summed = {key for node in context.at_hand for key in _summed_values(node)}
    if any(item.kind is Kind.RELATION and item.args[1].latex in summed for item in call.items):
        return True
    if any(_is_declared_random(context, variable_of(item)) for item in call.subjects):
        return False
    bare = [item for item in call.given if not _is_event(context, item)]
    return any(not is_capital(item.latex) or family_of(item) for item in bare)


def _is_event(context: ReadingContext, node: Node) -> bool:
    declared = context.scope.symbols.get(node.latex)
    hint = context.scope.hints.get(node.latex, NO_HINT)
    if declared is not None or hint.form is not None:
        return declared.sort is Sort.PROPOSITION if declared is not None else hint.form is Form.EVENT
    return is_event(node)


def _is_declared_random(context: ReadingContext, node: Node) -> bool:
    return any(context.is_random(key) for key in mentions(node))


@remembered
def _summed_values(node: Node) -> frozenset[str]:
    r"""The variables of the sums that have no upper limit, as `\sum_x` has none."""
    signs = [part for whole in node.walk() for part in whole.factors[:-1] if part.core.is_a(Kind.NAME, r"\sum")]
    return frozenset(name for sign in signs if sign.kind is Kind.SUB for name in bound_by(sign))


def _definitions(context: ReadingContext, call: DensityCall) -> list[Signature]:
    return [sign for sign in context.scope.definitions if sign.key == call.name and sign.arguments]


def value_of(context: ReadingContext, call: DensityCall) -> Term:
    """The author's formula for this density if there is one, and otherwise the abstract one."""
    if (term := _as_defined(context, call)) is not None:
        return term
    if _definitions(context, call):
        context.unrefutable = f"the text gives ${call.name}$ a formula elsewhere"
    own = frozenset().union(*map(_integrated_members, context.at_hand), *map(namesakes, calls_in_view(context)))
    call = _with_shared_parameters(context, call)
    found = arguments(call, own)
    if found is None:
        raise ReadError("the variables of this density cannot be told", call.node.span)
    script = call.node.args[0].args[1:] if call.node.args[0].kind is Kind.SUB and not call.parameters else ()
    naming = [*script, *(item.args[0] for item in call.items if item.kind is Kind.RELATION)]
    if any(key in context.locals and context.locals[key].is_integer for part in naming for key in mentions(part)):
        raise ReadError("a density that changes with an index is not read in this form", call.node.span)
    name = joint_name(context, call)
    if call.name not in context.scope.densities:
        sentence = f"each ${name}(\\cdot)$ is a marginal or a conditional density of one joint distribution"
        context.guess(About.SYMBOL, sentence, call.node, call.name)
    points = [dict(_placed(context, part) for part in parts) for parts in found]
    term = density(joint(name), *points)
    return named(_label(call, found, points), *term.args)


def _label(call: DensityCall, found: tuple[list[Argument], ...], points: list[dict[str, Term]]) -> str:
    """With the author's letter, and with the variable's name wherever the point does not show it."""
    places = count(1)

    def shown(argument: Argument, space: str) -> str:
        is_own = call.spaces or (argument.point in call.items and space == argument.space) or not argument.is_plain
        return f"#{next(places)}" if is_own else f"{space} = #{next(places)}"

    halves = [list(map(shown, parts, spaces)) for parts, spaces in zip(found, points, strict=True)]
    symbol, name = call.node.args[0], call.name
    if call.spaces:
        name = symbol.latex
    elif symbol.kind is Kind.SUB and call.parameters[-len(symbol.args[1].items) :] == symbol.args[1].items:
        cut = -len(symbol.args[1].items)
        name, halves[2] = f"{name}_{{{','.join(halves[2][cut:])}}}", halves[2][:cut]
    inside = "".join(mark + ", ".join(half) for mark, half in zip(("", r" \mid ", "; "), halves, strict=True) if half)
    return f"{name}({inside})"


def _as_defined(context: ReadingContext, call: DensityCall) -> Term | None:
    found = pattern(call)
    if found is None or Signature(call.name, 0, len(found[1]), found[0]) not in context.scope.definitions:
        return None
    slots, points = found
    if Signature(call.name, 0, len(points), slots) in context.expanding:
        return None
    options = "", f"nothing is used of the formulas for ${call.name}$"
    if context.choose(About.CONVENTION, "abstract", call.node, *options):
        return None
    values = [context.value(point) for point in points]
    term = defined(context, call.name, (), values, call.node, slots=slots)
    if term is None or term.op is not Op.NAMED:
        return term
    places, own = [f"#{place}" for place in range(1, len(values) + 1)], len(call.subjects)
    inside = r" \mid ".join(", ".join(half) for half in (places[:own], places[own:]) if half)
    return named(f"{call.name}({inside})", term.args[0], *values)


def joint_name(context: ReadingContext, call: DensityCall) -> str:
    r"""In `\pi(\theta \mid y) \propto f(y \mid \theta) \pi(\theta)` both letters speak of one joint."""
    shared = [other for other in densities_in_view(context) if other.name in _SHARED]
    names = sorted({other.name for other in shared}, key=_SHARED.index)
    if call.name not in names or len(names) < 2 or not any(other.is_conditional for other in shared):
        return call.name
    letters: dict[object, str] = {}
    for other in shared:
        is_prior = other.name != r"\pi" or all(letter_of(part.latex) in lex.GREEK for part in other.subjects)
        if letters.setdefault((pattern(other) or [other])[0], other.name) != other.name or not is_prior:
            return call.name
    listed = " and ".join(f"${name}$" for name in names)
    context.guess(About.CONVENTION, f"{listed} are densities of one joint distribution", call.node)
    return names[0]


def _with_shared_parameters(context: ReadingContext, call: DensityCall) -> DensityCall:
    r"""Beside `p_\theta(x \mid z)`, a `p(z)` may be under the same parameters."""
    others = {other.parameters for other in calls_in_view(context) if other.name == call.name} - {()}
    if call.parameters or len(others) != 1:
        return call
    shared = replace(call, parameters=others.pop())
    context.unrefutable = "a parameter is left out of some densities"
    if any(
        other.subjects == call.subjects and other.given == call.given and other.parameters
        for other in calls_in_view(context)
    ):
        return call
    options = "", f"every ${call.name}$ has the same parameters"
    return shared if arguments(shared) and context.choose(About.CONVENTION, "shared", call.node, *options) else call


@remembered
def _integrated_members(node: Node) -> frozenset[str]:
    r"""The `x_i` of `\sum_{x_i}` and `dx_i`, which is a variable of its own."""
    found: list[Node] = []
    for part in node.walk():
        if part.kind is Kind.SUB and part.args[0].is_a(Kind.NAME, r"\sum"):
            found += [item.args[0] if item.kind is Kind.RELATION else item for item in part.args[1].items]
        found += [after for d, after in pairwise(part.factors) if d.text in ("d", lex.DIFFERENTIAL)]
    return frozenset(part.latex for part in found if family_of(part))


def _placed(context: ReadingContext, argument: Argument) -> tuple[str, Term]:
    space, point, is_plain = argument
    if not is_plain:
        bound = {*context.locals, *map(letter_of, context.locals)}
        if not bound.isdisjoint(mentions(point)):
            raise ReadError("a density of several variables that change with an index is not read", point.span)
        context.unrefutable = f"${point.latex}$ is taken as one variable"
        return space, invent(context, Signature(space), point, Form.SCALAR)
    family = family_of(point)
    counted = {space for node in context.at_hand for _, space, _ in _enumerations(node)}
    if family and lower_case(family[0]) in counted and index_name(family[1]) and point.latex not in context.locals:
        return lower_case(family[0]), whole_number(context, family[1], "an index")
    if (
        point.kind is Kind.TEXT
        or (point.is_a(Kind.NAME, "I", "E", "e", r"\pi") and context.is_free(point.text))
        or (point.core.text.startswith(r"\mathrm") and point.latex != space)
    ):
        return space, invent(context, Signature(point.latex), point, Form.SCALAR)
    if point.kind is Kind.SUP and point.args[1].is_a(Kind.MARK, "'") and point.latex not in context.locals:
        return space, invent(context, Signature(point.latex), point)
    term = context.value(point)
    if term.sort is not Sort.VALUE:
        term = invent(context, Signature(lower_case(space) + "_{0}"), point, Form.SCALAR)
    return space, constant(context, term)


# Sums that run through the values of a variable


@remembered
def _enumerations(node: Node) -> tuple[tuple[str, str, str], ...]:
    r"""The index, the space and the upper limit of each sum like `\sum_{k=1}^K p(x \mid z = k) p(z = k)`."""
    found = []
    for product in node.walk():
        for place, sign in enumerate(product.factors[:-1]):
            if not sign.core.is_a(Kind.NAME, r"\sum") or sign.latex.endswith(r"\infty}"):
                continue
            for index in bound_by(sign)[:2]:
                calls = list(_factors(product, place))
                spaces = {space for call in calls for space in _spaces_numbered(call, index, calls)}
                if len(spaces) == 1 and _is_full_range(sign):
                    found.append((index, spaces.pop(), sign.args[1].latex if sign.kind is Kind.SUP else ""))
    return tuple(found)


def _is_full_range(sign: Node) -> bool:
    below = (sign.args[0] if sign.kind is Kind.SUP else sign).args[1]
    if sign.kind is Kind.SUP and sign.args[1].text not in ("K", "M", "C", "n", "m", "N", "k", "c", "J"):
        return False
    return below.kind is not Kind.RELATION or (below.text == "=" and below.args[1].is_a(Kind.NUMBER, "1"))


def _factors(product: Node, place: int) -> Iterator[DensityCall]:
    """The densities that are factors of the summand, and so not inside a logarithm."""
    factors = product.factors[place + 1 :]
    for before, symbol, group in zip((product, *factors), factors, (*factors[1:], product), strict=False):
        if before.core.text.startswith(r"\operatorname") or symbol.core.text in BINDERS[1:]:
            return
        if (call := density_call(symbol, group)) is not None:
            yield call


def _spaces_numbered(call: DensityCall, index: str, others: Sequence[DensityCall]) -> Iterator[str]:
    """The subjects that the index numbers. A bare `x_i` may be an observation, unless it is being summed out."""
    for item in call.subjects:
        variable, point = variable_of(item), item.args[1] if item.kind is Kind.RELATION else item
        family = family_of(point)
        if is_variable(variable) and point is not item and point.latex == index and not family_of(variable):
            yield lower_case(variable.latex)
        elif family and family[1].latex == index and point is not item and lower_case(variable.latex) == family[0]:
            yield family[0]
        elif family and family[1].latex == index and point is item:
            is_summed_out = len(call.subjects) > 1 or any(item in other.given for other in others)
            yield from [lower_case(family[0])] if is_summed_out or letter_of(family[0]) in _CLASSES else []


def enumerated_space(context: ReadingContext, sign: Node) -> str:
    """The variable whose values this sum runs through, if a density shows that it does."""
    indices = bound_by(sign)
    found = [one for node in context.at_hand for one in _enumerations(node)]
    if len(indices) != 1 or not found or not _is_full_range(sign) or not densities_in_view(context):
        return ""
    last = sign.args[1].latex if sign.kind is Kind.SUP else ""
    spaces = {space for index, space, upper in found if (index, upper) == (indices[0], last)}
    spaces = spaces or {space for _, space, upper in found if last and upper == last}
    return spaces.pop() if len(spaces) == 1 else ""


# What a counterexample would not show


def why_unrefutable(terms: Sequence[Term], hypotheses: Sequence[Term]) -> str:
    """A table of probabilities refutes only what is about densities alone."""
    parts = [part for term in terms for part in _meant(term)]
    if not any(part.op is Op.DENSITY for part in parts):
        return ""
    if any(symbol.is_random for term in (*terms, *hypotheses) for symbol in term.free):
        return "its densities are not tied to its random variables"
    for part in parts:
        if part.op is Op.DENSITY:
            if any(point.op is not Op.SYMBOL or point.is_integer for point in part.args[1:]):
                return "the text may know more of these densities, such as that observations are independent"
        elif part.op is not Op.APPLY and any(arg.op is Op.SYMBOL for arg in part.args[part.op.binds :]):
            return "the text may know the formulas of these densities"
    sides = [side for term in terms if term.op in (Op.EQ, Op.LE, Op.GE, Op.LT, Op.GT) for side in term.args]
    if any(not side.free for side in sides) and not any(part.op.binds for part in parts):
        return "the text may know the values of these densities"
    return ""


def _meant(term: Term) -> Iterator[Term]:
    """The subterms, without labels and what they show."""
    seen, pending = set(), [term]
    while pending:
        if (part := unnamed(pending.pop())) not in seen:
            seen.add(part)
            yield part
            pending += part.args


def spaces_of(variable: Term, body: Term) -> set[str]:
    """The spaces in which a density of the body has the variable as its point."""
    found = (part for part in subterms(body) if part.op is Op.DENSITY)
    return {space for part in found for space, point in zip(part.data, part.args[1:], strict=True) if point is variable}
