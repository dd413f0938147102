"""The lasso, subsets, the two linear programmes and the recovery experiments.

Every peer's time includes centring and scaling the data. The linear programmes have no Python
estimator as a peer, so they race the whole programme handed to scipy. The limit for best subsets of
30 predictors is ten times the 27 ms that R's leaps took in a separate run.
"""

from functools import partial
from unittest import mock

import numpy as np
from scipy.optimize import linprog
from sklearn import linear_model as sk
from sklearn.feature_selection import SequentialFeatureSelector

import regteach as rt
from benchmarks import floors
from benchmarks.race import Figure, Race, correlated, same_numbers, seconds
from regteach.theory.oracle import draw_with_decoy


def scaled(X, y):
    Z = X - X.mean(axis=0)
    Z /= np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(y))
    return Z, y - y.mean()


def near(tolerance):
    return lambda ours, theirs: same_numbers(ours, theirs, tolerance)


def paths(X, y, size):
    def agree(path, theirs):
        alphas, coefs = theirs
        return same_numbers(path.thetas(2 * len(y) * alphas), coefs.T, 1e-4)

    def by_knots(lam):
        options = {"alpha_min": lam / (2 * len(y)), "Gram": "auto", "max_iter": 10**5}
        return sk.lars_path(*scaled(X, y), method="lasso", **options)[::2]

    def on_a_grid():
        return sk.lasso_path(*scaled(X, y), eps=0.02, tol=1e-9, max_iter=10**5)[:2]

    ours, peer = partial(rt.lasso_path, X, y), {"lars_path": lambda: by_knots(0)}
    yield Race(f"lasso path, {size}", ours, peer, agree, floor=floors.homotopy(X, y, 0, ours))
    lam = ours().lam_max / 50
    ours = partial(rt.lasso_path, X, y, lam_min=lam)
    peers = {"lars_path": lambda: by_knots(lam), "lasso_path": on_a_grid}
    work = f"lasso path to a fiftieth of lam_max, {size}"
    yield Race(work, ours, peers, agree, floor=floors.homotopy(X, y, lam, ours))


def single_fits(X, y, size):
    n, lam = len(y), rt.lasso_path(X, y).lam_max / 20
    models = {
        "Lasso": sk.Lasso(lam / (2 * n), fit_intercept=False, tol=1e-10, max_iter=10**5),
        "LassoLars": sk.LassoLars(lam / (2 * n), fit_intercept=False),
    }
    peers = {name: lambda m=m: m.fit(*scaled(X, y)).coef_ for name, m in models.items()}
    floor = floors.homotopy(X, y, lam, lambda: rt.lasso(X, y, lam))
    yield Race(f"lasso, {size}", lambda: rt.lasso(X, y, lam).theta, peers, near(1e-6), floor=floor)
    fit, theirs = rt.lasso(X, y, lam, standardize=False), sk.LassoLars(lam / (2 * n)).fit(X, y)
    peer = {"LassoLars": lambda: theirs.predict(X)}
    floor = floors.labelled_product(X, fit.b)
    yield Race(f"lasso predict, {size}", lambda: fit.predict(X), peer, floor=floor)
    if n < X.shape[1]:
        return

    def reweighted(model):
        Z, yc = scaled(X, y)
        stretch = np.abs(np.linalg.lstsq(Z, yc)[0])
        return stretch * model.fit(Z * stretch, yc).coef_

    adaptive = {name: lambda m=m: reweighted(m) for name, m in models.items()}
    work = f"adaptive lasso, {size}"
    yield Race(work, lambda: rt.adaptive_lasso(X, y, lam).theta, adaptive, near(1e-6))
    work, ours = f"lasso by descent, {size}", partial(rt.lasso, X, y, lam, method="descent")
    floor = floors.sweeps(X, y, lam, ours)
    yield Race(work, lambda: ours().theta, peers, near(1e-6), floor=floor)


def validated(X, y, size, with_descent=True):
    """The least cross-validated error. The peers do not scale inside the folds, so nor do we."""
    folds = rt.k_fold(len(y), 10)

    def ours():
        return rt.cross_validate(rt.lasso_path, X, y, folds, standardize=False)

    alphas = ours().grid / (2 * len(folds[0].train))
    models = {"LassoLarsCV": sk.LassoLarsCV(cv=folds)}
    if with_descent:
        models["LassoCV"] = sk.LassoCV(alphas=alphas, cv=folds, tol=1e-8, max_iter=10**5)
    peers = {k: lambda m=m: m.fit(X, y).mse_path_.mean(axis=1).min() for k, m in models.items()}
    return Race(f"lasso, 10-fold, {size}", lambda: ours().error.min(), peers, near(0.02))


def subsets(rng):
    X, y = correlated(rng, 200, 20)
    sample = rng.random((2000, 20)) < 0.5

    def enumerate_some():
        Z, yc = scaled(X, y)
        G, c = Z.T @ Z, yc @ Z
        return [yc @ yc - c[s] @ np.linalg.solve(G[np.ix_(s, s)], c[s]) for s in sample]

    yield Race(
        "best subsets, all sizes, 200 x 20",
        lambda: rt.best_subset_path(X, y).rss,
        {"enumeration": enumerate_some},
        lambda ours, theirs: (ours[sample.sum(axis=1)] <= np.multiply(theirs, 1 + 1e-9)).all(),
        target=100,
        share=len(sample) / 2**20,
    )
    yield forward(X, y)


