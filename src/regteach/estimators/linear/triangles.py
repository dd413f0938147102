"""Upper triangles: their inverses, and the one that has given cross-products."""

import numpy as np
from scipy.linalg import blas, lapack

from regteach.design import Array
from regteach.design.arrays import all_between
from regteach.estimators.threads import LARGE_MATRIX, one_thread


def invert(R: Array) -> Array:
    """The inverse of a triangle; infinite from its first zero on the diagonal.

    LAPACK takes hundreds of columns one at a time, so a large triangle is halved first:

        [ A  B ]                   [ A^-1  -A^-1 B C^-1 ]
        [ 0  C ]  has the inverse  [ 0      C^-1        ]

    Solving with C keeps digits that multiplying by its inverse would lose.
    """
    if len(R) > 128 and R.diagonal().all():
        inverse, h = np.zeros_like(R), len(R) // 2
        A, B, C = R[:h, :h], R[:h, h:], R[h:, h:]
        inverse[:h, :h], inverse[h:, h:] = (first := invert(A)), invert(C)
        inverse[:h, h:] = blas.dtrsm(-1.0, C, blas.dtrmm(1.0, first, B), side=1, overwrite_b=True)
        return inverse
    inverse, zero_at = lapack.dtrtri(R) if len(R) else (R, 0)
    if zero_at:
        j = zero_at - 1
        inverse[:j, :j], inverse[:, j:] = invert(R[:j, :j]), np.inf
    return inverse


def sound_cholesky(gram: Array) -> Array | None:
    """The triangle T with T'T = `gram`, or None if it might not be right to ten digits or so.

    Cross-products square the condition number, so the columns behind them must prove far from
    dependent. Only the lower triangle of `gram` is read, and it is overwritten.
    """
    lengths = np.sqrt(gram.diagonal())
    if not all_between(1e-140, lengths, 1e140):
        return None
    with one_thread(gram.size, LARGE_MATRIX):
        L, failed = lapack.dpotrf(gram, lower=True, overwrite_a=True)  # quicker than the upper
        T = L.T.copy("F")
        return T if not failed and lapack.dtrcon(T / lengths)[0] >= 1e-3 else None
