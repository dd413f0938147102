"""Bayes and missing data.

scikit-learn's BayesianRidge has its two precisions pinned, so that it solves our problem once.
conjugate-models inverts X'X with no validation, where we use QR. Samplers make equally many draws,
and ours also computes R-hat and the effective sample size. Rows against conjugate-models, semopy,
BayesPy and arviz-stats run only where those are installed. `rank_models` has no peer.
"""

from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.linear_model import BayesianRidge
from statsmodels.imputation.bayes_mi import BayesGaussMI

import regteach as rt
from benchmarks import floors
from benchmarks.race import Race, correlated, same_numbers

PRIOR = rt.NormalInverseGamma(0, 1, 1, 1)


def within(gap):
    return lambda ours, theirs: bool(np.abs(np.subtract(ours, theirs)).max() < gap)


def bayesian_ridge(X, y):
    pinned = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 1e18)
    model = BayesianRidge(max_iter=1, alpha_init=1, lambda_init=1, fit_intercept=False, **pinned)
    return model.fit(X, y)


def conjugate(X, y):
    size = "{:,} x {}".format(*X.shape)

    def ours():
        return rt.bayes_regression(X, y, False, prior=PRIOR)

    peer = {"scikit-learn": lambda: bayesian_ridge(X, y).coef_}
    yield Race(f"bayes_regression, {size}", lambda: ours().b, peer)
    if find_spec("conjugate"):
        from conjugate.distributions import NormalInverseGamma
        from conjugate.models import linear_regression

        p = X.shape[1]
        prior = NormalInverseGamma(mu=np.zeros(p), delta_inverse=np.eye(p), alpha=1, beta=1)
        peer = {"conjugate-models": lambda: linear_regression(X=X, y=y, prior=prior).mu}
        work = f"bayes_regression, {size}, against bare X'X"
        yield Race(work, lambda: ours().b, peer, floor=floors.posterior(X, y))
    fit, theirs = ours(), bayesian_ridge(X, y)
    yield Race(
        f"prediction intervals, {size}",
        lambda: fit.interval(X, "prediction"),
        {"scikit-learn": lambda: theirs.predict(X, return_std=True)},
        lambda ours, theirs: same_numbers(ours.fit, theirs[0]),
        floor=floors.variances(X),
    )


def statsmodels_gibbs(X, y, sweeps):
    sampler, slopes = BayesGaussMI(np.column_stack([X, y]), rng=0), []
    for _ in range(sweeps):
        sampler.update()
        slopes.append(np.linalg.solve(sampler.cov[:-1, :-1], sampler.cov[:-1, -1]))
    return np.mean(slopes[sweeps // 6 :], axis=0)


def semopy_likelihood(X, y):
    import semopy

    data = pd.DataFrame(X - np.nanmean(X, axis=0)).add_prefix("x")  # semopy takes the means as zero
    free = [f"{a} ~~ {b}" for i, a in enumerate(data) for b in data.columns[i:]]
    model = semopy.Model("\n".join(["y ~ " + " + ".join(data), *free]))
    model.fit(data.assign(y=y - y.mean()), obj="FIML")
    return model.inspect(information=None).query("op == '~'").Estimate


def bayespy_slope(x, y):
    from bayespy.inference import VB
    from bayespy.nodes import Add, Gamma, GaussianARD, SumMultiply

    mean, intercept, slope = (GaussianARD(0, 1e-4, shape=(1,)) for _ in range(3))
    x_precision, y_precision = Gamma(1e-2, 1e-2), Gamma(1e-2, 1e-2)
    predictor = GaussianARD(mean, x_precision, shape=(1,), plates=(len(x),))
    predictor.initialize_from_value(np.nan_to_num(x)[:, None])
    predictor.observe(np.nan_to_num(x)[:, None], mask=~np.isnan(x))
    line = Add(intercept, SumMultiply("i,i->i", slope, predictor))
    response = GaussianARD(line, y_precision, shape=(1,))
    response.observe(y[:, None])
    nodes = slope, intercept, y_precision, mean, x_precision, predictor
    VB(response, *nodes).update(*nodes, repeat=500, tol=1e-8, verbose=False)
    return slope.get_moments()[0]


def incomplete(X, y, share):
    size, agree = "{:,} x {}, 15% missing".format(*X.shape), within(0.6 / np.sqrt(len(y)))
    yield Race(
        f"gibbs_regression, 4,800 sweeps, {size}",
        lambda: rt.gibbs_regression(X, y, rng=0).b[1:],
        {"statsmodels": lambda: statsmodels_gibbs(X, y, int(4800 * share))},
        agree,
        share=share,
    )
    if find_spec("semopy"):
        peer = {"semopy": lambda: semopy_likelihood(X, y)}
        yield Race(f"em_regression, {size}", lambda: rt.em_regression(X, y).b[1:], peer, agree)
    if find_spec("bayespy"):
        yield Race(
            f"variational_regression, {len(y):,} x 1, 15% missing",
            lambda: rt.variational_regression(X[:, 0], y).b[1:],
            {"BayesPy": lambda: bayespy_slope(X[:, 0], y)},
            agree,
        )


def diagnostics(draws):
    from arviz_stats.base import array_stats

    size, axes = "{} x {:,} x {}".format(*draws.shape), {"chain_axis": 0, "draw_axis": 1}
    for ours, theirs in [(rt.r_hat, array_stats.rhat), (rt.effective_sample_size, array_stats.ess)]:
        peer = {"arviz-stats": lambda theirs=theirs: theirs(draws, **axes)}
        yield Race(f"{ours.__name__}, {size}", lambda ours=ours: ours(draws), peer)


def rows(rng):
    for n, p in [(100, 8), (200_000, 50)]:
        yield from conjugate(*correlated(rng, n, p))
    for n, share in [(150, 1 / 4), (20_000, 1 / 40)]:
        X, y = correlated(rng, n, 4)
        X[rng.random(X.shape) < 0.15] = np.nan
        yield from incomplete(X, y, share)
    for shape in [(4, 1000, 1), (4, 5000, 50)] if find_spec("arviz_stats") else []:
        yield from diagnostics(lfilter([1], [1, -0.7], rng.normal(size=shape), axis=1))
