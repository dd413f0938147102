import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from regteach import kernel_matrix
from regteach.estimators.threads import SHARED_FROM, each_block

BLOCKS = [slice(i, i + 1) for i in range(8)]

pytestmark = pytest.mark.skipif(
    not any(each["user_api"] == "blas" for each in threadpool_info()), reason="BLAS has no control"
)


@pytest.mark.parametrize(
    "allowed, entries, shared", [(2, SHARED_FROM, True), (1, SHARED_FROM, False), (2, 100, False)]
)
def test_only_large_work_is_shared_and_only_if_threads_are_allowed(allowed, entries, shared):
    with threadpool_limits(allowed):
        starts, threads = zip(
            *each_block(lambda block: (block.start, threading.get_ident()), BLOCKS, entries),
            strict=True,
        )
    assert starts == tuple(range(8))
    assert (threading.get_ident() not in threads) == shared


def test_a_thread_raises_on_overflow_if_its_caller_asked_for_that():
    with threadpool_limits(2), np.errstate(over="raise"), pytest.raises(FloatingPointError):
        each_block(lambda block: np.exp(np.full(8, 1e3)[block]), BLOCKS, SHARED_FROM)


def test_a_kernel_made_by_threads_is_the_same_to_the_last_digit():
    A = np.random.default_rng(0).normal(size=(1101, 3))
    for other in (None, A[::-1]):
        with threadpool_limits(2):
            shared = kernel_matrix(A, other)
        with threadpool_limits(1):
            assert np.array_equal(shared, kernel_matrix(A, other))
