"""A start for Newton's method when there are many unknowns, and its matrix is dear to form.

At theta = 0 every class has probability 1/K and Q's columns are orthogonal, so the information is
known: the Kronecker product of I - 1/K with a diagonal matrix. Every step here uses that one, and
is as long as the curvature met on the last step suggests. A start needs few digits, so it is found
in single precision, which halves the memory that each step reads.
"""

from typing import Any

import numpy as np

from regteach.design import Array
from regteach.estimators.classification.likelihood import deviance, uphill

SINGLE: Any = np.float32
MOST_STEPS = 60
DEEPEST = 30  # log odds; further out, rounding could hide from Newton that classes are separated


@np.errstate(over="ignore", invalid="ignore")  # a vast penalty then fails the test at the end
def climb(Q: Array, Y: Array, penalty: Array) -> Array | None:
    """A theta near the maximum, or None if the steps fail or separate the classes."""
    K, r = len(Y), Q.shape[1]
    Q, Y, penalty = (each.astype(SINGLE) for each in (Q, Y, penalty))
    diagonal = np.einsum("ij,ij->j", Q, Q) / K + penalty.diagonal()[:r] * K / (K - 1)

    def solve(v: Array) -> Array:
        rows = v.reshape(K - 1, r)
        return (rows + rows.sum(axis=0)) / diagonal

    theta, eta, length = np.zeros((K - 1, r), SINGLE), np.zeros_like(Y), 1.0
    gradient = uphill(Q, Y, penalty, theta, eta)[0]
    for _ in range(min(len(penalty) // 3, MOST_STEPS)):  # the more unknowns, the dearer Newton is
        theta += (step := length * solve(gradient))
        theta.dot(Q.T, out=eta[1:])
        before, gradient = gradient, uphill(Q, Y, penalty, theta, eta)[0]
        if (bend := np.vdot(turn := before - gradient, solve(turn))) < 1e-6:
            break
        length = float(np.vdot(step, turn) / bend)
    # A deviance under 2 log 2 puts every case on its own side. At theta = 0 it is 2 n log K.
    if not 2 * np.log(2) < deviance(eta, Y) < 2 * len(Q) * np.log(K):
        return None
    return theta.astype(float) / max(1, np.abs(eta).max() / DEEPEST)
