"""Correct digits on NIST's Statistical Reference Datasets: `python -m benchmarks.nist DIRECTORY`."""

import argparse
import math
import re
import warnings
from pathlib import Path

import numpy as np
from statsmodels.regression.linear_model import OLS

import numeric

_CERTIFIED_DIGITS = 15


def fewest_digits(found: list[np.ndarray] | list[float], certified: np.ndarray) -> str:
    """For each row, the least number of leading digits that agree. A certified zero is compared absolutely."""
    worst = []
    for values, truths in zip(found, certified, strict=True):
        pairs = zip(np.atleast_1d(values), np.atleast_1d(truths), strict=True)
        error = max(abs(value / truth - 1) if truth else abs(value) for value, truth in pairs)
        worst.append(max(0.0, -math.log10(max(error, 10.0**-_CERTIFIED_DIGITS))))
    return " / ".join(f"{digits:.1f}" for digits in worst)


def compare(text: str) -> tuple[str, str]:
    header, body = text.rsplit("\nData:", 1)
    data = np.loadtxt(line for line in body.splitlines()[1:] if not line.startswith("---"))
    if data.ndim == 1:
        certified = np.array(re.findall(r"\b(?:ybar|s):\s+(\S+)", header), dtype=float)
        ours = [numeric.mean(data), numeric.standard_deviation(data)]
        return fewest_digits(ours, certified), fewest_digits([data.mean(), data.std(ddof=1)], certified)
    terms = np.array(re.findall(r"^ +B(\d+) +(\S+) +(\S+)\s*$", header, re.MULTILINE), dtype=float)
    powers, certified = terms[:, 0], terms[:, 1:].T
    y, columns = data[:, 0], data[:, 1:]
    X = columns**powers if columns.shape[1] == 1 else np.insert(columns, 0, 1, axis=1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        peer = OLS(y, X).fit()
    fit = numeric.ols(X, y, intercept=False)
    return fewest_digits([fit.coef, fit.se], certified), fewest_digits([peer.params, peer.bse], certified)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.nist", description=__doc__)
    parser.add_argument("directory", type=Path, help="holds NIST's linear regression and univariate .dat files")
    paths = sorted(parser.parse_args().directory.glob("*.dat"))
    if not paths:
        parser.error("the directory has no .dat files")
    print("| Dataset | Quod | statsmodels or NumPy |\n| --- | --- | --- |")
    for path in paths:
        print("| {} | {} | {} |".format(path.stem, *compare(path.read_text(encoding="ascii"))))


if __name__ == "__main__":
    main()
