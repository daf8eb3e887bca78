import pandas as pd

from findings import Finding, verdict
from riskbook.intervals import loglog_slope, mean_interval

TITLE = "Figure 4: utility and fidelity against the generator's training size"
CHAPTER = "02-unfaithful"
DEPARTURES = [
    "The mixture, the SVM and the scoring are those chosen for Figure 3.",
    "The paper has 100 repetitions; we have 10 for each neural generator, 15 for SDV's Gaussian "
    "copula and 20 for our open copula, each with a new table and a new fit.",
    "The paper's text gives no training sizes; ours are 500 to 8,000 rows. The copulas' "
    "record goes on to 32,000, and their slopes and the correlations include those fits.",
    "The four generators are SDV 2.0.0's (Business Source License 1.1) with default settings, "
    "including 300 epochs, so more rows also mean more gradient steps. Fits that went wrong are "
    "kept in the means.",
    "The best classifier of each kind is estimated on 100,000 rows; a greedy tree is not a risk "
    "minimiser, so we take the absolute difference of the two risks.",
    "Both distances compare each of the four synthetic features with its exact real distribution.",
    "Our open copula and fresh real rows are recorded too, and take no part in the verdicts.",
]

COPULA = "SDV GaussianCopula"
UTILITIES = {"utility_svm": "SVM", "utility_tree": "tree"}
DISTANCES = {"ks": "KS", "energy": "energy"}


def findings(runs):
    runs = runs[runs["generator"].str.startswith("SDV")]
    if runs.empty:
        raise ValueError("These verdicts need the recorded run, with SDV's generators.")
    return [_more_rows_help(runs), _distances_follow(runs), _copula_wins(runs)]


def _more_rows_help(runs):
    cases, rows = [], []
    for name, fits in runs.groupby("generator"):
        rows.append({"Generator": name.removeprefix("SDV ")})
        for column, model in UTILITIES.items():
            slope = loglog_slope(fits["generator_rows"], fits[column])
            cases.append(slope.high < 0)
            rows[-1][f"Slope, {model}"] = f"{slope:.2f}"
    return Finding(
        "U tends to fall as the generator learns from more rows, for the SVM and the tree.",
        f"The slope of log U on log rows is clearly negative for {sum(cases)} of {len(cases)} "
        "curves.",
        verdict(cases),
        pd.DataFrame(rows),
    )


def _distances_follow(runs):
    points = runs.groupby(["generator", "generator_rows"])[[*UTILITIES, *DISTANCES]]
    ranks, of_medians = (
        centres.corr(method="spearman").loc[list(UTILITIES), list(DISTANCES)]
        for centres in (points.mean(), points.median())
    )
    cases = (ranks >= 0.7).to_numpy().ravel()
    table = ranks.map("{:.2f}".format).rename(index=UTILITIES, columns=DISTANCES)
    return Finding(
        "The KS and energy distances follow the same pattern as U.",
        f"Over the {len(points)} means, {sum(cases)} of {len(cases)} rank correlations reach 0.7; "
        f"over medians, which one failed fit hardly moves, {(of_medians >= 0.7).values.sum()} do.",
        verdict(cases),
        table.rename_axis("U for the").reset_index(),
    )


def _copula_wins(runs):
    """The claim has two halves, and takes the worse of their verdicts."""
    shared = runs[runs["generator_rows"] <= runs.groupby("generator")["generator_rows"].max().min()]
    means = shared.groupby(["generator_rows", "generator"])[[*UTILITIES, *DISTANCES]].mean()
    wins = means.xs(COPULA, level="generator") == means.groupby("generator_rows").min()
    halves = [wins[list(half)].to_numpy().ravel() for half in (UTILITIES, DISTANCES)]
    largest = shared[shared["generator_rows"] == shared["generator_rows"].max()]
    return Finding(
        "The Gaussian copula has the smallest U and the smallest distances.",
        f"Over {len(wins)} sizes, its mean U is the smallest in {sum(halves[0])} of "
        f"{len(halves[0])} comparisons, and its mean distance in {sum(halves[1])}.",
        verdict(min(halves, key=sum)),
        pd.DataFrame(
            {f"At {largest['generator_rows'].max():,} rows": name.removeprefix("SDV ")}
            | {"U, SVM (%)": f"{mean_interval(100 * fits['utility_svm']):.2f}"}
            | {"KS": f"{mean_interval(fits['ks']):.3f}"}
            for name, fits in largest.groupby("generator")
        ),
    )
