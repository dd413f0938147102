"""Least squares.

We and statsmodels give coefficients and standard errors; scikit-learn gives coefficients alone.
Given arrays, the peers return bare arrays, so ours are `b` and `b_se`.
Most true coefficients are zero, so the larger fits pay for a step of refinement, except in the row
that says otherwise. That step buys accuracy that the peers lack: at 200,000 x 50 they keep 9 to 11
digits of the smallest coefficient.
"""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression

import regteach as rt
from benchmarks import floors
from benchmarks.race import Race, correlated


def ours(X, y):
    fit = rt.ols(X, y)
    return fit.b, fit.b_se if isinstance(X, np.ndarray) else fit.se


def statsmodels(model):
    fit = model.fit()
    return fit.params, fit.bse


def scikit_learn(X, y):
    fit = LinearRegression().fit(X, y)
    return (np.r_[fit.intercept_, fit.coef_],)


def agree(ours, theirs):
    return all(np.allclose(a, b, rtol=1e-7) for a, b in zip(ours, theirs, strict=False))


def fitting(work, X, y, floor=floors.refined_householder):
    peers = {
        "statsmodels": lambda: statsmodels(sm.OLS(y, sm.add_constant(X))),
        "scikit-learn": lambda: scikit_learn(X, y),
    }
    return Race(work, lambda: ours(X, y), peers, agree, floor=floor(X, y))


def frames(X, y):
    table = pd.DataFrame(X).add_prefix("x")
    data, size = table.assign(y=y), "{:,} x {}".format(*X.shape)
    formula = "y ~ " + " + ".join(table)
    yield fitting(f"ols, frame, {size}", table, data.y)
    peer = {"statsmodels": lambda: statsmodels(smf.ols(formula, data))}
    yield Race(f"ols, formula, {size}", lambda: ours(formula, data), peer, agree)
    fit, theirs = rt.ols(formula, data), smf.ols(formula, data).fit()
    peer = {"statsmodels": lambda: theirs.predict(data)}
    yield Race(f"predict, formula, {size}", lambda: fit.predict(data), peer)


def rows(rng):
    for n, p in [(100, 8), (5000, 20), (200_000, 50), (1_000_000, 5), (3000, 500)]:
        yield fitting(f"ols, arrays, {n:,} x {p}", *correlated(rng, n, p))
    X, y = correlated(rng, 200_000, 50)
    work = "ols, arrays, 200,000 x 50, no coefficient near 0"
    yield fitting(work, X, y + X.sum(axis=1), floors.householder)
    for n, p in [(100, 8), (100_000, 20)]:
        yield from frames(*correlated(rng, n, p))
