"""How soon an author gets verdicts: `python -m benchmarks.editing`. Exits with 1 if a target is missed.

Each figure comes from whole processes of `quod`, on generated documents in which no step repeats.
"""

import asyncio
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.documents import lecture

_QUOD = [sys.executable, "-m", "checks"]
_EQUATIONS = 200  # with the declarations among them, 260 steps
_FILES = 6
_EDITS = 15
_EDIT_SECONDS = 0.3
_CACHED_SHARE = 0.1


def check(*arguments: object) -> tuple[float, float, bytes]:
    """Wall seconds, CPU seconds and the report."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    report = subprocess.run([*_QUOD, "check", *map(str, arguments)], capture_output=True, check=False).stdout
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, report


async def edits(path: Path) -> tuple[float, list[float]]:
    """The seconds until the first diagnostics, and until those after each one-line edit that breaks a step."""
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue[types.PublishDiagnosticsParams]()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(*_QUOD, "server", "--no-cache")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    uri, lines, start = path.as_uri(), path.read_text().split("\n"), time.perf_counter()
    opened = types.TextDocumentItem(uri, "markdown", 0, "\n".join(lines))
    client.text_document_did_open(types.DidOpenTextDocumentParams(opened))
    await published.get()
    first, waits = time.perf_counter() - start, []
    steps = [number for number, line in enumerate(lines) if line.startswith("$$") and " + " in line.partition(" = ")[2]]
    for version, number in enumerate(steps[:: len(steps) // _EDITS][:_EDITS], 1):
        edited = [*lines[:number], " - ".join(lines[number].rsplit(" + ", 1)), *lines[number + 1 :]]
        change = types.TextDocumentContentChangeWholeDocument("\n".join(edited))
        start = time.perf_counter()
        changed = types.VersionedTextDocumentIdentifier(version, uri)
        client.text_document_did_change(types.DidChangeTextDocumentParams(changed, [change]))
        await published.get()
        waits.append(time.perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return first, waits


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        folder, long = Path(scratch, "notes"), Path(scratch, "long.md")
        folder.mkdir()
        long.write_text(lecture(_EQUATIONS))
        sections = long.read_text().split("\n# ")[1:]
        for number in range(_FILES):
            (folder / f"{number}.md").write_text("".join(f"\n# {section}" for section in sections[number::_FILES]))
        runs = {
            f"{_FILES} files, empty cache": check(folder),
            "the same again": check(folder),
            "one file, on one core": check(long, "--no-cache", "-j", 1),
            "one file, on all cores": check(long, "--no-cache"),
        }
        first, waits = asyncio.run(edits(long))
    print(f"| `quod check`, {_EQUATIONS} equations | Wall | CPU |\n| --- | --- | --- |")
    for name, (wall, cpu, _) in runs.items():
        print(f"| {name} | {wall:.2f} s | {cpu:.2f} s |")
    typical = statistics.median(waits)
    print(f"\nServer: {first:.1f} s on opening; after an edit, median {typical:.2f} s and at most {max(waits):.2f} s")
    cold, warm, alone, shared = runs.values()
    agree = cold[2] == warm[2] and alone[2] == shared[2] and b"claims checked" in cold[2]
    print("The reports agree." if agree else "The reports differ.")
    return int(not agree or warm[0] > _CACHED_SHARE * cold[0] or typical > _EDIT_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
