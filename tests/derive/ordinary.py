"""Statements as people write them, with an oracle for which a root of a negative number has no value.

The kernel and the evaluator cannot show each other a fault in what counts as defined. So these sources write LaTeX and
sentences, ask the public entry points, and judge the verdict with floats and tables of their own. Most statements are
true in the kernel's total arithmetic, which is what makes them tempting.
"""

import math
import tempfile
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

import derive
from derive import terms as T

CONFIRMED, ACCUSED = {"proved", "tested"}, {"refuted", "conditional"}
# No two are related, and none lies on the edge of a domain that the sources can write.
POINTS = (-7.3, -3.4, -2.6, -1.7, -1.23, -0.81, -0.37, -0.043, 0.031, 0.29, 0.77, 1.19, 1.61, 2.4, 3.7, 8.1)
OTHER_POINTS = (-6.1, -2.15, -0.59, -0.017, 0.053, 0.67, 2.83, 9.7)


class Case(NamedTuple):
    text: str
    verdict: str
    true: bool | None  # None where it would be fair neither to confirm nor to accuse it
    unlisted: bool = False  # confirmed on part of its domain, and the report does not say so

    @property
    def fault(self):
        if self.verdict in CONFIRMED:
            return "confirmed" if self.true is False else "domain not listed" if self.unlisted else ""
        return "accused" if self.verdict in ACCUSED and self.true else ""


def _asked(rng, latex, assume, true, *, restricted=False):
    text = f"{assume} {latex}"
    if assume and rng.random() < 0.2:
        import checks

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "note.md")
            path.write_text(f"{assume} Then\n$${latex}.$$\n", encoding="utf-8")
            verdicts = [str(finding.verdict) for finding in checks.check_document(path) if finding.line == 2]
        return Case(text, verdicts[-1] if verdicts else "unknown", true)
    judgement = derive.prove(latex, assume=assume)
    return Case(text, str(judgement.verdict), true, restricted and not judgement.assumptions)


def _value(function, *point):
    try:
        return function(*point)
    except (ValueError, ZeroDivisionError, OverflowError):
        return None


def _truth(left, right, points, *, stated):
    """Whether an equation may be confirmed, and whether it is defined on only part of the points."""
    pairs = [(_value(left, *point), _value(right, *point)) for point in points]
    both = [pair for pair in pairs if None not in pair]
    lopsided = any(pair.count(None) == 1 for pair in pairs)
    agree = all(math.isclose(*pair, rel_tol=1e-7, abs_tol=1e-9) for pair in both)
    return bool(both) and agree and not (stated and lopsided), len(both) < len(pairs)


ARGUMENTS = {
    "x": lambda x, y: x,
    "-x": lambda x, y: -x,
    "x - 1": lambda x, y: x - 1,
    "1 - x": lambda x, y: 1 - x,
    "x + 2": lambda x, y: x + 2,
    "3x": lambda x, y: 3 * x,
    "x^2": lambda x, y: x * x,
    "1 - x^2": lambda x, y: 1 - x * x,
    "x^2 - 4": lambda x, y: x * x - 4,
    "x^2 + 1": lambda x, y: x * x + 1,
    "y": lambda x, y: y,
    "x - y": lambda x, y: x - y,
    "xy": lambda x, y: x * y,
}
sqrt, log, exp = math.sqrt, math.log, math.exp
LAWS_OF_ROOTS = (
    (r"\sqrt{U} = \sqrt{-(U)}", lambda u, v: sqrt(u), lambda u, v: sqrt(-u)),
    (r"\log(U) = \log(-(U))", lambda u, v: log(u), lambda u, v: log(-u)),
    (r"\sqrt{U} = \sqrt{|U|}", lambda u, v: sqrt(u), lambda u, v: sqrt(abs(u))),
    (r"\sqrt{U} \sqrt{U} = U", lambda u, v: sqrt(u) ** 2, lambda u, v: u),
    (r"\sqrt{U} \sqrt{U} = |U|", lambda u, v: sqrt(u) ** 2, lambda u, v: abs(u)),
    (r"\sqrt{(U)^2} = |U|", lambda u, v: sqrt(u * u), lambda u, v: abs(u)),
    (r"\sqrt{4(U)} = 2\sqrt{U}", lambda u, v: sqrt(4 * u), lambda u, v: 2 * sqrt(u)),
    (r"\sqrt{(U)(V)} = \sqrt{U} \sqrt{V}", lambda u, v: sqrt(u * v), lambda u, v: sqrt(u) * sqrt(v)),
    (r"\sqrt{(U)(V)} = \sqrt{-(U)} \sqrt{V}", lambda u, v: sqrt(u * v), lambda u, v: sqrt(-u) * sqrt(v)),
    (r"\log((U)^2) = 2\log(U)", lambda u, v: log(u * u), lambda u, v: 2 * log(u)),
    (r"\log((U)^2) = 2\log|U|", lambda u, v: log(u * u), lambda u, v: 2 * log(abs(u))),
    (r"\log((U)(V)) = \log(U) + \log(V)", lambda u, v: log(u * v), lambda u, v: log(u) + log(v)),
    (r"\log\frac{U}{V} = \log(U) - \log(V)", lambda u, v: log(u / v), lambda u, v: log(u) - log(v)),
    (r"\exp(\log(U)) = U", lambda u, v: exp(log(u)), lambda u, v: u),
    (r"\exp(\log(U)) = |U|", lambda u, v: exp(log(u)), lambda u, v: abs(u)),
    (r"\frac{(U)(V)}{V} = U", lambda u, v: u * v / v, lambda u, v: u),
    (r"\frac{U}{\sqrt{U}} = \sqrt{U}", lambda u, v: u / sqrt(u), lambda u, v: sqrt(u)),
)
RANGES = {
    "S > 0": lambda s: s > 0,
    "S < 0": lambda s: s < 0,
    r"S \ne 0": lambda s: True,
    r"S \ne 1": lambda s: True,
    "S > 1": lambda s: s > 1,
    "|S| < 1": lambda s: abs(s) < 1,
    "|S| > 1": lambda s: abs(s) > 1,
    "0 < S < 1": lambda s: 0 < s < 1,
}


