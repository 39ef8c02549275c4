r"""LaTeX, with the files that it inputs and the style files beside it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from pylatexenc import latexwalker, macrospec

from checks.documents.formats.builder import Builder, passage
from checks.documents.formats.excerpts import blanked, plain, standing_for
from checks.documents.formats.files import MAX_BYTES, read_text, with_line_feeds
from checks.documents.formats.islands import Island, Scanner, Skeleton, directive
from checks.documents.source import Block, Boundary, Directive, Excerpt, Macro, Problem, Source, UnreadableError

MAX_INPUT_DEPTH = 16
MAX_INPUTS = 1_000
MAX_NESTING = 60

_HIDDEN = re.compile(
    r"(?P<comment>^[ \t]*%.*\n?|%.*)"
    r"|\\begin\{(?P<verbatim>[vV]erbatim\*?|lstlisting|minted|comment|alltt|tikzpicture|filecontents\*?|S(?:in|out)put"
    r"|algorithmic|thebibliography)\}(?s:.*?)(?:\\end\{(?P=verbatim)\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<fence>[^A-Za-z\s{\[]).{0,500}?(?P=fence)"
    r"|\\(?:url|href|lstinline)\{[^{}\n]*\}"
    r"|^[ \t]*\\iffalse\b(?s:.*?)(?:\\(?:fi|else)\b|\Z)"
    r"|^<<.*>>=(?s:.*?)(?:^@|\Z)"
    r"|^[ \t]*\\(?:end\{document\}|endinput\b)(?s:.*)"
    r"|(?P<kept>\\[%\\])",
    re.MULTILINE,
)
_INCLUSION = re.compile(
    r"\\(?P<command>input|include|subfile|usepackage|RequirePackage|documentclass|(?:sub)?import)(?![A-Za-z])"
    r"(?:\s*(?:\[[^\[\]]*\]\s*)?(?:(?<=import)\{(?P<folder>[^{}]*)\})?\{(?P<names>[^{}]*)\}"
    r"|(?<=input) +(?P<name>[\w./-]+))"
)
_STYLE_SUFFIXES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls"}
_LEVELS = {
    **{"part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4},
    **{"frametitle": 4, "paragraph": 5, "subparagraph": 6},
}
# Commands whose arguments are not part of the sentence.
_SILENT = {
    **dict.fromkeys(["label", "ref", "eqref", "cref", "Cref", "autoref", "pageref", "index", "color"], "*{"),
    **dict.fromkeys(["vspace", "hspace", "bibliography", "bibliographystyle", "texttt", "sout", "pagestyle"], "*{"),
    **dict.fromkeys(["cite", "citep", "citet", "includegraphics", "author", "date", "title", "textcolor"], "*[[{"),
    **dict.fromkeys(["setlength", "setcounter", "addtolength"], "{{"),
    "newtheorem": "*{[{[",
    "\\": "*[",
}
_ASIDES = ("footnote", "caption", "marginpar")
_CHARACTERS = {**{name: name for name in "&%#_{}"}, "ldots": "...", "dots": "...", "-": "", "/": ""}


@cache
def _context() -> Any:
    context = macrospec.LatexContextDb()
    arguments = {**_SILENT, **dict.fromkeys([*_LEVELS, *_ASIDES], "*[{"), "item": "["}
    context.add_context_category(
        "prose",
        macros=[macrospec.MacroSpec(name, spec) for name, spec in arguments.items()],
        environments=[macrospec.EnvironmentSpec(name, "[{") for name in ("tabular", "minipage")],
    )
    context.set_unknown_macro_spec(macrospec.MacroSpec(""))
    context.set_unknown_environment_spec(macrospec.EnvironmentSpec("", "["))
    return context


@dataclass
class Project:
    """One document's files. It reads nothing outside its folders, wherever a link may point."""

    folder: Path | None  # the main file's, against which LaTeX looks up names; None where there is no file
    included: set[Path] = field(default_factory=set)
    aliases: dict[str, str] = field(default_factory=dict)
    _reading: list[Path] = field(default_factory=list)
    _inputs: int = 0
    _size: int = 0

    def read_main(self, source: Source) -> list[Block]:
        self._reading.append(Path(source.file).resolve())
        inherited = [] if "\\documentclass" in source.text else list(self._inherited(Path(source.file)))
        return [*inherited, *self.read(source)]

    def read(self, source: Source) -> list[Block]:
        whole, directives = _uncommented(source)
        skeleton = Skeleton.of(whole, [*directives, *_LatexScanner(whole, self).islands()])
        return _Walk(skeleton).blocks()

    def definitions(self, source: Source) -> list[Block]:
        """Only the macros and assumptions of a file, and of the files that it loads."""
        whole, directives = _uncommented(source)
        islands = sorted([*directives, *_LatexScanner(whole, self).islands()], key=lambda island: island.start)
        return [
            block
            for island in islands
            for block in island.blocks
            if isinstance(block, Macro) or (isinstance(block, Directive) and block.action == "assume")
        ]

    def include(self, command: str, name: str, within: Source) -> list[Block]:
        """The blocks of a file that a document names. Raises UnreadableError if it may not or cannot be read."""
        suffix = _STYLE_SUFFIXES.get(command, ".tex")
        if self.folder is None:
            return []
        paths = [folder / file for folder in (self.folder, Path(within.file).parent) for file in (name + suffix, name)]
        paths = paths if suffix == ".tex" else paths[::2]
        allowed = [path for path in paths if self._allows(path)]
        path = next((path for path in allowed if os.path.isfile(path)), None)
        if path is None and suffix == ".tex":
            cause = "no such file" if allowed == paths else "it is outside the working folder and the document's own"
            raise UnreadableError(f"{name} was not read: {cause}")
        if path is None or (suffix != ".tex" and path.resolve() in self.included):
            return []
        return self._read_file(path, whole=suffix == ".tex")

    def _allows(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return self.folder is not None and any(real.is_relative_to(root.resolve()) for root in (self.folder, Path()))

    def _read_file(self, path: Path, *, whole: bool) -> list[Block]:
        real = path.resolve()
        if real in self._reading:
            raise UnreadableError(f"{path.name} inputs itself, and was read only once")
        if len(self._reading) > MAX_INPUT_DEPTH or self._inputs >= MAX_INPUTS or self._size > MAX_BYTES:
            limits = f"{MAX_INPUT_DEPTH} deep, {MAX_INPUTS} files and {MAX_BYTES / 1e6:.0f} MB"
            raise UnreadableError(f"{path.name} was not read: inputs are limited to {limits}")
        source = Source(os.path.normpath(path), with_line_feeds(read_text(path)))
        self.included.add(real)
        self._inputs += 1
        self._size += len(source.text)
        self._reading.append(real)
        try:
            return self.read(source) if whole else self.definitions(source)
        finally:
            self._reading.pop()

    def _inherited(self, path: Path) -> Iterator[Block]:
        """A chapter has no preamble. It takes that of the file that inputs it, or else the style files beside it."""
        if self.folder is None:
            return
        names_it = re.compile(rf"\\(?:input|include|subfile)\s*\{{(?:[^{{}}]*/)?{re.escape(path.stem)}(?:\.tex)?\}}")
        for main in self._neighbours([self.folder, self.folder / ".."], ".tex"):
            preamble, begins, body = main.text.partition("\\begin{document}")
            if begins and names_it.search(body):
                self.folder = Path(main.file).parent
                yield from self.definitions(Source(main.file, preamble))
                return
        for style in self._neighbours([self.folder], ".sty"):
            yield from self.definitions(style)

    def _neighbours(self, folders: Iterable[Path], suffix: str) -> Iterator[Source]:
        for folder in filter(self._allows, folders):
            for path in filter(self._allows, sorted(folder.glob(f"*{suffix}"))):
                try:
                    yield Source(os.path.normpath(path), with_line_feeds(read_text(path)))
                except UnreadableError:
                    continue  # the user did not ask for this file


def _uncommented(source: Source) -> tuple[Excerpt, list[Island]]:
    whole = plain(source)
    hidden = [match for match in _HIDDEN.finditer(whole.text) if not match["kept"]]
    comments = [(match.start(), directive(whole.cut(*match.span()))) for match in hidden if match["comment"]]
    directives = [Island(start, start + 1, blocks) for start, blocks in comments if blocks]
    return blanked(whole, [match.span() for match in hidden]), directives


class _LatexScanner(Scanner):
    def __init__(self, excerpt: Excerpt, project: Project) -> None:
        super().__init__(excerpt, latex=True, aliases=project.aliases)
        self._project = project

    def command(self, opener: re.Match[str]) -> Island | None:
        inclusion = _INCLUSION.match(self.excerpt.text, opener.start())
        if inclusion is None:
            return super().command(opener)
        command, names = inclusion["command"], inclusion["names"] or inclusion["name"] or ""
        blocks: list[Block] = []
        for name in names.split(",") if command in _STYLE_SUFFIXES else [names]:
            try:
                path = os.path.join(inclusion["folder"] or "", name.strip().strip('"'))
                blocks += self._project.include(command, path, self.excerpt.source)
            except UnreadableError as error:
                blocks.append(Problem(str(error), self.excerpt.span(*inclusion.span())))
        return Island(*inclusion.span(), tuple(blocks))


class _Walk:
    """Reads the sections, lists, passages and words of a skeleton."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        self._excerpt = skeleton.excerpt
        self._builder = Builder()
        self._asides: list[Any] = []

    def blocks(self) -> list[Block]:
        text = re.sub(r"[$~]", " ", self._shallow().text)
        walker = latexwalker.LatexWalker(text, latex_context=_context(), tolerant_parsing=True)
        self._excerpt = Excerpt(text, self._excerpt.source, self._excerpt.offsets)
        try:
            self._nodes(walker.get_latex_nodes()[0])
            self._end_paragraph()
        except RecursionError:
            raise UnreadableError(f"{self._excerpt.source.file}: its commands are nested too deeply") from None
        return self._builder.finish()

    def _shallow(self) -> Excerpt:
        """The skeleton without the braces and environments that lie deeper than the parser can follow."""
        depth, deep = 0, []
        for edge in re.finditer(r"(\\begin\{[^{}]*\}|\{)|(\\end\{[^{}]*\}|\})|\\.", self._excerpt.text):
            depth += bool(edge[1])
            if depth > MAX_NESTING:
                deep.append(edge.span())
            depth -= bool(edge[2] and depth)
        return blanked(self._excerpt, deep)

    def _nodes(self, nodes: Iterable[Any]) -> None:
        for node in nodes:
            if isinstance(node, latexwalker.LatexCharsNode):
                self._words(node.pos, node.pos + node.len)
            elif isinstance(node, latexwalker.LatexMacroNode):
                self._macro(node)
            elif isinstance(node, latexwalker.LatexEnvironmentNode):
                self._environment(node)
            elif isinstance(node, latexwalker.LatexGroupNode | latexwalker.LatexMathNode):
                self._nodes(node.nodelist)

    def _words(self, start: int, end: int) -> None:
        for gap in re.compile(r"\n[ \t]*\n").finditer(self._excerpt.text, start, end):
            self._builder.add(self._skeleton.restore(self._excerpt.cut(start, gap.start())))
            self._end_paragraph()
            start = gap.end()
        self._builder.add(self._skeleton.restore(self._excerpt.cut(start, end)))

    def _end_paragraph(self) -> None:
        self._builder.end_paragraph()
        while self._asides:
            self._nodes([self._asides.pop(0)])
            self._builder.end_paragraph()

    def _macro(self, node: Any) -> None:
        name = node.macroname
        arguments = (node.nodeargd.argnlist if node.nodeargd else None) or [None]
        if name in _LEVELS:
            self._end_paragraph()
            self._nodes(arguments[-1:])
            self._builder.end_heading(_LEVELS[name])
        elif name in _ASIDES:
            self._asides.append(arguments[-1])
        elif name == "item":
            self._builder.start_item()
            self._nodes(arguments)
        elif name == "par":
            self._end_paragraph()
        elif name == "\\" or name not in _SILENT:
            accent = name in ("'", '"', "`", "^")
            self._builder.add([standing_for("" if accent else _CHARACTERS.get(name, " "), self._excerpt, node.pos)])

    def _environment(self, node: Any) -> None:
        name, end = passage(node.environmentname), node.pos + node.len
        if name:
            self._end_paragraph()
            self._builder.add([Boundary(name, True, self._excerpt.span(node.pos, node.pos + 1))])
        self._builder.end_line()
        self._nodes(node.nodelist)
        self._builder.end_line()
        if name:
            self._end_paragraph()
            self._builder.add([Boundary(name, False, self._excerpt.span(end - 1, end))])
