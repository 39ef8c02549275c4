"""Inequalities that a sentence offers as the region where the current model is stationary or invertible."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.checker.chains import Examiner
from derive.checker.rulings import Ruling
from derive.discourse import Force
from derive.inquiry.evidence import Result
from derive.latex.reading import Kind, Node, mentions
from derive.results import Verdict
from derive.scoping import Obligation, Task
from derive.scoping.conventions import current_process
from derive.scoping.environment import Environment
from derive.scoping.forms import ORDERS, is_unreadable
from derive.scoping.steps import ParsedSentence, Statement, WrittenStep

_ORDER = re.compile(r"\b(AR|MA)\W{0,3}\(\s*(\d)\s*\)", re.IGNORECASE)
_SUFFICIENT = re.compile(r"\bis (\w+ )?(stationary|causal|invertible) (if|when)")


def is_inequality(statement: object) -> bool:
    return (
        isinstance(statement, Statement)
        and bool(statement.chain.signs)
        and all(sign.text in ORDERS for sign in statement.chain.signs)
    )


def check_region(
    environment: Environment, parsed: ParsedSentence, statements: Sequence[Statement], examine: Examiner
) -> list[Ruling]:
    """The rulings on a run of inequalities if they are a region, and otherwise none."""
    steps = [
        WrittenStep(one, place, one.chain.step(place), sign.span)
        for one in statements
        for place, sign in enumerate(one.chain.signs)
    ]
    if any(not mentions(step.node) or any(map(is_unreadable, step.node.args)) for step in steps):
        return []
    posed = _obligation(environment, parsed, statements[0], Node(Kind.LIST, ",", tuple(step.node for step in steps)))
    evidence = None if posed is None else examine(posed[0])
    if posed is None or evidence is None or evidence.judgement is None:
        return []
    if evidence.result is Result.HOLDS:
        reason = f"the model is {posed[1]} {'exactly ' * ('region' in posed[0].cues)}where these inequalities hold"
        return [
            Ruling(step, evidence.judgement.verdict, "the region of a model", reason, evidence=evidence)
            for step in steps
        ]
    culprit = steps[evidence.repair.edit.path[0] if evidence.repair else 0]
    reason = f"these inequalities are not the region in which the model is {posed[1]}"
    others = [Ruling(step, Verdict.GIVEN, "given", "part of the region") for step in steps if step is not culprit]
    return [Ruling(culprit, Verdict.REFUTED, "not the region of its model", reason, evidence=evidence), *others]


def _obligation(
    environment: Environment, parsed: ParsedSentence, first: Statement, step: Node
) -> tuple[Obligation, str] | None:
    process, cues = current_process(environment), parsed.analysis.cues
    words = " ".join(atom for atom in parsed.sentence.atoms if isinstance(atom, str))
    if process is None or first.force in (Force.MENTIONED, Force.DEFINED) or "nonstationary" in cues:
        return None
    label = _ORDER.search(re.sub(r"\\\w+|[{}]", "", first.chain.label.latex)) if first.chain.label else None
    named = cues & {"stationary", "invertible"}
    is_exact = first.force is Force.CRITERION or "region" in cues
    if not named or (len(named) > 1 and not label) or not (is_exact or _SUFFICIENT.search(words)):
        return None
    model, series, noise = process
    orders = [label] if label else list(_ORDER.finditer(words))
    is_average = label[1].upper() == "MA" if label else "invertible" in named
    family = [
        Node(Kind.NAME, noise if is_average else series),
        *(Node(Kind.NUMBER, one[2]) for one in orders if len(orders) == 1),
    ]
    obligation = Obligation(
        step,
        Task.REGION,
        before=model,
        after=Node(Kind.LIST, ",", tuple(family)),
        cues=frozenset({"region"} if is_exact else ()),
    )
    return obligation, "invertible" if is_average else "stationary"
