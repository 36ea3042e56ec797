"""The preprocessor, which reads a source line by line before it is parsed.

It strips comments, joins continued lines, and carries out the directives: INCLUDE, USE, ABOUT, UDG and the
`#tenliner` version. The result is the rows of the source and of all that it includes, in one sequence.
"""

import os
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from tenliner.basic.decoding import decode_text
from tenliner.basic.errors import MAX_FAULTS, Fault, FileError, Place, closest
from tenliner.basic.rows import split_lines
from tenliner.language.syntax.comments import code_of
from tenliner.language.syntax.continuations import Continuations, is_continued
from tenliner.language.syntax.modules import module_of, module_paths, names_used_by, without_tests
from tenliner.language.syntax.pictures import PICTURE_ROW, PICTURE_START, Picture, read_picture

FORMAT_VERSION = 1
MAX_INCLUDE_DEPTH = 20
# What an ABOUT row can give.
FACTS = ("title", "author", "category", "description", "controls", "keys", "machine")
# Reading stops after this many faults. Few of them are shown, and some are slow to find.
_MOST_FAULTS = 3 * MAX_FAULTS

_INCLUDE = re.compile(r'\s*INCLUDE\b\s*(?:"(?P<name>[^"]+)"\s*$)?', re.IGNORECASE)
_UDG_FROM = re.compile(r"\s*UDG\s+(?P<name>[A-Za-z]\w*)\s+FROM\b\s*(?P<sheet>.*)", re.IGNORECASE | re.ASCII)
# What follows FROM, as in `"sprites.png", 2, 0, 1, 1 BACKGROUND "white"`.
_SHEET = re.compile(
    r'"(?P<name>[^"\0]+)"(?P<cells>(?:(?:\s*,\s*\d{1,4}){2}){0,2})(?:\s*BACKGROUND\s*"(?P<background>[^"]{1,30})")?',
    re.ASCII | re.IGNORECASE,
)
_COMMENT_SIGN = re.compile(r"^(?:#|rem)\s*", re.IGNORECASE)
_MISSPELT_UDG = re.compile(r"\s*(?:UDG|[UDG]{2,4}\b)", re.IGNORECASE)
_VERSION = re.compile(r"\s*#tenliner\s+(?P<number>\d+)\s*$")

# A function that returns an included file's bytes, or raises FileError.
ReadFile = Callable[[str], bytes]


@dataclass
class CodeRow:
    """A row that is not blank or a comment. `code` is the start of `place.text`, without the comment."""

    place: Place
    code: str
    # Whether the preprocessor has dealt with this row, so that it is not for the grammar.
    is_directive: bool = False
    # A UDG that is drawn in the text has here the line numbers of its pixels and its END UDG.
    drawing: range = range(0)


@dataclass(frozen=True)
class Comment:
    """The comments just above a row of code, and at its end."""

    above: str
    beside: str


@dataclass
class SourceText:
    """What the preprocessor makes of a source."""

    rows: list[CodeRow] = field(default_factory=list)
    # The pictures by their names in lower case. A picture whose name could not be read is under "".
    pictures: dict[str, Picture] = field(default_factory=dict)
    # The texts of the ABOUT rows, and the place where each fact is first given.
    facts: dict[str, str] = field(default_factory=dict)
    fact_places: dict[str, Place] = field(default_factory=dict)
    # The comments by the file and line of their row of code.
    comments: dict[tuple[str, int], Comment] = field(default_factory=dict)
    # The paths of the source and of the files that it includes, and the paths of its sprite sheets.
    files: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    # The rows that were joined from several lines.
    continued: Continuations = field(default_factory=Continuations)
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)
    # The faults that report a file which could not be read. They are in `faults` too.
    file_faults: set[Fault] = field(default_factory=set)
    # Whether a part of the source could not be read. Any name may be defined in that part.
    has_gaps: bool = False


def read_includes(text: str, file: str, read_file: ReadFile) -> SourceText:
    """Preprocesses a source and the files that it includes. Never raises."""
    preprocessor = _Preprocessor(read_file)
    preprocessor.read(text, file, ())
    # The library comes first, wherever its USE stands, so that no block of the author's can enclose it.
    preprocessor.source.rows.sort(key=lambda row: not module_of(row.place.file))
    return preprocessor.source


def included_by(row: str, file: str) -> str | None:
    """Returns the path that this row of that file INCLUDEs, if it is a valid INCLUDE."""
    include = _INCLUDE.match(code_of(row))
    name = include["name"] if include else None
    if not name or "\0" in name:
        return None
    return os.path.join(os.path.dirname(file), name)


