"""Table 2 of the synthetic-data paper, under every recorded way of filling its gaps."""

from collections.abc import Callable
from itertools import product

import pandas as pd

from findings import Case, Finding, difference, judge, spanning
from riskbook.experiments.table2 import ALPHAS, SCORES, consistency, in_true_order
from riskbook.intervals import Interval, binomial_interval

TITLE = "Table 2: how often the ranking holds"
CHAPTER = "07-rankings"
PICTURE = "utility-table-2"
RUNS = ("table2", "table2-variants", "table2-squared")
DEPARTURES = [
    "The paper gives no covariance, and no loss or C for the SVM. Our main run has the identity "
    "covariance, C = 100 and the plain hinge loss, with its corner rounded over a width of 0.003. "
    "The other runs vary the covariance, the loss, C, whether C is scaled to the sample size, and "
    "the network's number of starts.",
    "The paper scores on one test set of 50,000 rows. We score on three such sets, and by "
    "integration on a 500 × 500 grid. A *setting* is one variant with one way of scoring. "
    "The estimates before the brackets are those of the main run on the first test set.",
    "The paper reports the ranking that real data gives. A setting in which most real samples give "
    "another cannot be the paper's, so it counts only towards the first claim. In some such "
    "settings, which have hardly any negative rows, even ψ₄ can lose.",
    "We read “always” as clearly more than 80% of repetitions. Our smallest run has 20 "
    "repetitions, and even 20 successes in 20 show no more than that.",
    "The forest and the network are those of our Figure 10, but the network has one start. They "
    "are fitted afresh in each repetition on 50,000 real rows, and label every synthetic row; the "
    "paper does not say how many rows they see.",
    "The five mixtures of one repetition share their labeller and overlap in their rows, so the "
    "rows of the table are not independent. Intervals for a difference treat them as if they were.",
    "A comparison is consistent if it agrees with the same repetition's real sample, and a tie is "
    "a failure, as in the paper's Definition 2. The paper gives no criterion for its table.",
]

LABELLERS = ("forest", "network")
CLOSE_PAIRS = ("ψ₁–ψ₂", "ψ₁–ψ₃", "ψ₂–ψ₃")
WITH_CORRECT = ("ψ₁–ψ₄", "ψ₂–ψ₄", "ψ₃–ψ₄")
SUBSCRIPTS = str.maketrans("1234", "₁₂₃₄")
ALWAYS = 0.8
PAPERS_REPETITIONS = 100
ROUNDING = 1e-9  # so that a printed 100% allows 100%
LEARNER = ["variant", "loss", "penalty", "C"]
MAIN = ("main", "hinge", "summed", 100, "test1")

Place = tuple[str, float, str]  # a labeller, α and a pair
Table = dict[Place, Interval]  # the shares of consistent comparisons in one setting


def _together(main: pd.DataFrame, *others: pd.DataFrame) -> pd.DataFrame:
    """All the runs with the paper's labellers, with a value in each column of ``LEARNER``."""
    main = main[main.labels == "learned"].drop(columns="labels").assign(variant="main")
    runs = pd.concat([main, *others]).reindex(
        columns=[*LEARNER, "seed", "source", "alpha", "map", *SCORES]
    )
    return runs.astype({"penalty": object}).fillna({"loss": "hinge", "penalty": "summed"})


def _true_order(runs: pd.DataFrame) -> dict[tuple, Interval]:
    """In each setting, the share of real samples that give the paper's ranking."""
    shares = {
        (*learner, score): binomial_interval(samples.sum(), len(samples))
        for score in SCORES
        for learner, samples in in_true_order(runs, score).groupby(LEARNER)
    }
    return {MAIN: shares[MAIN]} | shares


def _tables(runs: pd.DataFrame, settings: list[tuple]) -> tuple[list[Table], dict[Place, float]]:
    """Our table in each setting, and the paper's."""
    tables: dict[tuple, Table] = {setting: {} for setting in settings}
    printed = {}
    for score in SCORES:
        for cell in consistency(runs, score, against="own").itertuples():
            setting = (cell.variant, cell.loss, cell.penalty, cell.C, score)
            if setting in tables:
                place = cell.source, cell.alpha, cell.pair.translate(SUBSCRIPTS)
                tables[setting][place] = Interval(cell.mean, cell.low, cell.high)
                printed[place] = cell.paper
    return list(tables.values()), printed


def _spanned(by_setting: list[list[Case]]) -> list[Case]:
    return [
        same[0]._replace(measured=spanning(case.measured for case in same))
        for same in zip(*by_setting, strict=True)
    ]


