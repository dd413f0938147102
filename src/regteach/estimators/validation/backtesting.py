"""Refit a whole procedure in each fold, and keep what it predicted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design, make_design
from regteach.design.model import Seed
from regteach.display import Result, Summary, number
from regteach.estimators.validation.folds import Fold, Folds, read_folds
from regteach.progress_bar import progress


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(Result):
    """The result of `backtest`: each fold's fit, and its predictions end to end."""

    design: Design
    folds: list[Fold]
    fits: list[Any]
    y_hat: Array

    @cached_property
    def tested(self) -> Any:
        """The position of the case behind each prediction."""
        return np.concatenate([fold.test for fold in self.folds])

    @property
    def predicted(self) -> pd.Series:
        return pd.Series(self.y_hat, self.design.index[self.tested], name="predicted", copy=True)

    @property
    def errors(self) -> pd.Series:
        """Observed minus predicted."""
        return (self.design.y[self.tested] - self.predicted).rename("error")

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))

    @property
    def coefs(self) -> pd.DataFrame:
        """Each fold's coefficients, labelled by its first test case."""
        rows = [np.asarray(getattr(fit, "fit", fit).coef) for fit in self.fits]
        first = [fold.test[0] for fold in self.folds]
        return pd.DataFrame(rows, self.design.index[first], self.design.names)

    def summary(self) -> Summary:
        title = f"Backtest of {self.design.formula or self.design.response}"
        counts = f"{len(self.y_hat)} predictions from {len(self.folds)} fits"
        return Summary(title, [f"Root mean squared error {number(self.rmse)}, over {counts}"])


def backtest(
    method: Callable[..., Any], X: Data, y: Data, folds: Folds, *, rng: Seed = 0, **options: Any
) -> Backtest:
    """Predict each fold's test cases by ``method(X[train], y[train]).predict(X[test])``.

    A method that tunes itself by `cross_validate` does so on the training cases alone, so the
    errors judge the tuning as well as the fit.

    Parameters
    ----------
    method : function
        Takes two arrays and the `options`, and returns anything that has ``predict``.
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    folds : (train, test) pairs of row positions, as from `rolling_origin`, or K for random folds

    Returns
    -------
    Backtest
        `predicted`, `errors`, `rmse`, `fits` and `coefs`.

    Examples
    --------
    >>> import regteach as rt
    >>> test = backtest(rt.ols, [0, 1, 2, 3], [1, 3, 4, 8], rt.rolling_origin(4, window=2))
    >>> test.errors.round(2).to_dict()
    {2: -1.0, 3: 3.0}
    """
    if not callable(method):
        raise ValueError(f"method must be a function such as rt.ols; got {method!r}.")
    intercept, missing = options.get("intercept", True), options.pop("missing", "raise")
    design = make_design(X, y, intercept=intercept, missing=missing)
    if not design.intercept:  # a formula may have declined it
        options["intercept"] = False
    splits, fits, y_hat = read_folds(folds, design, rng), [], []
    for train, test in progress(splits, len(splits), "Backtesting"):
        known, new = design.split(train, test)
        fits.append(method(known, design.y[train], **options))
        if not hasattr(fits[-1], "predict"):
            raise ValueError("method must return a fit. For a path, use rt.cross_validate.")
        y_hat.append(np.asarray(fits[-1].predict(new[:, design.intercept :]), float))
    return Backtest(design, splits, fits, np.concatenate(y_hat))
