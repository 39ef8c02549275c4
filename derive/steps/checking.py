"""Putting each line of a calculation to the kernel. A line that it does not accept is left out, or marked as tested."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

from derive import kernel
from derive.evaluate import Effort, Outcome, trial
from derive.kernel import Theorem
from derive.latex.writing import to_latex
from derive.results import Step
from derive.steps.worksheet import STEPS_A_LINE, Calculation, Line, Rule, Worksheet
from derive.tactics.congruence import with_arguments_changed
from derive.tactics.context import Context, attempt
from derive.tactics.inference import reflexive, right_side
from derive.terms import Claim, Op, Term, body_at, eq, fresh, rebuild

TESTED = "; tested, not proved"
MOST_SKIPPED = 2
MOST_REWRITES = 3


class CheckedWorking(NamedTuple):
    steps: tuple[Step, ...]
    theorem: Theorem | None  # that the start equals the result, if the kernel accepted every line shown


def checked(sheet: Worksheet, calculation: Calculation, *, may_test: bool = False) -> CheckedWorking | None:
    """None if the result was not reached. With `may_test`, a line that the evaluator confirms is kept, and says so."""
    lines = _distinct(calculation)
    steps: list[Step] = []
    shown: list[Step] = []
    links: list[Theorem | None] = []
    left, place = calculation.start, 0
    while place < len(lines):
        ahead = range(place, min(place + 1 + MOST_SKIPPED * (not may_test), len(lines)))
        found = next(
            ((at, link) for at in ahead if (link := _link(sheet, left, lines[at], lines[place : at + 1]))), None
        )
        at, link = found or (place, None)
        statement, reason = eq(left, lines[at].term), _together(lines[place : at + 1])
        if link is None and not (may_test and is_tested(sheet, statement)):
            return None
        for lemma in (lemma for line in lines[place : at + 1] for lemma in line.lemmas):
            if proved := checked(sheet, lemma):
                shown += [] if set(proved.steps) <= set(shown) else proved.steps
        steps.append(Step(unshadowed(statement), reason + TESTED * (link is None), continues=bool(steps)))
        links.append(link)
        left, place = lines[at].term, at + 1
    accepted = [link for link in links if link]
    return CheckedWorking((*shown, *steps), kernel.chain(*accepted) if links and accepted == links else None)


def with_checked_lines(sheet: Worksheet, write: Callable[[Worksheet], Calculation]) -> tuple[Step, ...]:
    """The steps of a calculation, written again without a rule whenever the kernel cannot follow that rule."""
    sheet = copy(sheet)
    for _ in range(MOST_REWRITES):
        calculation = write(sheet)
        if found := checked(sheet, calculation):
            return found.steps
        rule = doubtful_rule(sheet, calculation)
        if rule is None:
            break
        sheet.avoided |= {rule}
    return ()


def doubtful_rule(sheet: Worksheet, calculation: Calculation) -> Rule | None:
    """The rule that wrote the first line that the kernel does not accept."""
    lefts = (calculation.start, *(line.term for line in calculation.lines))
    pairs = zip(lefts, calculation.lines, strict=False)
    return next((line.rule for left, line in pairs if not _link(sheet, left, line, [line])), None)


def is_tested(sheet: Worksheet, statement: Term) -> bool:
    return trial(Claim(statement, sheet.claim.hypotheses), effort=Effort.QUICK).outcome is Outcome.HELD


def unshadowed(term: Term, outer: frozenset[Term] = frozenset()) -> Term:
    """With an index of its own for a sum that stands inside another."""
    if term.op not in (Op.SUM, Op.PRODUCT):
        return term if term.op is Op.NAMED else rebuild(term, [unshadowed(arg, outer) for arg in term.args])
    index = fresh(term.args[0], outer | term.free)
    return rebuild(term, [index, *term.args[1:3], unshadowed(body_at(term, index), outer | {index})])


def _distinct(calculation: Calculation) -> list[Line]:
    """Without the lines that would be printed just as the one before is."""
    lines: list[Line] = []
    for line in calculation.lines:
        if to_latex(line.term) != to_latex(lines[-1].term if lines else calculation.start):
            lines.append(line)
        elif lines:
            lines[-1] = lines[-1]._replace(term=line.term)
    return lines


def _together(lines: Sequence[Line]) -> str:
    reasons = list(dict.fromkeys(line.reason for line in lines))
    return "; ".join(reasons[:2])


def _link(sheet: Worksheet, left: Term, line: Line, passed: Sequence[Line]) -> Theorem | None:
    goal, context = eq(left, line.term), sheet.context
    if (_link, goal) not in context.notes:
        found = (sheet.within(STEPS_A_LINE, proof) for proof in _proofs(context, goal, passed))
        context.notes[_link, goal] = next((kernel.tautology(goal, theorem) for theorem in found if theorem), None)
    theorem: Theorem | None = context.notes[_link, goal]
    return theorem


def _proofs(context: Context, goal: Term, lines: Sequence[Line]) -> Iterator[Callable[[], Theorem]]:
    """By the normal form; by changing only the parts that the rule changed; and by the whole search."""
    facts = {fact.args[0]: (fact, tactic) for line in lines[::-1] for fact, tactic in line.facts[::-1]}

    def changed(context: Context, part: Term) -> Theorem | None:
        if part in facts and (theorem := attempt(facts[part][1], context, facts[part][0])):
            return theorem
        if part.op is Op.NAMED:
            inner = changed(context, part.args[0])
            return kernel.chain(reflexive(part), inner) if inner else None
        return attempt(with_arguments_changed, context, part, changed) if part.args else None

    def by_parts() -> Theorem:
        left = changed(context, goal.args[0]) or reflexive(goal.args[0])
        if same := attempt(context.algebra, eq(right_side(left), goal.args[1])):
            return kernel.chain(left, same)
        right = changed(context, goal.args[1]) or reflexive(goal.args[1])
        return kernel.chain(left, context.prove(eq(right_side(left), right_side(right))), right)

    yield lambda: context.algebra(goal)
    if facts:
        yield by_parts
    yield lambda: context.prove(goal)
