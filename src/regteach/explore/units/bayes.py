"""Lecture 19's explorers: a posterior forming, why values go missing, and chains mixing."""

from itertools import islice

import numpy as np
from scipy.special import betaln

from regteach import datasets
from regteach.design import Array, make_design
from regteach.estimators.bayes.chains import effective_sample_size, r_hat
from regteach.estimators.bayes.conjugate import bayes_regression
from regteach.estimators.bayes.em import em_normal
from regteach.estimators.bayes.gibbs import sweeps
from regteach.estimators.bayes.model import joint_model
from regteach.estimators.bayes.posterior import parameters
from regteach.estimators.bayes.prior import NormalInverseGamma
from regteach.estimators.linear.ols import ols
from regteach.explore.controls import choice, log_slider, slider
from regteach.explore.engine import Explorer
from regteach.explore.picture import panels, styled
from regteach.plots.style import DATA, FIT, GUIDE, OTHER, PURPLE, TRUTH, VERMILION


def t_density(x: Array, df: float, center: float, scale: float) -> Array:
    kernel = (1 + ((x - center) / scale) ** 2 / df) ** (-(df + 1) / 2)
    return kernel / (scale * np.sqrt(df) * np.exp(betaln(df / 2, 0.5)))


@styled
def prior_to_posterior() -> Explorer:
    """The line of ozone on temperature, as days arrive and the prior tightens or relaxes."""
    air = datasets.load("airquality").dropna(subset="ozone").sample(frac=1, random_state=3)
    x, y = (air.temp.to_numpy() - 78) / 10, np.cbrt(air.ozone.to_numpy())
    grid, slopes = np.linspace(-2.5, 2.5, 25), np.linspace(-1, 2, 601)
    rows = np.column_stack([np.ones_like(grid), grid])

    figure, (left, right) = panels(2)
    (points,) = left.plot([], [], **DATA)
    (line,) = left.plot([], [], **FIT, label="posterior")
    (band,) = left.fill([0], [0], color=FIT["color"], alpha=0.25, lw=0, label="95% for the line")
    (edges,) = left.plot([], [], **FIT | {"linewidth": 1, "linestyle": ":"}, label="95% for a day")
    left.set(xlim=(53, 103), ylim=(0, 7), xlabel="temperature (°F)", ylabel="cube root of ozone")
    (before,) = right.plot([], [], **OTHER, label="prior")
    (after,) = right.plot([], [], **FIT)
    right.set(xlim=(-1, 2), ylim=(0, 8), xlabel="slope, for 10 °F", ylabel="density")
    figure.legend(loc="outside lower center", ncols=4)

    def update(days: int, scale: float) -> str:
        prior = NormalInverseGamma([3, 0], [2, 2 * scale**2], a=2, b=1)
        fit = bayes_regression(x[:days], y[:days], prior=prior)
        around = 78 + 10 * np.r_[grid, grid[::-1]]
        (low, high), (below, above) = (
            fit.limits(rows, noisy, 0.025)[1:] for noisy in (False, True)
        )
        points.set_data(78 + 10 * x[:days], y[:days])
        line.set_data(78 + 10 * grid, rows @ fit.b)
        band.set_xy(np.column_stack([around, np.r_[low, high[::-1]]]))
        edges.set_data(np.insert(around, len(grid), np.nan), np.r_[below, np.nan, above[::-1]])
        spread = fit.sigma * float(np.linalg.norm(fit.law.V_root[1]))
        before.set_data(slopes, t_density(slopes, 4, 0, scale))
        after.set_data(slopes, t_density(slopes, fit.law.df, fit.b[1], spread))
        return (
            f"Posterior mean of the slope {fit.b[1]:.2f}, error scale {fit.sigma:.2f}, "
            f"log evidence {fit.log_evidence:.1f}."
        )

    controls = {
        "days": slider("days seen", 1, len(x), 5),
        "scale": log_slider("prior scale of the slope", 0.01, 1000, 1),
    }
    alt = (
        "Ozone against temperature with a posterior line and its bands, beside the prior and "
        "posterior densities of the slope. The posterior narrows as days are added."
    )
    return Explorer(figure, update, [band, points, line, edges, before, after], controls, alt)


def _three_lines(x: Array, y: Array) -> Array:
    """Intercept and slope from the complete cases, from best guesses, and by EM."""
    estimate = em_normal(np.column_stack([x, y]), tol=1e-5)
    (mean_x, mean_y), cov = estimate.mean, estimate.covariance.to_numpy()
    slope = cov[0, 1] / cov[0, 0]
    guessed = ols(estimate.impute().iloc[:, 0], y).b
    return np.array([ols(x, y, missing="drop").b, guessed, [mean_y - slope * mean_x, slope]])


