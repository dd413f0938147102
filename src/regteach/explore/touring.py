"""A grand tour of any table, which plays, pauses and shows its axes."""

import math
import time
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from regteach.design import Array, Data, Design, Missing, Seed
from regteach.design.scaling import center_and_scale
from regteach.estimators.reduction.tour import grand_tour
from regteach.explore.controls import slider
from regteach.explore.engine import Explorer
from regteach.explore.picture import panels, styled
from regteach.plots.fits import segments
from regteach.plots.groups import each_group, group_legend, read_groups
from regteach.plots.style import GREY, GUIDE, literal

# Frames of 18 ms, a little over one refresh of the screen, are those that Chromium drops least.
TICK, FRAMES_A_TICK, STEPS_A_TICK = 0.252, 14, 10
MOST_CASES, MOST_VARIABLES = 100_000, 5_000
MOST_AXES = 10


class Tour(Explorer):
    """An explorer with a `play` button, and `frames`, the (steps + 1, p, 2) views that it shows."""

    dpi = 96  # with more, the browser spends most of a frame decoding and resizing it

    def __init__(self, design: Design, Z: Array, frames: Array) -> None:
        self.frames, self._names = frames, design.predictor_names
        figure, (view, dial) = panels(2, height=4.2, width_ratios=[1, 1.1])
        figure.set_figwidth(7.75)  # blank margins would cost the browser as much as the points
        clouds = []
        for rows, look in each_group(design):
            look |= {"linestyle": "none", "markersize": 4, "markeredgewidth": 0, "alpha": 0.75}
            clouds.append((Z[rows], *view.plot([], [], **look, clip_on=False)))
        reach = 1.05 * max(np.abs(Z @ F).max() for F in frames[::8]) or 1
        view.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", title="The view")
        view.set(xticks=[], yticks=[])
        view.spines[:].set(visible=True, color=GUIDE["color"])
        points = [line for _, line in clouds]
        group_legend(figure, design, points, loc="outside lower center", ncols=4, markerscale=1.5)
        turn_axes, spokes = _axes_dial(dial, self._names, frames)

        def update(step: float) -> None:
            before, after = frames[math.floor(step)], frames[math.ceil(step)]
            F = before + step % 1 * (after - before)
            for cases, line in clouds:
                line.set_data((cases @ F).T)
            turn_axes(F)

        alt = (
            f"Left: {design.n} cases in {Z.shape[1]} dimensions, projected onto a moving plane. "
            "Right: each variable's axis, projected onto the same plane."
        )
        position = slider("step", 0, len(frames) - 1, 0)
        super().__init__(figure, update, [*points, *spokes], {"step": position}, alt)

        # The browser keeps the time, and skips a tick that the kernel is too busy for.
        self.play = widgets.Play(
            max=position.max, step=STEPS_A_TICK, interval=round(1000 * TICK), repeat=True
        )
        self.widget.children[0].children = (self.play, position)
        self._shown, self._pace = 0, FRAMES_A_TICK
        widgets.link((position, "value"), (self.play, "value"))

    def _show(self) -> None:
        """While playing, send the steps since the last picture as one film for the browser to play.

        A picture for each step would cost the browser a request and a layout each time.
        """
        start, last, now = time.monotonic(), self._shown, self.controls["step"].value
        self._shown = now
        with self._drawing, self.image.hold_sync():
            if not (self._update and self.play.playing) or now < last + STEPS_A_TICK:
                self.image.value, self.image.format = self.frame(), "jpeg"
                return
            steps = np.linspace(now - STEPS_A_TICK, now, self._pace + 1)[1:]
            self.image.value = self._picture.film(map(self._update, steps), TICK)
            self.image.format = "png"
        affordable = int(0.9 * TICK * self._pace / (time.monotonic() - start + 1e-6))
        self._pace = min(max(affordable, 1), FRAMES_A_TICK)  # many cases make frames slow to draw

    @property
    def projection(self) -> pd.DataFrame:
        """The frame now in view: each variable's part in the horizontal and the vertical."""
        F = self.frames[self.controls["step"].value]
        return pd.DataFrame(F, self._names, ["horizontal", "vertical"], copy=True)


