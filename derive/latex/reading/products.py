r"""A run of factors, some of which are operators that take those after them.

    \sum, \prod, \int, \frac{\partial}{\partial x}     take the rest of the product
    \log, \mathbb{E}, \operatorname{tr}                take their bracket, or else the factors up to the next operator
    a function                                         takes its bracket

Where writers disagree, as over `1/2x`, `\log x y` and `\mathbb{E}(X - \mu)^2`, both groupings are offered.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.latex.reading import calculus, calls, functions, lags, laws, names, shapes
from derive.latex.reading import lexicon as lex
from derive.latex.reading.context import About, Context
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import bound_by, head, is_bold, letter_of, mentions
from derive.latex.reading.matrices import run_of
from derive.latex.reading.ranges import over_range, scripts
from derive.latex.reading.scope import Form, Operator
from derive.latex.reading.symbols import has_value, whole_number
from derive.latex.reading.tree import Kind, Node, combined
from derive.terms import INFINITY, MINUS_INFINITY, Op, Term, indicator, integral, log, make, named, scalar
from derive.terms.term import ONE, ZERO

_ELEMENTWISE = {r"\odot": Op.HADAMARD, r"\circ": Op.HADAMARD, r"\otimes": Op.KRONECKER}
_USUALLY_SCALARS = frozenset([*"cknpqt", r"\lambda", r"\sigma", r"\eta", r"\tau", r"\rho", r"\gamma", r"\pi"])
_WORD = re.compile(r"[A-Za-z][a-z]{3,}")


def product(context: Context, node: Node) -> Term:
    _refuse_words(context, node.factors)
    _spot_backshift(context, node.factors)
    with context.setting(generic=context.generic or any(factor.kind is Kind.DOTS for factor in node.factors)):
        return _Run(context, node.factors).rest(node)


def _refuse_words(context: Context, factors: Sequence[Node]) -> None:
    """`price` is not the product of five letters."""
    letters, previous = "", None
    for factor in (*factors, Node(Kind.DOTS)):
        core = factor.core
        single = core.kind is Kind.NAME and len(core.text) == 1 and core.span.end - core.span.start < 12
        if single and previous is not None and previous.core is previous and previous.span.end == factor.span.start:
            letters += core.text
        else:
            spelled = (
                _WORD.fullmatch(letters) and re.search("[aeiou]", letters[1:]) and letters != "".join(sorted(letters))
            )
            if (
                spelled
                and len(set(letters)) > 2
                and previous is not None
                and not all(map(context.scope.knows, letters))
            ):
                span = previous.span._replace(start=max(previous.span.start - len(letters) + 1, 0))
                raise ReadError(f"“{letters}” looks like a word, not a product", span, rf"write $\mathrm{{{letters}}}$")
            letters = core.text if single else ""
        previous = factor


def _is_series(node: Node) -> bool:
    return any(part.kind is Kind.SUB and "t" in mentions(part.args[1]) for part in node.walk())


def spot_backshift(context: Context, operator: Sequence[Node], series: Node) -> None:
    for key in ("B", "L"):
        written = any(part.is_a(Kind.NAME, key) for factor in operator for part in factor.walk())
        if written and context.is_free(key) and _is_series(series):
            subscripted = any(p.kind is Kind.SUB and p.core.text == key for f in operator for p in f.walk())
            called = key == "L" and series.core.kind is Kind.GROUP and operator[-1].core.text == key
            options = f"${key}$ is the backshift operator", ""
            if not (subscripted or called or context.choose(About.CONVENTION, key, series, *options, key=key)):
                context.note("shift", key)


def _spot_backshift(context: Context, factors: Sequence[Node]) -> None:
    if len(factors) > 1:
        spot_backshift(context, factors[:-1], factors[-1])


class _Run:
    def __init__(self, context: Context, factors: Sequence[Node]) -> None:
        self.context = context
        self.pending = list(reversed(factors))

    def peek(self, ahead: int = 0) -> Node | None:
        return self.pending[-1 - ahead] if ahead < len(self.pending) else None

    def remaining(self, after: Node) -> Node:
        if not self.pending:
            raise ReadError(f"${after.core.latex}$ has nothing to act on", after.span)
        return combined(Kind.PRODUCT, self.pending[::-1])

    def take(self, count: int, after: Node) -> Node:
        """The next factors, as one node."""
        self.remaining(after)
        return combined(Kind.PRODUCT, [self.pending.pop() for _ in range(max(count, 1))])

    def rest(self, node: Node) -> Term:
        context = self.context
        factors = self.juxtaposed()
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
        if (
            mark.text == r"\cdot"
            and not all(part.is_scalar for part in left)
            and not all(part.is_scalar for part in right)
        ):
            first, second = self.multiplied(left, node), self.multiplied(right, node)
            if all(part.shape[1] is ONE and not part.is_scalar for part in (first, second)):
                return [shapes.multiply(self.context, [first.T, second], node)]
        if mark.text != r"\cdot" and left and all(p.shape[1] is ONE and not p.is_scalar for p in (left[-1], right[0])):
            raise ReadError(f"${mark.text}$ between two vectors is not read", mark.span)
        return left + right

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
        elif factor.is_a(Kind.GROUP, "()") and factor.args[0].kind is Kind.SUM and self.peek() is None:
            if not any(part.kind is Kind.NUMBER for part in factor.walk()):
                shapes.promote(self.context, term)

    def unit(self) -> Term:
        """One factor, with all that it takes."""
        context, factor = self.context, self.pending.pop()
        following, key = self.peek(), factor.core.text if factor.core.kind is Kind.NAME else ""
        if key in (r"\sum", r"\prod"):
            return self.ranged(Op.SUM if key == r"\sum" else Op.PRODUCT, factor)
        if key == r"\int":
            return self.integral(factor)
        if key in (r"\nabla", r"\Delta") and self.is_difference(factor, following):
            return self.difference(factor)
        if key in (r"\nabla", r"\partial"):
            return self.gradient(factor)
        if key in lex.PREFIXES:
            raise ReadError(f"${key}$ is not read", factor.span)
        if key == r"\Delta" and following is not None and following.core.kind is Kind.NAME and context.is_free(key):
            if factor.kind is Kind.NAME and not context.fact("matrices"):
                raise ReadError(rf"$\Delta {following.core.text}$ is a change that is not defined", factor.span)
        if (found := calculus.leibniz(factor)) is not None:
            return self.derivative(factor, *found)
        if word := functions.operator_word(context, factor, following):
            return self.worded(word, factor)
        group = following.core if following is not None and following.core.kind is Kind.GROUP else None
        if key and (found_quantile := laws.quantile_of(context, factor, group)) is not None:
            term, took_group = found_quantile
            return context.with_scripts(self.pending.pop(), term) if took_group else term
        if group is not None and group.text in ("()", "[]", "{}") and (called := self.call(factor, group)) is not None:
            return context.with_scripts(self.pending.pop(), called)
        return context.value(factor)

    def call(self, factor: Node, group: Node) -> Term | None:
        context, key = self.context, factor.text
        stated = group.args[0].kind in (Kind.RELATION, Kind.LOGIC) or group.args[0].items[0].kind is Kind.RELATION
        if stated and key in (*names.ONES, *names.IDENTITIES, "1", r"\chi"):
            return indicator(context.proposition(group.args[0]))
        if stated and key == "p":
            return functions.applied(context, "P", group.args[0], group)
        if key in ("O", r"\mathcal{O}", "o") or factor.core.text in ("O", "o") and factor.kind is Kind.SUB:
            if context.is_free(factor.core.text):
                return self.remainder(factor, group)
        if factor.core.kind not in (Kind.NAME, Kind.ACCENT):
            return None
        if context.is_free(factor.core.text) or factor.core.text == r"\mathcal{N}":
            if (density := laws.normal_density(context, factor, group)) is not None:
                return density
            if factor.core.text in (r"\mathcal{N}", r"\chi"):
                raise ReadError(r"a distribution is read only after $\sim$", factor.span)
        return calls.call(context, factor, group)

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

    # Operators with a range

    def ranged(self, op: Op, operator: Node) -> Term:
        reach = self.remaining(operator)
        count = len(self.pending)
        indices = set(bound_by(operator))
        stops = [
            place
            for place, factor in enumerate(reach.factors)
            if place
            and (factor.is_a(Kind.MARK, "/", r"\cdot", r"\times") or factor.core.text in (r"\sum", r"\prod"))
            and (not indices or indices & mentions(combined(Kind.PRODUCT, reach.factors[:place])))
            and (factor.text == "/" or indices)
            and indices.isdisjoint(mentions(combined(Kind.PRODUCT, reach.factors[place:])))
            and (indices or any(later.core.text == r"\sum" for later in reach.factors[place:]))
        ]
        if op is Op.PRODUCT and stops and reach.factors[stops[0]].kind is Kind.MARK:
            options = "the product ends before the factors without its index", "the product takes all that follows"
            stops = [] if self.context.choose(About.GROUPING, ("product", reach), reach, *options) else stops
        if stops and (op is not Op.SUM or not indices):
            count = stops[0]
        body = self.take(count, operator)
        return over_range(self.context, op, operator, body, lambda: self.context.value(body))

    def integral(self, operator: Node) -> Term:
        context = self.context
        if (first := self.peek()) is not None and first.is_a(Kind.GROUP, ""):
            self.pending[-1:] = reversed(first.args[0].factors)
        factors = self.remaining(operator).factors
        inner = 0
        for place, factor in enumerate(factors[:-1]):
            inner += factor.core.text == r"\int"
            if factor.is_a(Kind.NAME, "d", lex.DIFFERENTIAL) and head(factors[place + 1]) is not None:
                if not inner:
                    break
                inner -= 1
        else:
            raise ReadError("this integral has no differential at the end of its product", operator.span)
        below, above = scripts(operator)
        if below is not None and above is None and below.is_a(Kind.NAME, r"\mathbb{R}"):
            limits = [MINUS_INFINITY, INFINITY]
        elif below is None or above is None:
            raise ReadError("an integral without both limits is not read", operator.span)
        else:
            limits = [context.value(below), context.value(above)]
        limits = [x if x.op is Op.INFINITY else shapes.scalar(context, x, operator, "a limit") for x in limits]
        key = factors[place + 1].latex
        if is_bold(key) or (place == 0 and len(factors) > 2):
            raise ReadError("this form of integral is not read", operator.span)
        variable = context.variable(scalar(key))
        del self.pending[-place - 2 :]
        with context.setting(locals={**context.locals, key: variable}):
            body = context.value(combined(Kind.PRODUCT, factors[:place])) if place else ONE
        return integral(variable, *limits, shapes.scalar(context, body, operator, "an integrand"))

    # Derivatives and differences

    def is_difference(self, factor: Node, following: Node | None) -> bool:
        context, key = self.context, factor.core.text
        if key in context.scope.operators or not context.is_free(key):
            return context.scope.operators.get(key) is Operator.DIFFERENCE
        operand = next((part for part in reversed(self.pending) if part.core.text != key), None)
        if operand is None or following is None or operand.kind is not Kind.SUB or not _is_series(operand):
            return False
        after = self.pending[: self.pending.index(operand)][-1:]
        below = scripts(factor)[0]
        if (after and after[0].core.kind is Kind.GROUP) or (
            below and below.kind is not Kind.NUMBER and below.text != "s"
        ):
            return False
        context.guess(About.CONVENTION, f"${key}$ is the difference operator", factor, key)
        return True

    def difference(self, factor: Node) -> Term:
        below, above = scripts(factor)
        term = 1 - (lags.SHIFT if below is None else lags.SHIFT ** whole_number(self.context, below, "a lag"))
        return term if above is None else term ** whole_number(self.context, above, "an order", Form.SIZE)

    def differentiated(self, operator: Node) -> Node:
        """What a derivative in front acts on."""
        rest = self.remaining(operator)
        first = rest.factors[0]
        called = len(rest.factors) > 1 and rest.factors[1].core.is_a(Kind.GROUP, "()") and first.core.kind is Kind.NAME
        tight = 2 if called else 1 if first.core.is_a(Kind.GROUP, "()", "[]", "{}") else 0
        dotted = [place for place, part in enumerate(rest.factors) if part.is_a(Kind.MARK, r"\cdot", r"\times")]
        tight = dotted[0] if dotted else tight
        options = ["the derivative takes all the factors after it", "the derivative takes only what comes next"]
        if 0 < tight < len(rest.factors):
            order = -1 if dotted else 1
            if self.context.choose(About.GROUPING, ("derivative", rest), rest, *options[::order]) != bool(dotted):
                return self.take(tight, operator)
        return self.take(len(rest.factors), operator)

    def derivative(self, fraction: Node, function: Sequence[Node], variables: list[Node]) -> Term:
        context = self.context
        node = combined(Kind.PRODUCT, list(function)) if function else self.differentiated(fraction)
        following = self.peek()
        if len(function) == 1 and following is not None and following.is_a(Kind.GROUP, "()"):
            own = names.own_arguments(context, node.latex)
            if following.args[0].items == own or (not own and variables[-1] in following.args[0].items):
                node = combined(Kind.PRODUCT, [node, self.pending.pop()])
            elif len(own) == len(following.args[0].items) and following.args[0].kind is not Kind.SUM:
                raise ReadError("a derivative at another point is not read in this form", following.span)
        term = context.value(node)
        for variable in reversed(variables):
            term = calculus.differentiate(context, term, context.value(variable), fraction)
        return term

    def gradient(self, operator: Node) -> Term:
        context = self.context
        below, above = scripts(operator)
        if above is not None and not above.is_a(Kind.NUMBER, "2"):
            raise ReadError("this power of a gradient is not read", operator.span)
        order, first = 1 + (above is not None), self.remaining(operator).factors[0]
        if below is None and operator.core.text == r"\partial":
            return self.slashed_derivative(operator)
        following = self.peek(1)
        bare = first.args[0] if first.kind is Kind.SUP else first
        own = names.own_arguments(context, bare.latex) if not has_value(context, bare.latex) else ()
        if following is not None and following.core.is_a(Kind.GROUP, "()") and first is bare:
            group, scripted, count = following.core, following, 2
        else:
            listed = Node(Kind.LIST, ",", own) if len(own) != 1 else own[0]
            group, scripted, count = (
                Node(Kind.GROUP, "()", (listed,), first.span),
                replace(first, args=(bare.core, *first.args[1:])) if first is not bare else bare.core,
                1,
            )
        function = calls.callee(context, bare, group, primed=True) if count == 2 or own else None
        if function is not None:
            del self.pending[-count:]
            points = calls.argument_values(context, group)
            if below is None or (len(points) == 1 and below.latex not in mentions(group)):
                term = calculus.of_function(context, function, points, order, operator)
                return context.with_scripts(scripted, term)
            term = function(points)
        else:
            scripted = bare.core
            node = self.differentiated(operator)
            term = context.value(node)
        target = context.value(below) if below is not None else _only_variable(term, operator)
        for again in range(order):
            term = calculus.differentiate(
                context, term, target.T if again and not target.is_scalar else target, operator
            )
        return context.with_scripts(scripted, term)

    def slashed_derivative(self, operator: Node) -> Term:
        r"""`\partial f / \partial x`."""
        factors = self.remaining(operator).factors
        for place, factor in enumerate(factors[:-2]):
            if factor.is_a(Kind.MARK, "/") and factors[place + 1].is_a(Kind.NAME, r"\partial"):
                del self.pending[-place - 3 :]
                halves = [operator, *factors[:place]], list(factors[place + 1 : place + 3])
                self.pending.append(combined(Kind.FRACTION, [combined(Kind.PRODUCT, half) for half in halves]))
                return self.unit()
        raise ReadError(r"this $\partial$ names no variable", operator.span)

    # Operators that are words

    def worded(self, word: str, operator: Node) -> Term:
        context = self.context
        below, above = scripts(operator)
        if word in ("min", "max", "sup", "inf", "argmin", "argmax") and (below is not None or word.startswith("arg")):
            return self.extreme(word, operator, below)
        if below is not None and word in (*functions.MOMENTS, "P"):
            if context.learnt.facts.setdefault(("averaged over", ""), below) != below:
                raise ReadError("moments under different distributions are not read", operator.span)
            context.guess(
                About.CONVENTION, f"the subscript of ${operator.latex}$ only names the distribution", operator
            )
        elif below is not None and word != "log":
            raise ReadError(f"a subscript on {word} is not read", operator.span)
        term, scripted = self.argument(word, operator)
        if below is not None and word == "log" and not below.is_a(Kind.NAME, "e", lex.EULER):
            term = term / log(shapes.scalar(context, context.value(below), below, "the base of a logarithm"))
        if above is not None and above.latex == "-1":
            if word != "tan":
                raise ReadError("the inverse of a function is not read", operator.span)
            term = make(Op.ARCTAN, *term.args)
        elif above is not None:
            term = context.with_scripts(replace(operator, args=(operator.core, above)), term)
        return context.with_scripts(scripted, term)

    def argument(self, word: str, operator: Node) -> tuple[Term, Node]:
        """The operator's value, and the node whose scripts are still to be put on it."""
        context, rest = self.context, self.remaining(operator)
        first = rest.factors[0]
        bracket = first.core
        if bracket.is_a(Kind.GROUP, "()", "[]", "{}", ""):
            if count := self.reaches_further(word, rest):
                return functions.applied(context, word, self.take(count, operator), operator), operator.core
            inside = bracket.args[0]
            self.pending.pop()
            return functions.applied(context, word, inside, combined(Kind.PRODUCT, [operator, bracket])), first
        count = self.unbracketed_reach(word, rest)
        return functions.applied(context, word, self.take(count, operator), operator), operator.core

    def reaches_further(self, word: str, rest: Node) -> int:
        r"""How many factors the operator takes, where that is more than its bracket: `E(X - \mu)^2`, `\log(1 - p)^n`."""
        first, *others = rest.factors
        bracket = first.core
        inside = bracket.args[0]
        if bracket.text != "()" or inside.kind in (Kind.LIST, Kind.GIVEN) or word not in ("E", "log", "tr"):
            return 0
        paired = bool(others) and others[0].core.is_a(Kind.GROUP, "()") and others[0].core.args[0].kind is Kind.SUM
        paired = paired and inside.kind is Kind.SUM and word != "log"
        if first.kind is not Kind.SUP and not paired:
            return 0
        count = 2 if paired else 1
        if word == "tr" and not paired and first.args[1].kind is Kind.NUMBER:
            inner = False
        else:
            inner = inside.kind is Kind.SUM or word != "E"
        if (
            word == "E"
            and not paired
            and first.args[1].kind is not Kind.NUMBER
            and first.args[1].text in ("T", r"\top", "'")
        ):
            return 0  # the same either way
        options = [f"{word} takes only its bracket", f"{word} takes what follows its bracket too"]
        topic = ("reach", word, rest.factors[:count])
        return (
            count if self.context.choose(About.GROUPING, topic, first, *options[:: -1 if inner else 1]) != inner else 0
        )

    def unbracketed_reach(self, word: str, rest: Node) -> int:
        r"""How many factors `\log` takes without a bracket: those up to the next operator."""
        context, factors = self.context, rest.factors
        ends: list[int] = []
        for place, factor in enumerate(factors):
            following = factors[place + 1] if place + 1 < len(factors) else None
            operator = factor.core.text in lex.PREFIXES or bool(functions.operator_word(context, factor, following))
            if factor.core.kind in (Kind.MARK, Kind.DOTS) or (ends and operator):
                break
            if factor.core.text in lex.PREFIXES:
                return len(factors)
            bracketed = following is not None and following.core.is_a(Kind.GROUP, "()") and head(factor) is not None
            if not operator and not (bracketed and not has_value(context, factor.latex)):
                ends.append(place + 1)
        if not ends:
            raise ReadError(f"{word} has nothing to act on", rest.span)
        after = factors[ends[-1] : ends[-1] + 2]
        options = (
            [ends[-1], ends[0]]
            if len(ends) > 1 and not (len(ends) == 2 and factors[0].kind is Kind.NUMBER)
            else ends[-1:]
        )
        if len(after) == 2 and after[0].is_a(Kind.MARK, "/") and after[1].core.kind in (Kind.NAME, Kind.NUMBER):
            options += [] if lex.is_operator(after[1].core.text) else [ends[-1] + 2]
        if len(options) == 1:
            return options[0]
        sentences = [f"{word} takes ${combined(Kind.PRODUCT, factors[:count]).latex}$" for count in options]
        return options[context.choose(About.GROUPING, ("reach", word, rest), rest, *sentences)]

    def extreme(self, word: str, operator: Node, below: Node | None) -> Term:
        letters = bound_by(operator)
        if (
            word.startswith("arg")
            or not letters
            or not all(name.rstrip("'") in "ijkl" or name == "t" for name in letters)
        ):
            cause = (
                "is read only as one side of an equation" if word.startswith("arg") else "over a continuum is not read"
            )
            raise ReadError(f"{word} {cause}", operator.span)
        body = self.take(len(self.pending), operator)
        if body.is_a(Kind.GROUP, "{}"):
            body = body.args[0]
        if word in ("max", "sup"):
            return over_range(self.context, Op.LARGEST, operator, body, lambda: self.context.value(body))
        return -over_range(self.context, Op.LARGEST, operator, body, lambda: -self.context.value(body))


def _is_constant_like(term: Term) -> bool:
    name = next((symbol.name for symbol in term.free), r"\pi")
    return len(term.free) <= 1 and letter_of(name) in (r"\sigma", r"\pi", "n", "N", "m", "a")


def _only_variable(term: Term, operator: Node) -> Term:
    variables = [symbol for symbol in term.free if not symbol.is_integer and not symbol.is_scalar]
    usual = [symbol for symbol in variables if letter_of(symbol.name) in ("x", "w", "W", r"\theta", r"\beta")]
    if len(variables) != 1 and len(usual) != 1:
        raise ReadError("it is not clear which variable this gradient is taken in", operator.span, r"write $\nabla_x$")
    return (usual or variables)[0]


def quotient(context: Context, above: Term, below: Term, node: Node) -> Term:
    shapes.scalar(context, below, node, "a denominator")
    if lags.SHIFT in below.free and lags.time_of(above) is not None:
        return shapes.multiply(context, lags.acted([make(Op.DIV, 1, below), above], node), node)
    return make(Op.DIV, above, below)
