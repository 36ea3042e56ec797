"""What the commands print."""

import os
from collections.abc import Iterable, Sequence

import click

from tenliner.basic.errors import Fault
from tenliner.contest.lint import LineLength
from tenliner.workbench.files import writing_standard_output

_BAR_WIDTH = 40


def say(text: str) -> None:
    """Prints a command's result, where `tell` prints a message about it."""
    with writing_standard_output():
        click.echo(text)


def tell(message: object) -> None:
    click.echo(message, err=True)


def warn(faults: Iterable[Fault]) -> None:
    for fault in faults:
        tell(fault)


def coloured(text: str, colour: str) -> str:
    """click itself takes the colour out again on the way to anything but a terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, colour)


def bar(fraction: float, colour: str, width: int = _BAR_WIDTH) -> str:
    # Only what is full looks full.
    filled = width if fraction >= 1 else min(width - 1, round(fraction * width))
    return coloured("█" * filled, colour) + "·" * (width - filled)


def length_table(lines: Sequence[LineLength], limit: int) -> str:
    """Each line's length, as a number and a bar, and the room left in it."""
    rows = [f"line length {'':{_BAR_WIDTH}} room in {limit}"]
    for line in lines:
        room = limit - line.length
        note = f"{room:4}" if room >= 0 else coloured(f"{-room:4} over", "red")
        colour = "green" if room >= 0 else "red"
        rows.append(f"{line.number:4} {line.length:6} {bar(line.length / limit, colour)} {note}")
    return "\n".join(rows)
