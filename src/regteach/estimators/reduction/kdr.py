"""Kernel dimension reduction: the subspace from which every function of y is best predicted.

Whiten x to z, and minimise tr[G_y (G_u + n eps I)^-1] over the orthonormal B, where u = B'z.
`kernel_criterion` has that function. It is not convex, so the search has several starts.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from regteach.design import Array, Data, Design, Missing, Seed
from regteach.design.arguments import count, positive
from regteach.design.scaling import center_and_scale
from regteach.errors import ConvergenceWarning
from regteach.estimators.kernels import Kernel
from regteach.estimators.reduction.kernel_criterion import Criterion, features, ridge_coefficients
from regteach.estimators.reduction.result import Reduction, by_dimension
from regteach.estimators.reduction.whitening import read_regression, whitener
from regteach.progress_bar import progress

MOST_CASES = 5_000
FOLDS = 5
ROUGH, FINE = 3e-3, 1e-5  # the largest entry of the gradient at which a search stops


def search(
    criterion: Criterion, d: int, starts: int, max_iter: int, rng: np.random.Generator
) -> Array:
    """The best of several rough descents: one from the moments of z, the others at random."""
    leading = np.linalg.eigh(criterion.moments()).eigenvectors[:, ::-1][:, :d]
    guesses = [leading, *rng.standard_normal((starts - 1, *leading.shape))]
    label = f"Searching in {d} dimensions"
    found = [criterion.descend(B, ROUGH, max_iter) for B in progress(guesses, starts, label)]
    return min(found, key=lambda each: each[0])[1]


def held_out_errors(
    criterion: Criterion, most: int, starts: int, max_iter: int, rng: np.random.Generator
) -> Array:
    """Row d holds each case's error in the features of y, with d directions found without it.

    Rows are added until one fails to improve on the last by a standard error.
    """
    Z, L = criterion.Z, criterion.L
    fold, rows = rng.permutation(len(Z)) % FOLDS, [np.sum(L**2, axis=1)]
    while len(rows) <= most and (len(rows) == 1 or _improves(*rows[-2:])):
        errors = np.empty(len(Z))
        for k in progress(range(FOLDS), FOLDS, f"Cross-validating {len(rows)} dimensions"):
            train, test = fold != k, fold == k
            centered = L - L[train].mean(axis=0)
            part = replace(criterion, Z=Z[train], L=centered[train])
            U = Z @ search(part, len(rows), starts, max_iter, rng)
            F = features(criterion.kernel(U))
            F -= F[train].mean(axis=0)
            C = ridge_coefficients(F[train], part.L, criterion.eps)
            errors[test] = np.sum((centered[test] - F[test] @ C) ** 2, axis=1)
        rows.append(errors)
    return np.array(rows) / rows[0].mean()


def _improves(before: Array, after: Array) -> bool:
    gain = before - after
    return bool(gain.mean() > gain.std(ddof=1) / np.sqrt(len(gain)))


def response_features(design: Design) -> Array:
    """L, centred: indicators for labels, and for numbers a radial kernel on their normal scores.

    An increasing function of y has the same reductions, and normal scores tame its outliers.
    """
    y = design.y[:, None]
    if design.classes is not None:
        L = (y == np.arange(len(design.classes))).astype(float)
    else:
        ranks = pd.DataFrame(y).rank().to_numpy()
        L = features(Kernel("radial", 0.5)(ndtri(ranks / (design.n + 1))))
    return L - L.mean(axis=0)


@dataclass(frozen=True, eq=False, repr=False)
class KernelReduction(Reduction):
    """`unexplained` is the criterion at the minimum, from 0 to 1."""

    unexplained: float
    converged: bool
    errors: Array | None

    @property
    def dimensions(self) -> pd.DataFrame:
        """The held-out error of each dimension tried; if d was given, the criterion alone."""
        if self.errors is None:
            return pd.DataFrame({"unexplained": self.unexplained}, pd.Index([self.d], name="d"))
        gains = -np.diff(self.errors, axis=0, prepend=np.nan)
        se = gains.std(axis=1, ddof=1) / np.sqrt(self.design.n)
        return by_dimension(held_out=self.errors.mean(axis=1), gain=gains.mean(axis=1), se=se)

    def describe(self) -> tuple[str, str]:
        rule = "The share of the variation in the features of y that is left"
        rule += "." if self.errors is None else ", by cross-validation. A gain must exceed its se."
        return "Kernel dimension reduction" + ("" if self.converged else ", not converged"), rule


def kdr(
    X: Data,
    y: Data,
    d: int | None = None,
    *,
    gamma: float = 0.5,
    eps: float = 1e-3,
    starts: int = 4,
    max_iter: int = 300,
    rng: Seed = None,
    classify: bool = False,
    missing: Missing = "raise",
) -> KernelReduction:
    r"""The subspace that minimises :math:`\mathrm{tr}[G_y (G_{B^T z} + n \epsilon I)^{-1}]`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
        At most 5,000 cases.
    d : int, optional
        The number of directions. By default five-fold cross-validation chooses it, which takes
        ten or more times as long, and may choose 0.
    gamma : float
        The kernel on the scores, which have variance 1, is exp(-gamma distance^2).
    eps : float
        The ridge penalty for each case.
    starts : int
        How many searches to run. All but the first start at random, from `rng`.
    classify : bool
        Read y as labels.
    missing : "raise" or "drop"

    Returns
    -------
    KernelReduction
        `directions`, `unexplained`, `dimensions`, `scores(new)` and `plot()`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 2))
    >>> kdr(X, (X @ [3, 4]) ** 2, d=1, rng=0).B.round(1)
    array([[0.6],
           [0.8]])
    """
    design, generator = read_regression(X, y, classify, missing), np.random.default_rng(rng)
    starts, max_iter = count(starts, "starts"), count(max_iter, "max_iter")
    kernel, eps = Kernel("radial", gamma), positive(eps, "eps")
    if not 2 * FOLDS <= design.n <= MOST_CASES:
        raise ValueError(
            f"kdr takes from {2 * FOLDS} to {MOST_CASES:,} cases, as it forms n x n kernel "
            f"matrices; got {design.n:,}. sir and pfc have no upper limit."
        )
    (W, unused), errors = whitener(design, 1), None
    Z = center_and_scale(design, standardize=False)[0] @ W
    if d is not None:
        d = count(d, "d", 1, Z.shape[1])
    with threadpool_limits(1):  # numpy and scipy take turns here, and their threads would fight
        criterion = Criterion(Z, response_features(design), kernel, eps)
        if d is None:
            errors = held_out_errors(criterion, Z.shape[1], starts, max_iter, generator)
            d = len(errors) - (1 if _improves(*errors[-2:]) else 2)
        if d == 0:
            return KernelReduction(design, W[:, :0], unused, 1.0, True, errors)
        best = search(criterion, d, starts, max_iter, generator)
        unexplained, B, converged = criterion.descend(best, FINE, max_iter)
    if not converged:
        message = f"kdr did not converge in max_iter={max_iter} steps. Raise max_iter or eps."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    # Any rotation within the subspace is as good. Put the plainest dependence first.
    B = B @ np.linalg.eigh(B.T @ criterion.moments() @ B).eigenvectors[:, ::-1]
    return KernelReduction(design, W @ B, unused, unexplained, converged, errors)
