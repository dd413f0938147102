"""Bayesian regression with a conjugate prior: the exact posterior and the evidence."""

from dataclasses import dataclass

import numpy as np

from regteach.design import Array, Data, Missing, make_design
from regteach.display import Summary
from regteach.estimators.bayes.law import Conjugate
from regteach.estimators.bayes.posterior import PosteriorFit
from regteach.estimators.bayes.prior import NormalInverseGamma, spreads, stated_prior, weak_prior
from regteach.estimators.linear.qr import triangle

MOST_COLUMNS = 3000


def posterior_law(prior: Conjugate, rows: Array, n: int) -> Conjugate:
    """Least squares on the rows of [X y] stacked on the prior's imaginary ones.

    This is ``prior.update(rows.T @ rows, n)`` by QR, which keeps twice the digits.
    """
    stack = np.concatenate([rows, prior.U])
    return Conjugate(triangle(stack[:, :-1], stack[:, -1], None), prior.df + n)


def bayes_regression(
    X: Data,
    y: Data,
    intercept: bool = True,
    *,
    prior: NormalInverseGamma | None = None,
    missing: Missing = "raise",
) -> "ConjugateFit":
    r"""The posterior of a normal regression under a normal-inverse-gamma prior.

    .. math:: V_n^{-1} = V^{-1} + X^T X, \quad m_n = V_n (V^{-1} m + X^T y), \quad a_n = a + n/2,

    .. math:: 2 b_n = 2b + \|y - X m_n\|^2 + (m_n - m)^T V^{-1} (m_n - m).

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
    intercept : bool
    prior : NormalInverseGamma, optional
        By default one that is worth about one case, scaled to the data. See ``fit.prior``.
    missing : "raise" or "drop"
        To use incomplete cases too, see `gibbs_regression`.

    Returns
    -------
    ConjugateFit
        The posterior means as `coef`, with `credible`, `interval`, `sample` and `log_evidence`.

    Examples
    --------
    >>> prior = NormalInverseGamma(mean=0, V=1, a=1, b=1)
    >>> fit = bayes_regression([0, 1, 2], [1, 2, 6], prior=prior)
    >>> fit.coef.round(3).to_dict(), round(fit.log_evidence, 3)
    ({'Intercept': 0.8, 'x1': 1.933}, -7.511)
    """
    design = make_design(X, y, intercept=intercept, missing=missing)
    n, p = design.X.shape
    if p > MOST_COLUMNS:
        raise ValueError(
            f"The posterior is a p x p matrix, so p is at most {MOST_COLUMNS}; got {p}."
        )
    T = triangle(design.X, design.y, None)
    origin = np.zeros(p + 1)
    if design.intercept:  # the first row of the triangle is sqrt(n) times the column means
        origin[1:], T[0, 1:] = T[0, 1:] / T[0, 0], 0.0
    if prior is None:
        before = weak_prior(T, n, spreads(np.hypot.reduce(T, axis=0) / np.sqrt(n), origin))
    else:
        before = stated_prior(prior, design.names).shifted(origin)
    return ConjugateFit.of(design, origin, before, posterior_law(before, T, n))


@dataclass(frozen=True, eq=False, repr=False)
class ConjugateFit(PosteriorFit):
    """The result of `bayes_regression`."""

    @property
    def log_evidence(self) -> float:
        """log p(y | X): the density of the responses, averaged over the prior."""
        return self.law.log_evidence(self.prior_law)

    def summary(self) -> Summary:
        parts = [self.table(), self.noise_note(), f"Log evidence {self.log_evidence:.2f}"]
        return Summary(self.heading("Conjugate Bayesian regression"), parts)
