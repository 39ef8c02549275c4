"""The `quod` command.

Each subcommand is a module with `configure(parser)` and `run(options) -> int`. Only the one asked for is imported.
"""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from checks.cli.console import BAD_INPUT, UsageError, complain, internal_error
from checks.cli.workers import collect_seldom
from checks.documents.source import UnreadableError

_COMMANDS = {
    "check": ("check", "check the equations in documents"),
    "prove": ("prove", "prove or refute a formula, or show a proof from the catalog"),
    "derive": ("derive", "find the closed form of an expression, and show the work"),
    "list": ("listing", "list the formulas of the catalog"),
    "book": ("book", "write the whole catalog, with its proofs, as LaTeX or HTML"),
    "audit": ("audit", "test a function against the exact value of a formula"),
    "server": ("server", "check documents as they are typed, as a language server for editors"),
}
_EPILOGUE = """\
examples:
  quod check notes.md
  quod prove ols.normal_equations
  quod prove '(AB)^T = BA' --assume 'Let $A$ and $B$ be symmetric $n \\times n$ matrices'
  quod derive '\\operatorname{Var}(Ax)' --assume 'Let $x$ be a random vector with covariance $\\Sigma$'
  quod audit numpy:var --as variance

exit status: 0 if nothing wrong was found, 1 if something was, 2 for bad usage or unreadable input"""
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports a death by SIGINT or SIGPIPE


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    collect_seldom()
    try:
        status = _run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        complain("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (UsageError, UnreadableError, OSError) as error:
        complain(str(error))
        return BAD_INPUT
    except Exception as error:
        complain(internal_error(error))
        return BAD_INPUT
    return status


def _run(arguments: list[str]) -> int:
    if arguments and arguments[0] in _COMMANDS:
        name, purpose = _COMMANDS[arguments[0]]
        module = import_module(f"checks.cli.{name}")
        command = _Parser(prog=f"quod {arguments[0]}", description=f"{purpose[0].upper()}{purpose[1:]}.")
        module.configure(command)
        return int(module.run(command.parse_intermixed_args(arguments[1:])))
    parser = _Parser(
        prog="quod",
        description="Tells you whether a statistics formula, and the code that claims to compute it, is right.",
        epilog=_EPILOGUE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (_, purpose) in _COMMANDS.items():
        commands.add_parser(name, help=purpose)
    if not parser.parse_args(arguments).version:
        parser.print_help(sys.stderr)
        return BAD_INPUT
    from importlib.metadata import version

    print(f"quod {version('quod')}")
    return 0
