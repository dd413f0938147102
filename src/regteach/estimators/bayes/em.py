"""The EM algorithm: maximum likelihood for a multivariate normal with missing values."""

import warnings

import numpy as np
import pandas as pd
from scipy.linalg import lapack, solve_triangular

from regteach.design import Array, Data
from regteach.design.arguments import count, positive
from regteach.design.columns import read_columns
from regteach.design.finite import require_finite
from regteach.design.model import Columns, column_names
from regteach.errors import ConvergenceWarning
from regteach.estimators.bayes.em_results import Ascent, EMFit, NormalEstimate
from regteach.estimators.bayes.filling import expected_products
from regteach.estimators.bayes.incomplete import centered, incomplete_design, stacked
from regteach.estimators.bayes.law import LOG_2PI
from regteach.estimators.bayes.patterns import group
from regteach.estimators.bayes.posterior import uncentered
from regteach.estimators.linear.qr import EPS
from regteach.progress_bar import progress

SINGULAR = 1e-6  # a column's residual spread, as a share of its whole spread


def climb(Z: Array, spread: Array, names: list[str], tol: float, max_iter: int) -> Ascent:
    """Alternate the two steps. The estimate is M = E zz' for z = (1, ...), and its triangle U.

    Column j of U^-1 is (-beta, 1) / sigma for the regression of column j on those before it.
    """
    tol, max_iter = positive(tol, "tol"), count(max_iter, "max_iter")
    _require_pairs(Z, names)
    data, (n, d) = group(Z), Z.shape
    M, U, logliks = np.diag(spread**2), np.diag(spread), []
    for _ in progress(range(max_iter), max_iter, "EM"):
        W = np.linalg.inv(U)
        K = W[:, 1:] @ W[:, 1:].T
        S, entropy = expected_products(data, K)  # E step
        expected = -np.vdot(K, S) / 2 - n * (np.log(U.diagonal()).sum() + (d - 1) * LOG_2PI / 2)
        logliks.append(expected + entropy)
        change = np.abs(W.T @ (S / n - M) @ W).max()  # in units of the present estimate
        if converged := bool(change < tol + 4 * EPS * ((spread @ np.abs(W)) ** 2).max()):
            break
        M = S / n  # M step
        U = _factor(M, spread, names)
    else:
        message = f"EM has not converged after {max_iter} steps. Raise max_iter."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return Ascent(U, K, np.array(logliks), converged)


def em_normal(data: Data, *, tol: float = 1e-11, max_iter: int = 10_000) -> NormalEstimate:
    r"""The mean and covariance that maximise :math:`\sum_i \log N(z_{i,o}; \mu_o, \Sigma_{oo})`.

    Parameters
    ----------
    data : (n, d) array or frame
        NaN marks a value that is missing at random.
    tol, max_iter
        Stop when a step moves the estimate by less than `tol` of its own scale.

    Returns
    -------
    NormalEstimate
        `mean`, `covariance` (divisor n), `loglik`, the `logliks` on the way, and `impute()`.

    Examples
    --------
    >>> em_normal({"x": [0, 1, 2, 5], "y": [1, 2, 6, None]}).mean.round(6).to_dict()
    {'x': 2.0, 'y': 5.5}
    """
    table = read_columns(data, "data")
    values = np.array(table.values, float)
    if not values.size:
        raise ValueError(f"data is empty: it has shape {values.shape}.")
    require_finite(Columns(np.where(np.isnan(values), 0, values), table.labels), "data")
    frame = pd.DataFrame(values, table.index, table.labels or column_names(values.shape[1]))
    names = [str(label) for label in frame.columns]
    Z, origin, spread = centered([values], names)
    return NormalEstimate(frame, origin, climb(Z, spread, names, tol, max_iter))


def em_regression(X: Data, y: Data, *, tol: float = 1e-11, max_iter: int = 10_000) -> EMFit:
    r"""The regression :math:`\Sigma_{xx}^{-1} \Sigma_{xy}` implied by `em_normal` on x and y.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
        Either may hold NaN. There is always an intercept.
    tol, max_iter
        As for `em_normal`.

    Returns
    -------
    EMFit
        `coef`, `sigma` (divisor n) and the joint `loglik`. For intervals, see `gibbs_regression`.

    Examples
    --------
    >>> em_regression([0, 1, 2, 5], [1, 2, 6, None]).coef.round(6).to_dict()
    {'Intercept': 0.5, 'x1': 2.5}
    """
    design = incomplete_design(X, y)
    if not design.intercept:
        raise ValueError("em_regression always fits an intercept; take the - 1 out of the formula.")
    Z, origin, spread = stacked(design)
    ascent = climb(Z, spread, [*design.predictor_names, design.response], tol, max_iter)
    b = solve_triangular(ascent.U[:-1, :-1], ascent.U[:-1, -1])
    return EMFit(design, uncentered(b, origin), ascent)


def _factor(M: Array, spread: Array, names: list[str]) -> Array:
    U, failed_at = lapack.dpotrf(M)
    weak = np.flatnonzero(U.diagonal() < SINGULAR * spread)
    if failed_at or len(weak):
        name = names[(weak[0] if len(weak) else failed_at - 1) - 1]
        raise ValueError(
            f"The likelihood has no maximum: where it is observed, {name!r} is constant or a "
            "combination of the columns before it. Leave a column out, or use gibbs_regression, "
            "whose prior settles what the data cannot."
        )
    return U


def _require_pairs(Z: Array, names: list[str]) -> None:
    seen = (~np.isnan(Z[:, 1:])).astype(np.float32)
    if len(apart := np.argwhere(seen.T @ seen == 0)):
        first, second = (names[j] for j in apart[0])
        raise ValueError(
            f"No case has both {first!r} and {second!r}, so the data cannot give their covariance."
        )
