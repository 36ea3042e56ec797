"""Reads a listing in any dialect. One that needs no translation never loads the code that translates."""

import re
from dataclasses import replace
from itertools import islice

from tenliner.basic.charset import CODES
from tenliner.basic.errors import MAX_FAULTS, FileError, ProgramError, TenlinerError
from tenliner.basic.escapes import ESCAPE, is_escape
from tenliner.basic.reader import Listing, read_rows
from tenliner.basic.rows import COMMAND, MAX_ROWS, Row, split_rows

_COMMANDS = tuple(COMMAND.replace(" *", "").split("|"))
_PLAIN_CHARACTERS = frozenset([*CODES, "\t"]) - {"\\"}


def read_any_dialect(text: str, file: str = "<text>", dialect: str | None = None) -> Listing:
    """Without `dialect` it is told from the text, with a warning where that is a guess."""
    try:
        return _read(text, file, dialect)
    except (FileError, ProgramError) as error:
        from tenliner.basic.dialects.other_basics import other_basic

        if not (cause := other_basic(list(islice(split_rows(text, file), MAX_ROWS)))):
            raise
        faults = error.faults if isinstance(error, ProgramError) else ()
        raise ProgramError([cause, *(each for each in faults if each.place.row != cause.place.row)]) from None


def _read(text: str, file: str, dialect: str | None) -> Listing:
    remaining = split_rows(text, file)
    rows = list(islice(remaining, MAX_ROWS + 1))
    # Only a plain listing can be longer than that, by using its line numbers again.
    if dialect in (None, "tenliner") and _is_plain(rows) and _is_plain(rest := list(remaining)):
        listing = read_rows(rows + rest)
    else:
        from tenliner.basic.dialects.translation import translate

        rows, warnings = translate(rows, dialect)
        try:
            listing = read_rows(rows)
        except ProgramError as error:
            # A wrong guess at the dialect may be the cause.
            raise ProgramError([*error.faults, *(each for each in warnings if "--dialect" in each.hint)]) from None
        listing = replace(listing, warnings=(*warnings, *listing.warnings)[:MAX_FAULTS])
    if not listing.program.lines and not re.search(r"(?m)^#(?:tenliner|tail|variables) ", text):
        raise FileError(file, "there are no BASIC lines in it, only comments")
    return listing


def reads_another_way(text: str) -> bool:
    """Whether text in our own dialect has to say so, to be read back without a doubt."""
    rows = list(split_rows(text, ""))
    if _is_plain(rows):
        return not rows
    from tenliner.basic.dialects.translation import translate

    try:
        translated, warnings = translate(rows, None)
    except TenlinerError:
        return True
    return bool(warnings) or [row.text for row in translated] != [row.text for row in rows]


def _is_plain(rows: list[Row]) -> bool:
    """Whether these are whole lines with nothing in them of any dialect but ours."""
    lines = [row.text for row in rows if not row.is_comment]
    starts = (line.lstrip("0123456789")[:40].upper().replace(" ", "") for line in lines)
    if not all(line[0].isdigit() for line in lines) or not all(start.startswith(_COMMANDS) for start in starts):
        return False
    code = "".join(lines)
    if "#" in code and any(row.text.lstrip().lower().startswith("#define") for row in rows):
        return False
    if not _PLAIN_CHARACTERS.issuperset(code) or "0X" in code.upper().replace("{0X", ""):
        return False
    if "{" not in code:
        return True
    escapes = re.findall(ESCAPE, code)
    # A lone {A} could be text, and a comment could name another dialect.
    is_told = any(len(escape) > len("{ A }") for escape in escapes) and not any("dialect" in row.text for row in rows)
    return is_told and len(escapes) == code.count("{") and all(map(is_escape, set(escapes)))
