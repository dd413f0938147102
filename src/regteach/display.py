"""How results show themselves: HTML in a notebook, text in a terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from importlib import import_module
from typing import Any

import pandas as pd

MOST_ROWS = 60


def number(value: float) -> str:
    """Four significant digits, without an exponent for everyday sizes.

    >>> number(3.14159), number(123456.7), number(2e-9)
    ('3.142', '123457', '2e-09')
    """
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"


@dataclass(frozen=True, repr=False, eq=False)
class Summary:
    """A title, then lines of text and tables in the order given. All text is escaped in HTML."""

    title: str
    parts: Sequence[str | pd.DataFrame]

    def __repr__(self) -> str:
        return "\n".join([self.title, *self._render(str, pd.DataFrame.to_string)])

    def _repr_html_(self) -> str:
        parts = self._render(lambda line: f"<div>{escape(line)}</div>", pd.DataFrame.to_html)
        # The two classes stop MathJax from reading a $ in a column's name as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<b>{escape(self.title)}</b>{''.join(parts)}</div>"
        )

    def _render(self, line: Callable[[str], str], table: Callable[..., str]) -> list[str]:
        return [
            line(part)
            if isinstance(part, str)
            else table(part, float_format=number, max_rows=MOST_ROWS, max_cols=20)
            for part in self.parts
        ]


class Result:
    """Base of every result: define `summary`, and the result shows it."""

    def summary(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def plotter(name: str) -> Any:
    """A function of `regteach.plots`, for a result's ``plot`` method.

    It is looked up by name when called, so the mathematics never imports matplotlib.
    """
    return getattr(import_module("regteach.plots"), name)
