"""The part of a method that is spent nearly all inside numpy, LAPACK or pandas.

A floor bounds the method as the project has chosen it, such as least squares by Householder's QR.
"""

from unittest import mock

import numpy as np
import pandas as pd
from scipy.linalg import blas, lapack

from regteach.design import make_design
from regteach.design.arrays import across, blocks, even_blocks
from regteach.design.columns import read_like
from regteach.design.gram import smaller_gram
from regteach.design.model import with_ones
from regteach.estimators.classification import climbing, likelihood, logistic, newton
from regteach.estimators.fit import PANEL
from regteach.estimators.linear.doubled import products, slices
from regteach.estimators.linear.qr import triangle
from regteach.estimators.linear.refinement import ROWS
from regteach.estimators.linear.triangles import invert, sound_cholesky
from regteach.estimators.shrinkage.components import settled_signs
from regteach.estimators.sparse.descent import _settle
from regteach.estimators.sparse.homotopy import follow_path
from regteach.estimators.sparse.working_set import WorkingSet
from regteach.estimators.threads import one_thread
from regteach.estimators.trees import result as tree


def product(X, B):
    """What any prediction does."""
    B = np.asarray(B)
    return "multiplying X", lambda: X @ B


def labelled_product(X, b):
    """The same with an intercept, refusing NaN, and returned as a Series, as `predict` promises."""
    X, intercept, slopes = np.asarray(X), b[0], b[1:]

    def predict():
        read_like(X, None, len(slopes))
        return pd.Series(X.dot(slopes) + intercept, name="y", copy=False)

    return "checking X, multiplying it and making a Series", predict


def classifying(X, B, labels):
    """What any linear classifier does."""
    codes = np.arange(len(X)) % len(labels)
    return "multiplying X and looking up labels", lambda: (X @ B, labels.take(codes))


def householder(X, y):
    """What any fit by QR does. The normal equations are quicker, but keep half the digits."""
    X, y = np.asarray(X), np.asarray(y)
    return "checking, copying and factoring X", lambda: _inverted(_factored(X, y)[1])


def _factored(X, y):
    np.vdot(flat := X.ravel("K"), flat)
    return (columns := with_ones(X, True)), triangle(columns, y, None)


def _inverted(T):
    with one_thread(T.size):
        return invert(T)


def posterior(X, y):
    """The same, and a second factorisation that takes in the prior's rows."""
    prior = np.eye(X.shape[1] + 2)

    def twice():
        stack = np.concatenate([_factored(X, y)[1], prior])
        triangle(stack[:, :-1], stack[:, -1], None)

    return "checking, copying and factoring X, and then the prior's rows", twice


def refined_householder(X, y):
    """The same, and the passes over X that give Xb and X'e in extended precision."""
    X, y = np.asarray(X), np.asarray(y)
    b, room = np.ones(X.shape[1] + 1), np.empty((2, X.shape[1] + 1, min(len(y), ROWS))).mT

    def passes():
        columns, T = _factored(X, y)
        _inverted(T)
        for rows in blocks(len(y), ROWS):
            e = y[rows]
            A = slices(columns[rows], 64 * b, 20, room[:, : len(e)])
            products(A, np.array([b, b])), products(A.mT, np.array([e, e]))

    return "checking, copying and factoring X, and multiplying its slices", passes


def cross_products(X, y):
    """What ridge does: Z'Z, or ZZ' if it is smaller, and its factor."""
    lift = 10 * np.eye(min(X.shape))
    name = "copying X, its cross-products and their Cholesky factor"
    return name, lambda: sound_cholesky((_gram(X, y) + lift).T)


def eigenvectors(X, y):
    """What principal components need besides."""
    return "the cross-products and their eigenvectors", lambda: np.linalg.eigh(_gram(X, y))


def labelled_eigenvectors(X, y):
    """The same in a DataFrame, each with its largest entry positive, as `directions` promises."""
    (_, decompose), labels = eigenvectors(X, y), pd.RangeIndex(min(X.shape))

    def directions():
        V = decompose()[1]
        V *= settled_signs(V)
        return pd.DataFrame(V, labels, labels, copy=False).to_numpy()

    return "making a DataFrame of the cross-products' signed eigenvectors", directions


def _gram(X, y):
    return smaller_gram(make_design(X, y, any_order=True), True).matrix()


