"""Formulas such as ``"gas ~ insul * temp"``: formulaic expands them, and this file guards it."""

import ast
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from numbers import Number
from types import FrameType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, ModelSpec
from formulaic.errors import FormulaicError
from formulaic.transforms import TRANSFORMS
from formulaic.utils.code import sanitize_variable_names
from formulaic.utils.layered_mapping import LayeredMapping
from formulaic.utils.stateful_transforms import stateful_eval, stateful_transform

from regteach.design import bases
from regteach.design.arrays import Array
from regteach.design.columns import as_frame, require_unique, select, stray_text
from regteach.design.finite import require_finite
from regteach.design.model import Columns, Data
from regteach.errors import listing, suggest

FUNCTIONS = {
    **{name: getattr(np, name) for name in ("abs", "cos", "log1p", "pi", "sin", "sqrt", "tanh")},
    **{name: getattr(bases, name) for name in ("fourier", "lagged", "polynomial")},
}


@dataclass(frozen=True, eq=False)
class Recipe:
    """How the right-hand side became columns: the levels, centres and knots that it learnt."""

    spec: ModelSpec
    variables: list[str]
    context: Mapping[str, Any]
    learnt_from: pd.DataFrame | None  # None if no transform learnt anything

    @property
    def intercept(self) -> bool:
        return any(term.degree == 0 for term in self.spec.terms)

    @property
    def terms(self) -> dict[str, slice]:
        return {str(term): where for term, where in self.spec.term_slices.items() if term.degree}

    def __call__(self, new: Data, check: bool = True) -> Columns:
        """New cases, transformed exactly as the fitted ones were."""
        if isinstance(new, pd.Series):
            is_row = set(self.variables) <= set(new.index)
            new = new.to_frame().T.infer_objects() if is_row else new.to_frame()
        frame = select(as_frame(new, "new"), self.variables, "new")
        require_finite(_gaps(frame), "new")
        self._require_known_levels(frame)
        with _explained("new"):
            matrix = self.spec.get_model_matrix(frame, context=self.context)
        columns = self.columns(matrix, frame.index)
        if check:
            require_finite(columns, "new")
        return columns

    def relearn(self, cases: np.ndarray, train: np.ndarray) -> Array:
        """The columns of `cases`, with centres and knots learnt from ``cases[train]`` alone."""
        assert self.learnt_from is not None
        frame, spec = self.learnt_from, self.spec.update(transform_state={})
        with _explained("a fold"):
            spec = spec.get_model_matrix(frame.iloc[cases[train]], context=self.context).model_spec
            return np.asarray(spec.get_model_matrix(frame, context=self.context), float)[cases]

    def columns(self, matrix: Any, index: pd.Index) -> Columns:
        first = int(self.intercept)
        return Columns(np.asarray(matrix, float)[:, first:], self.spec.column_names[first:], index)

    def _require_known_levels(self, frame: pd.DataFrame) -> None:
        # Left alone, formulaic would treat an unseen level as the baseline.
        for factor, contrasts in self.spec.factor_contrasts.items():
            with _explained("new"):
                values = _evaluate(factor.expr, frame, self.context)
            if unseen := [v for v in pd.unique(np.asarray(values)) if v not in contrasts.levels]:
                raise ValueError(
                    f"new has a level of {factor.expr} that the fit never saw: {listing(unseen)}. "
                    f"Its levels are {listing(contrasts.levels, 12)}."
                )


def read_formula(
    text: str, data: Data, *, drop: bool, allow_nan: bool = False
) -> tuple[Columns, pd.Series, Recipe, np.ndarray | None]:
    """The predictors, the response, the recipe, and which rows of data were kept (None: all)."""
    frame = as_frame(data, "The second argument")
    require_unique(frame.columns, "data")
    if not len(frame):
        raise ValueError("data has no rows.")
    left, right, names = _parse(text, tuple(frame.columns.tolist()))
    context = _context(names, frame)
    used = [name for name in names if name in frame.columns]
    kept = None
    gaps = _gaps(frame, [name for name in used if not allow_nan or _is_text(frame[name])])
    if not drop:
        require_finite(gaps, "data", ' Pass missing="drop" to leave those cases out.')
    elif np.isnan(gaps.values).any():
        kept = ~np.isnan(gaps.values).any(axis=1)
        frame = frame[kept]
        if not len(frame):
            raise ValueError("No rows are left once those with missing values are dropped.")
    frame = _tidy_factors(frame, used, {str(f) for term in right for f in term.factors})
    with _explained("data"):
        matrix = right.get_model_matrix(frame, context=context, output="numpy", na_action="ignore")
        response = pd.Series(np.asarray(_evaluate(left, frame, context)), frame.index, name=left)
    on_right = {str(v) for v in matrix.model_spec.variables}
    variables = [name for name in used if name in on_right]
    learnt = any(matrix.model_spec.transform_state.values())
    recipe = Recipe(matrix.model_spec, variables, context, frame[used] if learnt else None)
    return recipe.columns(matrix, frame.index), response, recipe, kept


