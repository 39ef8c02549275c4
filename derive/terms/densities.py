"""Abstract densities and mass functions, and what information theory builds from them.

    p = joint("p")
    density(p, {"x": x}, given={"y": y})                    p(x | y), which is p(x, y) / p(y)
    integral_over({"y": y}, density(p, {"x": x, "y": y}))   ∫ p(x, y) dy, which is p(x)

Nothing is declared. A *space* is known by its name, which is usually the letter of its points, and has some σ-finite
measure. A *joint* has a marginal density on any set of spaces: none is negative, integrating over one of its spaces
gives the marginal on the others, and the marginal on no space is 1. Like any unspecified function, each is smooth.
So formulas that name different variables speak of one joint.
A parameter is one more thing given: p(x; θ) is p(x | θ). A set, as in the sum over x in D, is a space too.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from derive.terms.build import eq, forall, log, named
from derive.terms.ops import Op
from derive.terms.sorts import Domain, TermError
from derive.terms.term import ONE, SCALAR, Declaration, Term, declare, make

Points: TypeAlias = Mapping[str, Term]  # a point in each of some spaces, by their names
_NONE: Points = {}


def joint(name: str) -> Term:
    return declare(Declaration(name, SCALAR, Domain.DENSITY))


def marginal(whole: Term, points: Points) -> Term:
    spaces = tuple(sorted(points))
    return make(Op.DENSITY, whole, *(points[space] for space in spaces), data=spaces) if points else ONE


def density(whole: Term, points: Points, given: Points = _NONE, parameters: Points = _NONE) -> Term:
    """p(points | given; parameters), labelled in the order written."""
    every, known = {**points, **given, **parameters}, {**given, **parameters}
    if not points or len(every) != len(points) + len(given) + len(parameters):
        raise TermError("a density needs at least one variable, and each only once")
    value = marginal(whole, every) / marginal(whole, known) if known else marginal(whole, every)
    shown = {
        space: f"#{place}" if repr(point).removeprefix("apply(").startswith(space) else f"{space} = #{place}"
        for place, (space, point) in enumerate(every.items(), 1)
    }
    lists = (("", points), (r" \mid ", given), ("; ", parameters))
    inside = "".join(mark + ", ".join(shown[space] for space in group) for mark, group in lists if group)
    return named(f"{whole.name}({inside})", value, *every.values())


def positive_density(whole: Term) -> Term:
    return make(Op.POSITIVE_DENSITY, whole)


def integral_over(variables: Points, body: Term, *, counting: bool = False) -> Term:
    """Over the whole of each space, the first outermost. With `counting` it is written as a sum."""
    for space in reversed(list(variables)):
        body = make(Op.SUM_OVER if counting else Op.INTEGRAL_OVER, variables[space], body, data=space)
    return body


def mean_under(weight: Term, variables: Points, body: Term, *, counting: bool = False) -> Term:
    """E_q[body], where the weight is q at the variables."""
    return integral_over(variables, make(Op.MUL, weight, body), counting=counting)


def divergence(first: Term, second: Term, variables: Points, *, counting: bool = False) -> Term:
    """KL(first ‖ second), of two densities at the variables."""
    return mean_under(first, variables, log(first / second), counting=counting)


def entropy(whole: Term, variables: Points, given: Points = _NONE, *, counting: bool = False) -> Term:
    """H(variables | given), which averages over both."""
    every = {**variables, **given}
    return -mean_under(density(whole, every), every, log(density(whole, variables, given)), counting=counting)


def mutual_information(
    whole: Term, first: Points, second: Points, given: Points = _NONE, *, counting: bool = False
) -> Term:
    every = {**first, **second, **given}
    ratio = density(whole, {**first, **second}, given) / (density(whole, first, given) * density(whole, second, given))
    return mean_under(density(whole, every), every, log(ratio), counting=counting)


def factorises(whole: Term, first: Points, second: Points, given: Points = _NONE) -> Term:
    """That two groups of variables are independent given a third, as an equation at all their points."""
    together = density(whole, {**first, **second}, given)
    every = {**first, **second, **given}
    return forall(list(every.values()), eq(together, density(whole, first, given) * density(whole, second, given)))
