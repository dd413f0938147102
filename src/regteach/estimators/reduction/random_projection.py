"""Random projections, and the Johnson-Lindenstrauss bound on how they distort distances.

If R is p x k with independent N(0, 1/k) entries, ||R'v||^2 / ||v||^2 is chi-square on k degrees
of freedom, divided by k, for every v. It strays from 1 by more than eps with probability at most
2 exp(-k (eps^2 / 4 - eps^3 / 6)), whatever p is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regteach.design import Array, Data, Seed
from regteach.design.arguments import count, fraction
from regteach.design.columns import read_columns, read_like, read_matrix
from regteach.design.finite import checked_product
from regteach.display import Result, Summary

MOST_ENTRIES = 250_000_000  # of R: 2 GB
MOST_CASES = 10_000  # for all pairs: 400 MB


def jl_dimension(n: int, eps: float, failure: float = 0.05) -> int:
    r"""The least k with :math:`k \ge 2 \log(n (n - 1) / failure) / (eps^2 / 2 - eps^3 / 3)`.

    A random projection to k dimensions then keeps every squared distance among n points within
    a factor 1 - eps to 1 + eps, except with probability at most `failure`.

    >>> jl_dimension(1000, 0.5)
    404
    """
    n, eps, failure = count(n, "n", 2), fraction(eps, "eps"), fraction(failure, "failure")
    return math.ceil(2 * math.log(n * (n - 1) / failure) / (eps**2 / 2 - eps**3 / 3))


@dataclass(frozen=True, eq=False, repr=False)
class RandomProjection(Result):
    """The (p, k) matrix `R`, and the (n, k) array `projected`, which is X R."""

    R: Array
    projected: Array
    labels: Sequence[Any] | None

    def scores(self, new: Data = None) -> Array:
        """New cases projected by the same matrix or, without `new`, the original ones."""
        if new is None:
            return self.projected
        columns = read_like(new, self.labels, len(self.R), check=False)
        return checked_product(columns, lambda X: X @ self.R)

    def summary(self) -> Summary:
        (p, k), n = self.R.shape, len(self.projected)
        spread = f"Each squared distance is multiplied by 1, give or take {math.sqrt(2 / k):.3f}."
        return Summary(f"Random projection of {n} cases from {p} dimensions to {k}", [spread])


def random_projection(X: Data, k: int, *, rng: Seed = None) -> RandomProjection:
    """X R, where R has independent N(0, 1/k) entries.

    Parameters
    ----------
    X : (n, p) array or frame
        Used as given, since the distances to keep are those of X.
    k : int
        The number of dimensions to keep. `jl_dimension` gives a safe one.

    Returns
    -------
    RandomProjection
        `R`, and `scores(new)`; ``scores()`` has shape (n, k).

    Examples
    --------
    >>> X = np.eye(500)[:20]
    >>> scores = random_projection(X, jl_dimension(20, 0.5), rng=0).scores()
    >>> bool(abs(distance_ratios(X, scores) - 1).max() < 0.5)
    True
    """
    values = read_matrix(X, "X")
    k = count(k, "k", 1, MOST_ENTRIES // max(values.shape))
    R = np.random.default_rng(rng).standard_normal((values.shape[1], k))
    R *= 1 / math.sqrt(k)
    return RandomProjection(R, values @ R, read_columns(X, "X").labels)


def distance_ratios(X: Data, scores: Data) -> Array:
    """Each pair's squared distance in `scores` over that in X, for pairs that differ in X.

    >>> distance_ratios([[0, 0], [3, 4]], [0, 4])
    array([0.64])
    """
    from scipy.spatial.distance import pdist

    A, B = read_matrix(X, "X"), read_matrix(scores, "scores")
    if len(A) != len(B):
        raise ValueError(f"X has {len(A)} rows but scores has {len(B)}; they must match.")
    if len(A) > MOST_CASES:
        raise ValueError(f"X has {len(A):,} rows, and all pairs stop at {MOST_CASES:,}. Sample it.")
    before, after = (pdist(np.ascontiguousarray(M), "sqeuclidean") for M in (A, B))
    return after[before > 0] / before[before > 0]
