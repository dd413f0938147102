"""Z'Z or ZZ' for the centred and scaled Z of `scaling`, which is formed only a block at a time.

So however large X is, no second matrix of its size is held.
"""

from typing import NamedTuple

import numpy as np

from regteach.design.arrays import Array, across, all_between, blocks, largest
from regteach.design.model import Design
from regteach.design.scaling import (
    Scaling,
    centered_response,
    deviations,
    learn_scaling,
    require_predictors,
)

BLOCK = 4096  # rows or columns; with fewer, BLAS is slower on a large Gram matrix


class Gram(NamedTuple):
    """The smaller of Z'Z and ZZ'. With Z'Z comes Z'y."""

    matrix: Array
    Zty: Array | None
    y: Array  # centred
    scaling: Scaling
    spread: Array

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
            matrix, Zty, center, spread = _of_columns(design, y, standardize)
            sizes = spread * (spread > 1e-6 * np.abs(center))
        else:
            matrix, center, spread = _of_rows(design, standardize)
            Zty, sizes = None, spread[spread != 0]
    if not can_square(sizes):
        return None
    scaling = learn_scaling(design, center, spread, y_center, standardize)
    return Gram(matrix, Zty, y, scaling, spread)


def can_square(spread: Array) -> bool:
    """Whether there are columns, and their squares stay well inside the range of a float."""
    return all_between(1e-100, spread, 1e100)


def correlations(gram: Array, n: int) -> tuple[Array, Array]:
    """The cross-products of n rows once each column is scaled, and those scales."""
    spread = np.sqrt(gram.diagonal() / n)
    return gram / (spread * spread[:, None]), spread


def _of_columns(design: Design, y: Array, standardize: bool) -> tuple[Array, Array, Array, Array]:
    X, (n, p) = design.X, design.predictors.shape
    if design.intercept:
        center, products = design.means, np.zeros((p + 1, p + 1))
        step = min(max(n // 4, BLOCK // 4), BLOCK)  # memory that is reused is quicker than fresh
        for rows in blocks(n, step):
            block = across(np.subtract, X[rows], center)
            block[:, 0] = y[rows]  # in place of the centred ones, so that Z'y comes with Z'Z
            products += block.T @ block
        gram, Zty, center = products[1:, 1:], products[0, 1:], center[1:]
    else:
        gram, Zty, center = X.T @ X, y @ X, np.zeros(p)
    if not standardize:
        return gram, Zty, center, np.sqrt(gram.diagonal() / n)
    gram, spread = correlations(gram, n)
    return gram, Zty / spread, center, spread


def _of_rows(design: Design, standardize: bool) -> tuple[Array, Array, Array]:
    X, n = design.predictors, design.n
    gram, (center, spread) = np.zeros((n, n)), np.empty((2, X.shape[1]))
    for columns in blocks(X.shape[1], BLOCK):
        block, center[columns], spread[columns] = deviations(design, columns)
        if standardize:
            block *= 1 / np.where(spread[columns] > 0, spread[columns], 1.0)
        gram += block @ block.T
    return gram, center, spread
