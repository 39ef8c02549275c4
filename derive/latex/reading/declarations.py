r"""What a formula in prose declares: `A, B \in \mathbb{R}^{n \times p}`, or the `n \times p` of "an n × p matrix"."""

from __future__ import annotations

from derive.latex.reading.context import Learnt, Restart
from derive.latex.reading.names import sizes_in
from derive.latex.reading.propositions import INTEGERS
from derive.latex.reading.scope import Form, Hint, Scope
from derive.latex.reading.search import Pass
from derive.latex.reading.tree import Kind, Node
from derive.terms import Term
from derive.terms.term import ONE

_REALS = (r"\mathbb{R}", r"\mathbf{R}", r"\mathcal{R}", "R")


def sizes(node: Node, scope: Scope) -> tuple[Term, ...]:
    r"""The sizes in `n \times (p + 1)`, or the one in `n`. Undeclared letters become sizes. Raises `ReadError`."""
    learnt = Learnt()
    while True:
        try:
            return tuple(sizes_in(Pass(scope, (node,), {}, learnt), node))
        except Restart:
            continue


def membership(node: Node, scope: Scope) -> list[tuple[Node, Hint]]:
    """Each subject of a membership of the reals or the integers, with its type. Any other node declares nothing."""
    if not node.is_a(Kind.RELATION, r"\in"):
        return []
    subjects, group = node.args
    above = group.args[1] if group.kind is Kind.SUP and group.args[1].kind is not Kind.MARK else None
    if group.core.is_a(Kind.NAME, *INTEGERS) and above is None:
        hint = Hint(Form.INTEGER)
    elif not group.core.is_a(Kind.NAME, *_REALS):
        return []
    else:
        rows, columns = (*(() if above is None else sizes(above, scope)), ONE, ONE)[:2]
        forms = (Form.SCALAR, Form.ROW) if rows is ONE else (Form.VECTOR, Form.MATRIX)
        form = forms[columns is not ONE]
        hint = Hint(form) if form is Form.SCALAR else Hint(form, rows, columns)
    return [(subject, hint) for subject in subjects.items if subject.kind is not Kind.DOTS]
