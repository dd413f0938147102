"""A grown tree: its predictions, its rules, and its smaller selves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regteach.design import Array, Data
from regteach.design.arguments import count
from regteach.design.arrays import blocks
from regteach.display import Summary, number
from regteach.estimators.fit import Fit
from regteach.estimators.path import Path

ROWS = 8192  # predicted at a time, so that they stay in the processor's cache


class Split(NamedTuple):
    """Cases with x[column] <= cut go from `node` to the left. Split k makes nodes 2k+1 and 2k+2."""

    node: int
    column: int
    cut: float
    gain: float


@dataclass(frozen=True, eq=False, repr=False)
class TreeFit(Fit):
    splits: list[Split]
    means: Array
    sizes: Array

    @property
    def leaves(self) -> int:
        return len(self.splits) + 1

    def mean_at(self, X: Array) -> Array:
        """All the cases go down one level at a time. X may come without its column of ones."""
        column, cut, left, depth = self._nodes
        fitted, ones = np.empty(len(X)), X.shape[1] - self.design.predictors.shape[1]
        for rows in blocks(len(X), ROWS):
            x = X[rows].ravel()
            starts = np.arange(ones, len(x), X.shape[1])  # where each case's predictors begin
            at = left[0] + (X[rows, ones + column[0]] > cut[0])
            for _ in range(depth - 1):
                at = left.take(at) + (x.take(starts + column.take(at)) > cut.take(at))
            fitted[rows] = self.means.take(at)
        return fitted

    def at_cases(self, new: Data, compute: Callable[[Array], Array]) -> tuple[Array, pd.Index]:
        if new is None:
            return super().at_cases(new, compute)
        columns = self.design.read_new(new)  # no copy, and no column of ones
        return compute(columns.values), columns.cases

    @cached_property
    def _nodes(self) -> tuple[NDArray[np.intp], Array, NDArray[np.intp], int]:
        """Each node's column, cut and left child, and the depth. A leaf is its own left child."""
        size = len(self.means)
        column, cut, left = np.zeros(size, np.intp), np.full(size, np.inf), np.arange(size)
        depths = [0]
        for k, split in enumerate(self.splits):
            column[split.node], cut[split.node] = split.column, split.cut
            left[split.node] = 2 * k + 1
            depths += [depths[split.node] + 1] * 2
        return column, cut, left, max(depths)

    def boxes(self) -> Iterator[tuple[int, dict[int, tuple[float, float]]]]:
        """Each leaf from left to right, with the bounds low < x <= high on each column cut."""
        made = {split.node: k for k, split in enumerate(self.splits)}
        stack: list[tuple[int, dict[int, tuple[float, float]]]] = [(0, {})]
        while stack:
            node, box = stack.pop()
            if node not in made:
                yield node, box
                continue
            split = self.splits[made[node]]
            low, high = box.get(split.column, (-np.inf, np.inf))
            stack.append((2 * made[node] + 2, box | {split.column: (split.cut, high)}))
            stack.append((2 * made[node] + 1, box | {split.column: (low, split.cut)}))

    @property
    def rules(self) -> pd.DataFrame:
        """A row for each leaf: its conditions, its number of cases and its mean."""
        names = self.design.predictor_names
        nodes, boxes = zip(*self.boxes(), strict=True)
        labels = [", ".join(_condition(names[j], *box[j]) for j in box) or "all" for box in boxes]
        table = {"cases": self.sizes[list(nodes)], "mean": self.means[list(nodes)]}
        return pd.DataFrame(table, labels)

    def summary(self) -> Summary:
        line = f"{self.leaves} leaves, RSS {number(float(self.e @ self.e))}"
        return Summary(self.heading("Regression tree"), [self.rules, line])


@dataclass(frozen=True, eq=False, repr=False)
class TreePath(Path):
    """A tree at each stage of its growth."""

    largest: TreeFit

    method: ClassVar[str] = "Regression tree"
    parameter: ClassVar[str] = "leaves"
    is_penalty: ClassVar[bool] = False

    @property
    def grid(self) -> NDArray[np.intp]:
        return np.arange(1, self.largest.leaves + 1)

    def at(self, leaves: int, /) -> TreeFit:
        """The tree when it had this many leaves, or the largest if it never had so many."""
        tree = self.largest
        splits = tree.splits[: count(leaves, "leaves") - 1]
        nodes = 2 * len(splits) + 1
        return TreeFit(self.design, splits, tree.means[:nodes], tree.sizes[:nodes])


def _condition(name: str, low: float, high: float) -> str:
    if high == np.inf:
        return f"{name} > {low:.8g}"
    return f"{name} <= {high:.8g}" if low == -np.inf else f"{low:.8g} < {name} <= {high:.8g}"
