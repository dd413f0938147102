"""What the sufficient reductions start from: checked data, and uncorrelated coordinates."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from regteach.design import Array, Data, Design, Missing, make_design
from regteach.design.arrays import largest, smallest
from regteach.design.scaling import require_predictors
from regteach.estimators.linear.qr import factor
from regteach.estimators.threads import LARGE_MATRIX, one_thread


def read_regression(X: Data, y: Data, classify: bool, missing: Missing) -> Design:
    """A design with an intercept and at least one predictor, whose response varies."""
    design = make_design(X, y, classify=classify, missing=missing)
    if not design.intercept:
        raise ValueError("A reduction centres the predictors, so remove '- 1' from the formula.")
    require_predictors(design)
    if smallest(design.y) == largest(design.y):
        kind = "one class only" if classify else "the same value in every case"
        raise ValueError(f"{design.response} has {kind}, so no direction can explain it.")
    return design


def whitener(design: Design, spare: int) -> tuple[Array, NDArray[np.bool_]]:
    """W, of shape (p, rank), such that the centred predictors times W have covariance I.

    In [1 X] = QR, the columns of Q after the first are centred and orthonormal, so W is
    sqrt(n) times a corner of R^-1. An aliased column gets a row of zeros, and is marked in the
    second result.

    Fewer than rank + 1 + `spare` cases would let some direction fit `spare` functions of y
    exactly, whatever the data.
    """
    qr, (n, p) = factor(design.X, design.y), design.predictors.shape
    if qr.rank == 1:
        raise ValueError("Every predictor is constant, so there is no direction to find.")
    if n < qr.rank + spare:
        raise ValueError(
            f"{n} cases are too few for {p} predictors: some direction would fit by chance alone. "
            "Use fewer predictors, such as leading principal components, or "
            'pfc(..., covariance="isotropic").'
        )
    return n**0.5 * qr.spread(qr.R_inverse, 0.0)[1:, 1:], ~qr.kept[1:]


def principal_axes(A: Array) -> tuple[Array, Array]:
    """The eigenvalues of A'A, largest first, and its eigenvectors, from the SVD of A."""
    with one_thread(A.size, LARGE_MATRIX):
        V, roots, _, failed = lapack.dgesdd(A.T, full_matrices=False)  # quicker tall than wide
    if failed:
        raise ValueError("The predictors are beyond a float's range. Rescale them.")
    return roots * roots, V
