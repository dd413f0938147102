"""The Dantzig selector and basis pursuit, against R and against the whole linear programme."""

import numpy as np
import pytest
from scipy.optimize import linprog

import regteach as rt
from tests.estimators.sparse.problems import (
    AWKWARD,
    assert_matches_sparse,
    awkward,
    correlated,
    r_problem,
    standardized,
)
from tests.support import assert_matches, reference


def whole_dantzig(Z, y, delta):
    G, c = Z.T @ Z, Z.T @ y
    return linprog(np.ones(2 * len(c)), np.block([[G, -G], [-G, G]]), np.r_[c, -c] + delta).fun


def whole_pursuit(X, y):
    return linprog(np.ones(2 * X.shape[1]), A_eq=np.c_[X, -X], b_eq=y).fun


@pytest.mark.parametrize("name", ["prostate", "diabetes", "breast_genes_first_150"])
def test_dantzig_matches_lpsolve(name):
    answers = reference("dantzig")[name]
    for expected in answers["fits"]:
        assert_matches_sparse(rt.dantzig(*r_problem(name, answers), expected["delta"]), expected)


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_designs(kind):
    for seed in range(4):
        X, y = awkward(kind, seed)
        Z, yc = standardized(X, y)
        for share in (0, 0.01, 0.3, 1.1):
            fit = rt.dantzig(X, y, delta := share * np.abs(yc @ Z).max())
            assert np.abs(fit.e @ Z).max() <= delta + 1e-7
            least = pytest.approx(whole_dantzig(Z, yc, delta), abs=1e-6)
            assert fit.l1_norm == least and fit.lower_bound == least
        fit = rt.basis_pursuit(X, exact := X[:, :3] @ [1, -2, 3])
        least = pytest.approx(whole_pursuit(X, exact), abs=1e-6)
        assert np.abs(fit.e).max() < 1e-7 and fit.l1_norm == least and fit.lower_bound == least


def test_thousands_of_columns():
    X, y = correlated(0, 60, 3000)
    fit, (Z, _) = rt.dantzig(X, y, 8), standardized(X, y)
    assert np.abs(fit.e @ Z).max() == pytest.approx(8)
    assert fit.lower_bound == pytest.approx(fit.l1_norm, rel=1e-8)
    assert fit.l1_norm < rt.lasso(X, y, 16).l1_norm - 1e-4
    exact = rt.basis_pursuit(X, X[:, [5, 70, 900]] @ [1, -1, 2])
    assert exact.support == ["x6", "x71", "x901"]


def test_units_and_unscaled_columns():
    X, y = correlated(1, 20, 30)
    assert_matches(rt.dantzig(X * 1e9, y * 1e-12, 2e-12).theta * 1e12, rt.dantzig(X, y, 2).theta)
    assert_matches(rt.basis_pursuit(X * 1e9, y * 1e-12).b * 1e21, rt.basis_pursuit(X, y).b)
    X = X * np.geomspace(0.01, 100, 30)
    fit = rt.dantzig(X, y, 2, intercept=False, standardize=False)
    assert fit.l1_norm == pytest.approx(whole_dantzig(X, y, 2))
    assert rt.basis_pursuit(X, y).l1_norm == pytest.approx(whole_pursuit(X, y))


def test_bad_input():
    X, y = correlated(2, 20, 4)
    with pytest.raises(ValueError, match="No b fits y exactly"):
        rt.basis_pursuit(X, y)
    with pytest.raises(ValueError, match="delta must be"):
        rt.dantzig(X, y, -1)
    assert rt.basis_pursuit(X, 0 * y).support == []


def test_the_programme_takes_over_when_the_path_cannot_prove_itself(monkeypatch):
    X, y = correlated(1, 20, 70)
    by_path = rt.basis_pursuit(X, y)
    monkeypatch.setattr("regteach.estimators.sparse.pursuit.TOLERANCE", -1)
    by_programme = rt.basis_pursuit(X, y)
    assert_matches(by_programme.theta, by_path.theta)
    assert_matches([by_programme.lower_bound, by_path.lower_bound], [by_path.l1_norm] * 2)


@pytest.mark.parametrize("shape, by_lasso", [((400, 6), True), ((20, 40), False)])
def test_the_lasso_is_taken_for_the_selector_only_when_it_is(shape, by_lasso):
    X, y = correlated(1, *shape)
    fit, least = rt.dantzig(X, y, 2), whole_dantzig(*standardized(X, y), 2)
    assert np.array_equal(fit.theta, rt.lasso(X, y, 4).theta) == by_lasso
    assert_matches([fit.l1_norm, fit.lower_bound], [least, least])
