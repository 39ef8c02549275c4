"""Trying one view of a step: each reading, under ever more of its premises, until one holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.discourse import Defines, Supposes
from derive.evaluate import Effort, Outcome, Trial, screen, trial
from derive.inquiry.evidence import Evidence, Result, View
from derive.inquiry.guesses import objection
from derive.inquiry.posing import Posed, Setting, at_one_outcome, informative_parts, pose, without_unreadable
from derive.inquiry.repairs import assuming, rescue
from derive.judge import judge, may_have_no_value
from derive.latex.reading import About, Kind, Misfit, Node, ReadError, ShapeClash
from derive.results import HOLDS, Judgement, Verdict
from derive.scoping import Obligation, Premise, Standing, Task
from derive.scoping.forms import calls, is_derivative, sides, sign_of
from derive.scoping.obligation import IN_FORCE
from derive.terms import Claim, Op, Term, TermError, subterms

# Definitions pile up. A step that is larger than this once they are written out is only tested.
MAX_PROVED_SIZE = 400
MAX_PROVED_NESTING = 3
_MOST_LINES = 2  # tried one at a time
_MOST_UNDECIDED = 2  # screens that end without an answer: these are the slow ones
_TACIT = ("usual", "range", "deviation")  # assumptions that go without saying
# These say nothing of the values that a symbol may take.
_OF_MOMENTS = frozenset(
    {"independent", "uncorrelated", "identical", "mean", "variance", "noise", "stationary", "model"}
)


@dataclass(frozen=True)
class Attempt:
    evidence: Evidence
    setting: Setting
    step: Node
    posed: Posed | None = None
    claims: tuple[tuple[Claim, tuple[int, ...]], ...] = ()  # those that fail, fullest last, each with its premises

    @property
    def result(self) -> Result:
        return self.evidence.result


def hypotheses(obligation: Obligation, *standings: Standing) -> list[int]:
    premises = enumerate(obligation.premises)
    return [place for place, (said, standing) in premises if isinstance(said, Supposes) and standing in standings]


def attempt(setting: Setting, step: Node, view: View = View.WHOLE, barred: frozenset[str] = frozenset()) -> Attempt:
    """No hypothesis about a symbol in `barred` is used: the step is a part of one that binds them."""
    try:
        return _attempt(setting, step, view, barred)
    except ReadError as error:
        if error.definition and (plainer := without_unreadable(setting, step)) is not None:
            return attempt(plainer, step, view, barred)
        result = (
            Result.CLASH
            if isinstance(error, ShapeClash)
            else Result.MISFIT
            if isinstance(error, Misfit)
            else Result.UNREAD
        )
        spot = next((part for part in step.walk() if part.span == error.span), Node(step.kind, span=error.span))
        used = tuple(setting.definitions_of(step))
        return Attempt(
            Evidence(
                result,
                view,
                used=used,
                note=error.cause,
                advice=error.remedy,
                spot=spot,
                may_broadcast=error.broadcasts,
            ),
            setting,
            step,
        )
    except TermError as error:
        return Attempt(Evidence(Result.UNREAD, view, note=str(error)), setting, step)


def _attempt(setting: Setting, step: Node, view: View, barred: frozenset[str]) -> Attempt:
    obligation = setting.obligation
    every = [place for place in hypotheses(obligation, *Standing) if _is_allowed(obligation, place, barred, view)]
    stated = [place for place in every if obligation.premises[place].standing in IN_FORCE]
    # Most steps need no hypothesis, beyond those that say where their symbols lie. The rest are costly to type.
    ranges = [place for place in stated if _is_range(obligation.premises[place].content)]
    plain = next(pose(setting, step, ranges, limit=1))
    if plain.reading.loose:
        if (plainer := without_unreadable(setting, step)) is not None:
            return _attempt(plainer, step, view, barred)
        return Attempt(Evidence(Result.INEXACT, view, note=plain.reading.loose), setting, step, plain)
    is_enough = len(ranges) < len(every) and screen(plain.under(ranges)[0]).outcome is Outcome.HELD
    if is_enough and (found := _settled(plain, ranges, view)) is not None:
        is_proved = found.evidence.judgement is not None and found.evidence.judgement.verdict is Verdict.PROVED
        if (is_proved and not may_have_no_value(plain.under(ranges)[0])) or len(ranges) == len(stated):
            return found
        if may_have_no_value(plain.under(ranges)[0]):
            return _under_premises(next(pose(setting, step, stated, limit=1)), stated, stated, view)
        return _settled(next(pose(setting, step, stated, limit=1)), stated, view) or found
    readings = pose(setting, step, every)
    first = next(readings)
    found = _under_premises(first, every, stated, view)
    if found.result is not Result.FAILS and not (found.result is Result.UNDECIDED and obligation.thorough):
        return found
    return _other_readings(found, readings, stated, view)


def _is_allowed(obligation: Obligation, place: int, barred: frozenset[str], view: View) -> bool:
    said, standing = obligation.premises[place]
    if not isinstance(said, Supposes) or not barred.isdisjoint(said.subjects if said.name in ("", "value") else ()):
        return False
    return standing is not Standing.WRONG or view is View.WHOLE


def _is_range(said: object) -> bool:
    """An equation is slow to arrange, and counts only if it gives a symbol a value that is not positive."""
    if not isinstance(said, Supposes) or said.name in _OF_MOMENTS:
        return False
    value = sides(said.nodes[0])[1]
    return said.nodes[0].text != "=" or (said.name == "value" and (value.kind is Kind.SIGNED or value.text == "0"))


def _selections(posed: Posed, every: list[int], stated: list[int]) -> Iterator[list[int]]:
    """What is in force; then that with what may be meant, with earlier lines, and with what no longer holds."""
    premises = posed.setting.obligation.premises

    def of(*standings: Standing) -> list[int]:
        return [place for place in every if premises[place].standing in standings and place not in posed.unread]

    yield stated
    lines = of(Standing.CONDITION, Standing.UNDECIDED)
    # An equation between derivatives cannot be arranged by choosing values, and is used by substitution instead.
    lines = [place for place in lines if not _is_worked_out(premises[place].content)]
    if posed.setting.obligation.task is Task.EITHER:
        yield [*stated, *lines[-2:]]
        return
    yield [*stated, *of(Standing.POSSIBLE)]
    yield from ([*stated, line] for line in reversed(lines[-_MOST_LINES:]))
    yield [*stated, *lines[-2:]]
    yield [*stated, *of(Standing.CONDITION)[-2 * _MOST_LINES :]]
    yield [
        *stated,
        *(place for place in of(Standing.LAPSED) if premises[place].name != "value"),
    ]
    yield [
        *stated,
        *[place for place in of(Standing.LAPSED) if premises[place].name == "value"][-2:],
    ]
    yield [*stated, *of(Standing.WRONG)[-1:]]


def _is_worked_out(said: object) -> bool:
    left, right = sides(said.nodes[0]) if isinstance(said, Supposes) else (None, None)
    return left is not None and right is not None and right.text != "0" and is_derivative(left)


def _under_premises(posed: Posed, every: list[int], stated: list[int], view: View) -> Attempt:
    premises = posed.setting.obligation.premises
    tried: dict[Claim, Trial] = {}
    failing: list[tuple[Claim, tuple[int, ...]]] = []
    reservation = _unread(posed, stated) or posed.reading.unrefutable
    for places in _selections(posed, every, stated):
        claim, taken = posed.under(places)
        if claim in tried or sum(one.outcome is Outcome.UNDECIDED for one in tried.values()) >= _MOST_UNDECIDED:
            continue
        tried[claim] = result = screen(claim)
        is_first = len(tried) == 1
        if result.outcome is Outcome.HELD or (
            is_first and result.outcome is Outcome.UNDECIDED and not result.seems_false
        ):
            judgement = _judged(posed, claim, result)
            if (found := _settled(posed, places, view, judgement)) is not None:
                return found
            if judgement.verdict is Verdict.REFUTED:
                tried[claim] = result = replace(result, outcome=Outcome.REFUTED, edge=_is_at_edge(claim))
            elif is_first:
                tried[claim] = result = replace(result, outcome=Outcome.UNDECIDED, reason=judgement.reason)
        standings = {premises[one.place].standing for one in taken if one.place is not None}
        # An ended property may be what a repair needs. An ended number or event would make almost any edit hold.
        is_example = any(_is_instance(premises[one.place]) for one in taken if one.place is not None)
        if (result.outcome is Outcome.REFUTED or result.seems_false) and not (
            is_example or Standing.WRONG in standings
        ):
            failing.append((claim, tuple(one.place for one in taken if one.place is not None)))
        elif result.outcome is not Outcome.REFUTED and not is_first and Standing.WRONG not in standings:
            reservation = reservation or "it could not be decided together with what earlier lines say of its symbols"
    claim, first = next(iter(tried.items()))
    if first.outcome is Outcome.REFUTED or first.seems_false:
        is_stronger, reservation = (
            bool(posed.reading.unrefutable),
            reservation or "no instance breaks it for certain" * first.seems_false,
        )
        evidence = Evidence(Result.FAILS, view, reservation=reservation, is_stronger=is_stronger, at_edge=first.edge)
        return _with_tacit(Attempt(evidence, posed.setting, posed.step, posed, tuple(failing)), stated)
    return _undecided(posed, claim, first, view)


def _is_instance(premise: Premise) -> bool:
    is_relation = premise.name in ("", "value") and premise.nodes[0].text not in (r"\succ", r"\succeq")
    return premise.standing is Standing.LAPSED and is_relation


def _is_at_edge(claim: Claim) -> bool:
    return trial(claim, effort=Effort.QUICK).edge or trial(claim).edge


def _undecided(posed: Posed, claim: Claim, tried: Trial, view: View) -> Attempt:
    """Where the hypotheses cannot be arranged, the step may still fail without them."""
    bare = posed.under(())[0]
    if bare != claim and tried.unsatisfied and screen(bare).outcome is Outcome.REFUTED:
        reservation = "no values were found that meet its hypotheses, which may contradict each other"
        return Attempt(
            Evidence(Result.FAILS, view, reservation=reservation), posed.setting, posed.step, posed, ((bare, ()),)
        )
    judgement = Judgement(Verdict.UNKNOWN, claim, tried.reason, claim.hypotheses)
    return Attempt(Evidence(Result.UNDECIDED, view, judgement, note=tried.reason), posed.setting, posed.step, posed)


def _unread(posed: Posed, stated: Sequence[int]) -> str:
    premises, reach = posed.setting.obligation.premises, posed.setting.reach(posed.step)
    missed = (premises[place].content for place in posed.unread if place in stated)
    for said in missed:
        if isinstance(said, Supposes) and not reach.isdisjoint(said.subjects):
            return f"what is said of ${said.nodes[0].latex}$ could not be read together with it"
    if posed.unread_asides:
        return "its side condition could not be read"
    functions = {
        said.left.factors[0].latex for said in posed.setting.definitions.values() if len(said.left.factors) > 1
    }
    uncalled = (part for part in posed.step.walk() if part.latex.rstrip("'") in functions and part.latex.endswith("'"))
    if any(all(call.args[0] is not part for call in calls(posed.step)) for part in uncalled):
        return "it speaks of functions, and not of their values"
    opaque = sorted(reach & posed.setting.opaque.keys())
    return f"the definition of ${opaque[0]}$ could not be read" if opaque else ""


def _with_tacit(failed: Attempt, stated: list[int]) -> Attempt:
    r"""An index is within its range, and a lone $\mu$ is the mean of the variable beside it, by convention."""
    posed, obligation = failed.posed, failed.setting.obligation
    if posed is None or obligation.task is not Task.CLAIM or not failed.claims:
        return failed
    tacit = rescue(failed.claims[0][0], only=_TACIT)
    if tacit is None or any(symbol.name in obligation.restricted for symbol in tacit.symbols):
        return failed
    if any(one is posed.conclusion or one.args[-1:] == (posed.conclusion,) for one in tacit.propositions):
        return failed
    found = _settled(posed, stated, failed.evidence.view, _judged(posed, assuming(failed.claims[0][0], tacit)))
    if found is None:
        return failed
    return replace(found, evidence=replace(found.evidence, conventions=(*found.evidence.conventions, tacit.sentence)))


def _other_readings(found: Attempt, readings: Iterator[Posed], stated: list[int], view: View) -> Attempt:
    reservation = found.evidence.reservation
    for posed in readings:
        if posed.reading.loose or (posed.step.text != "=" and _has_sum(posed) and not _has_sum(found.posed)):
            continue  # only an equation can show that repeated indices are summed
        outcome = screen(claim := posed.under(stated)[0]).outcome
        if outcome is Outcome.HELD and sign_of(posed.step) != "=":  # a few instances say little of an inequality
            outcome = trial(claim).outcome
        if outcome is Outcome.HELD and not posed.reading.doubtful and (other := _settled(posed, stated, view)):
            return other
        if outcome is Outcome.HELD:
            own = _choices(posed) - _choices(found.posed)
            excuse = f"it holds if {min(own)}" if own else "it holds if its symbols are numbers, which is not declared"
            evidence = replace(found.evidence, reservation=excuse, excused=True)
            return replace(found, evidence=evidence)
        if outcome is Outcome.UNDECIDED and _choices(posed) != _choices(found.posed):
            reservation = reservation or "another reading of it could not be decided"
    return replace(found, evidence=replace(found.evidence, reservation=reservation))


def _has_sum(posed: Posed | None) -> bool:
    return posed is not None and any(term.op is Op.SUM for term in subterms(posed.conclusion))


def _choices(posed: Posed | None) -> set[str]:
    """How a reading took the notation, apart from the shapes that it gave to symbols."""
    guesses = () if posed is None else posed.reading.guesses
    return {guess.sentence for guess in guesses if guess.about is not About.SYMBOL or "factor" in guess.sentence}


def _judged(posed: Posed, claim: Claim, screened: Trial | None = None) -> Judgement:
    """In a document, a step that the screen could not decide gets no fuller trial, and a search only if small."""
    obligation = posed.setting.obligation
    size, nesting = _bulk(claim.conclusion, {})
    is_open = screened is not None and screened.outcome is Outcome.UNDECIDED and not obligation.thorough
    size *= 4 if is_open else 1
    return judge(
        claim,
        tried=screened if is_open else None,
        prove=obligation.thorough or (size <= MAX_PROVED_SIZE and nesting <= MAX_PROVED_NESTING),
        effort=Effort.NORMAL if obligation.thorough else Effort.QUICK,
        stated=frozenset(symbol for symbol in claim.conclusion.free if symbol.name in obligation.universal),
    )


def _bulk(term: Term, known: dict[Term, tuple[int, int]]) -> tuple[int, int]:
    """How many parts it has when written out, and how deeply its sums, tables and inverses nest."""
    if term not in known:
        parts = [_bulk(part, known) for part in term.args]
        nests = term.op in (Op.SUM, Op.TABLE, Op.INVERSE)
        known[term] = 1 + sum(size for size, _ in parts), nests + max((depth for _, depth in parts), default=0)
    return known[term]


def _settled(posed: Posed, places: list[int], view: View, judgement: Judgement | None = None) -> Attempt | None:
    """The attempt, if the judge confirms the step or finds it undefined."""
    claim, taken = posed.under(places)
    judgement = judgement or _judged(posed, claim)
    broken = judgement.counterexample
    is_undefined = judgement.verdict is Verdict.CONDITIONAL or (broken is not None and "not defined" in broken.note)
    if judgement.verdict not in HOLDS and not is_undefined:
        return None
    relied = {part for assumption in judgement.assumptions for part in subterms(assumption)}
    needed = [one.place for one in taken if one.place is not None and not relied.isdisjoint(_as_claimed(one.term))]
    evidence = described(posed, needed, Result.UNDEFINED if is_undefined else Result.HOLDS, view)
    fragile = "it holds only if its symbols are numbers, which is not declared" * posed.reading.doubtful
    fragile = fragile or objection(posed, posed.setting.obligation.step, places)
    return Attempt(replace(evidence, judgement=judgement, fragile=fragile), posed.setting, posed.step, posed)


def _as_claimed(hypothesis: Term) -> Iterator[Term]:
    """The forms in which a claim may hold it."""
    for part in informative_parts(hypothesis):
        yield from (Claim(part).conclusion, at_one_outcome(Claim(part)).conclusion)


def described(posed: Posed, places: Sequence[int], result: Result, view: View) -> Evidence:
    """With the premises and the guesses that this reading rests on."""
    premises = posed.setting.obligation.premises
    nodes = [node for place in places for node in premises[place].nodes]
    definitions = [
        place for place, said in posed.setting.definitions_of(posed.step, *nodes).items() if isinstance(said, Defines)
    ]
    names = {symbol.name for symbol in posed.conclusion.free}
    guesses = [
        one for one in posed.reading.guesses if one.about is not About.SYMBOL or one.key in names or "_" in one.key
    ]
    return Evidence(
        result,
        view,
        used=tuple(sorted({*places, *definitions})),
        guesses=tuple(one.sentence for one in guesses if one.about is not About.CONVENTION),
        conventions=tuple(one.sentence for one in guesses if one.about is About.CONVENTION),
    )
