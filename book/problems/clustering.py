"""Two problems for each chapter from 10 on."""

from math import ceil, exp, log, sqrt

import numpy as np
from numpy.random import Generator

from problems.wording import Problem, distinct, distribution, given, hundredths, whole
from riskbook.cluster.brute_force import optimal_clustering
from riskbook.cluster.complexity import rademacher_complexity
from riskbook.cluster.landmark_bounds import effective_dimension, missed_mass, projected_gram


def _gram_of_three(rng: Generator) -> tuple[np.ndarray, str]:
    # Entries below one half keep the matrix diagonally dominant, and so positive definite.
    a, b, c = rng.permutation(distinct(rng, 5, 49, 3)) / 100
    return np.array([[1, a, b], [a, 1, c], [b, c, 1]]), (
        "Three points have feature vectors of length one, and the entries K₁₂, K₁₃, K₂₃ of their "
        f"Gram matrix are {given([a, b, c])}."
    )


def distance_to_mean(rng: Generator) -> Problem:
    gram, setting = _gram_of_three(rng)
    return Problem(
        f"{setting} Find the squared distance, in the RKHS, from the third point to the mean of "
        "the first two.",
        {"squared distance": gram[2, 2] - 2 * gram[2, :2].mean() + gram[:2, :2].mean()},
    )


def least_risk(rng: Generator) -> Problem:
    x = distinct(rng, 0, 30, 5)
    return Problem(
        f"Five points on a line lie at {given(x)}. With the linear kernel, find the least "
        "empirical clustering risk of two centres.",
        {"risk": optimal_clustering(np.outer(x, x), 2).risk},
    )


def small_complexity(rng: Generator) -> Problem:
    values = rng.permutation(distinct(rng, 0, 9, 6)).reshape(3, 2)
    listed = "; ".join(f"({given(row)})" for row in values)
    return Problem(
        f"A class has three functions, whose values at two sample points are {listed}. Find its "
        "Rademacher complexity, not divided by the sample size.",
        {"complexity": rademacher_complexity(values)},
    )


def product_of_covers(rng: Generator) -> Problem:
    size, k, n = 10 * whole(rng, 2, 90), whole(rng, 3, 20), 1000 * whole(rng, 2, 50)
    return Problem(
        f"Each of {given(k)} centres is chosen from the same {given(size)} candidates, and every "
        "loss lies in [0, 4]. Count the ordered choices of centres, and use the finite class lemma "
        f"to bound the Rademacher complexity of the losses on {given(n)} points, divided by n.",
        {"bound": 4 * sqrt(2 * k * log(size) / n)},
    )


def same_rate(rng: Generator) -> Problem:
    (few, many), n = distinct(rng, 4, 200, 2), 1000 * whole(rng, 2, 50)
    return Problem(
        f"You raise the number k of centres from {given(few)} to {given(many)}. Your sample had "
        f"{given(n)} points. How many points do you now need to keep the rate √(k/n) unchanged? "
        "How many would you need to keep the older rate k/√n unchanged?",
        {"for √(k/n)": n * many / few, "for k/√n": n * (many / few) ** 2},
    )


def one_centre(rng: Generator) -> Problem:
    masses, n = distribution(rng, 3), 10 * whole(rng, 2, 40)
    return Problem(
        f"Three orthonormal atoms have probabilities {given(masses)}. One centre is fitted to an "
        f"i.i.d. sample of size {given(n)}. With the linear kernel, find the optimal risk and the "
        "expected excess risk.",
        {"optimal risk": 1 - masses @ masses, "excess risk": (1 - masses @ masses) / n},
    )


def second_seed(rng: Generator) -> Problem:
    x = distinct(rng, 0, 20, 4)
    weights = (x - x[1]) ** 2
    return Problem(
        f"Four points on a line lie at {given(x)}. The first seed of k-means++ is the second "
        "point. With the linear kernel, what is the probability that the last point is the next "
        "seed?",
        {"probability": weights[-1] / weights.sum()},
    )


def best_swap(rng: Generator) -> Problem:
    x = distinct(rng, 0, 25, 5)

    def cost(centres: list[int]) -> int:
        return ((x[:, None] - x[centres]) ** 2).min(axis=1).sum()

    return Problem(
        f"Five points on a line lie at {given(x)}, and the first two are the centres. Local search "
        "draws the last point as its candidate, and makes the better of the two possible swaps. "
        "Find the sum of squared distances to the nearest centre, before and after the swap.",
        {"before": cost([0, 1]), "after": min(cost([0, 4]), cost([1, 4]))},
    )


