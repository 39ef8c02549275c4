"""Trying a step under each way to use its context, from the least to the most.

The first setting under which the step holds confirms it, so a verdict lists no hypothesis that it can do without.
It fails only if it fails under all of them, and under every reading of each.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

from derive.evaluate import Effort, Outcome, Trial, trial
from derive.evaluate.values.limits import METER
from derive.inquiry.assumptions import Assumption, assumptions
from derive.inquiry.edits import Edit, Weight, edits
from derive.judge import judge
from derive.latex.reading import About, Kind, Node, ReadError, Scope, ShapeClash, mentions
from derive.prose.context import Context, Fact, Standing, variants
from derive.prose.posing import Posed, Setting, everything, of_this_section, pose, scope_of
from derive.results import Judgement, Verdict
from derive.terms import AVERAGING, ONE, SCALAR, Claim, Op, Term, TermError, eq, subterms, zeros

MAX_READINGS = 4
MAX_EDITS = {Weight.TELLING: 90, Weight.FAIR: 40, Weight.WEAK: 70}
# Definitions pile up. A step that is larger than this once they are written out is only tested.
MAX_PROVED_SIZE = 400
MAX_PROVED_NESTING = 3
MAX_WORK = 200_000  # the evaluator's steps, for one search among edits or assumptions
MAX_UNDECIDED = 2  # trials of one step that end without an answer: these are the slow ones
_LAYOUT = re.compile("laid out|are rows")
MATRIX_NOTATION = re.compile(r"\\top|\^\{T\}|\\mathbf|\\boldsymbol|\{(tr|det)\}|[A-Z][a-z]*\)?\^\{-1\}")
HOLDS = (Verdict.PROVED, Verdict.TESTED)


@lru_cache(maxsize=512)
def _metered(claim: Claim) -> tuple[Trial, int]:
    before = METER.used
    return trial(claim, effort=Effort.QUICK), METER.used - before


def quickly(claim: Claim) -> Trial:
    return _metered(claim)[0]


def _cost(claim: Claim) -> int:
    return _metered(claim)[1]


@lru_cache(maxsize=64)
def thoroughly(claim: Claim) -> Trial:
    return trial(claim)


@dataclass
class Examination:
    step: Node
    posed: Posed | None = None  # the claim that held; otherwise the fullest one that failed; otherwise the first
    judgement: Judgement | None = None  # only if it held
    failures: list[Posed] = field(default_factory=list)  # under all that is stated, and then under more
    error: ReadError | None = None
    clashing: Setting | None = None  # under which the error arose
    clashes_afresh: bool = False  # even without what earlier sections and distant paragraphs declared
    undecided: Trial | None = None
    reservations: list[str] = field(default_factory=list)  # why a failure may not be the whole story

    @property
    def held(self) -> bool:
        return self.judgement is not None


@dataclass(frozen=True)
class Repair:
    edit: Edit
    claim: Claim

    @property
    def hint(self) -> str:
        return f"did you mean ${self.edit.new.latex}$ for ${self.edit.old.latex}$?"


def examine(context: Context, step: Node, asides: Sequence[Node] = ()) -> Examination:
    conditions = _related(context, step)
    whole = everything(context, [step, *(node for fact in conditions for node in fact.nodes)], asides)
    found = _examine(context, step, whole, conditions)
    own = of_this_section(context, whole, near=found.error is not None)
    if found.held or own == whole:
        return found
    # A symbol may have a new meaning here without anyone saying so.
    afresh = _examine(context, step, own, conditions)
    if afresh.held or (found.posed is None and not isinstance(found.error, ShapeClash)):
        return afresh
    if (
        afresh.failures
        and not afresh.reservations
        and found.error is None
        and (found.reservations or not found.failures)
    ):
        afresh.reservations.append("it could not be decided together with what earlier sections say of its symbols")
        return afresh
    found.clashes_afresh = isinstance(afresh.error, ShapeClash)
    if found.failures:
        found.failures[:0] = afresh.failures[-1:]
    return found


def _examine(context: Context, step: Node, whole: Setting, conditions: list[Fact]) -> Examination:
    found = Examination(step)
    settings = list(dict.fromkeys(_settings(context, whole, conditions)))
    tried: set[Claim] = set()
    hard = 0
    for setting in settings:
        is_stated = setting is settings[0]
        if found.failures and _adds_nothing(setting, settings[0]):
            continue
        try:
            candidates = _in_layout(context, pose(scope_of(context, setting), step, setting, MAX_READINGS))
            first = next(candidates)
        except ReadError as error:
            if is_stated:
                found.error, found.clashing = error, setting
            continue
        if first.claim in tried:
            continue
        tried.add(first.claim)
        if is_stated and first.bare != first.claim and _holds_bare(found, first):
            return found
        if any(fact.unmet for fact in first.used) or (
            hard >= (1 if step.text == r"\sim" else MAX_UNDECIDED) and not is_stated
        ):
            result = Trial(
                Outcome.UNDECIDED, reason="no values were found that satisfy the hypotheses", unsatisfied=True
            )
        else:
            result = _try(found, first, candidates, is_stated)
            hard += result.outcome is Outcome.UNDECIDED
        if found.held:
            return found
        if result.unsatisfied and len(first.used) == 1:
            first.used[0].unmet = True
        is_fuller = setting.meanings == settings[0].meanings and setting.declared == settings[0].declared
        if is_stated:
            found.posed, found.undecided = first, result
        if result.outcome is not Outcome.REFUTED:
            if is_fuller and not is_stated and (not result.unsatisfied or _follows(first)):
                found.reservations.append("it could not be decided under all that the text says")
        elif is_stated or (is_fuller and found.failures):
            found.failures.append(first)
            found.posed = first
            if not first.complete:
                found.reservations.append("something that is said of its symbols could not be read together with it")
        elif found.failures and (_follows(first) or len(setting.meanings) > len(settings[0].meanings)):
            found.failures.insert(0, first)
    if found.posed and not found.failures and found.undecided and found.undecided.unsatisfied:
        bare = replace(found.posed, claim=found.posed.bare, used=())
        if bare.claim != found.posed.claim and quickly(bare.claim).outcome is Outcome.REFUTED:
            found.posed, found.failures = bare, [bare]
            found.reservations.insert(0, "no values were found that satisfy all that the text says of its symbols")
    return found


def is_vacuous(posed: Posed) -> bool:
    """Whether what was said of different examples may have added up to make anything true of them."""
    conclusion = posed.claim.conclusion
    if conclusion.op is not Op.EQ or len({fact.paragraph for fact in posed.used}) < 2:
        return False
    if not all(side.free for side in conclusion.args):
        return False
    left = conclusion.args[0]
    return quickly(Claim(eq(left, zeros(*left.shape)), posed.claim.hypotheses)).outcome is Outcome.HELD


def is_transposed(posed: Posed) -> bool:
    """Whether the reading lays derivatives out as rows."""
    return any(_LAYOUT.search(guess.sentence) for guess in posed.reading.guesses)


def _in_layout(context: Context, candidates: Iterator[Posed]) -> Iterator[Posed]:
    """The gradient for a vector is often a row. For a matrix it has the matrix's shape, unless the text says not."""
    found = False
    for posed in candidates:
        if is_transposed(posed) and not context.row_gradients:
            variables = (term.args[0] for term in subterms(posed.claim.conclusion) if term.op is Op.GRADIENT)
            if context.row_gradients is False or any(ONE not in variable.shape for variable in variables):
                continue
        found = True
        yield posed
    if not found:
        raise ShapeClash("a derivative has the shape of its variable, and the other side has the transposed shape")


