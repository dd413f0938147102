"""The linear smoothers that backfitting uses.

A smoother takes a vector r to coefficients `weigh @ r`, and those to the curve `rows @ coef`, which
has mean zero over the cases. So its matrix is S = rows @ weigh, though that is never formed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from regteach.design import Array
from regteach.design.arguments import count
from regteach.estimators.additive.local import local_fit, local_weights
from regteach.estimators.additive.splines import natural_spline, shrinkage_for, spread_knots
from regteach.estimators.linear.qr import factor

Basis = Callable[[Array], Array]  # from a term's (n, q) columns to (n, k) basis functions


@dataclass(frozen=True, eq=False)
class Smoother:
    rows: Array  # (n, k)
    weigh: Array  # (k, n)
    curve: Callable[[Array, Array], Array]  # the term's columns at any cases, and coefficients

    @cached_property
    def df(self) -> float:
        """The trace of S."""
        return float(np.einsum("ik,ki", self.rows, self.weigh))


def projection(X: Array, basis: Basis = np.asarray) -> Smoother:
    """Least squares on basis functions, by default the columns themselves: S = UU'."""
    B = basis(X)
    qr = factor(np.column_stack([np.ones(len(B)), B]), np.zeros(len(B)))
    to_U = qr.spread(qr.R_inverse[:, 1:], 0.0)  # every column of Q but the constant one
    return _orthogonal(basis, B, to_U[1:], np.ones(qr.rank - 1))


def regression_spline(X: Array, df: float) -> Smoother:
    """Least squares on the natural cubic splines with df + 1 knots."""
    knots = spread_knots(X[:, 0], count(df, "df") + 1)
    if len(knots) < 3:
        return projection(X)
    return projection(X, _spline_basis(knots)[0])


def smoothing_spline(X: Array, df: float) -> Smoother:
    """The spline that minimises ||r - f||^2 + lam * (integral of f''^2), with lam set by df.

    Choose orthonormal columns U in which the penalty is diagonal, with entries d. Then this is
    ridge regression, S = U diag(1 / (1 + lam d)) U'. The straight line has d = 0.
    """
    knots = spread_knots(X[:, 0], max(10, ceil(2.5 * df)))
    if df == 1 or df >= len(knots) - 1:
        return regression_spline(X, ceil(df))
    basis, roughness = _spline_basis(knots)
    B = basis(X)
    R_inverse = np.linalg.inv(np.linalg.qr(B - B.mean(axis=0), mode="r"))
    _, root_d, Vt = np.linalg.svd(roughness @ R_inverse)
    return _orthogonal(basis, B, R_inverse @ Vt.T, np.r_[shrinkage_for(root_d**2, df - 1), 1])


def local_line(X: Array, bandwidth: float) -> Smoother:
    """Local linear regression, with a bandwidth in standard deviations of x."""
    if len(spread_knots(X[:, 0], 3)) < 3:
        return projection(X)
    x, h = X[:, 0], bandwidth * X.std()
    S = local_weights(x, x, h, 1)
    mean = S.mean(axis=0)
    return Smoother(
        S - mean, np.eye(len(x)), lambda X, r: local_fit(x, r, X[:, 0], h, 1) - mean @ r
    )


def _spline_basis(knots: Array) -> tuple[Basis, Array]:
    """A basis and its roughness, free of the units of x. A centred curve can spare one height."""
    start, span = knots[0], np.ptp(knots)
    spline = natural_spline((knots - start) / span)
    return lambda X: spline((X[:, 0] - start) / span)[:, 1:], spline.roughness[:, 1:]


def _orthogonal(basis: Basis, B: Array, to_U: Array, shrinkage: Array) -> Smoother:
    """S = U diag(shrinkage) U', where U is the centred basis B times to_U."""
    mean = B.mean(axis=0)
    Ut = to_U.T @ (B - mean).T
    return Smoother(Ut.T, shrinkage[:, None] * Ut, lambda X, c: (basis(X) - mean) @ (to_U @ c))
