import numpy as np
import pytest
from sklearn.linear_model import Lasso, lars_path

import regteach as rt
from regteach.errors import ConvergenceWarning
from regteach.estimators.sparse import compression, homotopy
from regteach.estimators.sparse.certificate import certify
from regteach.estimators.sparse.descent import coordinate_descent
from regteach.estimators.sparse.screening import Candidates
from tests.estimators.sparse.problems import (
    AWKWARD,
    assert_matches_sparse,
    awkward,
    correlated,
    r_problem,
    standardized,
)
from tests.support import assert_matches, reference

R_DATA = ["prostate", "diabetes", "etf", "gasoline", "breast_genes"]


def assert_optimal(X, y, fit):
    """The optimality conditions, from the fit's public numbers alone."""
    Z, yc = standardized(X, y)
    pull, slopes = 2 * fit.residuals.to_numpy() @ Z, fit.coef.to_numpy()[1:]
    slack = 1e-8 * len(y) * (yc.std() + 1e-9)
    assert np.abs(pull).max() <= fit.lam + slack
    assert np.abs(pull - fit.lam * np.sign(slopes))[slopes != 0].max(initial=0) <= slack
    assert fit.certificate.optimal and fit.certificate.gap < 1e-6


@pytest.mark.parametrize("name", R_DATA)
def test_fits_and_path_match_lars(name):
    answers = reference("lasso")[name]
    X, y = r_problem(name, answers)
    path, knots = rt.lasso_path(X, y), answers["path"]["knots"]
    assert_matches(path.lam_max, answers["lambda_max"])
    assert_matches(path.knots[: len(knots)], knots)
    events = answers["path"]["events"]
    assert path.table().event.tolist()[: len(events)] == events
    if "coef" in answers["path"]:
        assert_matches(path.coefs(path.knots), answers["path"]["coef"])
        assert_matches(path.bounds, answers["path"]["l1_standardised"])
    for expected in answers["fits"]:
        lam = expected["lambda"]
        fits = [rt.lasso(X, y, lam), path.at(lam), rt.lasso(X, y, t=expected["l1_standardised"])]
        fits.append(rt.lasso(X, y, rss=expected["rss"]))
        for fit in fits:
            assert_matches_sparse(fit, expected)
            assert_matches([fit.lam, fit.objective], [lam, expected["objective"]])
        descended = rt.lasso(X, y, lam, method="descent") if name != "gasoline" else fits[0]
        assert descended.support == expected["support"]
        assert_matches(descended.coef, fits[0].coef, 1e-8)


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_designs_are_solved_along_the_whole_path(kind):
    for seed in range(15):
        X, y = awkward(kind, seed)
        path = rt.lasso_path(X, y)
        for lam in [0, *np.random.default_rng(seed).choice(path.knots, 2), *path.grid[::24]]:
            assert_optimal(X, y, path.at(lam))
        lam = path.lam_max / 4
        exact, descended = rt.lasso(X, y, lam), rt.lasso(X, y, lam, method="descent")
        assert descended.objective == pytest.approx(exact.objective, rel=1e-9)


def test_updated_correlations_keep_their_digits_as_columns_come_and_go(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 200)) + 300 * rng.normal(size=(60, 1))
    errors, sizes, real = [], [], Candidates.first_to_enter

    def watched(self, active, mu, limit):
        found = real(self, active, mu, limit)
        kept, fresh = self.latest[0] + mu * self.latest[1], (active.e + mu * active.u) @ self.Z
        errors.append(np.abs(kept - fresh).max() / mu), sizes.append(active.k)
        return found

    monkeypatch.setattr(Candidates, "first_to_enter", watched)
    rt.lasso_path(X, X[:, :3].sum(axis=1) + rng.normal(size=60))
    assert np.count_nonzero(np.diff(sizes) < 0) >= 10
    assert max(errors) < 1e-10


def test_screening_changes_nothing():
    X, y = correlated(0, 30, 6000)
    path = rt.lasso_path(X, y)
    alphas, _, coefs = lars_path(*standardized(X, y), method="lasso")
    assert_matches(path.knots, 60 * alphas, 1e-8)
    assert_matches(path.coefs(path.knots, standardized=True), coefs.T, 1e-8)
    assert_matches(rt.lasso(X, y, 3.0).coef, path.at(3.0).coef)


@pytest.mark.parametrize("p", [50, 3000])
def test_constant_columns_never_enter_and_change_nothing(p):
    rng = np.random.default_rng(p)
    X, y = rng.normal(size=(20, p)), rng.normal(size=20)
    X[:, ::2] = 0.1
    path, without = rt.lasso_path(X, y), rt.lasso_path(X[:, 1::2], y)
    assert_matches(path.knots, without.knots)
    assert not path.thetas(path.knots)[:, ::2].any()


