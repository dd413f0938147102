"""The exact lasso path, followed from one knot to the next as the penalty falls.

Write mu = lam / 2. The solution has z_j'r = mu sign(b_j) on the active columns A, and
|z_j'r| <= mu elsewhere. While A and its signs s stay the same, all is linear in mu:

    b_A rises by d = (Z_A'Z_A)^-1 s for each unit by which mu falls,
    r = e + mu u, where e is the least-squares residual on A and u = Z_A d.

A knot is where another |z_j'r| reaches mu, or an active b_j reaches zero.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regteach.design import Array
from regteach.estimators.sparse.active import ActiveSet
from regteach.estimators.sparse.screening import Candidates

MOST_ACTIVE = 5000
TIE = 1e-11  # events this close together, relative to mu, happen at one knot

Event = tuple[float, Array]  # mu, and a snapshot of the active set


@np.errstate(divide="ignore", over="ignore", invalid="ignore")  # some columns never enter
def events(
    Z: Array, y: Array, lam_min: float, length: float, every: bool
) -> tuple[list[Event], Array]:
    """The solution at `lam_min` or at `every` knot down to it, and the lengths of Z's columns.

    If Z is standardised, the `length` of its columns saves measuring them.
    """
    require_short_path(Z, lam_min)
    active, waiting = ActiveSet(Z, y), Candidates(Z, y, length)
    visited: list[Event] = []
    mu, end = 1e300, lam_min / 2  # start above any knot, where b = 0
    for _ in range(100 * min(Z.shape) + 100):
        d = active.direction()
        fall, leaving = active.first_to_vanish(d)
        mu_enter, entering, sign = waiting.first_to_enter(active, mu, max(mu - fall, end))
        if mu_enter <= end and mu - fall <= end + TIE * mu:
            active.land(mu - end, d)
            return _note(visited, end, active), waiting.lengths
        if mu - fall > mu_enter:
            active.land(fall, d)
            mu -= fall
            waiting.readmit(active.drop(leaving))
        else:
            if mu_enter < mu * (1 - TIE):
                active.move(mu - mu_enter, d)
                mu = mu_enter
            waiting.exclude(entering, active.add(entering, sign, waiting.lengths.item(entering)))
        if every:
            _note(visited, mu, active)
    raise ArithmeticError('The lasso path is circling among tied columns; try method="descent".')


def _note(visited: list[Event], mu: float, active: ActiveSet) -> list[Event]:
    """Add the solution at mu. Of the events at one knot, only the last is kept."""
    if visited and mu >= visited[-1][0] * (1 - TIE):
        visited.pop()
    visited.append((mu, active.snapshot()))
    return visited


def require_short_path(X: Array, lam_min: float) -> None:
    if min(X.shape) > MOST_ACTIVE and lam_min == 0:
        raise ValueError(f"With n and p both over {MOST_ACTIVE:,}, the path must stop above lam 0.")


def follow_path(Z: Array, y: Array, lam_min: float = 0.0, length: float = 0) -> "Knots":
    """Solve min ||y - Zb||^2 + lam ||b||_1 for every lam down to `lam_min`."""
    return Knots.through(*events(Z, y, lam_min, length, every=True))


def solve_at(Z: Array, y: Array, lam: float, length: float = 0) -> Array:
    """The solution at one penalty: the end of the path that stops there."""
    [(_, (members, signs, sizes))], lengths = events(Z, y, lam, length, every=False)
    b, columns = np.zeros(len(lengths)), members.astype(np.intp)
    b[columns] = _without_rounding(signs * sizes, lengths[columns])
    return b


def _without_rounding(B: Array, lengths: Array) -> Array:
    """Set to zero each coefficient whose effect is rounding error beside the largest."""
    effects = np.abs(B) * lengths
    B[effects <= 1e-13 * np.maximum.reduce(effects, -1, keepdims=True, initial=0)] = 0.0
    return B


@dataclass(frozen=True, eq=False)
class Knots:
    """The solutions B at the falling penalties `lam`, on those of the p `columns` ever active."""

    lam: Array
    B: Array
    columns: NDArray[np.intp]
    p: int

    @classmethod
    def through(cls, visited: list[Event], lengths: Array) -> "Knots":
        """Assemble the events, with one row for each knot and rounding error set to zero."""
        mus, snapshots = zip(*visited, strict=True)
        members, signs, sizes = np.concatenate(snapshots, axis=1)
        each = members.astype(np.intp)
        (columns,) = np.bincount(each).nonzero()
        rows = np.arange(len(mus)).repeat([snapshot.shape[1] for snapshot in snapshots])
        B = np.zeros((len(mus), len(columns)))
        B[rows, columns.searchsorted(each)] = signs * sizes
        B = _without_rounding(B, lengths[columns])
        return cls(np.array([2 * mu for mu in mus]), B, columns, len(lengths))

    def between(self, lams: Array) -> Array:
        """The rows of B at any penalties: the path is straight between knots."""
        place = np.interp(lams, self.lam[::-1], np.arange(len(self.lam))[::-1])
        above = place.astype(int)
        below, share = np.minimum(above + 1, len(self.lam) - 1), (place - above)[:, None]
        return (1 - share) * self.B[above] + share * self.B[below]

    def at(self, lam: float) -> Array:
        """All p coefficients at one penalty."""
        b = np.zeros(self.p)
        b[self.columns] = self.between(np.array([lam]))[0]
        return b
