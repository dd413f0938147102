"""The conjugate law of a normal regression, held as a triangle of cross-products.

With w = (-beta, 1), the residuals are [X y] w, so the likelihood is

    sigma^-n exp(-w'Sw / 2 sigma^2),    S = [X y]'[X y].

The prior beta ~ N(m, sigma^2 V), sigma^2 ~ InverseGamma(a, b) has the same form, with df = 2a in
place of n and U'U in place of S, where

    U = [ R  Rm       ]      R'R = V^-1.
        [ 0  sqrt(2b) ]

So the prior is imaginary data, and Bayes' rule adds the cross-products.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.linalg import cholesky, inv
from scipy.linalg import blas
from scipy.special import gammaln

from regteach.design import Array
from regteach.estimators.linear.triangles import invert
from regteach.estimators.threads import LARGE_MATRIX, one_thread

LOG_2PI = float(np.log(2 * np.pi))


@dataclass(frozen=True, eq=False)
class Conjugate:
    """The law of q regressions: of each of the last q columns on all the columns before it.

    One of them is an ordinary regression, and a chain of them is a multivariate normal.
    """

    U: Array
    df: float
    q: int = 1

    def update(self, S: Array, n: int) -> "Conjugate":
        """The posterior after n cases with cross-products S, which may be a stack of matrices."""
        U = np.asarray(cholesky(self.U.T @ self.U + S, upper=True))
        return Conjugate(U, self.df + n, self.q)

    def log_evidence(self, prior: "Conjugate") -> float:
        """The log density of the data that turned `prior` into this posterior."""
        n = self.df - prior.df
        return self.log_normalizer - prior.log_normalizer - n * self.q * LOG_2PI / 2

    @cached_property
    def log_normalizer(self) -> float:
        """The sum over regressions of log(Gamma(a) b^-a |V|^(1/2)), without powers of 2 pi."""
        logs, a = np.log(np.abs(self.U.diagonal())), self.df / 2
        log_b, log_det_R = 2 * logs - np.log(2), logs.cumsum() - logs
        return float((gammaln(a) - a * log_b - log_det_R)[len(logs) - self.q :].sum())

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        """Draws of W, whose column for each regression is w / sigma; of shape (size, columns, q).

        Read from the last row up, this is sigma^2 = 2b / chi^2, then beta = m + sigma R^-1 normal.
        """
        A = bartlett(rng, self.df, (size, self.U.shape[-1], self.q))
        return inv(self.U) @ A

    def expected_root(self) -> Array:
        """A matrix whose product with its transpose is the mean of W W'."""
        after = np.arange(len(self.U))[::-1]  # a row of `bartlett` has one normal for each of these
        return inv(self.U) * np.sqrt(np.minimum(after, self.q) + self.df * (after < self.q))

    # One regression

    @staticmethod
    def of(mean: Array, V: Array, a: float, b: float) -> "Conjugate":
        """The law with these parameters. A vector V stands for a diagonal matrix."""
        # The Cholesky factor of V in reverse order is an upper triangle too, and is R^-1.
        R = np.diag(V**-0.5) if V.ndim == 1 else inv(cholesky(V[::-1, ::-1])[::-1, ::-1])
        return Conjugate(_triangle(R, mean, 2 * b), 2 * a)

    @cached_property
    def mean(self) -> Array:
        return blas.dtrsv(self.U[:-1, :-1], self.U[:-1, -1])

    @cached_property
    def V_root(self) -> Array:
        """R^-1, whose product with its transpose is V."""
        with one_thread(self.U.size, LARGE_MATRIX):
            return invert(self.U[:-1, :-1])

    @property
    def a(self) -> float:
        return self.df / 2

    @property
    def b(self) -> float:
        return float(self.U[-1, -1] ** 2 / 2)

    def marginal(self, kept: list[int]) -> "Conjugate":
        """The law of some of the coefficients."""
        root = self.V_root[kept]
        return Conjugate.of(self.mean[kept], root @ root.T, self.a, self.b)

    def independent(self) -> tuple["Conjugate", float]:
        """The nearest law with a diagonal V, and its Kullback-Leibler divergence from this one.

        It keeps m, a and b, and the diagonal of V^-1, which is not the diagonal of V.
        """
        R = self.U[:-1, :-1]
        lengths = np.hypot.reduce(R, axis=0)
        divergence = float(np.log(lengths / np.abs(R.diagonal())).sum())
        return replace(self, U=_triangle(np.diag(lengths), self.mean, 2 * self.b)), divergence

    def shifted(self, origin: Array) -> "Conjugate":
        """The same law when the columns, the first of them ones, are measured from `origin`."""
        return Conjugate(self.U - self.U[:, :1] * origin, self.df, self.q)


def bartlett(rng: np.random.Generator, df: Array | float, shape: tuple[int, ...]) -> Array:
    """The last columns of a random triangle: normals above a diagonal of chi variables.

    `shape` ends with the numbers of rows and columns. `df` is for all the chis, or for each.
    """
    *stack, rows, q = shape
    above, diagonal = _masks(rows, q)
    chi = np.sqrt(rng.chisquare(df, (*stack, q)))[..., None, :]
    return above * rng.standard_normal(shape) + diagonal * chi


@lru_cache(maxsize=64)
def _masks(rows: int, q: int) -> tuple[Array, Array]:
    return 1 - np.tri(rows, q, q - rows), np.eye(rows, q, q - rows)


def _triangle(R: Array, mean: Array, sum_of_squares: float) -> Array:
    U = np.zeros((len(R) + 1, len(R) + 1))
    U[:-1, :-1], U[:-1, -1], U[-1, -1] = R, R.dot(mean), sum_of_squares**0.5
    return U
