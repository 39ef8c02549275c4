"""A tree as a value: numbers, sums, fractions, brackets, powers and transposes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from derive.latex.reading import calculus, functions, integrals, matrices, names, shapes, sums
from derive.latex.reading import lexicon as lex
from derive.latex.reading.context import About, Context
from derive.latex.reading.errors import Ambiguous, ReadError
from derive.latex.reading.heads import (
    head,
    is_bold,
    is_capital,
    is_optimum,
    letter_of,
    mentions,
    subscripts_of,
    upper_index,
)
from derive.latex.reading.lags import SHIFT
from derive.latex.reading.laws import quantile_of
from derive.latex.reading.norms import norm
from derive.latex.reading.optima import optimiser
from derive.latex.reading.products import product, quotient, spot_backshift
from derive.latex.reading.scope import NO_HINT, Form, Signature
from derive.latex.reading.symbols import SQUARED, could_index, defined, has_value, invent, size_of, whole_number
from derive.latex.reading.tree import Kind, Node
from derive.latex.reading.usage import upper_indexed
from derive.terms import (
    PI,
    Op,
    Sort,
    Term,
    eq,
    fresh,
    if_else,
    indicator,
    integer,
    make,
    matrix,
    named,
    number,
    semidefinite,
    subterms,
    table,
)
from derive.terms.term import ONE

_USUALLY_RAISED = frozenset([*"pqr", r"\gamma", r"\delta", r"\rho", r"\phi", r"\lambda", r"\alpha", r"\pi"])


def value(context: Context, node: Node) -> Term:
    if is_optimum(node):
        return optimiser(context, node)
    match node.kind:
        case Kind.NUMBER:
            return decimal(node.text)
        case Kind.NAME | Kind.ACCENT:
            return names.name(context, node)
        case Kind.SUB:
            return _subscripted(context, node)
        case Kind.SUP:
            return _raised(context, node)
        case Kind.PRODUCT:
            return product(context, node)
        case Kind.SUM:
            return sums.added(context, node)
        case Kind.SIGNED:
            return sums.signed(context, node, leading=True)
        case Kind.GROUP:
            return _group(context, node)
        case Kind.FRACTION if calculus.leibniz(node):
            return product(context, node)
        case Kind.FRACTION:
            spot_backshift(context, node.args[1:], node.args[0])
            with context.setting(orders=None):
                above, below = map(context.value, node.args)
            return quotient(context, above, below, node)
        case Kind.ROOT:
            radicand = context.value(node.args[0])
            if node.args[1:]:
                return _scalar(context, node.args[0], "a radicand") ** (1 / _scalar(context, node.args[1], "a degree"))
            return functions.on_entries(context, "sqrt", radicand, node)
        case Kind.BINOMIAL if node.args[1].kind is Kind.LIST:
            return _multinomial(context, node)
        case Kind.BINOMIAL | Kind.FACTORIAL:
            op = Op.CHOOSE if node.kind is Kind.BINOMIAL else Op.FACTORIAL
            for part in node.args:
                _prefer_integers(context, part)
            return make(op, *(_scalar(context, part, "what is counted") for part in node.args))
        case Kind.MATRIX:
            return matrices.matrix(context, node)
        case Kind.CASES:
            return _cases(context, node)
    causes = {
        Kind.UNREADABLE: node.text,
        Kind.TEXT: f"the words “{node.text}” stand where a quantity should",
        Kind.DOTS: "these dots show no pattern",
        Kind.LIST: "a list stands where one quantity should",
        Kind.GIVEN: "a bar or a colon is not read here",
        Kind.NOTED: "a limit stands where a quantity should",
        Kind.MARK: f"${node.text}$ cannot stand here",
    }
    raise ReadError(causes.get(node.kind, "a statement stands where a quantity should"), node.span)


def decimal(text: str) -> Term:
    return number(Fraction(text.removesuffix(r"\%")) / (100 if text.endswith("%") else 1))


def _scalar(context: Context, node: Node, role: str) -> Term:
    return shapes.scalar(context, context.value(node), node, role)


def _multinomial(context: Context, node: Node) -> Term:
    parts = [
        part if matrices.is_dots(part) else Node(Kind.FACTORIAL, "", (part,), part.span) for part in node.args[1].args
    ]
    whole = Node(Kind.FACTORIAL, "", node.args[:1], node.span)
    return context.value(whole) / context.value(Node(Kind.PRODUCT, "", tuple(parts), node.span))


def _prefer_integers(context: Context, node: Node) -> None:
    """The usual letters for counts are integers in a factorial or an exponent."""
    for part in (node, *node.args) if node.kind in (Kind.SUM, Kind.SIGNED, Kind.GROUP) else (node,):
        if part is not node:
            _prefer_integers(context, part)
        elif part.is_a(Kind.NAME, "j", "k", "m", "N") and context.is_free(part.text):
            invent(context, Signature(part.text), part, Form.INTEGER)


# Brackets


def _group(context: Context, node: Node) -> Term:
    inside = node.args[0]
    if node.as_list is not None:
        dotted = any(map(matrices.is_dots, node.as_list.args))
        options = ["", "what stands apart in brackets is a row of blocks"]
        if context.choose(About.CONVENTION, ("apart", node), node, *options[:: -1 if dotted else 1]) != dotted:
            return matrices.line(context, node.as_list.args, node, across=True)
    if node.text == "[]" and inside.kind in (Kind.RELATION, Kind.LOGIC):
        return indicator(context.proposition(inside))
    if node.text == "[]" and inside.kind is Kind.LIST and all(item.is_a(Kind.GROUP, "[]") for item in inside.args):
        rows = [Node(Kind.ROW, "", item.args[0].items, item.span) for item in inside.args]
        return matrices.matrix(context, Node(Kind.MATRIX, "", tuple(rows), node.span))
    if node.text in ("()", "[]") and inside.kind is Kind.LIST:
        options = ["", "a list in brackets is a column"]
        across = inside.text == "," and not context.choose(About.CONVENTION, ("tuple", node), node, *options)
        return matrices.line(context, inside.args, node, across=across)
    if node.text == "⟨⟩" and len(inside.items) == 2:
        for item in inside.items:
            shapes.promote(context, context.value(item))
        left, right = shapes.same(context, [context.value(item) for item in inside.items], node, "pair")
        inner = make(Op.MUL, left.T, right)
        return inner if inner.is_scalar else make(Op.TRACE, inner)
    if node.text == "⟨⟩" and inside.kind not in (Kind.LIST, Kind.GIVEN):
        return _angled(context, node, None)
    if node.text in ("()", "[]", "{}", "") and inside.kind is not Kind.LIST:
        return context.value(inside)
    if node.text == "‖‖":
        return norm(context, node, None)
    if node.text == "||":
        return _bars(context, node)
    if node.text == "⌊⌋":
        return make(Op.FLOOR, _scalar(context, inside, "what is rounded"))
    if node.text == "⌈⌉":
        term = _scalar(context, inside, "what is rounded")
        return named(r"\lceil #1 \rceil", -make(Op.FLOOR, -term), term)
    raise ReadError("a set, an interval or these brackets cannot be a quantity", node.span)


def _angled(context: Context, node: Node, below: Node | None) -> Term:
    context.guess(About.CONVENTION, "angle brackets are an expectation", node)
    operator = Node(Kind.NAME, lex.EXPECTATION, (), node.span)
    operator = operator if below is None else Node(Kind.SUB, "", (operator, below), node.span)
    return context.value(Node(Kind.PRODUCT, "", (operator, replace(node, text="[]", as_list=None)), node.span))


def _bars(context: Context, node: Node) -> Term:
    if not context.fact("set", node.args[0].latex) and (size := integrals.size_of_set(context, node)) is not None:
        return size
    if node.args[0].core.text.startswith(r"\mathcal") or context.fact("set", node.args[0].latex):
        if head(node.args[0]) is None or mentions(node) & context.locals.keys():
            raise ReadError("the size of this set is not read", node.span)
        return invent(context, Signature(node.latex), node, Form.SIZE)
    term = context.value(node.args[0])
    if term.is_scalar:
        return make(Op.ABS, term)
    if ONE in term.shape:
        context.guess(About.CONVENTION, "bars around a vector are its length", node)
        return make(Op.NORM, term)
    return make(Op.DET, shapes.square(context, term, node, "what has a determinant", certain=False))


def _cases(context: Context, node: Node) -> Term:
    values = shapes.same(context, [context.value(branch.args[0]) for branch in node.args], node, "choose between")
    conditions = [context.proposition(branch.args[1]) for branch in node.args if branch.args[1:]]
    if any(not branch.args[1:] for branch in node.args[:-1]):
        raise ReadError("only the last branch can be “otherwise”", node.span)
    # Where no branch applies there is no value, and 1/0 has none.
    if len(conditions) == len(values) == 2 and _are_opposite(*conditions):
        conditions.pop()
    term = values.pop() if len(conditions) < len(values) else make(Op.DIV, values[-1], 0)
    for condition, branch in zip(reversed(conditions), reversed(values), strict=True):
        term = if_else(condition, branch, term)
    return term


def _are_opposite(first: Term, second: Term) -> bool:
    opposites = ({Op.LE, Op.GT}, {Op.LT, Op.GE}, {Op.EQ, Op.NE})
    return first.args == second.args and {first.op, second.op} in opposites


# Scripts


def _subscripted(context: Context, node: Node) -> Term:
    base, script = node.args
    if base.is_a(Kind.NAME, r"\nabla"):
        return product(context, node)
    if (step := names.transition(context, node)) is not None:
        return step
    if base.is_a(Kind.GROUP, "‖‖"):
        return norm(context, base, script)
    if base.is_a(Kind.GROUP, "⟨⟩") and base.args[0].kind not in (Kind.LIST, Kind.GIVEN):
        return _angled(context, base, script)
    if base.is_a(Kind.GROUP, "()", "[]") and script.is_a(Kind.MARK, "+"):
        return make(Op.MAX, _scalar(context, base, "what has a positive part"), 0)
    if base.is_a(Kind.GROUP, ".|"):
        return calculus.evaluated(context, context.value(base.args[0]), node)
    if base.kind is Kind.NUMBER and base.text in ("0", "1"):
        return context.value(replace(node, args=(Node(Kind.NAME, rf"\mathbf{{{base.text}}}", (), base.span), script)))
    if base.is_a(Kind.GROUP, "()", "[]") and any(part.is_a(Kind.MARK, r"\times") for part in script.factors):
        return _table(context, base, ["i", "j"], names.sizes_in(context, script))
    if (found := quantile_of(context, node, None)) is not None:
        return found[0]
    return names.subscripted(context, node)


def _table(context: Context, group: Node, letters: Sequence[str], sizes: Sequence[Term]) -> Term:
    variables = [context.variable(integer(letter)) for letter in letters]
    bounds = {variable: (ONE, size) for variable, size in zip(variables, sizes, strict=True)}
    with context.setting(
        locals=context.locals | dict(zip(letters, variables, strict=True)), bounds=context.bounds | bounds
    ):
        body = _scalar(context, group.args[0], "an entry")
    if len(variables) == 1:
        return table(variables[0], fresh(integer("j"), body.free | {variables[0]}), sizes[0], 1, body)
    return table(*variables, *sizes, body)


def _raised(context: Context, node: Node) -> Term:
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
    if (step := names.transition(context, node)) is not None:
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
        term := _transposed(context, node)
    ) is not None:
        return term
    if script.is_a(Kind.NAME, "t") and _t_transposes(context, node):
        return context.value(replace(node, args=(base, replace(script, text=r"\top"))))
    if script.kind is Kind.SIGNED and script.text == "-" and script.args[0].is_a(Kind.NAME, r"\top", "T"):
        term = context.value(base)
        if not term.is_scalar or script.args[0].text != "T":
            return make(Op.INVERSE, shapes.square(context, term, node, "what is inverted")).T
    if script.is_a(Kind.MARK, "+", r"\dagger") and (is_capital(base.latex) or not written):
        term = context.value(base)
        if not term.is_scalar:
            return make(Op.PSEUDOINVERSE, term)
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
        return names.signed_part(context, node)
    return _power(context, node)


def _numbered_above(context: Context, node: Node) -> Node | None:
    r"""The member of a family that `x^{(i)}` is, and that `x^i` is where the formula shows it."""
    base, script = node.args
    key = base.core.text
    options = f"the superscripts of ${key}$ are indices", f"the superscripts of ${key}$ are powers"
    if (member := upper_index(node)) is not node:
        stepped = script.args[0].kind is Kind.SUM and not is_bold(key)
        return None if stepped and context.choose(About.CONVENTION, ("above", key), node, *options) else member
    if base.core.kind is not Kind.NAME or not any(key in upper_indexed(root) for root in context.in_view):
        return None
    if script.text in ("T", "t") and is_bold(key) and _t_transposes(context, node):
        return None
    bare = None if script.text == "T" else _with_upper_index(node)
    return bare if bare and not context.choose(About.CONVENTION, ("above", key), node, *options) else None


def _with_both_limits(context: Context, node: Node) -> Term | None:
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


def _known_with_script(context: Context, node: Node) -> Term | None:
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


def _is_euler(context: Context, node: Node) -> bool:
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


def _is_number(context: Context, symbol: Node) -> bool:
    """Whether the text gives a symbol one fixed scalar value."""
    if not has_value(context, symbol.text):
        return False
    term = context.value(symbol)
    return term.is_scalar and not term.is_random


def _transposed(context: Context, node: Node) -> Term | None:
    """A transpose, unless a prime makes a new symbol or T is a power."""
    base, script = node.args
    term, symbol = context.value(base), head(base) is not None
    if term.sort is not Sort.VALUE:
        raise ReadError("this cannot be transposed", node.span)
    from_matrices = any(part.sort is Sort.VALUE and not part.is_scalar for part in subterms(term))
    if script.text == "'" and term.is_scalar:
        if symbol and not context.fact("transposed", base.latex) and not is_capital(base.latex):
            return _primed(context, node)
        if symbol and shapes.guessed_scalar(context, term) is None:
            return _primed(context, node)
        if not symbol and not from_matrices and not context.fact("matrices"):
            return _slope(context, term, node)
    if script.text == "T" and _is_power_t(context, term, node, from_matrices=from_matrices):
        return None
    if (
        script.text == "'"
        and symbol
        and term.is_scalar
        and context.choose(About.CONVENTION, ("prime", base), node, "", f"${node.latex}$ is a symbol of its own")
    ):
        return _primed(context, node)
    context.note("matrices")
    if not from_matrices:
        shapes.promote(context, term, transposed=True)
    return term.T


def _is_power_t(context: Context, term: Term, node: Node, *, from_matrices: bool) -> bool:
    """`T` is an exponent only where it is known to be a number, and what bears it is no vector."""
    counted = not context.is_free("T") or context.is_used_as_value("T")
    options = ["$T$ marks a transpose", "$T$ is a power"]
    if not term.is_scalar or from_matrices:
        square = counted and term.shape[0] is term.shape[1] and not term.is_scalar
        return square and bool(context.choose(About.CONVENTION, "T", node, *options, doubtful=True))
    if shapes.guessed_scalar(context, term) is None:
        if not counted and term.free:
            raise Ambiguous("$T$ is not known to be a number, and what bears it is no matrix", node.span)
        return True
    if not counted:
        return False
    likely = _multiplies(context, node) and not mentions(node) <= _USUALLY_RAISED
    return (
        context.choose(About.CONVENTION, ("T", node), node, *options[:: 1 if likely else -1], doubtful=True) == likely
    )


def _multiplies(context: Context, node: Node) -> bool:
    """Whether this stands before another factor somewhere."""
    return any(node in part.factors[:-1] for root in context.in_view for part in root.walk())


def _t_transposes(context: Context, node: Node) -> bool:
    """A small t over a matrix is a transpose, where t has no other work in the formula."""
    parts = context.roots[context.place].walk()
    raised = sum(part.kind is Kind.SUP and part.args[1].is_a(Kind.NAME, "t") for part in parts)
    if "t" in context.locals or raised != sum(part.is_a(Kind.NAME, "t") for part in parts):
        return False
    term = context.value(node.args[0])
    vector = head(node.args[0]) is not None and letter_of(node.args[0].latex) in (*"uvwxyXY", r"\beta", r"\mu")
    if term.is_scalar and not (
        vector and shapes.guessed_scalar(context, term) and (context.fact("matrices") or _multiplies(context, node))
    ):
        return False
    options = ["$t$ marks a transpose", "$t$ is a power or an index"]
    counted = not context.is_free("t") and term.shape[0] is term.shape[1]
    order = -1 if counted else 1
    return context.choose(About.CONVENTION, "t", node, *options[::order], doubtful=not counted) == counted


def _primed(context: Context, node: Node) -> Term:
    base = node.args[0]
    if base.kind is Kind.SUB:
        primed = Node(Kind.NAME, base.args[0].latex + "'", (), base.span)
        return context.value(replace(base, args=(primed, base.args[1])))
    if names.own_arguments(context, base.latex):
        return _slope(context, context.value(base), node)
    return names.name(context, node)


def _slope(context: Context, term: Term, node: Node) -> Term:
    variables = [symbol for symbol in term.free if symbol.is_scalar and not symbol.is_integer]
    variables = [symbol for symbol in variables if symbol.name == "x"] or variables
    options = f"the prime is the derivative in ${variables[0].name}$" if variables else "", "the prime is a transpose"
    paired = shapes.guessed_scalar(context, term) is not None and any(
        part.kind is Kind.PRODUCT and node in part.args and node.args[0] in part.args
        for root in context.roots
        for part in root.walk()
    )
    if paired or (len(variables) == 1 and context.choose(About.CONVENTION, "prime", node, *options)):
        shapes.promote(context, term)
        return term.T
    if len(variables) != 1:
        raise Ambiguous("it is not clear whether this prime is a transpose or a derivative", node.span)
    return calculus.differentiate(context, term, variables[0], node)


def _with_upper_index(node: Node) -> Node | None:
    base, script = node.args
    bracketed = replace(node, args=(base, Node(Kind.GROUP, "()", (script,), script.span)))
    return member if mentions(script) and (member := upper_index(bracketed)) is not bracketed else None


def _matrix_root(context: Context, term: Term, node: Node) -> Term | None:
    r"""`\Sigma^{1/2}` is a symbol of its own: the semidefinite matrix whose square is `\Sigma`."""
    base, script = node.args
    half = sums.unsigned(script).latex in ("1/2", r"\frac{1}{2}", "0.5") and script.text in ("", "-", "0.5")
    is_guessed = term in context.shape_guessed and context.scope.hints.get(base.latex, NO_HINT).form is None
    soft = is_guessed and letter_of(base.latex) in "ABCHMQUVW" and not is_bold(base.latex)
    if not half or soft or term.is_random or not term.free.isdisjoint(context.locals.values()):
        return None
    root = matrix(f"{{{base.latex}}}^{{1/2}}", *shapes.square(context, term, node, "what has a root").shape)
    context.conditions |= dict.fromkeys([semidefinite(root), eq(term, root * root)])
    return make(Op.INVERSE, root) if script.kind is Kind.SIGNED else root


def _power(context: Context, node: Node) -> Term:
    base, script = node.args
    term = context.value(base)
    if term.sort is not Sort.VALUE:
        raise ReadError("this cannot be raised to a power", node.span)
    if term.is_scalar:
        if SHIFT in term.free and script.latex != "-1":
            return make(Op.POW, term, whole_number(context, script, "the power of an operator", Form.SIZE))
        if base.is_a(Kind.GROUP, "()") and base.args[0].latex == "-1":
            _prefer_integers(context, script)
        with context.setting(orders=None):
            return make(Op.POW, term, _scalar(context, script, "an exponent"))
    if script.latex == "-1":
        return make(Op.INVERSE, shapes.square(context, term, node, "what is inverted"))
    if script.is_a(Kind.NUMBER, "11", "12", "21", "22") and base.kind is Kind.NAME:
        context.guess(About.CONVENTION, f"${node.latex}$ is a block, not a power", node, node.latex)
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
