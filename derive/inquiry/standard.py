"""A definition: whether its shapes fit."""

from __future__ import annotations

from derive.inquiry.evidence import Evidence, Result
from derive.inquiry.posing import setting_for
from derive.latex.reading import ReadError, ShapeClash, read
from derive.scoping import Obligation


def examine_definition(obligation: Obligation) -> Evidence:
    setting = setting_for(obligation, distant=False)
    try:
        read(obligation.step.args[1], setting.scope)
    except ShapeClash as clash:
        return Evidence(Result.CLASH, note=clash.cause)
    except ReadError as error:
        return Evidence(Result.UNREAD, note=error.cause)
    return Evidence(Result.UNDECIDED)
