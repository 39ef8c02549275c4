"""A sentence as a run of tokens: each phrase that the tables know, each formula, and each other word.

A token has every category that it could belong to, and the grammar chooses. Besides those of the tables:

    formulas   math; inline or display; one of symbol, member (of a set or a law), bound, equation; relation (the last
               three); shape ($n \\times p$), range ($i = 1, \\dots, n$), index ($i$), tested ($H_0: ...$),
               tested_symbol ($H_0$), applied ($N(0, 1)$), call ($P(m)$), bracketed ($(0, 1)$)
    words      word (could be an unknown modifier or noun), plain (is no boundary), han (Chinese), plural, number, and
               some that sum up the tables': relational, density, vector, quality_word, passive
    either     count (could be a size), constant, boundary (a clause may end before it), loose (neither that nor a
               relation), listing (a joint between symbols)
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from derive.discourse import chinese, english
from derive.discourse.laws import is_law
from derive.discourse.lexicon import Lexicon
from derive.discourse.subjects import INDEX_LETTERS, Subject, named_in
from derive.discourse.text import ENDS, Atom, Math
from derive.latex.reading import Formula, Kind, Node, mentions

EQUALITIES = ("=", ":=", "=:", r"\equiv")
QUALITIES = ("adjective", "tie", "contrary", "property", "possessed")
# Words with none of these can say nothing of a symbol.
TELLING = ("math", "they", "acts", "drop", "unassumes", "abstract", "universal", "constraining", *QUALITIES)
_MARKS = {",": ",", "、": "and", ";": ";", ":": ":", "(": "(", ")": ")", "—": ","} | dict.fromkeys(ENDS, "end")
_FUNCTION_WORDS = frozenset(
    {"a", "the", "is", "are", "be", "have", "and", "or", "with", "of", "in", "its", "it", "not", "de", "that", "which"}
    | {
        "cue",
        "preposition",
        "we",
        "by",
        "modal",
        "link",
        "contrast",
        "depends",
        "alias",
        "between",
        "regard",
        "reported",
        "given",
    }
)
_BOUNDARIES = frozenset({*_MARKS.values(), "or", "cue", "we", "contrast", "display"})
_RELATIONAL = re.compile("independent|uncorrelated|orthogonal|distinct")
_LETTER_LAWS = {r"\chi^{2}": "random chi_square", "t": "random student"}
_CONTEXTUAL = ("tight", "imperative", "fails", "symbol", "and", ",")
_SHORT_ASIDE = 4  # atoms


@dataclass(frozen=True, eq=False)
class WordToken:
    kinds: dict[str, str]  # its categories, each with its value
    categories: frozenset[str]
    text: str
    math: Math | None = None
    formula: Formula | None = None

    def is_a(self, *kinds: str) -> bool:
        return not self.categories.isdisjoint(kinds)

    @cached_property
    def named(self) -> list[Subject]:
        """What a formula is about."""
        return named_in(self.formula) if self.formula else []

    @property
    def node(self) -> Node:
        """The value that a number, a letter or a formula stands for."""
        if self.formula is not None and self.formula.chains:
            sides = [chain.sides[chain.continues] for chain in self.formula.chains]
            return Node(Kind.LIST, ",", tuple(sides)) if sides[1:] else sides[0]
        return Node(Kind.NUMBER, self.kinds["number"]) if "number" in self.kinds else Node(Kind.NAME, self.text)


def named_by(tokens: Iterable[WordToken], kind: str = "symbol") -> list[Subject]:
    return [one for token in tokens if kind in token.kinds for one in token.named]


def tags_of(tokens: Iterable[WordToken], kind: str) -> set[str]:
    return {tag for token in tokens if kind in token.kinds for tag in token.kinds[kind].split()}


def text_of(tokens: Iterable[WordToken]) -> str:
    text = ""
    for token in tokens:
        joined = not text or token.text in ",;:.)" or text[-1] == "(" or min(text[-1], token.text[0]) >= "㐀"
        text += token.text if joined else " " + token.text
    return text


@cache
def _lexicon() -> Lexicon:
    return Lexicon(*english.TABLES, *chinese.TABLES)


def tokenise(written: Sequence[Atom], formulas: Mapping[Math, Formula]) -> list[WordToken]:
    """The last token is an `end`."""
    atoms = _without_short_brackets(written)
    tokens = []
    for start, end, meanings in _lexicon().scan(atoms):
        atom = atoms[start]
        if isinstance(atom, str):
            text = atom if end == start + 1 else (" " * atom.isascii()).join(map(str, atoms[start:end]))
            tokens.append(_of_words(text, *meanings.items()))
        elif isinstance(atom, Math):
            tokens.append(_token(_of_formula(atom, formulas[atom]), f"${atom.text.strip()}$", atom, formulas[atom]))
        else:
            tokens.append(_token({"citation": ""}, f"({atom.label})"))
    tokens.append(_of_words("."))
    for place, token in enumerate(tokens):
        if not token.categories.isdisjoint(_CONTEXTUAL):
            tokens[place] = _in_context(tokens, place)
    return tokens


def _token(kinds: dict[str, str], text: str, math: Math | None = None, formula: Formula | None = None) -> WordToken:
    if not _BOUNDARIES.isdisjoint(kinds):
        kinds["boundary"] = ""
    elif "relation" not in kinds:
        kinds |= {"loose": ""} if math else {"loose": "", "plain": ""}
    return WordToken(kinds, frozenset(kinds), text, math, formula)


def _in_context(tokens: list[WordToken], place: int) -> WordToken:
    """With what its neighbours make of it: "set" is a cue before a relation, and "take" at the head of a clause."""
    token, cue = tokens[place], ""
    if "symbol" in token.kinds and "distributed" in tokens[place + 1].kinds and token.node.latex in _LETTER_LAWS:
        return _token({"adjective": _LETTER_LAWS[token.node.latex], "word": ""}, token.text, token.math)
    if "fails" in token.kinds and tokens[place - 1].is_a("relation", "demonstrative"):
        return _token({**token.kinds, "wrong": ""}, token.text)
    if _is_in_list(tokens, place):
        return _token({**token.kinds, "listing": ""}, token.text)
    if "tight" in token.kinds and _governs(tokens, place + 1):
        cue = token.kinds["tight"]
    elif not place or tokens[place - 1].is_a("boundary", "lead", "citation"):
        cue = token.kinds.get("imperative", "")
    if not cue:
        return token
    kinds = {kind: value for kind, value in token.kinds.items() if kind not in ("word", "loose", "plain")}
    return _token(kinds | {"cue": cue}, token.text)


def _governs(tokens: list[WordToken], start: int) -> bool:
    """Whether a relation comes next or, after "for", a symbol with its noun: "for a fixed vector $t$"."""
    cue, place = tokens[start - 1], start
    if cue.is_a("for", "with") and "symbol" in tokens[start].kinds and "adjective" in tokens[start + 1].kinds:
        return True  # "with $A$ symmetric"
    if not cue.is_a("for", "every", "given"):
        following = tokens[start + (tokens[start].text == ":")]
        if cue.text == "as":
            return following.kinds.get("relation") == r"\to" and "inline" in following.kinds
        if cue.kinds["tight"] == "define" and "symbol" in following.kinds:
            return "for" in tokens[start + 1].kinds  # "write $G$ for ..."
        return "relation" in following.kinds and (
            cue.kinds["tight"] not in ("for", "event") or following.is_a("inline", "tested")
        )
    while tokens[place].is_a("a", "adjective", "noun", "neutral", "shape", "attribute"):
        place += 1
    is_named = "symbol" in tokens[place].kinds and (place > start or {"every", "for"} <= cue.categories)
    return "inline" in tokens[place].kinds and (is_named or "relation" in tokens[place].kinds)


def _is_in_list(tokens: list[WordToken], place: int) -> bool:
    """Whether a joint may stand between two symbols of one phrase: "the product of $A$ and $B$ is ..."."""
    goes_on = tokens[place].is_a("and", ",") and "symbol" in tokens[place - 1].categories & tokens[place + 1].categories
    return goes_on and (
        "and" in tokens[place].kinds
        or "of" in tokens[place - 2].kinds
        or not tokens[place + 2].is_a("is", "be", "have", "one", "the")
    )


def _without_short_brackets(atoms: Sequence[Atom]) -> list[Atom]:
    """The words of "a (nearly) diagonal matrix" count as if there were no brackets."""
    if ")" not in atoms:
        return list(atoms)
    kept: list[Atom] = []
    for atom in atoms:
        recent = kept[-_SHORT_ASIDE - 1 :] if atom == ")" else []
        if "(" in recent and not any(isinstance(part, Math) for part in recent[recent.index("(") :]):
            start = len(kept) - len(recent) + recent.index("(")
            del kept[start : len(kept) if _is_gloss(kept[:start], kept[start + 1 :]) else start + 1]
        else:
            kept.append(atom)
    return kept


def _is_gloss(before: list[Atom], inside: list[Atom]) -> bool:
    """An abbreviation of the words before, or the English for a Chinese term."""
    if not (
        before and isinstance(before[-1], str) and all(isinstance(word, str) and word.isascii() for word in inside)
    ):
        return False
    initials = "".join(word[0] for word in before[-6:] if isinstance(word, str))
    return before[-1] >= "㐀" or (len(inside) == 1 and len(str(inside[0])) > 1 and initials.endswith(str(inside[0])))


@lru_cache(maxsize=8192)
def _of_words(text: str, *meanings: tuple[str, str]) -> WordToken:
    if text in _MARKS:
        return _token({_MARKS[text]: ""}, text)
    kinds = dict(meanings)
    if re.fullmatch(r"\d+(\.\d+)?", text):
        kinds["number"] = text
    if "number" in kinds or (len(text) == 1 and text.isascii() and text.isalpha() and not kinds):
        kinds |= {"count": ""} | ({"constant": ""} if "number" in kinds else {})
    if _FUNCTION_WORDS.isdisjoint(kinds):
        kinds["word"] = ""
    kinds |= {"quality_word": ""} if not kinds.keys().isdisjoint(QUALITIES) else {}
    kinds |= {"passive": ""} if not kinds.keys().isdisjoint(("are", "have", "passive")) else {}
    kinds |= {kind: "" for kind in ("density", "vector") if kind in kinds.get("noun", "")}
    if _RELATIONAL.search(kinds.get("adjective", "")):
        kinds["relational"] = ""
    if text >= "㐀":
        kinds["han"] = ""
    elif text.endswith(("s", "data")):
        kinds["plural"] = ""
    return _token(kinds, text)


def _of_formula(math: Math, parsed: Formula) -> dict[str, str]:
    kinds = ["math", "display" if math.display else "inline"]
    chain = next((chain for chain in parsed.chains if chain.signs), None)
    if chain is not None and chain.continues and chain.signs[0].text == r"\sim" and not math.display:
        return dict.fromkeys([*kinds, "applied"], "")  # the end of "$X_i$ iid $\sim F$"
    if chain is not None:
        sign, (left, right) = chain.signs[0].text, chain.sides[:2]
        sort = "equation" if sign in EQUALITIES else "member" if sign in (r"\in", r"\sim", r"\to") else "bound"
        counts = any(item.text in INDEX_LETTERS | {"n"} for side in chain.sides[:2] for item in side.items)
        kinds += ["tested"] * (chain.label is not None and chain.label.core.text == "H")
        kinds += ["relation", sort] + ["range"] * (counts and (sign != "=" or right.kind is Kind.LIST))
    elif parsed.chains and (left := parsed.chains[0].sides[0]).kind is not Kind.UNREADABLE:
        is_shape = any(factor.is_a(Kind.MARK, r"\times") for part in left.walk() for factor in part.factors)
        kinds += ["shape"] if is_shape else ["symbol", "applied" if is_law(left) else "count"]
        kinds += ["tested_symbol"] * (left.kind is Kind.SUB and left.core.text == "H")
        kinds += ["constant"] * (not mentions(left))
        kinds += ["index"] * all(item.text in INDEX_LETTERS | {"n"} for item in left.items)
        kinds += ["call"] * (
            len(left.factors) > 1 and left.factors[1].is_a(Kind.GROUP, "()") and bool(left.factors[1].args)
        )
        kinds += ["bracketed"] * (left.kind is Kind.GROUP)
    elif math.display or "=" in math.text:
        kinds += ["relation", "equation"]
    return dict.fromkeys(kinds, "") | ({"relation": chain.signs[0].text} if chain else {})
