"""The identities of names: a Symbol for a variable or function, and a Label for a place in the code."""

from enum import Enum, auto
from typing import NamedTuple


class _Tag(Enum):
    """An enum with a fast hash."""

    # Enum's hash is written in Python, which is too slow for how often symbols are looked up.
    __hash__ = object.__hash__


class Space(_Tag):
    """A namespace. The ROM keeps `a`, `a(1)` and `FN a` apart, but `a$` is one variable, dimensioned or not."""

    VARIABLE = auto()
    ARRAY = auto()
    FUNCTION = auto()
    # This is the limit, step and return address that FOR stores with its variable. LET does not change them.
    LOOP = auto()


class Purpose(_Tag):
    """Says who made a name, so that generated names cannot clash with the author's or with one another."""

    # The author has spelt these.
    WRITTEN = "written"
    SUB = "sub"
    # Passes that save space make these.
    FLAG = "flag"
    TURN = "turn"
    SHARED = "shared"
    ARGUMENT = "argument"
    CODE = "code"
    # The front end makes these.
    ENDS = "ends"
    LINE = "line"
    BLOCK = "block"
    UDG = "udg"
    SCOPE = "scope"
    CASE = "case"
    PASSED = "passed"
    DATA = "data"
    OPERAND = "operand"
    RESULT = "result"
    NOTE = "note"
    MAP = "map"
    ASSERTED = "asserted"
    BYTE = "byte"
    # Passes that save time make these.
    FAST = "fast"
    COMMON = "common"
    ELEMENT = "element"
    TABLE = "table"
    # Other passes make these.
    INLINE = "inline"
    SKIP = "skip"
    CONSTANT = "constant"
    FUNCTION = "f"
    CUT = "cut"
    # The layout makes these.
    PIECE = "piece"
    ELSE = "else"
    GUARD = "guard"
    LOOP = "loop"
    TRAMPOLINE = "trampoline"
    NEWPPC = "newppc"
    NSPPC = "nsppc"


class Aspect(_Tag):
    """Says which number a label stands for, once its mark has a line and a statement number."""

    # This is the number of the mark's line.
    LINE = ""
    # This is the line of the first DATA after the mark.
    DATA = "data of "
    # This is the number of the mark's statement within its line.
    STATEMENT = "statement of "
    # This is the mark's line and statement, combined in one number.
    PLACE = "place of "
    # These are the NEXT and the two kinds of FOR that the layout may put at the mark.
    JOIN = "join "
    LOOP = "loop "
    UNTIL = "until "


class Label(NamedTuple):
    """A name for a place in the code, which the layout turns into a number."""

    name: str
    purpose: Purpose = Purpose.WRITTEN
    aspect: Aspect = Aspect.LINE

    def asking(self, aspect: Aspect) -> "Label":
        """Returns the label for another aspect of the same mark."""
        return Label(self.name, self.purpose, aspect)

    def __str__(self) -> str:
        sign = {Purpose.WRITTEN: "@", Purpose.SUB: "sub "}.get(self.purpose, ".")
        return f"{self.aspect.value}{sign}{self.name}"


class Symbol(NamedTuple):
    """A variable, array or function. `name` is in lower case, and includes any `$`."""

    name: str
    space: Space = Space.VARIABLE
    purpose: Purpose = Purpose.WRITTEN
    # A parameter's owner is its function or SUB. A FOR variable that the layout adds is owned by its mark.
    owner: "Symbol | Label | None" = None
    # This numbers the live ranges of a variable that has been split.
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
        """Returns the symbol for the loop state that FOR stores with this variable."""
        return Symbol(self.name, Space.LOOP, self.purpose, self.owner, self.part)

    def __str__(self) -> str:
        """Returns the name as a message shows it."""
        return {Space.FUNCTION: f"FN {self.name}", Space.ARRAY: f"{self.name}()"}.get(self.space, self.name)


NO_SYMBOL = Symbol("")
NO_LABEL = Label("")


def subscripted(name: str) -> Symbol:
    """Returns the symbol that a name means when a bracket follows it."""
    return Symbol(name, Space.VARIABLE if name.endswith("$") else Space.ARRAY)