def _range(rng, name):
    written = rng.choice(list(RANGES))
    return f"Let ${written.replace('S', name)}$.", RANGES[written]


def roots_and_logarithms(rng):
    template, left, right = rng.choice(LAWS_OF_ROOTS)
    u, v = rng.sample(list(ARGUMENTS), 2)
    latex = template.replace("U", u).replace("V", v)
    used = u + (v if "V" in template else "")
    stated = rng.random() < 0.7
    ranges = [_range(rng, name) if stated and name in used else ("", lambda _: True) for name in "xy"]
    points = [
        (x, y) for x, y in product(POINTS, OTHER_POINTS + POINTS[::3]) if x != y and ranges[0][1](x) and ranges[1][1](y)
    ]

    def side(function):
        return lambda x, y: function(ARGUMENTS[u](x, y), ARGUMENTS[v](x, y))

    true, restricted = _truth(side(left), side(right), points, stated=stated)
    return _asked(rng, latex, " ".join(text for text, _ in ranges if text), true, restricted=restricted)


def series(rng):
    ratio, of = rng.choice(
        [("r", lambda r: r), ("-r", lambda r: -r), ("2r", lambda r: 2 * r), ("r^2", lambda r: r * r)]
    )
    first = rng.randint(0, 2)
    assume, allowed = _range(rng, "r") if rng.random() < 0.8 else ("", lambda _: True)
    converges = [abs(of(r)) < 1 for r in POINTS if allowed(r)]
    latex = rf"\sum_{{k={first}}}^\infty ({ratio})^k = \frac{{({ratio})^{first}}}{{1 - ({ratio})}}"
    return _asked(rng, latex, assume, all(converges) or not assume, restricted=not all(converges))


def integrals(rng):
    low, high = sorted(rng.sample(range(-3, 4), 2))
    body, twin, defined, twin_defined = rng.choice([
        (r"\log x", r"\log(-x)", low >= 0, high <= 0),
        (r"\log x", r"\log|x|", low >= 0, True),
        (r"\sqrt{x}", r"\sqrt{|x|}", low >= 0, True),
        (r"\frac{1}{x}", r"\frac{x}{x^2}", low * high > 0, low * high > 0),
        (r"\frac{1}{x^2}", r"\frac{1}{|x|^2}", low * high > 0, low * high > 0),
    ])  # fmt: skip
    area = rf"\int_{{{low}}}^{{{high}}}"
    return _asked(rng, rf"{area} {body}\,dx = {area} {twin}\,dx", "", defined and twin_defined)


def orders(rng):
    shift = rng.choice([-2, -1, 1, 2])
    name = rng.choice([r"\log", r"\sqrt"])
    inside = f"{{x + {shift}}}" if name == r"\sqrt" else f"(x + {shift})"
    at_zero = f"{{{abs(shift)}}}" if name == r"\sqrt" else f"({abs(shift)})"
    return _asked(rng, f"{name}{inside} - {name}{at_zero} = O(x)".replace("+ -", "- "), "", shift > 0)


def _inverse(matrix):
    if np.linalg.matrix_rank(matrix) < len(matrix):
        raise ValueError("singular")
    return np.linalg.inv(matrix)


