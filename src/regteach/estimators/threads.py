"""The use of threads while a method works on blocks that fit in the cache."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from functools import cache
from typing import Any

from regteach.design.arrays import even_blocks

NOTHING = nullcontext()
THREADED_FROM = 4000  # entries; BLAS starts no thread for less
SHARED_FROM = 2**20  # entries; less is done before threads of our own have started
LARGE_MATRIX = 2**21  # entries; factoring more takes long enough to gain from threads
MOST_THREADS = 4  # more would only queue for the interpreter


def one_thread(entries: int, most: float = math.inf) -> AbstractContextManager[Any]:
    """Keep BLAS to one thread. More gain nothing on such blocks, and can cost more than the work.

    numpy and scipy each bring a BLAS whose threads spin after a call. When both have woken, each
    waits milliseconds for the other to leave a core. A job of over `most` entries can afford that.
    """
    return _Limit() if THREADED_FROM <= entries <= most else NOTHING


def each_block(fill: Callable[[slice], None], n: int, step: int, entries: int) -> None:
    """Call `fill` on rows 0 to n, about `step` at a time, for independent blocks of numpy work.

    A large job is shared among threads, no more than BLAS is allowed. The results are the same.
    """
    if n <= step:
        return fill(slice(0, n))
    parts = even_blocks(n, step)
    threads = min(len(parts), MOST_THREADS) if entries >= SHARED_FROM else 1
    if threads > 1:
        threads = min([threads, *(blas.get_num_threads() for blas in _libraries())])
    if threads < 2:
        for block in parts:
            fill(block)
        return
    from concurrent.futures import ThreadPoolExecutor

    context = copy_context()  # it holds the caller's np.errstate
    with one_thread(entries), ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda block: context.copy().run(fill, block), parts))  # raises their errors


class _Limit:
    """threadpoolctl's own ``limit`` also describes each library, which is slower than the rest."""

    def __enter__(self) -> None:
        self.before = [(blas, n) for blas in _libraries() if (n := blas.get_num_threads()) != 1]
        for blas, _ in self.before:
            blas.set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        for blas, threads in self.before:
            blas.set_num_threads(threads)


@cache
def _libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers
