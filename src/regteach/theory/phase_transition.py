"""When basis pursuit recovers a sparse vector: the Donoho-Tanner curve, and the experiment.

The axes are delta = n / p and rho = k / n, for n Gaussian equations in p unknowns, k not zero.
"""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from regteach.design import Array, Seed
from regteach.design.arguments import count
from regteach.display import Result, Summary, plotter
from regteach.estimators.sparse.homotopy import solve_at
from regteach.progress_bar import progress


def donoho_tanner_curve(delta: ArrayLike) -> Array:
    r"""The rho below which recovery succeeds, and above which it fails, as p grows.

    .. math:: \rho(\delta) = \max_{\tau \ge 0} \frac{1 - m(\tau) / \delta}{1 + \tau^2 - m(\tau)},
              \qquad m(\tau) = E (|g| - \tau)_+^2, \quad g \sim N(0, 1).

    At the maximum, :math:`\delta = 2\phi / (\tau + 2\phi - 2\tau\Phi(-\tau))` and
    :math:`\rho = 1 - \tau\Phi(-\tau) / \phi`, with :math:`\phi` at :math:`\tau`. The first falls
    as :math:`\tau` rises, so bisection finds :math:`\tau`.

    Examples
    --------
    >>> donoho_tanner_curve([0.1, 0.5, 1]).round(3)
    array([0.189, 0.386, 1.   ])
    """
    delta = np.asarray(delta, float)
    if not ((delta > 0) & (delta <= 1)).all():
        raise ValueError("delta is n / p, and must be above 0 and at most 1.")
    tau, step = np.zeros_like(delta), 32.0
    while step > 1e-16:
        trial = tau + step
        density = np.exp(-(trial**2) / 2) / np.sqrt(2 * np.pi)
        reached = 2 * density / (trial + 2 * density - 2 * trial * special.ndtr(-trial))
        tau, step = np.where(reached > delta, trial, tau), step / 2
    return 1 - tau * np.sqrt(np.pi / 2) * special.erfcx(tau / np.sqrt(2))


def recovers(X: Array, signal: Array, k: int) -> bool:
    """Whether basis pursuit finds the signal's first k entries, from X times that vector."""
    beta = np.where(np.arange(len(signal)) < k, signal, 0)
    return bool(np.abs(solve_at(X, X @ beta, 0) - beta).max() < 1e-6)


def donoho_tanner(
    p: int = 100, reps: int = 20, *, columns: int = 19, rng: Seed = None
) -> "PhaseDiagram":
    """Run basis pursuit on random problems, at every k, for `columns` values of n below p.

    A trial is a Gaussian X and a vector of random signs, of which the first k are kept. If k signs
    are recovered then so are k - 1, so a few solutions settle every k for that trial.

    Examples
    --------
    >>> diagram = donoho_tanner(p=20, reps=5, columns=3, rng=1)
    >>> diagram.n, diagram.success([0.0]).shape
    (array([ 5, 10, 15]), (1, 3))
    """
    p, reps = count(p, "p", 4, 1000), count(reps, "reps", 1, 10_000)
    columns, rng = count(columns, "columns", 1, p - 1), np.random.default_rng(rng)
    sizes = np.arange(1, columns + 1) * p // (columns + 1)
    limits = np.empty((reps, columns), int)
    for rep in progress(range(reps), reps, "Solving basis pursuit"):
        X, signal = rng.standard_normal((p, p)), rng.choice([-1.0, 1.0], p)
        k = 0
        for i, n in enumerate(sizes):  # more rows never hurt, so k only grows
            limits[rep, i] = k = _largest_recovered(X[:n], signal, k)
    return PhaseDiagram(p, sizes, limits)


def _largest_recovered(X: Array, signal: Array, k: int) -> int:
    """Given that k is recovered, take doubling steps up to a failure, and then bisect."""
    step = 1
    while k + step <= len(X) and recovers(X, signal, k + step):
        k, step = k + step, 2 * step
    doubtful = range(k + 1, min(k + step, len(X) + 1))
    return k + bisect_left(doubtful, True, key=lambda size: not recovers(X, signal, size))


@dataclass(frozen=True, eq=False, repr=False)
class PhaseDiagram(Result):
    """The result of `donoho_tanner`. `limits` is the largest k recovered, by trial and by n."""

    p: int
    n: Any
    limits: Any

    @property
    def delta(self) -> Array:
        return self.n / self.p

    def success(self, rho: ArrayLike) -> Array:
        """The share of trials recovered at the k nearest rho n: a row for each rho."""
        k = np.rint(np.outer(np.asarray(rho), self.n))
        return (self.limits >= k[:, None]).mean(axis=1)

    def table(self) -> pd.DataFrame:
        """For each n, where the trials pass from success to failure on average, beside theory."""
        crossing = (self.limits + 0.5) / self.n
        columns = {"delta": self.delta, "rho": crossing.mean(axis=0), "sd": crossing.std(axis=0)}
        columns["theory"] = donoho_tanner_curve(self.delta)
        return pd.DataFrame(columns, pd.Index(self.n, name="n"))

    def plot(self, ax: Any = None) -> Any:
        """Draw the share recovered, under the theoretical curve."""
        return plotter("phase_diagram")(self, ax)

    def summary(self) -> Summary:
        return Summary(f"Basis pursuit: p = {self.p}, {len(self.limits)} trials", [self.table()])
