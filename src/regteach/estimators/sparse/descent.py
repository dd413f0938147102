"""The lasso by coordinate descent: minimise over one coefficient at a time, and go round again.

With the others held still and r the current residual, the best value of b_j is

    soft_threshold(z_j'r + z_j'z_j b_j, lam / 2) / z_j'z_j.

That meets column j's optimality condition, and later steps can spoil it only by as much as they
move the fit. So b is optimal once a sweep over all columns leaves the fit where it was.

Each step needs the one before, so the loop is compiled, by numba.
"""

import warnings
from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

from regteach.design import Array
from regteach.errors import ConvergenceWarning
from regteach.estimators.sparse.thresholding import soft_threshold

ROUND = 200  # the most sweeps between two that visit all columns

register_jitable(soft_threshold)


@njit(cache=True, fastmath={"reassoc"})  # a sum may be taken in any order, so several at a time
def sweep(columns: Array, r: Array, b: Array, lam: float, chosen: Any) -> float:
    """Update each chosen b_j in turn, and r with it. Return how far the fit has travelled."""
    travelled = 0.0
    for j in chosen:
        z, zr, zz = columns[j], 0.0, 0.0
        for i in range(len(r)):
            zr, zz = zr + z[i] * r[i], zz + z[i] * z[i]
        new = soft_threshold(zr + zz * b[j], lam / 2) / zz if zz else 0.0
        step, b[j] = new - b[j], new
        if step:
            for i in range(len(r)):
                r[i] -= step * z[i]
            travelled += abs(step) * zz**0.5
    return travelled


def coordinate_descent(
    Z: Array, y: Array, lam: float, tol: float = 1e-12, max_sweeps: int = 20_000
) -> Array:
    """Minimise ||y - Zb||^2 + lam ||b||_1, until the optimality conditions hold to within `tol`.

    Z is (n, p) and y is (n,). A leading axis on both makes a stack of problems.
    """
    columns, r = np.ascontiguousarray(Z.mT).reshape(-1, *Z.mT.shape[-2:]), np.array(y, ndmin=2)
    b, small = np.zeros(columns.shape[:2]), tol * np.hypot.reduce(r, axis=1)  # free of units
    for made in range(0, max_sweeps, ROUND):  # compiled code cannot be interrupted, so come back
        if _settle(columns, r, b, lam, small, min(ROUND, max_sweeps - made)):
            break
    else:
        warnings.warn(
            f"Coordinate descent had not converged after {max_sweeps:,} sweeps. It is slow "
            'when columns are strongly correlated; the exact path, method="path", is not.',
            ConvergenceWarning,
            stacklevel=3,
        )
    return b if Z.ndim == 3 else b[0]


@njit(cache=True)
def _settle(columns: Array, r: Array, b: Array, lam: float, small: Array, most: int) -> bool:
    """Make up to `most` sweeps of each problem in the stack. Return whether all are solved.

    Between sweeps over every column, only those in use are visited, until they settle.
    """
    solved, every = 0, np.arange(b.shape[1])
    for k in range(len(b)):
        chosen = every
        for _ in range(most):
            if sweep(columns[k], r[k], b[k], lam, chosen) > small[k]:
                chosen = np.flatnonzero(b[k])
            elif len(chosen) < len(every):
                chosen = every
            else:
                solved += 1
                break
    return solved == len(b)
