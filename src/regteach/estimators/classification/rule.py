"""What every classifier offers. It gives each class a score, and predicts the highest."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design, Missing, make_design
from regteach.design.arrays import largest
from regteach.design.finite import checked_product
from regteach.design.scaling import require_predictors
from regteach.display import Result, plotter
from regteach.estimators.fit import Fit, linear

MOST_CLASSES = 200

Rows: TypeAlias = Any  # one for each class: an array, or a list whose first row is just 0


def read_labelled(X: Data, y: Data, missing: Missing, **options: Any) -> Design:
    """A design whose response has from 2 to `MOST_CLASSES` classes."""
    design = make_design(X, y, classify=True, missing=missing, **options)
    classes: Any = design.classes
    if len(classes) == 1:
        raise ValueError(
            f"{design.response} has one class only, {classes.tolist()[0]!r}. "
            "A classifier needs cases of at least two."
        )
    if len(classes) > MOST_CLASSES or 10 < len(classes) == design.n:
        raise ValueError(
            f"{design.response} has {len(classes)} different values in {design.n} cases, which "
            f"looks like a measurement. A classifier takes labels of up to {MOST_CLASSES} classes."
        )
    return design


def require_intercept_and_predictors(design: Design) -> None:
    if not design.intercept:
        raise ValueError("This classifier needs its intercept, so remove '- 1' from the formula.")
    require_predictors(design)


def indicators(design: Design) -> Array:
    """A row for each class, with 1 for its own cases and 0 for the rest."""
    return (design.y == np.arange(largest(design.y) + 1)[:, None]).astype(float)


def softmax(scores: Array) -> Array:
    """exp(scores), scaled so that each column sums to 1. The first row of scores is zero."""
    if scores.size and largest(scores) > 80:  # exp could overflow
        P = np.exp(scores - scores.max(axis=0))
    elif scores.size < 1000:
        P = np.exp(scores)
    else:  # worth skipping the zeros
        P = np.empty_like(scores)
        P[0] = 1
        np.exp(scores[1:], out=P[1:])
    P /= np.add.reduce(P)
    return P


def highest(scores: Rows) -> np.ndarray:
    """The row of each column's first maximum. With few rows, ``argmax`` is several times slower."""
    best, top = (scores[1] > scores[0]).view(np.uint8), scores[0]
    for k in range(2, len(scores)):
        top = np.maximum(top, scores[k - 1])
        np.maximum(best, (scores[k] > top) * np.uint8(k), out=best)
    return best


def _look_up(classes: pd.Index, codes: np.ndarray) -> Any:
    """``classes[codes]``. numpy takes half the time for numbers, if it need not check the codes."""
    if isinstance(classes.dtype, np.dtype) and classes.dtype.kind in "fiub":
        return classes.values.take(codes, mode="clip")
    return classes.take(codes)


@dataclass(frozen=True, eq=False, repr=False)
class Rule(Result):
    """A fitted classifier. A subclass defines `scores_at` and `summary`."""

    design: Design

    def scores_at(self, X: Array) -> Array:
        """A (K, m) array of scores, for m rows laid out like ``design.X``."""
        raise NotImplementedError

    @cached_property
    def classes(self) -> pd.Index:
        """The labels in sorted order, or in a categorical's own."""
        return pd.Index(self.design.classes)

    def predict(self, new: Data = None) -> pd.Series:
        """The label of each new case. A tie goes to the earlier class."""
        scores, index = self._scores(new)
        labels = _look_up(self.classes, highest(scores))
        return pd.Series(labels, index, name=self.design.response, copy=False)

    def _scores(self, new: Data) -> tuple[Rows, pd.Index]:
        X, index = self.design.encode(new)
        return self.scores_at(X), index

    @property
    def fitted(self) -> pd.Series:
        return self.predict()

    @property
    def confusion(self) -> pd.DataFrame:
        """The fitted cases, counted by true class (rows) and predicted class (columns)."""
        K, predicted = len(self.classes), highest(self.scores_at(self.design.X))
        counts = np.bincount(K * self.design.y.astype(int) + predicted, minlength=K * K)
        rows, columns = self.classes.rename("true"), self.classes.rename("predicted")
        return pd.DataFrame(counts.reshape(K, K), rows, columns)

    @property
    def training_errors(self) -> int:
        return self.design.n - int(np.trace(self.confusion))

    def plot(self, ax: Any = None) -> Any:
        """The cases over the region of each class, for a rule with two predictors."""
        return plotter("class_regions")(self, ax)

    def heading(self, method: str) -> str:
        return Fit(self.design).heading(method)

    def error_note(self) -> str:
        return f"It misclassifies {self.training_errors} of the cases that it was fitted to."


@dataclass(frozen=True, eq=False, repr=False)
class LogOddsRule(Rule):
    """A rule with log(P(class k | x) / P(first class | x)) = B[k] @ x. Row 0 of B is zero."""

    B: Array

    def scores_at(self, X: Array) -> Array:
        return np.vstack([np.zeros(len(X)), self._log_odds(X)])

    def _log_odds(self, X: Array) -> Array:
        return linear(X, self.B[1:].T).T

    def _scores(self, new: Data) -> tuple[Rows, pd.Index]:
        if new is None:
            return super()._scores(new)
        columns = self.design.read_new(new, check=False)
        return [0.0, *checked_product(columns, self._log_odds)], columns.cases

    @property
    def coef(self) -> pd.Series | pd.DataFrame:
        """The log odds against the first class: with more than two, a column for each other."""
        return self.by_class(self.B[1:], "coef")

    def probabilities(self, new: Data = None) -> pd.DataFrame:
        """A row for each new case and a column for each class."""
        scores, index = self._scores(new)
        P = softmax(np.array(np.broadcast_arrays(*scores)))
        return pd.DataFrame(P.T, index, self.classes, copy=False)

    def by_class(self, values: Array, name: str) -> pd.Series | pd.DataFrame:
        """Label an array shaped like ``B[1:]``."""
        if len(values) == 1:
            return self.design.by_term(values[0], name)
        return pd.DataFrame(values.T, self.design.names, self.classes[1:], copy=True)

    def baseline_note(self) -> str:
        first, *others = self.classes.tolist()
        return f"Log odds of {others[0] if len(others) == 1 else 'each class'} against {first}:"
