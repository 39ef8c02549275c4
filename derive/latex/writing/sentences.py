r"""Sentences about a claim: what its symbols are, what it assumes, and what it states.

Each is prose with mathematics between dollars:

    Let $X$ be an $n \times p$ matrix and $y$ a vector of length $n$.
    $X$ has full column rank
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.latex.writing.meanings import definition, is_definition
from derive.latex.writing.notation import listed
from derive.latex.writing.propositions import Printer, chains, is_by_cases, printed_parts, to_latex
from derive.latex.writing.prose import as_prose
from derive.latex.writing.widths import width
from derive.terms import ONE, Claim, Domain, Op, Sort, Term, all_of, integer, make, subterms

ONE_LINE = 30  # ems
_VOWEL_SOUND = re.compile(r"[aeiou]|\$\(?([aefhilmnorsxAEFHILMNORSX8]|1[18]\b|\\(ell|alpha|eta|omega))")


def describe(hypothesis: Term) -> str:
    """A proposition as a clause, with no full stop."""
    return as_prose(to_latex(hypothesis))


def clauses(hypotheses: Iterable[Term]) -> list[str]:
    """The hypotheses as clauses, with chains joined up and like properties gathered: "$A$ and $B$ are symmetric"."""
    stated = (part for whole in hypotheses for part in _separately(whole) if part.op is not Op.TRUE)
    parts = list(dict.fromkeys(map(_symbol_first, stated)))
    integrable = [part for part in parts if any(inner.op is Op.INTEGRABLE for inner in subterms(part))]
    subjects: dict[str, list[str]] = {}
    for links in chains([part for part in parts if part not in integrable or not integrable[1:]]):
        clause = describe(all_of(*links))
        simple = re.fullmatch(r"(\$[^$]+\$)( (?:is|has) [a-z ]+)", clause)
        if simple and "white" not in clause:
            subjects.setdefault(simple[2], []).append(simple[1])
        else:
            subjects[f"either {clause}" if links[0].op is Op.OR else clause] = []
    subjects |= {"the integrals converge absolutely": []} if integrable[1:] else {}
    plural = {" is ": " are ", " has a finite mean": " have finite means", " has ": " have "}
    return [
        listed(names) + (re.sub("|".join(plural), lambda verb: plural[verb[0]], rest, count=1) if names[1:] else rest)
        for rest, names in subjects.items()
    ]


def _symbol_first(proposition: Term) -> Term:
    """σ > 0 for 0 < σ, so that a bound that is assumed twice is said once."""
    is_turned = proposition.op in (Op.LT, Op.LE) and [side.op for side in proposition.args] == [Op.NUMBER, Op.SYMBOL]
    return make(Op.GT if proposition.op is Op.LT else Op.GE, *proposition.args[::-1]) if is_turned else proposition


def _separately(proposition: Term) -> list[Term]:
    return [proposition] if is_by_cases(proposition) else printed_parts(proposition)


def joined(parts: list[str]) -> str:
    """Clauses as one, kept apart by semicolons where they hold commas or conjunctions of their own."""
    words = [re.sub(r"\$[^$]*\$", "", part) for part in parts]
    if len(parts) > 2 and any("," in part for part in words):
        return "; ".join(parts[:-1]) + "; and " + parts[-1]
    if len(parts) > 1 and any(re.search(r",| (and|or|for) ", part) for part in words):
        return ", ".join(parts[:-1]) + ", and " + parts[-1]
    return listed(parts)


def declarations(claim: Claim | Term) -> str:
    """One sentence that says what each symbol is, or "" if there is none."""
    whole = claim.proposition if isinstance(claim, Claim) else claim
    symbols = [part for part in subterms(whole) if part in whole.free]
    in_shapes = {size for symbol in symbols for side in symbol.shape for size in side.free}
    groups: dict[tuple[str, str], list[str]] = {}
    for symbol in sorted(symbols, key=_rank):
        if symbol not in in_shapes:
            groups.setdefault(_kind(symbol), []).append(f"${_mention(symbol, whole)}$")
    parts: list[str] = []
    for (one, many), names in groups.items():
        names.sort(key=lambda name: ("\\" in name, name))
        kind = many if names[1:] else ("an " if _VOWEL_SOUND.match(one) else "a ") + one
        parts.append(f"{listed(names)} {'' if parts else 'be '}{kind}")
    return f"Let {joined(parts)}." if parts else ""


def _rank(symbol: Term) -> tuple[bool, int]:
    return symbol.is_integer, -sum(side is not ONE for side in symbol.shape) - bool(symbol.data.arity)


def _mention(symbol: Term, whole: Term) -> str:
    """A family appears with the indices that the claim gives it, as in (x_t)."""
    if not symbol.data.arity or symbol.data.smooth:
        return to_latex(symbol)
    for use in subterms(whole):
        indices = use.args[1:]
        if use.op is Op.APPLY and use.args[0] is symbol and all(map(_is_variable, indices)):
            return f"({to_latex(use)})"
    return f"({to_latex(symbol(*(integer(chr(ord('i') + place)) for place in range(symbol.data.arity))))})"


def _is_variable(term: Term) -> bool:
    return term.op is Op.SYMBOL and term.data.domain is not Domain.SIZE


def _kind(symbol: Term) -> tuple[str, str]:
    """What the symbol is, in the singular and the plural."""
    rows, columns = symbol.shape
    domain, random = symbol.data.domain, "random " * symbol.is_random
    if domain is Domain.EVENT:
        return "event", "events"
    if symbol.sort is Sort.DENSITY:
        return "joint density", "joint densities"
    if domain is not Domain.REAL:
        one = "positive integer" if domain is Domain.SIZE else random + "integer"
        many = one + "s"
    elif columns is not ONE:
        size = f"${Printer(symbol).dimensions(symbol)}$ {random}"
        one, many = size + "matrix", size + "matrices"
    elif rows is not ONE:
        one, many = (f"{random}{noun} of length ${to_latex(rows)}$" for noun in ("vector", "vectors"))
    else:
        one, many = ("random variable", "random variables") if random else ("real number", "real numbers")
    if symbol.data.smooth:
        values = "" if symbol.shape == (ONE, ONE) else f" whose values are {many}"
        return "smooth function" + values, "smooth functions" + values
    if symbol.data.arity:
        one, plural = ("sequence", "sequences") if symbol.data.arity == 1 else ("array", "arrays")
        return f"{one} of {many}", f"{plural} of {many}"
    return one, many


def parts_of(proposition: Term) -> list[Term]:
    """What a conjunction states, one item at a time. A chain such as 0 < p < 1 is one item."""
    return [all_of(*links) for links in chains(printed_parts(proposition))]


def formula_lines(proposition: Term) -> list[str]:
    """The lines of a display: one if the parts fit on it, and otherwise one for each."""
    parts = parts_of(proposition)
    lines = [definition(part.args[0]) if is_definition(part) else to_latex(part) for part in parts]
    whole = r" \quad \text{and} \quad ".join(filter(None, [r", \quad ".join(lines[:-1]), lines[-1]]))
    if width(whole) <= ONE_LINE and all(part.op not in (Op.IFF, Op.FORALL) for part in parts):
        return [whole]
    return [*(line + "," for line in lines[:-1]), lines[-1]]
