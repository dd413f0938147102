import warnings
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, signal

import regteach as rt
from regteach.errors import ConvergenceWarning
from tests.diagnostics.models import degenerate, fit_of, random_data
from tests.support import assert_matches, reference

R, LAKE = reference("gls")["lake_huron"], rt.datasets.load("lake_huron")


def ar1(n, rho):
    return rho ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))


@pytest.mark.parametrize("r", R["known"], ids=lambda r: str(r["rho"]))
def test_known_correlation_agrees_with_r(r):
    dense = rt.gls("level ~ year", LAKE, cov=ar1(98, r["rho"]))
    for fit in (dense, rt.gls_ar1("level ~ year", LAKE, r["rho"])):
        for name in ("coef", "se", "sigma", "vcov"):
            assert_matches(getattr(fit, name), r[name])
        assert_matches(fit.residuals, LAKE.level - fit.predict(LAKE))
        assert fit.loglik == pytest.approx(dense.loglik) and fit.aic == pytest.approx(dense.aic)


@pytest.mark.parametrize("method", ["ml", "reml"])
def test_estimated_correlation_agrees_with_r(method):
    fit, r = rt.gls_ar1("level ~ year", LAKE, method=method), R[method]
    for name in ("rho", "coef", "se"):
        assert_matches(getattr(fit, name), r[name], 1e-5)
    assert_matches((fit.rss / (98 if method == "ml" else 96)) ** 0.5, r["sigma"], 1e-5)
    if method == "ml":
        assert_matches([fit.loglik, fit.aic], [r["loglik"], 8 - 2 * r["loglik"]], 1e-8)


def test_two_step_uses_the_autocorrelation_of_the_residuals():
    expected = reference("specification")["durbin_watson"]["lake_huron"]["autocorrelation"][0]
    assert rt.gls_ar1("level ~ year", LAKE, method="two-step").rho == pytest.approx(expected)


def test_any_covariance_agrees_with_statsmodels():
    (X, y), root = random_data(), np.random.default_rng(1).normal(size=(30, 40))
    for cov in (root @ root.T, np.sum(root**2, axis=1)):
        fit, peer = rt.gls(X, y, cov), sm.GLS(y, sm.add_constant(X), cov).fit()
        assert_matches(fit.table(), np.c_[peer.params, peer.bse, peer.tvalues, peer.pvalues])
        assert_matches([fit.r2, fit.f, fit.loglik], [peer.rsquared, peer.fvalue, peer.llf])
        assert_matches(rt.sandwich(fit, "HC1").se, peer.HC1_se)
        assert_matches(rt.gls(X, y, cov * 1e-30).se, fit.se)
    order, cov = np.random.default_rng(2).permutation(30), root @ root.T
    assert_matches(rt.gls(X[order], y[order], cov[order][:, order]).b, rt.gls(X, y, cov).b)


@pytest.mark.parametrize("labels", [LAKE.index, np.zeros(98)])
def test_a_dropped_case_leaves_a_gap(labels):
    lake, gone = LAKE.copy(), [0, 10, 40, 41, 42]
    lake.iloc[gone, 1] = np.nan
    lake.index, kept = labels, np.delete(np.arange(98), gone)
    fit = rt.gls_ar1("level ~ year", lake, method="ml", missing="drop")

    def dense(rho):
        return rt.gls("level ~ year", lake.iloc[kept], ar1(98, rho)[kept][:, kept])

    assert_matches(fit.table(), dense(fit.rho).table())
    assert_matches(rt.gls("level ~ year", lake, ar1(98, fit.rho), missing="drop").b, fit.b)
    assert fit.loglik > max(dense(fit.rho - 1e-3).loglik, dense(fit.rho + 1e-3).loglik)


@pytest.mark.parametrize("seed", range(12))
def test_rho_is_the_peak_of_the_restricted_likelihood_even_where_that_is_flat(seed):
    x, noise = np.random.default_rng(seed).normal(size=(2, 25))
    X, y = np.c_[np.ones(25), x], signal.lfilter([1], [1, -0.7], noise)

    def deviance(rho):
        inverse = np.linalg.inv(ar1(25, rho))
        e = y - X @ np.linalg.solve(information := X.T @ inverse @ X, X.T @ inverse @ y)
        dets = np.linalg.slogdet(information)[1] - np.linalg.slogdet(inverse)[1]
        return 23 * np.log(e @ inverse @ e) + dets

    peak = optimize.minimize_scalar(deviance, bounds=(-0.99, 0.99999), options={"xatol": 1e-9}).x
    with warnings.catch_warnings(action="ignore" if peak > 0.999 else "error"):
        assert rt.gls_ar1(x, y).rho == pytest.approx(peak, abs=2e-6 if peak < 0.999 else 1e-3)


def test_bare_standard_errors_are_the_labelled_ones_and_not_the_fits_own_memory():
    X, y = random_data()
    X = np.c_[X, X[:, 0]]
    for fit in (rt.ols(X, y), rt.sandwich(rt.ols(X[:, 1:], y)), rt.m_estimate(X[:, 1:], y)):
        before = fit.se
        assert_matches(fit.b_se, before)
        fit.b_se[:] = 0
        assert_matches(fit.se, before)


