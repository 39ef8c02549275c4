"""`quod audit`."""

from __future__ import annotations

import argparse
import ast
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING

from checks.audit import ROUNDS, AuditError, audit
from checks.cli.console import ALL_WELL, FOUND_FAULT, UsageError, emit
from checks.reports.data import json_report
from checks.reports.terminal import Terminal, harmless

if TYPE_CHECKING:
    from checks.audit.introspection import Method
    from checks.audit.report import Report

_COLOURS = {"correct": "tested", "convention": "conditional", "unstable": "refuted", "wrong": "refuted"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", nargs="?", metavar="MODULE:FUNCTION|FILE.py:FUNCTION", help="or a method or an estimator; it is run")
    add("--as", dest="quantity", metavar="QUANTITY", help="what it should compute, such as variance")
    add("--formula", metavar="LATEX", help="or the formula that it should compute")
    add("--assume", action="append", default=[], metavar="TEXT", help="a sentence such as 'Let $x > 0$'")
    add("--symbol", action="append", default=[], metavar="ARGUMENT=LATEX", help="where the two differ in name")
    add("--gradient", metavar="LATEX", help="the formula is a loss, and the code its gradient by this symbol")
    add("--keyword", action="append", default=[], metavar="NAME=VALUE", help="a further argument, such as ddof=1")
    add("--result", metavar="NAME", help="the attribute, key or position of the result that is meant")
    add("--convention", metavar="NAME", help="accept only this one (or: default)")
    add("--dtype", action="append", metavar="TYPE", help="pass only such arrays: float64, float32, int32 or int64")
    add("--seed", type=int, default=0, metavar="N")
    add("--rounds", type=int, default=ROUNDS, metavar="N", help="more tries more inputs (default: %(default)s)")
    add("--format", choices=("text", "json"), default="text")
    add("--list", action="store_true", help="show the quantities, with their arguments and conventions")


def run(options: argparse.Namespace) -> int:
    if options.list:
        emit(_listing(options.format))
        return ALL_WELL
    if not options.target or (options.quantity is None) == (options.formula is None):
        raise UsageError("give a function, and either --as QUANTITY or --formula LATEX (see quod audit --help)")
    try:
        with _output_to_standard_error():
            report = audit(
                _function(options.target, options.quantity),
                options.quantity,
                formula=options.formula,
                assume=options.assume,
                symbols=dict(map(_pair, options.symbol)),
                gradient=options.gradient,
                keywords=dict(map(_keyword, options.keyword)),
                result=int(options.result) if (options.result or "").isdecimal() else options.result,
                convention=options.convention,
                dtypes=options.dtype,
                seed=options.seed,
                rounds=options.rounds,
            )
    except AuditError as error:
        raise UsageError(str(error)) from None
    emit(json_report([report.as_json()]) if options.format == "json" else _text(report))
    return ALL_WELL if report.passed else FOUND_FAULT


def _function(target: str, quantity: str | None) -> Callable[..., object] | Method:
    from checks.audit.quantities import find
    from checks.audit.target import load

    expected = (
        "" if quantity is None else f"; {quantity} expects a function with the signature {find(quantity).signature}"
    )
    try:
        return load(target)
    except AuditError as error:
        raise AuditError(f"{error}{expected}") from None


def _pair(text: str) -> tuple[str, str]:
    argument, _, symbol = (part.strip() for part in text.partition("="))
    if not argument or not symbol:
        raise UsageError(f"--symbol takes ARGUMENT=LATEX, such as 'rate=\\lambda', not {text!r}")
    return argument, symbol


def _keyword(text: str) -> tuple[str, object]:
    """The value is a Python literal, or else a word."""
    name, _, value = (part.strip() for part in text.partition("="))
    if not name.isidentifier() or not value:
        raise UsageError(f"--keyword takes NAME=VALUE, such as ddof=1, not {text!r}")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value


@contextmanager
def _output_to_standard_error() -> Iterator[None]:
    """What the audited code prints must not mix with the report, even when LAPACK prints it."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def _text(report: Report) -> str:
    verdict = Terminal.of(sys.stdout).paint(report.verdict, _COLOURS[report.verdict])
    return verdict + "\n".join(map(harmless, str(report).removeprefix(report.verdict).split("\n"))) + "\n"


def _listing(form: str) -> str:
    from checks.audit.quantities import QUANTITIES

    rows = [
        (quantity, [convention.name for group in quantity.conventions for convention in group])
        for quantity in QUANTITIES.values()
    ]
    if form == "json":
        return json_report(
            {"quantity": it.name, "arguments": [*it.parameters], "entry": it.definition.entry, "conventions": names}
            for it, names in rows
        )
    lines = [f"{it.name + it.signature:<48} {it.definition.entry:<33} {' '.join(names)}".rstrip() for it, names in rows]
    return "\n".join(lines) + "\n"
