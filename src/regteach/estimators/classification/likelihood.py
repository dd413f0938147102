"""The likelihood of class probabilities, and its first two derivatives.

The log odds against the first class are eta = theta Q', and the (K, n) array Y marks each case's
class. The loss to be minimised is deviance + theta' penalty theta.
"""

from itertools import combinations_with_replacement

import numpy as np
from scipy.special import log_softmax

from regteach.design import Array
from regteach.design.arrays import blocks
from regteach.estimators.classification.rule import softmax

ROWS = 4096  # at a time; numpy would copy shorter ones to a buffer before multiplying


def deviance(eta: Array, Y: Array) -> float:
    """Minus twice the log likelihood of these log odds."""
    return -2 * float(np.vdot(Y, log_softmax(eta, axis=0)))


def uphill(Q: Array, Y: Array, penalty: Array, theta: Array, eta: Array) -> tuple[Array, ...]:
    """The gradient of minus half the loss, and the probabilities with their complements."""
    P = softmax(eta)
    rest = complement(P)
    residuals = Y[1:] * rest - complement(Y) * P[1:]  # y - p, without cancellation
    return residuals.dot(Q).ravel() - penalty.dot(theta.ravel()), P, rest


def information(Q: Array, P: Array, rest: Array) -> Array:
    """Minus the second derivative of the log likelihood, with theta taken row after row."""
    others, r = len(rest), Q.shape[1]
    H = np.zeros((others, r, others, r))
    for k, m in combinations_with_replacement(range(others), 2):
        root = np.sqrt(P[k + 1] * (rest[k] if k == m else P[m + 1]))
        for rows in blocks(len(Q), ROWS):
            weighted = Q[rows].T * root[rows]
            H[k, :, m] += weighted.dot(weighted.T)
        if k != m:
            H[k, :, m] = H[m, :, k] = -H[k, :, m]
    return H.reshape(others * r, others * r)


def complement(P: Array) -> Array:
    """1 - p for each class but the first, as the sum of the others: accurate when p is near 1."""
    return P[:1] if len(P) == 2 else (1 - np.eye(len(P), dtype=P.dtype))[1:] @ P
