import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize

import regteach as rt
from regteach.errors import ConvergenceWarning
from regteach.estimators.robust import batches, losses, m_estimate
from tests.support import assert_matches, prostate_train, reference

NAMES = ["squares", "absolute", "huber", "bisquare", "t"]


def problem(seed=0, n=60, p=3):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return X, 1 + X.sum(axis=1) + rng.standard_t(3, n)


@pytest.mark.parametrize("loss", ["huber", "bisquare"])
@pytest.mark.parametrize("name", ["stackloss", "stars", "prostate"])
def test_agrees_with_r(name, loss):
    case = reference("robust")[name]
    data = prostate_train() if name == "prostate" else rt.datasets.load(name)
    fit = rt.m_estimate(case["formula"], data, loss)
    for field in ("coef", "scale", "se", "weights"):
        assert_matches(getattr(fit, field), case[loss][field])


def test_another_tuning_agrees_with_statsmodels():
    X, y = problem()
    peer = sm.RLM(y, sm.add_constant(X), sm.robust.norms.HuberT(0.8))
    theirs = peer.fit(
        scale_est=lambda _, e: np.median(np.abs(e)) / 0.6745, conv="coefs", tol=1e-13, maxiter=500
    )
    assert_matches(rt.m_estimate(X, y, tuning=0.8).coef, theirs.params)


@pytest.mark.parametrize("name", ["squares", "huber", "bisquare", "t"])
def test_derivatives_belong_to_the_loss(name):
    loss, u, h = rt.loss(name), np.linspace(-7, 7, 58), 1e-6
    assert_matches((loss.rho(u + h) - loss.rho(u - h)) / (2 * h), loss.psi(u), 1e-8)
    assert_matches((loss.psi(u + h) - loss.psi(u - h)) / (2 * h), loss.dpsi(u), 1e-8)
    assert loss.weight(0) == pytest.approx(loss.dpsi(np.zeros(1))[0])


def test_efficiencies_are_the_known_ones():
    found = [rt.loss(name).efficiency for name in NAMES[:4]]
    assert_matches(found, [1, 2 / np.pi, 0.95, 0.95], 1e-4)


def test_limiting_losses():
    X, y = problem()
    ols = rt.ols(X, y)
    for fit in rt.m_estimate(X, y, "squares"), rt.m_estimate(X, y, tuning=1e6):
        assert_matches(fit.coef, ols.coef)
        assert_matches(fit.se, ols.se)
    assert_matches(rt.m_estimate(X, y, "absolute").coef, rt.quantile(X, y).coef)
    assert_matches(rt.m_estimate(X, y, np.abs).coef, rt.quantile(X, y).coef)
    tilted = rt.m_estimate(X, y, lambda u: np.where(u < 0, -u, 3 * u))
    assert_matches(tilted.coef, rt.quantile(X, y, 0.75).coef)


@pytest.mark.parametrize(
    "rho",
    [
        lambda u: np.log(np.cosh(u)),
        lambda u: u**4,
        lambda u: np.abs(u) ** 1.5,
        lambda u: np.exp(u) - u,
        lambda u: u**2 * np.where(u < 0, 0.1, 0.9),
    ],
)
def test_own_loss_reaches_the_minimum_that_a_general_optimiser_finds(rho):
    X, y = problem(1)
    fit = rt.m_estimate(X, y, rho)

    def total(b):
        return rho((y - fit.design.X @ b) / fit.scale).sum()

    best = optimize.minimize(total, rt.ols(X, y).b)
    assert total(fit.b) <= best.fun + 1e-9
    assert_matches(fit.b, best.x, 1e-4)
    assert fit.scale == pytest.approx(np.median(np.abs(fit.e)) / 0.6745)


def test_own_huber_is_huber():
    X, y = problem(2)
    own, named = rt.m_estimate(X, y, rt.loss("huber").rho), rt.m_estimate(X, y)
    assert_matches(own.coef, named.coef)
    assert_matches(own.se, named.se, 1e-6)


