"""Sums and products with about twice the digits of a float, using only floats.

A number is carried as a pair (high, low) whose exact sum it is.
"""

import math
from functools import reduce
from typing import Any

import numpy as np
from scipy.linalg import blas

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


def slices(a: Array, power: Any, bits: int, out: Array) -> Array:
    """Cut a, which is below a `power` of two in size, into pieces that add up to it exactly.

    All but the last hold whole multiples of a power of two, `bits` binary digits long. Products
    and sums of such short numbers fit in a float, so an ordinary matrix product of two slices
    makes no rounding error at all. Piece i is ``out[i]``.
    """
    for i in range(len(out) - 1):
        piece, shift = out[i], power * (1.5 * 2.0 ** (52 - (i + 1) * bits))
        across(np.add, a, shift, out=piece)  # it pushes all but the next digits off the end
        across(np.subtract, piece, shift, out=piece)
        a = np.subtract(a, piece, out=out[-1])
    return out


def vector_slices(v: Array, bits: int, count: int) -> Array:
    """The `slices` of a vector, as the rows of a new array."""
    power = 2.0 ** math.frexp(v.item(blas.idamax(v)))[1]
    return slices(v, power, bits, np.empty((count, len(v))))


def products(A: Array, v: Array) -> list[Array]:
    """Terms that add up to a sliced matrix times a sliced vector, which is overwritten.

    The large terms are exact. The small ones share one ordinary product, which comes last.
    """
    exact, small = [], []
    for i in range(len(A)):
        if i:  # against a smaller piece of A, one more piece of v is too small to need exactness
            v[-2] += v[-1]
            v = v[:-1]
        terms = v @ A[i].T  # one pass over the piece
        exact += [terms[j] for j in range(len(v) - 1)]
        small.append(terms[-1])
    return [*exact, reduce(np.add, small)]


def exact_bits(terms: int) -> int:
    """How long two slices may be if a sum of `terms` of their products must fit in 53 bits."""
    return (53 - math.ceil(math.log2(terms))) // 2


def add_up(terms: list[Array]) -> Pair:
    """The sum of some arrays, keeping what each addition rounds away. The last must be small."""
    high, low = two_sum(terms[0], terms[1])
    for term in terms[2:-1]:
        high, error = two_sum(high, term)
        low += error
    low += terms[-1]
    total = high + low
    return total, low - (total - high)  # exact, or else as good as the rounded `low` itself


def _halves(a: Array) -> Pair:
    stretched = a * (2.0**27 + 1)
    high = stretched - (stretched - a)
    return high, a - high
