"""`quod check`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from checks.cli.console import (
    ALL_WELL,
    BAD_INPUT,
    FOUND_FAULT,
    UsageError,
    check_destination,
    complain,
    emit,
    internal_error,
    progress,
)
from checks.cli.workers import cores, in_parallel
from checks.documents.checking import findings, in_reading_order
from checks.documents.config import Config, find_config
from checks.documents.formats import load
from checks.documents.formats.search import documents, without_parts
from checks.documents.source import UnreadableError
from checks.reports.data import check_result, json_report
from checks.reports.github import github_report
from checks.reports.records import ALARMS, Checked, Run, checked
from checks.reports.terminal import Terminal
from checks.reports.text import check_report, summary
from derive.results import Verdict

_FORMAT_OF_SUFFIX = {".json": "json", ".html": "html", ".htm": "html"}


@dataclass(frozen=True)
class _Job:
    path: Path
    config: Config
    size: int
    derivations: bool


@dataclass(frozen=True)
class _Done:
    results: tuple[Checked, ...] = ()
    error: str = ""
    included: frozenset[Path] = frozenset()


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a .md, .qmd, .Rmd, .ipynb, .tex or .txt file, or a folder")
    add("--assume", action="append", default=[], metavar="TEXT", help="a sentence such as 'Let $A$ be symmetric'")
    add("--strict", action="store_true", help="fail on conditional and unknown steps too")
    add("--all", action="store_true", help="show every step, and not only those that need attention")
    add("--format", choices=("text", "json", "github", "html"), help="default: text, or as the output's name says")
    add("-o", "--output", type=Path, metavar="FILE", help="write the report to this file")
    add("-j", "--jobs", type=int, default=cores(), metavar="N", help="files to check at once (default: all cores)")


def run(options: argparse.Namespace) -> int:
    output: Path | None = options.output
    form = options.format or _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "", "text")
    if options.jobs < 1:
        raise UsageError(f"--jobs must be at least 1, not {options.jobs}")
    check_destination(output)
    paths = without_parts(documents(options.paths))
    if not paths:
        raise UsageError(f"no documents in {', '.join(map(str, options.paths))}")
    _spare(output, paths)
    configs = {folder: find_config(folder).assuming(options.assume) for folder in {path.parent for path in paths}}
    done = _check_all([_Job(p, configs[p.parent], p.stat().st_size + 1, form == "html") for p in paths], options.jobs)
    _spare(output, [path for file in done.values() for path in file.included])

    errors = [done[path].error for path in paths if done[path].error]
    read = [path for path in paths if not done[path].error]
    found = Run(tuple(map(str, read)), tuple(result for path in read for result in done[path].results))
    if read:
        emit(_report(found, form, options), output)
        sys.stdout.flush()
        if output:
            print(summary(found, Terminal.of(sys.stderr)), file=sys.stderr)
    for error in errors:
        complain(error)
    failing = {*ALARMS, Verdict.UNKNOWN} if options.strict else {Verdict.REFUTED}
    return BAD_INPUT if errors else FOUND_FAULT if failing & found.counts.keys() else ALL_WELL


def _spare(output: Path | None, inputs: Sequence[Path]) -> None:
    if output and output.exists() and any(output.samefile(path) for path in inputs):
        raise UsageError(f"will not write the report over {output}, which is being checked")


def _check_all(jobs: Sequence[_Job], workers: int) -> dict[Path, _Done]:
    done, finished, workers = {}, 0, min(workers, len(jobs))
    with progress(sum(job.size for job in jobs)) as show:

        def show_part(before: int, job: _Job, share: float) -> None:
            show(before + share * job.size, str(job.path))

        if workers == 1:
            for job in jobs:
                show_part(finished, job, 0)
                done[job.path] = _check(job, partial(show_part, finished, job))
                finished += job.size
            return done
        with closing(in_parallel(_check, sorted(jobs, key=lambda job: -job.size), workers)) as ended:
            for job, result in ended:
                done[job.path] = result
                finished += job.size
                show(finished, f"{len(done)} of {len(jobs)} files")
    return done


def _check(job: _Job, show: Callable[[float], None] = lambda share: None) -> _Done:
    try:
        document = load(job.path, job.config)
        found = []
        for finding in findings(document):
            found.append(finding)
            if finding.statement and finding.cell is None and finding.file == document.file:
                show(finding.sign.start / len(finding.sign.source.text))
        results = [checked(finding, derivation=job.derivations) for finding in in_reading_order(document, found)]
        return _Done(tuple(results), included=document.included)
    except UnreadableError as error:
        return _Done(error=str(error))
    except Exception as error:  # one file must not cost the user the others
        return _Done(error=f"{job.path}: {internal_error(error)}")


def _report(found: Run, form: str, options: argparse.Namespace) -> str:
    match form:
        case "json":
            return json_report(map(check_result, found.results))
        case "github":
            return github_report(found, everything=options.all, strict=options.strict)
        case "html":
            from checks.reports.page import page

            return page(found)
    terminal = Terminal() if options.output else Terminal.of(sys.stdout)
    return check_report(found, terminal, everything=options.all, strict=options.strict)
