"""The lasso by coordinate descent: minimise over one coefficient at a time, and go round again.

With the others held still and r the current residual, the best value of b_j is

    soft_threshold(z_j'r + z_j'z_j b_j, lam / 2) / z_j'z_j.

Each step needs the one before, so the loop is compiled, by numba.
"""

import warnings
from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

from regteach.design import Array
from regteach.errors import ConvergenceWarning
from regteach.estimators.sparse.certificate import violations
from regteach.estimators.sparse.thresholding import soft_threshold

ROUND = 200  # the most sweeps between two looks at the optimality conditions

register_jitable(soft_threshold)


@njit(cache=True, fastmath={"reassoc"})  # a sum may be taken in any order, so several at a time
def sweep(columns: Array, r: Array, b: Array, lam: float, chosen: Any) -> float:
    """Update each chosen b_j in turn, and r with it. Return the longest move of the fit."""
    longest = 0.0
    for j in chosen:
        z, zr, zz = columns[j], 0.0, 0.0
        for i in range(len(r)):
            zr, zz = zr + z[i] * r[i], zz + z[i] * z[i]
        new = soft_threshold(zr + zz * b[j], lam / 2) / zz
        step, b[j] = new - b[j], new
        for i in range(len(r)):
            r[i] -= step * z[i]
        longest = max(longest, abs(step) * zz**0.5)
    return longest


def coordinate_descent(
    Z: Array, y: Array, lam: float, tol: float = 1e-12, max_sweeps: int = 20_000
) -> Array:
    """Minimise ||y - Zb||^2 + lam ||b||_1, until the optimality conditions hold to within `tol`.

    Z is (n, p) and y is (n,). A leading axis on both makes a stack of problems.
    """
    columns, r = np.ascontiguousarray(Z.mT).reshape(-1, *Z.mT.shape[-2:]), np.array(y, ndmin=2)
    b, small = np.zeros(columns.shape[:2]), tol * np.sqrt(np.vecdot(r, r))
    allowed = 2 * small[:, None] * np.sqrt(np.vecdot(columns, columns))  # free of units
    left = max_sweeps
    while (unsettled := violations(columns.mT, r, b, lam) > allowed).any():
        if not left:
            warnings.warn(
                f"Coordinate descent had not converged after {max_sweeps:,} sweeps. It is slow "
                'when columns are strongly correlated; the exact path, method="path", is not.',
                ConvergenceWarning,
                stacklevel=3,
            )
            break
        left -= _settle(columns, r, b, lam, unsettled, small / 10, min(ROUND, left))
    return b if Z.ndim == 3 else b[0]


@njit(cache=True)
def _settle(
    columns: Array, r: Array, b: Array, lam: float, unsettled: Any, small: Array, most: int
) -> int:
    """Sweep each problem of the stack until its moves are small. Return the most sweeps made.

    After the first sweep, only the columns in use are visited.
    """
    made = 1
    for k in range(len(b)):
        chosen = np.flatnonzero(unsettled[k])
        for sweeps in range(1, most + 1):
            made = max(made, sweeps)
            if sweep(columns[k], r[k], b[k], lam, chosen) <= small[k]:
                break
            chosen = np.flatnonzero(b[k])
    return made
