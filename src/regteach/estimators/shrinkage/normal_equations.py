"""Ridge at one penalty, from whichever system of equations is smaller:

    (Z'Z + lam I) theta = Z'y,    or    (ZZ' + lam I) a = y  and  theta = Z'a.

Cholesky's factorisation solves either in a small part of the time that finding Z's singular
values takes.
"""

import numpy as np
from scipy.linalg import lapack

from regteach.design import Array, Design
from regteach.design.gram import Gram
from regteach.estimators.linear.triangles import sound_cholesky


def solve(design: Design, gram: Gram, lam: float) -> Array | None:
    """theta, or None if the equations would lose too many digits, as when lam is near 0."""
    A = gram.matrix()
    if not gram.tall:
        column = A.trace() / len(gram.spread)  # the mean squared length of those of Z
        if gram.offset > 1e4 * min(lam, column) ** 0.5:  # the means would cancel in X'a
            return None
    np.fill_diagonal(A, A.diagonal() + lam)
    if (R := sound_cholesky(A.T)) is None:
        return None
    if gram.tall:
        return lapack.dpotrs(R, gram.Zty)[0]
    a = lapack.dpotrs(R, gram.y)[0]
    a -= a.sum() * (design.intercept / design.n)  # so that X'a needs no centring
    return (a @ design.predictors) * gram.weights