def forward(X, y):
    every = np.arange(len(y))
    selector = SequentialFeatureSelector(
        sk.LinearRegression(), n_features_to_select=5, cv=[(every, every)]
    )
    peer = {"SequentialFeatureSelector": lambda: selector.fit(X, y).support_}
    work = "forward selection, {:,} x {}".format(*X.shape)
    return Race(work, lambda: rt.forward_selection(X, y, 5).theta != 0, peer)


def whole_pursuit(X, y):
    return linprog(np.ones(2 * X.shape[1]), A_eq=np.c_[X, -X], b_eq=y).fun


def linprog_alone(fit):
    """The calls that a fit makes to scipy's solver, made again with nothing around them."""
    with mock.patch("scipy.optimize.linprog", wraps=linprog) as spy:
        fit()
    calls = spy.call_args_list
    return "scipy's solver", lambda: [linprog(*call.args, **call.kwargs) for call in calls]


def programmes(X, y, size):
    delta = len(y) / 3

    def whole_dantzig():
        Z, yc = scaled(X, y)
        G, c = Z.T @ Z, yc @ Z
        return linprog(np.ones(2 * len(c)), np.block([[G, -G], [-G, G]]), np.r_[c, -c] + delta).fun

    work, peer = f"Dantzig selector, {size}", {"linprog": whole_dantzig}
    floor = linprog_alone(lambda: rt.dantzig(X, y, delta))
    yield Race(work, lambda: rt.dantzig(X, y, delta).l1_norm, peer, floor=floor)
    exact = X[:, :5].sum(axis=1)
    work, peer = f"basis pursuit, {size}", {"linprog": lambda: whole_pursuit(X, exact)}
    yield Race(work, lambda: rt.basis_pursuit(X, exact).l1_norm, peer)


def lars(X, y, lam):
    return sk.lars_path(X, y, method="lasso", alpha_min=lam / (2 * len(y)), return_path=False)[2]


def phase_loop(p=60, reps=2, columns=9):
    rng, limits = np.random.default_rng(0), []
    for _ in range(reps):
        X, s = rng.standard_normal((p, p)), rng.choice([-1.0, 1.0], p)
        for n in np.arange(1, columns + 1) * p // (columns + 1):
            norms = [whole_pursuit(X[:n], X[:n, :k] @ s[:k]) for k in range(1, n + 1)]
            limits.append(np.sum(norms > np.arange(1, n + 1) - 1e-7))
    return np.reshape(limits, (reps, columns))


def wainwright_loop(sizes, p=256, k=26, reps=10):
    rng, wins = np.random.default_rng(0), np.zeros(len(sizes))
    for _ in range(reps):
        X, signs = rng.standard_normal((sizes[-1], p)), rng.choice([-1.0, 1.0], k)
        y = 0.5 * X[:, :k] @ signs + 0.5 * rng.standard_normal(len(X))
        for i, n in enumerate(sizes):
            alpha = np.sqrt(np.log(k) * np.log(p - k) / (2 * n))
            b = sk.Lasso(alpha, fit_intercept=False, tol=1e-8, max_iter=10**5).fit(X[:n], y[:n])
            wins[i] += (np.sign(b.coef_) == np.r_[signs, np.zeros(p - k)]).all()
    return wins / reps


def oracle_loop(sizes, reps=200):
    rng, found = np.random.default_rng(0), np.zeros((len(sizes), 4, reps, 4))
    for rep in range(reps):
        data = draw_with_decoy(rng, sizes[-1], 0.45)
        for i, n in enumerate(sizes):
            X, y = data[:n, :4], data[:n, 4]
            full, oracle = np.linalg.lstsq(X, y)[0], np.r_[np.linalg.lstsq(X[:, :3], y)[0], 0]
            adaptive = np.abs(full) * lars(X * np.abs(full), y, 2 * n**0.3)
            found[i, :, rep] = lars(X, y, 2 * n**0.7), adaptive, full, oracle
    return found


def experiments():
    yield Race(
        "Donoho-Tanner diagram, p = 60",
        lambda: rt.theory.donoho_tanner(60, 2, columns=9, rng=0).limits,
        {"a loop over linprog": phase_loop},
        target=5,
    )
    sizes = rt.theory.wainwright([256], reps=1).n[0]
    yield Race(
        "Wainwright's curve, p = 256",
        lambda: rt.theory.wainwright([256], reps=10, rng=0).success[0],
        {"a loop over Lasso": lambda: wainwright_loop(sizes)},
        target=5,
    )
    ns = [25, 100, 400, 1600]
    yield Race(
        "oracle comparison, 200 trials",
        lambda: rt.theory.oracle_comparison(ns, reps=200, rng=0).estimates,
        {"a loop over lars_path": lambda: oracle_loop(ns)},
        target=5,
    )


def rows(rng):
    for n, p in [(100, 8), (1000, 50), (50, 20_000)]:
        X, y = correlated(rng, n, p)
        size = f"{n:,} x {p:,}"
        yield from paths(X, y, size)
        yield from single_fits(X, y, size)
        yield validated(X, y, size, with_descent=p < n)  # LassoCV takes minutes on the wide data
    yield from subsets(rng)
    X, y = correlated(rng, 200, 30)
    ours = seconds(lambda: rt.best_subset_path(X, y))
    yield Figure("best subsets, all sizes, 200 x 30", ours, "a limit", 0.27, 1)
    for n, p in [(20, 40), (80, 600)]:
        yield from programmes(*correlated(rng, n, p), f"{n} x {p}")
    yield from experiments()