@styled
def missingness_mechanism() -> Explorer:
    """Three treatments of a predictor with gaps, under three reasons for the gaps."""
    x, error, luck = np.random.default_rng(19).standard_normal((3, 5000))
    y, shares, shown = x + error, range(0, 80, 10), slice(400)
    risks = {"chance alone": luck, "y being large": y + luck / 2, "x being large": x + luck / 3}
    lost = {why: [r > np.percentile(r, 100 - s) for s in shares] for why, r in risks.items()}
    lines = {
        why: np.array([_three_lines(np.where(gone, np.nan, x), y) for gone in each])
        for why, each in lost.items()
    }

    figure, (left, right) = panels(2)
    ends = np.array([-3.5, 3.5])
    (kept,) = left.plot([], [], **DATA | {"markersize": 3})
    (hidden,) = left.plot([], [], "x", color=VERMILION, markersize=3, alpha=0.5, label="x is lost")
    (truth,) = left.plot(ends, ends, **TRUTH, label="truth", zorder=3)
    right.axhline(1, **TRUTH)
    guess = {"color": PURPLE, "linestyle": ":", "linewidth": 2}
    looks = {"complete cases": OTHER, "best guesses": guess, "EM": FIT}
    fits = [left.plot([], [], **look, label=name)[0] for name, look in looks.items()]
    curves = [right.plot([], [], **look)[0] for look in looks.values()]
    here = right.axvline(0, **GUIDE)
    left.set(xlim=ends, ylim=(-5, 5), xlabel="x", ylabel="y", title="400 of the 5,000 cases")
    right.set(xlim=(-2, 72), ylim=(0.4, 2), xlabel="percentage lost", title="Estimated slope")
    figure.legend(loc="outside lower center", ncols=5)

    def update(why: str, share: int) -> str:
        i = round(share / 10)
        gone = lost[why][i][shown]
        kept.set_data(x[shown][~gone], y[shown][~gone])
        hidden.set_data(x[shown][gone], y[shown][gone])
        for j, (intercept, slope) in enumerate(lines[why][i]):
            fits[j].set_data(ends, intercept + slope * ends)
            curves[j].set_data(shares, lines[why][:, j, 1])
        here.set_xdata([shares[i]] * 2)
        slopes = (f"{name} {b:.2f}" for name, b in zip(looks, lines[why][i, :, 1], strict=True))
        return f"The true slope is 1. Estimates: {', '.join(slopes)}."

    controls = {
        "why": choice("x is lost through", risks, "y being large"),
        "share": slider("percentage lost", 0, 70, 50, 10),
    }
    alt = (
        "A scatter plot in which x is lost where y is large. The complete cases give too flat a "
        "line, best guesses give too steep a line, and EM recovers the true one."
    )
    return Explorer(figure, update, [kept, hidden, *fits, truth, *curves, here], controls, alt)


@styled
def chains_running() -> Explorer:
    """Four chains of data augmentation from scattered starts, with more or less of x missing."""
    rng, length = np.random.default_rng(7), 600
    x, error = rng.standard_normal((2, 500))
    starts = np.outer([-3, -1, 1, 3], [0, 1, 0])

    def run(share: int) -> Array:
        seen = np.where(np.arange(500) < 5 * share, np.nan, x)
        model = joint_model(make_design(seen, x + error, allow_nan=True), None)
        W = np.stack([W for W, _ in islice(sweeps(model, starts, rng), length)], axis=1)
        return parameters(W, model.origin)

    runs = {f"{share}%": run(share) for share in (20, 80, 96)}
    figure, (left, right) = panels(2, width_ratios=[3, 2], sharey=True)
    traces = [left.plot([], [], linewidth=0.7)[0] for _ in starts]
    clouds = [right.plot([], [], ".", markersize=2.5)[0] for _ in starts]
    cut = left.axvline(0, **GUIDE)
    left.set(xlim=(0, length), ylim=(-0.3, 1.6), xlabel="sweep", ylabel="slope", title="Traces")
    right.set(xlim=(-0.8, 0.8), xlabel="intercept", title="Draws after the dotted line")

    def update(steps: int, missing: str) -> str:
        theta = runs[missing][:, :steps]
        late = theta[:, steps // 2 :]
        for trace, cloud, whole, half in zip(traces, clouds, theta, late, strict=True):
            trace.set_data(np.arange(1, steps + 1), whole[:, 1])
            cloud.set_data(half[:, 0], half[:, 1])
        cut.set_xdata([steps // 2] * 2)
        slope = late[..., 1]
        return (
            f"The {slope.size} later draws of the slope have R-hat {r_hat(slope):.2f}, "
            f"and are worth {effective_sample_size(slope):.0f} independent ones."
        )

    controls = {
        "steps": slider("sweeps", 20, length, 100, 10),
        "missing": choice("x is missing in", runs, "96%"),
    }
    alt = (
        "Traces of four Gibbs chains that climb from a slope near zero and drift together slowly, "
        "because nearly all of x is missing, beside the cloud of their later draws."
    )
    return Explorer(figure, update, [*traces, *clouds, cut], controls, alt)
