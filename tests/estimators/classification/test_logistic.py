import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression

import regteach as rt
from regteach.errors import ConvergenceWarning
from tests.support import assert_matches


def draw(n, p, K, seed=0, signal=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return X + 2, (signal * X @ rng.normal(size=(p, K)) + rng.gumbel(size=(n, K))).argmax(axis=1)


@pytest.mark.parametrize("K, model", [(2, sm.Logit), (4, sm.MNLogit)])
def test_agrees_with_statsmodels(K, model):
    X, y = draw(300, 3, K)
    fit, peer = rt.logistic(X, y), model(y, sm.add_constant(X)).fit(disp=0, tol=1e-12)
    assert_matches(fit.coef, peer.params)
    assert_matches(fit.se, peer.bse)
    assert_matches(fit.p_values, peer.pvalues)
    assert_matches(fit.table().p_value, peer.pvalues.T.ravel())
    assert_matches(fit.confint(0.9), peer.conf_int(0.1).reshape(-1, 2))
    assert_matches([fit.deviance, fit.aic], [-2 * peer.llf, peer.aic])


@pytest.mark.parametrize("n, p, K", [(80, 3, 2), (80, 3, 3), (15, 40, 2), (15, 40, 3)])
def test_penalty_agrees_with_scikit_learn(n, p, K):
    X, y = draw(n, p, K)
    Z, fit = (X - X.mean(axis=0)) / X.std(axis=0), rt.logistic(X, y, lam=2)
    peer = LogisticRegression(C=1 / 2 if K == 2 else 1 / 4, solver="newton-cholesky", tol=1e-13)
    assert_matches(fit.probabilities(), peer.fit(Z, y).predict_proba(Z), 1e-8)
    with pytest.raises(ValueError, match="lam=0"):
        fit.table()


def separable(X, y):
    """By linear programming: can some case gain on a rival class while none loses?"""
    X, E = sm.add_constant(X, has_constant="add"), np.eye(y.max() + 1)
    A = np.array([np.kron(E[k] - e, x) for x, k in zip(X, y, strict=True) for e in E])
    return -linprog(-A.sum(axis=0), -A, np.zeros(len(A)), bounds=(-1, 1)).fun > 1e-6


def test_separation_is_reported_exactly_when_a_linear_programme_finds_it():
    verdicts = []
    for seed in range(90):
        X, y = draw(25, 2, 2 + seed % 3, seed, signal=2.5)
        X, y = X.round() if seed % 2 else X, np.unique(y, return_inverse=True)[1]
        verdicts.append(separable(X, y))
        if verdicts[-1]:
            with pytest.raises(ValueError, match="separated"):
                rt.logistic(X, y)
        assert rt.logistic(X, y, lam=1e-3 * verdicts[-1]).converged
    assert 15 < sum(verdicts) < 75


def test_a_rare_indicator_that_separates_is_named():
    X, y = draw(500, 2, 2)
    rare = np.isin(np.arange(500), np.flatnonzero(y)[:2])
    with pytest.raises(ValueError, match="separated by 'x3':"):
        rt.logistic(np.c_[X, rare], y)


def test_a_far_case_on_its_own_side_is_not_separation():
    X, y = draw(100, 1, 2, signal=2)
    fit = rt.logistic(X, y)
    assert_matches(rt.logistic(np.r_[X, [[1e6 * fit.coef.x1]]], np.r_[y, 1]).coef, fit.coef, 1e-7)


@pytest.mark.parametrize("n, unit", [(100, 1e9), (1500, 1e9), (1500, 1e-160), (1500, 1e160)])
def test_aliased_columns_and_odd_units(n, unit):
    X, y = draw(n, 2, 2, signal=0.3)
    fit, odd = rt.logistic(X, y), rt.logistic(np.c_[X * [1e-9, unit], X[:, 0]], y)
    assert_matches(odd.coef * [1, 1e-9, unit, 1], [*fit.coef, np.nan])
    assert_matches(rt.logistic(X * unit, y).coef * [1, unit, unit], fit.coef)
    assert_matches(odd.p_values, [*fit.p_values, np.nan])
    assert "NaN: x3" in repr(odd)
    assert_matches(rt.logistic(np.c_[np.ones(n), X], y, intercept=False).coef, fit.coef)


def test_says_when_it_has_not_converged():
    with pytest.warns(ConvergenceWarning, match="after 2 steps"):
        assert "not converged" in repr(rt.logistic(*draw(100, 2, 2), max_steps=2))


@pytest.mark.parametrize("rare", [[], [10, 20, 31, 42], [11, 22, 33, 44]])
def test_many_cases_with_a_column_that_few_of_them_use(rare):
    X, y = draw(6000, 2, 2)
    if rare:
        X = np.c_[X, np.isin(np.arange(len(y)), rare)]
        y[rare] = [1, 1, 0, 0]
    fit, peer = rt.logistic(X, y), sm.Logit(y, sm.add_constant(X)).fit(disp=0, tol=1e-12)
    assert_matches(fit.coef, peer.params)


def test_separation_is_found_among_many_cases():
    X, y = draw(6000, 2, 2)
    y[rare := [1001, 2002, 3003]] = 1
    with pytest.raises(ValueError, match="separated by 'x3'"):
        rt.logistic(np.c_[X, np.isin(np.arange(len(y)), rare)], y)


def test_the_summary_has_z_only_without_a_penalty():
    X, y = draw(200, 2, 2)
    fit = rt.logistic(X, y)
    assert_matches(fit.table().z, sm.Logit(y, sm.add_constant(X)).fit(disp=0).tvalues, 1e-7)
    assert "p_value" in repr(fit) and "p_value" not in repr(rt.logistic(X, y, 1))


def test_a_step_that_overshoots_is_halved():
    X = np.random.default_rng(148).standard_cauchy((30, 3))
    y = X.sum(axis=1) > 3
    fit = rt.logistic(X, y, 1e-4)
    slopes, errors = fit.coef.to_numpy()[1:], y - fit.probabilities()[True].to_numpy()
    assert fit.converged
    assert_matches(errors @ X, 1e-4 * slopes * X.var(axis=0), 1e-6)  # the gradient is zero


@pytest.mark.parametrize("seed", range(8))
def test_a_last_step_on_the_old_information_loses_no_digits(seed):
    X, y = draw(50 * 2**seed, 3, 2, seed)
    exact = sm.Logit(y, sm.add_constant(X)).fit(disp=0, tol=1e-13, ridge_factor=0).params
    assert_matches(rt.logistic(X, y).coef, exact, 1e-11)


@pytest.mark.parametrize("p, K, model", [(60, 2, sm.Logit), (20, 4, sm.MNLogit)])
def test_many_unknowns_take_few_of_newtons_steps_to_the_same_answer(p, K, model):
    X, y = draw(1500, p, K, signal=0.2)
    fit = rt.logistic(X, y)
    assert_matches(fit.coef, model(y, sm.add_constant(X)).fit(disp=0, tol=1e-12).params, 1e-10)
    assert fit.steps <= 3


@pytest.mark.parametrize("tied", [False, True])
def test_separation_is_found_among_many_unknowns(tied):
    X, y = draw(1500, 60, 2, signal=0.2)
    X[:, 7] = (2 * y - 1) * (np.arange(1500) % 2 if tied else 1)
    with pytest.raises(ValueError, match="separated by"):
        rt.logistic(X, y)
    assert rt.logistic(X, y, lam=1e-3).converged


def skewed(seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(size=(260, 13))
    y = (3 * X @ rng.normal(size=(13, 5)) + rng.gumbel(size=(260, 5))).argmax(axis=1)
    return X, np.unique(y, return_inverse=True)[1]


def test_separation_that_newtons_steps_do_not_show_is_still_found(monkeypatch):
    monkeypatch.setattr("regteach.estimators.classification.newton.refuse_separation", lambda *_: 0)
    X, y = skewed(0)
    assert separable(X, y)
    with pytest.raises(ValueError, match="separated by"):
        rt.logistic(X, y, max_steps=9)
    X, y = draw(300, 2, 3, signal=9)
    assert not separable(X, y)
    with pytest.warns(ConvergenceWarning, match="after 8 steps"):
        rt.logistic(X, y, max_steps=8)
