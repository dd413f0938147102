"""Smoothers, additive models and trees.

Additive models and BART race at equal test error: ours may be at most 5% above the peer's. BART
is timed once compiled, with every tree kept and the fitted values computed. The dbarts row is
against a time recorded in R, which is not measured in this run. pyGAM, stochtree and group-lasso
are raced where they are installed. group-lasso solves SpAM's problem on a basis made in advance.
A compiled walk down a tree would be quicker than numpy's, but importing numba takes longer than a
hundred predictions of 50,000 cases.
"""

from importlib.util import find_spec

import numpy as np
from sklearn.tree import DecisionTreeRegressor
from statsmodels.gam.api import BSplines, GLMGam
from statsmodels.nonparametric.kernel_regression import KernelReg

import regteach as rt
from benchmarks import floors
from benchmarks.race import Figure, Race, seconds


def friedman(rng, n, p=10):
    x = rng.random((p, n))
    f = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return x.T.copy(), f + rng.normal(size=n)


def no_worse(new, y):
    def error(fit):
        return np.sqrt(np.mean((y - (fit(new) if callable(fit) else fit.predict(new))) ** 2))

    return lambda ours, theirs: error(ours) <= 1.05 * error(theirs)


def smoothing(rng, n):
    x = rng.random(n)
    y = np.sin(6 * x) + 0.3 * rng.normal(size=n)
    peer = {"statsmodels": lambda: KernelReg(y, x, "c", bw=[0.05], rng=0).fit()[0]}
    yield Race(f"local line, {n:,} cases", lambda: rt.local_regression(x, y, 0.05).fitted, peer)
    if n <= 500:
        yield Race(
            f"choosing the bandwidth, {n:,} cases",
            lambda: rt.local_regression(x, y),
            {"statsmodels": lambda: KernelReg(y, x, "c", rng=0).bw[0]},
            lambda fit, h: fit.loo_mse <= 1.01 * rt.local_regression(x, y, abs(h)).loo_mse,
        )


def statsmodels_gam(X, y):
    p = X.shape[1]
    ends = [{"lower_bound": 0, "upper_bound": 1}] * p
    splines = BSplines(X, [7] * p, [3] * p, knot_kwds=ends)
    fit = GLMGam(y, np.ones((len(y), 1)), splines, alpha=[1e-3] * p).fit()
    return lambda new: fit.predict(np.ones((len(new), 1)), exog_smooth=new)


def additive(rng, n, p):
    (X, y), (new, y_new) = friedman(rng, n, p), friedman(rng, 10_000, p)
    peers = {"statsmodels": lambda: statsmodels_gam(X, y)}
    if find_spec("pygam"):
        from pygam import LinearGAM

        peers["pyGAM"] = lambda: LinearGAM(n_splines=10).fit(X, y).predict
    agree, size = no_worse(new, y_new), f"{n:,} x {p}"
    yield Race(f"backfitting, {size}", lambda: rt.additive_model(X, y), peers, agree)
    if n <= 1000:
        fit, theirs = rt.additive_model(X, y), {name: peer() for name, peer in peers.items()}
        yield Race(
            "additive predict, 10,000 cases",
            lambda: fit.predict(new),
            {name: lambda f=f: f(new) for name, f in theirs.items()},
            lambda a, b: np.std(y_new - a) <= 1.05 * np.std(y_new - b),
        )


def sparse(rng):
    from group_lasso import GroupLasso

    X, y = friedman(rng, 150, 200)
    U = np.hstack([each.rows for each in rt.spam(X, y, 300).smoothers]) * np.sqrt(150)
    options = {"l1_reg": 0, "scale_reg": "none", "supress_warning": True, "n_iter": 2000}

    def peer():  # its solver takes half steps, so what it minimises has lam / (4n)
        return GroupLasso(np.arange(600) // 3, 300 / (4 * 150), **options).fit(U, y).predict(U)

    def agree(ours, theirs):
        return np.allclose(ours, theirs.ravel(), atol=0.01 * y.std())

    yield Race("SpAM, 150 x 200", lambda: rt.spam(X, y, 300).fitted, {"group-lasso": peer}, agree)


def tree(rng, n, leaves):
    (X, y), size = friedman(rng, n), f"{n:,} x 10, {leaves} leaves"
    X = X.astype(np.float32).astype(float)  # what scikit-learn works in
    peer = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=5, random_state=0)
    yield Race(
        f"tree, {size}",
        lambda: rt.regression_tree(X, y, leaves),
        {"scikit-learn": lambda: peer.fit(X, y)},
        lambda ours, theirs: np.allclose(ours.fitted, theirs.predict(X)),
    )
    fit, predict = rt.regression_tree(X, y, leaves), peer.fit(X, y).predict
    peers, floor = {"scikit-learn": lambda: predict(X)}, floors.descending(X, fit._nodes[-1] - 1)
    yield Race(f"tree predict, {size}", lambda: fit.predict(X), peers, floor=floor)


def stochtree_bart(X, y):
    from stochtree import BARTModel

    model = BARTModel()
    model.sample(X, y, num_gfr=0, num_burnin=100, num_mcmc=1000, general_params={"random_seed": 1})
    return lambda new: model.predict(new, type="mean", terms="y_hat")


def bart(rng):
    (X, y), (new, y_new) = friedman(rng, 500), friedman(rng, 1000)

    def ours():
        fit = rt.bart(X, y, burn=100, rng=1)
        assert len(fit.fitted) == 500
        return fit

    work, fit = "BART, 500 x 10, 200 trees, 1,100 sweeps", ours()
    yield Figure(work, seconds(ours), "R's dbarts, as recorded", 0.73, 0.5)
    if find_spec("stochtree"):
        predict = stochtree_bart(X, y)
        yield Race(work, ours, {"stochtree": lambda: stochtree_bart(X, y)}, no_worse(new, y_new))
        yield Race(
            "BART predict, 1,000 cases",
            lambda: fit.predict(new),
            {"stochtree": lambda: predict(new)},
            lambda a, b: np.std(y_new - a) <= 1.05 * np.std(y_new - b),
        )


def rows(rng):
    for n in (100, 2000):
        yield from smoothing(rng, n)
    for n, p in [(200, 5), (20_000, 10)]:
        yield from additive(rng, n, p)
    if find_spec("group_lasso"):
        yield from sparse(rng)
    for n, leaves in [(100, 8), (50_000, 64)]:
        yield from tree(rng, n, leaves)
    yield from bart(rng)
