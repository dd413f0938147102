r"""The lasso: least squares with a penalty on the sum of the absolute coefficients,

.. math:: \min_b \|y - Zb\|^2 + \lambda \|b\|_1,

where Z and y are centred and Z has unit variance. `homotopy` follows the exact path, and
`descent` is coordinate descent. With hundreds of columns, both run on a `working_set` of them.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from regteach.design import Array, Data, Design, Missing, make_design
from regteach.design.arguments import nonnegative
from regteach.estimators.sparse.forms import only_one
from regteach.estimators.sparse.homotopy import follow_path, require_short_path, solve_at
from regteach.estimators.sparse.path import LassoPath
from regteach.estimators.sparse.result import LassoFit
from regteach.estimators.sparse.working_set import WorkingSet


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
    solve = _solver(method, design, standardize, value)
    work = WorkingSet(design, standardize, value)
    theta = solve(work.Z, work.y, value)
    while work.grows([value], theta[None]):
        theta = solve(work.Z, work.y, value)
    theta = work.spread(theta)
    return LassoFit(design, work.scaling.original(theta), theta, value, standardize, None)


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
    require_short_path(design.predictors, lam_min)
    work, length = WorkingSet(design, standardize, lam_min), _length(design, standardize)
    knots = follow_path(work.Z, work.y, lam_min, length)
    while work.grows(knots.lam, knots.B, knots.columns):
        knots = follow_path(work.Z, work.y, lam_min, length)
    if work.chosen is not None:
        knots = replace(knots, columns=work.chosen[knots.columns], p=work.p)
    return LassoPath(design, work.scaling, knots, standardize, None)


def _solver(
    method: str, design: Design, standardize: bool, lam: float
) -> Callable[[Array, Array, float], Array]:
    if method == "path":
        require_short_path(design.predictors, lam)
        return partial(solve_at, length=_length(design, standardize))
    from regteach.estimators.sparse.descent import coordinate_descent  # numba is slow to import

    return coordinate_descent


def _length(design: Design, standardize: bool) -> float:
    """That of each column of Z, or 0 if they have to be measured."""
    return design.n**0.5 if standardize else 0
