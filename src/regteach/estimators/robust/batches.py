"""Run an iterative fit on many responses at once. One fit is a batch of one.

Each row of Y is a problem. All share a design, given as Q = X R^-1, whose columns are orthonormal.
The solvers find c = R b, so units and collinearity in X never reach them.
"""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from regteach.design import Array, Design
from regteach.errors import ConvergenceWarning
from regteach.estimators.linear.qr import EPS, QR, factor
from regteach.estimators.threads import THREADED_FROM
from regteach.progress_bar import progress

State: TypeAlias = tuple[Array, ...]
Flags: TypeAlias = NDArray[np.bool_]

BLOCK = 2**14  # numbers in one working array, few enough to stay in the processor's cache
ROWS = 2048  # of Q at a time, for the same reason


class Solution(NamedTuple):
    """For each problem: its p coordinates c, a scale, and whether the solver finished."""

    c: Array
    scale: Array
    converged: Flags


def orthonormal(design: Design) -> tuple[QR, Array]:
    """The factorisation of a design, and Q for its columns that are not aliased."""
    qr = factor(design.X, np.zeros(design.n))
    if not qr.rank:
        raise ValueError("Every column of X is zero, which leaves nothing to fit.")
    return qr, np.asfortranarray(qr.coordinates(design.X))


def coefficients(qr: QR, c: Array) -> Array:
    """b = R^-1 c for each row of c, with NaN for the aliased columns."""
    return qr.spread(c.dot(qr.R_inverse.T).T).T


def gram(Q: Array, W: Array) -> Array:
    """Q'WQ for each row of weights, of shape (problems, p, p).

    A diagonal of rounding size keeps it invertible when the weights leave a direction free. The
    solvers use it only to choose a step, so the diagonal does not alter where they stop.
    """
    n, p = Q.shape
    G = (Q[:ROWS].T * W[:, None, :ROWS]) @ Q[:ROWS]
    for start in range(ROWS, n, ROWS):
        rows = slice(start, start + ROWS)
        G += (Q[rows].T * W[:, None, rows]) @ Q[rows]
    diagonal = G.reshape(len(W), -1)[:, :: p + 1]
    diagonal += 4 * EPS * column(np.add.reduce(diagonal, 1)) + 1e-300
    return G


def solve(G: Array, g: Array) -> Array:
    """G^-1 g for each problem."""
    if len(G) == 1 and G.size < THREADED_FROM:  # numpy's wrapper takes longer than such a solve
        return lapack.dgesv(G[0], g[0])[2][None]
    return np.asarray(np.linalg.solve(G, g[..., None])[..., 0], float)


def column(values: Array) -> Array:
    """A number for each problem, shaped to meet its row. A lone one is quicker as a scalar."""
    return values[0] if len(values) == 1 else values[:, None]


def either(test: Flags, yes: Any, no: Any) -> Any:
    """``np.where`` for columns. For a lone problem, a plain choice is many times quicker."""
    return np.where(test, yes, no) if test.ndim else yes if test else no


def how_many(flags: Flags) -> int:
    return int(np.count_nonzero(flags) if flags.ndim else flags)


def median(A: Array) -> Array:
    """The median of each row, as a column. Sorting is several times faster than ``np.median``."""
    (ordered := A.copy()).sort()
    n = A.shape[1]
    return (column(ordered[:, (n - 1) // 2]) + column(ordered[:, n // 2])) / 2


def least_size(Y: Array) -> Array:
    """Each row's smallest entry that is not 0: what to call small when the fit itself is 0."""
    sizes = np.minimum.reduce(np.abs(Y), 1, where=Y != 0, initial=np.inf)
    return column(np.where(np.isinf(sizes), 1.0, sizes))


def rounding(c: Array, n: int, least: Array) -> Array:
    """The rounding error in a typical one of the n fitted values Qc, as a column."""
    return EPS * (column(np.add.reduce(np.abs(c), 1)) / n**0.5 + least)


def residual_noise(design: Design, b: Array) -> Array:
    """For each case, the largest residual that could be rounding error in the fit b."""
    sizes = np.abs(design.X) @ np.fmax(np.abs(b), 0)  # fmax takes NaN as 0
    return 128 * EPS * (sizes + (sizes.sum() / len(sizes) + least_size(design.y[None]).item()))


def iterate(step: Callable[..., tuple[State, Flags]], state: State, most: int) -> Solution:
    """Repeat ``state, done = step(*state)``, at most `most` times, retiring each finished problem.

    Each part of the state has a row for each problem, or is a `column` as `done` is. The first two
    are c and the scale.
    """
    c = np.array(state[0])
    scale, converged = np.zeros((len(c), 1)), np.zeros(len(c), bool)
    size = max(1, BLOCK * len(c) // max(part.size for part in state))
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        for start in range(0, len(c), size):
            active = np.arange(start, min(start + size, len(c)))
            now = tuple(part[start : start + size] for part in state) if len(c) > 1 else state
            for _ in range(most):
                now, done = step(*now)
                if (count := how_many(done)) == len(active):
                    converged[active] = True
                    break
                if count:
                    finished = active[done := done[:, 0]]
                    c[finished], scale[finished] = now[0][done], now[1][done]
                    converged[finished] = True
                    active, now = active[~done], tuple(part[~done] for part in now)
            c[active], scale[active] = now[:2]
    return Solution(c, scale[:, 0], converged & np.isfinite(c).all(axis=1))


def in_pieces(solver: Callable[[range], Solution], total: int, each: int, label: str) -> Solution:
    """Solve `total` jobs of `each` numbers, a few at a time, with a progress bar if it is slow."""
    size = max(1, 8 * BLOCK // each)
    pieces = [range(start, min(start + size, total)) for start in range(0, total, size)]
    solutions = [solver(piece) for piece in progress(pieces, len(pieces), label)]
    return Solution(*map(np.concatenate, zip(*solutions, strict=True)))


def require_convergence(solution: Solution, method: str, advice: str = "") -> bool:
    """Warn if any problem was left unfinished, and return whether all were finished."""
    failed, total = np.count_nonzero(~solution.converged), len(solution.c)
    if failed:
        which = f" in {failed:,} of {total:,} fits" if total > 1 else ""
        message = f"{method} did not converge{which}, so the result is approximate. {advice}"
        warnings.warn(message.strip(), ConvergenceWarning, stacklevel=4)
    return not failed
