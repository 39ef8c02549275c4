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

from derive.latex.writing import glyphs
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
    phrase_width,
    punctuated,
)
from derive.latex.writing.notation import listed
from derive.latex.writing.propositions import chains, conjuncts, plain, sides, to_latex
from derive.latex.writing.prose import as_prose
from derive.latex.writing.sentences import clauses, covers, declarations, definition, describe, joined, labelled
from derive.latex.writing.tokens import is_words, safe_math, tokenise
from derive.latex.writing.widths import is_inline, width
from derive.results import Counterexample, Judgement, Shown, Step, Verdict
from derive.terms import Op, Term, alike, all_of

Cite = Callable[[str], Link]
Source = Callable[[Term], Link | None]  # where a labelled term was defined
_Parts = list[str | Link | Lead]
_ARROWS = {Op.IFF: r"\iff", Op.IMPLIES: r"\implies"}
_ONE_LINE = 30  # ems
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_LETTERS = "abcdefghijkl"
_JOINTS = ("We have", "Now", "Next,", "Also,")
_HEADINGS = {
    Verdict.PROVED: "Theorem",
    Verdict.TESTED: "Claim, tested but not proved",
    Verdict.REFUTED: "False claim",
    Verdict.CONDITIONAL: "Claim, true only under a further assumption",
    Verdict.GIVEN: "Definition",
    Verdict.UNKNOWN: "Claim, undecided",
}


def _nowhere(term: Term) -> None:
    return None


def exposition(judgement: Judgement, title: str = "", cite: Cite = Link, written: str = "") -> list[Block]:
    heading = _HEADINGS[judgement.verdict] + (f" ({title})" if title else "") + "."
    return [*statement(judgement, (Lead(heading, bold=True),), written), *evidence(judgement, cite)]


def statement(judgement: Judgement, opening: Phrase = (), written: str = "", source: Source = _nowhere) -> list[Block]:
    """The symbols, the assumptions, the conclusion, and what its labels stand for.

    `written` is the LaTeX to show when there is no claim, because its shapes clash or it could not be read.
    """
    claim = judgement.claim
    if claim is None:
        if not written:
            return flow(*opening)
        return [*flow(*opening, " The claim is that"), punctuated(Display((formula_row(written),)), ".")]
    hypotheses = _hypotheses(judgement)
    setting = declarations(all_of(*hypotheses, claim.conclusion))
    assumed, blocks = clauses(hypotheses), []
    if len(assumed) > 2 and phrase_width(tuple(assumed)) > max(2 * _ONE_LINE, 11 * len(assumed)):
        blocks = [*flow(*opening, f" {setting} Suppose that"), *_list(assumed, _LETTERS)]
        opening = ()
    elif assumed:
        setting += f" Suppose that {joined(assumed)}."
    parts = conjuncts(claim.conclusion)
    defined = [part.args[0] for part in parts if is_definition(part)]
    verb = "Then" if setting else "We have" if _is_formula(claim.conclusion) else "It holds that"
    if judgement.verdict is Verdict.GIVEN:
        verb = "Define" if len(defined) == len(parts) else "By definition,"
    elif judgement.verdict is Verdict.REFUTED:
        verb = "The claim is that"
    where = _where([claim.conclusion, *hypotheses], defined, source)
    opening = (*opening, "" if blocks else f" {setting.strip()} ")
    # "S = a, where S = b" would read badly, so a label that the claim is about is defined first.
    about = [part.args[0] for part in parts if part.op is Op.EQ and part.args[0].op is Op.NAMED]
    if len(where) == 1 and any(term not in defined for term in about):
        opening, where, verb = (
            (*opening, "Write ", *where, ". "),
            (),
            "Then" if verb in ("We have", "It holds that") else verb,
        )
    return blocks + conclusion(claim.conclusion, (*opening, verb), where)


def _hypotheses(judgement: Judgement) -> list[Term]:
    stated = [part for whole in (judgement.claim.hypotheses if judgement.claim else ()) for part in conjuncts(whole)]
    relied_on = [part for whole in judgement.assumptions for part in conjuncts(whole)]
    return stated + [part for part in relied_on if not any(alike(part, other) for other in stated)]


