"""Win back the digits that rounding costs an ill-conditioned least-squares problem.

At the exact solution the gradient g = X'W(y - Xb) is zero. At a computed b it is not, and the
correction d solves X'WX d = g, which is R'R d = g. Nearly all of g cancels, so it is computed in
extended precision; the two triangular solves need only ordinary precision.
"""

import math

import numpy as np

from regteach.design import Array, Design
from regteach.design.arrays import blocks, largest
from regteach.estimators.linear.doubled import (
    add_up,
    exact_bits,
    products,
    slices,
    two_product,
    vector_slices,
)
from regteach.estimators.linear.qr import EPS, QR

WANTED = 1e-12  # relative error in each coefficient, and in the length of the residuals
MOST_STEPS = 10
ROWS = 8192  # at a time


def refine(design: Design, qr: QR, b: Array) -> tuple[Array, float, Array | None]:
    """b and the RSS; and the residuals, if they had to be computed on the way.

    Both have 12 digits while the columns, scaled to unit length, have a condition number up to
    about 1e10, and that number times the spread of the scaled coefficients is up to about 1e12.
    Beyond that they keep more digits than rounding the data has left meaningful.
    """
    b_error, e_error = error_bounds(qr, b)
    if e_error and not 1e-150 < e_error < 1e135:  # the RSS would pass for 0, or overflow
        raise ValueError("y is in units too extreme to square. Rescale it.")
    smallest = min(map(abs, (b / qr.unit_se).tolist()), default=math.inf)

    def is_within(share: float) -> bool:
        return b_error <= share * smallest and e_error <= share * qr.residual_norm

    if is_within(WANTED):
        return b, qr.residual_norm**2, None

    X, y, weights = qr.reduce(design.X), design.y, design.weights
    bounds = 2 * (qr.column_norms if weights is None else np.abs(X).max(axis=0))
    if largest(bounds) > 1e290:
        raise ValueError("X is in units too close to the largest float. Rescale it.")
    gain = 2.0 ** exact_bits(ROWS)  # what each further piece makes good
    pieces = next((k for k in (2, 3) if is_within(WANTED * gain ** (k - 1) / design.n**0.5)), 4)
    for _ in range(MOST_STEPS):
        e, g = residuals_and_gradient(X, y, weights, b, bounds, pieces)
        d = qr.solve(qr.solve(g, transposed=True))
        b = b + d
        if math.hypot(*qr.R.dot(d).tolist()) > WANTED / 100 * qr.residual_norm:  # the length of Xd
            e -= X @ d
        if pieces == 2 or (pieces == 3 and (error_left(qr, d) <= EPS * np.abs(b)).all()):
            break
        if (np.abs(d) <= EPS * np.maximum(np.abs(b), b_error * qr.unit_se)).all():
            break
    return b, float(e @ (e if weights is None else weights * e)), e


def error_bounds(qr: QR, b: Array) -> tuple[float, float]:
    """First-order estimates of the rounding error in b, in multiples of `unit_se`, and in ||e||.

    Householder QR solves exactly a problem in which y and each column of X are off by about EPS
    of their length. That moves b by (X'X)^-1 X'(dy - dX b) + (X'X)^-1 dX'e. The second term
    grows with the residuals and, as `unit_se` does too, with the square of the condition number.
    """
    error = 2 * EPS * math.hypot(*(b * qr.column_norms).tolist(), qr.residual_norm)
    return error + EPS * qr.condition * qr.residual_norm, error


def error_left(qr: QR, d: Array) -> Array:
    """The error in the correction d itself, which grows with the square of the condition number."""
    share = EPS * len(d) * qr.condition**2
    return share * np.linalg.norm(d * qr.column_norms) / qr.column_norms


def residuals_and_gradient(
    X: Array, y: Array, weights: Array | None, b: Array, bounds: Array, pieces: int
) -> tuple[Array, Array]:
    """e = y - Xb and g = X'We, where |X| <= bounds. Each piece adds about six digits to both."""
    n, p = X.shape
    bits = exact_bits(max(min(n, ROWS), p))
    powers = np.ldexp(1.0, np.frexp(bounds)[1])  # of two, so that scaling by them is exact
    minus_b = vector_slices(-b * powers, bits, pieces) / powers
    e, parts, room = np.empty(n), [], np.empty((pieces, p, min(n, ROWS))).mT  # for all blocks
    for rows in blocks(n, ROWS):
        A = slices(X[rows], powers, bits, room[:, : len(y[rows])])
        high, low = add_up([y[rows], *products(A, minus_b.copy())])
        e[rows] = high
        if weights is not None:
            high, error = two_product(weights[rows], high)
            low = error + weights[rows] * low
        We = vector_slices(high, bits, pieces)
        We[-1] += low
        parts += products(A.mT, We)
    return e, np.array([math.fsum(column) for column in np.array(parts).T.tolist()])
