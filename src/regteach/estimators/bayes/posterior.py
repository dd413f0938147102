"""What follows from a posterior: standard deviations, credible intervals and predictions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import special

from regteach.design import Array, Data, Design, Seed
from regteach.design.arguments import count, fraction
from regteach.design.model import column_names
from regteach.display import number
from regteach.estimators.bayes.law import Conjugate
from regteach.estimators.bayes.prior import NormalInverseGamma, labeled
from regteach.estimators.fit import LinearFit, moments

Kind = Literal["credible", "prediction"]
MOST_NUMBERS = 5 * 10**7


@dataclass(frozen=True, eq=False, repr=False)
class BayesFit(LinearFit):
    """A fit whose `coef` is a posterior mean. A subclass defines `vcov` and `limits`.

    Its laws are for the columns of [X y] measured from `origin`.
    """

    origin: Array
    prior_law: Conjugate

    @property
    def vcov(self) -> pd.DataFrame:
        """The posterior covariance of the coefficients."""
        raise NotImplementedError

    def limits(self, X: Array, noisy: bool, tail: float) -> Array:
        """Three rows: the mean of x'beta and its two `tail` quantiles, with a new error if `noisy`.

        X may come without its column of ones.
        """
        raise NotImplementedError

    @property
    def prior(self) -> NormalInverseGamma:
        """The prior that was used, on the original scale."""
        return labeled(self.prior_law.shifted(-self.origin), self.design.names)

    @property
    def fitted(self) -> pd.Series:
        """NaN for a case with a missing predictor."""
        return self.predict().rename("fitted")

    @property
    def sd(self) -> pd.Series:
        return self.design.by_term(np.sqrt(np.diag(self.vcov)), "sd")

    def credible(self, level: float = 0.95) -> pd.DataFrame:
        """For each coefficient, the central interval that holds this much of the posterior."""
        tail = (1 - fraction(level, "level")) / 2
        _, lower, upper = self.limits(np.eye(len(self.b)), False, tail)
        return pd.DataFrame({"lower": lower, "upper": upper}, self.design.names)

    def interval(
        self, new: Data = None, kind: Kind = "credible", level: float = 0.95
    ) -> pd.DataFrame:
        """Central intervals for the mean response ("credible") or a new one ("prediction")."""
        if kind not in ("credible", "prediction"):
            raise ValueError(f'kind must be "credible" or "prediction"; got {kind!r}.')
        tail = (1 - fraction(level, "level")) / 2
        table, index = self.at_cases(new, lambda X: self.limits(X, kind == "prediction", tail))
        return pd.DataFrame(table.T, index, column_names(("fit", "lower", "upper")), copy=False)

    def table(self) -> pd.DataFrame:
        """Each coefficient's posterior mean, standard deviation and 95% credible interval."""
        return pd.concat([self.coef, self.sd, self.credible()], axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class PosteriorFit(BayesFit):
    """A normal-inverse-gamma posterior. With sigma^2 averaged out, all its margins are t laws."""

    law: Conjugate

    @classmethod
    def of(
        cls, design: Design, origin: Array, prior: Conjugate, law: Conjugate, *rest: Any
    ) -> Self:
        return cls(design, uncentered(law.mean, origin), origin, prior, law, *rest)

    @property
    def posterior(self) -> NormalInverseGamma:
        """On the original scale. It can serve as the prior for further cases."""
        return labeled(self.law.shifted(-self.origin), self.design.names)

    @property
    def sigma(self) -> float:
        """sqrt(b / a), whose inverse square is the posterior mean of 1 / sigma^2."""
        return (self.law.b / self.law.a) ** 0.5

    @property
    def vcov(self) -> pd.DataFrame:
        """b / (a - 1) times V; NaN if a is too small for that to exist."""
        a, b = self.law.a, self.law.b
        return self.posterior.V * (b / (a - 1) if a > 1 else np.nan)

    def limits(self, X: Array, noisy: bool, tail: float) -> Array:
        """x'beta is t on 2a degrees of freedom, with squared scale x'Vx b / a."""
        t = -self.sigma * special.stdtrit(self.law.df, tail)
        mean, factor = moments(X, self.b, self._root)
        margin = t * np.sqrt(factor + float(noisy))
        return np.array([mean, mean - margin, mean + margin])

    @cached_property
    def _root(self) -> Array:
        """A root of V, with the intercept on the original scale."""
        root = self.law.V_root.copy()
        root[0] -= self.origin[:-1] @ root
        return root

    def sample(self, size: int = 1000, *, rng: Seed = None) -> pd.DataFrame:
        """Independent posterior draws: a column for each coefficient, then sigma."""
        size = count(size, "size", most=MOST_NUMBERS // len(self.law.U))
        W = self.law.draw(np.random.default_rng(rng), size)
        return pd.DataFrame(parameters(W, self.origin), columns=[*self.design.names, "sigma"])

    def noise_note(self) -> str:
        return f"Error scale {number(self.sigma)} on {number(self.law.df)} degrees of freedom"


def parameters(W: Array, origin: Array) -> Array:
    """From draws of (-beta, 1) / sigma, of shape (..., p + 1, 1), to beta followed by sigma."""
    last = W[..., -1:, 0]
    return np.concatenate([uncentered(-W[..., :-1, 0] / last, origin), 1 / np.abs(last)], axis=-1)


def uncentered(beta: Array, origin: Array) -> Array:
    """The coefficients on the original scale, where only the intercept differs."""
    beta = beta.copy()
    beta[..., 0] += origin[-1] - beta @ origin[:-1]
    return beta
