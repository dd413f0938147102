"""Values as JSON-ready data, and back. Decoding an answer never runs code from it.

Self-checks use this too, so an answer gets its own copy of each input and is judged the same way
in a notebook as in a class.
"""

import math
import sys
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from regteach.running.expressions import Expression, as_tree

DTYPES = {"b": "?", "i": "<i8", "u": "<i8", "f": "<f8", "c": "<c16", "M": "<M8[ns]"}
CONTAINERS = {"list": list, "tuple": tuple, "set": frozenset}


class NotPlain(ValueError):
    """A value that cannot cross between an answer and its judge."""


def encode(value: Any, functions: list[Callable[..., Any]] | None = None) -> Any:
    """A value as nested lists of JSON's own types.

    Only the judge passes `functions`. It may send a function, which stays on that list while its
    position travels, and a sympy object, as source text.
    """

    def each(values: Any) -> list[Any]:
        return [encode(item, functions) for item in values]

    sympy = sys.modules.get("sympy")
    if sympy and isinstance(value, sympy.Basic | sympy.MatrixBase):
        if functions is not None:
            return ["sympy", sympy.srepr(value)]
        if isinstance(value, sympy.Number) and value.is_finite:
            return float(value)
        return ["expression", as_tree(value), str(value)]
    match value:
        case None:
            return None
        case bool() | np.bool_():
            return bool(value)
        case str():
            return "".join(value)
        case Integral():
            return int(value)
        case Real():
            return float(value)
        case complex() | np.number() | np.datetime64() | np.ndarray():
            array = np.asarray(value)
            if np.ma.is_masked(value):
                array = np.where(np.ma.getmaskarray(value), np.nan, array)
            if array.dtype.kind not in DTYPES:
                return ["objects", list(array.shape), each(array.ravel().tolist())]
            data = array.astype(DTYPES[array.dtype.kind]).tobytes()
            return ["array", array.dtype.kind, list(array.shape), b64encode(data).decode()]
        case pd.Timestamp():
            return encode(value.to_datetime64())
        case pd.Index() | pd.api.extensions.ExtensionArray() | range():
            return encode(np.asarray(value))
        case pd.Series():
            return ["series", *each([value.to_numpy(), value.index, value.name])]
        case pd.DataFrame():
            columns = [column.to_numpy() for _, column in value.items()]
            return ["frame", *each([columns, value.index, value.columns])]
        case list() | tuple() | set() | frozenset():
            kind = (
                "list"
                if isinstance(value, list)
                else "tuple"
                if isinstance(value, tuple)
                else "set"
            )
            return [kind, each(value)]
        case Mapping():
            return ["dict", each(value.keys()), each(value.values())]
        case np.random.Generator():  # a new stream: the sender's own state stays at home
            return ["rng", int(value.integers(2**63))]
        case _ if callable(value) and functions is not None:
            functions.append(value)
            return ["function", len(functions) - 1]
    raise NotPlain(
        f"a value of type {type(value).__name__}, where the checker takes numbers, text, arrays, "
        "tables and sympy expressions, or lists, tuples and dicts of them"
    )


def decode(data: Any, function: Callable[[int], Callable[..., Any]] | None = None) -> Any:
    """The value that was encoded. Only the answer's side, trusting the judge, has `function`."""
    try:
        return _decode(data, function)
    except (TypeError, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise NotPlain("data that the checker cannot read") from error


def _decode(data: Any, function: Callable[[int], Callable[..., Any]] | None) -> Any:
    def each(items: list[Any]) -> list[Any]:
        return [_decode(item, function) for item in items]

    match data:
        case None | bool() | int() | float() | str():
            return data
        case ["array", str(kind), list(shape), str(text)]:
            return np.frombuffer(b64decode(text), DTYPES[kind]).reshape(_small(shape)).copy()[()]
        case ["objects", list(shape), list(items)]:
            return np.fromiter(each(items), object).reshape(_small(shape))
        case ["series", *parts]:
            values, index, name = each(parts)
            return pd.Series(values, pd.Index(index), name=name)
        case ["frame", *parts]:
            columns, index, labels = each(parts)
            if any(np.shape(column) != np.shape(index) for column in columns):
                raise ValueError("ragged frame")
            frame = pd.DataFrame(dict(enumerate(columns)), pd.Index(index))
            return frame.set_axis(labels, axis=1)
        case ["list" | "tuple" | "set" as kind, list(items)]:
            return CONTAINERS[kind](each(items))
        case ["dict", list(keys), list(values)]:
            return dict(zip(each(keys), each(values), strict=True))
        case ["rng", int(seed)]:
            return np.random.default_rng(seed)
        case ["expression", list(tree), str(text)]:
            return Expression(tree, text)
        case ["function", int(position)] if function:
            return function(position)
        case ["sympy", str(source)] if function:
            import sympy
            from sympy.core.symbol import Str

            return sympy.sympify(source, {"Str": Str})
    raise ValueError("unknown kind of data")


def _small(shape: list[int]) -> list[int]:
    """Refuse a shape such as (0, 10**12), which takes no bytes to send and an age to loop over."""
    if math.prod(max(float(length), 1) for length in shape) > 10**7:
        raise ValueError("array too large")
    return shape