def test_no_penalty_is_least_squares_even_when_ill_conditioned():
    rng = np.random.default_rng(1)
    X, y = np.vander(rng.random(80), 11)[:, :-1], rng.normal(size=80)
    assert_matches(rt.lasso(X, y, 0).fitted, rt.ols(X, y).fitted, 1e-6)
    X, y = correlated(1, 40, 6)
    assert_matches(rt.lasso(X, y, t=1e6).coef, rt.ols(X, y).coef)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("method", ["path", "descent"])
def test_unscaled_matches_scikit_learn(intercept, method):
    X, y = correlated(2, 50, 8)
    X = X * np.geomspace(0.1, 10, 8) + 1
    fit = rt.lasso(X, y, 20, standardize=False, intercept=intercept, method=method)
    theirs = Lasso(20 / 100, fit_intercept=intercept, tol=1e-14, max_iter=10**5).fit(X, y)
    assert_matches(fit.predict(X + 1), theirs.predict(X + 1), 1e-8)
    assert fit.certificate.optimal


def test_units_do_not_matter():
    X, y = correlated(3, 40, 6)
    units = 10.0 ** np.array([-40, -9, 0, 3, 9, 40])
    scaled = rt.lasso(X * units, y * 1e-30, 10e-30)
    assert_matches(scaled.b * np.r_[1, units] * 1e30, rt.lasso(X, y, 10).b)


@pytest.mark.parametrize("unit", [1e-170, 1e160])
def test_descent_copes_with_a_response_too_extreme_to_square(unit):
    X, y = correlated(3, 40, 6)
    scaled = rt.lasso(X, y * unit, 10 * unit, method="descent")
    assert_matches(scaled.b / unit, rt.lasso(X, y, 10).b)


def test_nothing_to_fit():
    X, y = correlated(4, 12, 3)
    for fit in [rt.lasso(X, 0 * y + 5, 1), rt.lasso(0 * X, y, 0), rt.lasso(X, y, 1e9)]:
        assert fit.support == [] and fit.certificate.optimal and "0 of 3" in repr(fit)
    assert rt.lasso(X, y, t=0).support == rt.lasso(X[:1], y[:1], 1).support == []
    assert len(rt.lasso_path(X, 0 * y).table()) == 1


def test_the_certificate_rejects_and_its_gap_bounds_the_loss():
    Z, y = standardized(*correlated(5, 40, 6))
    best = rt.lasso(Z, y, 20)
    for wrong in [rt.lasso(Z, y, 21).theta, 0 * best.theta, best.theta + 1e-3]:
        certificate = certify(Z, y, wrong, 20)
        loss = np.sum((y - Z @ wrong) ** 2) + 20 * np.abs(wrong).sum() - best.objective
        assert not certificate.optimal and 0 < loss <= certificate.gap * (y @ y)
    with pytest.warns(ConvergenceWarning, match="2 sweeps"):
        coordinate_descent(Z, y, 1.0, max_sweeps=2)


def test_cross_validation_matches_refitting():
    X, y = correlated(6, 30, 40)
    cv = rt.cross_validate(rt.lasso_path, X, y, 3, grid=[30, 5])
    for (train, test), errors in zip(cv.folds, cv.fold_errors, strict=True):
        fits = [rt.lasso(X[train], y[train], lam, method="descent") for lam in cv.grid]
        assert_matches(errors, [np.mean((y[test] - f.predict(X[test])) ** 2) for f in fits], 1e-7)


@pytest.mark.parametrize(("gamma", "pilot", "p"), [(1, "ols", 6), (2, "ols", 6), (1, 5.0, 60)])
def test_adaptive_lasso_meets_its_weighted_conditions(gamma, pilot, p):
    X, y = correlated(7, 40, p)
    Z, _ = standardized(X, y)
    first = rt.ols(Z, y) if pilot == "ols" else rt.ridge(Z, y, pilot)
    weights = np.abs(first.b[1:]) ** -float(gamma)
    fit = rt.adaptive_lasso(X, y, 4, gamma=gamma, pilot=pilot)
    pull, kept = 2 * fit.e @ Z / weights, fit.theta != 0
    assert 0 < fit.size < p and np.abs(pull[~kept]).max() < 4 and fit.certificate.optimal
    assert_matches(pull[kept], 4 * np.sign(fit.theta[kept]))
    assert fit.objective == pytest.approx(fit.rss + 4 * weights @ np.abs(fit.theta))
    assert_matches(rt.adaptive_lasso_path(X, y, gamma=gamma, pilot=pilot).at(t=fit.t).b, fit.b)


