import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import regteach as rt
from tests.support import assert_matches, prostate_train, reference

load = rt.datasets.load


def fit_like_r(case):
    train, engel = prostate_train(), load("engel")
    if case == "prostate_standardised":
        train = ((train - train.mean()) / train.std()).assign(lpsa=train.lpsa)
    if case == "prostate_case32_corrected":
        train.loc[32, "lweight"] = np.log(44.9)
    if case.startswith("prostate"):
        return rt.ols("lpsa ~ . - 1" if "no_intercept" in case else "lpsa ~ .", train)
    if case == "engel_weighted":
        return rt.ols("foodexp ~ income", engel, weights=engel.income**-2)
    r = reference("ols")["fits"][case]
    return rt.ols(r["formula"], load(r["data"].split(".")[0]), missing="drop")


@pytest.mark.parametrize("case", reference("ols")["fits"])
def test_summary_matches_r(case):
    fit, r = fit_like_r(case), reference("ols")["fits"][case]
    assert (fit.n, fit.rank, fit.df_resid) == (r["n"], r["rank"], r["df_resid"])
    assert [fit.df_model, fit.df_resid] == r["f_df"]
    for name in "coef se t sigma rss r2 adj_r2 f loglik aic bic vcov fitted".split():  # noqa: SIM905
        if name in r:
            assert_matches(getattr(fit, name), r[name])
    np.testing.assert_allclose(fit.p_values, np.array(r["p"], float), rtol=1e-8)
    assert_matches(fit.f_p_value, r["f_p"])
    assert_matches(fit.confint(), r["confint95"])
    assert f"median {r['residual_quantiles'][2]:.4g}," in repr(fit)


@pytest.mark.parametrize("case", reference("ols")["intervals"])
def test_intervals_match_r(case):
    fit, r = fit_like_r(case), reference("ols")["intervals"][case]
    new = load("prostate").query("not train") if case == "prostate" else pd.DataFrame(r["at"])
    weights = new.income**-2.0 if case == "engel_weighted" else None
    assert_matches(fit.predict(new), r["fit"])
    assert fit.predict(new).index.equals(new.index)
    assert_matches(fit.interval(new).se, r["se_fit"])
    assert_matches(fit.interval(new)[["lower", "upper"]], r["confidence95"])
    band = fit.interval(new, "prediction", weights=weights)
    assert_matches(band[["lower", "upper"]], r["prediction95"])


def test_an_aliased_column_is_named_and_the_svd_gives_the_shortest_solution():
    fit, r = fit_like_r("stackloss_rank_deficient"), reference("ols")["fits"]
    assert fit.aliased == ["I(air_flow + water_temp)"]
    assert "Aliased" in repr(fit)
    shortest = r["stackloss_rank_deficient"]["coef_minimum_norm"]
    assert_matches(rt.solve_svd(fit.design.X, fit.design.y), shortest)


@pytest.mark.parametrize("n", [12, 9000])
def test_arrays_agree_with_statsmodels_across_blocks(n):
    rng = np.random.default_rng(n)
    X, y, w = rng.normal(size=(n, 5)), rng.normal(size=n), rng.uniform(0.1, 3, n)
    fit, peer = rt.ols(X, y, weights=w), sm.WLS(y, sm.add_constant(X), w).fit()
    assert_matches(fit.coef, peer.params)
    assert_matches(fit.se, peer.bse)
    assert_matches(fit.residuals, peer.resid)
    assert_matches(fit.r2, peer.rsquared)


def test_a_case_of_weight_zero_does_not_count():
    train = prostate_train()
    fit = rt.ols("lpsa ~ .", train, weights=train.index != 32)
    without = rt.ols("lpsa ~ .", train.drop(32))
    assert_matches(fit.table(), without.table())
    assert_matches([fit.aic, fit.adj_r2], [without.aic, without.adj_r2])
    assert len(fit.residuals) == len(train)


@pytest.mark.parametrize("unit", [1e-140, 1e-12, 1e12, 1e140])
def test_a_change_of_units_changes_only_that_coefficient(unit):
    train = prostate_train()
    fit, scaled = rt.ols("lpsa ~ .", train), rt.ols("lpsa ~ .", train.assign(age=train.age * unit))
    assert_matches(scaled.t, fit.t)
    assert_matches(scaled.coef["age"] * unit, fit.coef["age"])


@pytest.mark.parametrize("n", [20, 200_000])
def test_dependent_columns_are_found_however_they_arise(n):
    rng = np.random.default_rng(n)
    a, b = 1e6 + rng.normal(size=(2, n))
    dummies = np.eye(3)[np.arange(n) % 3]
    X = np.column_stack([a, np.zeros(n), b, 0.3 * a - 0.3 * b, np.full(n, 0.1), dummies, a])
    assert rt.ols(X, rng.normal(size=n)).aliased == ["x2", "x4", "x5", "x8", "x9"]


