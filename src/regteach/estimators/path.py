"""A path: one method's fits at every value of its tuning parameter, from one computation."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regteach.design import Array, Data, Design
from regteach.design.arguments import nonnegative
from regteach.design.scaling import Scaling
from regteach.display import Result, Summary, number, plotter
from regteach.estimators.fit import Fit


@dataclass(frozen=True, eq=False, repr=False)
class Path(Result):
    """A subclass names its `method`, and defines `grid` and `at`.

    The tuning parameter is a penalty called lam. A subclass whose parameter counts something,
    such as components, renames `parameter` and sets `is_penalty` to False.
    """

    design: Design

    method: ClassVar[str]
    parameter: ClassVar[str] = "lam"
    is_penalty: ClassVar[bool] = True

    @property
    def grid(self) -> NDArray[Any]:
        """The values worth trying, from the simplest fit to the most complex."""
        raise NotImplementedError

    def at(self, value: Any, /) -> Fit:
        """The fit at one value of the parameter."""
        raise NotImplementedError

    def predictions(self, X: Array, values: NDArray[Any]) -> Array:
        """The fits at m rows laid out like ``design.X``, for k values: an (m, k) array."""
        return np.column_stack([self.at(value).mean_at(X) for value in values])

    def as_input(self, predictors: Array) -> Data:
        """Some rows of ``design.predictors``, in the form that this path's method needs them."""
        return predictors

    def reaches(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        """Which of the values have a fit. A fold may allow fewer than the whole data does."""
        return np.ones(len(values), bool)

    def read_values(self, values: Any = None) -> NDArray[Any]:
        """A user's values of the parameter as a checked array; without any, the grid."""
        if values is None:
            return self.grid
        checked = np.array([nonnegative(v, self.parameter) for v in np.ravel(values).tolist()])
        if not len(checked):
            raise ValueError(f"Give at least one value of {self.parameter}.")
        if not self.is_penalty and (checked % 1).any():
            raise ValueError(f"{self.parameter} must be a whole number; got {values!r}.")
        checked = checked if self.is_penalty else checked.astype(int)
        if not (reached := self.reaches(checked)).all():
            raise ValueError(
                f"This path has no fit at {self.parameter} = {number(checked[~reached][0])}; "
                f"it ends at {number(self.grid[-1])}."
            )
        return checked

    def heading(self) -> str:
        """A summary's title: the method, the model and the number of cases."""
        return Fit(self.design).heading(f"{self.method} path")

    def summary(self) -> Summary:
        span = f"{self.parameter} from {number(self.grid[0])} to {number(self.grid[-1])}"
        return Summary(self.heading(), [f"{span}; at({self.parameter}) gives one fit."])


@dataclass(frozen=True, eq=False, repr=False)
class LinearPath(Path):
    """A path of linear fits on centred and scaled columns. A subclass also defines `thetas`."""

    scaling: Scaling

    def thetas(self, values: NDArray[Any]) -> Array:
        """The coefficients on Z for k values: a (k, p) array."""
        raise NotImplementedError

    def predictions(self, X: Array, values: NDArray[Any]) -> Array:
        Z = self.scaling.apply(X[:, self.design.intercept :])
        return self.scaling.y_center + Z @ self.thetas(values).T

    def coefs(self, values: Any = None, *, standardized: bool = False) -> pd.DataFrame:
        """One row of coefficients for each value: in the original units, or on Z."""
        values = self.read_values(values)
        thetas, index = self.thetas(values), pd.Index(values, name=self.parameter)
        if standardized:
            return pd.DataFrame(thetas, index, self.design.predictor_names)
        return pd.DataFrame(self.scaling.original(thetas), index, self.design.names)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw each coefficient along the path. See `regteach.plots.coefficient_path`."""
        return plotter("coefficient_path")(self, ax, **options)
