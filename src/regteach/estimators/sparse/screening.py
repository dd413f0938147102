"""Which column joins the lasso path next, found without looking at most of them.

Column j stays out while |z_j'theta| < 1, where theta = r / mu. Since

    |z_j'theta| <= |z_j'centre| + ||z_j|| ||theta - centre||,

it cannot enter until theta has moved (1 - |z_j'centre|) / ||z_j|| from the centre. So one pass
over all columns gives a short list and a ball within which no other column needs watching.
"""

import numpy as np
from scipy.linalg import blas

from regteach.design import Array
from regteach.estimators.sparse.active import ActiveSet


def entry_times(a: Array, g: Array, mu: float, noise: Array) -> tuple[Array, Array]:
    """The mu at which each z_j'r = a_j + mu g_j meets +-mu, and the sign with which it does.

    It tends to a_j as mu falls to 0, so it can only meet the bound on the side of a_j.
    """
    size, sign = np.abs(a), np.sign(a)
    times = size / np.maximum(1.0 - sign * g, size / mu)  # the maximum: never earlier than now
    times[size <= noise] = 0.0
    return times, sign


class Candidates:
    """The columns that may enter. One whose a_j is within `noise` of zero never does."""

    def __init__(self, Z: Array, y: Array) -> None:
        self.Z, self.lengths = Z, np.sqrt(np.einsum("ij,ij->j", Z, Z))
        self.rounding = 1e-14 * blas.dnrm2(y) * self.lengths
        self.noise = self.rounding.copy()
        self.redundant: list[int] = []
        self.watched, self.Z_watched = np.arange(0), Z[:, :0]
        self.centre, self.radius = y, -1.0
        self.latest: tuple[Array, Array] | None = None  # Z'e and Z'u, if found at the last knot
        self.most = 300 + 4 * len(y)  # on the short list, which is used if there are many more

    def exclude(self, j: int, added: bool) -> None:
        self.noise[j] = np.inf
        if not added:
            self.redundant.append(j)

    def readmit(self, j: int) -> None:
        """Column j has left, so those that the active set spanned may be needed again too."""
        back, self.redundant = [j, *self.redundant], []
        self.noise[back] = self.rounding[back]

    def first_to_enter(
        self, active: ActiveSet, mu: float, limit: float
    ) -> tuple[float, int, float]:
        """The next entry's mu, column and sign. Entries below mu = `limit` may be overlooked."""
        e, u = active.e, active.u
        if self.radius > 0:
            Z = self.Z_watched
            times, signs = entry_times(e.dot(Z), u.dot(Z), mu, self.noise[self.watched])
            time = times.item(i := times.argmax())
            stop = max(time, limit)
            if blas.dnrm2(e + stop * (u - self.centre)) < stop * self.radius:
                self.latest = None
                return time, self.watched.item(i), signs.item(i)
        a, g = self.latest = self._pulls(active)
        times, signs = entry_times(a, g, mu, self.noise)
        time = times.item(j := times.argmax())
        if len(times) > 4 * self.most and (stop := max(time, limit)) > 0:
            self._watch_around(e / stop + u, a / stop + g)
        return time, int(j), signs.item(j)

    def _pulls(self, active: ActiveSet) -> tuple[Array, Array]:
        """Z'e and Z'u. When a column joins, both move along its q, so one product will do."""
        if self.latest is None or active.added is None:
            return active.e.dot(self.Z), active.u.dot(self.Z)
        (a, g), (q, c, w) = self.latest, active.added
        along = q.dot(self.Z)
        return blas.daxpy(along, a, len(a), c), blas.daxpy(along, g, len(g), w)

    def _watch_around(self, theta: Array, pulls: Array) -> None:
        with np.errstate(divide="ignore"):  # a column of zeros is infinitely far from entering
            distances = (1 - np.abs(pulls)) / self.lengths
        self.centre, self.radius = theta, np.partition(distances, self.most)[self.most]
        self.watched = np.flatnonzero(distances < self.radius)
        self.Z_watched = self.Z[:, self.watched]
        if not len(self.watched):
            self.radius = -1.0