def homotopy(X, y, lam, fit):
    """Preparing and checking each working set of the `fit`, and the arithmetic of its knots."""
    problems = _working_sets(X, y, lam, fit)
    sizes = [(follow_path(Z, r, lam).B != 0).sum(axis=1) for Z, r in problems()]
    name = "preparing Z, and the bare arithmetic of each knot"
    return name, lambda: [_knots(*work, k) for work, k in zip(problems(), sizes, strict=True)]


def sweeps(X, y, lam, fit):
    """The same for coordinate descent, whose arithmetic is one call of compiled code."""
    problems, small = _working_sets(X, y, lam, fit), np.array([1e-12 * np.std(y) * len(y) ** 0.5])

    def descend():
        for Z, r in problems():
            _settle(Z.T[None], r[None].copy(), np.zeros((1, Z.shape[1])), lam, small, 20_000)

    return "preparing Z, and the compiled sweeps", descend


def _working_sets(X, y, lam, fit):
    """A function that yields each (Z, y) which the `fit` solves, and repeats its checks."""
    with mock.patch.object(WorkingSet, "grows", autospec=True, side_effect=WorkingSet.grows) as spy:
        fit()
    checks = [call.args[1:] for call in spy.call_args_list]

    def problems():
        work = WorkingSet(make_design(X, y, any_order=True), True, lam)
        for check in checks:
            yield work.Z, work.y
            work.grows(*check)

    return problems


def _knots(Z, r, sizes):
    """A path with active sets of these sizes, and no guard against ties or rounding."""
    Q, R = np.zeros((len(Z), sizes.max()), order="F"), np.eye(sizes.max(), order="F")
    (one, g), b, a = np.ones((2, Z.shape[1])), np.ones(sizes.max()), r.dot(Z)
    new_Q, new_R, w = np.empty_like(Q), np.empty_like(R), np.empty_like(b)
    for k in np.maximum(sizes[1:], 1).tolist():
        d = lapack.dtrtrs(R[:, :k], b[:k])[0]  # the direction
        (d / b[:k]).argmin()  # the first to leave
        z = Z[:, ((np.copysign(one, a) - g) / a).argmin()]  # the first to enter
        blas.daxpy(d, b, k, 1e-9).copy()  # the move, and its record
        v = z - Q[:, :k].dot(h := z.dot(Q[:, :k]))  # Gram-Schmidt
        q = blas.dscal(1 / blas.dnrm2(v), v)
        new_Q[:, k - 1], new_R[:k, k - 1], w[k - 1] = q, h, blas.ddot(h, b[:k])  # the new factors
        along = q.dot(Z)
        blas.daxpy(along, a), blas.daxpy(along, g)  # the new correlations


def variances(X):
    """x'Vx at every row, by numpy's products with the panels of V's triangular root.

    X has no column of ones, so the root's column for the intercept is added afterwards.
    """
    n, p = X.shape
    root = np.ones((p, p))

    def squares():
        roots = np.empty((p, n))
        for some in even_blocks(p, PANEL):
            np.matmul(root[some, : some.stop], X.T[: some.stop], out=roots[some])
        across(np.add, roots, root[:, :1], out=roots)
        np.einsum("ij,ij->j", roots, roots)

    return "multiplying X and its intercept by a triangle, and summing the squares", squares


def newtons_matrices(X, y, fit):
    """The factorisation of X, and each gradient and information matrix that the fit forms."""
    spies = [mock.patch.object(m, "uphill", wraps=likelihood.uphill) for m in (newton, climbing)]
    spies += [mock.patch.object(newton, "information", wraps=likelihood.information)]

    with spies[0] as first, spies[1] as second, spies[2] as matrices:
        fit()
    gradients = [call.args for call in first.call_args_list + second.call_args_list]

    def again():
        logistic._basis(make_design(X, y, classify=True))
        for Q, Y, penalty, theta, eta in gradients:
            theta.dot(Q.T), likelihood.uphill(Q, Y, penalty, theta, eta)
        for call in matrices.call_args_list:
            likelihood.information(*call.args)

    return "forming Q, and the log odds and derivatives at each step", again


def descending(X, depth):
    """A tree's prediction in numpy: at each level, every case looks up four numbers."""
    column, cut, at = np.arange(64), np.zeros(64), np.arange(tree.ROWS) % 64

    def levels():
        np.vdot(X, X)
        for rows in blocks(len(X), tree.ROWS):
            x, here = X[rows].ravel(), at[: len(X[rows])]
            for _ in range(depth):
                column.take(here), x.take(column.take(here)) > cut.take(here)

    return f"checking X, and looking up each case's node and value {depth} times", levels
