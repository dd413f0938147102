import threading

import numpy as np
import pytest
import statsmodels.api as sm
from threadpoolctl import threadpool_info, threadpool_limits

import regteach as rt
from regteach.estimators.threads import SHARED_FROM, each_block, one_thread
from tests.support import assert_matches

pytestmark = pytest.mark.skipif(
    not any(each["user_api"] == "blas" for each in threadpool_info()), reason="BLAS has no control"
)


@pytest.mark.parametrize(
    "allowed, entries, shared", [(2, SHARED_FROM, True), (1, SHARED_FROM, False), (2, 100, False)]
)
def test_only_large_work_is_shared_and_only_if_threads_are_allowed(allowed, entries, shared):
    calls = []
    with threadpool_limits(allowed):
        each_block(lambda block: calls.append((block.start, threading.get_ident())), 15, 2, entries)
    starts, threads = zip(*sorted(calls), strict=True)
    assert starts == tuple(range(0, 15, 2))
    assert (threading.get_ident() not in threads) == shared


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.mark.parametrize("entries, inside", [(100, 2), (10**5, 1), (10**7, 2)])
def test_a_middling_job_gets_one_thread_and_gives_the_others_back(entries, inside):
    with threadpool_limits(2):
        with pytest.raises(KeyError), one_thread(entries, most=10**6):
            with one_thread(entries, most=10**6):
                assert blas_threads() == {inside}
            assert blas_threads() == {inside}
            raise KeyError
        assert blas_threads() == {2}


def test_a_thread_raises_on_overflow_if_its_caller_asked_for_that():
    with threadpool_limits(2), np.errstate(over="raise"), pytest.raises(FloatingPointError):
        each_block(lambda block: np.exp(np.full(8, 1e3)[block]), 8, 1, SHARED_FROM)


def test_a_kernel_made_by_threads_is_the_same_to_the_last_digit():
    A = np.random.default_rng(0).normal(size=(1101, 3))
    for other in (None, A[::-1]):
        with threadpool_limits(2):
            shared = rt.kernel_matrix(A, other)
        with threadpool_limits(1):
            assert np.array_equal(shared, rt.kernel_matrix(A, other))


def test_intervals_at_many_cases_match_statsmodels():
    rng = np.random.default_rng(1)
    X, y, new = rng.normal(size=(60, 20)), rng.normal(size=60), rng.normal(size=(60_000, 20))
    with threadpool_limits(2):
        ours = rt.ols(X, y).interval(new, "prediction")
    theirs = sm.OLS(y, sm.add_constant(X)).fit().get_prediction(sm.add_constant(new))
    assert_matches(
        ours, theirs.summary_frame()[["mean", "mean_se", "obs_ci_lower", "obs_ci_upper"]]
    )


@pytest.mark.parametrize("method", [rt.ols, rt.bayes_regression])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_one_bad_value_among_many_new_cases_is_refused(method, bad):
    rng = np.random.default_rng(2)
    fit, new = method(rng.normal(size=(60, 20)), rng.normal(size=60)), np.ones((60_000, 20))
    new[59_000, 4] = bad
    with threadpool_limits(2), pytest.raises(ValueError, match="1 in column 'x5'"):
        fit.interval(new)
