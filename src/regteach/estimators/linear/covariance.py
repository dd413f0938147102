"""Check a covariance that a user gave, pair it with the cases, and factor it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import lapack

from regteach.design import Array, Data, Design, make_design
from regteach.design.arrays import blocks
from regteach.design.columns import read_columns
from regteach.design.finite import require_finite
from regteach.design.model import Columns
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
    """The (n,) variances of the fitted cases, or their covariance, which `cholesky` checks."""
    columns, n, kept = read_columns(cov, "cov"), design.n + design.dropped, rows_kept(design, X, y)
    omega = np.asarray(columns.values, float)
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
        _check_entries(variances := omega[kept, 0], variances)
        return variances
    return omega[np.ix_(kept, kept)] if design.dropped else omega


def cholesky(omega: Array) -> Array:
    """L, with LL' = omega, in the lower triangle. Rounding is judged whatever the units.

    NaN or infinity breaks the symmetry or the factor, so a sound omega needs no search for them.
    """
    L, failed_at = lapack.dpotrf(omega.T, lower=True, clean=False)
    variances = omega.diagonal()
    if not failed_at:  # each case must keep some variance, given those before it
        sound = L.diagonal() ** 2 > variances * (16 * len(L) * EPS)
        failed_at = 0 if sound[first := sound.argmin()] else first + 1
    if not failed_at and _is_symmetric(omega):
        return L
    _check_entries(omega, variances)
    sd = np.sqrt(variances)
    if (np.abs(omega - omega.T) > 1e-8 * np.outer(sd, sd)).any():
        raise ValueError("cov is not symmetric, so it is not a covariance matrix.")
    if failed_at:
        raise ValueError(
            f"cov is not positive definite: some combination of its first "
            f"{failed_at} cases has a variance of zero or less."
        )
    return L


def _is_symmetric(omega: Array) -> bool:
    """Exactly so. It takes a strip at a time, which stays in the cache when transposed."""
    strips = blocks(len(omega), 128)
    return not any(np.count_nonzero(omega[s.start :, s] != omega[s, s.start :].T) for s in strips)


def _check_entries(omega: Array, variances: Array) -> None:
    require_finite(Columns(omega.reshape(-1, 1)), "cov")
    if bad := np.count_nonzero(variances <= 0):
        raise ValueError(f"cov is not positive definite: {bad} of its variances are not positive.")
