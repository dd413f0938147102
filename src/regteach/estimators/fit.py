"""What every fitted regression offers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design
from regteach.design.finite import checked_product
from regteach.design.model import row_blocks
from regteach.display import Result, Summary
from regteach.errors import listing


def linear(X: Array, b: Array) -> Array:
    """X b, with an aliased coefficient taken as 0. X may come without its column of ones."""
    if np.count_nonzero(aliased := np.isnan(b)):
        b = np.where(aliased, 0.0, b)
    if X.shape[1] == len(b):
        return X.dot(b)
    means = (b[1:].T @ X.T).T  # with several columns of b, BLAS is quicker this way round
    means += b[0]
    return means


def quadratic(X: Array, root: Array) -> Array:
    """x'Vx for each row x, where V = root root'. X may come without its column of ones."""
    forms, absent = np.empty(len(X)), len(root) - X.shape[1]
    for rows in row_blocks(*X.shape):
        block = root[absent:].T @ X[rows].T
        if absent:
            block += root[:1].T
        np.einsum("ij,ij->j", block, block, out=forms[rows])
    return forms


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A fitted regression function. A subclass defines `mean_at` and `summary`."""

    design: Design

    def mean_at(self, X: Array) -> Array:
        """The fitted function at rows laid out like ``design.X``."""
        raise NotImplementedError

    def predict(self, new: Data = None) -> pd.Series:
        """The fitted function at new cases, given in the form that the fitted ones had."""
        X, index = self.design.encode(new)
        return pd.Series(self.mean_at(X), index, name=self.design.response, copy=False)

    @cached_property
    def e(self) -> Array:
        """The residuals as a bare array."""
        return self.design.y - self.mean_at(self.design.X)

    @property
    def fitted(self) -> pd.Series:
        return self.design.by_case(self.design.y - self.e, "fitted")

    @property
    def residuals(self) -> pd.Series:
        """Observed minus fitted, unweighted."""
        return self.design.by_case(self.e, "residual")

    def heading(self, method: str) -> str:
        """A summary's title: the method, the model and the number of cases."""
        design = self.design
        dropped = f"; {design.dropped} dropped for missing values" if design.dropped else ""
        return f"{method}: {design.formula or design.response} ({design.n} cases{dropped})"


@dataclass(frozen=True, eq=False, repr=False)
class LinearFit(Fit):
    """A fit of the form X b, where b is on the original scale and NaN for an aliased column."""

    b: Array

    def mean_at(self, X: Array) -> Array:
        return linear(X, self.b)

    def predict(self, new: Data = None) -> pd.Series:
        if new is None:
            return super().predict()
        columns = self.design.read_new(new, check=False)  # no copy, and no column of ones
        means = checked_product(columns, self.mean_at, self.b[self.design.intercept :])
        return pd.Series(means, columns.cases, name=self.design.response, copy=False)

    @property
    def coef(self) -> pd.Series:
        return self.design.by_term(self.b, "coef")

    @property
    def aliased(self) -> list[str]:
        """The columns that are combinations of earlier ones, and so have no coefficient."""
        return self.design.names[np.isnan(self.b)].tolist()

    def aliasing_note(self) -> list[str]:
        """A summary's line about aliased columns, if there are any."""
        note = f"Aliased (a combination of earlier columns), so NaN: {listing(self.aliased, 12)}"
        return [note] if self.aliased else []

    def summary(self) -> Summary:
        return Summary(self.heading("Linear fit"), [self.coef.to_frame(), *self.aliasing_note()])
