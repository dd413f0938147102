"""Read arrays and frames as numeric columns, and say exactly what is wrong with bad ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regteach.design.arrays import Array
from regteach.design.finite import require_finite
from regteach.design.model import Classes, Columns, Data, column_names
from regteach.errors import listing, suggest

FACTOR_ADVICE = "To use a predictor as a factor, name it in a formula."


def read_columns(data: Data, argument: str) -> Columns:
    """Any table of numbers as an (n, p) array. One-dimensional data is one column."""
    if type(data) is np.ndarray:
        return _read_array(data, argument)
    if isinstance(data, Columns):
        return data
    if data is None:
        raise ValueError(f"{argument} is missing.")
    if isinstance(data, Mapping):
        data = as_frame(data, argument)
    if isinstance(data, pd.DataFrame):
        require_unique(data.columns, argument)
        return Columns(_numbers(data, argument), data.columns.tolist(), data.index)
    if isinstance(data, pd.Series):
        labels = None if data.name is None else [data.name]
        return Columns(_numbers(data, argument).reshape(-1, 1), labels, data.index)
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(float), np.nan)
    try:
        values = np.asarray(data)
    except ValueError:
        raise ValueError(f"The rows of {argument} have different lengths.") from None
    return _read_array(values, argument, type(data).__name__)


def _read_array(values: NDArray[Any], argument: str, kind: str = "number") -> Columns:
    if values.ndim not in (1, 2):
        got = f"shape {values.shape}" if values.ndim else f"one {kind}"
        raise ValueError(f"{argument} must be a vector or a matrix with a row a case; got {got}.")
    values = values[:, None] if values.ndim == 1 else values
    if values.dtype.kind not in "fiub":
        values = _numbers(pd.DataFrame(values, columns=column_names(values.shape[1])), argument)
    return Columns(values)


def read_matrix(data: Data, argument: str) -> Array:
    """A finite float matrix with at least one row. It may be the user's memory: do not write."""
    columns = read_columns(data, argument)
    if not columns.values.size:
        raise ValueError(f"{argument} is empty: it has shape {columns.values.shape}.")
    require_finite(columns, argument)
    return np.asarray(columns.values, float)


def read_vector(data: Data, argument: str) -> Columns:
    """One column of numbers, of shape (n,) or (n, 1)."""
    columns = read_columns(data, argument)
    if columns.values.shape[1] != 1:
        raise ValueError(f"{argument} must be one column; it has shape {columns.values.shape}.")
    return columns


def read_classes(data: Data, argument: str) -> tuple[Columns, Classes]:
    """Labels of any type as their positions among the sorted classes, NaN where missing."""
    if not (shape := np.shape(data)) or shape[1:] not in ((), (1,)):
        raise ValueError(f"{argument} must be one column of labels; it has shape {shape}.")
    few = type(data) is np.ndarray and len(data) < 10_000  # then numpy is quicker than pandas
    if few and data.dtype.kind in "fiub" and not np.count_nonzero(data != data):  # no NaN
        classes = np.unique(data)
        return Columns(classes.searchsorted(data.reshape(-1, 1))), classes
    labels = pd.DataFrame(data).iloc[:, 0]
    codes, classes = pd.factorize(labels, sort=True)
    values = np.where(codes < 0, np.nan, codes)[:, None]
    if isinstance(data, pd.Series | pd.DataFrame):
        return Columns(values, [labels.name or argument], labels.index), classes
    return Columns(values), pd.Index(classes)


def read_like(new: Data, labels: Sequence[Any] | None, p: int, check: bool = True) -> Columns:
    """New cases for a model with p predictors: by name if both have names, else by position.

    Only a caller that goes on to `checked_product` may decline the `check` for NaN.
    """
    if labels is not None and isinstance(new, pd.Series) and set(labels) <= set(new.index):
        new = new.to_frame().T.infer_objects()  # one row of a frame
    if labels is not None and isinstance(new, pd.DataFrame | Mapping):
        new = select(as_frame(new, "new"), labels, "new")
    dimensions = np.ndim(new)
    columns = read_columns(new if dimensions or isinstance(new, Mapping) else [new], "new")
    if p > 1 and dimensions == 1 and len(columns.values) == p:
        columns = Columns(columns.values.T)  # one case
    if columns.values.shape[1] != p:
        raise ValueError(
            f"new has shape {np.shape(new)}, but the model has {p} predictors: "
            "pass one column for each, without the intercept's."
        )
    if check:
        require_finite(columns, "new")
    return columns


def as_frame(data: Data, argument: str) -> pd.DataFrame:
    """A DataFrame, from one or from a dict of columns or of single values."""
    if isinstance(data, pd.DataFrame):
        return data
    if not isinstance(data, Mapping):
        raise ValueError(
            f"{argument} must be a DataFrame or a dict of columns, to go with a formula; "
            f"got {type(data).__name__}."
        )
    return pd.DataFrame([data] if all(np.ndim(v) == 0 for v in data.values()) else data)


def select(frame: pd.DataFrame, labels: Sequence[Any], argument: str) -> pd.DataFrame:
    """The named columns of a frame, in that order."""
    present = frame.columns.tolist()
    if present == list(labels):
        return frame
    for label in labels:
        if label not in frame.columns:
            raise ValueError(f"{argument} has no column {label!r}. {suggest(label, present)}")
    return frame[list(labels)]


def require_unique(labels: pd.Index, argument: str) -> None:
    if not labels.is_unique:
        repeated = listing(map(repr, labels[labels.duplicated()].unique()))
        raise ValueError(f"{argument} has more than one column named {repeated}.")


def stray_text(column: pd.Series) -> pd.Series:
    """The entries that are present and do not read as numbers."""
    present = column.dropna().astype(object)
    return present[pd.to_numeric(present, errors="coerce").isna()]


def _numbers(data: pd.DataFrame | pd.Series, argument: str) -> NDArray[Any]:
    values = data.to_numpy()
    if values.dtype.kind in "fiub":
        return values
    for name, column in pd.DataFrame(data).items():
        where = f"Column {name!r} of {argument}" if data.ndim == 2 else argument
        if column.dtype.kind in "cmM":
            raise ValueError(f"{where} holds {column.dtype} values; convert them to real numbers.")
        if column.dtype.kind not in "fiub" and len(text := stray_text(column)):
            advice = "Correct it, or use a classifier." if argument == "y" else FACTOR_ADVICE
            raise ValueError(
                f"{where} must be numeric, but holds text such as {text.iloc[0]!r} "
                f"(row {text.index[0]}). {advice}"
            )
    return np.where(pd.isna(values), np.nan, values).astype(float)
