"""Bayesian additive regression trees: y is a sum of many small trees, plus normal noise.

This file runs the chain. `sampler` makes each sweep over the trees, under the priors in `prior`.
"""

import numpy as np

from regteach.design import Data, Design, Missing, Seed, make_design
from regteach.design.arguments import count
from regteach.estimators.trees.posterior import BartFit
from regteach.estimators.trees.prior import BartPrior, candidate_cuts, guess_sigma, to_bins
from regteach.progress_bar import progress

MOST_TREES = 5_000
MOST_KEPT = 5_000_000  # trees times draws: about 300 MB
MOST_LABELS = 200_000_000  # trees times cases: a byte each


def run_chain(
    design: Design,
    prior: BartPrior,
    trees: int,
    burn: int,
    draws: int,
    likelihood: bool,
    rng: np.random.Generator,
) -> BartFit:
    """A Gibbs sampler: every tree given the others and sigma, then sigma given the trees."""
    from regteach.estimators.trees import nodes, sampler  # loads numba

    span = float(np.ptp(design.y))
    middle = design.y.min() + span / 2
    r = (design.y - middle) / span  # from -0.5 to 0.5; the residuals of a forest of zeros
    cuts = [candidate_cuts(x) for x in design.predictors.T]
    bins, sizes = to_bins(design.predictors, cuts), np.array([len(c) for c in cuts], np.int64)
    chance, tau2 = prior.split_chances(nodes.DEEPEST), prior.leaf_sd(trees) ** 2
    guess = guess_sigma(design, r)
    nu_lam, sigma2, heed = prior.noise_scale(guess), guess**2, float(likelihood)

    forest, leaves = nodes.bare_forest(trees), np.ones((trees, design.n), np.uint8)
    room = np.zeros(forest.size, nodes.NODE)
    # A pass over no trees compiles the code, so that the progress bar times only the sampling.
    sampler.sweep(forest[:0], leaves, r, bins, sizes, chance, tau2, 0.0, rng)
    nodes.record(forest[:0], room)
    kept, sigmas, accepted = [], np.empty(burn + draws), 0
    for step in progress(range(burn + draws), burn + draws, "BART"):
        moves = sampler.sweep(forest, leaves, r, bins, sizes, chance, tau2, heed / sigma2, rng)
        sigma2 = (nu_lam + heed * r.dot(r)) / rng.chisquare(prior.nu + heed * design.n)
        sigmas[step] = span * sigma2**0.5
        if step >= burn:
            kept.append(room[: nodes.record(forest, room)].tobytes())
            accepted += moves

    ends = np.cumsum([0] + [len(each) // nodes.NODE.itemsize for each in kept])
    forests = np.frombuffer(b"".join(kept), nodes.NODE)
    rate = accepted / (trees * draws)
    return BartFit(design, trees, forests, ends, cuts, middle, span, sigmas, rate, likelihood)


def bart(
    X: Data,
    y: Data,
    trees: int = 200,
    *,
    burn: int = 500,
    draws: int = 1_000,
    prior: BartPrior | None = None,
    likelihood: bool = True,
    rng: Seed = None,
    missing: Missing = "raise",
) -> BartFit:
    r"""Sample the posterior of :math:`y = \sum_{t=1}^m g(x; T_t, M_t) + N(0, \sigma^2)`.

    The first call compiles the sampler, which takes several seconds; the result is cached on disk.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    trees : int
        m, the number of trees in the sum.
    burn, draws : int
        How many sweeps to discard, and how many to keep after those.
    prior : BartPrior, optional
    likelihood : bool
        False draws from the prior, which the data then serve only to scale.
    rng : seed or Generator

    Returns
    -------
    BartFit
        `predict` gives the posterior mean; see also `interval`, `draws_at` and `variable_use`.

    Examples
    --------
    >>> x = np.linspace(0, 1, 100)
    >>> fit = bart(x, 2 + 5 * (x > 0.5), trees=20, rng=0)
    >>> fit.predict([0.2, 0.8]).round().tolist()
    [2.0, 7.0]
    """
    design = make_design(X, y, missing=missing)
    trees = count(trees, "trees", 1, MOST_TREES)
    burn, draws = count(burn, "burn", 0, 1_000_000), count(draws, "draws", 1, MOST_KEPT // trees)
    if not isinstance(prior, BartPrior | None):
        raise TypeError(f"prior must be an rt.BartPrior, such as rt.BartPrior(k=3); got {prior!r}.")
    if np.ptp(design.y) == 0:
        raise ValueError(f"{design.response} is constant, so it gives the prior no scale.")
    if not np.ptp(design.predictors, axis=0).any():
        raise ValueError("BART needs at least one predictor that is not constant.")
    if trees * design.n > MOST_LABELS:
        raise ValueError(
            f"{trees} trees for {design.n:,} cases is too many: the limit on their product is "
            f"{MOST_LABELS:,}."
        )
    rng = np.random.default_rng(rng)
    return run_chain(design, prior or BartPrior(), trees, burn, draws, bool(likelihood), rng)
