"""A source's rows, with its includes read in and its comments and pictures set apart."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tenliner.basic.errors import Fault, FileError, Place
from tenliner.basic.rows import split_lines

MAX_INCLUDE_DEPTH = 20
_CODE = re.compile(r'(?:"[^"]*"?|[^"#rR]|#(?![ \t]|$)|(?<=\w)[rR]|[rR](?![eE][mM]\b))*+')
_INCLUDE = re.compile(r'\s*INCLUDE\b\s*(?:"([^"]+)"\s*$)?', re.IGNORECASE)
_PICTURE = re.compile(r"\s*UDG\b\s*(?:([A-Za-z]\w*)\s*$)?", re.IGNORECASE | re.ASCII)
_PICTURE_END = re.compile(r"\s*END\s*UDG\s*(?:#\s.*)?$", re.IGNORECASE)
_PICTURE_ROW = re.compile(r"\s*([.#]{8})(?:\s+#(?:\s.*)?)?\s*$")
_BITS = str.maketrans(".#", "01")

ReadText = Callable[[str], str]


@dataclass(frozen=True)
class Row:
    """`code` is the start of `place.text`, without its comment."""

    place: Place
    code: str


@dataclass(frozen=True)
class Comment:
    """What stands just above a row of code, and at its end."""

    above: str
    beside: str


@dataclass
class Rows:
    """`read_text` gives an included file's text, or raises FileError."""

    read_text: ReadText
    rows: list[Row] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)
    # By file and line.
    comments: dict[tuple[str, int], Comment] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def read(self, text: str, file: str, including: tuple[str, ...] = ()) -> None:
        self.files.append(file)
        places = (Place(file, number, 1, row) for number, row in enumerate(split_lines(text), 1))
        above: list[str] = []
        for place in places:
            code = (_CODE.match(place.text) or [""])[0].rstrip()
            comment = re.sub(r"^(?:#|rem)\s*", "", place.text[len(code) :].strip(), flags=re.IGNORECASE)
            if not code:
                if place.text.strip():
                    above.append(comment)
                else:
                    above.clear()
                continue
            if comment or above:
                self.comments[file, place.line] = Comment(" ".join(above).strip(), comment)
            above = []
            place = place.at(len(code) - len(code.lstrip()) + 1)
            if include := _INCLUDE.match(code):
                self._include(include[1], place, (*including, os.path.realpath(file)))
            elif picture := _PICTURE.match(code):
                self._picture(picture[1], place, places)
            else:
                self.rows.append(Row(place, code))

    def _include(self, name: str | None, place: Place, including: tuple[str, ...]) -> None:
        if name is None or "\0" in name:
            self.faults.append(Fault(place, 'INCLUDE needs a file\'s name in quotes, as in INCLUDE "tunes.ten"'))
            return
        path = os.path.join(os.path.dirname(place.file), name)
        if os.path.realpath(path) in including:
            self.faults.append(Fault(place, f"{name} includes itself"))
        elif len(including) > MAX_INCLUDE_DEPTH:
            self.faults.append(Fault(place, f"includes nest more than {MAX_INCLUDE_DEPTH} deep"))
        elif os.path.realpath(path) not in map(os.path.realpath, self.files):
            try:
                self.read(self.read_text(path), path, including)
            except FileError as error:
                self.files.append(path)
                self.faults.append(Fault(place, f"cannot include {str(error).replace(': error', '', 1)}"))

    def _picture(self, name: str | None, start: Place, places: Iterator[Place]) -> None:
        rows = []
        for place in places:
            if _PICTURE_END.match(place.text):
                break
            if place.text.strip():
                rows.append((place, _PICTURE_ROW.match(place.text)))
        else:
            self.faults.append(Fault(start, "this UDG has no END UDG"))
            return
        wrong = [place for place, row in rows if not row]
        if name is None or name.lower() in self.pictures:
            self.faults.append(Fault(start, f"UDG {name} is drawn twice" if name else "UDG needs a name"))
        elif wrong:
            self.faults.append(Fault(wrong[0], "a row of a UDG is eight of . and #"))
        elif len(rows) != 8:
            self.faults.append(Fault(start, f"a UDG has eight rows, not {len(rows)}"))
        self.pictures[(name or "").lower()] = bytes(int(row[1].translate(_BITS), 2) for _, row in rows if row)
