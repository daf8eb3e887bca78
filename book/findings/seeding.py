"""Seeding and local search against the kernel paper's Lemma 1."""

import pandas as pd

from findings import SLACK, Case, Finding, judge
from riskbook.intervals import tail_slope

TITLE = "Lemma 1: seeding and local search against the optimum"
CHAPTER = "13-seeding"
PICTURE = "picture-seeding-ratio"
RUNS = ("seeding",)
DEPARTURES = [
    "Lemma 1 cites another paper, and gives neither its constant nor the number of swap steps. We "
    "make k steps on k planted groups, and up to 32 on twelve points in the plane.",
    "On twelve points even the worst seeds meet the known guarantees, so that experiment cannot "
    "test the lemma.",
]


def findings(runs: pd.DataFrame) -> list[Finding]:
    groups = runs[runs["case"] == "groups"]
    swapped = groups[groups.steps > 0]
    before = groups[groups.steps == 0].groupby("k").ratio.mean()
    after = swapped.groupby("k").ratio.mean()
    plane = runs[runs["case"] == "plane"].groupby("steps").ratio.mean()
    return [
        judge(
            "Lemma 1: with local search, the expected ratio of the empirical risk to its least "
            "value does not grow with k.",
            f"On k planted groups the ratio is {after.iloc[0]:.2f} at k = {after.index[0]} and "
            f"{after.iloc[-1]:.2f} at k = {after.index[-1]}, where k-means++ alone has "
            f"{before.iloc[-1]:.2f}.",
            "Log-log slope, last three k",
            [Case("After k swaps", tail_slope(swapped.k, swapped.ratio), below=SLACK)],
        ),
        Finding(
            "Lemma 1: the seeds are within a constant factor of the optimum.",
            f"On twelve points, where brute force gives the optimum, swaps take the mean ratio "
            f"from {plane.iloc[0]:.2f} to {plane.iloc[-1]:.2f}.",
            "illustration",
        ),
    ]
