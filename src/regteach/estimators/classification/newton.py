"""Maximum likelihood for class probabilities, by iteratively reweighted least squares.

For two classes with log odds eta = Q theta and probabilities p, Newton's step solves

    (Q'WQ) step = Q'(y - p),    W = diag(p (1 - p)),

the normal equations for regressing (y - p) / w on Q with weights w. With more classes there is a
row of theta for each but the first, and block (k, l) of the matrix has weights p_k (1{k=l} - p_l).
Q is X in orthogonal coordinates, so solving normal equations loses nothing to X's conditioning.

After a step that moves no log odds by more than d, the matrix is still right to within a share of
about d. So after a short step it serves once more, which is nearly always the last time. A large
one serves until the steps add up to ten short ones.
"""

from contextlib import suppress

import numpy as np
from scipy.linalg import lapack

from regteach.design import Array
from regteach.design.arrays import largest
from regteach.estimators.classification.climbing import climb
from regteach.estimators.classification.likelihood import deviance, information, uphill
from regteach.estimators.classification.separation import Separated, refuse_separation
from regteach.estimators.threads import LARGE_MATRIX, one_thread
from regteach.progress_bar import progress

WARY_AFTER = 7  # steps. Most fits have converged by then, and separated classes never do
MANY_UNKNOWNS = 50  # from here `climb` saves more than it costs
SHORT = 0.01  # a move of the log odds


def reweight(
    Q: Array, Y: Array, penalty: Array, most: int, within: float = 1e-12
) -> tuple[Array, int, bool]:
    """Minimise deviance + theta' penalty theta, where the (K, n) array Y marks each case's class.

    Return theta, of shape (K - 1, columns of Q), the number of steps, and whether they converged:
    whether a further step would move no log odds by more than `within`.
    """

    def loss(theta: Array, eta: Array) -> float:
        return deviance(eta, Y) + float(theta.ravel() @ penalty @ theta.ravel())

    theta, eta, change = _start(Q, Y, penalty), np.zeros(Y.shape), np.zeros(Y.shape)
    eta[1:] = theta.dot(Q.T)
    (gradient, P, rest), drift = uphill(Q, Y, penalty, theta, eta), np.inf
    many = len(penalty) >= MANY_UNKNOWNS
    for steps in progress(range(1, most + 1), most, "Reweighting"):
        if drift > SHORT * (10 if many else 1):
            H, drift = information(Q, P, rest) + penalty, 0.0
            with one_thread(H.size, LARGE_MATRIX):
                LU, pivots, singular = lapack.dgetrf(H)
            if singular:
                break
        step = lapack.dgetrs(LU, pivots, gradient)[0].reshape(theta.shape)
        size = np.abs(step.dot(Q.T, out=change[1:]))
        if _settled(size, eta[1:], within / max(drift, 1e-6)):  # then the next step is within it
            return theta + step, steps, True
        if steps >= min(most, WARY_AFTER) and not penalty.any():
            refuse_separation(theta, eta, Y)
            refuse_separation(step, change, Y)
        slope, longest = gradient.dot(step.ravel()), largest(size)
        for _ in range(50):  # far from the maximum, a full step can overshoot
            trial = theta + step, eta + change
            gradient, P, rest = uphill(Q, Y, penalty, *trial)
            # Along a step the curvature changes by a factor of at most exp(2 longest). So if the
            # slope has not turned against the step by this much, the loss has surely fallen.
            surely = gradient.dot(step.ravel()) >= -slope / (2 + 2 * longest)
            if surely or loss(*trial) <= (1 + 1e-10) * loss(theta, eta) + 1e-10:
                break
            step, change, slope = step / 2, change / 2, slope / 2
        theta, eta = trial
        drift = np.inf if drift and not many else drift + longest
    return theta, steps, False


def _settled(size: Array, eta: Array, share: float) -> bool:
    """Whether every move is under this share of 1 + |eta|. The longest alone usually says no."""
    if size.item(i := size.argmax()) > share * (1 + abs(eta.item(i))):
        return False
    return np.count_nonzero(size <= share * (1 + np.abs(eta))) == size.size


def _start(Q: Array, Y: Array, penalty: Array) -> Array:
    """Zero, unless a rough fit is cheap beside the steps that it saves: about half of them.

    With cases to spare, that is the fit to every tenth.
    """
    if len(Q) >= max(5000, 200 * len(penalty)):
        few = np.multiply(Q[::10], 10**0.5, order="F")  # of unit length again
        if np.linalg.eigvalsh(few.T @ few)[0] > 0.3:  # they see every direction
            with suppress(Separated):
                theta, _, converged = reweight(few, Y[:, ::10].copy(), penalty, 20, 1e-8)
                if converged:
                    return theta * 10**0.5
    if len(penalty) >= MANY_UNKNOWNS and (near := climb(Q, Y, penalty)) is not None:
        return near
    return np.zeros((len(Y) - 1, Q.shape[1]))
