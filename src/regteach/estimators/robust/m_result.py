"""What an M-estimate reports: its scale, weights and large-sample standard errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design
from regteach.design.columns import read_matrix
from regteach.display import Summary, number
from regteach.errors import listing
from regteach.estimators.fit import LinearFit, linear
from regteach.estimators.linear.coefficients import FitWithErrors
from regteach.estimators.linear.qr import EPS, QR, factor
from regteach.estimators.robust.batches import (
    Solution,
    coefficients,
    median,
    require_convergence,
    residual_noise,
)
from regteach.estimators.robust.losses import Loss

UNFINISHED = "The solver did not converge."


@dataclass(frozen=True, eq=False, repr=False)
class ScaledFit(FitWithErrors):
    """A fit with a scale, whose covariance in large samples is a multiple of (X'X)^-1."""

    qr: QR
    scale: float
    converged: bool

    @property
    def b_se(self) -> Array:
        return self.qr.spread(self._se.copy())

    @property
    def _se(self) -> Array:
        raise NotImplementedError

    def _notes(self) -> list[str]:
        exact = "So many cases are fitted exactly that the scale is 0, and se is NaN."
        return (
            self.aliasing_note() + [exact] * (not self.scale) + [UNFINISHED] * (not self.converged)
        )


@dataclass(frozen=True, eq=False, repr=False)
class MFit(ScaledFit):
    """The result of `m_estimate`. Its standard errors follow R's ``summary.rlm``."""

    loss: Loss

    @cached_property
    def u(self) -> Array:
        """The residuals in units of the scale. With a scale of 0, exact cases have u = 0."""
        return _standardized(self.design, self.b, self.e, self.scale)

    @property
    def weights(self) -> pd.Series:
        """psi(u) / u: weighted least squares with these weights gives this same fit."""
        with np.errstate(over="ignore"):
            return self.design.by_case(self.loss.weight(self.u), "weight")

    @cached_property
    def _se(self) -> Array:
        """The sandwich s^2 E[psi^2] / E[psi']^2 (X'X)^-1, with Huber's factor for small samples."""
        n, p = self.design.n, self.qr.rank
        if not (self.scale and self.converged and n > p and self._is_smooth):
            return np.full(p, np.nan)
        with np.errstate(over="ignore"):
            psi, dpsi = self.loss.psi(self.u), self.loss.dpsi(self.u)
        slope = dpsi.sum() / n
        small_sample = 1 + p / n * np.square(dpsi / slope - 1).sum() / (n - 1)
        spread = self.scale * (psi.dot(psi) / (n - p)) ** 0.5
        return small_sample * spread / slope * self.qr.unit_se

    @cached_property
    def _is_smooth(self) -> bool:
        """Whether the mean of psi' is near psi's mean slope over a wider step, as se assumes."""
        u, psi = self.u, self.loss.psi
        with np.errstate(over="ignore"):
            local, wide = self.loss.dpsi(u).sum(), (psi(u + 0.25) - psi(u - 0.25)).sum() / 0.5
        return bool(wide / 2 < local < 2 * wide)

    def summary(self) -> Summary:
        parts: list[str | pd.DataFrame] = [self.table(), f"Scale {number(self.scale)}"]
        if not self._is_smooth:
            parts.append("The loss has a sharp corner, so se is NaN. Bootstrap the fit instead.")
        else:
            weights = self.weights
            low = weights[weights < weights.median() / 2].sort_values(kind="stable")
            if len(low):
                rows = listing(f"{row} ({w:.2f})" for row, w in low.items())
                parts.append(f"Rows with under half the median weight: {rows}")
        return Summary(self.heading(f"M-estimate, {self.loss}"), parts + self._notes())


def starting_point(start: Data, design: Design, Q: Array) -> Array | None:
    """The coordinates c of a user's starting fit, as a batch of one."""
    if start is None:
        return None
    start = start.coef.fillna(0) if isinstance(start, LinearFit) else start
    if isinstance(start, pd.Series) and sorted(map(str, start.index)) == sorted(design.names):
        start = start.rename(str)[design.names]
    b = read_matrix(np.ravel(start), "start").ravel()
    if len(b) != len(design.names):
        raise ValueError(f"start has {len(b)} coefficients, but needs: {listing(design.names)}.")
    return (design.X @ b @ Q)[None]


def settle(design: Design, qr: QR, solution: Solution, loss: Loss) -> tuple[Array, QR, float, bool]:
    """The fields of a `ScaledFit`. A scale that is mere rounding error becomes 0."""
    if not np.isfinite(solution.c).all():
        raise ValueError(f"The {loss} is infinite or undefined at some of these residuals.")
    b, scale = coefficients(qr, solution.c)[0], float(solution.scale[0])
    scale = scale if scale > median(residual_noise(design, b)[None]).item() else 0.0
    u = _standardized(design, b, design.y - linear(design.X, b), scale)
    with np.errstate(over="ignore"):
        ignored = loss.weight(u) == 0
        if np.count_nonzero(ignored):  # but not those at the bottom of a loss that is flat there
            ignored &= np.abs(loss.rho(u) - loss.rho(0 * u[:1])) > EPS
    if np.count_nonzero(ignored):
        lost = qr.kept & ~factor(design.X, design.y, 1.0 * ~ignored).kept
        if lost.any():
            raise ValueError(
                f"The {loss} gives no weight to any case that could determine "
                f'{listing(design.names[lost])}. Use loss="huber", or a larger tuning or scale.'
            )
    return (
        b,
        qr,
        scale,
        require_convergence(solution, "The fit", "Try another start or a fixed scale."),
    )


def _standardized(design: Design, b: Array, e: Array, scale: float) -> Array:
    if scale:
        return e / scale
    noise = residual_noise(design, b)
    return np.where(np.abs(e) <= noise, 0, e / noise)
