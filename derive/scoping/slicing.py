"""From a written step and the environment to its obligation, with where each premise stands in the text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from derive.discourse import Declares, Defines, Depends, Supposes, Unread, Varies, Withdraws, subject
from derive.latex.reading import Form, Hint, Kind, Node, head, mentions, variables_of
from derive.latex.reading.heads import INDEX_LETTERS, is_bold
from derive.scoping.conventions import is_contradicted
from derive.scoping.environment import Environment, Origin, ScopeEntry
from derive.scoping.extents import Extent, Part
from derive.scoping.forms import is_derivative, letters, replaced, sides, sign_of, variants
from derive.scoping.obligation import LINES, Obligation, Premise, Standing, Task
from derive.scoping.steps import WrittenStep
from derive.scoping.usage import Usage

# The cues that change how a step is read or tried. The rest stay out of an obligation, so that more of them are equal.
_READING_CUES = frozenset({"matrices", "frobenius", "row_layout", "column_layout", "log_base"})
_INDICES = frozenset("ijkntNI") | {r"\mathbf{I}"}
_ESTIMATE = re.compile(r"\\(?:hat|tilde)\{(.*)\}(_.*)?|(.*?)\^\{\*\}(_.*)?")


@dataclass(frozen=True)
class Slice:
    obligation: Obligation
    origins: tuple[Origin, ...]  # of its premises
    unread: tuple[tuple[str, Unread], ...]  # each symbol, or none, with what was not understood about it
    undeclared: frozenset[str]  # its symbols that the text has said nothing about
    extent: Extent  # the narrowest that holds one of its hypotheses
    overtaken: dict[int, str]  # by their places, the hypotheses that later words may have changed, with those words


def slice_for(
    environment: Environment, step: WrittenStep, task: Task, usage: Usage, lone: frozenset[str] = frozenset()
) -> Slice:
    asides, extents = step.statement.chain.conditions, environment.extents
    own = frozenset().union(*map(mentions, (step.node, *asides)))
    near = environment.through_definitions(own)
    lines = [] if task is Task.DEFINITION else _earlier_lines(environment, step, near)
    keys = own.union(*(mentions(side) for side in (step.before, step.after) if side), *(line.keys for line in lines))
    entries = [entry for entry in environment.bearing_on(keys) if not _is_ruled_out(environment, entry)]
    relations = [entry for entry in entries if entry.name in ("", "value")]
    described = {
        key
        for entry in entries
        if entry not in relations and entry.in_force and isinstance(entry.content, Supposes)
        for key in entry.keys
    }
    # That every member has the mean $\mu$ says something, even where nothing else names $\mu$.
    relations = [entry for entry in relations if not entry.pinned and not _is_of_every_member(entry)]
    described.update(key for entry in entries if entry.pinned for key in entry.keys)
    kept = _closed(environment, [*relations, *lines], step.node, near | described)
    entries = sorted([*(entry for entry in entries if entry not in relations), *kept], key=lambda entry: entry.number)
    known = keys.union(*(entry.keys for entry in entries))
    inferred = list(_inferred(environment, known, usage))
    remarks = [(key, entry) for key in sorted({"", *near} - _INDICES) for entry in environment.entries(key)]
    remarks += [(key, entry) for key in sorted(near) for entry in environment.entries(key + "^{2}") if entry.is_current]
    remarks = [
        (key, entry)
        for key, entry in remarks
        if entry.in_force or (key and (entry.is_current or not _is_reintroduced(environment, key)))
    ]
    unread = tuple((key, entry.content) for key, entry in remarks if isinstance(entry.content, Unread))
    denials = (entry.content for _, entry in remarks if entry.in_force and isinstance(entry.content, Withdraws))
    cues = (extents.cues | step.statement.cues | ({"matrices"} if usage.forms else set())) & _READING_CUES
    obligation = Obligation(
        step.node,
        task,
        asides,
        (*inferred, *(entry.premise(extents.paragraph) for entry in entries)),
        step.before,
        step.after,
        frozenset(cues),
        described=frozenset(key for key, _ in unread if key),
        restricted=frozenset(key for key, said in unread if key and said.restricts),
        values=usage.values & known,
        dependences=tuple(entry.content for _, entry in remarks if isinstance(entry.content, Depends)),
        denied=frozenset(said.name for said in denials if said.name),
        universal=frozenset(
            key for key in own for entry in environment.entries(key) if entry.in_force and _ranges_freely(entry)
        ),
        varying=_varying(environment, step),
        is_displayed=step.statement.math.display,
        lone=frozenset(key for key in lone & own if not _is_indexed(key, step.node)),
        continues=step.is_continuation,
    )
    origins = (*[Origin()] * len(inferred), *(entry.origin for entry in entries))
    undeclared = frozenset(
        key for key in letters(step.node) - _INDICES if not _is_introduced(environment, key, entries, step)
    )
    later = {len(inferred) + at: _later_words(environment, entry, remarks) for at, entry in enumerate(entries)}
    overtaken = {place: words for place, words in later.items() if words}
    return Slice(obligation, origins, unread, undeclared, _narrowest(environment, entries), overtaken)


def _later_words(environment: Environment, hypothesis: ScopeEntry, remarks: list[tuple[str, ScopeEntry]]) -> str:
    """As "replace $X$ by $2X$", said after the law of $X$ and shortly before the step."""
    if not hypothesis.nodes or hypothesis.pinned or hypothesis.standing in LINES:
        return ""
    since = environment.extents.paragraph.level - 1
    about = (remark for key, remark in remarks if not key or key in hypothesis.subjects)
    later = (one for one in about if one.number > hypothesis.number and one.sentence is not hypothesis.sentence)
    said = (one.content for one in later if one.paragraph.level >= since)
    return next((one.words for one in said if isinstance(one, Unread) and one.restricts and not one.is_reason), "")


def _is_of_every_member(entry: ScopeEntry) -> bool:
    return isinstance(entry.content, Supposes) and bool(entry.content.indices)


def _is_reintroduced(environment: Environment, key: str) -> bool:
    """Whether this section says something of its own about a symbol, so that old descriptions are of another."""
    return any(entry.is_current for entry in environment.entries(key)) or key in INDEX_LETTERS


def _ranges_freely(entry: ScopeEntry) -> bool:
    """As after "for every real $x$" or "let $x$ be a real number"."""
    said = entry.content
    return (
        isinstance(said, Declares)
        and (said.introduces or entry.sentence.is_open)
        and said.hint.form is Form.SCALAR
        and said.hint.random is None
        and not said.hint.indices
    )


def _varying(environment: Environment, step: WrittenStep) -> tuple[str, ...]:
    """What the sides of a proportion are functions of: as the words say, or as the first side of its chain shows."""
    if sign_of(step.node) != r"\propto" and "const" not in step.node.latex:
        return ()
    said = [entry.content for entry in environment.entries("") if entry.in_force and isinstance(entry.content, Varies)]
    return (
        tuple(sorted(said[-1].keys))
        if said
        else tuple(node.latex for node in variables_of(step.statement.chain.sides[0]))
    )


def _is_ruled_out(environment: Environment, entry: ScopeEntry) -> bool:
    return entry.standing in (Standing.CONVENTION, Standing.POSSIBLE) and is_contradicted(environment, entry)


def _is_introduced(environment: Environment, key: str, entries: list[ScopeEntry], step: WrittenStep) -> bool:
    """Whether the text, nearby, gives a symbol a type or a definition, or names it in a law or a moment."""
    names = {*variants(key), key + "^{2}", key.partition("_")[0]} - {key.swapcase()}
    said = [entry for name in names for entry in environment.entries(name)]
    said = [entry for entry in said if entry.in_force or (entry.is_notation and entry.is_current)]
    typed = any(
        isinstance(entry.content, Defines | Supposes)
        or (isinstance(entry.content, Declares) and entry.content.hint != Hint())
        for entry in said
    )
    named = (entry for entry in entries if entry.in_force and key in entry.keys and entry.standing not in LINES)
    return typed or any(not _is_opening(entry, step) for entry in named)


def _is_opening(entry: ScopeEntry, step: WrittenStep) -> bool:
    """Whether it is the definition with which this very calculation opens, and so says nothing of its symbols."""
    return isinstance(entry.content, Defines) and entry.origin.math is step.statement.math


def _inferred(environment: Environment, keys: frozenset[str], usage: Usage) -> Iterator[Premise]:
    """The types that use shows, of symbols whose declarations leave them open."""
    for key in sorted(keys & (usage.forms.keys() | usage.random)):
        said = environment.declaration(key) or Declares(key)
        if said.operator is not None or said.part_of is not None or said.hint.function or key.startswith(r"\bar"):
            continue
        is_shaped = said.hint.form is not None or bool(environment.definitions(key))
        is_shaped |= any(
            one != key and is_bold(one) and one.count(key) and environment.entries(one) for one in variants(key)
        )
        hint = Hint() if is_shaped else usage.forms.get(key, Hint())
        if key in usage.random and said.hint.random is None and not environment.definitions(key):
            hint = replace(hint, random=True, indices=said.hint.indices if hint.indices is None else hint.indices)
        if hint != Hint():
            yield Premise(Declares(key, hint), Standing.POSSIBLE)


def _narrowest(environment: Environment, entries: list[ScopeEntry]) -> Extent:
    extents = environment.extents
    holding = [entry.extent for entry in entries if isinstance(entry.content, Supposes) and entry.in_force]
    outer = extents.innermost(Part.SECTION, Part.PASSAGE, Part.ROW, Part.CASE)
    candidates = (extents.sentence, *reversed(extents.stack))
    return next(extent for extent in candidates if extent is outer or extent in holding)


def _earlier_lines(environment: Environment, step: WrittenStep, near: set[str]) -> list[ScopeEntry]:
    r"""The lines that it may follow from. For an estimate $\hat\beta$, the conditions on $\beta$ are about it."""
    estimates = {plain: key for key in sorted(mentions(step.node)) if (plain := _estimated(key))}
    lines = environment.lines((near | estimates.keys()) - _INDICES)
    names = {plain: _written(step.node, key) for plain, key in estimates.items() if plain not in mentions(step.node)}
    return _closed(environment, [_about_estimates(line, names) for line in lines], step.node, near)


def _closed(environment: Environment, lines: list[ScopeEntry], step: Node, near: set[str]) -> list[ScopeEntry]:
    """A relation with a symbol that neither the step nor another relation has can serve only by its left side."""
    own = frozenset().union(*map(variants, near)) | INDEX_LETTERS | _INDICES
    nodes = {line: line.content.nodes[0] for line in lines if isinstance(line.content, Supposes)}
    own |= {key for node in nodes.values() for key in letters(node) if _is_indexed(key, node)}
    keys = {
        line: {key for key in environment.through_definitions(letters(node)) if not environment.definitions(key)}
        for line, node in nodes.items()
    }
    while True:
        counts = Counter(key for line in nodes for key in keys[line] - own if not _is_member(key, near, step))
        idle = [line for line in nodes if any(counts[key] == 1 for key in keys[line])]
        idle = [
            line
            for line in idle
            if not mentions(sides(nodes[line])[0]) or sides(nodes[line])[0].latex not in step.latex
        ]
        if not idle:
            return list(nodes)
        nodes = {line: node for line, node in nodes.items() if line not in idle}


def _estimated(key: str) -> str:
    match = _ESTIMATE.fullmatch(key)
    return "".join(part for part in match.groups() if part) if match else ""


def _written(step: Node, key: str) -> Node:
    return next((part for part in step.walk() if part.latex == key), Node(Kind.NAME, key))


def _is_indexed(key: str, step: Node) -> bool:
    scripts = (part.args[1] for part in step.walk() if part.kind is Kind.SUB and part.latex == key)
    return any(not INDEX_LETTERS.isdisjoint(mentions(script)) and script.text != "T" for script in scripts)


def _is_member(key: str, near: set[str], step: Node) -> bool:
    """Whether it is like $x_0$, where the step has $x_t$."""
    base = key.partition("_")[0]
    return (
        base != key and base in near and any(part.core.text == base and subject(part).indices for part in step.walk())
    )


def _about_estimates(line: ScopeEntry, names: dict[str, Node]) -> ScopeEntry:
    said = line.content
    if not isinstance(said, Supposes) or line.standing is not Standing.CONDITION:
        return line
    node = said.nodes[0]
    if any(new.latex in line.keys for new in names.values()) or any(map(is_derivative, node.args)):
        return line
    renamed = replaced(node, lambda part: names.get(part.latex) if head(part) else None)
    return replace(line, content=Supposes((renamed,), mentions(renamed)))
