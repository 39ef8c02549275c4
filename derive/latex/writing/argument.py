"""The steps of a proof as running text.

    Proof. First suppose that Xᵀ(y − Xb) = 0. Take any a ∈ ℝᵖ. Then
        L(a) = L(b) + ‖X(a − b)‖²     expanding about b
             ≥ L(b).                  a square is not negative
    Conversely, suppose that b minimises L. Write g = Xᵀ(y − Xb). ...
    The claim follows.

The joining words ("Next", "Finally") only give the order. Why a step holds is said by its reason alone. A supposition
lasts to the end of its paragraph, and is indented where later steps could be thought to stand under it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from derive.latex.writing.blocks import (
    Block,
    DisplayedChain,
    DisplayedLink,
    Indented,
    Lead,
    Row,
    Tombstone,
    flow,
    formula_row,
    punctuated,
)
from derive.latex.writing.labels import Labels, Source
from derive.latex.writing.notation import listed
from derive.latex.writing.propositions import Printer, is_formula, plain, printed_parts, sides, to_latex
from derive.latex.writing.prose import as_prose
from derive.latex.writing.reasons import Cite, leading, reason_of, trailing
from derive.latex.writing.sentences import clauses, describe, formula_lines, joined
from derive.latex.writing.widths import is_inline
from derive.results import Step
from derive.terms import Op, Term, alike, all_of, make, subterms

_ARROWS = {Op.IFF: r"\iff", Op.IMPLIES: r"\implies"}
_JOINTS = ("Now", "Next,", "Also,")
_STRONGEST_FIRST = (Op.LT, Op.GT, Op.LE, Op.GE, Op.ROUNDS_TO, Op.EQ)
_COMPOUND = (Op.FORALL, Op.EXISTS, Op.IMPLIES, Op.IFF, Op.OR)
_Parts = list[str | DisplayedLink | Lead]


def argument(
    steps: Sequence[Step], heading: Lead, goal: Term | None, known: list[Term], cite: Cite, source: Source, closing: str
) -> list[Block]:
    """`goal` is what the steps prove, if anything, and `known` the labels that the reader has met."""
    narrator = _Narrator(goal, known, cite, source)
    steps = _gathered(steps)
    if all((step.reason, step.cites, step.supposed) == (steps[0].reason, steps[0].cites, False) for step in steps):
        together = all_of(*(step.statement for step in steps))
        steps = [replace(steps[0], statement=together)] if narrator.is_goal(together) else steps
    depth = min(step.depth for step in steps)
    closing = "The claim follows." if goal is not None and not reaches(steps, goal) else closing
    return narrator.passage(steps, depth, [heading], closing=closing, is_whole=True)


def reaches(steps: Sequence[Step], goal: Term) -> bool:
    """Whether each part of the goal is stated by a step, or by a chain, that stands under no supposition."""
    stated: list[Term] = []
    for unit in _units(steps, min(step.depth for step in steps)):
        if not unit[0].supposed and unit[0].depth == steps[0].depth:
            links = [plain(step.statement) for step in unit]
            stated += [part for link in links for part in printed_parts(link)]
            for end in range(2, len(links) + 1):
                signs = {link.op for link in links[:end]}
                if signs <= set(_STRONGEST_FIRST) - {Op.ROUNDS_TO}:
                    stated.append(
                        make(min(signs, key=_STRONGEST_FIRST.index), links[0].args[0], links[end - 1].args[1])
                    )
    stated += [make(Op.EQ, *part.args[::-1]) for part in stated if part.op is Op.EQ]
    return all(any(alike(part, other) for other in stated) for part in printed_parts(goal))


def taken(symbols: Sequence[Term]) -> str:
    r"""Such as "$a \in \mathbb{R}^p$", or "integers $i$ and $j$"."""
    if all(symbol.is_integer for symbol in symbols):
        return f"integer{'s' * bool(symbols[1:])} " + listed([f"${to_latex(symbol)}$" for symbol in symbols])
    return as_prose(Printer(symbols[0]).things(list(symbols), singular=True))


def supposition(step: Step) -> str:
    """Such as "suppose that $a = 0$", or "take any integer $j$ with $1 \\le j \\le p$"."""
    conditions = clauses([step.statement]) or ["it holds"]
    if not step.arbitrary or step.reason:
        return f"suppose that {joined(conditions)}"
    are_formulas = all(clause.count("$") == 2 and clause[0] == clause[-1] for clause in conditions)
    return f"take any {taken(step.arbitrary)} {'with' if are_formulas else 'such that'} {joined(conditions)}"


def ended(blocks: Sequence[Block]) -> list[Block]:
    """With the square that marks the end of a proof."""
    *earlier, last = blocks
    if isinstance(last, Indented):
        return [*earlier, Indented(tuple(ended(last.blocks)))]
    return [*earlier, last, Tombstone()]


def _gathered(steps: Sequence[Step]) -> list[Step]:
    """Simple statements in a row that hold for one reason, as one step."""
    merged: list[Step] = []
    for place, step in enumerate(steps):
        last = merged[-1] if merged else None
        pair = (last, step) if last and last.depth == step.depth and not step.arbitrary else ()
        is_chained = any(other.continues for other in (*pair, *steps[place + 1 : place + 2]))
        parts = [part for one in pair for part in printed_parts(one.statement)]
        are_plain = not any(one.supposed for one in pair) and not any(part.op in _COMPOUND for part in parts)
        if last and pair and are_plain and not is_chained:
            is_same = (step.reason, step.cites) == (last.reason, last.cites)
            if is_same or (step.reason == "likewise" and last.cites and not last.reason and not step.cites):
                merged[-1] = replace(last, statement=all_of(*printed_parts(last.statement), step.statement))
                continue
        merged.append(step)
    return merged


class _Narrator:
    def __init__(self, goal: Term | None, known: list[Term], cite: Cite, source: Source) -> None:
        self.goal, self.known, self.cite, self.source = goal, list(known), cite, source
        self.is_solving = False

    def labels(self, steps: Sequence[Step]) -> Labels:
        new = Labels([step.statement for step in steps], self.known, self.source)
        self.known += new.all
        return new

    def passage(
        self, steps: Sequence[Step], depth: int, pending: _Parts, *, closing: str = "", is_whole: bool = False
    ) -> list[Block]:
        """The steps at this depth in order. `pending` is the start of their first paragraph."""
        blocks: list[Block] = []
        units = _units(steps, depth)
        told, joint = 0, "We have" if is_whole else "Then"
        suppositions = [unit[0] for unit in units if unit[0].supposed and unit[0].depth == depth]
        cases = [step.statement for step in suppositions if not step.arbitrary]
        for place, unit in enumerate(units):
            first, later = unit[0], units[place + 1 :]
            if first.depth > depth:
                opening = units[place - 1] if place and units[place - 1][0].supposed else []
                is_last = all(other[0].supposed or other[0].depth > depth for other in later)
                # A symbol that is taken goes out of use, and an induction says where it ends.
                is_closed = bool(opening and opening[0].arbitrary)
                words = self.supposing(opening, cases)
                # Conditions that are supposed for a reason are being solved, an equation to a line.
                self.is_solving = bool(opening and opening[0].reason and _is_lone_equation(opening[0]))
                if not (is_last or is_closed if is_whole else is_last and not suppositions[1:]):
                    blocks += [*flow(*pending), Indented(tuple(self.passage(unit, depth + 1, words)))]
                elif place <= 1 or not suppositions[1:]:
                    blocks += self.passage(unit, depth + 1, [*pending, *words])
                else:
                    blocks += [*flow(*pending), *self.passage(unit, depth + 1, words)]
                pending, joint = [], ""
            elif first.supposed:
                if not later or later[0][0].depth == depth:
                    pending, joint = [*pending, *self.supposing(unit, cases)], "Then"
            elif place == 0 and self.is_solving and len(steps) > 1 and all(map(_is_lone_equation, steps)):
                rows = [
                    formula_row(to_latex(one.statement))._replace(reason=reason_of(one, self.cite)) for one in steps
                ]
                rows = [row._replace(right=row.right + ",") for row in rows[:-1]] + rows[-1:]
                return [*flow(*pending, " Then"), punctuated(DisplayedChain(tuple(rows)), ".")]
            elif is_whole and not later and not unit[1:] and self.is_goal(first.statement):
                reason = trailing(reason_of(first, self.cite)) or (" directly" * (not place),)
                pending += [" The claim follows" if place else " This follows", *reason, "."]
            else:
                if symbols := [symbol for step in unit for symbol in step.arbitrary]:
                    pending, joint = [*pending, f" Take any {taken(symbols)}."], "Then"
                if labels := self.labels(unit):
                    pending, joint = [*pending, *labels.write()], "Then"
                if not joint:
                    is_final = not later and told > 1 and not closing
                    joint = "Finally," if is_final else _JOINTS[(told - 1) % 3 if told else 1]
                told += 1
                said, pending = self.saying(unit, joint, pending)
                blocks, joint = blocks + said, ""
        return blocks + flow(*pending, closing and " " + closing)

    def is_goal(self, statement: Term) -> bool:
        return self.goal is not None and set(printed_parts(statement)) == set(printed_parts(self.goal))

    def supposing(self, unit: list[Step], cases: list[Term]) -> _Parts:
        if not unit:
            return []
        step = unit[0]
        place = cases.index(step.statement) if step.statement in cases else 0
        words = supposition(step)
        opening = leading(reason := reason_of(step, self.cite))
        if not opening and place and self.are_converse(cases[place - 1], step.statement):
            opening = (" Conversely,",)
        elif not opening and cases[1:] and not step.arbitrary and len(set(cases)) == len(cases):
            opening = (" Now" if place else " First",)
        labels = self.labels(unit)
        return [
            *opening,
            " " + (words if opening else words[0].upper() + words[1:]),
            *((", where ", *labels.where()) if labels else ()),
            *(() if leading(reason) else trailing(reason)),
            ".",
        ]

    def are_converse(self, first: Term, second: Term) -> bool:
        both = {frozenset(printed_parts(first)), frozenset(printed_parts(second))}
        equivalences = [part for part in subterms(self.goal) if part.op is Op.IFF] if self.goal is not None else []
        return any({frozenset(printed_parts(side)) for side in part.args} == both for part in equivalences)

    def saying(self, unit: list[Step], joint: str, pending: _Parts) -> tuple[list[Block], _Parts]:
        """A step or a chain: the blocks that it completes, and the paragraph that it leaves open."""
        if unit[1:]:
            rows = []
            for place, step in enumerate(unit):
                left, sign, right = _link(step) or ("", "", to_latex(step.statement))
                rows.append(Row("" if place else left, f"{sign} {right}", reason_of(step, self.cite)))
            return [*flow(*pending, " " + joint), punctuated(DisplayedChain(tuple(rows)), ".")], []
        statement, reason = unit[0].statement, reason_of(unit[0], self.cite)
        opening = leading(reason)
        if opening and joint == "Then":
            opening = (" Then, " + str(opening[0]).lstrip()[0].lower() + str(opening[0]).lstrip()[1:], *opening[1:])
        if is_formula(statement) and not is_inline(to_latex(statement)):
            rows = [formula_row(line) for line in formula_lines(statement)]
            rows[-1] = rows[-1]._replace(reason=() if opening else reason)
            return [*flow(*pending, *(opening or (" " + joint,))), punctuated(DisplayedChain(tuple(rows)), ".")], []
        if statement.op is Op.FALSE:
            return [], [*pending, " This is a contradiction", *trailing(reason), "."]
        said = joined(clauses([statement]) or [describe(statement)])
        if opening and said.startswith("$") and re.search(r"\$,?$", "".join(map(str, opening))):
            said = "we have " + said if is_formula(statement) else "we find that " + said  # two formulas may not meet
        if opening:
            return [], [*pending, *opening, f" {said}."]
        if joint == "We have" and not is_formula(statement):
            joint = "Note that"
        return [], [*pending, f" {joint} {said}", *trailing(reason), "."]


def _units(steps: Sequence[Step], depth: int) -> list[list[Step]]:
    """Chains, runs of deeper steps, and single steps."""
    units: list[list[Step]] = []
    for is_deeper, run in groupby(steps, lambda step: step.depth > depth):
        if is_deeper:
            units.append(list(run))
            continue
        for place, step in enumerate(run):
            last = units[-1][-1] if place else None
            if last and step.continues and not last.supposed and _link(step) and _link(last):
                units[-1].append(step)
            else:
                units.append([step])
    return units


def _is_lone_equation(step: Step) -> bool:
    return not step.continues and not step.arbitrary and all(part.op is Op.EQ for part in printed_parts(step.statement))


def _link(step: Step) -> tuple[str, str, str] | None:
    term = plain(step.statement)
    return (to_latex(term.args[0]), _ARROWS[term.op], to_latex(term.args[1])) if term.op in _ARROWS else sides(term)
