"""Sparse additive models (SpAM): backfitting, with each curve soft-thresholded as a whole.

    minimise  RSS + lam * sum_j ||f_j|| / sqrt(n)

Given the other curves, f_j is the smoothed partial residual, shortened by lam / (2 sqrt(n)).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design, Missing, make_design
from regteach.design.arguments import count, nonnegative
from regteach.design.model import Columns
from regteach.display import Summary, number, plotter
from regteach.estimators.additive.backfitting import backfit
from regteach.estimators.additive.result import AdditiveFit
from regteach.estimators.additive.smoothers import Smoother, regression_spline
from regteach.estimators.additive.terms import smoothers_for
from regteach.estimators.path import Path
from regteach.progress_bar import progress


def solve(start: AdditiveFit, lam: float, max_sweeps: int, tolerance: float = 1e-9) -> AdditiveFit:
    """Backfit only the curves in use, then admit those that pass the threshold, until none does."""
    design, smoothers, coefs = start.design, start.smoothers, list(start.coefs)
    y, threshold = design.y - design.y.mean(), lam / (2 * np.sqrt(design.n))
    active = set(start.active)
    while True:
        terms = sorted(active)
        working = [smoothers[j] for j in terms], y, [coefs[j] for j in terms]
        solved, e = backfit(*working, max_sweeps, threshold, tolerance)
        for j, coef in zip(terms, solved, strict=True):
            coefs[j] = coef
        passing = np.flatnonzero(lengths(smoothers, e) > threshold * (1 + 1e-12)).tolist()
        if active.issuperset(passing):
            return AdditiveFit(design, smoothers, coefs, float(e @ e), lam)
        active.update(passing)


def lengths(smoothers: Sequence[Smoother], r: Array) -> Array:
    """||S_j r|| for each term."""
    curves = (smoother.rows.dot(smoother.weigh.dot(r)) for smoother in smoothers)
    return np.sqrt([f.dot(f) for f in curves])


def empty_fit(design: Design, df: int | Mapping[str, int], bandwidth: float | None) -> AdditiveFit:
    """The fit with no curves, at the least lam that gives it."""
    smoothers = smoothers_for(design, regression_spline, df, bandwidth, usual_df=3)
    y, zeros = design.y - design.y.mean(), [np.zeros(len(each.weigh)) for each in smoothers]
    lam_max = 2 * np.sqrt(design.n) * lengths(smoothers, y).max()
    return AdditiveFit(design, smoothers, zeros, float(y @ y), float(lam_max))


def spam(
    X: Data,
    y: Data,
    lam: float | None = None,
    df: int | Mapping[str, int] = 3,
    *,
    bandwidth: float | None = None,
    max_sweeps: int = 5_000,
    missing: Missing = "raise",
) -> AdditiveFit:
    r"""A sparse additive model: minimise :math:`RSS + \lambda \sum_j \|f_j\| / \sqrt n`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    lam : float, optional
        By default, the penalty on `spam_path` with the least generalised cross-validation score.
    df : int, or a dict from some terms' names to ints
        Each curve is a natural cubic spline with df + 1 knots. With df=1 it is a straight line,
        and the fit is that of `lasso` at the same lam.
    bandwidth : float, optional
        Smooth by local lines instead, with this many standard deviations of each predictor. The
        same update then defines the fit, but no longer minimises the criterion exactly.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, (60, 30))
    >>> spam(X, X[:, 0] ** 2 + X[:, 4], lam=10).support
    ['x1', 'x5']
    """
    if lam is None:
        options: Any = {"bandwidth": bandwidth, "max_sweeps": max_sweeps, "missing": missing}
        return spam_path(X, y, df, **options).best
    start = empty_fit(make_design(X, y, missing=missing), df, bandwidth)
    return solve(start, nonnegative(lam, "lam"), count(max_sweeps, "max_sweeps"))


def spam_path(
    X: Data,
    y: Data,
    df: int | Mapping[str, int] = 3,
    *,
    bandwidth: float | None = None,
    max_sweeps: int = 5_000,
    intercept: bool = True,
    missing: Missing = "raise",
) -> "SpamPath":
    r"""`spam` at up to 61 penalties, from :math:`\lambda_{max}` down to a thousandth of that.

    Each fit starts from the one before. The path ends early once df reaches 2n, or over n / 2
    terms are in use. `best` chooses among the fits by GCV, and `cross_validate` accepts it too.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, (60, 30))
    >>> spam_path(X, X[:, 0] ** 2 + X[:, 4]).entry_order[:2]
    ['x5', 'x1']
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    fits, max_sweeps = [empty_fit(design, df, bandwidth)], count(max_sweeps, "max_sweeps")
    if not fits[0].lam or np.ptp(design.y) == 0:
        raise ValueError("There is no path: y is constant, or no predictor is related to it.")
    for lam in progress(fits[0].lam * np.geomspace(1, 1e-3, 61)[1:], 60, "SpAM path"):
        fits.append(solve(fits[-1], float(lam), max_sweeps, tolerance=1e-6))
        if fits[-1].df >= 2 * design.n or len(fits[-1].active) > design.n / 2:
            break
    return SpamPath(design, fits, max_sweeps)


@dataclass(frozen=True, eq=False, repr=False)
class SpamPath(Path):
    """Fits from the largest penalty to the smallest."""

    fits: Sequence[AdditiveFit]
    max_sweeps: int

    method: ClassVar[str] = "SpAM"

    @cached_property
    def grid(self) -> Array:
        return np.array([fit.lam for fit in self.fits])

    def at(self, lam: float, /) -> AdditiveFit:
        """The fit at any penalty. Curves are not linear in lam, so it refines the nearest fit."""
        nearest = int(np.abs(self.grid - nonnegative(lam, "lam")).argmin())
        return solve(self.fits[nearest], float(lam), self.max_sweeps)

    def as_input(self, predictors: Array) -> Columns:
        """With their terms: `df` names them, and a factor's columns enter or leave together."""
        return Columns(predictors, terms=self.design.terms)

    @cached_property
    def best(self) -> AdditiveFit:
        """The fit with the least generalised cross-validation score."""
        return self.at(self.grid[np.argmin([fit.gcv for fit in self.fits])])

    @property
    def norms(self) -> pd.DataFrame:
        """The size of each term's curve, in a row for each penalty."""
        return pd.DataFrame([fit.norms for fit in self.fits], pd.Index(self.grid, name="lam"))

    def table(self) -> pd.DataFrame:
        """The number of terms, df, RSS and GCV at each penalty."""
        rows = [(len(fit.active), fit.df, fit.rss, fit.gcv) for fit in self.fits]
        return pd.DataFrame(rows, pd.Index(self.grid, name="lam"), ["terms", "df", "rss", "gcv"])

    @property
    def entry_order(self) -> list[str]:
        """The terms in the order of their entry; the larger first, of those that enter together."""
        entered = (row[row > 0].sort_values(ascending=False) for _, row in self.norms.iterrows())
        return list(dict.fromkeys(name for row in entered for name in row.index))

    def plot(self, ax: Any = None) -> Any:
        """Draw the size of each curve against the penalty."""
        return plotter("spam_norms")(self, ax)

    def summary(self) -> Summary:
        span = f"{len(self.fits)} penalties from {number(self.grid[0])} to {number(self.grid[-1])}"
        parts = [f"{span}. The one with the least GCV:", *self.best.summary().parts]
        return Summary(self.heading(), parts)
