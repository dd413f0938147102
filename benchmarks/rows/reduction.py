"""Dimension reduction and tours.

SIR and PFC are told the dimension, as their peers must be; at 100 x 8, choosing it adds a tenth and
a quarter to their times. No Python peer has principal fitted components, so they race canonical
correlation, which has the same directions; none was found for kernel dimension reduction.
Plots are built and drawn. The tour's row is the mean time between screen updates that bring a new
picture, in Chromium's trace of ten seconds of play in JupyterLab, drawn without a GPU. Recording
the screen instead would take half a core, and on two cores that halves the rate.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.random_projection import GaussianRandomProjection
from statsmodels.multivariate.cancorr import CanCorr
from statsmodels.regression.dimred import SlicedInverseReg

import regteach as rt
from benchmarks import floors
from benchmarks.race import Figure, Race, correlated
from tests.browser.driver import CHROMIUM
from tests.browser.tour import olive_tour


def same_span(ours, theirs):
    return rt.subspace_angle(ours, theirs) < 1e-5


def reductions(X, y):
    size = "{:,} x {}".format(*X.shape)
    peer = {"statsmodels": lambda: SlicedInverseReg(y, X).fit(slice_n=len(y) // 10).params[:, :1]}
    yield Race(f"sir, {size}", lambda: rt.sir(X, y, 1).B, peer, same_span)
    peer = {"statsmodels CanCorr": lambda: CanCorr(np.vander(y, 4)[:, :3], X).x_cancoef[:, :1]}
    yield Race(f"pfc, {size}", lambda: rt.pfc(X, y, 1).B, peer, same_span)


def projecting(X, k):
    def keeps_lengths(*results):
        return all(abs(np.sum(each**2) / np.sum(X**2) - 1) < 0.3 for each in results)

    rng = np.random.default_rng(0)
    size, theirs = "{:,} x {:,} to {}".format(*X.shape, k), GaussianRandomProjection(k)
    ours, peer = rt.random_projection(X, k), {"scikit-learn": lambda: theirs.fit_transform(X)}
    yield Race(
        f"random_projection, {size}",
        lambda: rt.random_projection(X, k).scores(),
        peer,
        keeps_lengths,
        floor=("drawing R and multiplying", lambda: X @ rng.standard_normal(ours.R.shape)),
    )
    peer = {"scikit-learn": lambda: theirs.transform(X)}
    work, floor = f"projecting new cases, {size}", floors.product(X, ours.R)
    yield Race(work, lambda: ours.scores(X), peer, keeps_lengths, floor=floor)


def kernels(X):
    peer = {"scikit-learn": lambda: rbf_kernel(X, gamma=0.05)}
    work = "radial kernel, {:,} x {}".format(*X.shape)
    return Race(work, lambda: rt.kernel_matrix(X, gamma=0.05), peer)


def drawing(name, table):
    def lines_drawn(library):
        ax = FigureCanvasAgg(Canvas()).figure.subplots()
        getattr(library, name)(table, "region", ax=ax)
        ax.figure.canvas.draw()
        bundled = sum(len(bundle.get_paths()) for bundle in ax.collections)
        return bundled + sum(len(line.get_xdata()) > 2 for line in ax.lines)

    peer = {"pandas": lambda: lines_drawn(pd.plotting)}
    return Race(f"{name}, olive", lambda: lines_drawn(rt.plots), peer)


def new_pictures(page, seconds):
    """The times of those screen updates for which Chromium had to decode a picture."""
    browser, timeline = page.context.browser, "disabled-by-default-devtools.timeline"
    browser.start_tracing(page=page, categories=[timeline, f"{timeline}.frame"])
    page.wait_for_timeout(1000 * seconds)
    events = json.loads(browser.stop_tracing())["traceEvents"]
    drawn, decoded = (
        np.sort([(e["ts"] + e.get("dur", 0)) / 1e6 for e in events if e["name"] == name])
        for name in ("DrawFrame", "Decode LazyPixelRef")
    )
    return np.unique(drawn[drawn.searchsorted(decoded[decoded < drawn[-1]])])


def touring():
    with TemporaryDirectory() as folder, olive_tour(Path(folder)) as (page, tour):
        tour.locator(".widget-play button").first.click()
        page.wait_for_timeout(1000)
        times = new_pictures(page, 10)
    return Figure("a frame of the olive tour", np.diff(times).mean(), "30 a second", 1 / 30, 1)


def rows(rng):
    for n, p in [(100, 8), (5000, 20), (200_000, 50)]:
        yield from reductions(*correlated(rng, n, p))
    for n, p, k in [(100, 50, 20), (83, 2308, 300), (5000, 2000, 300)]:
        yield from projecting(rng.normal(size=(n, p)), k)
    for n in (100, 2000):
        yield kernels(rng.normal(size=(n, 20)))
    for name in ("parallel_coordinates", "andrews_curves"):
        yield drawing(name, rt.datasets.load("olive").drop(columns="area"))
    if CHROMIUM:
        yield touring()
