r"""The author's macros, and the usual meanings of those that are used without a definition.

    macros = Macros()
    macros.learn(r"\newcommand{\norm}[1]{\|#1\|}")
    macros.expand(scan(r"\norm{x}"))       # \| x \|

An argument keeps its own span. What the body adds has the span of the whole use.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from derive.latex.reading.errors import MAX_EXPANSIONS, MAX_TOKENS, LimitExceeded, ReadError
from derive.latex.reading.lexicon import GREEK, LETTERS, SYNONYMS
from derive.latex.reading.scanner import Lexeme, scan

_BUILT_IN = "\0"  # before a command that \let copied, so that a later redefinition leaves the copy alone
_NEW_COMMANDS = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_DOCUMENT_COMMANDS = {r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand"}
_DEFS = {r"\def", r"\gdef", r"\edef"}
_DEFINERS = _NEW_COMMANDS | _DOCUMENT_COMMANDS | _DEFS | {r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"}


class MacroExpansion(NamedTuple):
    body: tuple[Lexeme, ...]
    parameters: int = 0
    default: tuple[Lexeme, ...] | None = None  # of a first argument that is optional
    sized: bool = False  # a paired delimiter, which may take a star or a size first


class _Pending(list[Lexeme]):
    """What is still to be read, last first, so that a macro's body can be put back in front."""

    last: Lexeme

    def take(self) -> Lexeme:
        self.last = self.pop()
        return self.last


class Macros:
    def __init__(self) -> None:
        self._table: dict[str, MacroExpansion] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._table

    def copy(self) -> Macros:
        other = Macros()
        other._table = self._table.copy()
        return other

    def define(self, name: str, body: str, parameters: int | None = None, default: str | None = None) -> None:
        """Define a macro. The parameters, unless given, are counted in the body."""
        macro = _macro(body)
        self._table["\\" + name.lstrip("\\")] = MacroExpansion(
            macro.body, parameters or macro.parameters, None if default is None else tuple(scan(default))
        )

    def learn(self, text: str) -> None:
        """Take every definition in a text, such as a preamble. One that is malformed is passed over."""
        pending = _Pending(reversed(scan(text)))
        while pending:
            lexeme = pending.take()
            if lexeme.text in _DEFINERS:
                try:
                    self._take_definition(lexeme, pending)
                except ReadError:
                    continue

    def expand(self, lexemes: list[Lexeme]) -> list[Lexeme]:
        """Replace each use by its body, and learn the definitions met on the way."""
        pending, done, uses, produced = _Pending(reversed(lexemes)), [], 0, len(lexemes)
        while pending:
            lexeme = pending.take()
            name = lexeme.text
            if name[0] != "\\":
                done.append(lexeme._replace(text=name[1:]) if name[0] == _BUILT_IN and name[1:] else lexeme)
            elif name in _DEFINERS:
                self._take_definition(lexeme, pending)
            elif (macro := self._table.get(name) or _usual(name, bool(pending) and pending[-1].text == "{")) is None:
                done.append(lexeme)
            else:
                body = _instantiate(macro, lexeme, pending)
                uses, produced = uses + 1, produced + len(body)
                if uses > MAX_EXPANSIONS or produced > 4 * MAX_TOKENS:
                    raise LimitExceeded(
                        f"the macro {name} expands without end, or to more than {MAX_TOKENS:,} symbols", lexeme.span
                    )
                pending += reversed(body)
        if len(done) > MAX_TOKENS:
            raise LimitExceeded(f"the formula has more than {MAX_TOKENS:,} symbols", done[MAX_TOKENS].span)
        return done

    def _take_definition(self, definer: Lexeme, pending: _Pending) -> None:
        _skip(pending, "*")
        name = "".join(lexeme.text for lexeme in _argument(definer, pending))
        if definer.text == r"\let":
            _skip(pending, "=")
            original = _argument(definer, pending)[:1]
            known = original and (self._table.get(original[0].text) or _usual(original[0].text, False))
            macro = known or MacroExpansion(tuple(old._replace(text=_BUILT_IN + old.text) for old in original))
        elif definer.text == r"\DeclareMathOperator":
            macro = MacroExpansion((*scan(r"\operatorname{"), *_argument(definer, pending), *scan("}")))
        elif definer.text == r"\DeclarePairedDelimiter":
            opening, closing = _argument(definer, pending), _argument(definer, pending)
            macro = MacroExpansion((*scan(r"\left"), *opening, *scan(r"#1\right"), *closing), 1, sized=True)
        elif definer.text in _NEW_COMMANDS:
            count = "".join(lexeme.text for lexeme in _optional(definer, pending) or ()) or "0"
            default = _optional(definer, pending)
            if not re.fullmatch("[0-9]", count):
                raise ReadError(f"{name} must have from 0 to 9 parameters", definer.span)
            macro = MacroExpansion(_argument(definer, pending), int(count), default)
        else:
            signature = _argument(definer, pending) if definer.text in _DOCUMENT_COMMANDS else _up_to_brace(pending)
            pattern = "".join(lexeme.text for lexeme in signature)
            body = _argument(definer, pending)
            if not re.fullmatch(r"m*|(#[1-9])*", pattern):
                body, pattern = (Lexeme(_BUILT_IN + name + " ", definer.span),), ""  # refused where it is used
            macro = MacroExpansion(body, pattern.count("m") + pattern.count("#"))
        if name.startswith("\\") and not (definer.text == r"\providecommand" and name in self._table):
            self._table[name] = macro


