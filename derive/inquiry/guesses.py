"""Whether a step that holds does so only under a guess that something in its scope speaks against."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from derive.evaluate import Outcome, screen
from derive.inquiry.parts import bound_in
from derive.inquiry.posing import Posed, averages, pose
from derive.latex.reading import Form, Hint, Kind, Node, ReadError, mentions
from derive.latex.reading.heads import is_capital, letter_of
from derive.scoping.forms import TRANSPOSES, averaged
from derive.terms import TermError

_USUALLY_CONSTANT = re.compile(r"[abcknA-D]|\\(?!varepsilon|xi|eta)[a-zA-Z]+")
_USUALLY_NUMBERS = frozenset("NTKMR")


def objection(posed: Posed, written: Node, places: Collection[int]) -> str:
    """Why it may not be confirmed, or nothing. `written` is the whole step, of which `posed` may be a part."""
    return next(_objections(posed, written, places), "")


def _objections(posed: Posed, written: Node, places: Collection[int]) -> Iterator[str]:
    setting, obligation = posed.setting, posed.setting.obligation
    reach, bound = setting.reach(written), bound_in(written)
    operands = setting.reach(*averaged(posed.step))
    random = {symbol.name for symbol in posed.conclusion.free if symbol.is_random}
    dependences = [(one.key.removesuffix("^{2}"), one.on) for one in obligation.dependences]
    dependences += [(key, mentions(body)) for key, body in setting.opaque.items()]
    ignored = (said for said in setting.definitions_of(written).values() if _is_free(said.left.latex, posed))
    dependences += [(said.left.latex, mentions(said.body)) for said in ignored]  # as of a letter that is an index
    for key, others in dependences:
        if key in reach and (hidden := sorted((others & bound) - _shown_with(written, key))):
            yield f"it holds only if ${key}$ does not vary with ${hidden[0]}$"
        if key in operands - random and not random.isdisjoint(others) and _is_free(key, posed):
            yield f"it holds only if ${key}$ is not random"
    described = obligation.described | setting.opaque.keys()
    guessed = {key: symbol for key, symbol in posed.reading.undeclared.items() if symbol in posed.conclusion.free}
    scalars = [
        key
        for key, symbol in guessed.items()
        if symbol.is_scalar and key not in posed.reading.hinted and not symbol.is_integer and is_capital(key)
        if key in described or ("matrices" in obligation.cues and key not in _USUALLY_NUMBERS)
    ]
    if scalars and _fails(posed, dict.fromkeys(scalars, Hint(Form.SQUARE)), places):
        yield f"it holds only if ${scalars[0]}$ is a number, and the text may mean a matrix"
    for key, symbol in guessed.items():
        # A design matrix is not square just because a line inverts it.
        hint = setting.scope.hints.get(key, Hint())
        is_open = hint.form is not Form.SQUARE and hint.rows is None and (key in described or letter_of(key) == "X")
        has_gram = any(f"{key}^{{{mark}}}{key}" in written.latex for mark in TRANSPOSES)
        if is_open and has_gram and symbol.shape[0] is symbol.shape[1] and f"{key}^{{-1}}" in written.latex:
            yield f"it holds only if ${key}$ is square"
    constants = [
        key
        for key, symbol in guessed.items()
        if key in described & operands and not symbol.is_random and not _is_usually_constant(key)
        if setting.scope.hints.get(key, Hint()).random is None
    ]
    if constants and _fails(posed, dict.fromkeys(constants, Hint(random=True)), places):
        yield f"it holds only if ${constants[0]}$ is not random"
    if averages(posed.conclusion) and any(obligation.premises[place].name == "law" for place in posed.unread):
        yield "it needs moments of a law that could not be read"
    in_bits = replace(posed, setting=replace(setting, scope=replace(setting.scope, log_base=2)))
    if "log_base" in obligation.cues and _fails(in_bits, {}, places):
        yield "it holds only for natural logarithms, and the text speaks of another base"


def _is_free(key: str, posed: Posed) -> bool:
    """Whether it was read as a quantity of its own, and not as a function or by its definition."""
    return any(symbol.name == key and not symbol.data.smooth for symbol in posed.conclusion.free)


def _shown_with(step: Node, key: str) -> set[str]:
    """The symbols in the subscripts and arguments of this one."""
    scripts = [part.args[1] for part in step.walk() if part.kind is Kind.SUB and part.args[0].latex == key]
    runs = (part.factors for part in step.walk())
    calls = [run[at + 1] for run in runs for at in range(len(run) - 1) if run[at].latex == key]
    return set().union(*map(mentions, (*scripts, *(group for group in calls if group.kind is Kind.GROUP))))


def _is_usually_constant(key: str) -> bool:
    return not key.startswith((r"\hat", r"\bar", r"\tilde")) and bool(_USUALLY_CONSTANT.fullmatch(letter_of(key)))


def _fails(posed: Posed, hints: Mapping[str, Hint], places: Collection[int]) -> bool:
    try:
        wider = next(pose(posed.setting.with_hints(hints), posed.step, places, limit=1))
    except (ReadError, TermError):
        return False
    tried = screen(wider.under(places)[0])
    return tried.outcome is Outcome.REFUTED or tried.seems_false
