"""`quod prove`."""

from __future__ import annotations

import argparse
import gc
import re
import sys
from contextlib import closing
from dataclasses import dataclass

import derive
from checks.cli.console import ALL_WELL, FOUND_FAULT, UsageError, emit, progress
from checks.reports.data import json_report, proof_result
from checks.reports.records import GRAVEST_FIRST, Proven, ReportedResult, proven, typed
from checks.reports.terminal import Terminal
from checks.reports.text import proof_report, table
from derive.catalog import TOPICS, Entry, catalog, entries_of
from derive.results import Verdict

_ID = re.compile(r"[A-Za-z][\w.-]*", re.ASCII)


@dataclass(frozen=True)
class _Judged:
    result: Proven
    declared: Verdict
    latex: str

    @property
    def as_declared(self) -> bool:
        return self.result.outcome.verdict is self.declared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("statement", nargs="?", metavar="ID|LATEX", help="an id that `quod list` shows, or a formula")
    add("--all", action="store_true", help="check every entry of the catalog")
    add("--assume", action="append", default=[], metavar="TEXT", help="a sentence such as 'Let $A$ be symmetric'")
    add("--format", choices=("text", "json", "latex"), default="text")


def run(options: argparse.Namespace) -> int:
    statement = (options.statement or "").strip()
    if bool(statement) == options.all:
        raise UsageError("give an id, a formula or --all, and only one of them (see quod prove --help)")
    is_id = bool(_ID.fullmatch(statement))
    if options.assume and (options.all or is_id):
        raise UsageError("--assume goes with a typed formula; an entry of the catalog has its own assumptions")
    if options.all:
        return _prove_all(options.format)
    judged = _entry(_look_up(statement), options.format) if is_id else _typed(statement, options.assume, options.format)
    if options.format == "json":
        emit(json_report([proof_result(judged.result)]))
    else:
        emit(judged.latex or proof_report(judged.result, Terminal.of(sys.stdout)))
    return ALL_WELL if judged.as_declared and judged.declared is not Verdict.REFUTED else FOUND_FAULT


def _look_up(name: str) -> Entry:
    if name in catalog:
        return catalog[name]
    from difflib import get_close_matches

    containing = sorted((known for known in catalog if name.lower() in known), key=len)
    nearest = list(dict.fromkeys([*containing, *get_close_matches(name.lower(), list(catalog), cutoff=0.4)]))[:3]
    advice = f"the nearest are {', '.join(nearest)}" if nearest else "quod list shows them all"
    raise UsageError(f"no entry has the id {name}; {advice}")


def _entry(entry: Entry, form: str) -> _Judged:
    return _Judged(proven(entry), entry.declared, entry.latex().rstrip() + "\n" if form == "latex" else "")


def _typed(statement: str, assume: list[str], form: str) -> _Judged:
    from derive.steps import explained

    judgement = explained(derive.prove(statement, assume=assume))
    latex = ""
    if form == "latex":
        from derive.latex.writing import derivation

        latex = derivation(judgement, written=statement).rstrip() + "\n"
    return _Judged(typed(judgement, statement), Verdict.PROVED, latex)


def _topic(job: tuple[str, str]) -> list[_Judged]:
    topic, form = job
    gc.disable()  # what the proofs build is kept for the later ones, so searching it for garbage is wasted
    try:
        entries = entries_of(topic).values()
        return [_verdict_only(entry) if form == "text" else _entry(entry, form) for entry in entries]
    finally:
        gc.freeze()
        gc.enable()


def _verdict_only(entry: Entry) -> _Judged:
    """The overview shows no formula, so none is typeset."""
    return _Judged(
        Proven(ReportedResult(entry.verdict, "", entry.judgement.reason), entry.id, entry.title), entry.declared, ""
    )


def _prove_all(form: str) -> int:
    from checks.cli.workers import cores, in_parallel

    jobs = [(topic.key, form) for topic in TOPICS]
    topics = {}
    with progress(len(jobs)) as show, closing(in_parallel(_topic, jobs, min(cores(), len(jobs)))) as ended:
        for job, entries in ended:
            topics[job] = entries
            show(len(topics), job[0])
    judged = [entry for job in jobs for entry in topics[job]]
    if form == "json":
        emit(json_report(proof_result(entry.result) for entry in judged))
    else:
        emit("\n".join(entry.latex for entry in judged) if form == "latex" else _overview(judged))
    return ALL_WELL if all(entry.as_declared for entry in judged) else FOUND_FAULT


def _overview(judged: list[_Judged]) -> str:
    rows = [
        (
            entry.result.id or "",
            entry.result.outcome.verdict,
            entry.result.title if entry.as_declared else f"SHOULD BE {entry.declared}: {entry.result.outcome.reason}",
        )
        for entry in judged
    ]
    verdicts = [verdict for _, verdict, _ in rows]
    counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in GRAVEST_FIRST if verdict in verdicts)
    astray = sum(not entry.as_declared for entry in judged)
    closing_words = f"{astray} not as declared" if astray else "all as declared"
    return f"{table(rows, Terminal.of(sys.stdout))}\n{len(rows)} entries: {counts}; {closing_words}\n"
