"""What follows from a Gibbs sampler's draws."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regteach.design import Array, Seed
from regteach.design.arguments import count
from regteach.display import Summary, number, plotter
from regteach.estimators.bayes.chains import effective_sample_size, r_hat
from regteach.estimators.bayes.filling import completed
from regteach.estimators.bayes.incomplete import gaps_note, stacked
from regteach.estimators.bayes.posterior import BayesFit
from regteach.estimators.fit import linear

LARGEST_R_HAT, LEAST_N_EFF = 1.05, 100


@dataclass(frozen=True, eq=False, repr=False)
class GibbsFit(BayesFit):
    """The result of `gibbs_regression`. `theta` is (chains, draws, coefficients and sigma)."""

    theta: Array
    noise: Array  # one standard normal for each draw, to simulate a new error
    precisions: list[Array]

    @property
    def names(self) -> list[str]:
        return [*self.design.names, "sigma"]

    @property
    def pooled(self) -> Array:
        return self.theta.reshape(-1, self.theta.shape[-1])

    @property
    def draws(self) -> pd.DataFrame:
        """A row for each chain and draw; a column for each coefficient, then sigma."""
        index = pd.MultiIndex.from_product(
            map(range, self.theta.shape[:2]), names=["chain", "draw"]
        )
        return pd.DataFrame(self.pooled, index, self.names, copy=True)

    @property
    def sigma(self) -> float:
        """The inverse square root of the posterior mean of 1 / sigma^2."""
        return float(np.mean(self.pooled[:, -1] ** -2) ** -0.5)

    @property
    def vcov(self) -> pd.DataFrame:
        names = self.design.names
        return pd.DataFrame(np.cov(self.pooled.T)[:-1, :-1], names, names)

    def limits(self, X: Array, noisy: bool, tail: float) -> Array:
        beta, errors = self.pooled[:, :-1].T, noisy * self.pooled[:, -1] * self.noise
        blocks = np.array_split(X, 1 + len(X) * len(errors) // 2**20)
        draws = (linear(x, beta) + errors for x in blocks)
        ends = np.hstack([np.quantile(each, [tail, 1 - tail], axis=1) for each in draws])
        return np.vstack([linear(X, self.b), ends])

    @cached_property
    def r_hat(self) -> pd.Series:
        return pd.Series(r_hat(self.theta), self.names, name="r_hat")

    @cached_property
    def n_eff(self) -> pd.Series:
        return pd.Series(effective_sample_size(self.theta), self.names, name="n_eff")

    def trouble(self) -> str | None:
        """Why the draws cannot be trusted yet, if the diagnostics see a reason."""
        if self.r_hat.max() <= LARGEST_R_HAT and self.n_eff.min() >= LEAST_N_EFF:
            return None
        return (
            f"The chains have not mixed: R-hat reaches {self.r_hat.max():.2f} and the effective "
            f"sample size falls to {self.n_eff.min():.0f}. Raise draws and warmup."
        )

    def impute(self, copies: int = 5, *, rng: Seed = None) -> list[pd.DataFrame]:
        """Copies of the predictors and response, with different posterior draws in the gaps."""
        copies = count(copies, "copies", most=len(self.precisions))
        design, rng = self.design, np.random.default_rng(rng)
        (Z, origin, _), values = stacked(design), np.column_stack([design.predictors, design.y])
        names = [*design.predictor_names, design.response]
        frames = []
        for i in np.linspace(0, len(self.precisions) - 1, copies).round().astype(int):
            drawn = (completed(Z, self.precisions[i], rng) + origin)[:, 1:]
            frames.append(
                pd.DataFrame(np.where(np.isnan(values), drawn, values), design.index, names)
            )
        return frames

    def plot(self, name: str = "sigma", ax: Any = None) -> Any:
        """Each chain's draws of one parameter, against the sweep."""
        return plotter("trace_plot")(self, name, ax)

    def summary(self) -> Summary:
        table = self.table().assign(
            r_hat=self.r_hat.to_numpy()[:-1], n_eff=self.n_eff.to_numpy()[:-1].round()
        )
        chains, draws, _ = self.theta.shape
        run = f"Error scale {number(self.sigma)}; {chains} chains of {draws} draws"
        parts = [table, gaps_note(self.design), run, *filter(None, [self.trouble()])]
        return Summary(self.heading("Bayesian regression by data augmentation"), parts)
