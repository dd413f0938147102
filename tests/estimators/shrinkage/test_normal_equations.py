import pickle

import numpy as np
import pytest

import regteach as rt
from regteach.design import make_design
from regteach.design.gram import smaller_gram
from regteach.estimators.shrinkage import normal_equations
from tests.support import assert_matches


def problem(n, p):
    """Entries are short in binary, so that adding a whole number to them is exact."""
    rng = np.random.default_rng(n + p)
    X = np.round(64 * (rng.normal(size=(n, p)) + rng.normal(size=(n, 1)))) / 64
    return X, X[:, 0] - X[:, 1] + rng.normal(size=n)


def slopes_by_svd(X, y, lam, standardize):
    scale = X.std(axis=0) if standardize else 1
    U, d, Vt = np.linalg.svd((X - X.mean(axis=0)) / scale, full_matrices=False)
    real = d > 1e-10 * d[0]
    return (real * d / (d**2 + lam) * (U.T @ (y - y.mean()))) @ Vt / scale


@pytest.mark.parametrize("shape", [(9000, 6), (30, 30), (12, 9000)])
@pytest.mark.parametrize("mean", [0, 1e3, 1e5, 1e12])
@pytest.mark.parametrize("standardize", [True, False])
def test_one_penalty_keeps_its_digits_whatever_the_means(shape, mean, standardize):
    X, y = problem(*shape)
    for lam in (1e-12, 1e-3, 1, 1e4, 1e200):
        fit = rt.ridge(X + mean, y, lam, standardize=standardize)
        assert_matches(fit.b[1:], slopes_by_svd(X, y, lam, standardize))


@pytest.mark.parametrize("shape", [(40, 5), (12, 60)])
def test_the_equations_are_used_unless_they_are_all_but_singular(shape):
    X, y = problem(*shape)
    design = make_design(np.column_stack([X, X[:, 0]]), y)
    gram = smaller_gram(design, True)
    assert normal_equations.solve(design, gram, 1.0) is not None
    assert normal_equations.solve(design, gram, 1e-9) is None


@pytest.mark.parametrize("shape", [(40, 5), (12, 60)])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_stored_fit_has_every_statistic_of_the_paths(shape, intercept):
    X, y = problem(*shape)
    fit = pickle.loads(pickle.dumps(rt.ridge(X, y, 3, intercept=intercept)))
    other = rt.ridge_path(X, y, intercept=intercept).at(3)
    for name in ("b", "shrinkage", "rss", "loo_mse", "leverage", "standardized_coef"):
        assert_matches(getattr(fit, name), getattr(other, name))


def test_standardized_coefficients_need_no_decomposition(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(2, [1, 5, 0.2], (40, 3)), rng.normal(size=40)
    monkeypatch.delattr(np.linalg, "eigh")
    fit = rt.ridge(X, y, 3)
    assert_matches(fit.standardized_coef, fit.b[1:] * X.std(axis=0))
    with pytest.raises(AttributeError, match="eigh"):
        _ = fit.singular_values
