"""Maximum likelihood for class probabilities, by iteratively reweighted least squares.

For two classes with log odds eta = Q theta and probabilities p, Newton's step solves

    (Q'WQ) step = Q'(y - p),    W = diag(p (1 - p)),

the normal equations for regressing (y - p) / w on Q with weights w. With more classes there is a
row of theta for each but the first, and block (k, l) of the matrix has weights p_k (1{k=l} - p_l).
Q is X in orthogonal coordinates, so solving normal equations loses nothing to X's conditioning.

After a step that moves no log odds by more than d, the matrix is still right to within a share of
about d. So after a short step it serves once more, which is nearly always the last time.
"""

from contextlib import suppress
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import lapack
from scipy.special import log_softmax

from regteach.design import Array
from regteach.design.model import row_blocks
from regteach.display import progress
from regteach.estimators.classification.rule import softmax

WARY_AFTER = 7  # steps. Most fits have converged by then, and separated classes never do
SHORT = 0.01  # a move of the log odds


class Separated(Exception):
    """The likelihood rises for ever along the direction in ``args[0]``."""


def reweight(Q: Array, Y: Array, penalty: Array, most: int) -> tuple[Array, int, bool]:
    """Minimise deviance + theta' penalty theta, where the (K, n) array Y marks each case's class.

    Return theta, of shape (K - 1, columns of Q), the number of steps, and whether they converged.
    """

    def uphill(theta: Array, eta: Array) -> tuple[Array, Array, Array]:
        """The gradient of minus half of that, and the probabilities with their complements."""
        P = softmax(eta)
        residuals = np.where(Y[1:], rest := complement(P), -P[1:])  # y - p, without cancellation
        return residuals.dot(Q).ravel() - penalty.dot(theta.ravel()), P, rest

    def loss(theta: Array, eta: Array) -> float:
        return deviance(eta, Y) + float(theta.ravel() @ penalty @ theta.ravel())

    theta, eta, change = _start(Q, Y, penalty), np.zeros(Y.shape), np.zeros(Y.shape)
    eta[1:] = theta.dot(Q.T)
    (gradient, P, rest), drift = uphill(theta, eta), np.inf
    for steps in progress(range(1, most + 1), most, "Reweighting"):
        if drift > SHORT:
            H, drift = information(Q, P, rest) + penalty, 0.0
        *_, step, singular = lapack.dgesv(H, gradient)
        if singular:
            break
        step = step.reshape(theta.shape)
        size = np.abs(step.dot(Q.T, out=change[1:]))
        if _settled(size, eta[1:], 1e-12 / max(drift, 1e-6)):  # then the next step is under 1e-12
            return theta + step, steps, True
        if steps >= min(most, WARY_AFTER) and not penalty.any():
            _refuse_separation(theta, eta, Y)
            _refuse_separation(step, change, Y)
        slope, longest = gradient.dot(step.ravel()), size.item(size.argmax())
        for _ in range(50):  # far from the maximum, a full step can overshoot
            trial = theta + step, eta + change
            gradient, P, rest = uphill(*trial)
            # Along a step the curvature changes by a factor of at most exp(2 longest). So if the
            # slope has not turned against the step by this much, the loss has surely fallen.
            surely = gradient.dot(step.ravel()) >= -slope / (2 + 2 * longest)
            if surely or loss(*trial) <= (1 + 1e-10) * loss(theta, eta) + 1e-10:
                break
            step, change, slope = step / 2, change / 2, slope / 2
        (theta, eta), drift = trial, np.inf if drift else longest
    return theta, steps, False


def _settled(size: Array, eta: Array, share: float) -> bool:
    """Whether every move is under this share of 1 + |eta|. The longest alone usually says no."""
    if size.item(i := size.argmax()) > share * (1 + abs(eta.item(i))):
        return False
    return bool((size <= share * (1 + np.abs(eta))).all())


def _start(Q: Array, Y: Array, penalty: Array) -> Array:
    """Zero or, with cases to spare, the fit to every tenth: that saves about half of the steps."""
    if len(Q) >= max(5000, 200 * len(penalty)):
        few = Q[::10].copy("F")
        if np.linalg.eigvalsh(few.T @ few)[0] > 0.03:  # they see every direction: 0.1 is par
            with suppress(Separated):
                theta, _, converged = reweight(few, Y[:, ::10].copy(), penalty / 10, 20)
                if converged:
                    return theta
    return np.zeros((len(Y) - 1, Q.shape[1]))


def deviance(eta: Array, Y: Array) -> float:
    """Minus twice the log likelihood of these log odds."""
    return -2 * float(np.vdot(Y, log_softmax(eta, axis=0)))


def information(Q: Array, P: Array, rest: Array) -> Array:
    """Minus the second derivative of the log likelihood, with theta taken row after row."""
    others, r = len(rest), Q.shape[1]
    H = np.zeros((others, r, others, r))
    for k, m in combinations_with_replacement(range(others), 2):
        root = np.sqrt(P[k + 1] * (rest[k] if k == m else P[m + 1]))
        for rows in row_blocks(*Q.shape):
            weighted = Q[rows].T * root[rows]
            H[k, :, m] += weighted.dot(weighted.T)
        if k != m:
            H[k, :, m] = H[m, :, k] = -H[k, :, m]
    return H.reshape(others * r, others * r)


def complement(P: Array) -> Array:
    """1 - p for each class but the first, as the sum of the others: accurate when p is near 1."""
    return P[:1] if len(P) == 2 else (1 - np.eye(len(P)))[1:] @ P


def _refuse_separation(direction: Array, scores: Array, Y: Array) -> None:
    """Raise if no case scores another class above its own, and some case scores one below.

    Moving that way harms no case and helps some, for ever. When only some of the cases can be
    separated, the rest settle down and Newton's step itself becomes such a direction.
    """
    rounding = 1e-10 * np.abs(direction).sum()  # no entry of Q exceeds 1, so no score exceeds this
    for cases in slice(500), slice(None):  # the first few nearly always show that it does harm
        lead = (Y[:, cases] * scores[:, cases]).sum(axis=0) - scores[:, cases]
        if lead.min() < -2 * rounding:
            return
    if lead.min() > -1e-10 * lead.max():
        raise Separated(direction)
