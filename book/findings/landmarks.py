"""The landmark sweeps against the paper's Theorem 4, Lemmas 7 and 8, Remark 5 and Corollary 3."""

import numpy as np
import pandas as pd

from findings import SLACK, Case, Finding, holding, judge
from riskbook.intervals import loglog_slope, mean_interval

TITLE = "Theorem 4 and Corollary 3: how many landmarks are enough"
CHAPTER = "14-landmarks"
PICTURE = "landmark-sweeps"
RUNS = ("landmarks",)
DEPARTURES = [
    "Only uniform landmarks are judged, as in the paper's theorems.",
    "The paper's bounds hide constants and logarithms. When we compare a measurement with a bound "
    "we set them to 1, which is stricter than the paper; the exponents do not depend on the "
    "constants.",
    "The exponents come from one family, *slow*, in 128 dimensions. We built it to be "
    "hard: its kernel is Gaussian, but its eigenvalues hardly fall. Chapter 14 proves "
    "Corollary 3's conclusion for a Gaussian kernel on bounded data in fixed dimension, with a "
    "logarithm whose power is that dimension.",
    "Every fit is one run of seeding, local search and Lloyd's algorithm, not the exact minimiser.",
    "The optimal risk is unknown, so we measure the *extra held-out risk*: Nyström's risk on "
    "held-out points minus that of exact kernel k-means.",
    "On MNIST the exact method is fitted once for each kernel, by Lloyd's algorithm from the best "
    "of ten Nyström starts. The intervals cover the landmarks and the starts, not the choice of "
    "digits.",
    "On MNIST the effective dimension is that of the first 4,096 digits, which is a lower bound "
    "for the whole set.",
]


def with_costs(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The fits with √(nk) uniform landmarks and those with √n, with what the landmarks cost."""
    runs = runs[runs.sampling == "uniform"]
    runs = runs.assign(
        rate=np.sqrt(runs.k / runs.n),
        train_cost=runs.train_risk - runs.reference_train_risk,
        cost=runs.test_risk - runs.reference_test_risk,
    )
    return runs[runs.m == np.sqrt(runs.n * runs.k).round()], runs[runs.m == np.sqrt(runs.n).round()]


def by_problem(runs: pd.DataFrame, ratio: pd.Series) -> list[Case]:
    """A case for each family and k, which holds if the ratio to a bound is below one."""
    groups = ratio.groupby([runs.family, runs.k], sort=False)
    return [Case(f"{family}, k = {k}", mean_interval(r), below=1) for (family, k), r in groups]


def _within(paper: str, what: str, cases: list[Case]) -> Finding:
    largest = max(case.measured.estimate for case in cases)
    ours = (
        f"{what} is clearly within that bound on {holding(cases)} problems. Its mean is at most "
        f"{largest:.2f} times the bound."
    )
    return judge(paper, ours, "Measured ÷ bound", cases)


def _growth_in_k(paper: str, runs: pd.DataFrame, more: str = "") -> Finding:
    slow = runs[runs.family == "slow"]
    slope = loglog_slope(slow.k, slow.cost)
    return judge(
        paper,
        "On a family built to be hard, the extra held-out risk grows like k to the power "
        f"{slope:.2f}.{more}",
        "Exponent of k",
        [Case("slow", slope, below=0.5 + SLACK)],
    )


def findings(runs: pd.DataFrame) -> list[Finding]:
    many, few = with_costs(runs)
    worst = max(case.measured.estimate for case in by_problem(few, few.cost / few.rate))
    overfitting = _within(
        "Lemma 7: the empirical and the true risk differ by order √(k/n).",
        "The difference",
        by_problem(many, (many.test_risk - many.train_risk).abs() / many.rate),
    )
    return [
        _within(
            "Lemma 8: √(nk) landmarks raise the empirical risk by order √(k/n).",
            "The rise",
            by_problem(many, many.train_cost / many.rate),
        ),
        _within(
            "Theorem 4: with √(nk) landmarks the excess risk is of order √(k/n).",
            "The held-out risk that they add to exact kernel k-means",
            by_problem(many, many.cost / many.rate),
        ),
        _growth_in_k(
            "Theorem 4: with √(nk) landmarks the excess risk grows no faster than √k.", many
        ),
        _within(
            "Remark 5: with √n landmarks the excess risk is of order k/√n.",
            "The extra held-out risk",
            by_problem(few, few.cost / (few.k / np.sqrt(few.n))),
        ),
        _growth_in_k(
            "Corollary 3, with the remark that shift-invariant kernels meet its assumption: with "
            "√n landmarks the excess risk still grows no faster than √k.",
            few,
            f" Over all the problems it reaches {worst:.2f} times √(k/n). [The "
            "errata](#erratum-kmeans-corollary-3) say when the corollary does hold.",
        ),
        # These families are too easy to overfit by anything near √(k/n).
        overfitting._replace(verdict="illustration"),
    ]
