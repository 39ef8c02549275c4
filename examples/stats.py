"""A variance that is right on paper. Try `quod audit examples/stats.py:variance --as variance`."""

import numpy as np


def variance(x):
    x = np.asarray(x, float)
    return (x @ x - x.sum() ** 2 / len(x)) / (len(x) - 1)
