"""Two problems for each chapter of Part I."""

from collections.abc import Callable
from math import ceil, log, sqrt

import numpy as np
from numpy.random import Generator

from problems.wording import Problem, distinct, distribution, given, hundredths, whole
from riskbook.synthetic import bounds, fidelity
from riskbook.synthetic.finite import FiniteProblem

TWO_CLASSIFIERS = ["++-", "-++"]
CLASS = "The hypothesis class has two classifiers, (+, +, −) and (−, +, +)."


def _three_points(
    rng: Generator, wanted: Callable[[FiniteProblem], object]
) -> tuple[FiniteProblem, str]:
    """A problem on three points, drawn again until it has the property that the question needs."""
    while True:
        p, q = distribution(rng, 3), distribution(rng, 3)
        eta, eta_tilde = rng.choice([1, 2, 3, 4, 6, 7, 8, 9], (2, 3)) / 10
        problem = FiniteProblem(p=p, q=q, eta=eta, eta_tilde=eta_tilde)
        if wanted(problem):
            return problem, (
                f"A feature takes three values. In real data their probabilities are {given(p)}, "
                f"and the regression function is {given(eta)}. In synthetic data the "
                f"probabilities are {given(q)}, and the regression function is {given(eta_tilde)}."
            )


def _misleads(problem: FiniteProblem) -> bool:
    return len(problem.pairs(TWO_CLASSIFIERS)) == 1 and problem.utility(TWO_CLASSIFIERS) > 0


def utility_gap(rng: Generator) -> Problem:
    problem, setting = _three_points(rng, _misleads)
    best = problem.best_pair(TWO_CLASSIFIERS).real
    return Problem(
        f"{setting} {CLASS} Find the least real risk in the class, and the utility gap U.",
        {"least risk": problem.risk(best), "U": problem.utility(TWO_CLASSIFIERS)},
    )


def measured_gap(rng: Generator) -> Problem:
    gap, first, second = hundredths(rng, 12, 25), hundredths(rng, 1, 5), hundredths(rng, 1, 6)
    return Problem(
        f"A classifier trained on a synthetic sample has a real risk {given(gap)} above that of "
        "one trained on a real sample. On real features, the real-trained classifier disagrees "
        f"with the real risk minimiser with probability {given(first)}. The synthetic-trained one "
        f"disagrees with the synthetic risk minimiser with probability {given(second)}. In what "
        "interval must the utility gap U lie?",
        {"lower end": gap - first - second, "upper end": gap + first + second},
    )


def richest_class(rng: Generator) -> Problem:
    problem, setting = _three_points(rng, lambda drawn: drawn.upsilon)
    return Problem(
        f"{setting} The hypothesis class holds all eight classifiers. Find the Bayes risk and U.",
        {"Bayes risk": problem.risk(problem.bayes), "U": problem.excess(problem.synthetic_bayes)},
    )


def tipping_point(rng: Generator) -> Problem:
    high, low = hundredths(rng, 70, 95), hundredths(rng, 5, 40)
    return Problem(
        f"A feature takes two values, a and b, where the regression function is {given(high)} and "
        f"{given(low)}. The generator has perfect labels, and the hypothesis class holds only the "
        "two constant classifiers. How large must the synthetic probability of a be for the "
        "synthetic risk minimiser to predict +1?",
        {"probability": (0.5 - low) / (high - low)},
    )


def label_errors(rng: Generator) -> Problem:
    problem, setting = _three_points(rng, lambda drawn: 0 < drawn.upsilon < drawn.l1_error)
    return Problem(
        f"{setting} Find the label error ε, and the error Υ on the values where the two Bayes "
        "classifiers disagree.",
        {"ε": sqrt(problem.epsilon_squared), "Υ": problem.upsilon},
    )


def label_budget(rng: Generator) -> Problem:
    features, flips = whole(rng, 2, 9) / 1000, whole(rng, 1, 5) / 1000
    misspecification, allowed = hundredths(rng, 4, 30), hundredths(rng, 5, 12)
    return Problem(
        f"In the utility bound, the feature term D is {given(features)}, the misspecification Λ "
        f"is {given(misspecification)} and Υ is {given(flips)}. How large may the label error ε "
        f"be, if the bound is to guarantee that U is at most {given(allowed)}?",
        {"ε": (allowed - 2 * features - 4 * flips) / (4 * sqrt(misspecification))},
    )


def direct_bound(rng: Generator) -> Problem:
    problem, setting = _three_points(rng, lambda drawn: 0 < bounds.direct_bound(drawn) < 1)
    return Problem(
        f"{setting} Find the total variation distance between the feature distributions, and the "
        "direct bound on the worst-case gap, in its form with the mean absolute label error.",
        {"TV": problem.total_variation, "bound": bounds.direct_bound(problem)},
    )


def price_of_accuracy(rng: Generator) -> Problem:
    alpha, beta = rng.permutation(distinct(rng, 1, 5, 2))
    features, factor = whole(rng, 2, 9), whole(rng, 2, 4)
    return Problem(
        f"There are {given(features)} features. Their density has {given(alpha)} derivative(s), "
        f"and the regression function has {given(beta)} derivative(s). By what factor must the "
        f"real sample grow to divide the minimax worst-case gap by {given(factor)}?",
        {"factor": factor ** (2 + features / min(alpha, beta))},
    )


