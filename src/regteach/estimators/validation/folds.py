"""Ways to split cases into those that a method learns from and those that judge it."""

from collections.abc import Iterable
from numbers import Number
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regteach.design import Design
from regteach.design.arguments import count
from regteach.design.model import Seed


class Fold(NamedTuple):
    """The positions, counted from 0, of the training cases and of the test cases."""

    train: NDArray[np.intp]
    test: NDArray[np.intp]


Folds: TypeAlias = int | Iterable[Any]  # K, or (train, test) pairs


def k_fold(n: int, k: int = 10, *, rng: Seed = 0) -> list[Fold]:
    """Deal n cases at random into k folds whose sizes differ by at most 1.

    Each fold is tested once, on a fit to all the others. With k = n this is leave-one-out.

    Examples
    --------
    >>> [len(fold.test) for fold in k_fold(10, 3)]
    [4, 3, 3]
    """
    n, k = count(n, "n"), count(k, "The number of folds", 2)
    if k > n:
        raise ValueError(f"There are more folds ({k}) than cases ({n}); each fold needs a case.")
    label = np.random.default_rng(rng).permutation(n) % k
    return [Fold(np.flatnonzero(label != j), np.flatnonzero(label == j)) for j in range(k)]


def rolling_origin(
    n: int, window: int, horizon: int = 1, *, start: int | None = None, expanding: bool = False
) -> list[Fold]:
    """Folds for n cases in time order, oldest first: learn from the past, test on what follows.

    Parameters
    ----------
    n : int
    window : int
        How many cases before the origin are learnt from.
    horizon : int
        How many cases from the origin on are tested, and how far the origin then moves.
        The last fold may be shorter.
    start : int, optional
        The first origin, by default `window`. Fix it to compare windows on the same test cases.
    expanding : bool
        Learn from all the cases before the origin.

    Examples
    --------
    >>> [(train.tolist(), test.tolist()) for train, test in rolling_origin(6, 3, 2)]
    [([0, 1, 2], [3, 4]), ([2, 3, 4], [5])]
    """
    n, window, horizon = count(n, "n"), count(window, "window"), count(horizon, "horizon")
    if window >= n:
        raise ValueError(f"A window of {window} cases leaves none of the {n} to test on.")
    start = window if start is None else count(start, "start", window, n - 1)
    cases = np.arange(n)
    cases.flags.writeable = False  # every fold is a view of it
    return [
        Fold(cases[0 if expanding else origin - window : origin], cases[origin : origin + horizon])
        for origin in range(start, n, horizon)
    ]


def read_folds(folds: Folds, design: Design, rng: Seed) -> list[Fold]:
    """K random folds, or a user's (train, test) pairs once they are known to be sound."""
    if isinstance(folds, Number | str) or not isinstance(folds, Iterable):
        return k_fold(design.n, count(folds, "folds", 2), rng=rng)
    if design.dropped:
        raise ValueError(
            f"{design.dropped} cases were dropped for missing values, so the positions in folds "
            "no longer fit the data. Drop those cases first, then make the folds."
        )
    pairs = [_checked(pair, design.n) for pair in folds]
    if not pairs:
        raise ValueError("folds is empty.")
    return pairs


def _checked(pair: Any, n: int) -> Fold:
    parts = [np.asarray(part) for part in pair] if isinstance(pair, Iterable) else []
    if len(parts) != 2 or any(a.ndim != 1 or a.dtype.kind not in "iu" or not a.size for a in parts):
        raise ValueError(
            "folds must be a number, or (train, test) pairs of row positions with neither empty, "
            "as k_fold and rolling_origin make."
        )
    if any(part.min() < 0 or part.max() >= n for part in parts):
        raise ValueError(f"A fold names a row outside 0 to {n - 1}; the data has {n} cases.")
    if np.bincount(parts[0].astype(np.intp), minlength=n)[parts[1]].any():
        raise ValueError("A fold tests on a case that it also trains on.")
    return Fold(*parts)
