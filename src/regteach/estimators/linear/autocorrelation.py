r"""Estimate the correlation rho of neighbouring errors, for `gls_ar1`.

With b and sigma at their best for each rho, -2 log likelihood is, up to a constant,

.. math:: n \log RSS(\rho) + \log \det \Omega.

REML has n - p in place of n, and adds :math:`\log \det X^T \Omega^{-1} X`.
"""

import warnings
from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from regteach.design import Array, Design
from regteach.errors import ConvergenceWarning
from regteach.estimators.linear.cases import Cases
from regteach.estimators.linear.ols import fit_least_squares

Method = Literal["reml", "ml", "two-step"]
METHODS = {"reml": "by REML", "ml": "by maximum likelihood", "two-step": "from the OLS residuals"}
REACH = 9  # of arctanh(rho), so |rho| reaches 1 - 3e-8
GRID = np.arange(-REACH, REACH + 1.0)
POWERS = np.arange(3.0)


def estimate_rho(design: Design, gaps: NDArray[np.intp], method: Method) -> float:
    """rho, where `gaps` holds the time from each case to the next."""
    ols, counts = Cases(fit_least_squares(design)), np.bincount(gaps, minlength=2)
    if ols.fit.is_exact or ols.df < 2 or not counts[1]:
        raise ValueError(
            "rho cannot be estimated: that needs a fit that is not exact, two more cases than "
            "columns, and some cases next to each other. Pass rho."
        )
    e = ols.fit.e / ols.fit.rss**0.5
    if method == "two-step":
        return float(e[1:] @ (e[:-1] * (gaps == 1)))

    # [Q e] spans what [X y] does, and is well conditioned. Its whitened cross-products are
    # quadratic in r, so after one pass over the data each trial of rho costs O(p^3).
    Z, (steps,) = np.concatenate([ols.Q, e[:, None]], axis=1), counts.nonzero()
    sums = np.array([_products(Z, gaps == k if len(steps) > 1 else slice(None)) for k in steps])
    first, sums, counts = Z[0, :, None] * Z[0], sums.reshape(3 * len(steps), -1), counts[steps]
    multiples = np.array([0.0] * ols.p + [ols.n] if method == "ml" else [1.0] * ols.p + [ols.df])

    def deviance(angles: Array) -> Array:
        r = np.tanh(angles)[:, None, None] ** steps[:, None]
        variances = 1 - r * r
        weights = ((1 - r) ** POWERS / variances).reshape(len(r), -1)
        L = np.linalg.cholesky(first + weights.dot(sums).reshape(-1, *first.shape))
        # L's diagonal, squared, holds the factors of det X'Omega^-1 X and then the RSS.
        return np.log(L.diagonal(0, 1, 2)).dot(2 * multiples) + np.log(variances[..., 0]).dot(
            counts
        )

    angle = _least(deviance)
    if abs(angle) > REACH - 1:
        warnings.warn(
            f"The likelihood keeps rising as rho nears {np.sign(angle):.0f}, so the errors may not "
            "be stationary, and sigma and the intercept mean little. Try fitting the differences.",
            ConvergenceWarning,
            stacklevel=3,
        )
    return float(np.tanh(angle))


def _least(f: Callable[[Array], Array]) -> float:
    """Where f is least, by ever finer grids and a parabola through each one's lowest point."""
    best, steps = 0.0, [1, 0.1, 1e-3]
    while steps:
        trials = np.minimum(np.maximum(best + steps[0] * GRID, -REACH), REACH)
        values = f(trials).tolist()
        k = values.index(min(values))
        best = trials.item(k)
        if abs(best) == REACH:
            break
        if 0 < k < len(values) - 1:  # if not, the grid slides along to its lower end
            left, right = values[k - 1] - values[k], values[k + 1] - values[k]
            best += steps.pop(0) / 2 * (left - right) / (left + right)
    return best


def _products(Z: Array, pairs: slice | NDArray[np.bool_]) -> list[Array]:
    """The cross-products of z_t - r z_(t-1) over these pairs, by powers of 1 - r."""
    before = Z[:-1][pairs]
    change = Z[1:][pairs] - before
    mixed = change.T @ before
    return [change.T @ change, mixed + mixed.T, before.T @ before]
