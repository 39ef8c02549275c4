"""How `quod check` scales, and how soon it refuses what it cannot do: `python -m benchmarks.documents`.

Each document is checked by a whole process under a 4 GB cap. Times are CPU seconds, so other work disturbs them little.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

_MEMORY_CAP = 4 << 30
_SECONDS = 10
_GROWTH = 12

# Ten displayed equations. K stands for a number that differs between sections, so that no verdict can be reused.
_SECTION = r"""
# Section K

Let $X$ be an $n \times p$ matrix, $y \in \mathbb{R}^n$, $\beta \in \mathbb{R}^p$ and $\lambda > 0$. Define
$$L(\beta) = \|y - X\beta\|^2 + K \lambda \|\beta\|^2.$$
Expanding,
$$L(\beta) = y^\top y - 2 \beta^\top X^\top y + \beta^\top (X^\top X + K \lambda I) \beta,$$
so that
$$\nabla_\beta L(\beta) = -2 X^\top y + 2 (X^\top X + K \lambda I) \beta.$$
We also have
$$(X^\top X + K \lambda I)^{-1} X^\top = X^\top (X X^\top + K \lambda I)^{-1}.$$
Let $U$ and $V$ be independent random variables. Then
$$\operatorname{Var}(K U - V) = K^2 \operatorname{Var}(U) + \operatorname{Var}(V),$$
and
$$\operatorname{Cov}(U + V, K U) = K \operatorname{Var}(U).$$
Let $z_1, \ldots, z_m$ be real numbers, and define
$$\bar z = \frac{1}{m} \sum_{i=1}^m z_i.$$
Then
$$\sum_{i=1}^m (z_i - K)^2 = \sum_{i=1}^m (z_i - \bar z)^2 + m (\bar z - K)^2.$$
For a real number $t$,
$$\frac{d}{dt} \log(K + e^t) = \frac{e^t}{K + e^t},$$
and we have
$$(t + K)^2 = t^2 - 2 \cdot K t + K^2.$$
"""
_SQUARE = r"Let $A$ and $B$ be $n \times n$ matrices. Then "
_EXTREMES = {
    "a macro that expands for ever": r"\def\a{\a\a} $$\a = 1$$",
    "a file that inputs itself": r"\input{note}",
    "50,000 nested brackets": "$$" + "(" * 50_000 + "x" + ")" * 50_000 + " = x$$",
    "50,000 nested braces": "$$" + "{" * 50_000 + "x" + "}" * 50_000 + " = x$$",
    "a tower of powers": "$$9^{9^{9^{9^{9}}}} = 1$$",
    "a sum of 10^12 terms": r"$$\sum_{i=1}^{10^{12}} \frac{1}{i^2 + 1} = 1$$",
    "(A + B)^400": _SQUARE + "$$(A + B)^{400} = (B + A)^{399} (A + B)$$",
}
_LAST_STEP = "\n\nLet $c$ be a real number. Then $$(c + 1)^2 = c^2 + 2c + 1.$$\n"


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    verdicts: list[str]

    def __str__(self) -> str:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(self.verdicts).most_common())
        return f"{self.seconds:6.1f} s {self.megabytes:6.0f} MB  {counts or 'no report'}"


def measure(text: str, suffix: str, most_seconds: int) -> Measured:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))

    with tempfile.TemporaryDirectory() as folder:
        note, report = Path(folder, "note" + suffix), Path(folder, "report.json")
        note.write_text(text, encoding="utf-8")
        with report.open("w") as output:
            command = [sys.executable, "-m", "checks", "check", str(note), "--format", "json"]
            process = subprocess.Popen(command, stdout=output, preexec_fn=limit)
            _, process.returncode, usage = os.wait4(process.pid, 0)
        results = json.loads(report.read_text(encoding="utf-8") or '{"results": []}')["results"]
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Measured(usage.ru_utime + usage.ru_stime, megabytes, [result["verdict"] for result in results])


def lecture(equations: int) -> str:
    return "".join(_SECTION.replace("K", str(number + 2)) for number in range(equations // 10))


def report(name: str, measured: Measured, met: bool) -> bool:
    print(f"{name:32}{measured}{'' if met else '  MISSED'}", flush=True)
    return met


def main() -> int:
    met = []
    for name, text in _EXTREMES.items():
        measured = measure(text + _LAST_STEP, ".tex", 2 * _SECONDS)
        met.append(report(name, measured, measured.seconds < _SECONDS and measured.verdicts[-1:] == ["proved"]))
    usual = measure(lecture(100), ".md", 6 * _SECONDS)
    met.append(report("100 equations", usual, usual.seconds < _SECONDS and bool(usual.verdicts)))
    long = measure(lecture(1000), ".md", int(2 * _GROWTH * usual.seconds) + 1)
    in_step = long.seconds <= _GROWTH * usual.seconds and long.megabytes <= _GROWTH * usual.megabytes
    met.append(report("1,000 equations", long, in_step and bool(long.verdicts)))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