@pytest.mark.parametrize("rho", ["absolute", lambda u: np.abs(u) ** 1.2])
def test_a_corner_gives_no_standard_error(rho):
    fit = rt.m_estimate(
        reference("robust")["stackloss"]["formula"], rt.datasets.load("stackloss"), rho
    )
    assert fit.se.isna().all() and "corner" in repr(fit)


def test_fixed_scale_solves_the_estimating_equation():
    X, y = problem()
    fit = rt.m_estimate(X, y, scale=0.3)
    assert fit.scale == 0.3
    assert np.abs(fit.design.X.T @ np.clip(fit.e / 0.3, -1.345, 1.345)).max() < 1e-8


def test_intervals_cover_under_heavy_tails():
    covered = []
    for seed in range(200):
        limits = rt.m_estimate(*problem(seed, 100)).confint(0.9)
        covered += ((limits.lower < 1) & (limits.upper > 1)).tolist()
    assert abs(np.mean(covered) - 0.9) < 0.035


@pytest.mark.parametrize("loss", NAMES)
@pytest.mark.parametrize("unit", [1e-120, 1e120])
def test_equivariance(loss, unit):
    X, y = problem(3)
    units, shift = np.array([1e-9, 1, 1e9]), np.array([5.0, -2, 3, 1])
    order = np.random.default_rng(0).permutation(len(y))
    fit = rt.m_estimate(X, y, loss)
    moved = rt.m_estimate((X * units)[order], unit * (y + fit.design.X @ shift)[order], loss)
    assert_matches(moved.b * np.r_[1, units] / unit - shift, fit.b)
    assert_matches(moved.scale / unit, fit.scale)


@pytest.mark.parametrize("loss", NAMES)
def test_a_large_offset_converges_and_keeps_its_scale(loss):
    for seed in range(10):
        X, y = problem(seed)
        far, near = rt.m_estimate(X, y + 1e10, loss), rt.m_estimate(X, y, loss)
        assert_matches([*far.b[1:], far.scale], [*near.b[1:], near.scale], 1e-3)


@pytest.mark.parametrize("loss", ["absolute", "huber", "bisquare"])
def test_the_size_of_a_gross_error_is_irrelevant(loss):
    X, y = problem()
    mild, wild = (rt.m_estimate(X, np.r_[size, y[1:]], loss) for size in (1e3, 1e37))
    assert_matches(wild.coef, mild.coef)


@pytest.mark.parametrize("loss", NAMES[1:])
@pytest.mark.parametrize("b", [(1, 2), (0, 0)])
@pytest.mark.parametrize("outliers", [[], [3, 9, 15]])
def test_zero_scale_gives_the_line_through_the_majority(loss, b, outliers):
    x = np.arange(20.0)
    y = b[0] + b[1] * x
    y[outliers] += 50
    fit = rt.m_estimate(x, y, loss)
    np.testing.assert_allclose(fit.b, b, atol=1e-11)
    assert fit.scale == 0 and fit.se.isna().all() and "scale is 0" in repr(fit)
    assert np.flatnonzero(fit.weights < 1e-6).tolist() == outliers or loss == "absolute"


def test_aliased_and_wide_designs():
    X, y = problem()
    fit = rt.m_estimate(np.c_[X, X[:, 0], np.ones(len(y))], y)
    assert fit.aliased == ["x4", "x5"]
    assert_matches(fit.se[:4], rt.m_estimate(X, y).se)
    wide = rt.m_estimate(*problem(n=4, p=9))
    assert wide.scale == 0 and np.abs(wide.e).max() < 1e-10


@pytest.mark.parametrize("n, far", [(60, 100), (60, 20), (3000, 20)])
def test_a_level_that_loses_all_its_weight_is_named(n, far):
    """Rounding error must not carry the level to one of its two cases, whatever the data."""
    for seed in range(12):
        _, y = problem(seed, n)
        data = pd.DataFrame({"y": np.r_[far, -far, y], "g": ["rare"] * 2 + ["common"] * n})
        with pytest.raises(ValueError, match=r"no weight.*g\[T.rare\]"):
            rt.m_estimate("y ~ g", data, "bisquare")


