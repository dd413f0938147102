"""Whether Markov chains agree, and how many independent draws they are worth.

Both measures follow Vehtari, Gelman, Simpson, Carpenter and Bürkner, "Rank-normalization, folding,
and localization: an improved R-hat for assessing convergence of MCMC". The helpers take arrays of
shape (parameters, chains, draws).
"""

from typing import Any

import numpy as np
from scipy import fft, special

from regteach.design import Array, Data


def _variances(x: Array) -> tuple[Array, Array, Array]:
    """The mean variance within chains, one that counts the gaps between them too, and x centred."""
    _, chains, n = x.shape
    means = x.sum(axis=-1) / n
    inside, between = x - means[..., None], means - means.sum(axis=1, keepdims=True) / chains
    within = np.vecdot(inside, inside).sum(axis=1) / (chains * (n - 1))
    return within, within * (n - 1) / n + np.vecdot(between, between) / (chains - 1), inside


def _r_hat(x: Array) -> Array:
    within, pooled, _ = _variances(x)
    return np.sqrt(pooled / within)


def _n_eff(x: Array) -> Array:
    (k, chains, n), (within, pooled, centred) = x.shape, _variances(x)
    padded = fft.next_fast_len(2 * n, real=True)
    spectrum = fft.rfft(centred, padded)
    power = (spectrum.real**2 + spectrum.imag**2).sum(axis=1)
    autocovariance = fft.irfft(power, padded)[:, :n] / (chains * n)
    rho = 1 - (within[:, None] - autocovariance) / pooled[:, None]
    rho[:, 0] = 1
    # Geyer's rule: true sums of neighbouring pairs are positive and falling, so the rest is noise.
    lags = max((n - 3) // 2 * 2, 0)
    pairs = np.maximum(np.minimum.accumulate(rho[:, :lags:2] + rho[:, 1:lags:2], axis=1), 0)
    next_lag = np.maximum(rho[np.arange(k), 2 * np.count_nonzero(pairs, axis=1)], 0)
    tau = 2 * pairs.sum(axis=1) - 1 + next_lag
    return chains * n / np.maximum(tau, 1 / np.log10(chains * n))


def r_hat(draws: Data, *, ranks: bool = True) -> Any:
    r"""Split :math:`\hat R = \sqrt{((n - 1) W + B) / (n W)}`, which is near 1 if the chains agree.

    Each chain is cut into halves of n draws. W is their mean variance, and B / n is the variance
    of their means.

    Parameters
    ----------
    draws : (draws,), (chains, draws) or (chains, draws, parameters) array
    ranks : bool
        Use the normal scores of the draws and of their distances from the median, and report the
        larger result. That copes with heavy tails, and notices chains of unequal spread.

    Returns
    -------
    float, or (parameters,) array
        NaN for a parameter that never changes.

    Examples
    --------
    >>> round(r_hat([[1, 3, 2, 4], [5, 7, 6, 8]], ranks=False), 3)
    1.826
    """
    x, single = _halves(draws)
    with np.errstate(divide="ignore", invalid="ignore"):
        if ranks:
            folded = np.abs(x - np.median(x, axis=(1, 2), keepdims=True))
            return _shaped(np.fmax(_r_hat(_scores(x)), _r_hat(_scores(folded))), x, single)
        return _shaped(_r_hat(x), x, single)


def effective_sample_size(draws: Data, *, ranks: bool = True) -> Any:
    r"""The number of draws divided by :math:`1 + 2 \sum_t \rho_t`, over their autocorrelations.

    Parameters
    ----------
    draws : (draws,), (chains, draws) or (chains, draws, parameters) array
    ranks : bool
        Use the normal scores of the draws, which gives the "bulk" size.

    Returns
    -------
    float, or (parameters,) array
        NaN for a parameter that never changes.

    Examples
    --------
    >>> each_five_times = np.random.default_rng(0).normal(size=(4, 1000)).repeat(5, axis=1)
    >>> round(effective_sample_size(each_five_times), -3)
    4000.0
    """
    x, single = _halves(draws)
    with np.errstate(divide="ignore", invalid="ignore"):
        return _shaped(_n_eff(_scores(x) if ranks else x), x, single)


def _scores(x: Array) -> Array:
    """Each draw's normal score among all of its parameter's. Ties share their mean rank."""
    flat, size = x.reshape(len(x), -1), x[0].size
    ranks = np.arange(2, 2 * size + 1) / 2  # 1, 1.5, ..., size
    half = special.ndtri((ranks[:size] - 3 / 8) / (size + 1 / 4))
    table, scores = np.concatenate([half, -half[-2::-1]]), np.empty_like(flat)
    for values, out in zip(flat, scores, strict=True):
        order = values.argsort()
        edges = np.concatenate([[0], np.flatnonzero(np.diff(values[order])) + 1, [size]])
        out[order] = table[edges[:-1] + edges[1:] - 1].repeat(np.diff(edges))
    return scores.reshape(x.shape)


def _halves(draws: Data) -> tuple[Array, bool]:
    """Every chain cut in two, without its middle draw if the length is odd."""
    try:
        x = np.asarray(draws, float)
    except (TypeError, ValueError):
        raise ValueError("draws must be numbers, in chains of equal length.") from None
    if not 1 <= x.ndim <= 3 or not x.size or x.shape[min(x.ndim - 1, 1)] < 4:
        raise ValueError(
            "draws must have shape (chains, draws) or (chains, draws, parameters), with at least "
            f"4 draws; got {x.shape}."
        )
    if x.ndim > 1 and x.shape[0] > max(x.shape[1], 32):
        raise ValueError(f"draws has more chains than draws, {x.shape}. Put each chain in a row.")
    if bad := np.count_nonzero(~np.isfinite(x)):
        raise ValueError(f"draws has {bad} missing (NaN) or infinite values.")
    single, x = x.ndim < 3, np.moveaxis(np.atleast_3d(x), -1, 0)
    n = x.shape[-1] // 2
    return np.ascontiguousarray(np.concatenate([x[..., :n], x[..., -n:]], axis=1)), single


def _shaped(values: Array, x: Array, single: bool) -> Any:
    values = np.where(np.ptp(x, axis=(1, 2)) > 0, values, np.nan)
    return float(values[0]) if single else values
