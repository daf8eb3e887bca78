import pandas as pd

from findings import Finding, verdict
from riskbook.experiments.table2 import SCORES, consistency, in_true_order
from riskbook.intervals import binomial_interval, mean_interval

TITLE = "Table 2: how often the ranking holds"
CHAPTER = "07-rankings"
DEPARTURES = [
    "The paper gives no loss or C for the SVM. Its true ranking is judged with scikit-learn's "
    "default, `LinearSVC()`. The table uses the plain hinge, with its corner rounded over a width "
    "of 0.003, and C = 100, at which that loss gives the true ranking; C = 1 is recorded too.",
    "The covariance (the identity), the forest and the network are those of our Figure 10, but the "
    "network has one start. The chapter's notebook varies the covariance, the starts and the "
    "penalty. With more negative rows the paper's 100% at α = 1 appears, and with fewer even ψ4 "
    "can lose; no variant gives the other percentages.",
    "The labellers are fitted afresh in each repetition on 50,000 real rows, and label every "
    "synthetic row; the paper does not say how many rows they see.",
    "The five mixtures of one repetition share their labeller and overlap in their rows, so the "
    "rows of the table are not independent of each other.",
    "The paper scores on one test set of 50,000 rows. The verdicts on the table rest on three "
    "such sets; risks integrated on a 500 × 500 grid stand beside them.",
    "A comparison is consistent if it agrees with the same repetition's real sample, and a tie is "
    "a failure, as in the paper's Definition 2. The paper gives no rule for its table.",
]
TESTS = [name for name in SCORES.values() if name.startswith("test")]
NEARLY_ALWAYS = 0.95


def _tally(claim, cases, said):
    """``cases`` maps each way of scoring to its booleans; the test sets decide."""
    judged = [case for name in TESTS for case in cases[name]]
    return Finding(
        claim,
        f"On three test sets, {sum(judged)} of {len(judged)} {said}.",
        verdict(judged),
        pd.DataFrame(
            {"Scored by": name, "Cases that hold": f"{sum(held)} of {len(held)}"}
            for name, held in cases.items()
        ),
    )


def _true_ranking(runs):
    shares = {}
    for score, name in SCORES.items():
        holds = in_true_order(runs, score).loc["squared", 1]
        shares[name] = binomial_interval(holds.sum(), len(holds))
    # A true ranking is one of true risks. A test set adds its own luck, which the table shows.
    return Finding(
        "Trained on real data, the maps truly rank ψ1, ψ3, ψ2, ψ4 from worst to best.",
        f"With `LinearSVC()`, {shares['integration'].estimate:.0%} of real samples give that order "
        "of integrated risks; a test set of 50,000 rows shows it less often.",
        verdict([shares["integration"].low > 0.5]),
        pd.DataFrame({"Scored by": list(shares), "Samples": map("{:.0%}".format, shares.values())}),
    )


def _rises(close):
    """A column rises if it ends clearly above its start and never drops clearly on the way."""
    for _, column in close.sort_values("alpha").groupby(["source", "pair"]):
        low, high = column.low.to_numpy(), column.high.to_numpy()
        yield low[-1] > high[0] and (high[1:] >= low[:-1]).all()


def _wider_gap_is_easier(runs, score):
    real = runs[runs.source == "real"].pivot(index="seed", columns="map", values=score)
    for _, mixed in runs[runs.alpha < 1].groupby("source"):
        risks = mixed.pivot(index=["seed", "alpha"], columns="map", values=score)
        square, cube = (
            (risks["linear"] - risks[name]).mul(real["linear"] - real[name], level="seed") > 0
            for name in ("square", "cube")
        )
        yield mean_interval((1 * square - cube).groupby("seed").mean()).low > 0


def findings(runs):
    main = runs[(runs.labels == "learned") & (runs.C == 100)]
    tables = {
        name: consistency(main, score, against="own").query("source != 'real'")
        for score, name in SCORES.items()
    }
    easy = {name: cells[cells.pair.str.endswith("ψ4")] for name, cells in tables.items()}
    close = {name: cells.drop(easy[name].index) for name, cells in tables.items()}
    mixed = {name: cells[cells.alpha < 1] for name, cells in close.items()}
    return [
        _true_ranking(runs),
        _tally(
            "The correct map ψ4 wins every comparison, at every α.",
            {name: cells["mean"] >= NEARLY_ALWAYS for name, cells in easy.items()},
            f"cells reach {NEARLY_ALWAYS:.0%}",
        ),
        _tally(
            "With faithful features (α = 1) even the close pairs always keep their order.",
            {name: c["mean"][c.alpha == 1] >= NEARLY_ALWAYS for name, c in close.items()},
            f"cells reach {NEARLY_ALWAYS:.0%}",
        ),
        _tally(
            "For the three close pairs, consistency rises with the share α of real features.",
            {name: list(_rises(cells)) for name, cells in close.items()},
            "columns rise beyond their intervals",
        ),
        _tally(
            "ψ1–ψ2, with the wider gap, is ranked correctly more often than ψ1–ψ3.",
            {name: list(_wider_gap_is_easier(main, score)) for score, name in SCORES.items()},
            "comparisons, one for each labeller, clearly favour ψ1–ψ2",
        ),
        _tally(
            "The percentages printed for the three close pairs at α < 1.",
            {name: c.paper.between(c.low - 1e-9, c.high + 1e-9) for name, c in mixed.items()},
            "printed values lie inside our intervals",
        ),
    ]
