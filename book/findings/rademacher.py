"""The clustering Rademacher complexity against the kernel paper's Theorem 2 and Proposition 1."""

from math import sqrt

import pandas as pd

from findings import Case, Finding, holding, judge
from riskbook.experiments import summarise
from riskbook.intervals import Interval, loglog_slope

TITLE = "Theorem 2 and Proposition 1: complexity against k and n"
CHAPTER = "11-rademacher"
PICTURE = "picture-complexity-rates"
RUNS = ("rademacher",)
DEPARTURES = [
    "We choose the centres from finite sets, so we measure a lower bound on the complexity of "
    "centres anywhere in the unit ball. On Proposition 1's sample, that complexity is at most "
    "twice what we measure.",
    "Theorem 2 leaves its constant unspecified, and our explicit versions exceed the largest "
    "possible complexity at these sizes. No measurement here could contradict it.",
]
ROUNDING = 1e-9  # the bound is attained at two points an atom


def _slope(runs: pd.DataFrame, axis: str) -> float:
    sweep = runs[(runs["case"] == "large atoms") & (runs["sweep"] == axis)]
    means = summarise(sweep, by=axis, value="complexity")
    return loglog_slope(means[axis], means["mean"]).estimate


def findings(runs: pd.DataFrame) -> list[Finding]:
    atoms = runs[runs["case"] == "atoms"].sort_values("k")
    cases = [
        Case(f"k = {k}", Interval(exact, exact, exact), above=sqrt(k * n / 2) - ROUNDING)
        for k, n, exact in zip(atoms.k, atoms.n, atoms.complexity, strict=True)
    ]
    return [
        judge(
            "Proposition 1: points on k orthonormal atoms have complexity at least √(kn/2).",
            f"Computed exactly, over every sign vector on {atoms.n.max()} points, the bound holds "
            f"for {holding(cases)} values of k.",
            "Exact complexity",
            cases,
        ),
        Finding(
            "Theorem 2: at worst the complexity grows like √(kn), up to logarithms.",
            f"On those atoms the exponents are {_slope(runs, 'k'):.2f} in k and "
            f"{_slope(runs, 'n'):.2f} in n, as the central limit theorem dictates.",
            "illustration",
        ),
    ]