def _holds_bare(found: Examination, posed: Posed) -> bool:
    """Most steps need no hypothesis. An equation that holds wherever it is defined may still need them for a proof."""
    _confirm(found, replace(posed, claim=posed.bare, used=()))
    if found.judgement is not None and found.judgement.verdict is Verdict.TESTED and found.step.text == "=":
        result = quickly(posed.claim)
        if result.outcome is Outcome.HELD and (judgement := _judged(posed.claim, result)).verdict is Verdict.PROVED:
            found.posed, found.judgement = posed, judgement
    return found.held


def _adds_nothing(setting: Setting, stated: Setting) -> bool:
    """Whether its conditions are only instances of what is stated anyway."""
    rows = [fact.nodes for fact in setting.facts if fact.where]
    return bool(rows) and setting.meanings == stated.meanings and {fact.nodes for fact in stated.facts}.issuperset(rows)


def _follows(posed: Posed) -> bool:
    return any(fact.where for fact in posed.used)


def _related(context: Context, step: Node) -> list[Fact]:
    keys = {other for key in context.through_definitions(mentions(step)) for other in variants(key)}
    return [fact for fact in context.conditions if fact.alive and not keys.isdisjoint(fact.keys)]


def _settings(context: Context, whole: Setting, conditions: list[Fact]) -> Iterator[Setting]:
    """The first is all that is stated outright."""
    firm = tuple(meaning for meaning in whole.meanings if meaning.standing is not Standing.POSSIBLE)
    defined = {meaning.signature.key for meaning in firm}
    known = tuple(fact for fact in whole.facts if fact.standing is Standing.STATED)
    # What is said of a defined symbol should follow from its definition, and may be hard to arrange if it does not.
    stated = tuple(
        fact
        for fact in known
        if fact.subjects.isdisjoint(defined) or (fact.build is None and fact.name in ("", "value"))
    )
    usual = tuple(fact for fact in whole.facts if fact.standing is not Standing.POSSIBLE)
    yield replace(whole, meanings=firm, facts=stated)
    yield replace(whole, meanings=firm, facts=usual)
    plain = tuple(fact for fact in stated if not fact.indices or fact.name)
    recent = [conditions[-1:], conditions[-2:-1], conditions[-2:], conditions] if conditions else []
    for rows in filter(None, recent):
        yield replace(whole, meanings=firm, facts=(*plain, *rows))
    yield whole
    if firm:
        yield replace(whole, meanings=(), facts=usual)
        for rows in filter(None, recent[::2]):
            yield replace(whole, meanings=(), facts=(*plain, *rows))


