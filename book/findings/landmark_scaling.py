"""How the number of landmarks needed grows with n, against the kernel paper's Theorem 4."""

import pandas as pd

from findings import SLACK, Case, Finding, judge
from riskbook.experiments.landmark_scaling import landmarks_needed
from riskbook.intervals import Interval, loglog_slope, mean_interval

TITLE = "Theorem 4: how the number of landmarks grows with n"
CHAPTER = "14-landmarks"
PICTURE = "landmarks-against-n"
RUNS = ("landmark-scaling",)
DEPARTURES = [
    "We count the uniform landmarks at which the excess risk first falls to √(k/n), with the "
    "constant 1 and no logarithms. The number of clusters is fixed.",
    "The clusters are planted and far apart, so there is no search: each centre is its cluster's "
    "sample mean, projected on the landmarks' span. The optimal centres are known in closed form.",
    "At a fixed number of landmarks the excess risk hardly depends on n. The exponent therefore "
    "measures how fast more landmarks lower it, against a target that shrinks with n.",
    "There are two families of data. The kernel's eigenvalues hardly fall on the one named *slow*, "
    "and fall very fast on the one named *fast*.",
]


def _exponent(needed: pd.DataFrame) -> Interval:
    repetitions = needed.groupby("repetition")
    return mean_interval([loglog_slope(one.n, one.needed).estimate for _, one in repetitions])


def findings(runs: pd.DataFrame) -> list[Finding]:
    exponents = {
        name: _exponent(needed) for name, needed in landmarks_needed(runs).groupby("family")
    }
    return [
        judge(
            "Theorem 4: the number of landmarks that keeps the rate grows no faster than √n.",
            f"From {runs.n.min():,} to {runs.n.max():,} points, it grows like n to the power "
            f"{exponents['slow']:.2f} where the kernel's eigenvalues hardly fall, and "
            f"{exponents['fast']:.2f} where they fall fast.",
            "Exponent of n",
            [Case(family, exponent, below=0.5 + SLACK) for family, exponent in exponents.items()],
        )
    ]
