"""What every fitted regression offers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design
from regteach.design.arrays import across, even_blocks
from regteach.design.finite import checked_product
from regteach.display import Result, Summary
from regteach.errors import listing
from regteach.estimators.threads import each_block

PANEL = 64


def linear(X: Array, b: Array) -> Array:
    """X b, with an aliased coefficient taken as 0. X may come without its column of ones."""
    b = _zero_if_aliased(b)
    if X.shape[1] == len(b):
        return X.dot(b)
    means = (b[1:].T @ X.T).T  # with several columns of b, BLAS is quicker this way round
    means += b[0]
    return means


def moments(X: Array, b: Array, root: Array) -> Array:
    """Two rows: x'b and x'Vx at each row x, where V = root root'. X and b are as in `linear`.

    The root is an upper triangle, with a row of zeros put in for each aliased column.
    """
    both = np.concatenate([root.T, _zero_if_aliased(b)[None]])
    found, absent, aliased = np.empty((2, len(X))), len(b) - X.shape[1], len(b) - root.shape[1]

    def fill(rows: slice) -> None:
        block = np.empty((len(both), len(x := X[rows])))
        for some in even_blocks(len(both), PANEL):  # a panel at a time, to skip the zeros
            panel = both[some, absent : some.stop + aliased]
            np.matmul(panel, x.T[: panel.shape[1]], out=block[some])
        if absent:
            across(np.add, block, both[:, :1], out=block)
        found[0, rows] = block[-1]
        np.einsum("ij,ij->j", block[:-1], block[:-1], out=found[1, rows])

    each_block(fill, len(X), max(2**18 // len(b), 1024), X.size)
    return found


def _zero_if_aliased(b: Array) -> Array:
    return np.where(aliased, 0.0, b) if np.count_nonzero(aliased := np.isnan(b)) else b


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A fitted regression function. A subclass defines `mean_at` and `summary`."""

    design: Design

    def mean_at(self, X: Array) -> Array:
        """The fitted function at rows laid out like ``design.X``."""
        raise NotImplementedError

    def predict(self, new: Data = None) -> pd.Series:
        """The fitted function at new cases, given in the form that the fitted ones had."""
        means, index = self.at_cases(new, self.mean_at)
        return pd.Series(means, index, name=self.design.response, copy=False)

    def at_cases(self, new: Data, compute: Callable[[Array], Array]) -> tuple[Array, pd.Index]:
        """``compute(X)`` at the new or fitted cases, and their labels."""
        X, index = self.design.encode(new)
        return compute(X), index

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

    def at_cases(self, new: Data, compute: Callable[[Array], Array]) -> tuple[Array, pd.Index]:
        """``compute(X)``, a result that contains X b, and the labels of the new or fitted cases."""
        if new is None:
            return super().at_cases(new, compute)
        columns = self.design.read_new(new, check=False)  # no copy, and no column of ones
        return checked_product(columns, compute), columns.cases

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
