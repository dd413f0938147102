"""GLS for AR(1) errors, whose correlation k steps apart is rho^k, in O(n) time and memory."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from regteach.design import Array, Data, Missing, make_design
from regteach.display import Summary, number
from regteach.estimators.linear.autocorrelation import METHODS, Method, estimate_rho
from regteach.estimators.linear.covariance import rows_kept
from regteach.estimators.linear.gls import GLSFit, fit_whitened, side_by_side


def whiten(Z: Array, r: Array | float) -> Array:
    """Keep the first row. From each other take r times the one before, and restore its variance."""
    white = np.array(Z, order="F")
    rest = white[1:].T
    rest -= r * Z[:-1].T
    rest /= (1 - r**2) ** 0.5
    return white


def gls_ar1(
    X: Data,
    y: Data,
    rho: float | None = None,
    intercept: bool = True,
    *,
    method: Method = "reml",
    missing: Missing = "raise",
) -> "AR1Fit":
    r"""GLS with :math:`Cov(\varepsilon_i, \varepsilon_j) = \sigma^2 \rho^{|i - j|}`.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
        The rows must be in time order, and evenly spaced.
    rho : float in (-1, 1), optional
        If it is not given it is estimated, and the standard errors treat the estimate as known.
    intercept : bool
    method : "reml", "ml" or "two-step"
        Maximise the likelihood of the residuals or of y, or take the OLS residuals'
        autocorrelation. REML allows for the fitted coefficients, so it understates rho least.
    missing : "raise" or "drop"
        A case that is dropped leaves a gap in time: its neighbours stay two steps apart.

    Returns
    -------
    AR1Fit
        As from `gls`, with `rho`. `sigma` is the standard deviation of one error.

    Examples
    --------
    >>> import regteach as rt
    >>> fit = gls_ar1("level ~ year", rt.datasets.load("lake_huron"))
    >>> round(fit.rho, 3), fit.coef.round(3)["year"].item()
    (0.825, -0.019)
    """
    if method not in METHODS:
        raise ValueError(f'method must be "reml", "ml" or "two-step"; got {method!r}.')
    if rho is not None and not (isinstance(rho, float | Real) and -1 < float(rho) < 1):
        raise ValueError(f"rho must lie strictly between -1 and 1; got {rho!r}.")
    design = make_design(X, y, intercept=intercept, missing=missing)
    times, source = rows_kept(design, X, y), method if rho is None else None
    gaps = times[1:] - times[:-1]
    rho = estimate_rho(design, gaps, method) if rho is None else float(rho)
    r = rho**gaps if design.dropped else rho  # the correlation of each case with the one before
    sd = np.full(len(gaps), (1 - r**2) ** 0.5)  # the first case's is 1
    return fit_whitened(design, whiten(side_by_side(design), r), sd, AR1Fit, rho, source)


@dataclass(frozen=True, eq=False, repr=False)
class AR1Fit(GLSFit):
    """The result of `gls_ar1`. `method` is None if rho was given; if not, AIC and BIC count it."""

    rho: float
    method: Method | None

    @property
    def aic(self) -> float:
        return super().aic + 2 * (self.method is not None)

    @property
    def bic(self) -> float:
        return super().bic + float(np.log(self.n)) * (self.method is not None)

    def summary(self) -> Summary:
        source = "as given" if self.method is None else f"estimated {METHODS[self.method]}"
        parts = [*super().summary().parts, f"rho {number(self.rho)}, {source}"]
        return Summary(self.heading("GLS with AR(1) errors"), parts)
