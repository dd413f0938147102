"""What follows from one choice of shrinkage factors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regteach.design import Array, Data
from regteach.design.arguments import nonnegative
from regteach.design.arrays import row_blocks
from regteach.design.scaling import Scaling
from regteach.display import Summary, number
from regteach.estimators.fit import LinearFit
from regteach.estimators.shrinkage import assessment
from regteach.estimators.shrinkage.factors import ShrinkagePath

MOST_COVARIANCE_COLUMNS = 5000


@dataclass(frozen=True, eq=False, repr=False)
class ShrinkageFit(LinearFit):
    """One point of a `ShrinkagePath`. Each statistic is computed when asked for."""

    scaling: Scaling
    source: ShrinkagePath | Callable[[], ShrinkagePath]  # the path, or how to make it
    value: float

    @cached_property
    def path(self) -> ShrinkagePath:
        return self.source() if callable(self.source) else self.source

    @property
    def shrinkage(self) -> Array:
        """The factor f_j for each of the `singular_values`."""
        return self.path.factors(np.array([self.value]))[0]

    @property
    def singular_values(self) -> Array:
        """Those of Z that are not 0, largest first."""
        return self.path.singular_values

    @property
    def standardized_coef(self) -> pd.Series:
        """The coefficients on Z, which are the ones that are shrunk."""
        names = self.design.predictor_names
        return pd.Series(self.scaling.standardized(self.b), names, name="standardized_coef")

    @property
    def df(self) -> float:
        """The effective degrees of freedom, sum(f). The intercept is not counted."""
        return float(self.shrinkage.sum())

    @property
    def rss(self) -> float:
        return float(assessment.rss(self.path.spectrum, self._g)[0])

    @property
    def gcv(self) -> float:
        return float(assessment.gcv(self.path.spectrum, self._g)[0])

    @cached_property
    def loo_mse(self) -> float:
        """The mean squared leave-one-out error, by the leverage shortcut."""
        return float(assessment.leave_one_out(self.path.spectrum, self._g)[0])

    @property
    def leverage(self) -> pd.Series:
        """The diagonal of H = 11'/n + U diag(f) U'."""
        h = self.path.spectrum.U.rows() ** 2 @ self.shrinkage
        return self.design.by_case(h + self.design.intercept / self.design.n, "leverage")

    @property
    def sigma(self) -> float:
        """The root of RSS / tr((I - H)^2). Any bias in the fit makes it too large on average."""
        left = self.path.spectrum.spare + float(np.sum(self._g**2))
        return (self.rss / left) ** 0.5 if left else np.nan

    @property
    def _g(self) -> Array:
        return self.path.remainders(np.array([self.value]))

    # The sampling distribution of the coefficients, with X and the tuning parameter held fixed

    def bias(self, beta: Data) -> pd.Series:
        """E[coef] - beta, for true coefficients beta. On Z it is V diag(f) V'theta - theta."""
        V, scaling = self.path.spectrum.V, self.scaling
        theta = scaling.standardized(assessment.read_truth(beta, self.design))
        slopes = (V.combine(self.shrinkage * V.coordinates(theta)) - theta) / scaling.scale
        intercept = [-scaling.center @ slopes] * self.design.intercept
        return self.design.by_term(np.r_[intercept, slopes], "bias")

    def variance(self, sigma: float | None = None) -> pd.Series:
        """The diagonal of `covariance`, without forming that matrix."""
        blocks = row_blocks(*self.design.predictors.shape[::-1])
        slopes = np.concatenate([np.sum(self._slope_root(rows) ** 2, axis=1) for rows in blocks])
        intercept = [np.sum(self._intercept_root() ** 2) + 1 / self.design.n]
        unit = np.r_[intercept * self.design.intercept, slopes]
        return self.design.by_term(self._noise(sigma) * unit, "variance")

    def covariance(self, sigma: float | None = None) -> pd.DataFrame:
        """sigma^2 V diag(f / d)^2 V', in the original units. By default sigma is estimated.

        It measures spread about the estimate's own mean, so it gives no interval for beta.
        """
        if len(self.b) > MOST_COVARIANCE_COLUMNS:
            raise ValueError(
                f"The covariance matrix is formed for at most {MOST_COVARIANCE_COLUMNS:,} "
                f"coefficients, and there are {len(self.b):,}. variance() gives its diagonal."
            )
        root = np.vstack([*[self._intercept_root()] * self.design.intercept, self._slope_root()])
        unit = root @ root.T
        unit[0, 0] += self.design.intercept / self.design.n  # from mean(y)
        return pd.DataFrame(self._noise(sigma) * unit, self.design.names, self.design.names)

    def _slope_root(self, rows: slice = slice(None)) -> Array:
        """Rows of the matrix that turns c into the slopes. The entries of c are uncorrelated."""
        svd = self.path.spectrum
        return svd.V.rows(rows) * (self.shrinkage / svd.d) / self.scaling.scale[rows, None]

    def _intercept_root(self) -> Array:
        svd, scaling = self.path.spectrum, self.scaling
        return -svd.V.coordinates(scaling.center / scaling.scale) * self.shrinkage / svd.d

    def _noise(self, sigma: float | None) -> float:
        return (self.sigma if sigma is None else nonnegative(sigma, "sigma")) ** 2

    # Showing it

    def notes(self) -> list[str]:
        """A summary's warnings."""
        rank, p = self.path.spectrum.rank, self.design.predictors.shape[1]
        if rank == p or self._g.any():
            return []
        return [
            f"The {p} predictors have rank {rank}, so many fits have the least RSS. "
            "This is the one with the shortest coefficients."
        ]

    def summary(self) -> Summary:
        lines = [
            f"Effective degrees of freedom {number(self.df)} of {self.path.spectrum.rank}, "
            f"RSS {number(self.rss)}",
            f"Mean squared error by GCV {number(self.gcv)}, "
            f"by the leave-one-out shortcut {number(self.loo_mse)}",
        ]
        title = f"{self.path.method}, {self.path.parameter} = {number(self.value)}"
        return Summary(self.heading(title), [self.coef.to_frame(), *lines, *self.notes()])
