"""One subset of each size, and the three ways to choose among them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regteach.design import Array
from regteach.design.arguments import count, nonnegative
from regteach.display import Summary, number
from regteach.errors import listing
from regteach.estimators.linear.qr import factor
from regteach.estimators.path import LinearPath
from regteach.estimators.sparse.compression import scale_and_compress
from regteach.estimators.sparse.forms import only_one
from regteach.estimators.sparse.result import SparseFit


@dataclass(frozen=True, eq=False, repr=False)
class SubsetFit(SparseFit):
    """Least squares on the predictors that a search chose."""

    method: str

    def summary(self) -> Summary:
        return self.report(self.method)


@dataclass(frozen=True, eq=False, repr=False)
class SubsetPath(LinearPath):
    """Entry k of `subsets` and `rss` is for size k."""

    subsets: list[list[int]]
    rss: Array

    method = "Best subset"
    parameter = "size"
    is_penalty = False

    def at(
        self, size: int | None = None, *, lam: float | None = None, rss: float | None = None
    ) -> SubsetFit:
        """The fit of this size; or with least RSS + lam size; or the smallest within `rss`."""
        form, value = only_one(size=size, lam=lam, rss=rss)
        slack = 1e-12 * self.rss + 1e-24 * self.rss[0]  # so that a tie goes to the smaller size
        if form == "lam":
            objective = self.rss + nonnegative(value, "lam") * self.grid
            size = int(np.argmax(objective <= objective.min() + slack))
        if form == "rss":
            within = self.rss <= nonnegative(value, "rss") + slack
            if not within.any():
                least = number(self.rss[-1])
                raise ValueError(f"No subset has rss {number(value)}; the least is {least}.")
            size = int(np.argmax(within))
        theta = self.thetas(self.read_values(count(size, "size", 0)))[0]
        return SubsetFit(self.design, self.scaling.original(theta), theta, self.method)

    @property
    def grid(self) -> NDArray[np.intp]:
        return np.arange(len(self.subsets))

    def reaches(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return values < len(self.subsets)

    @cached_property
    def _data(self) -> tuple[Array, Array]:
        return scale_and_compress(self.design)[:2]

    def thetas(self, values: NDArray[Any]) -> Array:
        Z, y = self._data
        thetas = np.zeros((len(values), Z.shape[1]))
        for theta, size in zip(thetas, values, strict=True):
            if columns := self.subsets[size]:
                qr = factor(Z[:, columns], y)
                theta[columns] = qr.spread(qr.solve(qr.Qty), 0.0)
        return thetas

    @property
    def cp(self) -> Array:
        """Mallows's RSS / s^2 + 2 (size + 1) - n, with s^2 from all the predictors, if any."""
        n, intercept, full = self.design.n, self.design.intercept, factor(*self._data)
        df = n - intercept - full.rank
        noisy = df > 0 and full.residual_norm**2 > 1e-24 * self.rss[0]
        s2 = full.residual_norm**2 / df if noisy else np.nan
        return self.rss / s2 + 2 * (self.grid + intercept) - n

    def table(self) -> pd.DataFrame:
        """One row for each size: the RSS, Cp and the names of the predictors."""
        names = self.design.predictor_names
        support = [names[sorted(columns)].tolist() for columns in self.subsets]
        index = pd.Index(self.grid, name="size")
        return pd.DataFrame({"rss": self.rss, "cp": self.cp, "support": support}, index)

    def summary(self) -> Summary:
        table = self.table()
        table["support"] = [listing(names, 10) for names in table["support"]]
        return Summary(self.heading(), [table])