def _axes_dial(ax: Axes, names: pd.Index, frames: Array) -> tuple[Callable[..., None], list[Any]]:
    """A function that draws the longest rows of a frame as named spokes, and their artists."""
    few = len(names) <= MOST_AXES
    radius = 1 if few else np.linalg.norm(frames[len(frames) // 2 :], axis=2).max()
    turn = np.linspace(0, 2 * np.pi, 120)
    ax.plot(np.cos(turn), np.sin(turn), **GUIDE)
    ax.set(xlim=(-1.35, 1.35), ylim=(-1.35, 1.35), aspect="equal")
    ax.set_title("The axes" if few else f"The {MOST_AXES} longest axes, magnified")
    ax.set_axis_off()
    (spokes,) = ax.plot([], [], color=GREY, linewidth=1)

    # Names are drawn as outlines, since laying out text would take most of a frame's time.
    to_pixels = Affine2D().scale(1 / 72) + ax.figure.dpi_scale_trans
    labels = PathCollection([], offset_transform=ax.transData, facecolor="black", linewidth=0)
    labels.set(transform=to_pixels, clip_on=False)
    ax.add_collection(labels, autolim=False)
    outlines: dict[int, tuple[Path, Array]] = {}

    def outline(j: int, towards: Array) -> Path:
        if j not in outlines:
            text = TextPath((0, 0), literal(names[j].strip()[:24] or "?"), size=9)
            outlines[j] = text, np.array([np.max(text.vertices) / 2, 3])
        path, half = outlines[j]
        return Path(np.asarray(path.vertices) - half + towards * (half + 3), path.codes)

    def update(F: Array) -> None:
        lengths = np.linalg.norm(F, axis=1)
        shown = np.argsort(-lengths)[:MOST_AXES]
        tips = F[shown] / np.maximum(radius, lengths[shown, None])
        spokes.set_data(*segments(0, 0, *tips.T))
        named = shown[lengths[shown] > 0.15 * min(radius, lengths.max())]  # the rest would pile up
        labels.set_offsets(tips[: len(named)])
        labels.set_paths([outline(j, F[j] / lengths[j]) for j in named])

    return update, [spokes, labels]


@styled
def tour(
    X: Data,
    groups: Data = None,
    *,
    steps: int = 1800,
    step: float = 0.02,
    start: Data = None,
    standardize: bool = True,
    rng: Seed = None,
    missing: Missing = "raise",
) -> Tour:
    """Play a grand tour of the numeric columns of X. Pause it, and read ``.projection``.

    Parameters
    ----------
    X : (n, p) array or frame
        From 3 to 5,000 numeric columns, and at most 100,000 cases.
    groups : a column's name, or (n,) labels, optional
        Each group gets a colour and a marker.
    steps, step
        How many moves, and the angle of each in radians. The default lasts under a minute.
    start : (p, 2) array, optional
        Spans the first view of the scaled columns. By default that shows the first two.
    standardize : bool
        Scale each column to variance 1, as well as centring it.

    Examples
    --------
    >>> import regteach as rt
    >>> oils = tour(rt.datasets.load("olive"), "region", rng=0)
    >>> oils.projection.head(3)
                 horizontal  vertical
    palmitic            1.0       0.0
    palmitoleic         0.0       1.0
    stearic             0.0       0.0
    """
    design = read_groups(X, groups, missing)
    n, p = design.predictors.shape
    if n > MOST_CASES or not 3 <= p <= MOST_VARIABLES:
        raise ValueError(
            f"A tour takes 3 to {MOST_VARIABLES:,} numeric columns and at most {MOST_CASES:,} "
            f"cases; X has {p:,} and {n:,}."
        )
    if isinstance(start, pd.DataFrame) and set(start.index) == set(design.predictor_names):
        start = start.loc[design.predictor_names]
    Z, *_ = center_and_scale(design, standardize)
    return Tour(design, Z, grand_tour(p, steps, step, start=start, rng=rng))
