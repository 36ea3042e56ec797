"""Formats a profile for the terminal, as ranked tables with bars."""

from collections.abc import Sequence
from typing import NamedTuple

from tenliner.basic.errors import printable
from tenliner.cli.packing import pace_row
from tenliner.cli.terminal import bar, clipped
from tenliner.workbench.costs.profile import TimeProfile
from tenliner.workbench.costs.repeats import Repeat
from tenliner.workbench.document import public_name

_BAR_WIDTH = 16


class _Row(NamedTuple):
    seconds: float
    runs: int
    where: str
    code: str


def profile_tables(profile: TimeProfile, by_source: bool, top: int) -> str:
    """Returns all the tables, with the `top` rows of each. `by_source` adds a table of the author's own lines."""
    lines = [_Row(line.seconds, line.count, str(line.number), line.text) for line in profile.lines]
    statements = [
        _Row(statement.seconds, statement.count, f"{statement.line}:{statement.index}", statement.text)
        for statement in profile.statements()
    ]
    sources = _source_rows(profile) if by_source else []
    tables = {"line": lines, "statement": statements, "source line": sources}
    parts = [_time_table(profile, name, rows, top) for name, rows in tables.items() if rows]
    if profile.calls:
        parts.append(_repeat_table("calls", "routine", profile.calls[:top]))
    if profile.loops:
        parts.append(_repeat_table("passes", "loop", profile.loops[:top]))
    if profile.paces:
        parts.append("\n".join(map(pace_row, profile.paces)))
    if profile.hints:
        parts.append("\n".join(printable(f"hint: {hint.where}: {hint}") for hint in profile.hints[:top]))
    return "\n\n".join([*parts, profile.summary])


def _source_rows(profile: TimeProfile) -> list[_Row]:
    """Returns a row for every source line, and one for all the statements that the compiler has added."""
    rows = []
    for line in profile.source_lines():
        where = f"{public_name(line.place.file)}:{line.place.line}"
        rows.append(_Row(line.seconds, line.count, where, line.place.text.strip()))
    added = [statement for statement in profile.statements() if statement.count and not statement.place]
    if rows and added:
        seconds = sum(statement.seconds for statement in added)
        rows.append(_Row(seconds, 1, "added", "loading graphics, creating variables"))
    return rows


def _repeat_table(counted: str, name: str, repeats: Sequence[Repeat]) -> str:
    """Returns the table of routines or of loops. `counted` and `name` head its first and last columns."""

    def row(cells: Sequence[str], text: str) -> str:
        figures = " ".join(f"{cell:>9}" for cell in cells) + "  "
        return figures + clipped(text, len(figures))

    width = max(len(repeat.where) for repeat in repeats)
    table = [row(repeats[0].headings(counted), name)]
    for repeat in repeats:
        table.append(row(repeat.figures, f"{repeat.where:{width}}  {repeat.name}"))
    return "\n".join(table)


def _time_table(profile: TimeProfile, name: str, rows: Sequence[_Row], top: int) -> str:
    ranked = sorted((row for row in rows if row.runs), key=lambda row: -row.seconds)
    shown = ranked[:top]
    rest = ranked[top:]
    width = max(map(len, [name, *(row.where for row in shown)]))
    headings = f"{'seconds':>9} {'share':>6} {'':{_BAR_WIDTH}} {'count':>6}  "

    def figures(seconds: float) -> str:
        share = profile.share(seconds)
        return f"{seconds:9.3f} {share:6.1%} {bar(share, 'red', _BAR_WIDTH)}"

    table = [headings + name]
    for row in shown:
        code = clipped(f"{row.where:{width}}  {row.code}", len(headings))
        table.append(f"{figures(row.seconds)} {row.runs:6}  {code}")
    if rest:
        table.append(f"{figures(sum(row.seconds for row in rest))} {'':6}  {len(rest)} more")
    return "\n".join(table)
