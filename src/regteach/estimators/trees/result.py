"""A grown tree: its predictions, its rules, and its smaller selves."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regteach.design import Array
from regteach.design.arguments import count
from regteach.display import Summary, number
from regteach.estimators.fit import Fit
from regteach.estimators.path import Path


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
        X, cases = X[:, self.design.intercept :], {0: np.arange(len(X))}
        for k, split in enumerate(self.splits):
            here = cases.pop(split.node)
            left = X[:, split.column].take(here) <= split.cut
            cases[2 * k + 1], cases[2 * k + 2] = here.compress(left), here.compress(~left)
        fitted = np.empty(len(X))
        for leaf, here in cases.items():
            fitted[here] = self.means[leaf]
        return fitted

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
        names = self.design.names[self.design.intercept :]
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
