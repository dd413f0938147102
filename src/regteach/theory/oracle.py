"""The lasso and the adaptive lasso, against an oracle who is told the support.

Three independent predictors have coefficients (2, 1, 1). A fourth, the decoy, has none, and has
the same correlation with each of the three. The lasso can find the signed support reliably only
if three times that correlation is below 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from regteach.design import Array, Seed
from regteach.design.arguments import count
from regteach.display import Result, Summary, plotter
from regteach.progress_bar import progress

BETA = np.array([2.0, 1.0, 1.0, 0.0])
METHODS = ("lasso", "adaptive lasso", "least squares", "oracle")


def _estimates(gram: Array, n: int) -> Array:
    """Each method's estimate, for a stack of matrices [X y]'[X y]: (methods, reps, 4)."""
    from regteach.estimators.sparse.descent import coordinate_descent  # numba is slow to import

    T: Any = np.linalg.cholesky(gram, upper=True)  # four rows that stand in for the n cases
    R, z = T[:, :4, :4], T[:, :4, 4]
    full, oracle = np.linalg.solve(R, z[..., None])[..., 0], np.zeros_like(z)
    oracle[:, :3] = np.linalg.solve(R[:, :3, :3], z[:, :3, None])[..., 0]
    stretch = np.abs(full)
    plain = coordinate_descent(R, z, 2 * n**0.7)
    adaptive = stretch * coordinate_descent(R * stretch[:, None], z, 2 * n**0.3)
    return np.array([plain, adaptive, full, oracle])


def draw_with_decoy(rng: np.random.Generator, n: int, correlation: float) -> Array:
    """n cases, as the five columns of [X y]. Each predictor, and the noise, has variance 1."""
    mixing = np.eye(5)
    mixing[:4, 3] = [correlation] * 3 + [np.sqrt(1 - 3 * correlation**2)]
    mixing[:4, 4] = BETA
    return rng.standard_normal((n, 5)) @ mixing


def oracle_comparison(
    ns: Sequence[int] = (25, 100, 400, 1600, 6400),
    correlation: float = 0.45,
    reps: int = 500,
    *,
    rng: Seed = None,
) -> "OracleComparison":
    r"""Estimate four coefficients by four methods, `reps` times at each n.

    The lasso has :math:`\lambda = 2n^{0.7}`, which outgrows the noise, as selection requires. The
    adaptive lasso has :math:`\lambda = 2n^{0.3}` and a least-squares pilot. The columns are
    neither centred nor scaled. A trial's data sets share their first rows.

    Examples
    --------
    >>> oracle_comparison([400], reps=50, rng=0).selection.columns.tolist()
    ['lasso', 'adaptive lasso', 'least squares', 'oracle']
    """
    sizes = np.unique([count(n, "Each n", 10, 10**6) for n in np.ravel(ns).tolist()])
    if not len(sizes):
        raise ValueError("Give at least one n.")
    if not isinstance(correlation, Real) or not abs(float(correlation)) <= 0.55:
        raise ValueError(f"correlation must be from -0.55 to 0.55; got {correlation!r}.")
    reps, rng = count(reps, "reps", 1, 100_000), np.random.default_rng(rng)
    added = np.empty((len(sizes), reps, 5, 5))
    for rep in progress(range(reps), reps, "Drawing data sets"):
        blocks = np.split(draw_with_decoy(rng, sizes[-1], correlation), sizes[:-1])
        added[:, rep] = [block.T @ block for block in blocks]
    grams = np.cumsum(added, axis=0)
    return OracleComparison(sizes, np.array(list(map(_estimates, grams, sizes))), correlation)


@dataclass(frozen=True, eq=False, repr=False)
class OracleComparison(Result):
    """The result of `oracle_comparison`. `estimates` is by n, method, trial and coefficient."""

    n: Any
    estimates: Array
    correlation: float

    @property
    def selection(self) -> pd.DataFrame:
        """The share of trials with the right signed support."""
        return self._by_method((np.sign(self.estimates) == np.sign(BETA)).all(axis=-1))

    @property
    def error(self) -> pd.DataFrame:
        """n times the mean of ||b - beta||^2. For the oracle it tends to 3."""
        return self._by_method(self.n[:, None, None] * ((self.estimates - BETA) ** 2).sum(axis=-1))

    def _by_method(self, values: Any) -> pd.DataFrame:
        return pd.DataFrame(values.mean(axis=-1), pd.Index(self.n, name="n"), list(METHODS))

    def plot(self, ax: Any = None, *, aim: str = "selection") -> Any:
        """Draw the "selection" or the "error" of each method against n."""
        if aim not in ("selection", "error"):
            raise ValueError(f'aim must be "selection" or "error"; got {aim!r}.')
        return plotter("oracle_curves")(self, ax, aim=aim)

    def summary(self) -> Summary:
        title = f"{self.estimates.shape[2]} trials; the decoy's correlation is {self.correlation:g}"
        parts: list[Any] = ["Right signed support", self.selection, "n x squared error", self.error]
        return Summary(title, parts)
