"""Figure 3 of the synthetic-data paper: the estimation errors vanish, and a gap remains."""

import pandas as pd

from findings import SLACK, Case, Finding, difference, holding, judge
from riskbook.intervals import mean_interval, tail_slope

TITLE = "Figure 3: the utility gap approaches its limit"
CHAPTER = "01-useful"
PICTURE = "utility-figure-3"
RUNS = ("figure3", "figure4")
DEPARTURES = [
    "The paper does not specify its mixture distribution; ours is an equal mixture of two "
    "Gaussians with identity covariance and means ±(1, −1, 1, 0).",
    "The paper does not say how its generators are trained. Ours come from the SDV library, "
    "version 2.0.0 (Business Source License 1.1), with default settings, each fitted once to the "
    "same 2,000 rows.",
    "The slopes' intervals cover the classifiers' training samples, but not the fitting of the "
    "generator or of the two 100,000-row reference classifiers. One fit cannot rank the "
    "generators, so for that claim we use the independent fits of Figure 4's run.",
    "The SVM has C = 1 and the hinge loss, with its corner rounded over a width of 0.003; the "
    "paper states neither.",
    "A risk is the known probability of an error, averaged over 100,000 fixed real points.",
    "Within a repetition the smaller training samples are the first rows of the largest. "
    "The slopes' intervals treat the sizes as independent, which errs on the wide side.",
    "We also recorded our own open-source Gaussian copula, but the verdicts do not use it.",
]
COPULA = "GaussianCopula"


def papers_generators(runs: pd.DataFrame) -> pd.DataFrame:
    runs = runs[runs.generator.str.startswith("SDV")]
    if runs.empty:
        raise ValueError("These verdicts need the recorded run, with SDV's generators.")
    return runs.assign(generator=runs.generator.str.removeprefix("SDV "))


def _falling(runs: pd.DataFrame, columns: dict[str, str]) -> list[Case]:
    return [
        Case(f"{generator}, {title}", tail_slope(fits.n, fits[column]), below=-SLACK)
        for generator, fits in runs.groupby("generator")
        for column, title in columns.items()
    ]


def _copula_wins(refits: pd.DataFrame) -> Finding:
    gaps = {name: mean_interval(100 * u) for name, u in refits.groupby("generator").utility_svm}
    copula = gaps.pop(COPULA)
    rival = min(gaps, key=lambda name: gaps[name].estimate)
    return judge(
        "The Gaussian copula has the smallest U of the four generators.",
        f"Over independent fits its mean U is {copula.estimate:.2f} percentage points. The best of "
        f"the others, {rival}, has {gaps[rival].estimate:.2f}.",
        "Its U minus the copula's, in points",
        [Case(name, difference(gap, copula), above=0) for name, gap in gaps.items()],
    )


def findings(runs: pd.DataFrame, refits: pd.DataFrame) -> list[Finding]:
    runs, refits = papers_generators(runs), papers_generators(refits)
    errors = _falling(runs, {"delta1": "Δ₁", "delta2": "Δ₂"})
    distances = _falling(runs.assign(apart=(runs.utility - runs.limit).abs()), {"apart": "gap"})
    return [
        judge(
            "The estimation errors Δ₁ and Δ₂ approach zero for every generator.",
            f"At the largest sample sizes, {holding(errors)} curves are still clearly falling.",
            "Log-log slope, last three sizes",
            errors,
        ),
        judge(
            "The sample gap converges to the population gap U.",
            f"Its distance from U is still clearly falling for {holding(distances)} generators.",
            "Log-log slope of the distance from U",
            distances,
        ),
        _copula_wins(refits[refits.generator_rows.isin(runs.generator_rows)]),
    ]
