"""`quod derive`."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace

from checks.cli.console import ALL_WELL, FOUND_FAULT, UsageError, complain, emit
from checks.reports.data import json_report, proof_result
from checks.reports.records import Proven, typed
from checks.reports.terminal import Terminal
from checks.reports.text import proof_report
from derive.finding import BadQuestion, Derivation, NoCode, find
from derive.latex.writing import clauses, prose_to_text, to_latex
from derive.latex.writing.prose import as_prose


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("expression", metavar="LATEX", help=r"such as '\nabla_w \|y - Xw\|^2', or an equation to solve")
    add("--assume", action="append", default=[], metavar="TEXT", help="a sentence such as 'Let $A$ be symmetric'")
    add("--for", dest="unknown", metavar="SYMBOL", help="the unknown of an equation")
    add("--in", dest="symbols", action="append", default=[], metavar="SYMBOLS", help="all that the answer may use")
    add("--format", choices=("text", "json", "latex", "python"), default="text")


def run(options: argparse.Namespace) -> int:
    try:
        found = find(options.expression, options.assume, solve_for=options.unknown, in_terms_of=options.symbols)
    except BadQuestion as error:
        raise UsageError(prose_to_text(str(error))) from None
    if options.format == "python":
        return _print_code(found)
    if options.format == "json":
        emit(json_report([_result(found, options.expression)]))
    elif options.format == "latex":
        emit(found.latex())
    else:
        emit(proof_report(_told(found, options.expression), Terminal.of(sys.stdout)))
    return FOUND_FAULT if found.term is None else ALL_WELL


def _print_code(found: Derivation) -> int:
    try:
        emit(found.code())
    except NoCode as error:
        complain(f"no code: {prose_to_text(str(error))}")
        return FOUND_FAULT
    assumed = "; ".join(map(prose_to_text, clauses(found.assumptions)))
    complain(f"the formula is {found.verdict}" + f", assuming {assumed}" * bool(assumed))
    return ALL_WELL


def _told(found: Derivation, written: str) -> Proven:
    written = written if found.expression is None else to_latex(found.expression)
    told = replace(typed(replace(found.judgement, reason=found.reason), written), remark=found.remark)
    return told if found.term is not None else replace(told, parts=(as_prose(written),))


def _result(found: Derivation, written: str) -> dict[str, object]:
    fields = proof_result(_told(found, written))
    try:
        code, arguments = found.code(), found.arguments
    except NoCode:
        code, arguments = None, None
    condition = None if found.condition is None else to_latex(found.condition)
    shared = {name: field for name, field in fields.items() if name not in ("id", "title", "see", "counterexample")}
    return {
        "verdict": found.verdict,
        "result": found.result,
        **shared,
        "guesses": found.guesses,
        "condition": condition,
        "code": code,
        "arguments": arguments,
    }
