r"""A name with a subscript as a value.

What `x_i` is depends on `x`. In order: the whole key `x_{i}` if that is declared; a use of a definition; a member of a
declared family; an entry of the vector `x`, or of `\mathbf{x}`; otherwise a member of a new family.
"""

from __future__ import annotations

from collections.abc import Sequence

from derive.latex.reading import entries, shapes
from derive.latex.reading import lexicon as lex
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import index_name, is_bold, is_capital, letter_of, marginal, mentions, subscripts_of
from derive.latex.reading.names import IDENTITIES, IOTAS, ONES, ZEROS, is_family, is_identity, member, name, sizes_in
from derive.latex.reading.scope import Form, Hint, Signature
from derive.latex.reading.symbols import (
    at_another_size,
    could_index,
    has_value,
    invent,
    known,
    size_of,
    whole_number,
)
from derive.latex.reading.tree import Kind, Node
from derive.terms import (
    Op,
    Term,
    eq,
    identity,
    indicator,
    integer,
    make,
    named,
    ones,
    total,
    zeros,
)
from derive.terms.term import ONE


def _mean_of_first(context: ReadingContext, node: Node) -> Term:
    r"""`\bar x_{n+1}`."""
    key, count = node.args[0].text, whole_number(context, node.args[1], "a count")
    index = context.variable(integer("i"), count)
    context.guess(About.CONVENTION, f"${node.latex}$ is the mean of the first ${node.args[1].latex}$", node, key)
    return named(key + "_{#1}", total(index, 1, count, member(context, key[5:-1], [index], node)) / count, count)


def subscripted(context: ReadingContext, node: Node) -> Term:
    base, script = node.args
    if base.kind not in (Kind.NAME, Kind.ACCENT):
        return entries.entry(context, context.value(base), subscripts_of(script), node)
    key, parts = base.latex, subscripts_of(script)
    if key in context.locals and context.locals[key].is_integer and key not in mentions(script):
        with context.setting(locals={name: term for name, term in context.locals.items() if name != key}):
            return subscripted(context, node)  # the family s_t has nothing to do with an index s
    varies = any(index_name(part) in context.locals for part in script.walk())
    if context.scope.hints.get(node.latex) == Hint(random=True) and context.fact("column", key):
        varies = True  # that an entry is random makes it no symbol of its own
    if (node.latex in context.locals or (not varies and has_value(context, node.latex))) and (
        not (context.generic and script.kind is Kind.NUMBER) or node.latex in context.locals
    ):
        return name(context, node)
    if lex.is_operator(key) or key in context.scope.operators:
        raise ReadError(f"${key}$ has nothing to act on", node.span)
    if (resized := at_another_size(context, key, script, node)) is not None:
        return resized
    if (special := _special(context, node)) is not None:
        return special
    if len(parts) == 1 and entries.starts_at_zero(context, key, parts[0]):
        context.note("from zero", key)
    if (whole := entries.whole_of(context, base, parts, node)) is not None:
        if len(parts) == 1 and entries.counts_from_zero(context, key, whole, node):
            parts = (Node(Kind.SUM, "", (parts[0], Node(Kind.NUMBER, "1", (), script.span)), script.span),)
        elif script.is_a(Kind.NUMBER, "0"):
            return _numbered(context, node)
        return entries.entry(context, whole, parts, node)
    if (margin := marginal(node)) is not node:
        return subscripted(context, margin)
    if len(parts) == 2 and (whole := _member_with_entries(context, base, parts, node)) is not None:
        return entries.entry(context, whole, parts[1:], node)
    arities = entries.arities_of(context, key)
    if script.kind is Kind.NUMBER and _is_two_indices(context, key, script.text):
        parts = entries.digits_of(script)
    if (
        len(parts) > 1
        and script.kind is Kind.PRODUCT
        and parts[0].kind is Kind.NUMBER
        and (arities == {1} or (not arities and parts[0].text == "2" and context.fact("indexed", key)))
    ):
        parts = (script,)
    if not all(could_index(context, part, expected=varies or len(parts) in arities) for part in parts):
        if script.text in context.locals and not context.locals[script.text].is_integer:
            return _of_parameter(context, node)
        if varies or any(part.is_a(Kind.MARK, ":") for part in parts):
            raise ReadError(f"the subscript of ${node.latex}$ is not an index that can be read", node.span)
        return _labelled(context, node)
    if (
        all(part.kind is Kind.NUMBER for part in parts)
        and len(parts) not in arities
        and not context.generic
        and not context.fact("indexed" if len(parts) == 1 else "doubly indexed", key)
    ):
        return _numbered(context, node)
    if key.startswith(r"\bar") and not arities and script.is_a(Kind.NAME, "i") and is_family(context, key[5:-1]):
        options = f"${node.latex}$ is the mean over $i$", ""
        if not context.fact("doubly indexed", key[5:-1]) and not context.choose(About.CONVENTION, node, node, *options):
            return name(context, base)
    if key.startswith(r"\bar") and not arities and not varies and is_family(context, key[5:-1]):
        if script.kind is Kind.SUM and script.args[0].is_a(Kind.NAME, "n", "N"):
            return _mean_of_first(context, node)
        if not script.is_a(Kind.NAME, "n", "N"):
            return name(context, node)
        return name(context, base)
    return member(context, key, [whole_number(context, part, "an index") for part in parts], node)


