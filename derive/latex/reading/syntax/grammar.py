r"""Tokens to the untyped tree. Each level cuts its run at the signs that bind least:

given  <  comma  <  quantifier  <  iff  <  implies  <  or  <  and  <  not  <  relation  <  plus  <  product
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from derive.latex.reading import lexicon as lex
from derive.latex.reading.errors import MAX_NESTING, Ambiguous, LimitExceeded, ReadError, Span
from derive.latex.reading.heads import is_capital
from derive.latex.reading.scanner import Lexeme
from derive.latex.reading.syntax.brackets import Run, cut, is_operand, nest, relates, statements
from derive.latex.reading.syntax.decorations import accented, label_of, renamed, unbold
from derive.latex.reading.syntax.habits import (
    is_arithmetic,
    parted_at_dots,
    with_connectives,
    with_prescripts,
    with_thousands,
)
from derive.latex.reading.syntax.macros import Macros
from derive.latex.reading.syntax.tokeniser import expanded, tokenise
from derive.latex.reading.syntax.tokens import IN_LAW, Token, Type, too_deep
from derive.latex.reading.tree import Kind, Node, combined

MAX_FACTORS = 200
_LOGIC = {r"\iff": "iff", r"\implies": "implies", r"\lor": "or", r"\land": "and"}
_BELOW_SUMS = lex.RELATIONS | {*_LOGIC, *"|:;,", r"\|", r"\forall", r"\exists", r"\neg", r"\over", r"\choose"}
_STARS = ("*", r"\dagger")


def expression(text: str, macros: Macros | None = None) -> Node:
    """The tree of one value, list or proposition."""
    return _expression(expanded(text, macros), len(text))


@lru_cache(maxsize=4096)
def _expression(lexemes: tuple[Lexeme, ...], length: int) -> Node:
    node = tree(nest(without_displays(tokenise(lexemes))), Span(0, length))
    for part in node.walk():
        if part.kind is Kind.UNREADABLE:
            raise ReadError(part.text, part.span)
    return node


def key(latex: str, macros: Macros | None = None) -> str:
    """The one spelling of a symbol. Text that cannot be read is its own key."""
    try:
        return _plain_key(latex) if macros is None else expression(latex, macros).latex
    except ReadError:
        return latex


@lru_cache(maxsize=4096)
def _plain_key(latex: str) -> str:
    return expression(latex).latex


def without_displays(tokens: Run) -> list[Token]:
    """Open up the environments that only arrange rows, and the braces around whole relations."""
    flat: list[Token] = []
    for place, token in enumerate(tokens):
        scripted = place > 0 and tokens[place - 1].sign in ("_", "^")
        if token.type is Type.ENVIRONMENT and token.text in lex.DISPLAYS:
            if place and tokens[place - 1].type is Type.ENVIRONMENT:
                flat.append(Token(Type.SIGN, r"\\", token.span))
            flat += without_displays(token.inner)
        elif token.type is Type.GROUP and not scripted and (len(tokens) == 1 or relates(nest(token.inner))):
            argument = any(before.sign in (r"\frac", r"\binom") for before in tokens[max(place - 2, 0) : place])
            over = any(part.sign in (r"\over", r"\choose") for part in token.inner)
            flat += [token] if argument or over else without_displays(token.inner)
        else:
            flat.append(token)
    return flat


def tree(tokens: Run, span: Span) -> Node:
    """The tree of a nested run. `span` is blamed if the run is empty."""
    return _Grammar().content(tokens, span)


def relation(left: Node, sign: str, right: Node) -> Node:
    return Node(Kind.RELATION, sign, (left, right), left.span.to(right.span))


def approach_of(sign: Token) -> Node | None:
    r"""The `n \to \infty` that is written on an arrow."""
    return tree(nest(sign.inner), sign.span) if sign.inner else None


def noted(side: Node, sign: str, note: str, approach: Node | None) -> Node:
    """The right side of a sign, with what is written on the sign where that changes its meaning."""
    if not (note == IN_LAW or (sign == r"\to" and (note or approach))):
        return side
    return Node(Kind.NOTED, note, (side, approach) if approach else (side,), side.span)


def _span(tokens: Run, empty: Span) -> Span:
    return tokens[0].span.to(tokens[-1].span) if tokens else empty


def _logic_word(token: Token) -> str | None:
    return lex.connective(token.text) if token.type is Type.TEXT else _LOGIC.get(token.sign)


class _Grammar:
    def __init__(self) -> None:
        self.depth = 0

    def deeper(self, span: Span) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise too_deep(span)

    def content(self, run: Run, span: Span) -> Node:
        if len(run) == 1 and run[0].type in (Type.NAME, Type.NUMBER):
            return self.atom([run[0]])
        self.deeper(span)
        tokens = [token for token in run if token.sign not in ("&", r"\\", r"\quad") and token.type is not Type.LABEL]
        while tokens and tokens[-1].sign in (",", ".", ";"):
            tokens.pop()
        node = self.given(parted_at_dots(tokens) if any(t.sign == r"\dots" for t in tokens) else tokens, span)
        self.depth -= 1
        return node

    def given(self, tokens: list[Token], span: Span) -> Node:
        if all(token.sign not in _BELOW_SUMS and token.type is not Type.TEXT for token in tokens):
            return self.sum(tokens, span)
        if tokens and tokens[0].sign in (r"\forall", r"\exists"):
            return self.quantified(tokens, span)
        for place, token in enumerate(tokens):
            if token.sign in (r"\over", r"\choose"):
                left, right = tokens[:place], tokens[place + 1 :]
                kind = Kind.FRACTION if token.sign == r"\over" else Kind.BINOMIAL
                return combined(kind, [self.content(left, token.span), self.content(right, token.span)])
        signs = [token.sign for token in tokens]
        if "|" in signs and (law := next((sign for sign in (r"\sim", r"\perp") if signs.count(sign) == 1), None)):
            place = signs.index(law)  # the bar of Y | X ~ N and of X ⊥ Y | Z binds more tightly than the sign
            if ("|" in signs[:place]) == (law == r"\sim"):
                return relation(self.content(tokens[:place], span), law, self.content(tokens[place + 1 :], span))
        for place, token in enumerate(tokens[1:-1], 1):
            width = 1 if token.sign == r"\|" else 2 if signs[place : place + 2] == ["|", "|"] else 0
            if width:
                parts = [self.content(tokens[:place], token.span), self.content(tokens[place + width :], token.span)]
                return combined(Kind.GIVEN, parts, r"\|")
        for place, token in enumerate(tokens[1:-1], 1):
            after = tokens[place + 1].sign
            if (token.sign == "|" and after not in ("_", "^")) or (
                token.sign == ":" and "," not in (after, tokens[place - 1].sign)
            ):
                parts = [self.content(tokens[:place], token.span), self.content(tokens[place + 1 :], token.span)]
                return combined(Kind.GIVEN, parts, token.text.strip("|"))
        parts = [
            combined(Kind.LIST, [self.logic(piece, _span(part, span)) for piece in statements(part) or [[]]], ",")
            for part in cut(tokens, {";"})[0]
        ]
        return combined(Kind.LIST, parts, ";")

    def quantified(self, tokens: list[Token], span: Span) -> Node:
        r"""`\forall i: body`, or `\forall i, body` where the variables hold no comma."""
        for signs in ((":", "."), (",",)):
            for place, token in enumerate(tokens):
                if token.sign in signs:
                    parts = self.content(tokens[1:place], token.span), self.content(tokens[place + 1 :], token.span)
                    return Node(Kind.LOGIC, tokens[0].text[1:], parts, _span(tokens, span))
        raise ReadError("a colon must part the variables of a quantifier from its statement", _span(tokens, span))

    def logic(self, tokens: list[Token], span: Span) -> Node:
        tokens = with_connectives(tokens)
        words = {_logic_word(token) for token in tokens}
        for word in ("iff", "implies", "or", "and"):
            if word in words:
                pieces, signs = cut(tokens, lambda token, word=word: _logic_word(token) == word)  # type: ignore[misc]
                if len(pieces) > 2 and word in ("iff", "implies"):
                    raise Ambiguous("a run of arrows needs brackets", signs[1].span)
                return combined(Kind.LOGIC, [self.content(piece, signs[0].span) for piece in pieces], word)
        if tokens and (tokens[0].sign == r"\neg" or _logic_word(tokens[0]) == "not"):
            if all(token.sign == r"\neg" for token in tokens[:MAX_NESTING]) and tokens[MAX_NESTING:]:
                raise too_deep(span)
            return Node(Kind.LOGIC, "not", (self.content(tokens[1:], span),), _span(tokens, span))
        pieces, signs = cut(tokens, lex.RELATIONS)
        if not signs:
            return self.sum(tokens, span)
        sides = [
            combined(Kind.LIST, [self.sum(item, signs[max(place - 1, 0)].span) for item in cut(piece, {","})[0]], ",")
            for place, piece in enumerate(pieces)
        ]
        steps = [
            relation(sides[place], sign.text, noted(sides[place + 1], sign.text, sign.note, approach_of(sign)))
            for place, sign in enumerate(signs)
        ]
        return steps[0] if len(steps) == 1 else combined(Kind.LOGIC, steps, "and")

    def sum(self, tokens: list[Token], span: Span) -> Node:
        if tokens and all(token.sign in ("'", ":", "+", "-", ".", r"\cdot", r"\circ", *_STARS) for token in tokens):
            return Node(Kind.MARK, "".join(token.text for token in tokens), (), _span(tokens, span))
        summands: list[tuple[list[Token], list[Token]]] = [([], [])]
        for token in tokens:
            signs, factors = summands[-1]
            if token.sign not in lex.SIGNS or (factors and _awaits_operand(factors)):
                factors.append(token)
            elif factors:
                summands.append(([token], []))
            else:
                signs.append(token)
        nodes = []
        for place, (signs, factors) in enumerate(summands):
            if len(signs) > 3:
                raise ReadError("too many signs stand in a row", signs[3].span)
            node = self.product(factors, signs[-1].span if signs else span)
            if node.is_a(Kind.GROUP, "") and node.args[0].kind is Kind.SUM and any(s.text != "+" for s in signs):
                raise _invisible(node)
            for sign in reversed(signs):
                if sign.text != "+" or (not place and node.is_a(Kind.NAME, r"\infty")):
                    node = Node(Kind.SIGNED, sign.text, (node,), sign.span.to(node.span))
            nodes.append(node)
        return combined(Kind.SUM, nodes)

    def product(self, tokens: list[Token], span: Span) -> Node:
        pending, factors = with_prescripts(tokens)[::-1], list[Node]()
        while pending:
            token = pending[-1]
            if token.sign == "'" and factors and factors[-1].kind is not Kind.MARK:
                factors[-1] = self.scripts(factors[-1], pending)  # after the empty braces of x{}'
            elif token.sign in lex.TIMES or token.sign in lex.SIGNS:
                factors.append(Node(Kind.MARK, pending.pop().text, (), token.span))
            elif token.sign == r"\%" and factors and factors[-1].kind is Kind.NUMBER:
                factors[-1] = Node(Kind.NUMBER, factors[-1].text + r"\%", (), factors[-1].span.to(pending.pop().span))
            elif token.type is Type.GROUP and not token.text and not token.inner:
                pending.pop()
            else:
                self.add_factor(factors, pending)
            if len(factors) > MAX_FACTORS:
                raise LimitExceeded(f"a product has more than {MAX_FACTORS} factors", token.span)
        if not factors:
            raise ReadError("something is missing here", span)
        for end in (factors[0], factors[-1]):
            if end.kind is Kind.MARK:
                raise ReadError(f"${end.text}$ lacks an operand", end.span)
        return combined(Kind.PRODUCT, factors)

    def add_factor(self, factors: list[Node], pending: list[Token]) -> None:
        braced = pending[-1].type is Type.GROUP and not pending[-1].text
        atom = self.atom(pending)
        atom = atom.args[0] if atom.is_a(Kind.GROUP, "") else atom
        scripted = bool(pending) and pending[-1].sign in ("^", "_", "'", "!")
        applied = bool(factors) and factors[-1].core.kind is Kind.NAME and lex.is_operator(factors[-1].core.text)
        if braced and (atom.kind in (Kind.SUM, Kind.SIGNED) or (applied and not scripted)):
            # Braces do not print. Right after an operator they show what the author meant it to reach.
            if atom.kind is Kind.SUM and (scripted or (not applied and (factors or pending))):
                raise _invisible(atom)
            if atom.kind is Kind.SIGNED and factors and not applied and factors[-1].kind is not Kind.MARK:
                raise _invisible(atom)
            if atom.kind in (Kind.SUM, Kind.SIGNED, Kind.PRODUCT):
                atom = Node(Kind.GROUP, "", (atom,), atom.span)
        *before, last = atom.factors
        if before and scripted and not all(part.kind is not Kind.MARK for part in before):
            raise _invisible(atom)
        factors += [*before, self.scripts(last, pending) if scripted else last]
        if len(factors) > 1 and factors[-2].is_a(Kind.NAME, lex.operator("arg")):
            factors[-2:] = [renamed(factors[-1], factors[-1].core.text.replace("{", "{arg", 1))]

    def scripts(self, base: Node, pending: list[Token]) -> Node:
        below: Node | None = None
        above: list[Node] = []
        span, raised = base.span, False
        while pending and pending[-1].sign in ("^", "_", "'"):
            sign = pending.pop()
            if sign.text == "'":
                script = Node(Kind.MARK, "'", (), sign.span)
            elif (raised, below is not None)[sign.text == "_"]:
                raise ReadError(f"two {'subscripts' if sign.text == '_' else 'superscripts'} stand together", sign.span)
            else:
                argument = pending.pop()
                span = span.to(argument.span)
                script = self.script(argument, above=sign.text == "^")
            span, raised = span.to(script.span), raised or sign.text == "^"
            if sign.text == "_":
                below = unbold(script)
            elif script.is_a(Kind.MARK) and above and above[-1].is_a(Kind.MARK, "'", "''"):
                above[-1] = replace(script, text=above[-1].text + script.text)
            else:
                above += script.args if script.is_a(Kind.LIST, "^") else [script]
            if len(above) > 4:
                raise ReadError("too many marks stand on one symbol", span)
        is_inverse = bool(above) and above[0].text == r"\dagger" and is_capital(base.core.text)
        if above and above[0].is_a(Kind.MARK, *_STARS) and base.core.kind is Kind.NAME and not is_inverse:
            base = renamed(base, f"{base.core.text}^{{{above.pop(0).text}}}")
        if above and (label := label_of(above[0], base)):
            base, above = renamed(base, f"{base.core.text}^{{{label}}}"), above[1:]
        node = replace(base, span=span) if below is None else Node(Kind.SUB, "", (base, below), span)
        if below is not None and base.kind is Kind.SUP and base.args[0].kind is Kind.NAME:
            node = Node(Kind.SUP, "", (Node(Kind.SUB, "", (base.args[0], below), span), base.args[1]), span)
        for script in above:
            node = Node(Kind.SUP, "", (node, script), span)
        if pending and pending[-1].sign == "!":
            node = Node(Kind.FACTORIAL, "", (node,), span.to(pending.pop().span))
            if pending and pending[-1].sign == "^":
                return self.scripts_after_factorial(node, pending)
        return node

    def scripts_after_factorial(self, node: Node, pending: list[Token]) -> Node:
        pending.pop()
        return combined(Kind.SUP, [node, self.script(pending.pop(), above=True)])

    def script(self, token: Token, *, above: bool) -> Node:
        r"""A script. In `^{*2}` and `^{\prime -1}` the mark comes first, and then the power."""
        inner = token.inner
        if above and len(inner) > 1 and inner[0].sign in ("'", *_STARS) and inner[1].sign not in ("'", ",", *_STARS):
            mark = Node(Kind.MARK, inner[0].text, (), inner[0].span)
            return combined(Kind.LIST, [mark, self.content(nest(inner[1:]), token.span)], "^")
        if above and [part.text for part in inner] == [r"\otimes", "2"]:
            return Node(Kind.MARK, r"\otimes 2", (), token.span)
        dots = [part.sign in (r"\cdot", ":", ".", "*") for part in inner]
        plain = all(dot or part.type in (Type.NAME, Type.NUMBER) for dot, part in zip(dots, inner, strict=True))
        if not above and len(inner) > 1 and plain and (dots[0] or dots[-1]):  # A_{i\cdot} is A_{i,\cdot}
            places = [
                Node(Kind.MARK, r"\cdot", (), part.span) if dot else self.atom([part])
                for dot, part in zip(dots, inner, strict=True)
            ]
            return combined(Kind.LIST, places, ",")
        inner = inner[1:] if inner[1:] and inner[0].text in ("all", r"\mathrm{all}", r"\forall") else inner
        commas = [replace(part, text=",") if part.sign == r"\\" else part for part in inner]
        return self.argument(replace(token, inner=tuple(commas)), is_script=True)

    def argument(self, token: Token, *, is_script: bool = False) -> Node:
        if token.type is Type.BAD:
            raise ReadError(token.text, token.span)
        inner = token.inner if token.text else nest(token.inner)
        if not is_script and (not token.text or is_arithmetic(inner)):
            inner = with_thousands(list(inner))
        depth = self.depth
        try:
            return self.content(inner, token.span)
        except LimitExceeded:
            raise
        except ReadError as error:  # what is wrong inside brackets spoils nothing outside them
            self.depth = depth
            parts = list(_flattened(inner))
            spelling = Node(Kind.TEXT, " ".join(part.text for part in parts), (), error.span)
            names = [Node(Kind.NAME, part.text, (), error.span) for part in parts if part.type is Type.NAME]
            return Node(Kind.UNREADABLE, error.cause, (spelling, *names), error.span)

    def atom(self, pending: list[Token]) -> Node:
        token = pending.pop()
        match token.type:
            case Type.NAME | Type.NUMBER | Type.TEXT:
                return Node(Kind[token.type.name], token.text, (), token.span)
            case Type.GROUP:
                inner = self.row(token, pending) or self.argument(token)
                apart = self.spaced(token, wide=True) if inner.kind is Kind.PRODUCT else None
                return Node(Kind.GROUP, token.text, (inner,), token.span, apart) if token.text else inner
            case Type.ENVIRONMENT:
                return self.environment(token)
            case Type.BAD:
                raise ReadError(token.text, token.span)
        if token.text == r"\dots":
            while pending and pending[-1].sign == r"\dots":
                pending.pop()
            return Node(Kind.DOTS, "", (), token.span)
        if token.text == "|" and pending and pending[-1].sign in ("_", "^"):
            return Node(Kind.MARK, "|", (), token.span)
        wanted = 2 if token.text in (r"\frac", r"\binom") else token.text == r"\sqrt" or token.text in lex.ACCENTS
        if not wanted or len(pending) < wanted:
            cause = "this bar has no partner" if token.text in lex.BARS else f"${token.text}$ cannot stand here"
            raise ReadError(cause, token.span)
        arguments = [pending.pop() for _ in range(wanted)]
        parts, span = tuple(map(self.argument, arguments)), token.span.to(arguments[-1].span)
        if token.text in lex.ACCENTS:
            return accented(token.text, parts[0], span)
        if token.text == r"\sqrt":
            return Node(
                Kind.ROOT, "", (*parts, *([self.content(nest(token.inner), span)] if token.inner else [])), span
            )
        return Node(Kind.FRACTION if token.text == r"\frac" else Kind.BINOMIAL, "", parts, span)

    def row(self, token: Token, pending: list[Token]) -> Node | None:
        r"""A list whose members are parted only by space: `(A \quad B)`, `[x_1 x_2 \dots x_n]^T`."""
        marks = [part.text for after in pending[-2:] for part in (after.inner or (after,))]
        transposed = token.text == "[]" and (marks[-1:] == ["'"] or marks in (["T", "^"], [r"\top", "^"]))
        if transposed and any(part.sign == r"\dots" for part in token.inner):
            whole = self.argument(token)
            return self.spaced(token, wide=True) or (
                combined(Kind.LIST, whole.args, ",") if whole.kind is Kind.PRODUCT else whole
            )
        return self.spaced(token, wide=transposed)

    def spaced(self, token: Token, *, wide: bool) -> Node | None:
        r"""What a bracket holds, cut at each `\quad` and, with `wide`, at each `\;`."""
        inner = token.inner
        if token.text not in ("()", "[]") or relates(inner) or any(part.sign in (",", ";", "|") for part in inner):
            return None
        items: list[list[Token]] = [[]]
        for place, part in enumerate(inner):
            parted = place > 0 and (inner[place - 1].sign == r"\quad" or (part.wide and wide))
            ended = bool(items[-1]) and (is_operand(items[-1][-1]) or items[-1][-1].sign == r"\dots")
            if parted and ended and part.sign not in lex.SIGNS | lex.TIMES:
                items.append([])
            items[-1] += [] if part.sign == r"\quad" else [part]
        if len(items) == 1 or not items[-1] or any(part.type is Type.TEXT for part in inner):
            return None
        # Each is read twice, as a product and as a list, so brackets within brackets would double the work.
        if wide and self.depth > 3:
            return None
        return combined(Kind.LIST, [self.content(item, token.span) for item in items], ",")

    def environment(self, token: Token) -> Node:
        if token.text in lex.DISPLAYS:
            return self.content(nest(token.inner), token.span)
        rows = [row for row in cut(token.inner, {r"\\"})[0] if any(part.type is not Type.LABEL for part in row)]
        if not rows or (token.text != "cases" and token.text not in lex.MATRICES):
            raise ReadError(f"the environment {token.text} is {'not known' if rows else 'empty'}", token.span)
        if token.text == "cases":
            return Node(Kind.CASES, "", tuple(self.branch(nest(row), token.span) for row in rows), token.span)
        nodes = []
        for row in rows:
            span = _span(row, token.span)
            cells = [
                self.content(nest(cell), span) if cell else Node(Kind.TEXT, span=span) for cell in cut(row, {"&"})[0]
            ]
            nodes.append(Node(Kind.ROW, "", tuple(cells), span))
        matrix = Node(Kind.MATRIX, "", tuple(nodes), token.span)
        bars = {"vmatrix": "||", "Vmatrix": "‖‖"}.get(token.text)
        return Node(Kind.GROUP, bars, (matrix,), token.span) if bars else matrix

    def branch(self, row: list[Token], span: Span) -> Node:
        def parts_them(token: Token) -> bool:
            return token.sign in ("&", r"\quad") or _logic_word(token) in ("if", "otherwise", "")

        span = _span(row, span)
        pieces, separators = cut(row, parts_them)
        pieces = [piece for piece in pieces if any(token.sign not in (",", ".", ";") for token in piece)]
        if len(pieces) == 1 and any(_logic_word(token) == "otherwise" for token in separators):
            return Node(Kind.BRANCH, "", (self.content(pieces[0], span),), span)
        if len(pieces) == 1:
            value, *rest = cut(pieces[0], {","})[0]
            pieces = [value, pieces[0][len(value) :]] if rest else pieces
        if len(pieces) < 2:
            raise ReadError("a branch needs a value and a condition", span)
        condition = [token for piece in pieces[1:] for token in piece]
        condition = condition[condition[0].sign in (",", ":") :]
        return Node(Kind.BRANCH, "", (self.content(pieces[0], span), self.content(condition, span)), span)


def _flattened(tokens: Run) -> Iterator[Token]:
    for token in tokens:
        yield token
        if token.inner:
            yield from _flattened(token.inner)
            yield Token(Type.SIGN, "}", token.span)


def _awaits_operand(tokens: Run) -> bool:
    r"""Whether a sign after these belongs to the product, as after `\cdot` or `\sum_i`."""
    end = len(tokens)
    while end > 2 and tokens[end - 2].sign in ("_", "^"):
        end -= 2
    return tokens[-1].sign in lex.TIMES or tokens[end - 1].text in (r"\sum", r"\prod", r"\int")


def _invisible(node: Node) -> Ambiguous:
    return Ambiguous("braces do not print, so this is not grouped as it is typed; use brackets", node.span)
