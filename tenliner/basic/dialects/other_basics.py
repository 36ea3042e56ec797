"""Names the BASIC that a listing is in, once it has turned out not to be the Spectrum's own."""

import re
from collections.abc import Sequence

from tenliner.basic.dialects.shapes import Literals
from tenliner.basic.errors import Fault
from tenliner.basic.rows import NUMBERED, Row

_ROWS_LOOKED_AT, _LONGEST_ROW = 3000, 2000
_START = r"(?:^[\s0-9]*+|:\s*+|\bTHEN\s*+)"
_ALONE = r"(?=\s*(?::|$))"
# A word before = is a variable that lacks its LET.
_COMMAND = r"\b(?!\s*=)"
_TYPES = "U?BYTE|U?INTEGER|U?LONG|FIXED|FLOAT|STRING"
_BORIEL = "Boriel's ZX BASIC, which is compiled"
# The surest first. Each has whether it counts only in a numbered row, as the source language has the same words.
_SIGNS = (
    (_BORIEL, rf"\b(AS\s+(?:{_TYPES}))\b|^\s*(#include(?=\s*[<\"])|#pragma\b|END\s+ASM\b|DECLARE\s+FUNCTION\b)", False),
    (
        "NextBASIC, for the ZX Spectrum Next",
        rf"{_START}((?:DEFPROC|ENDPROC|PROC|LAYER|SPRITE|BANK|PALETTE|DPOKE|REG|RUN\s+AT|ON\s+ERROR){_COMMAND})"
        rf"|(?:{_START}|\b(?:LET|FOR|IF|PRINT)\s+|=\s*)(%[a-z0-9(])|^\s*(#bank(?:file)?\b)",
        False,
    ),
    ("ZX81 BASIC", rf"{_START}((?:FAST|SLOW|SCROLL){_ALONE}|UNPLOT{_COMMAND})|[\w)]\s*(\*\*)", True),
    ("NextBASIC, for the ZX Spectrum Next", rf"{_START}(REPEAT\s+UNTIL\b|ENDIF\b|;)", True),
    (_BORIEL, rf"{_START}((?:DO|WEND|END\s+(?:IF|WHILE|SUB|FUNCTION)){_ALONE}|LOOP\s+(?:UNTIL|WHILE)\b)", True),
)


def other_basic(rows: Sequence[Row]) -> Fault | None:
    for name, pattern, needs_a_number in _SIGNS:
        sign = re.compile(pattern, re.IGNORECASE | re.ASCII)
        for row in rows[:_ROWS_LOOKED_AT]:
            text = row.text[:_LONGEST_ROW]
            if needs_a_number and not NUMBERED.match(text):
                continue
            for match in sign.finditer(text):
                start, end = match.span(match.lastindex or 0)
                if start not in Literals(text) and (not row.is_comment or text[start] == "#"):
                    message = f"this looks like {name}: the Spectrum's own BASIC has no {text[start:end]}"
                    hint = "tenliner reads Sinclair BASIC for the 48K and 128K; a .ten source has loops and SUBs"
                    return Fault(row.place_at(start), message, hint)
    return None
