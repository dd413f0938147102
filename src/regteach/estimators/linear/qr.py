"""The QR factorisation behind least squares, and the decision on rank.

Householder reflections turn [X y] into a triangle

    [ R  Q'y ]
    [ 0  ||e|| ]

which holds all that least squares needs. Q itself is never formed.
"""

import math
import operator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

from regteach.design import Array
from regteach.design.arrays import all_between, even_blocks, row_blocks
from regteach.estimators.linear.triangles import invert, sound_cholesky
from regteach.estimators.threads import one_thread

EPS = float(np.finfo(float).eps)
WIDE = 256  # columns; from here, large matrix products gain more than staying in the cache


class QR(NamedTuple):
    """The factorisation of the columns of X that are not aliased, weighted if there are weights."""

    R: Array
    R_inverse: Array
    Qty: Array
    residual_norm: float
    column_norms: Array
    unit_se: Array  # the length of each row of R^-1, or the roots of the diagonal of (X'X)^-1
    condition: float  # the length of all of R^-1, for columns of unit length
    kept: NDArray[np.bool_]

    @property
    def rank(self) -> int:
        return len(self.R)

    def solve(self, v: Array, transposed: bool = False) -> Array:
        """Solve R b = v, or R'b = v, by substitution."""
        return blas.dtrsv(self.R, v, trans=transposed) if self.rank else v

    def spread(self, values: Array, aliased: float = np.nan) -> Array:
        """One value or row for each column of X: the given ones, and a stand-in where aliased."""
        if len(values) == len(self.kept):
            return values
        everywhere = np.full((len(self.kept), *values.shape[1:]), aliased)
        everywhere[self.kept] = values
        return everywhere

    def reduce(self, X: Array) -> Array:
        """X without its aliased columns, or b without their entries."""
        return X if self.rank == len(self.kept) else X[..., self.kept]

    def coordinates(self, X: Array) -> Array:
        """X R^-1. For the fitted rows this is Q; a row's squared length is x'(X'X)^-1 x."""
        return self.reduce(X).dot(self.R_inverse)


def factor(X: Array, y: Array, weights: Array | None = None, rough: bool = False) -> QR:
    """Factor X, leaving out each column that is a combination of earlier ones.

    A `rough` factorisation uses `rough_triangle`, and takes no weights.
    """
    n, p = X.shape
    limit = 1 / (EPS * (32 * min(n, p) ** 0.5 + n**0.5))
    kept = _every_column(p) if p <= n else _spanning_columns(X, weights)
    columns = X if p <= n else X[:, kept]
    T = rough_triangle(columns, y) if rough else triangle(columns, y, weights)
    with one_thread(T.size):
        while True:
            R = T[:-1, :-1].copy("F")
            inverse = invert(R)
            norms, se = _lengths(R.T), _lengths(inverse)  # Q keeps the lengths of X's columns
            condition = math.hypot(*map(operator.mul, se.tolist(), norms.tolist()))
            if condition * p**0.5 < limit or (j := _first_aliased(inverse, norms, limit)) is None:
                return QR(R, inverse, T[:-1, -1], abs(T.item(-1)), norms, se, condition, kept)
            kept = kept & (kept.cumsum() != j + 1)
            T = np.delete(T, j, axis=1)  # row j now sticks out of the triangle: absorb it again
            T = _absorb(np.delete(T, j, axis=0), T[[j]])


def triangle(X: Array, y: Array, weights: Array | None) -> Array:
    """The triangle of sqrt(w) [X y], taking in a block of rows at a time.

    The triangle of the rows so far can stand in for those rows, since both have the same
    cross-products. So the work space is one block, however large n is.
    """
    n, p = X.shape
    T = np.zeros((p + 1, p + 1), order="F")
    with one_thread(X.size):
        for rows in row_blocks(n, p) if p < WIDE else even_blocks(n, 3072):
            last = y[rows]
            block = np.empty((len(last), p + 1), order="F")
            block[:, :p], block[:, p] = X[rows], last
            if weights is not None:
                block *= np.sqrt(weights[rows, None])
            T = _absorb(T, block)
    return T


def rough_triangle(X: Array, y: Array) -> Array:
    """The triangle of [X y] from its cross-products if that is sound, which is quicker."""
    p = X.shape[1]
    gram = np.empty((p + 1, p + 1), order="F")
    with np.errstate(all="ignore"):
        gram[:p, :p], gram[p, :p], gram[p, p] = (X.T @ X).T, y @ X, np.einsum("i,i", y, y)
        T = sound_cholesky(gram)
    return triangle(X, y, None) if T is None else T


def _absorb(T: Array, rows: Array) -> Array:
    """The triangle of T stacked on some more rows, by LAPACK's Householder reflections."""
    p = len(T)
    panel = min(p, 4 if p < 40 else 8 if p < 128 else 16 if p < WIDE else 32)
    if WIDE <= p <= len(rows) and not T.any():  # nothing to stack, and a plain QR is quicker
        return np.tril(lapack.dgeqrt(panel, rows, overwrite_a=True)[0][:p].T).T
    return lapack.dtpqrt(0, panel, T, rows, True, True)[0]  # overwriting both


@lru_cache
def _every_column(p: int) -> NDArray[np.bool_]:
    return np.broadcast_to(True, p)  # read-only, so it can be shared


def _spanning_columns(X: Array, weights: Array | None) -> NDArray[np.bool_]:
    """With p > n, the first columns that span X, so that no p x p triangle is ever formed."""
    n, p = X.shape
    chosen, start = np.arange(0), 0
    while len(chosen) < n and start < p:
        stop = min(start + n - len(chosen), p)
        trial = np.r_[chosen, start:stop]
        chosen, start = trial[factor(X[:, trial], np.zeros(n), weights).kept], stop
    return np.isin(np.arange(p), chosen)


def _lengths(rows: Array) -> Array:
    """The length of each row. ``hypot`` needs no squares that might overflow, but it is slow."""
    if len(rows) > 32:
        squares = np.einsum("ij,ij->i", rows, rows)
        if all_between(1e-280, squares, 1e280):
            return np.sqrt(squares)
    return np.hypot.reduce(rows, 1)


def _first_aliased(R_inverse: Array, norms: Array, limit: float) -> int | None:
    """The first column that, up to rounding, is a combination of those before it.

    Column j of R^-1 is the combination of columns 0..j of X that makes a unit vector. If that
    takes multiples of the unit-length columns as large as `limit`, all that it magnifies is
    rounding error. Measuring against each column's own length makes units irrelevant.
    """
    multiples = blas.dgemv(1.0, np.abs(R_inverse), norms, trans=True)
    return next((j for j, m in enumerate(multiples.tolist()) if not m < limit), None)
