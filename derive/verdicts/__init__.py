"""From evidence to a verdict: one ordered table of named `rules` over a flat `record`."""

from derive.verdicts.record import Record
from derive.verdicts.rules import RULES, Rule, decide

__all__ = ["RULES", "Record", "Rule", "decide"]
