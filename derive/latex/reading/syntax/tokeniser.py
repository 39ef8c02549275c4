r"""TeX's tokens to mathematical ones: fonts go into names, letters into words, digits into numbers, and looks are lost.

`\left(\bm{Ax}\right)^\mathrm{T} \frac12` becomes

    (   \mathbf{A}   \mathbf{x}   )   ^   {\top}   \frac   {1}   {2}

where each argument is one GROUP, braced or not. What makes no sense becomes a BAD token, and spoils only its own side.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.latex.reading import lexicon as lex
from derive.latex.reading.errors import MAX_CHARACTERS, MAX_DIGITS, MAX_NESTING, LimitExceeded, Span
from derive.latex.reading.scanner import Lexeme, scan
from derive.latex.reading.syntax.macros import Macros
from derive.latex.reading.syntax.tokens import Token, Type, annotated, too_deep, word_name


def expanded(text: str, macros: Macros | None) -> tuple[Lexeme, ...]:
    if len(text) > MAX_CHARACTERS:
        raise LimitExceeded(f"the formula is longer than {MAX_CHARACTERS:,} characters", Span(0, len(text)))
    return tuple((macros or Macros()).expand(scan(text)))


def tokenise(lexemes: Sequence[Lexeme]) -> list[Token]:
    return _Tokeniser(lexemes).sequence("", "")


def _in_font(letter: str, font: str) -> str:
    if font == "bold":
        return rf"\boldsymbol{{{letter}}}" if letter[0] == "\\" else rf"\mathbf{{{letter}}}"
    return rf"\{font}{{{letter}}}" if font.startswith("math") else letter


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()


_ARGUMENTS = {r"\frac": 2, r"\binom": 2, **dict.fromkeys(lex.ACCENTS, 1)}
_PAIRS = {":=": ":=", "=:": "=:", "<=": r"\le", ">=": r"\ge", "==": "=", "=>": r"\implies", "->": r"\to"}
_DIRECTED = {"l|": r"\lvert", "r|": r"\rvert", r"l\|": r"\lVert", r"r\|": r"\rVert", "l<": r"\langle", "r>": r"\rangle"}
_PLAIN_SIGNS = frozenset().union(
    lex.RELATIONS, lex.ARROWS, lex.SIGNS, lex.TIMES, lex.BRACKETS, lex.CLOSERS, lex.BARS, lex.STRUCTURE, ",;:.!'&?"
)
_DIGITS = frozenset("0123456789")
_NUMBER = re.compile(r"(\d{1,3}((\{,\}|\\,)\d{3})+(?!\d)|\d+)(\.\d+)?(e[-+]\d{1,3}(?!\d))?|\.\d+")
_SUMS_OF_SQUARES = re.compile(r"(SS|MS)(_|[A-Z][a-z]{2,}|[A-Z])")
_TWO_WORD_LAW = re.compile(r"(multivariate|negative|inverse|log|chi)[ -][a-z]+", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"0\{,\}\d+|\d+\{,\}(\d{1,2}|\d{4,})(?!\d)")
_LENGTH = re.compile(r"-?[\d.]+(pt|em|ex|mm|cm|in|mu)")
_NOTED_ARROWS = {r"\rightsquigarrow": "d", r"\downarrow": "+", r"\uparrow": "-"}


def _split_word(initial: Token, rest: list[Token]) -> str | None:
    r"""The word of `\mathbb{V}\mathrm{ar}` and `\mathbb{C}ov`."""
    if initial.text not in (r"\mathbb{V}", r"\mathbb{C}"):
        return None
    word = initial.text[-2] + "".join(token.text.removeprefix(r"\mathrm{").removesuffix("}") for token in rest)
    return word if word in ("Var", "Cov", "Cor", "Corr") else None


def _continues_a_sum(before: list[Token], found: list[Token]) -> bool:
    r"""Whether these braces only mark a part of a sum or product, as in `a \textcolor{red}{+ b}`. They do not print."""
    if len(found) > 1 or found[0].type is not Type.GROUP or not (inner := found[0].inner):
        return False
    end = len(before)
    while end > 2 and before[end - 2].sign in ("_", "^"):
        end -= 2
    if not end or inner[0].sign not in lex.SIGNS | lex.TIMES:
        return len(inner) > 1 and inner[-1].sign in lex.SIGNS and inner[0].type is not Type.SIGN
    base = before[end - 1]
    if base.type is Type.SIGN:
        return base.text in (*lex.CLOSERS, "'", "!") or (base.text in lex.BARS and inner[0].sign == "+")
    return not (base.type is Type.NAME and lex.is_operator(base.text))


class _Tokeniser:
    def __init__(self, lexemes: Sequence[Lexeme]) -> None:
        self.lexemes = lexemes
        self.texts = [lex.SYNONYMS.get(lexeme.text, lexeme.text) for lexeme in lexemes]
        self.place = 0
        self.depth = 0

    def peek(self, ahead: int = 0) -> str:
        return self.texts[self.place + ahead] if self.place + ahead < len(self.texts) else ""

    def accept(self, text: str) -> bool:
        found = self.peek() == text
        self.place += found
        return found

    def since(self, start: int) -> Span:
        if start == self.place - 1:
            return self.lexemes[start].span
        last = len(self.lexemes) - 1
        return self.lexemes[min(start, last)].span.to(self.lexemes[min(max(start, self.place - 1), last)].span)

    def token(self, kind: Type, text: str, start: int, inner: list[Token] | None = None) -> Token:
        return Token(kind, text, self.since(start), tuple(inner or ()))

    def sequence(self, closer: str, font: str) -> list[Token]:
        """Tokens up to the closer, which is left to be read."""
        tokens: list[Token] = []
        spaces = 0
        while (text := self.peek()) and text != closer:
            if text in lex.FONT_SWITCHES or text in lex.SPACES:
                self.place += 1
                font = lex.FONTS.get(text, font)
                spaces += text in lex.SPACES
            elif text in ("_", "^") and tokens and tokens[-1].sign in lex.RELATIONS:  # \mathop{=}\limits_{iid}
                self.place += 1
                tokens[-1] = annotated(tokens[-1], [self.annotation()])
            elif found := self.unit(font, whole=True):
                if tokens and tokens[-1].sign == r"\sim" and re.fullmatch(r"i\.?i\.?d\.?", found[0].text):
                    tokens[-1].note = "iid"
                    tokens += found[1:]
                    continue
                if tokens and (word := _split_word(tokens[-1], found)) is not None:
                    tokens[-1] = Token(Type.NAME, word_name(word), tokens[-1].span.to(found[-1].span))
                    continue
                if _continues_a_sum(tokens, found):
                    found = list(found[0].inner)
                if spaces > 1:
                    tokens.append(Token(Type.SIGN, r"\quad", found[0].span))
                tokens += [replace(found[0], wide=True), *found[1:]] if spaces else found
                spaces = 0
        return tokens

    def argument(self, font: str) -> Token:
        start = self.place
        if self.peek() in ("", "}", "^", "_", "&", r"\\", r"\end"):
            return self.token(Type.BAD, "an argument is missing", max(start - 1, 0))
        braced = self.peek() == "{"
        found = self.unit(font, whole=False)
        return found[0] if braced else self.token(Type.GROUP, "", start, found)

    def operand(self, font: str) -> Token:
        argument = self.argument(font)
        return (
            argument
            if argument.inner or argument.type is Type.BAD
            else replace(argument, type=Type.BAD, text="an argument is missing")
        )

    def raw(self, opener: str = "{", closer: str = "}") -> str:
        """An argument as it is written."""
        start, depth = self.place, 0
        while text := self.peek():
            self.place += 1
            depth += (text == opener) - (text == closer)
            if depth <= 0:
                break
        taken = self.lexemes[start : self.place]
        inner = taken[1:-1] if len(taken) > 1 else taken
        return "".join(" " * lexeme.spaced + lexeme.text for lexeme in inner).strip()

    def unit(self, font: str, *, whole: bool) -> list[Token]:
        """One character or command with its arguments. With `whole`, a whole word or number."""
        self.depth += 1
        if self.depth > 2 * MAX_NESTING:
            raise too_deep(self.since(self.place))
        text = self.peek()
        if _is_letter(text):
            found = self.letters(font, whole)
        elif text in _DIGITS or (
            whole and text == "." and self.peek(1) in _DIGITS and not self.lexemes[self.place + 1].spaced
        ):
            found = [self.number(font, whole)]
        else:
            self.place += 1
            found = self.command(text, font) if text[0] == "\\" and text != r"\\" else self.character(text, font)
        self.depth -= 1
        return found

    def letters(self, font: str, whole: bool) -> list[Token]:
        start = self.place
        self.place += 1
        worded = font in ("upright", "italic")
        while whole and _is_letter(self.peek()) and not self.lexemes[self.place].spaced:
            self.place += 1
        run = "".join(self.texts[start : self.place])
        if whole and "".join(self.texts[start : start + 4]) == "s.t.":
            self.place = start + 4
            return [self.token(Type.TEXT, "s.t.", start)]
        if whole and "".join(self.texts[start : start + 5]) == "i.i.d":
            self.place = start + 5
            self.accept(".")
            return [self.token(Type.TEXT, "i.i.d.", start)]
        if run == "iid" or (worded and len(run) > 1 and lex.connective(run)):
            return [self.token(Type.TEXT, run, start)]
        differential = len(run) == 2 and run[0] == "d" and run != "df"
        if (font == "upright" or (worded and len(run) > 1)) and not differential:
            return [self.token(Type.NAME, word_name(run), start)]
        cut = self.word_start(run)
        tokens = [
            Token(Type.NAME, _in_font(letter, font), self.lexemes[start + place].span)
            for place, letter in enumerate(run[:cut])
        ]
        return tokens + ([self.token(Type.NAME, word_name(run[cut:]), start + cut)] if run[cut:] else [])

    def word_start(self, run: str) -> int:
        """Where the word begins that ends a run of letters, as in `nVar(X)`; the run's length if none does."""
        called = self.peek(self.peek() == "}") in ("(", "[", r"\{", *lex.SIZERS)
        if run in lex.ACRONYMS or _SUMS_OF_SQUARES.fullmatch(run + self.peek() * (run in ("SS", "MS"))):
            return 0
        if called and run in lex.CALLED_ACRONYMS:
            return 0
        for cut in range(max(len(run) - 10, 0), len(run) - 1):
            word = run[cut:]
            known = word.lower() in lex.OPERATOR_WORDS and (word[1:].islower() or word in ("VAR", "COV", "SD"))
            if known and ((called and (not cut or len(word) > 2)) or (not cut and len(word) > 2) or run == "ln"):
                return cut
            if word in lex.ACRONYMS and run[:cut].islower() and word.isupper():
                return cut
        return len(run)

    def number(self, font: str, whole: bool) -> Token:
        start = end = self.place
        while end < len(self.texts) and end - start <= MAX_DIGITS and self.texts[end] in "0123456789.{,}\\,e+-":
            if end > start and self.lexemes[end].spaced:
                break
            end += 1
        run = "".join(self.texts[start:end])
        if whole and (match := _DECIMAL_COMMA.match(run)):
            self.place += match.end()
            return self.token(Type.NUMBER, match.group().replace("{,}", "."), start)
        match = _NUMBER.match(run)
        written = match.group() if match and whole else self.texts[start]
        self.place += len(written.replace(r"\,", ","))
        digits = re.sub(r"\{,\}|\\,", "", written)
        if len(digits) > MAX_DIGITS:
            raise LimitExceeded(f"a number has more than {MAX_DIGITS} digits", self.since(start))
        if digits in ("0", "1") and font in ("bold", "mathbb"):
            return self.token(Type.NAME, _in_font(digits, font), start)
        return self.token(Type.NUMBER, digits, start)

    def character(self, text: str, font: str) -> list[Token]:
        start = self.place - 1
        if text == "{":
            inner = self.sequence("}", font)
            if not self.accept("}"):
                return [Token(Type.BAD, "this brace is never closed", self.lexemes[start].span), *inner]
            return [self.token(Type.GROUP, "", start, inner)]
        if text in "^_":
            return self.script(text, start)
        if text == r"\\":
            self.accept("*")
            if self.peek() == "[" and _LENGTH.match("".join(self.texts[self.place + 1 : self.place + 12])):
                self.raw("[", "]")
        elif text == "." and self.peek() == ".":
            while self.accept("."):
                text = r"\dots"
        elif text + self.peek() in _PAIRS and self.peek() and not self.lexemes[self.place].spaced:
            text = _PAIRS[text + self.peek()]
            self.place += 1
        elif text == "%":
            text = r"\%"
        if text in lex.IGNORED or text in lex.SPACES:
            return []
        if text in _PLAIN_SIGNS:
            return [self.token(Type.SIGN, text, start)]
        if text.isalpha():
            while self.peek().isalpha() and not self.peek().isascii():
                self.place += 1
            return [self.token(Type.TEXT, "".join(self.texts[start : self.place]), start)]
        if text == "\ufffc":
            return [self.token(Type.BAD, "this holds a computed value", start)]
        cause = "this brace closes nothing" if text == "}" else f"the character {text!r} has no meaning here"
        return [self.token(Type.BAD, cause, start)]

    def script(self, text: str, start: int) -> list[Token]:
        sign = self.token(Type.SIGN, text, start)
        upright = self.peek(self.peek() == "{") in (r"\mathrm", r"\mathsf", r"\text", r"\rm", r"\sf", r"\textrm")
        runs_on = self.peek().isdigit() and self.peek(1).isdigit() and not self.lexemes[self.place + 1].spaced
        argument = self.argument("")
        if runs_on:
            return [self.token(Type.BAD, f"only one digit follows {text} unless braces enclose them all", start)]
        if text == "^" and upright and [part.text for part in argument.inner] in (["T"], ["t"]):
            argument = replace(argument, inner=(replace(argument.inner[0], text=r"\top"),))
        return [sign, argument] if argument.inner or argument.type is Type.BAD else []

    def command(self, name: str, font: str) -> list[Token]:
        start = self.place - 1
        if name in lex.LETTERS:
            return [self.token(Type.NAME, _in_font(name, font), start)]
        if name in lex.PREFIXES or name in lex.CONSTANTS:
            return [self.token(Type.NAME, name, start)]
        if name == r"\perp":
            while self.peek() in (r"\!", r"\perp", r"\mspace"):
                self.place += 1
                if self.texts[self.place - 1] == r"\mspace":
                    self.raw()
        if self.peek() == "<" and (name in lex.REVEALS or name in lex.REPLACES):
            return self.overlay(name, start)
        if name in _PLAIN_SIGNS:
            return [self.token(Type.SIGN, name, start)]
        if name in _NOTED_ARROWS:
            return [replace(self.token(Type.SIGN, r"\to", start), note=_NOTED_ARROWS[name])]
        if name in lex.IGNORED or name in lex.SPACES or name in lex.FONT_SWITCHES:
            return []
        if name in _ARGUMENTS:
            return [self.token(Type.SIGN, name, start), *(self.operand(font) for _ in range(_ARGUMENTS[name]))]
        if name in lex.FONTS:
            return self.styled(name, font, start)
        if name in lex.SIZERS:
            return self.sized(name, start)
        if name in lex.TEXTS:
            return self.text(name, start)
        if name[1:].lower() in lex.OPERATOR_WORDS and name not in (r"\sqrt", r"\abs"):
            return [self.token(Type.NAME, word_name(name[1:]), start)]
        if name[1:] in lex.ACRONYMS or name[1:] in lex.CALLED_ACRONYMS:
            return [self.token(Type.NAME, word_name(name[1:]), start)]
        return self.decoration(name, font, start)

    def styled(self, name: str, font: str, start: int) -> list[Token]:
        self.accept("*")
        if name == r"\operatorname" and self.peek() == "{":
            word = re.sub(r"\\(mathrm|text|rm)\b|\\[,;! _]|[\s~{}]", "", self.raw())
            if word.isascii() and word.replace("-", "").isalpha():
                return [self.token(Type.NAME, word_name(word.replace("-", "")), start)]
            self.place = start + 1
            self.accept("*")
        argument = self.argument(lex.FONTS[name])
        if lex.FONTS[name] == "mathcal" and len(argument.inner) > 1 and self.peek() in ("(", *lex.SIZERS):
            word = re.sub(r"\\mathcal|\\operatorname|[{}]", "", "".join(part.text for part in argument.inner))
            if word.isalpha():  # one name, as in \mathcal{IG}(a, b)
                return [self.token(Type.NAME, word_name({"lnN": "LN"}.get(word, word)), start)]
        if len(argument.inner) == 1:
            return [replace(argument.inner[0], span=self.since(start))]
        if argument.type is Type.BAD or any(part.sign in ("^", "_", "'") for part in argument.inner):
            return [replace(argument, span=self.since(start))]
        return list(argument.inner)

    def sized(self, name: str, start: int) -> list[Token]:
        side = "l" if name.endswith(("left", "l")) else "r" if name.endswith(("right", "r")) else ""
        if self.accept("."):
            return [self.token(Type.SIGN, r"\left.", start)] if side == "l" else []
        bracket = _DIRECTED.get(side + self.peek(), self.peek())
        if bracket in lex.BRACKETS or bracket in lex.CLOSERS or bracket in lex.BARS:
            self.place += 1
            return [self.token(Type.SIGN, bracket, start)]
        return []

    def text(self, name: str, start: int) -> list[Token]:
        opening = self.place
        words = re.sub(r"\\[ ,;:]|~|\\quad", " ", self.raw()).replace(r"\_", "")
        inner = self.lexemes[opening + 1 : self.place]
        padded = bool(inner) and (inner[0].spaced or inner[0].text in lex.SPACES)
        if not words.strip():
            return []
        if _TWO_WORD_LAW.fullmatch(words) and self.peek() in ("(", *lex.SIZERS):
            return [self.token(Type.NAME, word_name(words.replace(" ", "-")), start)]
        if law := re.fullmatch(r"i\.?i\.?d\.?\s+([A-Za-z-]+)", words.strip()):
            return [self.token(Type.TEXT, "iid", start), self.token(Type.NAME, word_name(law[1]), start)]
        if words in ("0", "1") and name == r"\textbf":
            return [self.token(Type.NAME, _in_font(words, "bold"), start)]
        if re.fullmatch(r"\d+(\.\d+)?", words) and not padded:
            return [self.token(Type.NUMBER, words, start)]
        if (
            re.fullmatch(r"[A-Za-z]+|([A-Z][a-z]+|inv|inverse|log)-[A-Za-z]+|const\.", words)
            and lex.connective(words) is None
            and not padded
        ):
            bold = name == r"\textbf" and len(words) == 1
            return [self.token(Type.NAME, _in_font(words, "bold") if bold else word_name(words.rstrip(".")), start)]
        if words.strip().lower() in lex.OPERATOR_WORDS and len(words.strip()) < 6:
            return [self.token(Type.NAME, word_name(words.strip()), start)]
        if words.strip() in ("const", "constant", ",", "."):
            return [self.token(Type.NAME, lex.CONSTANT, start) if "c" in words else self.token(Type.SIGN, ",", start)]
        prose = words.split("$")[::2]
        if "$" not in words or not all(lex.connective(part) is not None or not part.strip(" ,.") for part in prose):
            return [self.token(Type.TEXT, words.strip(), start)]
        end, self.place, tokens = self.place, opening + 1, []
        for part in prose:
            while self.place < end and not self.accept("$"):
                self.place += 1
            tokens += [self.token(Type.TEXT, part.strip(), start)] if part.strip(" ,.") else []
            if self.place < end:
                tokens += self.sequence("$", "")
                self.accept("$")
        self.place = max(self.place, end)
        return tokens

    def decoration(self, name: str, font: str, start: int) -> list[Token]:
        if name == r"\sqrt":
            sign, degree = self.token(Type.SIGN, name, start), []
            if self.accept("["):
                degree = self.sequence("]", font)
                self.accept("]")
            bracketed = self.peek() == "("  # as in √(x + 1)
            return [replace(sign, inner=tuple(degree)), *([] if bracketed else [self.operand(font)])]
        if name == r"\begin":
            return [self.environment(font, start)]
        if name in (r"\label", r"\tag", r"\eqref", r"\ref", r"\textcircled"):
            self.accept("*")
            return [self.token(Type.LABEL if name in (r"\label", r"\tag") else Type.TEXT, self.raw(), start)]
        if name in lex.SKIPPED_WITH_ARGUMENT or name in (r"\hspace", r"\textcolor"):
            self.accept("*")
            self.raw()
            return [self.token(Type.SIGN, r"\quad", start)] if name == r"\hspace" else []
        if name in lex.SKIPS and self.length():
            return []
        if name in lex.TRANSPARENT or name in (r"\underbrace", r"\overbrace"):
            argument = self.argument(font)
            if name.endswith("brace") and self.accept("_" if name == r"\underbrace" else "^"):
                self.argument("")
            lone = len(argument.inner) == 1 or name == r"\substack"
            return list(argument.inner) if lone else [replace(argument, span=self.since(start))]
        if name in (r"\overset", r"\stackrel", r"\underset"):
            return self.stacked(name, font, start)
        if name in (r"\xrightarrow", r"\xRightarrow", r"\xlongequal"):
            return [self.long_arrow({"r": r"\to", "R": r"\implies", "l": "="}[name[2]], start)]
        if name == r"\not" and self.peek() in ("=", r"\in"):
            self.place += 1
            return [self.token(Type.SIGN, r"\ne" if self.texts[self.place - 1] == "=" else r"\notin", start)]
        if name == r"\end":
            return [self.token(Type.BAD, rf"\end{{{self.raw()}}} closes nothing", start)]
        return [self.token(Type.BAD, f"the command {name.strip()} is not known", start)]

    def length(self) -> bool:
        r"""Pass over the `-3mu` of `\mkern-3mu`."""
        found = _LENGTH.match("".join(self.texts[self.place : self.place + 12]))
        self.place += found.end() if found else 0
        return bool(found)

    def overlay(self, name: str, start: int) -> list[Token]:
        r"""The `<2->` after a command of a slide is no relation. What some slides replace is no part of one formula."""
        self.raw("<", ">")
        if name in lex.REVEALS:
            return []
        while self.peek() == "{":
            self.raw()
        return [self.token(Type.BAD, "this differs from one slide to the next", start)]

    def long_arrow(self, text: str, start: int) -> Token:
        r"""`\xrightarrow[n \to \infty]{d}`. What tends where is kept inside the token."""
        notes = [self.annotation("[", "]")] if self.peek() == "[" else []
        notes.append(self.annotation("{", "}"))
        return annotated(self.token(Type.SIGN, text, start), notes)

    def annotation(self, opener: str = "{", closer: str = "}") -> tuple[str, list[Token]]:
        """An argument as it is written, and as tokens."""
        start = self.place
        written = self.raw(opener, closer)
        inner = self.lexemes[start : self.place]
        return written, _Tokeniser(inner[1:-1] if len(inner) > 1 else inner).sequence("", "")

    def stacked(self, name: str, font: str, start: int) -> list[Token]:
        opening = self.place
        note = self.raw()
        self.place = opening
        script, base = self.argument(""), self.argument(font)
        if len(base.inner) == 1 and base.inner[0].sign in lex.RELATIONS | lex.ARROWS | lex.SIGNS:
            return [annotated(replace(base.inner[0], span=self.since(start)), [(note, list(script.inner))])]
        if name == r"\underset" and base.inner:
            return [*base.inner, *([self.token(Type.SIGN, "_", start), script] if script.inner else [])]
        return [self.token(Type.BAD, f"{name} is read only over a relation sign", start)]

    def environment(self, font: str, start: int) -> Token:
        name = self.raw().rstrip("*")
        placed = name in ("aligned", "array", "gathered") and self.peek(1) in ("t", "b", "c")
        if self.peek() == "[" and (placed or (self.texts[self.place - 2] == "*" and name in lex.MATRICES)):
            self.raw("[", "]")
        if name in ("array", "alignat", "alignedat", "subarray", "IEEEeqnarray") and self.peek() == "{":
            self.raw()
        inner = self.sequence(r"\end", font)
        if not self.accept(r"\end") or self.raw().rstrip("*") != name:
            inner.append(Token(Type.BAD, rf"\begin{{{name}}} is never ended", self.lexemes[start].span))
        return self.token(Type.ENVIRONMENT, "cases" if name in ("dcases", "rcases") else name, start, inner)
