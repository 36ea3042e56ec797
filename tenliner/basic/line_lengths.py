"""Finds the lines of a program in which one claims more bytes than it has. The ROM runs it up to its ENTER."""

import re
from dataclasses import replace

from tenliner.basic.program import LINE_NUMBER_LIMIT, Line, Program

_HEADER_SIZE = 4
_UP_TO_ENTER = re.compile(rb"((?:\x0e.{5}|[^\r])*+)\r", re.DOTALL)


def with_true_lengths(program: Program) -> tuple[Program, int] | None:
    """And the first line whose length was wrong. None unless every byte then belongs to a line, in rising order."""
    if not program.tail:
        return None
    data, position = program.to_bytes(), 0
    lines: list[Line] = []
    wrong: list[int] = []
    while position < len(data):
        number, start = int.from_bytes(data[position : position + 2]), position + _HEADER_SIZE
        end = start + int.from_bytes(data[position + 2 : start], "little")
        if number >= LINE_NUMBER_LIMIT or (lines and number <= lines[-1].number):
            return None
        if end <= start or data[end - 1 : end] != b"\r":
            if not (line := _UP_TO_ENTER.match(data, start)):
                return None
            end = line.end()
            wrong.append(number)
        lines.append(Line(number, data[start : end - 1]))
        position = end
    return (replace(program, lines=tuple(lines), tail=b""), wrong[0]) if wrong else None
