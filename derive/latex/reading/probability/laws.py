r"""Laws by name: after `\sim`, as densities such as `\mathrm{Beta}(\theta \mid a, b)`, and as quantiles.

The names and the usual parametrisations come from the table in `derive.terms.laws`. Where a law has several, each is a
reading, unless a keyword settles it, as in `\mathrm{Gamma}(a, \mathrm{scale} = s)`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.latex.reading import shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import letter_of, mentions
from derive.latex.reading.matrices import is_dots, line
from derive.latex.reading.probability.density_calls import listed
from derive.latex.reading.ranges import scripts
from derive.latex.reading.scope import Form
from derive.latex.reading.symbols import constant, size_of, whole_number
from derive.latex.reading.tree import Kind, Node, remembered
from derive.terms import LAWS, Op, Term, law_density, make, normal, quantile, unnamed, zeros
from derive.terms.laws import Parametrisation

_NAMED = {name: op for op, row in LAWS.items() for name in row.abbreviations.split()}
_NAMED |= {re.sub("[ -]", "", title).lower(): op for op, row in LAWS.items() for title in row.titles if title[1:]}
_NAMED |= {"wn": Op.WHITE_NOISE, "be": Op.BETA_LAW, "chisq": Op.CHI_SQUARE, "studentt": Op.STUDENT}
_DENSITY_LETTERS = ("N", r"\mathcal{N}", r"\mathcal{U}", r"\mathcal{W}", r"\Gamma", r"\chi", "t")
_KEYWORDS = {"sd": "standard deviation", "var": "variance", "prob": "probability", "df": "degrees of freedom"}
_SCALES = (r"\theta", r"\beta", r"\mu", r"\sigma", r"\tau", "m", "s")
_PRECISIONS = (r"\tau", r"\lambda", r"\Lambda", r"\beta")


@remembered
def law_named(symbol: Node) -> Op | None:
    if symbol.core.kind is not Kind.NAME:
        return None
    word = re.sub(r"\\(math[a-z]+|operatorname)|[\\{}_-]", "", symbol.core.text).lower()
    op = _NAMED.get(word) or (_NAMED.get(word.removeprefix("d")) if len(word) > 3 else None)  # R's dbeta
    squared = symbol.kind is Kind.SUP and symbol.args[1].is_a(Kind.NUMBER, "2")
    return (
        op if squared == (op is Op.CHI_SQUARE and word == "chi") and (squared or symbol.kind is not Kind.SUP) else None
    )


def _is_plainly_a_law(symbol: Node) -> bool:
    r"""Whether this names a law even where no `\sim` comes before it, as `F` and `\beta` do not."""
    name = symbol.core.text
    is_word = name.startswith(r"\mathrm") and len(letter_of(name)) > len(r"\mathrm{b}")
    return law_named(symbol) in LAWS and (is_word or name in _DENSITY_LETTERS)


def is_law(node: Node) -> bool:
    r"""Whether this is a law with its parameters, such as `N(0, 1)` or `\chi^2_k`."""
    symbol, *rest = node.factors
    op = law_named(symbol)
    if op is None or not _is_plainly_a_law(symbol) or symbol.core.text in ("t", r"\Gamma"):
        return False
    if not rest:
        return op is Op.CHI_SQUARE and symbol.args[0].kind is Kind.SUB
    inside = rest[0].args[0] if len(rest) == 1 and rest[0].is_a(Kind.GROUP, "()", "[]") else None
    if inside is None or inside.kind is Kind.GIVEN or inside.is_a(Kind.LIST, ";"):
        return False
    return len(listed(inside)) == len(op.letters) or (op in (Op.DIRICHLET, Op.MULTINOMIAL) and len(inside.items) > 1)


def law_of(context: ReadingContext, node: Node, subject: Term | None) -> Term:
    """The law that a name with its bracket stands for. The subject, if there is one, gives it its shape."""
    symbol, *rest = node.factors
    if rest[1:] or (rest and not rest[0].is_a(Kind.GROUP, "()", "[]", "(]", "[)")):
        raise ReadError(f"the distribution ${node.latex}$ is not known", node.span)
    items = [item for group in rest for part in group.args[0].items for item in listed(part)]
    if rest and not rest[0].args[0].is_a(Kind.LIST, ";"):
        items = list(listed(rest[0].args[0]))
    return law(context, symbol, items, subject, node)


def law(context: ReadingContext, symbol: Node, arguments: Sequence[Node], subject: Term | None, node: Node) -> Term:
    op, below = law_named(symbol), scripts(symbol)[0] if symbol.core.kind is Kind.NAME else None
    if below is not None and op in (Op.STUDENT, Op.MULTIVARIATE_T, Op.CHI_SQUARE, Op.FISHER):
        arguments = [*below.items, *arguments] if len(arguments) != len(op.letters) else arguments
    op = Op.MULTIVARIATE_T if op is Op.STUDENT and len(arguments) == 3 else op
    if op in (Op.DIRICHLET, Op.MULTINOMIAL) and len(arguments) > len(op.letters):
        rest = arguments[len(op.letters) - 1 :]
        arguments = [*arguments[: len(op.letters) - 1], Node(Kind.LIST, ",", tuple(rest), node.span)]
    if op not in LAWS or op is None or len(arguments) != len(op.letters):
        raise ReadError(f"the distribution ${node.latex}$ is not known", node.span)
    way, arguments = _parametrisation(context, op, below, arguments, node)
    values = [_parameter(context, name, part, op) for name, part in zip(way.parameters, arguments, strict=True)]
    if below is not None and op in (Op.NORMAL, Op.WISHART):
        shapes.promote(context, values[-1], Form.SQUARE)
        shapes.settle(context, (size_of(context, below), values[-1].shape[0]))
    values = _fitted(context, op, dict(zip(way.parameters, values, strict=True)), subject, node)
    return way.law(*(constant(context, value) for value in values))


def _parametrisation(
    context: ReadingContext, op: Op, below: Node | None, arguments: Sequence[Node], node: Node
) -> tuple[Parametrisation, Sequence[Node]]:
    """The way in which these arguments give the law, and the arguments in its order."""
    row = LAWS[op]
    said = "" if not row.others or op is Op.POISSON else f"the parameters are its {' and '.join(row.parameters)}"
    ways = [Parametrisation(said, row.parameters, lambda *values: make(op, *values)), *row.others]
    words = [letter_of(part.args[0].latex)[8:-1] if part.kind is Kind.RELATION else "" for part in arguments]
    if any(words):
        keywords = {
            _KEYWORDS.get(word, word): part.args[1] for word, part in zip(words, arguments, strict=True) if word
        }
        for way in (way for way in ways if keywords.keys() <= set(way.parameters)):
            unnamed_ones = (part for part in arguments if part.kind is not Kind.RELATION)
            return way, [keywords[name] if name in keywords else next(unnamed_ones) for name in way.parameters]
        raise ReadError("the names of these parameters are not known", node.span)
    arguments = [part.args[1] if part.is_a(Kind.RELATION, "=") else part for part in arguments]
    if op is Op.GEOMETRIC and below is not None and below.text in ("0", "1"):
        return ways[below.text == "0"], arguments
    ways = _likely(op, ways, arguments[-1])
    titled = [way.words and f"in the {row.titles[0]} law, {way.words}" for way in ways]
    # Under a scale, $E[X] = a$ would be true of $\mathrm{Exp}(a)$, which nearly everyone reads with a rate.
    doubtful = (
        op is Op.EXPONENTIAL
        and arguments[-1].kind in (Kind.NAME, Kind.SUB)
        and letter_of(arguments[-1].latex) not in _SCALES
    )
    return ways[context.choose(About.CONVENTION, op, node, *titled, doubtful=doubtful) if ways[1:] else 0], arguments


def _likely(op: Op, ways: list[Parametrisation], last: Node) -> list[Parametrisation]:
    if op in (Op.NORMAL, Op.LOG_NORMAL):
        deviation = last.kind is Kind.ROOT or (last.kind is not Kind.SUP and last.core.text in (r"\sigma", "s"))
        precision = op is Op.NORMAL and last.kind is not Kind.SUP and letter_of(last.latex) in _PRECISIONS
        return [ways[0], ways[1]] if deviation else [ways[0], ways[2]] if precision else ways[:1]
    if op in (Op.EXPONENTIAL, Op.GAMMA_LAW) and last.core.text == r"\lambda":
        return ways[:1]
    return ways[: {Op.POISSON: 1, Op.EXPONENTIAL: 2}.get(op)]


def _parameter(context: ReadingContext, name: str, node: Node, op: Op) -> Term:
    if name == "trials" and not any(map(context.is_random, mentions(node))):
        return whole_number(context, node, "a number of trials")
    if node.kind is Kind.LIST or any(map(is_dots, node.items)):
        return line(context, node.items, node, across=False)
    term = context.value(node)
    if name in ("probabilities", "concentrations"):
        shapes.promote(context, term, Form.VECTOR)
    is_row = term.shape[0].data == 1 and not term.is_scalar and unnamed(term).op in (Op.BLOCK, Op.TABLE)
    return term.T if is_row else term


def _fitted(context: ReadingContext, op: Op, values: dict[str, Term], subject: Term | None, node: Node) -> list[Term]:
    """The parameters, with shapes that suit one another and the subject."""
    subjects = [] if subject is None else [subject]
    if op in (Op.NORMAL, Op.MULTIVARIATE_T):
        centre, spread = [name for name in values if name != "degrees of freedom"]
        values[centre] = _centre(context, values[centre], values[spread], subject, node)
    elif op is Op.WISHART:
        for term in (*subjects, values["scale matrix"]):
            shapes.promote(context, term, Form.SQUARE)
        shapes.same(
            context, [*subjects, shapes.square(context, values["scale matrix"], node, "a scale")], node, "match"
        )
    elif op in (Op.DIRICHLET, Op.MULTINOMIAL):
        column = shapes.column(context, list(values.values())[-1], node, "a list of parameters")
        shapes.same(context, [*subjects, column], node, "match")
    else:
        for term in (*values.values(), *subjects):
            shapes.scalar(context, term, node, "what has this distribution, or a parameter of it,")
    if "degrees of freedom" in values:
        shapes.scalar(context, values["degrees of freedom"], node, "the degrees of freedom")
    return list(values.values())


def _centre(context: ReadingContext, mean: Term, spread: Term, subject: Term | None, node: Node) -> Term:
    shapes.square(context, spread, node, "a covariance matrix", certain=False)
    if subject is not None and not subject.is_scalar:
        shapes.column(context, subject, node, "what is normal")
        shapes.promote(context, spread, Form.SQUARE)
    if spread.is_scalar and not (mean.is_scalar and (subject is None or subject.is_scalar)):
        whole = subject if mean.is_scalar and subject is not None else mean
        shapes.scalar(context, whole, node, "what has a scalar variance")
    subjects = [] if subject is None else [subject]
    return shapes.same(context, [*subjects, mean, zeros(spread.shape[0])], node, "match")[-2]


def density_of(context: ReadingContext, symbol: Node, group: Node) -> Term | None:
    r"""`\mathcal{N}(x \mid \mu, \Sigma)`, `\mathrm{Beta}(\theta; a, b)`, or a law whose point is understood."""
    op, inside = law_named(symbol), group.args[0]
    if op is None or not _is_plainly_a_law(symbol) or group.text != "()":
        return None
    if not context.is_free(symbol.core.text) and symbol.core.text not in (r"\mathcal{N}", "N"):
        return None
    node = Node(Kind.PRODUCT, "", (symbol, group), symbol.span.to(group.span))
    if inside.is_a(Kind.GIVEN, "") or inside.is_a(Kind.LIST, ";"):
        at, arguments = inside.args[0], [item for part in inside.args[1:] for item in listed(part)]
    elif len(listed(inside)) == len(op.letters) + 1 and symbol.core.text not in ("t", r"\Gamma"):
        at, *arguments = listed(inside)
    elif not is_law(node) or (op is Op.BETA_LAW and node not in context.roots[context.place].args):
        return None
    elif context.point is None:
        raise ReadError(r"a distribution is read only after $\sim$, or with the point of its density", node.span)
    else:
        at, arguments = context.point, list(listed(inside))
    if at.kind is Kind.MARK and context.point is not None:
        at = context.point
    at = at.args[1] if at.is_a(Kind.RELATION, "=") else at
    point = line(context, at.args, at, across=False) if at.kind is Kind.LIST else context.value(at)
    return law_density(law(context, symbol, arguments, point, node), point)


def quantile_of(context: ReadingContext, symbol: Node, group: Node | None) -> tuple[Term, bool] | None:
    r"""`z_{\alpha/2}`, `t_\alpha(n)`, `F_\alpha(m, n)`, and whether the group was part of it."""
    key, op = symbol.core.text, law_named(symbol)
    scripted = symbol.args[0] if op is Op.CHI_SQUARE else symbol
    if scripted.kind is not Kind.SUB or scripted.args[0].kind is not Kind.NAME or context.scope.knows(scripted.latex):
        return None
    level = scripted.args[1]
    decimal = level.kind is Kind.NUMBER and level.text.startswith(("0.", "."))
    if level.kind is Kind.LIST and op in (Op.STUDENT, Op.FISHER, Op.CHI_SQUARE) and key != "f":
        return _listed_quantile(context, symbol, level)
    if not (decimal or r"\alpha" in mentions(level)) or level.kind is Kind.LIST:
        return None
    if level.is_a(Kind.NAME) and (r"\alpha" in context.locals and context.locals[r"\alpha"].is_integer):
        return None
    if key == "z" and symbol is scripted and not (level.is_a(Kind.NAME) and context.scope.knows(key)):
        distribution, used = normal(0, 1), False
    elif op in (Op.STUDENT, Op.FISHER, Op.CHI_SQUARE) and group is not None and key != "f":
        distribution, used = law(context, symbol, listed(group.args[0]), None, symbol), True
    else:
        return None
    return _cut_off(context, distribution, level, symbol), used


def _listed_quantile(context: ReadingContext, symbol: Node, script: Node) -> tuple[Term, bool] | None:
    r"""`t_{n-1, \alpha/2}` and `F_{\alpha; m, n}`, with the level first or last."""
    items = [item for part in script.items for item in part.items]
    levels = [item for item in items if r"\alpha" in mentions(item) or "." in item.latex]
    op = law_named(symbol)
    if op is None or len(levels) != 1 or len(items) != len(op.letters) + 1:
        return None
    distribution = law(context, symbol, [item for item in items if item is not levels[0]], None, symbol)
    return _cut_off(context, distribution, levels[0], symbol), False


def _cut_off(context: ReadingContext, distribution: Term, level: Node, symbol: Node) -> Term:
    tail = shapes.scalar(context, context.value(level), level, "a level")
    lower = context.choose(
        About.CONVENTION, "tail", symbol, "quantiles cut off an upper tail", "quantiles cut off a lower tail"
    )
    return quantile(distribution, 1 - tail if lower else tail)
