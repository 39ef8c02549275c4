r"""Characters to TeX's tokens. Unicode mathematics becomes the LaTeX that means the same: `x̂²` is `\hat x^{2}`."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from derive.latex.reading.errors import Span
from derive.latex.reading.lexicon import GREEK, SYNONYMS


class Lexeme(NamedTuple):
    """A command or one character."""

    text: str
    span: Span
    spaced: bool = False  # whether white space comes before it


_LEXEME = re.compile(r"\\[A-Za-z]+|\\.|(?<![0-9])%[^\n]*|.", re.DOTALL)
_COMBINING = {
    "\u0302": r"\hat",
    "\u0303": r"\tilde",
    "\u0304": r"\bar",
    "\u0305": r"\bar",
    "\u0307": r"\dot",
    "\u20d7": r"\vec",
}
_FONT_NAMES = {"DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal", "FRAKTUR": r"\mathfrak", "BOLD": r"\mathbf"}
# An arrow with nothing on its left relates nothing: there, arrows that touch a symbol mark vectors.
_ARROW_AS_ACCENT = re.compile(r"⇉|(?:^|[=(\[{+\-|,&$])\s*→[^\W\d]|(?:^|[=(\[{+\-|,&$])\s*→\\")


def scan(text: str) -> list[Lexeme]:
    lexemes: list[Lexeme] = []
    spaced, script = False, ""
    arrows_mark = not text.isascii() and _ARROW_AS_ACCENT.search(text) is not None
    for match in _LEXEME.finditer(text):
        written, span = match.group(), Span(*match.span())
        if written.isspace() or (written[0] == "%" and not text[span.start - 1 : span.start].isdigit()):
            spaced, script = True, ""
            continue
        if written[0] == "\\" and written[1:].isspace():
            written = "\\ "
        if written.isascii():
            lexemes.append(Lexeme(written, span, spaced))
            script = ""
        elif written in _COMBINING and lexemes:
            base = lexemes.pop()
            lexemes += [Lexeme(_COMBINING[written], base.span, base.spaced), Lexeme(base.text, base.span.to(span))]
        elif arrows_mark and written in "→⇉" and text[span.end : span.end + 1].strip():
            lexemes.append(Lexeme(r"\mathbf", span, spaced))
        elif parts := _translated(written):
            continues = parts[0] == script
            script = parts[0] if parts[0] in ("^", "_") and len(parts) > 1 else ""
            if continues:  # ⁻¹ is one exponent
                lexemes.pop()
                parts = parts[2:]
            lexemes += [Lexeme(part, span, spaced and not place) for place, part in enumerate(parts)]
        spaced = False
    return lexemes


@lru_cache(maxsize=1024)
def _translated(character: str) -> tuple[str, ...]:
    if len(character) > 1:
        return (character,)
    if character in SYNONYMS:
        return (SYNONYMS[character],)
    if character in "″”":
        return ("'", "'")
    if unicodedata.category(character) in ("Cf", "Mn") and character != "\u0338":
        return () if unicodedata.category(character) == "Cf" else (character,)
    name, plain = unicodedata.name(character, ""), unicodedata.normalize("NFKD", character)
    style = unicodedata.decomposition(character).partition(" ")[0]
    if plain == character:
        letter = name.rpartition(" ")[2].lower().replace("lamda", "lambda")
        command = "\\" + (letter.capitalize() if "CAPITAL" in name else letter)
        return (command if name.startswith("GREEK") and command in GREEK else character,)
    if len(plain) == 2 and plain[1] in _COMBINING:
        return (_COMBINING[plain[1]], *_translated(plain[0]))
    parts = tuple(part for piece in plain for part in _translated(piece))
    if style in ("<super>", "<sub>"):
        return ("^" if style == "<super>" else "_", "{", *parts, "}")
    if style == "<fraction>":
        top, _, bottom = plain.partition("⁄")
        return (r"\frac", "{", *top, "}", "{", *bottom, "}")
    if style == "<font>":
        return (*[font for word, font in _FONT_NAMES.items() if word in name][:1], *parts)
    return parts if style else (character,)
