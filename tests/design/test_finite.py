import numpy as np
import pytest

import regteach as rt

X = np.random.default_rng(0).normal(size=(20_000, 4))
X[:, 3] = X[:, 0]
Y = X[:, 0] + np.random.default_rng(1).normal(size=20_000)


@pytest.mark.parametrize(
    "width, fitted",
    [
        (3, lambda X: rt.ols(X, Y).predict),
        (4, lambda X: rt.ols(X, Y).predict),  # an aliased column
        (3, lambda X: rt.lasso(X, Y, 2000).predict),  # coefficients of zero
        (3, lambda X: rt.logistic(X, Y > 0).probabilities),
        (3, lambda X: rt.lda(X, np.digitize(Y, [-1, 1])).predict),
        (3, lambda X: rt.random_projection(X, 2, rng=0).scores),
    ],
)
@pytest.mark.parametrize("rows", [5, 20_000])
@pytest.mark.parametrize("order", "CF")
def test_a_gap_in_any_column_of_new_cases_is_refused(width, fitted, rows, order):
    predict = fitted(X[:, :width])
    assert len(predict(X[:rows, :width])) == rows
    for j in range(width):
        for gap in (np.nan, np.inf, -np.inf):
            new = X[:rows, :width].copy(order)
            new[3, j] = gap
            with pytest.raises(ValueError, match=f"new has missing.*1 in column 'x{j + 1}'"):
                predict(new)
    with pytest.raises(ValueError, match="new has missing"):
        predict(np.full((rows, width), np.inf) * [1, -1, 1, -1][:width])


@pytest.mark.parametrize("fit", [rt.lasso_path, rt.ridge_path, rt.svm, rt.lda])
@pytest.mark.parametrize("gaps", [[np.nan], [np.inf], [-np.inf], [np.inf, -np.inf]])
def test_a_gap_is_refused_where_the_means_stand_in_for_the_check(fit, gaps):
    table, y = X[:4000, :3].copy(), (Y[:4000] > 0) * 1.0
    y[7] = np.nan
    with pytest.raises(ValueError, match="y has missing"):
        fit(table, y)
    table[: len(gaps), 2] = gaps
    with pytest.raises(ValueError, match=f"X has missing.*{len(gaps)} in column 'x3'"):
        fit(table, y)
