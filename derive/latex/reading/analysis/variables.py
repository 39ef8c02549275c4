"""The variables that an integral, a limit, an optimum or a proportion binds."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress

from derive.latex.reading.context import ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import head
from derive.latex.reading.scope import Signature
from derive.latex.reading.symbols import SQUARED, invent
from derive.latex.reading.tree import Kind, Node
from derive.terms import ONE, Op, Sort, Term, definite, integer, matrix, sqrt, subterms, unnamed


def variable_for(context: ReadingContext, name: Node, *, scalar: bool = False, whole: bool = False) -> Term:
    """A variable of this name. Where it can be, it is the free symbol itself, whose shape is then learnt as usual."""
    if whole:
        return context.variable(integer(name.latex))
    like = ONE
    primed = name.kind is Kind.SUP and name.args[1].kind is Kind.MARK
    with suppress(ReadError):
        like = invent(context, Signature(name.latex), name) if primed else context.value(name)
    shape = like.shape if like.sort is Sort.VALUE and not scalar else (ONE, ONE)
    return context.variable(matrix(name.latex, *shape))


def binding(context: ReadingContext, names: Sequence[Node], variables: Sequence[Term]) -> AbstractContextManager[None]:
    r"""Within it these names are the variables, in definitions too. With `\sigma^2` bound, `\sigma` is its root."""
    bound = {}
    for name, variable in zip(names, variables, strict=True):
        if (written := head(name)) is not None and written.squared and variable.is_scalar:
            bound[written.key.removesuffix(SQUARED)] = sqrt(variable)
        bound[name.latex] = variable
    return context.setting(locals=context.locals | bound, arguments=context.arguments | bound)


def where_defined(variables: Sequence[Term], *bodies: Term) -> list[Term]:
    r"""What logarithms and powers show of the variables' range: `\theta^a (1 - \theta)^b` needs 0 < θ < 1."""
    conditions: dict[Term, None] = {}
    for part in (part for body in bodies for part in subterms(body)):
        raised = part.op is Op.POW and part.args[1].op is not Op.NUMBER
        if part.op in (Op.LOG, Op.SQRT) or raised or (part.op is Op.POW and not part.args[1].is_integer):
            base = unnamed(part.args[0])
            if base.op is Op.DET and base.args[0] in variables:
                conditions[definite(base.args[0])] = None
            elif base.is_scalar and len(base.free) == 1 and base.free <= set(variables) and _is_linear(base):
                conditions[base > 0] = None
    return list(conditions)


def _is_linear(term: Term) -> bool:
    return all(part.op in (Op.SYMBOL, Op.NUMBER, Op.PI, Op.ADD, Op.NEG, Op.MUL) for part in subterms(term))
