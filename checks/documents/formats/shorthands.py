r"""Expands the macros that change the layout, since formulas cannot be found until they are gone.

    \newcommand{\eq}[1]{\begin{align}#1\end{align}}  \eq{a &= b}      ->      \begin{align}a &= b\end{align}

All other macros are left to the formula parser. An argument keeps its place in the source.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from checks.documents.formats.definitions import DEFINER, arguments, defines_command, definition_end, group_ends
from checks.documents.formats.displays import DISPLAYS, NESTING
from checks.documents.formats.excerpts import joined, standing_for
from checks.documents.formats.passages import passage, titled
from checks.documents.source import Excerpt, UnreadableError

MAX_DEPTH = 12
MAX_GROWTH = 2_000_000

_COMMAND = re.compile(rf"{DEFINER.pattern}|\\(?:begin|end)\{{[^{{}}]*\}}|\\[A-Za-z]+|\\.")
_HEAD = re.compile(
    r"\*?\s*(?:\{\s*(?P<braced>[^{}]*?)\s*\}|(?P<bare>\\[A-Za-z@]+))\s*(?:\[(?P<count>\d)\])?\s*(?:\[(?P<default>[^\]]*)\])?"
    r"(?P<parameters>(?:#\d)*)(?P<until>(?<=\d)\\[A-Za-z]+)?\s*(?=\{)"
)
_LAYOUT = re.compile(rf"\$|\\[\[\]()]|\\item\b|\\BODY|\\(?:begin|end)\{{(?!{NESTING}\}})")
_BARE_ENVIRONMENT = re.compile(r"\\(end)?(equation|align|gather|multline|eqnarray|displaymath)\b")
_LET = re.compile(r"\s*(\\[A-Za-z]+)\s*=?\s*(\\[A-Za-z]+|\\[\[\]])")
_THEOREM = re.compile(
    r"\\(?:(?:sp)?newtheorem\*?|newtcbtheorem|newmdtheoremenv|newshadetheorem)(?:\[[^\]]*\])?\s*\{(?P<name>[^{}]*)\}"
    r"\s*(?:\[[^\]]*\])?\s*\{(?P<title>[^{}]*)"
    r"|\\declaretheorem\s*(?:\[(?:[^\]]*?(?:name|title)\s*=\s*\{?(?P<option>[^,\]{}]*))?[^\]]*\])?\s*\{(?P<declared>[^{}]*)\}"
)


@dataclass(frozen=True)
class Template:
    body: str
    count: int = 0
    default: str | None = None  # of an optional first argument
    until: str = ""  # the command that ends the last argument, as in \def\bal#1\eal


@dataclass
class Shorthands:
    """What the definitions met so far say about the layout."""

    commands: dict[str, Template] = field(default_factory=dict)  # those that the walk through the prose may meet
    theorems: dict[str, str] = field(default_factory=dict)  # the kind of each declared environment
    _layout: dict[str, Template] = field(default_factory=dict)
    _growth: int = 0

    def kind(self, environment: str) -> str | None:
        return self.theorems.get(environment) or passage(environment)

    def expanded(self, excerpt: Excerpt, meet: Callable[[Excerpt, int], None] | None = None, depth: int = 0) -> Excerpt:
        """`meet` is told of each other command in turn, so that a file may be read before the commands that follow."""
        if not meet and not self._layout and not re.search(r"\\\w*(?:new|def|let)", excerpt.text, re.IGNORECASE):
            return excerpt
        text, pieces, copied, position = excerpt.text, [], 0, 0
        while command := _COMMAND.search(text, position):
            position = command.end()
            if command["definer"]:
                position = definition_end(text, command) or position
                if self._learn(command, position):
                    pieces.append(excerpt.cut(copied, command.start()))
                    copied = position
            elif command[0] in self._layout and depth < MAX_DEPTH:
                body, position = self._applied(self._layout[command[0]], excerpt, command)
                pieces += [excerpt.cut(copied, command.start()), self.expanded(body, meet, depth + 1)]
                copied = position
            elif bare := _BARE_ENVIRONMENT.fullmatch(command[0]):
                edge = f"\\{bare[1] or 'begin'}{{{bare[2]}}}"
                pieces += [excerpt.cut(copied, command.start()), standing_for(edge, excerpt, command.start())]
                copied = position
            elif "theorem" in command[0] and (declared := _THEOREM.match(text, command.start())):
                name = declared["name"] or declared["declared"] or ""
                title = re.sub(r"\\\w+", "", declared["title"] or declared["option"] or "")
                self.theorems[name] = titled(title) or passage(name) or (title.lower().split() or ["theorem"])[-1]
            elif meet:
                meet(excerpt, command.start())
        return joined([*pieces, excerpt.cut(copied)])

    def _learn(self, definer: re.Match[str], end: int) -> bool:
        """Whether the definition is one of layout, and so is of no further use."""
        text = definer.string
        if definer["definer"] == "let" and (copy := _LET.match(text, definer.end(), end)):
            return self._command(copy[1], Template(copy[2]))
        head = _HEAD.match(text, definer.end(), end)
        if head is None:
            return False
        name = head["braced"] or head["bare"] or ""
        [specification], start = arguments(text, head.end(), "{") if "Document" in definer[0] else ([None], head.end())
        found, _ = arguments(text, start, "{" if defines_command(definer) else "{{")
        body, after = (text[slice(*extent)] if extent else "" for extent in [*found, None][:2])
        count = int(head["count"] or head["parameters"].count("#"))
        default = head["default"]
        if specification:  # xparse's, of which only a first optional argument and mandatory ones are followed
            kinds = re.sub(r"\{[^{}]*\}|[\s+]", "", text[slice(*specification)])
            if not re.fullmatch("[oO]?m*", kinds):
                return not defines_command(definer)
            count, default = len(kinds), None if kinds[:1] in ("m", "") else ""
        if definer["definer"].endswith("Environ"):
            body, _, after = body.partition("\\BODY")
        if definer["definer"].endswith(("nvironment", "Environ")):
            if (
                (re.search(r"\$|\\[\[(]|\\begin", body) or _BARE_ENVIRONMENT.search(body))
                and not self.kind(name)
                and not re.fullmatch(DISPLAYS, name)
            ):
                self._layout[f"\\begin{{{name}}}"] = Template(body, count, default)
                self._layout[f"\\end{{{name}}}"] = Template(after)
            return True
        is_plain = definer["definer"].endswith(("ommand", "def"))
        return is_plain and self._command(name, Template(body, count, default, head["until"] or ""))

    def _command(self, name: str, template: Template) -> bool:
        outer = _outside_groups(template.body)
        uses_layout = any(command[0] in self._layout for command in _COMMAND.finditer(outer))
        is_layout = uses_layout or _LAYOUT.search(outer) or _BARE_ENVIRONMENT.search(outer)
        hides = template.count and not template.body.strip()
        if name[1:].isalpha() and (is_layout or hides):
            self._layout[name] = template
            return True
        self._layout.pop(name, None)
        self.commands[name] = template
        return False

    def _applied(self, template: Template, excerpt: Excerpt, command: re.Match[str]) -> tuple[Excerpt, int]:
        text, optional = excerpt.text, template.default is not None
        shape = "[" * optional + "{" * (template.count - optional - bool(template.until))
        found, end = arguments(text, command.end(), shape)
        if template.until and (last := text.find(template.until, end)) >= 0:
            found, end = [*found, (end, last)], last + len(template.until)
        pieces, at = [], command.start()
        for number, part in enumerate(re.split(r"#(\d)", template.body)):
            if number % 2 == 0:
                # A space keeps a command at the end of the template apart from the letters that follow.
                pieces.append(standing_for(re.sub(r"(\\[A-Za-z]+)$", r"\1 ", part), excerpt, at))
            elif 0 < int(part) <= len(found) and (extent := found[int(part) - 1]):
                pieces.append(excerpt.cut(*extent))
                at = extent[1]
            elif part == "1":
                pieces.append(standing_for(template.default or "", excerpt, at))
        body = joined(pieces)
        self._growth += max(len(body.text) - (end - command.start()), 20)
        if self._growth > MAX_GROWTH:
            raise UnreadableError(f"{excerpt.source.file}: the macro {command[0]} expands without end")
        return body, end


def _outside_groups(body: str) -> str:
    """A dollar within `\\mbox{...}` belongs to a symbol, and not to the layout."""
    pieces, position = [], 0
    for opener in re.finditer(r"\\\\|\\(?!begin|end)[A-Za-z]+\s*(\{)", body):
        if opener.start() >= position:
            pieces.append(body[position : opener.start()])
            position = group_ends(body).get(opener.start(1), opener.end())
    return " ".join([*pieces, body[position:]])
