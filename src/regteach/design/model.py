"""The validated inputs of one regression, which every estimator starts from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regteach.design.arrays import Array, blocks

Data: TypeAlias = Any  # an array, list, Series or DataFrame; as X, also a formula
Classes: TypeAlias = pd.Index | NDArray[Any]  # the sorted labels of a classifier's response
Missing: TypeAlias = Literal["raise", "drop"]
Seed: TypeAlias = int | np.random.Generator | None

INTERCEPT = "Intercept"


@dataclass(slots=True, eq=False, repr=False)
class Columns:
    """Numeric columns read from what a user passed. The values may be the user's own memory."""

    values: NDArray[Any]
    labels: Sequence[Any] | None = None
    index: pd.Index | None = None
    terms: Mapping[str, slice] | None = None  # as in `Design`, if some columns belong together

    @property
    def cases(self) -> pd.Index:
        return positions(len(self.values)) if self.index is None else self.index


@dataclass(eq=False, repr=False)
class Design:
    """A private, read-only copy of the data, with the labels to put on results.

    Attributes
    ----------
    X : (n, p) array
        The design matrix. Its first column is all ones if `intercept`.
    y : (n,) array
        The response; for a classifier, each case's position in `classes`.
    weights : (n,) array or None
    dropped : int
        How many cases ``missing="drop"`` removed.
    relearn : function or None
        X again, with a formula's centres and knots learnt from the given rows alone.
    """

    X: Array
    y: Array
    intercept: bool
    response: str
    read_new: Callable[..., Columns]
    labels: Sequence[Any] | None = None
    cases: pd.Index | None = None
    weights: Array | None = None
    formula: str | None = None
    formula_terms: Mapping[str, slice] | None = None
    classes: Classes | None = None
    dropped: int = 0
    relearn: Callable[[NDArray[np.intp]], Array] | None = None

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def predictors(self) -> Array:
        """X without its column of ones."""
        return self.X[:, self.intercept :]

    @cached_property
    def means(self) -> Array:
        """The mean of each column of X."""
        return np.full(self.n, 1 / self.n) @ self.X

    def split(self, train: NDArray[np.intp], test: NDArray[np.intp]) -> tuple[Array, Array]:
        """A fold's training predictors, in X's own order in memory, and its test rows of X."""
        X = self.X if self.relearn is None else self.relearn(train)
        known = X[:, self.intercept :]
        return known.T.take(train, axis=1).T if X.flags.f_contiguous else known[train], X[test]

    @cached_property
    def names(self) -> pd.Index:
        """The names of the columns of X."""
        return column_names(self._labels, self.intercept).view()

    @property
    def predictor_names(self) -> pd.Index:
        return column_names(self._labels).view()

    @property
    def _labels(self) -> int | tuple[Any, ...]:
        return self.X.shape[1] - self.intercept if self.labels is None else tuple(self.labels)

    @cached_property
    def index(self) -> pd.Index:
        """The labels of the cases: the input's index, or positions from 0."""
        return positions(self.n) if self.cases is None else self.cases

    @property
    def terms(self) -> Mapping[str, slice]:
        """Each term's columns of X, the intercept aside. A factor is one term."""
        if self.formula_terms is not None:
            return self.formula_terms
        return {name: slice(j, j + 1) for j, name in enumerate(self.names) if j >= self.intercept}

    def by_term(self, values: Array, name: str) -> pd.Series:
        """Label one value for each column of X."""
        return pd.Series(values, self.names, name=name, copy=True)

    def by_case(self, values: Array, name: str) -> pd.Series:
        """Label one value for each case."""
        return pd.Series(values, self.index, name=name, copy=True)

    def encode(self, new: Data = None) -> tuple[Array, pd.Index]:
        """New cases as rows of X, with their labels. Without `new`, the cases that were fitted."""
        if new is None:
            return self.X, self.index
        columns = self.read_new(new)
        return with_ones(columns.values, self.intercept), columns.cases


@lru_cache(maxsize=64)  # making an Index of strings costs as much as a small fit
def column_names(
    labels: int | tuple[Any, ...], intercept: bool = False, stem: str = "x"
) -> pd.Index:
    """The labels as text, or x1, x2, ... if only their number is known."""
    if isinstance(labels, int):
        labels = tuple(f"{stem}{j + 1}" for j in range(labels))
    return pd.Index([INTERCEPT] * intercept + list(map(str, labels)))


def positions(n: int) -> pd.Index:
    return pd.RangeIndex.from_range(range(n))


def with_ones(values: NDArray[Any], intercept: bool, any_order: bool = False) -> Array:
    """A float copy, after a column of ones if `intercept`.

    It is stored column by column, unless `any_order` lets long rows stay as they are.
    """
    n, p = values.shape
    by_row = not values.flags.f_contiguous
    stay = by_row and any_order and p > min(n, 24)
    X = np.empty((n, p + intercept), order="C" if stay else "F")
    if by_row and not stay and n > 256:
        # Turning rows into columns touches each cache line many times, so the blocks are small.
        for rows in blocks(n, max(256, 6000 // p)):
            X[rows, intercept:] = values[rows]
    else:
        X[:, intercept:] = values
    if intercept:
        X[:, 0] = 1.0
    return X
