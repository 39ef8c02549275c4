"""The rows of a display, joined into lines where one plainly carries on from another."""

from __future__ import annotations

from derive.latex.reading import lexicon as lex
from derive.latex.reading.syntax.brackets import Run, cut, nest, relates
from derive.latex.reading.syntax.tokens import Token, Type

SPACING = ("&", r"\quad")
_PUNCTUATION = (",", ".", ";")
BINARY = lex.SIGNS | lex.TIMES


def solid_tokens(tokens: Run) -> list[Token]:
    return list(filter(is_solid, tokens))


def is_solid(token: Token) -> bool:
    return token.sign not in SPACING and bool(token.text or token.inner or token.type is not Type.GROUP)


def joined_lines(tokens: list[Token]) -> list[list[Token]]:
    whole = solid_tokens(nest(tokens))
    if whole and whole[0].type is Type.ENVIRONMENT and all(token.sign in _PUNCTUATION for token in whole[1:]):
        rows = cut(whole[0].inner, {r"\\"})[0]
        if whole[0].text in ("cases", "array") and _is_equation(rows[0]):  # a system of equations
            tokens = list(whole[0].inner)
    lines: list[list[Token]] = []
    depth, related = 0, False
    for row in cut(tokens, {r"\\"})[0]:
        solid = solid_tokens(row)
        if not solid or all(token.sign in (r"\dots", *_PUNCTUATION) for token in solid):
            if (
                solid
                and lines
                and solid_tokens(lines[-1][-4:])[-1:]
                and solid_tokens(lines[-1][-4:])[-1].sign in BINARY
            ):
                lines[-1] += row
            continue
        verdict = _carries_on(lines[-1], row, depth, related) if lines else False
        if verdict is None:
            lines[-1].append(Token(Type.BAD, "it is not clear whether the next row carries this one on", solid[0].span))
        if verdict:
            ending = solid_tokens(lines[-1][-4:])[-1:]
            repeated = ending and ending[0].sign == solid[0].sign != "" and solid[0].sign != "-"
            lines[-1] += row[row.index(solid[0]) + bool(repeated) :]
        else:
            lines.append(list(row))
            depth, related = 0, False
        depth += sum((token.sign in lex.BRACKETS) - (token.sign in lex.CLOSERS) for token in row)
        related = related or relates(row)
    return [nest(line) for line in lines]


def _is_equation(row: Run) -> bool:
    """Whether a row states a relation, and is no value with its condition."""
    first, *rest = cut(row, {"&"})[0]
    aligned = not first or any(cell[0].sign in lex.RELATIONS for cell in rest if cell)
    return relates(nest(first)) or (aligned and relates(nest(row)))


def _carries_on(line: Run, row: Run, depth: int, related: bool) -> bool | None:
    """Whether a row carries on the last side of the line before; `None` if that cannot be told."""
    first, last = solid_tokens(row)[0], (solid_tokens(line[-8:]) or line)[-1]
    if last.sign in BINARY or last.sign in lex.RELATIONS:
        return first.sign not in lex.RELATIONS or first.sign == last.sign
    if first.sign in lex.RELATIONS or first.sign in lex.ARROWS or first.type is Type.TEXT:
        return False
    nested = nest(row)
    if depth > 0 and not relates(nested):
        return True
    if last.sign in _PUNCTUATION or last.sign in lex.ARROWS or last.type is Type.TEXT:
        return False
    if first.sign in ("-", r"\pm"):
        return not relates(nested) or (row[0].sign in SPACING and line[0].sign != "&" and "&" not in _after(row, first))
    if first.sign in BINARY:
        return True
    indented = row[0].sign in SPACING and line[0].sign != "&"
    return None if related and indented and not relates(nested) else False


def _after(row: Run, token: Token) -> list[str]:
    return [part.sign for part in row[row.index(token) :]]
