r"""`\hat\beta = \arg\min_\beta L(\beta)`, which says that no point gives less."""

from __future__ import annotations

from derive.latex.reading import lexicon as lex
from derive.latex.reading import matrices, shapes
from derive.latex.reading.context import HELD, About, Context
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import head, letter_of, mentions
from derive.latex.reading.ranges import scripts
from derive.latex.reading.scope import Signature
from derive.latex.reading.symbols import invent
from derive.latex.reading.tree import Kind, Node, combined
from derive.terms import Op, Term, fresh, make, matrix, vector


def optimum_at(context: Context, optimum: Node, point: Node) -> Term:
    first, *later = optimum.args if optimum.kind is Kind.SUM else (optimum,)
    operator, *rest = first.factors
    if not rest and not later:
        raise ReadError("this optimum has no objective", operator.span)
    objective = combined(Kind.SUM, [combined(Kind.PRODUCT, rest), *later] if rest else later)
    unknowns, points = _unknowns(context, operator, objective), _listed(point)
    if len(unknowns) == 1:
        like, at = shapes.same(context, [context.value(unknowns[0]), context.value(point)], optimum, "compare")
        plain = like.op is Op.SYMBOL and not like.is_random and not like.is_integer
        variable = like if plain else context.variable(matrix(unknowns[0].latex, *like.shape))
        bound = {unknowns[0].latex: variable}
    else:
        at = matrices.line(context, points, point, across=False)
        if len(points) != len(unknowns) or not all(context.value(part).is_scalar for part in (*points, *unknowns)):
            raise ReadError("an optimum over several variables is read only where each is a number", operator.span)
        variable = fresh(vector("u", len(points)), context.value(objective).free | at.free)
        bound = {unknown.latex: variable[place] for place, unknown in enumerate(unknowns, 1)}
    with context.setting(locals=context.locals | bound, arguments=context.arguments | bound):
        body = shapes.scalar(context, context.value(objective), objective, "an objective")
    return make(Op.MINIMISES, variable, at, body if operator.core.text == lex.operator("argmin") else -body)


def optimiser(context: Context, optimum: Node) -> Term:
    """An argmin as a value is a symbol, with the condition that it minimises."""
    passed = {key: term for key, term in context.locals.items() if key in mentions(optimum)}
    if any(term.op is not Op.SYMBOL or term.name != key or term.is_integer for key, term in passed.items()):
        raise ReadError("an optimum that varies with an index or an argument is not read", optimum.span)
    count = sum(kind == "optimiser" for kind, _ in context.learnt.facts)
    primes = context.learnt.facts.setdefault(("optimiser", optimum.latex), "'" * count)
    point = invent(context, Signature(rf"u_{{\mathrm{{opt}}}}{primes}"), optimum)
    with context.setting(held={HELD: point}):
        context.conditions.setdefault(optimum_at(context, optimum, Node(Kind.NAME, HELD, (), optimum.span)))
    return point


def _listed(node: Node) -> tuple[Node, ...]:
    return node.args[0].items if node.is_a(Kind.GROUP, "()") else node.items


def _unknowns(context: Context, operator: Node, objective: Node) -> tuple[Node, ...]:
    below, _ = scripts(operator)
    if below is None:
        usual = [key for key in sorted(mentions(objective)) if letter_of(key) in (r"\beta", r"\theta", "w")]
        if len(usual) != 1:
            raise ReadError("it is not clear which variable is optimised", operator.span, "write it below")
        context.guess(About.CONVENTION, f"the optimum is over ${usual[0]}$", operator)
        return (Node(Kind.NAME, usual[0], (), operator.span),)
    if below.is_a(Kind.RELATION, r"\in") and below.args[1].core.is_a(Kind.NAME, r"\mathbb{R}"):
        if len(_listed(below.args[0])) == 1 and context.proposition(below).op is not Op.TRUE:
            raise ReadError("an optimum over a restricted set is not read", below.span)
        below = below.args[0]
    unknowns = _listed(below)
    if not all((written := head(part)) and not written.arguments and part.text not in set("ijk") for part in unknowns):
        raise ReadError("an optimum over an index or a restricted set is not read", below.span)
    return unknowns
