"""Names as values: a Symbol for each variable and function, and a Label for each place."""

from enum import Enum, auto
from typing import NamedTuple


class _Tag(Enum):
    # Enum's own is written in Python, and symbols are looked up all the time.
    __hash__ = object.__hash__


class Space(_Tag):
    """The ROM keeps `a`, `a(1)` and `FN a` apart, but `a$` is one variable whether it is dimensioned or not."""

    VARIABLE, ARRAY, FUNCTION = auto(), auto(), auto()
    # The limit, step and place that FOR leaves with its variable. LET does not disturb them.
    LOOP = auto()


class Purpose(_Tag):
    """What a name is for. The author spells the first two; the others cannot clash with those."""

    WRITTEN, SUB = "written", "sub"
    # Made for size.
    FLAG, TURN, SHARED, ARGUMENT, NAMED, CODE = "flag", "turn", "shared", "argument", "named", "code"
    # Made in reading a program.
    ENDS, LINE, BLOCK, UDG, SCOPE = "ends", "line", "block", "udg", "scope"
    CASE, PASSED, DATA, OPERAND, RESULT = "case", "passed", "data", "operand", "result"
    NOTE, MAP, ASSERTED = "note", "map", "asserted"
    # Made for speed.
    FAST, COMMON = "fast", "common"
    # Made by passes.
    INLINE, SKIP, CONSTANT, FUNCTION, DECLARED, CUT = "inline", "skip", "constant", "f", "declared", "cut"
    # Made by the layout.
    MOVED, ELSE, GUARD, LOOP, PAST, HOP, TRAMPOLINE = "moved", "else", "guard", "loop", "past", "hop", "trampoline"


class Aspect(_Tag):
    """What a label asks of its mark."""

    LINE = ""
    # The line of the DATA that follows it; its statement's number; and its line and statement as one number.
    DATA, STATEMENT, PLACE = "data of ", "statement of ", "place of "
    # What its statement's number is less than 256.
    COMPLEMENT = "complement of "
    # The NEXT or the FOR that the layout has put there.
    JOIN, LOOP = "join ", "loop "


class Label(NamedTuple):
    name: str
    purpose: Purpose = Purpose.WRITTEN
    aspect: Aspect = Aspect.LINE
    # With this it stands for the difference of two lines' numbers.
    less: "Label | None" = None

    def asking(self, aspect: Aspect) -> "Label":
        return Label(self.name, self.purpose, aspect)

    def __str__(self) -> str:
        sign = {Purpose.WRITTEN: "@", Purpose.SUB: "sub "}.get(self.purpose, ".")
        return f"{self.aspect.value}{sign}{self.name}" + (f" less {self.less}" if self.less else "")


class Symbol(NamedTuple):
    """`name` is in lower case, with its `$`."""

    name: str
    space: Space = Space.VARIABLE
    purpose: Purpose = Purpose.WRITTEN
    # A parameter's function or SUB; or the mark whose FOR the layout uses this in.
    owner: "Symbol | Label | None" = None
    # Which live range, once the variable has been split.
    part: int | None = None

    @property
    def is_string(self) -> bool:
        return self.name.endswith("$")

    @property
    def stem(self) -> str:
        return self.name.removesuffix("$")

    @property
    def is_written(self) -> bool:
        return self.purpose is Purpose.WRITTEN

    @property
    def is_function_parameter(self) -> bool:
        return isinstance(self.owner, Symbol)

    def with_part(self, part: int | None) -> "Symbol":
        return Symbol(self.name, self.space, self.purpose, self.owner, part)

    def loop(self) -> "Symbol":
        return Symbol(self.name, Space.LOOP, self.purpose, self.owner, self.part)

    def __str__(self) -> str:
        """As a message names it."""
        return {Space.FUNCTION: f"FN {self.name}", Space.ARRAY: f"{self.name}()"}.get(self.space, self.name)


NO_SYMBOL, NO_LABEL = Symbol(""), Label("")


def subscripted(name: str) -> Symbol:
    """The symbol that this name means when a bracket follows it."""
    return Symbol(name, Space.VARIABLE if name.endswith("$") else Space.ARRAY)
