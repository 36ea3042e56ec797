"""Shows how far a long packing has got, on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from tenliner.cli.terminal import bar

# In seconds.
_PATIENCE, _BETWEEN_UPDATES = 0.7, 0.1
_WIDTH = 30


@contextmanager
def progress() -> Iterator[Callable[[float], None]]:
    """Gives a function to tell the share that is done. The line is wiped at the end, however that comes."""
    due, furthest, shown = time.monotonic() + _PATIENCE, 0.0, False

    def show(done: float) -> None:
        nonlocal due, furthest, shown
        furthest = max(furthest, done)
        if time.monotonic() >= due and sys.stderr.isatty():
            due, shown = time.monotonic() + _BETWEEN_UPDATES, True
            click.echo(f"\rpacking {bar(furthest, 'green', _WIDTH)} {furthest:4.0%}", nl=False, err=True)

    try:
        yield show
    finally:
        if shown:
            click.echo("\r" + " " * (_WIDTH + 16) + "\r", nl=False, err=True)
