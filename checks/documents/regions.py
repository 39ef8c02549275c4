r"""Inequalities that a text offers as the region in which its time-series model is stationary or invertible.

They are compared with the roots of the model's own polynomial, so $x_t = \varepsilon_t - \theta_1 \varepsilon_{t-1}
- \theta_2 \varepsilon_{t-2}$ and the same model with plus signs have different regions.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import groupby, islice

from checks.documents.finding import Finding
from checks.documents.steps import Step
from derive.evaluate import Outcome
from derive.inquiry.edits import Weight, edits
from derive.inquiry.examination import HOLDS, MAX_EDITS, Repair, quickly
from derive.judge import judge
from derive.latex.reading import Kind, Link, Node, ReadError, Scope, mentions, read
from derive.prose.context import Context
from derive.prose.cues import Mood
from derive.prose.models import region
from derive.prose.passage import Passage, Statement
from derive.results import Verdict
from derive.terms import Claim, TermError, all_of, iff, implies

_ORDER = re.compile(r"\b(AR|MA)\W{0,3}\(\s*(\d)\s*\)", re.IGNORECASE)
_STATIONARY = re.compile(r"stationar|causal|平 稳|因 果")
_INVERTIBLE = re.compile(r"invertib|可 逆")
_EXACT = re.compile(r"region|triangle|condition|necessary|requires|域|条 件")
_STRICT = {"<": "<", ">": ">", r"\le": "<", r"\ge": ">"}


@dataclass(frozen=True)
class _Region:
    context: Context
    model: Node
    family: str
    order: int | None
    exact: bool  # said to be all of the region, and not only inside it

    def claim(self, inequalities: list[Node]) -> Claim:
        model, *terms = read([self.model, *inequalities], Scope(macros=self.context.macros)).terms
        family = next(symbol for symbol in model.free if symbol.name == self.family and symbol.data.arity)
        roots, stated = region(model, family, self.order), all_of(*terms)
        if stated.free != roots.free:
            raise TermError("these are not inequalities in the model's coefficients")
        return Claim((iff if self.exact else implies)(stated, roots))


def like_runs(passage: Passage) -> list[list[Statement]]:
    """The statements in order, with the inequalities that stand together in one run."""
    runs = groupby(passage.statements, key=lambda one: (_is_inequality(one), one.chain.label, one.mood))
    return [list(run) for _, run in runs]


def check_region(context: Context, passage: Passage, statements: list[Statement]) -> list[Finding]:
    """The findings on a run of statements if they are a region, and otherwise none."""
    stated = _region(context, passage, statements)
    return [] if stated is None else _check(stated, passage, statements)


def _is_inequality(statement: Statement) -> bool:
    chain = statement.chain
    return bool(chain.signs) and all(sign.text in _STRICT for sign in chain.signs)


def _region(context: Context, passage: Passage, statements: list[Statement]) -> _Region | None:
    first = statements[0]
    if context.process is None or not _is_inequality(first) or first.mood in (Mood.DENIED, Mood.DEFINITION):
        return None
    if any(one.chain.link is Link.OR for one in statements) or re.search(r"\b(or|not|non)\b|或|不|非", passage.words):
        return None
    model, series, noise = context.process
    label = (
        _ORDER.search(first.chain.label.latex.replace("{", "").replace("}", "").replace("\\text", " "))
        if first.chain.label
        else None
    )
    invertible, stationary = _INVERTIBLE.search(passage.words), _STATIONARY.search(passage.words)
    if not (invertible or stationary) or (invertible and stationary and not label):
        return None
    exact = first.mood is Mood.CRITERION or bool(_EXACT.search(passage.words))
    if not exact and not (
        first.mood is Mood.LOCAL and re.search(r"\bis (\w+ )?(stationary|causal|invertible) (if|when)", passage.words)
    ):
        return None
    named = label or (orders[0] if len(orders := list(_ORDER.finditer(passage.words))) == 1 else None)
    is_average = label[1].upper() == "MA" if label else bool(invertible)
    return _Region(context, model, noise if is_average else series, int(named[2]) if named else None, exact)


def _check(stated: _Region, passage: Passage, statements: list[Statement]) -> list[Finding]:
    steps = [
        Step(passage, one, place, one.chain.step(place), sign.span)
        for one in statements
        for place, sign in enumerate(one.chain.signs)
    ]
    # Authors differ on whether the boundary belongs to the region.
    nodes = [replace(step.node, text=_STRICT[step.node.text]) for step in steps]
    if any(not mentions(node) or Kind.UNREADABLE in (side.kind for side in node.args) for node in nodes):
        return []
    try:
        judgement = judge(stated.claim(nodes))
    except (ReadError, TermError, StopIteration):
        return []
    what = "invertible" if stated.family == (stated.context.process or ("", "", ""))[2] else "stationary"
    if judgement.verdict in HOLDS and nodes == [step.node for step in steps]:
        reason = f"the model is {what} {'exactly ' * stated.exact}where these inequalities hold"
        return [step.finding(judgement.verdict, reason, judgement) for step in steps]
    if judgement.verdict is not Verdict.REFUTED:
        return []
    culprit, mended = _mend(stated, nodes)
    reason = f"these inequalities are not the region in which the model is {what}"
    refutation = steps[culprit].finding(Verdict.REFUTED, reason, judgement)
    others = [step.finding(Verdict.GIVEN, "part of the region") for step in steps if step is not steps[culprit]]
    return [replace(refutation, fix=steps[culprit].fix(mended) if mended else None), *others]


def _mend(stated: _Region, nodes: list[Node]) -> tuple[int, Repair | None]:
    for place, node in reversed(list(enumerate(nodes))):
        for edit in islice(edits(node, (), (), Weight.TELLING), MAX_EDITS[Weight.TELLING] // 4):
            try:
                claim = stated.claim([*nodes[:place], edit.step, *nodes[place + 1 :]])
            except (ReadError, TermError):
                continue
            if stated.exact and quickly(claim).outcome is Outcome.HELD and judge(claim).verdict in HOLDS:
                return place, Repair(edit, Claim(claim.conclusion.args[0]))
    return 0, None
