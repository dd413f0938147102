"""From standard errors to t tests and intervals, however the standard errors were found."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from regteach.design import Array
from regteach.design.arguments import fraction
from regteach.estimators.fit import LinearFit


@dataclass(frozen=True, eq=False, repr=False)
class FitWithErrors(LinearFit):
    """A linear fit whose b is about normal in large samples. A subclass defines `b_se`."""

    @property
    def b_se(self) -> Array:
        """The standard errors as a bare array, like `b`. In a loop, it is quicker than `se`."""
        raise NotImplementedError

    @property
    def se(self) -> pd.Series:
        return self.design.by_term(self.b_se, "se")

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """b -+ a multiple of se: t's quantile for least squares, and the normal's otherwise."""
        margin = self._critical(level) * self.b_se
        return pd.DataFrame({"lower": self.b - margin, "upper": self.b + margin}, self.design.names)

    def table(self) -> pd.DataFrame:
        """One row for each coefficient: its estimate, its standard error and their ratio."""
        return pd.concat([self.coef, self.se, (self.coef / self.se).rename("z")], axis=1)

    def _critical(self, level: float) -> float:
        return float(special.ndtri((1 + fraction(level, "level")) / 2))


@dataclass(frozen=True, eq=False, repr=False)
class FitWithTests(FitWithErrors):
    """A fit for which b / se follows a t law. A subclass also defines `df_resid` and `is_exact`."""

    @property
    def df_resid(self) -> int:
        raise NotImplementedError

    @property
    def is_exact(self) -> bool:
        raise NotImplementedError

    @property
    def t(self) -> pd.Series:
        return self.design.by_term(self._t, "t")

    @property
    def p_values(self) -> pd.Series:
        """Two-sided, from the t distribution on n - p degrees of freedom."""
        return self.design.by_term(2 * special.stdtr(self.df_resid, -np.abs(self._t)), "p_value")

    def table(self) -> pd.DataFrame:
        """One row for each coefficient: its estimate, standard error, t and p-value."""
        return pd.concat([self.coef, self.se, self.t, self.p_values], axis=1)

    @property
    def _t(self) -> Array:
        se = self.b_se
        return self.b / (np.nan if self.is_exact else np.where(se > 0, se, np.nan))

    def _critical(self, level: float) -> float:
        return float(special.stdtrit(self.df_resid, (1 + fraction(level, "level")) / 2))
