"""Refuse missing and infinite values, in as few passes over the data as can be."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from regteach.design.arrays import Array
from regteach.design.model import Columns, Design, column_names
from regteach.errors import listing


def require_finite(columns: Columns, argument: str, advice: str = "") -> None:
    """Raise an error that names each column with missing or infinite values, and counts them."""
    values = columns.values
    if values.flags.forc and not 10_000 < values.size < 2**17:
        total = np.vdot(flat := values.ravel("K"), flat)
    else:  # BLAS would wake its threads, which then spin for longer than they worked
        total = np.einsum("ij->", values)
    if math.isfinite(total):
        return  # a finite sum settles it in one quick pass
    if (finite := np.isfinite(values)).all():
        return
    counts = (~finite).sum(axis=0)
    if columns.labels is None and len(counts) == 1:
        where = str(counts[0])
    else:
        names: Any = columns.labels or column_names(len(counts))
        where = listing(f"{counts[j]} in column {names[j]!r}" for j in np.flatnonzero(counts))
    raise ValueError(f"{argument} has missing (NaN) or infinite values: {where}.{advice}")


@np.errstate(invalid="ignore", over="ignore")
def has_finite_means(design: Design) -> bool:
    """If it has, then all of X is finite."""
    return math.isfinite(np.add.reduce(design.means))


def checked_product(columns: Columns, multiply: Callable[[Array], Array]) -> Array:
    """``multiply(X)``, a result that contains X b, for new cases X that must be finite.

    NaN or infinity in X shows in X b, even if multiplied by 0. So a large X is seldom read twice.
    """
    if columns.values.size > 50_000:
        with np.errstate(invalid="ignore"):
            result = multiply(columns.values)
        if np.isfinite(result).all():
            return result
    require_finite(columns, "new")
    return multiply(columns.values)
