"""The excess risk of the empirical risk minimiser against the kernel paper's Theorem 3."""

import pandas as pd

from findings import SLACK, Case, Finding, judge
from riskbook.experiments import summarise
from riskbook.intervals import Interval, loglog_slope

TITLE = "Theorem 3 and Remark 4: excess risk against n and k"
CHAPTER = "12-rate"
PICTURE = "picture-excess-risk-rates"
RUNS = ("excess-risk", "orthonormal-atoms")
DEPARTURES = [
    "The “digits” are 600 images, drawn with replacement, and the “sphere” is the uniform "
    "distribution on a sphere in 64 dimensions. Two distributions can contradict a bound for all "
    "distributions, but cannot establish it.",
    "For those two distributions the optimal risk is unknown. So we measure the generalisation "
    "gap, true minus empirical risk. That is what the proof bounds, and for the exact minimiser "
    "its mean is at least the mean excess risk. The centres are the best of three runs of Lloyd's "
    "algorithm, not the exact minimiser.",
    "A slope of zero at a fixed n/k shows only that the rate is no worse than √(k/n), because the "
    "faster rate k/n would give the same slope.",
    "We ignore the theorem's logarithms, which is stricter than the paper: √(log k) alone has a "
    "slope of about 0.25 over these k.",
    "The hard distributions change with n and k, and are designed to have this rate.",
]
UNDESIGNED = ("digits", "sphere")


def slope(runs: pd.DataFrame, family: str, sweep: str) -> Interval:
    axis = "n" if sweep == "n" else "k"
    chosen = runs[(runs["family"] == family) & (runs["sweep"] == sweep)]
    means = summarise(chosen, by=axis, value="gap" if family in UNDESIGNED else "excess")
    return loglog_slope(means[axis], means["mean"])


def _undesigned(runs: pd.DataFrame, sweep: str, below: float) -> list[Case]:
    return [Case(family, slope(runs, family, sweep), below=below) for family in UNDESIGNED]


def _exponents(cases: list[Case]) -> str:
    each = (f"{case.measured:.2f} on the {case.name}" for case in cases)
    return " and ".join(each).replace("-", "−")


def _hard_distributions(atoms: pd.DataFrame) -> Finding:
    sweeps = atoms[atoms.sweep != "factor"]
    in_rates = sweeps.excess / (sweeps.k / sweeps.n) ** 0.5
    means = in_rates.groupby([sweeps.family, sweeps.n, sweeps.k]).mean()
    return Finding(
        "Section 2.3: no rate better than √(k/n) holds for all distributions.",
        f"On orthonormal atoms, designed to be hard, the excess risk is "
        f"{means['orthonormal'].min():.2f} to {means['orthonormal'].max():.2f} times √(k/n) at "
        f"every n and k that we tried. On paired atoms it is at most {means['paired'].max():.3f} "
        "times that.",
        "illustration",
    )


def findings(runs: pd.DataFrame, atoms: pd.DataFrame) -> list[Finding]:
    in_step, in_n = _undesigned(runs, "both", SLACK), _undesigned(runs, "n", -0.5 + SLACK)
    fast = [
        Case("Fixed pairs, in n", slope(runs, "easy", "n"), below=-1 + SLACK),
        Case("Fixed pairs, in k", slope(runs, "easy", "k"), below=1 + SLACK),
        Case("Uniform density, in n", slope(runs, "uniform", "n"), below=-1 + SLACK),
    ]
    return [
        judge(
            "Theorem 3: with k fixed, the excess risk falls at least as fast as 1/√n.",
            "The generalisation gap, true minus empirical risk, falls like n to the power "
            f"{_exponents(in_n)}.",
            "Exponent of n",
            in_n,
        ),
        judge(
            "Theorem 3: when n grows in proportion to k, the excess risk grows more slowly than "
            "the older bound k/√n.",
            "The older bound then grows like k to the power 0.5. For the generalisation gap we "
            f"measure the power {_exponents(in_step)}.",
            "Exponent of k, at a fixed n/k",
            _undesigned(runs, "both", 0.5 - SLACK),
        ),
        judge(
            "Theorem 3, without its logarithms: the rate is no worse than √(k/n), so at a fixed "
            "n/k the excess risk does not grow at all.",
            "To confirm this, the intervals for those two powers must end below our tolerance of "
            f"{SLACK}. The higher one ends at {max(case.measured.high for case in in_step):.3f}.",
            "Exponent of k, at a fixed n/k",
            in_step,
            "z.3f",
        ),
        judge(
            "Remark 4: a fixed finite distribution, or a regular density, has the fast rate k/n.",
            "The exponents are {:.2f} in n and {:.2f} in k on fixed pairs of atoms, and {:.2f} in "
            "n on a uniform density.".format(*(c.measured.estimate for c in fast)).replace(
                "-", "−"
            ),
            "Exponent",
            fast,
        ),
        _hard_distributions(atoms),
    ]
