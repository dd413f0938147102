"""A fitted support vector machine: its predictions, support vectors and certificate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regteach.design import Array, Data
from regteach.design.scaling import Scaling
from regteach.display import Summary, number
from regteach.estimators.classification.rule import Rule
from regteach.estimators.kernels import Kernel


@dataclass(frozen=True, eq=False)
class Duel:
    """The machine for two classes: its support vectors' rows, their a, and its certificate."""

    negative: int
    positive: int
    rows: np.ndarray
    a: Array
    b: float
    primal: float
    dual: float
    converged: bool


@dataclass(frozen=True, eq=False, repr=False)
class Machine(Rule):
    """A fitted SVM. With more than two classes, tables have a column for each pair."""

    kernel: Kernel
    cost: float
    scaling: Scaling
    duels: list[Duel]

    def values_at(self, X: Array) -> Array:
        """f at rows laid out like ``design.X``, with a row for each pair of classes."""
        if self.kernel.name == "linear":
            return self._B @ X.T
        Z, (_, vectors, A) = self.scaling.apply(X[:, 1:]), self._expansion
        step = max(2**18 // len(vectors), 256)  # so the kernel matrix is never held whole
        parts = [A @ self.kernel(Z[i : i + step], vectors).T for i in range(0, len(Z) or 1, step)]
        return np.concatenate(parts, axis=1) + [[duel.b] for duel in self.duels]

    def scores_at(self, X: Array) -> Array:
        """The votes for each class."""
        votes = np.zeros((len(self.classes), len(X)))
        for duel, f in zip(self.duels, self.values_at(X), strict=True):
            votes[duel.positive] += f > 0
            votes[duel.negative] += f <= 0
        return votes

    def decision(self, new: Data = None) -> pd.Series | pd.DataFrame:
        """f at new cases. It is positive for the later class, and is not a probability."""
        X, index = self.design.encode(new)
        return self._by_pair(self.values_at(X), index, "decision")

    @cached_property
    def _expansion(self) -> tuple[np.ndarray, Array, Array]:
        """The support vectors' positions, their scaled rows, and each machine's a on them."""
        rows = np.unique(np.concatenate([duel.rows for duel in self.duels]))
        A = np.zeros((len(self.duels), len(rows)))
        for a, duel in zip(A, self.duels, strict=True):
            a[np.searchsorted(rows, duel.rows)] = duel.a
        return rows, self.scaling.apply(self.design.predictors[rows]), A

    @cached_property
    def _B(self) -> Array:
        _, vectors, A = self._expansion
        B = self.scaling.original(A @ vectors)
        B[:, 0] += [duel.b for duel in self.duels]
        return B

    @property
    def coef(self) -> pd.Series | pd.DataFrame:
        """The intercept and slopes of f in the original units, for the linear kernel."""
        if self.kernel.name != "linear":
            raise AttributeError(f"A {self.kernel.name} kernel has no coef. See alpha, decision().")
        return self._by_pair(self._B, self.design.names, "coef")

    @property
    def support(self) -> pd.Index:
        """The labels of the cases with a positive multiplier."""
        return self.design.index[self._expansion[0]]

    @property
    def alpha(self) -> pd.Series | pd.DataFrame:
        """The support vectors' multipliers. Every other case has 0."""
        return self._by_pair(np.abs(self._expansion[2]), self.support, "alpha")

    @property
    def primal(self) -> float:
        return sum(duel.primal for duel in self.duels)

    @property
    def dual(self) -> float:
        return sum(duel.dual for duel in self.duels)

    @property
    def gap(self) -> float:
        """No rule can have an objective lower than `primal` by more than this."""
        return max(self.primal - self.dual, 0.0)

    @property
    def converged(self) -> bool:
        return all(duel.converged for duel in self.duels)

    def _by_pair(self, values: Array, index: pd.Index, name: str) -> pd.Series | pd.DataFrame:
        if len(values) == 1:
            return pd.Series(values[0], index, name=name, copy=True)
        pairs = [f"{self.classes[d.positive]} vs {self.classes[d.negative]}" for d in self.duels]
        return pd.DataFrame(values.T, index, pairs, copy=True)

    def summary(self) -> Summary:
        linear, name = self.kernel.name == "linear", self.kernel.name
        method = f"Support vector machine, {name} kernel, cost {number(self.cost)}"
        method += "" if linear else f", gamma {number(self.kernel.gamma)}"
        parts = [f"Positive values favour {self.classes[1]}."] if len(self.duels) == 1 else []
        parts += [pd.DataFrame(self.coef)] if linear else []
        parts += [
            f"{len(self.support)} support vectors. Objective {number(self.primal)}, duality gap "
            f"{self.gap:.2g}{'' if self.converged else ': not converged'}.",
            self.error_note(),
        ]
        return Summary(self.heading(method), parts)