def _in_every_setting(
    claim: str, quantity: str, cases_of: Callable[[Table], list[Case]], tables: list[Table]
) -> Finding:
    by_setting = [cases_of(table) for table in tables]
    agree = sum(all(c.above < c.measured.estimate for c in cases) for cases in by_setting)
    ours = (
        f"In {agree} of the {len(tables)} settings that give the paper's ranking on real data, all "
        "our estimates agree with this."
    )
    return judge(claim, ours, quantity, _spanned(by_setting), "z.0%")


def _correct_map_wins(table: Table) -> list[Case]:
    return [
        Case(f"{labeller}, α = {alpha:g}, {pair}", table[labeller, alpha, pair], above=ALWAYS)
        for labeller, alpha, pair in product(LABELLERS, ALPHAS, WITH_CORRECT)
    ]


def _faithful_features_suffice(table: Table) -> list[Case]:
    return [
        Case(f"{labeller}, {pair}", table[labeller, 1, pair], above=ALWAYS)
        for labeller, pair in product(LABELLERS, CLOSE_PAIRS)
    ]


def _fidelity_helps(table: Table) -> list[Case]:
    return [
        Case(f"{name}, {pair}", difference(table[name, 1, pair], table[name, 0.2, pair]), above=0)
        for name, pair in product(LABELLERS, CLOSE_PAIRS)
    ]


def _wider_gap_is_easier(table: Table) -> list[Case]:
    # From α = 0.8 the paper's own two percentages are within their sampling variability.
    return [
        Case(
            f"{labeller}, α = {alpha}",
            difference(table[labeller, alpha, "ψ₁–ψ₂"], table[labeller, alpha, "ψ₁–ψ₃"]),
            above=0,
        )
        for labeller, alpha in product(LABELLERS, ALPHAS[:3])
    ]


def _percentages(tables: list[Table], printed: dict[Place, float]) -> Finding:
    """The paper's percentages are estimates too, so each allows its own 95% interval."""
    places = list(product(LABELLERS, ALPHAS[:-1], CLOSE_PAIRS))
    theirs = {
        place: binomial_interval(round(PAPERS_REPETITIONS * printed[place]), PAPERS_REPETITIONS)
        for place in places
    }

    def cases_of(table: Table) -> list[Case]:
        return [
            Case("{}, α = {}, {}".format(*place), table[place], low, high + ROUNDING)
            for place, (_, low, high) in theirs.items()
        ]

    by_setting = [cases_of(table) for table in tables]
    differing = sum(any(case.outcome == "fails" for case in cases) for cases in by_setting)
    distances = [
        100 * sum(abs(table[place].estimate - printed[place]) for place in places) / len(places)
        for table in tables
    ]
    return judge(
        "The close pairs keep their order as often as the printed table says, for α < 1.",
        f"Of those {len(tables)} settings, {differing} clearly differ from the printed table "
        f"somewhere. The nearest setting differs from it by {min(distances):.0f} percentage points "
        f"on average, and the farthest by {max(distances):.0f}, so the percentages depend heavily "
        "on the setting.",
        "Share consistent",
        _spanned(by_setting),
        ".0%",
    )


def findings(main: pd.DataFrame, *others: pd.DataFrame) -> list[Finding]:
    runs = _together(main, *others)
    true_order = _true_order(runs)
    possible = [setting for setting, share in true_order.items() if share.estimate > 0.5]
    tables, printed = _tables(runs, possible or list(true_order))
    claims = [
        (
            "The correct map ψ₄ wins every comparison, at every α.",
            "Share consistent",
            _correct_map_wins,
        ),
        (
            "With faithful features (α = 1), even the close pairs always keep their order.",
            "Share consistent",
            _faithful_features_suffice,
        ),
        (
            "The close pairs keep their order more often as the share α of real features grows.",
            "Rise from α = 0.2 to 1",
            _fidelity_helps,
        ),
        (
            "The pair ψ₁–ψ₂, whose risks are further apart, keeps its order more often than the "
            "pair ψ₁–ψ₃.",
            "Difference in share",
            _wider_gap_is_easier,
        ),
    ]
    return [
        judge(
            "Trained on real data, the maps rank ψ₁, ψ₃, ψ₂, ψ₄ from worst to best.",
            f"Most real samples give that order in {len(possible)} of our {len(true_order)} "
            "settings. It depends on the covariance and on the SVM, which the paper leaves open.",
            "Share of real samples",
            [Case("The whole order", spanning(true_order.values()), above=0.5)],
            ".0%",
        ),
        *(_in_every_setting(*claim, tables) for claim in claims),
        _percentages(tables, printed),
    ]
