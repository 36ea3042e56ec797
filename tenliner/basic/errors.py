"""What can go wrong, and how it is shown."""

from collections.abc import Iterable
from dataclasses import dataclass, field

USE_A_128K = '--machine 128k runs it, as does ABOUT machine "128k" in a source'
MAX_FAULTS = 20
_EXCERPT_WIDTH = 100


def printable(text: str) -> str:
    """The text with a stand-in for each character that a terminal would act on."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "\ufffd" for char in text)


@dataclass(frozen=True)
class Place:
    """A spot in a text file. Lines and columns count from 1; line 0 means the file as a whole."""

    file: str
    line: int = 0
    column: int = 0
    text: str = ""
    # The column after the last, for a statement of the source language.
    end: int = field(default=0, compare=False)

    @property
    def row(self) -> tuple[str, int]:
        return self.file, self.line

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file

    def at(self, column: int) -> "Place":
        return Place(self.file, self.line, column, self.text)

    def excerpt(self) -> list[str]:
        """The line, clipped around the column, and a caret under it."""
        if not self.text:
            return []
        caret = max(self.column - 1, 0)
        start = max(0, min(caret - _EXCERPT_WIDTH // 2, len(self.text) - _EXCERPT_WIDTH))
        end = start + _EXCERPT_WIDTH
        before, after = "..." if start else "", "..." if end < len(self.text) else ""
        return [before + printable(self.text[start:end]) + after, " " * (len(before) + caret - start) + "^"]


@dataclass(frozen=True)
class Fault:
    """One error or warning, with the fix where one is known."""

    place: Place
    message: str
    hint: str = ""
    severity: str = "error"
    # Those of the variables in a statement that has failed.
    values: str = ""

    def __str__(self) -> str:
        notes = {"values": self.values, "hint": self.hint}
        details = [*self.place.excerpt(), *(f"{name}: {printable(text)}" for name, text in notes.items() if text)]
        return "\n  ".join([printable(f"{self.place}: {self.severity}: {self.message}"), *details])


class TenlinerError(Exception):
    """The root of every error that tenliner raises on purpose."""


class FileError(TenlinerError):
    """A file cannot be read or written, or is not what it should be."""

    def __init__(self, file: str, message: str) -> None:
        self.fault = Fault(Place(file), message)
        super().__init__(str(self.fault))


class ProgramError(TenlinerError):
    """The program has faults."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = tuple(faults)
        shown = [str(fault) for fault in self.faults[:MAX_FAULTS]]
        if len(self.faults) > MAX_FAULTS:
            shown.append(f"stopped after {MAX_FAULTS} faults")
        super().__init__("\n".join(shown))


class LineError(TenlinerError):
    """A fault at an offset within one line, raised by code that does not know which file the line is from."""

    def __init__(self, offset: int, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.offset, self.message, self.hint = offset, message, hint


def refusal(place: Place, message: str, hint: str = "") -> ProgramError:
    return ProgramError([Fault(place, message, hint)])


def closest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    """What a misspelt word may have been meant for."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, list(choices), 1, likeness)), None)
