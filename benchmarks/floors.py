"""Work that no way of writing a method could leave out: bare library calls, and our own QR."""

import numpy as np
import pandas as pd

from regteach.estimators.linear.qr import triangle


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
    columns = np.asfortranarray(np.column_stack([np.ones(len(y)), X]))
    return "copying X and factoring it", lambda: (X.copy("K"), triangle(columns, y, None))
