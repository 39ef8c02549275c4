r"""LaTeX, with the files that it inputs and the style files beside it."""

from __future__ import annotations

import os
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from checks.documents.formats.definitions import arguments
from checks.documents.formats.excerpts import blanked, plain
from checks.documents.formats.islands import TEX_OPENERS, Island, Scanner, Skeleton, directive, formula
from checks.documents.formats.latex_prose import read_prose
from checks.documents.formats.project import Project
from checks.documents.source import PLACEHOLDER, Block, Directive, Excerpt, Macro, Problem, Source, UnreadableError

_HIDDEN = re.compile(
    r"(?P<kept>\\[%\\]|%[ \t%]*(?i:quod)[ \t]*:.*)|^[ \t]*%(?![ \t%]*(?i:quod)[ \t]*:).*\n?|%.*"
    r"|\\begin\{(?P<verbatim>[BL]?[vV]erbatim\*?|semiverbatim|lstlisting|minted|comment|alltt|tikzpicture|(?:ps)?picture"
    r"|filecontents\*?|S(?:in|out)put|Scode|pycode|thebibliography)\}(?s:.*?)(?:\\end\{(?P=verbatim)\}|\Z)"
    r"|(?P<code>\\(?:verb\*?|lstinline|mintinline\{\w+\})(?P<fence>[^A-Za-z\s{\[]).{0,500}?(?P=fence)"
    r"|\\(?:url|path|lstinline|mintinline\{\w+\})\{[^{}\n]*\})|\\href\{[^{}\n]*\}"
    r"|(?<![A-Za-z])(?:^|(?<=\s))\\if(?:false\b|0)"
    r"(?s:\\if(?!f\b|thenelse)(?:(?!\\fi\b).){0,5000}\\fi\b|.)*?(?:\\(?:fi|else)\b|\Z)"
    r"|^[ \t]*<<.*>>=(?s:.*?)(?:^[ \t]*@|\Z)"
    r"|^[ \t]*\\(?:end\{document\}|endinput\b)(?s:.*)",
    re.MULTILINE,
)
_INCLUSION = re.compile(
    r"\\(?P<command>input|include|subfile|usepackage|RequirePackage|documentclass|(?:sub)?import)(?![A-Za-z])"
    r"(?:\s*(?:\[[^\[\]]*\]\s*)?(?:(?<=import)\{(?P<folder>[^{}]*)\})?\{(?P<names>[^{}]*)\}"
    r"|(?<=input) +(?P<name>[\w./-]+))"
)
_STYLE_SUFFIXES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls"}


def read_latex(source: Source, project: Project) -> list[Block]:
    inherited = [] if "\\documentclass" in source.text else list(_inherited(Path(source.file), project))
    return [*inherited, *_read(source, project)]


def definitions(source: Source, project: Project) -> list[Block]:
    """Only the macros and assumptions of a file, and of the files that it loads."""
    return [
        block
        for island in _LatexScanner(source, project).islands()
        for block in island.blocks
        if isinstance(block, Macro) or (isinstance(block, Directive) and block.action == "assume")
    ]


def _read(source: Source, project: Project) -> list[Block]:
    scanner = _LatexScanner(source, project)
    return read_prose(Skeleton.of(scanner.excerpt, scanner.islands()), project.shorthands)


def _inherited(path: Path, project: Project) -> Iterator[Block]:
    """A chapter has no preamble. It takes that of the file that inputs it, or else the style files beside it."""
    if project.folder is None:
        return
    names_it = re.compile(rf"\\(?:input|include|subfile)\s*\{{(?:[^{{}}]*/)?{re.escape(path.stem)}(?:\.tex)?\}}")
    for main in project.neighbours([project.folder, project.folder / ".."], ".tex"):
        preamble, begins, body = main.text.partition("\\begin{document}")
        if begins and names_it.search(body):
            project.folder = Path(main.file).parent
            yield from definitions(Source(main.file, preamble), project)
            return
    for style in project.neighbours([project.folder], ".sty"):
        yield from definitions(style, project)


def _uncommented(source: Source) -> Excerpt:
    whole = plain(source)
    hidden = [match for match in _HIDDEN.finditer(whole.text) if not match["kept"]]
    characters = list(blanked(whole, [match.span() for match in hidden]).text)
    for match in hidden:
        if match["code"]:
            characters[match.start()] = PLACEHOLDER
    return Excerpt("".join(characters), source, whole.offsets)


class _LatexScanner(Scanner):
    openers = re.compile(r"(?P<comment>%.*)|(?P<column>>\{[^{}]*(?:\$|\\\()[^{}]*\}[^<\n]*<\{[^{}]*\})|" + TEX_OPENERS)

    def __init__(self, source: Source, project: Project) -> None:
        self._project = project
        self._inputs: dict[int, deque[list[Block]]] = defaultdict(deque)  # by the command's place in the source
        super().__init__(project.shorthands.expanded(_uncommented(source), self._read_input))

    def _comment(self, opener: re.Match[str]) -> Island:
        return Island(*opener.span(), directive(self.excerpt.cut(*opener.span())))

    def _column(self, opener: re.Match[str]) -> Island:
        reason = "the cells of a column that is set as mathematics are not read"
        return Island(*opener.span(), (Problem(reason, self.excerpt.span(*opener.span())),))

    def _command(self, opener: re.Match[str]) -> Island | None:
        text, start = self.excerpt.text, opener.start()
        template = self._project.shorthands.commands.get(opener[0])
        if template and "\\ensuremath" in template.body:
            end = arguments(text, opener.end(), "{" * template.count)[1]
            return Island(start, end, formula(self.excerpt.cut(start, end), display=False))
        inclusion = _INCLUSION.match(text, start)
        waiting = self._inputs.get(self.excerpt.offsets[start])
        return Island(*inclusion.span(), tuple(waiting.popleft())) if inclusion and waiting else None

    def _read_input(self, excerpt: Excerpt, at: int) -> None:
        inclusion = _INCLUSION.match(excerpt.text, at)
        if inclusion is None:
            return
        project, names = self._project, inclusion["names"] or inclusion["name"] or ""
        blocks: list[Block] = []
        if suffix := _STYLE_SUFFIXES.get(inclusion["command"]):
            for name in names.split(","):
                with suppress(UnreadableError):  # most packages are not the author's own
                    path = project.find([name.strip() + suffix], excerpt.source)
                    if path and path.resolve() not in project.included:
                        blocks += project.include(path, partial(definitions, project=project))
        else:
            name = os.path.join(inclusion["folder"] or "", names.strip().strip('"'))
            try:
                if path := project.find([f"{name}.tex", name], excerpt.source):
                    blocks += project.include(path, partial(_read, project=project))
            except UnreadableError as error:
                blocks.append(Problem(str(error), excerpt.span(*inclusion.span())))
        self._inputs[excerpt.offsets[at]].append(blocks)
