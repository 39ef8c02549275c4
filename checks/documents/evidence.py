"""What can be told of a step that has a counterexample: its form, and what may have been missed about it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from checks.documents.steps import Role, Step
from derive.inquiry.examination import (
    Examination,
    Repair,
)
from derive.latex.reading import Kind, Node, head, key, mentions
from derive.latex.reading.heads import letter_of
from derive.prose.context import Context, Standing, variants
from derive.prose.cues import SUPPOSING, Mood
from derive.prose.passage import is_constant
from derive.prose.posing import Posed
from derive.prose.supposing import is_moment, meaning_of
from derive.results import Verdict
from derive.terms import AVERAGING, RELATIONS, Op, Term, subterms

_ABOUT_CHANCE = {"independent", "iid", "uncorrelated", "normal", "stationary", "centred", "noise", "identical"}
_ABOUT_MATRICES = {"symmetric", "orthogonal", "orthonormal", "diagonal", "idempotent", "unit", "identity", "centred"}
_ASKING = {*AVERAGING, Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN, Op.SUM, Op.INTEGRAL, Op.PRODUCT} - {Op.ALMOST_SURELY}
_ASKING |= {Op.TRACE, Op.DET, Op.NORM, Op.INVERSE}
_BOLD = (r"\mathbf", r"\boldsymbol")
_TRIED = {"independent", "uncorrelated", "normal", "centred", "symmetric", "orthogonal"}


@dataclass(frozen=True)
class Surroundings:
    sides: tuple[Node, ...] = ()  # of the step's chain
    verdicts: tuple[Verdict, ...] = ()  # of the signs before it
    puzzles: int = 0  # equations of the section that were not understood


def may_define(step: Step) -> bool:
    written = head(step.relation.args[0])
    return step.is_equation and not step.is_continuation and written is not None and written.is_pattern


def is_meant(context: Context, step: Step) -> bool:
    """Whether the left side has its meaning from a model or from the prose, so that this is a claim about it."""
    known = meaning_of(context, *step.relation.args)
    if known is None and (written := head(step.relation.args[0])) is not None and written.subscripts:
        wholes = (meaning for name in variants(written.base) for meaning in context.meanings(name))
        return any(not whole.signature.indices and context.is_current(whole.section) for whole in wholes)
    if known is None:
        return False
    is_power = step.relation.args[0].latex == known.left.latex + "^{2}"
    return known.standing is Standing.USUAL or is_moment(known.body) or is_power


class Evidence:
    def __init__(self, context: Context, step: Step, found: Examination, posed: Posed, around: Surroundings) -> None:
        self.context, self.step, self.found, self.around = context, step, found, around
        self.posed, self.claim = posed, posed.claim
        self.quantities = sorted(
            (s for s in self.claim.conclusion.free if not s.is_integer or s.is_random), key=lambda s: s.name
        )
        self.doubts = list(self._doubts())
        self.strangers = [symbol for symbol in self.quantities if not self.is_declared(symbol)]

    # What the step looks like

    def sides(self) -> tuple[frozenset[Term], frozenset[Term]]:
        relations = (
            term for term in subterms(self.claim.conclusion) if term.op in (*RELATIONS, Op.BIG_O, Op.ROUNDS_TO)
        )
        term = next(relations, self.claim.conclusion)
        left, right = term.args if len(term.args) == 2 else (term, term)
        return left.free.intersection(self.quantities), right.free.intersection(self.quantities)

    def is_variant(self, mended: Repair) -> bool:
        """Whether this is another version of an earlier definition, such as the same with $n$ for $n - 1$."""
        step = self.step
        if not may_define(step) or step.role is Role.ASSERTED or step.node is not step.relation:
            return False
        known = meaning_of(self.context, *step.relation.args)
        if known is None or known.standing is not Standing.STATED:
            return any(fact.nodes == (mended.edit.step,) for fact in self.posed.used)
        return not self.context.is_current(known.section) or known.body == mended.edit.step.args[1]

    def only_sets_a_value(self) -> bool:
        """As in "the derivative ... $= 0$", or "$\\sigma^2 = Var(x) = 4$"."""
        step = self.step
        if not is_constant(step.relation.args[1]) or not step.is_equation:
            return False
        first = step.statement.chain.sides[0]
        differentiates = any(mark in first.latex for mark in (r"\partial", r"\nabla", r"\mathrm{d}", r"\frac{d", "'("))
        supposed = step.statement.mood in (*SUPPOSING, Mood.CONDITION)
        return supposed or (differentiates and step.relation.args[1].latex in ("0", r"\mathbf{0}"))

    def looks_given(self) -> bool:
        """Whether it has the form of a constraint: it ties down a symbol that only one side has."""
        step = self.step
        if any(is_constant(side) for side in step.relation.args):
            return True
        bare = (side for side in step.relation.args if (written := head(side)) and written.is_pattern)
        if not step.is_continuation and any(not meaning_of(self.context, side, side) for side in bare):
            return not is_meant(self.context, step)
        left, right = self.sides()
        tied = self.tied()
        unmoored = is_moment(step.relation.args[0]) and left.isdisjoint(tied) and not any(s.is_random for s in right)
        return bool(right - left - tied) or unmoored

    def tied(self) -> frozenset[Term]:
        """The symbols whose values the hypotheses link to others, and do not merely bound."""
        links = (Op.EQ, Op.DISTRIBUTED, Op.WHITE_NOISE, Op.MINIMISES)
        parts = (part for hypothesis in self.claim.hypotheses for part in subterms(hypothesis) if part.op in links)
        return frozenset().union(*(part.free for part in parts))

    def is_convincing(self, mended: Repair | None, looks_given: bool) -> bool:
        """Whether to refute a step of which nothing is in doubt, without a telling edit."""
        step, (left, right) = self.step, self.sides()
        if any(symbol in left ^ right for symbol in self.strangers) or (mended is None and right - left - self.tied()):
            return False
        if mended is None and any(is_constant(side) for side in step.relation.args) and not self._is_determined():
            return False
        if self.strangers:
            has_chance = any(symbol.is_random for symbol in self.quantities)
            if has_chance and not all(symbol.is_random for symbol in self.strangers):
                return False
            if self.around.puzzles and mended is None:
                return False
        if step.role is Role.ASSERTED:
            if may_define(step) and not meaning_of(self.context, *step.relation.args):
                return mended is not None or (not looks_given and not self.strangers) or self._is_process(left)
            return (
                mended is not None
                or not looks_given
                or not (self.strangers or self.around.puzzles or right - left - self.tied())
            )
        if may_define(step):
            return is_meant(self.context, step) and not self.strangers and (mended is not None or not looks_given)
        if not step.is_equation:
            return step.statement.math.display and not looks_given and not self.strangers and self._applies_operator()
        if mended is not None:
            return not self.strangers or self._applies_operator()
        return not looks_given and (self._applies_operator() or not self.strangers) and not self.around.puzzles

    def _is_determined(self) -> bool:
        """Whether definitions or laws could fix the value of the step, so that it need not be a constraint."""
        defined = any(self.context.meanings(name) for name in mentions(self.step.node))
        return defined or self.step.is_continuation or self.tied().issuperset(self.quantities)

    def brings_in(self, symbols: frozenset[Term]) -> bool:
        """Whether the right side uses one of these once, and plainly, so that no sign or factor could cancel it."""
        conclusion = self.claim.conclusion
        right = (conclusion.args[0] if conclusion.op is Op.ALMOST_SURELY else conclusion).args[-1]
        parts = list(subterms(right))
        if any(part.op in (*AVERAGING, Op.DERIVATIVE, Op.GRADIENT, Op.NAMED) for part in parts):
            return False
        written = [part.text for part in self.step.relation.args[1].walk()]
        is_run = any(part.kind is Kind.DOTS for part in self.step.relation.args[1].walk())
        return any(
            written.count(symbol.name.partition("_")[0]) == 1 or (is_run and symbol.data.arity) for symbol in symbols
        )

    def _is_process(self, left: frozenset[Term]) -> bool:
        process = self.context.process
        return process is not None and not self.strangers and any(symbol.name == process[1] for symbol in left)

    def _applies_operator(self) -> bool:
        """Whether the left side asks for something to be worked out."""
        return any(term.op in _ASKING for term in subterms(self.claim.conclusion))

    # What may have been missed

    def keys_of(self, symbol: Term) -> set[str]:
        name = key(symbol.name)
        alike = (other for other in variants(name) if not self.context.is_stale(other) and other in self.context.seen)
        return {
            name,
            name + "^{2}",
            *(other for other in alike if symbol.data.arity or letter_of(other) == letter_of(name)),
        }

    def is_declared(self, symbol: Term) -> bool:
        context = self.context
        name = key(symbol.name)
        names = self.keys_of(symbol) | ({name.partition("_")[0]} if name[-2:-1].isdigit() else set())
        sections = [context.accounted[other] for other in names if other in context.accounted]
        return any(context.is_current(section) for section in sections)

    def _doubts(self) -> Iterator[str]:
        context, step = self.context, self.step
        written = context.through_definitions(mentions(step.node))
        names = written.union(*map(self.keys_of, self.quantities))
        names -= {
            meaning.signature.key for meaning in self.posed.setting.meanings if meaning.standing is Standing.STATED
        }
        yield from (
            f"${name}$ may be constrained: {context.doubts[name]}" for name in sorted(names) if name in context.doubts
        )
        yield from self.found.reservations
        for meaning in self.posed.setting.meanings:
            if meaning.signature.key in written and not (meaning.pinned or context.is_current(meaning.section)):
                yield f"${meaning.left.latex}$ was defined in another section, and may mean something else here"
        if step.passage.gist.hedges:
            yield f"its sentence says “{step.passage.gist.hedges[0]}”, which was not understood"
        has_chance = any(symbol.is_random for symbol in self.quantities)
        has_matrices = any(symbol.shape[0].op is not Op.NUMBER for symbol in self.quantities)
        loose = context.stray & (
            (_ABOUT_CHANCE if has_chance else set()) | (_ABOUT_MATRICES if has_matrices else set())
        )
        # One of the usual assumptions alone is tried anyway.
        if len(loose) > 1 or loose - _TRIED:
            yield f"the text says “{min(loose)}”, and it is not clear of what"
        for first, second in permutations(self.quantities, 2):
            if first.shape == second.shape and second.name in (f"{font}{{{first.name}}}" for font in _BOLD):
                yield f"${first.name}$ and ${second.name}$ may be the same symbol"
        for symbol in self.quantities:
            decorated = symbol.name.startswith((r"\hat", r"\tilde", r"\bar", r"\dot")) or any(
                mark in symbol.name for mark in "*'"
            )
            if (decorated or symbol.data.smooth) and not self.is_declared(symbol):
                yield f"${symbol.name}$ is not defined"
        if any(
            meaning.standing is Standing.USUAL
            and meaning.signature.key in written
            and meaning.signature.key in (r"\sigma", r"\mu")
            for meaning in self.posed.setting.meanings
        ):
            yield "one of its symbols has only its usual meaning"

    def denied(self) -> set[str]:
        records = (self.context.symbols.get(name) for symbol in self.quantities for name in self.keys_of(symbol))
        return {tag for record in records if record is not None for tag in record.denied}