def test_a_long_series_needs_no_matrix():
    X, y = random_data(n=200_000, p=1)
    noise = signal.lfilter([1], [1, 0.6], np.random.default_rng(1).normal(size=len(y)))
    assert rt.gls_ar1(X, X[:, 0] + noise).rho == pytest.approx(-0.6, abs=0.01)


@pytest.mark.parametrize("where", [(0, 299), (299, 0), (127, 128), (290, 280)])
def test_rounding_may_break_a_covariances_symmetry_but_nothing_larger(where):
    (X, y), cov = random_data(n=300, p=1), ar1(300, 0.5)
    b = rt.gls(X, y, cov).b
    cov[where] += 1e-14
    assert_matches(rt.gls(X, y, cov).b, b)
    cov[where] += 1e-4
    with pytest.raises(ValueError, match="not symmetric"):
        rt.gls(X, y, cov)


def test_a_dropped_case_may_lack_its_variance_too():
    (X, y), cov = random_data(n=8, p=1), ar1(8, 0.5)
    y[0] = cov[0] = cov[:, 0] = np.nan
    for whole, part in [(cov, cov[1:, 1:]), (cov.diagonal(), cov.diagonal()[1:])]:
        assert_matches(rt.gls(X, y, whole, missing="drop").b, rt.gls(X[1:], y[1:], part).b)


def test_bad_covariances_are_named():
    X, y = random_data(n=6, p=1)
    root = np.random.default_rng(0).normal(size=(6, 5))
    bad = [
        ("shape", np.eye(5)),
        ("symmetric", np.eye(6) + np.eye(6, k=1) / 4),
        ("positive definite", root @ root.T),
        ("positive definite", 2 - np.eye(6)),
        ("positive definite", np.arange(6)),
        ("missing", np.eye(6) * np.nan),
        ("different indexes", pd.DataFrame(np.eye(6)).iloc[::-1, ::-1]),
    ]
    for cause, cov in bad:
        with pytest.raises(ValueError, match=cause):
            rt.gls(X, pd.Series(y), cov)
    for bad_value, where in product([np.nan, np.inf, -np.inf], [(2, 2), (5, 5), (1, 4), (4, 1)]):
        for mirrored in (where, where[::-1]):
            cov = ar1(6, 0.5)
            cov[where] = cov[mirrored] = bad_value
            with pytest.raises(ValueError, match="missing"):
                rt.gls(X, y, cov)
    with pytest.raises(ValueError, match="rho must"):
        rt.gls_ar1(X, y, 1)
    with pytest.raises(ValueError, match="cannot be estimated"):
        rt.gls_ar1(X, 2 * X)
    with pytest.raises(ValueError, match="covariance of the new error"):
        rt.gls_ar1(X, y, 0.5).interval(kind="prediction")


def test_errors_that_wander_off_draw_a_warning():
    t = np.arange(40.0)
    with pytest.warns(ConvergenceWarning, match="stationary"):
        rt.gls_ar1(t, t**2)


@pytest.mark.parametrize("name", ["engel", "prostate"])
def test_sandwich_agrees_with_r(name):
    r = reference("sandwich")[name]
    for kind in ("HC0", "HC1", "HC2", "HC3"):
        robust = rt.sandwich(fit_of(r), kind)
        assert_matches(robust.vcov, r[kind])
        assert_matches(robust.t, robust.b / np.sqrt(np.diag(r[kind])))


def test_sandwich_on_degenerate_fits():
    (X, y), fits = random_data(), degenerate()
    alone = rt.sandwich(fits["leverage one"])
    assert_matches(alone.se, [*rt.sandwich(rt.ols(np.delete(X, 4, 0), np.delete(y, 4))).se, np.nan])
    assert "leverage 1" in repr(alone)
    assert_matches(rt.sandwich(fits["aliased"]).se[:4], rt.sandwich(rt.ols(X, y)).se)
    assert all(rt.sandwich(fits[name], "HC1").t.isna().all() for name in ("exact", "wide"))
    still = rt.sandwich(rt.ols([0, 0, 0, 1, 1, 1], [0.1, 0.1, 0.1, 1, 2, 4]))
    assert still.se.iloc[0] == 0 and np.isnan(still.t.iloc[0]) and still.t.iloc[1] > 0


def test_two_step_rho_uses_only_neighbours_and_counts_as_a_parameter():
    x, y = np.random.default_rng(0).normal(size=(2, 30)).cumsum(axis=1)
    y[10] = np.nan
    e = rt.ols(x, y, missing="drop").residuals.reindex(range(30))
    fit = rt.gls_ar1(x, y, method="two-step", missing="drop")
    assert_matches(fit.rho, (e * e.shift()).sum() / (e**2).sum())
    given = rt.gls_ar1(x, y, rho=fit.rho, missing="drop")
    assert_matches([fit.aic - given.aic, fit.bic - given.bic], [2, np.log(29)])
    assert "as given" in repr(given) and "estimated" in repr(fit)


def test_variances_are_weights_and_follow_their_cases_when_some_are_dropped():
    x, y, v = np.random.default_rng(0).uniform(1, 2, (3, 20))
    y[[0, 7]] = np.nan
    fit, peer = rt.gls(x, y, v, missing="drop"), sm.WLS(y, sm.add_constant(x), 1 / v, "drop").fit()
    assert_matches([*fit.coef, fit.sigma**2], [*peer.params, peer.scale])