def test_more_columns_than_cases_gives_an_exact_fit_and_no_tests():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(6, 5000)), rng.normal(size=6)
    X[:, 1] = X[:, 0]
    fit = rt.ols(X, y)
    assert list(fit.coef.dropna().index) == ["Intercept", "x1", "x3", "x4", "x5", "x6"]
    assert_matches(fit.fitted, y)
    assert fit.se.isna().all() and "exact" in repr(fit)


def test_degenerate_models():
    assert_matches(rt.ols("y ~ 1", {"y": [1, 2, 6]}).coef, [3])
    assert np.isnan(rt.ols([1, 2, 3], [0.1, 0.1, 0.1]).r2)
    assert rt.ols([1, 2, 3], [0, 0, 0]).coef.tolist() == [0, 0]
    assert rt.ols([0, 0, 0], [1, 2, 3], intercept=False).rss == pytest.approx(14)
    line = rt.ols([0.1, 0.2, 0.3, 0.7], [1.3, 1.6, 1.9, 3.1])
    assert line.is_exact and line.t.isna().all()


def test_the_hat_matrix_and_leverages():
    fit, r = fit_like_r("prostate"), reference("influence")["prostate"]
    X = rt.design_matrix("lpsa ~ .", prostate_train())
    H = rt.hat_matrix(X.assign(again=X.age))
    for h in (np.diag(H), rt.leverages(X), fit.leverage):
        assert_matches(h, r["leverage"])
    assert_matches(H @ prostate_train().lpsa, fit.fitted)
    assert rt.leverages(X).idxmax() == 32
    with pytest.raises(ValueError, match="leverages"):
        rt.hat_matrix(np.ones(30_000))


@pytest.mark.parametrize("solve", [rt.solve_normal_equations, rt.solve_qr, rt.solve_svd])
def test_the_three_textbook_routes_match_r(solve):
    design = fit_like_r("prostate").design
    assert_matches(solve(design.X, design.y), reference("ols")["fits"]["prostate"]["coef"])


def test_prediction_intervals_take_the_weights_of_the_new_cases():
    x, y, w = np.random.default_rng(0).uniform(1, 2, (3, 20))
    fit, peer = rt.ols(x, y, weights=w), sm.WLS(y, sm.add_constant(x), w).fit()
    theirs = peer.get_prediction().summary_frame().obs_ci_upper
    assert_matches(fit.interval(kind="prediction").upper, theirs)
    assert_matches(fit.interval(x, "prediction", weights=w).upper, theirs)
    for weights, message in (None, "is weighted"), (-w, "negative"), (w[:2], "one number or 20"):
        with pytest.raises(ValueError, match=message):
            fit.interval(x, "prediction", weights=weights)
    assert "Weighted" in repr(fit) and "Weighted" not in repr(rt.ols(x, y))
    plain = rt.ols(x, y)
    noisy, exact = (plain.interval(x, "prediction", weights=each).upper for each in (1, np.inf))
    assert_matches(exact, plain.interval(x).upper)
    assert (noisy > exact).all()


def test_an_exact_fit_has_no_f():
    assert np.isnan(rt.ols([0.1, 0.2, 0.7, 1.3], [0.3, 0.6, 2.1, 3.9]).f)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1e-170), (1, 1e160), (1e300, 1)])
def test_units_that_would_spoil_the_answer_are_refused(x_unit, y_unit):
    X, noise = np.random.default_rng(0).normal(size=(2, 20))
    with pytest.raises(ValueError, match="Rescale it"):
        rt.ols(X * x_unit, (X + 1e-9 * noise) * y_unit)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n", [200, 300, 5000])
def test_hundreds_of_columns_agree_with_the_svd(n, weighted):
    rng = np.random.default_rng(n)
    X, y, root = rng.normal(size=(n, 260)), rng.normal(size=n), rng.uniform(1, 2, n) ** weighted
    X[:, 5] = X[:, 0] - X[:, 1]
    fit = rt.ols(X, y, intercept=False, weights=root**2)
    kept = np.delete(np.arange(260), 5)[:n]
    assert np.array_equal(np.flatnonzero(~np.isnan(fit.b)), kept)
    A = X[:, kept] * root[:, None]
    assert_matches(fit.b[kept], np.linalg.lstsq(A, y * root)[0])
    assert_matches(fit.qr.R.T @ fit.qr.R, A.T @ A)


@pytest.mark.parametrize("unit", [1, 1e-170, 1e170])
def test_many_columns_keep_their_standard_errors_in_units_too_extreme_to_square(unit):
    rng = np.random.default_rng(0)
    X, y, units = rng.normal(size=(600, 50)), rng.normal(size=600), np.r_[unit, np.ones(49)]
    fit, theirs = rt.ols(X * units, y, intercept=False), sm.OLS(y, X).fit()
    assert_matches(fit.b * units, theirs.params)
    assert_matches(fit.se * units, theirs.bse)
