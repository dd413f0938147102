"""Generalised least squares: whiten the errors, then fit by ordinary least squares."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import blas

from regteach.design import Array, Data, Design, Missing, make_design
from regteach.design.columns import read_like
from regteach.display import Summary
from regteach.estimators.linear.covariance import cholesky, read_covariance
from regteach.estimators.linear.ols import fit_least_squares
from regteach.estimators.linear.result import LeastSquaresFit
from regteach.estimators.threads import LARGE_MATRIX, one_thread


def gls(
    X: Data, y: Data, cov: Data, intercept: bool = True, *, missing: Missing = "raise"
) -> LeastSquaresFit:
    r"""The b that minimises :math:`(y - Xb)^T \Omega^{-1} (y - Xb)`.

    If the errors have covariance :math:`\sigma^2 \Omega` and :math:`\Omega = LL^T`, then those of
    :math:`L^{-1} y` are uncorrelated, with variance :math:`\sigma^2`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    cov : (n, n) positive definite matrix, or the (n,) variances of uncorrelated errors
        It need be right only up to a constant. For AR(1) errors, `gls_ar1` needs no matrix.
    intercept : bool
    missing : "raise" or "drop"
        A case that is dropped takes its row and column of `cov` with it.

    Returns
    -------
    LeastSquaresFit
        Its residuals are y - Xb. Give ``fit.whitened`` to the diagnostics.

    Examples
    --------
    >>> cov = [[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]]
    >>> gls([0, 1, 2], [1, 2, 6], cov).coef.round(3).to_dict()
    {'Intercept': 1.0, 'x1': 2.125}
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    omega = read_covariance(cov, design, X, y)
    if omega.ndim == 1:
        return fit_least_squares(replace(design, weights=1 / omega))
    with one_thread(omega.size, LARGE_MATRIX):
        L = cholesky(omega)
        white = blas.dtrsm(1.0, L, side_by_side(design), lower=True, overwrite_b=True)
    return fit_whitened(design, white, L.diagonal().copy())


@dataclass(frozen=True, eq=False, repr=False)
class GLSFit(LeastSquaresFit):
    """The result of `gls`. Sums of squares, R-squared and tests are those of the whitened rows."""

    white: LeastSquaresFit  # without labels
    innovation_sd: Array  # its product is det L

    @cached_property
    def whitened(self) -> LeastSquaresFit:
        design = self.design
        labelled = replace(
            self.white.design,
            response=f"whitened {design.response}",
            read_new=partial(read_like, labels=None, p=len(self.b)),
            labels=design.names.tolist(),
            cases=design.cases,
            formula_terms=design.terms,
        )
        return replace(self.white, design=labelled)

    @property
    def loglik(self) -> float:
        return self.white.loglik - float(np.log(self.innovation_sd).sum())

    @property
    def leverage(self) -> pd.Series:
        """The leverages of the whitened rows."""
        return self.whitened.leverage

    def _noise_factor(self, new: Data, weights: Data, n: int) -> Array | float:
        raise ValueError(
            "A prediction interval would need the covariance of the new error with the fitted "
            'ones. kind="confidence" gives the interval for the mean.'
        )

    def summary(self) -> Summary:
        return Summary(self.heading("Generalised least squares"), super().summary().parts)


def side_by_side(design: Design) -> Array:
    """A new [X y], stored by column."""
    return np.concatenate([design.X.T, design.y[None]]).T


def fit_whitened(
    design: Design, white: Array, sd: Array, kind: type[GLSFit] = GLSFit, *more: Any
) -> Any:
    """Fit the whitened [X y], in which the intercept's column is a column like any other."""
    fit = fit_least_squares(Design(white[:, :-1], white[:, -1], False, "y", design.read_new))
    return kind(design, fit.b, fit.qr, fit.rss, None, fit, sd, *more)
