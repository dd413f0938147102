"""How results show themselves: HTML in a notebook, text in a terminal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from importlib import import_module
from time import monotonic
from typing import Any, TypeVar

import pandas as pd

T = TypeVar("T")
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


def progress(steps: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Yield the steps, and show a progress bar once they have taken a second."""
    start, remaining = monotonic(), iter(steps)
    for done, step in enumerate(remaining, 1):
        yield step
        if monotonic() - start > 1 and done < total:
            yield from _with_bar(remaining, done, total, label)


def _with_bar(steps: Iterator[T], done: int, total: int, label: str) -> Iterator[T]:
    """The bar is redrawn between steps. From a thread, its messages could cross another bar's."""
    from rich.console import Console
    from rich.progress import Progress

    console, drawn = Console(stderr=True), monotonic()
    unseen = not (console.is_terminal or console.is_jupyter)
    with Progress(console=console, auto_refresh=False, transient=True, disable=unseen) as bar:
        task = bar.add_task(label, total=total, completed=done)
        for completed, step in enumerate(steps, done + 1):
            yield step
            if monotonic() - drawn > 0.1:
                bar.update(task, completed=completed, refresh=True)
                drawn = monotonic()
