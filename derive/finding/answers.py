"""From a question to candidate answers, and from those to the one that the judge confirms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from derive.evaluate import Effort, trial
from derive.finding.question import Question
from derive.finding.wording import reworded
from derive.judge import certified, judge
from derive.kernel import Theorem, almost_surely, tautology
from derive.latex.writing import to_latex
from derive.latex.writing.propositions import printed_parts
from derive.results import Judgement, Step, Verdict
from derive.steps.calculation import calculated
from derive.steps.checking import MOST_REWRITES, TESTED, checked, doubtful_rule
from derive.steps.optima import OPTIMA, Candidate, Optimisation
from derive.steps.solving import Move, accepted, solutions, stacked
from derive.steps.sums import has_a_formula
from derive.steps.worksheet import (
    STEPS_A_LINE,
    Calculation,
    Line,
    Worksheet,
    is_closed,
    is_parameter,
    is_unworked,
    is_worked,
    mention,
)
from derive.tactics.context import attempt
from derive.tactics.search import with_fewest_assumptions
from derive.terms import Claim, Op, Term, all_of, eq, subterms, unnamed

MOST_CANDIDATES = 4
CONFIRMED = (Verdict.PROVED, Verdict.TESTED)


class Answer(NamedTuple):
    judgement: Judgement
    value: Term | None = None
    condition: Term | None = None  # what an optimum satisfies, where it has no closed form
    has_lines: bool = True  # its steps are those of a calculation, and not the search's own


def answer(question: Question) -> Answer:
    if question.equations:
        return _of_equations(question)
    return _of_optimum(question) if unnamed(question.term).op in OPTIMA else _of_expression(question)


def _best(answers: Iterator[Answer]) -> Answer | None:
    """The first that is proved line by line, or else the first that is proved, or else the first that is tested."""
    confirmed = []
    for found in islice(answers, MOST_CANDIDATES):
        if found.judgement.verdict is Verdict.PROVED and found.has_lines:
            return found
        confirmed += [found] * (found.judgement.verdict in CONFIRMED)
    return min(confirmed, key=lambda found: CONFIRMED.index(found.judgement.verdict), default=None)


def _unknown(question: Question, reason: str, steps: Sequence[Step] = ()) -> Answer:
    return Answer(Judgement(Verdict.UNKNOWN, None, reason, question.hypotheses, steps=tuple(steps)))


def _unconfirmed(question: Question, tried: Sequence[Answer], what: str) -> str:
    """Why the candidates will not do. None is shown, since none was confirmed."""
    if not tried:
        return what
    reason = tried[0].judgement.reason
    if tried[0].judgement.verdict is Verdict.UNKNOWN:
        return f"a formula was found, but it could be neither proved nor tested: {reason}"
    if tried[0].judgement.verdict is Verdict.CONDITIONAL:
        return f"a formula was found, but it needs more than is assumed: {reason}"
    return f"{what}: the one candidate fails on an instance of the assumptions"


def _of_expression(question: Question) -> Answer:
    term, tried = question.term, list[Answer]()
    sheet = Worksheet.about(term, question.hypotheses, question.labels)
    first = calculated(sheet, term)
    needs = [
        need for need in dict.fromkeys(sheet.convergence) if need.free and need.free <= sheet.claim.proposition.free
    ]
    if needs := [need for need in needs if need not in question.hypotheses and not sheet.holds(need)]:
        if any(sheet.holds(~need) for need in needs):
            return _unknown(question, f"it converges only if {mention(needs)}, which the assumptions rule out")
        return _of_expression(question._replace(hypotheses=(*question.hypotheses, *needs)))
    if _is_finished(sheet, term) and not first.lines and not question.symbols:
        return _unknown(question, f"there is nothing to work out in {mention([term])}, and no shorter form was found")

    def answers() -> Iterator[Answer]:
        for calculation in _calculations(sheet, first):
            lines = (*calculation.lines, *reworded(sheet, calculation.result, question.symbols))
            tried.append(_judged(question, sheet, Calculation(term, lines)))
            yield tried[-1]

    if found := _best(answers()):
        return found
    left = [part for part in subterms(first.result) if is_unworked(part) or has_a_formula(part)]
    what = f"no closed form was found for {mention(left[:1] or [term])}"
    partial = checked(sheet, first) if not tried else None
    return _unknown(question, _unconfirmed(question, tried, what), partial.steps if partial else ())


def _is_finished(sheet: Worksheet, term: Term) -> bool:
    """A moment such as Var(x) may stay, where nothing is assumed that would give it a value."""
    if is_parameter(term) or (term.op is Op.NAMED and is_parameter(term.args[0])):
        return not sheet.has_a_model(term) and sheet.value(term) is None
    return not is_unworked(term) and not has_a_formula(term) and all(_is_finished(sheet, arg) for arg in term.args)


def _calculations(sheet: Worksheet, first: Calculation) -> Iterator[Calculation]:
    """The rules' own, then those without each rule that the kernel could not follow, and then the prover's."""
    sheet, calculation = copy(sheet), first
    for _ in range(MOST_REWRITES):
        if _is_finished(sheet, calculation.result) or (
            is_closed(calculation.result) and not has_a_formula(first.start)
        ):
            yield calculation
        if (rule := doubtful_rule(sheet, calculation)) is None:
            break
        sheet.avoided |= {rule}
        calculation = calculated(sheet, first.start)
    value = sheet.value(first.start)
    if value is not None and _is_finished(sheet, value) and value is not first.result:
        yield Calculation(first.start, (Line(value, sheet.grounds(first.start) or "evaluating"),))


def _judged(question: Question, sheet: Worksheet, calculation: Calculation) -> Answer:
    statement = eq(calculation.start, calculation.result)
    claim = Claim(statement, question.hypotheses)
    sheet = sheet.towards(claim)
    lines = checked(sheet, calculation)
    judgement = _verdict(claim, lines.theorem if lines else None)
    if judgement.verdict is Verdict.TESTED:
        lines = lines or checked(sheet, calculation, may_test=True)
    return Answer(replace(judgement, steps=lines.steps) if lines else judgement, calculation.result, None, bool(lines))


def _verdict(claim: Claim, theorem: Theorem | None) -> Judgement:
    """From the theorem that the lines gave, or else as for any claim."""
    if theorem:
        theorem = tautology(claim.conclusion, almost_surely(theorem) if theorem.conclusion.is_random else theorem)
        judgement = attempt(
            certified, claim, with_fewest_assumptions(claim, theorem), (), trial(claim, effort=Effort.QUICK)
        )
        if judgement and judgement.verdict is Verdict.PROVED:
            return judgement
    return judge(claim)


def _concluded(claim: Claim, theorem: Theorem | None, reason: str, steps: Callable[[], Sequence[Step]]) -> Answer:
    judgement, value = _verdict(claim, theorem), printed_parts(claim.conclusion)[0].args[1]
    if judgement.verdict not in CONFIRMED:
        return Answer(judgement)
    last = Step(claim.conclusion, reason + TESTED * (judgement.verdict is Verdict.TESTED))
    shown = [step for step in steps() if step.statement is not last.statement or step.depth]
    return Answer(replace(judgement, steps=(*shown, last)), value)


def _in_symbols(sheet: Worksheet, value: Term, question: Question) -> Term:
    return Calculation(value, reworded(sheet, value, question.symbols)).result


def _of_optimum(question: Question) -> Answer:
    problem, tried = Optimisation(unnamed(question.term), question.hypotheses, question.labels), list[Answer]()

    def judged(candidate: Candidate) -> Answer:
        value = _in_symbols(problem.sheet, candidate.value, question)
        claim = Claim(eq(question.term, value), (*question.hypotheses, *problem.interior(candidate)))
        sheet = Worksheet(claim)
        theorem = sheet.within(2 * STEPS_A_LINE, lambda: problem.proof(sheet.context, candidate, value))
        tried.append(_concluded(claim, theorem, problem.conclusion, lambda: problem.steps(claim, candidate)))
        return tried[-1]

    if found := _best(map(judged, problem.candidates())):
        return found
    reason = _unconfirmed(question, tried, "no closed form was found")
    steps = problem.first_order_steps()
    if not steps or not all(map(is_worked, problem.conditions)):
        return _unknown(question, reason)
    return _unknown(question, reason, problem.within_region(steps))._replace(condition=all_of(*problem.conditions))


def _of_equations(question: Question) -> Answer:
    unknown, tried = question.term, list[Answer]()
    sheet = Worksheet.about(
        unknown, [part for part in question.hypotheses if part not in question.equations], question.labels
    )

    def judged(moves: Sequence[Move]) -> Answer:
        subject, value = moves[-1].equation.args
        claim = Claim(eq(subject, _in_symbols(sheet, value, question)), question.hypotheses)
        distinct = {move.equation: move for move in (Move(claim.conclusion, moves[-1].reason), *moves[::-1])}
        steps, theorem = accepted(Worksheet(claim), list(distinct.values())[::-1])
        given = [Step(equation, "given") for equation in question.equations if len(steps) < 2]
        tried.append(_concluded(claim, theorem, moves[-1].reason, lambda: [*given, *steps]))
        return tried[-1]

    ways = (solution.moves for solution in solutions(sheet, question.equations, [unknown, *question.others]))
    found = _best(judged(_ending_in(moves, unknown)) for moves in ways)
    if not found and not question.equations[1:] and (moves := stacked(sheet, question.equations[0], unknown)):
        found = _best(iter([judged(moves)]))
    what = f"no single closed form was found for ${to_latex(unknown)}$"
    return found or _unknown(question, _unconfirmed(question, tried, what))


def _ending_in(moves: Sequence[Move], unknown: Term) -> Sequence[Move]:
    """Up to the last move that gives this unknown."""
    return moves[: max(place for place, move in enumerate(moves, 1) if move.equation.args[0] is unknown)]
