"""The CPU time of `quod check` beside that of an earlier revision: `python -m benchmarks.revision REVISION FILE...`.

Each file is checked by a whole process of each version in turn, on one core and with an empty cache. The earlier
revision runs in this environment, which must hold what it imports.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent
_DECIDED = ("proved", "tested", "refuted", "conditional")


@dataclass(frozen=True)
class Run:
    seconds: float
    decided: int


def check(source: Path, document: Path) -> Run:
    command = [sys.executable, "-m", "checks", "check", str(document.resolve()), "--format", "json", "-j", "1"]
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile("w+", encoding="utf-8") as report:
        process = subprocess.Popen(command, cwd=source, stdout=report, env={**os.environ, "XDG_CACHE_HOME": cache})
        _, process.returncode, usage = os.wait4(process.pid, 0)
        report.seek(0)
        results = json.load(report)["results"]
    return Run(usage.ru_utime + usage.ru_stime, sum(result["verdict"] in _DECIDED for result in results))


def _row(name: str, runs: list[tuple[Run, Run]]) -> str:
    then, now = (sum(run.seconds for run in side) for side in zip(*runs, strict=True))
    before, after = (sum(run.decided for run in side) for side in zip(*runs, strict=True))
    return f"{name[:44]:44} {then:7.1f} {now:7.1f} {now / then:6.2f} {before:7} {after:7}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision")
    parser.add_argument("documents", nargs="+", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", options.revision], cwd=_ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
        print(f"{'':44} {'CPU seconds':>15} {'ratio':>6} {'steps decided':>15}")
        runs = []
        for document in options.documents:
            runs.append((check(Path(folder), document), check(_ROOT, document)))
            print(_row(document.name, runs[-1:]), flush=True)
        print(_row("all, then and now", runs))


if __name__ == "__main__":
    main()
