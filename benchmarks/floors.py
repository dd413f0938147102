"""The part of a method that is spent nearly all inside numpy, LAPACK or pandas.

A floor bounds the method as the project has chosen it, such as least squares by Householder's QR.
"""

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from regteach.design.model import with_ones
from regteach.estimators.linear.doubled import products, slices
from regteach.estimators.linear.qr import triangle
from regteach.estimators.linear.refinement import ROWS


def product(X, B):
    """What any prediction does."""
    B = np.asarray(B)
    return "multiplying X", lambda: X @ B


def labelled_product(X, b):
    """The same, refusing NaN, and returned as a Series, as `predict` promises."""
    X = np.asarray(X)
    return "checking X, multiplying it and making a Series", lambda: (
        np.vdot(X, X),
        pd.Series(X @ b, name="y", copy=False),
    )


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
    """A tree's prediction, were each level one node: fetch, compare and divide the cases."""

    def levels():
        np.vdot(X, X)
        columns, cases = with_ones(X, False), np.arange(len(X))
        for level in range(depth):
            left = columns[:, level].take(cases) <= 0.5
            parts = cases.compress(left), cases.compress(~left)
        fitted = np.empty(len(X))
        fitted[parts[0]], fitted[parts[1]] = 0.0, 1.0

    return f"checking and transposing X, {depth} divisions of the cases and storing", levels
