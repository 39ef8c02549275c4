"""Values for a reader. Random ones are written in terms of a few independent variables, whose laws a note gives."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import groupby, islice

from flint import arb, fmpq

from derive.evaluate.chance.laws import Binomial, EvaluatedLaw, Finite
from derive.evaluate.chance.sources import Child, Filtered, RandomSource, Recurrent, Stream
from derive.evaluate.instances.densities import Joint
from derive.evaluate.instances.plan import CellRole
from derive.evaluate.instances.world import Function, Members
from derive.evaluate.values.arithmetic import Jet, Value, is_zero, midpoint, shape
from derive.evaluate.values.linear import rows_of
from derive.evaluate.values.polynomial import Applied, Atom, Polynomial, Scalar, collected
from derive.results import Shown
from derive.terms import Term

_SUBSCRIPTS = str.maketrans("0123456789-,", "₀₁₂₃₄₅₆₇₈₉₋,")
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LAW_NAMES = {"normal": "N", "student": "t", "fisher": "F"}
_MEMBERS_SHOWN = 12


def words(text: str) -> Shown:
    return Shown(text, rf"\text{{{text}}}")


def joined(parts: Iterable[Shown | str], separator: str = "", latex: str | None = None) -> Shown:
    shown = [Shown(part, part) if isinstance(part, str) else part for part in parts]
    return Shown(
        separator.join(p.text for p in shown), (separator if latex is None else latex).join(p.latex for p in shown)
    )


def show_number(value: Scalar, digits: int = 6) -> Shown:
    if type(value) is arb and abs(value) < 10**9 and value.rad() < 2.0**-100:
        near = fmpq((midpoint(value) * 1000).round(), 1000)
        value = near if value.overlaps(arb(near)) else value
    if type(value) is fmpq and value.height_bits() < (100 if value.q == 1 else 34):
        top, bottom, minus = abs(value.p), value.q, "-" * (value < 0)
        if bottom == 1:
            return Shown(f"{minus}{top}", f"{minus}{top}")
        return Shown(f"{minus}{top}/{bottom}", rf"{minus}\frac{{{top}}}{{{bottom}}}")
    ball = arb(value)
    mantissa, _, exponent = ("0" if ball.contains(0) else ball.mid().str(digits, radius=False)).partition("e")
    if exponent:
        exponent = exponent.lstrip("+")
        return Shown(f"{mantissa}e{exponent}", rf"{mantissa} \times 10^{{{exponent}}}")
    return Shown(f"{mantissa}…", rf"{mantissa}\ldots")


def _sum(terms: list[tuple[Scalar, Shown]]) -> Shown:
    parts: list[Shown | str] = []
    for coefficient, factor in terms:
        if is_zero(coefficient):
            continue
        negative = bool(coefficient < 0)
        parts.append(("-" * negative) if not parts else " - " if negative else " + ")
        size = show_number(abs(coefficient))
        if factor.text and size.text != "1":
            parts += [Shown(f"({size.text})" if "/" in size.text else size.text, size.latex), Shown("", " ")]
        parts.append(factor if factor.text else size)
    return joined(parts or ["0"])


def _raised(base: Shown, exponent: int) -> Shown:
    if exponent == 1:
        return base
    return Shown(base.text + str(exponent).translate(_SUPERSCRIPTS), f"{base.latex}^{{{exponent}}}")


def _subscripted(letter: str, index: str) -> Shown:
    return Shown(letter + index.translate(_SUBSCRIPTS), f"{letter}_{{{index}}}")


def show_law(law: EvaluatedLaw) -> Shown:
    if isinstance(law, Finite) and not isinstance(law, Binomial):
        values, masses = (joined(map(show_number, part), ", ") for part in zip(*law.outcomes, strict=True))
        return joined([values, words(" with probabilities "), masses]) if len(law.outcomes) > 1 else values
    if law.name == "gamma" and law.parameters[1] == fmpq(1, 2):
        return joined([Shown("χ²", r"\chi^2"), "(", show_number(2 * law.parameters[0]), ")"])
    name = _LAW_NAMES.get(law.name, law.name.capitalize())
    return joined([Shown(name, rf"\operatorname{{{name}}}"), "(", joined(map(show_number, law.parameters), ", "), ")"])


class Display:
    def __init__(self, taken: Iterable[str]) -> None:
        names = set(taken)
        self.letters = [letter for letter in "zuvwegh" if letter not in names] + ["q"] * 20
        self.sources: dict[Atom, Shown] = {}
        self.streams: dict[Stream, str] = {}
        self.digits = 6
        self.tabular = True  # whether random symbols may be listed outcome by outcome
        self.relevant: Collection[tuple[Term, tuple[int, ...]]] | None = None  # the members to show

    def value(self, value: Value) -> Shown:
        if isinstance(value, Shown):
            return value
        if isinstance(value, Members):
            return self._members(value)
        if isinstance(value, Function):
            return self._function(value)
        if isinstance(value, Joint):
            return self._joint(value)
        if callable(value):
            return words("as given")
        if type(value) is Jet:
            return self.value(value.coefficients[0])
        if shape(value) == (1, 1):
            return self._scalar(value)
        if max(shape(value)) > 12:
            return words("a {} by {} matrix".format(*shape(value)))
        rows = [[self._scalar(cell) for cell in row] for row in rows_of(value)]
        latex = r"\begin{pmatrix} " + r" \\ ".join(" & ".join(c.latex for c in row) for row in rows) + r" \end{pmatrix}"
        if len(rows[0]) == 1:
            return Shown("(" + ", ".join(row[0].text for row in rows) + ")ᵀ", latex)
        return Shown("[" + ", ".join("[" + ", ".join(c.text for c in row) + "]" for row in rows) + "]", latex)

    def _scalar(self, value: Scalar) -> Shown:
        if type(value) is not Polynomial:
            return show_number(value, self.digits)
        terms = sorted(collected(value).items(), key=lambda item: (len(item[0]), item[0]))
        return _sum(
            [(c, joined([_raised(self._atom(a), len(list(g))) for a, g in groupby(m)], "", " ")) for m, c in terms]
        )

    def _stream(self, stream: Stream, time: int) -> Shown:
        return _subscripted(self.streams.setdefault(stream, self.letters[len(self.streams) + 1]), str(time))

    def _atom(self, atom: Atom) -> Shown:
        if isinstance(atom, Applied):
            return joined(
                [
                    words("mean given" if atom.name.startswith("given") else atom.name),
                    "(",
                    joined(map(self._scalar, atom.arguments), ", "),
                    ")",
                ]
            )
        if isinstance(atom, Recurrent):
            return joined([words("volatility"), _subscripted("", str(atom.time))])
        if isinstance(atom, Child):
            for argument in atom.arguments:  # names its parents
                self._scalar(argument)
        if isinstance(atom, Filtered):
            return self._filtered(atom)
        if isinstance(atom, RandomSource) and isinstance(atom.law, Finite) and len(atom.law.outcomes) == 1:
            return joined(["(", show_number(atom.law.outcomes[0][0]), ")"])
        if isinstance(atom, RandomSource) and atom.stream is not None:
            return self._stream(atom.stream, atom.time)
        return self.sources.setdefault(atom, _subscripted(self.letters[0], str(len(self.sources) + 1)))

    def _filtered(self, atom: Filtered) -> Shown:
        """Its first few terms, which show the pattern."""
        weights = atom.weights
        reach = 4 * weights.memory
        lags = sorted(range(weights.shift - reach, weights.shift + reach + 1), key=lambda lag: abs(lag - weights.shift))
        found = ((lag, weight) for lag in lags if (weight := weights.weight(lag)))
        terms = [(weight, self._stream(atom.stream, -lag)) for lag, weight in islice(found, 3)]
        return joined(["(", _sum(terms), Shown(" + …", r" + \cdots"), ")"])

    def _members(self, family: Members) -> Shown:
        indices = sorted(k for k in family.known if self.relevant is None or (family.symbol, k) in self.relevant)
        if not indices:
            return words("any that the hypotheses allow")
        values = [self.value(family.known[index]) for index in indices[:_MEMBERS_SHOWN]]
        listed = joined([*values, *([Shown("…", r"\ldots")] if len(indices) > len(values) else [])], ", ")
        labels = [",".join(map(str, index)) if len(index) == 1 else str(index) for index in indices[: len(values)]]
        if len(indices) == 1:
            return joined([listed, words(f" at index {labels[0]}")])
        unbroken = len(indices[0]) == 1 and indices[-1][0] - indices[0][0] == len(indices) - 1
        where = f"{indices[0][0]} to {indices[-1][0]}" if unbroken else ", ".join(labels)
        return joined(["(", listed, ")", words(f" at indices {where}")])

    def _joint(self, joint: Joint) -> Shown:
        parts = [
            joined([f"{joint.symbol.name}({where}) = ", show_number(height, 4)])
            for where, height in joint.asked.items()
        ]
        more = [Shown("…", r"\ldots")] * (len(parts) > _MEMBERS_SHOWN)
        return joined([words("a density on a few points, with "), joined([*parts[:_MEMBERS_SHOWN], *more], "; ")])

    def _function(self, function: Function) -> Shown:
        if not function.width:
            return words("as defined")
        site = function.world.site(function.symbol)
        names = (
            [Shown("s", "s")] if function.width == 1 else [_subscripted("s", str(k + 1)) for k in range(function.width)]
        )
        powers = [
            (m, joined([_raised(names[k], len(list(g))) for k, g in groupby(m)], "", " "))
            for m in function.monomials(function.width)
        ]
        cells = [
            _sum([(site.number((i, j, m)), power) for m, power in powers])
            for i in range(site.rows)
            for j in range(site.columns)
        ]
        if function.world.plan.of(function.symbol, CellRole.PINNED):
            cells[-1] = joined([cells[-1], words(" plus the constant that the hypotheses ask for")])
        support = [words(" between 0 and 2, and 0 elsewhere")] if function.is_confined else []
        return joined(["(", joined(names, ", "), ")", Shown(" ↦ ", r" \mapsto "), joined(cells, ", "), *support])

    def laws(self) -> str:
        """A sentence on the variables that have been named."""
        parts = [(name.latex, atom.law) for atom, name in self.sources.items() if isinstance(atom, RandomSource)]
        children = [(name.latex, atom) for atom, name in self.sources.items() if isinstance(atom, Child)]
        parts += [(f"{letter}_t", stream.law) for stream, letter in self.streams.items()]
        clauses = []
        for law, group in groupby(parts, key=lambda part: _law_in_words(part[1])):
            names = [f"${name}$" for name, _ in group]
            several = len(names) > 1 or "_t$" in names[0]
            clauses.append(f"{'each of ' if len(names) > 1 else 'each ' * several}{', '.join(names)} {law}")
        independent = ", all independently" if len(parts) > 1 or self.streams else ""
        sentences = [f"Here {'; '.join(clauses)}{independent}."] if clauses else []
        for name, child in children:
            given = joined(map(self._scalar, child.arguments), ", ").latex
            sentences.append(f"Given those, ${name}$ has the {child.law.name} law with the parameters ${given}$.")
        return " ".join(sentences)


def _law_in_words(law: EvaluatedLaw) -> str:
    if isinstance(law, Finite) and not isinstance(law, Binomial):
        values, masses = (joined(map(show_number, part), ", ").latex for part in zip(*law.outcomes, strict=True))
        return (
            f"takes the values ${values}$ with probabilities ${masses}$" if len(law.outcomes) > 1 else f"is ${values}$"
        )
    return f"has the law ${show_law(law).latex}$"
