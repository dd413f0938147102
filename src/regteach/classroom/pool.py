"""A marker on each core. None outlives the command that started it."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from regteach.classroom.marker import Job, Marked, Marker
from regteach.classroom.records import Record
from regteach.startup import start_and_end_quickly

MOST_MARKERS = 16


def mark_all(job: Job, todo: dict[str, tuple[Path, Record]]) -> Iterator[tuple[str, Marked]]:
    """Results as they come. Only a few are under way at once, so memory stays flat."""
    if not todo:
        return
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = min(cores, MOST_MARKERS, (len(todo) + 3) // 4)
    waiting = iter(todo.items())
    running: dict[Future[Marked], str] = {}
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, _start, (lifeline, job.limits.memory_bytes))
    try:
        while True:
            for student, (folder, record) in islice(waiting, 3 * count - len(running)):
                running[pool.submit(_mark, job, folder, record)] = student
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        if running:
            held.close()
        pool.shutdown(cancel_futures=True)
        held.close()
        lifeline.close()


def _start(lifeline: Any, memory_bytes: int) -> None:
    def follow_parent() -> None:
        with suppress(OSError):
            lifeline.poll(None)  # returns when the parent lets go, or dies
        os._exit(1)

    start_and_end_quickly()
    threading.Thread(target=follow_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
    if sys.platform == "linux":  # an answer chooses the arguments of the functions that it is given
        process = psutil.Process()
        hard = process.rlimit(psutil.RLIMIT_AS)[1]
        if hard == psutil.RLIM_INFINITY:
            process.rlimit(
                psutil.RLIMIT_AS, (process.memory_info().vms + 2 * memory_bytes + 2**31, hard)
            )


@cache
def _marker(job: Job) -> Marker:
    marker = Marker(job)
    atexit.register(marker.sandbox.close)
    return marker


def _mark(job: Job, folder: Path, record: Record) -> Marked:
    return _marker(job).mark(folder, record)
