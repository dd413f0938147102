r"""Best subsets: least squares with a limit, or a price, on the number of predictors.

.. math:: \min RSS \text{ with } \|b\|_0 \le k, \quad \min RSS + \lambda \|b\|_0, \quad
          \min \|b\|_0 \text{ with } RSS \le c.

Each is answered by the best subset of some size, which `branch_and_bound` finds.
"""

import numpy as np

from regteach.design import Array, Data, Design, Missing, make_design
from regteach.design.arguments import count
from regteach.errors import listing
from regteach.estimators.linear.qr import factor
from regteach.estimators.sparse.active import DEPENDENT
from regteach.estimators.sparse.branch_and_bound import ALTERNATIVES, search
from regteach.estimators.sparse.compression import scale_and_compress
from regteach.estimators.sparse.forms import only_one
from regteach.estimators.sparse.forward import forward_steps
from regteach.estimators.sparse.subset_path import SubsetFit, SubsetPath

MOST_PREDICTORS = 40


def best_subset(
    X: Data,
    y: Data,
    size: int | None = None,
    *,
    lam: float | None = None,
    rss: float | None = None,
    intercept: bool = True,
    missing: Missing = "raise",
) -> SubsetFit:
    r"""Least squares on the best subset of at most 40 predictors.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    size, lam, rss : int, float, float
        Give one: the number of predictors, besides the intercept; or the penalty in
        :math:`RSS + \lambda \|b\|_0`; or an RSS, to be met with as few predictors as possible.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 0], [2, 0], [3, 1]], [1, 3, 4, 8]
    >>> best_subset(X, y, size=1).support, best_subset(X, y, lam=0.5).support
    (['x1'], ['x1', 'x2'])
    """
    form, value = only_one(size=size, lam=lam, rss=rss)
    size = count(value, form, 0) if form == "size" else None
    design = make_design(X, y, intercept=intercept, missing=missing)
    return _search(design, size).at(size, lam=lam, rss=rss)


def best_subset_path(
    X: Data, y: Data, *, intercept: bool = True, missing: Missing = "raise"
) -> SubsetPath:
    """The best subset of every size. ``at`` takes `size`, `lam` or `rss`, as `best_subset` does.

    Examples
    --------
    >>> best_subset_path([[0, 1], [1, 0], [2, 0], [3, 1]], [1, 3, 4, 8]).rss.round(2)
    array([26. ,  1.8,  0.8])
    """
    return _search(make_design(X, y, intercept=intercept, missing=missing), None)


def _search(design: Design, only: int | None) -> SubsetPath:
    """Forward selection sets the first records, and branch and bound breaks them."""
    if (p := design.predictors.shape[1]) > MOST_PREDICTORS:
        raise ValueError(
            f"Best subsets takes at most {MOST_PREDICTORS} predictors, since there are 2^p subsets "
            f"to rule out; got {p:,}. {ALTERNATIVES}"
        )
    Z, y, scaling = scale_and_compress(design)
    columns = _distinct_columns(Z)
    qr = factor(Z[:, columns], y)
    order, record = forward_steps(Z[:, columns], y, design.n - design.intercept)
    if min(len(order), qr.rank) < len(columns):
        extra = np.delete(columns, np.flatnonzero(qr.kept) if qr.rank < len(columns) else order)
        raise ValueError(
            "Best subsets needs linearly independent predictors, and so fewer than the cases; the "
            f"others determine {listing(design.names[design.intercept + extra])}. {ALTERNATIVES}"
        )
    holder = np.cumsum([0, *(1 << j for j in order)])
    if only is not None:
        record[np.arange(len(record)) != only] = -np.inf
    if order:
        search(qr, record, holder)
    subsets = [[j for i, j in enumerate(columns) if model >> i & 1] for model in holder.tolist()]
    return SubsetPath(design, scaling, subsets, np.maximum(record, 0))


def _distinct_columns(Z: Array) -> list[int]:
    """Those that are not zero or a copy of an earlier one, neither of which can help a subset."""
    G = Z.T @ Z
    gaps = Z[:, :, None] - np.sign(G) * Z[:, None]  # between each pair of columns, up to sign
    first = (np.vecdot(gaps.T, gaps.T) <= DEPENDENT**2 * G.diagonal()).argmax(axis=0)
    return [j for j, i in enumerate(first.tolist()) if i == j and G[j, j] > 0]
