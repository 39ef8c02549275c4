"""From assertions to obligations: what is in scope at each step, and whether the step is a claim.

    steps        a sentence's relations, in the order in which to take them
    roles        given, a claim, or either
    entering     what each adds to the `environment`, for which of the `extents`, with a model's `conventions`
    usage        the types that a section's formulas show
    slicing      the part of the environment that bears on one step, as an `obligation`

Nothing here types a formula or tries it.
"""

from derive.scoping.obligation import Obligation, Premise, Standing, Task

__all__ = ["Obligation", "Premise", "Standing", "Task"]
