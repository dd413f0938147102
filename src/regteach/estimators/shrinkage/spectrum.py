"""The singular value decomposition Z = U D V', which ridge and PCR both start from.

Let A be Z or Z', whichever is tall. The small matrix A'A has eigenvalues d^2, and its
eigenvectors S are the singular vectors of the short side. Those of the long side are A S / d.
Forming A'A squares the condition number, so an ill-conditioned Z goes through QR and the SVD.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from regteach.design import Array, Design
from regteach.design.gram import Gram, smaller_gram
from regteach.design.scaling import Scaling, center_and_scale
from regteach.estimators.linear.qr import EPS
from regteach.estimators.shrinkage.vectors import Vectors
from regteach.estimators.threads import LARGE_MATRIX, one_thread

GRAM_CONDITION = 1e3  # up to this d_1 / d_r, the Gram matrix keeps about ten digits


def decompose(design: Design, standardize: bool, means: int = 0) -> tuple[Scaling, "Spectrum"]:
    """Centre and scale the design, and decompose it. Nothing larger than Z is formed.

    Centring uses up one dimension, as does each of the `means` that X has already had taken out.
    """
    return decompose_from(smaller_gram(design, standardize), design, standardize, means)


def decompose_from(
    gram: Gram | None, design: Design, standardize: bool, means: int = 0
) -> tuple[Scaling, "Spectrum"]:
    """The same, for a caller that already has the design's `smaller_gram`."""
    most = min(design.n - design.intercept - means, design.predictors.shape[1])
    return (gram and _by_gram(design, gram, most)) or _by_svd(design, standardize, most)


def _by_gram(design: Design, gram: Gram, rank: int) -> tuple[Scaling, "Spectrum"] | None:
    """The decomposition from A'A, or None if that would not be accurate."""
    if not (found := eigen(gram.matrix(), rank)):
        return None

    # A S / d is written in terms of X itself, which costs digits where a mean dwarfs the spread.
    (d, S), center = found, gram.scaling.center
    if gram.offset > d[-1] * GRAM_CONDITION**2 / 100:
        return None
    if gram.tall:
        slopes = S / d * gram.weights[:, None]
        mix = np.concatenate([[-center @ slopes], slopes]) if design.intercept else slopes
        U, V, c = Vectors(mix, design.X), Vectors(S), gram.Zty @ S / d
    else:
        S -= S.sum(axis=0) * (design.intercept / design.n)  # so that X'S needs no centring
        U, V, c = Vectors(S), Vectors(S / d, design.predictors.T, gram.weights), gram.y @ S
    return gram.scaling, Spectrum(U, d, V, gram.y, c, design.intercept)


def eigen(gram: Array, rank: int) -> tuple[Array, Array] | None:
    """d and S from A'A = S D^2 S', unless squaring has cost too many digits."""
    if not rank:
        return None
    squares, S = np.linalg.eigh(gram)
    squares, S = squares[::-1][:rank], S[:, ::-1][:, :rank].copy()
    return (np.sqrt(squares), S) if squares[-1] > squares[0] / GRAM_CONDITION**2 else None


def _by_svd(design: Design, standardize: bool, most: int) -> tuple[Scaling, "Spectrum"]:
    """A = QR and R = W D S', so that A = (QW) D S'. Q takes over the memory of Z."""
    Z, y, scaling = center_and_scale(design, standardize)
    if (size := max(Z.max(), -Z.min())) and not 1e-100 < size < 1e100:
        raise ValueError("X is in units too extreme to square. Rescale it, or standardize it.")
    n, p = Z.shape
    # The data were rounded before they were centred, so a large mean raises the rounding level.
    offset = np.abs(scaling.center / scaling.scale)[Z.any(axis=0)].max(initial=0) * n**0.5
    A = Z if n >= p else Z.T
    in_place = {"mode": "economic", "overwrite_a": True, "check_finite": False}
    with one_thread(A.size, LARGE_MATRIX):
        if A.flags.f_contiguous:
            Q, R = linalg.qr(A, **in_place)
        else:
            R, Q = (M.T for M in linalg.rq(A.T, **in_place))
        W, d, St = linalg.svd(R, check_finite=False)
    rounding = EPS * (8 * max(n, p) ** 0.5 * d[0] + 8 * min(n, p) ** 0.5 * offset)
    r = min(np.count_nonzero(d > rounding), most)
    long, short = Vectors(W[:, :r], Q), Vectors(St[:r].T)
    U, V = (long, short) if n >= p else (short, long)
    return scaling, Spectrum(U, d[:r], V, y, U.coordinates(y), design.intercept)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The r singular values that are not 0, largest first, their vectors, and the centred y."""

    U: Vectors
    d: Array
    V: Vectors
    y: Array
    c: Array  # U'y, the response's coordinates
    intercept: bool

    @property
    def rank(self) -> int:
        return len(self.d)

    @property
    def spare(self) -> int:
        """The dimensions of y that no fit can reach: least squares' residual degrees of freedom."""
        return len(self.y) - self.intercept - self.rank

    @cached_property
    def unreachable(self) -> Array:
        """y - U U'y, the residuals of least squares."""
        return self.y - self.U.combine(self.c) if self.spare else np.zeros_like(self.y)