def _skip(pending: _Pending, text: str) -> None:
    if pending and pending[-1].text == text:
        pending.take()


def _up_to_brace(pending: _Pending) -> tuple[Lexeme, ...]:
    taken = []
    while pending and pending[-1].text != "{":
        taken.append(pending.take())
    return tuple(taken)


def _until(closer: str, user: Lexeme, pending: _Pending) -> tuple[Lexeme, ...]:
    taken: list[Lexeme] = []
    depth = 0
    while pending:
        lexeme = pending.take()
        if lexeme.text == closer and not depth:
            return tuple(taken)
        depth += (lexeme.text == "{") - (lexeme.text == "}")
        taken.append(lexeme)
    raise ReadError(f"an argument of {user.text} is never closed", user.span)


def _argument(user: Lexeme, pending: _Pending) -> tuple[Lexeme, ...]:
    if not pending or pending[-1].text == "}":
        raise ReadError(f"{user.text} lacks an argument", user.span)
    first = pending.take()
    return _until("}", user, pending) if first.text == "{" else (first,)


def _optional(user: Lexeme, pending: _Pending) -> tuple[Lexeme, ...] | None:
    if not pending or pending[-1].text != "[":
        return None
    pending.take()
    return _until("]", user, pending)


def _instantiate(macro: MacroExpansion, use: Lexeme, pending: _Pending) -> list[Lexeme]:
    if macro.sized:
        _skip(pending, "*")
        _optional(use, pending)
    arguments = []
    if macro.default is not None:
        given = _optional(use, pending)
        arguments.append(tuple(part._replace(span=use.span) for part in macro.default) if given is None else given)
    arguments += [_argument(use, pending) for _ in range(macro.parameters - len(arguments))]
    span = use.span.to(pending.last.span) if arguments else use.span
    body: list[Lexeme] = []
    parts = iter(macro.body)
    for part in parts:
        if part.text == "#":
            part = next(parts, part)
            if part.text in "123456789" and int(part.text) <= len(arguments):
                body += arguments[int(part.text) - 1]
                if len(body) > 4 * MAX_TOKENS:
                    break
                continue
        body.append(Lexeme(part.text, span, part.spaced))
    if body:
        body[0] = body[0]._replace(spaced=True)  # so that letters on either side do not run into a word
    return body


@lru_cache(maxsize=512)
def _macro(body: str) -> MacroExpansion:
    return MacroExpansion(tuple(scan(body)), max(map(int, re.findall("#([1-9])", body)), default=0))


