"""Data augmentation: a Gibbs sampler for regression with missing values."""

import warnings
from collections.abc import Iterator
from itertools import islice

import numpy as np

from regteach.design import Array, Data, Seed
from regteach.design.arguments import count
from regteach.errors import ConvergenceWarning
from regteach.estimators.bayes.filling import drawn_products
from regteach.estimators.bayes.gibbs_result import GibbsFit
from regteach.estimators.bayes.incomplete import incomplete_design
from regteach.estimators.bayes.model import Model, joint_model
from regteach.estimators.bayes.posterior import MOST_NUMBERS, parameters
from regteach.estimators.bayes.prior import NormalInverseGamma
from regteach.progress_bar import progress

MOST_CHAINS = 16
KEPT_FOR_IMPUTING = 25  # sweeps of each chain


def sweeps(model: Model, shifts: Array, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Run one chain from each row of `shifts`, all at once. Yield (-beta, 1) / sigma and K."""
    K_with = K_without = model.start(shifts)
    while True:
        # Draw the missing values, given the parameters.
        S_with = drawn_products(model.with_y, K_with, rng)
        S_without = drawn_products(model.without_y, K_without, rng)
        # Draw the parameters, given data that is now complete.
        y_law, x_law = model.posteriors(S_with, S_without)
        W_y, W_x = y_law.draw(rng, len(shifts)), x_law.draw(rng, len(shifts))
        K_with, K_without = model.precisions(W_y, W_x)
        yield W_y, K_with


def gibbs_regression(
    X: Data,
    y: Data,
    intercept: bool = True,
    *,
    prior: NormalInverseGamma | None = None,
    draws: int = 1000,
    warmup: int = 200,
    chains: int = 4,
    rng: Seed = None,
) -> GibbsFit:
    r"""Draw from :math:`p(\beta, \sigma \mid` observed data), with values missing at random.

    Predictors with gaps are modelled as jointly normal, given the complete ones.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
        Either may hold NaN.
    intercept : bool
    prior : NormalInverseGamma, optional
        As for `bayes_regression`.
    draws, warmup, chains : int
        Each chain starts somewhere else, discards `warmup` sweeps and keeps `draws`.
    rng : seed or Generator

    Returns
    -------
    GibbsFit
        Posterior means as `coef`, with `draws`, `credible`, `interval`, `r_hat`, `n_eff` and
        `impute`. A `ConvergenceWarning` says if the chains cannot be trusted.

    Examples
    --------
    >>> import regteach as rt
    >>> air = rt.datasets.load("airquality")
    >>> fit = gibbs_regression("ozone ~ solar + wind + temp", air, draws=300, rng=1)
    >>> fit.coef[["wind", "temp"]].round().to_dict()
    {'wind': -3.0, 'temp': 2.0}
    """
    design = incomplete_design(X, y, intercept)
    chains, warmup = count(chains, "chains", most=MOST_CHAINS), count(warmup, "warmup", 0, 10**7)
    draws = count(draws, "draws", 8, MOST_NUMBERS // (chains * (len(design.names) + 1)))
    model, rng = joint_model(design, prior), np.random.default_rng(rng)

    run = sweeps(model, 2 * rng.standard_normal((chains, len(model.spread))), rng)
    steps = progress(islice(run, warmup + draws), warmup + draws, "Gibbs sampling")
    W = np.empty((chains, draws, len(model.y_prior.U), 1))
    precisions: list[Array] = []
    for t, (W_y, K) in enumerate(islice(steps, warmup, None)):
        W[:, t] = W_y
        if t % max(draws // KEPT_FOR_IMPUTING, 1) == 0:
            precisions.extend(K)

    origin = model.origin @ model.y_pick
    theta = parameters(W, origin)
    mean, noise = theta[..., :-1].mean(axis=(0, 1)), rng.standard_normal(chains * draws)
    fit = GibbsFit(design, mean, origin, model.y_prior, theta, noise, precisions)
    if trouble := fit.trouble():
        warnings.warn(trouble, ConvergenceWarning, stacklevel=2)
    return fit
