"""How much empirical risk is added by keeping the centres in the span of m landmarks.

The *approximation error* is the least empirical risk over that span minus the least over the whole
RKHS. The functions whose names end in ``gap_bound`` bound it. Every bound here assumes
``kernel(x, x) <= 1`` and uniformly drawn landmarks, with or without replacement. Chapter 14 of the
book proves them. Numbered results are those of the k-means paper.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg


class Thresholds(NamedTuple):
    r"""The paper's landmark counts, without their constants and logarithms.

    Attributes
    ----------
    theorem_4 : float
        :math:`\sqrt{n/k}\,\min\{k, \Xi\}`, where :math:`\Xi` is the effective dimension.
    worst_case : float
        :math:`\sqrt{nk}`, which Theorem 4's count never exceeds.
    corollary_3 : float
        :math:`\sqrt n`. In general this keeps only Remark 5's slower rate, :math:`k/\sqrt n`.
    """

    theorem_4: float
    worst_case: float
    corollary_3: float


def effective_dimension(gram: ArrayLike, ridge: float = 1.0) -> float:
    r"""Return a soft count of the eigenvalues of K above the ridge t.

    .. math:: \Xi(t) = \operatorname{tr} K (K + tI)^{-1}

    Takes time cubic in n.

    Parameters
    ----------
    gram : array of shape (n, n)
        A positive semi-definite Gram matrix K, not divided by n.
    ridge : float
        The paper's effective dimension has ``ridge=1``.

    Examples
    --------
    >>> round(effective_dimension(np.diag([9.0, 1.0, 0.0])), 6)
    1.4
    """
    _require_positive(ridge=ridge)
    shifted = _as_gram(gram).copy()
    n = len(shifted)
    shifted.flat[:: n + 1] += ridge
    try:
        # The transpose is the same matrix in Fortran order, which LAPACK factors in place.
        factor = linalg.cholesky(shifted.T, lower=True, overwrite_a=True)
    except linalg.LinAlgError:
        raise ValueError("gram must be positive semi-definite") from None
    # trace((K + ridge I)^-1) is the squared norm of the inverse factor: no eigenvalues needed.
    inverse, _ = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)
    return max(0.0, float(n - ridge * np.einsum("ij,ij->", inverse, inverse)))


def thresholds(n: int, k: int, dimension: float = math.inf) -> Thresholds:
    """Return the paper's landmark counts for n points, k clusters and an effective dimension.

    Examples
    --------
    >>> thresholds(4096, 16, dimension=10)
    Thresholds(theorem_4=160.0, worst_case=256.0, corollary_3=64.0)
    """
    _require_positive(n=n, k=k, dimension=dimension)
    return Thresholds(math.sqrt(n / k) * min(k, dimension), math.sqrt(n * k), math.sqrt(n))


def expected_gap_bound(gram: ArrayLike, k: int, m: int) -> float:
    r"""Bound the expected approximation error, using the :func:`effective_dimension` of ``gram``.

    .. math:: \min\Big\{\frac km,\ \frac{2\,\Xi(n/(m+1))}{m+1}\Big\}
    """
    _require_positive(k=k, m=m)
    matrix = _as_gram(gram)
    largest = matrix.diagonal().max()
    if largest > 1 + 1e-6:
        raise ValueError(f"the bound needs kernel(x, x) <= 1, got {largest:g}; rescale the kernel")
    return min(k / m, 2 * effective_dimension(matrix, len(matrix) / (m + 1)) / (m + 1))


def gap_bound(k: int, m: int, dimension: float, delta: float) -> float:
    r"""Bound the approximation error with probability at least ``1 - delta`` (Lemma 8).

    .. math:: \frac{2\min\{k, 2\,\Xi\}}{\lfloor m / \lceil\log_2(1/\delta)\rceil \rfloor}

    ``dimension`` is the effective dimension at ridge 1, and m is at most the sample size.
    The bound is infinite when there are fewer than ``log2(1 / delta)`` landmarks.

    Examples
    --------
    >>> gap_bound(k=10, m=1000, dimension=50, delta=1 / 32)
    0.1
    """
    _require_positive(k=k, m=m, dimension=dimension)
    if not 0 < delta < 1:
        raise ValueError(f"delta must lie strictly between 0 and 1, got {delta}")
    batch_size = m // math.ceil(-math.log2(delta))
    return 2 * min(k, 2 * dimension) / batch_size if batch_size else math.inf


def decay_gap_bound(m: int, c: float, alpha: float) -> float:
    r"""Bound the expected approximation error when the eigenvalues decay polynomially.

    If eigenvalue i of :math:`K/n` is at most :math:`c\,i^{-\alpha}`, the bound is

    .. math:: \frac{2\alpha}{\alpha-1} \cdot \frac{c^{1/\alpha}}{(m+1)^{1-1/\alpha}}
    """
    _require_positive(m=m, c=c)
    if not alpha > 1:
        raise ValueError(f"alpha must exceed 1, got {alpha}")
    return float(2 * alpha / (alpha - 1) * (c * (m + 1)) ** (1 / alpha) / (m + 1))


def missed_mass(masses: ArrayLike, m: int) -> float:
    r"""Return the expected mass of the atoms that m independent draws all miss.

    .. math:: \sum_j p_j (1 - p_j)^m

    With orthonormal atoms and one cluster for each, this bounds from below the excess risk of
    any centres in the span of the draws.

    Examples
    --------
    >>> missed_mass([0.5, 0.5], m=3)
    0.125
    """
    _require_positive(m=m)
    p = np.asarray(masses, dtype=float)
    if p.ndim != 1 or (p < 0).any() or not math.isclose(p.sum(), 1):
        raise ValueError("masses must be a list of non-negative numbers that sum to 1")
    return float(p @ (1 - p) ** m)


def projected_gram(gram: ArrayLike, landmarks: ArrayLike) -> NDArray[np.float64]:
    """Return the Gram matrix of the points after projection on the span of some of them.

    Parameters
    ----------
    gram : array of shape (n, n)
        The Gram matrix of the points.
    landmarks : array of m integers
        Row numbers of the landmarks. Repeats are harmless.
    """
    rows = np.asarray(landmarks)
    columns = _as_gram(gram)[:, rows]
    # Eigenvalues this small are rounding errors of a singular matrix; inverting them is noise.
    return np.asarray(columns @ linalg.pinvh(columns[rows], rtol=1e-12) @ columns.T)


def _as_gram(gram: ArrayLike) -> NDArray[np.float64]:
    matrix = np.asarray(gram, dtype=float)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.size == 0:
        raise ValueError(f"gram must be a square matrix, got shape {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise ValueError("gram contains NaN or infinity")
    return matrix


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        if not value > 0:
            raise ValueError(f"{name} must be positive, got {value}")
