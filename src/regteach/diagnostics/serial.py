"""The Durbin-Watson test: are residuals that lie k rows apart alike?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from regteach.design import Array
from regteach.design.arguments import count
from regteach.diagnostics.ratio import beta_tails, exact_tails
from regteach.display import Result, Summary
from regteach.estimators.linear.cases import Cases
from regteach.estimators.linear.result import LeastSquaresFit
from regteach.progress_bar import progress

Alternative = Literal["two-sided", "positive", "negative"]
MOST_EXACT_CASES, MOST_EXACT_WORK = 5000, 5e6  # the work of the exact law grows as n p^2


def durbin_watson(
    fit: LeastSquaresFit, lags: int = 1, alternative: Alternative = "two-sided"
) -> "DurbinWatson":
    r"""At each lag k up to `lags`, :math:`d_k = \sum_t (e_t - e_{t-k})^2 / \sum_t e_t^2`.

    That is about 2 (1 - r_k), where r_k is the autocorrelation. Rows are taken in the order
    given. The p-values hold for independent normal errors and this X, which must not include
    past responses. `alternative` is the sign of the autocorrelation to look for.

    >>> import regteach as rt
    >>> test = durbin_watson(rt.ols("stack_loss ~ .", rt.datasets.load("stackloss")), lags=2)
    >>> test.statistic.round(3).to_dict(), test.p_values.round(3)[1].item()
    ({1: 1.485, 2: 1.825}, 0.087)
    """
    if alternative not in ("two-sided", "positive", "negative"):
        raise ValueError(
            f'alternative must be "two-sided", "positive" or "negative"; got {alternative!r}.'
        )
    cases = Cases(fit)
    e, rss = cases.e, np.nan if fit.is_exact else fit.rss
    steps = (e[k:] - e[:-k] for k in range(1, count(lags, "lags", most=cases.n - 1) + 1))
    return DurbinWatson(cases, np.array([step @ step / rss for step in steps]), alternative)


def _spectrum(Q: Array, k: int) -> tuple[Array, Array]:
    """The eigenvalues of A, where e'Ae is the numerator of d_k; and Q in A's eigenvectors.

    Rows k apart form k separate chains. For a chain of m rows the eigenvectors are cosine waves,
    so the change of basis is a cosine transform, and the eigenvalues are 4 sin^2(pi j / 2m).
    """
    from scipy.fft import dct

    values, rotated = np.empty(len(Q)), np.empty_like(Q)
    for start in range(k):
        m = len(values[start::k])
        values[start::k] = 4 * np.sin(np.pi * np.arange(m) / (2 * m)) ** 2
        rotated[start::k] = dct(Q[start::k], axis=0, norm="ortho")
    return values, rotated


@dataclass(frozen=True, eq=False, repr=False)
class DurbinWatson(Result):
    """The statistic, autocorrelation and p-value at each lag."""

    cases: Cases
    d: Array
    alternative: Alternative

    @property
    def statistic(self) -> pd.Series:
        return self._by_lag(self.d, "statistic")

    @property
    def autocorrelation(self) -> pd.Series:
        e, fit = self.cases.e, self.cases.fit
        products = np.array([e[k:] @ e[:-k] for k in range(1, len(self.d) + 1)])
        return self._by_lag(products / (np.nan if fit.is_exact else fit.rss), "autocorrelation")

    @property
    def exact(self) -> bool:
        """Whether the p-values are exact, or from a beta law with the exact mean and variance."""
        n, p = self.cases.n, self.cases.p
        return n <= MOST_EXACT_CASES and n * p**2 <= MOST_EXACT_WORK

    @property
    def p_values(self) -> pd.Series:
        below, above = self._tails.T
        two_sided = np.minimum(2 * np.minimum(below, above), 1)
        sides = {"positive": below, "negative": above, "two-sided": two_sided}
        return self._by_lag(sides[self.alternative], "p_value")

    @cached_property
    def _tails(self) -> Array:
        if self.cases.fit.is_exact or self.cases.df < 2:
            return np.full((len(self.d), 2), np.nan)
        tails = exact_tails if self.exact else beta_tails
        lags = progress(enumerate(self.d, 1), len(self.d), "Durbin-Watson p-values")
        return np.array([tails(d, *_spectrum(self.cases.Q, k)) for k, d in lags])

    def _by_lag(self, values: Array, name: str) -> pd.Series:
        return pd.Series(
            values, pd.RangeIndex(1, len(values) + 1, name="lag"), name=name, copy=True
        )

    def table(self) -> pd.DataFrame:
        return pd.concat([self.autocorrelation, self.statistic, self.p_values], axis=1)

    def summary(self) -> Summary:
        law = "exact" if self.exact else "from a beta law with the exact mean and variance"
        note = f"Alternative: {self.alternative}. For normal errors, the p-values are {law}."
        if self.cases.fit.is_exact:
            note = "NaN: the fit is exact, so there are no residuals to test."
        elif np.isnan(self._tails).any():
            note = "NaN: with so few degrees of freedom, X alone fixes the statistic."
        return Summary("Durbin-Watson test", [self.table(), note])
