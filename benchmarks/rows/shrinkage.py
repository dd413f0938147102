"""Ridge and PCR: one fit, cross-validation and prediction, with scaling included on both sides.

A pipeline's grid search decomposes again for each value, and `RidgeCV` does so for K folds.
PCA is given an exact solver, since its default for wide data is a randomised approximation.
"""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import regteach as rt
from benchmarks import floors
from benchmarks.race import Race, correlated, same_numbers

SCORING = "neg_mean_squared_error"


def scaled(X):
    return StandardScaler().fit_transform(X)


def exact_solvers(X):
    return ["full", "arpack"] if len(X) < X.shape[1] else ["covariance_eigh"]


def pca_then_ols(X, y, solver):
    pca = PCA(5, svd_solver=solver)
    scores = pca.fit_transform(scaled(X))
    return LinearRegression().fit(scores, y).coef_ @ pca.components_


def on_z(fit):
    return fit.scaling.standardized(fit.b)


def fits(X, y, size):
    peer = {"Ridge": lambda: Ridge(10.0).fit(scaled(X), y).coef_}
    spread = X.std(axis=0)
    yield Race(
        f"ridge, {size}",
        lambda: rt.ridge(X, y, 10.0).b,
        peer,
        lambda ours, theirs: same_numbers(ours[1:] * spread, theirs),
        floor=floors.cross_products(X, y),
    )
    peers = {f"PCA ({s})": lambda s=s: pca_then_ols(X, y, s) for s in exact_solvers(X)}
    yield Race(
        f"pcr, {size}", lambda: on_z(rt.pcr(X, y, 5)), peers, floor=floors.eigenvectors(X, y)
    )
    yield leave_one_out(X, y, size)


def leave_one_out(X, y, size):
    lams = np.geomspace(1e5, 0.1, 100)

    def by_leave_one_out():
        path = rt.ridge_path(X, y)
        return on_z(path.at(path.criteria(lams).loo_mse.idxmin()))

    peer = {"RidgeCV": lambda: RidgeCV(lams).fit(scaled(X), y).coef_}
    return Race(f"ridge, leave-one-out over 100 penalties, {size}", by_leave_one_out, peer)


def ten_fold(X, y, size):
    folds = rt.k_fold(len(y))
    pca = PCA(svd_solver=exact_solvers(X)[-1])
    for name, steps, parameter, grid in [
        ("ridge", [Ridge()], "ridge__alpha", np.geomspace(1e4, 1, 5)),
        ("pcr", [pca, LinearRegression()], "pca__n_components", np.arange(1, 6)),
    ]:
        pipeline = make_pipeline(StandardScaler(), *steps)
        search = GridSearchCV(pipeline, {parameter: grid}, cv=folds, scoring=SCORING, refit=False)

        def ours(name=name, grid=grid):
            return rt.cross_validate(getattr(rt, f"{name}_path"), X, y, folds, grid=grid).error

        peer = {"GridSearchCV": lambda s=search: -s.fit(X, y).cv_results_["mean_test_score"]}
        yield Race(f"{name}, 10-fold over 5 values, {size}", ours, peer)


def others(X, y, size):
    fit, theirs = rt.ridge(X, y, 10.0), make_pipeline(StandardScaler(), Ridge(10.0)).fit(X, y)
    peer = {"pipeline": lambda: theirs.predict(X)}
    yield Race(f"ridge predict, {size}", lambda: fit.predict(X), peer)
    pca = PCA(svd_solver=exact_solvers(X)[0])
    peer = {"PCA": lambda: pca.fit(scaled(X)).components_[:5]}
    yield Race(
        f"principal_components, {size}",
        lambda: rt.principal_components(X).directions.to_numpy().T[:5],
        peer,
        floor=floors.labelled_eigenvectors(X, y),
    )


def rows(rng):
    for n, p in [(100, 8), (1000, 50), (50_000, 50), (50, 20_000)]:
        data = (*correlated(rng, n, p), f"{n:,} x {p:,}")
        yield from fits(*data)
        if n != 1000:
            yield from others(*data)
        if n <= 1000:
            yield from ten_fold(*data)
