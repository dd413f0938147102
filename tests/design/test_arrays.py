import numpy as np
import pytest

from regteach.design.arrays import across, all_between, even_blocks, first_best


def test_even_blocks_cover_each_row_once_and_stay_near_their_size():
    for about in (1, 7, 64):
        for n in range(1, 400):
            parts = [range(n)[rows] for rows in even_blocks(n, about)]
            assert [i for part in parts for i in part] == list(range(n))
            assert max(map(len, parts)) <= 1.5 * about + 1
    assert [len(range(130)[rows]) for rows in even_blocks(130, 64)] == [65, 65]


@pytest.mark.parametrize("shape", [(5, 3), (1000, 30), (5000, 30), (70, 300)])
@pytest.mark.parametrize("order", "CF")
def test_across_is_broadcasting_and_leaves_its_inputs_alone(shape, order):
    X = np.asarray(np.random.default_rng(0).normal(size=shape), order=order)
    X.setflags(write=False)
    result = across(np.subtract, X, X[0])
    assert np.array_equal(result, X - X[0]) and result.strides == X.strides


def test_nothing_and_nan_lie_in_no_range():
    assert all_between(0, np.array([1.0, 2.0]), 3)
    for outside in ([], [1, np.nan, 2], [0, 1], [1, 3]):
        assert not all_between(0, np.array(outside, float), 3)


def test_a_tie_up_to_rounding_goes_to_the_first():
    assert first_best(np.array([[0, 0.3], [0.1 + 0.2, 0]])) == 1
    assert first_best(np.array([0.3, 0.3001])) == 1
    assert first_best(np.array([0.3, 0.2, 0.3])) == 0
