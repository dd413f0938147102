"""Evidence that coefficients solve the lasso, which owes nothing to how they were found."""

from dataclasses import dataclass

import numpy as np

from regteach.design import Array
from regteach.display import Result, Summary


def violations(Z: Array, r: Array, b: Array, lam: float) -> Array:
    """How far each column is from its optimality condition, given the residuals r = y - Zb.

    2 z_j'r must equal lam sign(b_j) if b_j is not 0, and otherwise lie between -lam and lam.
    """
    pull = 2 * (r @ Z)
    return np.where(b == 0, np.maximum(np.abs(pull) - lam, 0), np.abs(pull - lam * np.sign(b)))


@dataclass(frozen=True, repr=False)
class Certificate(Result):
    """Two measures of distance from the optimum. Both are 0 there, and neither has units.

    Attributes
    ----------
    violation
        The worst failure of an optimality condition, as a share of 2 ||z_j|| ||y||.
    gap
        The most by which any other solution could be better, as a share of the objective at b = 0.
    """

    violation: float
    gap: float

    @property
    def optimal(self) -> bool:
        return self.violation <= 1e-8

    def summary(self) -> Summary:
        verdict = "Optimal" if self.optimal else "Not optimal"
        measures = f"violation {self.violation:.0e}, duality gap {self.gap:.0e}"
        return Summary(f"{verdict}: {measures}", [])


def certify(Z: Array, y: Array, b: Array, lam: float) -> Certificate:
    """Any v with max |2 Z'v| <= lam shows that no objective is below 2 v'y - v'v.

    At the optimum the residual is such a v, and attains that bound. Elsewhere it is scaled down.
    """
    r, total = y - Z @ b, float(y @ y) or 1.0
    lengths = np.sqrt(np.einsum("ij,ij->j", Z, Z))
    # The second term is far smaller, unless b is so huge that r is mostly rounding error.
    largest = 2 * lengths * (total**0.5 + 1e-7 * lengths @ np.abs(b))
    shares = violations(Z, r, b, lam) / np.where(largest > 0, largest, 1)
    pull = 2 * np.abs(r @ Z)
    v = r * (lam / pull[pull > lam + 1e-12 * largest]).min(initial=1)
    gap = r @ r + lam * np.abs(b).sum() - (2 * v @ y - v @ v)
    return Certificate(float(shares.max(initial=0)), max(float(gap), 0.0) / total)
