r"""The verdict rules, in order. The first that applies decides.

Most equations that fail are not mistakes: they are conditions, or rest on something that was not understood. So a
counterexample alone accuses nobody. $\sum (x_i - \bar x)^2 = \sum x_i^2 + n \bar x^2$ is refuted because it holds with
one sign turned, and no unread hypothesis would make that so. `docs/accuracy.md` has the record of each
rule on real documents.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.inquiry.edits import Slip
from derive.inquiry.evidence import Evidence, Gap, Result, View
from derive.results import Cause, Verdict
from derive.scoping import Standing
from derive.verdicts.record import Record

GIVEN, UNKNOWN, SUSPECT = Verdict.GIVEN, Verdict.UNKNOWN, Verdict.SUSPECT
REFUTED, CONDITIONAL = Verdict.REFUTED, Verdict.CONDITIONAL
Condition = Callable[[Record, Evidence], object]


@dataclass(frozen=True)
class Rule:
    name: str
    applies: Condition
    verdict: Verdict | None  # None for the judge's own: proved, tested, or what it says of a step with no value
    reason: str = ""  # formatted with the record as `r` and its evidence as `e`
    cause: Cause | None = None

    def explain(self, record: Record) -> str:
        return self.reason.format(r=record, e=record.evidence)

    def is_supported(self, record: Record) -> bool:
        """A step that fails is accused only with a counterexample to show, and suspected with that or a repair."""
        if self.verdict in (GIVEN, UNKNOWN) or not record.is_a(Result.FAILS):
            return True
        return record.has_counterexample or (self.verdict is SUSPECT and record.evidence.repair is not None)


RULES: list[Rule] = []


def decide(record: Record) -> Rule:
    return next(rule for rule in RULES if rule.is_supported(record) and rule.applies(record, record.evidence))


def rule(verdict: Verdict | None, reason: str = "", cause: Cause | None = None) -> Callable[[Condition], Condition]:
    """Add a rule to the end of the table, under its function's name."""

    def add(applies: Condition) -> Condition:
        RULES.append(Rule(applies.__name__.replace("_", " "), applies, verdict, reason, cause))
        return applies

    return add


# Steps that hold


@rule(UNKNOWN, "it follows from a line that is wrong", Cause.INHERITED)
def follows_from_a_wrong_line(r: Record, e: Evidence) -> object:
    return r.is_a(Result.HOLDS, Result.REPEATS) and Standing.WRONG in r.rests_on


@rule(UNKNOWN, "it repeats a line that was not decided", Cause.UNDECIDED)
def repeats_a_claim(r: Record, e: Evidence) -> object:
    return r.is_a(Result.REPEATS) and Standing.UNDECIDED in r.rests_on


@rule(GIVEN, "it repeats what was given")
def repeats_what_is_given(r: Record, e: Evidence) -> object:
    return r.is_a(Result.REPEATS)


@rule(GIVEN)
def restates_a_condition(r: Record, e: Evidence) -> object:
    return r.is_a(Result.HOLDS) and r.may_be_given and (e.fragile or r.overtaken_by or Standing.LAPSED in r.rests_on)


@rule(UNKNOWN, "it holds under a hypothesis of an earlier case or section, which has ended", Cause.HYPOTHESIS)
def holds_under_an_ended_hypothesis(r: Record, e: Evidence) -> object:
    return r.is_a(Result.HOLDS) and Standing.LAPSED in r.rests_on


@rule(UNKNOWN, "it holds under an earlier hypothesis, which “{r.overtaken_by}” may have changed", Cause.PROSE)
def holds_unless_later_words_change_it(r: Record, e: Evidence) -> object:
    return r.is_a(Result.HOLDS) and r.overtaken_by


@rule(UNKNOWN, "{e.fragile}", Cause.PROSE)
def holds_under_a_doubtful_guess(r: Record, e: Evidence) -> object:
    return r.is_a(Result.HOLDS) and e.fragile


@rule(None)
def holds(r: Record, e: Evidence) -> object:
    return r.is_a(Result.HOLDS)


# Shapes that do not fit


@rule(REFUTED, "its shapes clash")
def shapes_mended_by_an_edit(r: Record, e: Evidence) -> object:
    is_sure = r.has_shape_repair or not r.doubt or (r.continues and not r.undeclared)
    return r.is_misshapen and e.repair and r.is_firm and is_sure


@rule(SUSPECT, "its shapes clash")
def shapes_that_an_edit_would_mend(r: Record, e: Evidence) -> object:
    return r.is_misshapen and e.repair


@rule(REFUTED, "its shapes clash")
def declared_shapes_clash(r: Record, e: Evidence) -> object:
    is_sure = r.stands_alone or not (e.may_broadcast or r.may_be_binomial)
    return r.is_a(Result.CLASH) and r.is_understood and is_sure


