"""Turns the ROM's error reports into messages in the author's terms, with the values in the failed statement."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from emulator_shim.machine.processor import CARRY, ZERO
from emulator_shim.machine.spectrum import Report
from tenliner.basic.detokenise import plain_text
from tenliner.basic.errors import USE_A_128K, Fault, Place
from tenliner.basic.extensions import A_128K, needs_a_128k
from tenliner.basic.keywords import TOKENS
from tenliner.basic.program import PROGRAM_START, Line, Program
from tenliner.basic.scanner import scan
from tenliner.basic.tree.symbols import Purpose, Space, Symbol
from tenliner.basic.variables_area import Array, Value, stored_values
from tenliner.workbench.debugging.statements import StatementTable
from tenliner.workbench.debugging.values import brief_text, sizes_text, value_text
from tenliner.workbench.debugging.variables import MAY_BE_STALE
from tenliner.workbench.diagnostics import statement_place, statement_span
from tenliner.workbench.document import Document
from tenliner.workbench.mentions import Mention, mentions

# In bytes: a stored line's number and length.
_LINE_HEADER = 4
# A message quotes this many characters of a statement at most, and shows this many variables.
_LONGEST_STATEMENT = 200
_MOST_VALUES = 12
# The codes of the ROM's reports.
_SUBSCRIPT_WRONG = "3"
_OUT_OF_RANGE = "B"
_BORDER = bytes([TOKENS["BORDER"]])
_NONSENSE = "C"
# What to say about a name that the ROM cannot find, by the report's code.
_MISSING_NAME = {"1": "no FOR {} has run", "2": "{} has no value yet", "P": "{} has no DEF FN"}
_Values = Mapping[Symbol, Value]


class _Bracket(NamedTuple):
    """An opening bracket, and what the ROM has read after it."""

    # The offset of the lexeme before the bracket, which for a subscript is the array's name.
    owner: int
    commas: int = 0
    has_range: bool = False


class _Diagnosis(NamedTuple):
    """The name that has caused a report, and what is wrong with it."""

    culprit: Mention
    complaint: str


def report_fault(document: Document, report: Report) -> Fault:
    """Returns the report as a fault that points at its statement or, where possible, at the name that caused it."""
    fault = _fault_of(document, report)
    return document.source.for_the_author(fault) if document.source else fault


def _fault_of(document: Document, report: Report) -> Fault:
    place = statement_place(document, report.line, report.statement)
    span = statement_span(document.program, report.line, report.statement)
    if not span:
        return Fault(place, str(report))
    statement, start = span
    line = next(line for line in document.program.lines if line.number == report.line)
    values = stored_values(report.variables)
    named = [mention for mention in mentions(document, line) if start <= mention.offset < start + len(statement)]
    if statement.startswith(_BORDER) and any(mention.symbol.purpose == Purpose.BYTE for mention in named):
        return Fault(place, _not_a_byte(values.get(named[0].stored)))
    if _is_an_assertion(document, statement, place):
        message = "this ASSERT does not hold" + _sides_of_assertion(named, values)
        return Fault(place, message, values=_values_text(document, named, values))
    line_being_read, read = _reading_position(document.program, report)
    if line_being_read == line and document.was_rewritten and 0 < read - start <= len(statement):
        # Several source statements may have been joined. This finds the one that the ROM had got to.
        place = document.place_of(report.line, read - 1)
    if report.code == _NONSENSE and not document.start.is_128k and needs_a_128k(statement):
        return Fault(place, f"{report}: this statement needs {A_128K}", USE_A_128K)
    message = str(report)
    if not document.source:
        message += f" in {plain_text(statement)[:_LONGEST_STATEMENT]}"
    shown = _values_text(document, _read_by(statement, named), values)
    diagnosis = _diagnose(document, line_being_read, read, report, values) if line_being_read else None
    if not diagnosis:
        return Fault(place, message, values=shown)
    culprit, complaint = diagnosis
    was_renamed = culprit.meant and culprit.meant.name != culprit.stored.name
    if not document.source and not was_renamed:
        return Fault(place, message, complaint, values=shown)
    # In a DEF FN or in DATA, the name is not in the statement that was running.
    hint = f"reached from {place}" if place not in culprit.places else ""
    return Fault(culprit.own_place, f"{report}: {complaint}", hint, values=shown)


def _is_an_assertion(document: Document, statement: bytes, place: Place) -> bool:
    """Whether the statement is the invalid BORDER with which a failed ASSERT stops the program."""
    return bool(document.source and statement.startswith(_BORDER) and document.source.is_an_assertion(place))


def _not_a_byte(value: Value | None) -> str:
    """Returns the message for the invalid BORDER with which the check of an AS BYTE stops the program."""
    given = "this value" if value is None else brief_text(value, 12)
    return f"an array AS BYTE cannot hold {given}: it takes whole numbers from 0 to 255"


def _read_by(statement: bytes, named: list[Mention]) -> list[Mention]:
    """Returns the names that a statement reads.

    A variable that it was about to set is left out, since its letter may still hold another variable.
    """
    lexemes = list(scan(statement))
    command = lexemes[0].text if lexemes else ""
    if command in ("READ", "INPUT"):
        depth = 0
        in_brackets = set()
        for lexeme in lexemes:
            if lexeme.text == "(":
                depth += 1
            elif lexeme.text == ")":
                depth -= 1
            if depth:
                in_brackets.add(lexeme.text.lower())
        return [mention for mention in named if mention.stored.name in in_brackets]
    if command in ("FOR", "DIM") or (command == "LET" and lexemes[2].text == "="):
        return named[1:]
    return named


def _values_text(document: Document, named: Sequence[Mention], values: _Values) -> str:
    """Returns the author's numbers and strings among these names, as in `x = 3, k$ = "q"`."""
    texts: dict[str, str] = {}
    doubtful = _doubtful(document, named) if document.is_packed else set()
    for mention in named:
        if not mention.meant or mention.meant in document.source_map.recoded:
            continue
        value = values.get(mention.stored)
        if value is not None and not isinstance(value, Array):
            mark = f" {MAY_BE_STALE}" if mention.meant in doubtful else ""
            texts.setdefault(mention.written, brief_text(value) + mark)
    equations = [f"{name} = {text}" for name, text in texts.items()]
    return ", ".join(equations[:_MOST_VALUES])


