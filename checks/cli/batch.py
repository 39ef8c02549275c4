"""Many files at once. Short ones go to the workers whole, and a long one shares out its steps."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from itertools import count
from pathlib import Path

from checks.cache.disk import DiskCache
from checks.cli.console import internal_error, progress
from checks.cli.workers import Workers
from checks.documents.config import Config
from checks.documents.formats import load
from checks.documents.formats.files import fingerprint
from checks.documents.source import UnreadableError, formulas
from checks.reports.records import Checked, checked
from derive.results import Cause


@dataclass(frozen=True)
class Job:
    path: Path
    config: Config
    typeset: bool  # whether the document and its proofs are wanted as HTML
    explain: bool  # whether those proofs are wanted line by line
    cache: DiskCache = field(repr=False)

    @property
    def name(self) -> str:
        return f"file {Path.cwd()} {self!r}"


@dataclass(frozen=True)
class Done:
    results: tuple[Checked, ...] = ()
    html: str = ""
    error: str = ""
    included: frozenset[Path] = frozenset()
    consulted: Mapping[Path, str] = field(default_factory=dict)

    @property
    def is_lasting(self) -> bool:
        """A failure, such as a lack of memory, may not happen again."""
        return not self.error and all(result.cause is not Cause.FAULT for result in self.results)


def check_all(jobs: Sequence[Job], cores: int) -> dict[Path, Done]:
    done: dict[Path, Done] = {job.path: known for job in jobs if (known := job.cache.get(job.name))}
    sizes = {job: job.path.stat().st_size + 1 for job in jobs if job.path not in done}
    total, finished = sum(sizes.values()), 0
    largest_first = sorted(sizes, key=lambda job: -sizes[job])
    short = [job for job in largest_first if cores > 1 and sizes[job] < max(total * 1.5 / cores, total / 8)]
    with progress(total) as show, Workers(cores) as workers:

        def show_part(job: Job, share: float) -> None:
            show(finished + share * sizes[job], str(job.path))

        if short:
            import_module("checks.documents.reading")  # once, before the workers are forked
        elsewhere = workers.each(_check, short) if short else ()
        for job in (job for job in sizes if job not in short):
            show_part(job, 0)
            done[job.path] = _check(job, workers, partial(show_part, job))
            finished += sizes[job]
        for job, result in elsewhere:
            done[job.path] = result
            finished += sizes[job]
            show(finished, f"{len(done)} of {len(jobs)} files")
    return done


def _check(job: Job, workers: Workers | None = None, show: Callable[[float], None] = lambda share: None) -> Done:
    from checks.cache.evidence import EvidenceCache
    from checks.documents.checking import in_reading_order

    try:
        seen = fingerprint(job.path)
        document = load(job.path, job.config)
        share, cores = (workers.each, workers.count) if workers and workers.count > 1 else (None, 1)
        signs = 1 + sum(math.latex.text.count("=") for block in document.blocks for math in formulas(block))
        examined = count(1)
        found = EvidenceCache(job.cache).findings(document, share, cores, lambda: show(min(next(examined) / signs, 1)))
        results = tuple(
            checked(finding, derivation=job.typeset, explain=job.explain)
            for finding in in_reading_order(document, found)
        )
        html = ""
        if job.typeset:
            from checks.reports.manuscript import manuscript

            html = manuscript(document, results)
    except UnreadableError as error:
        return Done(error=str(error))
    except Exception as error:  # one file must not cost the user the others
        return Done(error=f"{job.path}: {internal_error(error)}")
    done = Done(results, html, included=document.included, consulted={job.path: seen, **document.consulted})
    if done.is_lasting:
        job.cache.put(job.name, done, done.consulted)
    return done
