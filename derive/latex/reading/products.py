r"""A run of factors, some of which are operators that take those after them.

    \sum, \prod, \int, \frac{\partial}{\partial x}     take the rest of the product
    \log, \mathbb{E}, \operatorname{tr}                take their bracket, or else the factors up to the next operator
    a function                                         takes its bracket

Where writers disagree, as over `1/2x`, `\log x y` and `\mathbb{E}(X - \mu)^2`, both groupings are offered.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from string import ascii_lowercase

from derive.latex.reading import calls, functions, lags, names, reach, shapes
from derive.latex.reading import lexicon as lex
from derive.latex.reading.analysis import calculus, derivatives, integrals, limits
from derive.latex.reading.context import About, ReadingContext, on_core
from derive.latex.reading.errors import Ambiguous, ReadError
from derive.latex.reading.factors import Factors, is_series
from derive.latex.reading.heads import head, is_capital, letter_of, mentions, repeated_indices
from derive.latex.reading.matrices import run_of
from derive.latex.reading.probability import densities, information, laws
from derive.latex.reading.probability.density_calls import density_call
from derive.latex.reading.ranges import over_range
from derive.latex.reading.scope import Form
from derive.latex.reading.tree import Kind, Node, combined, remembered
from derive.latex.reading.usage import MEMBERS, has_dot_products, is_word
from derive.terms import Op, Sort, Term, indicator, make, named
from derive.terms.term import ONE, ZERO

_ELEMENTWISE = {r"\odot": Op.HADAMARD, r"\circ": Op.HADAMARD, r"\otimes": Op.KRONECKER}
_USUALLY_SCALARS = frozenset([*"cknpqt", r"\lambda", r"\sigma", r"\eta", r"\tau", r"\rho", r"\gamma", r"\pi"])
_ACTING = frozenset([*"dEH", r"\Delta", r"\chi", "F", "t", "z", lex.DIFFERENTIAL])
_WORD = re.compile(r"[A-Za-z](?=.*[aeiou])[a-z]{3,}")


def product(context: ReadingContext, node: Node) -> Term:
    for run in _words(node):
        if not all(context.scope.knows(part.core.text) or part.core.text in context.locals for part in run):
            return context.value(_with_word(context, node, run))
    if (mixed := _mixed_number(context, node)) is not None:
        return mixed
    if len(node.factors) > 1:
        spot_backshift(context, node.factors[:-1], node.factors[-1])
    if not context.summing and all(factor.kind is not Kind.DOTS for factor in node.factors):
        return _Run(context, _with_times_signs(node)).rest(node)
    with context.setting(generic=context.generic or any(factor.kind is Kind.DOTS for factor in node.factors)):
        if context.summing and (repeated := _repeated_indices(context, node)):
            below = combined(Kind.LIST, [Node(Kind.NAME, name, (), node.span) for name in repeated], ",")
            operator = Node(Kind.SUB, "", (Node(Kind.NAME, r"\sum", (), node.span), below), node.span)
            return over_range(context, Op.SUM, operator, node, lambda: context.value(node))
        return _Run(context, _with_times_signs(node)).rest(node)


def _mixed_number(context: ReadingContext, node: Node) -> Term | None:
    r"""`1\frac{1}{2}` is one and a half."""
    whole, fraction, *rest = (*node.factors, node)[:2] + node.factors[2:]
    parts = (whole, *fraction.args)
    if fraction.kind is not Kind.FRACTION or not all(part.is_a(Kind.NUMBER) and part.text.isdigit() for part in parts):
        return None
    if int(parts[1].text) >= int(parts[2].text):
        return None
    options = [f"${whole.latex}{fraction.latex}$ is a {kind}" for kind in ("mixed number", "product")]
    likely = not rest or rest[0].kind is Kind.MARK or whole.text == "1"
    topic, order = ("mixed", whole, fraction), 1 if likely else -1
    if context.choose(About.CONVENTION, topic, node, *options[::order], doubtful=True) == likely:
        return None
    both = Node(Kind.GROUP, "()", (combined(Kind.SUM, [whole, fraction]),), whole.span.to(fraction.span))
    return context.value(combined(Kind.PRODUCT, [both, *rest]))


@remembered
def _with_times_signs(node: Node) -> list[Node]:
    """The factors, where the x of `3 x 4` is a multiplication sign."""
    factors = node.factors
    literal = [not mentions(factor) and factor.core.kind in (Kind.NUMBER, Kind.GROUP) for factor in factors]
    return [
        Node(Kind.MARK, r"\cdot", (), factor.span)
        if factor.is_a(Kind.NAME, "x")
        and 0 < place < len(factors) - 1
        and literal[place - 1]
        and literal[place + 1]
        and (factors[place + 1].kind is Kind.NUMBER or factors[place + 1].core.text == "[]")
        else factor
        for place, factor in enumerate(factors)
    ]


def _repeated_indices(context: ReadingContext, node: Node) -> list[str]:
    return [name for name in repeated_indices(node) if name not in context.locals]


@remembered
def _words(node: Node) -> list[list[Node]]:
    """The runs of touching letters that spell like words: `price` is not a product."""
    runs: list[list[Node]] = []
    for factor in node.factors:
        last = runs[-1][-1] if runs else None
        if factor.core.kind is Kind.NAME and len(factor.core.text) == 1:
            if last is not None and last.kind is Kind.NAME and last.span.end == factor.span.start:
                runs[-1].append(factor)
            else:
                runs.append([factor])
    spelled = [(run, "".join(part.core.text for part in run)) for run in runs]
    return [
        run for run, word in spelled if _WORD.fullmatch(word) and len(set(word)) > 2 and word not in ascii_lowercase
    ]


def _with_word(context: ReadingContext, node: Node, run: list[Node]) -> Node:
    """The product with these letters as one name."""
    letters, span = "".join(part.core.text for part in run), run[0].span.to(run[-1].span)
    if any(part.core.text in context.locals for part in run):
        raise ReadError(f"“{letters}” looks like a word, not a product", span, rf"write $\mathrm{{{letters}}}$")
    word = on_core(run[-1], Node(Kind.NAME, rf"\mathrm{{{letters}}}", (), span))
    context.guess(About.CONVENTION, f"“{letters}” is one name", word)
    context.unrefutable = f"“{letters}” may be a product, or a quantity that the text defines"
    start = next(place for place, factor in enumerate(node.factors) if factor is run[0])
    return combined(Kind.PRODUCT, [*node.factors[:start], word, *node.factors[start + len(run) :]])


def spot_backshift(context: ReadingContext, operator: Sequence[Node], series: Node) -> None:
    for key in ("B", "L") if is_series(series) else ():
        if any(key in mentions(factor) for factor in operator) and context.is_free(key):
            subscripted = any(p.kind is Kind.SUB and p.core.text == key for f in operator for p in f.walk())
            called = key == "L" and series.core.kind is Kind.GROUP and operator[-1].core.text == key
            options = f"${key}$ is the backshift operator", ""
            if not (subscripted or called or context.choose(About.CONVENTION, key, series, *options, key=key)):
                context.note("shift", key)


class _Run(Factors):
    def rest(self, node: Node) -> Term:
        context = self.context
        factors = self.operand(node) if self.pending[-1].is_a(Kind.MARK, "-", "+") else self.juxtaposed()
        while self.pending:
            mark = self.pending.pop()
            if mark.kind is Kind.DOTS:
                return self.dotted(factors, node)
            if mark.core.text == "|":
                factors = [calculus.evaluated(context, self.multiplied(factors, node), mark), *self.juxtaposed()]
            elif mark.text == "/":
                factors = self.divided(factors, mark, node)
            elif mark.text in _ELEMENTWISE:
                pair = [self.multiplied(factors, node), self.multiplied(self.operand(mark), node)]
                op = _ELEMENTWISE[mark.text]
                factors = [
                    make(op, *(shapes.same(context, pair, node, "multiply entrywise") if op is Op.HADAMARD else pair))
                ]
            elif mark.text not in (r"\cdot", r"\times", "*"):
                raise ReadError(f"${mark.text}$ cannot stand between numbers", mark.span)
            elif not (self.pending and self.pending[-1].kind is Kind.DOTS):
                factors = self.times(factors, mark, node)
        return self.multiplied(factors, node)

    def multiplied(self, factors: list[Term], node: Node) -> Term:
        if not factors:
            raise ReadError("a factor is missing here", node.span)
        return shapes.multiply(self.context, lags.acted(factors, node), node)

    def operand(self, mark: Node) -> list[Term]:
        following = self.peek()
        if following is not None and following.is_a(Kind.MARK, "-", "+"):
            self.pending.pop()
            term = self.multiplied(self.juxtaposed(), mark)
            return [-term if following.text == "-" else term]
        factors = self.juxtaposed()
        if not factors:
            raise ReadError(f"${mark.text}$ lacks an operand", mark.span)
        return factors

    def times(self, left: list[Term], mark: Node, node: Node) -> list[Term]:
        right = self.operand(mark)
        if mark.text == r"\cdot" and left and (inner := self.dot_product(left, right, mark, node)) is not None:
            return [inner]
        if mark.text != r"\cdot" and left and all(p.shape[1] is ONE and not p.is_scalar for p in (left[-1], right[0])):
            raise ReadError(f"${mark.text}$ between two vectors is not read", mark.span)
        return left + right

    def dot_product(self, left: list[Term], right: list[Term], mark: Node, node: Node) -> Term | None:
        """The inner product, where a dot stands between two columns or two rows."""
        context, pair = self.context, (left[-1], right[0])
        open_ = [part for part in pair if part.op is Op.SYMBOL and shapes.guessed_scalar(context, part)]
        beside_vector = any(_is_vector(part) for part in pair) and all(part.name in "uvwxy" for part in open_)
        if open_ and (beside_vector or any(map(has_dot_products, context.in_view))):
            options = "the dot is the inner product of vectors", "the dot multiplies by a number"
            if not context.choose(About.CONVENTION, "dot", mark, *options, doubtful=True):
                shapes.promote(context, open_[0], Form.VECTOR, transposed=True)
        if all(part.is_scalar for part in left) or all(part.is_scalar for part in right):
            return None
        first, second = self.multiplied(left, node), self.multiplied(right, node)
        if _is_vector(first) and _is_vector(second):
            return shapes.multiply(context, [first.T, second], node)
        return (
            shapes.multiply(context, [first, second.T], node) if _is_vector(first.T) and _is_vector(second.T) else None
        )

    def divided(self, above: list[Term], mark: Node, node: Node) -> list[Term]:
        below = self.operand(mark)
        after: list[Term] = []
        if len(below) > 1:
            # 1/2 x is half of x, but 1/2\sigma^2 and a/bc put everything below the line.
            tight = not all(part.is_scalar for part in below) or (
                below[0].op is Op.NUMBER and above[-1].op is Op.NUMBER and not _is_constant_like(below[1])
            )
            tight = tight or any(part.op in (Op.SUM, Op.EXP, Op.LOG) for part in below[1:])
            options = ["all the factors after the slash divide", "only the first factor after the slash divides"]
            if self.context.choose(About.GROUPING, ("slash", node), mark, *options[:: -1 if tight else 1]) != tight:
                below, after = below[:1], below[1:]
        return [quotient(self.context, self.multiplied(above, node), self.multiplied(below, node), node), *after]

    def dotted(self, before: list[Term], node: Node) -> Term:
        after: list[Term] = []
        while self.pending:
            if self.pending[-1].is_a(Kind.MARK, r"\cdot", r"\times"):
                self.pending.pop()
            elif not (more := self.juxtaposed()):
                raise ReadError("these dots are not read", node.span)
            else:
                after += more
        if not after or not before:
            raise ReadError("a product with dots needs its first and last factors", node.span)
        run = run_of(self.context, before, after, node)
        body = shapes.scalar(self.context, run.body, node, "each factor of a product with dots")
        whole = make(Op.PRODUCT, run.index, run.first, run.last, body)
        return self.multiplied([*before[: -run.before], whole, *after[run.after :]], node)

    def juxtaposed(self) -> list[Term]:
        """The factors up to the next written operator."""
        factors: list[Term] = []
        previous = None
        while (factor := self.peek()) is not None and factor.core.kind not in (Kind.MARK, Kind.DOTS):
            if previous is not None and previous.kind is Kind.NUMBER and factor.kind is Kind.NUMBER:
                raise ReadError("two numbers stand side by side", previous.span.to(factor.span))
            self.spot_transpose(factor, previous)
            term = self.unit()
            if factors and not factors[-1].is_scalar and factors[-1].shape[1] is not ONE:
                self.spot_vector(factor, term)
            if previous is not None and term.shape[0] is ONE and not term.is_scalar and self.peek() is None:
                self.spot_vector(previous, factors[-1])  # as in u v^T
            factors.append(term)
            previous = factor
        return factors

    def spot_transpose(self, factor: Node, previous: Node | None) -> None:
        """A prime is a transpose in `x'Ax` and `xx'`."""
        if factor.kind is Kind.SUP and factor.args[1].is_a(Kind.MARK, "'"):
            following = self.peek(1)
            if previous == factor.args[0] or (following is not None and following.core.kind is Kind.NAME):
                self.context.note("transposed", factor.args[0].latex)

    def spot_vector(self, factor: Node, term: Term) -> None:
        r"""What ends a product of matrices, as `\beta` does `X\beta`, is a vector."""
        written = head(factor)
        if written is not None and not written.squared and letter_of(written.key) not in _USUALLY_SCALARS:
            following = self.peek()
            if following is None or following.kind is Kind.SUP or following.kind is Kind.MARK:
                shapes.promote(self.context, term)
        elif (
            factor.is_a(Kind.GROUP, "()")
            and factor.args[0].kind is Kind.SUM
            and self.peek() is None
            and not any(part.kind is Kind.NUMBER for part in factor.walk())
        ):
            shapes.promote(self.context, term)

    def unit(self) -> Term:
        """One factor, with all that it takes."""
        context, factor = self.context, self.pending.pop()
        following, key = self.peek(), factor.core.text if factor.core.kind is Kind.NAME else ""
        if (
            factor.kind is Kind.NAME
            and following is not None
            and following.kind is Kind.NUMBER
            and following.text.isdigit()
            and _is_inert(factor)
        ):
            return self.numbered(factor, self.pending.pop())
        if following is not None and _is_unknown_operator(context, factor, following):
            raise ReadError(f"${key}$ may be an operator, which is not known", factor.span.to(self.pending[0].span))
        is_alone = following is None or following.core.kind is not Kind.GROUP or bool(factor.core.args)
        if is_alone and _is_inert(factor) and key not in context.scope.operators:
            return context.value(factor)
        if key in (r"\sum", r"\prod"):
            return reach.ranged(self, Op.SUM if key == r"\sum" else Op.PRODUCT, factor)
        if key in integrals.SIGNS:
            return integrals.integrated(self, factor)
        if key == r"\lim":
            return limits.limit_of(self, factor)
        if key in (r"\nabla", r"\Delta") and derivatives.is_difference(self, factor, following):
            return derivatives.difference(self, factor)
        if key in (r"\nabla", r"\partial"):
            return derivatives.gradient(self, factor)
        if (term := derivatives.hessian(self, factor)) is not None:
            return term
        if key in lex.PREFIXES:
            raise ReadError(f"${key}$ is not read", factor.span)
        if (
            key == r"\Delta"
            and following is not None
            and following.core.kind is Kind.NAME
            and context.is_free(key)
            and factor.kind is Kind.NAME
            and not context.fact("matrices")
        ):
            return self.change(factor)
        if factor.core.is_a(Kind.NAME, "d", lex.DIFFERENTIAL) and derivatives.is_differential(self, factor):
            return derivatives.slashed_derivative(self, factor)
        if (found := calculus.leibniz(factor)) is not None:
            return derivatives.derivative(self, factor, *found)
        call = density_call(factor, following.core) if following is not None else None
        if call is not None and densities.is_density(context, call):
            return context.with_scripts(self.pending.pop(), densities.value_of(context, call))
        if word := functions.operator_word(context, factor, following):
            return reach.worded(self, word, factor)
        group = following.core if following is not None and following.core.kind is Kind.GROUP else None
        if (
            factor.kind is not Kind.NAME
            and key
            and (found_quantile := laws.quantile_of(context, factor, group)) is not None
        ):
            term, took_group = found_quantile
            return context.with_scripts(self.pending.pop(), term) if took_group else term
        bracketed = following is not None and following.core.is_a(Kind.GROUP, "()", "[]", "{}")
        if bracketed and (called := self.call(factor, self.pending[-1])) is not None:
            return context.with_scripts(self.pending.pop(), called)
        return context.value(factor)

    def numbered(self, letter: Node, digits: Node) -> Term:
        r"""`\beta3`, whose underscore is lost. A number that multiplies is written first."""
        node = combined(Kind.SUB, [letter, digits])
        if not (self.context.is_used_as_value(letter.text + MEMBERS) or self.context.scope.knows(node.latex)):
            raise Ambiguous(f"${letter.text} {digits.text}$ may be a name, and no product", node.span)
        self.context.guess(About.CONVENTION, f"${letter.text} {digits.text}$ is ${node.latex}$", node)
        return self.context.value(node)

    def change(self, delta: Node) -> Term:
        r"""`\Delta x` is one symbol."""
        operand = self.pending.pop()
        name = Node(Kind.NAME, rf"\Delta {operand.core.text}", (), delta.span.to(operand.core.span))
        self.context.guess(About.SYMBOL, f"${name.text}$ is one symbol", name, name.text)
        self.context.unrefutable = f"nothing says what ${name.text}$ is the change of"
        return self.context.value(on_core(operand, name))

    def call(self, factor: Node, bracket: Node) -> Term | None:
        context, key, group = self.context, factor.text, bracket.core
        stated = group.args[0].kind in (Kind.RELATION, Kind.LOGIC) or group.args[0].items[0].kind is Kind.RELATION
        if stated and key in (*names.ONES, *names.IDENTITIES, "1", r"\chi"):
            return indicator(context.proposition(group.args[0]))
        if factor.kind is Kind.SUB and (term := self.indicator_at(factor, group)) is not None:
            return term
        if key == "p" and (stated or any(part.text in lex.SET_SIGNS for part in group.args[0].walk())):
            return functions.applied(context, "P", group.args[0], group)
        if (
            key in ("O", r"\mathcal{O}", "o") or (factor.core.text in ("O", "o") and factor.kind is Kind.SUB)
        ) and context.is_free(factor.core.text):
            return self.remainder(factor, group)
        if factor.core.kind not in (Kind.NAME, Kind.ACCENT):
            return None
        if (term := laws.density_of(context, factor, group)) is not None:
            return term
        if factor.core.text == r"\mathcal{N}" or (factor.core.text == r"\chi" and factor.kind is Kind.SUP):
            raise ReadError(r"a distribution is read only after $\sim$", factor.span.to(group.span))
        if group.text != "{}" and (term := information.measure(context, factor, group)) is not None:
            return term
        return calls.call(context, factor, bracket)

    def indicator_at(self, factor: Node, group: Node) -> Term | None:
        r"""`1_{[a, b]}(x)`, and `1_{x > 0}(x)`, whose argument adds nothing."""
        (base, script), point = factor.args, group.args[0]
        if base.text not in (*names.ONES, *names.IDENTITIES, "1", r"\chi") or not self.context.is_free(base.text):
            return None
        inner = script.args[0] if script.kind is Kind.GROUP else script
        if inner.kind in (Kind.RELATION, Kind.LOGIC):
            is_bare = point.kind is Kind.NAME and point.text in mentions(inner) and group.text == "()"
            return indicator(self.context.proposition(inner)) if is_bare else None
        if script.kind is Kind.GROUP and script.text in ("()", "[]", "(]", "[)", "{}") and inner.kind is Kind.LIST:
            return indicator(self.context.proposition(Node(Kind.RELATION, r"\in", (point, script), factor.span)))
        if base.text in (r"\mathbb{1}", r"\mathbb{I}", r"\chi", "1") and is_capital(script.latex) and head(point):
            raise ReadError("the indicator of a set that is only named is not read", factor.span.to(group.span))
        return None

    def remainder(self, factor: Node, group: Node) -> Term:
        r"""`O(\epsilon^2)` counts as 0, and the relation around it then holds to that order."""
        inside, orders = group.args[0], self.context.orders
        base, power = (inside.args[0], inside.args[1].text) if inside.kind is Kind.SUP else (inside, "1")
        small = base.is_a(Kind.NAME) and base.text not in "nNTpdmk"
        if factor.text == "o" or factor.kind is not Kind.NAME or not small or not power.isdigit() or orders is None:
            self.context.loose = "it holds only up to a remainder"
        else:
            orders.append((shapes.scalar(self.context, self.context.value(base), base, "what tends to 0"), int(power)))
        return named(factor.latex + group.latex, ZERO)


@remembered
def _is_inert(factor: Node) -> bool:
    """Whether a factor can act on nothing after it, unless that is a bracket."""
    core = factor.core
    if core.kind is Kind.NAME:
        return not lex.is_operator(core.text) and letter_of(core.text) not in _ACTING and core.text not in _ACTING
    return core.kind in (Kind.GROUP, Kind.NUMBER, Kind.ROOT, Kind.MATRIX)


def _is_unknown_operator(context: ReadingContext, factor: Node, following: Node) -> bool:
    r"""Whether this is like the `\mathrm{adj}` of `\mathrm{adj} \, A`."""
    key, operand = factor.core.text, following.core
    if not is_word(key) or operand.kind in (Kind.MARK, Kind.DOTS) or operand.is_a(Kind.GROUP, "()", "[]", "{}"):
        return False
    return not any(context.scope.knows(name) or context.is_used_as_value(name) for name in (key, factor.latex))


def _is_vector(term: Term) -> bool:
    return term.shape[1] is ONE and not term.is_scalar


def _is_constant_like(term: Term) -> bool:
    name = next((symbol.name for symbol in term.free), r"\pi")
    return len(term.free) <= 1 and letter_of(name) in (r"\sigma", r"\pi", "n", "N", "m", "a")


def quotient(context: ReadingContext, above: Term, below: Term, node: Node) -> Term:
    if below.sort is Sort.VALUE and below.shape[1] is ONE and not shapes.can_settle(context, below.shape[0], ONE):
        return functions.on_each(context, "the division", lambda top, bottom: top / bottom, [above, below], node)
    shapes.scalar(context, below, node, "a denominator")
    if lags.SHIFT in below.free and lags.time_of(above) is not None:
        return shapes.multiply(context, lags.acted([make(Op.DIV, 1, below), above], node), node)
    return make(Op.DIV, above, below)
