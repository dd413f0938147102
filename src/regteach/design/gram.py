"""Z'Z or ZZ' for the centred and scaled Z of `scaling`, which is formed only a block at a time.

Each block is used while it is still in the processor's cache, and no second matrix as large as X
is held. A result that is not finite means that the units are too extreme to square.
"""

from collections.abc import Iterable

import numpy as np

from regteach.design.model import Array, Design, row_blocks
from regteach.design.scaling import deviations


def column_gram(design: Design, standardize: bool) -> tuple[Array, Array, Array]:
    """Z'Z, with each column's centre and spread."""
    X, n = design.predictors, design.n
    center = np.full(n, 1 / n) @ X if design.intercept else np.zeros(X.shape[1])
    blocks = (X[rows] - center for rows in row_blocks(*X.shape)) if design.intercept else [X]
    gram, spread = add_up(blocks, n, standardize)
    return gram, center, spread


def add_up(blocks: Iterable[Array], n: int, standardize: bool) -> tuple[Array, Array]:
    """The cross-products of n rows that come in blocks, and each column's root mean square."""
    gram = sum((block.T @ block for block in blocks), np.zeros(1))
    spread = np.sqrt(gram.diagonal() / n)
    return gram / (spread * spread[:, None]) if standardize else gram, spread


def row_gram(design: Design, standardize: bool) -> tuple[Array, Array, Array]:
    """ZZ', with each column's centre and spread."""
    X, n = design.predictors, design.n
    gram, (center, spread) = np.zeros((n, n)), np.empty((2, X.shape[1]))
    step = max(2**18 // n, 512)
    for columns in (slice(j, j + step) for j in range(0, X.shape[1], step)):
        block, center[columns], spread[columns] = deviations(X[:, columns], design.intercept)
        if standardize:
            block *= 1 / np.where(spread[columns] > 0, spread[columns], 1.0)
        gram += block @ block.T
    return gram, center, spread
