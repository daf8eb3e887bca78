import pandas as pd

from findings import Finding, verdict
from riskbook.experiments.figure12 import independent_accuracies
from riskbook.intervals import mean_interval

TITLE = "Figure 12: three classifiers trained on generated digits"
CHAPTER = "08-mnist-gan"
DEPARTURES = [
    "The 30 repetitions take turns among five independently trained GANs, the first of which is "
    "Figure 11's; the paper does not say whether it retrains its GAN. Intervals are over the five "
    "GANs' means, and leave out the luck of the one test set.",
    "The paper gives no training schedule. Models 1, 2 and 3 train for 14, 6 and 3 epochs in "
    "batches of 64, chosen on a validation split of the real training digits. Whether model 3 "
    "clearly loses least [depends on this choice](#picture-loss-by-schedule).",
    "The paper gives no kernels or initialisation, and a dense width only for model 1. We use "
    "unpadded kernels, 5 × 5 first and 3 × 3 after, 64 dense units, He's initialisation and "
    "standardised pixels.",
    "The recorded run is in float32. A rerun multiplies in bfloat16 if the processor has it.",
    "Only the first GAN's generators ship with the book, so `riskbook verify` checks its cells and "
    "those on real digits. A rerun trains the other four from their seeds.",
]

PAPER = {1: 96.16, 2: 97.71, 3: 98.97}
EPOCHS = (30, 60, 90)
CLOSE = 0.5  # percentage points


def _positive(claim, heading, differences):
    """A claim that each of these differences, in percentage points, is above zero."""
    intervals = {name: mean_interval(values) for name, values in differences.items()}
    cases = [interval.low > 0 for interval in intervals.values()]
    return Finding(
        claim,
        f"{sum(cases)} of these {len(cases)} differences are clearly above zero.",
        verdict(cases),
        pd.DataFrame(
            {heading: list(intervals), "Points": map("{:.2f}".format, intervals.values())}
        ),
    )


def findings(runs):
    table = independent_accuracies(runs)
    real = {model: mean_interval(table[0][model]) for model in PAPER}
    matches = [abs(real[model].estimate - PAPER[model]) <= CLOSE for model in PAPER]
    loss = {epochs: table[0] - table[epochs] for epochs in EPOCHS}

    def leads(epochs):
        return {f"{m + 1} over {m}": table[epochs][m + 1] - table[epochs][m] for m in (1, 2)}

    rises = {
        f"{model}, from {early} to {late} epochs": table[late][model] - table[early][model]
        for model in PAPER
        for early, late in ((30, 60), (60, 90))
    }
    extra_loss = {
        f"{model}, at {epochs} epochs": loss[epochs][model] - loss[epochs][3]
        for epochs in EPOCHS
        for model in (1, 2)
    }
    return [
        Finding(
            "Trained on real digits, models 1, 2 and 3 score 96.16%, 97.71% and 98.97%.",
            f"{sum(matches)} of our {len(matches)} accuracies come within {CLOSE} points.",
            verdict(matches),
            pd.DataFrame(
                {"Model": model, "The paper": PAPER[model], "This book": f"{real[model]:.2f}"}
                for model in PAPER
            ),
        ),
        _positive("On real digits, model 3 beats 2, which beats 1.", "Lead of model", leads(0)),
        _positive("Every model improves as the GAN trains for longer.", "Gain of model", rises),
        _positive("Model 3 loses least on synthetic digits.", "Extra loss of model", extra_loss),
        _positive("The ranking survives a GAN trained for 30 epochs.", "Lead of model", leads(30)),
    ]
