r"""LaTeX mathematics as a tree, limited to commands that only typeset.

    tokenise(r"\frac{a}{b} + x_i")    # \frac with two arguments, +, x, and _ with one argument
    safe_math(r"\input{secret}")      # \text{\textbackslash{}input\{secret\}}

Names, labels and reasons come from users, so each passes through here before it is written anywhere. Unicode text,
widths and line breaks are all worked out from this tree.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from derive.latex.writing import glyphs


class NotPlainMathematics(ValueError):
    """The LaTeX is malformed, or uses a command that Quod does not write."""


class Markup(NamedTuple):
    head: str  # a character or a command; "{" for a group, r"\left" for a fenced run, r"\begin" for an environment
    source: str
    args: tuple[Tokens, ...] = ()
    detail: tuple[str, ...] = ()  # the words of a \text, the delimiters of a fence, the name of an environment


Tokens = tuple[Markup, ...]

_LEXEME = re.compile(r"\\[A-Za-z]+|\\.|\s+|.", re.DOTALL)
_PLAIN = re.compile(r"""[A-Za-z0-9,;.!?/*|'"@]""")
_ESCAPES = {character: "\\" + character for character in "{}%#&_$"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()} | {"\\ ": " ", r"\,": " ", "~": " "}
_ESCAPED = re.compile("|".join(map(re.escape, _UNESCAPES)))
_DEEPEST = 60  # TeX allows 255 levels of grouping, and uses several for each of ours
SCRIPTS = ("^", "_")
CELL, ROW = "&", "\\\\"


def escape(words: str) -> str:
    """LaTeX for text mode that shows exactly these words."""
    return "".join(_ESCAPES.get(character, character if character.isprintable() else " ") for character in words)


def text(words: str) -> str:
    return r"\text{" + escape(words) + "}"


def text_token(words: str) -> Markup:
    return Markup(r"\text", text(words), detail=(words,))


def source(tokens: Tokens) -> str:
    return "".join(token.source for token in tokens)


def visible(tokens: Tokens) -> Tokens:
    return tuple(token for token in tokens if token.head != " ")


def is_words(token: Markup) -> bool:
    """Whether it is part of a sentence. A text with no space at either end is a name, such as SSE."""
    words = token.detail[0] if token.head == r"\text" else ""
    return " " in words[:1] + words[-1:] or words[:1] == "," or words in ("and", "or", "whereas", "true", "false")


def cells(environment: Markup) -> list[list[Tokens]]:
    """The rows of a matrix or of cases."""
    rows: list[list[Tokens]] = [[()]]
    for token in environment.args[0]:
        if token.head == ROW:
            rows.append([()])
        elif token.head == CELL:
            rows[-1].append(())
        else:
            rows[-1][-1] += (token,)
    return [row for row in rows if any(map(visible, row))] or [[()]]


@lru_cache(maxsize=4096)
def tokenise(latex: str) -> Tokens:
    """The tree of this mathematics. What cannot be typeset safely becomes one piece of text that shows it."""
    try:
        return strictly(latex)
    except NotPlainMathematics:
        return (text_token(latex),)


def strictly(latex: str) -> Tokens:
    return _Reader(latex).run(None, 0)


def safe_math(latex: str) -> str:
    """The same mathematics if it does nothing but typeset, and otherwise its source, as text."""
    return source(tokenise(latex)).strip(" ") if not latex.endswith("\\ ") else source(tokenise(latex))


class _Reader:
    def __init__(self, latex: str) -> None:
        self.pending = _LEXEME.findall(latex)[::-1]

    def take(self) -> str:
        if not self.pending:
            raise NotPlainMathematics("it ends too soon")
        return str(self.pending.pop())

    def take_visible(self) -> str:
        while (lexeme := self.take()).isspace():
            pass
        return lexeme

    def run(self, end: str | None, depth: int) -> Tokens:
        if depth > _DEEPEST:
            raise NotPlainMathematics("it is nested too deeply")
        tokens: list[Markup] = []
        scripts: list[str] = []
        while end or self.pending:
            lexeme = self.take()
            if lexeme == end:
                break
            token = Markup(lexeme, lexeme) if end == r"\end" and lexeme in (CELL, ROW) else self.token(lexeme, depth)
            if token.head in SCRIPTS or token.head == "'":
                raised = "^" in scripts or ("'" in scripts and tokens[-1].head != "'")
                if "_" in scripts if token.head == "_" else raised:
                    tokens.append(Markup("{", "{}", ((),)))  # TeX refuses two scripts of a kind on one base
                    scripts = []
                scripts.append(token.head)
            elif token.head != " ":
                scripts = []
            if tokens and token.source[0].isalpha() and re.search(r"\\[A-Za-z]+$", tokens[-1].source):
                tokens.append(Markup(" ", " "))
            tokens.append(token)
        return tuple(tokens)

    def token(self, lexeme: str, depth: int) -> Markup:
        lexeme = glyphs.SYNONYMS.get(lexeme, lexeme)
        if lexeme.isspace():
            return Markup(" ", " ")
        if lexeme in glyphs.GLYPHS or lexeme in glyphs.SPACES or lexeme in glyphs.STYLES or _PLAIN.fullmatch(lexeme):
            return Markup(lexeme, lexeme)
        if lexeme == "{":
            inner = self.run("}", depth + 1)
            return Markup("{", "{" + source(inner) + "}", (inner,))
        if lexeme in SCRIPTS or lexeme in glyphs.ARGUMENTS:
            return self.command(lexeme, depth + 1)
        if lexeme in glyphs.TEXTS:
            return text_token(self.words())
        if lexeme == r"\left":
            opening = self.delimiter()
            inner = self.run(r"\right", depth + 1)
            closing = self.delimiter()
            gap = " " if opening[-1].isalpha() and not source(inner).startswith(" ") else ""
            return Markup(lexeme, rf"\left{opening}{gap}{source(inner)}\right{closing}", (inner,), (opening, closing))
        if lexeme in glyphs.SIZES:
            delimiter = self.delimiter()
            return Markup(delimiter, lexeme + delimiter, detail=(lexeme,))
        if lexeme == r"\begin":
            return self.environment(depth + 1)
        if lexeme in glyphs.FROM_UNICODE:
            self.pending += _LEXEME.findall(glyphs.FROM_UNICODE[lexeme])[::-1]
            return self.token(self.take(), depth)
        if not lexeme.isascii() and len(lexeme) == 1:
            return text_token(lexeme)
        raise NotPlainMathematics(f"it uses {lexeme}")

    def command(self, name: str, depth: int) -> Markup:
        if depth > _DEEPEST:
            raise NotPlainMathematics("it is nested too deeply")
        written, args = name, []
        if name == r"\operatorname" and self.pending[-1:] == ["*"]:
            written += self.take()
        for _ in range(glyphs.ARGUMENTS.get(name, 1)):
            argument = self.token(self.take_visible(), depth)
            if argument.head in (*SCRIPTS, "'", "["):
                raise NotPlainMathematics(f"{name} has no argument")
            args.append(argument.args[0] if argument.head == "{" else (argument,))
            bare = name in SCRIPTS and (len(argument.source) == 1 or argument.source in glyphs.LETTERS)
            written += argument.source if bare or argument.head == "{" else "{" + argument.source + "}"
        return Markup(name, written, tuple(args))

    def delimiter(self) -> str:
        delimiter = self.take_visible()
        if delimiter not in glyphs.DELIMITERS:
            raise NotPlainMathematics(f"{delimiter} is not a delimiter")
        return delimiter

    def words(self) -> str:
        if self.take_visible() != "{":
            raise NotPlainMathematics("a text has no braces")
        raw, depth = "", 1
        while depth := depth + {"{": 1, "}": -1}.get(lexeme := self.take(), 0):
            raw += lexeme
        return _ESCAPED.sub(lambda match: _UNESCAPES[match[0]], raw)

    def environment(self, depth: int) -> Markup:
        name = self.words()
        inner = self.run(r"\end", depth)
        if name not in glyphs.ENVIRONMENTS or self.words() != name:
            raise NotPlainMathematics(f"it uses the environment {name}")
        # A square bracket or a star at the start of a row would be taken for an option.
        body = re.sub(r"(^|\\\\)\s*(?=[\[*])", r"\1 {}", source(inner))
        token = Markup(r"\begin", rf"\begin{{{name}}}{body}\end{{{name}}}", (inner,), (name,))
        if name == "cases" and max(map(len, cells(token))) > 2:
            raise NotPlainMathematics("cases have two columns")
        return token
