r"""Maximum likelihood under Pareto errors, which have a hard lower edge.

Let :math:`r_i \ge 0` be the height of case i above the edge. Up to a constant, minus the log
likelihood is

.. math:: n \log s + (\alpha + 1) \sum_i \log(1 + r_i / s).

The logarithm lies under its tangent, so lowering the sum of :math:`r_i / (s + r_i^{old})` lowers
this too. Each step is therefore a linear programme, with no case allowed below the edge.
"""

from functools import partial

import numpy as np

from regteach.design import Array
from regteach.estimators.robust.batches import Flags, Solution, State, iterate, least_size, rounding
from regteach.estimators.robust.interior_point import minimize_check_loss

MOST_STEPS = 100


def _lowest_edge(Q: Array, Y: Array, w: Array) -> tuple[Array, Array]:
    """The edge with the least sum of w r. Passing a case would cost more than all others save."""
    w = w / w.sum(axis=1, keepdims=True)
    edge, _, solved = minimize_check_loss(Q, Y, w, 2.0)
    edge[~solved] = np.nan
    r = Y - edge @ Q.T
    return edge, np.where(r > 64 * rounding(edge, len(Q), least_size(Y)), r, 0)


def _step(Q: Array, alpha: float, *state: Array) -> tuple[State, Flags]:
    _, last_scale, r, Y = state
    edge, r = _lowest_edge(Q, Y, 1 / (last_scale + r))
    s = last_scale
    for _ in range(40):  # towards a derivative of 0 in s
        s = (alpha + 1) * s * np.mean(r / (s + r), axis=1, keepdims=True) + 1e-300
    noise = rounding(edge, len(Q), least_size(Y))
    return (edge, s, r, Y), ~(np.abs(s - last_scale) > 1e-10 * s + 64 * noise)


def maximize_pareto(Q: Array, Y: Array, alpha: float) -> Solution:
    """For each row of Y, the mean response and the scale."""
    if not np.allclose(Q @ Q.sum(axis=0), 1, atol=1e-3):
        raise ValueError("Pareto errors need an intercept, to put the edge under every case.")
    edge, r = _lowest_edge(Q, Y, np.ones_like(Y))
    state = (edge, r.mean(axis=1, keepdims=True) + 1e-300, r, Y)
    edge, s, converged = iterate(partial(_step, Q, alpha), state, MOST_STEPS)
    mean_height = s / (alpha - 1)
    return Solution(edge + np.outer(mean_height, Q.sum(axis=0)), s, converged)
