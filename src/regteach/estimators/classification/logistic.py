"""Logistic regression: the log odds of each class against the first are linear in x.

    P(class k | x) = exp(x'b_k) / sum_l exp(x'b_l),    b_0 = 0.

This file changes X to orthogonal coordinates Q, has `newton` maximise the likelihood there, and
changes back.
"""

import warnings

import numpy as np

from regteach.design import Array, Data, Design, Missing
from regteach.design.arguments import count, nonnegative
from regteach.errors import ConvergenceWarning, listing
from regteach.estimators.classification.logistic_result import LogisticFit
from regteach.estimators.classification.newton import WARY_AFTER, reweight
from regteach.estimators.classification.rule import indicators, read_labelled
from regteach.estimators.classification.separation import Separated, search_for_separation
from regteach.estimators.linear.qr import factor
from regteach.estimators.shrinkage.spectrum import decompose
from regteach.estimators.threads import one_thread

MOST_UNKNOWNS = 5000


def logistic(
    X: Data,
    y: Data,
    lam: float = 0.0,
    *,
    intercept: bool = True,
    max_steps: int = 100,
    missing: Missing = "raise",
) -> LogisticFit:
    r"""Minimise the deviance :math:`-2 \sum_i \log P(y_i \mid x_i)`, plus any ridge penalty.

    Parameters
    ----------
    X, y : (n, p) predictors and (n,) labels, or a formula and a DataFrame
    lam : float
        Adds lam times the squared length of the slopes on standardized columns. With K classes,
        that is 2 / K times the sum over all pairs, so it does not matter which comes first.
    intercept : bool
    max_steps : int
    missing : "raise" or "drop"

    Returns
    -------
    LogisticFit

    Raises
    ------
    ValueError
        If lam is 0 and the classes are separated, wholly or in part: no estimate exists.

    Examples
    --------
    The odds of "yes" are 1 to 2 at x = 0, and 2 to 1 at x = 1.

    >>> fit = logistic([0, 0, 0, 1, 1, 1], ["no", "no", "yes", "no", "yes", "yes"])
    >>> np.exp(fit.coef).round(2).to_dict()
    {'Intercept': 0.5, 'x1': 4.0}
    """
    lam, max_steps = nonnegative(lam, "lam"), count(max_steps, "max_steps")
    design = read_labelled(X, y, missing, intercept=intercept)
    Y = indicators(design)
    K, unknowns = len(Y), (len(Y) - 1) * min(design.X.shape)
    if unknowns > MOST_UNKNOWNS:
        raise ValueError(
            f"The model has {unknowns:,} unknowns, and the limit is {MOST_UNKNOWNS:,}. "
            "Use fewer predictors or classes, or lda."
        )
    with one_thread(design.X.size if unknowns < 100 else 0):  # threads slow a narrow Q'WQ
        Q, back, weights = _penalized_basis(design) if lam else _basis(design)
        penalty = np.zeros(((K - 1) * len(back),) * 2)
        if lam:
            penalty += np.kron(2 * lam * (np.eye(K - 1) - 1 / K), np.diag(weights))
        try:
            theta, steps, converged = reweight(Q, Y, penalty, max_steps)
            if not lam and steps > (3 * WARY_AFTER if converged else WARY_AFTER):
                search_for_separation(Q, Y)
        except Separated as found:
            raise ValueError(_describe_separation(design, found.args[0] @ back)) from None
    if not converged:
        warnings.warn(
            f"Logistic regression had not converged after {steps} steps. The classes may be all "
            "but separated: raise max_steps, or the penalty lam.",
            ConvergenceWarning,
            stacklevel=2,
        )
    B = np.concatenate([np.zeros((1, back.shape[1])), theta @ back])
    return LogisticFit(design, B, lam, steps, converged, back)


def _basis(design: Design) -> tuple[Array, Array, Array]:
    """Q from X = QR, the matrix with b = theta @ back (NaN if aliased), and no penalty."""
    qr = factor(design.X, design.y, rough=design.n > 1000)  # Q need be only nearly orthogonal
    if not qr.rank:
        raise ValueError("Every column of X is zero.")
    back = qr.spread(qr.R_inverse).T
    return (qr.R_inverse.T @ qr.reduce(design.X).T).T, back, np.zeros(qr.rank)


def _penalized_basis(design: Design) -> tuple[Array, Array, Array]:
    """The same from Z = U D V'. The slopes on Z are V (theta / d), so at most n are unknown."""
    scaling, spectrum = decompose(design, standardize=True)
    Q, weights = spectrum.U.rows(), spectrum.d**-2.0
    back = scaling.original(spectrum.V.rows().T / spectrum.d[:, None])
    if not design.intercept:
        return Q, back, weights
    back[:, 0] -= scaling.y_center
    ones = np.eye(1, back.shape[1])
    return np.column_stack([design.X[:, 0], Q]), np.vstack([ones, back]), np.r_[0, weights]


def _describe_separation(design: Design, direction: Array) -> str:
    reach = np.abs(np.nan_to_num(direction)).max(axis=0) * np.ptp(design.X, axis=0)
    columns = design.names[reach > 1e-6 * reach.max()]
    return (
        f"The classes of {design.response} are separated by {listing(map(repr, columns))}: some "
        "cases can be fitted ever more surely at no cost to the rest, so the likelihood has no "
        "maximum. Add a penalty, such as lam=1, for finite coefficients."
    )