# Steps that were not decided


@rule(UNKNOWN, "{e.note}", Cause.FAULT)
def a_fault_in_quod(r: Record, e: Evidence) -> object:
    return r.is_a(Result.FAULT)


@rule(GIVEN)
def a_condition_that_was_not_decided(r: Record, e: Evidence) -> object:
    return r.may_be_given and not r.is_a(Result.FAILS)


@rule(UNKNOWN, "{e.note}", Cause.SHAPES)
def shapes_do_not_fit(r: Record, e: Evidence) -> object:
    return r.is_misshapen


@rule(UNKNOWN, "{e.note}", Cause.NOTATION)
def not_read(r: Record, e: Evidence) -> object:
    return r.is_a(Result.UNREAD)


@rule(UNKNOWN, "it is not an exact statement: {e.note}", Cause.INEXACT)
def not_exact(r: Record, e: Evidence) -> object:
    return r.is_a(Result.INEXACT)


@rule(None)
def not_defined_as_declared(r: Record, e: Evidence) -> object:
    is_declared = r.stands_alone or (r.has_symbols and not r.undeclared)
    return r.is_a(Result.UNDEFINED) and r.is_firm and is_declared and not r.doubt


@rule(UNKNOWN, "{e.judgement.reason}", Cause.HYPOTHESIS)
def may_not_be_defined(r: Record, e: Evidence) -> object:
    return r.is_a(Result.UNDEFINED)


@rule(UNKNOWN, "{e.note}", Cause.UNDECIDED)
def not_decided(r: Record, e: Evidence) -> object:
    return r.is_a(Result.UNDECIDED)


# From here on the step fails. First come the excuses.


@rule(UNKNOWN, "its left side is the one found wrong above", Cause.INHERITED)
def goes_on_from_a_wrong_side(r: Record, e: Evidence) -> object:
    return r.after_wrong_side and (e.equals_before or not e.repair)


@rule(UNKNOWN, "it repeats the slip of an earlier line", Cause.INHERITED)
def repeats_a_slip(r: Record, e: Evidence) -> object:
    return r.repeats_a_slip


@rule(GIVEN)
def the_next_value(r: Record, e: Evidence) -> object:
    return r.may_be_given and e.gap is not None and not e.is_arithmetic


@rule(UNKNOWN, "the two sides differ by no more than the rounding of its numbers may explain", Cause.INEXACT)
def within_rounding(r: Record, e: Evidence) -> object:
    return e.gap is Gap.ROUNDING and not r.stands_alone


@rule(UNKNOWN, "{e.reservation}", Cause.SHAPES)
def holds_under_another_reading(r: Record, e: Evidence) -> object:
    return e.excused and not r.may_be_given


@rule(UNKNOWN, "it satisfies an earlier condition, which has other solutions too", Cause.HYPOTHESIS)
def one_solution_of_several(r: Record, e: Evidence) -> object:
    return e.solves and not r.may_be_given and not r.differs_from_its_proof


# A formula that was asked about by itself


@rule(CONDITIONAL, "false as declared, and true under one more assumption: {e.missing.sentence}")
def asked_and_needs_an_assumption(r: Record, e: Evidence) -> object:
    return r.stands_alone and not r.uncertainty and r.lacks_a_usual_assumption


@rule(REFUTED)
def asked_and_fails(r: Record, e: Evidence) -> object:
    return r.stands_alone and not r.uncertainty and e.view is View.WHOLE


@rule(UNKNOWN, "it fails as read, but {r.doubt}", Cause.PROSE)
def asked_and_not_all_understood(r: Record, e: Evidence) -> object:
    return r.stands_alone and r.doubt and not r.has_telling_repair


@rule(SUSPECT, "it fails as read, but {r.doubt}")
def asked_and_looks_like_a_slip(r: Record, e: Evidence) -> object:
    return r.stands_alone and r.doubt


# Worked numbers


@rule(REFUTED)
def wrong_arithmetic(r: Record, e: Evidence) -> object:
    return e.gap is Gap.LARGE and e.is_arithmetic and r.is_firm


@rule(REFUTED)
def wrong_for_the_values_given(r: Record, e: Evidence) -> object:
    return e.gap is Gap.LARGE and r.is_understood and r.is_concluded


@rule(SUSPECT, "its numbers do not agree")
def doubtful_numbers(r: Record, e: Evidence) -> object:
    return e.gap is not None and e.is_arithmetic and not r.is_loose


# Alarms


@rule(REFUTED, "{e.note}")
def differs_from_the_standard_formula(r: Record, e: Evidence) -> object:
    return e.view is View.STANDARD and e.repair


