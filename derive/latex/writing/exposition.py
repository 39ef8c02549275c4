r"""A judgement, told as a textbook would tell it: statement, proof or counterexample.

Let X be an n × p matrix and y a vector of length n. Suppose that X has full column rank. Then
    Xᵀ(y − Xβ̂) = 0,
where β̂ = (XᵀX)⁻¹Xᵀy.
Proof. We have
    Xᵀ(y − Xβ̂) = Xᵀy − XᵀXβ̂     expanding
               = 0.              by the definition of β̂
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from derive.latex.writing import glyphs
from derive.latex.writing.argument import argument, ended
from derive.latex.writing.blocks import (
    Block,
    DisplayedChain,
    DisplayedLink,
    Indented,
    Lead,
    Phrase,
    flow,
    formula_row,
    phrase_width,
    punctuated,
)
from derive.latex.writing.labels import Labels, Source, nowhere
from derive.latex.writing.meanings import is_definition, labelled
from derive.latex.writing.notation import listed
from derive.latex.writing.propositions import is_formula, plain, printed_parts, sides, to_latex
from derive.latex.writing.prose import as_prose
from derive.latex.writing.reasons import Cite
from derive.latex.writing.sentences import (
    ONE_LINE,
    clauses,
    declarations,
    describe,
    formula_lines,
    joined,
    parts_of,
)
from derive.latex.writing.tokens import is_words, safe_math, tokenise
from derive.latex.writing.widths import is_inline
from derive.results import Counterexample, Judgement, Shown, Verdict
from derive.terms import Op, Term, alike, all_of

_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_LETTERS = "abcdefghijkl"
_HEADINGS = {
    Verdict.PROVED: "Theorem",
    Verdict.TESTED: "Claim, tested but not proved",
    Verdict.REFUTED: "False claim",
    Verdict.CONDITIONAL: "Claim, true only under a further assumption",
    Verdict.SUSPECT: "Claim, false as read",
    Verdict.GIVEN: "Definition",
    Verdict.UNKNOWN: "Claim, undecided",
}


def exposition(judgement: Judgement, title: str = "", cite: Cite = DisplayedLink, written: str = "") -> list[Block]:
    heading = _HEADINGS[judgement.verdict] + (f" ({title})" if title else "") + "."
    return [*statement(judgement, (Lead(heading, bold=True),), written), *evidence(judgement, cite)]


def statement(judgement: Judgement, opening: Phrase = (), written: str = "", source: Source = nowhere) -> list[Block]:
    """The symbols, the assumptions, the conclusion, and what its labels stand for.

    `written` is the LaTeX to show when there is no claim, because its shapes clash or it could not be read.
    """
    claim = judgement.claim
    if claim is None:
        if not written:
            return flow(*opening)
        return [*flow(*opening, " The claim is that"), punctuated(DisplayedChain((formula_row(written),)), ".")]
    hypotheses, parts = _hypotheses(judgement), parts_of(claim.conclusion)
    is_given = judgement.verdict is Verdict.GIVEN
    labels = stated_labels(judgement, source)
    # Notation may follow one formula, as "where ...". Otherwise it comes first: "S = a, where S = b" reads badly.
    about = [part.args[0] for part in printed_parts(claim.conclusion) if part.op is Op.EQ]
    is_assumed = any(term in labels.all for term in labelled(*hypotheses))
    is_late = is_given or not (
        is_assumed or _is_list(claim.conclusion) or labels.spelled[2:] or any(term in labels.spelled for term in about)
    )
    notation = () if is_late else labels.write()
    setting: Phrase = (f" {declarations(all_of(*hypotheses, claim.conclusion))}", *(notation if is_assumed else ()))
    assumed, blocks = clauses(hypotheses), []
    if len(assumed) > 2 and phrase_width(tuple(assumed)) > max(2 * ONE_LINE, 11 * len(assumed)):
        blocks, opening, setting = [*flow(*opening, *setting, " Suppose that"), *_list(assumed, _LETTERS)], (), ()
    elif assumed:
        setting += (f" Suppose that {joined(assumed)}.",)
    setting += () if is_assumed else notation
    verb = "Then" if blocks or phrase_width(setting) > 1 else ""
    if is_given:
        verb = "Define" if all(map(is_definition, printed_parts(claim.conclusion))) else "By definition,"
    elif judgement.verdict in (Verdict.REFUTED, Verdict.SUSPECT):
        verb = "The claim is that"
    elif not parts[1:] and parts[0].op is Op.IMPLIES:
        verb = ""
    where = labels.where() if is_late else ()
    return blocks + _conclusion(claim.conclusion, (*opening, *setting), verb, where, is_given=is_given)


def setting(statements: Sequence[Term], hypotheses: Sequence[Term]) -> Phrase:
    """The symbols and the assumptions of some lines that lead to no claim."""
    assumed = clauses(hypotheses)
    declared = declarations(all_of(*hypotheses, *statements))
    return (f" {declared}", *([f" Suppose that {joined(assumed)}."] if assumed else []))


def stated_labels(judgement: Judgement, source: Source = nowhere) -> Labels:
    """The labels that the statement uses, apart from those that it is the definition of."""
    conclusion = [judgement.claim.conclusion] if judgement.claim else []
    defined = [part.args[0] for whole in conclusion for part in printed_parts(whole) if is_definition(part)]
    return Labels([*conclusion, *_hypotheses(judgement)], defined, source)


def _hypotheses(judgement: Judgement) -> list[Term]:
    stated = [
        part for whole in (judgement.claim.hypotheses if judgement.claim else ()) for part in printed_parts(whole)
    ]
    assumptions = () if judgement.verdict is Verdict.UNKNOWN else judgement.assumptions
    relied_on = [part for whole in assumptions for part in printed_parts(whole)]
    return stated + [part for part in relied_on if not any(alike(part, other) for other in stated)]


def _is_list(proposition: Term) -> bool:
    """Several parts are numbered, unless they are short formulas that share a line."""
    return len(parts_of(proposition)) > 1 and not (is_formula(proposition) and len(formula_lines(proposition)) == 1)


def _conclusion(proposition: Term, opening: Phrase, verb: str, where: Phrase, *, is_given: bool) -> list[Block]:
    """As a display, as words, or as a list of parts."""
    if is_formula(proposition) and (is_given or not _is_list(proposition)):
        display = punctuated(DisplayedChain(tuple(map(formula_row, formula_lines(proposition)))), "," if where else ".")
        return [*flow(*opening, f" {verb or 'We have'}"), display, *(flow("where ", *where, ".") if where else ())]
    if not _is_list(proposition):
        said = describe(proposition)
        said = f"{verb} {said}" if verb else f"It holds that {said}" if said[0] == "$" else sentence(said)[:-1]
        return flow(*opening, " " + said, *((", where ", *where) if where else ()), ".")
    items = _list([_item(part) for part in parts_of(proposition)], _NUMERALS)
    return [
        *flow(*opening, f" {verb or 'The following hold.'}"),
        *items,
        *(flow("Here ", *where, ".") if where else ()),
    ]


def _item(part: Term) -> str | DisplayedChain:
    """A formula with nothing tall in it can stay in the line, where it can break as text does."""
    latex = to_latex(part)
    is_tall = r"\frac" in latex or r"\sum" in latex or not is_inline(latex)
    return DisplayedChain((formula_row(formula_lines(part)[0]),)) if is_formula(part) and is_tall else describe(part)


def item_labels(count: int, labels: Sequence[str] = _NUMERALS) -> list[str]:
    return list(labels[:count]) if count <= len(labels) else [str(place + 1) for place in range(count)]


def _list(items: Sequence[str | DisplayedChain], labels: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    for place, item in enumerate(items, 1):
        mark = ";" if place < len(items) else "."
        said = flow(item + mark) if isinstance(item, str) else [punctuated(item, mark)]
        blocks.append(Indented(tuple(said), f"({item_labels(len(items), labels)[place - 1]})"))
    return blocks


def evidence(judgement: Judgement, cite: Cite = DisplayedLink, source: Source = nowhere) -> list[Block]:
    """The proof or the counterexample, or else the reason why there is none."""
    claim, steps, example = judgement.claim, judgement.steps, judgement.counterexample
    blocks: list[Block] = []
    if example and (example.values or not steps):
        blocks += _counterexample(example, judgement)
    if steps:
        heading = {Verdict.PROVED: "Proof.", Verdict.REFUTED: "Disproof."}.get(judgement.verdict, "Derivation.")
        known = labelled(claim.conclusion, *_hypotheses(judgement)) if claim else []
        goal = claim.conclusion if claim and judgement.verdict is Verdict.PROVED else None
        closing = "So the claim is false." if judgement.verdict is Verdict.REFUTED else ""
        told = argument(steps, Lead(heading), goal, known, cite, source, closing)
        blocks += told if judgement.verdict in (Verdict.TESTED, Verdict.UNKNOWN) else ended(told)
    is_explained = judgement.verdict is Verdict.GIVEN or (
        blocks and judgement.verdict in (Verdict.PROVED, Verdict.REFUTED)
    )
    if judgement.reason and not is_explained:
        is_proved = judgement.verdict is Verdict.PROVED
        blocks += flow(Lead("Proof." if is_proved else "Note."), " " + sentence(judgement.reason))
    elif judgement.verdict is Verdict.PROVED and (remarks := judgement.reason.partition("; ")[2]):
        blocks += flow(Lead("Note."), " " + sentence(remarks))  # such as an assumption that was not understood
    return blocks


def sentence(prose: str) -> str:
    prose = prose.strip()
    return prose[:1].upper() + prose[1:] + "." * (bool(prose) and not prose.endswith((".", "?", "!")))


def _counterexample(example: Counterexample, judgement: Judgement) -> list[Block]:
    story = ""
    if example.values:
        values = sorted(example.values, key=lambda pair: r"\begin" in pair[1].latex)  # matrices share a display
        runs = groupby(values, lambda pair: (pair[1].latex, pair[0].is_integer or pair[0]))
        taken = [_assignment([symbol for symbol, _ in run], Shown("", latex)) for (latex, _), run in runs]
        story += f" Take {listed(taken)}."
    if example.note:
        story += " " + sentence(example.note)
    broken = plain(example.broken) if example.broken is not None else None
    if broken is not None and example.left and example.right and sides(broken):
        pairs = zip(broken.args, (example.left, example.right), strict=True)
        found = [_assignment([side], value) for side, value in pairs if not _is_literal(side)]
        story += f" {'Then' if example.values else 'In fact'} {', whereas '.join(found)}" if found else ""
        if not found or judgement.claim is None or broken is not plain(judgement.claim.conclusion):
            story += f"{', so it' if found else ' It'} is false that {describe(broken)}"
        whole = plain(judgement.claim.conclusion) if judgement.claim else broken
        if whole.op is Op.IFF and any(broken in printed_parts(side) for side in whole.args):
            story += ", although the other side of the equivalence holds"
        story += "." * (not story.endswith(r"dots$"))
    elif broken is not None:
        if example.left and example.right:
            story += f" The values are ${safe_math(example.left.latex)}$ and ${safe_math(example.right.latex)}$."
        story += f" {'So it' if example.values else 'It'} is false that {describe(broken)}."
    return flow(Lead("Counterexample." if example.values else "Why it fails."), story) if story else []


def _is_literal(term: Term) -> bool:
    return term.op in (Op.NUMBER, Op.ZEROS) or (term.op in (Op.NEG, Op.BLOCK) and all(map(_is_literal, term.args)))


def _assignment(symbols: list[Term], value: Shown) -> str:
    latex = safe_math(value.latex)
    first = next((token for token in tokenise(latex) if token.head != " "), None)
    is_phrase = first is not None and (first.head in glyphs.RELATION or is_words(first))
    return as_prose(f"{' = '.join(map(to_latex, symbols))} {'' if is_phrase else '= '}{latex}")
