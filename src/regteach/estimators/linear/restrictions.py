"""Read the hypothesis of an F test, and make sure that it is one."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regteach.design import Array, Data
from regteach.design.columns import read_matrix
from regteach.errors import listing, suggest
from regteach.estimators.linear.qr import factor
from regteach.estimators.linear.result import LeastSquaresFit


def require_least_squares(fit: object, argument: str) -> None:
    if not isinstance(fit, LeastSquaresFit):
        raise ValueError(f"{argument} must be a least-squares fit; got {type(fit).__name__}.")


def require_nested(small: LeastSquaresFit, big: LeastSquaresFit) -> None:
    """Both fit the same data by the same criterion, and `big` can do all that `small` can."""
    require_least_squares(small, "small")
    require_least_squares(big, "big")
    if small.design.n != big.design.n:
        raise ValueError(
            f"small has {small.design.n} cases and big has {big.design.n}. Fit both to the same "
            "cases: drop those with missing values first."
        )
    if not np.array_equal(small.design.y, big.design.y):
        raise ValueError("The two fits have different responses, or their rows differ in order.")
    if not _same_criterion(small, big):
        raise ValueError("The two fits have different weights or covariances for their errors.")
    if small.rank > big.rank:
        raise ValueError(f"small has rank {small.rank} and big {big.rank}. Pass the smaller first.")
    if outside := _outside(small, big):
        raise ValueError(
            f"The models are not nested: big's columns do not span {listing(outside)}."
        )
    if small.rank == big.rank:
        raise ValueError("The two models span the same columns, so there is nothing to test.")


def read_restrictions(fit: LeastSquaresFit, C: Data, d: Data) -> tuple[Array, Array, str]:
    """C, without the fit's aliased columns; d; and the hypothesis in words."""
    require_least_squares(fit, "fit")
    names = fit.design.names
    texts = [C] if isinstance(C, str) else C
    if isinstance(texts, list | tuple | pd.Index) and all(isinstance(each, str) for each in texts):
        if not len(texts) or not all(map(str.strip, texts)):
            raise ValueError("C is empty, so there is nothing to test.")
        rows = [row for text in texts for row in _parse(fit, text, d is not None)]
        C, constants = np.array([row for row, _ in rows]), np.array([value for _, value in rows])
        words = ", ".join(texts)
    else:
        C, constants, words = _by_name(C, names), np.zeros(1), "C beta = d"
    if C.shape[1] != len(names):
        raise ValueError(
            f"C needs {len(names)} columns, for {listing(names)}; it has {C.shape[1]}."
        )
    d = np.zeros(1) if d is None else read_matrix(np.ravel(d), "d").ravel()
    if len(d) not in (1, len(C)):
        raise ValueError(f"d must be one number, or {len(C)}: one for each restriction.")
    if (aliased := C.any(axis=0) & ~fit.qr.kept).any():
        raise ValueError(f"The fit has no estimate of {listing(names[aliased])}, which is aliased.")
    return fit.qr.reduce(C), constants + d, words


def _same_criterion(small: LeastSquaresFit, big: LeastSquaresFit) -> bool:
    if small.whitened is small and big.whitened is big:
        unweighted = small.design.weights is None and big.design.weights is None
        return unweighted or np.array_equal(small.w, big.w)
    white, other = small.whitened.design.y, big.whitened.design.y
    return np.array_equal(small.w, big.w) and np.abs(white - other).max() <= 1e-12 * np.ptp(white)


def _outside(small: LeastSquaresFit, big: LeastSquaresFit) -> list[str]:
    """The columns of `small` that would add to the span of `big`."""
    X, names = small.design.X, small.design.names
    if np.array_equal(X, big.design.X[:, : len(names)]):  # as when terms are added at the end
        return []
    others = dict(zip(big.design.names.tolist(), big.design.X.T, strict=True))
    new = [j for j, name in enumerate(names) if not np.array_equal(X[:, j], others.get(name, ()))]
    if not new:
        return []
    both = np.hstack([big.qr.reduce(big.design.X), X[:, new]])
    adds = factor(both, big.design.y, big.design.weights).kept[big.rank :]
    return [names[j] for j, added in zip(new, adds, strict=True) if added]


def _by_name(C: Data, names: pd.Index) -> Array:
    """A matrix. Labelled entries go to the columns of those names, and the rest are 0."""
    if isinstance(C, dict | pd.Series):
        C = pd.DataFrame([C])
    if isinstance(C, pd.DataFrame) and not isinstance(C.columns, pd.RangeIndex):
        if unknown := [name for name in C if name not in names]:
            raise ValueError(f"The fit has no column {unknown[0]!r}. {suggest(unknown[0], names)}")
        C = C.reindex(columns=names, fill_value=0)
    matrix = read_matrix(C, "C")
    return matrix.T if np.ndim(C) == 1 else matrix


def _parse(fit: LeastSquaresFit, text: str, has_d: bool) -> Iterator[tuple[Array, float]]:
    """The rows of C and entries of d that one name or equation stands for."""
    names, terms = fit.design.names.tolist(), fit.design.terms
    if text in names or text in terms:
        columns = [names.index(text)] if text in names else terms[text]
        yield from ((row, 0.0) for row in np.eye(len(names))[columns])
        return
    if has_d and "=" in text:
        raise ValueError(f"{text!r} has its own right-hand side, so leave d out.")
    from formulaic.errors import FormulaicError
    from formulaic.utils.constraints import LinearConstraints

    try:
        equations = LinearConstraints.from_spec(text, names)
    except KeyError as error:
        name = error.args[0]
        raise ValueError(f"The fit has no column {name!r}. {suggest(name, names)}") from None
    except (FormulaicError, RuntimeError, ValueError, TypeError, ZeroDivisionError):
        raise ValueError(
            f"Cannot read {text!r} as a linear equation in the coefficients, such as 'a = 2 * b'. "
            "Put backticks round a name that is not a plain word."
        ) from None
    yield from zip(equations.constraint_matrix, equations.constraint_values, strict=True)
