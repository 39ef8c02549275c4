r"""Ways of typing that are put right before the grammar sees them: `x_1, \dots x_n`, `{}_nC_k`, `(1,000 + 5)`."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.latex.reading import lexicon as lex
from derive.latex.reading.syntax.brackets import Run, cut, is_operand, relates
from derive.latex.reading.syntax.tokens import Token, Type


def with_prescripts(tokens: list[Token]) -> list[Token]:
    r"""`{}_nC_k` and `{}^nC_k` as `\binom{n}{k}`."""
    for place, token in enumerate(tokens[:-5]):
        before, count, letter, after, chosen = tokens[place + 1 : place + 6]
        is_empty = token.type is Type.GROUP and not token.text and not token.inner
        if is_empty and before.sign in ("_", "^") and letter.text == "C" and after.sign == "_":
            binomial = Token(Type.SIGN, r"\binom", token.span)
            return [*tokens[:place], binomial, count, chosen, *with_prescripts(tokens[place + 6 :])]
    return tokens


def is_arithmetic(tokens: Run) -> bool:
    """Whether a bracket holds numbers and operators alone, so that a comma in it parts no list."""
    operators = [token for token in tokens[1:] if token.sign in lex.SIGNS | lex.TIMES]
    padded = any(token.type is Type.NUMBER and re.fullmatch(r"0\d\d", token.text) for token in tokens)
    return padded or (bool(operators) and all(token.type is not Type.NAME for token in tokens))


def parted_at_dots(run: Run) -> list[Token]:
    r"""Supply the comma or the plus that `x_1, \dots x_n` and `a + \dots z` leave out."""
    done: list[Token] = []
    for token in run:
        if (
            len(done) > 1
            and done[-1].sign == r"\dots"
            and done[-2].sign in (",", "+", "-")
            and (is_operand(token) or token.type is Type.NAME or token.sign == r"\frac")
        ):
            done.append(done[-2])
        done.append(token)
    return done


def with_thousands(tokens: list[Token]) -> list[Token]:
    """Join `12,500`, where the comma touches digits on both sides and three follow."""
    done: list[Token] = []
    for token in tokens:
        if token.type is Type.NUMBER and len(token.text.partition(".")[0]) == 3 and len(done) > 1:
            before, comma = done[-2:]
            touching = before.span.end == comma.span.start and comma.span.end == token.span.start
            if comma.sign == "," and touching and before.type is Type.NUMBER and re.fullmatch(r"[1-9]\d*", before.text):
                done[-2:] = [Token(Type.NUMBER, before.text + token.text, before.span.to(token.span))]
                continue
        done.append(token)
    return done


def with_connectives(tokens: list[Token]) -> list[Token]:
    r"""The `\cap` of `X = 1 \cap Y = 2` as "and", where a relation stands on each side of every such sign."""
    words = {r"\cap": r"\land", r"\cup": r"\lor"}
    pieces, signs = cut(tokens, words)
    if not signs or not all(map(relates, pieces)):
        return tokens
    return [replace(token, text=words[token.sign]) if token.sign in words else token for token in tokens]
