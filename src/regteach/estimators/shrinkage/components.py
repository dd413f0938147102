"""Principal components: the directions in which the rows of Z vary most.

With Z = U D V', the directions are V, the scores are ZV = UD, and score j has variance d_j^2 / n.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design, Missing, make_design
from regteach.design.columns import read_columns
from regteach.design.model import column_names
from regteach.design.scaling import Scaling
from regteach.display import Result, Summary
from regteach.estimators.shrinkage.spectrum import Spectrum, decompose


def settled_signs(V: Array) -> Array:
    """A singular vector is determined only up to its sign. Take that of its first largest entry."""
    sizes = np.abs(V)
    first_largest = (sizes >= sizes.max(axis=0) - 1e-10).argmax(axis=0)
    return np.sign(V[first_largest, np.arange(V.shape[1])])


@dataclass(frozen=True, eq=False, repr=False)
class Components(Result):
    """The result of `principal_components`. Each direction's largest entry is positive."""

    design: Design
    scaling: Scaling
    spectrum: Spectrum

    @cached_property
    def names(self) -> pd.Index:
        return column_names(self.spectrum.rank, stem="PC").view()

    @cached_property
    def signs(self) -> Array:
        return settled_signs(self.spectrum.V.rows())

    @property
    def directions(self) -> pd.DataFrame:
        """V: a row for each predictor, a column of unit length for each component."""
        V = self.spectrum.V.rows()
        V *= settled_signs(V)
        return pd.DataFrame(V, self.design.predictor_names, self.names, copy=False)

    @property
    def variance(self) -> pd.Series:
        """The variance of each component's scores, d^2 / n."""
        return pd.Series(self.spectrum.d**2 / self.design.n, self.names, name="variance")

    @property
    def share(self) -> pd.Series:
        """Each component's share of the total variance."""
        return (self.variance / self.variance.sum()).rename("share")

    def scores(self, new: Data = None) -> pd.DataFrame:
        """ZV. New cases are centred and scaled as the original ones were."""
        X, index = self.design.encode(new)
        Z = self.scaling.apply(X[:, self.design.intercept :])
        return pd.DataFrame(self.spectrum.V.coordinates(Z) * self.signs, index, self.names)

    def summary(self) -> Summary:
        table = pd.concat([self.variance, self.share, self.share.cumsum().rename("total")], axis=1)
        n, p = self.design.predictors.shape
        return Summary(f"Principal components: {p} columns ({n} cases)", [table])


def principal_components(
    X: Data, *, standardize: bool = True, missing: Missing = "raise"
) -> Components:
    r"""The unit vectors v, each orthogonal to those before, that maximise :math:`\|Zv\|^2 / n`.

    Parameters
    ----------
    X : (n, p) array or frame
    standardize : bool
        Scale each centred column to unit variance. If False, the columns are only centred.

    Returns
    -------
    Components
        `directions`, `variance`, `share` and ``scores(new)``, for as many components as the rank.

    Examples
    --------
    >>> pca = principal_components([[0, 0], [1, 2], [2, 1], [3, 3]])
    >>> pca.share.round(2).tolist(), pca.directions.PC1.round(3).tolist()
    ([0.9, 0.1], [0.707, 0.707])
    """
    no_response = np.zeros(len(read_columns(X, "X").values))
    design = make_design(X, no_response, missing=missing, any_order=True)
    return Components(design, *decompose(design, standardize))
