"""Cross-validation, for any method that has a path."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from regteach.design import Array, Data, Missing
from regteach.design.arrays import FITS_IN_CACHE
from regteach.design.model import Seed
from regteach.estimators.path import Path
from regteach.estimators.threads import one_thread
from regteach.estimators.validation.folds import Fold, Folds, read_folds
from regteach.estimators.validation.result import CrossValidation
from regteach.progress_bar import progress


def fold_error(method: Callable[..., Path], whole: Path, fold: Fold, grid: Array) -> Array:
    """The mean squared error on the test cases at each value, NaN where the fold has no fit.

    The method is handed the raw training rows and nothing else. Whatever it learns, centres and
    scales included, it learns from them.
    """
    design = whole.design
    known, new = design.split(*fold)
    path = method(whole.as_input(known), design.y[fold.train], intercept=design.intercept)
    reached, error = path.reaches(grid), np.full(len(grid), np.nan)
    if reached.any():
        predicted = path.predictions(new, grid[reached])
        error[reached] = np.mean((design.y[fold.test, None] - predicted) ** 2, axis=0)
    return error


def cross_validate(
    method: Callable[..., Path],
    X: Data,
    y: Data,
    folds: Folds = 10,
    *,
    grid: Data = None,
    rng: Seed = 0,
    intercept: bool = True,
    missing: Missing = "raise",
    **options: Any,
) -> CrossValidation:
    r"""Estimate the prediction error along a path, and choose the tuning parameter.

    .. math:: CV(\lambda) = \frac1n \sum_k \sum_{i \in F_k} (y_i - \hat f^{-k}_\lambda(x_i))^2

    Parameters
    ----------
    method : function
        One that returns a path, such as `ridge_path`, `pcr_path` or `lasso_path`.
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    folds : int, or (train, test) pairs of row positions
        K random folds. For cases in time order, pass the pairs from `rolling_origin`.
    grid : (k,) array, optional
        The values to try, in place of the path's own. Every fold uses the same ones.
    rng : seed or Generator
        Deals the cases into folds.
    **options
        Passed on to the method, such as ``standardize=False``.

    Returns
    -------
    CrossValidation
        The curve, the values `best` and `one_se`, and the fits to all the cases at those values.

    Examples
    --------
    >>> import regteach as rt
    >>> gasoline = rt.datasets.load("gasoline")
    >>> X, y = gasoline.drop(columns="octane"), gasoline.octane
    >>> cv = cross_validate(rt.pcr_path, X, y, grid=[1, 2, 5])
    >>> cv.best
    5
    """
    whole = _whole_path(method, X, y, intercept=intercept, missing=missing, **options)
    splits = read_folds(folds, whole.design, rng)
    values = np.unique(whole.read_values(grid))
    values = values[::-1] if whole.is_penalty else values  # the simplest fit first

    with_options = partial(method, **options)
    steps = progress(splits, len(splits), "Cross-validating")
    with one_thread(whole.design.X.size, FITS_IN_CACHE):
        errors = np.array([fold_error(with_options, whole, fold, values) for fold in steps])
    reached = ~np.isnan(errors).any(axis=0)
    if not reached.all() and (grid is not None or not reached.any()):
        raise ValueError(
            f"{whole.parameter} = {values[~reached][0]} has no fit on the training cases of "
            "some fold. Leave it out of the grid, or train on more cases."
        )
    return CrossValidation(whole, splits, values[reached], errors[:, reached])


def _whole_path(method: Any, *data: Data, **options: Any) -> Path:
    """The path through all the cases. Passing `ridge` for `ridge_path` is an easy slip."""
    returns = getattr(method, "__annotations__", {}).get("return")
    gives_one_fit = isinstance(returns, type) and not issubclass(returns, Path)
    path = method(*data, **options) if callable(method) and not gives_one_fit else None
    if not isinstance(path, Path):
        raise ValueError(
            "method must return a path, as rt.ridge_path, rt.pcr_path and rt.lasso_path do. "
            "To judge a single fit, use rt.backtest."
        )
    return path
