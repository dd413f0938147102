"""Sandwich standard errors, which stay valid in large samples when the variances differ."""

from dataclasses import dataclass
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
    A, lengths = (
        fit.qr.R_inverse.dot(cases.Q.T),
        fit.qr.unit_se,
    )  # (X'X)^-1 X', and its rows' lengths

    # A case of leverage 1 has no residual, so nothing is known of the variance that it passes on.
    for i in np.isnan(room).nonzero()[0]:
        A[:, i], sd[i] = np.where(np.abs(A[:, i]) > cases.tolerance * lengths, np.nan, 0), 1
    A *= sd
    V = A.dot(A.T)
    se = np.sqrt(V.diagonal())
    se *= se > lengths * ((fit.rounding + cases.tolerance * fit.rss**0.5) / cases.n**0.5)
    return SandwichFit(fit.design, fit.b, fit, kind, V, se)


@dataclass(frozen=True, eq=False, repr=False)
class SandwichFit(FitWithTests):
    """The result of `sandwich`. A standard error that is mere rounding error is 0."""

    fit: LeastSquaresFit
    kind: Kind
    V: Array  # the covariance of the coefficients that are not aliased
    errors: Array  # and their standard errors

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
        full[np.ix_(kept, kept)] = self.V * np.sign(np.outer(self.errors, self.errors))
        return pd.DataFrame(full, names, names, copy=False)

    @property
    def b_se(self) -> Array:
        return self.fit.qr.spread(self.errors.copy())

    def summary(self) -> Summary:
        notes = self.aliasing_note()
        if np.isnan(self.errors).any():
            notes.append(
                "NaN: the coefficient rests on a case of leverage 1, which has no residual."
            )
        if (self.errors == 0).any():
            notes.append("A standard error is 0, and t is NaN, where the cases are fitted exactly.")
        return Summary(self.heading(f"Sandwich errors, {self.kind}"), [self.table(), *notes])