def _of_parameter(context: ReadingContext, node: Node) -> Term:
    r"""Where `\theta` varies, `\mu_\theta` may vary with it, or the subscript may be a mere label."""
    base, script = node.args
    context.unrefutable = f"${node.latex}$ is taken to depend on ${script.latex}$"
    point = context.value(script)
    return named(base.latex + "_{#1}", invent(context, Signature(node.latex, 0, 1), node)(point), point)


def _labelled(context: ReadingContext, node: Node) -> Term:
    r"""A symbol of its own. `x_{(1)}` and `x_{\max}` are tied to the `x_i` in a way that is not read."""
    script = node.args[1]
    if script.is_a(Kind.GROUP, "()") or script.latex in ("min", "max", lex.operator("min"), lex.operator("max")):
        context.unrefutable = f"${node.latex}$ may be an order statistic"
    return signed_part(context, node)


def signed_part(context: ReadingContext, node: Node) -> Term:
    """`x_+` and `x^-` are symbols of their own, or the positive and the negative part."""
    base, mark = node.args
    if mark.is_a(Kind.MARK, "+", "-") and not is_capital(base.latex) and not is_bold(base.latex):
        options = "", "the signs in the scripts mark positive and negative parts"
        if context.choose(About.CONVENTION, "parts", node, *options, doubtful=True):
            term = shapes.scalar(context, context.value(base), node, "what has a positive part")
            return make(Op.MAX, term if mark.text == "+" else -term, 0)
    return name(context, node)


def _member_with_entries(context: ReadingContext, base: Node, parts: Sequence[Node], node: Node) -> Term | None:
    r"""The vector `\mathbf{v}_i`, of which `\mathbf{v}_{i,l}` or `v_{il}` is an entry, if the formula has it."""
    key = base.latex
    bold = key if is_bold(key) else entries.relatives(key, 1)[-1]
    if is_capital(key) or 2 in entries.arities_of(context, key) or not is_bold(bold):
        return None
    uses = (part for root in context.in_view for part in root.walk() if part.kind is Kind.SUB)
    if not any(part.args[0].text == bold and len(subscripts_of(part.args[1])) == 1 for part in uses):
        return None
    if not all(could_index(context, part, expected=True) for part in parts):
        return None
    options = f"${node.latex}$ is an entry of the vector ${bold}_{{{parts[0].latex}}}$", ""
    if context.choose(About.CONVENTION, ("entry of member", key), node, *options, key=key):
        return None
    whole = context.value(Node(Kind.SUB, "", (Node(Kind.NAME, bold, (), base.span), parts[0]), node.span))
    return whole if whole.shape[1] is ONE and not whole.is_scalar else None


