"""The law of the missing values given the observed ones, for every pattern at once.

A case z = (1, ...) has log density -z'Kz / 2 plus a constant. As a function of its missing part
z_m alone that is a normal log density again, and completing the square gives

    z_m | z_o  ~  N(-C K_mo z_o, C),    C = K_mm^-1.

EM puts its estimate in K, Gibbs a draw, and variational Bayes an average.
"""

import numpy as np
from numpy.linalg import cholesky, inv

from regteach.design import Array
from regteach.estimators.bayes.law import LOG_2PI, bartlett
from regteach.estimators.bayes.patterns import Batch, Patterns, group


def fill(batch: Batch, K: Array, noise: Array | float = 0.0) -> tuple[Array, Array]:
    """The rows with mean + root @ noise in their gaps, and each pattern's root of C.

    K may be a stack of matrices, one for each chain.
    """
    root = inv(cholesky(K[..., *batch.blocks], upper=True))  # root root' = C
    each = root.take(batch.pattern, axis=-3)
    filled = batch.rows @ K  # the gaps hold zeros, so their columns now hold K_mo z_o
    pull = np.einsum("...ji,...j->...i", each, filled[..., *batch.holes])
    filled[...] = batch.rows
    filled[..., *batch.holes] = np.einsum("...ij,...j->...i", each, noise - pull)
    return filled, root


def expected_products(data: Patterns, K: Array) -> tuple[Array, float]:
    """The mean of Z'Z over the missing values, and their entropy."""
    S, entropy = data.S.copy(), 0.0
    for batch in data.batches:
        filled, root = fill(batch, K)
        S += filled.T @ filled
        np.add.at(
            S, batch.blocks, batch.counts[:, None, None] * root @ root.mT
        )  # E zz' needs C too
        log_sd = np.log(root.diagonal(axis1=1, axis2=2))
        entropy += float(batch.counts @ (log_sd + (1 + LOG_2PI) / 2).sum(axis=1))
    return S, entropy


def drawn_products(data: Patterns, K: Array, rng: np.random.Generator) -> Array:
    """Z'Z with the missing values drawn, once for each matrix in the stack K."""
    S = data.S
    for batch in data.batches:
        k = batch.gaps.shape[1]
        noise = rng.standard_normal((len(K), len(batch.rows), k))
        if len(batch.folded):  # many rows of noise have the cross-products of one random triangle
            df = batch.folded[:, None] - np.arange(k, dtype=float)
            noise[:, batch.spare] = bartlett(rng, df, (len(K), *df.shape, k))
        filled, _ = fill(batch, K, noise)
        S = S + filled.mT @ filled
    return S


def completed(Z: Array, K: Array, rng: np.random.Generator | None = None) -> Array:
    """Z with a draw in each gap or, without `rng`, the conditional mean."""
    Z = Z.copy()
    for batch in group(Z, reduce=False).batches:
        noise = 0.0 if rng is None else rng.standard_normal(batch.holes[1].shape)
        Z[batch.cases] = fill(batch, K, noise)[0]
    return Z
