r"""Pair brackets and bars, and cut a run of tokens at its separators.

A bar closes after an operand and opens elsewhere. One that finds no partner means "given", so

    P(|X| > 1 | Y = 2)      has the group |X|, and one bar left over.

A bracket without a partner becomes a BAD token where it stands, and does not swallow the signs after it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from derive.latex.reading import lexicon as lex
from derive.latex.reading.syntax.tokens import Token, Type

Run = Sequence[Token]

_PARTNERS = {"(": ")]", "[": "])", "{": "}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}
_PAIRED = frozenset({*lex.BRACKETS, *lex.CLOSERS, *lex.BARS, r"\left."})
_OUTSIDE_BARS = lex.RELATIONS | lex.ARROWS | {",", ";", r"\land", r"\lor"}


def nest(tokens: Run) -> list[Token]:
    """Gather what brackets enclose into GROUP tokens. The insides of braces are left for their own turn."""
    if _PAIRED.isdisjoint([token.sign for token in tokens]):
        return list(tokens)
    levels: list[list[Token]] = [[]]
    for token in tokens:
        if token.sign in lex.BRACKETS:
            levels.append([token])
        elif token.sign not in lex.CLOSERS:
            levels[-1].append(token)
        elif len(levels) > 1 and lex.CLOSERS[token.text] in _PARTNERS[lex.BRACKETS[levels[-1][0].text]]:
            opening, *inner = levels.pop()
            pair = lex.BRACKETS[opening.text] + lex.CLOSERS[token.text]
            span = opening.span.to(token.span)
            levels[-1].append(Token(Type.GROUP, pair, span, tuple(_pair_bars(inner)), wide=opening.wide))
        else:
            levels[-1].append(Token(Type.BAD, f"the bracket {token.text} closes nothing", token.span))
    flat = levels[0]
    for opening, *inner in levels[1:]:
        if opening.text == r"\{" and inner and inner[0].type is Type.ENVIRONMENT:
            flat += [replace(inner[0], text="cases"), *inner[1:]]
        else:
            flat += [Token(Type.BAD, f"the bracket {opening.text} is never closed", opening.span), *inner]
    return _pair_bars(flat)


def is_operand(token: Token) -> bool:
    """Whether a value can end with this token."""
    if token.type is Type.NAME:
        return not lex.is_operator(token.text)
    return token.type is not Type.SIGN or token.text in ("'", "!", r"\%")


def _pair_bars(tokens: list[Token]) -> list[Token]:
    done: list[Token] = []
    opened: list[int] = []
    for place, token in enumerate(tokens):
        sign = token.sign
        if sign in _OUTSIDE_BARS:
            opened.clear()
        elif sign in lex.BARS or sign == r"\left.":
            double = "V" in sign or sign == r"\|"
            partner = done[opened[-1]].text if opened else ""
            fits = bool(partner) and double == ("V" in partner or partner == r"\|")
            if partner == r"\left." and not any(after.sign in ("_", "^") for after in tokens[place + 1 : place + 2]):
                fits = False  # it only sizes a bar that means "given"
            after_operand = bool(done) and (is_operand(done[-1]) or done[-1].sign == r"\cdot")
            if fits and (sign.startswith(r"\r") or (not sign.startswith(r"\l") and after_operand)):
                start = opened.pop()
                done[start:] = [_barred(done[start], done[start + 1 :], token, done[start - 1 : start])]
                continue
            if not sign.startswith(r"\r"):
                opened.append(len(done))
        done.append(token)
    return [
        replace(token, text="|") if token.sign in (r"\lvert", r"\rvert") else token
        for token in done
        if token.sign != r"\left."
    ]


def _barred(opening: Token, inner: list[Token], closing: Token, before: list[Token]) -> Token:
    span = opening.span.to(closing.span)
    pair = ".|" if opening.text == r"\left." else "||" if opening.text in ("|", r"\lvert") else "‖‖"
    touching = bool(inner) and (opening.text == "|" or opening.span.end == inner[0].span.start)
    if pair == "||" and touching and len(inner) == 1 and inner[0].type is Type.GROUP and inner[0].text == "||":
        return Token(Type.GROUP, "‖‖", span, inner[0].inner)
    if (
        opening.text == "|"
        and inner
        and inner[0].sign in lex.SIGNS
        and before
        and before[0].type is Type.NAME
        and is_operand(before[0])
    ):
        return Token(Type.BAD, r"these bars can be paired in two ways; use \left| and \right|", span)
    return Token(Type.GROUP, pair, span, tuple(inner), wide=opening.wide)


def cut(tokens: Run, at: Collection[str] | Callable[[Token], bool]) -> tuple[list[list[Token]], list[Token]]:
    """The pieces between separators, and the separators."""
    pieces: list[list[Token]] = [[]]
    separators = []
    for token in tokens:
        if at(token) if callable(at) else token.sign in at:
            separators.append(token)
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces, separators


def relates(tokens: Run) -> bool:
    return any(token.sign in lex.RELATIONS for token in tokens)


def statements(tokens: Run) -> list[list[Token]]:
    r"""Cut at the commas between statements, and keep those of `i = 1, \dots, n` and `a, b > 0`."""
    pieces, commas = cut(tokens, {","})
    if not any(map(relates, pieces)):
        return pieces
    done: list[list[Token]] = []
    waiting: list[Token] = []
    for place, piece in enumerate(pieces):
        comma = commas[place - 1 : place] if place else []
        if not piece:
            continue
        if relates(piece):
            done.append([*waiting[1:], *comma, *piece] if waiting else piece)
            waiting = []
        elif done and not waiting and _continues_list(done[-1], piece):
            done[-1] += [*comma, *piece]
        else:
            waiting += [*(comma or commas[:1]), *piece]
    if waiting:
        done[-1] += waiting
    return done


def _continues_list(before: Run, piece: Run) -> bool:
    return r"\dots" in (before[-1].sign, piece[0].sign) or all(token.type is not Type.NAME for token in piece)
