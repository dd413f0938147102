import numpy as np
import pytest

from regteach.design import make_design
from regteach.design.scaling import center_and_scale
from tests.support import assert_matches

rng = np.random.default_rng(0)
X, y = rng.normal(3, [1, 10, 0.1], size=(30, 3)), rng.normal(5, size=30)


def test_columns_have_mean_zero_and_variance_one_with_divisor_n():
    Z, centered, scaling = center_and_scale(make_design(X, y))
    assert_matches(Z, (X - X.mean(axis=0)) / X.std(axis=0), 1e-13)
    assert_matches(centered, y - y.mean(), 1e-13)
    assert_matches(scaling.apply(X[:2]), Z[:2], 1e-13)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
def test_coefficients_in_the_original_units_give_the_same_fit(intercept, standardize):
    design = make_design(X, y, intercept=intercept)
    Z, _, scaling = center_and_scale(design, standardize)
    thetas = np.array([[1.0, -2, 3], [0, 4, 1]])
    b = scaling.original(thetas)
    assert_matches(design.X @ b.T, intercept * y.mean() + Z @ thetas.T, 1e-13)
    assert_matches(scaling.standardized(b), thetas, 1e-13)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_do_not_matter(unit):
    plain, odd = (center_and_scale(make_design(X * u, y))[0] for u in (1, unit))
    assert_matches(odd, plain, 1e-13)


def test_a_large_mean_costs_no_digits_and_rounding_is_not_variation():
    steps = np.arange(7.0) ** 2
    columns = np.c_[steps + 1e13, np.full(7, 0.1), [0.1 + 0.2] * 3 + [0.3] * 4, np.zeros(7)]
    Z, _, scaling = center_and_scale(make_design(columns, steps))
    assert_matches(Z[:, 0], (steps - steps.mean()) / steps.std(), 1e-13)
    assert not Z[:, 1:].any() and (scaling.scale[1:] == 1).all()


def test_a_model_without_predictors_is_refused():
    with pytest.raises(ValueError, match="no predictors"):
        center_and_scale(make_design("y ~ 1", {"y": y}))


@pytest.mark.parametrize("shape", [(20, 3000), (3000, 20)])
def test_long_rows_and_columns_are_scaled_alike_and_numpy_keeps_its_settings(shape):
    X, before = np.random.default_rng(1).normal(3, 2, shape), np.getbufsize()
    Z, *_ = center_and_scale(make_design(X, X[:, 0], any_order=True))
    assert_matches(Z, (X - X.mean(axis=0)) / X.std(axis=0), 1e-12)
    assert np.getbufsize() == before
