r"""Basis pursuit: of all the exact solutions, the one of least L1 norm,

.. math:: \min_b \|b\|_1 \quad \text{subject to} \quad Xb = y.

It is a linear programme, and any v with max |X'v| <= 1 shows that no solution's norm is below v'y.
It is also the end of the lasso path, whose last residual points along such a v. If rounding leaves
that bound short of the norm, the programme is solved from the path's columns.
"""

from dataclasses import dataclass

import numpy as np

from regteach.design import Array, Data, Missing, make_design
from regteach.display import Summary, number
from regteach.estimators.sparse.compression import scale_and_compress
from regteach.estimators.sparse.homotopy import follow_path, require_short_path
from regteach.estimators.sparse.least_l1 import TOLERANCE, Solution, least_l1, unit_columns
from regteach.estimators.sparse.result import SparseFit


def _solve(X: Array, y: Array) -> Solution:
    """Basis pursuit on bare arrays. X is overwritten."""
    path, size = follow_path(X, y), np.linalg.norm(y)
    if (miss := np.linalg.norm(y - X @ (b := path.at(0)))) > 1e-9 * size:
        raise ValueError(
            f"No b fits y exactly: the best leaves {miss / size:.0e} of its length. Basis pursuit "
            "is for data without noise; otherwise use lasso or dantzig."
        )
    if size == 0:
        return Solution(np.zeros(X.shape[1]), 0.0)
    r = y - X @ path.at(path.lam[-2])
    if (bound := float(r @ y / np.abs(r @ X).max())) >= (1 - TOLERANCE) * np.abs(b).sum():
        return Solution(b, bound)
    U, lengths = unit_columns(X)
    A = np.eye(len(X)) if len(X) <= X.shape[1] else np.linalg.qr(U).Q  # a basis for X's columns
    unit, every = np.median(lengths[path.columns]), np.arange(A.shape[1])
    found = least_l1(U, y / size, unit / lengths, A, np.zeros(len(every)), path.columns, every)
    return Solution(found.b * size / lengths, float(found.bound * size / unit))


@dataclass(frozen=True, eq=False, repr=False)
class PursuitFit(SparseFit):
    """The result of `basis_pursuit`. No exact solution has a smaller norm than `lower_bound`."""

    lower_bound: float

    def summary(self) -> Summary:
        norms = f"L1 norm {number(self.l1_norm)}, dual bound {number(self.lower_bound)}"
        return self.report("Basis pursuit", norms)


def basis_pursuit(
    X: Data,
    y: Data,
    *,
    intercept: bool = False,
    standardize: bool = False,
    missing: Missing = "raise",
) -> PursuitFit:
    r"""The least :math:`\|b\|_1` with :math:`Xb = y`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    intercept, standardize : bool
        Both are off by default, since this solves equations as they are given.

    Examples
    --------
    >>> basis_pursuit([[1, 0, 1], [0, 1, 1]], [2, 2]).coef.round(6).to_dict()
    {'x1': 0.0, 'x2': 0.0, 'x3': 2.0}
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    require_short_path(design.predictors, 0)
    Z, y, scaling = scale_and_compress(design, standardize)
    found = _solve(Z, y)
    return PursuitFit(design, scaling.original(found.b), found.b, found.bound)
