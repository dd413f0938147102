"""The dual of the support vector machine, by sequential minimal optimisation.

With labels y = -1 or +1 and a = y * alpha, the dual is

    maximise  a'y - a'Ka / 2    subject to    sum(a) = 0,    0 <= y_i a_i <= cost.

Its gradient is the residual r = y - Ka. The sum must stay zero, so the smallest move raises one
a_i and lowers one a_j by the same t. That gains t (r_i - r_j) - t^2 (K_ii + K_jj - 2 K_ij) / 2,
a parabola, whose top is clipped to the bounds.
"""

from typing import Any

import numpy as np
from numba import njit

from regteach.design import Array
from regteach.design.arrays import largest, smallest
from regteach.progress_bar import progress

ROUND = 1000  # steps between looks at the duality gap, and at the keyboard
PATIENCE, MOST_TOGETHER = 30, 300  # rounds before, and cases in, `_move_together`
KEENEST = 200  # cases from each side in one stretch of steps
FLAT = 1e-300  # stands in for a curvature of zero, between two cases at one point


# With its types given, a function is compiled on import, and not under the progress bar.
@njit("i8(f8[:, ::1], u4[::1], f8[::1], f8[::1], f8[::1], f8, f8)", cache=True, error_model="numpy")
def move_pairs(K: Array, active: Any, a: Array, r: Array, y: Array, cost: float, tol: float) -> int:
    """Improve a and r, which belong to the `active` rows of K, in place. Return the steps taken."""
    m, high, low = len(a), np.maximum(cost * y, 0), np.minimum(cost * y, 0)
    no_rise, no_fall = np.where(a < high, 0, np.inf), np.where(a > low, 0, np.inf)
    diagonal, gain = np.array([K[k, k] for k in active]), np.empty(m)
    for step in range(ROUND):
        i, top = 0, -np.inf  # i has the largest residual among those that may rise
        for k in range(m):
            if r[k] - no_rise[k] > top:
                i, top = k, r[k]
        row = K[active[i]]
        for k in range(m):  # j is the partner with the highest parabola
            slope = max(top - r[k] - no_fall[k], 0.0)
            curvature = max(diagonal[i] + diagonal[k] - 2 * row[active[k]], FLAT)
            gain[k] = (slope > tol) * slope * slope / curvature
        j, best = 0, 0.0
        for k in range(m):
            if gain[k] > best:
                j, best = k, gain[k]
        if best == 0:
            return step

        curvature = max(diagonal[i] + diagonal[j] - 2 * row[active[j]], FLAT)
        t = min((r[i] - r[j]) / curvature, high[i] - a[i], a[j] - low[j])
        a[i] = high[i] if t == high[i] - a[i] else a[i] + t  # land on a bound exactly
        a[j] = low[j] if t == a[j] - low[j] else a[j] - t
        for k in (i, j):
            no_rise[k], no_fall[k] = 0 if a[k] < high[k] else np.inf, 0 if a[k] > low[k] else np.inf
        other = K[active[j]]
        for k in range(m):
            r[k] -= t * (row[active[k]] - other[active[k]])
    return ROUND


