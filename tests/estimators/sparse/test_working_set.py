import numpy as np
import pytest
from sklearn.linear_model import Lasso, lars_path

import regteach as rt
from regteach.design import make_design
from regteach.estimators.sparse.working_set import FIRST, MANY, WorkingSet
from tests.estimators.sparse.problems import correlated, standardized
from tests.support import assert_matches

N, P = 2 * MANY + 100, MANY + 10


def lam_max(X, y):
    Z, yc = standardized(X, y)
    return 2 * np.abs(yc @ Z).max()


def with_suppressor(seed):
    """The last column is unrelated to y, but is needed to take the noise out of the first."""
    rng = np.random.default_rng(seed)
    X, (signal, noise) = rng.normal(size=(N, P)), rng.normal(size=(2, N))
    y = 4 * signal + X[:, 1:4].sum(axis=1) + 0.3 * rng.normal(size=N)
    y -= y.mean()
    noise -= y * (y @ noise) / (y @ y)
    X[:, 0], X[:, -1] = signal + noise, noise
    return X, y


@pytest.mark.parametrize("share", [1.5, 0.3, 0.03, 0.006])
def test_short_and_long_paths_match_scikit_learn(share):
    X, y = correlated(2, N, P)
    lam = share * lam_max(X, y)
    alphas, _, coefs = lars_path(*standardized(X, y), method="lasso", alpha_min=lam / (2 * N))
    path = rt.lasso_path(X, y, lam_min=lam)
    assert_matches(path.knots, [*2 * N * alphas[:-1], lam])
    assert_matches(path.coefs(path.knots, standardized=True), coefs.T)
    for fit in path.at(lam), rt.lasso(X, y, lam), rt.lasso(X, y, lam, method="descent"):
        assert_matches(fit.theta, coefs[:, -1])
        assert_matches(fit.predict(X), y.mean() + standardized(X, y)[0] @ coefs[:, -1])


@pytest.mark.parametrize("share", [0.6, 0.15, 0.01])  # few columns, more than cases, and all
def test_wide_data_match_scikit_learn(share):
    rng = np.random.default_rng(3)
    X = rng.normal(size=(100, 10_000))
    y = X[:, :6].sum(axis=1) + rng.normal(size=100)
    lam, (Z, yc) = share * lam_max(X, y), standardized(X, y)
    assert len(WorkingSet(make_design(X, y), True, lam).chosen) == FIRST
    alphas, _, coefs = lars_path(Z, yc, method="lasso", alpha_min=lam / 200)
    path = rt.lasso_path(X, y, lam_min=lam)
    assert_matches(path.knots, [*200 * alphas[:-1], lam])
    assert_matches(path.coefs(path.knots, standardized=True), coefs.T)
    assert_matches(rt.lasso(X, y, lam).theta, coefs[:, -1])


@pytest.mark.parametrize("method", ["path", "descent"])
def test_a_column_that_only_the_residuals_call_for_is_found(method):
    X, y = with_suppressor(0)
    lam = lam_max(X, y) / 8
    first = WorkingSet(make_design(X, y), True, lam).chosen
    assert len(first) == FIRST and P - 1 not in first
    fit = rt.lasso(X, y, lam, method=method)
    assert fit.theta[-1] < 0 and fit.certificate.optimal


def test_every_knot_is_checked_and_not_just_the_last():
    X, y = with_suppressor(1)
    whole = rt.lasso_path(X, y)
    work = WorkingSet(make_design(X, y), True, 1.0)
    lams = [whole.lam_max / 8, whole.lam_max * 1.01]
    thetas = np.array([rt.lasso(X[:, work.chosen], y, lam).theta for lam in lams])
    assert not work.grows(lams[1:], thetas[1:])
    assert work.grows(lams, thetas) and P - 1 in work.chosen


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("order", "CF")
def test_unscaled_columns_match_scikit_learn(intercept, order):
    X, y = with_suppressor(2)
    X = np.asarray(X * np.geomspace(2, 0.5, P) + 0.2, order=order)
    theirs = Lasso(0.2, fit_intercept=intercept, tol=1e-14, max_iter=10**5).fit(X, y + 1)
    fit = rt.lasso(X, y + 1, 0.4 * N, standardize=False, intercept=intercept)
    assert fit.theta[-1] < 0 and fit.size < P / 3
    assert_matches(fit.b, np.r_[[theirs.intercept_] * intercept, theirs.coef_])


@pytest.mark.parametrize("mean", [0, 512, 2**20, 2**40])
@pytest.mark.parametrize("unit", [2.0**-600, 2.0**-6, 2.0**600])
def test_means_and_units_cost_no_digits(mean, unit):
    X, y = with_suppressor(3)
    X = np.round(64 * X) / 64  # so that adding the mean is exact
    lam = lam_max(X, y) / 8
    expected = Lasso(lam / (2 * N), fit_intercept=False, tol=1e-15).fit(*standardized(X, y)).coef_
    fit = rt.lasso((X + mean) * unit, y, lam)
    assert_matches(fit.theta, expected, 1e-12)
    assert_matches(fit.b[1:] * unit, expected / X.std(axis=0), 1e-12)


@pytest.mark.parametrize("mean", [0, 2**9, 2**20, 2**21, 2**22, 2**23])
def test_a_column_that_has_only_just_entered_is_found(mean):
    X, y = with_suppressor(3)
    X = np.round(64 * X) / 64
    alphas, _, coefs = lars_path(*standardized(X, y), method="lasso", max_iter=10)
    enters = 2 * N * alphas[np.flatnonzero(coefs[-1])[0] - 1]
    assert rt.lasso(X + mean, y, enters * (1 - 1e-8)).theta[-1] < 0
    assert rt.lasso(X + mean, y, enters * (1 + 1e-8)).theta[-1] == 0


@pytest.mark.parametrize("extra", [lambda X: np.ones((N, 1)), lambda X: X[:, [0] * 30 + [-1]]])
def test_constants_and_copies_change_no_fitted_value(extra):
    X, y = with_suppressor(4)
    lam = lam_max(X, y) / 8
    assert_matches(rt.lasso(np.c_[X, extra(X)], y, lam).fitted, rt.lasso(X, y, lam).fitted)
