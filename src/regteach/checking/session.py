"""Talk to a worker process, and end it when it oversteps a limit."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from regteach.running.runner import CallJudge, Message

MOST_MESSAGE_BYTES = 32 * 2**20
MOST_THREADS = 64
MOST_SCRATCH_BYTES = 256 * 2**20
MOST_SCRATCH_FILES = 500
TICK = 0.05

WORKER_ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}


@dataclass(frozen=True)
class Limits:
    """Time is processor time, so a busy machine changes no mark."""

    seconds: float = 10  # for one exercise, or one statement of the notebook
    total_seconds: float = 300  # for one submission
    memory_bytes: int = 2 * 2**30


class Stopped(Exception):
    """The worker has ended. The message finishes the sentence "Your code ..."."""


class Session:
    """One live worker. A second thread watches it while this one waits for its reply."""

    def __init__(
        self, requests: IO[bytes], replies: IO[bytes], limits: Limits, scratch: Path | None = None
    ) -> None:
        self.requests, self.replies, self.limits, self.scratch = requests, replies, limits, scratch
        greeting = replies.readline()  # sent before any of the student's code has run
        if not greeting:
            raise RuntimeError("The process that runs notebooks did not start.")
        self.process = psutil.Process(json.loads(greeting)["ready"])
        self.reason: str | None = None
        self.used = self.slept = 0.0
        self._waiting, self._closed = False, threading.Event()
        self._at_start = self._cpu()
        self.allow_time()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def allow_time(self) -> None:
        """Start the clock afresh, for the next statement or exercise."""
        self._used_before, self._slept_before = self._measure(), self.slept
        self._since = time.monotonic()

    def ask(self, request: Message, call_judge: CallJudge | None = None) -> Message:
        reply = self._exchange(request)
        while "function" in reply and call_judge:
            reply = self._exchange(call_judge(reply))
        if "MemoryError" in str(reply.get("error") or reply.get("detail"))[:60]:
            raise Stopped(self._too_much_memory)  # what it took may still be held
        return reply

    def close(self) -> None:
        self._closed.set()
        self._watchdog.join()
        self._measure()
        self._kill()

    def _exchange(self, message: Message) -> Message:
        self._waiting = True
        try:
            self.requests.write(json.dumps(message).encode() + b"\n")
            self.requests.flush()
            line = self.replies.readline(MOST_MESSAGE_BYTES)
            if len(line) == MOST_MESSAGE_BYTES:
                raise Stopped(f"gave a result of more than {MOST_MESSAGE_BYTES // 2**20} MB")
            if isinstance(reply := json.loads(line), dict):
                return reply
        except (OSError, ValueError, RecursionError):
            pass
        finally:
            self._waiting = False
        raise Stopped(self.reason or "ended or crashed the Python interpreter")

    def _watch(self) -> None:
        while not self._closed.wait(TICK):
            with suppress(psutil.Error):  # one failed look must not end the watch
                self.reason = self._overstep()
            if self.reason:
                return self._kill()

    def _overstep(self) -> str | None:
        seconds, used = self.limits.seconds, self.used
        if self._measure() == used and self._waiting and self.process.status() == "sleeping":
            self.slept += TICK
        if self.used - self._used_before > seconds:
            return f"ran past the limit of {seconds:g} s, perhaps in an endless loop"
        if (
            self.slept - self._slept_before > seconds
            or time.monotonic() - self._since > 60 * seconds
        ):
            return f"waited for more than {seconds:g} s"
        if self.process.memory_info().rss > self.limits.memory_bytes:
            return self._too_much_memory
        if self.process.num_threads() > MOST_THREADS:
            return f"started more than {MOST_THREADS} threads"
        if self.scratch and _overfull(self.scratch):
            return "wrote too much to disk"
        return None

    @property
    def _too_much_memory(self) -> str:
        return f"needed more than {self.limits.memory_bytes / 2**30:.2g} GB of memory"

    def _cpu(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def _measure(self) -> float:
        with suppress(psutil.Error):
            self.used = self._cpu() - self._at_start
        return self.used

    def _kill(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()


Launcher = Callable[[], AbstractContextManager[Session]]


@contextmanager
def unconfined(folder: Path, limits: Limits) -> Iterator[Session]:
    """A worker with its user's own rights, in this folder. It starts the same way on any system."""
    command = [sys.executable, "-P", "-m", "regteach.running.worker"]
    pipe, environment = subprocess.PIPE, os.environ | WORKER_ENVIRONMENT
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=folder, env=environment)
    assert process.stdin and process.stdout
    try:
        with closing(Session(process.stdin, process.stdout, limits)) as session:
            yield session
    finally:
        process.kill()
        process.wait()
        process.stdout.close()
        with suppress(OSError):  # it may hold a request that was never read
            process.stdin.close()


def _overfull(scratch: Path) -> bool:
    size = count = 0
    for folder, folders, files in os.walk(scratch):
        count += len(folders) + len(files)
        if count > MOST_SCRATCH_FILES:
            return True
        for name in files:
            with suppress(OSError):
                size += os.lstat(os.path.join(folder, name)).st_size
    return size > MOST_SCRATCH_BYTES
