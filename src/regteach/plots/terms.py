"""One panel for each term of a fit: residual plots, added-variable plots and leverage plots.

Each takes the names to draw, all by default, and returns its axes.
"""

from collections.abc import Iterable, Sequence
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from regteach.design import Array
from regteach.diagnostics.partial import added_term, added_variable
from regteach.diagnostics.specification import curvature_tests
from regteach.errors import suggest
from regteach.estimators.linear.cases import Cases
from regteach.estimators.linear.ols import ols
from regteach.estimators.linear.result import LeastSquaresFit
from regteach.plots.marks import SMOOTH, cloud, name_extremes, panel_for_each, remark
from regteach.plots.style import FIT, GUIDE, literal

Names = str | Sequence[str] | None


def residual_plots(
    fit: LeastSquaresFit, terms: Names = None, axs: Any = None, *, labels: int = 1
) -> Any:
    """Residuals against each term and against the fit, with a parabola and the test of curvature.

    A term of several columns, such as a factor, is drawn at its contribution to the fit.
    """
    cases, design, tests = Cases(fit), fit.design, curvature_tests(fit)

    def draw(term: str | None, ax: Axes) -> None:
        if term is None:
            x, name, test = cases.fitted, "fitted value", tests.iloc[-1]
        else:
            X, name, test = design.X[cases.rows, design.terms[term]], term, tests.loc[term]
            x = X[:, 0] if X.shape[1] == 1 else X @ np.nan_to_num(fit.b[design.terms[term]])
            name += "" if X.shape[1] == 1 else ": its part of the fit"
        ax.axhline(0, **GUIDE)
        cloud(ax, x, cases.e)
        if np.isnan(test.t):
            ax.set_title(fill(f"no test: {test.note}", 32), fontsize=8)
        else:
            ax.plot(*_parabola(x, cases.e), **SMOOTH)
            kind = "Tukey" if term is None else "curvature"
            ax.set_title(f"{kind} p = {test.p_value:.2g}", fontsize=9)
        ax.set(xlabel=literal(name), ylabel="residual")
        name_extremes(ax, x, cases.e, cases.index, labels, np.abs(cases.e), np.abs(x - x.mean()))

    return panel_for_each([*_chosen(terms, design.terms), None], draw, axs)


def added_variable_plots(
    fit: LeastSquaresFit, columns: Names = None, axs: Any = None, *, labels: int = 1
) -> Any:
    """The response against each column, both given the others. The slope is the coefficient."""
    design = fit.design

    def draw(column: str, ax: Axes) -> None:
        ax.set(xlabel=literal(f"{column} | others"), ylabel=literal(f"{design.response} | others"))
        if column in fit.aliased:
            return remark(ax, "aliased: it adds nothing")
        _partial(ax, added_variable(fit, column), fit.coef[column], labels)
        ax.set_title(f"slope {fit.coef[column]:.3g}", fontsize=9)

    everything = design.predictor_names if columns is None else design.names
    return panel_for_each(_chosen(columns, everything), draw, axs)


def leverage_plots(
    fit: LeastSquaresFit, terms: Names = None, axs: Any = None, *, labels: int = 1
) -> Any:
    """Residuals without each term, against what it adds to the fit. A factor takes one panel.

    The distance from the sloping line is the residual with the term, and from the flat one without.
    """
    design = fit.design

    def draw(term: str, ax: Axes) -> None:
        ax.set(xlabel=literal(f"added by {term}"), ylabel=literal(f"{design.response} | others"))
        if np.isnan(fit.b[design.terms[term]]).all():
            return remark(ax, "aliased: it adds nothing")
        _partial(ax, added_term(fit, term), 1, labels)

    return panel_for_each(_chosen(terms, design.terms), draw, axs)


def _partial(ax: Axes, points: pd.DataFrame, slope: float, labels: int) -> None:
    """Name the cases furthest from the line, and those furthest along it."""
    x, y = points.to_numpy().T
    ends = np.array([x.min(), x.max()])
    ax.axhline(0, **GUIDE)
    cloud(ax, x, y)
    ax.plot(ends, slope * ends, **FIT)
    name_extremes(ax, x, y, points.index, labels, np.abs(y - slope * x), np.abs(x))


def _parabola(x: Array, e: Array) -> tuple[Array, Array]:
    u, grid = (x - x.min()) / np.ptp(x), np.linspace(0, 1, 60)
    curve = ols(np.column_stack([u, u**2]), e).mean_at(np.vander(grid, 3, increasing=True))
    return x.min() + grid * np.ptp(x), curve


def _chosen(names: Names, known: Iterable[str]) -> list[str]:
    known = list(known)
    chosen = known if names is None else [names] if isinstance(names, str) else list(names)
    for name in chosen:
        if name not in known:
            raise ValueError(f"The fit has nothing named {name!r}. {suggest(name, known)}")
    return chosen
