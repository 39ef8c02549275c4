r"""Questions that can be put to a tree before it has a meaning: which symbols it mentions, and whether it is one."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from derive.latex.reading import lexicon as lex
from derive.latex.reading.tree import Kind, Node, combined, remembered

BINDERS = (r"\sum", r"\prod", r"\bigcup", r"\bigcap")
INDEX_LETTERS = frozenset([*"ijklmnstpqrhNTMK", r"\ell", r"\tau"])
_CALLED_OPERATORS = ("E", "P", r"\mathbf{E}", r"\mathbf{P}")


@dataclass(frozen=True)
class Head:
    r"""A symbol with its subscripts and arguments: `x`, `\beta_0`, `f(x, y)`, `\gamma_x(h)`, `\sigma^2`."""

    base: str  # the key without the subscript
    key: str  # with it, and with the square
    subscripts: tuple[Node, ...] = ()
    arguments: tuple[Node, ...] = ()
    squared: bool = False

    @property
    def is_pattern(self) -> bool:
        """Whether the arguments are distinct symbols, so that this can be the left side of a definition."""
        parts = [head(argument) for argument in self.arguments]
        return all(part and not part.arguments for part in parts) and len(set(self.arguments)) == len(parts)

    def split(self, body: Node) -> tuple[str, tuple[str, ...]]:
        """The key that a definition with this body goes under, and its index parameters."""
        letters = tuple(map(index_name, self.subscripts))
        free = mentions(body) - upper_limits(body) - {part.core.text for part in body.walk() if part.kind is Kind.SUB}
        # In \mu_n = \mu_0 + n, the 0 shows that the n is a label too.
        numbered = any(
            part.kind is Kind.SUB and part.args[0].text == self.base and part.args[1].kind is Kind.NUMBER
            for part in body.walk()
        )
        distinct = len(set(letters)) == len(letters) and not (numbered and letters in (("n",), ("N",)))
        if letters and distinct and all(letter in free for letter in letters):
            indexing = set().union(*(mentions(part.args[1]) for part in body.walk() if part.kind is Kind.SUB))
            if all(letter.rstrip("'") in INDEX_LETTERS or letter in indexing for letter in letters):
                return self.base + "^{2}" * self.squared, letters
        return self.key, ()


@remembered
def head(node: Node) -> Head | None:
    symbol, *rest = node.factors
    arguments: tuple[Node, ...] = ()
    if rest:
        if len(rest) > 1 or not rest[0].is_a(Kind.GROUP, "()") or rest[0].args[0].is_a(Kind.GIVEN, r"\|"):
            return None
        arguments = arguments_of(rest[0])
    squared = symbol.kind is Kind.SUP and symbol.args[1].is_a(Kind.NUMBER, "2")
    plain = marginal(upper_index(symbol.args[0] if squared else symbol))
    base, subscripts = (plain.args[0], subscripts_of(plain.args[1])) if plain.kind is Kind.SUB else (plain, ())
    if base.kind not in (Kind.NAME, Kind.ACCENT) or not is_symbol(base.latex):
        return None
    is_energy = base.text == "E" and len(arguments) > 1 and rest[0].args[0].kind is Kind.LIST
    if rest and not subscripts and base.text in _CALLED_OPERATORS and not is_energy:
        return None
    return Head(base.latex, plain.latex + "^{2}" * squared, subscripts, arguments, squared)


def upper_index(node: Node) -> Node:
    r"""`x^{(i)}` as a member of a family of its own, and `\Sigma^{11}` left as it is."""
    if node.kind is not Kind.SUP or not node.args[1].is_a(Kind.GROUP, "()", "[]"):
        return node
    base, script = node.args
    index = script.args[0]
    steps = index.args if index.kind is Kind.SUM else (index,)
    simple = all(part.kind in (Kind.NAME, Kind.NUMBER, Kind.SIGNED, Kind.SUM) for part in index.walk())
    if base.core.kind is not Kind.NAME or base.kind is Kind.SUP or not simple or base.core.text in ("e", lex.EULER):
        return node
    if steps[0].kind is Kind.SIGNED or (len(steps) > 1 and (steps[0].text, steps[1].latex[-1]) not in _ITERATES):
        return node
    name = replace(base.core, text=base.core.text + rf"^{{{script.text[0]}\cdot{script.text[1]}}}")
    if base.kind is Kind.SUB:
        index = Node(Kind.LIST, ",", (index, *subscripts_of(base.args[1])), node.span)
    return Node(Kind.SUB, "", (name, index), node.span)


_ITERATES = {(letter, step) for letter in (*"tkilsjmr", r"\ell", r"\tau") for step in "12"}


def marginal(node: Node) -> Node:
    r"""A subscript that is part label and part index, with the label moved into the name.

    `\bar y_{i\cdot}`, `y_{\mathrm{new}, t}` and `\hat x_{t|s}` are members of families of their own.
    """
    if node.kind is not Kind.SUB or node.args[0].kind is not Kind.NAME:
        return node
    base, script = node.args
    if script.is_a(Kind.GIVEN, "") and all(mentions(part) and mentions(part) <= INDEX_LETTERS for part in script.args):
        kept, pattern = list(script.args), r"\circ|\circ"
    else:
        labels = [part.is_a(Kind.MARK, r"\cdot") or part.text.startswith(r"\mathrm") for part in script.items]
        kept = [part for part, label in zip(script.items, labels, strict=True) if not label]
        if not 0 < len(kept) < len(labels):
            return node
        pattern = ",".join(part.text if label else r"\circ" for part, label in zip(script.items, labels, strict=True))
    name = replace(base, text=f"{base.text}^{{{pattern}}}")
    return replace(node, args=(name, combined(Kind.LIST, kept, ",")))


def arguments_of(group: Node) -> tuple[Node, ...]:
    r"""What a function is called with. A semicolon or a bar, as in `f(x; \theta)`, parts them like a comma."""
    parts = group.args[0].args if group.args[0].kind is Kind.GIVEN else group.args
    return tuple(item for part in parts for piece in part.items for item in piece.items)


def subscripts_of(script: Node) -> tuple[Node, ...]:
    """The indices of a subscript: two in `ij`, `i,j` and `i1`, and one in `t-1`, `12` and `2k`'s label."""
    if script.kind is Kind.PRODUCT and all(index_name(part) or part.kind is Kind.NUMBER for part in script.args):
        return script.args
    return script.items


