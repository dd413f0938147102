"""Diagnostics, GLS and sandwich errors. Each side starts from the data, so the fit is included.

Given arrays, statsmodels returns bare arrays, so ours are `b` and `b_se`. Given frames, both sides
label them. Asking for `se` in place of `b_se` adds about 0.05 ms, for pandas to make a Series.

statsmodels' GLSAR drops the first case and estimates rho from the residuals, so its coefficients
agree with ours only to within their standard errors.
"""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import linalg, signal, stats
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson

import regteach as rt
from benchmarks import floors
from benchmarks.race import Race, correlated, same_numbers

dx = rt.diagnostics


def theirs(X, y, **options):
    return sm.OLS(y, sm.add_constant(X)).fit(**options)


def our_table(fit):
    return (fit.b, fit.b_se) if fit.design.labels is None else (fit.coef, fit.se)


def their_table(fit):
    return fit.params, fit.bse


def within_error(ours, peer):
    return bool((np.abs(ours[0] - peer[0]) < ours[1]).all())


def race(work, X, ours, peer, **options):
    work += ", frame" * isinstance(X, pd.DataFrame)
    return Race("{}, {:,} x {}".format(work, *X.shape), ours, {"statsmodels": peer}, **options)


def deletion(X, y, target):
    yield race(
        "influence table",
        X,
        lambda: rt.influence(rt.ols(X, y)),
        lambda: theirs(X, y).get_influence().summary_frame(),
        agree=lambda a, b: same_numbers(a[["dffits", "dfbetas_x1"]], b[["dffits", "dfb_x1"]]),
        target=target,
    )


def outliers(X, y):
    yield race(
        "outlier test",
        X,
        lambda: dx.outlier_test(rt.ols(X, y)).p_value.min(),
        lambda: np.asarray(theirs(X, y).outlier_test())[:, 1].min(),
    )


def sandwich(X, y):
    return race(
        "sandwich HC3",
        X,
        lambda: our_table(rt.sandwich(rt.ols(X, y))),
        lambda: their_table(theirs(X, y, cov_type="HC3")),
    )


def tests(X, y):
    def their_vif():
        full = sm.add_constant(X)
        return [variance_inflation_factor(full, j) for j in range(1, full.shape[1])]

    def their_curvature():
        columns = [*X.T, theirs(X, y).fittedvalues]
        return [theirs(np.c_[X, column**2], y).tvalues[-1] for column in columns]

    def their_breusch_pagan():
        fit = theirs(X, y)
        return het_breuschpagan(fit.resid, fit.model.exog)[1]

    yield race("vif", X, lambda: dx.vif(rt.ols(X, y)).vif, their_vif)
    yield race("curvature tests", X, lambda: dx.curvature_tests(rt.ols(X, y)).t, their_curvature)
    yield race(
        "Breusch-Pagan", X, lambda: dx.breusch_pagan(rt.ols(X, y)).p_value, their_breusch_pagan
    )
    yield race(
        "Durbin-Watson statistic",
        X,
        lambda: dx.durbin_watson(rt.ols(X, y)).d[0],
        lambda: durbin_watson(theirs(X, y).resid),
    )
    yield sandwich(X, y)
    positive = np.exp(y / y.std())
    yield Race(
        f"Box-Cox, {len(y):,} cases",
        lambda: dx.box_cox(rt.ols(X[:, :0], positive)).lam,
        {"scipy": lambda: stats.boxcox_normmax(positive, method="mle")},
        lambda a, b: abs(a - b) < 1e-5,
    )


def generalized(X, y):
    cov = linalg.toeplitz(0.6 ** np.arange(len(y))) + 0.1

    def peer():
        return sm.GLS(y, sm.add_constant(X), cov).fit()

    yield race("gls", X, lambda: our_table(rt.gls(X, y, cov)), lambda: their_table(peer()))
    fit, their_fit = rt.gls(X, y, cov), peer()
    yield race(
        "gls predict",
        X,
        lambda: fit.predict(X),
        lambda: their_fit.predict(sm.add_constant(X)),
        floor=floors.labelled_product(X, fit.b),
    )


def series(X, rng):
    y = X[:, 0] + signal.lfilter([1], [1, -0.6], rng.normal(size=len(X)))
    w = rng.uniform(0.5, 2, len(X))
    yield race(
        "weighted least squares",
        X,
        lambda: our_table(rt.ols(X, y, weights=w)),
        lambda: their_table(sm.WLS(y, sm.add_constant(X), w).fit()),
    )
    yield race(
        "AR(1) GLS, rho given",
        X,
        lambda: our_table(rt.gls_ar1(X, y, 0.6)),
        lambda: their_table(sm.GLSAR(y, sm.add_constant(X), np.array([0.6])).fit()),
        agree=within_error,
    )
    yield race(
        "AR(1) GLS, rho estimated",
        X,
        lambda: our_table(rt.gls_ar1(X, y)),
        lambda: their_table(sm.GLSAR(y, sm.add_constant(X), 1).iterative_fit(maxiter=20)),
        agree=within_error,
    )


def rows(rng):
    yield from deletion(*correlated(rng, 100, 8), target=2)
    yield from deletion(*correlated(rng, 2000, 10), target=100)
    for n in (100, 1000):
        yield from outliers(*correlated(rng, n, 8))
    for n in (100, 2000):
        yield from generalized(*correlated(rng, n, 8))
    for n in (100, 100_000):
        yield from tests(*correlated(rng, n, 8))
        yield from series(correlated(rng, n, 8)[0], rng)
    X, y = correlated(rng, 100, 8)
    X, y = pd.DataFrame(X).add_prefix("x"), pd.Series(y)
    yield from generalized(X, y)
    yield sandwich(X, y)