def test_the_start_chooses_among_local_minima():
    stars, formula = rt.datasets.load("stars"), "log_light ~ log_temp"
    start = rt.trimmed_squares(formula, stars, rng=0)
    assert rt.m_estimate(formula, stars, "bisquare").b[1] < 0
    for given in start, start.coef[::-1], start.b.tolist():
        fit = rt.m_estimate(formula, stars, "bisquare", start=given)
        assert fit.b[1] > 2 and fit.weights.index[fit.weights == 0].tolist() == [11, 20, 30, 34]


def test_a_scale_that_would_cycle_settles_on_a_solution():
    plant, formula = rt.datasets.load("stackloss"), reference("robust")["stackloss"]["formula"]
    fit = rt.m_estimate(formula, plant, "bisquare", start=rt.trimmed_squares(formula, plant, rng=0))
    assert_matches(fit.scale, np.median(np.abs(fit.e)) / 0.6745)
    assert_matches(rt.ols(formula, plant, weights=fit.weights).coef, fit.coef)


@pytest.mark.parametrize("name", ["huber", "bisquare"])
def test_leaps_end_where_plain_reweighting_does_in_fewer_steps(name, monkeypatch):
    X, _ = problem(n=25)
    Q, loss = np.linalg.qr(np.c_[np.ones(25), X]).Q, rt.loss(name)
    Y = np.random.default_rng(1).standard_t(2, (200, 25))
    c = Y @ Q
    for _ in range(400):
        last, e = c, Y - c @ Q.T
        w = loss.weight(e / np.median(np.abs(e), axis=1, keepdims=True) * 0.6745)
        c = np.linalg.solve(Q.T * w[:, None] @ Q, ((w * Y) @ Q)[..., None])[..., 0]
    settled = np.abs(c - last).max(axis=1) < 1e-12
    assert settled.mean() > 0.95
    assert_matches(m_estimate.minimize_loss(Q, Y, loss).c[settled], c[settled])

    monkeypatch.setattr(m_estimate, "MOST_STEPS", 18)
    finished = m_estimate.minimize_loss(Q, Y, loss).converged.mean()
    monkeypatch.setattr(m_estimate, "STEADY", 0)
    assert finished > m_estimate.minimize_loss(Q, Y, loss).converged.mean() + 0.15


def test_a_batch_equals_its_single_fits(monkeypatch):
    monkeypatch.setattr(batches, "BLOCK", 200)
    X, _ = problem()
    Y = np.random.default_rng(0).standard_t(2, (8, len(X)))
    qr, Q = batches.orthonormal(rt.ols(X, Y[0]).design)
    together = m_estimate.minimize_loss(Q, Y, losses.huber())
    assert_matches(batches.coefficients(qr, together.c), [rt.m_estimate(X, y).b for y in Y])


def test_an_unfinished_fit_says_so(monkeypatch):
    monkeypatch.setattr(m_estimate, "MOST_STEPS", 2)
    with pytest.warns(ConvergenceWarning):
        fit = rt.m_estimate(*problem())
    assert not fit.converged and "did not converge" in repr(fit)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loss": "hubber"}, "Did you mean 'huber'"),
        ({"loss": 3}, "no loss 3"),
        ({"tuning": 0}, "tuning must be a positive"),
        ({"loss": "absolute", "tuning": 1}, "tuning applies only"),
        ({"scale": 0}, "must be a positive"),
        ({"scale": "sd"}, '"mad"'),
        ({"start": [1, 2]}, "start has 2"),
        ({"loss": lambda u: np.sum(u**2)}, "without summing"),
        ({"loss": lambda u: u if u > 0 else -u}, "np.where"),
        ({"loss": lambda u: -(u**2)}, "least at u = 0"),
        ({"loss": np.tanh}, "least at u = 0"),
        ({"loss": np.log}, "must be finite"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        rt.m_estimate(*problem(), **options)


def test_the_summary_has_z_and_names_the_case_that_was_played_down():
    x, y = np.random.default_rng(0).uniform(size=(2, 30))
    y[17] += 50
    fit = rt.m_estimate(x, y)
    assert_matches(fit.table().z * fit.se, fit.coef)
    assert re.search(r"\b17 \(0\.0\d+\)$", repr(fit), re.MULTILINE)
