"""What would change if one case were left out, for every case, from a single fit.

Without case i the fit misses y_i by d_i = e_i / (1 - h_i), and

    b - b_(i) = (X'X)^-1 x_i d_i,        RSS - RSS_(i) = e_i d_i.

Every measure here is one of those two changes on a convenient scale.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from regteach.design import Array
from regteach.estimators.linear.cases import DELICATE, Cases
from regteach.estimators.linear.result import LeastSquaresFit


class Deletion(Cases):
    """The deletion measures as bare arrays. NaN in h's complement or in s spreads to the rest."""

    def __init__(self, fit: LeastSquaresFit) -> None:
        super().__init__(fit)
        self.room, self.e = self.left_over  # room is 1 - h
        self.h = np.where(np.isnan(self.room), 1.0, self.leverage)
        self.s = np.nan if fit.is_exact else fit.sigma
        self.d = self.e / self.room

    @cached_property
    def rstandard(self) -> Array:
        return self.e / (self.s * np.sqrt(self.room))

    @property
    def rstudent(self) -> Array:
        with np.errstate(divide="ignore"):
            return self.e / (self.s_without * np.sqrt(self.room))

    @property
    def dffits(self) -> Array:
        with np.errstate(invalid="ignore"):
            return self.rstudent * np.sqrt(self.h / self.room)

    @property
    def cooks_distance(self) -> Array:
        return self.rstandard**2 * self.h / self.room / (self.p or np.nan)

    @property
    def covratio(self) -> Array:
        return (self.s_without / self.s) ** (2 * self.p) / self.room

    def dfbeta(self, scaled: bool) -> Array:
        """Row i is b - b_(i); if scaled, in standard errors that use s_(i). Shape (n, rank)."""
        root, step = self.fit.qr.R_inverse, self.d
        if scaled:
            root = root / self.fit.qr.unit_se[:, None]
            step = step / np.where(self.s_without > 0, self.s_without, np.nan)
        change = root @ self.Q.T  # column i is (X'X)^-1 x_i
        change *= step
        return change.T

    @cached_property
    def s_without(self) -> Array:
        """s_(i), the residual standard error of the fit without case i."""
        if self.df < 2 or self.fit.is_exact:
            return np.full(self.n, np.nan)
        rss = self.fit.rss - self.e * self.d
        noise = self.fit.rounding + self.tolerance * self.fit.rss**0.5 / np.sqrt(self.room)
        for i in np.flatnonzero(rss < DELICATE * self.fit.rss):  # the subtraction cancelled
            length = np.linalg.norm(self.e - self.column_of_m(i) * self.d[i])
            rss[i] = length**2 if length > noise[i] else 0.0
        return np.sqrt(rss / (self.df - 1))

    @property
    def notes(self) -> pd.Categorical | None:
        """For each case, why some of its measures are not finite; None if all of them are."""
        reasons = {
            "leverage 1: the other cases cannot predict it": np.isnan(self.room),
            "the fit is exact, so there is no scale": self.fit.is_exact,
            "without it no degree of freedom is left": self.df < 2,
            "without it the fit is exact": self.s_without == 0,
        }
        if not any(np.any(holds) for holds in reasons.values()):
            return None
        codes = np.select(list(reasons.values()), range(1, len(reasons) + 1))
        return pd.Categorical.from_codes(codes, ["", *reasons])

    def table(self, columns: dict[str, Array]) -> pd.DataFrame:
        """One row for each case, and a last column ``note`` if anything is undefined."""
        table = pd.DataFrame(np.array(list(columns.values())).T, self.index, [*columns], copy=False)
        return table if (notes := self.notes) is None else table.assign(note=notes)

    def by_coefficient(self, scaled: bool, prefix: str = "") -> dict[str, Array]:
        names = self.fit.design.names[self.fit.qr.kept]
        return {prefix + name: v for name, v in zip(names, self.dfbeta(scaled).T, strict=True)}


def influence(fit: LeastSquaresFit) -> pd.DataFrame:
    r"""How unusual each case is, and how much the fit owes to it, in O(np) memory.

    With :math:`d_i = e_i / (1 - h_i)`, and :math:`s_{(i)}` from the fit without case i:

    ====================  =====================================================
    ``leverage``          :math:`h_i`
    ``deleted_residual``  :math:`d_i`, whose squares add up to PRESS
    ``sigma_deleted``     :math:`s_{(i)}`
    ``rstandard``         :math:`r_i = e_i / (s \sqrt{1 - h_i})`
    ``rstudent``          :math:`t_i = e_i / (s_{(i)} \sqrt{1 - h_i})`
    ``dffits``            :math:`t_i \sqrt{h_i / (1 - h_i)}`
    ``cooks_distance``    :math:`r_i^2 h_i / (p (1 - h_i))`
    ``covratio``          :math:`(s_{(i)} / s)^{2p} / (1 - h_i)`
    ``dfbetas_NAME``      the change in that coefficient, in standard errors
    ====================  =====================================================

    Parameters
    ----------
    fit : a result of `ols`
        If it is weighted, e is the residual times sqrt(w), and cases of weight 0 have no row.

    Returns
    -------
    DataFrame
        One row for each case. If a measure is undefined it is NaN, and a column ``note`` says why.

    Examples
    --------
    >>> import regteach as rt
    >>> influence(rt.ols([0, 1, 2, 7], [0, 2, 1, 1]))[["leverage", "cooks_distance"]].round(2)
       leverage  cooks_distance
    0      0.47            0.69
    1      0.33            0.41
    2      0.26            0.00
    3      0.95            4.34
    """
    cases = Deletion(fit)
    measures = {
        "residual": cases.e,
        "leverage": cases.h,
        "deleted_residual": cases.d,
        "sigma_deleted": cases.s_without,
        "rstandard": cases.rstandard,
        "rstudent": cases.rstudent,
        "dffits": cases.dffits,
        "cooks_distance": cases.cooks_distance,
        "covratio": cases.covratio,
    }
    return cases.table(measures | cases.by_coefficient(scaled=True, prefix="dfbetas_"))


def dfbeta(fit: LeastSquaresFit, scaled: bool = False) -> pd.DataFrame:
    """The coefficients minus those without each case: one row a case, one column a coefficient.

    If `scaled`, each is divided by s_(i) sqrt([(X'X)^-1]_jj), which gives DFBETAS.

    >>> import regteach as rt
    >>> dfbeta(rt.ols([0, 1, 2, 7], [0, 2, 1, 1])).loc[3].round(3).to_dict()
    {'Intercept': 0.414, 'x1': -0.466}
    """
    cases = Deletion(fit)
    return cases.table(cases.by_coefficient(scaled))
