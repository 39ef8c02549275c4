r"""Optima: `\min_x f(x)`, `\sup_{\lambda > 0}`, `\arg\min_{w : 1^\top w = 1}`.

As one side of an equation, `b = \arg\min L` says that no point gives less than `b`. It need not be the only such point.
"""

from __future__ import annotations

from typing import NamedTuple

from derive.latex.reading import lexicon as lex
from derive.latex.reading import matrices, shapes
from derive.latex.reading.analysis.variables import binding, variable_for, where_defined
from derive.latex.reading.context import HELD, About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import index_name, letter_of, mentions
from derive.latex.reading.probability.density_calls import is_variable, listed
from derive.latex.reading.ranges import scripts
from derive.latex.reading.scope import Signature
from derive.latex.reading.symbols import invent
from derive.latex.reading.tree import Kind, Node, combined
from derive.latex.reading.usage import is_called
from derive.terms import (
    TRUE,
    Op,
    Term,
    all_of,
    argmax,
    argmin,
    infimum,
    make,
    minimises_within,
    supremum,
)

_BUILDERS = {"min": infimum, "inf": infimum, "max": supremum, "sup": supremum, "argmin": argmin, "argmax": argmax}


class _Optimum(NamedTuple):
    variables: list[Term]
    objective: Term
    constraint: Term


def _problem(context: ReadingContext, operator: Node, objective: Node) -> _Optimum:
    names, constraints = _stated(context, operator, objective)
    if any(is_called(name, objective) for name in names):
        raise ReadError("an optimum over functions is not read", operator.span.to(objective.span))
    variables = [variable_for(context, name, whole=index_name(name) in tuple("ijk")) for name in names]
    with binding(context, names, variables):
        if objective.is_a(Kind.GROUP, "{}"):
            objective = objective.args[0]
        if objective.is_a(Kind.GIVEN, ":"):
            objective, more = objective.args
            constraints.append(more)
        body = shapes.scalar(context, context.value(objective), objective, "an objective")
        stated = [part for part in map(context.proposition, constraints) if part is not TRUE]
    if any(variable not in body.free for variable in variables):
        raise ReadError("the objective is not known to depend on the variable", operator.span.to(objective.span))
    if any(variable.is_integer for variable in variables) and not stated:
        context.unrefutable = "the range of an optimum is not stated"
    implied = [] if stated else where_defined(variables, body)
    if implied:
        context.guess(About.CONVENTION, "the optimum is over the points where the objective is defined", operator)
    return _Optimum(variables, body, all_of(*stated, *implied))


def extreme(context: ReadingContext, word: str, operator: Node, objective: Node) -> Term:
    """The least or greatest value, or the one point that gives it."""
    variables, body, constraint = _problem(context, operator, objective)
    return _BUILDERS[word](variables, body, constraint)


def _parts(optimum: Node) -> tuple[Node, Node]:
    first, *later = optimum.args if optimum.kind is Kind.SUM else (optimum,)
    operator, *rest = first.factors
    if not rest and not later:
        raise ReadError("this optimum has no objective", operator.span)
    return operator, combined(Kind.SUM, [combined(Kind.PRODUCT, rest), *later] if rest else later)


def optimum_at(context: ReadingContext, optimum: Node, point: Node) -> Term:
    """That the point is an optimum."""
    operator, objective = _parts(optimum)
    variables, body, constraint = _problem(context, operator, objective)
    body = body if operator.core.text == lex.operator("argmin") else -body
    if len(variables) == 1:
        _, at = shapes.same(context, [variables[0], context.value(point)], optimum, "compare")
    else:
        at = matrices.line(context, _listed(point), point, across=False)
        shapes.same(context, [shapes.blocks(context, [[part] for part in variables], optimum), at], optimum, "compare")
    term = minimises_within(variables, at, body, constraint)
    is_free = constraint is TRUE and not term.args[0].is_integer
    return make(Op.MINIMISES, *term.args[:2], term.args[3]) if is_free else term


def optimiser(context: ReadingContext, optimum: Node) -> Term:
    """An argmin as a value. Within a claim it is a symbol, with the condition that it minimises."""
    passed = {key: term for key, term in context.locals.items() if key in mentions(optimum)}
    varies = any(term.op is not Op.SYMBOL or term.name != key or term.is_integer for key, term in passed.items())
    if varies or optimum is context.roots[context.place]:
        operator, objective = _parts(optimum)
        return extreme(context, operator.core.text[14:-1], operator, objective)
    count = sum(kind == "optimiser" for kind, _ in context.learnt.facts)
    primes = context.learnt.facts.setdefault(("optimiser", optimum.latex), "'" * count)
    point = invent(context, Signature(rf"u_{{\mathrm{{opt}}}}{primes}"), optimum)
    with context.setting(held={HELD: point}):
        context.conditions.setdefault(optimum_at(context, optimum, Node(Kind.NAME, HELD, (), optimum.span)))
    return point


def _listed(node: Node) -> tuple[Node, ...]:
    return node.args[0].items if node.is_a(Kind.GROUP, "()", "{}") else node.items


def _stated(context: ReadingContext, operator: Node, objective: Node) -> tuple[list[Node], list[Node]]:
    """The variables and the constraints that stand under the operator."""
    below, _ = scripts(operator)
    if below is None:
        usual = [key for key in sorted(mentions(objective)) if letter_of(key) in (r"\beta", r"\theta", "w")]
        if len(usual) != 1:
            raise ReadError("it is not clear which variable is optimised", operator.span, "write it below")
        context.guess(About.CONVENTION, f"the optimum is over ${usual[0]}$", operator)
        return [Node(Kind.NAME, usual[0], (), operator.span)], []
    names: list[Node] = []
    below, more = below.args if below.kind is Kind.GIVEN else (below, None)
    constraints = [more] if more else []
    for item in below.items if below.kind is Kind.RELATION else listed(below):
        if item.kind not in (Kind.RELATION, Kind.LOGIC):
            names += _listed(item)
            continue
        subjects = _constrained(item, objective)
        names += [name for name in subjects if name not in names] if not names or is_variable(item.args[0]) else []
        constraints += [] if _is_whole_space(context, item) else [item]
    if not names or not all(map(is_variable, names)):
        raise ReadError("it is not clear which variable is optimised", below.span)
    return names, constraints


def _constrained(constraint: Node, objective: Node) -> tuple[Node, ...]:
    r"""The variable of `\lambda > 0`, `0 \le p \le 1` or `\|x\| = 1`."""
    subject = constraint.args[0].args[-1] if constraint.kind is Kind.LOGIC else constraint.args[0]
    if all(map(is_variable, _listed(subject))):
        return _listed(subject)
    shared = mentions(subject) & mentions(objective)
    return tuple(Node(Kind.NAME, key, (), constraint.span) for key in shared) if len(shared) == 1 else ()


def _is_whole_space(context: ReadingContext, constraint: Node) -> bool:
    r"""`\theta \in \Theta` constrains nothing that the formula could show."""
    if not constraint.is_a(Kind.RELATION, r"\in") or constraint.args[1].kind is not Kind.NAME:
        return False
    name, space = (letter_of(side.latex) for side in constraint.args)
    if (
        space.lower() != name
        or constraint.args[1].text.startswith(r"\mathbb")
        or not context.is_free(constraint.args[1].text)
    ):
        return False
    context.guess(About.CONVENTION, f"${constraint.args[1].latex}$ holds every value", constraint)
    context.unrefutable = f"nothing is known of ${constraint.args[1].latex}$"
    return True
