"""Read data that has gaps, and refuse what a normal model for the gaps cannot serve."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design, make_design
from regteach.design.columns import as_frame
from regteach.errors import listing
from regteach.estimators.bayes.prior import spreads

MOST_COLUMNS = 200


def incomplete_design(X: Data, y: Data, intercept: bool = True) -> Design:
    """A design that keeps its NaN."""
    design = make_design(X, y, intercept=intercept, allow_nan=True)
    if design.formula is not None:
        _require_plain_gaps(design, as_frame(y, "The second argument"))
    return design


def _require_plain_gaps(design: Design, data: pd.DataFrame) -> None:
    """A formula's columns must have just the data's gaps, and each gap must appear only once."""
    terms = {name: design.X[:, columns] for name, columns in design.terms.items()}
    absent: dict[str, np.ndarray] = {}
    users: dict[str, list[str]] = defaultdict(list)
    for term, values in (terms | {design.response: design.y[:, None]}).items():
        sources = [term] if term in data else [v for v in data if _mentions(term, v)]
        absent |= {v: data[v].isna().to_numpy() for v in sources}
        expected = np.any([absent[v] for v in sources], axis=0)
        if wrong := np.count_nonzero(np.isnan(values).any(axis=1) != expected):
            raise ValueError(
                f"{term} hides a missing value, or is undefined for an observed one, in {wrong} "
                "cases. Make that column in the data first, with NaN just where it is missing."
            )
        for variable in sources:
            users[variable] += [term] * values.shape[1]
    for variable, columns in users.items():
        if len(columns) > 1 and absent[variable].any():
            raise ValueError(
                f"{variable!r} has gaps and enters {len(columns)} columns, through "
                f"{listing(dict.fromkeys(columns))}. They would be filled in as if they were "
                "separate variables, which biases the fit. Use one column, or drop those cases."
            )


def _mentions(term: str, variable: object) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(str(variable))}(?![\w.(])", term))


def centered(
    columns: Sequence[Array], names: Sequence[str], center: bool = True
) -> tuple[Array, Array, Array]:
    """Z = [1, columns] less its origin, that origin, and the spread of each column about it."""
    if len(names) > MOST_COLUMNS:
        raise ValueError(
            f"A model for missing values takes at most {MOST_COLUMNS} columns; got {len(names)}."
        )
    Z = np.column_stack([np.ones(len(columns[0])), *columns])
    seen = ~np.isnan(Z)
    counts = seen.sum(axis=0)
    if empty := [repr(names[j - 1]) for j in np.flatnonzero(counts == 0).tolist()]:
        raise ValueError(f"Every value is missing in column {listing(empty)}. Leave it out.")
    origin = np.add.reduce(Z, where=seen) / counts * center
    origin[0] = 0.0
    Z -= origin
    return Z, origin, spreads(np.sqrt(np.add.reduce(Z * Z, where=seen) / counts), origin)


def stacked(design: Design) -> tuple[Array, Array, Array]:
    """`centered` for z = (1, x, y). Without an intercept the origin stays at zero."""
    names = [*design.predictor_names, design.response]
    return centered([design.predictors, design.y], names, design.intercept)


def gaps_note(design: Design) -> str:
    """A summary's line on what was missing."""
    absent = np.isnan(np.column_stack([design.X, design.y]))
    counts = zip([*design.names, design.response], absent.sum(axis=0), strict=True)
    where = listing((f"{count} of {name}" for name, count in counts if count), 12)
    complete = np.count_nonzero(~absent.any(axis=1))
    return (
        f"Taken as missing at random: {where} ({complete} complete cases)" if where else "No gaps"
    )
