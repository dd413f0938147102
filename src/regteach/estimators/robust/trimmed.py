r"""Least trimmed squares: the b whose h smallest squared residuals have the least sum.

Refitting to the h cases nearest to a fit can only lower that sum. Repeating this *concentration*
step reaches a local minimum, so it is run from many fits, each through p random cases.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Missing, Seed, make_design
from regteach.design.arguments import count
from regteach.display import Summary, number
from regteach.estimators.fit import LinearFit
from regteach.estimators.robust import batches
from regteach.estimators.robust.batches import Flags, State

SEARCHED = 1000  # the starts are tried on at most this many cases
FINALISTS = 10


def concentrate(Q: Array, y: Array, h: int, *state: Array) -> tuple[State, Flags]:
    """Refit to the h nearest cases. Done when the length of their residuals stops falling."""
    c, last_length, _ = state
    e = y - c @ Q.T
    nearest = np.zeros_like(e)
    np.put_along_axis(nearest, np.argpartition(np.abs(e), h - 1)[:, :h], 1, axis=1)
    length = np.linalg.norm(nearest * e, axis=1, keepdims=True)
    step = batches.solve(batches.gram(Q, nearest), (nearest * e) @ Q)
    return (c + step, length, e), ~(length < last_length)


def trimmed_squares(
    X: Data,
    y: Data,
    keep: int | None = None,
    *,
    starts: int = 500,
    rng: Seed = None,
    intercept: bool = True,
    missing: Missing = "raise",
) -> "TrimmedFit":
    r"""The b that minimises :math:`\sum_{i \le h} e_{(i)}^2`, by a random search.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    keep : int, optional
        h. The default, (n + p + 1) // 2, withstands the most outliers, in X as well as in y.
    starts : int
        With a share q of outliers, each start avoids them with chance (1 - q)^p.
    rng : seed or Generator

    Examples
    --------
    >>> fit = trimmed_squares([0, 1, 2, 3, 4, 50], [1, 3, 5, 7, 9, 0], rng=0)
    >>> fit.coef.round(9).tolist()
    [1.0, 2.0]
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    qr, Q = batches.orthonormal(design)
    (n, p), y, rng = Q.shape, design.y, np.random.default_rng(rng)
    h = (n + p + 1) // 2 if keep is None else count(keep, "keep", max(p, n // 2), n)
    starts = count(starts, "starts", 1, 100_000)

    def descend(c: Array, rows: np.ndarray, most: int) -> batches.Solution:
        step = partial(concentrate, Q[rows], y[rows], h * len(rows) // n)
        residuals = np.broadcast_to(0.0, (len(c), len(rows)))
        return batches.iterate(step, (c, np.full((len(c), 1), np.inf), residuals), most)

    picks = (rng.choice(n, p, replace=False) for _ in range(starts))
    c = np.array([np.linalg.pinv(Q[pick]) @ y[pick] for pick in picks])
    c, lengths, _ = descend(c, rng.permutation(n)[: max(SEARCHED, 20 * p)], 20)
    final = descend(c[np.argsort(lengths)[:FINALISTS]], np.arange(n), 1000)
    winner = [final.scale.argmin()]
    best = batches.Solution(final.c[winner], final.scale[winner], final.converged[winner])
    batches.require_convergence(best, "Concentration")
    return TrimmedFit(design, batches.coefficients(qr, best.c)[0], h)


@dataclass(frozen=True, eq=False, repr=False)
class TrimmedFit(LinearFit):
    """The result of `trimmed_squares`. It is noisy, and best used as a start for `m_estimate`."""

    keep: int

    @property
    def kept(self) -> pd.Series:
        """Whether each case is one of the h nearest."""
        ranks = np.abs(self.residuals).rank(method="first")
        return (ranks <= self.keep).rename("kept")

    @property
    def objective(self) -> float:
        return float(np.sum(self.e[self.kept] ** 2))

    def summary(self) -> Summary:
        line = f"The {self.keep} smallest squared residuals sum to {number(self.objective)}"
        parts: list[str | pd.DataFrame] = [self.coef.to_frame(), *self.aliasing_note(), line]
        return Summary(self.heading("Least trimmed squares"), parts)