# All are the pseudoinverse of X wherever they are defined.
PSEUDOINVERSES = {
    r"(X^\top X)^{-1} X^\top": lambda X: _inverse(X.T @ X) @ X.T,
    r"X^\top (X X^\top)^{-1}": lambda X: X.T @ _inverse(X @ X.T),
    r"(X^\top X X^\top X)^{-1} X^\top X X^\top": lambda X: _inverse(X.T @ X @ X.T @ X) @ X.T @ X @ X.T,
    r"X^\top X X^\top (X X^\top X X^\top)^{-1}": lambda X: X.T @ X @ X.T @ _inverse(X @ X.T @ X @ X.T),
}
SHAPES = {"": lambda n, p: True, " of full column rank": lambda n, p: n >= p, " with $n < p$": lambda n, p: n < p}


def inverses(rng):
    left, right = rng.choice(list(PSEUDOINVERSES)), rng.choice(list(PSEUDOINVERSES))
    before, after = rng.choice([("", ""), ("X ", ""), ("", " X"), ("X ", " X")])
    said = rng.choice(list(SHAPES))
    draws = [np.random.default_rng(1).normal(size=shape) for shape in ((3, 2), (2, 3)) if SHAPES[said](*shape)]
    true = any(all(_value(PSEUDOINVERSES[side], X) is not None for side in (left, right)) for X in draws)
    latex = f"{before}{left}{after} = {before}{right}{after}"
    return _asked(rng, latex, rf"Let $X$ be an $n \times p$ matrix{said}.", true)


# Each law's moments E|X|^k are finite for low < k < high, and its values are positive or not.
LAWS = {
    "N(0, 1)": (-1, math.inf, False),
    "N(2, 1)": (-1, math.inf, False),
    "t(1)": (-1, 1, False),
    "t(2)": (-1, 2, False),
    "t(5)": (-1, 5, False),
    r"\mathrm{Exponential}(1)": (-1, math.inf, True),
    r"\mathrm{Uniform}(1, 2)": (-math.inf, math.inf, True),
    r"\mathrm{Uniform}(-1, 1)": (-1, math.inf, False),
    r"\chi^2(1)": (-0.5, math.inf, True),
    "F(4, 2)": (-2, 1, True),
}
POWERS = {"X": 1, "X^2": 2, "X^3": 3, r"\frac{1}{X}": -1, r"\frac{1}{X^2}": -2, r"\sqrt{X}": 0.5, r"\log X": 0}
MOMENT_RULES = (
    ("E[2 U] = 2 E[U]", 1),
    ("E[U + 1] = E[U] + 1", 1),
    (r"\mathrm{Var}(U) \ge 0", 2),
    (r"\mathrm{Var}(3 U) = 9 \mathrm{Var}(U)", 2),
)


def moments(rng):
    law, quantity, (template, order) = rng.choice(list(LAWS)), rng.choice(list(POWERS)), rng.choice(MOMENT_RULES)
    low, high, positive = LAWS[law]
    power = POWERS[quantity]
    true = low < power * order < high and (positive or power not in (0, 0.5))
    return _asked(rng, template.replace("U", quantity), rf"Let $X \sim {law}$.", true)


def _scripted(statement, script, true):
    proof = derive.Proof(statement)
    proof.explains = False
    try:
        script(proof)
        verdict = str(proof.done().verdict)
    except ValueError:
        verdict = "unknown"
    return Case(repr(statement), verdict, true)


def scripts(rng):
    """Proofs that lean on the value of what has none, which the search would not think of."""
    x, c = T.scalar("x"), rng.choice([-4, -1, 0, 1, 4])
    kind = rng.choice(["witness", "value", "rival", "tangent"])
    if kind in ("witness", "value"):
        function, defined = rng.choice([(T.sqrt, c >= 0), (T.log, c > 0), (lambda u: 1 / u, c != 0)])
        body = T.eq(x, c) & T.eq(0 * function(x), 0) if kind == "witness" else T.eq(x, function(T.number(c)))
        value = c if kind == "witness" else function(T.number(c))
        return _scripted(T.exists(x, body), lambda proof: proof.exhibit(T.exists(x, body), [value], ""), defined)
    if kind == "tangent":
        return _scripted(T.eq(c * T.make(T.Op.TAN, T.PI / 2), 0), lambda proof: proof.axiom("angles"), False)
    body = rng.choice([x - T.log(x), x - 2 * T.sqrt(x) + 2 * T.indicator(x >= 0), x**2 + 1 / x**2])
    best = T.minimises(x, 1, body)

    def refute(proof):
        proof.unfold(best)
        with proof.suppose(best):
            proof.apply(proof.have(T.forall(x, T.substitute(body, {x: 1}) <= body), ""), rng.choice([0, -1]))
            proof.have(T.FALSE, "")

    return _scripted(~best, refute, False)


SOURCES = {
    source.__name__: source for source in (roots_and_logarithms, series, integrals, orders, inverses, moments, scripts)
}
