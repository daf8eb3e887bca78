"""Figure 10 of the synthetic-data paper: where each curve of the utility gap is heading."""

import pandas as pd
from scipy.spatial.distance import pdist

from findings import SLACK, Case, Finding, holding, judge, spanning
from riskbook.intervals import tail_slope

TITLE = "Figure 10: utility against sample size"
CHAPTER = "04-worst-case"
PICTURE = "utility-figure-10"
RUNS = ("figure10",)
DEPARTURES = [
    "The paper gives no covariance for the truncated normal; we use the identity.",
    "The paper gives no loss, C or scaling for the SVM. We use unscaled features and the hinge "
    "loss, with its corner rounded over a width of 0.003. The figure shows C = 100, at which that "
    "loss gives the true ranking of the paper's Table 2. The verdicts cover C = 1 as well.",
    "The synthetic sample is as large as the real one, and each row gets the labeller's more "
    "probable label; the paper states neither.",
    "The forest's depth is the natural logarithm of n, rounded. A row on which its first 25 trees "
    "are unanimous is labelled without consulting the other trees.",
    "The network has two hidden layers of 10 units. Adam trains it for 50, 40 and 30 epochs at "
    "rates 0.05, 0.02 and 0.003, without shuffling, in batches of n/32 rows or 250 if that is "
    "more: 3,840 steps at every n from 8,000. A start that does not beat a constant prediction is "
    "drawn again. Of four starts, the one with the fewest training errors is kept.",
    "Beyond the paper's five sizes, with 100 repetitions each, we add n = 64,000 with 30 and "
    "n = 128,000 with 20. The verdicts rest on the last three sizes, so their intervals are wide.",
    "Risks are integrated on a 500 × 500 grid in place of the paper's 50,000 test rows.",
]
MAPS = {"linear": "ψ₁", "quadratic": "ψ₂", "correct": "ψ₃"}
MISSPECIFIED = ["linear", "quadratic"]
SLOPE = "Log-log slope, last three sizes"


def _slopes(runs: pd.DataFrame, scenario: str, maps: list[str], **allowed: float) -> list[Case]:
    cases = []
    for name in maps:
        chosen = runs[(runs.scenario == scenario) & (runs["map"] == name)]
        for labeller, curves in chosen.groupby("labeller"):
            choices = [curves[curves.C == C] for C in (100, 1)]
            slope = spanning(tail_slope(curve.n, curve.utility) for curve in choices)
            cases.append(Case(f"{MAPS[name]}, {labeller}", slope, **allowed))
    return cases


def findings(runs: pd.DataFrame) -> list[Finding]:
    last = runs[(runs.C == 100) & (runs.n == runs.n.max())]
    ends = 100 * last.groupby(["scenario", "map", "labeller"]).utility.mean()
    linear = last[(last["map"] == "linear")].drop_duplicates("repetition")
    two_real = 100 * pdist(linear[["real_risk"]]).mean()
    wrong, correct = ends["II"].loc[MISSPECIFIED], ends["II"]["correct"]

    faithful = _slopes(runs, "I", list(MAPS), below=-SLACK)
    level = _slopes(runs, "II", MISSPECIFIED, above=-SLACK, below=SLACK)
    slopes = [case.measured.estimate for case in level]
    recovers = _slopes(runs, "II", ["correct"], below=-SLACK)
    return [
        judge(
            "With faithful features, the gap falls to zero for every feature map and labeller.",
            f"{holding(faithful)} curves are still clearly falling at n = {runs.n.max():,}. The "
            f"gaps of ψ₁ end at {ends['I']['linear'].mean():.3f} percentage points. For "
            f"comparison, the risks of SVMs trained on two real samples differ by {two_real:.3f}.",
            SLOPE,
            faithful,
        ),
        judge(
            "With uniform features, the gap stays away from zero for the misspecified ψ₁ and ψ₂.",
            f"Their gaps end at {wrong.min():.2f} to {wrong.max():.2f} points.",
            SLOPE,
            _slopes(runs, "II", MISSPECIFIED, above=-SLACK),
        ),
        judge(
            "With uniform features, the curves of ψ₁ and ψ₂ level off.",
            f"Their last log-log slopes are {min(slopes):.2f} to {max(slopes):.2f}, and "
            f"{holding(level)} are clearly within {SLACK} of zero.",
            SLOPE,
            level,
        ),
        judge(
            "With uniform features, the gap still falls to zero for the correct map ψ₃.",
            f"{holding(recovers)} curves are still clearly falling, and they end at "
            f"{correct.min():.2f} and {correct.max():.2f} points.",
            SLOPE,
            recovers,
        ),
    ]
