import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import pairwise_kernels

from regteach.estimators.kernels import kernel_matrix
from tests.support import assert_matches


@pytest.mark.parametrize(
    "ours, theirs", [("linear", "linear"), ("polynomial", "poly"), ("radial", "rbf")]
)
def test_kernels_match_scikit_learn(ours, theirs):
    A, B = np.split(np.random.default_rng(0).normal(size=(50, 4)), [30])
    for other in (None, B):
        expected = pairwise_kernels(
            A, other, theirs, filter_params=True, gamma=0.3, degree=4, coef0=2
        )
        got = kernel_matrix(A, other, ours, gamma=0.3, degree=4, offset=2)
        assert_matches(got, expected, 1e-13)


def test_a_large_radial_kernel_is_whole_though_only_half_is_computed():
    A = np.random.default_rng(2).normal(size=(701, 3))
    assert_matches(kernel_matrix(A), np.exp(-cdist(A, A, "sqeuclidean")), 1e-13)


def test_the_radial_kernel_keeps_its_digits_far_from_the_origin():
    A = np.random.default_rng(1).normal(size=(40, 3)) + 1e9
    K = kernel_matrix(A)
    assert_matches(K, np.exp(-cdist(A, A, "sqeuclidean")), 1e-13)
    assert (K.diagonal() == 1).all() and K.max() == 1


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: kernel_matrix(np.zeros(15_001)), "15,001 x 15,001"),
        (lambda: kernel_matrix([1, 2], kernel="radail"), "Did you mean 'radial'"),
        (lambda: kernel_matrix([1, 2], gamma=0), "gamma must be a positive"),
        (lambda: kernel_matrix([[1, 2]], [[1]]), "A has 2 columns but B has 1"),
        (lambda: kernel_matrix([1e200, 1], kernel="polynomial"), "overflows"),
        (lambda: kernel_matrix(pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]})), "same columns"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
