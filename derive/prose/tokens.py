"""A sentence as a run of tokens: each phrase that the tables know, each formula, and each other word."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from derive.prose import chinese, english
from derive.prose.cues import Mood
from derive.prose.lexicon import Lexicon
from derive.prose.sentences import Math, Sentence

_SHAPE = re.compile(r"[\s(]*[\w\\{}+\-() ]{1,30}?(?:\\times|×)[\w\\{}+\-() ]{1,30}")
_RELATION = re.compile(r"[=<>≤≥≠∈∼]|\\(?:[lg]eq?|[lg]t|neq?|in|sim|succ|succeq|equiv|approx|coloneqq)(?![a-zA-Z])")
_RANGE = re.compile(r"\s*([ijkt]\s*(=[^=]*\\[lc]?dots|\\(in|[lg]eq?)\b)|[01]\s*\\leq?\s*[ijkt]\s*\\leq?)")
_MODELS = ("ar", "ma", "arma", "arima")


class Token(NamedTuple):
    kind: str  # a key of GRAMMAR, a mark, or: quality, attribute, number, loaded, math, size, word
    value: str
    mood: Mood
    math: Math | None = None
    plural: bool = False
    hedges: bool = False
    word: str = ""  # its first, as written


def _table(kind: str, *tables: dict[str, str]) -> list[dict[tuple[str, str], str]]:
    return [{(kind or key, key): phrases for key, phrases in table.items()} for table in tables]


_WORDS = Lexicon(
    *_table("loaded", {"tie": english.TIES, "hedge": english.HEDGES}, {"tie": chinese.TIES, "hedge": chinese.HEDGES}),
    *_table("", english.GRAMMAR, chinese.GRAMMAR),
    *_table("number", english.NUMBERS, chinese.NUMBERS),
    *_table("quality", english.QUALITIES, chinese.QUALITIES),
    *_table("attribute", english.ATTRIBUTES, chinese.ATTRIBUTES),
)
END = Token("end", "", Mood.PLAIN)
COPULAS = ("is", "be")


def is_relation(math: Math) -> bool:
    return _RELATION.search(re.sub(r"[_^]\{[^{}]*\}", "", math.text)) is not None


def tokenise(sentence: Sentence, in_force: Sequence[Mood]) -> list[Token]:
    tokens: list[Token] = []
    for start, end, meaning in _WORDS.scan(sentence.atoms):
        atom, mood = sentence.atoms[start], in_force[start]
        if isinstance(atom, Math):
            is_shape = _SHAPE.fullmatch(atom.text) and not is_relation(atom)
            token = Token("size" if is_shape else "math", atom.text, mood, atom)
        elif meaning is None:
            kind = "number" if atom[0].isdigit() else "word" if atom[0].isalpha() else atom
            token = Token(kind, atom, mood)
        elif meaning[0] == "loaded":
            words = (" " if atom.isascii() else "").join(map(str, sentence.atoms[start:end]))
            token = Token("loaded", words, mood, hedges=meaning[1] == "hedge")
        else:
            token = Token(*meaning, mood, plural=str(sentence.atoms[end - 1]).endswith("s") or not atom.isascii())
        if token.math and _RANGE.match(token.value) and [t.kind for t in tokens[-2:]] == ["math", ","]:
            tokens.pop()  # "$x_t$, $t = 1, 2, \dots$, is white noise": the range is an aside
            continue
        tokens.append(token._replace(word=atom) if isinstance(atom, str) else token)
        _join_size(tokens)
    return tokens


def _join_size(tokens: list[Token]) -> None:
    """Make one token of "$n$-dimensional", "$n$ by $p$", "$n$ 阶" and the "$n$" of "an $n$-vector"."""

    def counts(token: Token) -> bool:
        plain = token.kind == "number" or (token.kind == "word" and len(token.value) == 1 and token.value.isascii())
        return plain or (token.math is not None and not token.math.display and not is_relation(token.math))

    def size(text: str) -> Token:
        return Token("size", text, tokens[-1].mood, Math(text))

    third, second, last = [END, END, *tokens[-3:]][-3:]
    opening = next((-back for back in (4, 6, 8) if len(tokens) >= back and tokens[-back].value in _MODELS), 0)
    if last.kind == ")" and opening and tokens[opening + 1].kind == "(":
        tokens[opening:] = [Token("filler", "", last.mood)]  # the "AR(1)" of "a causal AR(1) model"
    elif last.kind == "dimensional" and counts(second):
        tokens[-2:] = [size(second.value)]
    elif last.kind == "attribute" and last.value in ("rows", "columns") and counts(second):
        tokens[-2:] = [Token("count", last.value, last.mood, Math(second.value))]
    elif last.kind == "order" and counts(second):
        tokens[-2:] = [size(rf"{second.value} \times {second.value}")]
    elif second.kind == "by" and counts(third) and counts(last) and max(len(third.value), len(last.value)) < 8:
        if len(tokens) < 4 or tokens[-4].kind in ("a", "the", "quality", "attribute", *COPULAS):
            tokens[-3:] = [size(rf"{third.value} \times {last.value}")]
    elif last.value == "vector" and last.kind == "quality" and counts(second) and third.kind in ("a", "quality", "be"):
        tokens[-2] = size(second.value)
