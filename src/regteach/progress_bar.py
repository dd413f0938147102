"""A progress bar for slow loops, in a notebook or a terminal."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from time import monotonic
from typing import Any, TypeVar

T = TypeVar("T")


def progress(steps: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Yield the steps, and show a progress bar once they have taken a second."""
    start, remaining = monotonic(), iter(steps)
    for done, step in enumerate(remaining, 1):
        yield step
        if monotonic() - start > 1 and done < total:
            yield from _with_bar(remaining, done, total, label)


def _with_bar(steps: Iterator[T], done: int, total: int, label: str) -> Iterator[T]:
    from rich.console import Console

    console = Console(stderr=True)
    bar = _notebook_bar(label, total) if console.is_jupyter else _text_bar(label, total, console)
    with bar as draw:
        draw(done)
        drawn = monotonic()
        for completed, step in enumerate(steps, done + 1):
            yield step
            if monotonic() - drawn > 0.1:
                draw(completed)
                drawn = monotonic()


@contextmanager
def _text_bar(label: str, total: int, console: Any) -> Iterator[Callable[[int], None]]:
    from rich.progress import Progress

    unseen = not console.is_terminal
    with Progress(console=console, auto_refresh=False, transient=True, disable=unseen) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done, refresh=True)


@contextmanager
def _notebook_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Plain output that is rewritten. rich would use a widget, whose messages can hang nbclient."""
    from IPython.display import DisplayHandle

    output, nothing = DisplayHandle(), {"text/html": ""}

    def draw(done: int) -> None:
        bar = f'<progress value="{done}" max="{total}"></progress>'
        html = f"<label>{escape(label)} {bar} {done / total:.0%}</label>"
        output.update({"text/html": html}, raw=True)

    output.display(nothing, raw=True)
    try:
        yield draw
    finally:
        output.update(nothing, raw=True)
