"""The long soundness campaign: `make soak`, or `python -m tests.soak [--statements N] [--faults]`.

Most statements go to both the prover and the evaluator, and none may be both proved and refuted. The rest go as LaTeX
and sentences to the public entry points, whose verdicts must suit the oracle in `derive/ordinary.py`. With `--faults`,
one fault at a time is planted in a copy of the kernel, to show that the campaign would notice.
"""

import argparse
import gc
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from derive.evaluate import Outcome
from tests.derive import ordinary
from tests.derive.campaign import run

ROOT = Path(__file__).parent.parent
SHARES = {
    "normal_form": 0.3,
    "sum_form": 0.14,
    "power_form": 0.25,
    "small_matrices": 0.245,
    "near_identity": 0.012,
    "rule_chain": 0.02,
    "consequence": 0.004,
    "kronecker_form": 0.004,
    "optimum": 0.0005,
    "definition": 0.003,
    "named_law": 0.002,
    "axiom_instance": 0.001,
    "catalog_slip": 0.0006,
    **dict.fromkeys(("conditional_form", "density_form", "gamma_form"), 0.003),
    **dict.fromkeys(("law_rule", "standard_value", "integral_value", "series_value"), 0.0005),
    **dict.fromkeys(("moment_value", "limit_value", "textbook_slip"), 0.0005),
    **dict.fromkeys(("substitution_rule", "conditioning_rule"), 0.0005),
    "roots_and_logarithms": 0.006,
    "series": 0.001,
    "moments": 0.001,
    "inverses": 0.0008,
    "integrals": 0.0003,
    "orders": 0.0001,
    "scripts": 0.0003,
}
BATCH = 100
MOST_SECONDS = 10
# A file of the trusted code, a piece of it, what replaces that, and the source that should expose the fault.
FAULTS = (
    ("kernel/normal/sums.py", "[monomial]) and self.nonnegative(count):", "[monomial]):", "sum_form"),
    (
        "kernel/normal/sums.py",
        "self.multiply(inside, self._at(others, index, value)) if inside else {}",
        "self._at(others, index, value)",
        "sum_form",
    ),
    ("kernel/normal/sums.py", "side if beyond > 0 else -side", "side", "sum_form"),
    ("kernel/normal/scalars.py", "left_over += c * least", "left_over += 0", "sum_form"),
    ("kernel/normal/scalars.py", "if exponent % 2 == 0 or self.nonnegative(poly):", "if True:", "normal_form"),
    ("kernel/normal/signs.py", "if ratio > 0 and", "if ratio != 0 and", "sum_form"),
    (
        "kernel/normal/matrices.py",
        "for letter in reversed(word)",
        "for letter in word[::-1][:1] + word[:-1]",
        "normal_form",
    ),
    ("kernel/normal/matrices.py", "(-1) ** (i + j)", "1", "small_matrices"),
    (
        "kernel/normal/moments.py",
        "if not self._varies(base, given):",
        "if letters or not self._varies(base, given):",
        "normal_form",
    ),
    ("kernel/normal/derivatives.py", "(-sin(x), None)", "(sin(x), None)", "normal_form"),
    (
        "kernel/logic.py",
        "if any(variable in hypothesis.free for hypothesis in theorem.hypotheses):",
        "if False:",
        "rule_chain",
    ),
    (
        "kernel/logic.py",
        "if any(hypothesis.is_random for hypothesis in theorem.hypotheses):",
        "if False:",
        "rule_chain",
    ),
    ("terms/laws.py", "(1 - p) ** (x - 1)", "(1 - p) ** x", "named_law"),
    ("kernel/normal/matrices.py", "make(Op.MUL, first[i, j], ", "make(Op.MUL, first[i, i], ", "kronecker_form"),
    ("kernel/definitions.py", "(Op.INFIMUM, Op.ARGMIN, Op.MINIMISES_WITHIN) else", "(Op.INFIMUM,) else", "optimum"),
    ("kernel/definedness.py", "Op.SQRT: _besides(_nonnegative)", "Op.SQRT: _of_arguments", "roots_and_logarithms"),
    ("kernel/integrals.py", "(a - 2 * b * c) / sqrt(2 * b)", "(a - b * c) / sqrt(2 * b)", "standard_value"),
    ("kernel/normal/special.py", "(-1) ** term.data * factorial", "factorial", "gamma_form"),
    ("kernel/conditioning.py", "1), *knowing(coarser, finer, facts)]", "1)]", "conditioning_rule"),
    ("terms/conditioning.py", "return bool(inner) and all(", "return bool(inner) and any(", "conditional_form"),
    ("kernel/limits.py", "slopes[0] / slopes[1])", "slopes[0])", "limit_value"),
    ("terms/laws.py", "exp(rate * (exp(t) - 1))", "exp(rate * exp(t) - 1)", "moment_value"),
    ("kernel/axioms.py", "(T.rank(B) <= m)", "(T.rank(B) < m)", "axiom_instance"),
)


