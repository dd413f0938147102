"""Forward selection: at each step, add the column that lowers the RSS most.

With e the residual so far, and v_j what the chosen columns leave unexplained of column j,
adding that column lowers the RSS by (v_j'e)^2 / v_j'v_j.
"""

import numpy as np
from scipy.linalg import blas

from regteach.design import Array, Data, Design, Missing, make_design
from regteach.design.arguments import count
from regteach.design.arrays import first_best
from regteach.estimators.sparse.active import DEPENDENT
from regteach.estimators.sparse.compression import scale_and_compress
from regteach.estimators.sparse.subset_path import SubsetFit, SubsetPath
from regteach.estimators.threads import one_thread


def forward_steps(Z: Array, y: Array, most: int) -> tuple[list[int], Array]:
    """The columns in order of entry, until `most` or until they span Z; and the RSS, from y'y.

    Z is overwritten.
    """
    V, e = np.asfortranarray(Z), y.copy()
    spanned = DEPENDENT**2 * np.vecdot(V.T, V.T)
    order, rss = [], [e @ e]
    with one_thread(V.size):
        for _ in range(min(most, *Z.shape)):
            squares = np.vecdot(V.T, V.T)
            (usable,) = (squares > spanned).nonzero()
            if not len(usable):
                break
            gain = e.dot(V)[usable] ** 2 / squares[usable]
            order.append(j := usable.item(first_best(gain)))
            q = V[:, j] / squares.item(j) ** 0.5
            e -= q * q.dot(e)
            V = blas.dger(-1.0, q, q.dot(V), a=V, overwrite_a=True)  # V - q q'V, without a copy
            rss.append(e.dot(e))
    return order, np.array(rss)


def forward_selection(
    X: Data, y: Data, size: int, *, intercept: bool = True, missing: Missing = "raise"
) -> SubsetFit:
    """Least squares on the first `size` predictors that forward selection adds.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    size : int
        The intercept is always in, and does not count.

    Examples
    --------
    >>> forward_selection([[0, 1], [1, 0], [2, 0], [3, 1]], [1, 3, 4, 8], size=1).support
    ['x1']
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    return _search(design, count(size, "size", 0)).at(size)


def forward_path(
    X: Data,
    y: Data,
    *,
    max_size: int | None = None,
    intercept: bool = True,
    missing: Missing = "raise",
) -> SubsetPath:
    """Forward selection at every size, up to `max_size` or the rank of the predictors.

    Examples
    --------
    >>> forward_path([[0, 1], [1, 0], [2, 0], [3, 1]], [1, 3, 4, 8]).rss.round(2)
    array([26. ,  1.8,  0.8])
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    return _search(design, design.n if max_size is None else count(max_size, "max_size", 0))


class ForwardPath(SubsetPath):
    method = "Forward selection"


def _search(design: Design, most: int) -> SubsetPath:
    Z, y, scaling = scale_and_compress(design)
    order, rss = forward_steps(Z, y, min(most, design.n - design.intercept))
    subsets = [order[:size] for size in range(len(rss))]
    return ForwardPath(design, scaling, subsets, rss)
