"""Which column joins the lasso path next, found without looking at most of them.

Column j stays out while |z_j'theta| < 1, where theta = r / mu. Since

    |z_j'theta| <= |z_j'centre| + ||z_j|| ||theta - centre||,

it cannot enter until theta has moved (1 - |z_j'centre|) / ||z_j|| from the centre. So one pass
over all columns gives a short list and a ball within which no other column needs watching.
"""

import math

import numpy as np
from scipy.linalg import blas

from regteach.design import Array
from regteach.estimators.sparse.active import ActiveSet


def first_entry(
    a: Array, g: Array, mu: float, bound: Array, noise: Array
) -> tuple[float, int, float]:
    """The largest mu at which some z_j'r = a_j + mu g_j meets +-mu, that j, and the sign.

    It tends to a_j as mu falls to 0, so it can only meet the bound on the side of a_j, and does so
    at 1 / mu = (sign(a_j) - g_j) / a_j. `bound` is 1, or infinite for a column that may not enter.
    Nor may one whose a_j is within `noise` of zero. Of those that are due now, the first enters.
    """
    waits = (np.copysign(bound, a) - g) / a
    j = waits.argmin()
    if not (waits.item(j) * mu > 1 and abs(a.item(j)) > noise.item(j)):
        waits = np.where(np.abs(a) > noise, np.maximum(waits, 1 / mu), np.inf)
        j = waits.argmin()
    return 1 / waits.item(j), int(j), math.copysign(1, a.item(j))


class Candidates:
    """The columns that may enter, and the short list of those that are near to it."""

    def __init__(self, Z: Array, y: Array, length: float) -> None:
        self.Z, self.bound = Z, np.full(Z.shape[1], 1.0)
        self.lengths = length * self.bound if length else np.sqrt(np.einsum("ij,ij->j", Z, Z))
        self.noise = 1e-14 * blas.dnrm2(y) * self.lengths
        self.redundant: list[int] = []
        self.watched, self.Z_watched = np.arange(0), Z[:, :0]
        self.centre, self.radius = y, -1.0
        self.latest: tuple[Array, Array] | None = None  # Z'e and Z'u, if found at the last knot
        self.stale_below = 0.0  # the mu at which to compute them again
        self.most = 300 + 4 * len(y)  # on the short list, which is used if there are many more

    def exclude(self, j: int, added: bool) -> None:
        self.bound[j] = np.inf
        if not added:
            self.redundant.append(j)

    def readmit(self, j: int) -> None:
        """Column j has left, so those that the active set spanned may be needed again too."""
        back, self.redundant = [j, *self.redundant], []
        self.bound[back] = 1.0

    def first_to_enter(
        self, active: ActiveSet, mu: float, limit: float
    ) -> tuple[float, int, float]:
        """The next entry's mu, column and sign. Entries below mu = `limit` may be overlooked."""
        e, u = active.e, active.u
        if self.radius > 0:
            Z, some = self.Z_watched, self.watched
            time, i, sign = first_entry(e.dot(Z), u.dot(Z), mu, self.bound[some], self.noise[some])
            stop = max(time, limit)
            if blas.dnrm2(e + stop * (u - self.centre)) < stop * self.radius:
                self.latest = None
                return time, some.item(i), sign
        afresh = self.latest is None or mu < self.stale_below
        a, g = self.latest = self._pulls(active, None if afresh else self.latest)
        time, j, sign = first_entry(a, g, mu, self.bound, self.noise)
        if afresh:  # updates keep the rounding errors made here, while Z'e shrinks with mu
            self.stale_below = time / 100
        if len(a) > 4 * self.most and (stop := max(time, limit)) > 0:
            self._watch_around(e / stop + u, a / stop + g)
        return time, j, sign

    def _pulls(self, active: ActiveSet, last: tuple[Array, Array] | None) -> tuple[Array, Array]:
        """Z'e and Z'u. When a column joins or leaves, both move along its q."""
        if not active.k:
            return active.e.dot(self.Z), np.zeros(len(self.bound))
        if last is None or active.shift is None:
            return active.e.dot(self.Z), active.u.dot(self.Z)
        (a, g), (q, c, w) = last, active.shift
        along = q.dot(self.Z)
        return blas.daxpy(along, a, len(a), c), blas.daxpy(along, g, len(g), w)

    def _watch_around(self, theta: Array, pulls: Array) -> None:
        distances = (1 - np.abs(pulls)) / self.lengths
        self.centre, self.radius = theta, np.partition(distances, self.most)[self.most]
        self.watched = np.flatnonzero(distances < self.radius)
        self.Z_watched = self.Z[:, self.watched]
        if not len(self.watched):
            self.radius = -1.0
