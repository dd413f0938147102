"""What every sufficient reduction offers."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design
from regteach.design.model import column_names
from regteach.design.scaling import center_and_scale
from regteach.display import Result, Summary, plotter
from regteach.errors import listing


@dataclass(frozen=True, eq=False, repr=False)
class Reduction(Result):
    """A few combinations of the predictors. A subclass defines `dimensions` and `describe`.

    Attributes
    ----------
    basis : (p, d) array
        Spans the estimated subspace, on the predictors' own scale.
    unused : (p,) array
        True for an aliased predictor.
    """

    design: Design
    basis: Array
    unused: np.ndarray

    @property
    def d(self) -> int:
        """The number of directions."""
        return self.basis.shape[1]

    @property
    def dimensions(self) -> pd.DataFrame:
        """The evidence on each candidate dimension."""
        raise NotImplementedError

    def describe(self) -> tuple[str, str]:
        """The method's name, and a sentence on how to read `dimensions`."""
        raise NotImplementedError

    @cached_property
    def B(self) -> Array:
        """The directions as a bare array, with zeros for an aliased predictor.

        Each column has length 1, and its entry of largest magnitude is positive.
        """
        columns = self.basis.T.tolist()
        return self.basis / [math.copysign(math.hypot(*b), max(b, key=abs)) for b in columns]

    @property
    def directions(self) -> pd.DataFrame:
        """`B` with its labels, and NaN for an aliased predictor."""
        B = np.where(self.unused[:, None], np.nan, self.B)
        return pd.DataFrame(B, self.design.predictor_names, self._columns)

    @property
    def standardized(self) -> pd.DataFrame:
        """The directions with predictors and scores of variance 1, so that entries compare."""
        *_, scaling = center_and_scale(self.design)
        spreads = np.hypot.reduce(self.scores().to_numpy(), axis=0) / np.sqrt(self.design.n)
        return self.directions * scaling.scale[:, None] / spreads

    @property
    def aliased(self) -> list[str]:
        """The predictors that are constant or combinations of earlier ones."""
        return self.design.predictor_names[self.unused].tolist()

    def scores(self, new: Data = None) -> pd.DataFrame:
        """The scores B'(x - mean) of new cases or, without `new`, of the fitted ones."""
        X, index = self.design.encode(new)
        return pd.DataFrame((X[:, 1:] - self._mean) @ self.B, index, self._columns, copy=False)

    def plot(self, direction: int = 1, ax: Any = None) -> Any:
        """The response against the scores on one direction, counted from 1."""
        return plotter("summary_plot")(self, direction, ax)

    def summary(self) -> Summary:
        design, (method, rule) = self.design, self.describe()
        dropped = f"; {design.dropped} dropped for missing values" if design.dropped else ""
        title = f"{method}: {design.formula or design.response} ({design.n} cases{dropped})"
        parts: list[str | pd.DataFrame] = [f"Dimension {self.d}."]
        parts += [self.directions] if self.d else ["No direction stands out from the noise."]
        if self.aliased:
            parts += [f"Aliased, so NaN: {listing(self.aliased, 12)}"]
        return Summary(title, [*parts, rule, self.dimensions])

    @cached_property
    def _mean(self) -> Array:
        return self.design.predictors.mean(axis=0)

    @cached_property
    def _columns(self) -> pd.Index:
        return column_names(self.d, stem="direction ").view()


def by_dimension(**columns: Any) -> pd.DataFrame:
    """A table whose rows are the dimensions 0, 1, 2, ..."""
    return pd.DataFrame(columns).rename_axis("d")
