r"""The lasso: least squares with a penalty on the sum of the absolute coefficients,

.. math:: \min_b \|y - Zb\|^2 + \lambda \|b\|_1,

where Z and y are centred and Z has unit variance. `homotopy` follows the exact path, and
`descent` is coordinate descent.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal, TypeVar

from regteach.design import Data, Design, Missing, make_design
from regteach.design.arguments import nonnegative
from regteach.design.scaling import Scaling, center_and_scale
from regteach.estimators.sparse.compression import scale_and_compress
from regteach.estimators.sparse.forms import only_one
from regteach.estimators.sparse.homotopy import follow_path, require_short_path, solve_at
from regteach.estimators.sparse.path import LassoPath
from regteach.estimators.sparse.result import LassoFit

T = TypeVar("T")


def lasso(
    X: Data,
    y: Data,
    lam: float | None = None,
    *,
    t: float | None = None,
    rss: float | None = None,
    method: Literal["path", "descent"] = "path",
    intercept: bool = True,
    standardize: bool = True,
    missing: Missing = "raise",
) -> LassoFit:
    r"""The b that minimises :math:`\|y - Zb\|^2 + \lambda \|b\|_1`, or either constrained form.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    lam, t, rss : float
        Give one: the penalty; or the least RSS with :math:`\|b\|_1 \le t`; or the least
        :math:`\|b\|_1` with an RSS of at most `rss`. scikit-learn's alpha is lam / (2n).
    method : "path" or "descent"
        Follow the exact path down to `lam`, or use coordinate descent.
    standardize : bool
        Scale the columns to unit variance, with divisor n. If False they are only centred.

    Returns
    -------
    LassoFit
        `coef` in the original units, the `support`, and a `certificate` of optimality.

    Examples
    --------
    >>> fit = lasso([[0, 1], [1, 0], [2, 0], [3, 1]], [1, 3, 4, 8], lam=6)
    >>> fit.support, fit.certificate.optimal
    (['x1'], True)
    """
    form, value = only_one(lam=lam, t=t, rss=rss)
    value = nonnegative(value, form)
    if method not in ("path", "descent"):
        raise ValueError(f'method must be "path" or "descent"; got {method!r}.')
    if method == "descent" and form != "lam":
        raise ValueError(f"Coordinate descent needs a penalty lam; it cannot take {form}.")
    design = make_design(X, y, intercept=intercept, missing=missing, any_order=True)
    if form != "lam":
        return _path(design, standardize, 0).at(t=t, rss=rss)
    if method == "path":
        theta, scaling = _follow(solve_at, design, standardize, value)
    else:
        from regteach.estimators.sparse.descent import coordinate_descent  # numba is slow to import

        Z, y, scaling = scale_and_compress(design, standardize)
        theta = coordinate_descent(Z, y, value)
    return LassoFit(design, scaling.original(theta), theta, value, standardize, None)


def lasso_path(
    X: Data,
    y: Data,
    *,
    lam_min: float = 0.0,
    intercept: bool = True,
    standardize: bool = True,
    missing: Missing = "raise",
) -> LassoPath:
    r"""The lasso at every penalty, exactly: its coefficients are linear between knots.

    The path starts at :math:`\lambda_{max} = 2 \max_j |z_j^T y|` and ends at `lam_min`. At 0 it
    reaches least squares or, if that is not unique, the least-squares fit of least L1 norm.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame

    Returns
    -------
    LassoPath
        ``at(lam)``, ``at(t=...)`` and ``at(rss=...)`` give fits; ``table()`` lists the knots.

    Examples
    --------
    >>> path = lasso_path([[0, 1], [1, 0], [2, 0], [3, 1]], [1, 3, 4, 8])
    >>> path.knots.round(2), path.at(t=1).support
    (array([19.68,  4.  ,  0.  ]), ['x1'])
    """
    lam_min = nonnegative(lam_min, "lam_min")
    design = make_design(X, y, intercept=intercept, missing=missing, any_order=True)
    return _path(design, standardize, lam_min)


def _path(design: Design, standardize: bool, lam_min: float) -> LassoPath:
    knots, scaling = _follow(follow_path, design, standardize, lam_min)
    return LassoPath(design, scaling, knots, standardize, None)


def _follow(
    down_to: Callable[..., T], design: Design, standardize: bool, lam: float
) -> tuple[T, Scaling]:
    """Follow the path to `lam`, on the cases themselves if that proves short.

    Compressing makes every knot cheaper. With hundreds of columns and not many more cases, it
    costs as much as p / 10 knots.
    """
    require_short_path(design.predictors, lam)
    n, p = design.predictors.shape
    length = n**0.5 if standardize else 0
    if lam > 0 and p >= 200 and 2 * p < n <= 10 * p:
        Z, y, scaling = center_and_scale(design, standardize)
        with suppress(ArithmeticError):
            return down_to(Z, y, lam, most=p // 10, length=length), scaling
    Z, y, scaling = scale_and_compress(design, standardize)
    return down_to(Z, y, lam, length=length), scaling
