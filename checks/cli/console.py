"""What every command shares: exit statuses, errors, output and progress."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from checks.reports.terminal import harmless

ALL_WELL, FOUND_FAULT, BAD_INPUT = 0, 1, 2


class UsageError(ValueError):
    """Ends the command with its message, on one line, and with status 2."""


def complain(message: str) -> None:
    print(f"quod: {harmless(message)}", file=sys.stderr)


def internal_error(error: Exception) -> str:
    """One line about a fault of Quod's own, or the traceback for those who ask for it."""
    if os.environ.get("QUOD_DEBUG"):
        raise error
    return f"internal error, {type(error).__name__}: {str(error)[:200]} (QUOD_DEBUG=1 shows where)"


def check_destination(path: Path | None) -> None:
    """Refuse before the work is done, and not after."""
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise UsageError(f"cannot write {path}: {'it is a folder' if path.is_dir() else 'no such folder'}")


def emit(text: str, path: Path | None = None) -> None:
    """Write to standard output, or replace a file whole or not at all."""
    if path is None:
        sys.stdout.write(text)
        return
    data = text.encode("utf-8", "backslashreplace")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from None


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".quod-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def progress(total: float) -> Iterator[Callable[[float, str], None]]:
    """Gives a function that takes the work done and a label. It draws a bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, label: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, label: bar.update(task, completed=done, description=harmless(label))
