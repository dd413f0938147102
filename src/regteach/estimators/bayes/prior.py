"""The prior that a user states, and the weak one that stands in for it."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regteach.design import Array, Data
from regteach.design.arguments import positive
from regteach.errors import listing
from regteach.estimators.bayes.law import Conjugate

LEAST_NOISE = 1e-4  # of a column's spread: its square must still show in the cross-products
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class NormalInverseGamma:
    r"""The law :math:`\beta \sim N(m, \sigma^2 V)`, :math:`\sigma^2 \sim IG(a, b)`.

    Parameters
    ----------
    mean : number or (p,) array
        On the original scale, intercept first. A Series is matched by name.
    V : number, (p,) array or (p, p) array
        A number or a vector gives a diagonal matrix. A Series or DataFrame is matched by name.
    a, b : float
        1 / sigma^2 is gamma with shape a and rate b, as if 2a cases had left an RSS of 2b.

    Examples
    --------
    >>> NormalInverseGamma(mean=0, V=[100, 1], a=2, b=3).b
    3
    """

    mean: Data
    V: Data
    a: float
    b: float

    def __post_init__(self) -> None:
        positive(self.a, "a")
        positive(self.b, "b")


def stated_prior(prior: NormalInverseGamma, names: pd.Index) -> Conjugate:
    """A user's prior for the coefficients with these names."""
    if not isinstance(prior, NormalInverseGamma):
        raise ValueError(f"prior must be an rt.NormalInverseGamma; got {type(prior).__name__}.")
    mean, V = _by_name(prior.mean, names, "mean", 1), _by_name(prior.V, names, "V", 2)
    if V.ndim == 2:
        spread = np.sqrt(np.abs(V.diagonal()))
        if (np.abs(V - V.T) > 1e-8 * np.outer(spread, spread)).any():
            raise ValueError("The prior's V must be symmetric.")
    if V.ndim == 2 or V.item(V.argmin()) > 0:
        with suppress(np.linalg.LinAlgError):
            return Conjugate.of(mean, V, prior.a, prior.b)
    raise ValueError("The prior's V must be positive definite.")


def weak_prior(T: Array, n: int, spread: Array, q: int = 1) -> Conjugate:
    """A prior worth one case, whatever the units. T is the triangle of n complete, centred cases.

    It expects noise as large as least squares leaves, and slopes of about spread(y) / spread(x).
    With too few cases for least squares, it expects all of y's spread to be noise.
    """
    columns, noise = len(spread), 1.0
    if q and n >= columns + 3:
        left = np.abs(T.diagonal() / spread)[-q:].min() / np.sqrt(n - columns + 1)
        noise = min(max(left, LEAST_NOISE), 1.0)
    return Conjugate(np.diag(noise * spread), 1.0, q)


def spreads(deviation: Array, center: Array) -> Array:
    """Each column's standard deviation; for one that is constant, its size, or else 1."""
    size = np.abs(center)
    return np.where(deviation > ROUNDING * size, deviation, size + (size == 0))


def labeled(law: Conjugate, names: pd.Index) -> NormalInverseGamma:
    V = pd.DataFrame(law.V_root @ law.V_root.T, names, names)
    return NormalInverseGamma(pd.Series(law.mean, names, copy=True), V, law.a, law.b)


def _by_name(value: Data, names: pd.Index, what: str, most_axes: int) -> Array:
    """A vector or matrix in the order of `names`. One number stands for each of them."""

    def mismatch(fault: str) -> ValueError:
        known = listing(names, 12)
        return ValueError(f"The prior's {what} has {fault}. The model's coefficients are {known}.")

    if type(value) in (int, float) and math.isfinite(value):
        return np.full(len(names), value, float)
    if isinstance(value, dict):
        value = pd.Series(value)
    if isinstance(value, pd.Series | pd.DataFrame):
        if any(sorted(map(str, axis)) != sorted(names) for axis in value.axes):
            raise mismatch("other names than the model")
        for axis in range(value.ndim):
            value = value.set_axis(value.axes[axis].map(str), axis=axis).reindex(names, axis=axis)
    array = np.asarray(value)
    if array.dtype.kind not in "fiu" or not np.isfinite(array).all():
        raise ValueError(f"The prior's {what} must hold finite numbers.")
    if array.ndim > most_axes or any(length != len(names) for length in array.shape):
        raise mismatch(f"shape {array.shape}")
    return np.full(array.shape or len(names), array, float)