@lru_cache(maxsize=256)
def _parse(text: str, available: tuple[Any, ...]) -> tuple[str, Any, list[str]]:
    """The response's expression, the right-hand side, and every name that they mention."""
    context = {"__formulaic_variables_available__": [v for v in available if isinstance(v, str)]}
    try:
        formula: Any = Formula(text, _context=context)
        factors = [f for side in (formula.lhs, formula.rhs) for t in side for f in t.factors]
        [[response]] = [term.factors for term in formula.lhs]
    except (FormulaicError, SyntaxError) as error:
        raise ValueError(
            f"Cannot read the formula {text!r}: {str(error).splitlines()[0]}"
        ) from None
    except (AttributeError, ValueError):
        raise ValueError(f"A formula has one response, as in 'y ~ x + z'; got {text!r}.") from None
    names = dict.fromkeys(name for factor in factors for name in _names_in(factor))
    return response.expr, formula.rhs, list(names)


def _names_in(factor: Any) -> list[str]:
    if factor.eval_method.value != "python":
        return [factor.expr] if factor.eval_method.value == "lookup" else []
    aliases: dict[str, str] = {}
    tree = ast.parse(sanitize_variable_names(factor.expr, {}, aliases), mode="eval")
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name("Q"), args=[ast.Constant(str(name))]) | ast.Name(name):
                names.append(aliases.get(name, name))
    return names


def _evaluate(expression: str, frame: pd.DataFrame, context: Mapping[str, Any]) -> Any:
    if expression in frame.columns:
        return frame[expression]
    scope = LayeredMapping(LayeredMapping(frame, name="data"), context, TRANSFORMS)
    return stateful_eval(expression, scope, None, {}, None)


def _context(names: list[str], frame: pd.DataFrame) -> dict[str, Any]:
    """The functions and constants that a formula borrows, from the caller or from FUNCTIONS.

    Arrays are never borrowed: a misspelt column must not pick up a stray variable.
    """
    caller: FrameType = sys._getframe()
    while caller.f_back and caller.f_globals.get("__name__", "").startswith("regteach."):
        caller = caller.f_back
    context: dict[str, Any] = {} if "bs" not in names else {"bs": _b_spline}
    for name in names:
        if name in frame.columns or name in TRANSFORMS:
            continue
        value = caller.f_locals.get(name, caller.f_globals.get(name))
        if callable(value) or isinstance(value, ModuleType | Number | str):
            context[name] = value
        elif name in FUNCTIONS:
            context[name] = FUNCTIONS[name]
        elif name not in ("float", "int", "range", "str"):
            raise ValueError(f"data has no column {name!r}. {suggest(name, frame.columns)}")
    return context


@stateful_transform
def _b_spline(x: Any, *arguments: Any, _state: dict[str, Any], **options: Any) -> Any:
    """Beyond the fitted range the end pieces carry on, as in R. A test fold often lies there."""
    return TRANSFORMS["bs"](x, *arguments, _state=_state, **{"extrapolation": "extend"} | options)


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "fiub"


def _gaps(frame: pd.DataFrame, names: list[str] | None = None) -> Columns:
    """A table that is NaN where the named columns are missing or infinite, whatever their type."""
    names = frame.columns.tolist() if names is None else names
    gaps = np.zeros((len(frame), len(names)), np.float32, order="F")
    for j, name in enumerate(names):
        values = frame[name].to_numpy()
        gaps[~np.isfinite(values) if values.dtype.kind in "fiub" else pd.isna(values), j] = np.nan
    return Columns(gaps, names)


def _tidy_factors(frame: pd.DataFrame, used: list[str], bare: set[str]) -> pd.DataFrame:
    """Drop unused levels, and refuse a column of numbers that a typing slip turned into text."""
    types = dict(zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True))
    for name in used:
        if isinstance(types[name], pd.CategoricalDtype):
            frame = frame.assign(**{name: frame[name].cat.remove_unused_categories()})
        elif types[name].kind in "cmM" and name in bare:
            raise ValueError(
                f"Column {name!r} holds {types[name]} values; convert them to numbers."
            )
        elif types[name].kind == "O" and name in bare:
            levels = frame[name].drop_duplicates()
            text = stray_text(levels)
            if not len(text):
                frame = frame.assign(**{name: pd.to_numeric(frame[name])})
            elif len(text) < len(levels) / 2:
                raise ValueError(
                    f"Column {name!r} is mostly numbers, but holds text such as {text.iloc[0]!r} "
                    f"(row {text.index[0]}). Correct it, or write C({name}) to make it a factor."
                )
    return frame


@contextmanager
def _explained(argument: str) -> Iterator[None]:
    """Turn a failed transform into a ValueError. What log(0) gives is reported later, by column."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (FormulaicError, TypeError) as error:
        raise ValueError(f"Cannot apply the formula to {argument}: {error}") from None