def _try(found: Examination, first: Posed, others: Iterator[Posed], is_stated: bool) -> Trial:
    """Try the readings of one setting until one holds. Gives the trial of the first."""
    result = _confirm(found, first, insist=is_stated)
    for posed in () if found.held or (result.outcome is Outcome.UNDECIDED and not is_stated) else others:
        if found.step.text != "=" and _has_sum(posed) and not _has_sum(first):
            continue  # only an equation can show that repeated indices are summed
        outcome = quickly(posed.claim).outcome
        if outcome is Outcome.HELD and _is_narrower(posed, first):
            if not MATRIX_NOTATION.search(found.step.latex):
                found.reservations.append("it holds if its symbols are scalars, and their shapes are not declared")
        elif outcome is Outcome.HELD:
            _confirm(found, posed)
        elif outcome is Outcome.UNDECIDED and is_stated and _choices(posed) != _choices(first):
            found.reservations.append("another reading of it could not be decided")
        if found.held:
            break
    return result


def _confirm(found: Examination, posed: Posed, *, insist: bool = False) -> Trial:
    """With `insist`, a claim that a quick trial cannot decide still goes to the judge, who may prove it."""
    result = quickly(posed.claim)
    if result.outcome is Outcome.HELD or (insist and result.outcome is Outcome.UNDECIDED and not result.unsatisfied):
        judgement = _judged(posed.claim, thoroughly(posed.claim))
        if judgement.verdict in HOLDS:
            found.posed, found.judgement = posed, judgement
        elif judgement.verdict is Verdict.REFUTED:
            return thoroughly(posed.claim)
        else:
            return replace(result, outcome=Outcome.UNDECIDED, reason=judgement.reason or result.reason)
    return result


def _judged(claim: Claim, tried: Trial) -> Judgement:
    size, nesting = _bulk(claim.conclusion, {})
    limit = MAX_PROVED_SIZE if tried.outcome is Outcome.HELD else MAX_PROVED_SIZE // 4
    return judge(claim, prove=size <= limit and nesting <= MAX_PROVED_NESTING, tried=tried)


def _bulk(term: Term, known: dict[Term, tuple[int, int]]) -> tuple[int, int]:
    """How many parts it has when written out, and how deeply its sums, tables and inverses nest."""
    if term not in known:
        parts = [_bulk(part, known) for part in term.args]
        nests = term.op in (Op.SUM, Op.TABLE, Op.INVERSE)
        known[term] = 1 + sum(size for size, _ in parts), nests + max((depth for _, depth in parts), default=0)
    return known[term]


def _has_sum(posed: Posed) -> bool:
    return any(term.op is Op.SUM for term in subterms(posed.claim.conclusion))


def _choices(posed: Posed) -> set[str]:
    """How a reading took the notation, apart from the shapes that it gave to symbols."""
    return {guess.sentence for guess in posed.reading.guesses if guess.about is not About.SYMBOL}