_USUAL = {
    **{name: rf"\mathbb{{{name[0]}}}" for name in ("E", "EE", "Ex", "Expect", "P", "PP", "Prob", "V", "VV")},
    **{name: rf"\mathbb{{{name[0]}}}" for name in ("R", "RR", "Real", "Reals", "Z", "ZZ", "NN")},
    **dict.fromkeys(("reals", "real", "Re"), r"\mathbb{R}"),
    **dict.fromkeys(("T", "trans", "transpose"), r"\top"),
    **dict.fromkeys(("Normal", "normal", "Gauss"), r"\mathcal{N}"),
    **dict.fromkeys(("d", "dd", "ud", "diff", "dif"), r"\mathrm{d}"),
    **dict.fromkeys(("indep", "independent", "ind"), r"\perp"),
    **dict.fromkeys(("inprob", "pto", "convp", "toP", "parrow"), r"\overset{p}{\to}"),
    **dict.fromkeys(("indist", "dto", "convd", "toD", "darrow"), r"\overset{d}{\to}"),
    **dict.fromkeys(("asto", "convas"), r"\overset{a.s.}{\to}"),
    **dict.fromkeys(("non", "nn"), ""),
    **dict.fromkeys(("ra", "goesto"), r"\to"),
    **{name: rf"\mathbb{{{name}}}" for name in "CQ"},
    **dict.fromkeys(("iid", "iidsim", "simiid"), r"\overset{iid}{\sim}"),
    "N": r"\mathcal{N}",
    "prob": r"\mathbb{P}",
    "eps": r"\varepsilon",
    "veps": r"\varepsilon",
    "grad": r"\nabla",
    "given": r"\mid",
    "half": r"\frac{1}{2}",
    "one": r"\mathbf{1}",
    "bone": r"\mathbf{1}",
    "bzero": r"\mathbf{0}",
    "ip": r"\langle #1,#2\rangle",
    "ones": r"\mathbf{1}",
    "zero": r"\mathbf{0}",
    "norm": r"\lVert #1\rVert",
    "abs": r"\lvert #1\rvert",
    "inner": r"\langle #1,#2\rangle",
    "pdv": r"\frac{\partial #1}{\partial #2}",
    "dv": r"\frac{\mathrm{d} #1}{\mathrm{d} #2}",
    "mat": r"\mathbf{#1}",
    "vect": r"\mathbf{#1}",
    "bs": r"\mathbf{#1}",
    "mb": r"\mathbf{#1}",
}
_LETTER = "|".join(sorted((name[1:] for name in GREEK), key=len, reverse=True)) + "|epsilon|[A-Za-z]"
_STYLED = [
    (re.compile(pattern.replace("@", f"({_LETTER})")), command)
    for pattern, command in {
        "(?:hat|h(?=..))@|@hat": r"\hat",
        "bar@|@bar": r"\bar",
        "tilde@|@tilde": r"\tilde",
        "bb([A-Z])": r"\mathbb",
        "(?:cal|c|mc)([A-Z])|([A-Z])cal": r"\mathcal",
        "(?:bf|bm|bs|vec|b|v|m(?=[A-Z]))@|@(?:mat|vec)|([A-Za-z])": r"\mathbf",
    }.items()
]
_NOT_STYLED = frozenset({r"\bf", r"\bm", r"\bar", r"\vec", r"\hat"})


@lru_cache(maxsize=1024)
def _usual(name: str, before_brace: bool) -> MacroExpansion | None:
    """What a command most often means where its definition is not at hand."""
    if name in SYNONYMS or name in LETTERS or name in _NOT_STYLED:
        return None
    if before_brace and name in (r"\bb", r"\vb", r"\bvec", r"\bmat", r"\mbf", r"\bfs"):
        return _macro(r"\mathbf{#1}")
    if name[1:] in _USUAL:
        macro = _macro(_USUAL[name[1:]])
        return macro if before_brace or not macro.parameters else None
    for pattern, command in _STYLED:
        if (match := pattern.fullmatch(name[1:])) and not before_brace:
            letter = next(group for group in match.groups() if group)
            return _macro(command + "{" + "\\" * (len(letter) > 1) + letter + "}")
    return None
