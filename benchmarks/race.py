"""One row of the benchmark: our way of doing some work beside its peers'."""

import time
import timeit
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


def same_numbers(ours: Any, theirs: Any, tolerance: float = 1e-7) -> bool:
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    return bool(np.abs(ours - theirs).max() <= tolerance * np.abs(theirs).max())


@dataclass(frozen=True)
class Race:
    """`agree(our result, a peer's result)` must hold before anything is timed.

    A peer too slow to run whole may do a `share` of the work; its time is then scaled up.
    The `floor` names a part of our work that cannot be left out. It is shown if the row misses.
    """

    work: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    agree: Callable[[Any, Any], bool] = same_numbers
    target: float = 2
    share: float = 1
    floor: tuple[str, Callable[[], Any]] | None = None

    def check(self) -> None:
        result = self.ours()
        for name, peer in self.peers.items():
            if not self.agree(result, peer()):
                raise AssertionError(f"{self.work}: the answer differs from that of {name}")

    def run(self) -> "Figure":
        keep_freed_memory()
        self.check()
        name, ours, theirs, floor = self.times()
        tracemalloc.start()
        self.ours()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        note = ""
        if self.floor and theirs / ours < self.target:
            (least,), part = floor, self.floor[0]
            note = f": {part} takes {duration(least)}, which allows {theirs / least:.3g}x"
        return Figure(self.work, ours, name, theirs, self.target, peak, note)

    def times(self) -> tuple[str, float, float, list[float]]:
        """The fastest peer, and the median of rounds that time us, it and the floor in turn.

        A row that may be near its target is timed again `in_pairs`. The machine's load can favour
        either side, so that is judged by our slowest round against the peers' quickest.
        """
        sides = [self.ours, *self.peers.values()]
        rounds = [[seconds(side) for side in sides]]
        if max(rounds[0]) < 0.3:
            rounds += [[seconds(side) for side in sides] for _ in range(2)]
        ours, *peers = np.median(rounds, axis=0)
        theirs, name = min(zip(peers, self.peers, strict=True))
        floor = []
        least = min(min(each[1:]) for each in rounds) / max(each[0] for each in rounds)
        if least / self.share < 2.5 * self.target:
            sides = [self.ours, self.peers[name], *([self.floor[1]] if self.floor else [])]
            ours, theirs, *floor = in_pairs(sides, ours)
        return name, ours, theirs / self.share, floor


@dataclass(frozen=True)
class Figure:
    """A measured row, in seconds and bytes. A time limit is a peer with a target of 1."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float
    peak: float | None = None
    floor: str = ""

    def row(self) -> str:
        ratio = self.theirs / self.ours
        cells = [self.work, duration(self.ours), self.peer, duration(self.theirs)]
        cells += [
            f"{ratio:.3g}x" if ratio < 100 else f"{ratio:,.0f}x",
            f"{round(self.target, 2):g}x",
        ]
        cells += ["met" if ratio >= self.target else f"**miss**{self.floor}"]
        cells += ["" if self.peak is None else f"{self.peak / 1e6:.1f}"]
        return f"| {' | '.join(cells)} |"


def keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it keeps smaller ones for the next call.

    Until then the heap's layout decides whether a call pays to map its memory again. That can add
    half to a time, and falls mostly on the peers, which allocate more.
    """
    np.empty(4_000_000)


def in_pairs(sides: list[Callable[[], Any]], about: float) -> np.ndarray:
    """The first side's median time, and the others' by their median ratio to it within a round.

    The machine's load changes by the second, so a round is kept short. Work that takes `about` a
    millisecond or less wakes none of BLAS's threads, and needs no pause to let them sleep.
    """
    if about < 1e-3:
        number = max(5, round(0.004 / min(timeit.repeat(sides[0], number=1))))
        rounds = [[timeit.timeit(f, number=number) / number for f in sides] for _ in range(101)]
    else:
        rounds = [[seconds(side) for side in sides] for _ in range(31 if about < 0.01 else 11)]
    times = np.array(rounds)
    return np.median(times[:, 0]) * np.median(times / times[:, :1], axis=0)


def seconds(work: Callable[[], Any]) -> float:
    """The best of three timings of at least 20 ms each, or one timing if the work is slow."""
    time.sleep(0.15)  # numpy and scipy each bring a BLAS, whose idle threads spin for a while
    once = timeit.timeit(work, number=1)
    if once > 2:
        return once
    number = max(1, round(0.02 / once))
    return min(timeit.repeat(work, number=number, repeat=3)) / number


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def correlated(rng: np.random.Generator, n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns with correlation 0.5, and a noisy response that depends on the first five."""
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    return X, 1 + X[:, :5] @ rng.uniform(0.5, 2, min(p, 5)) + rng.normal(size=n)
