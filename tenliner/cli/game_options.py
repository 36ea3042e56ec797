"""The options that describe a game, shared by `play` and `generate`."""

import functools
import re
from collections.abc import Callable
from typing import Any

import click

from tenliner.games.options import GameOptions
from tenliner.games.presets import Size, levels
from tenliner.games.rules import RULES


def _size(ctx: click.Context, param: click.Parameter, value: str | None) -> Size | None:
    if value is None:
        return None
    sides = re.split("[xX×]", value)
    if len(sides) not in (2, 3) or not all(re.fullmatch("[0-9]{1,9}", side.strip()) for side in sides):
        raise click.BadParameter(f"{value!r} is not a size such as 20x12 or 6x6x6")
    return tuple(map(int, sides))


def game_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --mines, --level, --size and --safe-corners, and hands them to the command as `options`."""
    level_names = "; ".join(f"{game}: {', '.join(levels(game))}" for game in RULES)

    @click.option("--mines", type=int, metavar="N", help="How many mines.")
    @click.option("--level", metavar="NAME", help=f"A preset ({level_names}).")
    @click.option("--size", callback=_size, metavar="WxH[xD]", help="The board's width and height, and in 3D depth.")
    @click.option("--safe-corners", is_flag=True, help="Keep Minefield's mines out of the four corners.")
    @functools.wraps(command)
    def gather(mines: int | None, level: str | None, size: Size | None, safe_corners: bool, **others: Any) -> None:
        command(options=GameOptions(mines, level, size, safe_corners), **others)

    return gather
