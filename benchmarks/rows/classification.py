"""Classifiers.

The SVM is timed once compiled, and is asked for the duality gap that `SVC` reaches with its
defaults. On khan that is over half the objective for every pair of classes; our default, a
millionth, takes about a seventh longer. scikit-learn's LDA divides by n where ours divides by
n - K, so they are compared by their labels. On khan its default solver drops the directions that
ours regularises, so those two race at no more test errors. Logistic peers run to six digits.
"""

from itertools import combinations

import numpy as np
import statsmodels.api as sm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import regteach as rt
from benchmarks import floors
from benchmarks.race import Race, correlated, same_numbers


def labelled(rng, n, p, classes=2):
    X, y = correlated(rng, n, p)
    y += 3 * rng.normal(size=n)
    return X, np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)


def same_labels(ours, theirs):
    return np.mean(np.asarray(ours) == theirs) >= 0.99


def prediction(name, fit, peer, new):
    work, peers = f"{name} predict, {len(new):,} cases", {"scikit-learn": lambda: peer.predict(new)}
    floor = floors.classifying(new, peer.coef_.T, peer.classes_) if hasattr(peer, "coef_") else None
    return Race(work, lambda: fit.predict(new), peers, same_labels, floor=floor)


def discriminant(rng, n, p):
    X, y = labelled(rng, n, p, 3)
    peers = {
        f"scikit-learn, {s}": lambda s=s: LinearDiscriminantAnalysis(solver=s).fit(X, y)
        for s in ("svd", "lsqr")
    }
    yield Race(
        f"LDA, {n:,} x {p}",
        lambda: rt.lda(X, y),
        peers,
        lambda ours, theirs: same_labels(ours.fitted, theirs.predict(X)),
    )
    yield prediction("LDA", rt.lda(X, y), LinearDiscriminantAnalysis().fit(X, y), X)


def reached(peer, X, y):
    """Fit an `SVC` to two classes, and return its duality gap and primal objective."""
    a, f = peer.fit(X, y).dual_coef_[0], peer.decision_function(X)
    half = a @ (f[peer.support_] - peer.intercept_) / 2
    primal = half + peer.C * np.maximum(1 - np.where(y == y.max(), f, -f), 0).sum()
    return max(primal - (np.abs(a).sum() - half), 1e-12), primal


def khan():
    data = rt.datasets.load("khan")
    genes, tumour, train = data.iloc[:, 2:].to_numpy(), data.tumour.to_numpy(), data.train
    X, y = genes[train], tumour[train]

    def no_worse(ours, theirs):
        a, b = (np.sum(fit.predict(genes[~train]) != tumour[~train]) for fit in (ours, theirs))
        return a <= b

    peer = {"scikit-learn, svd": lambda: LinearDiscriminantAnalysis().fit(X, y)}
    yield Race("regularised LDA, khan", lambda: rt.lda(X, y, 0.5), peer, no_worse)
    peer = {"scikit-learn": lambda: SVC(kernel="linear", C=10).fit(X, y)}
    pairs = [np.isin(y, pair) for pair in combinations(np.unique(y), 2)]
    tol = min(np.divide(*reached(SVC(kernel="linear", C=10), X[rows], y[rows])) for rows in pairs)

    def ours():
        return rt.svm(X, y, 10, standardize=False, tol=tol)

    yield Race("SVM, linear, khan", ours, peer, no_worse)


def logistic(rng, n, p, classes):
    X, y = labelled(rng, n, p, classes)
    model = sm.Logit if classes == 2 else sm.MNLogit

    def scikit(solver):
        peer = LogisticRegression(C=np.inf, solver=solver, tol=1e-8, max_iter=1000).fit(X, y)
        B = np.column_stack([peer.intercept_, peer.coef_])
        return B[0] if classes == 2 else (B[1:] - B[0]).T

    peers = {f"scikit-learn, {s}": lambda s=s: scikit(s) for s in ("newton-cholesky", "newton-cg")}
    peers["statsmodels"] = lambda: model(y, sm.add_constant(X)).fit(disp=0).params
    work = f"logistic, {n:,} x {p}, {classes} classes"

    def ours():
        return rt.logistic(X, y).coef

    floor = floors.newtons_matrices(X, y, ours)
    yield Race(work, ours, peers, lambda a, b: same_numbers(a, b, 1e-6), floor=floor)
    if classes == 2:
        yield prediction("logistic", rt.logistic(X, y), LogisticRegression(C=np.inf).fit(X, y), X)


def machine(rng, n, p, kernel):
    X, y = labelled(rng, n, p)
    peer = SVC(kernel={"radial": "rbf"}.get(kernel, kernel), gamma=1 / p)
    gap, primal = reached(peer, X, y)

    def ours():
        return rt.svm(X, y, 1, kernel, gamma=1 / p, standardize=False, tol=gap / primal)

    yield Race(
        f"SVM, {kernel}, {n:,} x {p}",
        ours,
        {"scikit-learn": lambda: peer.fit(X, y)},
        lambda fit, _: fit.gap <= gap and abs(fit.primal - primal) <= 1.01 * gap,
    )
    yield prediction(f"SVM, {kernel},", ours(), peer, X)


def rows(rng):
    for n, p in [(150, 4), (100_000, 50)]:
        yield from discriminant(rng, n, p)
    yield from khan()
    for size in [(100, 3, 2), (100_000, 20, 2), (10_000, 10, 4)]:
        yield from logistic(rng, *size)
    for size in [(100, 2, "radial"), (2000, 20, "radial"), (2000, 20, "linear")]:
        yield from machine(rng, *size)
