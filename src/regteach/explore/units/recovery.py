"""Explorers for lecture 12: how many equations a sparse signal needs, without noise and with it."""

import numpy as np

from regteach.estimators.sparse.homotopy import solve_at
from regteach.explore.controls import choice, slider
from regteach.explore.engine import Explorer
from regteach.explore.picture import panels, styled
from regteach.plots.fits import segments
from regteach.plots.style import FIT, GUIDE, OTHER, PALETTE, TRUTH
from regteach.theory.phase_transition import donoho_tanner, donoho_tanner_curve
from regteach.theory.support_recovery import wainwright


@styled
def recover_a_signal() -> Explorer:
    """Solve n equations in 200 unknowns by least L1 norm and by least L2 norm."""
    p, sizes, rng = 200, np.arange(5, 125, 5), np.random.default_rng(12)
    X, order, places = rng.standard_normal((sizes[-1], p)), rng.permutation(p), np.arange(p)
    heights = rng.choice([-1, 1], p) * rng.uniform(0.5, 1.5, p)
    truths = {k: np.where(order < k, heights, 0) for k in (5, 10, 20, 40)}
    solved = {
        "L1 norm": {k: [solve_at(X[:n], X[:n] @ b, 0) for n in sizes] for k, b in truths.items()},
        "L2 norm": {
            k: [X[:n].T @ np.linalg.solve(X[:n] @ X[:n].T, X[:n] @ b) for n in sizes]
            for k, b in truths.items()
        },
    }

    figure, (left, right) = panels(2, width_ratios=[5, 3])
    (stems,) = left.plot([], [], **(FIT | {"linewidth": 1.2}), label="least L1 norm")
    (rings,) = left.plot([], [], "o", color=TRUTH["color"], markerfacecolor="none", label="truth")
    left.set(xlim=(-2, p + 1), ylim=(-1.9, 1.9), xlabel="j", title="The coefficients")
    curves = {"L1 norm": right.plot([], [], **FIT)[0]}
    curves["L2 norm"] = right.plot([], [], **OTHER, label="least L2 norm")[0]
    here = right.axvline(0, color="black", linewidth=0.8)
    right.set(xlim=(0, 123), ylim=(-0.03, 1.5), xlabel="equations n", title="Relative error")
    figure.legend(loc="outside lower center", ncols=3)

    def update(n: int, k: int, norm: str) -> str:
        beta, i = truths[k], np.abs(sizes - n).argmin()
        for name, curve in curves.items():
            curve.set_data(
                sizes, np.linalg.norm(solved[name][k] - beta, axis=1) / np.linalg.norm(beta)
            )
        b, error = solved[norm][k][i], curves[norm].get_ydata()[i]
        stems.set_data(*segments(places, 0, places, b))
        stems.set_color(curves[norm].get_color())
        rings.set_data(places[beta != 0], beta[beta != 0])
        here.set_xdata([sizes[i]] * 2)
        outcome = "is exact" if error < 1e-9 else f"is off by {error:.0%} of the signal's length"
        return f"From {sizes[i]} equations it has {np.count_nonzero(b)} nonzeros, and {outcome}."

    controls = {
        "n": slider("equations n", 5, 120, 25, 5),
        "k": choice("nonzeros k", truths, 10),
        "norm": choice("least", solved),
    }
    alt = (
        "Left: a solution's coefficients as stems, against ten true spikes. Right: as equations "
        "are added the L1 solution's error drops abruptly to zero, while the L2 one's falls slowly."
    )
    return Explorer(figure, update, [stems, rings, *curves.values(), here], controls, alt)


