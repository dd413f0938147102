"""A first look at a table of data, and a last look at how well a fit predicts it."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from regteach.design import Array, Data
from regteach.design.columns import as_frame, read_columns, read_vector
from regteach.design.finite import require_finite
from regteach.design.model import column_names
from regteach.estimators.fit import Fit
from regteach.plots.style import BLUE, DATA, GUIDE, ORANGE, SKY, VERMILION, axes, literal

MOST_COLUMNS = 15
MARGIN = 0.08  # of each panel's side


def pairs_plot(data: Data, ax: Axes | None = None) -> Axes:
    """Every pair of numeric columns: scatter plots below the diagonal, correlations above it.

    The diagonal has each column's histogram and range. A missing value drops its case only from
    the panels that need it. All panels share one axes, in which each is a unit square.
    """
    table = _numeric(data)
    k, values = table.shape[1], table.to_numpy()
    if ax is None:
        ax = axes(None)
        ax.figure.set(size_inches=(min(1.5 + 0.8 * k, 10),) * 2)
    low, high = table.min().to_numpy(), table.max().to_numpy()
    share = (values - low + (high == low) / 2) / np.where(high > low, high - low, 1)
    place = MARGIN + (1 - 2 * MARGIN) * share
    dots: dict[str, Any] = DATA | {"markersize": 2.5, "rasterized": True}
    correlations = table.corr().to_numpy()
    for j, i in combinations(range(k), 2):  # column j goes across, and column i up
        ax.plot(j + place[:, j], k - 1 - i + place[:, i], **dots)
        _write_correlation(ax, i + 0.5, k - j - 0.5, correlations[i, j])
    for j in range(k):
        counts, edges = np.histogram(place[:, j], 12, (MARGIN - 1e-9, 1 - MARGIN + 1e-9))
        floor = k - 1 - j
        tops = floor + 0.7 * counts / max(counts.max(), 1)
        ax.stairs(tops, j + edges, baseline=floor, fill=True, color=SKY)
        ax.text(j + 0.5, floor + 0.8, f"{low[j]:.3g} to {high[j]:.3g}", ha="center", size=7)
    ax.hlines(range(k + 1), 0, k, color="#cccccc", linewidth=0.8, clip_on=False)
    ax.vlines(range(k + 1), 0, k, color="#cccccc", linewidth=0.8, clip_on=False)
    names, middles = [literal(name) for name in table], np.arange(k) + 0.5
    ax.set_xticks(middles, names, rotation=0 if max(map(len, names)) <= 8 else 45)
    ax.set_yticks(middles, names[::-1])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.set(xlim=(0, k), ylim=(0, k), aspect="equal")
    return ax


def observed_against_fitted(
    fit: Fit, new: Data = None, observed: Data = None, ax: Axes | None = None
) -> Axes:
    """The response against the fitted values, with the line on which the two are equal.

    `new` adds held-out cases. Their responses are `observed`, or else the response's own column.
    """
    name, y = fit.design.response, fit.design.y
    groups: list[tuple[str, Array, Array, dict[str, Any]]] = [
        ("fitted cases", fit.fitted.to_numpy(), y, DATA)
    ]
    if new is not None:
        predicted = fit.predict(new)
        style: dict[str, Any] = DATA | {"color": ORANGE, "marker": "^", "markersize": 6, "alpha": 1}
        observed = _responses(name, new, observed, predicted.index)
        groups.append(("new cases", predicted.to_numpy(), observed, style))
    ax = axes(ax)
    for label, fitted, response, style in groups:
        ax.plot(fitted, response, **style, label=label)
    ax.axline((y.mean(), y.mean()), slope=1, **GUIDE, zorder=3, label="equality")
    ax.set(xlabel=f"fitted {literal(name)}", ylabel=f"observed {literal(name)}")
    ax.legend()
    return ax


def _numeric(data: Data) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame | dict):
        data = as_frame(data, "data").select_dtypes("number")
    columns = read_columns(data, "data")
    n, k = columns.values.shape
    if not n or not 2 <= k <= MOST_COLUMNS:
        raise ValueError(
            f"A pairs plot needs some rows and 2 to {MOST_COLUMNS} numeric columns; got {n} x {k}."
        )
    values = np.where(np.isfinite(columns.values), columns.values, np.nan)
    return pd.DataFrame(values, columns=columns.labels or column_names(k))


def _write_correlation(ax: Axes, x: float, y: float, r: float) -> None:
    text, size = ("", 8) if np.isnan(r) else (f"{r:z.2f}".replace("-", "−"), 8 + 7 * abs(r))
    ax.text(x, y, text, ha="center", va="center", size=size, color=VERMILION if r < 0 else BLUE)


def _responses(name: str, new: Data, observed: Data, cases: pd.Index) -> Array:
    if observed is None:
        if not isinstance(new, pd.DataFrame | dict) or name not in new:
            raise ValueError(f"new has no column {name!r}, so pass its responses as `observed`.")
        observed = as_frame(new, "new")[name]
    column = read_vector(observed, "observed")
    require_finite(column, "observed")
    labelled = column.index is not None and isinstance(new, pd.DataFrame | pd.Series)
    if len(column.values) != len(cases) or (labelled and not cases.equals(column.index)):
        raise ValueError("new and observed must have the same rows, in the same order.")
    return column.values[:, 0]
