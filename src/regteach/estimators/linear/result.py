"""What follows from a least-squares fit: standard errors, tests, intervals and the summary."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from regteach.design import Array, Data
from regteach.design.columns import read_vector
from regteach.design.model import column_names
from regteach.display import Summary, number, plotter
from regteach.estimators.fit import moments
from regteach.estimators.linear.coefficients import FitWithTests
from regteach.estimators.linear.qr import EPS, QR


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresFit(FitWithTests):
    """The result of `ols`. Each statistic is computed when asked for, and follows R's ``lm``."""

    qr: QR
    rss: float
    refined_residuals: Array | None

    @cached_property
    def e(self) -> Array:
        return super().e if self.refined_residuals is None else self.refined_residuals

    @cached_property
    def w(self) -> Array:
        """The weights as a bare array: all ones if none were given."""
        return np.ones(self.design.n) if self.design.weights is None else self.design.weights

    @property
    def n(self) -> int:
        """The number of cases that count, which leaves out those of weight 0."""
        weights = self.design.weights
        return self.design.n if weights is None else int(np.count_nonzero(weights))

    @property
    def rank(self) -> int:
        return self.qr.rank

    @property
    def df_resid(self) -> int:
        return self.n - self.rank

    @property
    def sigma(self) -> float:
        """s, where s^2 = RSS / (n - p) is unbiased for the error variance."""
        return (self.rss / df) ** 0.5 if (df := self.df_resid) else np.nan

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are no more than the rounding error in the data."""
        return self.rss**0.5 <= self.rounding

    @cached_property
    def rounding(self) -> float:
        """How long a vector of residuals the rounding of the data alone could make."""
        return 4 * EPS * float(np.abs(self.qr.reduce(self.b)).dot(self.qr.column_norms))

    @property
    def whitened(self) -> "LeastSquaresFit":
        """The same fit as a regression with uncorrelated errors: itself, unless it is by GLS."""
        return self

    # The coefficients

    @property
    def vcov(self) -> pd.DataFrame:
        """s^2 (X'X)^-1, which is s^2 R^-1 R^-T."""
        root = self.qr.spread(self.sigma * self.qr.R_inverse)
        return pd.DataFrame(root @ root.T, self.design.names, self.design.names)

    @property
    def b_se(self) -> Array:
        return self.qr.spread(self.sigma * self.qr.unit_se)

    # The model as a whole

    @cached_property
    def ess(self) -> float:
        """The explained sum of squares: about the mean, or about 0 without an intercept.

        Entry j of Q'y = Rb is what column j adds to the fit of those before it.
        """
        effects = self.qr.Qty[self.design.intercept :]
        return float(effects @ effects)

    @property
    def tss(self) -> float:
        return self.ess + self.rss

    @property
    def df_model(self) -> int:
        return self.rank - self.design.intercept

    @property
    def r2(self) -> float:
        """1 - RSS / TSS; NaN if y has no variation to explain."""
        y = self.design.y[self.w > 0]
        return self.ess / self.tss if (y != y[0] * self.design.intercept).any() else np.nan

    @property
    def adj_r2(self) -> float:
        df_total = self.n - self.design.intercept
        return 1 - (1 - self.r2) * df_total / self.df_resid if self.df_resid else np.nan

    @property
    def f(self) -> float:
        """The F statistic for the hypothesis that every slope is 0."""
        defined = self.df_model and not self.is_exact
        return self.ess / self.df_model / self.sigma**2 if defined else np.nan

    @property
    def f_p_value(self) -> float:
        return float(special.fdtrc(self.df_model, self.df_resid, self.f))

    @property
    def loglik(self) -> float:
        """The normal log likelihood at its maximum, where the variance is RSS / n."""
        if self.is_exact:
            return np.inf
        log_weights = np.log(self.w[self.w > 0]).sum()
        return float(log_weights - self.n * (np.log(2 * np.pi * self.rss / self.n) + 1)) / 2

    @property
    def aic(self) -> float:
        """-2 loglik + 2 (p + 1): the variance counts as a parameter."""
        return -2 * self.loglik + 2 * (self.rank + 1)

    @property
    def bic(self) -> float:
        return -2 * self.loglik + float(np.log(self.n)) * (self.rank + 1)

    # The cases

    @property
    def leverage(self) -> pd.Series:
        """The diagonal of the hat matrix, w x'(X'WX)^-1 x, without forming the matrix."""
        return self.design.by_case(self.w * self._moments(self.design.X)[1], "leverage")

    def interval(
        self,
        new: Data = None,
        kind: Literal["confidence", "prediction"] = "confidence",
        level: float = 0.95,
        weights: Data = None,
    ) -> pd.DataFrame:
        """Intervals for the mean response ("confidence") or for a new one ("prediction").

        The fit at x has variance sigma^2 x'(X'X)^-1 x, and a new response adds sigma^2 / w.
        So a weighted fit needs the `weights` of the new cases for prediction intervals.
        """
        if kind not in ("confidence", "prediction"):
            raise ValueError(f'kind must be "confidence" or "prediction"; got {kind!r}.')
        (fit, factor), index = self.at_cases(new, self._moments)
        noise = self._noise_factor(new, weights, len(fit)) if kind == "prediction" else 0.0
        margin = self._critical(level) * self.sigma * np.sqrt(factor + noise)
        se = self.sigma * np.sqrt(factor)
        table = np.array([fit, se, fit - margin, fit + margin]).T
        return pd.DataFrame(table, index, column_names(("fit", "se", "lower", "upper")), copy=False)

    def _moments(self, X: Array) -> Array:
        """The fit at each row, and its variance over sigma^2."""
        return moments(X, self.b, self.qr.spread(self.qr.R_inverse, 0.0))

    def _noise_factor(self, new: Data, weights: Data, n: int) -> Array | float:
        if weights is None and self.design.weights is None:
            return 1.0
        if weights is None and new is not None:
            raise ValueError("This fit is weighted, so pass the weights of the new cases too.")
        w = self.w if weights is None else read_vector(np.atleast_1d(weights), "weights").values
        if w.size not in (1, n) or not (w >= 0).all():
            raise ValueError(f"weights must be one number or {n}, none negative or missing.")
        with np.errstate(divide="ignore"):
            return 1 / w.ravel()

    # Showing it

    def plot(self, axs: Any = None) -> Any:
        """The four diagnostic panels of `regteach.plots.four_panels`."""
        return plotter("four_panels")(self.whitened, axs)

    def summary(self) -> Summary:
        weighted = self.design.weights is not None
        quartiles = np.quantile((np.sqrt(self.w) * self.e)[self.w > 0], [0, 0.25, 0.5, 0.75, 1])
        spread = zip(("min", "Q1", "median", "Q3", "max"), map(number, quartiles), strict=True)
        parts: list[str | pd.DataFrame] = [
            ("Weighted residuals: " if weighted else "Residuals: ")
            + ", ".join(map(" ".join, spread)),
            self.table(),
            *self.aliasing_note(),
            f"Residual standard error {number(self.sigma)} on {self.df_resid} degrees of freedom",
            f"R-squared {number(self.r2)}, adjusted {number(self.adj_r2)}"
            + ("" if self.design.intercept else " (uncentred: there is no intercept)"),
        ]
        if self.is_exact:
            parts.append(
                "The fit is exact, which leaves no error to test against: t and F are NaN."
            )
        elif self.df_model:
            parts.append(
                f"F {number(self.f)} on {self.df_model} and {self.df_resid} degrees of freedom, "
                f"p-value {number(self.f_p_value)}"
            )
        return Summary(
            self.heading("Weighted least squares" if weighted else "Least squares"), parts
        )
