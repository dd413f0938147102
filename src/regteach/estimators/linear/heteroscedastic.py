"""Sandwich standard errors, which stay valid in large samples when the variances differ."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from regteach.design import Array
from regteach.display import Summary
from regteach.estimators.linear.cases import Cases
from regteach.estimators.linear.coefficients import FitWithTests
from regteach.estimators.linear.result import LeastSquaresFit

Kind = Literal["HC0", "HC1", "HC2", "HC3"]


def sandwich(fit: LeastSquaresFit, kind: Kind = "HC3") -> "SandwichFit":
    r"""The same coefficients, with covariance :math:`A \, diag(v) A^T`, where b = Ay.

    Parameters
    ----------
    fit : a result of `ols` or `gls`
        The rows are weighted or whitened first. They must then be uncorrelated.
    kind : "HC0", "HC1", "HC2" or "HC3"
        Each variance v_i is estimated by e_i^2 times 1, n/(n-p), 1/(1-h_i) or 1/(1-h_i)^2.

    Returns
    -------
    SandwichFit
        With `vcov`, `se`, `t`, `p_values` and `confint()`, on n - p degrees of freedom.

    Examples
    --------
    >>> import regteach as rt
    >>> fit = rt.ols("foodexp ~ income", rt.datasets.load("engel"))
    >>> fit.se.round(3)["income"].item(), sandwich(fit).se.round(3)["income"].item()
    (0.014, 0.066)
    """
    if kind not in ("HC0", "HC1", "HC2", "HC3"):
        raise ValueError(f'kind must be "HC0", "HC1", "HC2" or "HC3"; got {kind!r}.')
    cases = Cases(getattr(fit, "whitened", fit))
    room, e = cases.left_over  # room is 1 - h, and NaN where h = 1
    if kind in ("HC2", "HC3"):
        sd = e / (np.sqrt(room) if kind == "HC2" else room)
    else:
        sd = e * (cases.n / cases.df) ** 0.5 if kind == "HC1" and cases.df else e
    A = fit.qr.R_inverse @ cases.Q.T  # (X'X)^-1 X'

    # A case of leverage 1 has no residual, so nothing is known of the variance that it passes on.
    lengths, blind = fit.qr.unit_se, np.isnan(room)
    unknown = (np.abs(A[:, blind]) > cases.tolerance * lengths[:, None]).any(axis=1)
    A *= np.where(blind, 0.0, sd)
    V = A @ A.T
    noise = lengths * (fit.rounding + cases.tolerance * fit.rss**0.5) / cases.n**0.5
    factor = np.where(unknown, np.nan, np.sqrt(V.diagonal()) > noise)
    return SandwichFit(fit.design, fit.b, fit, kind, V * np.outer(factor, factor))


@dataclass(frozen=True, eq=False, repr=False)
class SandwichFit(FitWithTests):
    """The result of `sandwich`. `V` is the covariance of the coefficients that are not aliased."""

    fit: LeastSquaresFit
    kind: Kind
    V: Array

    @property
    def df_resid(self) -> int:
        return self.fit.df_resid

    @property
    def is_exact(self) -> bool:
        return self.fit.is_exact

    @property
    def vcov(self) -> pd.DataFrame:
        kept, names = self.fit.qr.kept, self.design.names
        full = np.full((len(kept), len(kept)), np.nan)
        full[np.ix_(kept, kept)] = self.V
        return pd.DataFrame(full, names, names, copy=False)

    @cached_property
    def _se(self) -> Array:
        return self.fit.qr.spread(np.sqrt(self.V.diagonal()))

    def summary(self) -> Summary:
        notes = self.aliasing_note()
        if np.isnan(self.V).any():
            notes.append(
                "NaN: the coefficient rests on a case of leverage 1, which has no residual."
            )
        if (self.V.diagonal() == 0).any():
            notes.append("A standard error is 0, and t is NaN, where the cases are fitted exactly.")
        return Summary(self.heading(f"Sandwich errors, {self.kind}"), [self.table(), *notes])
