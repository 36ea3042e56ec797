"""The kinds of node in a tree. nodes.py tells what each holds."""

from enum import Enum


class Kind(Enum):
    """The value is the keyword or sign, where there is one."""

    NUMBER, STRING, VARIABLE, ELEMENT, ARRAY = "number", "string", "variable", "element", "array"
    SLICE, RANGE, EMPTY = "slice", "range", "empty"

    ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, NEGATE = "+", "-", "*", "/", "^", "negate"
    EQUAL, UNEQUAL, LESS, GREATER, AT_MOST, AT_LEAST = "=", "<>", "<", ">", "<=", ">="
    AND, OR, NOT = "AND", "OR", "NOT"

    FN, PI, RND, INT, SGN, ABS, SQR, LN, EXP = "FN", "PI", "RND", "INT", "SGN", "ABS", "SQR", "LN", "EXP"
    SIN, COS, TAN, ASN, ACS, ATN = "SIN", "COS", "TAN", "ASN", "ACS", "ATN"
    LEN, CODE, VAL, VAL_STRING, STR, CHR = "LEN", "CODE", "VAL", "VAL$", "STR$", "CHR$"
    PEEK, IN, USR, INKEY, POINT, ATTR, SCREEN = "PEEK", "IN", "USR", "INKEY$", "POINT", "ATTR", "SCREEN$"

    SEMICOLON, COMMA, APOSTROPHE, STREAM, AT, TAB, LINE, PROMPT = ";", ",", "'", "#", "AT", "TAB", "LINE", "prompt"
    INK, PAPER, FLASH, BRIGHT, INVERSE, OVER = "INK", "PAPER", "FLASH", "BRIGHT", "INVERSE", "OVER"

    LET, DIM, READ, DATA, RESTORE, DEF_FN, REM = "LET", "DIM", "READ", "DATA", "RESTORE", "DEF FN", "REM"
    IF, FOR, NEXT, GO_TO, GO_SUB, RETURN = "IF", "FOR", "NEXT", "GO TO", "GO SUB", "RETURN"
    RUN, STOP, CONTINUE, NEW, CLEAR, RANDOMIZE = "RUN", "STOP", "CONTINUE", "NEW", "CLEAR", "RANDOMIZE"
    PRINT, INPUT, CLS, BORDER, PLOT, DRAW, CIRCLE = "PRINT", "INPUT", "CLS", "BORDER", "PLOT", "DRAW", "CIRCLE"
    POKE, OUT, BEEP, PAUSE = "POKE", "OUT", "BEEP", "PAUSE"
    LIST, LLIST, LPRINT, COPY, OPEN, CLOSE = "LIST", "LLIST", "LPRINT", "COPY", "OPEN #", "CLOSE #"
    SAVE, LOAD, VERIFY, MERGE = "SAVE", "LOAD", "VERIFY", "MERGE"
    CAT, FORMAT, MOVE, ERASE = "CAT", "FORMAT", "MOVE", "ERASE"
    # Of the 128K Spectrum.
    PLAY = "PLAY"

    # Of the source language: a picture's name, and a string whose args are pictures and the text around them.
    PICTURE, PICTURED = "picture", "pictured"
    # Among those, a control with a constant in it. Then a FUNCTION's call, and the target of a `+=` as an operand.
    ESCAPE, CALL, ITSELF, MOD = "escape", "call", "itself", "MOD"
    # Of the packer's code.
    LABEL, MARK, UNLESS, END = "label", "mark", "unless", "END"
    # For lint: a statement that needs more than a 48K Spectrum, and one that the ROM would refuse.
    EXTENSION, REFUSED = "extension", "refused"
    # For the analyses: a value of which nothing is known.
    UNKNOWN = "unknown"

    # Enum's own is written in Python, and kinds are looked up all the time.
    __hash__ = object.__hash__

    def __str__(self) -> str:
        return self._value_


COMPARISONS = (Kind.EQUAL, Kind.LESS, Kind.GREATER, Kind.AT_MOST, Kind.AT_LEAST, Kind.UNEQUAL)
SUMS = (Kind.ADD, Kind.SUBTRACT)
VALS = frozenset((Kind.VAL, Kind.VAL_STRING))
COLOUR_KINDS = (Kind.INK, Kind.PAPER, Kind.FLASH, Kind.BRIGHT, Kind.INVERSE, Kind.OVER)
SEPARATORS = (Kind.SEMICOLON, Kind.COMMA, Kind.APOSTROPHE)
JUMPS = (Kind.GO_TO, Kind.GO_SUB, Kind.RUN)
# Those that take a line's number.
LINE_TAKERS = (*JUMPS, Kind.RESTORE)
TRANSFERS = (Kind.SAVE, Kind.LOAD, Kind.VERIFY)
