"""What all commands share: the application, plain errors and the progress bar."""

import io
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar

import typer

from regteach.errors import UserError
from regteach.startup import start_and_end_quickly

T = TypeVar("T")
PASS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}

app = typer.Typer(
    callback=start_and_end_quickly,
    help="Self-grading courseware on regression. To learn, start with: regteach lab",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def command(example: str, **options: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Register a command, whose user's mistakes end in one message and exit status 1."""

    def register(function: Callable[..., None]) -> Callable[..., None]:
        @wraps(function)
        def plainly(*args: Any, **kwargs: Any) -> None:
            if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot take a ✓
                sys.stdout.reconfigure(errors="replace")
            try:
                function(*args, **kwargs)
            except (UserError, OSError) as error:
                say(f"Error: {error}", err=True)
                raise typer.Exit(1) from None

        return app.command(epilog=f"\b\nExample: regteach {example}", **options)(plainly)

    return register


def say(text: str, err: bool = False) -> None:
    """Print a line. A control character in a student's text cannot drive the terminal."""
    typer.echo("".join(c if c.isprintable() or c == "\n" else "?" for c in text), err=err)


def bar(label: str) -> Callable[[Iterable[T], int], Iterable[T]]:
    from rich.console import Console
    from rich.progress import track

    return lambda steps, total: track(
        steps, label, total, console=Console(stderr=True), disable=not total
    )
