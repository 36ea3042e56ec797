"""Ways in which a listing shows something other than what runs."""

from collections.abc import Iterator

from tenliner.basic.charset import CONTROLS, ENTER, parameter_count
from tenliner.basic.numbers import is_disguised, value_of
from tenliner.basic.program import MAX_LINE_NUMBER, Line
from tenliner.basic.scanner import Lexeme, scan, visible_offsets
from tenliner.contest.checks.outline import Outline
from tenliner.contest.problems import Problem

_BACKSPACE = 0x08
_DEFAULT_COLOURS = {"INK": 0, "PAPER": 7}
_VALID = {
    "INK": range(10),
    "PAPER": range(10),
    "FLASH": (0, 1, 8),
    "BRIGHT": (0, 1, 8),
    "INVERSE": (0, 1),
    "OVER": (0, 1),
}
_TRANSPARENT, _CONTRAST = 8, 9


def hidden_numbers(outline: Outline) -> Iterator[Problem]:
    for line in outline.program.lines:
        for lexeme in scan(line.body):
            if lexeme.kind == "number" and lexeme.data and _is_dishonest(lexeme):
                message = f"this number shows as {lexeme.text[:30]} but is stored as {value_of(lexeme.data):.10g}"
                yield Problem("hidden-number", "error", line.number, message, lexeme.start)


def _is_dishonest(numeral: Lexeme) -> bool:
    if not is_disguised(numeral.text, numeral.data):
        return False
    # Where the ROM's arithmetic is far out, as with very long fractions, another tool's exact value is honest too.
    value = int("0" + numeral.text[3:60], 2) if numeral.text.startswith("BIN") else float(numeral.text)
    stored = value_of(numeral.data)
    return not abs(value - stored) <= 1e-7 * abs(stored)


def hidden_listing(outline: Outline) -> Iterator[Problem]:
    listing = _Listing()
    previous = -1
    for line in outline.program.lines:
        problems = list(listing.show(line))
        if not previous < line.number <= MAX_LINE_NUMBER:
            message = f"line {line.number} is out of order or past {MAX_LINE_NUMBER}, so LIST may not show it as it is"
            problems.append(Problem("hidden-listing", "warning", line.number, message, 0))
        previous = line.number
        yield from sorted(problems, key=lambda problem: problem.severity)[:1]
    if outline.program.tail:
        message = f"{len(outline.program.tail)} bytes after the last line are not shown by LIST"
        yield Problem("hidden-listing", "warning", None, message)


class _Listing:
    """Follows LIST down the screen. A control in a string is there for the game, so it gets at most a warning."""

    def __init__(self) -> None:
        # Each colour's value, and whether a string set it.
        self._colours: dict[str, tuple[int, bool]] = {}

    def show(self, line: Line) -> Iterator[Problem]:
        strings = {
            at: each.start for each in scan(line.body) if each.kind == "string" for at in range(each.start, each.end)
        }
        offsets = visible_offsets(line.body)
        index = room = 0
        while index < len(offsets):
            at = offsets[index]
            code, count = line.body[at], parameter_count(line.body[at])
            room = 0 if strings.get(at) == at else room + (-1 if code == _BACKSPACE else code >= ord(" "))
            finding = self._finding(code, line.body[at + 1 : at + 1 + count], at in strings, room)
            if finding:
                yield Problem("hidden-listing", finding[0], line.number, finding[1], at)
            index += 1 + count

    def _finding(self, code: int, parameters: bytes, in_string: bool, room: int) -> tuple[str, str] | None:
        severity, name = "warning" if in_string else "error", CONTROLS.get(code)
        if (code == _BACKSPACE and (room < 0 or not in_string)) or (name == "AT" and not in_string):
            return severity, "this control code makes LIST print over part of the listing"
        if name in _VALID and parameters:
            if parameters[0] not in _VALID[name]:
                return severity, f"{name} {parameters[0]} is no colour, so LIST stops here"
            if parameters[0] != _TRANSPARENT:
                self._colours[name] = parameters[0], in_string
        elif code == ENTER:
            return "warning", "an ENTER inside the line makes it look like two"
        elif code > ord(" ") and not in_string:
            return self._invisible()
        return None

    def _invisible(self) -> tuple[str, str] | None:
        ink, paper = (self._colours.get(name, (default, False))[0] for name, default in _DEFAULT_COLOURS.items())
        by_strings = [self._colours[name][1] for name in _DEFAULT_COLOURS if name in self._colours]
        # A game that prints white on its own dark paper has nothing to hide.
        if ink != paper or ink == _CONTRAST or by_strings == [True]:
            return None
        self._colours.clear()
        return "warning" if any(by_strings) else "error", "colour codes make the listing invisible from here on"