def _doubtful(document: Document, named: Sequence[Mention]) -> set[Symbol]:
    """Returns the variables in a packed statement that may not hold what the source has given them.

    The statement reads them, so they are up to date unless it has taken over an assignment to one of them, or unless
    packing has put one in the place of another.
    """
    unpacked = StatementTable(document.unpacked or document)
    places = {place for mention in named for place in mention.places}
    absorbed = {place for mention in named for place in mention.places[1:]}
    substitutes = {mention.meant for mention in named if mention.meant} - unpacked.named_at(places)
    return substitutes | unpacked.set_at(absorbed)


def _sides_of_assertion(named: Iterable[Mention], values: _Values) -> str:
    """Returns words for the two values that a failed ASSERT has compared, or "" if it is no comparison."""
    sides = [values.get(mention.stored) for mention in named if mention.symbol.purpose == Purpose.ASSERTED]
    if len(sides) != 2:
        return ""
    left, right = sides
    if left is None or right is None:
        return ""
    # Numbers may differ in digits that the ROM does not print.
    digits = 12 if left != right and value_text(left) == value_text(right) else 8
    return f": the left is {brief_text(left, digits)}, and the right {brief_text(right, digits)}"


def _reading_position(program: Program, report: Report) -> tuple[Line | None, int]:
    """Returns the line in which the ROM stopped reading, and how many of its bytes had been read."""
    offset = report.address - PROGRAM_START - _LINE_HEADER
    for line in program.lines:
        if 0 <= offset <= len(line.body):
            return line, offset
        offset -= len(line.to_bytes())
    return None, 0


def _diagnose(document: Document, line: Line, read: int, report: Report, values: _Values) -> _Diagnosis | None:
    """Finds the name that has caused a report, from the `read` bytes of the line.

    The ROM stops reading just after a name that it cannot find, or at the end of a wrong subscript.
    """
    named = [mention for mention in mentions(document, line) if mention.offset < read]
    if report.code in _MISSING_NAME and named and named[-1].meant:
        return _Diagnosis(named[-1], _MISSING_NAME[report.code].format(named[-1].written))
    if report.code not in (_SUBSCRIPT_WRONG, _OUT_OF_RANGE):
        return None
    bracket = _open_bracket(line, read, report)
    if not bracket:
        return None
    culprit = next((mention for mention in named if mention.offset == bracket.owner), None)
    if not culprit or not culprit.meant or culprit.stored.space == Space.FUNCTION:
        return None
    is_a_dim = any(lexeme.text == "DIM" and lexeme.end == culprit.offset for lexeme in scan(line.body))
    value = values.get(culprit.stored)
    if is_a_dim or value is None or isinstance(value, float):
        return None
    following = line.body[read : read + 1]
    return _Diagnosis(culprit, _wrong_subscript(culprit.written, value, bracket, following, report))


def _wrong_subscript(name: str, value: Array | bytes, bracket: _Bracket, following: bytes, report: Report) -> str:
    """Says what is wrong with a subscript. The ROM leaves an array's subscript in BC, and a slice's start in DE."""
    if isinstance(value, Array):
        shape = value.shape
        length = value.sizes[-1]
        whole = f"{name}({sizes_text(value)})"
    else:
        shape = ()
        length = len(value)
        whole = f"{name}, which has {length} characters"
    if report.code == _OUT_OF_RANGE:
        is_negative = not report.flags & (CARRY | ZERO)
        return f"subscript {-report.bc} is outside {whole}" if is_negative else f"the subscript is outside {whole}"
    if bracket.commas < len(shape):
        is_last = bracket.commas == len(shape) - 1
        is_within = following in (b",", b")") and 0 < report.bc <= shape[bracket.commas]
        if is_within or (following == b")" and not is_last):
            noun = "subscripts" if len(shape) > 1 else "subscript"
            return f"{whole} takes {len(shape)} {noun}"
        return f"subscript {report.bc} is outside {whole}"
    if bracket.has_range and 0 < report.de <= length:
        return f"the slice ends beyond {whole}"
    return f"subscript {report.de} is outside {whole}"


def _open_bracket(line: Line, read: int, report: Report) -> _Bracket | None:
    """Returns the innermost bracket that is open after `read` bytes, or for a wrong subscript the one just closed."""
    brackets: list[_Bracket] = []
    just_closed = None
    previous_start = 0
    for lexeme in scan(line.body):
        if lexeme.start >= read:
            break
        sign = lexeme.text if lexeme.kind == "symbol" else ""
        just_closed = None
        if sign == "(":
            brackets.append(_Bracket(previous_start))
        elif brackets and sign == ")":
            just_closed = brackets.pop()
        elif brackets and sign == ",":
            brackets[-1] = brackets[-1]._replace(commas=brackets[-1].commas + 1)
        elif brackets and sign == "TO":
            brackets[-1] = brackets[-1]._replace(has_range=True)
        previous_start = lexeme.start
    if brackets:
        return brackets[-1]
    return just_closed if report.code == _SUBSCRIPT_WRONG else None
