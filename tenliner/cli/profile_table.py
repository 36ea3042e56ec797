"""A profile as ranked tables with bars."""

import shutil
from collections.abc import Sequence
from typing import NamedTuple

from tenliner.basic.errors import printable
from tenliner.cli.terminal import bar
from tenliner.workbench.document import public_name
from tenliner.workbench.profile import Profile

_BAR_WIDTH = 16
_SHORTEST_CODE = 24


class _Row(NamedTuple):
    seconds: float
    runs: int
    where: str
    code: str


def profile_tables(profile: Profile, by_source: bool, top: int) -> str:
    lines = [_Row(line.seconds, line.count, str(line.number), line.text) for line in profile.lines]
    statements = [
        _Row(each.seconds, each.count, f"{each.line}:{each.index}", each.text) for each in profile.statements()
    ]
    sources = [
        _Row(each.seconds, each.count, f"{public_name(each.place.file)}:{each.place.line}", each.place.text.strip())
        for each in profile.source_lines()
        if by_source
    ]
    added = [each for each in profile.statements() if each.count and not each.place]
    if sources and added:
        sources.append(_Row(sum(each.seconds for each in added), 1, "added", "loading graphics, creating variables"))
    tables = {"line": lines, "statement": statements, "source line": sources}
    return "\n\n".join([*(_table(profile, name, rows, top) for name, rows in tables.items() if rows), profile.summary])


def _table(profile: Profile, name: str, rows: Sequence[_Row], top: int) -> str:
    ranked = sorted((row for row in rows if row.runs), key=lambda row: -row.seconds)
    shown, rest = ranked[:top], ranked[top:]
    width = max(map(len, [name, *(row.where for row in shown)]))
    headings = f"{'seconds':>9} {'share':>6} {'':{_BAR_WIDTH}} {'count':>6}  "
    room = max(_SHORTEST_CODE, shutil.get_terminal_size((120, 0)).columns - len(headings) - width - 3)

    def figures(seconds: float) -> str:
        share = profile.share(seconds)
        return f"{seconds:9.3f} {share:6.1%} {bar(share, 'red', _BAR_WIDTH)}"

    table = [headings + name]
    for row in shown:
        code = row.code if len(row.code) <= room else row.code[: room - 3] + "..."
        table.append(f"{figures(row.seconds)} {row.runs:6}  " + printable(f"{row.where:{width}}  {code}"))
    if rest:
        table.append(f"{figures(sum(row.seconds for row in rest))} {'':6}  {len(rest)} more")
    return "\n".join(table)
