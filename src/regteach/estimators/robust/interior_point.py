"""A primal-dual interior-point method for quantile regression, with Mehrotra's corrector.

Split each residual into its positive and negative parts. The linear programme and its dual are

    minimise  sum(tau u + (1 - tau) v)   subject to  y - Xb = u - v,  u >= 0,  v >= 0
    maximise  y'd                        subject to  X'd = 0,  tau - 1 <= d <= tau

Write f = tau - d and g = 1 - tau + d for the room that d has left. The two objectives differ by
the gap sum(u f + v g), which is 0 at the solution. Each step is Newton's for u f = v g = mu, with a
target mu that falls to 0, and it stops short of the boundary so that u, v, f and g stay positive.
"""

from functools import partial

import numpy as np

from regteach.design import Array
from regteach.estimators.robust.batches import (
    Flags,
    Solution,
    State,
    column,
    gram,
    iterate,
    least_size,
    rounding,
    solve,
)

MOST_STEPS = 500
SHORT = 0.9995  # how much of the way to the boundary a step may go


def newton_step(Q: Array, *state: Array) -> tuple[State, Flags]:
    c, gap, u, v, f, g, Y, above, least = state
    r, d = Y - c.dot(Q.T), above - f
    W = 1 / (u / f + v / g)
    G = gram(Q, W)

    def direction(z: Array, aim_u: Array | float, aim_v: Array | float) -> State:
        """Towards u = aim_u and v = aim_v: a regression of z with weights W, and its length."""
        dc = solve(G, (W * z + d).dot(Q))
        dd = W * (z - dc.dot(Q.T))
        df, dg = dd / f, dd / g
        du, dv = aim_u - u + u * df, aim_v - v - v * dg
        change = np.minimum(np.minimum(-df, dg), np.minimum(du / u, dv / v))  # as shares of each
        return dc, du, dv, dd, -SHORT / column(change.min(1, initial=-SHORT))

    # Predict: aim straight for mu = 0. The further that gets, the lower the real target can be.
    dc, du, dv, dd, t = direction(r, 0.0, 0.0)
    hoped = (1 - t) * gap + t * t * _dot(dv - du, dd)  # the gap after that step
    mu = (abs(hoped) / gap) ** 3 * gap / (2 * len(Q))

    # Correct: aim for mu, allowing for the products of two changes that Newton's method drops.
    aim_u, aim_v = (mu + du * dd) / f, (mu - dv * dd) / g
    dc, du, dv, dd, t = direction(r - aim_u + aim_v, aim_u, aim_v)
    c, u, v, f, g = c + t * dc, u + t * du, v + t * dv, f - t * dd, g + t * dd

    # Stop when the gap is no more than the rounding error of the cases that lie on the fit.
    gap, noise = _dot(u, f) + _dot(v, g), 16 * rounding(c, len(Q), least)
    stakes = np.abs(d) + np.minimum(f, g)
    done = ~(gap > noise * _dot(stakes, np.where(np.abs(r) < noise, 1, 1 / len(Q))))
    return (c, gap, u, v, f, g, Y, above, least), done


def minimize_check_loss(Q: Array, Y: Array, above: Array | float, below: Array | float) -> Solution:
    """For each problem, the c of least total cost. The scale that it returns is the final gap.

    A case costs `above` for each unit that it lies above the fit, and `below` for each unit below:
    tau and 1 - tau, for a quantile. Y and the two positive costs broadcast to (problems, n).
    """
    zero = np.zeros(np.broadcast(Y, above, below).shape)
    Y, above, below = zero + Y, zero + above, zero + below
    c, least = Y @ Q, least_size(Y)
    r = Y - c @ Q.T
    margin = np.abs(r).mean(axis=1, keepdims=True) + rounding(c, len(Q), least)
    u, v = np.maximum(r, 0) + margin, np.maximum(-r, 0) + margin
    gap = _dot(u, above) + _dot(v, below)
    state = (c, gap, u, v, above, below, Y, above, least)  # d = 0, so X'd = 0
    return iterate(partial(newton_step, Q), state, MOST_STEPS)


def _dot(A: Array, B: Array) -> Array:
    return column(np.vecdot(A, B))
