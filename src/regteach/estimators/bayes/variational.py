"""Variational Bayes: the best posterior of the form q(missing values) q(parameters)."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from regteach.design import Array, Data
from regteach.design.arguments import count, positive
from regteach.display import Summary
from regteach.errors import ConvergenceWarning
from regteach.estimators.bayes.filling import expected_products
from regteach.estimators.bayes.incomplete import gaps_note, incomplete_design
from regteach.estimators.bayes.law import Conjugate
from regteach.estimators.bayes.model import Model, joint_model
from regteach.estimators.bayes.posterior import PosteriorFit
from regteach.estimators.bayes.prior import NormalInverseGamma
from regteach.progress_bar import progress


def updates(model: Model, independent: bool = False) -> Iterator[tuple[Conjugate, float]]:
    """Update each factor in turn, for ever. Yield the regression's factor and the bound."""
    K_with = K_without = model.start(np.zeros_like(model.spread))
    while True:
        # q(missing values) is their conditional law, with K averaged over q(parameters).
        S_with, entropy_with = expected_products(model.with_y, K_with)
        S_without, entropy_without = expected_products(model.without_y, K_without)
        # q(parameters) is the conjugate posterior, with S averaged over q(missing values).
        y_law, x_law = model.posteriors(S_with, S_without)
        evidence = y_law.log_evidence(model.y_prior) + x_law.log_evidence(model.x_prior)
        y_law, divergence = y_law.independent() if independent else (y_law, 0.0)
        yield y_law, evidence + entropy_with + entropy_without - divergence
        K_with, K_without = model.precisions(y_law.expected_root(), x_law.expected_root())


def raise_bound(
    model: Model, independent: bool, tol: float, max_iter: int
) -> tuple[Conjugate, Array, bool]:
    """Update until the bound settles. Return the last factor, the bounds, and whether it did."""
    tol, max_iter = positive(tol, "tol"), count(max_iter, "max_iter")
    steps, bounds = islice(updates(model, independent), max_iter), []
    for law, bound in progress(steps, max_iter, "Variational Bayes"):
        bounds.append(bound)
        if len(bounds) > 1 and bound - bounds[-2] < tol * model.with_y.n:
            return law, np.array(bounds), True
    message = f"The bound is still rising after {max_iter} steps. Raise max_iter."
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return law, np.array(bounds), False


def variational_regression(
    X: Data,
    y: Data,
    intercept: bool = True,
    *,
    prior: NormalInverseGamma | None = None,
    independent: bool = False,
    tol: float = 1e-12,
    max_iter: int = 10_000,
) -> "VariationalFit":
    r"""Maximise :math:`E_q \log p(data, \theta) - E_q \log q` for `gibbs_regression`'s model.

    That bound falls short of the log evidence by the divergence of q from the posterior.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
        Either may hold NaN.
    intercept : bool
    prior : NormalInverseGamma, optional
        As for `bayes_regression`.
    independent : bool
        Also make the coefficients of the centred predictors independent, given sigma.
    tol, max_iter
        Stop when a step raises the bound by less than `tol` for each case.

    Returns
    -------
    VariationalFit
        As from `bayes_regression`, with `bound` and `bounds` in place of the evidence. The
        intervals tend to be too narrow if a predictor has gaps, or with `independent`.

    Examples
    --------
    >>> import regteach as rt
    >>> fit = variational_regression("ozone ~ solar + wind + temp", rt.datasets.load("airquality"))
    >>> fit.coef[["wind", "temp"]].round(1).to_dict()
    {'wind': -3.1, 'temp': 1.7}
    """
    design = incomplete_design(X, y, intercept)
    model = joint_model(design, prior)
    result = raise_bound(model, independent, tol, max_iter)
    return VariationalFit.of(
        design, model.origin @ model.y_pick, model.y_prior, *result, independent
    )


@dataclass(frozen=True, eq=False, repr=False)
class VariationalFit(PosteriorFit):
    """The result of `variational_regression`. `bounds` holds the bound after each step."""

    bounds: Array
    converged: bool
    independent: bool

    @property
    def bound(self) -> float:
        """At most the log evidence of all that was observed of y and of the predictors with gaps.

        So it cannot rank formulas that differ in a predictor with gaps. `rank_models` can.
        """
        return float(self.bounds[-1])

    def summary(self) -> Summary:
        gaps = self.design.names[np.isnan(self.design.X).any(axis=0)]
        state = f"after {len(self.bounds)} steps" + ("" if self.converged else ", NOT converged")
        bound = (
            f"Bound on log p({', '.join([self.design.response, *gaps])}) {self.bound:.2f} {state}"
        )
        parts = [self.table(), gaps_note(self.design), self.noise_note(), bound]
        if len(gaps) or self.independent:
            parts.append("These intervals tend to be too narrow; gibbs_regression's do not.")
        return Summary(self.heading("Variational Bayesian regression"), parts)
