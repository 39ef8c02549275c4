"""The passes in order, for a whole text and for one formula with its assumptions.

    sentences ─► assertions ─► obligations ─► evidence ─► rulings
            discourse     scoping        inquiry      verdicts

`outline` parses the text, `walk` goes through its parts, and `chains` through the signs of one formula.
"""

from derive.checker.chains import Examiner
from derive.checker.outline import Closing, Event, MacroText, Opening, OutsideAssumption
from derive.checker.rulings import Ruling, Support
from derive.checker.walk import walk

__all__ = ["Closing", "Event", "Examiner", "MacroText", "Opening", "OutsideAssumption", "Ruling", "Support", "walk"]
