"""Assemble a `Design` from whichever form of input the user gave."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from regteach.design.arrays import Array
from regteach.design.columns import (
    as_frame,
    read_classes,
    read_columns,
    read_like,
    read_vector,
    select,
)
from regteach.design.finite import has_finite_means, require_finite
from regteach.design.model import INTERCEPT, Columns, Data, Design, Missing, with_ones


def make_design(
    X: Data,
    y: Data,
    *,
    intercept: bool = True,
    weights: Data = None,
    missing: Missing = "raise",
    classify: bool = False,
    allow_nan: bool = False,
    any_order: bool = False,
) -> Design:
    """Validate and copy a regression's inputs.

    Parameters
    ----------
    X, y
        An (n, p) table and n responses, or a formula and the DataFrame that it refers to.
    intercept
        Whether X gains a column of ones. A formula can also decline it, with ``- 1``.
    weights
        n numbers, none negative; with a formula, also a column's name.
    missing
        Whether a missing or infinite value raises an error, or drops its case.
    classify
        Read y as labels of classes.
    allow_nan
        Keep NaN, for a method that models missing values.
    any_order
        X need not be stored by column, for a method that only centres and multiplies it.
    """
    if missing not in ("raise", "drop"):
        raise ValueError(f'missing must be "raise" or "drop"; got {missing!r}.')
    formula = recipe = classes = kept = relearn = None
    read_new: Callable[..., Columns]
    terms: Mapping[str, slice] | None
    if isinstance(X, str):
        from regteach.design.formula import read_formula

        formula, data = X, as_frame(y, "The second argument")
        text = formula if intercept else f"{formula} - 1"
        table, y, recipe, kept = read_formula(
            text, data, drop=missing == "drop", allow_nan=allow_nan
        )
        intercept, terms, read_new = recipe.intercept, recipe.terms, recipe
        weights = _formula_weights(weights, data, kept)
    else:
        table = read_columns(X, "X")
        terms = table.terms
        read_new = partial(read_like, labels=table.labels, p=table.values.shape[1])
        if intercept and INTERCEPT in (table.labels or ()):
            raise ValueError("X already has a column 'Intercept'. Pass intercept=False to use it.")

    parts = {"X": table}
    if classify:
        parts["y"], classes = read_classes(y, "y")
    else:
        parts["y"] = read_vector(y, "y")
    if weights is not None:
        parts["weights"] = read_vector(weights, "weights")
    cases = _shared_index(parts)
    supplied = len(table.values) if kept is None else len(kept)
    rows = None
    if missing == "drop":
        parts, cases, rows = _complete_cases(parts, cases)
    if recipe and recipe.learnt_from is not None:
        relearn = partial(recipe.relearn, np.arange(len(table.values)) if rows is None else rows)
    if table.values.shape[1] + intercept == 0:
        raise ValueError("The model has no columns: X is empty and there is no intercept.")

    response = _vector(parts["y"])
    if classes is not None and missing == "drop":  # a class may have lost all its cases
        present, codes = np.unique(response, return_inverse=True)
        response, classes = codes.astype(float), classes[present.astype(int)]
    design = Design(
        X=_frozen(with_ones(parts["X"].values, bool(intercept), any_order)),
        y=_frozen(response),
        intercept=bool(intercept),
        response=str((parts["y"].labels or ["y"])[0]),
        read_new=read_new,
        labels=table.labels,
        cases=cases,
        weights=None if weights is None else _frozen(_weights(parts["weights"])),
        formula=formula,
        formula_terms=terms,
        classes=classes,
        dropped=supplied - len(response),
        relearn=relearn,
    )
    if any_order and design.X.size > 10_000 and has_finite_means(design):
        del parts["X"]  # such a method needs the means anyway, so this saves it a pass over X
    else:
        parts["X"] = Columns(design.predictors, table.labels)  # the copy is still in the cache
    _refuse_gaps(parts, allow_nan)
    return design


def design_matrix(formula: str, data: Data, *, missing: Missing = "raise") -> pd.DataFrame:
    """The matrix X that a formula stands for, with its rows and columns labelled.

    >>> design_matrix("y ~ group", {"y": [1, 2, 4], "group": ["a", "b", "b"]})
       Intercept  group[T.b]
    0        1.0         0.0
    1        1.0         1.0
    2        1.0         1.0
    """
    design = make_design(formula, data, missing=missing)
    return pd.DataFrame(design.X, design.index, design.names, copy=True)


def _formula_weights(weights: Data, data: pd.DataFrame, kept: np.ndarray | None) -> Data:
    """The weights of the rows that the formula kept."""
    if isinstance(weights, str):
        weights = select(data, [weights], "data")
    if weights is None or kept is None:
        return weights
    column = read_vector(weights, "weights")
    _shared_index({"data": Columns(kept, index=data.index), "weights": column})
    return column.values[kept]


def _shared_index(parts: dict[str, Columns]) -> pd.Index | None:
    """The index of the pandas inputs, once it is certain that all inputs pair up row by row."""
    first, index, indexed = next(iter(parts)), None, None
    n = len(parts[first].values)
    for argument, part in parts.items():
        if (length := len(part.values)) != n:
            raise ValueError(f"{first} has {n} rows but {argument} has {length}; they must match.")
        if index is None:
            index, indexed = part.index, argument
        elif part.index is not None and not part.index.equals(index):
            raise ValueError(
                f"{indexed} and {argument} have different indexes, so their rows may not "
                "belong together. Align them, or pass .to_numpy() to pair them by position."
            )
    if n == 0:
        raise ValueError(f"{first} has no rows.")
    return None if index is None else index.view()


def _complete_cases(
    parts: dict[str, Columns], cases: pd.Index | None
) -> tuple[dict[str, Columns], pd.Index | None, np.ndarray | None]:
    keep = np.logical_and.reduce([np.isfinite(part.values).all(axis=1) for part in parts.values()])
    if keep.all():
        return parts, cases, None
    if not keep.any():
        raise ValueError("No rows are left once those with missing values are dropped.")
    parts = {argument: Columns(part.values[keep], part.labels) for argument, part in parts.items()}
    rows = np.flatnonzero(keep)
    return parts, pd.Index(rows) if cases is None else cases[rows], rows


def _refuse_gaps(parts: dict[str, Columns], allow_nan: bool) -> None:
    for argument, part in parts.items():
        if allow_nan and argument != "weights":
            part = Columns(np.where(np.isnan(part.values), 0, part.values), part.labels)
        require_finite(part, argument, ' Pass missing="drop" to leave those cases out.')


def _weights(column: Columns) -> Array:
    weights = _vector(column)
    if negative := np.count_nonzero(weights < 0):
        raise ValueError(f"weights must not be negative; {negative} of them are.")
    if not np.count_nonzero(weights):
        raise ValueError("weights are all zero, which leaves no case to fit.")
    return weights


def _vector(column: Columns) -> Array:
    return column.values[:, 0].astype(float)


def _frozen(values: Array) -> Array:
    values.setflags(write=False)
    return values
