"""What BART's draws say: predictions, intervals, and which predictors the trees use."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from regteach.design import Array, Data
from regteach.design.arguments import fraction
from regteach.display import Summary, number
from regteach.estimators.fit import Fit
from regteach.estimators.trees.prior import to_bins
from regteach.progress_bar import progress

BLOCK = 1024  # cases evaluated at a time
MOST_VALUES = 100_000_000


@dataclass(frozen=True, eq=False, repr=False)
class BartFit(Fit):
    """Every kept forest. Forest d is ``nodes[ends[d] : ends[d + 1]]``, on a scale where y spans 1.

    `sigma_trace` holds sigma after every sweep, burn-in included. `acceptance` is the share of
    moves accepted after burn-in.
    """

    trees: int
    nodes: NDArray[Any]
    ends: NDArray[np.int64]
    cuts: list[Array]
    middle: float
    span: float
    sigma_trace: Array
    acceptance: float
    likelihood: bool

    @property
    def draws(self) -> int:
        return len(self.ends) - 1

    @property
    def sigma_draws(self) -> Array:
        return self.sigma_trace[-self.draws :]

    @property
    def sigma(self) -> float:
        """The posterior mean of the errors' standard deviation."""
        return float(self.sigma_draws.mean())

    def mean_at(self, X: Array) -> Array:
        return np.concatenate([f.mean(axis=0) for f in self._draws_by_block(X)])

    def draws_at(self, new: Data = None) -> Array:
        """(draws, cases): each draw of f, at new cases or at the fitted ones."""
        X, _ = self.design.encode(new)
        if self.draws * len(X) > MOST_VALUES:
            raise ValueError(
                f"{self.draws:,} draws at {len(X):,} cases is more than {MOST_VALUES:,} values. "
                "Pass fewer cases at a time, or use predict or interval."
            )
        return np.hstack(list(self._draws_by_block(X)))

    def interval(
        self,
        new: Data = None,
        kind: Literal["confidence", "prediction"] = "confidence",
        level: float = 0.95,
    ) -> pd.DataFrame:
        """The posterior mean and an equal-tailed interval, for f(x) or for a new response.

        The kinds are named as for least squares, but "confidence" here is a credible interval.
        """
        if kind not in ("confidence", "prediction"):
            raise ValueError(f'kind must be "confidence" or "prediction"; got {kind!r}.')
        tail = (1 - fraction(level, "level")) / 2
        X, index = self.design.encode(new)
        noise = self.sigma_draws * _normal_scores(self.draws) * (kind == "prediction")
        rows = [
            np.c_[f.mean(axis=0), np.quantile(f + noise[:, None], [tail, 1 - tail], axis=0).T]
            for f in self._draws_by_block(X)
        ]
        return pd.DataFrame(np.vstack(rows), index, ["fit", "lower", "upper"])

    @property
    def variable_use(self) -> pd.Series:
        """Each term's share of all the splitting rules in the kept forests."""
        columns = self.nodes["column"]
        columns = columns[columns >= 0] + self.design.intercept
        used = np.bincount(columns, minlength=len(self.design.names))
        shares = {name: used[j].sum() / max(used.sum(), 1) for name, j in self.design.terms.items()}
        return pd.Series(shares, name="share of splits")

    @property
    def leaf_counts(self) -> NDArray[np.int64]:
        """(draws, trees): the number of leaves of each tree."""
        roots = np.flatnonzero(self.nodes["number"] == 1)
        return ((np.diff(roots, append=len(self.nodes)) + 1) // 2).reshape(self.draws, self.trees)

    def summary(self) -> Summary:
        low, high = map(number, np.quantile(self.sigma_draws, [0.025, 0.975]))
        burn = len(self.sigma_trace) - self.draws
        lines = [
            f"sigma {number(self.sigma)}, with 95% interval {low} to {high}",
            f"{self.trees} trees of {self.leaf_counts.mean():.1f} leaves on average; {self.draws} "
            f"draws after {burn} discarded; {self.acceptance:.0%} of moves accepted",
        ]
        use = self.variable_use.sort_values(ascending=False).to_frame()
        return Summary(self.heading("BART" if self.likelihood else "BART's prior"), [use, *lines])

    def _draws_by_block(self, X: Array) -> Iterator[Array]:
        from regteach.estimators.trees.nodes import evaluate

        step = max(1, min(BLOCK, MOST_VALUES // 10 // self.draws))
        starts = range(0, max(len(X), 1), step)
        for start in progress(starts, len(starts), "Predicting"):
            bins = to_bins(X[start : start + step, self.design.intercept :], self.cuts)
            yield self.middle + self.span * evaluate(self.nodes, self.ends, bins)


def _normal_scores(size: int) -> Array:
    """Evenly spread normal errors, one for each draw. Steps of the golden ratio mix their order."""
    ranks = (np.arange(size) * (5**0.5 - 1) / 2 % 1).argsort().argsort()
    return ndtri((ranks + 0.5) / size)