def _without_severity(error: FileError) -> str:
    return str(error).replace(": error", "", 1)


def _is_a_comment(line: Place) -> bool:
    return bool(line.text.strip()) and not code_of(line.text)


class _Preprocessor:
    """In its methods, `following` holds a file's unread lines, and `includers` the real paths that led to the file."""

    def __init__(self, read_file: ReadFile) -> None:
        self.source = SourceText()
        self._read_file = read_file
        # The real paths of the files that have been included. A second INCLUDE of a file does nothing.
        self._included: set[str] = set()

    def read(self, text: str, file: str, includers: tuple[str, ...]) -> None:
        self.source.files.append(file)
        following = deque(Place(file, number, 1, line) for number, line in enumerate(split_lines(text), 1))
        comments_above: list[str] = []
        while following:
            if len(self.source.faults) > _MOST_FAULTS:
                self.source.has_gaps = True
                return
            place = following.popleft()
            code = code_of(place.text)
            comment = _COMMENT_SIGN.sub("", place.text[len(code) :].strip())
            if not code and place.text.strip():
                comments_above.append(comment)
                continue
            if code and (comment or comments_above):
                self.source.comments[place.row] = Comment(" ".join(comments_above).strip(), comment)
            comments_above = []
            if is_continued(code):
                place = self._join(place, following)
                code = place.text
            if code:
                indent = len(code) - len(code.lstrip())
                row = CodeRow(place.at(indent + 1), code)
                self.source.rows.append(row)
                row.is_directive = self._run_directive(row, following, includers)

    def _join(self, first: Place, following: deque[Place]) -> Place:
        """Joins a line that ends in a backslash to the lines that continue it. Comments may stand among them."""
        line = first
        code = code_of(line.text)
        parts = [(line, code)]
        while is_continued(code):
            while following and _is_a_comment(following[0]):
                following.popleft()
            if not following or not following[0].text.strip():
                self._report(line.at(len(code)), "no row follows this backslash")
                break
            line = following.popleft()
            code = code_of(line.text)
            parts.append((line, code))
        return self.source.continued.join(parts)

    def _run_directive(self, row: CodeRow, following: deque[Place], includers: tuple[str, ...]) -> bool:
        """Carries out the row and returns True, if it is a directive."""
        if include := _INCLUDE.match(row.code):
            self._include(include["name"], row, (*includers, os.path.realpath(row.place.file)))
        elif names := names_used_by(row.code):
            row.is_directive = True
            for offset, name in names[:_MOST_FAULTS]:
                self._use(name, row.place.at(offset + 1))
        elif udg := _UDG_FROM.match(row.code):
            self._add_picture(udg["name"], row.place, self._picture_from_sheet(udg["sheet"], row.place))
        elif udg := PICTURE_START.match(row.code):
            first_line = following[0].line if following else 0
            unread_count = len(following)
            self._add_picture(udg["name"], row.place, read_picture(row.place, following))
            row.drawing = range(first_line, first_line + unread_count - len(following))
        elif PICTURE_ROW.match(row.place.text):
            self._skip_headless_picture(row, following)
        elif version := _VERSION.match(row.code):
            if version["number"] != str(FORMAT_VERSION):
                place = row.place.at(version.start("number") + 1)
                self._report_gap(place, f"this source is in format {version['number']}", "a newer tenliner reads it")
        elif row.code.split(None, 1)[0].upper() == "ABOUT":
            self._add_fact(row)
        else:
            return False
        return True

    def _skip_headless_picture(self, pixels: CodeRow, following: deque[Place]) -> None:
        """Reports a row of pixels that no UDG precedes, at the code before it if that looks like a misspelt UDG."""
        start = pixels.place
        earlier_code = (row for row in reversed(self.source.rows) if row is not pixels and not row.is_directive)
        previous = next(earlier_code, None)
        if previous and _MISSPELT_UDG.match(previous.code):
            previous.is_directive = True
            start = previous.place
        read_picture(start, following)
        self.source.pictures[""] = Picture(start)
        self._report(start, "a picture starts with UDG and its name")

    def _add_picture(self, name: str | None, place: Place, picture: Picture | Fault) -> None:
        """Records a picture. A faulty picture is recorded without cells, so that its uses are not reported too."""
        key = (name or "").lower()
        lacks_its_end = isinstance(picture, Fault) and "END UDG" in picture.message
        if not lacks_its_end and (name is None or key in self.source.pictures):
            picture = Fault(place, f"UDG {name} is drawn twice" if name else "UDG needs a name")
        if isinstance(picture, Fault):
            self.source.faults.append(picture)
            picture = Picture(place)
        self.source.pictures[key] = picture

    def _picture_from_sheet(self, text: str, place: Place) -> Picture | Fault:
        # Pillow is slow to load, and few sources need it.
        from tenliner.language.syntax.sprite_sheets import cut_out

        sheet = _SHEET.fullmatch(text)
        if not sheet:
            hint = 'a size may follow, and then a colour, as in BACKGROUND "white"'
            return Fault(place, 'FROM needs a file and a cell, as in FROM "sprites.png", 2, 0', hint)
        path = os.path.join(os.path.dirname(place.file), sheet["name"])
        self.source.sheets.append(path)
        cells = [int(number) for number in sheet["cells"].split(",")[1:]]
        try:
            picture, warnings = cut_out(self._read_file(path), sheet["name"], cells, sheet["background"], place)
        except FileError as error:
            fault = Fault(place, f"cannot use {_without_severity(error)}")
            self.source.file_faults.add(fault)
            return fault
        self.source.warnings += warnings
        return picture

    def _add_fact(self, row: CodeRow) -> None:
        """Reads an ABOUT row. Its text is for people, so it may hold any character."""
        words = row.code.split(None, 2)
        name = words[1].lower() if len(words) > 1 else ""
        quoted = words[2] if len(words) > 2 else ""
        if name not in FACTS or len(quoted) < 2 or not (quoted.startswith('"') and quoted.endswith('"')):
            self._report(row.place, f"ABOUT takes one of {', '.join(FACTS)}, and text in quotes")
            return
        text = quoted[1:-1].replace('""', '"')
        earlier = self.source.facts.get(name)
        if name == "machine" and (earlier or text.lower() not in ("48k", "128k")):
            self._report(row.place, 'ABOUT machine is "48k" or "128k", and is given once')
            return
        whole_row = replace(row.place, end=len(row.code) + 1)
        self.source.fact_places.setdefault(name, self.source.continued.start_of(whole_row))
        self.source.facts[name] = f"{earlier}\n{text}" if earlier else text

    def _include(self, name: str | None, row: CodeRow, includers: tuple[str, ...]) -> None:
        path = included_by(row.code, row.place.file)
        if path is None:
            self._report_gap(row.place, 'INCLUDE needs a file\'s name in quotes, as in INCLUDE "tunes.ten"')
            return
        real_path = os.path.realpath(path)
        if real_path in includers:
            self._report(row.place, f"{name} includes itself")
        elif len(includers) > MAX_INCLUDE_DEPTH:
            self._report_gap(row.place, f"includes nest more than {MAX_INCLUDE_DEPTH} deep")
        elif real_path not in self._included:
            self._included.add(real_path)
            # The row is marked now, as `_skip_headless_picture` may look back at it from the included file.
            row.is_directive = True
            try:
                self.read(decode_text(self._read_file(path), path), path, includers)
            except FileError as error:
                self.source.files.append(path)
                self._report_gap(row.place, f"cannot include {_without_severity(error)}")
                self.source.file_faults.add(self.source.faults[-1])

    def _use(self, name: str, place: Place) -> None:
        """Reads a module of the standard library, unless it has been read already."""
        path = module_paths().get(name.lower())
        if path is None:
            self._report_unknown_module(name, place)
        elif name.lower() not in map(module_of, self.source.files):
            try:
                self.read(without_tests(decode_text(self._read_file(path), path)), path, ())
            except FileError as error:
                self._report_gap(place, f"cannot use {_without_severity(error)}")

    def _report_unknown_module(self, name: str, place: Place) -> None:
        known = f"the library has {', '.join(module_paths())}"
        if not name.isidentifier():
            self._report_gap(place, "USE takes a row of its own, with names between commas: USE keys, timing", known)
            return
        meant = closest(name.lower(), module_paths())
        self._report_gap(place, f"there is no module {name[:30]}", f"did you mean {meant}?" if meant else known)

    def _report(self, place: Place, message: str, hint: str = "") -> None:
        self.source.faults.append(Fault(place, message, hint))

    def _report_gap(self, place: Place, message: str, hint: str = "") -> None:
        """Reports a fault that leaves a part of the source unread."""
        self._report(place, message, hint)
        self.source.has_gaps = True
