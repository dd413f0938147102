"""Principal components regression: least squares on the first m scores. With Z = U D V',

    theta = sum_j f_j v_j (u_j'y) / d_j,    f_j = 1 for j <= m, and 0 for the rest.

This file gives the factors f. `factors` does the rest, for ridge and PCR alike.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regteach.design import Array, Data, Missing, make_design
from regteach.design.arguments import count
from regteach.estimators.shrinkage.components import Components
from regteach.estimators.shrinkage.factors import ShrinkagePath
from regteach.estimators.shrinkage.result import ShrinkageFit
from regteach.estimators.shrinkage.spectrum import decompose


@dataclass(frozen=True, eq=False, repr=False)
class PCRPath(ShrinkagePath):
    """The result of `pcr_path`."""

    method = "Principal components regression"
    parameter = "m"
    is_penalty = False

    def factors(self, values: NDArray[Any]) -> Array:
        j, m = np.arange(1, self.spectrum.rank + 1), values[:, None]
        return np.where(j <= m, 1.0, 0.0)

    @property
    def grid(self) -> NDArray[Any]:
        return np.arange(self.spectrum.rank + 1)

    def reaches(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return values <= self.spectrum.rank

    def at(self, m: int) -> "PCRFit":
        """The fit on the first m components."""
        m, rank = count(m, "m", least=0), self.spectrum.rank
        if m > rank:
            raise ValueError(
                f"m = {m} is above the rank of the {'centred ' * self.design.intercept}predictors: "
                f"there are only {rank} components."
            )
        return PCRFit(self.design, self.coefficients(m), self.scaling, self, m)


@dataclass(frozen=True, eq=False, repr=False)
class PCRFit(ShrinkageFit):
    """The result of `pcr`."""

    @property
    def m(self) -> int:
        return int(self.value)

    @cached_property
    def components(self) -> Components:
        """All the principal components, kept or not."""
        return Components(self.design, self.scaling, self.path.spectrum)

    @property
    def component_coef(self) -> pd.Series:
        """The coefficients of y on the first m scores, c / d. They do not depend on m."""
        svd, pca = self.path.spectrum, self.components
        return pd.Series(pca.signs * svd.c / svd.d, pca.names, name="coef").iloc[: self.m]

    def notes(self) -> list[str]:
        d, m = self.path.spectrum.d, self.m
        if 0 < m < len(d) and d[m] > d[m - 1] * (1 - 1e-9):
            return [f"Components {m} and {m + 1} have equal variance: which is kept is arbitrary."]
        return super().notes()


def pcr(
    X: Data,
    y: Data,
    m: int,
    *,
    intercept: bool = True,
    standardize: bool = True,
    missing: Missing = "raise",
) -> PCRFit:
    r"""Least squares on m principal components: :math:`\sum_{j \le m} v_j u_j^T y / d_j`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    m : int
        From 0, which fits the mean, to the rank of the centred X, which is least squares.
    standardize : bool
        Take the components of X scaled to unit variance. If False, X is only centred.

    Returns
    -------
    PCRFit
        `coef` in the original units, with `component_coef`, `components` and `shrinkage`.

    Examples
    --------
    >>> fit = pcr([[0, 0], [1, 2], [2, 1], [3, 3]], [1, 3, 4, 7], m=1)
    >>> fit.coef.round(2).tolist(), fit.shrinkage
    ([0.75, 1.0, 1.0], array([1., 0.]))
    """
    return pcr_path(X, y, intercept=intercept, standardize=standardize, missing=missing).at(m)


def pcr_path(
    X: Data,
    y: Data,
    *,
    intercept: bool = True,
    standardize: bool = True,
    missing: Missing = "raise",
) -> PCRPath:
    """PCR for every m from 0 to the rank, from one decomposition. The arguments are those of `pcr`.

    Examples
    --------
    >>> path = pcr_path([[0, 0], [1, 2], [2, 1], [3, 3]], [1, 3, 4, 7])
    >>> path.criteria().rss.round(2).tolist()
    [18.75, 0.75, 0.25]
    """
    design = make_design(X, y, intercept=intercept, missing=missing, any_order=True)
    return PCRPath(design, *decompose(design, standardize))
