"""A least-squares fit seen case by case, in O(np) memory. Every diagnostic starts here.

All of it comes from the (n, p) matrix Q, since the hat matrix is QQ'. A weighted fit is the
ordinary fit of its rows times sqrt(w), and cases of weight 0 are left out.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from regteach.design import Array
from regteach.estimators.linear.qr import EPS
from regteach.estimators.linear.result import LeastSquaresFit

DELICATE = 1e-4  # a difference below this share of its terms has lost four digits


class Cases:
    """The residuals and leverages of a fit, and the projection that made them."""

    def __init__(self, fit: LeastSquaresFit) -> None:
        if not isinstance(fit, LeastSquaresFit):
            raise TypeError(f"fit must be a result of rt.ols; got {type(fit).__name__}.")
        if fit.whitened is not fit:
            raise ValueError(
                "The errors of this fit are correlated, and diagnostics assume that they are not. "
                "Pass fit.whitened, whose rows are the whitened combinations of the cases."
            )
        self.fit, self.n, self.p = fit, fit.n, fit.rank
        self.df = self.n - self.p
        self.rows = slice(None) if self.n == fit.design.n else fit.w > 0

    @property
    def index(self) -> pd.Index:
        return self.fit.design.index[self.rows]

    @property
    def fitted(self) -> Array:
        return self.fit.mean_at(self.fit.design.X)[self.rows]

    def weigh(self, v: Array) -> Array:
        """Each row of v times the square root of its case's weight."""
        weights = self.fit.design.weights
        return v if weights is None else (v.T * np.sqrt(weights[self.rows])).T

    @cached_property
    def Q(self) -> Array:
        return self.weigh(self.fit.qr.coordinates(self.fit.design.X[self.rows]))

    @cached_property
    def e(self) -> Array:
        """The weighted residuals. Those of an exact fit are 0, and not rounding error."""
        return np.zeros(self.n) if self.fit.is_exact else self.weigh(self.fit.e[self.rows])

    def residuals_of(self, v: Array, passes: int = 2) -> Array:
        """(I - H) v, for a vector or matrix. A second pass removes what rounding left behind."""
        for _ in range(passes):
            v = v - self.Q @ (self.Q.T @ v)
        return v

    @property
    def tolerance(self) -> float:
        """The share of a vector that rounding may leave in `residuals_of`, where 0 is right."""
        return EPS * max(self.fit.qr.condition, 1) * (16 + self.n**0.5)

    def column_of_m(self, i: int | np.integer) -> Array:
        """Column i of M = I - H: how the residuals respond to y_i."""
        return self.residuals_of((np.arange(self.n) == i).astype(float))

    @cached_property
    def leverage(self) -> Array:
        return np.einsum("ij,ij->i", self.Q, self.Q)

    @cached_property
    def left_over(self) -> tuple[Array, Array]:
        """1 - h and e, which are NaN and 0 where the leverage is 1.

        Near h = 1 both are small differences of large numbers. But M is idempotent, so they are
        also m'm and m'e for its column m, which do not cancel. At most p cases are so close.
        """
        room, e = 1 - self.leverage, self.e.copy()
        if not self.df:
            return room * np.nan, e
        for i in (room < DELICATE).nonzero()[0]:
            m = self.column_of_m(i)
            room[i], e[i] = (m @ m, m @ self.e) if m @ m > self.tolerance**2 else (np.nan, 0)
        return room, e
