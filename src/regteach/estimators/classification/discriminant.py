"""Linear discriminant analysis: Bayes' rule for normal classes that share a covariance.

Class k scores  x' Sigma^-1 m_k - m_k' Sigma^-1 m_k / 2 + log prior_k,  where m_k is its mean and

    Sigma = (1 - shrinkage) S + shrinkage diag(S)

for the pooled covariance S. In units of each column's pooled standard deviation, diag(S) is I and
S is V diag(d^2 / (n - K)) V'. So Sigma is inverted without forming any p x p matrix.
"""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd

from regteach.design import Array, Data, Design, Missing
from regteach.design.columns import read_vector
from regteach.display import Summary
from regteach.errors import listing
from regteach.estimators.classification.pooling import Pooled, pool
from regteach.estimators.classification.rule import (
    LogOddsRule,
    read_labelled,
    require_intercept_and_predictors,
)


def fit_discriminant(pooled: Pooled, prior: Array, shrinkage: float) -> "Discriminant":
    center = prior @ pooled.means  # any origin gives the same rule; this one keeps its digits
    M = pooled.means - center
    slopes = _solve(pooled, M / pooled.sd, shrinkage) / pooled.sd
    intercepts = np.log(prior) - np.vecdot(slopes, M) / 2 - slopes @ center
    B = np.column_stack([intercepts, slopes])
    return Discriminant(pooled.design, B - B[0], pooled.means, prior, shrinkage)


def _solve(pooled: Pooled, M: Array, shrinkage: float) -> Array:
    """Sigma^-1 times each row of M, in standard units."""
    V, inside = pooled.V, pooled.V.coordinates(M)
    solution = V.combine(inside / ((1 - shrinkage) * pooled.variances + shrinkage))
    if len(pooled.variances) == M.shape[1]:
        return solution
    outside = M - V.combine(inside)  # in these directions no class varies, and S is zero
    if shrinkage:
        return solution + outside / shrinkage
    if np.abs(outside).max() > 1e-7 * np.abs(M).max():  # a duplicate column does no such harm
        raise ValueError(
            f"The pooled covariance of {M.shape[1]} predictors has rank {len(pooled.variances)}, "
            "and the classes differ in a direction in which it is zero. Regularise it, for "
            "example with shrinkage=0.5, or use fewer predictors."
        )
    return solution


def lda(
    X: Data, y: Data, shrinkage: float = 0.0, *, prior: Data = None, missing: Missing = "raise"
) -> "Discriminant":
    r"""Predict the class with the highest :math:`\pi_k\, N(x; m_k, \Sigma)`.

    Parameters
    ----------
    X, y : (n, p) predictors and (n,) labels, or a formula and a DataFrame
    shrinkage : float from 0 to 1
        How far the pooled covariance moves towards its diagonal. With p > n - K it must be
        positive, and 1 ignores all correlations.
    prior : dict or Series by class, or (K,) numbers in the classes' order, optional
        The classes' probabilities. By default, their shares of the cases.
    missing : "raise" or "drop"

    Returns
    -------
    Discriminant

    Examples
    --------
    >>> fit = lda([0, 2, 4, 6], ["a", "a", "b", "b"])
    >>> fit.coef.round(2).to_dict(), fit.predict([2.9, 3.1]).tolist()
    ({'Intercept': -6.0, 'x1': 2.0}, ['a', 'b'])
    """
    if not isinstance(shrinkage, Real) or not 0 <= shrinkage <= 1:
        raise ValueError(f"shrinkage must be a number from 0 to 1; got {shrinkage!r}.")
    design = read_labelled(X, y, missing, any_order=True)
    require_intercept_and_predictors(design)
    return fit_discriminant(pool(design), _read_prior(prior, design), float(shrinkage))


def _read_prior(prior: Data, design: Design) -> Array:
    if prior is None:
        return np.bincount(design.y.astype(int)) / design.n
    classes = pd.Index(design.classes).tolist()
    if isinstance(prior, dict | pd.Series):
        prior = [prior[k] for k in classes] if set(prior.keys()) == set(classes) else []
    shares = read_vector(prior, "prior").values[:, 0].astype(float)
    if len(shares) != len(classes) or not (shares > 0).all() or abs(shares.sum() - 1) > 0.02:
        raise ValueError(
            f"prior must give a positive probability to each of {listing(map(repr, classes))}, "
            "and they must sum to 1."
        )
    return shares / shares.sum()


@dataclass(frozen=True, eq=False, repr=False)
class Discriminant(LogOddsRule):
    """The rule, the estimates behind it, and Fisher's directions."""

    _means: Array
    _prior: Array
    shrinkage: float

    @property
    def means(self) -> pd.DataFrame:
        return pd.DataFrame(self._means, self.classes, self.design.predictor_names, copy=True)

    @property
    def prior(self) -> pd.Series:
        return pd.Series(self._prior, self.classes, name="prior", copy=True)

    @cached_property
    def _fisher(self) -> tuple[Array, Array]:
        """With A the weighted, centred means, solve A'A w = ratio Sigma w through A Sigma^-1 A'."""
        root, slopes = np.sqrt(self._prior)[:, None], self.B[:, 1:]
        A = root * (self._means - self._prior @ self._means)
        solved = root * (slopes - self._prior @ slopes)
        ratios, U = np.linalg.eigh(A @ solved.T)
        kept = np.flatnonzero(ratios > 1e-12 * ratios[-1])[::-1]
        U = U[:, kept] * np.where(U[0, kept] > 0, -1, 1)
        return ratios[kept], solved.T @ U / np.sqrt(ratios[kept])

    @property
    def directions(self) -> pd.DataFrame:
        """The at most K - 1 combinations that best part the means. Each has w' Sigma w = 1."""
        W = self._fisher[1]
        names = [f"LD{j + 1}" for j in range(W.shape[1])]
        return pd.DataFrame(W, self.design.predictor_names, names, copy=True)

    @property
    def explained(self) -> pd.Series:
        """Each direction's share of the variance between the classes."""
        ratios = self._fisher[0]
        return pd.Series(ratios / ratios.sum(), self.directions.columns, name="explained")

    def transform(self, new: Data = None) -> pd.DataFrame:
        """The cases' coordinates along `directions`, from the prior's average of the means."""
        X, index = self.design.encode(new)
        coordinates = (X[:, 1:] - self._prior @ self._means) @ self._fisher[1]
        return pd.DataFrame(coordinates, index, self.directions.columns)

    def summary(self) -> Summary:
        method = "Linear discriminant analysis"
        method += f", shrinkage {self.shrinkage:g}" if self.shrinkage else ""
        parts = [self.prior.to_frame().T, self.baseline_note(), pd.DataFrame(self.coef)]
        return Summary(self.heading(method), [*parts, self.error_note()])
