"""Checks on scalar arguments. Each returns the value, or raises an error that names it."""

import math
from numbers import Integral, Real
from typing import Any

WHOLE, NUMBER = (int, Integral), (float, int, Real)  # the plain types first, which is quicker


def count(value: Any, name: str, least: int = 1, most: float = math.inf) -> int:
    """A whole number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, WHOLE) or not least <= int(value) <= most:
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise ValueError(f"{name} must be a whole number {span}; got {value!r}.")
    return int(value)


def fraction(value: Any, name: str) -> float:
    """A number strictly between 0 and 1."""
    if not isinstance(value, NUMBER) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1; got {value!r}.")
    return float(value)


def positive(value: Any, name: str) -> float:
    """A finite number above 0."""
    if not isinstance(value, NUMBER) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a positive number; got {value!r}.")
    return float(value)


def nonnegative(value: Any, name: str) -> float:
    """A finite number, 0 or above."""
    if not isinstance(value, NUMBER) or not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number that is not negative; got {value!r}.")
    return float(value)
