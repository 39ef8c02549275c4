"""What the independence of random variables says of the densities that a step writes for them.

With X and Z independent given Y, a step about p(x | z) may use p(x, z | y) = p(x | y) p(z | y).
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.terms import Declaration, Domain, Op, Term, declare, factorises, known_parts, subterms

# The letters of a model's own distribution. Any other, such as the q of an approximation, need not share its structure.
_OF_THE_MODEL = ("p", "P", "f", r"\pi")


def factorisations(hypothesis: Term, conclusion: Term) -> Iterator[Term]:
    densities = [part for part in subterms(conclusion) if part.op is Op.DENSITY and part.args[0].name in _OF_THE_MODEL]
    if len({density.args[0] for density in densities}) != 1:
        return
    points = {
        space: declare(Declaration(space, point.shape, Domain.INTEGER if point.is_integer else Domain.REAL))
        for density in densities
        for space, point in zip(density.data, density.args[1:], strict=True)
    }
    for part in hypothesis.args if hypothesis.op is Op.AND else (hypothesis,):
        if part.op in (Op.INDEPENDENT, Op.INDEPENDENT_GIVEN):
            first, second, *given = ([_space_of(one, points) for one in known_parts(side)] for side in part.args)
            # A variable may be left out of either side, but not out of what is given.
            groups = [{space: points[space] for space in side if space} for side in (first, second, *given)]
            apart = sum(map(len, groups)) == len({space for group in groups for space in group})
            if groups[0] and groups[1] and apart and all(all(side) for side in given):
                yield factorises(densities[0].args[0], *groups)


def _space_of(quantity: Term, points: dict[str, Term]) -> str:
    """The one space that has a variable's name, or that name in lower case as its values do."""
    names = {quantity.name, quantity.name.lower()} & points.keys() if quantity.op is Op.SYMBOL else set()
    return names.pop() if len(names) == 1 else ""
