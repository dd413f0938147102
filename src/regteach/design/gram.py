"""Z'Z or ZZ' for the centred and scaled Z of `scaling`, which is formed only a block at a time.

So however large X is, no second matrix of its size is held.
"""

from dataclasses import dataclass

import numpy as np

from regteach.design.arrays import Array, across, all_between, blocks, even_blocks, largest
from regteach.design.model import Design
from regteach.design.scaling import (
    Scaling,
    centered_response,
    deviations,
    learn_scaling,
    require_predictors,
)

BLOCK = 4096  # rows or columns; with fewer, BLAS is slower on a large Gram matrix


@dataclass(eq=False)
class Gram:
    """The smaller of Z'Z and ZZ'."""

    products: Array  # if `tall`, those of the columns of [y X], centred but not scaled; else ZZ'
    tall: bool
    y: Array  # centred
    scaling: Scaling
    spread: Array

    def matrix(self) -> Array:
        """Z'Z or ZZ', as a new array."""
        if not self.tall:
            return self.products.copy()
        return self.products[1:, 1:] / (self.scaling.scale * self.scaling.scale[:, None])

    @property
    def Zty(self) -> Array:
        """Z'y, if `tall`."""
        return self.products[0, 1:] / self.scaling.scale

    @property
    def weights(self) -> Array:
        """Z = (X - center) * weights, so a constant column has weight 0."""
        return (self.spread > 0) / self.scaling.scale

    @property
    def offset(self) -> float:
        """The length of the longest column that centring took away, in the units of Z."""
        return largest(np.abs(self.scaling.center * self.weights)) * len(self.y) ** 0.5


def smaller_gram(design: Design, standardize: bool) -> Gram | None:
    """None if the units are too extreme to square, or Z is tall with a column all but constant."""
    require_predictors(design)
    (y, y_center), (n, p) = centered_response(design), design.predictors.shape
    with np.errstate(all="ignore"):
        if n >= p:
            products, center = _of_columns(design, y)
            spread = np.sqrt(products.diagonal()[1:] / n)
            sizes = spread * (spread > 1e-6 * np.abs(center))
        else:
            products, center, spread = _of_rows(design, standardize)
            sizes = spread[spread != 0]
    if not can_square(sizes):
        return None
    scaling = learn_scaling(design, center, spread, y_center, standardize)
    return Gram(products, n >= p, y, scaling, spread)


def can_square(spread: Array) -> bool:
    """Whether there are columns, and their squares stay well inside the range of a float."""
    return all_between(1e-100, spread, 1e100)


def _of_columns(design: Design, y: Array) -> tuple[Array, Array]:
    X, (n, p) = design.X, design.predictors.shape
    products = np.zeros((p + 1, p + 1))
    if not design.intercept:
        products[0, 0], products[1:, 1:] = y @ y, X.T @ X
        products[0, 1:] = products[1:, 0] = y @ X
        return products, np.zeros(p)
    # A narrow block can stay in the cache. A wide one at least reuses memory, which beats fresh.
    step = 60_000 // p if p < 128 else min(max(n // 4, BLOCK // 4), BLOCK)
    for rows in even_blocks(n, step):
        block = across(np.subtract, X[rows], design.means)
        block[:, 0] = y[rows]  # in place of the centred ones
        products += block.T @ block
    return products, design.means[1:]


def _of_rows(design: Design, standardize: bool) -> tuple[Array, Array, Array]:
    X, n = design.predictors, design.n
    gram, (center, spread) = np.zeros((n, n)), np.empty((2, X.shape[1]))
    for columns in blocks(X.shape[1], BLOCK):
        block, center[columns], spread[columns] = deviations(design, columns)
        if standardize:
            block *= 1 / np.where(spread[columns] > 0, spread[columns], 1.0)
        gram += block @ block.T
    return gram, center, spread
