"""Python expressions as a graph, written out with a variable for each part that is used twice."""

from __future__ import annotations

import keyword
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count

WIDEST_LINE = 88
_VIEWS = ("{}.T", "{}[:, None]", "{}[0]", "{}[1]")
_RESERVED = {"np", "special", "formula", "len", "abs", "float", "min", "max"}


class NoCode(ValueError):
    """The formula has a part that cannot be computed with NumPy and SciPy."""


class Binding(IntEnum):
    COMPARISON = 0
    SUM = 1
    PRODUCT = 2
    NEGATION = 3
    POWER = 4
    ATOM = 5


@dataclass(frozen=True)
class Expression:
    template: str  # with {} for each part
    parts: tuple[Expression, ...] = ()
    binding: Binding = Binding.ATOM
    needs: tuple[int, ...] = ()  # how tightly each part must bind, if it is not between brackets
    name: str = field(default="", compare=False)  # for the variable, should it get one
    is_named: bool = field(default=False, compare=False)  # it gets one even if it is used once

    def __add__(self, other: Expression) -> Expression:
        if other.template == "-{}":
            return self - other.parts[0]
        return _infix(self, "+", other, Binding.SUM)

    def __sub__(self, other: Expression) -> Expression:
        return _infix(self, "-", other, Binding.SUM)

    def __mul__(self, other: Expression) -> Expression:
        return _infix(self, "*", other, Binding.PRODUCT)

    def __truediv__(self, other: Expression) -> Expression:
        return _infix(self, "/", other, Binding.PRODUCT)

    def __matmul__(self, other: Expression) -> Expression:
        names = [part.name or part.template * part.template.isidentifier() for part in (self, other)]
        name = "".join(names) if all(names) and sum(map(len, names)) <= 8 else ""
        return Expression("{} @ {}", (self, other), Binding.PRODUCT, (Binding.POWER, Binding.POWER), name)

    def __pow__(self, other: Expression) -> Expression:
        return Expression("{} ** {}", (self, other), Binding.POWER, (Binding.ATOM, Binding.ATOM))

    def __neg__(self) -> Expression:
        if self.template == "-{}":
            return self.parts[0]
        is_product = self.binding is Binding.PRODUCT and "@" not in self.template
        return Expression("-{}", (self,), Binding.PRODUCT, (Binding.PRODUCT if is_product else Binding.POWER,))

    def then(self, suffix: str, *parts: Expression) -> Expression:
        """With an attribute or a subscript."""
        return Expression("{}" + suffix, (self, *parts), needs=(Binding.ATOM,))

    @property
    def T(self) -> Expression:
        if self.template == "{}.T":
            return self.parts[0]
        name = self.template + "t" if self.template.isidentifier() else ""
        return Expression("{}.T", (self,), needs=(Binding.ATOM,), name=name)


def _infix(left: Expression, sign: str, right: Expression, binding: Binding) -> Expression:
    return Expression(f"{{}} {sign} {{}}", (left, right), binding, (binding, binding + 1))


def literal(value: int) -> Expression:
    return Expression(str(value)) if value >= 0 else -literal(-value)


def call(function: str, *arguments: Expression, options: str = "") -> Expression:
    return Expression(f"{function}({', '.join(['{}'] * len(arguments) + [options] * bool(options))})", arguments)


def listed(parts: Sequence[Expression]) -> Expression:
    return Expression(f"[{', '.join(['{}'] * len(parts))}]", tuple(parts))


def identifier(latex: str, taken: Collection[str]) -> str:
    r"""A new name of ASCII letters and digits: `\hat{\beta}_0` is `beta_hat_0`, and `\lambda` is `lam`."""
    words = re.findall(r"[A-Za-z]+|[0-9]+", latex.replace("'", " prime").replace("*", " star"))
    words = [word for word in words if not word.startswith(("math", "operatorname", "boldsymbol", "text"))]
    if words[1:] and words[0] in ("hat", "bar", "tilde", "widehat", "overline"):
        words[:2] = words[1], words[0]
    name = "_".join("lam" if word == "lambda" else word for word in words)
    name = name if name[:1].isalpha() else "v" + name
    while name in taken or name in _RESERVED or keyword.iskeyword(name):
        name += "_"
    return name


def parts_of(expression: Expression) -> Iterator[Expression]:
    """Each distinct part once, after those that it is made of."""
    seen: set[Expression] = set()

    def visit(part: Expression) -> Iterator[Expression]:
        if part not in seen:
            seen.add(part)
            for inner in part.parts:
                yield from visit(inner)
            yield part

    return visit(expression)


def function_source(
    parameters: Sequence[str], arrays: Sequence[str], result: Expression, reserved: Collection[str]
) -> str:
    """The parameters in `arrays` are first made floats, since products of integers would overflow."""
    parts = list(parts_of(result))
    uses: Counter[Expression] = Counter()
    for part in reversed(parts):  # a view is written out at each use, and so then is what it views
        uses.update(part.parts * (max(uses[part], 1) if part.template in _VIEWS else 1))
    taken, lines = {*parameters, *reserved}, [f"    {name} = np.asarray({name}, dtype=float)" for name in arrays]
    spelled: dict[Expression, tuple[str, int]] = {}
    spare = (f"t{number}" for number in count(1))

    def assign(part: Expression) -> None:
        wanted = part.name if part.name and (part.is_named or part.name not in taken) else next(spare)
        name = wanted if part.is_named else identifier(wanted, taken).replace("_", "", wanted[0] == "t")
        taken.add(name)
        lines.append(f"    {name} = {spelled[part][0]}")
        spelled[part] = name, Binding.ATOM

    def spell(part: Expression) -> str:
        needs = [*part.needs, *[0] * len(part.parts)]
        texts = [spelled[inner] for inner in part.parts]
        return part.template.format(
            *(text if own >= need else f"({text})" for (text, own), need in zip(texts, needs, strict=False))
        )

    for part in parts:
        for inner in sorted(part.parts, key=lambda inner: -len(spelled[inner][0])):
            if len(spell(part)) > WIDEST_LINE - 12 and len(spelled[inner][0]) > 20:
                assign(inner)
        spelled[part] = spell(part), part.binding
        is_view = part.template in _VIEWS or not part.parts
        if part is not result and (part.is_named or (uses[part] > 1 and not is_view and len(spelled[part][0]) > 4)):
            assign(part)
    body = "\n".join([*lines, f"    return {spelled[result][0]}"])
    imports = ["import numpy as np\n"] * ("np." in body) + ["from scipy import special\n"] * ("special." in body)
    return "".join([*imports, "\n\n" * bool(imports), f"def formula({', '.join(parameters)}):\n{body}\n"])
