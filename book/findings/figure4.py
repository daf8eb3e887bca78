"""Figure 4 of the synthetic-data paper: more rows make a generator more faithful and useful."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import pearsonr, rankdata

from findings import Case, Finding, difference, holding, judge, smallest, spanning
from findings.figure3 import COPULA, papers_generators
from riskbook.intervals import Interval, loglog_slope, mean_interval

TITLE = "Figure 4: utility and fidelity against the generator's training size"
CHAPTER = "02-unfaithful"
PICTURE = "utility-figure-4"
RUNS = ("figure4",)
DEPARTURES = [
    "The mixture, the SVM and the scoring are those chosen for Figure 3.",
    "The paper has 100 repetitions; we have 10 for each neural generator, 15 for SDV's Gaussian "
    "copula and 20 for our own open-source copula, each with a new table and a new fit.",
    "The paper's text gives no training sizes; ours are 500 to 8,000 rows. The copulas were also "
    "fitted to as many as 32,000 rows, and their slopes and the correlations include those fits.",
    "The four generators are SDV 2.0.0's (Business Source License 1.1) with default settings, "
    "including 300 epochs, so more rows also mean more gradient steps.",
    "Now and then a fit collapses: one synthetic feature comes out almost constant. That depends "
    "on software that the paper does not name, so we judge each claim with and without those fits.",
    "The best classifier of each kind is estimated on 100,000 rows; a greedy tree is not a risk "
    "minimiser, so we take the absolute difference of the two risks.",
    "Both distances compare each of the four synthetic features with its exact real distribution.",
    "We also recorded our own copula and fresh real rows, but the verdicts do not use them.",
]

UTILITIES = {"utility_svm": "SVM", "utility_tree": "tree"}
DISTANCES = {"ks": "KS", "energy": "energy"}
COLLAPSED = 0.1  # a real feature's standard deviation is at least 1
ALIGNED = 0.7  # the rank correlation that we take "closely align" to mean
RESAMPLES = 400


def _more_rows_help(choices: list[pd.DataFrame]) -> Finding:
    cases = []
    for generator, column in product(sorted(set(choices[0].generator)), UTILITIES):
        curves = [fits[fits.generator == generator] for fits in choices]
        slope = spanning(loglog_slope(curve.generator_rows, curve[column]) for curve in curves)
        cases.append(Case(f"{generator}, {UTILITIES[column]}", slope, below=0))
    return judge(
        "U tends to fall as the generator learns from more rows, for the SVM and the tree.",
        f"{holding(cases)} curves clearly fall, and "
        f"{sum(case.outcome == 'fails' for case in cases) or 'none'} clearly rise.",
        "Log-log slope",
        cases,
    )


def _spearman(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The rank correlation of each column of one array with the same column of the other."""
    return pearsonr(rankdata(first, axis=0), rankdata(second, axis=0)).statistic


def _rank_correlation(fits: pd.DataFrame, columns: list[str]) -> Interval:
    """Between two columns' means at each generator and size, with a bootstrap over the fits."""
    rng, groups = np.random.default_rng(0), fits.groupby(["generator", "generator_rows"])[columns]
    resampled = [rng.choice(point, (RESAMPLES, len(point))).mean(axis=1) for _, point in groups]
    first, second = np.moveaxis(resampled, -1, 0)
    low, high = np.quantile(_spearman(first, second), [0.025, 0.975])
    # Noise in the means pulls a correlation towards zero, and that must not count against the
    # claim. So we add what it takes from the correlation between two resamples of one column.
    reliability = min(_spearman(*np.hsplit(means, 2)).mean() for means in (first, second))
    estimate = _spearman(*groups.mean().to_numpy().T)
    return Interval(estimate, low, min(1, high + 1 - reliability))


def _distances_follow(choices: list[pd.DataFrame]) -> Finding:
    correlations = {
        f"{UTILITIES[u]}, {DISTANCES[d]}": [_rank_correlation(fits, [u, d]) for fits in choices]
        for u, d in product(UTILITIES, DISTANCES)
    }
    every, sound = np.array(list(correlations.values()))[:, :, 0].T
    return judge(
        "The KS and energy distances follow the same pattern as U.",
        f"The rank correlations are {every.min():.2f} to {every.max():.2f} over all "
        f"{len(choices[0])} fits, and {sound.min():.2f} to {sound.max():.2f} without the "
        f"{len(choices[0]) - len(choices[1])} in which a synthetic feature collapsed.",
        "Rank correlation",
        [Case(name, spanning(both), above=ALIGNED) for name, both in correlations.items()],
    )


def _lead_of_copula(fits: pd.DataFrame, size: int, column: str) -> Interval:
    at_size = fits[fits.generator_rows == size].groupby("generator")[column]
    means = {name: mean_interval(values) for name, values in at_size}
    copula = means.pop(COPULA)
    return smallest(difference(rival, copula) for rival in means.values())


def _copula_wins(choices: list[pd.DataFrame], what: str, columns: dict[str, str]) -> Finding:
    generators = choices[0].groupby("generator_rows").generator.nunique()
    leads = {
        f"{size:,} rows, {columns[column]}": [_lead_of_copula(f, size, column) for f in choices]
        for size, column in product(generators.index[generators == generators.max()], columns)
    }
    every, sound = (np.array(list(leads.values()))[:, :, 0] > 0).sum(axis=0)
    cases = [Case(name, spanning(both), above=0) for name, both in leads.items()]
    return judge(
        f"The Gaussian copula has the smallest {what}.",
        f"Its mean is the smallest in {every} of {len(leads)} comparisons, and in {sound} if we "
        f"leave out the fits that collapsed. In {holding(cases)} it is clearly the smallest both "
        "with and without them.",
        "Lead over the next generator",
        cases,
        "z.3f",
    )


def findings(runs: pd.DataFrame) -> list[Finding]:
    fits = papers_generators(runs)
    choices = [fits, fits[fits.smallest_spread > COLLAPSED]]
    return [
        _more_rows_help(choices),
        _distances_follow(choices),
        _copula_wins(choices, "U", UTILITIES),
        _copula_wins(choices, "distances from the real distribution", DISTANCES),
    ]
