"""All that the rules may look at: the evidence on a step, and what its place in the text says about it."""

from __future__ import annotations

from dataclasses import dataclass

from derive.inquiry.edits import OF_SHAPES, TELLING, Slip
from derive.inquiry.evidence import Evidence, Result, View
from derive.scoping import Standing


@dataclass(frozen=True)
class Record:
    evidence: Evidence
    rests_on: frozenset[Standing] = frozenset()  # the standings of the premises that the evidence used
    may_be_given: bool = False  # its wording leaves open whether it is a claim
    is_concluded: bool = False  # "hence", an arrow, or a later line of a calculation
    continues: bool = False  # it is a later line of a calculation
    is_displayed: bool = False
    is_equation: bool = True
    is_computation: bool = False  # it works out a moment, a derivative or a sum
    relates_probabilities: bool = False  # as an assumption of independence would
    relates_quantities: bool = False  # one side has a symbol that the other lacks, as a condition would
    gives_a_value: bool = False  # it opens with a symbol alone, which may be meant anew
    redefines: bool = False  # it gives a symbol a second closed form, which may be a variant of the first
    is_recomputed: bool = False  # the same quantity was given another number before, so its inputs have changed
    may_be_binomial: bool = False  # it has a column of two entries, as some write a binomial coefficient
    doubt: str = ""  # what the text says of its symbols that was not understood
    overtaken_by: str = ""  # words that came after a hypothesis that it uses, and were not understood
    doubt_is_general: bool = False  # those words are about no symbol in particular
    undeclared: tuple[str, ...] = ()  # its symbols that the text says nothing about
    is_loose: bool = False  # the words allow it to be inexact, or its logarithms or angles to be in other units
    names_the_missing: bool = False  # the words mention the missing assumption, without saying of what
    after_wrong_side: bool = False  # the step before it in its chain was found wrong
    differs_from_its_proof: bool = False  # a theorem gives a symbol one formula, and its proof ends in another
    reverses_a_line: bool = False  # an undecided line bounds the same two sides, as in a proof that they are equal
    repeats_a_slip: bool = False  # the same edit has mended an earlier step
    stands_alone: bool = False  # it was asked about by itself, with all that it assumes

    def is_a(self, *results: Result) -> bool:
        return self.evidence.result in results

    @property
    def slip(self) -> Slip | None:
        return None if self.evidence.repair is None else self.evidence.repair.edit.slip

    @property
    def has_telling_repair(self) -> bool:
        if self.evidence.repair is not None and self.evidence.repair.is_explicable:
            return False
        return self.slip in TELLING or (self.slip is Slip.DIRECTION and not self.evidence.is_stronger)

    @property
    def turns_plainly(self) -> bool:
        """Whether an inequality can be blamed for its direction: two undecided bounds may both be true."""
        if Standing.UNDECIDED in self.rests_on:
            return not self.reverses_a_line
        return not self.evidence.arbitrary_functions

    @property
    def has_shape_repair(self) -> bool:
        return self.slip in OF_SHAPES

    @property
    def has_counterexample(self) -> bool:
        judgement = self.evidence.judgement
        return self.is_a(Result.FAILS) and judgement is not None and judgement.counterexample is not None

    @property
    def has_symbols(self) -> bool:
        r"""Numbers alone are undefined only by way of a convention, such as $0 \log 0 = 0$."""
        claim = None if self.evidence.judgement is None else self.evidence.judgement.claim
        return claim is not None and bool(claim.conclusion.free)

    @property
    def uncertainty(self) -> str:
        """The first reason to think that a failure is not the whole story."""
        return self.evidence.reservation or self.doubt

    @property
    def is_firm(self) -> bool:
        """Whether it is a claim, and fails under what the text states in so many words."""
        shaky = {Standing.POSSIBLE} if self.is_concluded else {Standing.POSSIBLE, Standing.UNDECIDED}
        return (
            self.rests_on.isdisjoint(shaky)
            and not self.is_loose
            and (self.continues or not self.evidence.is_stronger)
            and not self.may_be_given
            and not self.redefines
            and not self.is_recomputed
        )

    @property
    def is_understood(self) -> bool:
        """Whether the whole step was read, and all that is said of its symbols."""
        is_near = self.rests_on.isdisjoint((Standing.DISTANT, Standing.UNDECIDED))
        return (
            self.is_firm
            and is_near
            and not self.uncertainty
            and self.evidence.view is View.WHOLE
            and not self.evidence.at_edge
        )

    @property
    def is_meant_as_identity(self) -> bool:
        return self.is_concluded or self.is_computation or not self.relates_quantities

    @property
    def is_plain_identity(self) -> bool:
        return self.is_understood and self.is_meant_as_identity

    @property
    def is_unexplained(self) -> bool:
        """Whether neither an undefined symbol nor a missing assumption accounts for its failure."""
        return not self.evidence.one_sided and self.evidence.missing is None

    @property
    def lacks_a_usual_assumption(self) -> bool:
        return self.evidence.missing is not None and self.evidence.missing.standard

    @property
    def is_misshapen(self) -> bool:
        return self.is_a(Result.CLASH, Result.MISFIT)