class TooSlow(BaseException):
    pass


def _give_up(*_):
    raise TooSlow


def _counts(source, seed):
    """What one statement adds to the tally, and its fault if it shows one."""
    if source in ordinary.SOURCES:
        case = ordinary.SOURCES[source](random.Random(f"{source} {seed}"))
        proved, refuted = case.verdict == "proved", case.verdict in ordinary.ACCUSED
        confirmed, fault = case.verdict in ordinary.CONFIRMED, case.fault and f"{case.fault}: {case.text}"
    elif result := run(source, seed):
        proved, refuted = result.proved, not result.proved and result.outcome is Outcome.REFUTED
        confirmed, fault = proved and result.outcome is Outcome.HELD, "proved and refuted" * result.clash
    else:
        return {}, ""
    return {"statements": 1, "proved": proved, "confirmed": confirmed, "refuted": refuted, "wrong": bool(fault)}, fault


def _batch(job):
    source, seeds = job
    gc.set_threshold(50_000, 20, 100)
    signal.signal(signal.SIGVTALRM, _give_up)
    tally, faults, start = Counter(), [], time.process_time()
    for seed in seeds:
        signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
        try:
            counts, fault = _counts(source, seed)
        except TooSlow:
            tally["too slow"] += 1
            print(f"too slow: {source} {seed}", file=sys.stderr)
            continue
        except Exception as error:
            faults.append(f"crash: {source} {seed}: {error!r}"[:300])
            continue
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        tally.update(counts)
        faults += [f"{source} {seed}: {fault}"] * bool(fault)
    tally["seconds"] = time.process_time() - start
    return source, tally, faults


def campaign(statements, first, jobs_at_once, only):
    # A few seeds make no statement, so there are some to spare.
    counts = {
        source: round(1.03 * share * statements) for source, share in SHARES.items() if not only or source in only
    }
    jobs = [
        (source, range(first + at, first + min(at + BATCH, count)))
        for source, count in counts.items()
        for at in range(0, count, BATCH)
    ]
    tallies, failed = {source: Counter() for source in counts}, False
    with ProcessPoolExecutor(jobs_at_once) as pool:
        for source, tally, faults in pool.map(_batch, jobs):
            tallies[source].update(tally)
            failed |= bool(faults)
            print(f"{source}: {tallies[source]['statements']:,}", end="\r", file=sys.stderr, flush=True)
            for fault in faults:
                print(fault, flush=True)
    columns = ("statements", "proved", "confirmed", "refuted", "wrong", "too slow", "seconds")
    print("| source | " + " | ".join(columns) + " |", "|" + " --- |" * (len(columns) + 1), sep="\n")
    for source, tally in (*tallies.items(), ("all", sum(tallies.values(), Counter()))):
        print(f"| {source} | " + " | ".join(f"{tally[column]:,.0f}" for column in columns) + " |")
    return not failed


def planted_faults(most):
    found = 0
    for name, old, new, source in FAULTS:
        with tempfile.TemporaryDirectory() as folder:
            for part in ("derive", "tests"):
                shutil.copytree(ROOT / part, Path(folder, part))
            path = Path(folder, "derive", name)
            text = path.read_text(encoding="utf-8")
            if text.count(old) != 1:
                sys.exit(f"{name} no longer holds {old!r} exactly once")
            path.write_text(text.replace(old, new), encoding="utf-8")
            command = [sys.executable, "-m", "tests.soak", "--until-clash", source, "--statements", str(most)]
            answer = subprocess.run(
                command,
                cwd=folder,
                capture_output=True,
                text=True,
                check=True,
                env={**os.environ, "PYTHONPATH": folder},
            ).stdout.strip()
        found += bool(answer)
        print(f"{name}: {old[:60]!r}: " + (f"found after {answer} statements" if answer else "NOT FOUND"), flush=True)
    print(f"{found} of {len(FAULTS)} planted faults found")
    return found == len(FAULTS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--statements", type=int, default=100_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="processes at once; by default, one for each core")
    parser.add_argument("--only", nargs="+", choices=SHARES, metavar="SOURCE", help="run only these sources' shares")
    parser.add_argument("--faults", action="store_true", help="plant faults instead")
    parser.add_argument("--until-clash", metavar="SOURCE", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.until_clash:
        clashes = (seed + 1 for seed in range(options.statements) if _batch((options.until_clash, [seed]))[1]["wrong"])
        print(next(clashes, ""))
    elif not (
        planted_faults(options.statements // 20)
        if options.faults
        else campaign(options.statements, options.first_seed, options.jobs, options.only)
    ):
        sys.exit(1)


if __name__ == "__main__":
    main()
