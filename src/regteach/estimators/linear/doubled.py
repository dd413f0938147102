"""Sums and products with about twice the digits of a float, using only floats.

A number is carried as a pair (high, low) whose exact sum it is.
"""

import math
from functools import reduce
from itertools import accumulate

import numpy as np

from regteach.design import Array
from regteach.design.arrays import across

Pair = tuple[Array, Array]


def two_sum(a: Array, b: Array) -> Pair:
    """a + b rounded, and the exact error of that rounding (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def two_product(a: Array, b: Array) -> Pair:
    """a * b rounded, and the exact error of that rounding (Dekker)."""
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    product = a * b
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def slices(
    a: Array, bound: float | Array, bits: int, count: int, out: Array | None = None
) -> list[Array]:
    """Cut a, where |a| <= bound, into `count` arrays that add up to it exactly.

    All but the last hold whole multiples of a power of two, `bits` binary digits long. Products
    and sums of such short numbers fit in a float, so an ordinary matrix product of two slices
    makes no rounding error at all. They are written into `out`, if that is given.
    """
    *pieces, rest = np.empty((count, *a.shape)) if out is None else out
    shift = power_of_two(bound) * (1.5 * 2.0 ** (52 - bits))
    for piece in pieces:  # adding the shift pushes all but the next `bits` digits off the end
        across(np.add, a, shift, out=piece)
        across(np.subtract, piece, shift, out=piece)
        a = np.subtract(a, piece, out=rest)
        shift = shift * 2.0**-bits
    return [*pieces, rest]


def products(A: list[Array], v: list[Array]) -> list[Array]:
    """Terms that add up to a sliced matrix times a sliced vector.

    The large terms are exact. The small ones share one ordinary product, which comes last.
    """
    exact, small = [], []
    for i, tail in enumerate(accumulate(reversed(v))):  # the parts too small to need exactness
        *large, last = np.array([*v[: len(v) - 1 - i], tail]) @ A[i].T  # one pass over the piece
        exact += large
        small.append(last)
    return [*exact, reduce(np.add, small)]


def power_of_two(bound: float | Array) -> Array:
    """The least power of two above `bound`. Scaling by it is exact."""
    return np.ldexp(1.0, np.frexp(bound)[1])


def exact_bits(terms: int) -> int:
    """How long two slices may be if a sum of `terms` of their products must fit in 53 bits."""
    return (53 - math.ceil(math.log2(terms))) // 2


def add_up(terms: list[Array]) -> Pair:
    """The sum of some arrays, keeping what each addition rounds away. The last must be small."""
    high, low = two_sum(terms[0], terms[1])
    for term in terms[2:-1]:
        high, error = two_sum(high, term)
        low += error
    return two_sum(high, low + terms[-1])


def _halves(a: Array) -> Pair:
    stretched = a * (2.0**27 + 1)
    high = stretched - (stretched - a)
    return high, a - high
