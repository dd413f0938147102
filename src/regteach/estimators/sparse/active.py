"""The active columns of the lasso path, with a QR factorisation that is updated at each knot.

Each column is stored times the sign of its coefficient, so that every sign s is 1 and every
coefficient is a size. With Z_A = QR and R'w = s, the direction is d = R^-1 w and u = Qw.
"""

import numpy as np
from scipy.linalg import blas, lapack, qr_delete

from regteach.design import Array
from regteach.design.arrays import smallest

DEPENDENT = 1e-9  # a column with less than this share of its length outside A is inside it
ROUNDING = 1e-11  # a coefficient that one move cuts to this share of itself has reached zero


class ActiveSet:
    """The first k entries of each array are in use.

    `shift` is None, or the q, c and w with which the last change made e + c q and u + w q.
    """

    def __init__(self, Z: Array, y: Array) -> None:
        n, most = len(Z), min(Z.shape)
        self.Z, self.y, self.k = Z, y, 0
        self.Q, self.R = np.empty((n, most), order="F"), np.zeros((most, most), order="F")
        self.w, self.table = np.zeros(most), np.zeros((3, most))
        self.members, self.signs, self.sizes = self.table
        self.e, self.u = y.astype(float), np.zeros(n)
        self.shift: tuple[Array, float, float] | None = None

    def snapshot(self) -> Array:
        """The members, signs and sizes, as the three rows of a new array."""
        return self.table[:, : self.k].copy()

    def direction(self) -> Array:
        k = self.k
        return lapack.dtrtrs(self.R[:, :k], self.w[:k])[0] if k else self.w[:0]

    def first_to_vanish(self, d: Array) -> tuple[float, int]:
        """How far mu can fall before a coefficient reaches zero, and that coefficient's place."""
        if self.k and smallest(d) < 0:
            growth = d / np.maximum(self.sizes[: self.k], 1e-150)
            if (rate := growth.item(i := growth.argmin())) < 0:
                return -1 / rate, int(i)
        return np.inf, 0

    def move(self, fall: float, d: Array) -> None:
        if self.k:
            blas.daxpy(d, self.sizes, self.k, fall)  # in place, sizes += fall d

    def land(self, fall: float, d: Array) -> None:
        """A move that may end where coefficients vanish, which it leaves at exactly zero."""
        sizes = self.sizes[: self.k]
        moved = sizes + fall * d
        sizes[:] = moved * (moved > ROUNDING * np.abs(sizes))

    def add(self, j: int, sign: float, whole: float) -> bool:
        """A step of Gram-Schmidt for column j, of length `whole`. It is refused if A spans it."""
        k, z = self.k, self.Z[:, j] if sign > 0 else -self.Z[:, j]
        Q, self.shift = self.Q[:, :k], None
        h = z.dot(Q)
        v = z - Q.dot(h)
        length = blas.dnrm2(v)
        if length < 0.1 * whole:  # cancellation has left v short of perpendicular
            again = v.dot(Q)
            h, v = h + again, v - Q.dot(again)
            length = blas.dnrm2(v)
        push = 1 - blas.ddot(z, self.u)  # positive, unless only rounding called the column in
        if length <= DEPENDENT * whole or push <= 0 or k == len(self.w):
            return False
        self.Q[:, k] = q = blas.dscal(1 / length, v)
        self.R[:k, k], self.R[k, k] = h, length
        self.w[k] = w = push / length
        self._shift(q, -blas.ddot(q, self.e), w)
        self.members[k], self.signs[k], self.sizes[k], self.k = j, sign, 0.0, k + 1
        return True

    def drop(self, i: int) -> int:
        """Remove the column in place i, rotate R back into a triangle, and name the column."""
        j, k = int(self.members[i]), self.k - 1
        self.table[:, i:k] = self.table[:, i + 1 : k + 1]
        Q, R = self.Q[:, : k + 1], self.R[: k + 1, : k + 1]
        qr_delete(Q, R, i, which="col", overwrite_qr=True, check_finite=False)  # in place
        self.k, q = k, self.Q[:, k]  # the rotations leave here the direction that A has lost
        self._shift(q, blas.ddot(q, self.y), -blas.ddot(q, self.u))
        if k:
            self.w[:k] = lapack.dtrtrs(self.R[:, :k], np.ones(k), trans=1)[0]
        return j

    def _shift(self, q: Array, c: float, w: float) -> None:
        blas.daxpy(q, self.e, len(q), c)  # in place, e += c q
        blas.daxpy(q, self.u, len(q), w)
        self.shift = q, c, w