@remembered
def index_name(node: Node) -> str:
    """The key of a letter, perhaps primed, that could be an index; otherwise nothing."""
    primed = node.kind is Kind.SUP and node.args[1].is_a(Kind.MARK, "'", "''", "'''")
    letter = node.args[0] if primed else node
    return node.latex if letter.kind is Kind.NAME and (len(letter.text) == 1 or letter.text in lex.LETTERS) else ""


@remembered
def is_optimum(node: Node) -> bool:
    first = node.args[0] if node.kind is Kind.SUM else node
    return first.factors[0].core.is_a(Kind.NAME, lex.operator("argmin"), lex.operator("argmax"))


_OPTIMA = tuple(map(lex.operator, ("argmin", "argmax", "min", "max", "inf", "sup")))


def has_optimum(node: Node) -> bool:
    return any(part.kind is Kind.SUB and part.args[0].text in _OPTIMA for part in node.walk())


def constrained(node: Node, constraints: list[Node]) -> Node:
    """The tree with these constraints under each of its optima."""
    if node.kind is not Kind.SUB or node.args[0].text not in _OPTIMA:
        return replace(node, args=tuple(constrained(arg, constraints) for arg in node.args)) if node.args else node
    below = node.args[1]
    names, earlier = (below.args[0], below.args[1].items) if below.kind is Kind.GIVEN else (below, ())
    stated = Node(Kind.LIST, ",", (*earlier, *constraints), below.span)
    return replace(node, args=(node.args[0], Node(Kind.GIVEN, ":", (names, stated), below.span)))


def is_symbol(name: str) -> bool:
    fixed = (lex.DIFFERENTIAL, lex.EULER, lex.CONSTANT, r"\mathbf{0}", r"\mathbf{1}", r"\mathbb{R}")
    return not lex.is_operator(name) and name not in lex.CONSTANTS and name not in fixed


