"""Columns that let a linear model follow a curve, a season or its own past.

Each function returns a DataFrame with the input's index and no column of ones, and also works
inside a formula: ``"level ~ polynomial(year - 1920, 3)"``.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import cosdg, sindg

from regteach.design.arguments import count
from regteach.design.arrays import Array
from regteach.design.columns import read_vector
from regteach.design.model import Data


def polynomial(x: Data, degree: int) -> pd.DataFrame:
    """The powers x, x^2, ..., x^degree, as an (n, degree) table.

    >>> polynomial([2, 3], 3)
         x  x^2   x^3
    0  2.0  4.0   8.0
    1  3.0  9.0  27.0
    """
    values, name, index = _read(x)
    powers = range(1, count(degree, "degree") + 1)
    return pd.DataFrame({f"{name}^{k}" if k > 1 else name: values**k for k in powers}, index)


def fourier(x: Data, harmonics: int, period: float = 2 * np.pi) -> pd.DataFrame:
    """The waves sin(2 pi k x / period) and cos(2 pi k x / period) for k = 1, ..., harmonics.

    >>> fourier([0, 3], 1, period=12)
       sin1(x)  cos1(x)
    0      0.0      1.0
    1      1.0      0.0
    """
    if not 0 < period < np.inf:
        raise ValueError(f"period must be positive; got {period!r}.")
    values, name, index = _read(x)
    columns = {}
    for k in range(1, count(harmonics, "harmonics") + 1):
        # In degrees the zeros are exact. In radians, the sixth sine of monthly data would be a
        # column of rounding errors, which a fit would take for a predictor.
        angle = 360 * (k * values % period) / period
        columns[f"sin{k}({name})"] = sindg(angle) + 0.0  # adding 0.0 turns -0.0 into 0.0
        columns[f"cos{k}({name})"] = cosdg(angle) + 0.0
    return pd.DataFrame(columns, index)


def lagged(x: Data, lags: int | Iterable[int]) -> pd.DataFrame:
    """The earlier values x[t-1], ..., x[t-lags], or just the lags listed.

    The first rows have no past and hold NaN, so fit with ``missing="drop"``.

    >>> lagged([5, 6, 7], 2)
       x[t-1]  x[t-2]
    0     NaN     NaN
    1     5.0     NaN
    2     6.0     5.0
    """
    values, name, index = _read(x)
    steps = lags if isinstance(lags, Iterable) else range(1, count(lags, "lags") + 1)
    series = pd.Series(values)
    columns = {f"{name}[t-{k}]": series.shift(count(k, "a lag")).to_numpy() for k in steps}
    return pd.DataFrame(columns, index)


def _read(x: Data) -> tuple[Array, str, pd.Index | None]:
    column = read_vector(x, "x")
    return column.values[:, 0].astype(float), str((column.labels or ["x"])[0]), column.index
