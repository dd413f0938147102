"""Centring and scaling, and the way back to the original units.

A penalty compares coefficients with each other, so it needs columns on one scale:

    Z = (X - 1 center') diag(scale)^-1,    scale_j^2 = sum_i (x_ij - center_j)^2 / n.

If Z theta fits the centred response, then b = theta / scale, and the intercept is
mean(y) - center'b.
"""

from dataclasses import dataclass

import numpy as np

from regteach.design.arrays import Array, across
from regteach.design.model import Design


@dataclass(frozen=True, eq=False)
class Scaling:
    """What was learnt from the fitted cases, to be applied unchanged to any others."""

    center: Array
    scale: Array
    y_center: float
    intercept: bool

    def apply(self, predictors: Array) -> Array:
        """Rows of X, without the column of ones, as rows of Z."""
        return (predictors - self.center) / self.scale

    def original(self, theta: Array) -> Array:
        """Coefficients on Z, (p,) or (k, p), in the original units and with the intercept first."""
        b = np.empty((*theta.shape[:-1], self.intercept + len(self.scale)))
        slopes = np.divide(theta, self.scale, out=b[..., self.intercept :])
        if self.intercept:
            b[..., 0] = self.y_center - slopes @ self.center
        return b

    def standardized(self, b: Array) -> Array:
        """The coefficients on Z: the inverse of `original`."""
        return b[..., self.intercept :] * self.scale


def center_and_scale(design: Design, standardize: bool = True) -> tuple[Array, Array, Scaling]:
    """Z, the centred response, and the `Scaling` that made them. Z is new, in X's own order.

    With ``standardize=False`` the columns are only centred. Without an intercept nothing is
    centred, and a column's scale is its root mean square. A constant column becomes exactly 0.
    """
    require_predictors(design)
    Z, center, spread = deviations(design)
    y, y_center = centered_response(design)
    scaling = learn_scaling(design, center, spread, y_center, standardize)
    if standardize:
        across(np.multiply, Z, 1 / scaling.scale, out=Z)
    return Z, y, scaling


def require_predictors(design: Design) -> None:
    if design.X.shape[1] == design.intercept:
        raise ValueError("The model has no predictors besides the intercept.")


def learn_scaling(
    design: Design, center: Array, spread: Array, y_center: float, standardize: bool
) -> Scaling:
    """The `Scaling` for columns with these centres and spreads."""
    scale = np.where(spread > 0, spread, 1.0) if standardize else np.ones(len(spread))
    return Scaling(center, scale, y_center, design.intercept)


def centered_response(design: Design) -> tuple[Array, float]:
    """A new y less its mean, and that mean. Without an intercept nothing is taken away."""
    if not design.intercept:
        return design.y.copy(), 0.0
    first = design.y.item(0)  # measured from here, a constant response is exactly 0
    y = design.y - first
    y -= (rest := float(y.sum()) / design.n)
    return y, first + rest


def deviations(design: Design, some: slice = slice(None)) -> tuple[Array, Array, Array]:
    """Each predictor less its centre, the centres, and the root mean squares of what is left."""
    X, centered = design.predictors[:, some], design.intercept
    n, p = X.shape
    center = design.means[1:][some].copy() if centered else np.zeros(p)
    Z = across(np.subtract, X, center)
    spread = np.sqrt(np.einsum("ij,ij->j", Z, Z) / n)

    # Where a mean dwarfs the spread, its rounding error is still in Z and would pass for
    # variation; in extreme units the squares leave the range of a float. Redo those columns.
    trusted = (spread > 1e-2 * np.abs(center) + 1e-150) & (spread < 1e150)
    if np.count_nonzero(trusted) < p:
        for columns in np.array_split(np.flatnonzero(~trusted), 1 + Z.size // 2**16):
            block = Z[:, columns]
            remainder = block.mean(axis=0) * centered
            block -= remainder
            center[columns] += remainder
            largest = np.abs(block).max(axis=0)
            varies = largest > 4 * np.finfo(float).eps * np.abs(center[columns])
            Z[:, columns] = block * varies
            block /= np.where(varies, largest, np.inf)
            spread[columns] = largest * np.sqrt(np.einsum("ij,ij->j", block, block) / n)
    return Z, center, spread
