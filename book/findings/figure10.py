import pandas as pd

from findings import FLAT, Finding, falls, verdict
from riskbook.intervals import tail_slope

TITLE = "Figure 10: utility against sample size"
CHAPTER = "04-worst-case"
DEPARTURES = [
    "The paper gives no covariance for the truncated normal; we use the identity.",
    "The paper gives no loss, C or scaling for the SVM. We use unscaled features and the hinge, "
    "with its corner rounded over a width of 0.003. We judge C = 100, at which that loss gives "
    "the true ranking of the paper's Table 2; C = 1 is recorded too.",
    "The synthetic sample is as large as the real one, and each row gets the labeller's likelier "
    "label; the paper states neither.",
    "The forest's depth is the natural logarithm of n, rounded. A row on which its first 25 trees "
    "are unanimous is not put to the others.",
    "The network has two hidden layers of 10 units. Adam trains it for 50, 40 and 30 epochs at "
    "rates 0.05, 0.02 and 0.003, without shuffling, in batches of n/32 rows or 250 if that is "
    "more: 3,840 steps at every n from 8,000. A start that does not beat a constant prediction is "
    "drawn again. Of four starts, the one with the fewest training errors is kept.",
    "Beyond the paper's five sizes, with 100 repetitions each, we add n = 64,000 with 30 and "
    "n = 128,000 with 20. The verdicts rest on the last three sizes, so their intervals are wide.",
    "Risks are integrated on a 500 × 500 grid in place of the paper's 50,000 test rows.",
]
MAPS = ["linear", "quadratic", "correct"]


def _finding(runs, claim, scenario, maps, holds, said):
    """Judge each curve by where it is heading: its log-log slope over the last three sizes."""
    chosen = runs[(runs.C == 100) & (runs.scenario == scenario) & runs["map"].isin(maps)]
    sizes, cases, rows = sorted(set(chosen.n))[-3:], [], []
    for (labeller, name), curve in chosen.groupby(["labeller", "map"]):
        slope, end = tail_slope(curve.n, curve.utility), curve.utility[curve.n == sizes[-1]].mean()
        cases.append(holds(slope))
        rows.append((f"{labeller}, {name}", f"{100 * end:.3f}", f"{slope:.2f}"))
    return Finding(
        claim,
        f"From n = {sizes[0]:,} to {sizes[-1]:,}, {sum(cases)} of {len(cases)} curves {said}.",
        verdict(cases),
        pd.DataFrame(rows, columns=["Curve", "Last gap (points)", "Log-log slope"]),
    )


def findings(runs):
    return [
        _finding(
            runs,
            "With faithful features, the gap falls to zero for every feature map and labeller.",
            "I",
            MAPS,
            falls,
            "are still clearly falling",
        ),
        _finding(
            runs,
            "With uniform features, the gap stays away from zero for the two misspecified maps.",
            "II",
            MAPS[:2],
            lambda slope: slope.low > -FLAT,
            f"have a slope clearly above −{FLAT}",
        ),
        _finding(
            runs,
            "Those misspecified curves level off.",
            "II",
            MAPS[:2],
            lambda slope: slope.low > -FLAT and slope.high < FLAT,
            f"have a slope clearly within {FLAT} of zero",
        )._replace(evidence=None),
        _finding(
            runs,
            "With uniform features, the gap still falls to zero for the correct map.",
            "II",
            MAPS[2:],
            falls,
            "are still clearly falling",
        ),
    ]
