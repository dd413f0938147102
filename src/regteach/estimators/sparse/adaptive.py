r"""The adaptive lasso: a lighter penalty for coefficients that a pilot fit finds large,

.. math:: \min_b \|y - Zb\|^2 + \lambda \sum_j |b_j| / |\tilde b_j|^\gamma.

Stretch column j by :math:`|\tilde b_j|^\gamma`, and this is an ordinary lasso.
"""

from typing import Literal, TypeAlias

import numpy as np

from regteach.design import Array, Data, Design, Missing, make_design
from regteach.design.arguments import nonnegative, positive
from regteach.design.scaling import Scaling
from regteach.estimators.linear.qr import factor
from regteach.estimators.shrinkage.ridge import RidgePath
from regteach.estimators.shrinkage.spectrum import decompose
from regteach.estimators.sparse.compression import scale_and_compress
from regteach.estimators.sparse.homotopy import follow_path, require_short_path, solve_at
from regteach.estimators.sparse.path import LassoPath
from regteach.estimators.sparse.result import LassoFit

Pilot: TypeAlias = Literal["ols"] | float


def _stretched(
    design: Design, gamma: float, pilot: Pilot, lam: float
) -> tuple[Array, Array, Array, Scaling]:
    require_short_path(design.predictors, lam)
    Z, y, scaling = scale_and_compress(design)
    stretch = np.abs(_pilot(design, Z, y, pilot)) ** positive(gamma, "gamma")
    Z *= stretch
    return Z, y, stretch, scaling


def adaptive_lasso(
    X: Data,
    y: Data,
    lam: float,
    *,
    gamma: float = 1.0,
    pilot: Pilot = "ols",
    intercept: bool = True,
    missing: Missing = "raise",
) -> LassoFit:
    r"""Minimise :math:`\|y - Zb\|^2 + \lambda \sum_j |b_j| / |\tilde b_j|^\gamma`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    pilot : "ols" or float
        Where :math:`\tilde b` comes from: least squares on Z, or ridge with this penalty.

    Examples
    --------
    >>> adaptive_lasso([[0, 1], [1, 0], [2, 0], [3, 1]], [1, 3, 4, 8], lam=3).support
    ['x1']
    """
    lam = nonnegative(lam, "lam")
    design = make_design(X, y, intercept=intercept, missing=missing)
    Z, y, stretch, scaling = _stretched(design, gamma, pilot, lam)
    theta = stretch * solve_at(Z, y, lam)
    return LassoFit(design, scaling.original(theta), theta, lam, True, stretch)


def adaptive_lasso_path(
    X: Data,
    y: Data,
    *,
    gamma: float = 1.0,
    pilot: Pilot = "ols",
    intercept: bool = True,
    missing: Missing = "raise",
) -> LassoPath:
    """The `adaptive_lasso` at every penalty. Under `cross_validate` each fold has its own pilot.

    Examples
    --------
    >>> adaptive_lasso_path([[0, 1], [1, 0], [2, 0], [3, 1]], [1, 3, 4, 8]).knots.round(2)
    array([48.4,  2. ,  0. ])
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    Z, y, stretch, scaling = _stretched(design, gamma, pilot, 0)
    return LassoPath(design, scaling, follow_path(Z, y), True, stretch)


def _pilot(design: Design, Z: Array, y: Array, pilot: Pilot) -> Array:
    """The pilot's coefficients on Z. A constant or aliased column gets 0, and so never enters."""
    if not isinstance(pilot, str):
        lam = np.array([positive(pilot, "pilot")])
        return RidgePath(design, *decompose(design, standardize=True)).thetas(lam)[0]
    if pilot != "ols":
        raise ValueError(f'pilot must be "ols" or a ridge penalty; got {pilot!r}.')
    qr = factor(Z, y)
    if qr.rank >= design.n - design.intercept:
        raise ValueError(
            f"Least squares fits these {design.n} cases exactly, so it cannot be the pilot. "
            "Pass a ridge penalty instead, such as pilot=10."
        )
    return qr.spread(qr.solve(qr.Qty), 0.0)