@lru_cache(maxsize=1024)
def letter_of(name: str) -> str:
    r"""The letter under the fonts, accents and marks of a key: `\beta` for `\hat{\boldsymbol{\beta}}_{0}`."""
    stem = re.split(r"[_^']", name)[0]
    return stem if stem.startswith(r"\mathrm") else stem.rpartition("{")[2].rstrip("}")


def is_bold(name: str) -> bool:
    return any(
        font in name.partition("_")[0] for font in (r"\mathbf", r"\boldsymbol", r"\mathbb", r"\vec", r"\underline")
    )


def is_capital(name: str) -> bool:
    return letter_of(name).lstrip("\\")[:1].isupper()


@remembered
def bound_by(operator: Node) -> list[str]:
    r"""The indices that `\sum_{...}` names."""
    scripted = operator.args[0] if operator.kind is Kind.SUP else operator
    if scripted.kind is not Kind.SUB:
        return []
    script = scripted.args[1]
    if script.kind is Kind.GIVEN:
        script = script.args[0]
    names = []
    for item in script.items:
        if item.kind is Kind.LOGIC:  # 1 <= i < j <= n
            subjects = [step.args[-1] for step in item.args[:-1] if step.kind is Kind.RELATION]
        else:
            subjects = [item.args[0] if item.kind is Kind.RELATION else item]
        names += [index_name(part) for subject in subjects for part in subscripts_of(subject)]
    return list(dict.fromkeys(filter(None, names)))


@remembered
def mentions(node: Node) -> frozenset[str]:
    r"""The keys of the free symbols. `x_0` mentions both `x` and `x_{0}`."""
    if node.kind is Kind.NAME:
        return frozenset([node.text] if is_symbol(node.text) else [])
    if node.kind is Kind.PRODUCT:
        found: frozenset[str] = frozenset()
        following = node
        for factor in reversed(node.args):
            called = factor.is_a(Kind.NAME, *_CALLED_OPERATORS) and following.is_a(Kind.GROUP, "()", "[]", "{}")
            found |= frozenset() if called else mentions(factor)
            if factor.core.is_a(Kind.NAME, *BINDERS):
                found = found.difference(bound_by(factor))
            following = factor.core
        return found
    if node.kind is Kind.SUP and node.args[1].is_a(Kind.NAME, "T") and not node.core.is_a(Kind.NAME, *BINDERS, r"\int"):
        return mentions(node.args[0])
    node = upper_index(node)
    found = frozenset().union(*map(mentions, node.args))
    if (margin := marginal(node)) is not node:
        found |= {margin.args[0].text}
    whole = node.kind is Kind.ACCENT or (node.kind is Kind.SUB and head(node) is not None)
    if node.kind is Kind.SUB:
        found |= {name for name in map(index_name, subscripts_of(node.args[1])) if name.endswith("'")}
        if whole and node.args[1].kind is Kind.SUM and node.args[1].args[0].is_a(Kind.NAME, "n", "N"):
            found |= {f"{node.args[0].latex}_{{{node.args[1].args[0].text}}}"}  # S_{n+1} rests on what S_n is
    return found | {node.latex} if whole else found


def upper_limits(node: Node) -> set[str]:
    limits = [part.args[1] for part in node.walk() if part.kind is Kind.SUP and part.core.is_a(Kind.NAME, *BINDERS)]
    return {limit.text for limit in limits if limit.is_a(Kind.NAME, "n", "N")}


@remembered
def repeated_indices(node: Node) -> list[str]:
    r"""The indices that Einstein's convention would sum a product over."""
    names = {factor.core.text for factor in node.factors if factor.core.kind is Kind.NAME} - {r"\partial", r"\nabla"}
    if any(map(lex.is_operator, names)) or any(factor.is_a(Kind.NAME, "E", "P") for factor in node.factors):
        return []
    indexed = [mentions(factor) for factor in node.factors if any(part.kind is Kind.SUB for part in factor.walk())]
    return [name for name in "ijkl" if sum(name in names for names in indexed) == 2]
