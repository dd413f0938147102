"""Explorers for lecture 15: random shadows, a moving one, and a curve that holds many."""

from functools import lru_cache

import numpy as np
from scipy.special import chdtr

from regteach import datasets
from regteach.design import Array
from regteach.design.scaling import center_and_scale
from regteach.estimators.reduction.andrews import andrews
from regteach.estimators.reduction.random_projection import jl_dimension
from regteach.explore.controls import log_slider, resample, slider
from regteach.explore.engine import Explorer
from regteach.explore.picture import panels, styled
from regteach.explore.touring import tour
from regteach.plots.groups import each_group, read_groups
from regteach.plots.profiles import andrews_curves
from regteach.plots.style import FIT, GUIDE, TRUTH


@styled
def projection_distortion() -> Explorer:
    """What a random projection to k dimensions does to the distances between 83 tumours."""
    X = datasets.load("khan").drop(columns=["tumour", "train"]).to_numpy()
    n, ks = len(X), np.round(2 ** np.arange(1, 11.1, 0.5)).astype(int)
    i, j = np.triu_indices(n, 1)
    # A normal matrix looks the same from every rotation, so n coordinates can stand for all p.
    T = np.linalg.qr(X.T).R.T

    def squared_distances(G: Array) -> Array:
        return G[..., i, i] + G[..., j, j] - 2 * G[..., i, j]

    before = squared_distances(T @ T.T)

    @lru_cache(maxsize=2)
    def ratios(seed: int) -> Array:
        """A row for each k. A larger projection keeps the columns of the smaller ones."""
        scores = T @ np.random.default_rng(seed).standard_normal((n, ks[-1]))
        G = np.cumsum([block @ block.T for block in np.split(scores, ks[:-1], axis=1)], axis=0)
        return squared_distances(G) / ks[:, None] / before

    figure, (left, right) = panels(2)
    edges = np.linspace(0, 2.5, 101)
    middles = (edges[1:] + edges[:-1]) / 2
    (bars,) = left.plot(middles, middles, **FIT, drawstyle="steps-mid", label="these tumours")
    (law,) = left.plot(middles, middles, **TRUTH, label="chi-square / k")
    left.set(xlim=(0, 2.5), ylim=(0, 1.8), yticks=[], xlabel="squared distance, after / before")
    left.set(ylabel="pairs (rescaled)", title="All 3,403 pairs")
    eps = np.linspace(0.13, 0.99, 60)
    bound = GUIDE | {"color": "black", "linewidth": 1.5}
    right.plot([jl_dimension(n, each) for each in eps], eps, **bound, label="95% guarantee")
    (worst,) = right.loglog(ks, ks, **FIT)
    (now,) = right.plot([], [], "ko", markersize=6)
    right.set(
        xlim=(1.8, 2400), ylim=(0.05, 15), xlabel="dimensions kept, k", ylabel="largest error"
    )
    right.set(title="The worst pair")
    right.set_yticks([0.1, 0.3, 1, 3, 10], ["10%", "30%", "100%", "300%", "1000%"])
    figure.legend(loc="outside lower center", ncols=3)

    def update(k: float, seed: int) -> str:
        m = int(np.abs(np.log(ks / k)).argmin())
        row, errors = ratios(seed)[m], np.abs(ratios(seed) - 1).max(axis=1)
        shares = np.diff(chdtr(ks[m], ks[m] * edges))
        bars.set_ydata(np.histogram(row, edges)[0] / len(row) / shares.max())
        law.set_ydata(shares / shares.max())
        worst.set_ydata(errors)
        now.set_data([ks[m]], [errors[m]])
        return (
            f"With k = {ks[m]}, squared distances are multiplied by between {row.min():.2f} and "
            f"{row.max():.2f}. The median error is {np.median(np.abs(row - 1)):.0%}."
        )

    controls = {
        "k": log_slider("dimensions kept, k", 2, 2048, 32, np.log10(2) / 2),
        "seed": resample("New projection"),
    }
    alt = (
        "Left: a histogram of the factors by which squared distances change, with its chi-square "
        "law. Right: the worst error against the dimension, below the Johnson-Lindenstrauss bound."
    )
    return Explorer(figure, update, [bars, law, worst, now], controls, alt)


def olive_tour() -> Explorer:
    """A grand tour of eight fatty acids in 572 olive oils, coloured by region."""
    return tour(datasets.load("olive"), "region", rng=15)


@styled
def andrews_section() -> Explorer:
    """Andrews curves of the olive oils, and the projection that they make at one value of t."""
    olive = datasets.load("olive")
    design = read_groups(olive, "region", "raise")
    Z, *_ = center_and_scale(design)
    jitter = design.y + np.random.default_rng(0).uniform(-0.3, 0.3, design.n)

    figure, (left, middle, right) = panels(3, height=3.8, width_ratios=[3.2, 1, 1.2])
    andrews_curves(olive, "region", left)
    left.set_ylim(-11, 11)
    (cut,) = left.plot([0, 0], [-11, 11], color="black", linewidth=1.5)
    strips = []
    for rows, look in each_group(design):
        look |= {"linestyle": "none", "markersize": 3, "markeredgewidth": 0, "alpha": 0.7}
        strips.append((rows, middle.plot(jitter[rows], jitter[rows], **look)[0]))
    middle.set(ylim=(-11, 11), xticks=[], yticks=[], xlabel="the section")
    places = np.arange(Z.shape[1])
    right.axvline(0, **GUIDE)
    (weights,) = right.plot(places, places, "ko", markersize=5)
    right.set_yticks(places, design.predictor_names)
    right.set(xlim=(-1.15, 1.15), ylim=(len(places) - 0.5, -0.5), xlabel="its weights")

    def update(t: float) -> str:
        w = andrews(np.eye(len(places)), t)[:, 0]
        heights = Z @ w
        cut.set_xdata([t, t])
        weights.set_xdata(w)
        for rows, strip in strips:
            strip.set_ydata(heights[rows])
        within = sum(len(rows) * heights[rows].var() for rows, _ in strips) / design.n
        return (
            f"The regions account for {1 - within / heights.var():.0%} of this section's variance."
        )

    alt = (
        "Left: Andrews curves of the olive oils, cut by a vertical line. Middle: the heights at "
        "that cut, by region. Right: the weight that the cut gives each fatty acid."
    )
    moving = [cut, weights, *(strip for _, strip in strips)]
    return Explorer(figure, update, moving, {"t": slider("t", -3.14, 3.14, 0.0, 0.02)}, alt)
