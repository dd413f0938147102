"""A regression tree, grown greedily: always make the split that lowers the RSS most."""

import heapq
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regteach.design import Array, Data, Missing, make_design
from regteach.design.arguments import count
from regteach.estimators.trees.result import Split, TreeFit, TreePath

Order = NDArray[np.intp]  # row j lists a node's cases in increasing order of predictor j


def best_split(x: Array, y: Array, min_leaf: int) -> tuple[float, int, int]:
    """The largest fall in RSS, its predictor, and how many cases go left.

    Row j of x and of y holds a node's cases, sorted by predictor j. If the first k of the n
    deviations from the mean add up to s, a cut there lowers the RSS by s^2 n / (k (n - k)).
    """
    n = y.shape[1]
    first, last = min_leaf, n - min_leaf
    k = np.arange(first, last + 1)
    s = (y - y[0].sum() / n).cumsum(axis=1)[:, first - 1 : last]
    gain = s * s * (n / (k * (n - k)))
    gain *= x[:, first - 1 : last] < x[:, first : last + 1]  # no cut can part tied values
    j, i = divmod(int((gain >= gain.max() * (1 - 1e-12)).argmax()), len(k))  # the first of a tie
    return float(gain[j, i]), j, first + i


def grow(X: Array, y: Array, leaves: int, min_leaf: int) -> tuple[list[Split], Array, Array]:
    """The splits in the order made, and the mean and size of every node."""
    Xt, goes_left = np.ascontiguousarray(X.T), np.zeros(len(y), bool)
    offsets = len(y) * np.arange(len(Xt))[:, None]
    splits: list[Split] = []
    means, sizes = [], []
    candidates: list[tuple[float, int, int, int, Order]] = []

    def add_leaf(order: Order) -> None:
        here = y[order[0]]
        means.append(here.sum() / len(here))
        sizes.append(len(here))
        if len(here) >= 2 * min_leaf and len(splits) + 1 < leaves and (here != here[0]).any():
            gain, j, k = best_split(Xt.take(order + offsets), y.take(order), min_leaf)
            if gain > 0:
                heapq.heappush(candidates, (-gain, len(means) - 1, j, k, order))

    add_leaf(Xt.argsort(axis=1))  # the only sort: splitting keeps each row in order
    while candidates and len(splits) + 1 < leaves:
        loss, node, j, k, order = heapq.heappop(candidates)
        low, high = Xt[j].take(order[j, k - 1 : k + 1]).tolist()
        splits.append(Split(node, j, between(low, high), -loss))
        goes_left[order[j, :k]], goes_left[order[j, k:]] = True, False
        left = goes_left.take(order).ravel()
        add_leaf(order.compress(left).reshape(len(Xt), -1))
        add_leaf(order.compress(~left).reshape(len(Xt), -1))
    return splits, np.array(means), np.array(sizes)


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
