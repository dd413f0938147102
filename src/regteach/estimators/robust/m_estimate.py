r"""M-estimation by iteratively reweighted least squares.

At the minimum of :math:`\sum_i \rho(e_i / s)` the gradient :math:`X^T \psi(e / s)` is zero. With
the weights :math:`w = \psi(u) / u` that is :math:`X^T W e = 0`, the normal equations of weighted
least squares. The weights and the scale s depend on the fit, so fit, update them, and repeat.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from regteach.design import Array, Data, Missing, make_design
from regteach.design.arguments import positive
from regteach.estimators.robust import batches, own_loss
from regteach.estimators.robust.batches import Flags, Solution, State, column, either
from regteach.estimators.robust.interior_point import minimize_check_loss
from regteach.estimators.robust.losses import Loss
from regteach.estimators.robust.m_result import MFit, settle, starting_point

ScaleRule: TypeAlias = Callable[[Array, Array], Array]  # the residuals and last scale, to the next

TOLERANCE = 1e-11  # a move of the fitted values, in units of the scale
MOST_STEPS = 5000
PATIENCE = 10  # setbacks
STEADY = 2e-4  # a move so small that the fit has chosen its minimum


def mad(e: Array, _: Array | None = None) -> Array:
    """The median absolute residual, divided by its value for a standard normal."""
    return batches.median(np.abs(e)) / 0.6745


def reweight(Q: Array, loss: Loss, u: Array, caution: Array | float = 1.0) -> Array:
    """The regression of the scaled residuals u on Q, with weights psi(u) / u.

    Any positive weights stop at the same place, where Q'psi is 0. Newton's method would use psi'.
    That is taken where it is the larger: for a steep loss such as u^4, or with a `caution` under 1.
    """
    psi = loss.psi(u)
    W = np.maximum(caution * psi / (u + 1e-12 / u), loss.dpsi(u))  # finite at u = 0
    if np.count_nonzero(W) < W.size:  # rounding error must not move what no case holds in place
        W = np.where(W == 0, 1e-3 * W.max(axis=1, keepdims=True), W)
    return batches.solve(batches.gram(Q, W), psi.dot(Q))


def _step(Q: Array, loss: Loss, rescale: ScaleRule, *state: Array) -> tuple[State, Flags]:
    """Renew the scale, then the fit.

    Once the moves are small, caution falls with them, towards Newton's method; once they are tiny,
    the fit leaps to where they are heading. Any sooner, and a loss that is not convex could end in
    another minimum. The scale and the fit can also chase each other for ever, so repeated setbacks
    bring back plain reweighting and slow the scale down.
    """
    c, last_scale, last_change, last_move, setbacks, last_aim, last_step, Y, least = state
    e, noise = Y - c.dot(Q.T), batches.rounding(c, len(Q), least)
    wanted = rescale(e, last_scale)
    wanted = either(wanted < 16 * noise, 16 * noise, wanted)  # an exact fit must not divide by 0
    change, patient = wanted - last_scale, setbacks < PATIENCE
    s = either(patient, wanted, last_scale + change * PATIENCE / setbacks)
    bold = patient & ((pace := last_move / s) < 0.02)
    step = s * reweight(Q, loss, e / s, either(bold, 5 * pace + 0.005, 1.0))
    move = column(np.maximum.reduce(np.abs(step), 1)) / len(Q) ** 0.5 + abs(change) / 4
    c = aim = c + step
    slow = patient & (pace < STEADY) & (move < last_move) & (move > last_move / 50)
    if batches.how_many(slow):
        c = aim + either(slow, _leap(step, last_step), 0) * (aim - last_aim)
    setbacks = setbacks + (bold & (move > last_move) | (change / last_change < 0))
    return (c, s, change, move, setbacks, aim, step, Y, least), ~(move > TOLERANCE * s + noise)


def _leap(step: Array, last_step: Array) -> Array:
    """Steps that shrink by a ratio r have r / (1 - r) of the latest to come (Anderson's method).

    This is that multiple, or 0 unless -1 < r < 0.9.
    """
    turn = last_step - step
    ahead = column(np.vecdot(step, turn)) / column(np.vecdot(turn, turn))
    return either((ahead > -0.5) & (ahead < 9), ahead, 0)


def minimize_loss(
    Q: Array, Y: Array, loss: Loss, rescale: ScaleRule = mad, start: Array | None = None
) -> Solution:
    """The M-estimate for each row of Y, from `start` or else from least squares."""
    if loss.tau is not None:  # at a corner the weight is infinite, but this is a linear programme
        c, _, converged = minimize_check_loss(Q, Y, loss.tau, 1 - loss.tau)
        e = Y - c @ Q.T
        return Solution(c, np.ravel(rescale(e, mad(e))), converged)
    c = Y @ Q if start is None else start
    s, zero = column(np.abs(Y - c.dot(Q.T)).sum(axis=1)) / len(Q), column(np.zeros(len(Y)))
    never = zero + np.inf
    state = (c, s, never, never, zero, c, c, Y, batches.least_size(Y))
    return batches.iterate(partial(_step, Q, loss, rescale), state, MOST_STEPS)


def m_estimate(
    X: Data,
    y: Data,
    loss: own_loss.LossLike = "huber",
    *,
    tuning: float | None = None,
    scale: Literal["mad"] | float = "mad",
    start: Data = None,
    intercept: bool = True,
    missing: Missing = "raise",
) -> MFit:
    r"""The b that minimises :math:`\sum_i \rho((y_i - x_i^T b) / s)`, with the scale s.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    loss : name or function
        "squares", "absolute", "huber", "bisquare", "t", or your own rho as a function of an array.
    tuning : float, optional
        k for "huber" (1.345) and "bisquare" (4.685); the degrees of freedom for "t" (5).
    scale : "mad" or float
        median(abs(e)) / 0.6745, renewed at each step as in R's ``rlm``; or a number to hold fixed.
    start : fit or coefficients, optional
        Where to begin, in place of least squares. It matters when the loss is not convex.

    Returns
    -------
    MFit
        The coefficients with `scale`, `weights`, `se` and `confint()`.

    Examples
    --------
    >>> y = [0.1, 0.8, 2.1, 3.2, 3.9, 5.0, 5.8, 7.1, 80.0, 9.0]
    >>> fit = m_estimate(range(10), y, "bisquare")
    >>> round(fit.coef["x1"].item(), 2), fit.weights[8].item()
    (1.0, 0.0)
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    chosen = own_loss.loss(loss, tuning)
    fixed = (
        None
        if isinstance(scale, str) and scale == "mad"
        else positive(scale, 'scale, if not "mad",')
    )
    rescale: ScaleRule = mad if fixed is None else lambda e, last: column(np.array([fixed]))
    qr, Q = batches.orthonormal(design)
    solution = minimize_loss(Q, design.y[None], chosen, rescale, starting_point(start, design, Q))
    b, _, s, converged = settle(design, qr, solution, chosen)
    return MFit(design, b, qr, fixed or s, converged, chosen)
