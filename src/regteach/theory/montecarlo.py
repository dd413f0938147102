r"""Many regressions on one design, from one factorisation.

With :math:`X = QR` and :math:`y = X\beta + \varepsilon`, least squares gives

.. math:: \hat\beta = \beta + R^{-1} Q^T \varepsilon, \qquad e = \varepsilon - Q Q^T \varepsilon,

so a block of simulated data sets is fitted by two matrix products.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from regteach.design import Array, Data, Seed
from regteach.design.arguments import count
from regteach.progress_bar import progress
from regteach.theory.laws import Errors, as_law
from regteach.theory.simulation import Model, Simulation, read_model

BLOCK = 2**15  # errors drawn at a time: the work space, however many replications there are
MOST_KEPT = 10**8  # numbers in a result: 800 MB

Procedure = Callable[[Array, Array], Any]


def _least_squares(model: Model, eps: Array) -> tuple[Array, Array]:
    """The coefficients and residuals for each row of errors."""
    z = eps @ model.Q
    return model.beta + z @ model.R_inverse.T, eps - z @ model.Q.T


def simulate(
    X: Data,
    beta: Data = None,
    sigma: float | None = None,
    errors: Errors = "normal",
    reps: int = 10_000,
    *,
    rng: Seed = None,
    estimator: Procedure | None = None,
    statistic: Procedure | None = None,
    batched: bool = False,
) -> Simulation:
    r"""Draw :math:`y = X\beta + \sigma\varepsilon` many times, and fit each.

    Parameters
    ----------
    X : (n, p) array or frame, or the result of `ols`
        The design as given, with its column of ones if it is to have one.
    beta, sigma : (p,) array and float, optional
        The truth. By default 0 and 1, or a fit's own estimates.
    errors : ErrorLaw, name or function
        "normal", "laplace", "t", "pareto", "contaminated", "correlated" or "unequal"; a law such
        as ``student_t(3)``; or your own ``draw(rng, shape)``.
    rng : seed or Generator
        One seed gives the same data sets to every estimator, so rivals can be compared in pairs.
    estimator : function of X and y, optional
        Replaces least squares. It returns p coefficients, or a fit that has them.
    statistic : function of X and y, optional
        Anything else to record, as a number or a vector.
    batched : bool
        Call those two with an (n, m) matrix Y, one data set a column. They then return one column,
        or one number, for each. This is far faster than a call for each y.

    Returns
    -------
    Simulation
        One row for each replication in `coef`, `se`, `t`, `rss` and `statistic`.

    Examples
    --------
    >>> X = [[1, 0], [1, 1], [1, 2], [1, 3]]
    >>> simulate(X, [1, 2], reps=100_000, rng=0).coef.mean().round(1).tolist()
    [1.0, 2.0]
    """
    model, law, rng = read_model(X, beta, sigma), as_law(errors), np.random.default_rng(rng)
    n, p = model.X.shape
    reps = count(reps, "reps", 2, MOST_KEPT // (p + 2))
    b, rss, extra = np.empty((reps, p)), np.empty(reps), None
    size = max(1, BLOCK // n)
    starts = range(0, reps, size)
    for start in progress(starts, len(starts), "Simulating"):
        rows = slice(start, min(start + size, reps))
        eps = law.draw((rows.stop - start, n), rng)
        eps *= model.sigma
        if estimator is None:
            b[rows], e = _least_squares(model, eps)
        else:
            b[rows] = _apply(estimator, "estimator", model, eps, batched, (p,))
            e = eps - (b[rows] - model.beta) @ model.X.T
        rss[rows] = np.einsum("ij,ij->i", e, e)
        if statistic is not None:
            shape = None if extra is None else extra.shape[1:]
            values = _apply(statistic, "statistic", model, eps, batched, shape)
            extra = _room_for(values, reps) if extra is None else extra
            extra[rows] = values
    if undefined := np.count_nonzero(~np.isfinite(rss)):
        raise ValueError(f"The errors or estimates are NaN or infinite in {undefined} data sets.")
    return Simulation(model, law, b, rss, model.sigma * law.shocks(rng, (reps,)), extra)


def _apply(
    procedure: Procedure,
    role: str,
    model: Model,
    eps: Array,
    batched: bool,
    shape: tuple[int, ...] | None,
) -> Array:
    """A user's function on each data set, as one row for each."""
    Y = model.X @ model.beta + eps
    results = procedure(model.X, Y.T) if batched else [procedure(model.X, y) for y in Y]
    try:
        values = np.array(results).T if batched else np.array([getattr(r, "b", r) for r in results])
        values = values.astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise ValueError(f"{role} must return numbers, as many for each data set.") from None
    if values.shape[:1] != (len(Y),) or values.ndim > 2:
        each = "each column of Y" if batched else "each y"
        raise ValueError(f"{role} must return a number or a vector for {each}.")
    if shape is not None and values[0].size != np.prod(shape):
        note = " X already has any column of ones: pass intercept=False to regteach's estimators."
        raise ValueError(
            f"{role} gave {values[0].size} numbers for one data set, not {np.prod(shape):.0f}."
            + (note if role == "estimator" else "")
        )
    return values if shape is None else values.reshape(len(Y), *shape)


def _room_for(values: Array, reps: int) -> Array:
    if reps * values[0].size > MOST_KEPT:
        raise ValueError(f"statistic would fill over {MOST_KEPT:,} numbers. Lower reps.")
    return np.empty((reps, *values.shape[1:]))