@styled
def cross_the_transition() -> Explorer:
    """Cut through the simulated phase diagram at one delta, for three sizes of problem."""
    diagrams = {p: donoho_tanner(p, 24, columns=9, rng=p) for p in (20, 50, 100)}
    rho, deltas = np.linspace(0.01, 0.99, 50), np.linspace(0.002, 1, 200)
    shares = {p: diagram.success(rho) for p, diagram in diagrams.items()}
    limits = donoho_tanner_curve(np.arange(1, 10) / 10)

    figure, (left, right) = panels(2, sharey=True)
    edges = np.linspace(0.05, 0.95, 10), np.linspace(0, 1, 51)
    shades = left.pcolormesh(*edges, shares[20], cmap="Blues", vmin=0, vmax=1.25)
    (curve,) = left.plot(deltas, donoho_tanner_curve(deltas), **TRUTH, label="limit as p grows")
    cut = left.axvline(0.5, color="black", linewidth=0.8)
    left.set(xlim=(0, 1), ylim=(0, 1), xlabel="δ = n / p", ylabel="ρ = k / n")
    left.set_title("Darker: recovered more often")
    (profile,) = right.plot([], [], **FIT, label="24 trials")
    limit = right.axhline(0.5, **TRUTH)
    right.set(xlim=(-0.03, 1.03), xlabel="share recovered", title="Along the cut")
    figure.legend(loc="outside lower center", ncols=2)

    def update(delta: float, p: int) -> str:
        i, diagram = round(10 * delta) - 1, diagrams[p]
        shades.set_array(shares[p])
        cut.set_xdata([diagram.delta[i]] * 2)
        profile.set_data(shares[p][:, i], rho)
        limit.set_ydata([limits[i]] * 2)
        crossing = (diagram.limits[:, i] + 0.5) / diagram.n[i]
        return (
            f"With n = {diagram.n[i]} the trials turn to failure at ρ = {crossing.mean():.2f}, "
            f"give or take {crossing.std():.2f}. The limit is {limits[i]:.2f}."
        )

    controls = {
        "delta": slider("δ = n / p", 0.1, 0.9, 0.5, 0.1),
        "p": choice("unknowns p", diagrams),
    }
    alt = (
        "Left: the share of signals recovered is high below a rising curve and low above it. "
        "Right: along a vertical cut the share falls from one to zero where it crosses the curve."
    )
    return Explorer(figure, update, [shades, curve, cut, profile, limit], controls, alt)


@styled
def weak_signals() -> Explorer:
    """Wainwright's curves for three sizes of problem, as the true coefficients shrink."""
    signals, thetas = [0.15, 0.2, 0.25, 0.3, 0.35, 0.4], np.arange(1, 13) / 4
    runs = [wainwright((64, 128, 256), thetas, 60, signal=size, rng=12) for size in signals]

    figure, (left, right) = panels(2, sharey=True)
    problems = zip(runs[0].p, runs[0].k, runs[0].n, PALETTE, "os^", strict=False)
    pairs = [
        left.plot(n, 0 * n, color=color, marker=marker, markersize=4, label=f"p = {p}, k = {k}")
        + right.plot(thetas, 0 * n, color=color, marker=marker, markersize=4)
        for p, k, n, color, marker in problems
    ]
    right.axvline(1, **GUIDE)
    left.set(ylim=(-0.03, 1.03), xlabel="n", ylabel="share with the right signed support")
    right.set(xlabel="θ = n / (2k log(p − k))")
    figure.legend(loc="outside lower center", ncols=3)

    def update(signal: float) -> str:
        success = runs[np.abs(np.subtract(signals, signal)).argmin()].success
        for pair, row in zip(pairs, success, strict=True):
            for line in pair:
                line.set_ydata(row)
        shares = ", ".join(f"{share:.0%}" for share in success[:, 7])
        return f"At θ = 2 the shares, from the smallest p to the largest, are {shares}."

    alt = (
        "The chance of finding the signed support, for three sizes of problem. Against n the "
        "curves are far apart; against the rescaled sample size they lie close together."
    )
    controls = {"signal": slider("size of each coefficient", 0.15, 0.4, 0.4, 0.05)}
    return Explorer(figure, update, [line for pair in pairs for line in pair], controls, alt)
