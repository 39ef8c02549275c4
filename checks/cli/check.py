"""`quod check`. A report that is in the cache is printed before the checker is even imported."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from checks.cache.disk import DiskCache
from checks.cli.console import ALL_WELL, BAD_INPUT, FOUND_FAULT, UsageError, check_destination, complain, emit
from checks.cli.workers import cores
from checks.documents.config import Config, find_config
from checks.documents.formats.search import documents, is_data, without_parts
from checks.reports.terminal import Terminal, counted

if TYPE_CHECKING:
    from checks.reports.records import CheckRun

_FORMATS = ("text", "json", "github", "sarif", "html")
_FORMAT_OF_SUFFIX = {".json": "json", ".sarif": "sarif", ".html": "html", ".htm": "html"}


@dataclass(frozen=True)
class _Request:
    """All that the report depends on, apart from what is in the files."""

    files: Mapping[Path, Config]
    folder: Path
    form: str
    terminal: Terminal
    everything: bool
    explain: bool
    strict: bool


@dataclass(frozen=True)
class _Answer:
    report: str
    summary: str
    errors: tuple[str, ...]
    fails: bool
    included: frozenset[Path]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a .md, .qmd, .Rmd, .ipynb, .tex or .txt file, or a folder")
    add("--assume", action="append", default=[], metavar="TEXT", help="a sentence such as 'Let $A$ be symmetric'")
    add("--strict", action="store_true", help="fail on conditional, suspect and unknown steps too")
    add("--all", action="store_true", help="list every step, and not only those that need attention")
    add("--explain", action="store_true", help="show how each step was read, what it rests on, and which rule decided")
    add("--format", choices=_FORMATS, help="default: text, or as the output's name says")
    add("-o", "--output", type=Path, metavar="FILE", help="write the report to this file")
    add("-j", "--jobs", type=int, default=cores(), metavar="N", help="cores to use (default: all)")
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    add("--force-exclude", action="store_true", help="pass over a named file if a search of its folder would")


def run(options: argparse.Namespace) -> int:
    output: Path | None = options.output
    if options.jobs < 1:
        raise UsageError(f"--jobs must be at least 1, not {options.jobs}")
    check_destination(output)
    paths = _documents(options)
    _spare(output, paths)
    configs = {folder: find_config(folder).assuming(options.assume) for folder in {path.parent for path in paths}}
    request = _Request(
        {path: configs[path.parent] for path in paths},
        Path.cwd(),
        options.format or _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "", "text"),
        Terminal() if output else Terminal.of(sys.stdout),
        options.all,
        options.explain,
        options.strict,
    )
    cache = DiskCache() if options.no_cache else DiskCache.of_user()
    answer: _Answer = cache.get(repr(request)) or _answer(request, cache, options.jobs)
    _spare(output, answer.included)
    if answer.report:
        emit(answer.report, output)
        sys.stdout.flush()
        if output:
            print(answer.summary, file=sys.stderr)
    for error in answer.errors:
        complain(error)
    return BAD_INPUT if answer.errors else FOUND_FAULT if answer.fails else ALL_WELL


def _documents(options: argparse.Namespace) -> list[Path]:
    found = documents(options.paths, named_too=options.force_exclude)
    named = set() if options.force_exclude else set(options.paths)
    data = [path for path in found if path not in named and is_data(path)]
    if data:
        names = ", ".join(map(str, data[:3])) + ", …" * (len(data) > 3)
        complain(f"passed over {counted(len(data), 'file')} of data or logs ({names}); name one to check it")
    if not found and not options.force_exclude:
        raise UsageError(f"no documents in {', '.join(map(str, options.paths))}")
    return sorted(set(found) - set(data), key={path: place for place, path in enumerate(found)}.__getitem__)


def _spare(output: Path | None, inputs: Iterable[Path]) -> None:
    if output and output.exists() and any(output.samefile(path) for path in inputs):
        raise UsageError(f"will not write the report over {output}, which is being checked")


def _answer(request: _Request, cache: DiskCache, jobs: int) -> _Answer:
    from checks.cli.batch import Job, check_all
    from checks.reports.records import ALARMS, CheckRun
    from checks.reports.text import summary
    from derive.results import Verdict

    paths = without_parts(list(request.files))
    typeset = request.form == "html"
    done = check_all([Job(p, request.files[p], typeset, typeset and request.explain, cache) for p in paths], jobs)
    errors = tuple(done[path].error for path in paths if done[path].error)
    read = {str(path): done[path] for path in paths if not done[path].error}
    results = tuple(result for file in read.values() for result in file.results)
    found = CheckRun(tuple(read), results, tuple(file.html for file in read.values()), errors)
    failing = {*ALARMS, Verdict.UNKNOWN} if request.strict else {Verdict.REFUTED}
    answer = _Answer(
        _report(found, request) if read or not errors else "",
        summary(found, Terminal()),
        errors,
        bool(failing & found.counts.keys()),
        frozenset(path for file in read.values() for path in file.included),
    )
    if all(file.is_lasting for file in done.values()):
        cache.put(
            repr(request), answer, {path: seen for file in read.values() for path, seen in file.consulted.items()}
        )
    cache.prune()
    return answer


def _report(found: CheckRun, request: _Request) -> str:
    from checks.reports.data import check_result, json_report
    from checks.reports.github import github_report
    from checks.reports.text import check_report

    everything, strict = request.everything, request.strict
    match request.form:
        case "json":
            return json_report(map(check_result, found.results))
        case "github":
            return github_report(found, everything=everything, strict=strict)
        case "sarif":
            from checks.reports.sarif import sarif_report

            return sarif_report(found, everything=everything, strict=strict)
        case "html":
            from checks.reports.page import page

            return page(found)
    return check_report(found, request.terminal, everything=everything, strict=strict, explain=request.explain)
