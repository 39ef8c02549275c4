"""Entering what a sentence says of its symbols into the context: their shapes here, and the rest in turn."""

from __future__ import annotations

from collections.abc import Mapping

from derive.latex.reading import Form, Formula, Hint, Kind, Operator, ReadError, Scope, expression, relation, sizes
from derive.prose import attributes, properties, qualities
from derive.prose.context import Context
from derive.prose.declaration import Declaration
from derive.prose.descriptions import Gist
from derive.prose.sentences import Math
from derive.prose.subjects import Subject
from derive.prose.supposing import define, hint, suppose, template
from derive.terms import ONE, Term, TermError

_FORMS = {
    "matrix": Form.MATRIX,
    "row": Form.ROW,
    "vector": Form.VECTOR,
    "event": Form.EVENT,
    "integer": Form.INTEGER,
    "scalar": Form.SCALAR,
    "variable": Form.SCALAR,
}
_OPERATORS = {"backshift": Operator.BACKSHIFT, "difference": Operator.DIFFERENCE, "normal_cdf": Operator.NORMAL_CDF}
_NAMED_OPERATORS = {"mean": Operator.EXPECTATION, "variance": Operator.VARIANCE, "covariance": Operator.COVARIANCE}


def declare(context: Context, gist: Gist, formulas: Mapping[Math, Formula]) -> None:
    context.stray |= gist.stray
    context.frobenius |= "frobenius" in gist.stray or any("frobenius" in one.tags for one in gist.descriptions)
    if gist.stray & {"row_layout", "column_layout"}:
        context.row_gradients = "row_layout" in gist.stray
    for description in gist.descriptions:
        said = Declaration(context, description, formulas)
        try:
            _enter(said)
        except (ReadError, TermError):
            said.doubt("its description could not be read")


def _enter(said: Declaration) -> None:
    description = said.description
    # "It is stationary if ..." is a claim about the last subject, and no declaration.
    is_remark = not description.subjects and description.tags and not said.supposes
    if _names_operator(said) or is_remark or not said.subjects:
        return
    for one in said.subjects:
        if one.key:
            _shape(said, one)
    for one in said.subjects:
        attributes.enter(said, one)
        qualities.enter(said, one)
    qualities.enter_joint(said)
    attributes.enter_meaning(said)
    # An unknown word may restrict a matrix or a random variable. For a number it only names a role: "the step size".
    is_role = description.is_named and not description.is_tied
    if description.unread and is_role and not said.tags & {"matrix", "vector", "random", "function"}:
        said.context.account(one.key for one in said.subjects if said.supposes)
    elif description.unread and not said.is_stated() and (said.subjects[0].key or said.tags):
        said.doubt(f"it is described as “{(' ' * description.unread[0].isascii()).join(description.unread)}”")
    if description.subjects and (said.tags or description.values):
        said.context.topic = [one.node for one in said.subjects]


def _names_operator(said: Declaration) -> bool:
    r"""As in "let $B$ be the backshift operator", and "writing $\mathbb V$ for the variance"."""
    if len(said.subjects) != 1 or (name := said.subjects[0].node.factors[0]).kind is not Kind.NAME:
        return False
    operator = next((_OPERATORS[tag] for tag in sorted(said.tags) if tag in _OPERATORS), None)
    if name.text.startswith((r"\mathbb", r"\mathcal", r"\mathsf")):
        operator = operator or _NAMED_OPERATORS.get(said.description.meaning)
    if operator is not None:
        said.context.symbol(name.text).operator = operator
    elif "sigmoid" in said.tags and not said.context.meanings(name.text):
        define(said.context, template("#1(z)", name), template(r"\frac{1}{1 + \exp(-z)}"))
    return operator is not None or "sigmoid" in said.tags


def _shape(said: Declaration, one: Subject) -> None:
    context, description, tags = said.context, said.description, said.tags
    shape = _size(said, one)
    form = _form(said, one, shape)
    if len(shape) == 1:
        rows, columns = (None if form is Form.ROW else shape[0]), (None if form is Form.VECTOR else shape[0])
    else:
        rows, columns = (*shape, None, None)[:2]
    if description.introduces and said.supposes and _is_reused(context, one.key, bool(shape) or form is Form.SCALAR):
        context.forget(one.key)
    if not (tags or description.values or description.denied):
        return
    random = True if "random" in tags and "function" not in tags else False if "fixed" in tags else None
    if "real" in tags and tags & {"independent", "uncorrelated"} and not tags & {"variable", "iid"}:
        random = None  # "the independent variable"
    is_function = True if "function" in tags and not context.meanings(one.key) else None
    if is_function and form is None and "real" in tags:
        form = Form.SCALAR
    symbol = hint(context, one, Hint(form, rows, columns, random, function=is_function))
    symbol.tags |= tags
    symbol.denied |= description.denied - {"random"}
    for space in description.values.get("within", ()):
        member = relation(one.node, r"\in", expression(space.text, context.macros))
        if member.args[1].core.text.startswith(r"\mathbb") or not tags & properties.LAWS.keys():
            suppose(context, said.parsed(space).chains[0], member)


def _is_reused(context: Context, key: str, is_complete: bool) -> bool:
    """Whether "let it be a ..." gives the symbol a new meaning, and does not just add to the one that it has."""
    known = context.symbols.get(key)
    if known is not None:
        return known.paragraph != context.paragraph and (is_complete or known.section != context.section)
    earlier = any(entry.paragraph != context.paragraph for entry in (*context.meanings(key), *context.facts(key)))
    return earlier and context.accounted.get(key) != context.section


def _form(said: Declaration, one: Subject, shape: tuple[Term, ...]) -> Form | None:
    tags = said.tags
    form = next((form for tag, form in _FORMS.items() if tag in tags), None)
    is_square = bool(tags & properties.SQUARE) and not tags & {"series", "function"}
    if len(shape) == 2 and form is not Form.MATRIX:
        return Form.VECTOR if shape[1] is ONE else Form.ROW if shape[0] is ONE else Form.MATRIX
    if len(shape) == 1 and form in (None, Form.SCALAR):
        return Form.SQUARE if is_square else Form.VECTOR
    if form is Form.SCALAR and "variable" in tags and one.key.startswith((r"\mathbf", r"\boldsymbol")):
        return None
    if is_square and form in (None, Form.MATRIX) and not shape:
        known = said.context.symbols.get(one.key)
        return Form.SQUARE if known is None or known.hint.rows is None else known.hint.form
    return form


def _size(said: Declaration, one: Subject) -> tuple[Term, ...]:
    values, macros = said.description.values, said.context.macros
    written = [math.text for math in values.get("size", ())]
    if "count of rows" in values and "count of columns" in values:
        written = [rf"({values['count of rows'][0].text}) \times ({values['count of columns'][0].text})"]
    # The order of a model or of a polynomial is no shape.
    is_other = (one.arguments or said.description.unread) and not said.tags & {"matrix", "vector", "row"}
    if not written or (is_other and len(written) == 1 and "times" not in written[0]):
        return ()
    text = written[said.subjects.index(one) if len(written) == len(said.subjects) else 0]
    found = sizes(expression(text, macros), Scope(macros=macros))
    said.context.account(part.name for size in found for part in size.free)
    return found
