"""From an obligation to its evidence: typing a written step, trying it, and looking for what would mend it.

posing       the step and its premises as typed claims, with the data of a model fixed for `fitting`
attempts     each reading under ever more premises, with a check on the `guesses` of one that holds
parts        smaller steps that imply it
diagnosis    why a step fails, and whether that is excused
repairs      `edits`, blind or from the `ratios` of its sides, and missing `assumptions`
numbers, regions, standard      worked examples, regions of stationarity, and formulas known by name
examination  all of these in order, to one record of `evidence`
"""

from derive.inquiry.evidence import Evidence
from derive.inquiry.examination import examine

__all__ = ["Evidence", "examine"]
