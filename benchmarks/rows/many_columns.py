"""Hundreds of columns.

These are rows of the other tables, at shapes where both sides spend most of their time in the
same BLAS and LAPACK routines. The predictors' means are 3.
"""

from benchmarks.race import correlated
from benchmarks.rows import classification, inference, least_squares, shrinkage, sparse


def rows(rng):
    for n, p in [(3000, 100), (2000, 400), (300, 1000)]:
        X, y = correlated(rng, n, p)
        data = X + 3, y, f"{n:,} x {p:,}"
        yield from shrinkage.fits(*data)
        yield from shrinkage.others(*data)
        yield from sparse.paths(*data)
        yield from sparse.single_fits(*data)
        if n > p:
            yield least_squares.fitting(f"ols, arrays, {data[2]}", *data[:2])
            yield from inference.tests(rng, n, p)
            yield from classification.discriminant(rng, n, p)
    for size in [(3000, 100, 2), (3000, 100, 4), (10_000, 300, 2)]:
        yield from classification.logistic(rng, *size)
    X, y = correlated(rng, 3000, 100)
    yield sparse.forward(X + 3, y)
    X[:, -1] = X[:, -2]
    yield shrinkage.leave_one_out(X + 3, y, "3,000 x 100 with a repeated column")
    X, y = correlated(rng, 400, 3000)
    yield from sparse.paths(X + 3, y, "400 x 3,000")
    yield from sparse.single_fits(X + 3, y, "400 x 3,000")
