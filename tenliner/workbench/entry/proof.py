"""Writes the listing that proves every line's length, as text that `lint` can count again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from tenliner.basic.keywords import KEYWORDS
from tenliner.basic.listing import write_listing
from tenliner.basic.program import Line, Program
from tenliner.basic.reader import FORMAT_VERSION
from tenliner.basic.scanner import visible_offsets
from tenliner.basic.text import read_any_dialect
from tenliner.contest.categories import Category
from tenliner.contest.counting import RULES_IN_WORDS, Rule, byte_lengths, line_length, number_length
from tenliner.contest.readability import units
from tenliner.workbench.entry.instructions import paragraphs

_SPECIALS_IN_WORDS = (
    "Braces hold what has no letter: a graphic such as {A} counts 1, a colour control counts 2, "
    "and an AT or TAB control 3."
)
_UnitKind = Literal["character", "keyword", "control"]


@dataclass(frozen=True)
class Counted:
    """A character, a keyword, or a control with its parameters, and what it adds to its line."""

    kind: _UnitKind
    codes: bytes
    length: int


def counted(line: Line, rule: Rule) -> Iterator[Counted]:
    """Yields the line's visible characters, keywords and controls, each with its length by this rule."""
    visible = bytes(line.body[offset] for offset in visible_offsets(line.body))
    lengths = iter(byte_lengths(visible, rule))
    for unit in units(visible):
        yield Counted(_kind_of(unit[0]), unit, sum(islice(lengths, len(unit))))


def _kind_of(code: int) -> _UnitKind:
    if code in KEYWORDS:
        return "keyword"
    return "control" if code < ord(" ") else "character"


def proof_text(program: Program, title: str, category: Category, rule: Rule) -> str:
    opening = f"{title}: the length of each line, for {category.name}\n\n{RULES_IN_WORDS[rule]} {_SPECIALS_IN_WORDS}"
    rows = [f"#tenliner {FORMAT_VERSION}", *(row or "#" for row in paragraphs(opening, "# "))]
    lines = iter(program.lines)
    for row in _listing(program).splitlines():
        if row[0].isdigit():
            rows += ["", _length_comment(next(lines), category, rule)]
        if not row.startswith("#tenliner"):
            rows.append(row)
    return "\n".join(rows) + "\n"


def _listing(program: Program) -> str:
    """Returns the readable listing, or the exact one if that leaves out something that counts, such as a space."""
    program = replace(program, variables=b"")
    text = write_listing(program)
    lengths = [line_length(line) for line in program.lines]
    lengths_as_listed = [line_length(line) for line in read_any_dialect(text).program.lines]
    return text if lengths_as_listed == lengths else write_listing(program, exact=True)


def _length_comment(line: Line, category: Category, rule: Rule) -> str:
    """Returns a comment that adds up the line's length from its number, keywords, controls and characters."""
    items = list(counted(line, rule))
    parts = [f"number {number_length(line.number, rule)}"]
    for kind in ("keyword", "control", "character"):
        length = sum(item.length for item in items if item.kind == kind)
        if length:
            parts.append(f"{kind}s {length}")
    return f"# Line {line.number}: {line_length(line, rule)} of {category.limit} = {' + '.join(parts)}"
