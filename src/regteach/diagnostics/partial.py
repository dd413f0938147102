"""One term given all the others: variance inflation, and the added-variable coordinates.

None of these needs a second fit. If u is column j less its fit on the other columns, then
b_j = u'y / u'u. So row j of (X'X)^-1 X' is u' / u'u, and [(X'X)^-1]_jj is 1 / u'u.
"""

import numpy as np
import pandas as pd

from regteach.design import Array
from regteach.errors import listing, suggest
from regteach.estimators.linear.cases import Cases
from regteach.estimators.linear.result import LeastSquaresFit


def vif(fit: LeastSquaresFit) -> pd.DataFrame:
    """Variance inflation, 1 / (1 - R_j^2), where R_j^2 is from column j on the other columns.

    A term of ``df`` columns, such as a factor, gets the generalised factor: the squared ratio of
    the volume of its confidence region to what that would be if it were uncorrelated with the
    rest. ``se_ratio`` is vif^(1 / 2df), the widening of an interval. Without an intercept, R_j^2
    is uncentred.

    >>> import regteach as rt
    >>> vif(rt.ols([[0, 0], [1, 2], [2, 1], [3, 3]], [1, 0, 2, 5])).round(2)
         vif  df  se_ratio
    x1  2.78   1      1.67
    x2  2.78   1      1.67
    """
    qr, design = Cases(fit).fit.qr, fit.design
    if fit.rank < len(fit.b):
        raise ValueError(
            f"The inflation is infinite, since these columns are combinations of earlier ones: "
            f"{listing(fit.aliased)}. Leave them out."
        )
    centred = qr.R[design.intercept :]  # the first row of R holds the means
    lengths = np.hypot.reduce(centred, axis=0, initial=0)
    factors = (lengths * qr.unit_se) ** 2
    rows = []
    for span in design.terms.values():
        factor, df = factors[span.start], span.stop - span.start
        if df > 1:
            alone, given = centred[:, span] / lengths[span], qr.R_inverse[span].T * lengths[span]
            factor = np.linalg.det(alone.T @ alone) * np.linalg.det(given.T @ given)
        rows.append((factor, df, factor ** (0.5 / df)))
    return pd.DataFrame(rows, list(design.terms), ["vif", "df", "se_ratio"])


def added_variable(fit: LeastSquaresFit, column: str) -> pd.DataFrame:
    """A column ``x`` and the response ``y``, each less its fit on the other columns.

    The slope of y on x is the column's coefficient, and the residuals are those of the whole fit.

    >>> import regteach as rt
    >>> added_variable(rt.ols([0, 1, 3], [1, 2, 6]), "x1").round(2).to_dict("list")
    {'x': [-1.33, -0.33, 1.67], 'y': [-2.0, -1.0, 3.0]}
    """
    cases, names = Cases(fit), fit.design.names
    if column not in names:
        raise ValueError(f"The fit has no column {column!r}. {suggest(column, names)}")
    j = names.get_loc(column)
    U, b = _unexplained(cases, slice(j, j + 1), column)
    return pd.DataFrame({"x": U[:, 0], "y": U @ b + cases.e}, cases.index)


def added_term(fit: LeastSquaresFit, term: str) -> pd.DataFrame:
    """The coordinates of a leverage plot, for a term of any number of columns.

    ``y`` holds the residuals without the term, and ``x`` what the term adds to the fitted values.
    The slope of y on x is 1, and x'x is the sum of squares in the term's F test.

    >>> import regteach as rt
    >>> added_term(rt.ols([0, 1, 3], [1, 2, 6]), "x1").round(2).to_dict("list")
    {'x': [-2.29, -0.57, 2.86], 'y': [-2.0, -1.0, 3.0]}
    """
    cases, terms = Cases(fit), fit.design.terms
    if term not in terms:
        raise ValueError(f"The fit has no term {term!r}. {suggest(term, terms)}")
    U, b = _unexplained(cases, terms[term], term)
    return pd.DataFrame({"x": U @ b, "y": U @ b + cases.e}, cases.index)


def _unexplained(cases: Cases, span: slice, name: str) -> tuple[Array, Array]:
    """These columns less their fit on the others, and their coefficients."""
    qr = cases.fit.qr
    chosen = np.zeros(len(qr.kept), bool)
    chosen[span] = True
    if not (chosen & qr.kept).any():
        raise ValueError(f"{name!r} is a combination of earlier columns, so it adds nothing.")
    basis, triangle = np.linalg.qr(qr.R_inverse[chosen[qr.kept]].T)
    return cases.Q @ np.linalg.solve(triangle, basis.T).T, cases.fit.b[chosen & qr.kept]
