"""A random symbol that is described given some information: a function of that, plus a function of that times noise."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import count

from derive.evaluate.chance.constructions import with_covariance
from derive.evaluate.instances.plan import CellRole
from derive.evaluate.instances.site import InstanceSite
from derive.evaluate.rules.conditioning import information
from derive.evaluate.values.arithmetic import Value, add, multiply, tabulate, total
from derive.evaluate.values.functions import square
from derive.evaluate.values.polynomial import ONE, Polynomial, Scalar


def conditioned(site: InstanceSite, noise: Callable[[Hashable, Scalar], Scalar]) -> Value | None:
    """`noise` makes an independent centred variable of a given variance."""
    found = next(site.recipes(CellRole.GIVEN), None)
    if found is None:
        return None
    cells = [cell for cell in information(found[1], found[0].value).cells if type(cell) is Polynomial]
    cells, serials = cells[:1] + cells[1:][-1:], count()

    def function(slot: Hashable, *, curved: bool) -> Scalar:
        parts = [ONE, *cells, *map(square, cells[:1] if curved else ())]
        return total(multiply(site.number((slot, k)), part) for k, part in enumerate(parts))

    centre, spread = site.given(CellRole.MEAN), site.given(CellRole.VARIANCE)
    if centre is None:
        centre = tabulate(site.rows, site.columns, lambda i, j: function(("mean", i, j), curved=True))
    if spread is not None:
        return add(centre, with_covariance(spread, lambda variance: noise(next(serials), variance)))
    common = noise("common", ONE)

    def scatter(i: int, j: int) -> Scalar:
        shared = multiply(site.number(("common", i, j)), common) if site.rows * site.columns > 1 else None
        own = multiply(function(("spread", i, j), curved=False), noise((i, j), ONE))
        return own if shared is None else add(own, shared)

    return add(centre, tabulate(site.rows, site.columns, scatter))
