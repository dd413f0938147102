"""Wainwright's experiment: how many noisy cases the lasso needs to find the signed support.

Whether it does can be decided without a search. Solve the optimality conditions on the true
support S with the true signs s,

    b_S = (X_S'X_S)^-1 (X_S'y - (lam / 2) s).

The lasso has that signed support exactly when b_S has those signs and no other column has
|2 x_j'r| above lam.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from regteach.design import Array, Seed
from regteach.design.arguments import count, nonnegative, positive
from regteach.display import Result, Summary, plotter
from regteach.progress_bar import progress

THETAS = tuple(np.arange(1, 13) / 5)
MOST_ENTRIES = 20_000_000  # of one design


def finds_signs(X: Array, y: Array, signs: Array, sizes: NDArray[np.intp], lams: Array) -> Array:
    """Whether the lasso gives the first k columns these signs and drops the rest.

    There is one answer for each n in `sizes`, from the first n cases with its penalty in `lams`.
    """
    k = len(signs)
    S, used = X[:, :k], np.arange(len(y)) < sizes[:, None]
    gram = np.cumsum([block.T @ block for block in np.split(S, sizes.tolist())[:-1]], axis=0)
    gram[sizes < k] = np.eye(k)  # singular; the lasso never keeps more columns than cases
    b = np.linalg.solve(gram, ((used * y) @ S - np.outer(lams / 2, signs))[..., None])[..., 0]
    pull = 2 * (used * (y - b @ S.T)) @ X[:, k:]
    return (sizes >= k) & (b * signs > 0).all(axis=1) & (np.abs(pull).max(axis=1) <= lams)


def wainwright(
    ps: Sequence[int] = (128, 256, 512),
    thetas: ArrayLike = THETAS,
    reps: int = 100,
    *,
    signal: float = 0.5,
    sigma: float = 0.5,
    rng: Seed = None,
) -> "RecoveryCurves":
    r"""The chance of finding the signed support, at :math:`n = \theta \cdot 2k \log(p - k)`.

    X has independent standard normal entries, and is neither centred nor scaled. Of the p
    coefficients, k = ceil(0.4 p^0.75) are +-`signal`. The penalty is
    :math:`\lambda = 2\sigma\sqrt{2n \log k \log(p - k)}`. A trial's designs share their first rows.

    Examples
    --------
    >>> wainwright([64], [0.2, 4], reps=20, rng=0).success.round(1)
    array([[0., 1.]])
    """
    p = np.array([count(each, "Each p", 8) for each in np.ravel(ps).tolist()], int)
    theta = np.unique([positive(each, "Each theta") for each in np.ravel(thetas).tolist()])
    if not len(p) or not len(theta):
        raise ValueError("Give at least one p and one theta.")
    reps, rng = count(reps, "reps", 1, 100_000), np.random.default_rng(rng)
    signal, sigma = nonnegative(signal, "signal"), positive(sigma, "sigma")
    k = np.ceil(0.4 * p**0.75).astype(int)
    n = np.ceil(np.outer(2 * k * np.log(p - k), theta))
    if (n[:, -1] * p).max() > MOST_ENTRIES:
        raise ValueError(f"A design may have {MOST_ENTRIES:,} entries; lower p or theta.")
    n, wins = n.astype(int), np.zeros(n.shape)
    lams = 2 * sigma * np.sqrt(2 * n * (np.log(k) * np.log(p - k))[:, None])
    for _ in progress(range(reps), reps, "Testing the lasso's support"):
        for i in range(len(p)):
            X, signs = rng.standard_normal((n[i, -1], p[i])), rng.choice([-1.0, 1.0], k[i])
            y = signal * X[:, : k[i]] @ signs + sigma * rng.standard_normal(len(X))
            wins[i] += finds_signs(X, y, signs, n[i], lams[i])
    return RecoveryCurves(p, k, theta, n, wins / reps, reps)


@dataclass(frozen=True, eq=False, repr=False)
class RecoveryCurves(Result):
    """The result of `wainwright`. In `n` and `success`, rows are by p and columns by theta."""

    p: Any
    k: Any
    theta: Array
    n: Any
    success: Array
    reps: int

    def table(self) -> pd.DataFrame:
        index, columns = pd.Index(self.theta, name="theta"), pd.Index(self.p, name="p")
        return pd.DataFrame(self.success.T, index, columns)

    def plot(self, ax: Any = None, *, rescaled: bool = True) -> Any:
        """Draw the curves against theta or, if not `rescaled`, against n."""
        return plotter("recovery_curves")(self, ax, rescaled=rescaled)

    def summary(self) -> Summary:
        return Summary(f"Share of {self.reps} trials with the right signed support", [self.table()])
