"""Quick ways through an array: in blocks that fit the cache, and around numpy's fixed costs."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

FITS_IN_CACHE = 2**17  # entries


def largest(v: Array) -> float:
    """``v.max()``, which for a short v takes several times as long."""
    return v.item(v.argmax())


def smallest(v: Array) -> float:
    return v.item(v.argmin())


def all_between(low: float, v: Array, high: float) -> bool:
    """Whether v has entries, and each lies strictly between the two. NaN does not."""
    return v.size > 0 and low < smallest(v) and largest(v) < high


def first_best(gain: Array) -> int:
    """The flat position of the largest gain. Of those that tie up to rounding, it is the first."""
    best = int(gain.argmax())
    close = gain.item(best) * (1 - 1e-12)
    if best and largest(earlier := gain.ravel()[:best]) >= close:
        return int((earlier >= close).argmax())
    return best


def row_blocks(n: int, p: int) -> list[slice]:
    """Rows 0 to n of a p-column matrix, in blocks that stay in the processor's cache."""
    return even_blocks(n, min(max(80_000 // (p + 1), 512), 4096))


def across(operation: np.ufunc, X: Array, row: Array, out: Array | None = None) -> Array:
    """``operation(X, row)``, for each row of X.

    numpy first copies X to a buffer, some thousands of entries at a time. If a few hundred already
    lie together in memory, that doubles the time, and a smaller buffer prevents it. For shorter
    rows it is quicker to write `row` out in full, if that stays in the cache.
    """
    if X.size < 20_000:
        return operation(X, row, out=out)
    if (X.shape[-1] if X.strides[-1] < X.strides[0] else len(X)) >= 256:
        with np.errstate():  # it restores the buffer's size too
            np.setbufsize(256)
            return operation(X, row, out=out)
    if out is None and X.flags.c_contiguous and X.size <= FITS_IN_CACHE:
        row = out = row[None].repeat(len(X), axis=0)
    return operation(X, row, out=out)


def even_blocks(n: int, about: int) -> list[slice]:
    """0 to n in blocks of about this size. None is left over short, to cost as much for less."""
    return blocks(n, -(-n // round(n / about))) if n > about else [slice(0, n)]


def blocks(n: int, step: int) -> list[slice]:
    """0 to n, `step` at a time."""
    return [slice(start, start + step) for start in range(0, n, step)]
