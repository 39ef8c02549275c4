r"""A formula that defines a sequence by its earlier members, such as s_1 = x_1 and s_t = α·x_t + (1 − α)·s_{t−1}.

Each equation becomes a rule: where it applies, and the member's value there, both in terms of one index. The sequence
is then worked out member by member. A formula does not say which members the code should return, so each usual choice
is offered: one for each observation, all of them, all but the starting values, or the last alone.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from checks.audit.errors import AuditError
from checks.audit.exact import ExactFormula, MemberRule, RecursiveFamilies, Span, holds, replaced
from derive.latex.reading import Chain, Kind, Node, formula, head, mentions
from derive.terms import (
    TRUE,
    Lambda,
    Op,
    Term,
    all_of,
    eq,
    integer,
    scalar,
    size,
    sqrt,
    substitute,
    subterms,
    unnamed,
    vector,
)

COUNT = size("m")  # how far a recursion goes that has no data


def equations_of(text: str, assume: Sequence[str]) -> tuple[list[str], list[str]] | None:
    """The equations of a recursion, from the formula and the assumptions, and the assumptions that are left."""
    written = [(text, chain) for chain in formula(text).chains]
    stated = {
        sentence: [(part, chain) for part in re.findall(r"\$([^$]+)\$", sentence) for chain in formula(part).chains]
        for sentence in assume
    }
    every = [chain for _, chain in (*written, *(pair for pairs in stated.values() for pair in pairs))]
    sequences = {base for chain in every if (base := _defined(chain)) and _refers_to(chain.sides[-1], base)}
    if not written or not sequences or not _defined(written[0][1]):
        return None
    sequences.add(str(_defined(written[0][1])))
    rest = [
        sentence for sentence, pairs in stated.items() if not any(_defined(chain) in sequences for _, chain in pairs)
    ]
    equations = []
    for source, chain in (*written, *(pair for sentence in stated.keys() - rest for pair in stated[sentence])):
        if _defined(chain) in sequences:
            equations.append(source[chain.sides[0].span.start : chain.sides[-1].span.end])
        else:
            rest.append(f"Let ${source[chain.span.start : chain.span.end]}$")
    return equations, rest


def rules_of(statement: Term) -> tuple[RecursiveFamilies, Term]:
    """The recursion, and the left side of its first equation in terms of its index."""
    index, rules, shown = integer("t"), [], []
    cases = list(_cases(statement, TRUE))
    for condition, equation in cases:
        left, value = unnamed(equation.args[0]), equation.args[1]
        member = left.args[0] if left.op is Op.POW else left
        if member.op is not Op.APPLY or len(member.args) != 2 or not member.is_scalar:
            raise AuditError("a recursion must define one number at each index, as in s_t = s_{t-1} + x_t")
        family, place = member.args
        if len(place.free) > 1:
            raise AuditError("the index of a recursion must be a letter, or a letter and a number, as in s_{t+1}")
        value = sqrt(value) if left.op is Op.POW else value
        shown.append(family[index] ** 2 if left.op is Op.POW else family[index])
        applies = condition if place.free else eq(index, place)
        for letter in place.free:  # which may have been read as a size, so it cannot simply be substituted
            moved = index - offset_of(place) if offset_of(place) else index
            applies, value = replaced(applies, letter, moved), replaced(value, letter, moved)
        rules.append(MemberRule(family, applies, value))
    rules.sort(key=lambda rule: rule.applies is TRUE)  # starting values come before the general rule
    return RecursiveFamilies(index, tuple(rules)), shown[0]


def offset_of(place: Term) -> int:
    """The number in an index such as t − 2."""
    return int(ExactFormula(place, ()).at(dict.fromkeys(place.free, 1)).values) - len(place.free)


def starting_indices(recursion: RecursiveFamilies) -> list[int]:
    """Where a rule gives one member, or the first members, without looking back."""
    rules = [rule for rule in recursion.rules if not rule.value.free & recursion.families and rule.applies is not TRUE]
    return [t for t in range(-4, 5) if any(holds([rule.applies], (recursion.index,), (t,)) for rule in rules)]


def data_offsets(recursion: RecursiveFamilies, family: Term) -> Iterator[tuple[int, bool]]:
    """The number in each index of a family of data, and whether it is added to the recursion's index."""
    for rule in recursion.rules:
        for part in subterms(rule.value):
            if part.op is Op.APPLY and part.args[0] is family and part.args[1].free <= {recursion.index}:
                yield offset_of(part.args[1]), bool(part.args[1].free)


def with_given_starts(recursion: RecursiveFamilies, arguments: Sequence[str]) -> RecursiveFamilies:
    """An argument such as `s0` gives a starting value."""
    starts = [
        MemberRule(family, eq(recursion.index, place), scalar(f"{family.name}_{place}"))
        for family in recursion.families
        for place in (0, 1)
        if family.name.strip("\\") + str(place) in [name.replace("_", "") for name in arguments]
    ]
    return replace(recursion, rules=(*starts, *recursion.rules))


def over_arrays(
    recursion: RecursiveFamilies, data: Sequence[Term]
) -> tuple[RecursiveFamilies, dict[Term, Term], dict[str, Span]]:
    """With a vector for each family of data. Also the spans that code may return."""
    if not (starts := starting_indices(recursion)):
        raise AuditError("the recursion has no starting value; add one, as in 's_1 = x_1', or an argument such as s0")
    first, begun, n, i = starts[0], starts[-1] + 1, size("n"), integer("i")
    offsets = [pair for family in data for pair in data_offsets(recursion, family)]
    base = min([1, *(offset + begun * moves for offset, moves in offsets)])
    vectors = {family: vector(family.name, n) for family in data}
    members = {family: Lambda((i,), vectors[family][i + 1 - base if base != 1 else i]) for family in data}
    ahead = max((offset for offset, moves in offsets if moves), default=0)
    last = n + (base - 1 - ahead) if data else COUNT
    rules = tuple(
        replace(rule, applies=substitute(rule.applies, members), value=substitute(rule.value, members))
        for rule in recursion.rules
    )
    end, spans = (
        n + (base - 1),
        {"the last member": (None, last), "every member": (first, last), "every member after the start": (begun, last)},
    )
    if data and first <= base and ahead <= 0:
        spans = {
            "a member for each observation": (base, end),
            "the member at the last observation": (None, end),
        } | spans
    elif not data:
        spans["as many members as it is asked for"] = (first, last + (first - 1))
    return RecursiveFamilies(recursion.index, rules, first), vectors, spans


def _cases(statement: Term, condition: Term) -> Iterator[tuple[Term, Term]]:
    if statement.op is Op.AND:
        for part in statement.args:
            yield from _cases(part, condition)
    elif statement.op is Op.IMPLIES:
        yield from _cases(
            statement.args[1], statement.args[0] if condition is TRUE else all_of(condition, statement.args[0])
        )
    elif statement.op is Op.FORALL:
        yield from _cases(statement.args[1], condition)
    elif statement.op is Op.EQ:
        yield condition, statement
    else:
        raise AuditError("a recursion must consist of equations")


def _defined(chain: Chain) -> str | None:
    """The sequence whose member is the left side of an equation."""
    found = head(chain.sides[0]) if [sign.text for sign in chain.signs] in (["="], [":="]) else None
    return found.base if found and len(found.subscripts) + len(found.arguments) == 1 else None


def _refers_to(node: Node, base: str) -> bool:
    return base in mentions(node) or any(part.kind is Kind.SUB and part.args[0].latex == base for part in node.walk())
