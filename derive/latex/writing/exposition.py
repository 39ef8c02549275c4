r"""A judgement, told as a textbook would tell it: statement, proof or counterexample.

    Let X be an n × p matrix and y a vector of length n. Suppose that X has full column rank. Then
        Xᵀ(y − Xβ̂) = 0,
    where β̂ = (XᵀX)⁻¹Xᵀy.
    Proof. We have
        Xᵀ(y − Xβ̂) = Xᵀy − XᵀXβ̂     expanding
                   = 0.              by the definition of β̂

The joining words ("Next", "Finally") only give the order. Why a step holds is said by its reason alone.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby

from derive.latex.writing.blocks import (
    Block,
    Display,
    Indented,
    Lead,
    Link,
    Phrase,
    Row,
    Tombstone,
    flow,
    formula_row,
    punctuated,
)
from derive.latex.writing.notation import listed
from derive.latex.writing.propositions import chains, conjuncts, plain, sides, to_latex
from derive.latex.writing.prose import as_prose
from derive.latex.writing.sentences import clauses, declarations, definition, describe, joined, labelled
from derive.latex.writing.tokens import is_words, safe_math, tokenise
from derive.latex.writing.widths import is_inline, width
from derive.results import Counterexample, Judgement, Shown, Step, Verdict
from derive.terms import Op, Term, alike, all_of

Cite = Callable[[str], Link]
_Parts = list[str | Link | Lead]
_ARROWS = {Op.IFF: r"\iff", Op.IMPLIES: r"\implies"}
_ONE_LINE = 30  # ems
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_HEADINGS = {
    Verdict.PROVED: "Theorem",
    Verdict.TESTED: "Claim, tested but not proved",
    Verdict.REFUTED: "False claim",
    Verdict.CONDITIONAL: "Claim, true only under a further assumption",
    Verdict.GIVEN: "Definition",
    Verdict.UNKNOWN: "Claim, undecided",
}


def exposition(judgement: Judgement, title: str = "", cite: Cite = Link) -> list[Block]:
    heading = _HEADINGS[judgement.verdict] + (f" ({title})" if title else "") + "."
    return [*statement(judgement, (Lead(heading, bold=True),)), *evidence(judgement, cite)]


def statement(judgement: Judgement, opening: Phrase = ()) -> list[Block]:
    """The symbols, the assumptions, the conclusion, and what its labels stand for."""
    claim = judgement.claim
    if claim is None:
        return flow(*opening)
    hypotheses = _hypotheses(judgement)
    setting = declarations(all_of(*hypotheses, claim.conclusion))
    if assumed := clauses(hypotheses):
        setting += f" Suppose that {joined(assumed)}."
    verb = {Verdict.GIVEN: "We write", Verdict.REFUTED: "The claim is that"}.get(judgement.verdict)
    where = _where(labelled(claim.conclusion, *hypotheses))
    return conclusion(
        claim.conclusion, (*opening, f" {setting.strip()} ", verb or ("Then" if setting else "We have")), where
    )


def _hypotheses(judgement: Judgement) -> list[Term]:
    stated = [part for whole in (judgement.claim.hypotheses if judgement.claim else ()) for part in conjuncts(whole)]
    relied_on = [part for whole in judgement.assumptions for part in conjuncts(whole)]
    return stated + [part for part in relied_on if not any(alike(part, other) for other in stated)]


def _where(terms: list[Term]) -> str:
    return joined(list(dict.fromkeys(as_prose(definition(term)) for term in terms))) if terms else ""


def conclusion(proposition: Term, opening: Phrase, where: str = "") -> list[Block]:
    """A proposition that ends the sentence that `opening` begins: as a display, as words, or as a list of parts."""
    parts = [all_of(*links) for links in chains(conjuncts(proposition))]
    if all(map(_is_formula, parts)):
        whole = to_latex(proposition)
        lines = (
            [whole]
            if width(whole) <= _ONE_LINE
            else [*(to_latex(part) + "," for part in parts[:-1]), to_latex(parts[-1])]
        )
        display = punctuated(Display(tuple(map(formula_row, lines))), "," if where else ".")
        return [*flow(*opening), display, *flow(f"where {where}." if where else "")]
    if len(parts) == 1 or (len(parts) <= 3 and sum(width(to_latex(part)) for part in parts) <= _ONE_LINE):
        return flow(*opening, f" {joined(clauses(parts))}{', where ' + where if where else ''}.")
    items = [
        Indented(tuple(flow(describe(part) + (";" if place < len(parts) else "."))), f"({_numeral(place)})")
        for place, part in enumerate(parts, 1)
    ]
    return [*flow(*opening), *items, *flow(f"Here {where}." if where else "")]


def _numeral(place: int) -> str:
    return _NUMERALS[place - 1] if place <= len(_NUMERALS) else str(place)


def _is_formula(term: Term) -> bool:
    """Whether it is mostly symbols, and so reads best in a display."""
    term = plain(term)
    if term.op is Op.FORALL:
        body = plain(term.args[1])
        return _is_formula(body.args[1] if body.op is Op.IMPLIES else body)
    if term.op in (Op.AND, Op.IFF):
        return all(map(_is_formula, term.args))
    return sides(term) is not None or term.op in (Op.BIG_O, Op.SUMMABLE)


def evidence(judgement: Judgement, cite: Cite = Link) -> list[Block]:
    """The proof or the counterexample, or else the reason for the verdict."""
    claim, steps = judgement.claim, judgement.steps
    known = labelled(claim.proposition, *judgement.assumptions) if claim else []
    blocks: list[Block] = []
    if judgement.counterexample:
        blocks += _counterexample(judgement.counterexample, judgement)
    if steps:
        heading = {Verdict.PROVED: "Proof.", Verdict.REFUTED: "Disproof."}.get(judgement.verdict, "Derivation.")
        new = _where(labelled(*(step.statement for step in steps), known=known))
        opening = (Lead(heading), f" Write {new}." if new else "")
        blocks += [*_argument(steps, min(step.depth for step in steps), opening, cite), Tombstone()]
    if judgement.reason and (not blocks or judgement.verdict not in (Verdict.PROVED, Verdict.REFUTED)):
        is_proved = judgement.verdict is Verdict.PROVED
        blocks += flow(Lead("Proof." if is_proved else "Note."), " " + sentence(judgement.reason))
    return blocks


def sentence(prose: str) -> str:
    prose = prose.strip()
    return prose[:1].upper() + prose[1:] + "." * (bool(prose) and not prose.endswith((".", "?", "!")))


def _argument(steps: Sequence[Step], depth: int, opening: Phrase, cite: Cite) -> list[Block]:
    """The steps at this depth in order, with each run of deeper ones indented."""
    blocks: list[Block] = []
    pending: _Parts = list(opening)
    units = _units(steps, depth)
    told, after = 0, ""
    for place, unit in enumerate(units):
        first = unit[0]
        if first.depth > depth:
            blocks += [*flow(*pending), Indented(tuple(_argument(unit, depth + 1, (), cite)))]
            pending, after = [], "Therefore"
        elif first.supposed:
            pending += [
                f" Suppose that {joined(clauses(step.statement for step in unit) or ['it holds'])}",
                *_aside(first, cite),
                ".",
            ]
            after = "Then"
        else:
            is_last = place == len(units) - 1
            joint = after or ("We have" if not told else "Finally," if is_last else ("Also,", "Next,")[told % 2])
            told, after = told + 1, ""
            if unit[1:] or (_is_formula(first.statement) and not is_inline(to_latex(first.statement))):
                blocks += [*flow(*pending, " " + joint), punctuated(_chain(unit, cite), ".")]
                pending = []
            else:
                joint = joint if joint != "We have" or _is_formula(first.statement) else "Note that"
                pending += [f" {joint} {describe(first.statement)}", *_aside(first, cite), "."]
    return blocks + flow(*pending)


def _units(steps: Sequence[Step], depth: int) -> list[list[Step]]:
    """Chains, runs of suppositions, runs of deeper steps, and single steps."""
    units: list[list[Step]] = []
    for is_deeper, run in groupby(steps, lambda step: step.depth > depth):
        if is_deeper:
            units.append(list(run))
            continue
        for place, step in enumerate(run):
            last = units[-1][-1] if place else None
            linked = last and step.continues and not last.supposed and _link(step) and _link(last)
            if linked or (last and step.supposed and last.supposed and not step.reason):
                units[-1].append(step)
            else:
                units.append([step])
    return units


def _link(step: Step) -> tuple[str, str, str] | None:
    term = plain(step.statement)
    return (to_latex(term.args[0]), _ARROWS[term.op], to_latex(term.args[1])) if term.op in _ARROWS else sides(term)


def _chain(steps: list[Step], cite: Cite) -> Display:
    if not steps[1:]:
        return Display((formula_row(to_latex(steps[0].statement))._replace(reason=_reason(steps[0], cite)),))
    rows = []
    for place, step in enumerate(steps):
        left, sign, right = _link(step) or ("", "", to_latex(step.statement))
        rows.append(Row("" if place else left, f"{sign} {right}", _reason(step, cite)))
    return Display(tuple(rows))


def _reason(step: Step, cite: Cite) -> Phrase:
    """The reason, then what it cites. A citation that the reason spells out is replaced where it stands."""
    parts: _Parts = [step.reason.strip().removesuffix(".")]
    for name in dict.fromkeys(step.cites):
        last = parts[-1]
        if isinstance(last, str) and name in last and last.partition(name)[0].count("$") % 2 == 0:
            before, _, after = last.partition(name)
            parts[-1:] = [before, cite(name), after]
        else:
            parts += [", " if any(parts) else "by ", cite(name)]
    return tuple(part for part in parts if part)


def _aside(step: Step, cite: Cite) -> Phrase:
    reason = _reason(step, cite)
    return (" (", *reason, ")") if reason else ()


def _counterexample(example: Counterexample, judgement: Judgement) -> list[Block]:
    story = ""
    if example.values:
        story += f" Take {listed([_assignment(symbol, value) for symbol, value in example.values])}."
    broken = plain(example.broken) if example.broken is not None else None
    if broken is not None and example.left and example.right:
        left, right = (f"${safe_math(side.latex)}$" for side in (example.left, example.right))
        whole = judgement.claim is not None and broken is plain(judgement.claim.conclusion)
        which = "the left side" if whole else f"the left side of {describe(broken)}"
        story += f" {'Then' if example.values else 'Here'} {which} is {left}, while the right side is {right}."
    elif broken is not None:
        story += f" {'Then it' if example.values else 'It'} is false that {describe(broken)}."
    if example.note:
        story += " " + sentence(example.note)
    return flow(Lead("Counterexample." if example.values else "Why it fails."), story) if story else []


def _assignment(symbol: Term, value: Shown) -> str:
    latex = safe_math(value.latex)
    first = next((token for token in tokenise(latex) if token.head != " "), None)
    is_phrase = first is not None and (first.head in (r"\sim", "=", r"\in") or is_words(first))
    return as_prose(f"{to_latex(symbol)} {'' if is_phrase else '= '}{latex}")
