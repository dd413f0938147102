"""Replace many cases by p + 1 rows that give every b the same residual sum of squares."""

from regteach.design import Array
from regteach.estimators.linear.qr import rough_triangle


def compress(Z: Array, y: Array) -> tuple[Array, Array]:
    """The triangle T with T'T = [Z y]'[Z y], split again into columns and a response.

    Data with few rows or entries are returned as they are.
    """
    n, p = Z.shape
    if n <= 2 * p or Z.size <= 2000:
        return Z, y
    T = rough_triangle(Z, y)
    return T[:, :p], T[:, p]
