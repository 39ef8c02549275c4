"""From an obligation to its evidence.

The step is tried as written; then with earlier equations substituted into it; then, where it could not be read or
decided, with what was not read taken as arbitrary, and on the parts in which its sides differ. The first view that
holds confirms it. If none does, the best failing view is searched for a repair and for a missing assumption.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derive.discourse import Defines, Supposes
from derive.evaluate import Undecided
from derive.inquiry import parts
from derive.inquiry.attempts import Attempt, attempt, hypotheses
from derive.inquiry.diagnosis import diagnosed
from derive.inquiry.evidence import Evidence, Result, View
from derive.inquiry.fitting import with_data_fixed
from derive.inquiry.posing import setting_for
from derive.inquiry.regions import examine_region
from derive.inquiry.repairs import shape_repair
from derive.inquiry.standard import compare
from derive.judge import may_have_no_value
from derive.latex.reading import Kind, Node, ReadError, ShapeClash, mentions, read, relation
from derive.scoping import Obligation, Standing, Task
from derive.scoping.forms import (
    is_unreadable,
    sides,
)
from derive.scoping.obligation import IN_FORCE
from derive.terms import Declaration, Op, TermError, declare, subterms

_MOST_PARTS = 3
_MOST_OPAQUE = 4
_OPEN = (Result.UNREAD, Result.UNDECIDED, Result.MISFIT)
_MISSHAPEN = (Result.CLASH, Result.MISFIT)
_SETTLED = (Result.HOLDS, Result.REPEATS)


def examine(obligation: Obligation) -> Evidence:
    """A pure function: equal obligations have equal evidence. A fault in one step spares the rest of its document."""
    try:
        return _examine(obligation)
    except (RecursionError, MemoryError, OverflowError, Undecided):
        return Evidence(Result.UNDECIDED, note="it is too large or too deeply nested to check")
    except Exception as error:
        if obligation.thorough:
            raise
        return Evidence(
            Result.FAULT, note=f"Quod failed while checking this ({type(error).__name__}), which is a fault in Quod"
        )


def _examine(obligation: Obligation) -> Evidence:
    if obligation.task is Task.REGION:
        return examine_region(obligation)
    if obligation.task is Task.DEFINITION:
        return compare(obligation.step, obligation.names) or _of_definition(obligation)
    if not obligation.thorough and (place := _repeated(obligation)) is not None:
        follows = obligation.task is Task.CLAIM and obligation.premises[place].standing is Standing.CONDITION
        if follows and (again := attempt(setting_for(obligation), obligation.step)).result is Result.HOLDS:
            return again.evidence
        return Evidence(Result.REPEATS, used=(place,))
    if bad := next(filter(is_unreadable, sides(obligation.step)), None):
        return Evidence(Result.UNREAD, note=bad.text, spot=bad)
    attempts: list[Attempt] = []
    for one in _attempts(obligation):
        if one.result in _SETTLED:
            return one.evidence
        attempts.append(one)
    whole = attempts[0]
    failures = [one for one in attempts if one.result is Result.FAILS]
    if whole.result in _MISSHAPEN and (
        (clash := _with_shape_repair(whole)).repair is not None or whole.result is Result.CLASH
    ):
        return clash
    if whole.result is Result.UNDEFINED or not failures:
        return whole.evidence
    found = [diagnosed(one) for one in (failures[-1:] if len(failures) == 1 else (failures[0], failures[-1]))]
    best = next((one for one in found if one.repair is not None or one.gap is not None), found[0])
    return best if best.view is View.WHOLE or best.repair or best.gap else whole.evidence


def _of_definition(obligation: Obligation) -> Evidence:
    """Whether its declared shapes fit."""
    try:
        read(obligation.step.args[1], setting_for(obligation, distant=False).scope)
    except ShapeClash as clash:
        return Evidence(Result.CLASH, note=clash.cause, may_broadcast=clash.broadcasts)
    except (ReadError, TermError) as error:
        return Evidence(Result.UNREAD, note=str(error))
    return Evidence(Result.UNDECIDED)


def _repeated(obligation: Obligation) -> int | None:
    step = obligation.step
    same = (step.args, step.args[::-1]) if step.text == "=" else (step.args,)
    for place, (said, standing) in reversed(list(enumerate(obligation.premises))):
        is_definition = isinstance(said, Defines) and step.text == "=" and (said.left, said.body) in same
        is_said = isinstance(said, Supposes) and said.nodes[0].text == step.text and said.nodes[0].args in same
        if (is_definition or (is_said and step.kind is Kind.RELATION)) and standing is not Standing.LAPSED:
            return place
    return None


def _as_written(obligation: Obligation) -> Attempt:
    """The whole step, in the first setting in which it can be read at all."""
    setting, step = setting_for(obligation), obligation.step
    if (fitted := with_data_fixed(setting, step)) and (whole := attempt(fitted, step)).result is not Result.UNREAD:
        if whole.result is Result.FAILS and attempt(setting, step).result is Result.HOLDS:
            excuse = "it holds if the data of its model vary with the parameter"
            return replace(whole, evidence=replace(whole.evidence, excused=True, reservation=excuse))
        return whole
    whole = attempt(setting, step)
    is_reusing = any(standing in (Standing.DISTANT, Standing.UNDECIDED) for _, standing in obligation.premises)
    if whole.result in (Result.UNREAD, *_MISSHAPEN) and is_reusing:
        # It makes no sense with what was declared long ago, or only claimed, so a letter has been reused.
        wary = replace(obligation, cues=obligation.cues | {"matrices"})
        other = attempt(setting_for(wary, {*IN_FORCE, Standing.CONDITION}, distant=False), step)
        whole = other if other.result not in (Result.UNREAD, Result.MISFIT) or whole.result is Result.CLASH else whole
    others = (attempt(one, step) for one in whole.setting.with_other_lists(step) if whole.result in _MISSHAPEN)
    return next((other for other in others if other.result not in _MISSHAPEN), whole)


def _attempts(obligation: Obligation) -> Iterator[Attempt]:
    whole = _as_written(obligation)
    setting, step = whole.setting, obligation.step
    standings = {standing for _, standing in obligation.premises}
    yield whole
    if whole.result is Result.FAILS and any(
        isinstance(said, Defines) and standing is Standing.POSSIBLE for said, standing in obligation.premises
    ):
        wider = setting_for(obligation, {*IN_FORCE, Standing.CONDITION, Standing.UNDECIDED, Standing.POSSIBLE})
        if wider.definitions_of(step) != setting.definitions_of(step):
            yield attempt(wider, step)
    if step.kind is not Kind.RELATION or _may_have_no_value(whole):
        return
    if whole.result is Result.UNDECIDED and (general := _generalised(whole)) is not None:
        yield general
    if whole.result is Result.FAILS and r"\partial" in step.latex and (general := _generalised(whole)) is not None:
        yield from [general] * (general.result is Result.HOLDS)  # a partial derivative may hold defined symbols fixed
    if whole.result in _OPEN:
        yield from _simpler(whole)
    yield from _substituted(whole, Standing.CONDITION, Standing.UNDECIDED)
    if whole.result is Result.FAILS and Standing.WRONG in standings:
        yield from (one for one in _substituted(whole, Standing.WRONG) if one.result in _SETTLED)


def _generalised(whole: Attempt) -> Attempt | None:
    """With each defined symbol that stands on both sides left as an arbitrary one of its type."""
    setting, posed = whole.setting, whole.posed
    shared = mentions(whole.step.args[0]) & mentions(whole.step.args[1])
    named = {part.data: part for part in subterms(posed.conclusion) if part.op is Op.NAMED} if posed else {}
    plain = {place: said for place, said in setting.definitions.items() if said.left.latex in shared & named.keys()}
    if not plain:
        return None
    scope = setting.scope.copy()
    for said in plain.values():
        value = named[said.left.latex]
        scope.forget(said.left.latex)
        scope.declare(declare(Declaration(said.left.latex, value.shape, random=value.is_random)))
    definitions = {place: said for place, said in setting.definitions.items() if place not in plain}
    opaque = {**setting.opaque, **{said.left.latex: said.body for said in plain.values()}}
    found = attempt(replace(setting, scope=scope, definitions=definitions, opaque=opaque), whole.step, View.OPAQUE)
    return found if found.result in (Result.HOLDS, Result.FAILS) else None


def _may_have_no_value(whole: Attempt) -> bool:
    """Equal parts do not make equal wholes where a mean or an integral does not exist."""
    judgement = whole.evidence.judgement
    return (
        whole.result is Result.UNDECIDED
        and judgement is not None
        and judgement.claim is not None
        and may_have_no_value(judgement.claim)
    )


def _substituted(whole: Attempt, *standings: Standing) -> Iterator[Attempt]:
    """With earlier equations put in. A left side that an earlier line had too makes one chain with that line."""
    obligation, step = whole.setting.obligation, whole.step
    equations: dict[int, Node] = {}
    for place, (said, standing) in enumerate(obligation.premises):
        if isinstance(said, Supposes) and standing in standings and said.nodes[0].is_a(Kind.RELATION, "="):
            equations[place] = said.nodes[0]
        elif (
            isinstance(said, Defines)
            and said.left == step.args[0]
            and whole.result in _OPEN
            and standing in (*standings, *IN_FORCE)
        ):
            equations[place] = relation(said.left, "=", said.body)
    new, used = parts.rewritten(step, equations)
    if not used:
        return
    if new.args[0] == new.args[1] and new.text == "=":
        yield replace(whole, evidence=Evidence(Result.REPEATS, used=used))
        return
    first = attempt(whole.setting, new)
    for one in (first, *(_simpler(first) if first.result in _OPEN else ())):
        yield replace(
            one, evidence=replace(one.evidence, used=tuple(sorted({*one.evidence.used, *used})), substituted=True)
        )


def _simpler(whole: Attempt) -> Iterator[Attempt]:
    step, setting = whole.step, whole.setting
    if step.text == "=":
        barred = parts.bound_in(step)
        pairs = [] if any(map(is_unreadable, step.args)) else list(parts.differences(*step.args))
        inner = replace(setting, scope=setting.scope.copy())
        known = inner.scope.definitions
        inner.scope.definitions = {sign: body for sign, body in known.items() if sign.key not in barred}
        for left, right in islice(pairs, _MOST_PARTS):
            found = attempt(inner, parts.renumbered(relation(left, "=", right)), View.PART, barred)
            if found.result is Result.UNREAD:
                found = _opaque(found, View.PART, barred) or found
            yield found
            if found.result not in _OPEN:
                return
    if whole.result is Result.UNREAD and (found_ := _opaque(whole, View.OPAQUE, frozenset())) is not None:
        yield found_


def _opaque(unread: Attempt, view: View, barred: frozenset[str]) -> Attempt | None:
    found = attempt(unread.setting, parts.renumbered(unread.step), view, barred)
    for number in range(_MOST_OPAQUE):
        spot = found.evidence.spot
        new = parts.with_opaque(found.step, spot.span, number) if found.result is Result.UNREAD and spot else None
        if new is None:
            break
        found = attempt(found.setting.with_hints(new[1]), new[0], view, barred)
    return found if found.result in (Result.HOLDS, Result.FAILS) else None


def _with_shape_repair(whole: Attempt) -> Evidence:
    obligation = whole.setting.obligation
    is_own = (obligation.continues or not whole.evidence.note.startswith("in the definition")) and (
        obligation.task is Task.CLAIM or whole.result is Result.CLASH
    )
    mended = (
        shape_repair(
            whole.setting,
            whole.step,
            hypotheses(obligation, *IN_FORCE),
            whole.result is Result.CLASH or obligation.continues,
        )
        if whole.step.text == "=" and is_own
        else None
    )
    return replace(whole.evidence, repair=mended)
