"""Model choice by the variational bound."""

from dataclasses import replace
from itertools import compress, product

import pandas as pd
from scipy.special import softmax

from regteach.design import Data
from regteach.estimators.bayes.incomplete import incomplete_design
from regteach.estimators.bayes.model import joint_model
from regteach.estimators.bayes.prior import NormalInverseGamma
from regteach.estimators.bayes.variational import raise_bound
from regteach.progress_bar import progress

MOST_TERMS = 12


def rank_models(
    X: Data,
    y: Data,
    *,
    prior: NormalInverseGamma | None = None,
    tol: float = 1e-10,
    max_iter: int = 10_000,
) -> pd.DataFrame:
    r"""Score every subset of the terms by its bound on :math:`\log p(` observed data).

    A predictor that leaves the regression stays in the model for the predictors, so that every
    bound is on the same data. If no predictor has gaps, the bounds are the exact log evidences.
    Otherwise each falls short by an unknown amount, and the ranking is a heuristic.

    Parameters
    ----------
    X, y : (n, p) and (n,) arrays or frames, or a formula and a DataFrame
        The largest model, of at most 12 terms. Either may hold NaN. The intercept is always in.
    prior : NormalInverseGamma, optional
        For the largest model. A subset takes its margin, with the predictors centred.
    tol, max_iter
        As for `variational_regression`.

    Returns
    -------
    DataFrame
        One row for each subset, the best first: its number of `terms`, its `bound`, and a `weight`
        in proportion to exp(bound).

    Examples
    --------
    >>> import regteach as rt
    >>> rank_models("ozone ~ wind + temp + day", rt.datasets.load("airquality")).index[0]
    'wind + temp'
    """
    design = incomplete_design(X, y)
    if not design.intercept:
        raise ValueError("rank_models always fits an intercept; take the - 1 out of the formula.")
    terms, columns = design.terms, range(len(design.names))
    if len(terms) > MOST_TERMS:
        raise ValueError(f"rank_models takes at most {MOST_TERMS} terms; got {len(terms)}.")
    full, rows = joint_model(design, prior), []
    for chosen in progress(product([0, 1], repeat=len(terms)), 2 ** len(terms), "Fitting subsets"):
        names = list(compress(terms, chosen))
        kept = [0, *(j for name in names for j in columns[terms[name]])]
        model = replace(
            full, y_prior=full.y_prior.marginal(kept), y_pick=full.y_pick[:, [*kept, -1]]
        )
        _, bounds, _ = raise_bound(model, False, tol, max_iter)
        rows.append((" + ".join(names) or "1", len(names), bounds[-1]))
    table = pd.DataFrame(rows, columns=["model", "terms", "bound"]).set_index("model")
    return table.assign(weight=softmax(table.bound)).sort_values("bound", ascending=False)
