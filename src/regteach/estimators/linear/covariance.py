"""Check a covariance that a user gave, pair it with the cases, and factor it."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import issymmetric, lapack

from regteach.design import Array, Data, Design, make_design
from regteach.design.columns import read_columns
from regteach.design.finite import require_finite
from regteach.estimators.linear.qr import EPS

LABELLED = pd.Series, pd.DataFrame


def rows_kept(design: Design, X: Data, y: Data) -> NDArray[np.intp]:
    """Where the fitted cases stood among those given. Labels may repeat, so they cannot tell."""
    rows = np.arange(design.n + design.dropped)
    if not design.dropped:
        return rows
    numbered = make_design(X, y, intercept=design.intercept, weights=rows + 1, missing="drop")
    return np.asarray(numbered.weights, np.intp) - 1


def read_covariance(cov: Data, design: Design, X: Data, y: Data) -> Array:
    """The (n, n) covariance or the (n,) variances of the fitted cases."""
    columns, n, kept = read_columns(cov, "cov"), design.n + design.dropped, rows_kept(design, X, y)
    omega = np.asarray(columns.values, float)
    if not math.isfinite(np.einsum("ij->", omega)):  # no BLAS: numpy's threads slow scipy's
        require_finite(columns, "cov")
    if omega.shape not in ((n, n), (n, 1)):
        raise ValueError(f"cov must have shape ({n}, {n}) or ({n},); it has {np.shape(cov)}.")
    if isinstance(cov, LABELLED) and (isinstance(X, LABELLED) or isinstance(y, LABELLED)):
        axes = cov.axes if omega.shape[1] > 1 else [cov.index]
        if not all(axis[kept].equals(design.index) for axis in axes):
            raise ValueError(
                "cov and the data have different indexes, so their rows may not belong together. "
                "Align them, or pass cov.to_numpy() to pair them by position."
            )
    if omega.shape[1] == 1:
        omega = variances = omega[kept, 0]
    else:
        omega = omega[np.ix_(kept, kept)] if design.dropped else omega
        variances = omega.diagonal()
    if bad := np.count_nonzero(variances <= 0):
        raise ValueError(f"cov is not positive definite: {bad} of its variances are not positive.")
    return omega


def cholesky(omega: Array) -> Array:
    """L, with LL' = omega, in the lower triangle. Rounding is judged whatever the units."""
    sd = np.sqrt(omega.diagonal())
    if not issymmetric(omega) and (np.abs(omega - omega.T) > 1e-8 * np.outer(sd, sd)).any():
        raise ValueError("cov is not symmetric, so it is not a covariance matrix.")
    L, failed_at = lapack.dpotrf(omega.T, lower=True, clean=False)
    lost = L.diagonal() <= sd * (16 * len(L) * EPS) ** 0.5  # a case's sd, given those before it
    if failed_at or np.count_nonzero(lost):
        raise ValueError(
            f"cov is not positive definite: some combination of its first "
            f"{failed_at or lost.argmax() + 1} cases has a variance of zero or less."
        )
    return L
