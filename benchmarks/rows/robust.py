"""Robust and quantile regression.

Both sides use the MAD with R's constant, and give standard errors for an M-estimate. Quantile fits
must agree on the check loss: ours is exact to rounding, while statsmodels stops at its default
tolerance. A user's loss is given to both sides as a function alone, and then to both with its
derivatives. Least trimmed squares and the Pareto and contaminated likelihoods have no peer in these
libraries.
"""

from contextlib import redirect_stdout

import numpy as np
import statsmodels.api as sm
from scipy import optimize
from sklearn.linear_model import QuantileRegressor
from statsmodels.miscmodels.tmodel import TLinearModel

import regteach as rt
from benchmarks.race import Race, correlated, same_numbers

NORMS = {"huber": sm.robust.norms.HuberT(), "bisquare": sm.robust.norms.TukeyBiweight()}


def heavy(rng, n, p):
    X, y = correlated(rng, n, p)
    return X, y + rng.standard_t(2.5, n)


def rlm(X, y, loss):
    def mad(_, e):
        return np.median(np.abs(e)) / 0.6745

    return sm.RLM(y, X, NORMS[loss]).fit(scale_est=mad, conv="coefs", tol=1e-11, maxiter=500)


def quantreg(X, y, tau):
    return sm.QuantReg(y, X).fit(tau, max_iter=5000).params


def m_estimate(X, y, loss):
    def ours():
        fit = rt.m_estimate(X, y, loss)
        return np.r_[fit.b, fit.se]

    def theirs():
        fit = rlm(sm.add_constant(X), y, loss)
        return np.r_[fit.params, fit.bse]

    def agree(a, b):  # statsmodels' small-sample factor divides a variance by n, not n - 1
        return same_numbers(a[: len(a) // 2], b[: len(b) // 2]) and same_numbers(a, b, 1e-3)

    return Race("{}, {:,} x {}".format(loss, *X.shape), ours, {"statsmodels": theirs}, agree)


def own_loss(X, y):
    """The soft L1 loss at a fixed scale, given as a function alone, and with its derivatives."""
    ones, size = sm.add_constant(X), "{:,} x {}".format(*X.shape)

    def rho(u):
        return np.sqrt(1 + u * u)

    def minimize():
        start, strict = np.linalg.lstsq(ones, y)[0], {"gtol": 1e-8 * len(y)}
        return optimize.minimize(
            lambda b: rho(y - ones @ b).sum(), start, jac="3-point", options=strict
        ).x

    def least_squares():
        start, strict = np.linalg.lstsq(ones, y)[0], {"ftol": None, "xtol": 1e-10, "gtol": None}
        return optimize.least_squares(
            lambda b: ones @ b - y, start, lambda b: ones.copy(), loss="soft_l1", **strict
        ).x

    peer = {"scipy minimize": minimize}
    yield Race(f"own loss, {size}", lambda: rt.m_estimate(X, y, rho, scale=1).b, peer)
    loss = rt.Loss("soft L1", rho, lambda u: u / rho(u), lambda u: (1 + u * u) ** -1.5)
    work, peer = f"own loss with derivatives, {size}", {"scipy least_squares": least_squares}
    yield Race(work, lambda: rt.m_estimate(X, y, loss, scale=1).b, peer)


def t_likelihood(X, y):
    def theirs():
        with redirect_stdout(None):  # the model announces itself
            model = TLinearModel(y, sm.add_constant(X), fix_df=5)
        return model.fit(method="bfgs", disp=0).params[:-1]

    return Race(
        "t likelihood, {:,} x {}".format(*X.shape),
        lambda: rt.max_likelihood(X, y, "t").b,
        {"statsmodels": theirs},
        lambda a, b: same_numbers(a, b, 1e-3),
    )


def no_worse(X, y, taus):
    """Our check loss is at most the peer's, and the peer's is close to it."""

    def agree(ours, theirs):
        for a, b, tau in zip(np.atleast_2d(ours), np.atleast_2d(theirs), taus, strict=True):
            mine, peers = (rt.check_loss(y - c[0] - X @ c[1:], tau).sum() for c in (a, b))
            if not mine * (1 - 1e-12) <= peers <= mine * (1 + 1e-4):
                return False
        return True

    return agree


def quantile(X, y, tau, target=2):
    def scikit_learn():
        fit = QuantileRegressor(quantile=tau, alpha=0).fit(X, y)
        return np.r_[fit.intercept_, fit.coef_]

    peers = {"statsmodels": lambda: quantreg(sm.add_constant(X), y, tau)}
    peers |= {"scikit-learn": scikit_learn} if len(y) <= 1000 else {}
    work = "quantile {}, {:,} x {}".format(tau, *X.shape)
    return Race(work, lambda: rt.quantile(X, y, tau).b, peers, no_worse(X, y, [tau]), target)


def many_quantiles(X, y):
    ones, taus, size = sm.add_constant(X), np.arange(1, 20) / 20, "{:,} x {}".format(*X.shape)
    yield Race(
        f"quantile process, 19 taus, {size}",
        lambda: rt.quantile_process(X, y).coef.to_numpy(),
        {"statsmodels": lambda: [quantreg(ones, y, tau) for tau in taus]},
        no_worse(X, y, taus),
    )

    weights = np.random.default_rng(0).standard_exponential((20, len(y)))

    def loop():
        return [quantreg(ones * w[:, None], w * y, 0.5) for w in weights]

    def as_good(ours, theirs):
        """By the loss, since statsmodels can stop some way along a nearly flat edge."""
        mine, peers = (
            (weights * np.abs(y - np.asarray(B)[:20] @ ones.T)).sum(axis=1) for B in (ours, theirs)
        )
        return np.all((mine * (1 - 1e-12) <= peers) & (peers <= mine * (1 + 1e-4)))

    yield Race(
        f"bootstrap, 200 refits, {size}",
        lambda: rt.quantile(X, y).bootstrap(200, rng=0),
        {"statsmodels": loop},
        as_good,
        share=0.1,
    )


def race(rng):
    """The peer fits the first 10 of each law's data sets, drawn by the same engine."""
    X = sm.add_constant(rng.normal(size=(50, 2)))
    peers = {
        "absolute": lambda X, y: quantreg(X, y, 0.5),
        "huber": lambda X, y: rlm(X, y, "huber").params,
        "bisquare": lambda X, y: rlm(X, y, "bisquare").params,
    }

    def run(estimators, reps):
        return rt.theory.robust_race(X, estimators, reps=reps, rng=0).squared_errors

    def agree(_, theirs):  # statsmodels' median fit sometimes stops short of the minimum
        ours = run(list(peers), 10)
        return (
            same_numbers(ours[:, 2:], theirs[:, 2:]) and np.median(abs(ours - theirs)[:, 1]) < 1e-4
        )

    return Race(
        "race, 3 estimators x 5 laws x 1,000 data sets of 50 x 3",
        lambda: run(list(peers), 1000),
        {"a statsmodels loop": lambda: run(peers, 10)},
        agree,
        target=5,
        share=0.01,
    )


def rows(rng):
    for n, p in [(50, 3), (5000, 10), (100_000, 10)]:
        X, y = heavy(rng, n, p)
        yield m_estimate(X, y, "huber")
        yield m_estimate(X, y, "bisquare")
        yield quantile(X, y, 0.5, target=4 if n == 5000 else 2)
        if n <= 5000:
            yield quantile(X, y, 0.9, target=4 if n == 5000 else 2)
            yield from own_loss(X, y)
            yield t_likelihood(X, y)
    yield from many_quantiles(*heavy(rng, 300, 3))
    yield race(rng)
