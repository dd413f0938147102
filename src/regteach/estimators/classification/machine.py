"""The support vector machine. For two classes, coded y = -1 and +1, it minimises

    ||w||^2 / 2 + cost * sum_i max(0, 1 - y_i f(x_i)),    f(x) = b + w'phi(x).

The solution is f(x) = b + sum_i a_i k(x_i, x), where `smo` finds a from the kernel matrix alone.
With more classes, each pair gets a machine, and the machines vote.
"""

import warnings
from dataclasses import replace
from itertools import combinations

import numpy as np

from regteach.design import Array, Data, Missing
from regteach.design.arguments import count, fraction, positive
from regteach.design.scaling import center_and_scale
from regteach.errors import ConvergenceWarning
from regteach.estimators.classification.machine_result import Duel, Machine
from regteach.estimators.classification.rule import read_labelled, require_intercept_and_predictors
from regteach.estimators.kernels import Kernel


def fit_duels(K: Array, codes: Array, cost: float, tol: float, most: int) -> list[Duel]:
    """One machine for each pair of classes, in which the later class is +1."""
    from regteach.estimators.classification.smo import solve_dual  # numba is slow to import

    duels = []
    for first, second in combinations(range(int(codes.max()) + 1), 2):
        rows = ((codes == first) | (codes == second)).nonzero()[0]
        among = K if len(rows) == len(K) else K[rows[:, None], rows]
        y = np.where(codes[rows] == second, 1.0, -1.0)
        a, b, primal, dual, converged = solve_dual(among, y, cost, tol, most)
        (support,) = a.nonzero()
        duels.append(Duel(first, second, rows[support], a[support], b, primal, dual, converged))
    return duels


def svm(
    X: Data,
    y: Data,
    cost: float = 1.0,
    kernel: str = "linear",
    *,
    gamma: float | None = None,
    degree: int = 3,
    offset: float = 1.0,
    standardize: bool = True,
    tol: float = 1e-6,
    max_steps: int = 10_000_000,
    missing: Missing = "raise",
) -> Machine:
    r"""Minimise :math:`\|w\|^2 / 2 + C \sum_i \max(0, 1 - y_i f(x_i))`, through its dual.

    Parameters
    ----------
    X, y : (n, p) predictors and (n,) labels, or a formula and a DataFrame
        At most 15,000 cases.
    cost : float
        C, the price of entering the margin. A large one gives a narrow margin.
    kernel : "linear", "polynomial" or "radial"
    gamma, degree, offset
        As in `kernel_matrix`. By default gamma is 1 over the sum of the columns' variances.
    standardize : bool
        First give each column mean 0 and variance 1, with divisor n.
    tol : float
        Stop when the duality gap is this share of the primal objective.
    max_steps : int
    missing : "raise" or "drop"

    Returns
    -------
    Machine

    Examples
    --------
    >>> fit = svm([0, 1, 3, 7], ["a", "a", "b", "b"], standardize=False)
    >>> fit.coef.round(2).to_dict(), fit.support.tolist()
    ({'Intercept': -2.0, 'x1': 1.0}, [1, 2])
    """
    cost, tol = positive(cost, "cost"), fraction(tol, "tol")
    design = read_labelled(X, y, missing, any_order=True)
    require_intercept_and_predictors(design)
    Z, _, scaling = center_and_scale(design, standardize)
    if kernel == "polynomial" and not standardize:  # the one kernel for which the origin matters
        Z, scaling = design.predictors, replace(scaling, center=np.zeros(Z.shape[1]))
    if gamma is None:
        gamma = 1.0 if kernel == "linear" else 1 / (float(Z.var(axis=0).sum()) or 1)
    k = Kernel(kernel, gamma, degree, offset)
    duels = fit_duels(k(Z), design.y, cost, tol, count(max_steps, "max_steps"))
    fit = Machine(design, k, cost, replace(scaling, y_center=0.0), duels)
    if not fit.converged:
        warnings.warn(
            f"The SVM stopped with a duality gap of {fit.gap / fit.primal:.2g} of "
            "its objective. Lower the cost, standardize the columns, or raise max_steps.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return fit
