"""The type that a description gives its subjects: form, size, and whether they are random."""

from __future__ import annotations

from collections.abc import Iterator

from derive.discourse.assertions import Declares
from derive.discourse.laws import FORMS
from derive.discourse.relations import declares
from derive.discourse.sense import NoSense, Sense
from derive.discourse.subjects import Subject, subject
from derive.latex.reading import Form, Hint, Scope, sizes
from derive.terms import ONE, Term

SQUARE = frozenset(
    {"square", "symmetric", "skew", "definite", "semidefinite", "negative_definite", "invertible", "idempotent"}
)
FORM_OF = {
    "matrix": Form.MATRIX,
    "row": Form.ROW,
    "vector": Form.VECTOR,
    "event": Form.EVENT,
    "integer": Form.INTEGER,
    "scalar": Form.SCALAR,
    "variable": Form.SCALAR,
}


def types(sense: Sense) -> Iterator[Declares]:
    tags, said = sense.tags, sense.said
    random = None if "function" in tags else True if "random" in tags else False if tags & {"fixed", "design"} else None
    function = True if "function" in tags and "density" not in tags and not said.has_formula else None
    if said.owners and "smooth" not in tags and not all(one.arguments for one in sense.subjects):
        function = None  # "$y$ is a function of $x$" may be a value
    introduces = said.article == "a" and bool(said.nouns - {"role", "data"})
    for one in sense.subjects:
        shape = _shape(sense, one)
        form = _form(sense, one, shape)
        if said.is_plural and len(sense.subjects) == 1 and not one.indices and not shape:
            form = None  # "the eigenvectors $V$" may be the columns of a matrix
        if len(shape) == 1:
            shape = (None if form is Form.ROW else shape[0], None if form is Form.VECTOR else shape[0])
        rows, columns = shape or (None, None)
        hint = Hint(form, rows, columns, random, function=function)
        if one.key and (hint != Hint() or one.members):
            yield declares(one, hint, introduces=introduces)
        if one.squared and random and not one.arguments:
            yield declares(subject(one.node.args[0]), Hint(random=True))


def _shape(sense: Sense, one: Subject) -> tuple[Term | None, ...]:
    rows, columns = sense.take("count of rows"), sense.take("count of columns")
    if rows or columns:
        return tuple(sizes(count[0], Scope())[0] if count else None for count in (rows, columns))
    written = sense.said.size or sense.take("count of entries")
    if not written and "sample" in sense.tags and one.indices:
        sense.take("size")  # that of the sample, and not of its members
    elif not written and (sense.tags.isdisjoint(FORMS) or "vector" in sense.tags):
        written = sense.own("size", one)
        is_shaped = not sense.context.isdisjoint(("matrix", "vector", "row", "square"))
        if written and not is_shaped and sense.context & {"function", "series", "role", "sample"}:
            raise NoSense  # the order of a model or of a polynomial
    shape = tuple(size for node in written for size in sizes(node, Scope()))
    if len(shape) > 2:
        raise NoSense
    return shape


def _form(sense: Sense, one: Subject, shape: tuple[Term | None, ...]) -> Form | None:
    tags = sense.tags
    form = next((form for tag, form in FORM_OF.items() if tag in tags), None)
    is_square = bool(tags & {*SQUARE, "identity"}) and not sense.context & {"series", "function"}
    if len(shape) == 2:
        return Form.VECTOR if shape[1] is ONE else Form.ROW if shape[0] is ONE else Form.MATRIX
    if shape and form in (None, Form.SCALAR, Form.MATRIX):
        return Form.SQUARE if is_square or form is Form.MATRIX else Form.VECTOR
    is_bold = one.key.startswith((r"\mathbf", r"\boldsymbol"))
    if (
        "variable" in tags
        and form is Form.SCALAR
        and (is_bold or "within" in sense.values or "covariance_matrix" in sense.values)
    ):
        return None
    if form is None and "real" in tags and not is_square and sense.said.nouns <= {"fixed", "function"}:
        return Form.SCALAR
    return Form.SQUARE if is_square and form in (None, Form.MATRIX) else form
