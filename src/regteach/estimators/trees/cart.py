"""A regression tree, grown greedily: always make the split that lowers the RSS most."""

import heapq
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regteach.design import Array, Data, Missing, make_design
from regteach.design.arguments import count
from regteach.design.arrays import first_best, largest
from regteach.estimators.trees.result import Split, TreeFit, TreePath

Order = NDArray[np.intp]  # row j lists a node's cases in increasing order of predictor j


def best_split(y: Array, apart: Any, inverse: Array) -> tuple[float, int, int]:
    """The largest fall in RSS, its predictor, and how many cases go left.

    Row j of y holds a node's n deviations from its mean, sorted by predictor j. If the first k add
    up to s, a cut there lowers the RSS by s^2 (1/k + 1/(n - k)). ``inverse[k]`` is 1/k, or -2 if
    k cases are too few for a leaf, so that such a cut gains nothing. If there are ties, `apart`
    says which neighbours differ, row after row, so that a cut can part them. y is overwritten.
    """
    n = y.shape[1]
    gain = np.add.accumulate(y, 1, out=y)
    gain *= gain
    gain *= inverse[1 : n + 1] + inverse[n - 1 :: -1]
    if apart is not None:
        gain.ravel()[:-1] *= apart
    j, i = divmod(first_best(gain), n)
    return gain.item(j, i), j, i + 1


def grow(X: Array, y: Array, leaves: int, min_leaf: int) -> tuple[list[Split], Array, Array]:
    """The splits in the order made, and the mean and size of every node."""
    unit = 2.0 ** (math.frexp(largest(np.abs(y)))[1] - 1)  # so that no square overflows
    y, Xt, goes_left = y / unit, np.ascontiguousarray(X.T), np.zeros(len(y), bool)
    offsets, counts = np.arange(0, Xt.size, len(y))[:, None], np.arange(len(y) + 1.0)
    counts[:min_leaf] = -0.5
    inverse = 1 / counts
    splits: list[Split] = []
    means, sizes = [], []
    candidates: list[tuple[float, int, int, int, Order]] = []

    def rises(order: Order) -> np.ndarray:
        x = Xt.ravel()[(order + offsets).ravel()]
        return x[:-1] != x[1:]

    def add_leaf(order: Order) -> None:
        rows = y[order]
        here = rows[0]
        sizes.append(n := len(here))
        means.append(mean := float(np.add.reduce(here)) / n)
        may_split = n >= 2 * min_leaf and len(splits) + 1 < leaves
        if may_split and (here.item(0) != here.item(-1) or (here != here[0]).any()):
            rows -= mean
            gain, j, k = best_split(rows, rises(order) if ties else None, inverse)
            if gain > 0:
                heapq.heappush(candidates, (-gain, len(means) - 1, j, k, order))

    order = Xt.argsort(axis=1)  # the only sort: splitting keeps each row in order
    ties = np.count_nonzero(rises(order)) < Xt.size - 1
    add_leaf(order)
    while candidates and len(splits) + 1 < leaves:
        loss, node, j, k, order = heapq.heappop(candidates)
        low, high = Xt.item(j, order.item(j, k - 1)), Xt.item(j, order.item(j, k))
        splits.append(Split(node, j, between(low, high), -loss * unit * unit))
        first, second = order[j, :k], order[j, k:]
        if len(splits) + 1 == leaves or max(k, len(second)) < 2 * min_leaf:  # neither will split
            add_leaf(first[None])
            add_leaf(second[None])
            continue
        goes_left[first], goes_left[second] = True, False
        left = goes_left.take(order.ravel())
        add_leaf(order.compress(left).reshape(len(Xt), -1))
        add_leaf(order.compress(~left).reshape(len(Xt), -1))
    return splits, np.array(means) * unit, np.array(sizes)


def between(low: Any, high: Any) -> Any:
    """The midpoint, or `low` where the two are so close that the midpoint rounds to `high`."""
    middle = low / 2 + high / 2
    return middle * (middle < high) + low * (middle >= high)


def regression_tree(
    X: Data, y: Data, leaves: int = 8, min_leaf: int = 5, *, missing: Missing = "raise"
) -> TreeFit:
    r"""Cut the predictors' space into boxes, and predict the mean of y in each.

    Each step makes the split, of any leaf on any predictor, with the largest fall in RSS,
    :math:`n_L n_R (\bar y_L - \bar y_R)^2 / (n_L + n_R)`. A cut lies midway between two values.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    leaves : int
        Stop at this many leaves, or sooner if no split helps.
    min_leaf : int
        The fewest cases that a leaf may hold.

    Examples
    --------
    >>> fit = regression_tree([1, 2, 3, 4], [0, 2, 10, 12], leaves=2, min_leaf=1)
    >>> fit.rules
               cases  mean
    x1 <= 2.5      2   1.0
    x1 > 2.5       2  11.0
    """
    return tree_path(X, y, leaves, min_leaf, missing=missing).largest


def tree_path(
    X: Data,
    y: Data,
    leaves: int = 64,
    min_leaf: int = 5,
    *,
    intercept: bool = True,
    missing: Missing = "raise",
) -> TreePath:
    """Every `regression_tree` of up to `leaves` leaves. `cross_validate` can choose among them.

    Examples
    --------
    >>> tree_path([1, 2, 3, 4], [0, 2, 10, 12], min_leaf=1).at(3).fitted.tolist()
    [0.0, 2.0, 11.0, 11.0]
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    if not design.predictors.size:
        raise ValueError("A tree needs at least one predictor.")
    limits = count(leaves, "leaves"), count(min_leaf, "min_leaf")
    return TreePath(design, TreeFit(design, *grow(design.predictors, design.y, *limits)))
