"""Figure 11 of the synthetic-data paper: a GAN's digits improve with training."""

import pandas as pd

from findings import Case, Finding, difference, judge
from riskbook.intervals import mean_interval

TITLE = "Figure 11: digits from the conditional GAN"
CHAPTER = "08-mnist-gan"
PICTURE = "utility-figure-11"
RUNS = ("figure11",)
DEPARTURES = [
    "The paper gives no widths, batch size, loss or Adam momenta. We use 256 units in every hidden "
    "layer, batches of 128, the non-saturating logistic loss and momenta (0.5, 0.999).",
    "We add batch normalisation to the generator and dropout to the discriminator, to prevent an "
    "early collapse to one image per digit. The paper mentions neither.",
    "The recorded GAN was trained with matrix products in bfloat16, and its generators are stored "
    "in half precision.",
    "The paper judges the images by eye. We add a Fréchet distance on 50 principal components of "
    "the pixels, and the accuracy of a ridge classifier trained on the images.",
    "One GAN was trained. The intervals allow for fresh samples from it, but not for training it "
    "again.",
]


def findings(runs: pd.DataFrame) -> list[Finding]:
    distance, accuracy = (
        {epoch: mean_interval(values[runs.epoch == epoch]) for epoch in (100, 400, 0)}
        for values in (runs.distance, 100 * runs.accuracy)
    )
    return [
        judge(
            "From 100 to 400 epochs the images grow clearer and more like real digits.",
            "For our one GAN, the Fréchet distance from real digits goes from "
            f"{distance[100].estimate:.2f} to {distance[400].estimate:.2f}; real digits score "
            f"{distance[0].estimate:.2f}. A classifier trained on the images goes from "
            f"{accuracy[100].estimate:.1f}% to {accuracy[400].estimate:.1f}% accuracy; on real "
            f"digits it reaches {accuracy[0].estimate:.1f}%.",
            "Improvement",
            [
                Case("Fréchet distance", difference(distance[100], distance[400]), above=0),
                Case("Accuracy, in points", difference(accuracy[400], accuracy[100]), above=0),
            ],
        )
    ]
