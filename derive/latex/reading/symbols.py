"""What a name stands for: a bound variable, a declared symbol, a definition, or something made up from its looks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from derive.latex.reading import shapes
from derive.latex.reading.context import About, ReadingContext, Restart
from derive.latex.reading.errors import Misfit, ReadError
from derive.latex.reading.heads import INDEX_LETTERS, index_name, is_bold, is_capital, letter_of, mentions, upper_limits
from derive.latex.reading.lexicon import GREEK
from derive.latex.reading.scope import NO_HINT, Definition, Form, Hint, Signature
from derive.latex.reading.tree import Kind, Node
from derive.latex.reading.usage import MEMBERS, indices_in, is_called
from derive.terms import Domain, Op, Sort, Term, named, sqrt, substitute
from derive.terms.term import ONE, SCALAR, Declaration, declare

SQUARED = "^{2}"
_USUALLY_MATRICES = frozenset([*"ABCDHMQUVW", r"\Sigma", r"\Lambda", r"\Omega"])
_NEVER_MATRICES = frozenset("NT")
_USUALLY_RANDOM = frozenset([*"xyzwueXYZWUF", r"\varepsilon", r"\eta", r"\xi"])
_FIRSTLY_INDICES = frozenset("hijkst")
_SELDOM_INDICES = (GREEK | set("xyzwXYZ")) - {r"\alpha", r"\nu", r"\tau"}
_USUALLY_CONSTANT = frozenset([*"abc", r"\alpha", r"\beta", r"\mu", r"\sigma"])
_DOMAINS = {Form.INTEGER: Domain.INTEGER, Form.SIZE: Domain.SIZE, Form.EVENT: Domain.EVENT}
_WHOLE = (Form.VECTOR, Form.ROW, Form.MATRIX, Form.SQUARE)
_declared = lru_cache(maxsize=4096)(declare)


def hint_for(context: ReadingContext, signature: Signature) -> Hint:
    """The hint that applies to this use of a key. One that says nothing of indices serves a scalar family too."""
    hint = context.scope.hints.get(signature.key, NO_HINT)
    if signature.arguments and not hint.function:
        return NO_HINT  # the letter of a value names a function too
    if hint.indices is not None and bool(hint.indices) != bool(signature.indices):
        return Hint(random=hint.random)
    if signature.indices and hint.indices is None and hint.form in (Form.SIZE, Form.EVENT):
        return Hint(Form.INTEGER if hint.form is Form.SIZE else None)
    return hint


def invent(
    context: ReadingContext, signature: Signature, node: Node, want: Form | None = None, like: Term | None = None
) -> Term:
    """The symbol for a key that the scope does not fully declare. `want` is what this use needs it to be."""
    if want is None and signature in context.made:
        return context.made[signature]
    hint, learnt = hint_for(context, signature), context.learnt
    want = Form.INTEGER if want is Form.SIZE and context.is_random(signature.key) else want  # a size is never random
    stronger = want is not None and learnt.forms.get(signature) not in (want, Form.SIZE)
    if (
        want is not None
        and stronger
        and (hint.form in (None, Form.SCALAR) or (hint.form, want) == (Form.INTEGER, Form.SIZE))
        and learnt.forms.get(signature) in (None, Form.INTEGER, Form.SCALAR)
    ):
        learnt.forms[signature] = want
        if signature in context.made:
            context.restart_afresh()
    if signature in context.made:
        return context.made[signature]
    key, indices, arguments, _ = signature
    form = learnt.forms.get(signature) or hint.form or _likeliest_form(context, signature, node)
    shape = like.shape if like is not None and hint.form is None else _shape(context, signature, form, hint)
    if shape == SCALAR and form in _WHOLE and hint.form is None and like is None:
        learnt.forms[signature] = Form.SCALAR
        context.restart_afresh()
    random = signature in learnt.random or (like is not None and like.is_random) if hint.random is None else hint.random
    random = random or (hint.random is None and key + MEMBERS * bool(indices) in context.subjects)
    random = (random or form is Form.EVENT) and not arguments and form is not Form.SIZE
    domain = Domain.REAL if arguments else _DOMAINS.get(form, Domain.REAL)
    symbol = _declared(Declaration(key, shape, domain, random, indices + arguments, bool(arguments)))
    context.made[signature], context.spans[signature] = symbol, node.span
    if hint.form is None or (hint.form in _WHOLE and hint.rows is None and hint.columns is None):
        context.shape_guessed.add(symbol)
    return symbol


def _likeliest_form(context: ReadingContext, signature: Signature, node: Node) -> Form:
    key = signature.key
    letter = letter_of(key)
    if is_bold(key) and signature.indices > 1:
        options = "", f"each ${key}_{{ij}}$ is an entry, and so a number"
        if context.choose(About.SYMBOL, ("bold entries", key), node, *options, key=key):
            return Form.SCALAR
    if is_bold(key):
        return Form.MATRIX if is_capital(key) else Form.VECTOR
    if key == "n" and signature == Signature(key) and not context.is_random(key):
        return Form.SIZE
    if not is_capital(key) or signature.arguments or letter in _NEVER_MATRICES or letter.startswith(r"\mathrm"):
        return Form.SCALAR
    if letter in "XYZF" and (signature.indices or "_" in key):
        return Form.SCALAR
    if (letter in _USUALLY_MATRICES and not signature.indices) or context.fact("matrices"):
        scalars = context.choose(About.SYMBOL, "scalars", node, "", "the capitals are numbers", doubtful=True)
        return Form.SCALAR if scalars else Form.MATRIX
    return Form.SCALAR


def _shape(context: ReadingContext, signature: Signature, form: Form, hint: Hint) -> tuple[Term, Term]:
    if form not in _WHOLE:
        return SCALAR
    stated, bold = hint.form is not None, is_bold(signature.key) or signature in context.learnt.transposed

    def side(axis: str, given: Term | None, firm: bool) -> Term:
        return shapes.open_size(context, f"{axis} {tuple(signature)}", firm=firm) if given is None else given

    if form is Form.ROW:
        return ONE, side("columns", hint.rows if hint.columns is None else hint.columns, stated or bold)
    rows = side("rows", hint.rows, stated or bold)
    if form is Form.MATRIX:
        return rows, side("columns", hint.columns, stated)
    return rows, ONE if form is Form.VECTOR else rows


def known(context: ReadingContext, key: str, node: Node) -> Term | None:
    """The value that the formula or the scope gives a whole key, if either does."""
    if key in context.locals:
        return context.locals[key]
    if key in _FIRSTLY_INDICES and key not in context.scope.symbols and context.fact("index", key):
        return invent(context, Signature(key), node, Form.INTEGER)
    if (term := defined(context, key, (), (), node)) is not None:
        return term
    term = context.scope.symbols.get(key)
    if term is not None and term.sort is not Sort.FAMILY:
        return term
    hint = context.scope.hints.get(key)
    if hint is not None and not hint.indices and not hint.function:
        return invent(context, Signature(key), node)
    return None


def has_value(context: ReadingContext, key: str) -> bool:
    """Whether `known` would find the key."""
    scope, hint = context.scope, context.scope.hints.get(key)
    if key in context.locals or Signature(key) in scope.definitions or Signature(key + SQUARED) in scope.definitions:
        return True
    if key in scope.symbols:
        return scope.symbols[key].sort is not Sort.FAMILY
    return hint is not None and not hint.indices and not hint.function


def defined(
    context: ReadingContext, key: str, indices: Sequence[Term], arguments: Sequence[Term], node: Node, slots: str = ""
) -> Term | None:
    r"""A use of a definition, as a `named` term. `\sigma` is the root of a `\sigma^2` that is defined."""
    signature = Signature(key, len(indices), len(arguments), slots)
    definition = context.scope.definitions.get(signature)
    values = (*indices, *arguments)
    if definition is None:
        if key in context.scope.symbols or (key + SQUARED, *signature[1:]) not in context.scope.definitions:
            return None
        squared = defined(context, key + SQUARED, indices, arguments, node)
        return None if squared is None else named(_label(signature), sqrt(squared), *values)
    use = signature, values, tuple(context.arguments.items())
    if use not in context.expanded:
        body = _expand(context, signature, definition, values, node)
        labelled = body.sort is not Sort.VALUE or (isinstance(definition.body, Term) and body.op is Op.NAMED)
        context.expanded[use] = body if labelled else named(_label(signature), body, *values)
    return context.expanded[use]


def at_another_size(context: ReadingContext, key: str, script: Node, node: Node) -> Term | None:
    r"""`S_{n+1}`, where `S_n` is defined as a sum up to `n`."""
    for letter in "nN":
        signature = Signature(f"{key}_{{{letter}}}")
        definition = context.scope.definitions.get(signature)
        if definition is None or not isinstance(definition.body, Node) or key in mentions(definition.body):
            continue
        is_other = script.is_a(Kind.NAME, "m") and letter in upper_limits(definition.body)
        if is_other or letter in mentions(script):
            count = whole_number(context, script, "a count")
            body = _expand(context, signature, Definition(definition.body, (letter,)), [count], node)
            return named(key + "_{#1}", body, count)
    return None


def _label(signature: Signature) -> str:
    places = [f"#{place}" for place in range(1, signature.indices + signature.arguments + 1)]
    below, inside = ",".join(places[: signature.indices]), ", ".join(places[signature.indices :])
    return signature.key + (f"_{{{below}}}" if below else "") + (f"({inside})" if inside else "")


def _expand(
    context: ReadingContext, signature: Signature, definition: Definition, values: Sequence[Term], node: Node
) -> Term:
    if isinstance(definition.body, Term):
        pairs = zip(definition.parameters, values, strict=True)
        return substitute(definition.body, {old: new for old, new in pairs if isinstance(old, Term)})
    if signature in context.expanding:
        raise ReadError(f"${signature.key}$ is defined in terms of itself", node.span)
    bound = dict(zip(map(str, definition.parameters), values, strict=True))
    for key, value in list(bound.items()):
        if is_called(Node(Kind.NAME, key), definition.body):  # as the q of L(q) = ∫ q(z) log q(z) dz is
            if value.op is not Op.SYMBOL or value.name != key:
                raise ReadError(f"${signature.key}$ takes a function, and is read only at ${key}$ itself", node.span)
            del bound[key]
            continue
        if key in indices_in(definition.body) and not value.is_integer:
            _make_whole(context, value, node, Form.INTEGER)
        if key.endswith(SQUARED) and value.is_scalar:
            squared = value.op is Op.POW and value.args[1].data == 2
            bound[key.removesuffix(SQUARED)] = value.args[0] if squared else sqrt(value)
    indices = definition.parameters[: signature.indices]
    arguments = context.arguments | {key: value for key, value in bound.items() if key not in indices}
    inner = {"locals": arguments | bound, "arguments": arguments, "expanding": [*context.expanding, signature]}
    made, guesses = set(context.made), set(context.guesses)
    try:
        with context.setting(
            **inner,
            bodies=(*context.bodies, definition.body),
            generic=False,
            implicit=None,
            summing=False,
            sign=0,
            orders=None,
        ):
            return context.value(definition.body)
    except ReadError as error:
        cause = error.cause if context.expanding else f"in the definition of ${signature.key}$, {error.cause}"
        kind = Misfit if isinstance(error, Misfit) else type(error)
        passed = kind(cause, node.span, error.remedy)
        passed.definition, passed.broadcasts = signature.key, error.broadcasts
        raise passed from None
    finally:
        # The body's spans belong to another formula.
        context.spans.update(dict.fromkeys(context.made.keys() - made, node.span))
        context.guesses = {
            guess if guess in guesses else replace(guess, span=node.span): None for guess in context.guesses
        }


def whole_number(context: ReadingContext, node: Node, role: str, want: Form = Form.INTEGER) -> Term:
    """The value of an index, a limit or a size. What is undeclared in it is an integer."""
    pending = [node]
    while pending:
        part = pending.pop()
        if key := index_name(part):
            declared = key in context.locals or key in context.scope.symbols
            if not declared and key in _FIRSTLY_INDICES and role == "an index":
                context.note("index", key)
            defined_ = Signature(key) in context.scope.definitions and not context.fact("index", key)
            if not declared and not defined_ and key != r"\pi":
                invent(context, Signature(key), part, want)
        elif part.kind in (Kind.SUM, Kind.SIGNED, Kind.PRODUCT) or part.is_a(Kind.GROUP, "()", ""):
            pending += part.args
    term = context.value(node)
    if term.sort is Sort.VALUE and not term.is_integer:
        _make_whole(context, term, node, want)
    if term.sort is not Sort.INFINITY and (not term.is_integer or term.is_random):
        raise ReadError(f"{role} must be an integer, and ${node.latex}$ is not known to be one", node.span)
    return term


def _make_whole(context: ReadingContext, term: Term, node: Node, want: Form) -> None:
    """Start again with the undeclared symbols of this term as integers, if it has any."""
    for symbol in sorted(term.free, key=lambda symbol: symbol.key):
        signature = context.signature_of(symbol)
        if signature and symbol in context.shape_guessed and not symbol.is_integer and not signature.arguments:
            invent(context, signature, node, Form.INTEGER if signature.indices else want)


def size_of(context: ReadingContext, node: Node) -> Term:
    found = shapes.as_size(whole_number(context, node, "a size", Form.SIZE))
    if found is None:
        raise ReadError(f"${node.latex}$ may be less than 1, so it cannot be a size", node.span)
    return found


def could_index(context: ReadingContext, node: Node, *, expected: bool) -> bool:
    r"""Whether a subscript is an index, as in `x_{t-1}`, and not a label, as in `\sigma_x`."""
    if key := index_name(node):
        term = context.locals.get(key, context.scope.symbols.get(key))
        if term is not None:
            return term.is_integer and term.sort is Sort.VALUE
        form = context.scope.hints.get(key, NO_HINT).form
        if form is not None or Signature(key) in context.scope.definitions:
            return form in (Form.INTEGER, Form.SIZE) or (key in _FIRSTLY_INDICES and form in (None, Form.SCALAR))
        usual = key.rstrip("'") in INDEX_LETTERS or ((expected or context.generic) and key not in _SELDOM_INDICES)
        return usual or context.learnt.forms.get(Signature(key)) in (Form.INTEGER, Form.SIZE)
    if node.kind in (Kind.SUM, Kind.SIGNED, Kind.PRODUCT) or node.is_a(Kind.GROUP, "||"):
        return all(could_index(context, part, expected=expected or node.kind is Kind.SUM) for part in node.args)
    if node.kind is Kind.SUB:
        return expected and node.args[0].text in INDEX_LETTERS
    if node.is_a(Kind.GROUP, "()"):
        return node.args[0].kind is Kind.SUM and could_index(context, node.args[0], expected=expected)
    return node.kind is Kind.NUMBER and node.text.isdigit()


def randomised(context: ReadingContext, node: Node, *terms: Term, every: bool = False) -> None:
    """These terms stand under an expectation or a law, so some of what is undeclared in them is random, or all is."""
    symbols = {symbol for term in terms for symbol in term.free if not symbol.is_random and not symbol.is_integer}
    symbols.difference_update(context.locals.values())
    open_ = [
        signature
        for signature, symbol in context.made.items()
        if symbol in symbols and not signature.arguments and hint_for(context, signature).random is None
        if every or signature not in context.learnt.constant
    ]
    usual = [signature for signature in open_ if every or _looks_random(signature.key)]
    if not every:
        usual = [signature for signature in usual if not _is_a_value(context, signature, terms)]
    if context.stale and not usual:
        return  # what is missing here may be what this pass has yet to see
    if open_ and not usual and not any(term.is_random for term in terms):
        possible = [signature for signature in open_ if letter_of(signature.key) not in _USUALLY_CONSTANT]
        usual = [signature for signature in possible if is_capital(signature.key)][-1:] or possible[-1:]
    if len(open_) > len(usual) and context.choose(About.SYMBOL, "all random", node, "", ""):
        usual = open_
    if every:
        context.learnt.observed.update(
            usual,
            (
                sign
                for sign, made in context.made.items()
                if any(made in term.free for term in terms) and made.is_random
            ),
        )
    if usual:
        context.learnt.random.update(usual)
        context.stale = True


def _is_a_value(context: ReadingContext, signature: Signature, terms: Sequence[Term]) -> bool:
    r"""Whether this is the `x` of `P(X \le x)`, or is declared a number and stands beside what is random."""
    names = {symbol.name for term in terms for symbol in term.free}
    if len(signature.key) == 1 and signature.key.islower() and signature.key.upper() in names & set("XYZUW"):
        return all(symbol.shape == SCALAR for term in terms for symbol in term.free)
    return hint_for(context, signature).form is Form.SCALAR and any(term.is_random for term in terms)


def constant(context: ReadingContext, term: Term, *, always: bool = False) -> Term:
    """This term is a parameter of a law, or is conditioned on, so nothing in it is to be guessed random."""
    if context.stale:
        raise Restart
    made = {signature for signature, symbol in context.made.items() if symbol in term.free} - context.learnt.observed
    guessed = made & context.learnt.random
    context.learnt.constant |= made if always else guessed if term.is_random else set()
    if term.is_random and guessed:
        context.learnt.random -= guessed
        raise Restart
    return term


def _looks_random(key: str) -> bool:
    return letter_of(key) in _USUALLY_RANDOM or key.startswith((r"\hat", r"\bar", r"\tilde"))


def scalar_value(context: ReadingContext, node: Node, role: str) -> Term:
    return shapes.scalar(context, context.value(node), node, role)
