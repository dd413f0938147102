"""Solve the lasso on a few of its columns, and check that it needs no others.

A solution on some columns, with residuals r, is the solution on all if every other column has

    |z_j'r| < lam / 2.

Between the knots of a path both r and lam are linear, so it is enough to check at each knot. With
hundreds of columns that is far less work than forming Z'Z, or than passing over Z at every step. So
start with the columns most correlated with y, and add those that fail the check until none does.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

from regteach.design import Array, Design
from regteach.design.gram import can_square
from regteach.design.scaling import center_and_scale, centered_response, learn_scaling
from regteach.estimators.linear.qr import rough_triangle
from regteach.estimators.sparse.compression import scale_and_compress

MANY = 250  # columns; with fewer, Z'Z costs no more than a few checks
FIRST = 24  # columns to start with
SLACK = 1e-7  # a column fails if it passes by less than this share of ||z_j|| ||y||


class WorkingSet:
    """`Z` and `y` are the compressed problem on the `chosen` columns, or on all if that is None."""

    chosen: NDArray[np.intp] | None

    def __init__(self, design: Design, standardize: bool, lam: float) -> None:
        self.design, self.standardize = design, standardize
        n, self.p = design.predictors.shape
        if lam > 0 and _is_worth_trying(n, self.p) and (measured := _measure_roughly(design)):
            (center, spread), (y, y_center) = measured, centered_response(design)
            self.scaling = learn_scaling(design, center, spread, y_center, standardize)
            self.slack = SLACK * spread / self.scaling.scale * n**0.5 * blas.dnrm2(y)
            self._choose(self._pulls(y), FIRST)
        else:
            self._choose_all()

    def grows(self, lams: Any, thetas: Array, columns: Any = slice(None)) -> bool:
        """Add columns, unless the solutions at `lams`, on these `columns` of `Z`, need no more."""
        if self.chosen is None:
            return False
        residuals = self.response - thetas @ self.cases[:, columns].T
        pulls = self._pulls(residuals)
        pulls -= np.reshape(lams, (-1, 1)) / 2
        excess = pulls.max(axis=0) + self.slack
        excess[self.chosen] = np.inf
        size = len(self.chosen)
        if not (failed := np.count_nonzero(~(excess < 0)) - size):
            return False
        size += min(int(failed) + size // 2, 2 * size)  # one missing column can make many fail
        if size > self.p / 3 or failed > self.p / 2:
            self._choose_all()
        else:
            self._choose(excess, size)
        return True

    def spread(self, theta: Array) -> Array:
        """Coefficients on the columns of `Z`, with a zero put in for each column left out."""
        if self.chosen is None:
            return theta
        every = np.zeros(self.p)
        every[self.chosen] = theta
        return every

    def _pulls(self, residuals: Array) -> Array:
        """|Z'r|. Centred residuals need no centring of X; the slack covers the digits lost."""
        pulls = residuals @ self.design.predictors
        pulls /= self.scaling.scale
        return np.abs(pulls, out=pulls)

    def _choose(self, priority: Array, size: int) -> None:
        self.chosen = some = np.sort(np.argpartition(-priority, size)[:size])
        ones = int(self.design.intercept)
        few = replace(self.design, X=self.design.X[:, np.r_[:ones, ones + some]])
        self.cases, self.response, exact = center_and_scale(few, self.standardize)
        self.scaling.center[some], self.scaling.scale[some] = exact.center, exact.scale
        self.Z, self.y = self.cases, self.response
        if self.design.n > 2 * size:
            T = rough_triangle(self.cases, self.response)
            self.Z, self.y = T[:, :-1], T[:, -1]

    def _choose_all(self) -> None:
        self.chosen = None
        self.Z, self.y, self.scaling = scale_and_compress(self.design, self.standardize)


def _is_worth_trying(n: int, p: int) -> bool:
    """Each growth means solving again, which pays only if a step on all of Z would be costly.

    With under a hundred cases, `screening` finds the few columns that matter for less.
    """
    return p >= MANY and (n > 2 * p or (n >= 100 and n * p >= 10**6))


@np.errstate(all="ignore")
def _measure_roughly(design: Design) -> tuple[Array, Array] | None:
    """Each column's centre and spread in one pass, or None if that leaves under nine digits.

    They serve only for the check. A column is measured properly once it is chosen.
    """
    X = design.predictors
    center = design.means[1:].copy() if design.intercept else np.zeros(X.shape[1])
    spread = np.sqrt(np.einsum("ij,ij->j", X, X) / design.n - center**2)
    return (center, spread) if can_square(spread * (spread > 1e-3 * np.abs(center))) else None
