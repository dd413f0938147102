import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from sklearn.linear_model import Ridge

import regteach as rt
from tests.estimators.bayes.problems import (
    AIR,
    correlated,
    log_density,
    marginal_t,
    ones_and,
    some_prior,
)
from tests.support import assert_matches


def test_evidence_and_moments_against_quadrature():
    x, y = np.array([0.5, 1, 2, 3, 4]), np.array([1.2, 0.7, 2.9, 2.6, 5.1])
    prior = rt.NormalInverseGamma(np.array([0.5, 0.3]), np.array([[2, -0.4], [-0.4, 1]]), 4, 2)
    axes = np.linspace(-9, 9, 91), np.linspace(-3, 5, 111), np.linspace(-4, 4, 41)
    b0, b1, log_variance = (grid.ravel() for grid in np.meshgrid(*axes, indexing="ij"))
    variance = np.exp(log_variance)
    likelihood = stats.norm.logpdf(y[:, None], b0 + x[:, None] * b1, np.sqrt(variance)).sum(axis=0)
    joint = np.exp(likelihood + log_density(prior, np.c_[b0, b1], variance)) * variance

    def integral(values):
        values = values.reshape([len(axis) for axis in axes])
        for axis in reversed(axes):
            values = integrate.trapezoid(values, axis)
        return values

    fit, evidence = rt.bayes_regression(x, y, prior=prior), integral(joint)
    assert fit.log_evidence == pytest.approx(np.log(evidence), abs=1e-6)
    assert fit.b[1] == pytest.approx(integral(b1 * joint) / evidence, rel=1e-6)
    assert fit.sd.iloc[1] ** 2 == pytest.approx(
        integral((b1 - fit.b[1]) ** 2 * joint) / evidence, rel=1e-4
    )


@pytest.mark.parametrize("n, p", [(1, 2), (30, 3), (6, 15)])
@pytest.mark.parametrize("intercept", [True, False])
def test_evidence_is_a_multivariate_t_density(n, p, intercept):
    X, y = correlated(0, n, p)
    full = ones_and(X) if intercept else X
    for prior in (None, some_prior(p + intercept)):
        fit = rt.bayes_regression(X, y, intercept, prior=prior)
        assert fit.log_evidence == pytest.approx(marginal_t(full, prior or fit.prior).logpdf(y))


def test_two_updates_equal_one_and_the_predictive_is_a_ratio_of_evidences():
    (X, y), prior = correlated(1, 21, 3), some_prior(4)
    first = rt.bayes_regression(X[:20], y[:20], prior=prior)
    second = rt.bayes_regression(X[20:], y[20:], prior=first.posterior)
    both = rt.bayes_regression(X, y, prior=prior)
    assert_matches(second.table(), both.table())
    assert first.log_evidence + second.log_evidence == pytest.approx(both.log_evidence)
    center, _, upper = first.interval(X[20:], "prediction", level=0.9).iloc[0]
    t = stats.t(2 * first.posterior.a)
    scale = (upper - center) / t.ppf(0.95)
    assert t.logpdf((y[20] - center) / scale) - np.log(scale) == pytest.approx(second.log_evidence)


def test_a_centred_prior_gives_ridge():
    X, y = correlated(2, 40, 4)
    prior = rt.NormalInverseGamma(0, [1e14, *[1 / 7] * 4], 1, 1)
    ridge = Ridge(alpha=7).fit(X, y)
    assert_matches(rt.bayes_regression(X, y, prior=prior).b, [ridge.intercept_, *ridge.coef_])


def test_draws_follow_the_posterior_and_not_a_normal_law():
    fit = rt.bayes_regression(*correlated(3, 4, 2), prior=rt.NormalInverseGamma(0, 4, 0.5, 1))
    draws, law = fit.sample(40_000, rng=0), fit.posterior
    scale = np.sqrt(np.diag(law.V) * law.b / law.a)
    for j in range(3):
        standard = (draws.iloc[:, j] - fit.b[j]) / scale[j]
        assert stats.kstest(standard, stats.t(2 * law.a).cdf).pvalue > 1e-3
        assert stats.kstest(standard, stats.norm.cdf).pvalue < 1e-9
    assert stats.kstest(draws.sigma**2, stats.invgamma(law.a, scale=law.b).cdf).pvalue > 1e-3
    assert_matches(draws.iloc[:, :3].quantile([0.1, 0.9]).T, fit.credible(0.8), 0.02)


@pytest.mark.parametrize("noise", [3, 1e-3])
def test_the_default_prior_stays_near_least_squares_at_any_noise_level(noise):
    X, _ = correlated(4, 200, 3)
    y = X @ [1, 2, 3] + noise * np.random.default_rng(0).normal(size=200)
    fit, ols = rt.bayes_regression(X, y), rt.ols(X, y)
    assert ((fit.coef - ols.coef).abs() < 0.1 * ols.se).all()
    np.testing.assert_allclose(fit.sd, ols.se, rtol=0.02)


def test_the_default_prior_ignores_units_and_origins():
    X, y = correlated(5, 30, 2)
    fit, moved = rt.bayes_regression(X, y), rt.bayes_regression(X * [1e-9, 1e6] + [0, 1e9], y * 1e5)
    assert_matches(moved.interval() / 1e5, fit.interval())
    assert moved.log_evidence + 30 * np.log(1e5) == pytest.approx(fit.log_evidence)


def test_constant_and_duplicate_columns_and_exact_fits():
    x = np.arange(20.0)
    fit = rt.bayes_regression(np.c_[x, x, np.full(20, 0.1)], 1 + 2 * x)
    np.testing.assert_allclose(fit.b, [1, 1, 1, 0], atol=1e-6)
    assert rt.bayes_regression(x, np.full(20, 0.3)).b == pytest.approx([0.3, 0])


def test_a_prior_is_matched_by_name():
    air = rt.datasets.load("airquality")
    names = ["temp", "Intercept", "wind", "solar"]
    prior = rt.NormalInverseGamma(pd.Series([4, 1, 3, 2], names), 1e-20, 1, 1)
    fit = rt.bayes_regression(AIR, air, prior=prior, missing="drop")
    assert fit.b == pytest.approx([1, 2, 3, 4])
    assert "42 dropped" in repr(fit)


@pytest.mark.parametrize("V", [4, np.float32(4), [4, 4], 4 * np.eye(2)])
def test_each_way_to_write_a_diagonal_prior_gives_the_textbook_mean(V):
    X, y = np.array([[1, 1], [1, 2], [1, 3]]), np.array([1, 2, 4])
    fit = rt.bayes_regression(X[:, 1], y, prior=rt.NormalInverseGamma(3, V, 1, 1))
    assert_matches(fit.b, np.linalg.solve(X.T @ X + np.eye(2) / 4, X.T @ y + 3 / 4))


@pytest.mark.parametrize(
    "mean, V, message",
    [
        ([0, 0, 0], 1, "shape"),
        (0, -1, "positive definite"),
        (0, [1, 0], "positive definite"),
        (0, [[1, 2], [2, 1]], "positive definite"),
        (0, np.inf, "finite"),
        (0, [[1, 0.5], [0, 1]], "symmetric"),
        (np.nan, 1, "finite"),
        ({"slope": 1, "Intercept": 0}, 1, "other names"),
    ],
)
def test_bad_priors(mean, V, message):
    with pytest.raises(ValueError, match=message):
        rt.bayes_regression([1, 2, 3], [1, 2, 4], prior=rt.NormalInverseGamma(mean, V, 1, 1))