def solve_dual(
    K: Array, y: Array, cost: float, tol: float, most: int
) -> tuple[Array, float, float, float, bool]:
    """Return a, the intercept, the primal and dual objectives, and whether they met."""
    a, r, rounds = np.zeros(len(y)), y.copy(), -(-most // ROUND)
    for done in progress(range(rounds), rounds, "Moving pairs"):
        found, converged, stuck = _one_round(K, a, r, y, cost, tol)
        if converged or stuck:
            break
        if done == 0 and (start := _start(K, y, cost, most)).any():
            a, r = start, y - K @ start
        if done >= PATIENCE and done % 3 == 0:
            _move_together(K, a, r, np.minimum(cost * y, 0), np.maximum(cost * y, 0))
    b, primal, dual = found if converged else objectives(a, r, y, cost)
    return a, b, primal, dual, bool(converged)


def _one_round(K: Array, a: Array, r: Array, y: Array, cost: float, tol: float) -> tuple[Any, ...]:
    """Take about `ROUND` steps. Return `objectives`, if they have met, and if rounding stops it.

    Each stretch moves only the cases that are furthest from optimal, which makes its steps cheap.
    """
    high, low = np.maximum(cost * y, 0), np.minimum(cost * y, 0)
    size, steps = largest(K.diagonal()), 0
    while True:
        rises, falls = a < high, a > low
        top, bottom = largest(r[rises]), smallest(r[falls])
        rounding = 1e-15 * (1 + size * largest(np.abs(a)))
        if (stuck := top - bottom <= rounding) or steps:
            _, primal, dual = found = objectives(a, r, y, cost)
            converged = primal - dual <= tol * primal or top - bottom <= min(rounding, tol)
            if converged or stuck or steps >= ROUND:
                return found, converged, stuck
        aim = (top - bottom) / max(3, 1e7 / len(y) ** 2)  # with few cases, steps are cheap
        if len(y) > KEENEST:
            active = _keenest(np.where(rises, r - bottom, -1), np.where(falls, top - r, -1))
        else:  # all move, and once the size of the objective is known, far enough to close the gap
            active = np.arange(len(y), dtype=np.uint32)
            aim = max(tol * dual / (cost * len(y)), rounding) if steps else aim
        moved = a[active]
        steps += 1 + move_pairs(K, active, moved, r[active], y[active], cost, aim)
        _subtract_rows(r, K, active, moved - a[active])
        a[active] = moved


def _keenest(*wishes: Array) -> Any:
    """The cases that most wish to rise, and to fall. A negative wish is none."""
    chosen = np.zeros(len(wishes[0]), bool)
    for wish in wishes:
        first = np.argpartition(-wish, KEENEST - 1)[:KEENEST]
        chosen[first[wish[first] >= 0]] = True
    return np.flatnonzero(chosen).astype(np.uint32)


def objectives(a: Array, r: Array, y: Array, cost: float) -> tuple[float, float, float]:
    """The best intercept b for this a, and the primal and dual objectives.

    Case i has hinge loss max(0, y_i (r_i - b)). The sum's slope in b is the number of residuals
    below b less the number of positive cases, so the best b is a quantile of the residuals.
    """
    k, ordered = np.count_nonzero(y > 0), np.sort(r)
    b, half = (ordered.item(k - 1) + ordered.item(k)) / 2, float(a.dot(y - r)) / 2
    hinge = float(np.add.reduce(np.maximum(y * (r - b), 0)))
    return b, half + cost * hinge, float(a.dot(y)) - half


def _start(K: Array, y: Array, cost: float, most: int) -> Array:
    """Zero, unless the bounds are many steps away: then the best multiple of an easier solution."""
    if not 100 < cost * K.diagonal().mean() < 1e16:
        return np.zeros(len(y))
    a = solve_dual(K, y, cost / 8, 1e-3, min(most, 2 * PATIENCE * ROUND))[0]
    gain, curvature = a @ y, a @ K @ a
    return a * (8 if gain >= 8 * curvature else gain / curvature)


def _move_together(K: Array, a: Array, r: Array, low: Array, high: Array) -> None:
    """Newton's steps for all the cases between their bounds, each as far as the first bound.

    At a large cost, or in unequal units, the dual is a narrow ridge that pairs climb in zigzags.
    """
    while 2 < len(free := np.flatnonzero((low < a) & (a < high))) <= MOST_TOGETHER:
        H, slope = K[np.ix_(free, free)], r[free] - r[free].mean()
        H += 1e-13 * H.trace() * np.eye(len(free))  # H may be singular
        u, v = np.linalg.solve(H, np.column_stack([slope, np.ones(len(free))])).T
        d = u - v * u.sum() / v.sum()  # the best move that sums to zero
        d -= d.mean()
        if not slope @ d > 0:
            return
        wall = np.where(d > 0, high[free], low[free])
        room = np.divide(wall - a[free], d, out=np.full(len(d), np.inf), where=d != 0)
        t = min(room.min(), slope @ d / (d @ H @ d))
        moved = np.where(room == t, wall, np.clip(a[free] + t * d, low[free], high[free]))
        _subtract_rows(r, K, free.astype(np.uint32), moved - a[free])
        a[free] = moved
        if t < room.min():
            return


@njit("void(f8[::1], f8[:, ::1], u4[::1], f8[::1])", cache=True)
def _subtract_rows(r: Array, K: Array, rows: Any, weights: Array) -> None:
    """r -= weights @ K[rows], without copying the rows or reading those of weight zero."""
    for i in np.flatnonzero(weights):
        row, weight = K[rows[i]], weights[i]
        for k in range(len(r)):
            r[k] -= weight * row[k]