def _where(terms: list[Term], known: list[Term], source: Source) -> Phrase:
    """What the labels in these terms stand for. Where that would take long, their definitions are cited."""

    def unknown(found: list[Term]) -> list[Term]:
        return [term for term in found if not any(covers(other, term) for other in known)]

    needed = unknown(labelled(*terms))
    cited: dict[Link, list[str]] = {}
    if sum(width(definition(term)) for term in needed) > _ONE_LINE / 2:
        needed = unknown(labelled(*terms, opaque=source))
        for term in list(needed):
            if link := source(term):
                cited.setdefault(link, []).append(f"${to_latex(term)}$")
                needed.remove(term)
    spelled = list(dict.fromkeys(as_prose(definition(term)) for term in needed))
    parts: _Parts = [joined(spelled)] if spelled else []
    for place, (link, names) in enumerate(cited.items(), 1):
        parts += [", and " if place == len(cited) else ", "] * bool(parts)
        parts += [f"{listed(names)} {'are' if names[1:] else 'is'} as in ", link]
    return tuple(parts)


def conclusion(proposition: Term, opening: Phrase, where: Phrase = ()) -> list[Block]:
    """A proposition that ends the sentence that `opening` begins: as a display, as words, or as a list of parts."""
    parts = [all_of(*links) for links in chains(conjuncts(proposition))]
    if all(map(_is_formula, parts)):
        lines = [definition(part.args[0]) if is_definition(part) else to_latex(part) for part in parts]
        whole = r" \quad \text{and} \quad ".join(filter(None, [r", \quad ".join(lines[:-1]), lines[-1]]))
        lines = [whole] if width(whole) <= _ONE_LINE else [*(line + "," for line in lines[:-1]), lines[-1]]
        display = punctuated(Display(tuple(map(formula_row, lines))), "," if where else ".")
        return [*flow(*opening), display, *(flow("where ", *where, ".") if where else ())]
    if len(parts) == 1 or (len(parts) <= 3 and sum(width(to_latex(part)) for part in parts) <= _ONE_LINE):
        return flow(*opening, " " + joined(clauses(parts)), *((", where ", *where) if where else ()), ".")
    items = _list([describe(part) for part in parts], _NUMERALS)
    return [*flow(*opening), *items, *(flow("Here ", *where, ".") if where else ())]


def _list(items: list[str], labels: Sequence[str]) -> list[Block]:
    return [
        Indented(
            tuple(flow(item + (";" if place < len(items) else "."))),
            f"({labels[place - 1] if len(items) <= len(labels) else place})",
        )
        for place, item in enumerate(items, 1)
    ]


def is_definition(term: Term) -> bool:
    return term.op is Op.EQ and term.args[0].op is Op.NAMED and term.args[0].args[0] is term.args[1]


def _is_formula(term: Term) -> bool:
    """Whether it is mostly symbols, and so reads best in a display."""
    term = plain(term)
    if term.op is Op.FORALL:
        body = plain(term.args[1])
        return _is_formula(body.args[1] if body.op is Op.IMPLIES else body)
    if term.op in (Op.AND, Op.IFF):
        return all(map(_is_formula, term.args))
    return sides(term) is not None or term.op in (Op.BIG_O, Op.SUMMABLE)


def evidence(judgement: Judgement, cite: Cite = Link, source: Source = _nowhere) -> list[Block]:
    """The proof or the counterexample, or else the reason for the verdict."""
    claim, steps = judgement.claim, judgement.steps
    known = labelled(claim.proposition, *judgement.assumptions, opaque=source) if claim else []
    blocks: list[Block] = []
    if judgement.counterexample and (judgement.counterexample.values or not steps):
        blocks += _counterexample(judgement.counterexample, judgement)
    if steps:
        heading = {Verdict.PROVED: "Proof.", Verdict.REFUTED: "Disproof."}.get(judgement.verdict, "Derivation.")
        new = _where([step.statement for step in steps], known, source)
        opening = (Lead(heading), *((" In what follows, ", *new, ".") if new else ()))
        goal = claim.conclusion if claim and judgement.verdict is Verdict.PROVED else None
        blocks += _ended(_argument(steps, min(step.depth for step in steps), opening, cite, goal))
    is_explained = judgement.verdict is Verdict.GIVEN or (
        blocks and judgement.verdict in (Verdict.PROVED, Verdict.REFUTED)
    )
    if judgement.reason and not is_explained:
        is_proved = judgement.verdict is Verdict.PROVED
        blocks += flow(Lead("Proof." if is_proved else "Note."), " " + sentence(judgement.reason))
    return blocks


