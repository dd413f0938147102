import numpy as np
import pytest

import regteach as rt
from tests.support import assert_matches


def problem(p):
    rng = np.random.default_rng(p)
    return rng.normal(size=(300, p)) + 1, rng.normal(size=300), rng.normal(size=(7, p))


@pytest.mark.parametrize("p", [62, 63, 64, 150])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("copies", [0, 3])
def test_the_variance_of_a_fit_with_many_columns(p, intercept, copies):
    X, y, new = problem(p)
    fit = rt.ols(np.c_[X[:, :copies], X], y, intercept)
    found = fit.interval(np.c_[new[:, :copies], new])
    X, new = (np.c_[np.ones((len(A), intercept + 0)), A] for A in (X, new))
    weights = new @ np.linalg.pinv(X)
    assert_matches(found.fit, weights @ y)
    assert_matches(found.se, fit.sigma * np.linalg.norm(weights, axis=1))
    assert_matches(fit.leverage, np.diag(X @ np.linalg.pinv(X)))


def test_credible_intervals_with_many_columns_follow_the_posterior_covariance():
    X, y, new = problem(150)
    fit, rows = rt.bayes_regression(X, y), np.c_[np.ones(7), new]
    found, each = fit.interval(new), fit.credible()
    multiple = ((each.upper - fit.coef) / fit.sd).to_numpy()
    assert_matches(multiple, np.full(151, multiple[0]))
    spread = np.sqrt(np.diag(rows @ fit.vcov.to_numpy() @ rows.T))
    assert_matches(found.upper - found.fit, multiple[0] * spread)
