r"""The untyped syntax tree: what is written, before any symbol has a meaning.

Whether `f(x)` is a product, and how far `\log` or `\sum` reaches, depends on declarations. So a product is a flat run
of factors, operators among them, and `a_i \log f(x)^2` is

    PRODUCT(SUB(NAME a, NAME i), NAME \log, NAME f, SUP(GROUP(NAME x), NUMBER 2))

Nodes are equal when they are written alike, wherever they stand.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import wraps
from typing import Generic, TypeVar

from derive.latex.reading.errors import NOWHERE, Span


class Kind(Enum):
    NUMBER = "number"  # text: the digits as printed
    NAME = "name"  # text: a canonical key, with its font, accent and star; or an operator such as \sum
    TEXT = "text"  # text: words
    DOTS = "dots"
    MARK = "mark"  # text: \cdot, /, \times and so on between factors; a prime or a colon in a script
    SUB = "sub"  # (base, subscript)
    SUP = "sup"  # (base, superscript); it wraps SUB where a base has both
    ACCENT = "accent"  # text: the accent, over more than one symbol
    FACTORIAL = "factorial"
    GROUP = "group"  # text: the opening and closing brackets, such as "()", "[)", "||", "‖‖", "⟨⟩"; "" for TeX's braces
    FRACTION = "fraction"
    BINOMIAL = "binomial"
    ROOT = "root"  # (radicand) or (radicand, degree)
    PRODUCT = "product"
    SIGNED = "signed"  # text: +, -, \pm or \mp
    SUM = "sum"
    LIST = "list"  # text: "," or ";"
    GIVEN = "given"  # (left, right) of a bar or, with text ":" or "\|", of a colon or a double bar
    NOTED = "noted"  # the right side of an arrow; text: the mode, such as "d" or "p"; (side) or (side, n \to \infty)
    MATRIX = "matrix"  # of ROW
    ROW = "row"
    CASES = "cases"  # of BRANCH
    BRANCH = "branch"  # (value, condition), or (value) for "otherwise"
    RELATION = "relation"  # text: the sign; (left, right)
    LOGIC = "logic"  # text: and, or, not, implies, iff; or forall, exists with (variables, body)
    UNREADABLE = "unreadable"  # text: the cause; within a side, (a TEXT that spells it, and its names)


Answer = TypeVar("Answer")


class _Kept(Generic[Answer]):
    """`cached_property` without the lock that it takes in Python 3.11, which costs more than these answers do."""

    def __init__(self, question: Callable[[Node], Answer]) -> None:
        self.question = question

    def __get__(self, node: Node, owner: type) -> Answer:
        answer = node.__dict__[self.question.__name__] = self.question(node)
        return answer


@dataclass(frozen=True)
class Node:
    kind: Kind
    text: str = ""
    args: tuple[Node, ...] = ()
    span: Span = field(default=NOWHERE, compare=False)
    as_list: Node | None = field(default=None, compare=False)  # of a GROUP whose factors stand apart, as in (a \; b)

    def __repr__(self) -> str:
        return f"<{self.kind.value} {self.latex}>"

    def __hash__(self) -> int:
        return hash(self.latex)

    def walk(self) -> tuple[Node, ...]:
        """This node and all below it, from left to right."""
        return self._parts

    @_Kept
    def _parts(self) -> tuple[Node, ...]:
        parts = [self]
        for arg in self.args:
            parts += arg._parts
        return tuple(parts)

    def is_a(self, kind: Kind, *texts: str) -> bool:
        return self.kind is kind and (not texts or self.text in texts)

    @_Kept
    def items(self) -> tuple[Node, ...]:
        """The members of a list, or the node alone."""
        return self.args if self.kind is Kind.LIST else (self,)

    @_Kept
    def factors(self) -> tuple[Node, ...]:
        return self.args if self.kind is Kind.PRODUCT else (self,)

    @property
    def unsigned(self) -> Node:
        return self.args[0] if self.kind is Kind.SIGNED else self

    @_Kept
    def core(self) -> Node:
        """What stands under the scripts."""
        node = self
        while node.kind in (Kind.SUB, Kind.SUP, Kind.FACTORIAL):
            node = node.args[0]
        return node

    @_Kept
    def latex(self) -> str:
        """One spelling for all the ways to write this. For a symbol it is the key that a `Scope` knows it by."""
        if self.kind is Kind.NAME or self.kind is Kind.NUMBER:
            return self.text
        parts = [arg.latex for arg in self.args]
        match self.kind:
            case Kind.TEXT:
                return rf"\text{{{self.text}}}"
            case Kind.DOTS:
                return r"\dots"
            case Kind.SUB | Kind.SUP:
                base = f"{{{parts[0]}}}" if self.args[0].kind in (self.kind, Kind.SUP) else parts[0]
                if self.kind is Kind.SUP and not parts[1].strip("'"):
                    return base + parts[1]
                return f"{base}{'_' if self.kind is Kind.SUB else '^'}{{{parts[1]}}}"
            case Kind.ACCENT:
                return f"{self.text}{{{parts[0]}}}"
            case Kind.FACTORIAL:
                return parts[0] + "!"
            case Kind.GROUP:
                opening, closing = self.text[:1] or "{", self.text[1:] or "}"
                if self.text:
                    opening, closing = _BRACKETS.get(opening, opening), _BRACKETS.get(closing, closing)
                return _joined([opening, *parts, closing])
            case Kind.FRACTION | Kind.BINOMIAL:
                return (r"\frac" if self.kind is Kind.FRACTION else r"\binom") + f"{{{parts[0]}}}{{{parts[1]}}}"
            case Kind.ROOT:
                return r"\sqrt" + "".join(f"[{degree}]" for degree in parts[1:]) + f"{{{parts[0]}}}"
            case Kind.SUM:
                return "".join(
                    part if arg.kind is Kind.SIGNED or not place else "+" + part
                    for place, (arg, part) in enumerate(zip(self.args, parts, strict=True))
                )
            case Kind.LIST:
                return self.text.join(parts)
            case Kind.GIVEN | Kind.RELATION:
                return _joined([parts[0], self.text or "|", parts[1]])
            case Kind.MATRIX | Kind.CASES:
                name = "pmatrix" if self.kind is Kind.MATRIX else "cases"
                return rf"\begin{{{name}}}" + r"\\ ".join(parts) + rf"\end{{{name}}}"
            case Kind.ROW | Kind.BRANCH:
                return "&".join(parts)
            case Kind.LOGIC:
                word = rf"\text{{ {self.text} }}"
                return word + r"\;".join(parts) if self.text in ("not", "forall", "exists") else word.join(parts)
            case Kind.NOTED:
                return parts[0] + "".join(rf"\quad({part})" for part in parts[1:])
            case Kind.UNREADABLE:
                return "?" + "".join(parts[:1])
        return _joined([self.text, *parts])


_BRACKETS = {
    "{": r"\{",
    "}": r"\}",
    "‖": r"\|",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
}


def _joined(parts: list[str]) -> str:
    """Concatenate, with a space only where a command would swallow the next letter."""
    text = ""
    for part in parts:
        if part[:1].isalpha() and text[-1:].isalpha() and text.rpartition("\\")[2].isalpha() and "\\" in text:
            text += " "
        text += part
    return text


def combined(kind: Kind, args: Sequence[Node], text: str = "") -> Node:
    """A node that spans its parts. A product, sum or list of one is that one."""
    if len(args) == 1 and kind in (Kind.PRODUCT, Kind.SUM, Kind.LIST):
        return args[0]
    return Node(kind, text, tuple(args), args[0].span.to(args[-1].span))


def remembered(question: Callable[[Node], Answer]) -> Callable[[Node], Answer]:
    """Keep the answer on the node, since each pass over a formula asks again."""
    name = f"_{question.__name__}"

    @wraps(question)
    def ask(node: Node) -> Answer:
        answers: dict[str, Answer] = node.__dict__
        if name not in answers:
            answers[name] = question(node)
        return answers[name]

    return ask
