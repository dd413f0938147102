"""How good a choice of factors is: estimated from the data, or exactly when the truth is known.

Each function takes a (k, r) array of factors f, or of remainders g = 1 - f, and gives k numbers.
"""

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design
from regteach.design.arrays import row_blocks
from regteach.design.columns import read_vector
from regteach.design.finite import require_finite
from regteach.estimators.shrinkage.spectrum import Spectrum


def rss(svd: Spectrum, g: Array) -> Array:
    """The residuals are those of least squares plus U (g c), and the two are orthogonal."""
    return svd.unreachable @ svd.unreachable + g**2 @ svd.c**2


def gcv(svd: Spectrum, g: Array) -> Array:
    """(RSS / n) / (1 - tr H / n)^2, where H includes the intercept; NaN if tr H = n."""
    n, trace_left = len(svd.y), svd.spare + g.sum(axis=1)  # tr(I - H)
    return n * rss(svd, g) / np.where(trace_left > 0, trace_left, np.nan) ** 2


def leave_one_out(svd: Spectrum, g: Array) -> Array:
    """The mean of (e_i / (1 - h_i))^2; NaN if some h_i is 1.

    Both e and 1 - h are built up from their least-squares values by adding what the shrinkage
    gives back. Subtracting from y and from 1 would cancel badly when the fit nearly interpolates.
    """
    n, total, given_back = len(svd.y), np.zeros(len(g)), (g * svd.c).T
    for rows in row_blocks(n, max(g.shape)):
        U = svd.U.rows(rows)
        U2 = U**2
        slack = 1 - svd.intercept / n - U2.sum(axis=1)  # 1 - h for least squares
        free = (slack > 1e-9) & (svd.spare > 0)  # any other case is fitted exactly
        e = U @ given_back + (free * svd.unreachable[rows])[:, None]
        room = U2 @ g.T + (free * slack)[:, None]
        with np.errstate(invalid="ignore", divide="ignore"):
            e /= room
        total += np.einsum("ik,ik->k", e, e)
    return total / n


def coefficient_risk(svd: Spectrum, f: Array, theta: Array, sigma: float) -> tuple[Array, Array]:
    """The squared bias and the variance, summed over the coefficients on Z.

    Coordinate j of the estimate has mean f_j alpha_j, where alpha = V'theta, and variance
    sigma^2 f_j^2 / d_j^2. Any part of theta outside the span of V is estimated by 0.
    """
    alpha = svd.V.coordinates(theta)
    unseen = theta - svd.V.combine(alpha)
    return (1 - f) ** 2 @ alpha**2 + unseen @ unseen, sigma**2 * f**2 @ svd.d**-2


def fitted_risk(svd: Spectrum, f: Array, theta: Array, sigma: float) -> tuple[Array, Array]:
    """The squared bias and the variance of the fitted values, averaged over the cases."""
    n, signal = len(svd.y), svd.d * svd.V.coordinates(theta)
    return (1 - f) ** 2 @ signal**2 / n, sigma**2 * (svd.intercept + (f**2).sum(axis=1)) / n


def read_truth(beta: Data, design: Design) -> Array:
    """True coefficients, one for each column of X. A Series with their names goes by name."""
    if isinstance(beta, pd.Series) and set(beta.index) == set(design.names):
        beta = beta[design.names]
    column = read_vector(beta, "beta")
    require_finite(column, "beta")
    if len(column.values) != design.X.shape[1]:
        first = ", with the intercept first" if design.intercept else ""
        raise ValueError(
            f"beta must have {design.X.shape[1]} entries{first}; it has {len(column.values)}."
        )
    return column.values[:, 0].astype(float)
