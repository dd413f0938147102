"""Ridge regression: minimise RSS + lam ||theta||^2. With Z = U D V', the solution is

    theta = sum_j f_j v_j (u_j'y) / d_j,    f_j = d_j^2 / (d_j^2 + lam).

This file gives the factors f. `factors` does the rest, for ridge and PCR alike. The
coefficients for one penalty need no decomposition: see `normal_equations`.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from regteach.design import Array, Data, Design, Missing, make_design
from regteach.design.arguments import nonnegative
from regteach.design.gram import Gram, smaller_gram
from regteach.estimators.shrinkage import normal_equations
from regteach.estimators.shrinkage.bounds import lam_for_norm, lam_for_rss
from regteach.estimators.shrinkage.factors import ShrinkagePath
from regteach.estimators.shrinkage.result import ShrinkageFit
from regteach.estimators.shrinkage.spectrum import decompose, decompose_from


@dataclass(frozen=True, eq=False, repr=False)
class RidgePath(ShrinkagePath):
    """The result of `ridge_path`."""

    method = "Ridge"

    def factors(self, values: Array) -> Array:
        d, lam = self.spectrum.d, values[:, None]
        return d**2 / (d**2 + lam)

    def remainders(self, values: Array) -> Array:
        """lam / (d^2 + lam), in a form that keeps its digits from lam = 0 to infinity."""
        with np.errstate(divide="ignore", over="ignore"):
            return 1 / (1 + self.spectrum.d**2 / values[:, None])

    @property
    def grid(self) -> Array:
        """100 penalties, from all factors under 0.001 to all over 0.999."""
        d = self.spectrum.d if self.spectrum.rank else np.ones(1)
        return np.geomspace(1e3 * d[0] ** 2, 1e-3 * d[-1] ** 2, 100)

    def at(
        self, lam: float | None = None, *, t: float | None = None, rss: float | None = None
    ) -> "RidgeFit":
        """The fit for a penalty, a bound on the norm or a bound on the RSS. See `ridge`."""
        if sum(each is not None for each in (lam, t, rss)) != 1:
            raise ValueError(
                "Give exactly one of lam, t and rss. "
                "To choose lam from the data, use rt.cross_validate(rt.ridge_path, X, y)."
            )
        if t is not None:
            lam = lam_for_norm(self, nonnegative(t, "t"))
        elif rss is not None:
            lam = lam_for_rss(self, nonnegative(rss, "rss"))
        else:
            lam = nonnegative(lam, "lam")
        return RidgeFit(self.design, self.coefficients(lam), self.scaling, self, lam)


@dataclass(frozen=True, eq=False, repr=False)
class RidgeFit(ShrinkageFit):
    """The result of `ridge`."""

    @property
    def lam(self) -> float:
        """The penalty; infinite if a bound leaves only the intercept."""
        return self.value


def ridge(
    X: Data,
    y: Data,
    lam: float | None = None,
    *,
    t: float | None = None,
    rss: float | None = None,
    intercept: bool = True,
    standardize: bool = True,
    missing: Missing = "raise",
) -> RidgeFit:
    r"""Ridge regression: minimise :math:`\|y - \bar y - Z\theta\|^2 + \lambda \|\theta\|^2`.

    Z is X centred and scaled to unit variance with divisor n. The intercept is not penalised.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    lam : float
        The penalty. At 0 the fit is least squares, the shortest such fit if there are many.
    t : float
        In place of `lam`: the least RSS subject to ``||theta|| <= t`` (not squared).
    rss : float
        In place of `lam`: the shortest theta subject to ``RSS <= rss``.
    standardize : bool
        If False, the columns are only centred.

    Returns
    -------
    RidgeFit
        `coef` in the original units, with `lam`, `shrinkage`, `df`, `gcv` and `loo_mse`.

    Examples
    --------
    >>> fit = ridge([0, 1, 2, 3], [1, 3, 4, 8], lam=4)
    >>> fit.coef.round(2).to_dict(), fit.shrinkage.round(2)
    ({'Intercept': 2.35, 'x1': 1.1}, array([0.5]))
    """
    design = make_design(X, y, intercept=intercept, missing=missing, any_order=True)
    gram = smaller_gram(design, standardize)
    path = partial(_path, design, gram, standardize)  # made only when something needs it
    if gram and lam is not None and t is None and rss is None:
        lam = nonnegative(lam, "lam")
        if (theta := normal_equations.solve(design, gram, lam)) is not None:
            return RidgeFit(design, gram.scaling.original(theta), gram.scaling, path, lam)
    return path().at(lam, t=t, rss=rss)


def _path(design: Design, gram: Gram | None, standardize: bool) -> RidgePath:
    return RidgePath(design, *decompose_from(gram, design, standardize))


def ridge_path(
    X: Data,
    y: Data,
    *,
    intercept: bool = True,
    standardize: bool = True,
    missing: Missing = "raise",
) -> RidgePath:
    r"""Ridge at every penalty: :math:`\hat\theta = V \, diag(d / (d^2 + \lambda)) \, U^T y`.

    The arguments are those of `ridge`. Z is decomposed once, and `at`, `coefs`, `criteria`,
    `risk` and `plot` only change the factors.

    Examples
    --------
    >>> path = ridge_path([0, 1, 2, 3], [1, 3, 4, 8])
    >>> path.coefs([0, 4, 40]).x1.round(2).tolist()
    [2.2, 1.1, 0.2]
    """
    design = make_design(X, y, intercept=intercept, missing=missing, any_order=True)
    return RidgePath(design, *decompose(design, standardize))
