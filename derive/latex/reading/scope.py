r"""What is known about the symbols of a formula.

Everything is filed under keys: `key(r"\bm x_0")` and `key(r"\mathbf{x}_{0}")` are both `\mathbf{x}_{0}`. Methods take
any spelling.

    scope = Scope.of(matrix("X", n, p))                       # fully declared
    scope.hint("y", Hint(Form.VECTOR, random=True))           # its length comes from use
    scope.define(expression("f(b)"), expression("y - X b"))   # read afresh at each use, as a `named` term
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from enum import Enum
from operator import itemgetter
from typing import NamedTuple

from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import head
from derive.latex.reading.probability.density_calls import as_density, is_event, is_variable, pattern
from derive.latex.reading.syntax.grammar import key
from derive.latex.reading.syntax.macros import Macros
from derive.latex.reading.tree import Node
from derive.terms import Op, Term


class Form(Enum):
    SCALAR = "scalar"
    INTEGER = "integer"
    SIZE = "size"
    VECTOR = "column vector"
    ROW = "row vector"
    MATRIX = "matrix"
    SQUARE = "square matrix"
    EVENT = "event"


class Operator(Enum):
    BACKSHIFT = "backshift"
    DIFFERENCE = "difference"
    EXPECTATION = "expectation"
    VARIANCE = "variance"
    COVARIANCE = "covariance"
    PROBABILITY = "probability"
    NORMAL_CDF = "normal distribution function"


@dataclass(frozen=True)
class Hint:
    """Part of a declaration. What is `None` is inferred from use."""

    form: Form | None = None  # of a family or a function, the form of its values
    rows: Term | None = None
    columns: Term | None = None
    random: bool | None = None
    indices: int | None = None  # 1 for the family x_t, 0 for what is no family
    function: bool | None = None  # an unspecified smooth function


NO_HINT = Hint()


class Signature(NamedTuple):
    r"""`\gamma`, `\gamma_k` and `\gamma(s, t)` can each have a definition of their own."""

    key: str
    indices: int = 0
    arguments: int = 0
    slots: str = ""  # of a density, its variables: "x|y" for p(x | y)


@dataclass(frozen=True)
class Definition:
    """A tree with the keys of its parameters, or a term with their symbols. Indices come before arguments."""

    body: Node | Term
    parameters: tuple[str, ...] | tuple[Term, ...] = ()


def defines(left: Node, body: Node) -> tuple[Signature, tuple[str, ...]] | None:
    """Under what `left = body` is filed, with the keys of its parameters, if it has the form of a definition."""
    call = as_density(left)
    if call is not None and (call.is_conditional or (call.letter in ("p", "q", "P", r"\pi") and not call.spaces)):
        slots, points = pattern(call) or ("", [])
        if not points or not all(map(is_variable, points)) or len(set(points)) < len(points):
            return None
        if call.letter == "P" and all(map(is_event, call.subjects)):
            return None
        return Signature(call.name, 0, len(points), slots), tuple(point.latex for point in points)
    written = head(left)
    if written is None or not written.is_pattern:
        return None
    name, indices = written.split(body)
    return Signature(name, len(indices), len(written.arguments)), (*indices, *(p.latex for p in written.arguments))


@dataclass
class Scope:
    symbols: dict[str, Term] = field(default_factory=dict)  # a symbol, a family, a function, or any term
    hints: dict[str, Hint] = field(default_factory=dict)
    definitions: dict[Signature, Definition] = field(default_factory=dict)
    operators: dict[str, Operator] = field(default_factory=dict)
    entries: dict[str, str] = field(default_factory=dict)  # a_{ij} is an entry of A: {"a": "A"}
    columns: dict[str, str] = field(default_factory=dict)  # a_j is a column of A
    rows: dict[str, str] = field(default_factory=dict)  # x_i is a row of X, stood up as a column
    ranges: dict[str, tuple[Term, Term]] = field(default_factory=dict)  # of a family, or of an index letter
    means: set[str] = field(default_factory=set)  # the keys x for which \bar x is said to be the mean of the x_i
    guessed: set[str] = field(default_factory=set)  # keys in `symbols` that nobody declared: never a `ShapeClash`
    values: set[str] = field(default_factory=set)  # keys that other formulas use as values: see `values_in`
    densities: set[str] = field(default_factory=set)  # letters that are said to stand for densities
    variables: list[str] = field(default_factory=list)  # what both sides of \propto or of + const are functions of
    log_base: int | None = None  # of \log with no subscript, where the text gives one
    frobenius: bool = False  # whether \|A\| and \|A\|_2 of a matrix are said to be the Frobenius norm
    macros: Macros = field(default_factory=Macros)

    @classmethod
    def of(cls, *terms: Term) -> Scope:
        """The scope that declares the free symbols of these terms."""
        scope = cls()
        for term in terms:
            scope.declare(*sorted(term.free, key=lambda symbol: symbol.key))
        return scope

    def copy(self) -> Scope:
        names = [part.name for part in fields(self) if part.name not in ("frobenius", "log_base")]
        return replace(self, **{name: getattr(self, name).copy() for name in names})

    def key(self, latex: str) -> str:
        return key(latex, self.macros)

    def declare(self, *symbols: Term) -> None:
        """File symbols under their own names, and with them the sizes in their shapes."""
        for symbol in symbols:
            if symbol.op is not Op.SYMBOL:
                raise ValueError(f"{symbol!r} is not a symbol; give it a name with `bind`")
            for part in symbol.free:
                self.symbols[key(part.name)] = part
            self.guessed.discard(key(symbol.name))

    def hint(self, name: str, hint: Hint) -> None:
        """Add to what is known of a symbol that is not fully declared."""
        known = self.hints.get(self.key(name), NO_HINT)
        self.hints[self.key(name)] = replace(known, **{k: v for k, v in vars(hint).items() if v is not None})

    def bind(self, name: str, value: Term, indices: tuple[Term, ...] = (), arguments: tuple[Term, ...] = ()) -> None:
        r"""Define by a term: `bind(r"\gamma", cov(x[t + k], x[t]), indices=(k,))`."""
        signature = Signature(self.key(name), len(indices), len(arguments))
        self.definitions[signature] = Definition(value, (*indices, *arguments))

    def define(self, left: Node, body: Node) -> Signature:
        r"""Define by a formula. `left` is like `H`, `\Lambda_0`, `x_t`, `f(x, y)` or `\sigma^2(x)`.

        The body is read at each use, together with the formula that uses it, so their guesses agree.
        A letter in a subscript is a parameter if the body has it free; `\bar X_n` and `M_x(t)` keep theirs as a label.
        """
        found = defines(left, body)
        if found is None:
            raise ReadError(f"${left.latex}$ is not a symbol or a function of symbols", left.span)
        self.definitions[found[0]] = Definition(body, found[1])
        return found[0]

    def forget(self, name: str) -> None:
        """Drop all that is known under a key, before it is given a new meaning."""
        name = self.key(name)
        for table in (self.symbols, self.hints, self.operators, self.entries, self.columns, self.rows, self.ranges):
            table.pop(name, None)
        self.means.discard(name)
        self.guessed.discard(name)
        self.definitions = {sign: value for sign, value in self.definitions.items() if sign.key != name}

    def knows(self, name: str) -> bool:
        """Whether anything is filed under this key."""
        for table in (self.symbols, self.hints, self.operators, self.entries, self.columns, self.rows):
            if name in table:
                return True
        return name in map(itemgetter(0), self.definitions)
