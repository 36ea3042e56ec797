"""The options and the printed summaries of the commands that pack."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from tenliner.basic.errors import printable
from tenliner.basic.program import Program
from tenliner.cli.keys import Keys
from tenliner.cli.options import CATEGORY, option_bundle
from tenliner.cli.progress import progress
from tenliner.cli.terminal import counted, length_table, tell, warn
from tenliner.contest.categories import MAX_LINES, Category, smallest_category
from tenliner.contest.counting import RULES, Rule, line_length
from tenliner.contest.lint import LineLength
from tenliner.packer.cost.effort import EFFORTS, NORMAL, QUICK
from tenliner.packer.cost.pace import PaceReport
from tenliner.packer.driver.options import Options
from tenliner.workbench.document import Document, public_name
from tenliner.workbench.packing.pack import pack, pack_and_verify

if TYPE_CHECKING:
    from tenliner.workbench.verify.comparison import Verified

_COUNT = (
    "How to count a line's length: stored (a keyword is 1), keys (only a letter key's command is 1) "
    "or text (all that LIST prints)."
)
_KEEP = "Do not rename this variable, because the player may type its name at an INPUT. May be repeated."
_UNLISTABLE = "Allow any control code in a string. That can save room, but the contest asks for a readable LIST."
_EFFORT = "How long to search for a fast packing: quick takes about a second, normal a few, and max up to a minute."
# In seconds. Nobody notices a shorter wait, so the report leaves it out.
_SHORTEST_SHOWN = 0.05


def _packer_options(count: Rule, keep: tuple[str, ...], unlistable: bool, effort: str | None) -> Options:
    context = click.get_current_context()
    if effort:
        chosen = EFFORTS[effort]
    elif context.command.name == "test":
        # It packs many times over.
        chosen = QUICK
    else:
        chosen = NORMAL
    return Options(count=count, keep=keep, unlistable=unlistable, effort=chosen, is_cached=True)


packing_options = option_bundle(
    "options",
    _packer_options,
    click.option("--count", type=click.Choice(RULES), default="stored", show_default=True, help=_COUNT),
    click.option("--keep", multiple=True, metavar="NAME", help=_KEEP),
    click.option("--unlistable", is_flag=True, help=_UNLISTABLE),
    click.option("--effort", type=click.Choice(tuple(EFFORTS)), help=_EFFORT),
)
pack_first_option = click.option(
    "--category", type=CATEGORY, help="Pack the program for this category first; FREE has no limit on lines."
)


def pack_with_progress(document: Document, options: Options) -> Document:
    with progress() as show:
        return pack(document, replace(options, checkpoint=show))


def verify_with_progress(
    document: Document, options: Options, keys: Keys, seconds: float | None = None
) -> tuple[Document, "Verified | None"]:
    """Packs the document and makes the long search for a difference, which starts with the `keys`."""
    from tenliner.workbench.verify.comparison import DEFAULT_SECONDS, verify

    def search(packed: Document) -> "Verified":
        recorded = keys.game.reads if keys.game else None
        return verify(document, packed, keys.words, seconds or DEFAULT_SECONDS, recorded)

    with progress() as show:
        return pack_and_verify(document, replace(options, checkpoint=show), search)


def show_speed(packed: Document) -> None:
    """Tells the overall speed, and then the waits that the program has, before and after packing."""
    if not (packed.packing and packed.packing.speed):
        return
    before = "unpacked" if packed.source else "before"
    tell(f"{packed.packing.speed:.2f} times as fast as {before}, on the ROM with beeps and pauses left out")
    start_up, main_loop_pass, response = packed.packing.waits
    if start_up and start_up.before >= _SHORTEST_SHOWN:
        tell(f"  start-up: {start_up.before:.2f} s, now {start_up.after:.2f} s")
    for report in packed.packing.paces:
        tell(f"  {pace_row(report)}")
    # A paced loop's passes a second are those of its pace.
    if main_loop_pass and not any(report.timings for report in packed.packing.paces):
        tell(f"  main loop: {1 / main_loop_pass.before:.1f} passes a second, now {1 / main_loop_pass.after:.1f}")
    if response and response.before >= _SHORTEST_SHOWN:
        tell(f"  slowest response to a key: {response.before:.2f} s, now {response.after:.2f} s")


def pace_row(report: PaceReport) -> str:
    return printable(f"{public_name(report.place.file)}:{report.place.line}: {report}")


def show_lengths(program: Program, category: Category | None, rule: Rule = "stored") -> None:
    """Prints every line's length and the total. Without a category, the bars use the smallest one that fits.

    For FREE, where no line can be too long, it prints only the totals.
    """
    lines = [LineLength(line.number, line_length(line, rule)) for line in program.lines]
    total = sum(line.length for line in lines)
    longest = max((line.length for line in lines), default=0)
    if category and category.is_free:
        tell(f"{total} characters in {counted(len(lines), 'line')}, the longest {longest}")
        return
    tell(length_table(lines, (category or smallest_category(longest)).limit))
    if category:
        capacity = MAX_LINES * category.limit
        tell(f"{total} of {capacity} characters in {len(lines)} of {MAX_LINES} lines; room for {capacity - total}")
    else:
        tell(f"{total} characters in {counted(len(lines), 'line')}, not packed; --category packs")


def show_check(packed: Document, verified: "Verified | None") -> None:
    """Tells what the comparison on the ROM has reached, and which of the program's own bugs it has met."""
    warn(packed.packing.failures if packed.packing else ())
    if verified:
        warn(verified.failures)
        reached = f"reached {verified.reached} of {verified.statements} statements"
        tell(f"verified: {reached}; before and after, the same {verified.events} things happen on the ROM")
        for file, rows in verified.unreached.items():
            noun = "lines" if len(rows) > 1 else "line"
            tell(f"not reached in {printable(file)}: {noun} {', '.join(map(str, rows))}")
    elif packed.packing and packed.packing.coverage:
        count, statements = packed.packing.coverage
        tell(f"checked on the ROM: a short play reached {count} of {statements} statements; --verify looks further")
