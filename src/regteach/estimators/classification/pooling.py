"""The means of the classes, and the spectrum of the variation within them.

Take from each case its own class's mean, and call the result D. The pooled covariance is
S = D'D / (n - K), which is decomposed through D, so that no p x p matrix is needed when p > n.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regteach.design import Array, Design
from regteach.design.arrays import row_blocks
from regteach.design.gram import can_square
from regteach.errors import listing
from regteach.estimators.classification.rule import indicators
from regteach.estimators.shrinkage.spectrum import decompose, eigen
from regteach.estimators.shrinkage.vectors import Vectors


@dataclass(frozen=True, eq=False)
class Pooled:
    """The (K, p) means, the pooled standard deviations, and the pooled correlations' spectrum."""

    design: Design
    means: Array
    sd: Array
    variances: Array
    V: Vectors


def pool(design: Design) -> Pooled:
    X, codes, n = design.predictors, design.y.astype(int), design.n
    members = indicators(design)
    if n == (K := len(members)):
        raise ValueError("Every class has just one case, so no variance can be estimated.")
    means = (members @ X) / members.sum(axis=1, keepdims=True)

    # A column that is constant in each class must come out as exactly zero, not as rounding.
    first = X[members.argmax(axis=1)]
    varies = (X[-K - 1 :] != first[codes[-K - 1 :]]).any(axis=0)  # which settles most columns
    varies[~varies] = (X[:, ~varies] != first[:, ~varies][codes]).any(axis=0)
    means[:, ~varies] = first[:, ~varies]
    _require_variation(design, varies, means)

    spread, d, V = _decompose_within(design, means, codes)
    return Pooled(design, means, spread * (n / (n - K)) ** 0.5, d**2 / n, V)


def _decompose_within(design: Design, means: Array, codes: Any) -> tuple[Array, Array, Vectors]:
    """The spreads of D's columns, and d and V once they are scaled. A tall D is seldom held."""
    X, (n, p), K = design.predictors, design.predictors.shape, len(means)
    if n - K >= p:
        with np.errstate(all="ignore"):
            blocks = (X[rows] - means.take(codes[rows], axis=0) for rows in row_blocks(n, p))
            gram = sum((D.T @ D for D in blocks), np.zeros(1))
            spread = np.sqrt(gram.diagonal() / n)
        if can_square(spread) and (found := eigen(gram / (spread * spread[:, None]), p)):
            return spread, found[0], Vectors(found[1])
    within = Design(X - means[codes], np.zeros(n), False, design.response, design.read_new)
    scaling, spectrum = decompose(within, standardize=True, means=K)
    return scaling.scale, spectrum.d, spectrum.V


def _require_variation(design: Design, varies: np.ndarray, means: Array) -> None:
    if (perfect := ~varies & (means != means[0]).any(axis=0)).any():
        raise ValueError(
            f"{listing(map(repr, design.predictor_names[perfect]))}: constant within every class "
            "but different between them, which no normal model allows. Leave such columns out."
        )
    if not varies.any():
        raise ValueError("Every predictor is constant, so nothing tells the classes apart.")
