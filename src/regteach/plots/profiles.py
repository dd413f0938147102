"""Each case as a line across the page: parallel coordinates and Andrews curves."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from regteach.design import Array, Data, Design, Missing
from regteach.design.scaling import center_and_scale
from regteach.estimators.reduction.andrews import andrews
from regteach.plots.groups import each_group, group_legend, read_groups
from regteach.plots.style import axes, literal

MOST_POINTS = 20_000_000
MOST_LABELS = 30


def parallel_coordinates(
    X: Data, groups: Data = None, ax: Axes | None = None, *, missing: Missing = "raise"
) -> Axes:
    """One upright axis for each numeric column, from its least value to its greatest.

    `groups` is a column's name or one label a case. The axes keep the order of the columns.

    >>> from matplotlib.figure import Figure
    >>> ax = parallel_coordinates({"a": [1, 3], "b": [9, 2]}, ax=Figure().subplots())
    >>> ax.collections[0].get_segments()[0].tolist()
    [[0.0, 0.0], [1.0, 1.0]]
    """
    design = read_groups(X, groups, missing)
    values, p = design.predictors, design.predictors.shape[1]
    if p < 2:
        raise ValueError("Parallel coordinates need at least two numeric columns.")
    _require_size(design.n, p)
    span = np.ptp(values, axis=0)
    heights = np.full(values.shape, 0.5)
    np.divide(values - values.min(axis=0), span, out=heights, where=span > 0)
    ax = _lines(np.arange(p, dtype=float), heights, design, axes(ax))
    named = np.arange(0, p, -(-p // MOST_LABELS))
    ax.set_xticks(named, map(literal, design.predictor_names[named]), rotation=30, ha="right")
    ax.set_yticks([0, 1], ["least", "greatest"])
    ax.set_axisbelow(False)
    ax.grid(axis="x", color="black", linewidth=0.6)
    ax.spines[["left", "bottom"]].set_visible(False)
    return ax


def andrews_curves(
    X: Data,
    groups: Data = None,
    ax: Axes | None = None,
    *,
    standardize: bool = True,
    missing: Missing = "raise",
) -> Axes:
    """Each case's Andrews curve on (-pi, pi), from centred columns scaled to variance 1.

    `groups` is a column's name or one label a case. ``standardize=False`` only centres.

    >>> from matplotlib.figure import Figure
    >>> ax = andrews_curves({"a": [1, 3], "b": [9, 2]}, ax=Figure().subplots())
    >>> len(ax.collections[0].get_segments())
    2
    """
    design = read_groups(X, groups, missing)
    Z, *_ = center_and_scale(design, standardize)
    t = np.linspace(-np.pi, np.pi, 81 + 8 * Z.shape[1])  # over 16 points to the shortest wave
    _require_size(max(Z.shape), len(t))
    ax = _lines(t, andrews(Z, t), design, axes(ax))
    ax.set_xticks([-np.pi, 0, np.pi], ["−π", "0", "π"])
    ax.set(xlabel="t", ylabel="f(t)")
    return ax


def _lines(x: Array, heights: Array, design: Design, ax: Axes) -> Axes:
    """One line for each row of heights, fainter the more there are."""
    points = np.stack(np.broadcast_arrays(x, heights), axis=-1)
    faint = {"alpha": np.clip(7 / np.sqrt(design.n), 0.03, 1), "linewidth": 0.7}
    bundles: list[Artist] = []
    for rows, look in each_group(design):
        del look["marker"]
        bundles.append(ax.add_collection(LineCollection(list(points[rows]), **look, **faint)))
    ax.margins(0.01, 0.03)
    ax.autoscale_view()
    group_legend(ax, design, bundles, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return ax


def _require_size(lines: int, points: int) -> None:
    if lines * points > MOST_POINTS:
        raise ValueError(
            f"This picture needs {lines * points:,} points, and the limit is {MOST_POINTS:,}. "
            "Draw a sample of the cases, or their leading principal components."
        )
