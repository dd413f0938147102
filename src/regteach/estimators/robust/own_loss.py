"""Turn a loss's name, or a user's own function, into a `Loss`."""

from typing import TypeAlias

import numpy as np

from regteach.design import Array
from regteach.design.arguments import positive
from regteach.errors import suggest
from regteach.estimators.robust.losses import NAMED, Curve, Loss

LossLike: TypeAlias = str | Curve | Loss

DISTANCES = np.r_[0, np.geomspace(1e-3, 30, 40)]


def loss(rho: LossLike = "huber", tuning: float | None = None) -> Loss:
    r"""A loss :math:`\rho`, with its `psi`, `dpsi`, `weight` and `efficiency`.

    Parameters
    ----------
    rho : name or function
        "squares", "absolute", "huber", "bisquare" or "t". Or your own function of an array, which
        must be least at 0 and never fall on the way out. It is differentiated numerically.
    tuning : float, optional
        k for "huber" (1.345) and "bisquare" (4.685); the degrees of freedom for "t" (5).

    Examples
    --------
    >>> loss("huber", 2).weight([1, 8]), round(loss("huber").efficiency, 2)
    (array([1.  , 0.25]), 0.95)
    """
    if not isinstance(rho, Loss) and not callable(rho) and str(rho).lower() not in NAMED:
        raise ValueError(f"There is no loss {rho!r}. {suggest(rho, NAMED)} Or pass a function.")
    if tuning is not None:
        if not isinstance(rho, str) or rho.lower() in ("squares", "absolute"):
            raise ValueError('tuning applies only to the losses "huber", "bisquare" and "t".')
        return NAMED[rho.lower()](positive(tuning, "tuning"))
    if isinstance(rho, str):
        return NAMED[rho.lower()]()
    return rho if isinstance(rho, Loss) else from_function(rho, "The loss")


def from_function(rho: Curve, role: str) -> Loss:
    """A `Loss` from rho alone. `role` is what an error calls it."""
    rises = _rises(rho, role)
    slopes = rises[:, -1] / DISTANCES[-1]
    if (np.abs(rises - slopes[:, None] * DISTANCES) <= 1e-9 * rises).all():

        def sides(u: Array) -> Array:
            return np.where(u < 0, -slopes[0], slopes[1])

        return Loss("custom", rho, sides, np.zeros_like, float(slopes[1] / slopes.sum()))

    # Central differences, with steps that grow with |u| so that they are never lost in it.
    def psi(u: Array) -> Array:
        h = 1e-5 * np.maximum(np.abs(u), 1)
        return (rho(u + h) - rho(u - h)) / (2 * h)

    def dpsi(u: Array) -> Array:
        h = 2e-4 * np.maximum(np.abs(u), 1)
        return (rho(u + h) - 2 * rho(u) + rho(u - h)) / h**2

    return Loss("custom", rho, psi, dpsi)


def _rises(rho: Curve, role: str) -> Array:
    """How far rho is above rho(0) at each distance to the left, and to the right."""
    u = np.array([-DISTANCES, DISTANCES])
    elementwise = f"{role} must take an array and return one number for each entry"
    try:
        with np.errstate(all="ignore"):
            values = np.asarray(rho(u.copy()), float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{elementwise}: use numpy's functions, and np.where for if.") from error
    if values.shape != u.shape:
        raise ValueError(f"{elementwise}, without summing them.")
    if not np.isfinite(values).all():
        nearest = min(u[~np.isfinite(values)], key=abs)
        raise ValueError(f"{role} must be finite for every u, but is not at u = {nearest:.3g}.")
    rises = values - values[0, 0]
    falls = rises[:, :-1] - rises[:, 1:] > 1e-12 * np.abs(values[:, 1:])
    if np.count_nonzero(falls) or min(rises[:, -1]) <= 0:
        raise ValueError(f"{role} must be least at u = 0, and rise from there on both sides.")
    return rises
