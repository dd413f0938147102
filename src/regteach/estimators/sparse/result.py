"""What the sparse estimators return."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regteach.design import Array
from regteach.design.scaling import center_and_scale
from regteach.display import Summary, number
from regteach.estimators.fit import LinearFit
from regteach.estimators.sparse.certificate import Certificate, certify


@dataclass(frozen=True, eq=False, repr=False)
class SparseFit(LinearFit):
    """A linear fit with exact zeros. `theta` holds the slopes on the scaled columns Z.

    It has no standard errors or p-values, since the usual ones ignore the selection.
    """

    theta: Array

    @property
    def support(self) -> list[str]:
        """The names of the predictors whose coefficients are not zero, in the order of X."""
        return self.design.names[self.design.intercept + np.flatnonzero(self.theta)].tolist()

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.theta))

    @property
    def rss(self) -> float:
        return float(self.e @ self.e)

    @property
    def l1_norm(self) -> float:
        """The sum of the absolute coefficients on Z."""
        return float(np.abs(self.theta).sum())

    def report(self, method: str, *notes: str) -> Summary:
        """A summary that lists only the predictors kept."""
        shown = np.r_[np.ones(int(self.design.intercept), bool), self.theta != 0]
        table = pd.DataFrame({"coef": self.b[shown]}, self.design.names[shown])
        kept = f"{self.size} of {len(self.theta):,} predictors kept; RSS {number(self.rss)}"
        return Summary(self.heading(method), [*[table] * int(shown.any()), kept, *notes])


@dataclass(frozen=True, eq=False, repr=False)
class LassoFit(SparseFit):
    """The result of `lasso`. The adaptive lasso's weights are 1 / `stretch`."""

    lam: float
    standardize: bool
    stretch: Array | None

    @property
    def t(self) -> float:
        """The bound on the penalised norm that gives the same fit."""
        return float(np.abs(self._stretched).sum())

    @property
    def objective(self) -> float:
        return self.rss + self.lam * self.t

    @cached_property
    def certificate(self) -> Certificate:
        """The optimality conditions and the duality gap, checked afresh on the data."""
        Z, y, _ = center_and_scale(self.design, self.standardize)
        if self.stretch is not None:
            Z *= self.stretch
        return certify(Z, y, self._stretched, self.lam)

    @property
    def _stretched(self) -> Array:
        if self.stretch is None:
            return self.theta
        return self.theta / np.where(self.stretch > 0, self.stretch, 1)

    def summary(self) -> Summary:
        setting = f"lam {number(self.lam)}, t {number(self.t)}; objective {number(self.objective)}"
        method = "Lasso" if self.stretch is None else "Adaptive lasso"
        return self.report(method, setting, repr(self.certificate))
