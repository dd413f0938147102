"""Notice when an answer calls something that its exercise rules out.

Python reports every call to a profiler, and a function's code is the same under any name, so
aliases and helpers make no difference. A call is recorded and not stopped, so no ``except`` can
hide it.
"""

import sys
import threading
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from types import CodeType, FrameType
from typing import Any

EXERCISES = "regteach.exercises"
TAMPERING = "sys:setprofile"
LARGE_ARRAYS = "over 8 MB"  # a rule against holding that much memory at once


class Watcher:
    """A rule is a package, ``"sklearn"``, or a function in one, ``"numpy.linalg:lstsq"``."""

    def __init__(self, rules: Sequence[str]) -> None:
        self.rules = rules
        self.broken: str | None = None
        self._innocent: dict[int, CodeType] = {}  # by id, since hashing code is slow
        self._set_profile = sys.setprofile
        self._paused = False
        self._event = self._profiler() if any(map(_within_reach, rules)) else None

    @contextmanager
    def watching(self) -> Iterator[None]:
        before, in_threads = sys.getprofile(), threading.getprofile()
        threading.setprofile(self._event)
        self._set_profile(self._event)
        try:
            with self._weighing() if LARGE_ARRAYS in self.rules else nullcontext():
                yield
        finally:
            self._paused = True
            self._set_profile(before)
            threading.setprofile(in_threads)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While the checker's own code runs: a function given as an input may call anything."""
        self._paused = True
        self._set_profile(None)
        try:
            yield
        finally:
            self._set_profile(self._event)
            self._paused = False

    @contextmanager
    def _weighing(self) -> Iterator[None]:
        modules = len(sys.modules)
        tracemalloc.stop()  # to count from nothing
        tracemalloc.start()
        try:
            yield
        finally:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            if peak > 8e6 and len(sys.modules) == modules:  # an import takes memory too
                self.broken = self.broken or LARGE_ARRAYS

    def _profiler(self) -> Callable[[FrameType, str, Any], None]:
        """It runs at every call and return, so what it looks at is held in a closure."""
        innocent, set_profile = self._innocent, self._set_profile

        def profiler(frame: FrameType, event: str, arg: Any) -> None:
            if event == "call":
                if id(frame.f_code) not in innocent:
                    self._examine(frame)
            elif arg is set_profile and event == "c_call" and not self._paused:
                self.broken = self.broken or TAMPERING

        return profiler

    def _examine(self, frame: FrameType) -> None:
        module, function = f"{frame.f_globals.get('__name__')}.", frame.f_code.co_name
        for rule in self.rules:
            package, _, name = rule.partition(":")
            if module.startswith(f"{package}.") and name in ("", function):
                if not _importing(frame):
                    self.broken = self.broken or rule
                return
        self._innocent[id(frame.f_code)] = frame.f_code


def _within_reach(rule: str) -> bool:
    """Whether the rule needs the profiler. A worker has made the checker impossible to import."""
    if rule == EXERCISES:
        return sys.modules.get(rule, ...) is not None
    return rule not in (TAMPERING, LARGE_ARRAYS)


def _importing(frame: FrameType | None) -> bool:
    """Whether an import caused this call. Importing a library is not using it."""
    while frame and frame.f_globals.get("__name__") != "regteach.running.runner":
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False