def _ended(blocks: Sequence[Block]) -> list[Block]:
    *earlier, last = blocks
    return [*earlier, Indented(tuple(_ended(last.blocks)))] if isinstance(last, Indented) else [*blocks, Tombstone()]


def sentence(prose: str) -> str:
    prose = prose.strip()
    return prose[:1].upper() + prose[1:] + "." * (bool(prose) and not prose.endswith((".", "?", "!")))


def _argument(steps: Sequence[Step], depth: int, opening: Phrase, cite: Cite, goal: Term | None = None) -> list[Block]:
    """The steps at this depth in order, with each run of deeper ones indented."""
    blocks: list[Block] = []
    pending: _Parts = list(opening)
    units = _units(steps, depth)
    told, after = 0, "" if opening and isinstance(opening[0], Lead) else "Then"
    supposition: Phrase = ()
    for place, unit in enumerate(units):
        first = unit[0]
        if first.depth > depth:
            blocks += [*flow(*pending), Indented(tuple(_argument(unit, depth + 1, supposition, cite)))]
            pending, supposition, told = [], (), max(told, 2)
        elif first.supposed:
            supposed = joined(clauses(step.statement for step in unit) or ["it holds"])
            words = (f" Suppose that {supposed}", *_aside(first, cite), ".")
            if units[place + 1 :] and units[place + 1][0].depth > depth:
                supposition = words  # it opens the indented passage that it governs
            else:
                pending += words
                after = "Then"
        elif goal is not None and not unit[1:] and place == len(units) - 1 and plain(first.statement) is plain(goal):
            reason = _reason(first, cite)
            is_adverbial = bool(reason) and str(reason[0]).startswith(("by ", "from ", "since ", "because "))
            pending += [" The claim follows" if place else " This follows"]
            pending += [" ", *reason, "."] if is_adverbial else [*_aside(first, cite), "."]
        else:
            is_last = place == len(units) - 1
            joint = after or (_JOINTS[min(told, 2 + told % 2)] if told < 2 or not is_last else "Finally,")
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
        values = sorted(example.values, key=lambda pair: r"\begin" in pair[1].latex)  # matrices share a display
        story += f" Take {listed([_assignment(symbol, value) for symbol, value in values])}."
    if example.note:
        story += " " + sentence(example.note)
    broken = plain(example.broken) if example.broken is not None else None
    if broken is not None and example.left and example.right and sides(broken):
        pairs = zip(broken.args, (example.left, example.right), strict=True)
        found = [_assignment(side, value) for side, value in pairs if not _is_literal(side)]
        story += f" {'Then' if example.values else 'In fact'} {', whereas '.join(found)}" if found else ""
        if not found or judgement.claim is None or broken is not plain(judgement.claim.conclusion):
            story += f"{', so it' if found else ' It'} is false that {describe(broken)}"
        story += "."
    elif broken is not None:
        if example.left and example.right:
            story += f" The values are ${safe_math(example.left.latex)}$ and ${safe_math(example.right.latex)}$."
        story += f" {'So it' if example.values else 'It'} is false that {describe(broken)}."
    return flow(Lead("Counterexample." if example.values else "Why it fails."), story) if story else []


def _is_literal(term: Term) -> bool:
    return term.op in (Op.NUMBER, Op.ZEROS) or (term.op in (Op.NEG, Op.BLOCK) and all(map(_is_literal, term.args)))


def _assignment(symbol: Term, value: Shown) -> str:
    latex = safe_math(value.latex)
    first = next((token for token in tokenise(latex) if token.head != " "), None)
    is_phrase = first is not None and (first.head in glyphs.RELATION or is_words(first))
    return as_prose(f"{to_latex(symbol)} {'' if is_phrase else '= '}{latex}")
