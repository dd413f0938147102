"""A fitted logistic regression, with the tests and intervals of large samples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from regteach.design import Array
from regteach.design.arguments import fraction
from regteach.display import Summary, number
from regteach.errors import listing
from regteach.estimators.classification.likelihood import complement, deviance, information
from regteach.estimators.classification.rule import LogOddsRule, indicators, softmax


@dataclass(frozen=True, eq=False, repr=False)
class LogisticFit(LogOddsRule):
    """The coefficients and, if there is no penalty, their large-sample standard errors."""

    lam: float
    steps: int
    converged: bool
    _back: Array

    @cached_property
    def deviance(self) -> float:
        return deviance(self.scores_at(self.design.X), indicators(self.design))

    @property
    def aic(self) -> float:
        self._require_no_penalty()
        return self.deviance + 2 * np.count_nonzero(~np.isnan(self.B[1:]))

    @cached_property
    def _se(self) -> Array:
        """From the inverse of the information at the estimate."""
        self._require_no_penalty()
        X, back, r = self.design.X, self._back, len(self._back)
        Q, P = X @ np.nan_to_num(back).T, softmax(self.scores_at(X))
        cov = np.linalg.inv(information(Q, P, complement(P)))
        blocks = [cov[j : j + r, j : j + r] for j in range(0, len(cov), r)]
        lengths = np.hypot.reduce(back, initial=0)  # taken out, so that no square overflows
        unit = back / lengths
        return lengths * np.sqrt([(unit * (block @ unit)).sum(axis=0) for block in blocks])

    @property
    def se(self) -> pd.Series | pd.DataFrame:
        return self.by_class(self._se, "se")

    @property
    def p_values(self) -> pd.Series | pd.DataFrame:
        """Two-sided, from taking coef / se as standard normal."""
        return self.by_class(2 * ndtr(-np.abs(self.B[1:] / self._se)), "p_value")

    def table(self) -> pd.DataFrame:
        """A row for each coefficient: its estimate, standard error, z and p-value."""
        b, se, rows = self.B[1:].ravel(), self._se.ravel(), self.design.names
        if len(self.B) > 2:
            rows = pd.MultiIndex.from_product([self.classes[1:], rows])
        columns = {"coef": b, "se": se, "z": b / se, "p_value": np.ravel(self.p_values.T)}
        return pd.DataFrame(columns, rows)

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Wald's intervals, coef -+ z se."""
        table = self.table()
        margin = ndtri((1 + fraction(level, "level")) / 2) * table["se"]
        return pd.DataFrame({"lower": table["coef"] - margin, "upper": table["coef"] + margin})

    def _require_no_penalty(self) -> None:
        if self.lam:
            raise ValueError("Standard errors, tests and AIC hold only for a fit with lam=0.")

    def summary(self) -> Summary:
        method = "Logistic regression" + (f", lam = {number(self.lam)}" if self.lam else "")
        table = self.table() if self.converged and not self.lam else pd.DataFrame(self.coef)
        notes = [f"Deviance {number(self.deviance)} after {self.steps} steps. {self.error_note()}"]
        if len(aliased := self.design.names[np.isnan(self.B[1])]):
            notes += [f"Aliased (a combination of earlier columns), so NaN: {listing(aliased)}"]
        notes += [] if self.converged else ["The fit has not converged."]
        return Summary(self.heading(method), [self.baseline_note(), table, *notes])
