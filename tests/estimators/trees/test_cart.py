import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import regteach as rt
from tests.support import assert_matches


@pytest.mark.parametrize("leaves, min_leaf", [(2, 1), (12, 5), (1000, 10)])
@pytest.mark.parametrize("levels", [6, 10_000])
def test_matches_scikit_learn(leaves, min_leaf, levels):
    rng = np.random.default_rng(0)
    X = rng.integers(levels, size=(500, 4)).astype(float)
    y = np.sin(6 * X[:, 0] * X[:, 1] / levels**2) + 0.2 * rng.normal(size=500)
    peer = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=min_leaf, random_state=0)
    fit = rt.regression_tree(X[:300], y[:300], leaves, min_leaf)
    assert_matches(fit.predict(X), peer.fit(X[:300], y[:300]).predict(X))
    assert fit.leaves == peer.get_n_leaves()
    assert sum(s.gain for s in fit.splits) + fit.e @ fit.e == pytest.approx(300 * y[:300].var())


def test_rules_select_their_cases_and_the_path_holds_the_smaller_trees():
    air, formula = rt.datasets.load("airquality").dropna(), "ozone ~ solar + wind + temp"
    fit = rt.regression_tree(formula, air, 7)
    for rule, (cases, mean) in fit.rules.iterrows():
        inside = air.query(rule.replace(",", " and")).ozone
        assert (len(inside), inside.mean()) == pytest.approx((cases, mean))
    assert rt.tree_path(formula, air).at(7).rules.equals(fit.rules)


def test_cross_validation_finds_the_number_of_steps():
    rng = np.random.default_rng(1)
    X = rng.integers(9, size=(200, 3))
    cv = rt.cross_validate(rt.tree_path, X, 5 * (X[:, 1] // 3) + rng.normal(size=200), 5, leaves=15)
    assert cv.one_se == 3


def test_degenerate_data():
    assert rt.regression_tree(np.arange(30), np.full(30, 0.1)).rules.index.tolist() == ["all"]
    assert rt.regression_tree(np.ones(30), np.arange(30)).leaves == 1
    x = np.nextafter(1.0, 2) + np.array([0, 2**-52])  # their midpoint rounds up
    assert rt.regression_tree(x, [1e9, 1e9 + 1], 2, 1).e.tolist() == [0, 0]
    twins = rt.regression_tree(np.c_[np.arange(30), -np.arange(30)], np.sqrt(np.arange(30)))
    assert {split.column for split in twins.splits} == {0}
    with pytest.raises(ValueError, match="leaves"):
        rt.regression_tree(x, x, 0)


@pytest.mark.parametrize("unit", [1e160, 1e-170])
def test_the_units_of_the_response_change_no_split(unit):
    rng = np.random.default_rng(3)
    X = rng.normal(size=(60, 3))
    y = X[:, 1] + 0.1 * rng.normal(size=60)
    assert_matches(rt.regression_tree(X, y * unit).fitted / unit, rt.regression_tree(X, y).fitted)


@pytest.mark.parametrize("leaves", [1, 2, 40])
@pytest.mark.parametrize(
    "form", [np.asarray, np.asfortranarray, np.int32, np.float32, lambda X: X.repeat(2, 1)[:, ::2]]
)
def test_new_cases_in_any_layout_reach_the_leaf_whose_box_holds_them(leaves, form):
    rng = np.random.default_rng(3)
    X = 2.0 * rng.integers(20, size=(300, 3))
    fit = rt.regression_tree(X, np.exp(X[:, 1] / 4) + X[:, 2], leaves, min_leaf=1)
    new = rng.integers(40, size=(9000, 3)).astype(float)  # the odd values lie on the cuts
    expected = np.full(len(new), np.nan)
    for leaf, box in fit.boxes():
        inside = np.ones(len(new), bool)
        for j, (low, high) in box.items():
            inside &= (low < new[:, j]) & (new[:, j] <= high)
        expected[inside] = fit.means[leaf]
    assert np.array_equal(fit.predict(form(new)), expected)
