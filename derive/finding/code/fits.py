"""Least-squares solutions by QR, since forming XᵀX would square the condition number.

(XᵀX + λI)⁻¹Xᵀy       stack X on √λ I, factor that as QR, and solve Rb = Qᵀy with the rows of Q that belong to X
(XᵀWX)⁻¹XᵀWy          first multiply X and y by a Cholesky factor of W
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.finding.code.source import Expression, call, listed
from derive.steps.products import Product, Word, times, written
from derive.terms import ONE, Op, Term, identity, sqrt

if TYPE_CHECKING:
    from derive.finding.code.arrays import Translator

Whitening = Callable[[Expression], Expression]


def _whitening(translator: Translator, middle: Word) -> Whitening | None:
    """Multiplication by a C with CᵀC the weight, where there is none or it is positive definite."""
    if not middle:
        return lambda code: code
    weight = middle[0].args[0] if middle[0].op is Op.INVERSE else middle[0]
    if middle[1:] or weight not in translator.parameters.definite:
        return None
    factor = call("np.linalg.cholesky", translator.code(weight))
    return lambda code: factor.T @ code if weight is middle[0] else call("np.linalg.solve", factor, code)


def _root(translator: Translator, product: Product, size: Term) -> Expression | None:
    """A matrix whose Gram matrix is one term of the sum."""
    algebra, word, front = translator.algebra, product.word, written(product._replace(word=()))
    if not algebra.is_positive(front):
        return None
    if not word:
        return translator.code(algebra.simplified(sqrt(front) * identity(size)))
    whiten = _whitening(translator, word[1:-1])
    if whiten is None or len(word) < 2 or algebra.turned(word[:1]) != word[-1:] or ONE in word[-1].shape:
        return None
    root = whiten(translator.code(word[-1]))
    return root if front is ONE else translator.code(sqrt(front)) * root


def least_squares(translator: Translator, gram: Term, after: Word) -> Expression | None:
    """gram⁻¹ times the letters after it, where those begin as one of the terms of `gram` does."""
    products = translator.algebra.terms(gram)
    fitted = [one for one in products if one.word[1:] and one.word[:-1] == after[: len(one.word) - 1]]
    if not fitted or fitted[0]._replace(word=()) != Product():
        return None
    design, rest = fitted[0], after[len(fitted[0].word) - 1 :]
    ordered = [design, *(one for one in products if one is not design)]
    roots = [root for one in ordered if (root := _root(translator, one, gram.shape[0])) is not None]
    whiten = _whitening(translator, design.word[1:-1])
    if whiten is None or len(roots) < len(ordered) or (design.word[2:] and not rest):
        return None
    qr = replace(call("np.linalg.qr", call("np.vstack", listed(roots)) if roots[1:] else roots[0]), name="qr")
    own = qr.then("[0][:{}]", translator.code(design.word[-1].shape[0])) if roots[1:] else qr.then("[0]")
    target = own.T @ whiten(translator.code(times(*rest))) if rest else own.T
    return call("np.linalg.solve", qr.then("[1]"), target)
