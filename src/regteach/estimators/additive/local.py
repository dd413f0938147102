"""Local regression: at each point, fit a mean or a line to the cases nearby."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regteach.design import Array, Data, Missing, make_design
from regteach.design.arguments import count, positive
from regteach.design.columns import read_vector
from regteach.design.finite import require_finite
from regteach.display import Summary, number
from regteach.estimators.fit import Fit
from regteach.progress_bar import progress

Positions = NDArray[np.intp]
MOST_CASES = 5_000  # every case weighs on every other, so the work grows as n squared


def local_weights(
    x: Array, at: Array, h: float, degree: int, omit: Positions | None = None
) -> Array:
    """Row k holds the weight of each y_i in the fit at at[k], which leaves out case omit[k].

    With Gaussian weights w that sum to 1, and m and v the weighted mean and variance of x, the
    local mean gives y_i the weight w_i, and the local line w_i (1 + (at - m)(x_i - m) / v).
    """
    rows, w = np.arange(len(at)), -0.5 * ((x - at[:, None]) / h) ** 2
    if omit is not None:
        w[rows, omit] = -np.inf
    nearest = w.argmax(axis=1)
    # Relative to the nearest case, and with a floor, the weights cannot all underflow to zero.
    w = np.exp(np.maximum(w - w[rows, nearest, None], -500))
    if omit is not None:
        w[rows, omit] = 0
    w /= w.sum(axis=1, keepdims=True)
    if degree == 0:
        return w
    u = (x - x[nearest, None]) / h  # from the nearest case, a tiny m does not round away
    m = np.vecdot(w, u)
    u -= m[:, None]
    wu = w * u
    v = np.vecdot(wu, u)
    slope = ((at - x[nearest]) / h - m) / np.where(v > 0, v, np.inf)
    return w + slope[:, None] * wu


def local_fit(x: Array, y: Array, at: Array, h: float, degree: int) -> Array:
    """The fit at each of `at`, holding only a few rows of weights at a time."""
    return np.concatenate([local_weights(x, at[k], h, degree) @ y for k in _blocks(at, x)])


def leave_one_out(x: Array, y: Array, h: float, degree: int) -> float:
    """The mean squared error when each case is predicted from the others."""
    errors = [y[k] - local_weights(x, x[k], h, degree, omit=k) @ y for k in _blocks(x, x)]
    return float(np.mean(np.concatenate(errors) ** 2))


def local_regression(
    X: Data, y: Data, bandwidth: float | None = None, degree: int = 1, *, missing: Missing = "raise"
) -> "LocalFit":
    r"""Smooth y against one predictor, by a local mean or a local line.

    The fit at :math:`x_0` is the :math:`a` that minimises, with :math:`b = 0` for a local mean,
    :math:`\sum_i \exp(-(x_i - x_0)^2 / 2h^2)\,(y_i - a - b(x_i - x_0))^2`.

    Parameters
    ----------
    X, y : two (n,) arrays, or a formula with one predictor and a DataFrame
    bandwidth : float, optional
        h, in the units of x. By default, the one with the least leave-one-out error among 25 that
        run from 1/200 of the range of x to twice its range.
    degree : 0 or 1
        A local mean (Nadaraya-Watson) or a local line.

    Examples
    --------
    >>> fit = local_regression([0, 1, 2, 3], [1, 3, 5, 7], bandwidth=1)
    >>> fit.predict([1.5, 4]).round(6).tolist()
    [4.0, 9.0]
    """
    design = make_design(X, y, missing=missing)
    degree = count(degree, "degree", 0, 1)
    if (p := design.predictors.shape[1]) != 1:
        raise ValueError(f"Local regression takes one predictor; got {p}. Use rt.additive_model.")
    x = design.predictors[:, 0]
    require_few_cases(design.n)
    if np.ptp(x) == 0:
        raise ValueError(f"{design.names[-1]} is constant, so there is nothing to smooth against.")
    if bandwidth is None:
        grid = np.ptp(x) * np.geomspace(2, 1 / 200, 25)
        steps = progress(grid, len(grid), "Choosing the bandwidth")
        bandwidth = grid[np.argmin([leave_one_out(x, design.y, h, degree) for h in steps])]
    return LocalFit(design, positive(bandwidth, "bandwidth"), degree)


def smoother_matrix(x: Data, bandwidth: float, degree: int = 1) -> Array:
    """The (n, n) matrix S for which local regression's fitted values are S y.

    >>> smoother_matrix([0, 1], bandwidth=1, degree=0).round(2)
    array([[0.62, 0.38],
           [0.38, 0.62]])
    """
    column = read_vector(x, "x")
    require_finite(column, "x")
    x = column.values[:, 0].astype(float)
    require_few_cases(count(len(x), "The length of x"))
    return local_weights(x, x, positive(bandwidth, "bandwidth"), count(degree, "degree", 0, 1))


@dataclass(frozen=True, eq=False, repr=False)
class LocalFit(Fit):
    bandwidth: float
    degree: int

    @property
    def x(self) -> Array:
        return self.design.predictors[:, 0]

    def mean_at(self, X: Array) -> Array:
        return local_fit(self.x, self.design.y, X[:, -1], self.bandwidth, self.degree)

    @cached_property
    def df(self) -> float:
        """The trace of the smoother matrix."""
        x, h = self.x, self.bandwidth
        return sum(local_weights(x, x[k], h, self.degree)[:, k].trace() for k in _blocks(x, x))

    @cached_property
    def loo_mse(self) -> float:
        return leave_one_out(self.x, self.design.y, self.bandwidth, self.degree)

    def summary(self) -> Summary:
        table = pd.DataFrame({"bandwidth": self.bandwidth, "df": self.df}, self.design.names[-1:])
        error = f"Leave-one-out mean squared error {number(self.loo_mse)}"
        return Summary(self.heading(f"Local {('mean', 'line')[self.degree]}"), [table, error])


def require_few_cases(n: int) -> None:
    if n > MOST_CASES:
        raise ValueError(
            f"Local regression takes at most {MOST_CASES:,} cases; got {n:,}. "
            "The splines of rt.additive_model have no such limit."
        )


def _blocks(at: Array, x: Array) -> list[Positions]:
    """Positions in `at`, in blocks whose weights stay in the processor's cache."""
    return np.array_split(np.arange(len(at)), 1 + len(at) * len(x) // 2**14)
