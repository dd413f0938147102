"""Replace many cases by p + 1 rows that give every b the same residual sum of squares."""

import numpy as np
from scipy.linalg import lapack

from regteach.design import Array
from regteach.estimators.linear.qr import triangle


def compress(Z: Array, y: Array) -> tuple[Array, Array]:
    """The triangle T with T'T = [Z y]'[Z y], split again into columns and a response.

    Cholesky's is the quick way to it but squares the condition number, so it is kept only if the
    columns prove far from dependent. Data with few rows or entries are returned as they are.
    """
    n, p = Z.shape
    if n <= 2 * p or Z.size <= 2000:
        return Z, y
    gram = np.empty((p + 1, p + 1), order="F")
    gram[:p, :p], gram[:p, p], gram[p, p] = Z.T @ Z, y @ Z, y @ y
    T, failed = lapack.dpotrf(gram)
    if failed or lapack.dtrcon(T / np.sqrt(gram.diagonal()))[0] < 1e-3:
        T = triangle(Z, y, None)
    return T[:, :p], T[:, p]
