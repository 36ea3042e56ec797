"""Options and arguments that several commands share."""

import math
from typing import Any

import click

from tenliner.basic.dialects import DIALECTS
from tenliner.basic.errors import TenlinerError
from tenliner.contest.categories import CATEGORIES, Category, find_category
from tenliner.contest.counting import RULES
from tenliner.contest.problems import CODES

# Whether a file can be read is found out by reading it, which words the failure better.
FILE = click.Path(readable=False, allow_dash=True)


class _CategoryType(click.Choice[str]):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return value if isinstance(value, Category) else find_category(value)
        except TenlinerError as error:
            self.fail(str(error), param, ctx)


class PositiveNumber(click.FloatRange):
    def __init__(self, largest: float) -> None:
        super().__init__(0, largest, min_open=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


def _defines(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    defines = {}
    for text in values:
        name, equals, value = text.partition("=")
        if not (name.strip() and equals):
            raise click.BadParameter(f"{text!r} is not of the form NAME=VALUE")
        defines[name.strip()] = value
    return defines


def _codes(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> set[str]:
    codes = {code.strip() for value in values for code in value.split(",")}
    if unknown := sorted(codes - set(CODES)):
        raise click.BadParameter(f"{unknown[0]!r} is not a code; choose from {', '.join(CODES)}")
    return codes


CATEGORY = _CategoryType([category.name for category in CATEGORIES])

count_option = click.option(
    "--count", type=click.Choice(RULES), default="stored", show_default=True, help="How a line's length is counted."
)
program_option = click.option(
    "--program", type=click.IntRange(1), metavar="N", help="Which program of a tape to take; the first by default."
)
dialect_option = click.option(
    "--dialect",
    type=click.Choice((*DIALECTS, "source"), case_sensitive=False),
    help="Which tool the text was written for; told by its content by default.",
)
define_option = click.option(
    "-D", "--define", "defines", multiple=True, callback=_defines, metavar="NAME=VALUE", help="Override a CONST."
)
ignore_option = click.option(
    "--ignore", multiple=True, callback=_codes, metavar="CODE", help="Switch off a finding, or several with commas."
)
keys_option = click.option(
    "--keys", default="", metavar="KEYS", help="Keys to type: characters, names (ENTER, LEFT) and waits (2.5s)."
)
seconds_option = click.option(
    "--seconds", type=PositiveNumber(1e6), metavar="S", help="Stop after this much Spectrum time."
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), metavar="N", help="Set the frame counter at the start, so that RANDOMIZE repeats."
)