def lead_after_training(rng: Generator) -> Problem:
    better, worse = distinct(rng, 5, 35, 2) / 100
    loss_of_better, loss_of_worse = hundredths(rng, 6, 20), hundredths(rng, 1, 5)
    return Problem(
        f"Two hypothesis classes have least real risks {given([worse, better])} and utility gaps "
        f"{given([loss_of_worse, loss_of_better])}, in the same order. By how much does the second "
        "lead after synthetic training (negative if it trails)? How large would its utility gap "
        "have to be for the two classes to tie?",
        {
            "lead": worse + loss_of_worse - better - loss_of_better,
            "gap at a tie": worse + loss_of_worse - better,
        },
    )


def two_classes(rng: Generator) -> Problem:
    constants = ["+++", "---"]
    problem, setting = _three_points(
        rng, lambda drawn: _misleads(drawn) and len(drawn.pairs(constants)) == 1
    )
    first, second = problem.best_pair(constants), problem.best_pair(TWO_CLASSIFIERS)
    return Problem(
        f"{setting} {CLASS} A rival class holds the two constant classifiers. Find the rival's "
        "real risk minus that of the first class, after real and after synthetic training.",
        {
            "after real training": problem.risk(first.real) - problem.risk(second.real),
            "after synthetic training": problem.risk(first.synthetic)
            - problem.risk(second.synthetic),
        },
    )


def _two_distributions(rng: Generator) -> tuple[FiniteProblem, str]:
    while np.any((p := distribution(rng, 3)) == (q := distribution(rng, 3))):
        pass
    setting = f"Three values have real probabilities {given(p)} and synthetic ones {given(q)}."
    return FiniteProblem(p=p, q=q, eta=[1, 1, 1]), setting


def fidelity_level(rng: Generator) -> Problem:
    problem, setting = _two_distributions(rng)
    d = whole(rng, 1, 3)
    return Problem(
        f"{setting} Find the least V for which (V, d) is a fidelity level, with d = {given(d)}.",
        {"V": fidelity.smallest_v(problem, d)},
    )


def divergences(rng: Generator) -> Problem:
    problem, setting = _two_distributions(rng)
    forward, backward = fidelity.chi_squared(problem)
    return Problem(
        f"{setting} With the density ratio r = P/Q, find the two χ² divergences: the mean of "
        "(r − 1)² under Q, and the mean of (1/r − 1)² under P.",
        {"under Q": forward, "under P": backward},
    )


def faithful_ranking(rng: Generator) -> Problem:
    better, worse = distinct(rng, 1, 30, 2) / 100
    return Problem(
        f"Two hypothesis classes have excess risks {given([worse, better])}. The generator has the "
        "real feature distribution. What is the largest label error ε for which the ranking "
        "theorem guarantees that they keep their order?",
        {"ε": (worse - better) / 8},
    )


def unfaithful_ranking(rng: Generator) -> Problem:
    d, constant, worse = whole(rng, 2, 6), whole(rng, 12, 30) / 10, hundredths(rng, 15, 40)
    return Problem(
        f"A generator has perfect labels, and a fidelity level with d = {given(d)} for which the "
        f"ranking theorem's constant K is {given(constant)}. The worse class has excess risk "
        f"{given(worse)}. How large may the excess risk of the better class be, if the theorem is "
        "to guarantee the ranking?",
        {"excess risk": (worse / constant) ** ((d + 1) ** 2 / d**2)},
    )


def best_discriminator(rng: Generator) -> Problem:
    problem, setting = _two_distributions(rng)
    p, q = np.array([problem.p, problem.q], float)
    return Problem(
        f"{setting} The discriminator D maximises the real mean of log D plus the synthetic mean "
        "of log(1 − D). Find D at the first value, and that maximum, with natural logarithms.",
        {"D": p[0] / (p[0] + q[0]), "maximum": p @ np.log(p / (p + q)) + q @ np.log(q / (p + q))},
    )


def easily_detected(rng: Generator) -> Problem:
    accuracy = whole(rng, 505, 600) / 1000
    return Problem(
        "Real and generated pairs of an image and a label are equally frequent. The best possible "
        f"discriminator tells them apart with accuracy {given(accuracy)}. Find the total variation "
        "distance between their distributions, and the bound that it gives on any utility gap.",
        {"TV": 2 * accuracy - 1, "bound": 2 * (2 * accuracy - 1)},
    )


def paired_test(rng: Generator) -> Problem:
    n, only_synthetic, only_real = 100 * whole(rng, 8, 30), whole(rng, 45, 90), whole(rng, 15, 40)
    gap = (only_synthetic - only_real) / n
    return Problem(
        f"Two classifiers are scored on the same {given(n)} test rows. On {given(only_synthetic)} "
        f"only the one trained on synthetic data errs, and on {given(only_real)} only the one "
        "trained on real data errs. Estimate the gap in their risks, and its standard error.",
        {"gap": gap, "standard error": sqrt(((only_synthetic + only_real) / n - gap**2) / n)},
    )


def no_disagreement(rng: Generator) -> Problem:
    rate, level = whole(rng, 2, 20) / 1000, rng.choice([0.01, 0.02, 0.05, 0.1])
    return Problem(
        f"Two classifiers disagree on a share {given(rate)} of the population. How many i.i.d. "
        "test rows are needed before the probability of seeing no disagreement at all is at most "
        f"{given(level)}?",
        {"rows": ceil(log(level) / log(1 - rate))},
    )


MAKERS = {
    1: [utility_gap, measured_gap],
    2: [richest_class, tipping_point],
    3: [label_errors, label_budget],
    4: [direct_bound, price_of_accuracy],
    5: [lead_after_training, two_classes],
    6: [fidelity_level, divergences],
    7: [faithful_ranking, unfaithful_ranking],
    8: [best_discriminator, easily_detected],
    9: [paired_test, no_disagreement],
}
