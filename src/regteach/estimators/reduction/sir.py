"""Sliced inverse regression: the directions along which the mean of x moves with y.

Whiten x to z, cut the cases into slices by y, and take the leading eigenvectors of

    M = sum over slices h of (n_h / n) m_h m_h',    m_h = the mean of z in slice h.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc

from regteach.design import Array, Data, Missing
from regteach.design.arguments import count, fraction
from regteach.estimators.reduction.result import Reduction, by_dimension
from regteach.estimators.reduction.whitening import principal_axes, read_regression, whitener


def slice_directions(X: Array, labels: NDArray[np.intp], W: Array) -> tuple[Array, Array]:
    """The eigenvalues of M, largest first, and its eigenvectors taken back to the scale of X."""
    sizes = np.bincount(labels)
    shares = sizes / len(X)
    means = np.array([np.bincount(labels, column) for column in X.T]) / sizes
    m = (means.T - means.dot(shares)).dot(W)  # whitening the means gives the means of the whitened
    eigenvalues, V = principal_axes(np.sqrt(shares[:, None]) * m)
    most = len(sizes) - 1  # the means average to zero, which costs one dimension
    return eigenvalues[:most], W.dot(V[:, :most])


def dimension_tests(eigenvalues: Array, n: int, p: int, slices: int) -> tuple[Array, Array, Array]:
    """Statistic, degrees of freedom and p-value for "d directions suffice", d = 0, 1, ...

    If they do, and x is normal, n times the sum of the other eigenvalues is near chi-square.
    """
    d = np.arange(len(eigenvalues))
    statistic, df = n * eigenvalues[::-1].cumsum()[::-1], (p - d) * (slices - d - 1.0)
    return statistic, df, chdtrc(df, statistic)


def slice_cases(y: Array, slices: int) -> NDArray[np.intp]:
    """Each case's slice, from 0. Slices are as equal as they can be with ties kept together."""
    n, ordered = len(y), np.sort(y)
    cuts = ordered[:-1][ordered[:-1] < ordered[1:]]  # every value but the largest
    if len(cuts) >= slices:
        ends = ordered[np.arange(n - 1, n * (slices - 1), n) // slices]
        cuts = np.array(sorted(set(np.minimum(ends, cuts[-1]).tolist())))
    return cuts.searchsorted(y)


@dataclass(frozen=True, eq=False, repr=False)
class SlicedReduction(Reduction):
    """An eigenvalue is the share of its direction's variance that lies between the slices."""

    eigenvalues: Array
    labels: NDArray[np.intp]

    @property
    def slice_sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.labels)

    @property
    def dimensions(self) -> pd.DataFrame:
        """One test a row, of the hypothesis that d directions suffice."""
        p, slices = int(np.sum(~self.unused)), len(self.slice_sizes)
        statistic, df, p_value = dimension_tests(self.eigenvalues, self.design.n, p, slices)
        return by_dimension(
            next_eigenvalue=self.eigenvalues, statistic=statistic, df=df.astype(int), p=p_value
        )

    def describe(self) -> tuple[str, str]:
        rule = "A small p says that d directions are not enough. It assumes normal predictors."
        return f"Sliced inverse regression on {len(self.slice_sizes)} slices", rule


def sir(
    X: Data,
    y: Data,
    d: int | None = None,
    slices: int = 10,
    *,
    level: float = 0.05,
    classify: bool = False,
    missing: Missing = "raise",
) -> SlicedReduction:
    r"""The b that maximise :math:`\mathrm{Var}(E[b^T x \mid slice]) / \mathrm{Var}(b^T x)`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    d : int, optional
        The number of directions. By default, the first d that the test does not reject at
        `level`, which may be 0.
    slices : int
        Ties can leave fewer. A response with no more values than this gets a slice for each.
    classify : bool
        Read y as labels, with one slice a class.
    missing : "raise" or "drop"

    Returns
    -------
    SlicedReduction
        `directions`, `eigenvalues`, the tests in `dimensions`, `scores(new)` and `plot()`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(2000, 3))
    >>> sir(X, np.exp(3 * X[:, 0] + 4 * X[:, 1])).B.round(1) + 0.0
    array([[0.6],
           [0.8],
           [0. ]])
    """
    design, level = read_regression(X, y, classify, missing), fraction(level, "level")
    labels = slice_cases(design.y, design.n if classify else count(slices, "slices", 2))
    slices = labels.item(labels.argmax()) + 1
    if slices > design.n / 2:
        raise ValueError(f"{slices} slices of {design.n} cases leave under two a slice; use fewer.")
    W, unused = whitener(design, slices - 1)
    eigenvalues, B = slice_directions(design.predictors, labels, W)
    if d is None:
        *_, p_values = dimension_tests(eigenvalues, design.n, W.shape[1], slices)
        d = next((d for d, p in enumerate(p_values) if p >= level), len(p_values))
    else:
        d = count(d, f"With {slices} slices and {W.shape[1]} predictors, d", 1, len(eigenvalues))
    return SlicedReduction(design, B[:, :d], unused, eigenvalues, labels)