@rule(REFUTED)
def mended_by_a_sure_edit(r: Record, e: Evidence) -> object:
    is_plain = r.is_equation or r.is_understood or (r.slip is Slip.DIRECTION and r.turns_plainly)
    # A formula in running text leans on its sentence far more than a displayed one does.
    stands_out = r.is_displayed or r.continues or not (r.uncertainty or e.one_sided)
    return r.has_telling_repair and r.is_firm and e.gap is None and is_plain and stands_out


@rule(REFUTED)
def differs_from_its_proof(r: Record, e: Evidence) -> object:
    return r.differs_from_its_proof and e.repair and r.is_firm


@rule(REFUTED)
def off_by_a_constant(r: Record, e: Evidence) -> object:
    return e.is_impossible and r.is_firm and e.gap is not Gap.SMALL and e.view is View.WHOLE and not e.reservation


@rule(REFUTED)
def odd_one_out_and_mended(r: Record, e: Evidence) -> object:
    return e.equals_after and e.repair and r.is_equation and not r.may_be_given


@rule(CONDITIONAL, "false as declared; it holds under one more assumption: {e.missing.sentence}")
def missing_assumption(r: Record, e: Evidence) -> object:
    is_likely = r.lacks_a_usual_assumption or (e.missing and not r.undeclared and not r.has_shape_repair)
    return is_likely and r.is_plain_identity and not r.names_the_missing and not e.one_sided


@rule(REFUTED)
def odd_one_out(r: Record, e: Evidence) -> object:
    return e.equals_after and r.is_understood and r.is_unexplained


@rule(REFUTED)
def mended_where_all_is_understood(r: Record, e: Evidence) -> object:
    is_declared = r.has_shape_repair or r.is_computation or not r.undeclared
    may_be_a_property = r.lacks_a_usual_assumption or (e.missing and e.one_sided)
    return e.repair and r.is_plain_identity and is_declared and e.gap is None and not may_be_a_property


@rule(REFUTED)
def fails_where_all_is_declared(r: Record, e: Evidence) -> object:
    may_be_known = e.arbitrary_functions or e.open_shapes or r.relates_probabilities or r.gives_a_value
    is_asserted = r.is_concluded or (r.is_displayed and r.is_meant_as_identity)
    return r.is_understood and is_asserted and r.is_unexplained and not (e.gap or r.undeclared or may_be_known)


# Suspicions


@rule(SUSPECT, "it fails as read, and one small edit mends it")
def mended_by_a_sure_edit_but_in_doubt(r: Record, e: Evidence) -> object:
    is_claimed = r.is_computation or not r.may_be_given
    return (
        r.has_telling_repair
        and (r.is_equation or r.slip is Slip.DIRECTION)
        and e.gap is None
        and is_claimed
        and not r.is_recomputed
    )


@rule(SUSPECT, "it fails as read, and one small edit mends it")
def mended_but_in_doubt(r: Record, e: Evidence) -> object:
    is_claimed = r.is_equation and r.is_meant_as_identity and not r.may_be_given
    return e.repair and is_claimed and not e.missing and e.gap is None


@rule(SUSPECT, "its right side differs from the sides before and after it, which are equal")
def odd_one_out_but_in_doubt(r: Record, e: Evidence) -> object:
    return e.equals_after and r.is_unexplained and not e.arbitrary_functions and not e.is_stronger


# Failures that say nothing against the author


@rule(GIVEN)
def a_condition(r: Record, e: Evidence) -> object:
    return r.may_be_given


@rule(UNKNOWN, "it holds under one more assumption: {e.missing.sentence}", Cause.HYPOTHESIS)
def needs_an_assumption(r: Record, e: Evidence) -> object:
    return e.missing


@rule(UNKNOWN, "it fails only in a special case, such as a zero, a tie or an unusual joint law", Cause.HYPOTHESIS)
def fails_at_an_edge(r: Record, e: Evidence) -> object:
    return e.at_edge


@rule(UNKNOWN, "it does not hold in general, but {r.uncertainty}", Cause.PROSE)
def described_in_words(r: Record, e: Evidence) -> object:
    return r.uncertainty and not (r.doubt_is_general and e.one_sided and not e.reservation)


@rule(UNKNOWN, "it does not hold in general, but nothing in force says what ${e.one_sided[0]}$ is", Cause.UNDEFINED)
def undefined_symbol(r: Record, e: Evidence) -> object:
    return e.one_sided


@rule(UNKNOWN, "it does not hold in general, but may be a condition, or rest on something unstated", Cause.HYPOTHESIS)
def may_be_a_condition(r: Record, e: Evidence) -> object:
    return True
