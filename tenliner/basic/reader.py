"""Reads a whole listing: numbered lines, comments and directives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tenliner.basic.errors import MAX_FAULTS, Fault, LineError, Place, ProgramError
from tenliner.basic.escapes import read_units
from tenliner.basic.keying import key_line
from tenliner.basic.program import LINE_NUMBER_LIMIT, MAX_LINE_NUMBER, MAX_PROGRAM_SIZE, Line, Program
from tenliner.basic.words import Words, assigned_names

FORMAT_VERSION = 1
_LINE_NUMBER = re.compile(r"\s*([0-9]+)")
_DIRECTIVE = re.compile(r"\s*#(tenliner|program|autostart|order|variables|tail)(?:\s+|$)(.*?)\s*$")
# A tape holds no more, though a Spectrum loads less; `#order kept` asks for the bytes whatever they are.
_MAX_BLOCK_SIZE = 0xFFFF - 2


@dataclass(frozen=True)
class Origin:
    """Where a line was written: the place of its number, and an offset in that text for each stored byte."""

    place: Place
    offsets: Sequence[int] = ()

    def place_of(self, stored_offset: int | None) -> Place:
        if stored_offset is None or stored_offset >= len(self.offsets):
            return self.place
        return self.place.at(self.offsets[stored_offset] + 1)


@dataclass(frozen=True)
class Listing:
    """A program read from text."""

    program: Program
    origins: Mapping[int, Origin] = field(default_factory=dict)
    warnings: tuple[Fault, ...] = ()


def split_lines(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text)


def read_listing(text: str, file: str = "<text>") -> Listing:
    """The program in a listing. It autostarts at its first line unless a directive says otherwise."""
    return _Reader(split_lines(text), file).read()


class _Reader:
    def __init__(self, rows: list[str], file: str) -> None:
        self._rows, self._file = rows, file
        self._words = Words(assigned_names(rows))
        self._program = Program(())
        self._lines: list[Line] = []
        self._positions: dict[int, int] = {}
        self._origins: dict[int, Origin] = {}
        self._warnings: list[Fault] = []
        self._keeps_order = self._autostart_given = False
        self._size = 0

    def read(self) -> Listing:
        faults = []
        for index, row in enumerate(self._rows, 1):
            place = Place(self._file, index, 1, row)
            try:
                if directive := _DIRECTIVE.match(row):
                    self._directive(directive[1], directive[2], directive.start(2))
                elif row.strip() and not row.lstrip().startswith("#"):
                    self._line(place)
            except LineError as error:
                faults.append(Fault(place.at(error.offset + 1), error.message, error.hint))
            if self._size > (_MAX_BLOCK_SIZE if self._keeps_order else MAX_PROGRAM_SIZE):
                faults.append(
                    Fault(place, f"the program passes {MAX_PROGRAM_SIZE} bytes, all that a 48K Spectrum loads")
                )
                break
            if len(faults) > MAX_FAULTS:
                break
        if faults:
            raise ProgramError(faults)
        lines = self._lines if self._keeps_order else sorted(self._lines, key=lambda line: line.number)
        program = replace(self._program, lines=tuple(lines))
        if lines and not self._autostart_given:
            program = replace(program, autostart=lines[0].number)
        return Listing(program, self._origins, tuple(self._warnings))

    def _line(self, place: Place) -> None:
        match = _LINE_NUMBER.match(place.text)
        if not match:
            hint = "readable source without line numbers goes in a file whose name ends in .ten"
            raise LineError(len(place.text) - len(place.text.lstrip()), "a line starts with its number", hint)
        number = int(match[1].lstrip("0")[:6] or 0)
        if number > (LINE_NUMBER_LIMIT - 1 if self._keeps_order else MAX_LINE_NUMBER):
            raise LineError(match.start(1), f"line numbers end at {MAX_LINE_NUMBER}")
        if not place.text[match.end() :].strip():
            raise LineError(match.end(), f"line {number} is empty", "keying in a bare number deletes that line")
        if len(place.text) > 12 * _MAX_BLOCK_SIZE:
            raise LineError(match.end(), "this line is longer than a 48K Spectrum's memory")
        keyed = key_line(place.text, match.end(), self._words)
        line = Line(number, bytes(keyed.data), keyed.has_enter)
        if number in self._positions and not self._keeps_order:
            message = f"line {number} is used twice; this one replaces that at line {self._origins[number].place.line}"
            self._warnings.append(Fault(place.at(match.start(1) + 1), message + " of the file", severity="warning"))
            self._size -= len(self._lines[self._positions[number]].body) + 5
            self._lines[self._positions[number]] = line
        else:
            self._positions[number] = len(self._lines)
            self._lines.append(line)
        self._size += len(line.body) + 4 + line.has_enter
        self._origins[number] = Origin(place.at(match.start(1) + 1), keyed.offsets)

    def _directive(self, name: str, value: str, at: int) -> None:
        if name == "tenliner":
            if value.isdecimal() and value != str(FORMAT_VERSION):
                raise LineError(at, f"this listing is in format {value}", "a newer tenliner reads it")
        elif name == "program":
            try:
                title = b"".join(data for _, data in read_units(value, 0, len(value)))
            except LineError as error:
                raise LineError(at + error.offset, error.message, error.hint) from None
            self._program = replace(self._program, name=title[:10].ljust(1))
        elif name == "autostart":
            if not re.fullmatch("none|[0-9]{0,5}", value) or (value.isdigit() and int(value) >= 0x8000):
                raise LineError(at, "#autostart takes a line number, or none")
            self._autostart_given = bool(value)
            self._program = replace(self._program, autostart=int(value) if value.isdigit() else None)
        elif name == "order":
            self._keeps_order = value == "kept"
        else:
            try:
                data = bytes.fromhex(value)
            except ValueError:
                raise LineError(at, f"#{name} takes pairs of hexadecimal digits") from None
            self._size += len(data)
            if name == "tail":
                self._program = replace(self._program, tail=self._program.tail + data)
            else:
                self._program = replace(self._program, variables=self._program.variables + data)