def mean_residual(rng: Generator) -> Problem:
    gram, setting = _gram_of_three(rng)
    return Problem(
        f"{setting} The first point is the only landmark. Find the mean residual ρ.",
        {"ρ": np.trace(gram - projected_gram(gram, [0])) / 3},
    )


def missed_atoms(rng: Generator) -> Problem:
    masses, m = distribution(rng, 3), whole(rng, 2, 6)
    n = 20 * whole(rng, 1, 3)
    atoms = np.repeat(range(3), np.rint(n * masses).astype(int))
    return Problem(
        f"A sample of {given(n)} points takes three values with orthonormal feature vectors, in "
        f"the proportions {given(masses)}. Find its effective dimension, tr K(K + I)⁻¹, and the "
        f"expected value of the mean residual ρ for {given(m)} landmarks drawn uniformly with "
        "replacement.",
        {
            "effective dimension": effective_dimension(1.0 * (atoms[:, None] == atoms)),
            "residual": missed_mass(masses, m),
        },
    )


def two_bandwidths(rng: Generator) -> Problem:
    distance, (wide, narrow) = whole(rng, 1, 3), distinct(rng, 1, 40, 2) / 100
    return Problem(
        f"Two points at distance {given(distance)} form one cluster. Find its empirical risk under "
        f"the Gaussian kernel exp(−γ‖x − y‖²), for the two values {given([wide, narrow])} of γ. "
        "Does the smaller risk show a better clustering?",
        {
            "first risk": (1 - exp(-wide * distance**2)) / 2,
            "second risk, of the same clustering": (1 - exp(-narrow * distance**2)) / 2,
        },
    )


def memory(rng: Generator) -> Problem:
    n, k = 10_000 * whole(rng, 5, 90), whole(rng, 5, 60)
    m = ceil(sqrt(n * k))
    return Problem(
        f"You cluster {given(n)} rows into {given(k)} clusters, with √(nk) landmarks, rounded up. "
        "How many landmarks is that? At eight bytes a number, how many gigabytes (10⁹ bytes) would "
        "the Gram matrix take, and how many the kernel values between rows and landmarks?",
        {"landmarks": m, "Gram matrix": 8e-9 * n**2, "rows by landmarks": 8e-9 * n * m},
    )


def spread_along_the_model(rng: Generator) -> Problem:
    x, slope = distinct(rng, 1, 20, 4), whole(rng, 2, 9) / 10
    return Problem(
        f"Four rows with the same label have the feature values {given(x)}, and are replaced by "
        f"their mean. A linear model has slope {given(slope)}. Find the clustering risk, and by "
        "how much the replacement lowers the model's mean squared error.",
        {"risk": x.var(), "fall": slope**2 * x.var()},
    )


def forgotten_weights(rng: Generator) -> Problem:
    sizes, centres = 10 * distinct(rng, 1, 20, 3), distinct(rng, 1, 30, 3)
    return Problem(
        f"Clusters of {given(sizes)} rows have the means {given(centres)}. Find the mean of the "
        "original rows, and the mean of a synthetic table of the three centres without weights.",
        {"original": sizes @ centres / sizes.sum(), "without weights": centres.mean()},
    )


def features_or_landmarks(rng: Generator) -> Problem:
    n, k = 10_000 * whole(rng, 5, 90), whole(rng, 5, 60)
    return Problem(
        f"There are {given(n)} points and {given(k)} clusters. Random features with D frequencies "
        "add √(2 log k / D) to the bound on the excess risk, and m landmarks add k/m. Find the D "
        "and the m for which these terms equal √(k/n).",
        {"D": 2 * n * log(k) / k, "m": sqrt(n * k)},
    )


def eigenvalue_certificate(rng: Generator) -> Problem:
    n, eigenvalues = 100, distinct(rng, 5, 22, 4)[::-1]
    k, risk = whole(rng, 2, 3), hundredths(rng, 90, 93)
    least = 1 - eigenvalues[:k].sum() / n
    return Problem(
        f"A Gram matrix of {given(n)} points has ones on its diagonal, and its largest eigenvalues "
        f"are {given(eigenvalues)}. A fit with {given(k)} clusters has empirical risk "
        f"{given(risk)}. By the eigenvalue bound of chapter 10, at most how far is that above the "
        "least possible empirical risk?",
        {"at most": risk - least},
    )


MAKERS = {
    10: [distance_to_mean, least_risk],
    11: [small_complexity, product_of_covers],
    12: [same_rate, one_centre],
    13: [second_seed, best_swap],
    14: [mean_residual, missed_atoms],
    15: [two_bandwidths, memory],
    16: [spread_along_the_model, forgotten_weights],
    17: [features_or_landmarks, eigenvalue_certificate],
}
