"""Opening an author's definitions where the work needs it, and using their names where they fit.

With H = X(XᵀX)⁻¹Xᵀ, a line may say "since HX = X" and never write H out.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from derive.latex.writing import to_latex
from derive.latex.writing.meanings import name_of
from derive.steps.algebra import Algebra
from derive.steps.calculus import DERIVATIVES
from derive.steps.products import Product, Word, length, signature, single, times, written, written_sum
from derive.steps.slopes import is_sigmoid
from derive.steps.worksheet import Line, Worksheet, is_closed, is_parameter, is_unworked
from derive.terms import Op, Sort, Term, number, rebuild, subterms, unnamed


def labels_in(*terms: Term) -> list[Term]:
    return list(dict.fromkeys(part for term in terms for part in subterms(term) if part.op is Op.NAMED))


def _is_a_function(term: Term) -> bool:
    """Whether a label is one that every reader knows, and would not want written out."""
    return is_sigmoid(term) or (term.op is Op.NAMED and term.data.startswith(r"\operatorname{vec}"))


def unfolded(term: Term, kept: Iterable[Term] = ()) -> Term:
    kept = frozenset(kept)
    if term in kept or _is_a_function(term) or (term.op is Op.NAMED and is_parameter(term.args[0])):
        return term
    return (
        unfolded(term.args[0], kept)
        if term.op is Op.NAMED
        else rebuild(term, [unfolded(arg, kept) for arg in term.args])
    )


def by_definition(labels: Sequence[Term]) -> str:
    general = list({label.data: label for label in reversed(labels)}.values())[::-1]
    names = list(dict.fromkeys(f"${name_of(label)}$" for label in general))
    return f"the definition{'s' * bool(names[1:])} of {' and '.join(names)}" if len(names) < 3 else "the definitions"


def definitions(sheet: Worksheet, term: Term) -> Line | None:
    """The outermost labels that hide work, or hide what an operator works on."""
    if term.op is Op.NAMED and not is_closed(term):
        return Line(term.args[0], by_definition([term]))
    if not is_unworked(term) or term.op in (Op.MEAN_GIVEN, Op.MEAN_AT):
        return None
    opened: list[Term] = []

    def matters(label: Term) -> bool:
        if term.op.binds:
            return term.args[0] in label.free and not is_sigmoid(label)
        return label.is_random

    def opening(part: Term) -> Term:
        if part.op is not Op.NAMED:
            return rebuild(part, [opening(arg) for arg in part.args])
        opened.extend([part] * matters(part))
        return part.args[0] if matters(part) else part

    first = term.op.first_body if term.op in DERIVATIVES else 0
    result = rebuild(term, [*term.args[:first], *map(opening, term.args[first:])])
    return Line(result, by_definition(opened)) if opened else None


def named_moment(sheet: Worksheet, term: Term) -> Line | None:
    """A label such as γ₁, where the hypotheses say what the moment is."""
    is_known = term.op is Op.NAMED and is_parameter(term.args[0]) and sheet.has_a_model(term)
    return Line(term.args[0], by_definition([term])) if is_known else None


def shortcut(sheet: Worksheet, term: Term) -> Line | None:
    """A short product, or a trace, that the definitions or the assumed equations make shorter."""
    if term.op not in (Op.MUL, Op.TRACE, Op.POW) or not is_closed(term):
        return None
    stated = [part for part in sheet.hypotheses if part.op in (Op.EQ, Op.ORTHOGONAL) and is_closed(part)]
    special = {symbol for part in stated for symbol in part.free if not symbol.is_scalar}
    letters = term.args if term.op is Op.MUL else ()
    stretches = [(start, start + size) for size in (2, 3) for start in range(len(letters) - size + 1)]
    for start, end in stretches or [(0, 0)]:
        piece = times(*letters[start:end]) if letters else term
        bare = [part.args[0] if part.op is Op.TRANSPOSE else part for part in piece.args if not part.is_scalar]
        is_candidate = any(part.op is Op.NAMED or part in special for part in bare)
        if not is_candidate or (letters and len(bare) < end - start) or any(part.op is Op.ADD for part in bare):
            continue
        value = sheet.value(piece)
        value = None if value is None else folded(sheet.cancelling, value, sheet.labels)
        has_inverse = any(part.op is Op.INVERSE for part in bare)
        if value is not None and length(value) < (3 if has_inverse else length(piece)):
            return Line(times(*letters[:start], value, *letters[end:]), f"${to_latex(piece)} = {to_latex(value)}$")
    return None


def folded(algebra: Algebra, term: Term, labels: Sequence[Term]) -> Term:
    """With each label in place of what it stands for, the longest first."""
    algebra = replace(algebra, cancels=False)
    for label in sorted(labels, key=lambda label: -length(unfolded(label))):
        for meaning in dict.fromkeys([unfolded(label), unnamed(label)]):
            if length(label) < length(meaning):
                term = _folded(algebra, term, label, algebra.terms(meaning))
    return term


def _folded(algebra: Algebra, term: Term, label: Term, meaning: list[Product]) -> Term:
    if not term.args or term.op is Op.NAMED or not meaning:
        return term
    term = rebuild(term, [_folded(algebra, arg, label, meaning) for arg in term.args])
    if term.sort is not Sort.VALUE:
        return term
    products = algebra.terms(term)
    if not meaning[1:]:
        changed = [_in_product(algebra, product, label, meaning[0]) for product in products]
    else:
        changed = _in_sum(products, label, meaning) if term.shape == label.shape else products
    return term if changed == products else written_sum(changed, term.shape)


def _in_sum(products: list[Product], label: Term, meaning: list[Product]) -> list[Product]:
    for first in products:
        multiple = first.number / meaning[0].number
        inside = [product for product in products if product.kind in {part.kind for part in meaning}]
        if first.kind == meaning[0].kind and signature(inside) == signature(part.scaled(multiple) for part in meaning):
            return [
                single(label).scaled(multiple) if one is first else one
                for one in products
                if one is first or one not in inside
            ]
    return products


def _in_product(algebra: Algebra, product: Product, label: Term, meaning: Product) -> Product:
    undo = algebra.raised(meaning._replace(word=()), number(-1))
    if not meaning.word:
        divided = algebra.times(product, undo, single(label))
        is_inside = set(meaning.powers) <= set(product.powers)
        return (
            divided
            if label.is_scalar and (is_inside or length(written(divided)) < length(written(product)))
            else product
        )
    for name, word in ((label, meaning.word), (label.T, algebra.turned(meaning.word))):
        place = _place(product.word, word)
        if place is not None:
            before, after = product.word[:place], product.word[place + len(word) :]
            shorter = algebra.times(product._replace(word=before), undo, algebra.product(name), Product(word=after))
            return _in_product(algebra, shorter, label, meaning) if len(word) > 1 else shorter
    return product


def _place(word: Word, part: Word) -> int | None:
    return next((at for at in range(len(word) - len(part) + 1) if word[at : at + len(part)] == part), None)