def test_adaptive_lasso_ignores_copies_and_constants():
    X, y = correlated(8, 40, 4)
    padded = rt.adaptive_lasso(np.c_[X, X[:, 0], np.ones(40)], y, 4)
    assert_matches(padded.b, np.r_[rt.adaptive_lasso(X, y, 4).b, 0, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: rt.lasso(X, y, -1), "lam must be"),
        (lambda X, y: rt.lasso(X, y), "exactly one"),
        (lambda X, y: rt.lasso(X, y, 1, t=1), "got lam and t"),
        (lambda X, y: rt.lasso(X, y, rss=1e-3), "the least is"),
        (lambda X, y: rt.lasso(X, y, t=1, method="descent"), "needs a penalty"),
        (lambda X, y: rt.lasso(X, y, 1, method="lars"), "method must be"),
        (lambda X, y: rt.lasso_path(X, y, lam_min=5).at(1), "no fit at lam"),
        (lambda X, y: rt.lasso_path(X, y, lam_min=5).at(t=1e3), "stops at lam_min"),
        (lambda X, y: rt.adaptive_lasso(X[:5], y[:5], 1), "cannot be the pilot"),
        (lambda X, y: rt.adaptive_lasso(X, y, 1, gamma=0), "gamma must be"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(*correlated(9, 20, 6))


def test_a_certificate_has_no_units_and_bounds_the_excess():
    Z, y = correlated(0, 30, 5)
    best = rt.lasso(Z, y, 3, intercept=False, standardize=False).b
    off, rescaled = (certify(Z, k * y, k * best / 2, k * 3) for k in (1, 1000))
    assert_matches([rescaled.gap, rescaled.violation], [off.gap, off.violation], 1e-6)
    worse, least = (np.sum((y - Z @ b) ** 2) + 3 * np.abs(b).sum() for b in (best / 2, best))
    assert (worse - least) / (y @ y) <= off.gap <= 1


def test_the_path_ends_at_least_squares_and_a_summary_lists_what_is_kept():
    X, y = correlated(0, 30, 5)
    path = rt.lasso_path(X, y, standardize=False)
    assert_matches(path.t0, rt.ols(X, y).coef[1:].abs().sum())
    fit = path.at(path.knots[1])
    assert [f"x{j}" in repr(fit) for j in range(1, 6)] == list(fit.theta != 0)
    assert repr(fit).startswith("Lasso") and repr(rt.adaptive_lasso(X, y, 1)).startswith("Adaptive")


@pytest.mark.parametrize("mean", [0, 1e3, 1e5, 1e12])
@pytest.mark.parametrize("constant", [False, True])
def test_many_cases_keep_their_digits_whatever_the_means(mean, constant):
    rng = np.random.default_rng(5)
    X = np.round(64 * rng.normal(size=(9000, 6))) / 64  # so that adding the mean is exact
    y = X[:, :3] @ [1, -0.5, 0.03] + rng.normal(size=9000)
    Z, yc = standardized(X, y)
    expected = Lasso(150 / (2 * 9000), fit_intercept=False, tol=1e-15).fit(Z, yc).coef_
    assert 0 < np.count_nonzero(expected) < 6
    given = np.column_stack([X, *[np.full(9000, 0.1)] * constant]) + mean
    assert_matches(rt.lasso(given, y, 150).theta, np.r_[expected, [0] * constant], 1e-12)


@pytest.mark.parametrize(
    "call",
    [
        rt.lasso_path,
        rt.basis_pursuit,
        rt.adaptive_lasso_path,
        lambda X, y: rt.adaptive_lasso(X, y, 0),
        lambda X, y: rt.dantzig(X, y, 0),
        lambda X, y: rt.lasso(X, y, 0),
        lambda X, y: rt.lasso(X, y, t=1),
    ],
)
def test_too_long_a_path_is_refused_before_any_work(call, monkeypatch):
    X = np.random.default_rng(0).normal(size=(900, 5))
    monkeypatch.setattr(homotopy, "MOST_ACTIVE", 4)
    assert rt.lasso(X, X[:, 0], 1).support == ["x1"]
    monkeypatch.delattr(compression, "smaller_gram")
    with pytest.raises(ValueError, match="must stop above lam 0"):
        call(X, X[:, 0])


@pytest.mark.parametrize("intercept", [True, False])
def test_predictions_from_a_few_of_many_columns(intercept):
    X, _ = correlated(2, 40, 400)
    fit = rt.lasso(X, 3 + 5 * X[:, 0] - 4 * X[:, -1], 150, intercept=intercept)
    assert 0 < fit.size < 12
    expected = np.c_[np.ones((40, intercept + 0)), X] @ fit.b
    assert_matches([fit.predict(X), fit.predict(), fit.fitted], [expected] * 3)
