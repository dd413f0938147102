r"""The Dantzig selector: the smallest b that leaves no column much correlated with the residual,

.. math:: \min_b \|b\|_1 \quad \text{subject to} \quad \max_j |z_j^T (y - Zb)| \le \delta.

The lasso at lam = 2 delta meets the constraint, and is often the answer itself. Any v shows that
no b which meets it has a norm below (v'Z'y - delta ||v||_1) / max |Z'Zv|, and the direction of the
lasso's path is a good v to try. If that bound falls short, the linear programme is solved.
"""

from dataclasses import dataclass

import numpy as np

from regteach.design import Array, Data, Missing, make_design
from regteach.design.arguments import nonnegative
from regteach.display import Summary, number
from regteach.estimators.linear.qr import factor
from regteach.estimators.sparse.compression import scale_and_compress
from regteach.estimators.sparse.homotopy import require_short_path, solve_at
from regteach.estimators.sparse.least_l1 import TOLERANCE, Indices, Solution, least_l1, unit_columns
from regteach.estimators.sparse.result import SparseFit


def _solve(Z: Array, y: Array, delta: float) -> Solution:
    """The selector on bare arrays. Z is overwritten."""
    lasso = solve_at(Z, y, 2 * delta)
    start = np.flatnonzero(lasso)
    norm = float(np.abs(lasso).sum())
    if delta == 0 or not len(start):  # the same answer: least squares of least norm, or zero
        return Solution(lasso, norm)
    if (bound := _lower_bound(Z, y, delta, start, np.sign(lasso[start]))) >= (1 - TOLERANCE) * norm:
        return Solution(lasso, bound)
    (U, lengths), size = unit_columns(Z), np.linalg.norm(y)
    unit = np.median(lengths[start])
    found = least_l1(U, y / size, unit / lengths, U, delta / size / lengths, start, start)
    return Solution(found.b * size / lengths, float(found.bound * size / unit))


def _lower_bound(Z: Array, y: Array, delta: float, active: Indices, signs: Array) -> float:
    """The bound from the v on the active columns A with Z_A'Z_A v = signs."""
    qr = factor(A := Z[:, active], y)
    v = qr.spread(qr.solve(qr.solve(qr.reduce(signs), transposed=True)), 0.0)
    u = A @ v
    return float((u @ y - delta * np.abs(v).sum()) / np.abs(u @ Z).max())


@dataclass(frozen=True, eq=False, repr=False)
class DantzigFit(SparseFit):
    """The result of `dantzig`. By duality, no b that meets the constraint has a smaller norm than
    `lower_bound`, so its agreement with `l1_norm` certifies the answer."""

    delta: float
    lower_bound: float

    def summary(self) -> Summary:
        norms = f"L1 norm {number(self.l1_norm)}, dual bound {number(self.lower_bound)}"
        return self.report("Dantzig selector", f"delta {number(self.delta)}; {norms}")


def dantzig(
    X: Data,
    y: Data,
    delta: float,
    *,
    intercept: bool = True,
    standardize: bool = True,
    missing: Missing = "raise",
) -> DantzigFit:
    r"""The least :math:`\|b\|_1` with :math:`\max_j |z_j^T (y - Zb)| \le \delta`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    delta : float
        The columns of Z have length sqrt(n), so noise alone reaches about sigma sqrt(2 n log p).

    Examples
    --------
    >>> dantzig([[0, 1], [1, 0], [2, 0], [3, 1]], [1, 3, 4, 8], delta=3).support
    ['x1']
    """
    delta = nonnegative(delta, "delta")
    design = make_design(X, y, intercept=intercept, missing=missing)
    require_short_path(design.predictors, delta)
    Z, y, scaling = scale_and_compress(design, standardize)
    found = _solve(Z, y, delta)
    return DantzigFit(design, scaling.original(found.b), found.b, delta, found.bound)
