"""The part of a method that is spent nearly all inside numpy, LAPACK or pandas.

A floor bounds the method as the project has chosen it, such as least squares by Householder's QR.
"""

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from regteach.design.finite import require_finite
from regteach.design.model import Columns, row_blocks, with_ones
from regteach.estimators.linear.doubled import products, slices
from regteach.estimators.linear.qr import triangle
from regteach.estimators.linear.refinement import ROWS


def product(X, B):
    """What any prediction does."""
    B = np.asarray(B)
    return "multiplying X", lambda: X @ B


def labelled_product(X, b):
    """The same with an intercept, refusing NaN, and returned as a Series, as `predict` promises."""
    X, intercept, slopes = np.asarray(X), b[0], b[1:]

    def predict():
        require_finite(Columns(X), "new")
        return pd.Series(X.dot(slopes) + intercept, name="y", copy=False)

    return "checking X, multiplying it and making a Series", predict


def classifying(X, B, labels):
    """What any linear classifier does."""
    codes = np.arange(len(X)) % len(labels)
    return "multiplying X and looking up labels", lambda: (X @ B, labels.take(codes))


def householder(X, y):
    """What any fit by QR does. The normal equations are quicker, but keep half the digits."""
    X, y = np.asarray(X), np.asarray(y)
    return "checking, copying and factoring X", lambda: lapack.dtrtri(_factored(X, y)[1])


def _factored(X, y):
    np.vdot(flat := X.ravel("K"), flat)
    return (columns := with_ones(X, True)), triangle(columns, y, None)


def refined_householder(X, y):
    """The same, and the passes over X that give Xb and X'e in extended precision."""
    X, y = np.asarray(X), np.asarray(y)
    b, room = np.ones(X.shape[1] + 1), np.empty((2, X.shape[1] + 1, min(len(y), ROWS))).mT

    def passes():
        columns, _ = _factored(X, y)
        for start in range(0, len(y), ROWS):
            e = y[start : start + ROWS]
            A = slices(columns[start : start + ROWS], 64 * b, 20, 2, room[:, : len(e)])
            products(A, [b, b]), products([piece.T for piece in A], [e, e])

    return "checking, copying and factoring X, and multiplying its slices", passes


def descending(X, depth):
    """A tree's prediction in numpy: at each level, every case looks up four numbers."""
    column, cut, at = np.arange(64), np.zeros(64), np.arange(4096) % 64

    def levels():
        np.vdot(X, X)
        for rows in row_blocks(*X.shape):
            x, here = X[rows].ravel(), at[: len(X[rows])]
            for _ in range(depth):
                column.take(here), x.take(column.take(here)) > cut.take(here)

    return f"checking X, and looking up each case's node and value {depth} times", levels
