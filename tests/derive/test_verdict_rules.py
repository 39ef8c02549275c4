"""Each verdict rule has a record that fires it, and one that differs in a single fact and does not."""

from dataclasses import fields, replace

import pytest

from derive.discourse import template
from derive.inquiry.edits import Edit, Slip
from derive.inquiry.evidence import Evidence, Gap, Missing, Repair, Result, View
from derive.results import Counterexample, Judgement, Verdict
from derive.scoping import Standing
from derive.terms import Claim, eq, scalar
from derive.verdicts import Record, decide
from derive.verdicts.rules import RULES

CLAIM = Claim(eq(scalar("a"), scalar("b")))
BROKEN = Judgement(Verdict.REFUTED, CLAIM, counterexample=Counterexample(note="a is not b"))
USUAL = Missing("symmetric", "Let $A$ be symmetric.", standard=True)
OF_EVIDENCE = {field.name for field in fields(Evidence)}


def mended(slip):
    return Repair(Edit(slip, template("a = a"), (1,), template("b"), template("a")), CLAIM)


def record(**facts):
    evidence = replace(Evidence(Result.FAILS, judgement=BROKEN), **{k: v for k, v in facts.items() if k in OF_EVIDENCE})
    return Record(evidence, **{k: v for k, v in facts.items() if k not in OF_EVIDENCE})


def on(*standings):
    return {"rests_on": frozenset(standings)}


SIGN, LETTER, TRANSPOSE = ({"repair": mended(slip)} for slip in (Slip.SIGN, Slip.LETTER, Slip.TRANSPOSE))
HOLDS, REPEATS, CLASH = ({"result": result} for result in (Result.HOLDS, Result.REPEATS, Result.CLASH))
EITHER, ASKED, DOUBT = {"may_be_given": True}, {"stands_alone": True}, {"doubt": "“sparse” was not understood"}
LARGE, LOOSE, ODD = {"gap": Gap.LARGE}, {"is_loose": True}, {"equals_after": True}
UNDECLARED, ONE_SIDED = {"undeclared": ("a",)}, {"one_sided": ("a",)}

# A rule's name, the facts that fire it, and the change that stops it.
CASES = [
    ("follows from a wrong line", HOLDS | on(Standing.WRONG), on(Standing.CONDITION)),
    ("repeats a claim", REPEATS | on(Standing.UNDECIDED), on(Standing.STATED)),
    ("repeats what is given", REPEATS, HOLDS),
    ("restates a condition", HOLDS | EITHER | on(Standing.LAPSED), on(Standing.STATED)),
    ("holds under an ended hypothesis", HOLDS | on(Standing.LAPSED), on(Standing.DISTANT)),
    ("holds unless later words change it", HOLDS | {"overtaken_by": "double it"}, {"overtaken_by": ""}),
    ("holds under a doubtful guess", HOLDS | {"fragile": "only for numbers"}, {"fragile": ""}),
    ("holds", HOLDS, {"result": Result.UNDECIDED}),
    ("shapes mended by an edit", CLASH | TRANSPOSE | DOUBT, LETTER),
    ("shapes that an edit would mend", CLASH | TRANSPOSE | EITHER, {"repair": None}),
    ("declared shapes clash", CLASH, {"may_broadcast": True}),
    ("a fault in quod", {"result": Result.FAULT} | EITHER, {"result": Result.UNREAD}),
    ("a condition that was not decided", {"result": Result.UNREAD} | EITHER, {"may_be_given": False}),
    ("shapes do not fit", {"result": Result.MISFIT}, CLASH),
    ("not read", {"result": Result.UNREAD}, EITHER),
    ("not exact", {"result": Result.INEXACT}, EITHER),
    ("not defined as declared", {"result": Result.UNDEFINED}, UNDECLARED),
    ("may not be defined", {"result": Result.UNDEFINED} | DOUBT, {"doubt": ""}),
    ("not decided", {"result": Result.UNDECIDED}, EITHER),
    ("goes on from a wrong side", {"after_wrong_side": True}, SIGN),
    ("repeats a slip", SIGN | {"repeats_a_slip": True}, {"repeats_a_slip": False}),
    ("the next value", EITHER | LARGE, {"is_arithmetic": True}),
    ("within rounding", {"gap": Gap.ROUNDING}, ASKED),
    ("holds under another reading", SIGN | {"excused": True}, {"excused": False}),
    ("one solution of several", {"solves": True}, {"differs_from_its_proof": True}),
    ("asked and needs an assumption", ASKED | {"missing": USUAL}, {"missing": replace(USUAL, standard=False)}),
    ("asked and fails", ASKED, {"reservation": "its side condition could not be read"}),
    ("asked and not all understood", ASKED | DOUBT, SIGN),
    ("asked and looks like a slip", ASKED | DOUBT | SIGN, LETTER),
    ("wrong arithmetic", LARGE | {"is_arithmetic": True}, LOOSE),
    ("wrong for the values given", LARGE | {"is_concluded": True}, DOUBT),
    ("doubtful numbers", {"gap": Gap.SMALL, "is_arithmetic": True}, {"is_arithmetic": False}),
    ("differs from the standard formula", SIGN | {"view": View.STANDARD}, {"repair": None}),
    ("mended by a sure edit", SIGN | DOUBT | {"is_displayed": True}, {"is_displayed": False}),
    ("differs from its proof", LETTER | DOUBT | {"differs_from_its_proof": True}, LOOSE),
    ("off by a constant", DOUBT | {"is_impossible": True}, {"view": View.PART}),
    ("odd one out and mended", ODD | LETTER | DOUBT, EITHER),
    ("missing assumption", {"missing": USUAL}, {"names_the_missing": True}),
    ("odd one out", ODD, ONE_SIDED),
    ("mended where all is understood", LETTER, on(Standing.DISTANT)),
    ("fails where all is declared", {"is_concluded": True}, {"gives_a_value": True}),
    ("mended by a sure edit but in doubt", SIGN | on(Standing.POSSIBLE), EITHER),
    ("mended but in doubt", LETTER | DOUBT, {"relates_quantities": True}),
    ("odd one out but in doubt", ODD | DOUBT, {"arbitrary_functions": True}),
    ("a condition", EITHER, {"may_be_given": False}),
    ("needs an assumption", DOUBT | {"missing": USUAL}, {"doubt": ""}),
    ("fails at an edge", {"at_edge": True}, {"at_edge": False}),
    ("described in words", DOUBT, {"doubt": ""}),
    ("undefined symbol", ONE_SIDED, {"one_sided": ()}),
    ("may be a condition", {}, {"is_concluded": True}),
]


def test_every_rule_has_a_case():
    assert [name for name, _, _ in CASES] == [rule.name for rule in RULES]


@pytest.mark.parametrize(("name", "facts", "change"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_fires_and_one_fact_stops_it(name, facts, change):
    fired = decide(record(**facts))
    assert fired.name == name
    assert "{" not in fired.explain(record(**facts))
    assert decide(record(**facts | change)).name != name


@pytest.mark.parametrize("facts", [facts for _, facts, _ in CASES if "result" not in facts])
def test_no_failing_step_is_accused_without_a_counterexample(facts):
    rule = decide(record(**facts, judgement=Judgement(Verdict.UNKNOWN, CLAIM)))
    assert rule.verdict in (Verdict.UNKNOWN, Verdict.GIVEN, Verdict.SUSPECT)
