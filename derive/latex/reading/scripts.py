"""A tree with a script as a value: powers, inverses, entries, tables, and the scripts that are part of a name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.latex.reading import functions, matrices, names, shapes, subscripts
from derive.latex.reading import lexicon as lex
from derive.latex.reading.analysis import calculus
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import Ambiguous, ReadError
from derive.latex.reading.heads import (
    INDEX_LETTERS,
    head,
    is_bold,
    is_capital,
    letter_of,
    mentions,
    subscripts_of,
    upper_index,
)
from derive.latex.reading.lags import SHIFT
from derive.latex.reading.norms import norm
from derive.latex.reading.probability.laws import quantile_of
from derive.latex.reading.products import product
from derive.latex.reading.scope import NO_HINT, Form, Signature
from derive.latex.reading.symbols import (
    SQUARED,
    could_index,
    defined,
    has_value,
    invent,
    scalar_value,
    size_of,
    whole_number,
)
from derive.latex.reading.transposes import t_transposes, transposed
from derive.latex.reading.tree import Kind, Node
from derive.latex.reading.usage import only_raised, upper_indexed
from derive.terms import (
    PI,
    Op,
    Sort,
    Term,
    eq,
    fresh,
    integer,
    make,
    matrix,
    named,
    semidefinite,
    table,
)
from derive.terms.term import ONE


def prefer_integers(context: ReadingContext, node: Node) -> None:
    """The usual letters for counts are integers in a factorial or an exponent."""
    for part in (node, *node.args) if node.kind in (Kind.SUM, Kind.SIGNED, Kind.GROUP) else (node,):
        if part is not node:
            prefer_integers(context, part)
        elif part.is_a(Kind.NAME, "j", "k", "m", "N") and context.is_free(part.text):
            invent(context, Signature(part.text), part, Form.INTEGER)


def angled(context: ReadingContext, node: Node, below: Node | None) -> Term:
    context.guess(About.CONVENTION, "angle brackets are an expectation", node)
    operator = Node(Kind.NAME, lex.EXPECTATION, (), node.span)
    operator = operator if below is None else Node(Kind.SUB, "", (operator, below), node.span)
    return context.value(Node(Kind.PRODUCT, "", (operator, replace(node, text="[]", as_list=None)), node.span))


def lowered(context: ReadingContext, node: Node) -> Term:
    base, script = node.args
    if base.is_a(Kind.NAME, r"\nabla"):
        return product(context, node)
    if (step := subscripts.transition(context, node)) is not None:
        return step
    if base.is_a(Kind.GROUP, "‖‖"):
        return norm(context, base, script)
    if base.is_a(Kind.GROUP, "⟨⟩") and base.args[0].kind not in (Kind.LIST, Kind.GIVEN):
        return angled(context, base, script)
    if base.is_a(Kind.GROUP, "()", "[]") and script.is_a(Kind.MARK, "+"):
        return make(Op.MAX, scalar_value(context, base, "what has a positive part"), 0)
    if base.is_a(Kind.GROUP, ".|"):
        return calculus.evaluated(context, context.value(base.args[0]), node)
    if base.kind is Kind.NUMBER and base.text in ("0", "1"):
        return context.value(replace(node, args=(Node(Kind.NAME, rf"\mathbf{{{base.text}}}", (), base.span), script)))
    if base.is_a(Kind.GROUP, "()", "[]") and any(part.is_a(Kind.MARK, r"\times") for part in script.factors):
        return _table(context, base, ["i", "j"], names.sizes_in(context, script))
    letters = {part.latex for part in subscripts_of(script)}
    if (
        base.kind is Kind.GROUP
        and len(letters) == 2
        and letters <= (mentions(base) & INDEX_LETTERS) - context.locals.keys()
    ):
        raise Ambiguous("this may be a whole matrix, or one entry", node.span)
    if (found := quantile_of(context, node, None)) is not None:
        return found[0]
    return subscripts.subscripted(context, node)


def _table(context: ReadingContext, group: Node, letters: Sequence[str], sizes: Sequence[Term]) -> Term:
    variables = [context.variable(integer(letter)) for letter in letters]
    bounds = {variable: (ONE, size) for variable, size in zip(variables, sizes, strict=True)}
    with context.setting(
        locals=context.locals | dict(zip(letters, variables, strict=True)), bounds=context.bounds | bounds
    ):
        body = scalar_value(context, group.args[0], "an entry")
    if len(variables) == 1:
        return table(variables[0], fresh(integer("j"), body.free | {variables[0]}), sizes[0], 1, body)
    return table(*variables, *sizes, body)


def raised(context: ReadingContext, node: Node) -> Term:
    base, script = node.args
    if (
        base.kind is Kind.SUB
        and base.args[0].kind is Kind.GROUP
        and base.args[0].text in ("()", "[]", ".|")
        and (term := _with_both_limits(context, node)) is not None
    ):
        return term
    if base.core.is_a(Kind.NAME, r"\nabla"):
        return product(context, node)
    if (step := subscripts.transition(context, node)) is not None:
        return step
    if (
        base.is_a(Kind.GROUP, "()", "[]")
        and base.args[0].is_a(Kind.LIST, ",")
        and script.text in (r"\top", "T", "'")
        and (term := context.value(base)).shape[0] is ONE
    ):
        context.note("matrices")
        return matrices.line(context, base.args[0].args, base, across=False)
    written = base.core.kind in (Kind.NAME, Kind.ACCENT)
    if written and (term := _known_with_script(context, node)) is not None:
        return term
    if (
        base.kind is Kind.SUB
        and base.core.is_a(Kind.NAME, "C")
        and context.is_free("C")
        and mentions(base.args[1]) & {"n", "N", "m"}
        and mentions(script) & set("ijkrm")
        and not context.choose(About.CONVENTION, "C", node, "$C_n^k$ is a binomial coefficient", "", key="C")
    ):
        return context.value(Node(Kind.BINOMIAL, "", (base.args[1], script), node.span))
    if (member := _numbered_above(context, node)) is not None:
        return context.value(member)
    if base.is_a(Kind.NAME, "e", lex.EULER) and _is_euler(context, node):
        return functions.on_entries(context, "exp", context.value(script), script)
    if (script.is_a(Kind.NAME, r"\top") or script.is_a(Kind.MARK, "'") or script.is_a(Kind.NAME, "T")) and (
        term := transposed(context, node)
    ) is not None:
        return term
    if script.is_a(Kind.NAME, "t") and t_transposes(context, node):
        return context.value(replace(node, args=(base, replace(script, text=r"\top"))))
    if script.kind is Kind.SIGNED and script.text == "-" and script.args[0].is_a(Kind.NAME, r"\top", "T"):
        term = context.value(base)
        if not term.is_scalar or script.args[0].text != "T":
            return make(Op.INVERSE, shapes.square(context, term, node, "what is inverted")).T
    if script.is_a(Kind.MARK, "+", r"\dagger") and (is_capital(base.latex) or not written):
        term = context.value(base)
        if not term.is_scalar:
            return make(Op.PSEUDOINVERSE, term)
    if written and script.kind is Kind.LIST and mentions(node).isdisjoint(context.locals):
        return names.name(context, node)
    if script.is_a(Kind.MARK, r"\otimes 2"):
        shapes.promote(context, term := context.value(base), Form.VECTOR)
        return make(Op.MUL, shapes.column(context, term, node, "what has an outer square"), term.T)
    if script.is_a(Kind.MARK, r"\circ") and base.kind is Kind.NUMBER:
        return named(node.latex, context.value(base) * PI / 180)
    if script.kind is Kind.MARK or script.core.text.startswith(r"\mathrm") or script.kind is Kind.TEXT:
        if script.text == "+" and not written and (term := context.value(base)).is_scalar:
            return make(Op.MAX, term, 0)
        if not written or (script.is_a(Kind.MARK, "+", "-") and is_capital(base.latex)):
            raise ReadError(f"the superscript ${script.latex}$ is not read", script.span)
        return subscripts.signed_part(context, node)
    return _power(context, node)


def _numbered_above(context: ReadingContext, node: Node) -> Node | None:
    r"""The member of a family that `x^{(i)}` is, and that `x^i` is where the formula shows it."""
    base, script = node.args
    key = base.core.text
    options = f"the superscripts of ${key}$ are indices", f"the superscripts of ${key}$ are powers"
    if (member := upper_index(node)) is not node:
        stepped = script.args[0].kind is Kind.SUM and not is_bold(key)
        return None if stepped and context.choose(About.CONVENTION, ("above", key), node, *options) else member
    if base.core.kind is not Kind.NAME or not any(key in upper_indexed(root) for root in context.in_view):
        return None
    if script.text in ("T", "t") and is_bold(key) and t_transposes(context, node):
        return None
    bare = None if script.text == "T" else _with_upper_index(node)
    return bare if bare and not context.choose(About.CONVENTION, ("above", key), node, *options) else None


def _with_both_limits(context: ReadingContext, node: Node) -> Term | None:
    r"""`[a_{ij}]_{i,j=1}^{n,p}`, and `[F(x)]_a^b`."""
    (group, below), above = node.args[0].args, node.args[1]
    if group.text == ".|":
        return calculus.evaluated(context, context.value(group.args[0]), node)
    if below.is_a(Kind.RELATION, "=") and below.args[1].is_a(Kind.NUMBER, "1") and len(below.args[0].items) <= 2:
        letters = [part.latex for part in below.args[0].items]
        sizes = [size_of(context, part) for part in above.items]
        if len(sizes) in (1, len(letters)) and len(set(letters)) == len(letters):
            return _table(context, group, letters, sizes * (len(letters) // len(sizes)))
    if group.text == "[]" and (term := context.value(group.args[0])).is_scalar:
        return calculus.evaluated(context, term, node)
    return None


def _known_with_script(context: ReadingContext, node: Node) -> Term | None:
    r"""A symbol whose superscript is part of its name, such as a declared `x'` or a defined `\sigma_t^2`."""
    key = node.latex
    if key in context.locals or key in context.scope.symbols or Signature(key) in context.scope.definitions:
        return names.name(context, node) if has_value(context, key) else None
    if (key in context.scope.hints and not key.endswith(SQUARED)) or Signature(key) in context.made:
        return names.name(context, node)
    written = head(node)
    if written is not None and written.squared and written.subscripts:
        squared = Signature(written.base + SQUARED, len(written.subscripts))
        if squared in context.scope.definitions and all(
            could_index(context, p, expected=True) for p in written.subscripts
        ):
            indices = [whole_number(context, part, "an index") for part in written.subscripts]
            return defined(context, squared.key, indices, (), node)
    return None


def _is_euler(context: ReadingContext, node: Node) -> bool:
    base, script = node.args
    if base.text == "e" and script.text in ("T", r"\top", "'"):
        return False
    if base.text == "e" and not context.is_free("e"):
        # Beside a residual e, the e of e^{-x} is still Euler's.
        return script.kind is not Kind.NUMBER and script.latex != "-1" and not _is_number(context, base)
    if script.is_a(Kind.NUMBER, "2") and not context.fact("euler"):
        return base.text != "e" or not context.choose(About.CONVENTION, "e", node, "$e$ is Euler's number", "", key="e")
    if (
        "i" in mentions(script)
        and context.is_free("i")
        and not any(
            part.kind is Kind.SUB and "i" in mentions(part.args[1]) for root in context.roots for part in root.walk()
        )
    ):
        raise ReadError("complex numbers are not read", script.span)
    context.note("euler")
    return True


def _is_number(context: ReadingContext, symbol: Node) -> bool:
    """Whether the text gives a symbol one fixed scalar value."""
    if not has_value(context, symbol.text):
        return False
    term = context.value(symbol)
    return term.is_scalar and not term.is_random


def _with_upper_index(node: Node) -> Node | None:
    base, script = node.args
    bracketed = replace(node, args=(base, Node(Kind.GROUP, "()", (script,), script.span)))
    return member if mentions(script) and (member := upper_index(bracketed)) is not bracketed else None


def _matrix_root(context: ReadingContext, term: Term, node: Node) -> Term | None:
    r"""`\Sigma^{1/2}` is a symbol of its own: the semidefinite matrix whose square is `\Sigma`."""
    base, script = node.args
    half = script.unsigned.latex in ("1/2", r"\frac{1}{2}", "0.5") and script.text in ("", "-", "0.5")
    is_guessed = term in context.shape_guessed and context.scope.hints.get(base.latex, NO_HINT).form is None
    soft = is_guessed and letter_of(base.latex) in "ABCHMQUVW" and not is_bold(base.latex)
    if not half or soft or term.is_random or not term.free.isdisjoint(context.locals.values()):
        return None
    root = matrix(f"{{{base.latex}}}^{{1/2}}", *shapes.square(context, term, node, "what has a root").shape)
    context.conditions |= dict.fromkeys([semidefinite(root), eq(term, root * root)])
    return make(Op.INVERSE, root) if script.kind is Kind.SIGNED else root


def _power(context: ReadingContext, node: Node) -> Term:
    base, script = node.args
    term = context.value(base)
    if term.sort is not Sort.VALUE:
        raise ReadError("this cannot be raised to a power", node.span)
    if term.is_scalar:
        if SHIFT in term.free and script.latex != "-1":
            return make(Op.POW, term, whole_number(context, script, "the power of an operator", Form.SIZE))
        if base.is_a(Kind.GROUP, "()") and base.args[0].latex == "-1":
            prefer_integers(context, script)
        with context.setting(orders=None):
            return make(Op.POW, term, scalar_value(context, script, "an exponent"))
    if script.latex == "-1":
        return make(Op.INVERSE, shapes.square(context, term, node, "what is inverted"))
    if script.is_a(Kind.NUMBER, "11", "12", "21", "22") and base.kind is Kind.NAME:
        context.guess(About.CONVENTION, f"${node.latex}$ is a block, not a power", node, node.latex)
        return names.name(context, node)
    is_label = script.text in tuple("QKVOCEGH") and context.is_free(script.text) and base.core.kind is Kind.NAME
    if is_label and all(
        script.text in only_raised(root) or script.text not in mentions(root) for root in context.in_view
    ):
        context.guess(About.CONVENTION, f"${node.latex}$ is a symbol of its own, not a power", node, node.latex)
        return names.name(context, node)
    if len(subscripts_of(script)) > 1:
        raise Ambiguous(f"${node.latex}$ may be a block or an entry, not a power", node.span)
    fractional = any(part.kind is Kind.FRACTION or part.text == "/" or "." in part.text for part in script.walk())
    if fractional and (root := _matrix_root(context, term, node)) is not None:
        return root
    if term.shape[1] is ONE and (member := _with_upper_index(node)) is not None:
        context.guess(About.CONVENTION, f"the superscript of ${node.latex}$ is an index", node)
        return context.value(member)
    if fractional:
        return make(Op.POW, shapes.scalar(context, term, node, "what has a fractional power"), context.value(script))
    shapes.square(context, term, node, "what is raised to a power", certain=False)
    return make(Op.POW, term, whole_number(context, script, "the exponent of a matrix"))
