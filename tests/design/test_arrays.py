import numpy as np

from regteach.design.arrays import all_between, even_blocks, first_best


def test_even_blocks_cover_each_row_once_and_stay_near_their_size():
    for about in (1, 7, 64):
        for n in range(1, 400):
            parts = [range(n)[rows] for rows in even_blocks(n, about)]
            assert [i for part in parts for i in part] == list(range(n))
            assert max(map(len, parts)) <= 1.5 * about + 1
    assert [len(range(130)[rows]) for rows in even_blocks(130, 64)] == [65, 65]


def test_nothing_and_nan_lie_in_no_range():
    assert all_between(0, np.array([1.0, 2.0]), 3)
    for outside in ([], [1, np.nan, 2], [0, 1], [1, 3]):
        assert not all_between(0, np.array(outside, float), 3)


def test_a_tie_up_to_rounding_goes_to_the_first():
    assert first_best(np.array([[0, 0.3], [0.1 + 0.2, 0]])) == 1
    assert first_best(np.array([0.3, 0.3001])) == 1
