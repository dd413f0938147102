r"""Maximum likelihood for y = X beta + sigma u, where u has a known density f.

With :math:`\rho = -\log f`, minus the log likelihood is

.. math:: n \log \sigma + \sum_i \rho((y_i - x_i^T b) / \sigma).

In b this is an M-estimate. In sigma, the derivative is 0 where the mean of :math:`u \psi(u)` is 1.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from regteach.design import Array, Data, Missing, make_design
from regteach.display import Summary, number
from regteach.estimators.robust import densities
from regteach.estimators.robust.batches import Solution, column, orthonormal
from regteach.estimators.robust.densities import Pareto
from regteach.estimators.robust.losses import Curve, Loss
from regteach.estimators.robust.m_estimate import minimize_loss
from regteach.estimators.robust.m_result import ScaledFit, settle, starting_point
from regteach.estimators.robust.pareto import maximize_pareto


def likelihood_scale(density: Loss, e: Array, s: Array) -> Array:
    """The next scale. If u psi(u) grows as the power k of u, the k-th root of its mean mends s."""
    if density.tau is not None:  # k = 1
        return np.mean(e * density.psi(e), axis=1, keepdims=True)
    u = e / np.maximum(s, 1e-300)
    size = column(np.vecdot(u, density.psi(u))) + 1e-300
    k = 1 + column(np.vecdot(u * density.dpsi(u), u)) / size
    return s * (size / u.shape[1]) ** (1 / np.maximum(k, 2))  # 2 is EM's, safe for heavy tails


def maximize_likelihood(Q: Array, Y: Array, density: Loss, start: Array | None = None) -> Solution:
    """The maximum for each row of Y."""
    if isinstance(density, Pareto):
        if start is not None:
            raise ValueError("Pareto errors take no start: the fit begins under all the cases.")
        return maximize_pareto(Q, Y, density.alpha)
    return minimize_loss(Q, Y, density, partial(likelihood_scale, density), start)


def max_likelihood(
    X: Data,
    y: Data,
    errors: str | Curve = "t",
    *,
    start: Data = None,
    intercept: bool = True,
    missing: Missing = "raise",
    **shape: float,
) -> "LikelihoodFit":
    r"""The b and sigma that maximise :math:`\prod_i f((y_i - x_i^T b) / \sigma) / \sigma`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    errors : name or function
        "normal", "laplace", "t", "contaminated" or "pareto". Or log f, as a function of an array,
        for a density that is positive everywhere and has its one peak at 0.
    start : fit or coefficients, optional
        Where to begin. A heavy-tailed likelihood can have several peaks, and this climbs one.
    **shape
        Held fixed: ``df=5`` for t, ``share=0.05, spread=5`` for contaminated, ``alpha=3`` for
        Pareto.

    Returns
    -------
    LikelihoodFit
        The coefficients with `scale`, `loglik`, `aic`, `se` and `confint()`.

    Examples
    --------
    >>> fit = max_likelihood([0, 1, 2, 3, 4], [0, 1, 7, 3, 4], "laplace")
    >>> round(fit.coef["x1"].item(), 9), round(fit.scale, 9)
    (1.0, 1.0)
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    density = densities.read_density(errors, shape)
    qr, Q = orthonormal(design)
    solution = maximize_likelihood(Q, design.y[None], density, starting_point(start, design, Q))
    return LikelihoodFit(design, *settle(design, qr, solution, density), density)


@dataclass(frozen=True, eq=False, repr=False)
class LikelihoodFit(ScaledFit):
    """The result of `max_likelihood`. `scale` is the standard deviation only for normal errors."""

    density: Loss

    @property
    def loglik(self) -> float:
        if not self.scale:
            return np.inf
        return -float(
            self.design.n * np.log(self.scale) + self.density.rho(self.e / self.scale).sum()
        )

    @property
    def aic(self) -> float:
        """-2 loglik + 2 (p + 1): the scale counts as a parameter, and the fixed shape does not."""
        return -2 * self.loglik + 2 * (self.qr.rank + 1)

    @cached_property
    def _se(self) -> Array:
        """From the inverse of the expected information on c = Rb and sigma together."""
        p = self.qr.rank
        if not self.scale or isinstance(self.density, Pareto):
            return np.full(p, np.nan)
        (on_location, on_both), (_, on_scale) = densities.information(self.density)
        shared = on_both * self.qr.coordinates(self.design.X).sum(axis=0)  # 0 if f is symmetric
        on_c = on_location * np.eye(p) - np.outer(shared, shared) / (self.design.n * on_scale)
        root = self.qr.R_inverse @ np.linalg.cholesky(np.linalg.inv(on_c))
        return self.scale * np.hypot.reduce(root, axis=1, initial=0)

    def summary(self) -> Summary:
        fit = f"Scale {number(self.scale)}, log likelihood {number(self.loglik)}"
        parts = [f"{fit}, AIC {number(self.aic)}", *self._notes()]
        if isinstance(self.density, Pareto):
            parts.append("The peak is on an edge, where normal theory fails, so se is NaN.")
        title = self.heading(f"Maximum likelihood, {self.density.name} errors")
        return Summary(title, [self.table(), *parts])
