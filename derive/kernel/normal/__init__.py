"""The normal form: two terms that have the same one are equal, under the conditions collected on the way.

Each layer builds on the one before: `polynomials`, `workspace`, `signs`, `scalars`, `matrices`, `sums`, `moments`,
`derivatives`, `normaliser`. A layer reaches the later ones only by handing a term to `normal`.
"""

from derive.kernel.normal.normaliser import Normaliser, normaliser

__all__ = ["Normaliser", "normaliser"]
