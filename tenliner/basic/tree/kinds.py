"""The kinds of node in a syntax tree. nodes.py describes what a node of each kind holds."""

from enum import Enum


class Kind(Enum):
    """A node's kind. The value is the keyword or sign, where there is one."""

    NUMBER = "number"
    STRING = "string"
    VARIABLE = "variable"
    ELEMENT = "element"
    ARRAY = "array"
    SLICE = "slice"
    RANGE = "range"
    EMPTY = "empty"

    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    POWER = "^"
    NEGATE = "negate"
    EQUAL = "="
    UNEQUAL = "<>"
    LESS = "<"
    GREATER = ">"
    AT_MOST = "<="
    AT_LEAST = ">="
    AND = "AND"
    OR = "OR"
    NOT = "NOT"

    FN = "FN"
    PI = "PI"
    RND = "RND"
    INT = "INT"
    SGN = "SGN"
    ABS = "ABS"
    SQR = "SQR"
    LN = "LN"
    EXP = "EXP"
    SIN = "SIN"
    COS = "COS"
    TAN = "TAN"
    ASN = "ASN"
    ACS = "ACS"
    ATN = "ATN"
    LEN = "LEN"
    CODE = "CODE"
    VAL = "VAL"
    VAL_STRING = "VAL$"
    STR = "STR$"
    CHR = "CHR$"
    PEEK = "PEEK"
    IN = "IN"
    USR = "USR"
    INKEY = "INKEY$"
    POINT = "POINT"
    ATTR = "ATTR"
    SCREEN = "SCREEN$"

    SEMICOLON = ";"
    COMMA = ","
    APOSTROPHE = "'"
    STREAM = "#"
    AT = "AT"
    TAB = "TAB"
    LINE = "LINE"
    PROMPT = "prompt"
    INK = "INK"
    PAPER = "PAPER"
    FLASH = "FLASH"
    BRIGHT = "BRIGHT"
    INVERSE = "INVERSE"
    OVER = "OVER"

    LET = "LET"
    DIM = "DIM"
    READ = "READ"
    DATA = "DATA"
    RESTORE = "RESTORE"
    DEF_FN = "DEF FN"
    REM = "REM"
    IF = "IF"
    FOR = "FOR"
    NEXT = "NEXT"
    GO_TO = "GO TO"
    GO_SUB = "GO SUB"
    RETURN = "RETURN"
    RUN = "RUN"
    STOP = "STOP"
    CONTINUE = "CONTINUE"
    NEW = "NEW"
    CLEAR = "CLEAR"
    RANDOMIZE = "RANDOMIZE"
    PRINT = "PRINT"
    INPUT = "INPUT"
    CLS = "CLS"
    BORDER = "BORDER"
    PLOT = "PLOT"
    DRAW = "DRAW"
    CIRCLE = "CIRCLE"
    POKE = "POKE"
    OUT = "OUT"
    BEEP = "BEEP"
    PAUSE = "PAUSE"
    LIST = "LIST"
    LLIST = "LLIST"
    LPRINT = "LPRINT"
    COPY = "COPY"
    OPEN = "OPEN #"
    CLOSE = "CLOSE #"
    SAVE = "SAVE"
    LOAD = "LOAD"
    VERIFY = "VERIFY"
    MERGE = "MERGE"
    CAT = "CAT"
    FORMAT = "FORMAT"
    MOVE = "MOVE"
    ERASE = "ERASE"
    # Only the 128K Spectrum has this statement.
    PLAY = "PLAY"

    # The source language has these. PICTURE is a picture's name, and PICTURED is a string whose args are pictures and
    # the text around them. ESCAPE is a control among those args that has a constant in it.
    PICTURE = "picture"
    PICTURED = "pictured"
    ESCAPE = "escape"
    # CALL is the call of a FUNCTION, and ITSELF stands for the target of a `+=` in its own right side.
    CALL = "call"
    ITSELF = "itself"
    MOD = "MOD"
    COUNT_MAP = "COUNT MAP"
    # The packer's code has these. LABEL refers to a place, MARK defines one, and UNLESS jumps if its test fails.
    LABEL = "label"
    MARK = "mark"
    UNLESS = "unless"
    END = "END"
    # BLOCK is a string variable that DEFADD lays over a block of memory. A POKE of one is written as a LET.
    BLOCK = "block"
    # Lint uses these for a statement that needs more than a 48K Spectrum, and for one that the ROM would refuse.
    EXTENSION = "extension"
    REFUSED = "refused"
    # The analyses use this for a value of which nothing is known.
    UNKNOWN = "unknown"

    # Enum's hash is written in Python, which is too slow for how often kinds are looked up.
    __hash__ = object.__hash__

    def __str__(self) -> str:
        return self._value_


COMPARISONS = (Kind.EQUAL, Kind.LESS, Kind.GREATER, Kind.AT_MOST, Kind.AT_LEAST, Kind.UNEQUAL)
SUMS = (Kind.ADD, Kind.SUBTRACT)
VALS = frozenset((Kind.VAL, Kind.VAL_STRING))
COLOUR_KINDS = (Kind.INK, Kind.PAPER, Kind.FLASH, Kind.BRIGHT, Kind.INVERSE, Kind.OVER)
SEPARATORS = (Kind.SEMICOLON, Kind.COMMA, Kind.APOSTROPHE)
JUMPS = (Kind.GO_TO, Kind.GO_SUB, Kind.RUN)
# These statements take a line number.
LINE_TAKERS = (*JUMPS, Kind.RESTORE)
TRANSFERS = (Kind.SAVE, Kind.LOAD, Kind.VERIFY)
