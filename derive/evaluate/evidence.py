"""What a failed instance shows: the relation that breaks there, and the values of its two sides."""

from __future__ import annotations

from contextlib import suppress
from decimal import Decimal

from flint import fmpq, fmpq_poly

from derive.evaluate.chance.distributions import finite_law
from derive.evaluate.chance.expectation import mean
from derive.evaluate.display import Display, joined, show_number, words
from derive.evaluate.instances.plan import CellRole
from derive.evaluate.instances.world import World
from derive.evaluate.rules import Frame
from derive.evaluate.rules.calculus import low_order_terms
from derive.evaluate.rules.frame import DIFFERENCES
from derive.evaluate.rules.logic import TESTS, branches
from derive.evaluate.rules.optima import Quadratic, better_point, objective
from derive.evaluate.rules.probability import surely
from derive.evaluate.structure import parts_of
from derive.evaluate.values.arithmetic import Value, entries, equal, matrix, shape, subtract, total, zeros
from derive.evaluate.values.functions import square
from derive.evaluate.values.limits import METER, EvaluationError, Exhausted, Undecided, Undefined
from derive.evaluate.values.truth import FALSE
from derive.results import Counterexample, Shown
from derive.terms import Domain, Op, Term, unnamed
from derive.terms.ops import AVERAGING


def says_something(frame: Frame, term: Term) -> bool:
    """Whether a statement that holds does so for a better reason than an empty range or a false condition."""
    try:
        parts = branches(frame, term)
        if parts is None:
            return frame.truth(term) > 0 and not _sums_nothing(frame, term)
        return any(says_something(inner, part) for inner, part in parts)
    except Undefined:
        return False


def _sums_nothing(frame: Frame, term: Term) -> bool:
    """Whether it has sums whose limits depend on the instance, and all are empty."""
    sums = [part for part in parts_of(term) if part.op is Op.SUM]
    limits = [part.args[1:3] for part in sums if all(limit.free <= term.free for limit in part.args[1:3])]
    if not limits or any(limit.op is Op.INFINITY for pair in limits for limit in pair):
        return False
    return all((first.free or last.free) and frame.integer(first) > frame.integer(last) for first, last in limits)


def culprit(frame: Frame, term: Term) -> tuple[Frame, Term]:
    for inner, part in branches(frame, term) or ():
        try:
            if inner.truth(part) is FALSE:
                return culprit(inner, part)
        except Exhausted:
            raise
        except EvaluationError:
            continue
    return frame, term


def _largest_root(frame: Frame, term: Term) -> str:
    index, order, coefficient = term.args
    weights = [frame.bind(index, k).value(coefficient) for k in range(frame.integer(order), 0, -1)]
    if not weights or any(type(weight) is not fmpq for weight in weights):
        return ""
    moduli = [abs(root) for root, _ in fmpq_poly([*[-weight for weight in weights], 1]).complex_roots()]
    return f"The largest root has modulus ${show_number(max(moduli, key=float)).latex}$."


def _figures(frame: Frame, term: Term, display: Display) -> tuple[list[Value], str]:
    op, args = term.op, term.args
    if op is Op.NOT and args[0].op in TESTS:
        return _figures(frame, args[0], display)
    if op is Op.ROUNDS_TO and args[1].op is Op.NUMBER and term.data >= 0:
        printed = f"{Decimal(args[1].data.numerator) / args[1].data.denominator:.{term.data}f}"
        return [frame.value(args[0]), Shown(printed, printed)], ""
    if op is Op.ROOTS_INSIDE or (op is Op.NOT and args[0].op is Op.ROOTS_INSIDE):
        return [], _largest_root(frame, term if op is Op.ROOTS_INSIDE else args[0])
    if op in TESTS:
        return [frame.value(arg) for arg in args], ""
    if op in DIFFERENCES:
        found = DIFFERENCES[op](frame, term)
        if found.left is None:
            return [], f"{found.what.capitalize()}."
        return [found.left, found.right], f"The two values compare the {found.what}."
    if op is Op.ALMOST_SURELY:
        event = unnamed(args[0])
        outcome = surely(frame, event)[1]
        sides = [frame.value(arg) for arg in event.args] if event.op in TESTS else []
        if outcome is None and event.op is not Op.EQ:
            return sides, "It fails with positive probability."
        if outcome is None:
            gap = total(mean(square(cell)) for cell in entries(subtract(*sides)))
            return sides, f"The mean square of their difference is ${display.value(gap).latex}$."
        for side in sides:
            display.value(side)
        where = [
            f"${display.value(atom.polynomial).latex} = {display.value(point).latex}$"
            for atom, point in outcome.known.items()
            if atom in atom.roots
        ]
        near = "" if outcome.exhaustive else "and near "
        return [outcome(side) for side in sides], f"It fails at {near}the outcome {', '.join(where)}." if where else ""
    if op is Op.BIG_O:
        for order, part in enumerate(low_order_terms(frame, term)):
            if equal(part, zeros(*shape(part))) is FALSE:
                return (
                    [],
                    f"The remainder has the term of order {order}, with coefficient ${display.value(part).latex}$.",
                )
    if op in (Op.MINIMISES, Op.ONLY_MINIMISER):
        _, rival = better_point(frame, term, Quadratic.of(frame, args[0], objective(term)))
        if rival is not None:
            values = [frame.bind(args[0], frame.value(args[1])).value(args[2]), rival.value(args[2])]
            return values, f"The second value is reached at ${display.value(rival.value(args[0])).latex}$."
    return [], ""