def transition(context: ReadingContext, node: Node) -> Term | None:
    r"""`P_{x \to y}` and `P^a_{x \to y}` are numbers that depend on the letters in their scripts."""
    scripted, above = (node.args[0], node.args[1:]) if node.kind is Kind.SUP else (node, ())
    if scripted.kind is not Kind.SUB or not scripted.args[1].is_a(Kind.RELATION, r"\to") or scripted.args[0].args:
        return None
    letters = (*scripted.args[1].args, *above)
    if not all(map(index_name, letters)) or any(part.text == "T" for part in above):
        return None
    name, states = scripted.args[0].text, [context.value(part) for part in letters]
    level = invent(context, Signature(name + r"_{\to}", 0, len(states)), node, Form.SCALAR)
    return named(name + r"_{#1 \to #2}" + "^{#3}" * len(above), level(*states), *states)


def _is_two_indices(context: ReadingContext, key: str, digits: str) -> bool:
    """Whether `a_{12}` is in row 1 and column 2, and not the twelfth."""
    if len(digits) != 2:
        return False
    arities = entries.arities_of(context, key)
    if 2 in arities or context.fact("doubly indexed", key):
        return True
    return context.generic and not arities and "0" not in digits and not context.fact("indexed", key)


def _numbered(context: ReadingContext, node: Node) -> Term:
    r"""A symbol of its own, such as `\mathbf{w}_0`. It is like `\mathbf{w}`, if that is declared."""
    key = node.args[0].latex
    like = known(context, key, node) if is_bold(key) and not is_capital(key) and has_value(context, key) else None
    if like is not None:
        return invent(context, Signature(node.latex), node, like=like)
    return name(context, node)


def _special(context: ReadingContext, node: Node) -> Term | None:
    r"""`I_n`, `\mathbf{0}_{n \times p}`, `1_{x > 0}` and `\delta_{ij}`."""
    base, script = node.args
    key = base.text
    if key in (*ONES, *IDENTITIES) and context.is_free(key):
        inner = script.args[0] if script.kind is Kind.GROUP else script
        if inner.kind in (Kind.RELATION, Kind.LOGIC):
            return indicator(context.proposition(inner))
        if _names_an_event(context, inner, key):
            return indicator(context.proposition(inner))
    if key in IOTAS and context.is_free(key) and script.is_a(Kind.NAME, "n", "N", "T"):
        context.guess(About.CONVENTION, f"${key}$ is a column of ones", node, key)
        return ones(size_of(context, script))
    if key == r"\mathbf{O}" and r"\times" not in script.latex:
        return None
    if is_identity(context, key) or (key in (*ONES, *ZEROS) and context.is_free(key)):
        paired = len(subscripts_of(script)) == 2 and (key not in IDENTITIES or script.kind is Kind.LIST)
        sides = [size_of(context, part) for part in subscripts_of(script)] if paired else sizes_in(context, script)
        context.note("matrices")
        if key in IDENTITIES and len(set(sides)) == 1:
            return identity(sides[0])
        if key not in IDENTITIES:
            return (ones if key in ONES else zeros)(*sides)
        raise ReadError("an identity matrix is square", node.span)
    parts = subscripts_of(script)
    if (
        key == r"\delta"
        and context.is_free(key)
        and len(parts) == 2
        and all(could_index(context, part, expected=False) for part in parts)
        and not context.choose(About.CONVENTION, "delta", node, r"$\delta$ is Kronecker's delta", "", key=key)
    ):
        first, second = (whole_number(context, part, "an index") for part in parts)
        return named(r"\delta_{#1,#2}", indicator(eq(first, second)), first, second)
    return None


def _names_an_event(context: ReadingContext, script: Node, key: str) -> bool:
    r"""Whether the subscript of `\mathbb{1}_A` is an event, and no size."""
    if context.scope.knows(script.latex):
        return bool(context.declared_event(script.latex))
    if any(map(context.declared_event, mentions(script))):
        return True
    letters = {letter_of(name) for name in mentions(script)} - set("cij")
    return bool(letters) and letters <= set("ABE") and (key.startswith(r"\mathbb") or bool(context.fact("probability")))
