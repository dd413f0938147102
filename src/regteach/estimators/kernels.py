"""Kernel matrices: K[i, j] = k(a_i, b_j) for the rows of A and B, from one matrix product.

======================  =============================
linear                  a'b
polynomial              (gamma a'b + offset)^degree
radial                  exp(-gamma ||a - b||^2)
======================  =============================
"""

from dataclasses import dataclass

import numpy as np

from regteach.design import Array, Data
from regteach.design.arguments import count, nonnegative, positive
from regteach.design.columns import read_matrix
from regteach.errors import suggest
from regteach.estimators.threads import each_block

KERNELS = ("linear", "polynomial", "radial")
MOST_CASES = 15_000  # a square matrix is then 1.8 GB


@dataclass(frozen=True)
class Kernel:
    """A kernel with its parameters. Call it on finite float arrays, (n, p) and (m, p)."""

    name: str = "radial"
    gamma: float = 1.0
    degree: int = 3
    offset: float = 1.0

    def __post_init__(self) -> None:
        if self.name not in KERNELS:
            raise ValueError(f"There is no kernel {self.name!r}. {suggest(self.name, KERNELS)}")
        positive(self.gamma, "gamma")
        count(self.degree, "degree")
        nonnegative(self.offset, "offset")  # a negative one would not give an inner product

    def __call__(self, A: Array, B: Array | None = None) -> Array:
        """The (n, m) matrix; without B, that of A with itself."""
        B = A if B is None else B
        require_kernel_size(len(A), len(B))
        try:
            with np.errstate(over="raise", invalid="raise", under="ignore"):
                if self.name == "radial":
                    return _radial(A, B, self.gamma)
                if self.name == "polynomial":
                    return _polynomial(A, B, self.gamma, self.degree, self.offset)
                return A @ B.T
        except FloatingPointError:
            raise ValueError(
                f"The {self.name} kernel overflows on these data. Scale the columns down."
            ) from None


def _radial(A: Array, B: Array, gamma: float) -> Array:
    # -||a - b||^2 = 2 a'b - a'a - b'b is one inner product, once each row has two more entries.
    # Its terms would cancel far from the origin, and moving the origin changes no distance.
    origin, p = np.full(len(B), 1 / len(B)) @ B, B.shape[1]
    a, b = A - origin, B - origin
    left, right = np.empty((len(a), p + 2)), np.empty((p + 2, len(b)))
    left[:, :p], left[:, p], left[:, -1] = 2 * gamma * a, -gamma * np.vecdot(a, a), -gamma
    right[:p], right[p], right[-1] = b.T, 1, np.vecdot(b, b)
    K, step = np.empty((len(a), len(b))), max(2**17 // len(b), len(right))

    def fill(rows: slice) -> None:  # each block stays in the cache for all its passes
        j = rows.start if B is A else 0  # what lies left of j is the mirror of another block
        block = left[rows] @ right[:, j:]
        block[block > 0] = 0  # rounding must not make a square negative
        np.exp(block, out=K[rows, j:])
        if B is A:
            K[rows.stop :, rows] = K[rows, rows.stop :].T

    each_block(fill, len(a), step, K.size)
    if B is A:
        np.fill_diagonal(K, 1)
    return K


def _polynomial(A: Array, B: Array, gamma: float, degree: int, offset: float) -> Array:
    K = (gamma * A) @ B.T
    K += offset
    for row in K:  # in place, by multiplication, which is many times faster than a general power
        base = row.copy()
        for _ in range(degree - 1):
            row *= base
    return K


def require_kernel_size(n: int, m: int) -> None:
    """Refuse a matrix with more entries than a square one of `MOST_CASES` rows."""
    if n * m > MOST_CASES**2:
        raise ValueError(
            f"A kernel matrix of {n:,} x {m:,} would take {8 * n * m / 1e9:.1f} GB, and the limit "
            f"is {MOST_CASES:,} x {MOST_CASES:,} entries. Use a random sample of the cases."
        )


def kernel_matrix(
    A: Data,
    B: Data = None,
    kernel: str = "radial",
    *,
    gamma: float = 1.0,
    degree: int = 3,
    offset: float = 1.0,
) -> Array:
    r"""The matrix of :math:`k(a_i, b_j)`, by default :math:`\exp(-\gamma \|a_i - b_j\|^2)`.

    Parameters
    ----------
    A, B : (n, p) and (m, p) arrays or frames
        One case a row, used as given. Without B, A is compared with itself.
    kernel : "linear", "polynomial" or "radial"
    gamma, degree, offset
        The polynomial kernel is ``(gamma * a @ b + offset) ** degree``.

    Returns
    -------
    (n, m) array
        At most 15,000 x 15,000 entries.

    Examples
    --------
    >>> kernel_matrix([[0, 0], [1, 1]], gamma=0.5).round(3)
    array([[1.   , 0.368],
           [0.368, 1.   ]])
    """
    k, first = Kernel(kernel, gamma, degree, offset), read_matrix(A, "A")
    if B is None:
        return k(first)
    second = read_matrix(B, "B")
    if first.shape[1] != second.shape[1]:
        raise ValueError(f"A has {first.shape[1]} columns but B has {second.shape[1]}.")
    if hasattr(A, "columns") and hasattr(B, "columns") and list(A.columns) != list(B.columns):
        raise ValueError("A and B must have the same columns, in the same order.")
    return k(first, second)