def _members_used(world: World, frame: Frame, term: Term) -> dict[tuple[Term, tuple[int, ...]], None]:
    """The members of families that a reader needs in order to confirm the instance."""
    root = inner = world.fresh_frame()
    for variable, value in frame.bindings:
        inner = inner.bind(variable, value)
    asked = world.asked = {}
    finite = [fact.term for fact in world.plan.facts if not fact.variables and fact.statement.op not in AVERAGING]
    with suppress(EvaluationError):
        for part in term.args if term.op in TESTS else [term]:
            with suppress(Undefined):
                inner.value(part)
        for part in finite:
            root.value(part)
        for symbol, index in list(asked) if len(asked) < 50 else ():
            for recipe in world.plan.of(symbol, CellRole.VALUE, CellRole.PROCESS):
                if not recipe.cell.position and (bound := recipe.pattern.match(root, index)):
                    bound.value(recipe.value)
    world.asked = None
    return asked


def _as_table(values: list[tuple[Term, Value]], display: Display) -> tuple[dict[Term, Shown], str]:
    """Random symbols with few joint outcomes, as lists of the values that occur together."""
    random = [(symbol, value) for symbol, value in values if symbol.is_random]
    if not random or any(symbol.data.arity for symbol, _ in random):
        return {}, ""
    table = None
    with suppress(Exhausted), METER.allow(3000):
        table = finite_law([cell for _, value in random for cell in entries(value)])
    if table is None or not 1 < len(table) <= 8:
        return {}, ""
    shown, start = {}, 0
    for symbol, value in random:
        rows, columns = shape(value)
        listed = [display.value(matrix(rows, columns, point[start : start + rows * columns])) for point, _ in table]
        if symbol.data.domain is Domain.EVENT:
            listed = [words("yes" if part.text == "1" else "no") for part in listed]
        shown[symbol], start = joined(listed, " | ", r" \mid "), start + rows * columns
    masses = ", ".join(show_number(mass).latex for _, mass in table)
    return shown, f"The bars separate {len(table)} outcomes, whose probabilities are ${masses}$."


def shown_values(
    world: World, frame: Frame, symbols: list[Term], display: Display
) -> tuple[tuple[tuple[Term, Shown], ...], str]:
    """With a sentence that explains them, if they need one."""
    ordered = sorted(symbols, key=lambda symbol: symbol.data.domain is not Domain.SIZE)
    values = [(symbol, world.frame.value(symbol)) for symbol in ordered] + frame.bindings
    listed, legend = _as_table(values, display) if display.tabular else ({}, "")
    return tuple((symbol, listed.get(symbol) or display.value(value)) for symbol, value in values), legend


def counterexample(
    world: World, conclusion: Term, symbols: list[Term], undefined: tuple[int, str] | None = None
) -> Counterexample:
    """With `undefined`, the relation's side of that number has no value, for that reason."""
    frame, broken = world.frame, conclusion
    with suppress(Undecided):
        frame, broken = (frame, broken) if undefined else culprit(frame, broken)
    display = Display(symbol.name for symbol in symbols)
    display.relevant, display.tabular = _members_used(world, frame, broken), broken.op is not Op.ALMOST_SURELY
    values, legend = shown_values(world, frame, symbols, display)
    if undefined:
        sides = [words("undefined")] * 2
        sides[1 - undefined[0]] = display.value(frame.value(broken.args[1 - undefined[0]]))
        note = f"The {('left', 'right')[undefined[0]]} side is never defined: {undefined[1]}."
    else:
        try:
            figures, note = _figures(frame, broken, display)
        except EvaluationError:
            figures, note = [], ""
        sides = [display.value(figure) for figure in figures]
        while len(sides) == 2 and sides[0] == sides[1] and display.digits < 48 and broken.op is Op.EQ:
            display.digits *= 2
            sides = [display.value(figure) for figure in figures]
    left, right, *_ = [*sides, None, None]
    if broken.op is Op.ALMOST_SURELY:
        broken = broken.args[0]
    return Counterexample(values, broken, left, right, " ".join(filter(None, (note, legend, display.laws()))))
