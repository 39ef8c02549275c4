r"""The verdict rules, in order. The first that applies decides.

Most equations that fail are not mistakes: they are conditions, or rest on something that was not understood. So a
counterexample alone accuses nobody. $\sum (x_i - \bar x)^2 = \sum x_i^2 + n \bar x^2$ is refuted because it holds with
one sign turned, and no unread hypothesis would make that so. A rule that is wrong more than once in twenty times on
real documents gives `suspect`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.inquiry.edits import Slip
from derive.inquiry.evidence import Gap, Result, View
from derive.results import Cause, Verdict
from derive.scoping import Standing
from derive.verdicts.record import Record

GIVEN, UNKNOWN, SUSPECT, REFUTED = Verdict.GIVEN, Verdict.UNKNOWN, Verdict.SUSPECT, Verdict.REFUTED
HOLDS, FAILS, REPEATS = Result.HOLDS, Result.FAILS, Result.REPEATS


@dataclass(frozen=True)
class Rule:
    name: str
    applies: Callable[[Record], object]
    verdict: Verdict | None  # None for the judge's own: proved, tested, or conditional on being defined
    reason: str = ""  # formatted with the record as `r` and its evidence as `e`
    cause: Cause | None = None

    def explain(self, record: Record) -> str:
        return self.reason.format(r=record, e=record.evidence)


_CONFIRMING = (
    Rule(
        "follows from a wrong line",
        lambda r: r.is_a(HOLDS, REPEATS) and Standing.WRONG in r.rests_on,
        UNKNOWN,
        "it follows from a line that is wrong",
        Cause.INHERITED,
    ),
    Rule(
        "repeats a claim",
        lambda r: r.is_a(REPEATS) and Standing.UNDECIDED in r.rests_on,
        UNKNOWN,
        "it repeats a line that was not decided",
        Cause.UNDECIDED,
    ),
    Rule("repeats what is given", lambda r: r.is_a(REPEATS), GIVEN, "it repeats what was given"),
    Rule(
        "restates a condition",
        lambda r: r.is_a(HOLDS) and r.may_be_given and (r.evidence.fragile or Standing.LAPSED in r.rests_on),
        GIVEN,
    ),
    Rule(
        "holds under an ended hypothesis",
        lambda r: r.is_a(HOLDS) and Standing.LAPSED in r.rests_on,
        UNKNOWN,
        "it holds under a hypothesis of an earlier case, example or section, which is not in force here",
        Cause.HYPOTHESIS,
    ),
    Rule(
        "holds under a doubtful guess",
        lambda r: r.is_a(HOLDS) and r.evidence.fragile,
        UNKNOWN,
        "{e.fragile}",
        Cause.PROSE,
    ),
    Rule("holds", lambda r: r.is_a(HOLDS), None),
)

_SHAPES = (
    Rule(
        "shapes mended by an edit",
        lambda r: (
            r.is_a(Result.CLASH, Result.MISFIT)
            and r.evidence.repair
            and r.is_firm
            and (r.has_shape_repair or not r.doubt or (r.continues and not r.undeclared))
        ),
        REFUTED,
        "its shapes clash",
    ),
    Rule(
        "shapes that an edit would mend",
        lambda r: r.is_a(Result.CLASH, Result.MISFIT) and r.evidence.repair,
        SUSPECT,
        "its shapes clash",
    ),
    Rule(
        "declared shapes clash",
        lambda r: r.is_a(Result.CLASH) and r.is_understood and (r.stands_alone or not r.evidence.may_broadcast),
        REFUTED,
        "its shapes clash",
    ),
)

_UNSETTLED = (
    Rule("a fault in Quod", lambda r: r.is_a(Result.FAULT), UNKNOWN, "{e.note}", Cause.FAULT),
    Rule("a condition that was not decided", lambda r: r.may_be_given and not r.is_a(FAILS), GIVEN),
    Rule("shapes do not fit", lambda r: r.is_a(Result.CLASH, Result.MISFIT), UNKNOWN, "{e.note}", Cause.SHAPES),
    Rule("not read", lambda r: r.is_a(Result.UNREAD), UNKNOWN, "{e.note}", Cause.NOTATION),
    Rule(
        "not exact", lambda r: r.is_a(Result.INEXACT), UNKNOWN, "it is not an exact statement: {e.note}", Cause.INEXACT
    ),
    Rule(
        "not defined as declared",
        lambda r: (
            r.is_a(Result.UNDEFINED)
            and not r.doubt
            and r.is_firm
            and (r.stands_alone or (r.has_symbols and not r.undeclared))
        ),
        None,
    ),
    Rule("may not be defined", lambda r: r.is_a(Result.UNDEFINED), UNKNOWN, "{e.judgement.reason}", Cause.HYPOTHESIS),
    Rule("not decided", lambda r: r.is_a(Result.UNDECIDED), UNKNOWN, "{e.note}", Cause.UNDECIDED),
)

_EXCUSING = (
    Rule(
        "goes on from a wrong side",
        lambda r: r.after_wrong_side and (r.evidence.equals_before or not r.evidence.repair),
        UNKNOWN,
        "its left side is the one found wrong above",
        Cause.INHERITED,
    ),
    Rule(
        "repeats a slip", lambda r: r.repeats_a_slip, UNKNOWN, "it repeats the slip of an earlier line", Cause.INHERITED
    ),
    Rule(
        "the next value",
        lambda r: r.may_be_given and r.evidence.gap is not None and not r.evidence.is_arithmetic,
        GIVEN,
    ),
    Rule(
        "within rounding",
        lambda r: r.evidence.gap is Gap.ROUNDING and not r.stands_alone,
        UNKNOWN,
        "the two sides differ by no more than the rounding of its numbers may explain",
        Cause.INEXACT,
    ),
    Rule(
        "holds under another reading",
        lambda r: r.evidence.excused and not r.may_be_given,
        UNKNOWN,
        "{e.reservation}",
        Cause.SHAPES,
    ),
    Rule(
        "one solution of several",
        lambda r: r.evidence.solves and not r.may_be_given and not r.differs_from_its_proof,
        UNKNOWN,
        "it satisfies an earlier condition, which has other solutions too",
        Cause.HYPOTHESIS,
    ),
)

_ACCUSING = (
    Rule(
        "asked, and needs an assumption",
        lambda r: r.stands_alone and not r.uncertainty and r.evidence.missing and r.evidence.missing.standard,
        Verdict.CONDITIONAL,
        "false as declared, and true under one more assumption: {e.missing.sentence}",
    ),
    Rule("asked, and fails", lambda r: r.stands_alone and not r.uncertainty and r.evidence.view is View.WHOLE, REFUTED),
    Rule(
        "asked, and not all understood",
        lambda r: r.stands_alone and r.doubt and not r.has_telling_repair,
        UNKNOWN,
        "it fails as read, but {r.doubt}",
        Cause.PROSE,
    ),
    Rule(
        "asked, and looks like a slip", lambda r: r.stands_alone and r.doubt, SUSPECT, "it fails as read, but {r.doubt}"
    ),
    Rule("wrong arithmetic", lambda r: r.evidence.gap is Gap.LARGE and r.evidence.is_arithmetic and r.is_firm, REFUTED),
    Rule(
        "wrong for the values given",
        lambda r: r.evidence.gap is Gap.LARGE and r.is_understood and r.is_concluded,
        REFUTED,
    ),
    Rule(
        "doubtful numbers",
        lambda r: r.evidence.gap is not None and r.evidence.is_arithmetic,
        SUSPECT,
        "its numbers do not agree",
    ),
    Rule(
        "differs from the standard formula",
        lambda r: r.evidence.view is View.STANDARD and r.evidence.repair,
        REFUTED,
        "{e.note}",
    ),
    Rule(
        "telling repair",
        lambda r: (
            r.has_telling_repair
            and r.is_firm
            and r.evidence.gap is None
            and (r.is_equation or r.is_understood or (r.slip is Slip.DIRECTION and r.turns_plainly))
        ),
        REFUTED,
    ),
    Rule("differs from its proof", lambda r: r.differs_from_its_proof and r.evidence.repair and r.is_firm, REFUTED),
    Rule(
        "off by a constant",
        lambda r: (
            r.evidence.is_impossible and r.is_firm and r.evidence.gap is not Gap.SMALL and r.evidence.view is View.WHOLE
        ),
        REFUTED,
    ),
    Rule(
        "odd one out, with a repair",
        lambda r: (
            r.evidence.equals_after and r.evidence.repair and r.is_equation and not r.is_loose and not r.may_be_given
        ),
        REFUTED,
    ),
    Rule(
        "missing assumption",
        lambda r: (
            r.evidence.missing
            and r.is_understood
            and r.is_meant_as_identity
            and not r.names_the_missing
            and (r.evidence.missing.standard or not (r.undeclared or r.has_shape_repair))
            and not r.evidence.one_sided
        ),
        Verdict.CONDITIONAL,
        "false as declared; it holds under one more assumption: {e.missing.sentence}",
    ),
    Rule(
        "odd one out",
        lambda r: r.evidence.equals_after and r.is_understood and not r.evidence.one_sided and not r.evidence.missing,
        REFUTED,
    ),
    Rule(
        "repair where all is understood",
        lambda r: (
            r.evidence.repair
            and r.is_understood
            and r.is_meant_as_identity
            and r.evidence.gap is None
            and not (r.evidence.missing and r.evidence.missing.standard)
            and (r.has_shape_repair or r.is_computation or not r.undeclared)
        ),
        REFUTED,
    ),
    Rule(
        "fails where all is declared",
        lambda r: (
            r.is_understood
            and r.is_meant_as_identity
            and not r.undeclared
            and not r.evidence.one_sided
            and not r.evidence.missing
            and not r.evidence.arbitrary_functions
            and not r.relates_probabilities
            and not r.gives_a_value
            and r.evidence.gap is None
        ),
        REFUTED,
    ),
    Rule(
        "telling repair, in doubt",
        lambda r: (
            (r.is_equation or r.slip is Slip.DIRECTION)
            and r.has_telling_repair
            and r.evidence.gap is None
            and not (r.may_be_given and not r.is_computation)
        ),
        SUSPECT,
        "it fails as read, and one small edit mends it",
    ),
    Rule(
        "repair, in doubt",
        lambda r: (
            r.evidence.repair
            and r.is_equation
            and r.is_meant_as_identity
            and not r.may_be_given
            and not r.evidence.missing
            and r.evidence.gap is None
        ),
        SUSPECT,
        "it fails as read, and one small edit mends it",
    ),
    Rule(
        "odd one out, in doubt",
        lambda r: (
            r.evidence.equals_after
            and not r.evidence.one_sided
            and not r.evidence.missing
            and not r.evidence.arbitrary_functions
            and not r.evidence.is_stronger
        ),
        SUSPECT,
        "its right side differs from the sides before and after it, which are equal",
    ),
)

_FAILING = (
    Rule("a condition", lambda r: r.may_be_given, GIVEN),
    Rule(
        "needs an assumption",
        lambda r: r.evidence.missing,
        UNKNOWN,
        "it holds under one more assumption: {e.missing.sentence}",
        Cause.HYPOTHESIS,
    ),
    Rule(
        "fails at an edge",
        lambda r: r.evidence.at_edge,
        UNKNOWN,
        "it fails only at a special value, such as a zero, a tie or a size of one",
        Cause.HYPOTHESIS,
    ),
    Rule(
        "described in words",
        lambda r: r.uncertainty,
        UNKNOWN,
        "it does not hold in general, but {r.uncertainty}",
        Cause.PROSE,
    ),
    Rule(
        "undefined symbol",
        lambda r: r.evidence.one_sided,
        UNKNOWN,
        "it does not hold in general, but nothing in force says what ${e.one_sided[0]}$ is",
        Cause.UNDEFINED,
    ),
    Rule(
        "may be a condition",
        lambda r: True,
        UNKNOWN,
        "it does not hold in general, but it may be a condition, or rest on something that is not stated",
        Cause.HYPOTHESIS,
    ),
)

RULES = (*_CONFIRMING, *_SHAPES, *_UNSETTLED, *_EXCUSING, *_ACCUSING, *_FAILING)


def decide(record: Record) -> Rule:
    """No step that fails is accused unless there is a counterexample to show, or suspected without that or a repair."""
    allowed = (
        rule
        for rule in RULES
        if rule not in _ACCUSING or record.has_counterexample or (rule.verdict is SUSPECT and record.evidence.repair)
    )
    return next(rule for rule in allowed if rule.applies(record))
