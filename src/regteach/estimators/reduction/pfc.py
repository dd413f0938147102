"""Principal fitted components: maximum likelihood in the inverse model

    x = mu + Gamma beta f(y) + error,    error ~ N(0, Delta),    Gamma of shape (p, d).

The sufficient reduction is Gamma' Delta^-1 x. Regress x on f(y), and take the principal
components of the fitted values: of x itself if Delta = sigma^2 I, of whitened x if Delta is free.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import chdtrc, eval_legendre

from regteach.design import Array, Data, Design, Missing
from regteach.design.arguments import count
from regteach.design.arrays import largest, smallest
from regteach.design.columns import read_matrix
from regteach.design.model import with_ones
from regteach.design.scaling import center_and_scale
from regteach.errors import suggest
from regteach.estimators.linear.qr import EPS, factor
from regteach.estimators.reduction.result import Reduction, by_dimension
from regteach.estimators.reduction.whitening import principal_axes, read_regression, whitener


def _unstructured(W: Array, unused: np.ndarray, eigenvalues: Array) -> Array:
    """log det Delta for d = 0, 1, ... Each direction multiplies det Delta by 1 - its eigenvalue."""
    log_det_sigma = -2 * np.log(np.abs(W[~unused].diagonal())).sum()  # W is a triangle
    left = np.maximum(1 - eigenvalues, EPS)  # an exact fit leaves rounding error, of either sign
    return np.concatenate([[log_det_sigma], np.log(left)]).cumsum()


def _isotropic(total: float, p: int, eigenvalues: Array) -> Array:
    """The same. Each direction takes its eigenvalue out of the total variance, p sigma^2."""
    return p * np.log(np.maximum(total - np.r_[0, np.cumsum(eigenvalues)], EPS * total) / p)


def _functions_of_y(design: Design, degree: int, basis: Callable[[Array], Data] | None) -> Array:
    """Centred orthonormal columns that span f(y)."""
    y = design.y
    if basis is not None:
        F = read_matrix(basis(y), "basis(y)")
        if len(F) != len(y):
            raise ValueError(f"basis(y) must have a row for each of {len(y)} cases; got {len(F)}.")
        F = with_ones(F, intercept=True)
    elif design.classes is not None:
        F = with_ones(y[:, None] == np.arange(1, len(design.classes)), intercept=True)
    else:  # the same span as the powers of y, and far better conditioned
        low, high = smallest(y) / 2, largest(y) / 2
        powers = np.arange(count(degree, "degree", 1, 20) + 1)
        F = eval_legendre(powers[:, None], (y - (low + high)) / (high - low)).T
    Q = factor(F, y).coordinates(F)[:, 1:]
    if not Q.size:
        raise ValueError("basis(y) is constant, so it cannot describe how x moves with y.")
    return Q


@dataclass(frozen=True, eq=False, repr=False)
class FittedComponents(Reduction):
    """A fit of p predictors on r functions of y. `logliks` and the rest are for d = 0, 1, ..."""

    covariance: str
    eigenvalues: Array
    p: int
    r: int
    _log_dets: Callable[[Array], Array]

    @property
    def logliks(self) -> Array:
        log_dets = self._log_dets(self.eigenvalues)
        return -self.design.n / 2 * (self.p * (1 + math.log(2 * math.pi)) + log_dets)

    @property
    def parameters(self) -> Array:
        p, d = self.p, np.arange(len(self.eigenvalues) + 1)
        in_delta = 1 if self.covariance == "isotropic" else p * (p + 1) // 2
        return p + in_delta + d * (p + self.r - d)

    @property
    def bics(self) -> Array:
        return -2 * self.logliks + math.log(self.design.n) * self.parameters

    @property
    def dimensions(self) -> pd.DataFrame:
        """Each dimension's AIC and BIC, and its likelihood ratio test against the largest."""
        loglik, k = self.logliks, self.parameters
        statistic, df = 2 * (loglik[-1] - loglik), k[-1] - k
        return by_dimension(
            loglik=loglik,
            aic=-2 * loglik + 2 * k,
            bic=self.bics,
            statistic=statistic,
            df=df,
            p=np.r_[chdtrc(df[:-1], statistic[:-1]), np.nan],
        )

    def describe(self) -> tuple[str, str]:
        rule = "The least BIC suggests d. A small p says that d directions are not enough."
        return f"Principal fitted components, {self.covariance}", rule


def pfc(
    X: Data,
    y: Data,
    d: int | None = None,
    degree: int = 3,
    *,
    covariance: str = "unstructured",
    basis: Callable[[Array], Data] | None = None,
    classify: bool = False,
    missing: Missing = "raise",
) -> FittedComponents:
    r"""Estimate :math:`\Delta^{-1}\Gamma` in :math:`x \sim N(\mu + \Gamma\beta f(y), \Delta)`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    d : int, optional
        The number of directions. By default that with the least BIC, which may be 0.
    degree : int
        f(y) holds the powers of y up to this.
    covariance : "unstructured" or "isotropic"
        Any Delta, or sigma^2 I. The second allows p > n, and needs predictors in one unit.
    basis : function, optional
        Takes y and returns the (n, r) values of f(y), in place of the powers.
    classify : bool
        Read y as labels, and let f(y) hold their indicators.
    missing : "raise" or "drop"

    Returns
    -------
    FittedComponents
        `directions`, `eigenvalues`, the criteria in `dimensions`, `scores(new)` and `plot()`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.normal(size=2000)
    >>> X = np.outer(y**2, [3, 4]) + rng.normal(size=(2000, 2))
    >>> pfc(X, y).B.round(1)
    array([[0.6],
           [0.8]])
    """
    if covariance not in (known := ("unstructured", "isotropic")):
        raise ValueError(f"There is no covariance {covariance!r}. {suggest(covariance, known)}")
    design = read_regression(X, y, classify, missing)
    Q = _functions_of_y(design, degree, basis)
    n, r = Q.shape
    if n < r + 2:
        raise ValueError(f"{r} functions of y would fit {n} cases exactly; use fewer.")

    # Q'X / sqrt(n) is the root of the fitted values' covariance. As Q is centred, X may be shifted.
    if covariance == "unstructured":
        W, unused = whitener(design, r)
        fitted = Q.T.dot((X := design.predictors) - X[0]).dot(W) / n**0.5
        (eigenvalues, V), p = principal_axes(fitted), W.shape[1]
        B, log_dets = W.dot(V), partial(_unstructured, W, unused)
    else:
        centered, *_ = center_and_scale(design, standardize=False)
        fitted, unused = Q.T @ centered / n**0.5, np.count_nonzero(centered, axis=0) == 0
        if not (p := int(np.sum(~unused))):
            raise ValueError("Every predictor is constant, so there is no direction to find.")
        total = float(np.einsum("ij,ij->", centered, centered)) / n
        if not 1e-290 < total < np.inf:
            raise ValueError("The predictors' variances are beyond a float's range. Rescale them.")
        (eigenvalues, B), log_dets = principal_axes(fitted), partial(_isotropic, total, p)

    if d is not None:
        B = B[:, : count(d, f"With {r} functions of y and {p} predictors, d", 1, min(p, r))]
    fit = FittedComponents(design, B, unused, covariance, eigenvalues[:p], p, r, log_dets)
    return replace(fit, basis=B[:, : fit.bics.argmin()]) if d is None else fit
