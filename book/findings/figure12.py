"""Figure 12 of the synthetic-data paper: three classifiers trained on a GAN's digits."""

from collections.abc import Callable
from itertools import pairwise, product

import pandas as pd

from findings import Case, Finding, judge, spanning
from riskbook.experiments.figure12 import PAPER_ACCURACIES, independent_accuracies
from riskbook.intervals import Interval, mean_interval

TITLE = "Figure 12: three classifiers trained on generated digits"
CHAPTER = "08-mnist-gan"
PICTURE = "utility-figure-12"
RUNS = ("figure12",)
DEPARTURES = [
    "The 30 repetitions take turns among five independently trained GANs, the first of which is "
    "Figure 11's; the paper does not say whether it retrains its GAN. Intervals are over the five "
    "GANs' means, and leave out the sampling variability of the one test set.",
    "The paper gives no training schedule. In the figure, models 1, 2 and 3 train for 14, 6 and 3 "
    "epochs in batches of 64, chosen on a validation split of the real training digits. The "
    "verdicts also cover stopping at any earlier epoch at which a model is within one point of the "
    "paper's accuracy on real digits. After one epoch no model is that accurate, and then [model 3 "
    "does not clearly lose least](#picture-loss-by-schedule).",
    "The paper gives no kernels or initialisation, and a dense width only for model 1. We use "
    "unpadded kernels, 5 × 5 first and 3 × 3 after, 64 dense units, He's initialisation and "
    "standardised pixels.",
    "The recorded run is in float32. A rerun multiplies in bfloat16 if the processor has it.",
    "Only the first GAN's generators ship with the book, so `riskbook verify` checks only the "
    "results for that GAN and for real digits. A rerun trains the other four from their seeds.",
]

STAGES = (30, 60, 90)  # epochs of the GAN's training; stage 0 stands for real digits
CLOSE, PLAUSIBLE = 0.5, 1  # percentage points from the paper's accuracy on real digits

# For each model and each epoch at which it may stop: a row for each GAN, a column for each stage.
Stops = dict[int, list[pd.DataFrame]]


def _stops(runs: pd.DataFrame) -> Stops:
    columns = ["accuracy", *runs.filter(like="after")]
    final, *earlier = (
        independent_accuracies(runs, column).swaplevel(axis="columns") for column in columns
    )
    return {
        model: [final[model]]
        + [table[model] for table in earlier if abs(table[model][0].mean() - printed) < PLAUSIBLE]
        for model, printed in PAPER_ACCURACIES.items()
    }


def _over_stops(measure: Callable[..., pd.Series], *models: list[pd.DataFrame]) -> Interval:
    return spanning(mean_interval(measure(*tables)) for tables in product(*models))


def _leads(stops: Stops, stage: int) -> list[Case]:
    def lead(better: pd.DataFrame, worse: pd.DataFrame) -> pd.Series:
        return better[stage] - worse[stage]

    return [
        Case(f"{better} over {worse}", _over_stops(lead, stops[better], stops[worse]), above=0)
        for worse, better in pairwise(PAPER_ACCURACIES)
    ]


def _gain(stops: Stops, model: int, early: int, late: int) -> Case:
    gain = _over_stops(lambda table: table[late] - table[early], stops[model])
    return Case(f"Model {model}, {early} to {late} epochs", gain, above=0)


def _extra_loss(stops: Stops, model: int, stage: int) -> Case:
    def extra(other: pd.DataFrame, third: pd.DataFrame) -> pd.Series:
        return (other[0] - other[stage]) - (third[0] - third[stage])

    loss = _over_stops(extra, stops[model], stops[3])
    return Case(f"Model {model}, {stage} epochs", loss, above=0)


def _clear(cases: list[Case]) -> str:
    if all(case.outcome == "holds" for case in cases):
        return "This is clear under every plausible training schedule."
    return "This is not clear under every plausible training schedule."


def findings(runs: pd.DataFrame) -> list[Finding]:
    stops = _stops(runs)
    real = [
        Case(f"Model {model}", _over_stops(lambda t: t[0], stops[model]), at - CLOSE, at + CLOSE)
        for model, at in PAPER_ACCURACIES.items()
    ]
    gains = [
        _gain(stops, model, *step) for model, step in product(PAPER_ACCURACIES, pairwise(STAGES))
    ]
    extra = [_extra_loss(stops, model, stage) for stage, model in product(STAGES, (1, 2))]
    lost = {model: (final[0] - final[30]).mean() for model, (final, *_) in stops.items()}

    def ranking(claim: str, stage: int) -> Finding:
        leads = _leads(stops, stage)
        ours = "Model 2 leads model 1 by {:.1f} points, and model 3 leads model 2 by {:.1f}."
        ours = ours.format(*(case.measured.estimate for case in leads))
        return judge(claim, f"{ours} {_clear(leads)}", "Lead, in points", leads)

    return [
        judge(
            "Trained on real digits, models 1, 2 and 3 score 96.16%, 97.71% and 98.97%.",
            "Ours score {:.2f}%, {:.2f}% and {:.2f}%. That depends on when training stops, which "
            "the paper does not say.".format(*(case.measured.estimate for case in real)),
            "Accuracy (%)",
            real,
        ),
        ranking("On real digits, model 3 beats model 2, which beats model 1.", 0),
        judge(
            "Every model improves as the GAN trains for longer.",
            _clear(gains),
            "Gain, in points",
            gains,
        ),
        judge(
            "Model 3 loses least when generated digits replace real ones.",
            f"With 30-epoch GANs the three models lose {lost[1]:.1f}, {lost[2]:.1f} and "
            f"{lost[3]:.1f} points. {_clear(extra)}",
            "Loss beyond model 3's, in points",
            extra,
        ),
        ranking("The ranking survives a GAN trained for only 30 epochs.", 30),
    ]