def _is_narrower(posed: Posed, first: Posed) -> bool:
    def has_matrices(one: Posed) -> bool:
        return any(symbol.shape != SCALAR for symbol in one.claim.conclusion.free)

    return has_matrices(first) and not has_matrices(posed)


def rescue(claim: Claim, denied: Collection[str] = (), only: Collection[str] = ()) -> Assumption | None:
    """The first usual assumption under which a false claim holds."""
    work = 0
    for assumption in assumptions(claim):
        if assumption.name in denied or (only and assumption.name not in only):
            continue
        if _holds(wider := assuming(claim, assumption)):
            return assumption
        if (work := work + _cost(wider)) > MAX_WORK:
            break
    return None


def assuming(claim: Claim, assumption: Assumption) -> Claim:
    return Claim(claim.conclusion, (*claim.hypotheses, *assumption.propositions))


def _holds(claim: Claim) -> bool:
    return quickly(claim).outcome is Outcome.HELD and thoroughly(claim).outcome is Outcome.HELD


def repair(
    context: Context, found: Examination, weights: Collection[Weight], strangers: Collection[str] = ()
) -> Repair | None:
    """The first edit of these weights after which the step holds and still says something."""
    failures = found.failures[-1:]
    failures += [posed for posed in found.failures[:-1] if posed.setting.meanings != failures[0].setting.meanings][:1]
    frames = [_frame(context, posed) for posed in failures]
    if not failures and found.clashing is not None:
        frames = [(scope_of(context, found.clashing), found.clashing)]
    symbols = [] if found.posed is None else _symbols_of(found.posed)
    work = 0
    for weight in sorted(weights, reverse=True):
        offered = (edit for edit in edits(found.step, symbols, strangers, weight) if not _says_nothing(edit))
        for edit in islice(offered, MAX_EDITS[weight]):
            for scope, setting in frames:
                try:
                    posed = next(_in_layout(context, pose(scope, edit.step, setting, 1)))
                except (ReadError, TermError, StopIteration):
                    continue
                if posed.reading.loose or _is_degenerate(posed, found) or _narrows(edit, posed):
                    continue
                if _holds(posed.claim):
                    return Repair(edit, posed.claim)
                if (work := work + _cost(posed.claim)) > MAX_WORK:
                    return None
    return None


def _frame(context: Context, posed: Posed) -> tuple[Scope, Setting]:
    """The symbols as one reading typed them, and only the facts that it used. Reading an edit then takes one pass."""
    scope = scope_of(context, posed.setting)
    scope.symbols.update(posed.reading.undeclared if all(key[-1] != "_" for key in posed.reading.undeclared) else {})
    return scope, replace(posed.setting, facts=posed.used)


def _symbols_of(posed: Posed) -> list[Node]:
    """Those of the claim that its definitions hide from the written step."""
    names = sorted(symbol.name for symbol in posed.claim.proposition.free if not symbol.data.arity)
    return [Node(Kind.NAME, name) for name in names if "_" not in name]


def _says_nothing(edit: Edit) -> bool:
    """Any equation can be "mended" into $a = a$."""
    step = edit.step.args[1] if edit.step.kind is Kind.LOGIC and edit.step.text == "implies" else edit.step
    if step.kind is not Kind.RELATION:
        return False
    left, right = (
        sorted(part.text for part in side.walk() if part.text and part.kind is not Kind.GROUP) for side in step.args
    )
    spelt = [re.sub(r"[(){}\[\] ]", "", side.latex) for side in step.args]
    return spelt[0] == spelt[1] or (edit.weight is Weight.WEAK and left == right)


def _narrows(edit: Edit, posed: Posed) -> bool:
    """Under $P^2 = P$, an inverse exists only for $P = I$, where anything holds."""
    inverts = edit.new.latex.count("^{-1}") > edit.old.latex.count("^{-1}")
    return inverts and any(one.op is Op.EQ and one.args[0].op not in AVERAGING for one in posed.claim.hypotheses)


def _is_degenerate(posed: Posed, found: Examination) -> bool:
    """Whether the edit holds only because it made the reader guess that a vector or a matrix is a scalar."""
    if found.posed is None:
        return False
    matrices = {symbol.name for symbol in found.posed.claim.conclusion.free if symbol.shape != SCALAR}
    return any(symbol.name in matrices and symbol.shape == SCALAR for symbol in posed.claim.conclusion.free)
