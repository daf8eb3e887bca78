"""Every figure in the README is the one that the records give."""

import json
import re
from collections import Counter
from pathlib import Path

import pandas as pd

import findings
from findings.landmarks import with_costs
from riskbook.experiments import recorded
from riskbook.experiments.figure12 import independent_accuracies
from riskbook_site import errata, sources

ROOT = Path(__file__).parents[2]
README = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())


def benchmark(name):
    text = (ROOT / "benchmarks/results" / f"{name}.json").read_text(encoding="utf-8")
    return pd.DataFrame(json.loads(text)["rows"])


def test_the_chapters_and_the_docs():
    assert f"Each of {len(sources.slugs(ROOT))} chapters" in README
    assert [doc.name for doc in ROOT.glob("docs/*.md") if f"(docs/{doc.name})" not in README] == []


def test_the_errata():
    changed, missing, repaired = (errata.counts(ROOT)[kind] for kind in errata.KINDS[:3])
    assert (
        f"changes in {changed} places, a hypothesis is missing in {missing}, "
        f"and a proof needs repair in {repaired}."
    ) in README


def test_the_verdicts():
    tally = Counter()
    for name in findings.MODULES["utility"]:
        tally.update(findings.tally(findings.on_record(name)))
    assert set(tally) == {"reproduced", "inconclusive"}
    assert (
        f"Of {tally.total()}, we reproduce {tally['reproduced']}. "
        f"The other {tally['inconclusive']} are inconclusive"
    ) in README
    nearest = re.search(
        r"nearest setting differs from it by (\d+) percentage points",
        findings.on_record("table2")[-1].ours,
    )[1]
    assert f"is still {nearest} points from" in README


def test_wrong_features():
    runs = recorded("figure10").query("C == 100 and scenario == 'II' and n == n.max()")
    gaps = 100 * runs.groupby(["map", "labeller"]).utility.mean()
    assert (
        f"With {runs.n.max():,} rows of them, a linear model loses at least "
        f"{gaps['linear'].min():.2f} points of accuracy, and the correct model at most "
        f"{gaps['correct'].max():.2f}"
    ) in README


def test_the_weak_gan():
    means = independent_accuracies(recorded("figure12")).mean()
    lost = means[0] - means[30]
    assert means[0].rank().equals(means[30].rank())
    assert f"classifiers {lost.min():.0f} to {lost.max():.0f} points" in README


def test_the_landmarks():
    many, few = (
        (fits.cost / fits.rate).groupby([fits.family, fits.k]).mean()
        for fits in with_costs(recorded("landmarks"))
    )
    assert (
        f"On {len(many)} problems the first add at most {many.max():.2f} √(k/n) to the risk, "
        f"and the second up to {few.max():.2f} √(k/n)"
    ) in README


def test_the_audit():
    perfect = recorded("calibration").query("fault == 'none' and asks != 'leak'")
    setting = ["asks", "law", "rows", "test_rows", "models", "metric"]
    counts = perfect.groupby(setting).sum(numeric_only=True)
    ours, usual = (
        (counts[c] / counts.audits).max() for c in ("clear_loss", "clear_loss_by_test_interval")
    )
    assert f"perfect generator in at most {ours:.1%} of audits" in README
    assert f"paired interval finds one in up to {usual:.1%}" in README


def test_the_speed():
    seconds = benchmark("nystrom").groupby("method").seconds.median()
    assert f"about {seconds['Nystroem + KMeans'] / seconds['NystromKMeans']:.0f} times" in README
    million = benchmark("million").query("method == 'NystromKMeans' and n == 1_000_000")
    assert (
        f"take {million.seconds.median():.0f} seconds and {million.peak_gb.max():.2f} GB" in README
    )
